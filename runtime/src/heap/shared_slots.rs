//! The slots behind shared roots.
//!
//! They lie in chunks with a write barrier, so a young collection skips those that have not changed,
//! and a concurrent one scans them after its pause. Any thread can drop a slot at any time, attached
//! or not. During a stop the chunks are lent out, and a slot that is dropped is freed afterwards.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use gclab_heap::{RootArray, Slot};
use parking_lot::Mutex;

/// The slots in the first chunk, and in the largest.
const CHUNK_SIZES: (usize, usize) = (8, 2048);

/// The chunks by number. One that has no slot in use is freed.
pub(super) type Chunks = Vec<Option<RootArray>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct SharedSlots(Arc<Mutex<Table>>);

#[derive(Debug, Default)]
struct Table {
    chunks: Chunks,
    /// The free slots of each.
    free: Vec<Vec<u16>>,
    /// The chunks that have a free slot, or have been freed. The lowest is used first.
    with_room: BTreeSet<u32>,
    /// The last chunk to fall out of use. It is kept, or a root that comes and goes would make one each time.
    spare: Option<usize>,
    /// The slots that have been dropped while the chunks are lent out.
    deferred: Option<Vec<Place>>,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    chunk: u32,
    index: u16,
}

/// One slot, which is freed when this is dropped.
#[derive(Debug)]
pub(crate) struct SharedSlot {
    table: SharedSlots,
    chunk: RootArray,
    place: Place,
}

impl SharedSlots {
    /// Only a running mutator, or a stop that has given the chunks back, adds a slot.
    pub(crate) fn add(&self, value: Slot) -> SharedSlot {
        let Table { chunks, free, with_room, .. } = &mut *self.0.lock();
        let number = with_room.first().copied().unwrap_or_else(|| {
            with_room.insert(chunks.len() as u32);
            chunks.push(None);
            free.push(Vec::new());
            chunks.len() as u32 - 1
        });
        let free = &mut free[number as usize];
        let chunk = chunks[number as usize].get_or_insert_with(|| {
            let len = (CHUNK_SIZES.0 << number.min(16)).min(CHUNK_SIZES.1);
            free.extend((0..len as u16).rev());
            RootArray::new(len)
        });
        let place = Place { chunk: number, index: free.pop().expect("the chunk has room") };
        if free.is_empty() {
            with_room.remove(&number);
        }
        chunk.set(place.index.into(), value);
        SharedSlot { table: self.clone(), chunk: chunk.clone(), place }
    }

    /// Lets `work` have the chunks, in which nothing changes meanwhile but what it writes.
    pub(super) fn lend<R>(&self, work: impl FnOnce(&Chunks) -> R) -> R {
        let chunks = {
            let table = &mut *self.0.lock();
            table.deferred = Some(Vec::new());
            std::mem::take(&mut table.chunks)
        };
        let chunks = std::mem::DropGuard::new(chunks, |chunks| {
            let table = &mut *self.0.lock();
            table.chunks = chunks;
            table.deferred.take().into_iter().flatten().for_each(|place| table.release(place));
        });
        work(&chunks)
    }

    /// A copy of the list of chunks, for a look at them while other mutators may run.
    pub(super) fn chunks(&self) -> Chunks {
        self.0.lock().chunks.clone()
    }
}

impl Table {
    fn release(&mut self, place: Place) {
        if let Some(deferred) = &mut self.deferred {
            return deferred.push(place);
        }
        let number = place.chunk as usize;
        let chunk = self.chunks[number].as_ref().expect("a chunk outlives its slots");
        chunk.set(place.index.into(), Slot::NULL);
        self.free[number].push(place.index);
        if self.free[number].len() == 1 {
            self.with_room.insert(place.chunk);
        }
        if self.is_unused(number)
            && let Some(other) = self.spare.replace(number).filter(|&other| other != number)
            && self.is_unused(other)
        {
            (self.chunks[other], self.free[other]) = (None, Vec::new());
        }
    }

    fn is_unused(&self, chunk: usize) -> bool {
        self.chunks[chunk].as_ref().is_some_and(|it| it.slots().len() == self.free[chunk].len())
    }
}

impl SharedSlot {
    #[inline]
    pub(crate) fn get(&self) -> Slot {
        self.chunk.acquire(self.place.index.into())
    }

    /// Runs the barrier, and gives the slot to be written.
    #[inline]
    pub(crate) fn open(&self) -> &AtomicU32 {
        self.chunk.open(self.place.index.into())
    }
}

impl Drop for SharedSlot {
    fn drop(&mut self) {
        self.table.0.lock().release(self.place);
    }
}
