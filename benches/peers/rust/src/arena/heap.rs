//! An arena, and the pacing of its collections.
//!
//! Each collection is a whole cycle, as with `Pacing::STOP_THE_WORLD`. That is the fastest way to
//! run `gc-arena`: `finish_cycle` does not compute the debt after each object, as `collect_debt`
//! does, and no write barrier ever has work to do.

use std::time::Instant;

use gc_arena::arena::Root;
use gc_arena::{Arena, Collect, Mutation, Rootable};

use crate::workload::{Checksum, Finished, Pauses};

/// The arena may grow to this multiple of what survived, even if that is over the common heap.
const GROWTH: usize = 3;
/// A `Gc` has a link and a pointer to a table of functions before its value.
const HEADER_BYTES: usize = 2 * size_of::<usize>();

/// The memory that a `Gc<T>` takes. mimalloc rounds a small size up to a multiple of 16.
pub const fn gc_bytes<T>() -> usize {
    (HEADER_BYTES + size_of::<T>()).next_multiple_of(16)
}

pub struct Heap<R: for<'gc> Rootable<'gc, Root: Sized>> {
    arena: Arena<R>,
    /// The number of objects that fill the common heap. `gc-arena` counts objects and not bytes.
    capacity: usize,
    /// The number of objects at which the next collection starts.
    trigger: usize,
    pauses: Pauses,
}

impl<R> Heap<R>
where
    R: for<'gc> Rootable<'gc> + 'static,
    for<'gc> Root<'gc, R>: Collect<'gc> + Sized,
{
    pub fn new(
        capacity: usize,
        root: impl for<'gc> FnOnce(&'gc Mutation<'gc>) -> Root<'gc, R>,
    ) -> Heap<R> {
        Heap { arena: Arena::new(root), capacity, trigger: capacity, pauses: Pauses::default() }
    }

    /// Runs one step of a workload, after a collection if one is due.
    pub fn step<T>(
        &mut self,
        step: impl for<'gc> FnOnce(&'gc Mutation<'gc>, &'gc mut Root<'gc, R>) -> T,
    ) -> T {
        if self.arena.metrics().total_gc_count() > self.trigger {
            self.collect();
        }
        self.arena.mutate_root(step)
    }

    #[cold]
    fn collect(&mut self) {
        let start = Instant::now();
        self.arena.finish_cycle();
        self.trigger = self.capacity.max(GROWTH * self.arena.metrics().total_gc_count());
        self.pauses.record(start.elapsed());
    }

    pub fn finish(self, checksum: Checksum) -> Finished {
        Finished { pauses: self.pauses, ..Finished::new(checksum, self.arena) }
    }
}
