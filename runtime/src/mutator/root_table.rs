//! The slots behind a mutator's roots.
//!
//! Free slots form a list, so roots can be dropped in any order, and the table is never much longer
//! than the most roots there have been at once. A collector is given a copy of the values, so a
//! root may be dropped during a collection, and a wrong collector cannot damage the list.
#![expect(unsafe_code, reason = "roots point into their table without counting references")]

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use gclab_heap::{RootSlot, Slot};

const FIRST_CHUNK: usize = 32;
const MAX_CHUNK: usize = 4096;

#[derive(Default)]
struct Entry {
    /// Stale while the entry is free.
    value: Cell<Slot>,
    /// The next free entry; stale while this one is in use.
    next: Cell<Option<EntryPointer>>,
}

/// Points to an entry of a table that is alive.
#[derive(Clone, Copy)]
struct EntryPointer(NonNull<Entry>);

impl EntryPointer {
    #[inline(always)]
    fn get<'a>(self) -> &'a Entry {
        // SAFETY: entries never move, and are freed with their table. These pointers are kept only
        // by the table and its handles, and no borrow of an entry outlives the one that it came by.
        unsafe { self.0.as_ref() }
    }
}

/// A table that has handles is neither moved nor dropped: the `attachment` module sees to that.
/// Neither it nor a handle is `Send` or `Sync`.
pub(super) struct RootTable {
    free: Cell<Option<EntryPointer>>,
    chunks: RefCell<Vec<Vec<Entry>>>,
}

impl RootTable {
    pub(super) fn new() -> RootTable {
        RootTable { free: Cell::new(None), chunks: RefCell::default() }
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

    /// Adds a chunk, and takes its first entry for `value`.
    #[cold]
    #[inline(never)]
    fn grow(&self, value: Slot) -> EntryPointer {
        let mut chunks = self.chunks.borrow_mut();
        let len = chunks.last().map_or(FIRST_CHUNK, |last| (2 * last.len()).min(MAX_CHUNK));
        let chunk = chunks.push_mut(std::iter::repeat_with(Entry::default).take(len).collect());
        chunk[1..].iter().rev().for_each(|entry| self.release(EntryPointer(entry.into())));
        chunk[0].value.set(value);
        EntryPointer(NonNull::from(&chunk[0]))
    }

    #[inline(always)]
    fn release(&self, entry: EntryPointer) {
        // Roots dropped in stack order find the link as they left it. Not storing it then keeps
        // each root from waiting for the one before.
        let address = |link: Option<EntryPointer>| link.map_or(0, |entry| entry.0.addr().get());
        if address(entry.get().next.get()) != address(self.free.get()) {
            std::hint::cold_path();
            entry.get().next.set(self.free.get());
        }
        self.free.set(Some(entry));
    }

    /// The value of a handle, which must be one of this table's.
    #[inline(always)]
    pub(super) fn slot<'h>(&self, handle: &'h Handle) -> &'h Cell<Slot> {
        if handle.table != NonNull::from(self) {
            foreign_root();
        }
        &handle.entry.get().value
    }

    fn free_entries(&self) -> impl Iterator<Item = &Entry> {
        let first = self.free.get().map(EntryPointer::get);
        std::iter::successors(first, |entry| entry.next.get().map(EntryPointer::get))
    }

    pub(super) fn has_handles(&self) -> bool {
        self.free_entries().count() < self.chunks.borrow().iter().map(Vec::len).sum()
    }

    /// Every entry's value, for a collection: null if it is free.
    pub(super) fn copy_out(&self) -> Vec<RootSlot> {
        self.free_entries().for_each(|entry| entry.value.set(Slot::NULL));
        self.chunks
            .borrow()
            .iter()
            .flatten()
            .map(|entry| RootSlot::new(entry.value.get()))
            .collect()
    }

    /// Takes back what the collection made of those values. No root has been added since.
    pub(super) fn copy_in(&self, values: &[RootSlot]) {
        for (entry, value) in self.chunks.borrow().iter().flatten().zip(values) {
            entry.value.set(value.get());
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
