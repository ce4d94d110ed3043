//! What held a thread up for longer than any pause did.

use gclab::StallCause;
use gclab::timing::human::time;

use super::longest::NOTICEABLE;
use super::{Finding, Topic};
use crate::history::Run;

pub(super) fn finding(run: &Run) -> Option<Finding> {
    let longest_pause = run.totals.pauses.max;
    let stall = run.history.stalls.items.iter().max_by_key(|stall| stall.length);
    let stall = stall.filter(|stall| stall.length > longest_pause.max(NOTICEABLE))?;
    let activity = match stall.cause {
        StallCause::Pacer => "helping the concurrent collector, or waiting for it",
        StallCause::Refill => "getting memory, which includes sweeping and first page faults",
        StallCause::Barrier => "making room in the write barrier's log",
        StallCause::Roots => "copying its roots around code that blocks",
        StallCause::Resume => "getting back to work after a pause",
        StallCause::Finalization => "queueing dead objects for finalization",
        StallCause::Destructors => "dropping the Rust values of dead objects",
        StallCause::Listeners => "writing the log and the other outputs",
        _ => "on the collector's work",
    };
    let evidence = format!(
        "At {} a thread spent {} {activity}. That includes any wait for a core. The world was never \
         stopped for more than {}.",
        time(stall.at),
        time(stall.length),
        time(longest_pause)
    );
    let headline = format!("The longest delay was a stall ({})", stall.cause.name());
    Some(Finding { topic: Topic::LongestStall, headline, evidence, advice: None })
}
