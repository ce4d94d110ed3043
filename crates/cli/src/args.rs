//! The commands and their options. The doc comments here are the text of `--help`.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::{fmt, str};

use clap::{ArgAction, Parser, Subcommand};
use gclab::{ByteSize, HeapBuilder};

/// Runs programs on swappable garbage collectors, and explains every pause
#[derive(Debug, Parser)]
#[command(name = "gclab", version, max_term_width = 100)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// List the workloads and the collectors
    List,
    /// Run a workload or a Scheme program, and show what the collector did
    #[command(after_help = AFTER_RUN_HELP, allow_negative_numbers = true)]
    Run(Box<RunArgs>),
    /// Check that collectors keep what is live and free what is not
    Check(crate::check::CheckArgs),
    /// Compare collectors over heap sizes
    Compare(Box<crate::compare::CompareArgs>),
    /// Write a page that steps through a collector's work on a tiny heap
    Explain(crate::explain::ExplainArgs),
}

const AFTER_RUN_HELP: &str = "\
Standard output gets a workload's checksum, or a program's own output. The log, the dumps and the
summary go to standard error.
On Unix, SIGQUIT (Ctrl-\\) prints the dump and resets it, and SIGUSR1 asks for a full collection.";

#[derive(Debug, clap::Args)]
pub(crate) struct RunArgs {
    /// A workload from `gclab list`, or the path of a Scheme program such as FILE.scm
    #[arg(value_name = "TARGET")]
    pub(crate) workload: String,

    /// What a Scheme program gets from (command-line)
    #[arg(last = true)]
    pub(crate) arguments: Vec<String>,

    /// The workload's size [default: see `gclab list`]
    // Its range depends on the workload, so it is parsed once that is known.
    #[arg(long, value_name = "N", help_heading = "Workload")]
    pub(crate) size: Option<String>,

    /// Set one of the workload's parameters, from `gclab list`
    #[arg(long, value_name = "KEY=VALUE", value_parser = param, help_heading = "Workload")]
    pub(crate) param: Vec<(String, String)>,

    /// The seed of the workload's random numbers
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Workload")]
    #[arg(value_parser = seed)]
    pub(crate) seed: u64,

    /// Run the whole workload on each of N threads, all on one heap
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Workload")]
    #[arg(value_parser = threads)]
    pub(crate) threads: usize,

    /// Run N times on one heap, with an untimed full collection and a reset in between
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Workload")]
    #[arg(value_parser = count)]
    pub(crate) repeat: u32,

    /// A collector from `gclab list` [default: the fastest]
    #[arg(long, value_name = "NAME", help_heading = "Heap")]
    pub(crate) collector: Option<String>,

    /// Fix the heap's size, as in 192M or 1.5G [default: it follows the live data]
    #[arg(long, value_name = "SIZE", value_parser = heap_size, help_heading = "Heap")]
    #[arg(allow_hyphen_values = true)]
    pub(crate) heap: Option<ByteSize>,

    /// The most threads that work on a collection [default: one for each core]
    #[arg(long, value_name = "N", value_parser = workers, help_heading = "Heap")]
    pub(crate) workers: Option<usize>,

    /// Set one of the collector's options, from `gclab list`
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, help_heading = "Heap")]
    pub(crate) set: Vec<(String, String)>,

    /// Check the heap before and after each collection
    #[arg(long, help_heading = "Heap")]
    pub(crate) verify: bool,

    /// Collect at every Nth allocation, mixing young and full collections
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Heap")]
    pub(crate) stress: Option<u32>,

    /// Log each collection (-v), its phases (-vv), and each worker's share (-vvv)
    #[arg(short, long, action = ArgAction::Count, help_heading = "Output")]
    pub(crate) verbose: u8,

    /// End a Scheme program with the dump and the summary, as a workload always does
    #[arg(long, help_heading = "Output")]
    pub(crate) stats: bool,

    /// Print the dump and reset it every N collections
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Output")]
    pub(crate) dump_every: Option<u32>,

    /// Reset the figures once, after N collections, to leave out the warm-up
    #[arg(long, value_name = "N", value_parser = count, help_heading = "Output")]
    pub(crate) reset_after: Option<u32>,

    /// Write a line of JSON for each run; - is standard output
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(crate) json: Option<PathBuf>,

    /// Write a row of CSV for each collection, stall and reset; - is standard output
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(crate) events: Option<PathBuf>,

    /// Write a page that explains the pauses: findings, charts and a lane for each worker
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    pub(crate) report: Option<PathBuf>,

    /// Write Chrome trace events for Perfetto, with a track for each worker and thread
    #[arg(long, value_name = "FILE.json", help_heading = "Output")]
    pub(crate) trace: Option<PathBuf>,

    /// Write the pauses as an HdrHistogram interval log
    #[arg(long, value_name = "FILE.hlog", help_heading = "Output")]
    pub(crate) hlog: Option<PathBuf>,

    /// Write the live objects for Chrome DevTools, near their peak or at out of memory
    #[arg(long, value_name = "FILE.heapsnapshot", help_heading = "Output")]
    pub(crate) heap_snapshot: Option<PathBuf>,
}

/// Parses a number. Whatever is wrong with it, the error gives the range.
pub(crate) fn number_in<T>(text: &str, range: &RangeInclusive<T>) -> Result<T, String>
where
    T: str::FromStr + PartialOrd + fmt::Display,
{
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        format!("it must be a whole number from {} to {}", range.start(), range.end())
    })
}

fn count(text: &str) -> Result<u32, String> {
    number_in(text, &(1..=u32::MAX))
}

pub(crate) fn seed(text: &str) -> Result<u64, String> {
    number_in(text, &(0..=u64::MAX))
}

pub(crate) fn threads(text: &str) -> Result<usize, String> {
    number_in(text, &(1..=256))
}

pub(crate) fn workers(text: &str) -> Result<usize, String> {
    number_in(text, &HeapBuilder::WORKERS)
}

pub(crate) fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("it must be written like nursery=4M")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

pub(crate) fn param(text: &str) -> Result<(String, String), &'static str> {
    setting(text).map_err(|_| "it must be written like live=64M")
}

pub(crate) fn heap_size(text: &str) -> Result<ByteSize, String> {
    text.parse().ok().filter(|size| HeapBuilder::SIZES.contains(size)).ok_or_else(|| {
        let (least, most) = HeapBuilder::SIZES.into_inner();
        format!("it must be a size from {least} to {most}, written like 192M or 1.5G")
    })
}
