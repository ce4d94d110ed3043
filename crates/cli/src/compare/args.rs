//! The options of `gclab compare`. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use gclab_compare::{Experiment, HeapSize, Variant};

use crate::args::{number_in, param, seed, setting, threads, workers};

const AFTER_HELP: &str = "\
Examples:
  gclab compare splay --report splay.html
  gclab compare splay --collector immix,small=parallel-young:nursery=1M --heap 2x,4x
  gclab compare gcbench --collector immix --heap 3x --sweep workers=1,2,4 --svg workers.svg
  gclab compare synthetic --heap 3x --param live=8M --sweep survival=0.01,0.1,0.5

The tables go to standard output. After Ctrl-C they and the files hold the runs that had finished.";

#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP, allow_negative_numbers = true)]
pub(crate) struct CompareArgs {
    /// Workloads from `gclab list`, or FILE.scm [default: every workload]
    #[arg(value_name = "TARGET")]
    pub(super) targets: Vec<String>,

    /// The workloads' size [default: an eighth of the live data that `gclab run` has]
    #[arg(long, value_name = "N", help_heading = "Workloads")]
    pub(super) size: Option<String>,

    /// Set a parameter of each workload that has it
    #[arg(long, value_name = "KEY=VALUE", value_parser = param, help_heading = "Workloads")]
    pub(super) param: Vec<(String, String)>,

    /// The seed of the workloads' random numbers
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Workloads")]
    #[arg(value_parser = seed)]
    pub(super) seed: u64,

    /// Run each workload on N threads, all on one heap
    #[arg(long, value_name = "N", help_heading = "Workloads")]
    #[arg(value_parser = threads)]
    pub(super) threads: Option<usize>,

    /// What a Scheme program reads as its standard input, in every run
    #[arg(long, value_name = "FILE", help_heading = "Workloads")]
    pub(super) input: Option<PathBuf>,

    /// Collectors, each like immix or LABEL=immix:nursery=4M:workers=2 [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Collectors")]
    pub(super) collector: Vec<Variant>,

    /// The most threads that work on a collection [default: one for each core]
    #[arg(long, value_name = "N", value_parser = workers, help_heading = "Collectors")]
    pub(super) workers: Option<usize>,

    /// Set an option of each collector that has it
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, help_heading = "Collectors")]
    pub(super) set: Vec<(String, String)>,

    /// Try several values of an option, a parameter or the worker count, as in nursery=1M,4M
    #[arg(long, value_name = "KEY=LIST", value_parser = setting, help_heading = "Collectors")]
    pub(super) sweep: Option<(String, String)>,

    /// Heaps, as multiples of the baseline or sizes like 192M [default: 1.5x,2x,3x,4x,6x]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Heaps")]
    #[arg(value_parser = heap)]
    pub(super) heap: Vec<HeapSize>,

    /// A size, or the collector whose minimum heap it is [default: the smallest minimum]
    #[arg(long, value_name = "SIZE|LABEL", help_heading = "Heaps")]
    pub(super) baseline: Option<String>,

    /// A heap is below the minimum if it slows a collector down N times
    #[arg(long, value_name = "N", default_value_t = Experiment::SLOWDOWN, help_heading = "Heaps")]
    #[arg(value_parser = |text: &str| number_in(text, &(2..=1_000_000u32)))]
    pub(super) slowdown: u32,

    /// Run each cell N times, each in a fresh process
    #[arg(long, value_name = "N", default_value_t = Experiment::REPEATS, help_heading = "Runs")]
    #[arg(value_parser = |text: &str| number_in(text, &(1..=10_000u32)))]
    pub(super) repeat: u32,

    /// Mark a cell as timed out after this long
    #[arg(long, value_name = "SECONDS", help_heading = "Runs")]
    #[arg(default_value_t = Experiment::TIME_LIMIT.as_secs_f64())]
    #[arg(value_parser = seconds)]
    pub(super) time_limit: f64,

    /// The seed of the order of the runs [default: random]
    #[arg(long, value_name = "N", help_heading = "Runs")]
    #[arg(value_parser = seed)]
    pub(super) shuffle_seed: Option<u64>,

    /// Write a line of JSON for each cell; - is standard output
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(super) json: Option<PathBuf>,

    /// Write a row of CSV for each run of each cell
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(super) csv: Option<PathBuf>,

    /// Write an HTML page with curves and tables
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(super) report: Option<PathBuf>,

    /// Write the curves of time against heap as one SVG figure
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(super) svg: Option<PathBuf>,
}

fn heap(text: &str) -> Result<HeapSize, String> {
    match text.parse()? {
        HeapSize::Fixed(_) => crate::args::heap_size(text.trim())
            .map(HeapSize::Fixed)
            .map_err(|problem| problem + ", or a multiple like 2x"),
        multiple => Ok(multiple),
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.ok_or("it must be a number of seconds from 0.001 to 86400")
}
