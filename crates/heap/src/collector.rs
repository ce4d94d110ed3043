//! What the runtime asks of a collector.

use std::sync::Arc;
use std::time::Duration;

use gclab_timing::{ByteSize, PhaseTimes};

use crate::{Address, Barrier, Kind, LogEntry, Pause, Span, Tally, Watch, Words};

/// A garbage collector: it hands out free memory, and makes more when there is none.
///
/// Mutators bump-allocate in the runs that [`refill`](Collector::refill) gives them, and give them
/// all up before a pause. The runtime calls one method at a time. Two must be written; the rest
/// are for tuning, and for collectors that resize, have generations or a barrier, or are concurrent.
pub trait Collector: Send {
    /// Adds runs of free memory to `runs`: each at least as long as the request needs, and together
    /// up to about what it wants. Adding none asks for a collection.
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>);

    /// Collects, while every mutator is stopped.
    fn collect(&mut self, pause: &Pause) -> Outcome;

    /// With [`Feature::Resizing`](crate::Feature::Resizing): uses `capacity` words from now on, copy
    /// reserves included, or more if objects are in the way. Gives how many. A growing heap calls
    /// this after a full collection, never with less than the [`footprint`](Collector::footprint)
    /// of what survived.
    fn resize(&mut self, capacity: Words) -> Words {
        capacity
    }

    /// Grows to `capacity` words at once, between collections, and tells whether it can. A growing
    /// heap tries this when a request is refused and a collection is not yet due, or would be a pause
    /// of a concurrent collector's. The collector should go on planning for the last
    /// [`resize`](Collector::resize), since this only makes up for memory that it could not use.
    fn expand(&mut self, capacity: Words) -> bool {
        let _ = capacity;
        false
    }

    /// The same for a mutator that is in a scope, where it cannot stop for a collection. So this is
    /// worth doing even if the next collection must then be a full one.
    fn force_expand(&mut self, capacity: Words) -> bool {
        self.expand(capacity)
    }

    /// Whether an object may straddle two runs that touch, so that the end of the first is not
    /// wasted. Asked once.
    fn joins_runs(&self) -> bool {
        false
    }

    /// The memory that it will hand out next, lowest first. On Linux a helper that is idle takes its
    /// page faults a little ahead of the mutators.
    fn upcoming(&self) -> Span {
        Span::EMPTY
    }

    /// Finds room for one object of more than [`Request::MAX_NEED`].
    fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        let mut runs = Vec::new();
        self.refill(Request::exactly(size), &mut runs);
        Some(Placement { address: runs.first()?.start, watched: false })
    }

    /// Chooses the kind of the next collection, among those declared with [`Setup::kind`](crate::Setup::kind).
    /// `used` is the size of all the objects in the heap, dead or alive.
    fn plan(&mut self, demand: Demand, used: Words) -> Kind {
        let _ = (demand, used);
        Kind::FIRST
    }

    /// The capacity that it takes to hold `live` words: twice as much, for a semispace collector.
    fn footprint(&self, live: Words) -> Words {
        live
    }

    /// The memory that it has allocated for itself, such as its lists and maps, apart from its
    /// [side tables](crate::Setup::side_table). Asked after each collection, and shown with those.
    fn metadata_size(&self) -> ByteSize {
        ByteSize::ZERO
    }

    /// The write barrier's slow path. Asked for once.
    fn barrier(&self) -> Option<Arc<dyn Barrier>> {
        None
    }

    /// Which stores call the barrier until the next pause.
    fn watch(&self) -> Watch {
        Watch::Nothing
    }

    /// Whether a young collection could move or free this object.
    fn is_young(&self, object: Address) -> bool {
        let _ = object;
        false
    }

    /// For the verifier: the slots of old objects that a young collection would scan, given the
    /// barrier's log. `None` if the next collection is sure to trace the whole heap.
    fn remembered(&self, log: &[LogEntry]) -> Option<Vec<Span>> {
        let _ = log;
        None
    }

    /// With [`Feature::Concurrency`](crate::Feature::Concurrency): what a mutator must do before it
    /// is given memory for an object of `size`. Asked once for each refill or large object.
    fn duty(&mut self, size: Words) -> Option<Duty> {
        let _ = size;
        None
    }

    /// With [`Feature::Concurrency`](crate::Feature::Concurrency): what a mutator must do to start a
    /// cycle, or to bring its end nearer, because one is wanted for `cause` whatever memory is free.
    fn hasten(&mut self, cause: &'static str) -> Duty {
        Duty::Pause(cause)
    }

    /// The phases and the length of the work beside the mutators that the last pause ended, if any.
    fn take_concurrent_work(&mut self) -> Option<(Arc<PhaseTimes>, Duration)> {
        None
    }
}

/// What a concurrent collector asks of a mutator that wants memory.
pub enum Duty {
    /// Stop the world for a [`Demand::Step`], with this cause.
    Pause(&'static str),
    /// Help or wait, briefly. It runs with no lock held, and is timed as a stall.
    Assist(Box<dyn FnOnce()>),
}

/// A request for free memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// A shorter run than this is of no use.
    pub need: Words,
    /// How much to give in all, if there is that much; at least `need`.
    pub want: Words,
}

impl Request {
    /// The most that a mutator needs of [`Collector::refill`]: 8 KiB. Larger objects are *large*. The
    /// exception is the reserve of a scope, which may ask for a run to put a large object in.
    pub const MAX_NEED: Words = Words(2048);

    /// A request for `need` words, and up to `want` if that is more.
    #[inline]
    pub fn new(need: Words, want: Words) -> Request {
        Request { need, want: want.max(need) }
    }

    /// A request for `size` words and no more.
    #[inline]
    pub fn exactly(size: Words) -> Request {
        Request { need: size, want: size }
    }
}

/// Where a large object goes.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// The address for its header.
    pub address: Address,
    /// Whether it is born [watched](crate::Header::is_watched), as one born old must be.
    pub watched: bool,
}

/// What the runtime asks a collection to do. A collector may always do more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// The next step of a concurrent cycle, which should be a short pause and may free nothing.
    Step,
    /// Whatever the collector thinks best, to make room.
    Any,
    /// A young collection, if it has them and can do one now.
    Young,
    /// Find all garbage.
    Full,
    /// Find all garbage and leave the longest free runs that it can: the alternative is to report
    /// that memory is exhausted.
    LastResort,
}

/// How far a collection got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It could not finish. The graph is whole, but a last-resort collection must follow before the
    /// mutators go on.
    Interrupted,
    /// It began or went on with a concurrent cycle, and neither freed anything nor processed the
    /// weak tables.
    Unfinished,
    /// It looked at part of the heap.
    Young,
    /// It ended a concurrent cycle, which found all that was garbage when the cycle began.
    Snapshot,
    /// It found all garbage, but a last-resort collection might leave more room.
    Full,
    /// No collection could do more.
    Exhaustive,
}

/// What a collection reports.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// How far it got.
    pub reach: Reach,
    /// The objects that are still in the heap, whether it looked at them or not.
    pub retained: Tally,
    /// The size of the objects that it looked at and kept.
    pub survived: Words,
    /// The part of those that became old.
    pub promoted: Words,
}

impl Outcome {
    /// The outcome of a pause in a concurrent cycle that goes on.
    pub fn unfinished(pause: &Pause) -> Outcome {
        let (survived, promoted) = (Words::ZERO, Words::ZERO);
        Outcome { reach: Reach::Unfinished, retained: pause.occupied, survived, promoted }
    }

    /// The outcome of a collection that kept exactly the `live` objects, and can do no better.
    pub fn exhaustive(live: Tally) -> Outcome {
        Outcome {
            reach: Reach::Exhaustive,
            retained: live,
            survived: live.words,
            promoted: Words::ZERO,
        }
    }
}
