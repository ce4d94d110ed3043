//! The peak live data of HotSpot's collectors, which sizes their own heaps.
//!
//! It depends on the layout of objects and not on the collector, so it is measured once for each
//! layout.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use gclab::ByteSize;

use super::contender::Contender;
use super::hotspot::Layout;
use super::results::Row;
use super::trial::Trial;
use super::{Options, own_heap};
use crate::job::{Job, mib};
use crate::outcome::{Outcome, field};

/// Live data is measured in twice the usual heap and this much more, so that no layout runs out.
const SPARE_MIB: u64 = 64;

/// Gives each HotSpot collector its live data, and plans a run in its own heap if it needs one.
pub fn measure(options: &Options, contenders: &[Contender], row: &mut Row) -> Result<()> {
    let Some(common_mib) = row.job.heap_mib else { return Ok(()) };
    let usual_mib = (common_mib as f64 / options.heap_factor) as u64;
    let job = Job { heap_mib: Some(2 * usual_mib + SPARE_MIB), ..row.job };
    let limit = options.work.time_limit();
    // These runs are not timed, so they may share the machine.
    let runs = thread::scope(|scope| {
        let start = |layout| {
            let probe = contenders.iter().find_map(|it| it.live_data_probe(layout))?;
            Some((layout, scope.spawn(move || run(&probe, &job, limit))))
        };
        let finish = |(layout, run): (_, thread::ScopedJoinHandle<_>)| {
            (layout, run.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        };
        Layout::ALL.map(start).map(|started| started.map(finish))
    });
    for (layout, measured) in runs.into_iter().flatten() {
        let label = format!("{} with {}", job.workload, layout.name());
        let context = || format!("cannot measure the live data of {label}");
        let (outcome, live) = measured.with_context(context)?;
        outcome.check(&mut row.checksum).with_context(context)?;
        eprintln!("[live data] {label}: {:.1} MiB", mib(live));
        let own_mib = own_heap::size_mib(live, options.heap_factor, common_mib);
        for (contender, entry) in contenders.iter().zip(&mut row.entries) {
            if contender.layout() == Some(layout) {
                entry.live_bytes = Some(live.bytes());
                entry.own_heap = own_mib.map(|mib| Trial::new(Some(mib)));
            }
        }
    }
    Ok(())
}

fn run(probe: &Contender, job: &Job, limit: Duration) -> Result<(Outcome, ByteSize)> {
    let (outcome, output) = probe.measure_live_data(job, limit)?;
    let live = output.stdout.lines().filter_map(|line| field(line, "live_bytes").ok()).max();
    match (&outcome, live) {
        (Outcome::Finished(_), Some(live)) => Ok((outcome, ByteSize(live))),
        (Outcome::Finished(_), None) => bail!("it never called LiveData.measure"),
        _ => bail!("{outcome}"),
    }
}
