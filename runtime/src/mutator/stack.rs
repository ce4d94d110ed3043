//! An interpreter's stack, globals and constants, each as one range of roots.

use std::alloc::{Layout, handle_alloc_error};
use std::cell::{Ref, RefMut};
use std::io;

use super::stack_state::StackState;
use super::{Mutator, MutatorRef};
use crate::object::Bits;
use crate::{Any, Field, Store, Value};

const AWAY: &str = "a mutator has its stacks unless it is parked";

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
        Ref::map(self.m.get().local().stacks.borrow(), |stacks| {
            &stacks.as_ref().expect(AWAY).0[self.kind]
        })
    }

    #[inline(always)]
    fn state_mut(self) -> RefMut<'m, StackState> {
        RefMut::map(self.m.get().local().stacks.borrow_mut(), |stacks| {
            &mut stacks.as_mut().expect(AWAY).0[self.kind]
        })
    }

    /// How many values there are.
    #[inline]
    pub fn len(self) -> usize {
        self.state().len()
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
        let mut stack = self.state_mut();
        stack.push(value).unwrap_or_else(|_| out_of_memory(stack.len() + 1));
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
        self.state_mut().truncate(len);
    }

    /// Adds [`Nil`](crate::Nil)s until there are at least `len` values.
    #[inline]
    pub fn grow_to(self, len: usize) {
        self.try_grow_to(len).unwrap_or_else(|_| out_of_memory(len));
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
        if self.len() < len { self.state_mut().grow_to(len) } else { Ok(()) }
    }

    /// The value at `index`, counted from the bottom.
    ///
    /// # Panics
    /// If there is no such value.
    #[inline]
    #[track_caller]
    pub fn get(self, index: usize) -> Value<'m> {
        Any::decode(self.m.get(), self.state().slots()[index].get().into())
    }

    /// Replaces the value at `index`.
    ///
    /// # Panics
    /// If there is no such value.
    #[inline]
    #[track_caller]
    pub fn set(self, index: usize, value: impl Store<Any>) {
        let value = value.encode(self.m.get()).slot();
        self.state().set(index, value);
    }
}

#[cold]
fn out_of_memory(len: usize) -> ! {
    handle_alloc_error(Layout::array::<u32>(len).expect("a stack fits in the address space"))
}

impl Store<Any> for StackSlot {
    #[inline]
    fn encode(self, m: &Mutator) -> Bits {
        m.stack().get(self.0).encode(m)
    }
}
