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
    /// How long they ran before it.
    pub mutator_time: Duration,
    /// What they allocated in that time.
    pub allocated: ByteSize,
    /// What it looked at and kept.
    pub survived: ByteSize,
    /// The part of that which became old.
    pub promoted: ByteSize,
    /// All that is in the heap now. After a full collection, this is the live data, and leaves out
    /// what was allocated during a concurrent cycle.
    pub used: ByteSize,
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
    /// each collection, and obeyed after a full one. The runtime adds any copy reserve, keeps the
    /// heap within its limits, and grows it anyway if an allocation needs that.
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

/// Room for a multiple of the live data; three times, by default. It shrinks only to half or less,
/// so that a steady program does not resize the heap at every collection.
#[derive(Clone, Copy, Debug)]
pub struct Proportional {
    factor: f64,
    room: ByteSize,
}

impl Proportional {
    /// Room for `factor` times the live data.
    pub fn new(factor: f64) -> Proportional {
        Proportional { factor, room: ByteSize::ZERO }
    }
}

impl Default for Proportional {
    fn default() -> Proportional {
        Proportional::new(3.0)
    }
}

impl HeapPolicy for Proportional {
    fn room(&mut self, last: &Feedback) -> Option<ByteSize> {
        let wanted = ByteSize((last.used.bytes() as f64 * self.factor) as u64);
        if last.full && (wanted > self.room || wanted.bytes() <= self.room.bytes() / 2) {
            self.room = wanted;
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
