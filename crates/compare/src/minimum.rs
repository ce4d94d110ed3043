//! The search for the smallest heap in which a variant finishes.

use std::time::Duration;

use gclab_timing::ByteSize;

use crate::{Bisection, Experiment, Interrupted, Mark, Outcome};

/// Heaps are tried in multiples of this.
const GRAIN: u64 = ByteSize::kib(128).bytes();
const SMALLEST_HEAP: ByteSize = ByteSize::mib(1);
const LARGEST_HEAP: ByteSize = ByteSize::gib(4);
/// A minimum is found to within this percentage, or one grain.
pub(crate) const PERCENT: u64 = 4;
/// No run is cut shorter than this, so that starting a process is never mistaken for thrashing.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);

/// What the search found for one variant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Minimum {
    /// The smallest heap in which it finished, if it ever did.
    pub heap: Option<ByteSize>,
    /// What happened in the largest heap in which it did not, if there was one.
    pub below: Option<Mark>,
    /// How long a run could take before it counted as too slow.
    patience: Duration,
    /// The checksums of the runs that finished.
    pub(crate) checksums: Vec<String>,
}

enum Stop {
    Hopeless,
    Interrupted,
}

impl Minimum {
    /// Searches from `guess`. `attempt` does a run in a heap, with a time limit.
    pub(crate) fn search(
        experiment: &Experiment,
        guess: ByteSize,
        mut attempt: impl FnMut(ByteSize, Duration) -> Result<Outcome, Interrupted>,
    ) -> Result<Minimum, Interrupted> {
        let mut found = Minimum { patience: experiment.time_limit, ..Minimum::default() };
        let (guess, most) = (guess.bytes() / GRAIN, LARGEST_HEAP.bytes() / GRAIN);
        let ended = Bisection { guess, most, percent: PERCENT }.least(|grains| {
            let heap = ByteSize(grains * GRAIN);
            if heap < SMALLEST_HEAP {
                return Ok(false);
            }
            match attempt(heap, found.patience).map_err(|_| Stop::Interrupted)? {
                Ok(sample) => {
                    let slow = Duration::from_secs_f64(sample.wall_ms / 1e3) * experiment.slowdown;
                    found.patience = found.patience.min(slow.max(LEAST_PATIENCE));
                    found.heap = Some(heap);
                    found.checksums.extend(sample.checksum);
                    Ok(true)
                }
                Err(mark) => found.note_failure(mark).map(|()| false),
            }
        });
        if let Err(Stop::Interrupted) = ended { Err(Interrupted) } else { Ok(found) }
    }

    /// The time limit in `heap`, if that is below the minimum. A run there may thrash for minutes.
    pub(crate) fn time_limit_in(&self, heap: ByteSize) -> Option<Duration> {
        (heap < self.heap?).then_some(self.patience)
    }

    /// Each failure is in a larger heap than the one before, so the last is the nearest.
    fn note_failure(&mut self, mark: Mark) -> Result<(), Stop> {
        // One time-out may be thrashing, but a second in twice the heap is taken for a hang.
        let more_room_may_help = match mark {
            Mark::OutOfMemory => true,
            Mark::TimedOut => self.below != Some(Mark::TimedOut),
            _ => false,
        };
        // A fault must be reported, whatever happens nearer the minimum.
        if !self.below.as_ref().is_some_and(Mark::is_fault) {
            self.below = Some(mark);
        }
        (self.heap.is_some() || more_room_may_help).ok_or(Stop::Hopeless)
    }
}
