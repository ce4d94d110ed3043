//! gclab beside other collectors: the same work, heap limit and cores, in interleaved processes.

mod boehm;
mod chart;
mod contender;
#[cfg(test)]
mod fixture;
mod group;
mod headline;
mod hotspot;
mod huge_pages;
mod live_data;
mod low_pause;
mod mean;
mod measure;
mod metric;
pub mod outputs;
mod own_heap;
mod report;
mod results;
mod rust;
mod targets;
mod trial;
mod warnings;

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use gclab::collectors;

use self::contender::Peer;
use self::huge_pages::KernelSettings;
use self::results::{Entry, Results, Row};
use crate::options::{self, Collectors, Repetition, Work};
use crate::outcome::Outcome;
use crate::profile;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    work: Work,
    /// The peers, separated by commas; with no value, none [default: all]
    #[arg(long, value_delimiter = ',', num_args = 0..)]
    peers: Option<Vec<Peer>>,
    #[command(flatten)]
    collectors: Collectors,
    #[command(flatten)]
    repetition: Repetition,
    /// Scales the heaps alone; 1 is about three times HotSpot's live data
    #[arg(long, default_value_t = 1.0, value_parser = options::factor)]
    heap_factor: f64,
    /// Leaves the size of the heap to each collector
    #[arg(long, conflicts_with = "heap_factor")]
    growing: bool,
    /// Neither measures HotSpot's live data nor gives its collectors heaps of their own
    #[arg(long)]
    common_heap_only: bool,
    /// Times each step of the workloads that have steps, in place of the usual figures
    #[arg(long, conflicts_with = "chart")]
    steps: bool,
    /// Writes every repeat of every round as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Draws the wall times relative to gclab's
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut jobs = options.work.jobs(options.heap_factor, |_| true)?;
    if options.steps {
        jobs.retain(|job| gclab_workloads::STEPWISE.iter().any(|it| it.name == job.workload));
        ensure!(!jobs.is_empty(), "only requests and message-window have steps");
    }
    if options.growing {
        jobs.iter_mut().for_each(|job| job.heap_mib = None);
    }
    options.json.iter().chain(&options.chart).try_for_each(|path| outputs::check_writable(path))?;

    let collectors = options.collectors.or(&[collectors::DEFAULT]);
    let mut peers = Peer::value_variants().to_vec();
    peers.retain(|peer| options.peers.as_ref().is_none_or(|wanted| wanted.contains(peer)));
    peers.retain(|peer| jobs.iter().any(|job| peer.has(job.workload)));
    let (contenders, missing) = contender::prepare(&collectors, &peers);
    missing.iter().for_each(|note| eprintln!("{note}"));
    let mut results = Results {
        profile: profile::name(),
        cores: cores(),
        rounds: options.repetition.rounds,
        repeats: options.repetition.repeats,
        size_factor: options.work.size_factor,
        heap_factor: (!options.growing).then_some(options.heap_factor),
        transparent_hugepage: KernelSettings::read(),
        contenders: contenders.iter().map(|contender| contender.identity.clone()).collect(),
        missing,
        rows: jobs.iter().map(|&job| Row::new(job, contenders.len())).collect(),
    };
    if !options.common_heap_only {
        results
            .rows
            .iter_mut()
            .try_for_each(|row| live_data::measure(options, &contenders, row))?;
    }
    for round in 0..results.rounds as usize {
        for row in &mut results.rows {
            measure::round(options, &contenders, round, row)?;
        }
    }

    if options.steps {
        report::print_steps(&results)
    } else {
        report::print(&results)
    }
    if let Some(path) = &options.json {
        outputs::write(path, &outputs::json(&results)?)?;
    }
    if let Some(path) = &options.chart {
        outputs::write(path, &chart::draw(&results)?)?;
    }
    let entries = results.rows.iter().flat_map(|row| &row.entries);
    let mut outcomes = entries.flat_map(Entry::trials).flat_map(|trial| &trial.rounds);
    ensure!(!outcomes.any(|outcome| matches!(outcome, Outcome::Crashed(_))), "a process crashed");
    Ok(())
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Where the peers are built: beside this program, and so under `target`.
fn build_directory() -> Result<PathBuf> {
    let directory = std::env::current_exe()?.with_file_name("peers");
    fs::create_dir_all(&directory)?;
    Ok(directory)
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(name)
}

/// Runs a build tool, and gives what it printed.
fn tool(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let cause = errors.lines().find(|line| line.contains("error")).unwrap_or(errors.trim());
    ensure!(output.status.success(), "{name} failed: {cause}");
    Ok(String::from_utf8_lossy_owned(output.stdout))
}
