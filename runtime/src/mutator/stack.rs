//! An interpreter's stack, globals and constants, each as one range of roots.

use std::cell::{Cell, Ref, RefMut};
use std::io;

use gclab_heap::{Address, RootKind, RootRange, RootSlot};

use super::{Mutator, MutatorRef};
use crate::object::Bits;
use crate::{Any, Feature, Field, Store, Value};

const KINDS: [RootKind; 3] = [RootKind::ValueStack, RootKind::Globals, RootKind::Constants];

/// The bytes of address space that [`Stack::try_grow_to`] leaves for allocations that cannot fail,
/// such as the collector's work lists and the report of the error.
const HEADROOM: usize = 16 << 20;
/// The bytes that it also leaves for each slot if the collector is concurrent. Such a collector
/// puts all the roots in its grey set at once, whereas the others take a few at a time.
const GREY_ENTRY: usize = 8;

/// One stack for each of `KINDS`.
#[derive(Debug, Default)]
pub(crate) struct Stacks([StackState; KINDS.len()]);

#[derive(Debug, Default)]
pub(super) struct StackState {
    pub(super) slots: Vec<RootSlot>,
    /// The low-water mark: no slot below it refers to a young object.
    settled: Cell<usize>,
}

impl StackState {
    /// Notes that the slots from `index` may change.
    #[inline]
    pub(super) fn unsettle(&self, index: usize) {
        self.settled.set(self.settled.get().min(index));
    }
}

impl Stacks {
    pub(crate) fn root_ranges(&self) -> impl Iterator<Item = RootRange<'_>> {
        KINDS.into_iter().zip(&self.0).map(|(kind, StackState { slots, settled })| RootRange {
            kind,
            slots,
            settled: settled.get(),
        })
    }

    /// Raises the low-water marks after a collection.
    pub(crate) fn settle(&mut self, is_young: impl Fn(Address) -> bool) {
        for StackState { slots, settled } in &mut self.0 {
            let unsettled = slots[settled.get()..].iter();
            *settled.get_mut() +=
                unsettled.take_while(|slot| !slot.get().reference().is_some_and(&is_young)).count();
        }
    }
}

/// A mutator's stack of values, all of which are roots. A young collection skips the bottom part
/// that has not changed, so a deep stack does not lengthen its pauses.
///
/// ```
/// use gclab::{Any, Array, Bytes, Heap, StackSlot};
///
/// let heap = Heap::builder().build()?;
/// let m = &mut heap.attach()?;
/// let text = Bytes::from_slice(m, b"text")?;
/// text.mutator().stack().push(text);
/// let pair = Array::<Any>::new(m, 2, StackSlot(0))?; // read after any collection
/// assert_eq!(Some(pair.get(1)), pair.mutator().stack().pop());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Stack<'m> {
    pub(super) m: MutatorRef<'m>,
    kind: usize,
}

/// The value at an index of the mutator's [`Stack`], as an argument that is read when it is stored.
#[derive(Clone, Copy, Debug)]
pub struct StackSlot(pub usize);

impl Mutator {
    /// This mutator's stack of values.
    #[inline]
    pub fn stack(&self) -> Stack<'_> {
        Stack { m: self.thin(), kind: 0 }
    }

    /// A second stack, for an interpreter's global variables. Collections time it apart.
    #[inline]
    pub fn globals(&self) -> Stack<'_> {
        Stack { m: self.thin(), kind: 1 }
    }

    /// A third, for the constants of its program.
    #[inline]
    pub fn constants(&self) -> Stack<'_> {
        Stack { m: self.thin(), kind: 2 }
    }
}

impl<'m> Stack<'m> {
    #[inline(always)]
    pub(super) fn state(self) -> Ref<'m, StackState> {
        Ref::map(self.m.get().local().stacks.borrow(), |stacks| &stacks.0[self.kind])
    }

    #[inline(always)]
    fn state_mut(self) -> RefMut<'m, StackState> {
        RefMut::map(self.m.get().local().stacks.borrow_mut(), |stacks| &mut stacks.0[self.kind])
    }

    /// How many values there are.
    #[inline]
    pub fn len(self) -> usize {
        self.state().slots.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Adds a value on top.
    #[inline]
    pub fn push(self, value: impl Store<Any>) {
        let value = value.encode(self.m.get()).slot();
        self.state_mut().slots.push(RootSlot::new(value));
    }

    /// Removes the top value and gives it.
    #[inline]
    pub fn pop(self) -> Option<Value<'m>> {
        let top = self.len().checked_sub(1)?;
        let value = self.get(top);
        self.truncate(top);
        Some(value)
    }

    /// Removes all but the lowest `len` values.
    #[inline]
    pub fn truncate(self, len: usize) {
        let mut stack = self.state_mut();
        stack.slots.truncate(len);
        stack.unsettle(len);
    }

    /// Adds [`Nil`](crate::Nil)s until there are at least `len` values.
    #[inline]
    pub fn grow_to(self, len: usize) {
        if self.len() < len {
            self.state_mut().slots.resize_with(len, RootSlot::default);
        }
    }

    /// Does what [`grow_to`](Stack::grow_to) does, but gives an error instead of aborting if the
    /// process has too little memory left. Use it where a program decides how deep the stack is.
    ///
    /// ```
    /// let m = &mut gclab::Heap::builder().build()?.attach()?;
    /// m.stack().try_grow_to(1000)?;
    /// assert!(m.stack().try_grow_to(usize::MAX).is_err());
    /// assert_eq!(m.stack().len(), 1000);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn try_grow_to(self, len: usize) -> io::Result<()> {
        if self.state().slots.capacity() < len {
            self.try_reserve(len)?;
        }
        self.grow_to(len);
        Ok(())
    }

    /// Makes room for `len` values. The capacity doubles, unless that takes over half of what is left.
    #[cold]
    fn try_reserve(self, len: usize) -> io::Result<()> {
        let is_concurrent = self.m.get().heap().collector().supports(Feature::Concurrency);
        let bytes_per_slot = size_of::<RootSlot>() + if is_concurrent { GREY_ENTRY } else { 0 };
        let slots = &mut self.state_mut().slots;
        let capacity = slots.capacity();
        let most = gclab_os::reservable_bytes().map_or(usize::MAX, |left| {
            let held = capacity * size_of::<RootSlot>();
            (held + left as usize).saturating_sub(HEADROOM) / bytes_per_slot
        });
        if len > most {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let wanted = (2 * capacity).min(capacity.midpoint(most)).max(len);
        Ok(slots.try_reserve_exact(wanted - slots.len())?)
    }

    /// The value at `index`, counted from the bottom.
    ///
    /// # Panics
    /// If there is no such value.
    #[inline]
    #[track_caller]
    pub fn get(self, index: usize) -> Value<'m> {
        Any::decode(self.m.get(), self.state().slots[index].get().into())
    }

    /// Replaces the value at `index`.
    ///
    /// # Panics
    /// If there is no such value.
    #[inline]
    #[track_caller]
    pub fn set(self, index: usize, value: impl Store<Any>) {
        let value = value.encode(self.m.get()).slot();
        let stack = self.state();
        stack.slots[index].set(value);
        stack.unsettle(index);
    }
}

impl Store<Any> for StackSlot {
    #[inline]
    fn encode(self, m: &Mutator) -> Bits {
        m.stack().get(self.0).encode(m)
    }
}
