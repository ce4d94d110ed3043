//! What a mutator gives up while it is parked, and the roots that a stop finds in that.

use gclab_heap::record::{Event, Surroundings};
use gclab_heap::{LogEntry, RootKind, RootRange};

use super::Shared;
use super::shared_slots::Chunks;
use crate::mutator::{RootCopies, Stacks};

#[derive(Debug)]
pub(crate) struct Handover {
    pub(crate) roots: RootCopies,
    pub(crate) stacks: Stacks,
    pub(crate) log: Vec<LogEntry>,
}

impl Handover {
    /// Shows the recorder these roots, the shared ones and the log.
    pub(crate) fn checkpoint(&mut self, heap: &Shared) {
        let (core, shared) = (heap.core.lock(), heap.shared_slots.chunks());
        let (log, collector) = (&[&core.log[..], &self.log].concat(), &*core.collector);
        let mutators = [self];
        let roots: Vec<_> = root_ranges(&mutators, &shared).collect();
        heap.memory.record(Event::Checkpoint(Surroundings { roots: &roots, log, collector }));
    }
}

/// The roots of each of the `mutators`, and then the `shared` ones. No range is empty.
pub(super) fn root_ranges<'a>(
    mutators: &'a [&mut Handover],
    shared: &'a Chunks,
) -> impl Iterator<Item = RootRange<'a>> {
    let own = mutators.iter().flat_map(|it| it.roots.ranges().chain(it.stacks.root_ranges()));
    let shared = shared.iter().flatten().map(|it| it.range(RootKind::Shared, it.slots().len()));
    own.chain(shared).filter(|range| !range.slots.is_empty())
}
