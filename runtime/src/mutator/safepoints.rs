//! A mutator's side of safepoints: parking for another thread's stop, and stopping the world.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use gclab_heap::{Stopwatch, WorkClock};

use super::{Local, Mutator};
use crate::StallCause;
use crate::heap::{Arrival, Handover, Refusal, Stop};

impl Mutator {
    /// Lets another thread's collection go ahead, if one is waiting. Allocation does this too, so
    /// it is only needed in a long computation that allocates nothing.
    #[inline]
    pub fn safepoint(&mut self) {
        if self.safepoint_is_due() {
            self.reborrow().wait_out_stop();
        }
    }

    /// Whether [`safepoint`](Mutator::safepoint) would stop. A loop can ask this while it holds
    /// references, and let go of them only if so.
    #[inline]
    pub fn safepoint_is_due(&self) -> bool {
        self.heap().shared.safepoints.stop_is_requested()
    }

    /// Runs code that may wait, for a lock or for input, without holding up other threads'
    /// collections. It is `Send`, so that it cannot capture a [`Root`](crate::Root):
    ///
    /// ```compile_fail,E0277
    /// fn capture(m: &mut gclab::Mutator, root: gclab::Root<gclab::Bytes>) {
    ///     m.blocking(move || drop(root));
    /// }
    /// ```
    pub fn blocking<R>(&mut self, wait: impl FnOnce() -> R + Send) -> R {
        self.parked(wait).0
    }

    #[cold]
    fn wait_out_stop(&mut self) {
        self.blocking(|| ());
    }

    /// Also tells whether there was a collection meanwhile.
    pub(super) fn parked<R>(&mut self, wait: impl FnOnce() -> R + Send) -> (R, bool) {
        let safepoints = &self.heap().shared.safepoints;
        let (is_in_pause, parking) = (self.safepoint_is_due(), Stopwatch::start());
        let ticket = safepoints.park(self.hand_over());
        let parking_time = self.charge(parking);

        let result = panic::catch_unwind(AssertUnwindSafe(wait));

        let resuming = Stopwatch::start();
        let (mut handover, collected, entry) = safepoints.resume(ticket);
        if collected {
            self.local().give_up_memory();
        }
        self.roots().copy_in(&mut handover.roots);
        let restarted = self.take_back(handover);
        let resumed = resuming.started() + self.charge(resuming);
        let result = result.unwrap_or_else(|payload| panic::resume_unwind(payload));
        entry.unwrap_or_else(|deadlock| panic!("{deadlock}"));

        if !is_in_pause {
            self.note_delay(StallCause::Roots, parking.started(), parking_time);
        }
        let (cause, start) = match restarted > resuming.started() {
            true => (StallCause::Resume, restarted),
            false => (StallCause::Roots, resuming.started()),
        };
        self.note_delay(cause, start, resumed - start);
        (result, collected)
    }

    /// Runs `work` with every mutator stopped and no memory in their hands. Gives `None` if another
    /// thread stopped the world first, once that stop is over.
    pub(super) fn stop_the_world<R>(
        &mut self,
        work: impl FnOnce(&mut Stop, &Local) -> R,
    ) -> Option<R> {
        let (heap, wanted) = (self.heap().clone(), Instant::now());
        let ledger = &heap.shared.ledger;
        let mut requested = wanted;
        let begin = || requested = ledger.lock().begin_stop();
        let mut stopped = match heap.shared.safepoints.stop(begin, || ledger.lock().trap_all()) {
            Ok(stopped) => stopped,
            Err(Refusal::Deadlock(deadlock)) => panic!("{deadlock}"),
            Err(Refusal::AnotherStop) => {
                self.note_delay(StallCause::Resume, wanted, wanted.elapsed());
                self.wait_out_stop();
                return None;
            }
        };
        let stopped_at = Instant::now();
        self.local().give_up_memory();
        let prepared_at = Instant::now();
        let own = panic::catch_unwind(AssertUnwindSafe(|| self.hand_over()));
        let mut own = own.unwrap_or_else(|payload| {
            ledger.lock().end_stop(&[]);
            panic::resume_unwind(payload)
        });
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            let _in_pause = WorkClock::suspend_all();
            let arrival = Arrival {
                time_to_safepoint: stopped_at - requested,
                slowest: stopped.slowest.take(),
                prepare_tlabs: prepared_at - stopped_at,
                gather_roots: prepared_at.elapsed(),
            };
            let mut stop = Stop::new(&heap.shared, requested, arrival, &mut own, stopped.parked());
            let result = work(&mut stop, self.local());
            (result, stop.finish(|roots| self.roots().copy_in(roots)))
        }));
        if result.is_err() {
            self.roots().copy_in(&mut own.roots);
            ledger.lock().end_stop(&[]);
        }
        let resuming = Stopwatch::start();
        let restarted = self.take_back(own);
        drop(stopped);
        let (result, stop) = result.unwrap_or_else(|payload| panic::resume_unwind(payload));
        let resumed = resuming.started() + self.charge(resuming);

        heap.announce(&stop);
        let announcing = resumed.elapsed();
        self.note_delay(StallCause::Resume, wanted, requested - wanted);
        self.note_delay(StallCause::Resume, restarted, resumed - restarted);
        if heap.has_audience() {
            self.note_delay(StallCause::Listeners, resumed, announcing);
        }
        Some(result)
    }

    pub(super) fn hand_over(&self) -> Handover {
        let Local { log, stacks, pruner, .. } = self.local();
        if let Some(prune) = &*pruner.borrow() {
            prune(self.stack());
        }
        let stacks = stacks.take().expect("a mutator that is not parked has its stacks");
        Handover { roots: self.roots().hand_over(), stacks, log: log.take() }
    }

    /// Takes all back, once the roots have been copied in. Gives when the last stop's clock stopped.
    pub(super) fn take_back(&self, handover: Handover) -> Instant {
        let Local { heap, stacks, log, watch, .. } = self.local();
        self.roots().take_back(handover.roots);
        stacks.replace(Some(handover.stacks));
        log.replace(handover.log);
        let core = heap.shared.core.lock();
        watch.set(core.watch());
        core.restarted
    }
}
