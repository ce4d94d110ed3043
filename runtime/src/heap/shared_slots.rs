//! The slots behind shared roots.
//!
//! A slot is counted by its handles and by the heap's list, so any thread can drop a handle at any
//! time, attached or not: the list finds out later that it holds the last count.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gclab_heap::{RootSlot, Slot};

pub(crate) type SharedSlot = Arc<AtomicU32>;

#[derive(Debug, Default)]
pub(crate) struct SharedSlots(Vec<SharedSlot>);

impl SharedSlots {
    pub(crate) fn add(&mut self, value: Slot) -> SharedSlot {
        // Handles can come and go with no collection between, so the list is pruned before it grows.
        if self.0.len() == self.0.capacity() {
            self.prune();
            self.0.reserve(self.0.len());
        }
        Arc::clone(self.0.push_mut(Arc::new(AtomicU32::new(value.0))))
    }

    fn prune(&mut self) {
        self.0.retain(|slot| Arc::strong_count(slot) > 1);
    }

    /// The value of every slot that has a handle, for a collection.
    pub(super) fn copy_out(&mut self) -> Vec<RootSlot> {
        self.prune();
        self.0.iter().map(|slot| RootSlot::new(Slot(slot.load(Relaxed)))).collect()
    }

    /// Takes back what the collection made of those values. No slot has been added since.
    pub(super) fn copy_in(&self, values: &[RootSlot]) {
        self.0.iter().zip(values).for_each(|(slot, value)| slot.store(value.get().0, Relaxed));
    }
}
