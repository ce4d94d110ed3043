//! Delays of one mutator, while the others run.

use std::thread::Thread;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::units::as_millis;

/// A time for which one mutator was held up while others could run. Threads can stall at once, and
/// while a pause waits for them, so do not add stalls to pauses or compare their sum with wall time.
///
/// ```
/// use std::{thread, time::Duration};
/// use gclab_timing::{Stall, StallCause};
///
/// let (at, length) = (Duration::ZERO, Duration::from_micros(250));
/// let stall = Stall { at, length, cause: StallCause::Refill, thread: thread::current() };
/// assert!(stall.length >= Stall::NOTICEABLE);
/// stall.log();
/// ```
#[derive(Clone, Debug)]
pub struct Stall {
    /// When it began, since the heap was created.
    pub at: Duration,
    /// How long it lasted.
    pub length: Duration,
    /// What held the mutator up.
    pub cause: StallCause,
    /// The mutator.
    pub thread: Thread,
}

impl Stall {
    /// Any delay of this length is a stall. A shorter one is a stall only if the
    /// [pacer](StallCause::Pacer) imposed it.
    pub const NOTICEABLE: Duration = Duration::from_micros(100);
}

/// What held a mutator up in a [`Stall`]. It serialises as its [name](StallCause::name).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StallCause {
    /// It had to help a concurrent collector, or to wait for it, before it was given memory.
    Pacer,
    /// Getting memory: waiting for the collector's lock, lazy sweeping and first page faults.
    Refill,
    /// Draining or enlarging the write barrier's log.
    Barrier,
    /// Copying its roots out or back, around code that blocks.
    Roots,
    /// Getting back to work after a pause, or waiting for the other threads to do so.
    Resume,
    /// Queueing the objects that a concurrent cycle kept for finalization.
    Finalization,
    /// Dropping the Rust values of dead objects.
    Destructors,
    /// Writing the log and calling the heap's listeners.
    Listeners,
}

impl StallCause {
    /// Its name in the log and the dump.
    pub fn name(self) -> &'static str {
        match self {
            StallCause::Pacer => "Pacer",
            StallCause::Refill => "Refill",
            StallCause::Barrier => "Barrier",
            StallCause::Roots => "Roots",
            StallCause::Resume => "Resume",
            StallCause::Finalization => "Finalization",
            StallCause::Destructors => "Destructors",
            StallCause::Listeners => "Listeners",
        }
    }
}

impl Serialize for StallCause {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.name())
    }
}

/// The stalls of one cause in one window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct StallSummary {
    /// The cause.
    pub cause: StallCause,
    /// How many there were.
    pub count: u64,
    /// Their sum over all threads.
    #[serde(rename = "total_ms", serialize_with = "as_millis")]
    pub total: Duration,
    /// The longest.
    #[serde(rename = "max_ms", serialize_with = "as_millis")]
    pub max: Duration,
}
