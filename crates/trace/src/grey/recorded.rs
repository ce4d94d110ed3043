//! Showing a recorder the work list. The loop knows nothing of it: it is run for one edge at a time.

use gclab_heap::record::{Event, Work};
use gclab_heap::{Memory, Span};

use super::{Edge, Grey, PREFETCHED};

impl Edge {
    fn as_work(self) -> Work {
        self.as_slice().map_or(Work::Edge(self.slot), Work::Slots)
    }
}

/// Tells of a scan outside the loop, which found `edges`.
#[cold]
pub(super) fn scan(memory: &Memory, slots: Span, edges: &[Edge]) {
    memory.record(Event::Take(Work::Slots(slots)));
    memory.record(Event::Found(&Vec::from_iter(edges.iter().map(|edge| edge.as_work()))));
}

impl Grey {
    /// Tells what `follow_one` takes, updates and finds, and gives its result.
    #[cold]
    pub(super) fn follow_one_recorded(
        &mut self,
        memory: &Memory,
        follow_one: impl FnOnce(&mut Grey) -> usize,
    ) -> usize {
        // Work out what the loop will pop, and so where what it pushes will start.
        let (mut near, mut far) = (self.near.len, self.far.len);
        let next = if near > 0 {
            near -= 1;
            self.near.room[near]
        } else {
            let queue = &self.prefetched;
            let next = match (queue.len(), far) {
                (0, 0) => return 0,
                (0, _) => self.far.room[far - 1],
                _ => queue.edges[queue.popped % PREFETCHED],
            };
            far = far.saturating_sub(PREFETCHED - queue.len());
            next
        };

        memory.record(Event::Take(next.as_work()));
        let before = memory.load(next.slot);
        let followed = follow_one(self);
        if memory.load(next.slot) != before && next.as_slice().is_none() {
            memory.record(Event::Update(next.slot, memory.load(next.slot)));
        }
        let found =
            self.far.room[far..self.far.len].iter().chain(&self.near.room[near..self.near.len]);
        memory.record(Event::Found(&Vec::from_iter(found.map(|edge| edge.as_work()))));
        followed
    }
}
