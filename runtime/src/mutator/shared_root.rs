//! Keeping an object where every thread can reach it.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use gclab_heap::Slot;

use crate::heap::{HeapId, SharedSlot};
use crate::object::{Bits, Fits};
use crate::{Mutator, Store, Traced};

/// A [`Root`](crate::Root) that any thread can hold, and any mutator of its heap can use. Clones
/// are handles to one root, which lasts until the last is dropped. Using it with another heap panics.
///
/// ```
/// use gclab::{Heap, Nil, SharedRoot};
///
/// gclab::record! {
///     struct Cell { value: i32, rest: Option<Cell> }
/// }
///
/// let heap = Heap::builder().build()?;
/// let list: SharedRoot<Option<Cell>> = heap.attach()?.shared_root(Nil);
/// std::thread::scope(|scope| {
///     for value in 1..=4 {
///         let (heap, list) = (&heap, &list);
///         scope.spawn(move || {
///             let m = &mut heap.attach().unwrap();
///             let cell = Cell::new(m, value, list).unwrap();
///             while let Err(head) = list.compare_exchange(cell.mutator(), cell.rest(), cell) {
///                 cell.set_rest(head);
///             }
///         });
///     }
/// });
/// let m = &heap.attach()?;
/// let cells = std::iter::successors(list.get(m), |cell| cell.rest());
/// assert_eq!(cells.map(|cell| cell.value()).sum::<i32>(), 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "an object is kept only as long as its root"]
pub struct SharedRoot<F: Traced> {
    slot: Arc<SharedSlot>,
    /// Not the heap itself, which a root that one of its objects owns would then keep for ever.
    heap: HeapId,
    field: PhantomData<fn(F) -> F>,
}

impl Mutator {
    /// Makes a shared root that holds `value`.
    pub fn shared_root<F: Traced>(&self, value: impl Store<F>) -> SharedRoot<F> {
        let (heap, value) = (&self.heap().shared, value.encode(self).slot());
        SharedRoot { slot: heap.shared_slots.add(value).into(), heap: heap.id, field: PhantomData }
    }
}

impl<F: Traced> SharedRoot<F> {
    #[inline]
    fn slot(&self, m: &Mutator) -> &SharedSlot {
        assert!(self.heap == m.heap().shared.id, "this root belongs to another heap");
        &self.slot
    }

    /// What the root holds, until the next call that may collect.
    #[inline]
    pub fn get<'m>(&self, m: &'m Mutator) -> F::Get<'m> {
        F::decode(m, self.slot(m).get().into())
    }

    /// Makes the root hold something else.
    #[inline]
    pub fn set(&self, m: &Mutator, value: impl Store<F>) {
        let value = value.encode(m).slot();
        self.slot(m).open().store(value.0, Release);
    }

    /// Atomically makes the root hold `new` if it holds `current`. If not, gives what it holds.
    #[inline]
    pub fn compare_exchange<'m>(
        &self,
        m: &'m Mutator,
        current: impl Store<F>,
        new: impl Store<F>,
    ) -> Result<(), F::Get<'m>> {
        let (current, new) = (current.encode(m).slot(), new.encode(m).slot());
        let exchanged = self.slot(m).open().compare_exchange(current.0, new.0, AcqRel, Acquire);
        exchanged.map(drop).map_err(|actual| F::decode(m, Slot(actual).into()))
    }
}

impl<F: Traced + Fits<G>, G: Traced> Store<G> for &SharedRoot<F> {
    #[inline]
    fn encode(self, m: &Mutator) -> Bits {
        self.slot(m).get().into()
    }
}

impl<F: Traced> Clone for SharedRoot<F> {
    fn clone(&self) -> Self {
        SharedRoot { slot: self.slot.clone(), ..*self }
    }
}

impl<F: Traced> fmt::Debug for SharedRoot<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedRoot<{}>", std::any::type_name::<F>())
    }
}
