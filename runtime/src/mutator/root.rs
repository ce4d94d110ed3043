//! Keeping an object across allocations.

use std::fmt;
use std::marker::PhantomData;

use super::Mutator;
use super::root_table::Handle;
use crate::object::{Bits, Fits};
use crate::{Store, Traced};

/// Keeps an object alive, and follows it when it moves. `F` is the type of field that it stands
/// for: `Root<Tree>`, `Root<Option<Tree>>` or `Root<Any>`.
///
/// Roots borrow nothing, so they can be stored and dropped in any order. Each belongs to the
/// [`Mutator`] that made it, and using it with another panics.
///
/// ```
/// use gclab::{Heap, Nil, Root};
///
/// gclab::record! {
///     struct Cell { value: i32, rest: Option<Cell> }
/// }
///
/// let heap = Heap::builder().build()?;
/// let m = &mut heap.attach()?;
/// let list: Root<Option<Cell>> = m.root(Nil);
/// for value in 0..3 {
///     let cell = Cell::new(m, value, &list)?;
///     list.set(cell.mutator(), cell);
/// }
/// assert_eq!(list.get(m).map(|cell| cell.value()), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "an object is kept only as long as its root"]
pub struct Root<F: Traced> {
    handle: Handle,
    field: PhantomData<F>,
}

impl Mutator {
    /// Makes a root that holds `value`. For an object, [`Gc::root`](crate::Gc::root) is shorter.
    #[inline(always)]
    pub fn root<F: Traced>(&self, value: impl Store<F>) -> Root<F> {
        Root { handle: self.roots().add(value.encode(self).slot()), field: PhantomData }
    }
}

impl<F: Traced> Root<F> {
    /// What the root holds, until the next call that may collect.
    #[inline(always)]
    pub fn get<'m>(&self, m: &'m Mutator) -> F::Get<'m> {
        F::decode(m, m.roots().get(&self.handle).into())
    }

    /// Makes the root hold something else.
    #[inline(always)]
    pub fn set(&self, m: &Mutator, value: impl Store<F>) {
        m.roots().set(&self.handle, value.encode(m).slot());
    }
}

impl<F: Traced + Fits<G>, G: Traced> Store<G> for &Root<F> {
    #[inline(always)]
    fn encode(self, m: &Mutator) -> Bits {
        m.roots().get(&self.handle).into()
    }
}

impl<F: Traced> fmt::Debug for Root<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Root<{}>", std::any::type_name::<F>())
    }
}
