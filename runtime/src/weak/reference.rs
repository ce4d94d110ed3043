//! Weak references and ephemerons. Neither changes once it is made, so neither needs a write barrier.

use std::marker::PhantomData;

use gclab_heap::{Layout, Slot, TypeInfo, Words};

use crate::object::generic;
use crate::object::record::{self, allocate, allocate_in, initialise};
use crate::{Any, Gc, Mutator, Object, OutOfMemory, Scope, Store, Traced};

const KEY: Words = Words(1);
const VALUE: Words = Words(2);

/// Reads a weak word, unless it has been cleared.
#[inline]
fn read<T: Object, F: Traced>(holder: Gc<'_, T>, offset: Words) -> Option<F::Get<'_>> {
    holder.mutator().before_weak_read(holder.address());
    let slot = record::get::<T, Any>(holder, offset).slot();
    holder.mutator().after_weak_read(slot);
    (slot != Slot::CLEARED).then(|| F::decode(holder.mutator(), slot.into()))
}

/// Unlike [`read`], this does not make a concurrent marking keep the key.
fn is_cleared<T: Object>(holder: Gc<'_, T>) -> bool {
    holder.mutator().before_weak_read(holder.address());
    record::get::<T, Any>(holder, KEY).slot() == Slot::CLEARED
}

/// An object that refers to another without keeping it alive. It is cleared by the first collection
/// that finds the target dead, even if the target is then kept for [finalization](crate::FinalizationQueue).
///
/// ```
/// use gclab::{Bytes, Heap, Weak};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let target = Bytes::from_slice(m, b"cached")?.root();
/// let weak = Weak::<Bytes>::new(m, &target)?.root();
/// m.collect();
/// assert_eq!(weak.get(m).target(), Some(target.get(m)));
/// drop(target);
/// m.collect();
/// assert_eq!(weak.get(m).target(), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Weak<F>(PhantomData<F>);

impl<F: Traced> Object for Weak<F> {
    #[inline]
    fn info() -> &'static TypeInfo {
        generic::info::<Self>(|| "Weak".into(), &Layout::Weak)
    }
}

impl<F: Traced> Weak<F> {
    /// Allocates a weak reference, which may collect. A target that is not an object never dies.
    ///
    /// # Panics
    /// If the collector does not support [weak references](crate::Feature::WeakReferences).
    pub fn new<'m>(
        m: &'m mut Mutator,
        target: impl Store<F>,
    ) -> Result<Gc<'m, Weak<F>>, OutOfMemory> {
        Ok(Self::register(allocate(m, Self::info(), Words(2))?, target))
    }

    /// The same in a scope, which never collects.
    pub fn new_in(s: &Scope, target: impl Store<F>) -> Result<Gc<'_, Weak<F>>, OutOfMemory> {
        Ok(Self::register(allocate_in(s, Self::info(), Words(2))?, target))
    }

    fn register(weak: Gc<'_, Self>, target: impl Store<F>) -> Gc<'_, Self> {
        initialise::<_, F>(weak, KEY, target);
        weak.mutator().weak_tables().add_weak_reference(weak.address());
        weak
    }
}

impl<'m, F: Traced> Gc<'m, Weak<F>> {
    /// The target, unless it has died.
    #[inline]
    pub fn target(self) -> Option<F::Get<'m>> {
        read::<_, F>(self, KEY)
    }

    /// Whether the target has died. Use this to prune a table: [`target`](Self::target) makes a
    /// concurrent marking keep what it gives.
    #[inline]
    pub fn is_cleared(self) -> bool {
        is_cleared(self)
    }
}

/// A key that is held weakly, and a value that is kept for as long as both the key and the
/// ephemeron are. The value does not keep the key alive, even if it refers to it, so a table of
/// ephemerons attaches data to objects without leaking them.
///
/// It is cleared when its key is freed, so it still works for a key in a
/// [finalization queue](crate::FinalizationQueue). For a value that changes, make it a record.
///
/// ```
/// use gclab::{Array, Bytes, Ephemeron, Heap};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let key = Bytes::from_slice(m, b"key")?.root();
/// let value = Array::<Bytes>::new(m, 1, &key)?.root();
/// let entry = Ephemeron::<Bytes, Array<Bytes>>::new(m, &key, &value)?.root();
/// drop(value);
/// m.collect();
/// assert_eq!(entry.get(m).value().map(|value| value.get(0)), Some(key.get(m)));
/// drop(key);
/// m.collect();
/// assert_eq!(entry.get(m).value(), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Ephemeron<K, V>(PhantomData<(K, V)>);

impl<K: Traced, V: Traced> Object for Ephemeron<K, V> {
    #[inline]
    fn info() -> &'static TypeInfo {
        generic::info::<Self>(|| "Ephemeron".into(), &Layout::Ephemeron)
    }
}

impl<K: Traced, V: Traced> Ephemeron<K, V> {
    /// Allocates an ephemeron, which may collect. A key that is not an object never dies.
    ///
    /// # Panics
    /// If the collector does not support [weak references](crate::Feature::WeakReferences).
    pub fn new<'m>(
        m: &'m mut Mutator,
        key: impl Store<K>,
        value: impl Store<V>,
    ) -> Result<Gc<'m, Ephemeron<K, V>>, OutOfMemory> {
        Ok(Self::register(allocate(m, Self::info(), Words(3))?, key, value))
    }

    /// The same in a scope, which never collects.
    pub fn new_in(
        s: &Scope,
        key: impl Store<K>,
        value: impl Store<V>,
    ) -> Result<Gc<'_, Ephemeron<K, V>>, OutOfMemory> {
        Ok(Self::register(allocate_in(s, Self::info(), Words(3))?, key, value))
    }

    fn register(ephemeron: Gc<'_, Self>, key: impl Store<K>, value: impl Store<V>) -> Gc<'_, Self> {
        initialise::<_, K>(ephemeron, KEY, key);
        initialise::<_, V>(ephemeron, VALUE, value);
        ephemeron.mutator().weak_tables().add_ephemeron(ephemeron.address());
        ephemeron
    }
}

impl<'m, K: Traced, V: Traced> Gc<'m, Ephemeron<K, V>> {
    /// The key, unless it has died.
    #[inline]
    pub fn key(self) -> Option<K::Get<'m>> {
        read::<_, K>(self, KEY)
    }

    /// Whether the key has died. Unlike [`key`](Self::key), this never keeps it for longer.
    #[inline]
    pub fn is_cleared(self) -> bool {
        is_cleared(self)
    }

    /// The value, unless the key has died.
    #[inline]
    pub fn value(self) -> Option<V::Get<'m>> {
        self.key().and_then(|_| read::<_, V>(self, VALUE))
    }
}
