//! Heap objects that own Rust values.

use std::marker::PhantomData;
use std::sync::Arc;

use gclab_heap::{Layout, TypeInfo, Words};

use crate::object::generic;
use crate::object::record::allocate;
use crate::{ByteSize, Gc, Mutator, Object, OutOfMemory};

/// About what the tables hold for each owner.
const ENTRY_BYTES: u64 = 96;
/// A larger size counts as this, so that no sum overflows.
const MOST_DECLARED: ByteSize = ByteSize::gib(16);

/// An object that owns a Rust value, such as a file or a big number.
///
/// The value is dropped exactly once: after the collection that finds the object dead, by a mutator,
/// as if in [`Mutator::blocking`]; or else with the heap. It lives outside the heap and does not
/// count towards its limit, but the memory that it holds brings the next collection nearer. A [`SharedRoot`](crate::SharedRoot) in it is a root
/// like any other, so a cycle through one lasts as long as the heap.
///
/// ```
/// use std::sync::Arc;
/// use gclab::{Heap, Owned};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let resource = Arc::new("open");
/// let owner = Owned::new(m, Arc::clone(&resource))?.root();
/// m.collect();
/// assert_eq!(**owner.get(m).value(), "open");
/// drop(owner);
/// m.collect();
/// assert_eq!(Arc::strong_count(&resource), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Owned<T>(PhantomData<T>);

impl<T: Send + Sync + 'static> Object for Owned<T> {
    fn info() -> &'static TypeInfo {
        generic::info::<Self>(|| "Owned".into(), &Layout::Record(&[]))
    }
}

impl<T: Send + Sync + 'static> Owned<T> {
    /// Allocates an owner for `value`, which may collect. If that fails, `value` is dropped.
    ///
    /// A value with a destructor is taken to hold 64 KiB, unless collecting for that would take over
    /// a third of the time. Use [`with_size`](Owned::with_size) if you know better.
    ///
    /// # Panics
    /// If the collector does not support [weak references](crate::Feature::WeakReferences).
    pub fn new(m: &mut Mutator, value: T) -> Result<Gc<'_, Owned<T>>, OutOfMemory> {
        Owned::allocate(m, value, (!std::mem::needs_drop::<T>()).then_some(ByteSize::ZERO))
    }

    /// The same for a value that holds `size` of memory beside its own, such as a buffer's capacity.
    ///
    /// ```
    /// use gclab::{ByteSize, Heap, Owned};
    ///
    /// let m = &mut Heap::builder().build()?.attach()?;
    /// for _ in 0..100 {
    ///     Owned::with_size(m, Vec::<u8>::with_capacity(1 << 20), ByteSize::mib(1))?;
    /// }
    /// assert!(m.heap().snapshot().freed_objects > 50);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_size(
        m: &mut Mutator,
        value: T,
        size: ByteSize,
    ) -> Result<Gc<'_, Owned<T>>, OutOfMemory> {
        Owned::allocate(m, value, Some(size.min(MOST_DECLARED)))
    }

    fn allocate(
        m: &mut Mutator,
        value: T,
        size: Option<ByteSize>,
    ) -> Result<Gc<'_, Owned<T>>, OutOfMemory> {
        let size = size.map(|size| size + ByteSize(size_of::<T>() as u64 + ENTRY_BYTES));
        let heap = &m.heap().shared;
        let task = heap.core.lock().task_before_owner(m.weak_tables().owned_sizes(), heap);
        task.into_iter().for_each(|task| m.do_task(task));
        let owner = allocate::<Self>(m, Self::info(), Words(1))?;
        owner.mutator().weak_tables().add_owner(owner.address(), Arc::new(value), size);
        Ok(owner)
    }
}

impl<T: Send + Sync + 'static> Gc<'_, Owned<T>> {
    /// The value, which is not dropped while this handle lasts. Finding it takes a lock and a hash
    /// lookup, so keep the handle for a loop.
    pub fn value(self) -> Arc<T> {
        let value = self.mutator().weak_tables().owned(self.address());
        value.and_then(|value| value.downcast().ok()).expect("the collector has lost an owner")
    }
}
