//! Making room for a request that the collector has refused.

use gclab_heap::{Demand, Outcome, Reach, Words};

use super::{Stop, cause};
use crate::heap::Core;
use crate::{OutOfMemory, Shortage};

/// What room is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Object,
    /// What a scope is sure of. An attempt that fails has wasted the runs that it did get.
    Reserve,
    /// The same with what a scope may need. The program is not told of a failure.
    Precaution,
}

impl Stop<'_> {
    /// Collects harder and harder, and then grows the heap, until `allocate` succeeds.
    pub(crate) fn make_room<R>(
        &mut self,
        purpose: Purpose,
        size: Words,
        mut allocate: impl FnMut(&mut Core) -> Option<R>,
    ) -> Result<R, OutOfMemory> {
        let first =
            if self.core.sizing.nursery_left().is_none() { Demand::Young } else { Demand::Any };
        let mut outcome = self.collect(cause::ALLOCATION_FAILURE, first);
        // What to demand next of a collection that got no further than this. Each is tried once.
        let mut harder = [(Reach::Unfinished, Demand::Any), (Reach::Young, Demand::Full)].iter();
        let mut tried_last_resort = false;
        loop {
            if outcome.reach >= Reach::Snapshot
                && purpose != Purpose::Precaution
                && self.core.overhead_limit.take_verdict()
            {
                return Err(self.give_up(size, &outcome, true));
            }
            let retry = |stop: &mut Self| allocate(&mut stop.core);
            if let Some(result) = self.timed(|frame| frame.retry_allocation, retry) {
                return Ok(result);
            }
            if let Some(&(_, demand)) = harder.find(|(reach, _)| outcome.reach <= *reach) {
                outcome = self.collect(cause::ALLOCATION_FAILURE, demand);
            } else if let Some(capacity) = self.core.sizing.larger(size) {
                if purpose != Purpose::Object {
                    outcome = self.collect(cause::ALLOCATION_FAILURE, Demand::Full);
                }
                let capacity = capacity.max(self.core.capacity());
                self.timed(|frame| frame.resize, |stop| stop.core.resize(capacity));
            } else if outcome.reach < Reach::Exhaustive && !tried_last_resort {
                tried_last_resort = true;
                outcome = self.collect(cause::LAST_RESORT, Demand::LastResort);
            } else if purpose == Purpose::Precaution {
                return Err(OutOfMemory);
            } else {
                return Err(self.give_up(size, &outcome, false));
            }
        }
    }

    fn give_up(&mut self, size: Words, last: &Outcome, is_thrashing: bool) -> OutOfMemory {
        let (requested, live) = (size.size(), last.retained.words.size());
        self.shortage = Some(Shortage { requested, live, is_thrashing, in_scope: None });
        self.heap.ledger.lock().last_shortage = self.shortage;
        OutOfMemory
    }
}
