//! The slots behind a mutator's roots.
//!
//! Free slots form a list, so roots can be dropped in any order, and the table is never longer
//! than the most roots there have been at once. The links look like integers to a collector.
//!
//! A root cannot borrow its mutator, so it may be dropped at any time: while the slots are lent to
//! a collection, or after the mutator has gone. In both cases the table has no slots, so the bounds
//! check that every access makes is also the test for them.
#![expect(unsafe_code, reason = "roots share their table without borrow flags")]

use std::cell::UnsafeCell;
use std::ptr::NonNull;

use gclab_heap::{RootSlot, Slot};

/// Names a slot: twice its index, and one.
type Link = u32;
const END: Link = Link::MAX;

#[inline(always)]
fn index(link: Link) -> usize {
    link as usize / 2
}

struct Table {
    slots: Vec<RootSlot>,
    free: Link,
    /// The slots that were released while lent out.
    released: Vec<Link>,
    /// How many handles there are. Counted apart from the slots, which a collector can write.
    handles: usize,
    /// Whether the mutator has gone, so that the last handle frees the table.
    abandoned: bool,
}

/// A pointer to a table that is alive: it is freed only when the [`RootTable`] and every
/// [`Handle`] have been dropped. It is neither `Send` nor `Sync`, so all of those are on one thread.
#[derive(Clone, Copy, PartialEq, Eq)]
struct TablePointer(NonNull<UnsafeCell<Table>>);

impl TablePointer {
    /// Every `access` is in this module, and none reaches a table again or drops a handle.
    #[inline(always)]
    fn with<R>(self, access: impl FnOnce(&mut Table) -> R) -> R {
        // SAFETY: the table is alive, and on one thread, by the invariant of this type; and no
        // other reference to it is made while `access` runs.
        access(unsafe { &mut *self.0.as_ref().get() })
    }

    /// Frees the table if its last user has just gone. The caller does not use `self` again.
    fn free_if_unused(self) {
        if self.with(|table| table.abandoned && table.handles == 0) {
            // SAFETY: it came from a box, and the mutator and all handles have let go of it.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}

/// The mutator's end of the table.
pub(super) struct RootTable(TablePointer);

impl RootTable {
    pub(super) fn new() -> RootTable {
        let table = Table {
            slots: Vec::new(),
            free: END,
            released: Vec::new(),
            handles: 0,
            abandoned: false,
        };
        RootTable(TablePointer(NonNull::from(Box::leak(Box::new(UnsafeCell::new(table))))))
    }

    #[inline(always)]
    pub(super) fn add(&self, value: Slot) -> Handle {
        let link = self.0.with(|table| {
            table.handles += 1;
            let link = table.free;
            let Some(slot) = table.slots.get(index(link)) else { return table.grow(value) };
            table.free = slot.get().0;
            slot.set(value);
            link
        });
        Handle { table: self.0, link }
    }

    #[inline(always)]
    fn with_slot<R>(&self, handle: &Handle, access: impl FnOnce(&RootSlot) -> R) -> R {
        if handle.table != self.0 {
            foreign_root();
        }
        self.0.with(|table| access(&table.slots[index(handle.link)]))
    }

    #[inline(always)]
    pub(super) fn get(&self, handle: &Handle) -> Slot {
        self.with_slot(handle, RootSlot::get)
    }

    #[inline(always)]
    pub(super) fn set(&self, handle: &Handle, value: Slot) {
        self.with_slot(handle, |slot| slot.set(value));
    }

    /// Gives the slots to a collection. No root is added until they are taken back.
    pub(super) fn lend(&mut self) -> Vec<RootSlot> {
        self.0.with(|table| std::mem::take(&mut table.slots))
    }

    pub(super) fn take_back(&mut self, slots: Vec<RootSlot>) {
        self.0.with(|table| {
            table.slots = slots;
            while let Some(link) = table.released.pop() {
                table.release(link);
            }
        });
    }
}

impl Drop for RootTable {
    fn drop(&mut self) {
        self.0.with(|table| {
            table.slots = Vec::new();
            table.abandoned = true;
        });
        self.0.free_if_unused();
    }
}

impl Table {
    #[cold]
    fn grow(&mut self, value: Slot) -> Link {
        assert!(self.slots.len() < index(END), "a mutator has fewer than 2^31 roots");
        self.slots.push(RootSlot::new(value));
        self.slots.len() as Link * 2 - 1
    }

    /// Frees a slot, if the table has its slots.
    #[inline(always)]
    fn release(&mut self, link: Link) -> bool {
        let Some(slot) = self.slots.get(index(link)) else { return false };
        slot.set(Slot(self.free));
        self.free = link;
        true
    }
}

/// The right to one slot, which is freed when this is dropped.
pub(super) struct Handle {
    table: TablePointer,
    link: Link,
}

impl Drop for Handle {
    #[inline(always)]
    fn drop(&mut self) {
        let released = self.table.with(|table| {
            table.handles -= 1;
            table.release(self.link)
        });
        if !released {
            release_without_slots(self.table, self.link);
        }
    }
}

#[cold]
fn release_without_slots(table: TablePointer, link: Link) {
    table.with(|table| table.released.extend((!table.abandoned).then_some(link)));
    table.free_if_unused();
}

#[cold]
fn foreign_root() -> ! {
    panic!("this root belongs to another heap, or to a mutator that has been dropped")
}
