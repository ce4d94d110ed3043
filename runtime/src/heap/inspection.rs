//! What tools are shown of a stop of the world: the heap while it lasts, and its record afterwards.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::thread::Thread;
use std::time::Duration;

use gclab_heap::LiveGraph;

use super::Shared;
use super::handover::{Handover, root_ranges};
use crate::{Collection, Shortage};

/// A finished stop of the world, as [`on_stop`](crate::HeapBuilder::on_stop) tells of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct WorldStop {
    /// Its collections, in order. The mutators felt them as one pause.
    pub collections: Vec<Collection>,
    /// The threads that were attached to the heap.
    pub mutators: Vec<Thread>,
    /// When its [live graph](StoppedWorld::live_graph) was looked at, if it was, since the heap was
    /// created. That time is in no pause figure.
    pub inspection: Option<Range<Duration>>,
}

/// The heap after a stop's collections, before any mutator runs again. An
/// [inspector](crate::HeapBuilder::inspector) is given it.
pub struct StoppedWorld<'a> {
    pub(super) heap: &'a Shared,
    pub(super) mutators: &'a [&'a mut Handover],
    pub(super) collections: &'a [Collection],
    pub(super) shortage: Option<Shortage>,
    pub(super) was_walked: Cell<bool>,
}

impl StoppedWorld<'_> {
    /// The collections that have just run.
    pub fn collections(&self) -> &[Collection] {
        self.collections
    }

    /// The allocation that is about to fail, if one is. The program still has all its roots.
    pub fn shortage(&self) -> Option<Shortage> {
        self.shortage
    }

    /// Finds the reachable objects, on this thread alone.
    pub fn live_graph(&self) -> LiveGraph<'_> {
        self.was_walked.set(true);
        self.heap.shared_slots.lend(|shared| {
            let roots: Vec<_> = root_ranges(self.mutators, shared).collect();
            LiveGraph::trace(&self.heap.memory, &roots)
        })
    }
}

impl fmt::Debug for StoppedWorld<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoppedWorld")
            .field("collections", &self.collections)
            .field("shortage", &self.shortage)
            .finish_non_exhaustive()
    }
}
