//! What a mutator gives up while it is parked, and the roots that a stop finds in that.

use gclab_heap::record::{Event, Surroundings};
use gclab_heap::{LogEntry, RootKind, RootRange, RootSlot};

use super::Shared;
use crate::mutator::Stacks;

#[derive(Debug)]
pub(crate) struct Handover {
    pub(crate) roots: Vec<RootSlot>,
    pub(crate) stacks: Stacks,
    pub(crate) log: Vec<LogEntry>,
}

impl Handover {
    /// Shows the recorder these roots, the shared ones and the log.
    pub(crate) fn checkpoint(&mut self, heap: &Shared) {
        let (core, shared) = (heap.core.lock(), heap.shared_slots.lock().copy_out());
        let (log, collector) = (&[&core.log[..], &self.log].concat(), &*core.collector);
        let mutators = [self];
        let roots: Vec<_> = root_ranges(&mutators, &shared).collect();
        heap.memory.record(Event::Checkpoint(Surroundings { roots: &roots, log, collector }));
    }
}

/// The roots of each of the `mutators`, and then the `shared` ones. No range is empty.
pub(super) fn root_ranges<'a>(
    mutators: &'a [&mut Handover],
    shared: &'a [RootSlot],
) -> impl Iterator<Item = RootRange<'a>> {
    let whole = |kind, slots| std::iter::once(RootRange { kind, slots, settled: 0 });
    let ranges = mutators.iter().flat_map(move |mutator| {
        whole(RootKind::Local, &mutator.roots).chain(mutator.stacks.root_ranges())
    });
    ranges.chain(whole(RootKind::Shared, shared)).filter(|range| !range.slots.is_empty())
}
