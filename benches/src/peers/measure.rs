//! The order in which a comparison runs its processes.

use anyhow::{Context, Result, bail};
use gclab::ByteSize;
use gclab_compare::process::Output;

use super::contender::Contender;
use super::results::{Entry, Row};
use super::trial::Trial;
use super::{Options, own_heap, warnings};
use crate::job::{Job, mib};
use crate::options::Repetition;
use crate::outcome::{Outcome, field};
use crate::process::messages;

/// Live data is measured in twice the usual heap and this much more, so that no collector runs out.
const SPARE_MIB: u64 = 64;

/// Measures the live data of each HotSpot collector, and plans a run in its own heap if it needs one.
pub fn live_data(options: &Options, contenders: &[Contender], row: &mut Row) -> Result<()> {
    let Some(common_mib) = row.job.heap_mib else { return Ok(()) };
    let usual_mib = (common_mib as f64 / options.heap_factor) as u64;
    let job = Job { heap_mib: Some(2 * usual_mib + SPARE_MIB), ..row.job };
    for (contender, entry) in contenders.iter().zip(&mut row.entries) {
        let label = label(&job, contender);
        let measured = contender.measure_live_data(&job, options.work.time_limit());
        let Some((outcome, output)) = measured.context(label.clone())? else { continue };
        let live = output.stdout.lines().filter_map(|line| field(line, "live_bytes").ok()).max();
        let (Outcome::Finished(_), Some(live)) = (&outcome, live.map(ByteSize)) else {
            bail!("cannot measure the live data of {label}: {outcome}");
        };
        outcome.check(&mut row.checksum).context(label.clone())?;
        eprintln!("[live data] {label}: {:.1} MiB", mib(live));
        keep_warnings(&mut entry.warnings, &output);
        entry.live_bytes = Some(live.bytes());
        let own_mib = own_heap::size_mib(live, options.heap_factor, common_mib);
        entry.own_heap = own_mib.map(|mib| Trial::new(Some(mib)));
    }
    Ok(())
}

/// Runs each contender on the row's job, in each of its heaps, but where it has already failed.
pub fn round(
    options: &Options,
    contenders: &[Contender],
    round: usize,
    row: &mut Row,
) -> Result<()> {
    let Repetition { rounds, repeats } = options.repetition;
    for turn in 0..contenders.len() {
        // A different contender goes first in each round.
        let column = (turn + round) % contenders.len();
        let contender = &contenders[column];
        if !contender.takes(&row.job) {
            continue;
        }
        let label = label(&row.job, contender);
        let Entry { common_heap, own_heap, warnings, .. } = &mut row.entries[column];
        let mut run = |heap_mib: Option<u64>| {
            let (job, limit) = (Job { heap_mib, ..row.job }, options.work.time_limit());
            let (outcome, output) = contender.run(&job, repeats, limit, options.steps)?;
            let heap = heap_mib.map_or(String::new(), |mib| format!(" in {mib} MiB"));
            eprintln!("[{}/{rounds}] {label}{heap}: {outcome}", round + 1);
            if outcome.failure().is_none() {
                keep_warnings(warnings, &output);
            }
            outcome.check(&mut row.checksum)?;
            Ok(outcome)
        };
        let is_peer = contender.identity.peer.is_some();
        for trial in std::iter::once(common_heap).chain(own_heap) {
            trial.run_up_to(round + 1, is_peer, &mut run).context(label.clone())?;
        }
    }
    Ok(())
}

fn label(job: &Job, contender: &Contender) -> String {
    format!("{} on {}", job.workload, contender.identity.name)
}

fn keep_warnings(known: &mut Vec<String>, output: &Output) {
    warnings::add(known, messages(output)).iter().for_each(|line| eprintln!("    {line}"));
}
