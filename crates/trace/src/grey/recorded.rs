//! Showing a recorder the work list. The loop knows nothing of it: it is run for one edge at a time.

use gclab_heap::record::{Event, Work};
use gclab_heap::{Memory, Span};

use super::{Edge, Grey};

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
        // The loop takes a near edge first, so the next goes there.
        if self.near.len == 0 {
            let Grey { near, far, prefetched, .. } = self;
            let Some(edge) = prefetched.next(memory, &far.room, &mut far.len) else { return 0 };
            near.push(edge);
        }
        let (near, far) = (self.near.len - 1, self.far.len);
        let next = self.near.room[near];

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
