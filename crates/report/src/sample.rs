//! What the report keeps of single collections.

use std::time::Duration;

use gclab::timing::Slice;
use gclab::{ByteSize, Collection, StallCause};

use crate::thinned::Absorb;

/// The phase in which a worker has run out of work, and waits for the others.
pub(crate) const WAITING: &str = "Termination";

/// One collection, with its table of phases.
#[derive(Clone)]
pub(crate) struct Sample {
    pub(crate) id: u64,
    pub(crate) kind: &'static str,
    pub(crate) cause: &'static str,
    pub(crate) is_full: bool,
    /// By the [program's clock](crate::history::History::own_time).
    pub(crate) at: Duration,
    pub(crate) pause: Duration,
    pub(crate) cpu: Duration,
    pub(crate) before: ByteSize,
    pub(crate) after: ByteSize,
    pub(crate) survived: ByteSize,
    pub(crate) slowest_thread: Option<String>,
    pub(crate) slices: Vec<Slice>,
}

/// A phase with no parts, and the time that it added to the pause.
pub(crate) struct Leaf<'a> {
    pub(crate) slices: &'a [Slice],
    /// For a parallel phase, the most that one worker spent in it.
    pub(crate) time: Duration,
}

impl Sample {
    pub(crate) fn new(collection: &Collection, at: Duration, slices: Vec<Slice>) -> Sample {
        let Collection { id, cause, is_full, pause, cpu, before, after, survived, .. } =
            *collection;
        let kind = collection.kind();
        let slowest_thread = collection.slowest_thread.as_ref().map(|thread| thread.name.clone());
        Sample {
            id,
            kind,
            cause,
            is_full,
            at,
            pause,
            cpu,
            before,
            after,
            survived,
            slowest_thread,
            slices,
        }
    }

    pub(crate) fn largest_leaf(&self) -> Option<Leaf<'_>> {
        let phases: Vec<_> = self.slices.chunk_by(|a, b| a.phase == b.phase).collect();
        let has_parts =
            |at: usize| phases.get(at + 1).is_some_and(|it| it[0].depth > phases[at][0].depth);
        let leaves =
            (0..phases.len()).filter(|&at| !has_parts(at) && phases[at][0].name != WAITING);
        let leaves = leaves.map(|at| {
            let time = phases[at].iter().map(|slice| slice.length).max().unwrap_or_default();
            Leaf { slices: phases[at], time }
        });
        leaves.max_by_key(|leaf| leaf.time)
    }

    /// The part of the pause that is in no top-level phase.
    pub(crate) fn unaccounted(&self) -> Duration {
        let top = self.slices.iter().filter(|slice| slice.depth == 0 && slice.worker.is_none());
        self.pause.saturating_sub(top.map(|slice| slice.length).sum())
    }

    /// The longest part of the pause, be it a phase or what is in none.
    pub(crate) fn largest_part(&self) -> Duration {
        self.largest_leaf().map_or(Duration::ZERO, |leaf| leaf.time).max(self.unaccounted())
    }
}

/// The slices of what is part of the serial phase at `index`, its visits included.
pub(crate) fn inside(slices: &[Slice], index: usize) -> &[Slice] {
    let (outer, rest) = (&slices[index], &slices[index + 1..]);
    let is_inside = |slice: &&Slice| slice.depth > outer.depth || slice.phase == outer.phase;
    &rest[..rest.iter().take_while(is_inside).count()]
}

/// The longest collection of each kind in a stretch of the run.
pub(crate) struct Longest(pub(crate) Vec<Sample>);

impl Absorb for Longest {
    const MOST: usize = 2048;

    fn absorb(&mut self, next: Longest) {
        for sample in next.0 {
            match self.0.iter_mut().find(|held| held.kind == sample.kind) {
                Some(held) if held.pause < sample.pause => *held = sample,
                Some(_) => {}
                None => self.0.push(sample),
            }
        }
    }
}

/// The longest of a stretch of stalls.
pub(crate) struct LongestStall {
    pub(crate) cause: StallCause,
    pub(crate) at: Duration,
    pub(crate) length: Duration,
}

impl Absorb for LongestStall {
    const MOST: usize = 1024;

    fn absorb(&mut self, next: LongestStall) {
        if next.length > self.length {
            *self = next;
        }
    }
}

/// The heap over a stretch of collections.
pub(crate) struct Occupancy {
    /// The most that any found in use, and when.
    pub(crate) high: (Duration, ByteSize),
    /// The least that any left, and when.
    pub(crate) low: (Duration, ByteSize),
    pub(crate) capacity: ByteSize,
}

impl Occupancy {
    pub(crate) fn of(collection: &Collection, at: Duration) -> Occupancy {
        let Collection { pause, before, after, capacity, .. } = *collection;
        Occupancy { high: (at, before), low: (at + pause, after), capacity }
    }
}

impl Absorb for Occupancy {
    const MOST: usize = 2048;

    fn absorb(&mut self, next: Occupancy) {
        self.high = std::cmp::max_by_key(self.high, next.high, |point| point.1);
        self.low = std::cmp::min_by_key(self.low, next.low, |point| point.1);
        self.capacity = self.capacity.max(next.capacity);
    }
}
