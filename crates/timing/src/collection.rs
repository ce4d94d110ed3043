//! The record of one finished collection.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use crate::units::as_millis;
use crate::{ByteSize, Phase, PhaseTimes};

/// The last thread to stop for a collection, which all the others waited for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SlowestThread {
    /// The thread's name, or its number if it has none.
    pub name: String,
    /// How long it took to stop.
    #[serde(rename = "time_to_safepoint_ms", serialize_with = "as_millis")]
    pub time_to_safepoint: Duration,
    /// The phase under which the log names it.
    #[serde(skip)]
    pub phase: Phase,
}

/// A stretch of a collector's work beside the mutators, such as a concurrent marking.
#[derive(Clone, Debug)]
pub struct ConcurrentWork {
    /// When it began, since the heap was created.
    pub at: Duration,
    /// How long it went on. The mutators ran meanwhile, so it is in no pause figure.
    pub length: Duration,
    /// Who did what. Worker 0 stands for the mutators that had to help.
    pub phases: Arc<PhaseTimes>,
}

/// All that is known about one finished collection.
///
/// ```
/// use std::{sync::Arc, time::{Duration, Instant}};
/// use gclab_timing::{ByteSize, Collection, Level, PhaseTimes, PhaseTree};
///
/// let phases = PhaseTimes::new(Arc::new(PhaseTree::new("Young")), 1, Instant::now());
/// let collection = Collection {
///     before: ByteSize::mib(41),
///     after: ByteSize::mib(12),
///     capacity: ByteSize::mib(192),
///     ..Collection::new(7, "Allocation Failure", Duration::from_micros(1912), phases)
/// };
/// assert_eq!(
///     collection.log_text(Level::Info),
///     "GC(7) Pause Young (Allocation Failure) 41M->12M(192M) 1.912ms\n",
/// );
/// ```
#[derive(Debug)]
pub struct Collection {
    /// Its number among the heap's collections.
    pub id: u64,
    /// Why it ran, such as "Allocation Failure".
    pub cause: &'static str,
    /// When it started, since the heap was created.
    pub at: Duration,
    /// From the request to stop until the mutators may go on, less `verification`.
    pub pause: Duration,
    /// The time spent verifying the heap, if that was done. It is in no pause figure.
    pub verification: Option<Duration>,
    /// The processor time of all the threads that worked on it.
    pub cpu: Duration,
    /// The processor time of the collector's declared work outside pauses, such as lazy sweeping,
    /// since the collection before it.
    pub work_before: Duration,
    /// The memory in use at its start.
    pub before: ByteSize,
    /// The memory in use at its end.
    pub after: ByteSize,
    /// The size of the heap at its end.
    pub capacity: ByteSize,
    /// The objects in the heap at its start.
    pub objects_before: u64,
    /// The objects in the heap at its end.
    pub objects_after: u64,
    /// Whether it ended a trace of the whole heap, so that `survived` is the live data.
    pub is_full: bool,
    /// Whether it is a step of a concurrent cycle that goes on, and so freed nothing.
    pub is_step: bool,
    /// What it found alive in the part of the heap that it collected.
    pub survived: ByteSize,
    /// What it moved to the old generation.
    pub promoted: ByteSize,
    /// Whether `promoted` is an estimate, from a sample of the heap.
    pub promoted_is_estimate: bool,
    /// The thread that it waited for longest, if any other was running.
    pub slowest_thread: Option<SlowestThread>,
    /// Where the pause went.
    pub phases: PhaseTimes,
    /// The work beside the mutators that this pause brought to an end, if any.
    pub concurrent: Option<ConcurrentWork>,
}

impl Collection {
    /// A collection whose other figures are all zero.
    pub fn new(id: u64, cause: &'static str, pause: Duration, phases: PhaseTimes) -> Collection {
        Collection {
            id,
            cause,
            at: Duration::ZERO,
            pause,
            verification: None,
            cpu: Duration::ZERO,
            work_before: Duration::ZERO,
            before: ByteSize::ZERO,
            after: ByteSize::ZERO,
            capacity: ByteSize::ZERO,
            objects_before: 0,
            objects_after: 0,
            is_full: false,
            is_step: false,
            survived: ByteSize::ZERO,
            promoted: ByteSize::ZERO,
            promoted_is_estimate: false,
            slowest_thread: None,
            phases,
            concurrent: None,
        }
    }

    /// The kind of collection, such as "Young".
    pub fn kind(&self) -> &'static str {
        self.phases.tree().kind()
    }

    /// The memory that it freed: zero if it left more in use than it found.
    pub fn freed(&self) -> ByteSize {
        self.before.saturating_sub(self.after)
    }

    /// The objects that it freed.
    pub fn freed_objects(&self) -> u64 {
        self.objects_before.saturating_sub(self.objects_after)
    }
}
