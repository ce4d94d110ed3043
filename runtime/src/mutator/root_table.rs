//! The slots behind a mutator's roots.
//!
//! Free entries form a list, so roots can be dropped in any order. A collector is given a copy of the
//! values, so a root may be dropped during a collection, and a wrong collector cannot damage the list.
//!
//! That copy costs each pause, so only a few *hot* chunks work that way. When they are full the oldest
//! turns *cold*: it leaves the free list, and its copy is kept up to date from then on. A cold entry
//! links to itself, which sends its drop off the fast path at no cost to the others.
#![expect(unsafe_code, reason = "roots point into their table without counting references")]

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ptr::NonNull;

use gclab_heap::{RootArray, RootSlot, Slot};

use super::root_copies::{ColdCopy, RootCopies};

const FIRST_CHUNK: usize = 32;
const MAX_CHUNK: usize = 2048;
/// The most hot entries.
const MAX_HOT: usize = 2 * MAX_CHUNK;
/// With more than this, hot chunks that are not in use are freed before a collection.
const FEW_HOT: usize = 256;

struct Entry {
    /// Stale while the entry is free.
    value: Cell<Slot>,
    /// Its chunk's number, times `MAX_CHUNK`, and its index there.
    place: u32,
    /// The next free entry. It is stale in a hot entry that is in use.
    next: Cell<Option<EntryPointer>>,
}

impl Entry {
    #[inline(always)]
    fn is_cold(&self) -> bool {
        self.next.get() == Some(EntryPointer(self.into()))
    }

    fn chunk(&self) -> usize {
        self.place as usize / MAX_CHUNK
    }

    fn index(&self) -> usize {
        self.place as usize % MAX_CHUNK
    }
}

/// Points to an entry of a chunk that is alive.
#[derive(Clone, Copy, PartialEq, Eq)]
struct EntryPointer(NonNull<Entry>);

impl EntryPointer {
    #[inline(always)]
    fn get<'a>(self) -> &'a Entry {
        // SAFETY: entries never move, and a chunk is freed only when none of its entries has a
        // handle or is on a list. No borrow of an entry is used after that.
        unsafe { self.0.as_ref() }
    }
}

/// A table that has handles is neither moved nor dropped: the `attachment` module sees to that.
/// Neither it nor a handle is `Send` or `Sync`.
pub(super) struct RootTable {
    free: Cell<Option<EntryPointer>>,
    /// Boxed, so that what follows the table is near enough for short instructions.
    chunks: Box<RefCell<Chunks>>,
}

#[derive(Default)]
struct Chunks {
    /// By number. A chunk that has been freed has no entries.
    entries: Vec<Vec<Entry>>,
    /// How many entries of each cold chunk are in use.
    in_use: Vec<usize>,
    copies: Vec<Option<ColdCopy>>,
    /// The hot chunks, oldest first.
    hot: VecDeque<usize>,
    /// Chunks that had a quarter of their entries free while cold, and may still.
    with_room: Vec<usize>,
    freed: Vec<usize>,
    /// The cold entries that have been dropped while the copies are handed over.
    deferred: Option<Vec<EntryPointer>>,
}

impl RootTable {
    pub(super) fn new() -> RootTable {
        RootTable { free: Cell::new(None), chunks: Box::default() }
    }

    #[inline(always)]
    pub(super) fn add(&self, value: Slot) -> Handle {
        let Some(entry) = self.free.get() else {
            return Handle { table: NonNull::from(self), entry: self.grow(value) };
        };
        self.free.set(entry.get().next.get());
        entry.get().value.set(value);
        Handle { table: NonNull::from(self), entry }
    }

    /// Makes another chunk hot, and takes one of its entries for `value`.
    #[cold]
    #[inline(never)]
    fn grow(&self, value: Slot) -> EntryPointer {
        let chunks = &mut *self.chunks.borrow_mut();
        let number = chunks.take_cold_with_room().unwrap_or_else(|| chunks.allocate());
        while chunks.hot_len() + chunks.entries[number].len() > MAX_HOT {
            chunks.cool_oldest();
        }
        chunks.hot.push_back(number);
        for entry in chunks.entries[number].iter().rev() {
            if entry.is_cold() {
                entry.next.set(None);
            } else {
                self.push_free(entry);
            }
        }
        let entry = self.free.get().expect("the chunk has room");
        self.free.set(entry.get().next.get());
        entry.get().value.set(value);
        entry
    }

    fn push_free(&self, entry: &Entry) {
        entry.next.set(self.free.replace(Some(EntryPointer(entry.into()))));
    }

    #[inline(always)]
    fn release(&self, entry: EntryPointer) {
        // Roots dropped in stack order find the link as they left it. Not storing it then keeps
        // each root from waiting for the one before.
        let address = |link: Option<EntryPointer>| link.map_or(0, |entry| entry.0.addr().get());
        if address(entry.get().next.get()) != address(self.free.get()) {
            std::hint::cold_path();
            if entry.get().is_cold() {
                return self.release_cold(entry);
            }
            entry.get().next.set(self.free.get());
        }
        self.free.set(Some(entry));
    }

    #[cold]
    #[inline(never)]
    fn release_cold(&self, entry: EntryPointer) {
        self.chunks.borrow_mut().release_cold(entry);
    }

    #[inline(always)]
    fn entry<'h>(&self, handle: &'h Handle) -> &'h Entry {
        if handle.table != NonNull::from(self) {
            foreign_root();
        }
        handle.entry.get()
    }

    /// The value of a handle, which must be one of this table's.
    #[inline(always)]
    pub(super) fn get(&self, handle: &Handle) -> Slot {
        self.entry(handle).value.get()
    }

    #[inline(always)]
    pub(super) fn set(&self, handle: &Handle, value: Slot) {
        let entry = self.entry(handle);
        entry.value.set(value);
        if entry.is_cold() {
            self.update_copy(entry);
        }
    }

    #[cold]
    #[inline(never)]
    fn update_copy(&self, entry: &Entry) {
        self.chunks.borrow().copy_of(entry).set(entry.index(), entry.value.get());
    }

    fn free_entries(&self) -> impl Iterator<Item = &Entry> {
        let first = self.free.get().map(EntryPointer::get);
        std::iter::successors(first, |entry| entry.next.get().map(EntryPointer::get))
    }

    pub(super) fn has_handles(&self) -> bool {
        let chunks = self.chunks.borrow();
        self.free_entries().count() < chunks.hot_len() || chunks.in_use.iter().any(|&it| it > 0)
    }

    /// Every entry's value, for a collection: null if it is free.
    pub(super) fn hand_over(&self) -> RootCopies {
        let chunks = &mut *self.chunks.borrow_mut();
        let free = self.free_entries().inspect(|entry| entry.value.set(Slot::NULL)).count();
        if chunks.hot_len() > FEW_HOT && free > chunks.hot_len() / 8 * 7 {
            self.trim(chunks);
        }
        chunks.deferred = Some(Vec::new());
        let hot = chunks.hot_entries().map(|entry| RootSlot::new(entry.value.get())).collect();
        RootCopies { hot, cold: std::mem::take(&mut chunks.copies) }
    }

    /// Frees the hot chunks that are not in use.
    fn trim(&self, chunks: &mut Chunks) {
        let mut free: Vec<_> = self.free_entries().collect();
        let is_unused = |&number: &usize| {
            free.iter().filter(|it| it.chunk() == number).count() == chunks.entries[number].len()
        };
        let unused: Vec<usize> = chunks.hot.iter().copied().filter(is_unused).collect();
        free.retain(|entry| !unused.contains(&entry.chunk()));
        self.free.set(None);
        chunks.unlink_hot();
        free.into_iter().rev().for_each(|entry| self.push_free(entry));
        chunks.hot.retain(|number| !unused.contains(number));
        unused.into_iter().for_each(|number| chunks.free(number));
    }

    /// Takes what collections have made of the values. No root has been added since they were copied.
    pub(super) fn copy_in(&self, copies: &mut RootCopies) {
        let chunks = self.chunks.borrow();
        chunks.hot_entries().zip(&copies.hot).for_each(|(entry, it)| entry.value.set(it.get()));
        for (entries, copy) in chunks.entries.iter().zip(&mut copies.cold) {
            for (entry, it) in entries.iter().zip(copy.as_mut().map_or_default(ColdCopy::moved)) {
                entry.value.set(it.get());
            }
        }
    }

    /// Takes the copies back, once their values have been copied in.
    pub(super) fn take_back(&self, copies: RootCopies) {
        let chunks = &mut *self.chunks.borrow_mut();
        chunks.copies = copies.cold;
        chunks.deferred.take().into_iter().flatten().for_each(|entry| chunks.release_cold(entry));
    }
}

impl Chunks {
    fn hot_entries(&self) -> impl Iterator<Item = &Entry> {
        self.hot.iter().flat_map(|&number| &self.entries[number])
    }

    /// A stale link can be used again, so none may be left to a chunk that may be freed.
    fn unlink_hot(&self) {
        self.hot_entries().for_each(|entry| entry.next.set(None));
    }

    fn hot_len(&self) -> usize {
        self.hot.iter().map(|&number| self.entries[number].len()).sum()
    }

    fn copy_of(&self, entry: &Entry) -> &RootArray {
        &self.copies[entry.chunk()].as_ref().expect("a cold chunk has a copy").array
    }

    fn allocate(&mut self) -> usize {
        let number = self.freed.pop().unwrap_or_else(|| {
            self.entries.push(Vec::new());
            self.in_use.push(0);
            self.copies.push(None);
            self.entries.len() - 1
        });
        let first = u32::try_from(number * MAX_CHUNK).expect("a thread has under 2^32 roots");
        let len = (self.hot_len() + FIRST_CHUNK).min(MAX_CHUNK) as u32;
        let entry =
            |index| Entry { value: Cell::default(), place: first + index, next: None.into() };
        self.entries[number] = (0..len).map(entry).collect();
        number
    }

    fn free(&mut self, number: usize) {
        (self.entries[number], self.copies[number]) = (Vec::new(), None);
        self.freed.push(number);
    }

    /// Only while every hot entry is in use.
    fn cool_oldest(&mut self) {
        self.unlink_hot();
        let number = self.hot.pop_front().expect("one chunk alone is never too many");
        let (entries, array) = (&self.entries[number], RootArray::new(self.entries[number].len()));
        for (entry, slot) in entries.iter().zip(array.slots()) {
            entry.next.set(Some(EntryPointer(entry.into())));
            slot.set(entry.value.get());
        }
        (self.in_use[number], self.copies[number]) = (entries.len(), Some(ColdCopy::new(array)));
    }

    fn take_cold_with_room(&mut self) -> Option<usize> {
        let Chunks { entries, in_use, copies, with_room, .. } = self;
        let has_room = |&it: &usize| copies[it].is_some() && in_use[it] < entries[it].len();
        let number = std::iter::from_fn(|| with_room.pop()).find(has_room)?;
        (in_use[number], copies[number]) = (0, None);
        Some(number)
    }

    fn release_cold(&mut self, pointer: EntryPointer) {
        if let Some(deferred) = &mut self.deferred {
            return deferred.push(pointer);
        }
        let (entry, number) = (pointer.get(), pointer.get().chunk());
        self.copy_of(entry).set(entry.index(), Slot::NULL);
        entry.next.set(None);
        self.in_use[number] -= 1;
        match self.in_use[number] {
            0 => self.free(number),
            left if left == self.entries[number].len() / 4 * 3 => self.with_room.push(number),
            _ => {}
        }
    }
}

/// The right to one entry, which is freed when this is dropped.
pub(super) struct Handle {
    table: NonNull<RootTable>,
    entry: EntryPointer,
}

impl Drop for Handle {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: a table with handles stays where it is, and is only ever shared.
        unsafe { self.table.as_ref() }.release(self.entry);
    }
}

#[cold]
fn foreign_root() -> ! {
    panic!("this root belongs to another heap, or to a mutator that has been dropped")
}
