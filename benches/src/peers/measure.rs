//! The order in which a comparison runs its processes.

use anyhow::{Context, Result};

use super::contender::Contender;
use super::results::{Entry, Row};
use super::{Options, warnings};
use crate::job::Job;
use crate::options::Repetition;
use crate::process::messages;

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
        if !contender.identity.has(row.job.workload) {
            continue;
        }
        let label = format!("{} on {}", row.job.workload, contender.identity.name);
        let Entry { common_heap, own_heap, warnings, .. } = &mut row.entries[column];
        let mut run = |heap_mib: Option<u64>| {
            let (job, limit) = (Job { heap_mib, ..row.job }, options.work.time_limit());
            let (outcome, output) = contender.run(&job, repeats, limit, options.steps)?;
            let heap = heap_mib.map_or(String::new(), |mib| format!(" in {mib} MiB"));
            eprintln!("[{}/{rounds}] {label}{heap}: {outcome}", round + 1);
            if outcome.failure().is_none() {
                let new = warnings::add(warnings, messages(&output));
                new.iter().for_each(|line| eprintln!("    {line}"));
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
