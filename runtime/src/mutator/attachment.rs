//! The one block of memory that holds a mutator's state, and its lifetime.
//!
//! The fast paths reach the cursor, the free root slots and the heap's base straight from the
//! address in `&Mutator`, with no pointer to load first. Roots write to that block, and other
//! threads read its odometer, while a `&mut Mutator` exists; so `Mutator` itself is an empty type,
//! which claims none of the block. It is also unsized, since a sized value may be moved out from
//! behind a `&mut` for a while, and would then have another address.
#![expect(unsafe_code, reason = "reaches a mutator's state from its address")]

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use gclab_heap::Window;

use super::odometer::Fresh;
use super::root_table::RootTable;
use super::{Local, Mutator, Odometer, Scope};
use crate::{AttachError, Heap, Unsupported};

/// Only ever shared: all that changes is in cells. It has cache lines of its own.
#[repr(C, align(128))]
struct Block {
    /// First, so that comparing a root's table with a mutator compares two registers.
    roots: RootTable,
    /// Dropped when the thread detaches, which may be before the last root is.
    local: ManuallyDrop<Local>,
}

/// A thread's attachment to a [`Heap`], which ends when this is dropped. It dereferences to the
/// thread's [`Mutator`].
///
/// ```
/// use gclab::{Heap, Mutator};
///
/// let heap = Heap::builder().build()?;
/// let mut attachment = heap.attach()?;
/// let m: &mut Mutator = &mut attachment;
/// m.collect();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Attachment(NonNull<Block>);

impl Attachment {
    pub(crate) fn new(
        heap: Heap,
        company: Result<(), Unsupported>,
    ) -> Result<Attachment, AttachError> {
        let local = ManuallyDrop::new(Local::new(heap.clone()));
        let block = NonNull::from(Box::leak(Box::new(Block { roots: RootTable::new(), local })));
        // SAFETY: the block has just been made, and is only ever shared.
        let odometer = OdometerView(NonNull::from(&unsafe { block.as_ref() }.local.odometer));
        let attached = heap.shared.ledger.lock().attach(odometer, company);
        if let Err(error) = attached {
            // SAFETY: the ledger has dropped its view, and no mutator was made.
            unsafe { retire(block) };
            return Err(error);
        }
        block.expose_provenance();
        let entry = heap.shared.safepoints.enter();
        let attachment = Attachment(block);
        entry.unwrap_or_else(|deadlock| panic!("{deadlock}"));
        let mut core = heap.shared.core.lock();
        attachment.local().watch.set(core.watch());
        attachment.local().inherit(core.spare_buffers.pop().unwrap_or_default());
        Ok(attachment)
    }
}

#[inline(always)]
fn mutator_at(block: NonNull<Block>) -> *mut Mutator {
    ptr::slice_from_raw_parts_mut(block.cast::<()>().as_ptr(), 0) as *mut Mutator
}

/// A `&'m Mutator` in one word, without the length that a reference to an unsized type carries. So a
/// [`Gc`](crate::Gc) is passed and returned in registers.
#[derive(Clone, Copy)]
pub(crate) struct MutatorRef<'m>(NonNull<Block>, PhantomData<&'m Mutator>);

impl<'m> MutatorRef<'m> {
    #[inline(always)]
    pub(crate) fn get(self) -> &'m Mutator {
        // SAFETY: it was made from such a reference, whose length is always zero.
        unsafe { &*mutator_at(self.0) }
    }
}

impl fmt::Debug for MutatorRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl Deref for Attachment {
    type Target = Mutator;

    #[inline(always)]
    fn deref(&self) -> &Mutator {
        // SAFETY: `Mutator` is empty, so any pointer that is not null is a valid reference.
        unsafe { &*mutator_at(self.0) }
    }
}

impl DerefMut for Attachment {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Mutator {
        // SAFETY: as for `deref`.
        unsafe { &mut *mutator_at(self.0) }
    }
}

impl Deref for Scope {
    type Target = Mutator;

    #[inline(always)]
    fn deref(&self) -> &Mutator {
        // SAFETY: a scope is made only by `as_scope`, at the address of a mutator that it borrows.
        unsafe { &*mutator_at(NonNull::from(self).cast()) }
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let Local { heap, log, odometer, .. } = self.local();
        let mut core = heap.shared.core.lock();
        core.log.append(&mut log.borrow_mut());
        self.local().bequeath(&mut core);
        drop(core);
        heap.shared.ledger.lock().detach(odometer);
        heap.shared.safepoints.leave();
        // SAFETY: the ledger has dropped its view, and every `&Mutator` borrowed `self`.
        unsafe { retire(self.0) };
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Mutator {
    #[inline(always)]
    pub(crate) fn thin(&self) -> MutatorRef<'_> {
        MutatorRef(NonNull::from(self).cast(), PhantomData)
    }

    #[inline(always)]
    pub(super) fn as_scope(&self) -> &Scope {
        // SAFETY: `Scope` is empty, so any pointer that is not null is a valid reference.
        unsafe { NonNull::from(self).cast().as_ref() }
    }

    /// The same reference, with a constant for its length. An inlined fast path calls its slow path
    /// through this, so that its callers need not keep their lengths in registers.
    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> &mut Mutator {
        // SAFETY: the length is always zero, so the result is `self`.
        unsafe { &mut *mutator_at(NonNull::from(self).cast()) }
    }

    #[inline(always)]
    fn block(&self) -> &Block {
        // SAFETY: a `Mutator` is made only by an `Attachment` that it borrows, at the address of
        // that attachment's block, whose provenance is exposed.
        unsafe { &*ptr::with_exposed_provenance(ptr::from_ref(self).addr()) }
    }

    #[inline(always)]
    pub(super) fn local(&self) -> &Local {
        &self.block().local
    }

    #[inline(always)]
    pub(super) fn roots(&self) -> &RootTable {
        &self.block().roots
    }

    /// The words of an object that this mutator's odometer has just allocated.
    #[inline(always)]
    pub(crate) fn fresh_words(&self, fresh: Fresh) -> &Window {
        // SAFETY: the odometer's runs come from `Memory::run` on this mutator's memory, and it
        // allocates only before their ends.
        unsafe { &*fresh.0.cast() }
    }
}

/// Another thread's view of an attached mutator's odometer. Only the ledger has one.
pub(crate) struct OdometerView(NonNull<Odometer>);

// SAFETY: an odometer is all atomics.
unsafe impl Send for OdometerView {}

impl Deref for OdometerView {
    type Target = Odometer;

    fn deref(&self) -> &Odometer {
        // SAFETY: the ledger drops the view before the block is retired.
        unsafe { self.0.as_ref() }
    }
}

/// The blocks of this thread's former mutators whose roots have outlived them. Each is freed at
/// the first detachment after its last root is dropped, or when the thread ends.
#[derive(Default)]
struct Orphans(Vec<NonNull<Block>>);

thread_local! {
    static ORPHANS: RefCell<Orphans> = RefCell::default();
}

impl Orphans {
    fn free_unused(&mut self) {
        self.0.retain(|&block| {
            // SAFETY: a block is in one list until it is freed here.
            let in_use = unsafe { &(*block.as_ptr()).roots }.has_handles();
            if !in_use {
                // SAFETY: it came from a box, and neither a mutator nor a root refers to it.
                drop(unsafe { Box::from_raw(block.as_ptr()) });
            }
            in_use
        });
    }
}

impl Drop for Orphans {
    fn drop(&mut self) {
        self.free_unused();
    }
}

/// Drops a block's state, and frees the block once it has no roots.
///
/// # Safety
/// Nothing but roots uses the block any more.
unsafe fn retire(block: NonNull<Block>) {
    // SAFETY: roots use only the other field. Dropping the state may run a listener's destructor,
    // so that is left until the block is disposed of.
    let local = unsafe { ManuallyDrop::take(&mut (*block.as_ptr()).local) };
    let mut unused = Orphans(vec![block]);
    // If the thread is ending and its list has gone, a block that still has roots is leaked.
    let _ = ORPHANS.try_with(|orphans| {
        let orphans = &mut *orphans.borrow_mut();
        orphans.0.append(&mut unused.0);
        orphans.free_unused();
    });
    drop(local);
}
