//! gclab beside other collectors: the same work, heap limit and cores, in interleaved processes.

mod boehm;
mod chart;
mod contender;
mod hotspot;
mod low_pause;
mod report;
mod results;
mod targets;

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use gclab::collectors;

use self::contender::{Contender, Peer};
use self::results::{Results, Row};
use crate::options::{self, Collectors, Repetition, Work};
use crate::outcome::Outcome;

/// A conservative collector runs out of memory by chance, and a mean without that workload could
/// flatter gclab.
const PEER_RETRIES: usize = 3;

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
    /// Scales the heap alone; 1 is about three times HotSpot's live data
    #[arg(long, default_value_t = 1.0, value_parser = options::factor)]
    heap_factor: f64,
    /// Leaves the size of the heap to each collector
    #[arg(long, conflicts_with = "heap_factor")]
    growing: bool,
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
    // A bad path should not wait for the end of a long run.
    for path in options.json.iter().chain(&options.chart) {
        let file = fs::File::options().append(true).create(true).open(path);
        file.with_context(|| format!("cannot write {}", path.display()))?;
    }

    let collectors = options.collectors.or(&[collectors::DEFAULT]);
    let (mut contenders, missing) = contender::prepare(&collectors, options.peers.as_deref());
    missing.iter().for_each(|note| eprintln!("{note}"));
    contenders.retain(|contender| jobs.iter().any(|job| contender.takes(job)));
    let mut results = Results {
        cores: cores(),
        rounds: options.repetition.rounds,
        repeats: options.repetition.repeats,
        size_factor: options.work.size_factor,
        heap_factor: (!options.growing).then_some(options.heap_factor),
        contenders: contenders.iter().map(|contender| contender.identity.clone()).collect(),
        missing,
        rows: jobs.iter().map(|&job| Row::new(job, contenders.len())).collect(),
    };
    for round in 0..results.rounds {
        results.rows.iter_mut().try_for_each(|row| measure(options, &contenders, round, row))?;
    }

    if options.steps {
        report::print_steps(&results)
    } else {
        report::print(&results)
    }
    if let Some(path) = &options.json {
        fs::write(path, serde_json::to_string_pretty(&results)? + "\n")?;
    }
    if let Some(path) = &options.chart {
        fs::write(path, chart::draw(&results)?)?;
    }
    let mut outcomes = results.rows.iter().flat_map(|row| row.outcomes.iter().flatten());
    ensure!(!outcomes.any(|outcome| matches!(outcome, Outcome::Crashed(_))), "a process crashed");
    Ok(())
}

/// Runs each contender once on the row's job, but for those that have already failed it.
fn measure(options: &Options, contenders: &[Contender], round: u32, row: &mut Row) -> Result<()> {
    let Repetition { rounds, repeats } = options.repetition;
    for turn in 0..contenders.len() {
        // A different contender goes first in each round.
        let column = (turn + round as usize) % contenders.len();
        let contender = &contenders[column];
        if !contender.takes(&row.job) || row.failure(column).is_some() {
            continue;
        }
        let label = format!("{} on {}", row.job.workload, contender.identity.name);
        let run = || -> Result<Outcome> {
            let outcome =
                contender.run(&row.job, repeats, options.work.time_limit(), options.steps);
            let outcome = outcome.context(label.clone())?;
            eprintln!("[{}/{rounds}] {label}: {outcome}", round + 1);
            Ok(outcome)
        };
        let mut outcome = run()?;
        for _ in 0..PEER_RETRIES {
            if contender.identity.peer.is_some() && matches!(outcome, Outcome::OutOfMemory) {
                outcome = run()?;
            }
        }
        outcome.check(&mut row.checksum).context(label)?;
        row.outcomes[column].push(outcome);
    }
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
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
