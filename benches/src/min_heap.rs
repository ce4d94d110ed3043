//! The smallest fixed heap that finishes, against the peak live data.

use anyhow::{Result, bail};
use clap::Args;
use gclab::{ByteSize, CollectorSpec, collectors};
use gclab_compare::Bisection;
use gclab_compare::statistics::ratio;

use crate::job::{Job, largest_heap_mib, mib};
use crate::options::{Collectors, Work};
use crate::outcome::{Outcome, Repeat, field};
use crate::table::{BLANK, Table, figure, times, verdict};
use crate::{child, process};

const TARGET: f64 = 1.3;

#[derive(Args)]
#[command(mut_arg("time_limit", |limit| limit.default_value("20")))]
pub struct Options {
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    collectors: Collectors,
}

/// What all the runs of one job have shown, whichever collector they used.
#[derive(Default)]
struct Seen {
    checksum: Option<u64>,
    peak_live: ByteSize,
}

pub fn run(options: &Options) -> Result<()> {
    let header = ["Workload", "Collector", "Below it", "Smallest", "Peak live", "Ratio", "Verdict"];
    let mut table = Table::new(header);
    for job in options.work.jobs(1.0, |_| true)? {
        let (mut seen, mut found) = (Seen::default(), Vec::new());
        for collector in options.collectors.or(&[collectors::DEFAULT]) {
            // Each failure is in a larger heap than the one before, so the last is the nearest.
            let mut below = BLANK;
            let (guess, most) = (job.heap_mib.unwrap_or(1), largest_heap_mib());
            let smallest = Bisection { guess, most, percent: 1 }.least(|heap| {
                let job = Job { heap_mib: Some(heap), ..job };
                let failure = attempt(options, collector, &job, &mut seen)?.failure();
                below = failure.unwrap_or(below);
                anyhow::Ok(failure.is_none())
            })?;
            found.push((collector, smallest, below));
        }
        let live = mib(seen.peak_live);
        for (collector, smallest, below) in found {
            let ratio = smallest.and_then(|heap| ratio(heap as f64, live));
            table.row([
                job.workload.into(),
                collector.name.into(),
                below.into(),
                smallest.map_or("none".into(), |heap| heap.to_string()),
                figure(live),
                ratio.map_or(BLANK.into(), times),
                verdict(ratio.is_some_and(|ratio| ratio <= TARGET)),
            ]);
        }
    }
    table.print("Smallest fixed heap that finishes, MiB", 3);
    println!(
        "Found by bisection to 1 MiB or 1%, with {} s for each run. Peak live is the most that any \
         full collection or out-of-memory error found in any of those runs. The true peak is no \
         less, so the true ratio is no more. Target: at most {TARGET}x.",
        options.work.time_limit().as_secs()
    );
    Ok(())
}

fn attempt(
    options: &Options,
    collector: CollectorSpec,
    job: &Job,
    seen: &mut Seen,
) -> Result<Outcome> {
    let mut command = child::command(collector, job, 1)?;
    command.arg("--watch-live");
    let output = process::run(command, options.work.time_limit())?;
    let live = output.stdout.lines().filter_map(|line| field(line, "live_bytes").ok());
    seen.peak_live = live.map(ByteSize).fold(seen.peak_live, Ord::max);

    let outcome = Outcome::of(&output, Repeat::parse)?;
    let heap = job.heap_mib.unwrap_or_default();
    eprintln!("{} {} in {heap} MiB: {outcome}", job.workload, collector.name);
    if let Outcome::Crashed(_) = outcome {
        bail!("{} crashed on {}", collector.name, job.workload);
    }
    outcome.check(&mut seen.checksum)?;
    Ok(outcome)
}
