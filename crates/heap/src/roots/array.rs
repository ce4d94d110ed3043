//! Roots that are too many to scan in every pause.
//!
//! A write barrier keeps two marks in each array. Below the *settled* mark no slot refers to a young
//! object, so a young collection starts there. Below the *unscanned* mark a concurrent collector has
//! yet to read the slots, so a write first saves the old value for it.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use parking_lot::Mutex;

use crate::mapping::{RootOwner, RootStorage};
use crate::{Address, RootKind, RootRange, RootSlot, Slot, fill_four};

/// The slots that a snapshot reads in one step.
const SLICE: usize = 4096;
/// The slots that are saved beyond what was asked for, since a stack goes on unwinding.
const MARGIN: usize = 256;

/// Root slots with a write barrier, for the runtime. Clones are handles to the same slots.
///
/// ```
/// use gclab_heap::{Memory, RootArray, RootKind, Slot};
///
/// let roots = RootArray::new(100);
/// roots.set(7, Slot::to(Memory::START));
/// let snapshot = roots.range(RootKind::Shared, 100).snapshot().unwrap();
/// roots.set(7, Slot::NULL);
/// let mut found = Vec::new();
/// while snapshot.scan(&mut found) > 0 {}
/// assert_eq!(found, [Memory::START]);
/// ```
#[derive(Clone, Debug)]
pub struct RootArray {
    storage: RootStorage,
    marks: Arc<Marks>,
}

#[derive(Debug, Default)]
struct Marks {
    /// The higher of the two marks. A write at or above it needs no barrier.
    guard: AtomicUsize,
    /// Changed only with `unscanned` locked.
    settled: AtomicUsize,
    unscanned: Mutex<Unscanned>,
}

#[derive(Debug, Default)]
struct Unscanned {
    end: usize,
    /// What the snapshot held in slots that have since been written.
    saved: Vec<Address>,
}

impl RootArray {
    /// `len` null slots.
    pub fn new(len: usize) -> RootArray {
        RootArray { storage: RootStorage::allocate(len), marks: Arc::default() }
    }

    /// The same in address space that takes memory only as it is touched.
    pub fn reserve(len: usize) -> io::Result<RootArray> {
        Ok(RootArray { storage: RootStorage::reserve(len)?, marks: Arc::default() })
    }

    /// The slots. Outside a collection, only [opened](Self::open_from) ones may be written directly.
    #[inline(always)]
    pub fn slots(&self) -> &[RootSlot] {
        self.storage.slots()
    }

    /// The first `len` slots, for a collection.
    pub fn range(&self, kind: RootKind, len: usize) -> RootRange<'_> {
        let settled = self.marks.settled.load(Relaxed);
        RootRange { kind, slots: &self.slots()[..len], settled, array: Some(self) }
    }

    /// Replaces the value at `index`.
    #[inline(always)]
    pub fn set(&self, index: usize, value: Slot) {
        self.open(index).store(value.0, Release);
    }

    /// Runs the barrier for the slot at `index`, and gives it to be written.
    #[inline(always)]
    pub fn open(&self, index: usize) -> &AtomicU32 {
        if index < self.marks.guard.load(Acquire) {
            self.save(index);
        }
        &self.storage.words()[index]
    }

    /// The value at `index`, and all that its writer had done before.
    #[inline(always)]
    pub fn acquire(&self, index: usize) -> Slot {
        Slot(self.storage.words()[index].load(Acquire))
    }

    #[cold]
    fn save(&self, index: usize) {
        self.move_marks(index, |Unscanned { end, saved }| {
            if index < *end && saved.len() < *end {
                saved.extend(self.slots()[index].get().reference());
            } else if index < *end {
                // A slot that is written again and again must not be saved for ever.
                self.scan_down_to(index, end, saved);
            }
        });
    }

    /// Runs the barrier for every slot from `start` up, until the next pause.
    #[inline(always)]
    pub fn open_from(&self, start: usize) {
        if start < self.marks.guard.load(Acquire) {
            self.save_from(start);
        }
    }

    #[cold]
    fn save_from(&self, start: usize) {
        self.move_marks(start, |Unscanned { end, saved }| {
            if start < *end {
                self.scan_down_to(start.saturating_sub(MARGIN), end, saved);
            }
        });
    }

    fn scan_down_to(&self, start: usize, end: &mut usize, found: &mut Vec<Address>) {
        let slots = &self.slots()[start..std::mem::replace(end, start)];
        // The frames of a deep recursion mostly hold the same few objects.
        let mut last = None;
        let is_new = |&object: &Address| last.replace(object) != Some(object);
        found.extend(slots.iter().filter_map(|slot| slot.get().reference()).filter(is_new));
    }

    /// Lowers the settled mark to `written`, and lets `change` move the other.
    fn move_marks<R>(&self, written: usize, change: impl FnOnce(&mut Unscanned) -> R) -> R {
        let Marks { guard, settled, unscanned } = &*self.marks;
        let unscanned = &mut *unscanned.lock();
        let (result, lower) = (change(unscanned), settled.load(Relaxed).min(written));
        settled.store(lower, Relaxed);
        // A writer that sees the lower guard cannot overwrite what has yet to be read.
        guard.store(lower.max(unscanned.end), Release);
        result
    }

    /// Makes opened `slots` null.
    #[inline]
    pub fn clear(&self, slots: Range<usize>) {
        let (fours, rest) = self.storage.words()[slots].as_chunks();
        fours.iter().for_each(|four| fill_four(four, 0));
        rest.iter().for_each(|word| word.store(0, Relaxed));
    }

    /// Gives the memory of opened `slots` back to the system, if the array was reserved.
    pub fn decommit(&self, slots: Range<usize>) {
        if let RootOwner::Mapped(mapping) = &self.storage.owner {
            mapping.discard(slots.start * size_of::<RootSlot>()..slots.end * size_of::<RootSlot>());
        }
    }

    /// After a collection: raises the settled mark as far as it can go in the first `len` slots.
    pub fn settle(&self, len: usize, is_young: impl Fn(Address) -> bool) {
        let settled = self.marks.settled.load(Relaxed);
        let is_old = |slot: &&RootSlot| !slot.get().reference().is_some_and(&is_young);
        if let more @ 1.. = self.slots()[settled..len].iter().take_while(is_old).count() {
            self.move_marks(usize::MAX, |_| self.marks.settled.store(settled + more, Relaxed));
        }
    }

    pub(super) fn snapshot(&self, len: usize) -> RootSnapshot {
        self.move_marks(usize::MAX, |it| *it = Unscanned { end: len, saved: Vec::new() });
        RootSnapshot(self.clone())
    }
}

/// The objects that some roots referred to in a pause. Any thread can scan it, a step at a time,
/// whatever the program does to the roots meanwhile. See [`RootRange::snapshot`].
#[derive(Debug)]
pub struct RootSnapshot(RootArray);

impl RootSnapshot {
    /// Adds some more of the objects to `found`. Gives how many slots that took, which is zero
    /// once all have been found.
    pub fn scan(&self, found: &mut Vec<Address>) -> usize {
        self.0.move_marks(usize::MAX, |Unscanned { end, saved }| {
            if *end == 0 {
                let count = saved.len().min(SLICE);
                found.extend(saved.drain(saved.len() - count..));
                return count;
            }
            let count = SLICE.min(*end);
            self.0.scan_down_to(*end - count, end, found);
            count
        })
    }
}

impl Drop for RootSnapshot {
    fn drop(&mut self) {
        self.0.move_marks(usize::MAX, |unscanned| *unscanned = Unscanned::default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Memory;

    #[test]
    fn a_slot_that_is_written_again_and_again_is_saved_only_so_often() {
        let roots = RootArray::new(300);
        roots.set(0, Slot::to(Memory::START));
        let snapshot = roots.snapshot(300);
        (1000..100_000).for_each(|word| roots.set(0, Slot::to(Address::of_word(word))));
        let mut found = Vec::new();
        while snapshot.scan(&mut found) > 0 {}
        assert!(found.contains(&Memory::START) && found.len() <= 301);
    }
}
