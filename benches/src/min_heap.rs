//! The smallest fixed heap that finishes, against the peak live data.

use anyhow::{Result, bail};
use clap::Args;
use gclab::{ByteSize, CollectorSpec, collectors};

use crate::job::{Job, largest_heap_mib, mib};
use crate::options::{Collectors, Work};
use crate::outcome::{Outcome, Repeat, field};
use crate::statistics::ratio;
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
            let smallest = bisect(job.heap_mib.unwrap_or(1), largest_heap_mib(), |heap| {
                let job = Job { heap_mib: Some(heap), ..job };
                let failure = attempt(options, collector, &job, &mut seen)?.failure();
                below = failure.unwrap_or(below);
                Ok(failure.is_none())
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

    let outcome = output.outcome(Repeat::parse)?;
    let heap = job.heap_mib.unwrap_or_default();
    eprintln!("{} {} in {heap} MiB: {outcome}", job.workload, collector.name);
    if let Outcome::Crashed(_) = outcome {
        bail!("{} crashed on {}", collector.name, job.workload);
    }
    outcome.check(&mut seen.checksum)?;
    Ok(outcome)
}

/// The least size up to `most` that `fits`, to within 1 or 1%.
fn bisect(guess: u64, most: u64, mut fits: impl FnMut(u64) -> Result<bool>) -> Result<Option<u64>> {
    let (mut failed, mut enough) = (0, guess);
    while !fits(enough)? {
        if enough >= most {
            return Ok(None);
        }
        (failed, enough) = (enough, most.min(2 * enough));
    }
    while enough - failed > (enough / 100).max(1) {
        let middle = failed.midpoint(enough);
        if fits(middle)? { enough = middle } else { failed = middle }
    }
    Ok(Some(enough))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn least(guess: u64, need: u64) -> Option<u64> {
        bisect(guess, 4096, |size| Ok(size >= need)).unwrap()
    }

    #[test]
    fn bisection_finds_the_threshold_from_either_side() {
        assert_eq!([least(192, 1), least(192, 67), least(8, 67)], [Some(1), Some(67), Some(67)]);
        assert!((1000..=1010).contains(&least(600, 1000).unwrap()));
    }

    #[test]
    fn bisection_gives_up_at_the_largest_size() {
        assert_eq!(least(600, 5000), None);
    }
}
