//! Heap objects that own Rust values.

use std::marker::PhantomData;
use std::sync::Arc;

use gclab_heap::{Layout, TypeInfo, Words};

use crate::object::record::allocate;
use crate::{Gc, Mutator, Object, OutOfMemory};

/// An object that owns a Rust value, such as a file or a big number.
///
/// The value is dropped exactly once: after the pause that finds the object dead, by the thread
/// that collected, as if in [`Mutator::blocking`]; or else with the heap. It lives outside the
/// heap and does not count towards its limit. A [`SharedRoot`](crate::SharedRoot) in it is a root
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
        TypeInfo::generic::<Self>("Owned", Layout::Record(&[]))
    }
}

impl<T: Send + Sync + 'static> Owned<T> {
    /// Allocates an owner for `value`, which may collect. If that fails, `value` is dropped.
    ///
    /// # Panics
    /// If the collector does not support [weak references](crate::Feature::WeakReferences).
    pub fn new(m: &mut Mutator, value: T) -> Result<Gc<'_, Owned<T>>, OutOfMemory> {
        let owner = allocate::<Self>(m, Words(1))?;
        owner.mutator().weak_tables().add_owner(owner.address(), Arc::new(value));
        Ok(owner)
    }
}

impl<T: Send + Sync + 'static> Gc<'_, Owned<T>> {
    /// The value, which is not dropped while this handle lasts. Finding it takes a lock and a hash
    /// lookup, so keep the handle for a loop.
    pub fn value(self) -> Arc<T> {
        let m = self.mutator();
        let value = m.look_up(|indexing| m.weak_tables().owned(self.address(), indexing));
        value.and_then(|value| value.downcast().ok()).expect("the collector has lost an owner")
    }
}
