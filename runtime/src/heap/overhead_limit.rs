//! Giving up on a heap that is so full that the program does little but collect.

use std::time::Duration;

use gclab_heap::policy::Feedback;

use crate::ByteSize;

/// A cycle is futile if it frees less than this fraction of what it keeps,
const LEAST_GAIN: u64 = 50;
/// and its pauses take this many times as long as the mutators ran.
const MOST_SLOWDOWN: u32 = 19;
/// The limit is reached after so many futile cycles in a row, if they have also taken this long.
/// So a program that only passes through a tight spot goes on.
const CYCLES: u32 = 5;
const PATIENCE: Duration = Duration::from_secs(3);

/// A *cycle* is a full collection, and all since the one before.
#[derive(Debug, Default)]
pub(super) struct OverheadLimit {
    freed: ByteSize,
    paused: Duration,
    mutator_time: Duration,
    futile_cycles: u32,
    futile_time: Duration,
}

impl OverheadLimit {
    /// Notes a collection that `freed` so much. It `counts` if it was for lack of room at the heap's limit.
    pub(super) fn follow(&mut self, last: &Feedback, freed: ByteSize, counts: bool) {
        self.freed += freed;
        self.paused += last.pause;
        self.mutator_time += last.mutator_time;
        if last.full {
            let OverheadLimit { freed, paused, mutator_time, futile_cycles, futile_time } =
                std::mem::take(self);
            let gains_little = freed.bytes() < last.used.bytes() / LEAST_GAIN;
            if counts && gains_little && paused > MOST_SLOWDOWN * mutator_time {
                (self.futile_cycles, self.futile_time) = (futile_cycles + 1, futile_time + paused);
            }
        }
    }

    /// Whether the limit has been reached. If so the count starts again, and the program may go on.
    pub(super) fn take_verdict(&mut self) -> bool {
        let is_reached = self.futile_cycles >= CYCLES && self.futile_time >= PATIENCE;
        if is_reached {
            *self = OverheadLimit::default();
        }
        is_reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cycles until the limit, in 1,000 MiB of live data, with a millisecond of running each.
    fn cycles_allowed(pause_ms: u64, mut freed_mib: impl FnMut(u32) -> u64) -> Option<u32> {
        let (pause, mutator_time) = (Duration::from_millis(pause_ms), Duration::from_millis(1));
        let used = ByteSize::mib(1000);
        let last = Feedback { full: true, pause, mutator_time, used, ..Feedback::default() };
        let mut limit = OverheadLimit::default();
        (1..1000).find(|&cycle| {
            limit.follow(&last, ByteSize::mib(freed_mib(cycle)), true);
            limit.take_verdict()
        })
    }

    #[test]
    fn it_takes_five_futile_cycles_and_three_seconds() {
        assert_eq!([2000, 100].map(|pause| cycles_allowed(pause, |_| 19)), [Some(5), Some(30)]);
    }

    #[test]
    fn a_cycle_that_is_quick_or_frees_two_percent_is_not_futile() {
        assert_eq!(cycles_allowed(19, |_| 0), None);
        assert_eq!(cycles_allowed(2000, |cycle| if cycle % 5 == 0 { 20 } else { 0 }), None);
    }
}
