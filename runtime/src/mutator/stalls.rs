//! Timing what holds a mutator up outside pauses.

use std::time::{Duration, Instant};

use gclab_heap::Stopwatch;

use super::Mutator;
use crate::{Stall, StallCause};

impl Mutator {
    /// Runs collector work on this thread. Its processor time is the collector's, and the delay is
    /// a stall if it is noticeable.
    pub(crate) fn collector_work<R>(&self, cause: StallCause, work: impl FnOnce() -> R) -> R {
        let stopwatch = Stopwatch::start();
        let result = work();
        self.note_delay(cause, stopwatch.started(), self.charge(stopwatch));
        result
    }

    /// Counts this thread's processor time on `stopwatch` as the collector's. Gives the elapsed time.
    pub(super) fn charge(&self, stopwatch: Stopwatch) -> Duration {
        let (elapsed, cpu) = stopwatch.read();
        self.local().odometer.add_collector_cpu(cpu);
        elapsed
    }

    #[inline]
    pub(super) fn note_delay(&self, cause: StallCause, start: Instant, length: Duration) {
        if length >= Stall::NOTICEABLE || cause == StallCause::Pacer {
            self.heap().record_stall(cause, start, length);
        }
    }
}
