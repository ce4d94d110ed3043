//! Sizing: how much to allocate between young collections, and how large a growing heap is.
//!
//! The runtime applies both kinds of policy, so each works with any collector that has the feature.
//! To use your own, name a variant of a collector:
//!
//! ```
//! use gclab_heap::policy::{Feedback, NurseryPolicy};
//! use gclab_heap::timing::ByteSize;
//!
//! /// Makes the nursery twenty times what last survived it.
//! struct Roomy;
//!
//! impl NurseryPolicy for Roomy {
//!     fn nursery(&mut self, last: Option<&Feedback>) -> Option<ByteSize> {
//!         let survived = last.map_or(0, |last| last.survived.bytes());
//!         Some(ByteSize(20 * survived).max(ByteSize::mib(1)))
//!     }
//! }
//!
//! # use gclab_heap::CollectorSpec;
//! # const IMMIX: CollectorSpec = CollectorSpec::new("immix", "", |_| unreachable!());
//! const ROOMY: CollectorSpec = CollectorSpec { name: "roomy", nursery_policy: || Box::new(Roomy), ..IMMIX };
//! assert_eq!((ROOMY.nursery_policy)().nursery(None), Some(ByteSize::mib(1)));
//! ```

use std::time::Duration;

use gclab_timing::ByteSize;

use crate::{CollectorOption, Setup, SetupError};

/// What a collection tells the policies. A reset of the heap's figures changes none of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feedback {
    /// Whether it looked at the whole heap.
    pub full: bool,
    /// How long the mutators have been stopped for it.
    pub pause: Duration,
    /// How long its marking ran beside them.
    pub concurrent_time: Duration,
    /// How long they ran before it. A concurrent cycle counts as one collection.
    pub mutator_time: Duration,
    /// What they allocated in that time.
    pub allocated: ByteSize,
    /// What it looked at and kept.
    pub survived: ByteSize,
    /// The part of that which became old.
    pub promoted: ByteSize,
    /// All that is in the heap now. After a full collection, this is the live data, and leaves out
    /// what was allocated during a concurrent cycle and what was kept only to be finalized.
    pub used: ByteSize,
    /// The size of the roots, which a full collection has to scan too.
    pub roots: ByteSize,
    /// The size of the heap.
    pub capacity: ByteSize,
}

impl Feedback {
    /// The bytes allocated in each second that the mutators ran.
    pub fn allocation_rate(&self) -> f64 {
        self.allocated.bytes() as f64 / self.mutator_time.max(Duration::from_nanos(1)).as_secs_f64()
    }
}

/// Decides how much the mutators allocate before a young collection.
pub trait NurseryPolicy: Send {
    /// The size of the next nursery, asked at the start and after each collection. With `None`, or
    /// more than is free, the mutators go on until the collector has no more to give.
    fn nursery(&mut self, last: Option<&Feedback>) -> Option<ByteSize>;
}

/// Decides how large a growing heap is.
pub trait HeapPolicy: Send {
    /// How much room for objects the heap should have, or `None` for no change. It is asked after
    /// each collection, and obeyed after a full one. The runtime adds any copy reserve and room
    /// for the roots' sake, keeps the heap within its limits, and grows it anyway if fragmentation
    /// or an allocation needs that.
    fn room(&mut self, last: &Feedback) -> Option<ByteSize>;
}

/// Appel's nursery: all the memory that is free.
#[derive(Clone, Copy, Debug)]
pub struct Appel;

impl NurseryPolicy for Appel {
    fn nursery(&mut self, _: Option<&Feedback>) -> Option<ByteSize> {
        None
    }
}

/// A nursery of one size.
#[derive(Clone, Copy, Debug)]
pub struct Fixed(pub ByteSize);

impl NurseryPolicy for Fixed {
    fn nursery(&mut self, _: Option<&Feedback>) -> Option<ByteSize> {
        Some(self.0)
    }
}

/// A nursery whose young collections take about as long as a goal. Full ones take what they take.
#[derive(Clone, Copy, Debug)]
pub struct PauseGoal {
    goal: Duration,
    nursery: ByteSize,
}

impl PauseGoal {
    /// Below this the fixed costs of a pause outweigh the rest.
    const SMALLEST: ByteSize = ByteSize(64 << 10);
    /// Pauses vary, so it aims at this share of the goal.
    const MARGIN: f64 = 0.75;

    /// Starts with a small nursery, and at most doubles or halves it at a time.
    pub fn new(goal: Duration) -> PauseGoal {
        PauseGoal { goal, nursery: ByteSize::mib(1) }
    }
}

impl NurseryPolicy for PauseGoal {
    fn nursery(&mut self, last: Option<&Feedback>) -> Option<ByteSize> {
        if let Some(last) = last.filter(|last| !last.full && !last.pause.is_zero()) {
            let fitting = last.allocated.bytes() as f64
                * Self::MARGIN
                * self.goal.div_duration_f64(last.pause);
            let now = self.nursery.bytes();
            self.nursery = ByteSize((fitting as u64).clamp(now / 2, now * 2))
                .min(last.capacity)
                .max(Self::SMALLEST);
        }
        Some(self.nursery)
    }
}

/// Room for a multiple of the live data. It shrinks only to half or less, so that a steady program
/// does not resize the heap at every collection.
///
/// By default the multiple is three. If the live data is steady and collecting takes over a third of
/// the time, it adds the size of that and the roots once more. If they are small it adds them up to
/// sixteen times, within 32 MiB; or 64 MiB for a concurrent collector, which starts a cycle early.
#[derive(Clone, Copy, Debug)]
pub struct Proportional {
    factor: f64,
    heeds_time: bool,
    room: ByteSize,
    /// The live data at the last full collection, and the sums since.
    live: ByteSize,
    allocated: ByteSize,
    collecting: Duration,
    elapsed: Duration,
}

impl Proportional {
    /// Room for `factor` times the live data, however long collections take.
    pub fn new(factor: f64) -> Proportional {
        Proportional {
            factor,
            heeds_time: false,
            room: ByteSize::ZERO,
            live: ByteSize::ZERO,
            allocated: ByteSize::ZERO,
            collecting: Duration::ZERO,
            elapsed: Duration::ZERO,
        }
    }

    /// More room saves nothing while all that is allocated stays alive, or if the program collects
    /// long before the room is used.
    fn is_slow(&self, live: ByteSize) -> bool {
        let is_steady = live.bytes() <= self.live.bytes() + self.live.bytes() / 4;
        self.heeds_time
            && is_steady
            && self.allocated.bytes() >= live.bytes() / 2
            && 3 * self.collecting > self.elapsed
    }
}

impl Default for Proportional {
    fn default() -> Proportional {
        Proportional { heeds_time: true, ..Proportional::new(3.0) }
    }
}

impl HeapPolicy for Proportional {
    fn room(&mut self, last: &Feedback) -> Option<ByteSize> {
        self.allocated += last.allocated;
        self.collecting += last.pause + last.concurrent_time;
        self.elapsed += last.pause + last.mutator_time;
        if last.full {
            let mut wanted = ByteSize((last.used.bytes() as f64 * self.factor) as u64);
            if self.is_slow(last.used + last.roots) {
                // A little more memory buys the most time where there is little live data.
                let most = ByteSize::mib(if last.concurrent_time.is_zero() { 32 } else { 64 });
                let traced = last.used + last.roots;
                wanted += ByteSize(16 * traced.bytes()).min(most).max(traced);
            }
            if wanted > self.room || wanted.bytes() <= self.room.bytes() / 2 {
                self.room = wanted;
            }
            (self.live, self.allocated) = (last.used + last.roots, ByteSize::ZERO);
            (self.collecting, self.elapsed) = Default::default();
        }
        Some(self.room)
    }
}

const OWN: &str = "auto";

pub(crate) const NURSERY_OPTIONS: &[CollectorOption] = &[CollectorOption {
    name: "nursery",
    default: OWN,
    summary: "or appel, a size (4M) or a pause goal (2ms)",
}];

impl Setup {
    /// The policy that the option `nursery` names, or else `own`.
    pub fn nursery_policy(
        &self,
        own: fn() -> Box<dyn NurseryPolicy>,
    ) -> Result<Box<dyn NurseryPolicy>, SetupError> {
        self.option_with("nursery", |text| {
            let policy: Option<Box<dyn NurseryPolicy>> = match (text, text.strip_suffix("ms")) {
                (OWN, _) => Some(own()),
                ("appel", _) => Some(Box::new(Appel)),
                (_, Some(millis)) => {
                    let goal = millis
                        .parse()
                        .ok()
                        .and_then(|millis: f64| Duration::try_from_secs_f64(millis / 1e3).ok());
                    goal.filter(|goal| !goal.is_zero())
                        .map(|goal| Box::new(PauseGoal::new(goal)) as _)
                }
                _ => text
                    .parse()
                    .ok()
                    .filter(|&size| size >= ByteSize(1 << 10))
                    .map(|size| Box::new(Fixed(size)) as _),
            };
            policy.ok_or(
                "it must be auto, appel, a size of at least 1K such as 4M, or a time such as 2ms",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The room after each full collection, which finds so many MiB alive and pauses so long, after
    /// the mutators have run for 10 ms and allocated 200 MiB.
    fn rooms<const N: usize>(mut policy: Proportional, cycles: [(u64, u64); N]) -> [u64; N] {
        cycles.map(|(live, pause)| {
            let last = Feedback {
                full: true,
                used: ByteSize::mib(live),
                pause: Duration::from_millis(pause),
                mutator_time: Duration::from_millis(10),
                allocated: ByteSize::mib(200),
                ..Feedback::default()
            };
            policy.room(&last).unwrap().bytes() >> 20
        })
    }

    #[test]
    fn the_room_follows_the_live_data_up_at_once_and_down_only_by_half_or_more() {
        let cycles = [100, 110, 60, 55].map(|live| (live, 1));
        assert_eq!(rooms(Proportional::default(), cycles), [300, 330, 330, 165]);
    }

    #[test]
    fn slow_collections_of_steady_data_bring_more_room_unless_a_factor_was_chosen() {
        let cycles = [(50, 20), (100, 20), (100, 4), (100, 6), (2, 6)];
        assert_eq!(rooms(Proportional::default(), cycles), [150, 300, 300, 400, 38]);
        assert_eq!(rooms(Proportional::new(3.0), cycles)[3], 300);
    }

    #[test]
    fn slow_concurrent_cycles_get_more_still_and_roots_count_as_live_data_does() {
        let mut policy = Proportional::default();
        let last = Feedback {
            full: true,
            used: ByteSize::mib(1),
            roots: ByteSize::mib(4),
            concurrent_time: Duration::from_millis(9),
            mutator_time: Duration::from_millis(10),
            allocated: ByteSize::mib(200),
            ..Feedback::default()
        };
        assert_eq!([(); 2].map(|()| policy.room(&last).unwrap()), [3, 67].map(ByteSize::mib));
    }
}
