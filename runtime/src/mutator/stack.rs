//! An interpreter's stack of values, as one range of roots.

use gclab_heap::{Address, RootKind, RootRange, RootSlot};

use super::Mutator;
use crate::object::Bits;
use crate::{Any, Field, Store, Value};

#[derive(Debug, Default)]
pub(crate) struct StackState {
    slots: Vec<RootSlot>,
    /// The low-water mark: no slot below it refers to a young object.
    settled: usize,
}

impl StackState {
    pub(crate) fn root_range(&self) -> RootRange<'_> {
        RootRange { kind: RootKind::ValueStack, slots: &self.slots, settled: self.settled }
    }

    /// Raises the low-water mark after a collection.
    pub(crate) fn settle(&mut self, is_young: impl Fn(Address) -> bool) {
        let unsettled = self.slots[self.settled..].iter();
        self.settled +=
            unsettled.take_while(|slot| !slot.get().reference().is_some_and(&is_young)).count();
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
pub struct Stack<'m>(&'m Mutator);

/// The value at an index of the mutator's [`Stack`], as an argument that is read when it is stored.
#[derive(Clone, Copy, Debug)]
pub struct StackSlot(pub usize);

impl Mutator {
    /// This mutator's stack of values.
    #[inline]
    pub fn stack(&self) -> Stack<'_> {
        Stack(self)
    }
}

impl<'m> Stack<'m> {
    /// How many values there are.
    #[inline]
    pub fn len(self) -> usize {
        self.0.local().stack.borrow().slots.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Adds a value on top.
    #[inline]
    pub fn push(self, value: impl Store<Any>) {
        let value = value.encode(self.0).slot();
        self.0.local().stack.borrow_mut().slots.push(RootSlot::new(value));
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
        let mut stack = self.0.local().stack.borrow_mut();
        stack.slots.truncate(len);
        stack.settled = stack.settled.min(len);
    }

    /// The value at `index`, counted from the bottom.
    ///
    /// # Panics
    /// If there is no such value.
    #[inline]
    #[track_caller]
    pub fn get(self, index: usize) -> Value<'m> {
        Any::decode(self.0, self.0.local().stack.borrow().slots[index].get().into())
    }

    /// Replaces the value at `index`.
    ///
    /// # Panics
    /// If there is no such value.
    #[inline]
    #[track_caller]
    pub fn set(self, index: usize, value: impl Store<Any>) {
        let value = value.encode(self.0).slot();
        let mut stack = self.0.local().stack.borrow_mut();
        stack.slots[index].set(value);
        stack.settled = stack.settled.min(index);
    }
}

impl Store<Any> for StackSlot {
    #[inline]
    fn encode(self, m: &Mutator) -> Bits {
        m.stack().get(self.0).encode(m)
    }
}
