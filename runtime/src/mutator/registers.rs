//! The stack as a virtual machine's registers.

use std::cell::Ref;

use gclab_heap::RootSlot;

use super::{Mutator, MutatorRef, Stack};
use crate::{Any, Field, Store, Value};

pub(super) type Pruner = Box<dyn Fn(Stack)>;

/// The upper part of a [`Stack`], open for a virtual machine to use as registers. While it is open,
/// changing the length of any of the mutator's stacks panics.
///
/// ```
/// use gclab::{Frame, Heap, Int};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// m.stack().grow_to(10 + Frame::SIZE);
/// let registers = m.stack().registers(8);
/// let frame = registers.slots().frame(2).expect("the stack is long enough");
/// frame.set(1, Int::new(7).unwrap());
/// assert_eq!(m.stack().get(11).as_int(), Some(7));
/// assert!(registers.slots().frame(3).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Registers<'m> {
    m: MutatorRef<'m>,
    slots: Ref<'m, [RootSlot]>,
}

/// A view of [`Registers`] that is cheap to copy.
#[derive(Clone, Copy, Debug)]
pub struct Slots<'m> {
    m: MutatorRef<'m>,
    slots: &'m [RootSlot],
}

/// As many [`Registers`] as a `u16` can number, so that using one needs no check.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'m> {
    m: MutatorRef<'m>,
    slots: &'m [RootSlot; Frame::SIZE],
}

impl<'m> Stack<'m> {
    /// Opens the values from index `floor` up. The next young collection scans all of them.
    ///
    /// # Panics
    /// If `floor` is above the length.
    #[inline(always)]
    pub fn registers(self, floor: usize) -> Registers<'m> {
        Registers { m: self.m, slots: Ref::map(self.state(), |state| state.open_from(floor)) }
    }
}

impl Registers<'_> {
    /// The view to take frames from.
    #[inline(always)]
    pub fn slots(&self) -> Slots<'_> {
        Slots { m: self.m, slots: &self.slots }
    }
}

impl<'m> Slots<'m> {
    /// The value that is `index` above the floor, if there is one.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value<'m>> {
        Some(Any::decode(self.m.get(), self.slots.get(index)?.get().into()))
    }

    /// Replaces that value, if there is one.
    #[inline(always)]
    pub fn set(self, index: usize, value: impl Store<Any>) -> Option<()> {
        self.slots.get(index).map(|slot| slot.set(value.encode(self.m.get()).slot()))
    }

    /// The frame that starts `base` values above the floor, if the stack holds all of it.
    #[inline(always)]
    pub fn frame(self, base: u32) -> Option<Frame<'m>> {
        let slots = self.slots.get(base as usize..base as usize + Frame::SIZE)?;
        Some(Frame { m: self.m, slots: slots.first_chunk()? })
    }
}

impl<'m> Frame<'m> {
    /// How many registers a frame has.
    pub const SIZE: usize = 1 << u16::BITS;

    /// The mutator that this borrows.
    #[inline(always)]
    pub fn mutator(self) -> &'m Mutator {
        self.m.get()
    }

    /// The value of a register.
    #[inline(always)]
    pub fn get(self, register: u16) -> Value<'m> {
        Any::decode(self.m.get(), self.slots[usize::from(register)].get().into())
    }

    /// Replaces the value of a register.
    #[inline(always)]
    pub fn set(self, register: u16, value: impl Store<Any>) {
        self.slots[usize::from(register)].set(value.encode(self.m.get()).slot());
    }
}

impl Mutator {
    /// Has `prune` called with the [`stack`](Mutator::stack) whenever a collection may be about to
    /// scan it, in place of any earlier function. An interpreter clears its dead registers there, so
    /// that they keep nothing alive and it pays nothing between collections.
    ///
    /// ```
    /// use gclab::{Bytes, Heap};
    ///
    /// let m = &mut Heap::builder().build()?.attach()?;
    /// let dead = Bytes::new(m, 8, 0)?;
    /// dead.mutator().stack().push(dead);
    /// m.prune_stack_with(|stack| stack.truncate(0));
    /// m.collect();
    /// assert_eq!(m.heap().snapshot().freed_objects, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prune_stack_with(&mut self, prune: impl Fn(Stack) + 'static) {
        self.local().pruner.replace(Some(Box::new(prune)));
    }
}
