//! The total pause with two workers against one.

use anyhow::{Context, Result, bail};
use clap::Args;
use gclab::{CollectorSpec, collectors};
use gclab_compare::statistics::{median, ratio, spread};

use crate::job::Job;
use crate::options::{self, Collectors, Repetition, Work};
use crate::outcome::{Outcome, Repeat};
use crate::table::{BLANK, Table, figure, percent, times, verdict};
use crate::{child, process};

const PARALLEL: [&str; 3] = ["gcbench", "splay", "graph-churn"];
const SERIAL: &str = "long-list";

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    collectors: Collectors,
    #[command(flatten)]
    repetition: Repetition,
    /// Scales the heap alone
    #[arg(long, default_value_t = 1.0, value_parser = options::factor)]
    heap_factor: f64,
}

pub fn run(options: &Options) -> Result<()> {
    let usual = |name: &str| PARALLEL.contains(&name) || name == SERIAL;
    let jobs = options.work.jobs(options.heap_factor, usual)?;
    let mut checksums = vec![None; jobs.len()];
    let mut table =
        Table::new(["Collector", "Workload", "1 worker", "2 workers", "Speed-up", "Verdict"]);
    for collector in options.collectors.or(collectors::ALL) {
        for (job, checksum) in jobs.iter().zip(&mut checksums) {
            let cells = compare(options, collector, job, checksum)
                .with_context(|| format!("{} on {}", job.workload, collector.name))?;
            table.row([collector.name.into(), job.workload.into()].into_iter().chain(cells));
        }
    }
    table.print("Total pause, ms (spread)", 2);
    println!(
        "Targets: on {}, 1.6x for a collector that marks and 1.2x for one that copies; \
         on {SERIAL}, at most 10% slower.",
        PARALLEL.join(", ")
    );
    Ok(())
}

/// The cells for one worker, two workers, the speed-up and the verdict.
fn compare(
    options: &Options,
    collector: CollectorSpec,
    job: &Job,
    checksum: &mut Option<u64>,
) -> Result<[String; 4]> {
    let mut pauses = [Vec::new(), Vec::new()];
    for round in 1..=options.repetition.rounds {
        for workers in if round % 2 == 1 { [1, 2] } else { [2, 1] } {
            let mut command = child::command(collector, job, options.repetition.repeats)?;
            command.arg(format!("--workers={workers}"));
            let output = process::run(command, options.work.time_limit())?;
            let outcome = Outcome::of(&output, Repeat::parse)?;
            eprintln!(
                "{} {}, round {round}, workers {workers}: {outcome}",
                collector.name, job.workload
            );
            outcome.check(checksum)?;
            if let Outcome::Crashed(why) = outcome {
                bail!("crashed: {why}");
            }
            if let Some(failure) = outcome.failure() {
                let mut cells = [BLANK; 4];
                cells[workers - 1] = failure;
                return Ok(cells.map(String::from));
            }
            let best = outcome.best(|repeat| repeat.pause_ms);
            pauses[workers - 1].extend(best.map(|repeat| repeat.pause_ms));
        }
    }
    let (one, two) = median(&pauses[0]).zip(median(&pauses[1])).context("no rounds")?;
    let speed_up = ratio(one, two);
    Ok([
        format!("{} ({})", figure(one), percent(spread(&pauses[0]))),
        format!("{} ({})", figure(two), percent(spread(&pauses[1]))),
        speed_up.map_or(BLANK.into(), times),
        speed_up.map_or(BLANK.into(), |speed_up| judge(job.workload, speed_up)),
    ])
}

fn judge(workload: &str, speed_up: f64) -> String {
    match workload {
        SERIAL => verdict(speed_up >= 1.0 / 1.1),
        _ if !PARALLEL.contains(&workload) => BLANK.into(),
        _ if (1.2..1.6).contains(&speed_up) => "met for copying only".into(),
        _ => verdict(speed_up >= 1.6),
    }
}
