//! Hash maps that do not keep their keys alive.
//!
//! The table's key column holds an ephemeron for each entry. A value that is a slot is in the
//! ephemeron, and a number is in the table's value column.

use std::marker::PhantomData;

use gclab_heap::FieldKind;

use super::buckets::{Column, Columns, Entry};
use super::growable::container;
use super::table::Table;
use crate::object::{Bits, Encoded};
use crate::{Any, Ephemeron, Field, Gc, OutOfMemory, Scope, Store, Traced, Value};

type Holder = Ephemeron<Any, Any>;

/// An [`IdentityMap`](crate::IdentityMap) whose entries last only as long as their keys. Its methods
/// are those of [`Gc<WeakMap<K, V>>`](Gc#impl-Gc<'m,+WeakMap<K,+V>>).
///
/// Each entry is an [`Ephemeron`], so a value that refers to its own key does not keep it. The room
/// of dead entries is reused before the map grows. It panics on a collector that does not support
/// [weak references](crate::Feature::WeakReferences).
///
/// ```
/// use gclab::{Heap, Text, WeakMap};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let notes = WeakMap::<Text, u32>::new(m)?.root();
/// let key = Text::new(m, "key")?.root();
/// let s = m.scope()?;
/// notes.get(s).insert(s, &key, 7)?;
/// m.collect();
/// assert_eq!(notes.get(m).get(&key), Some(7));
/// drop(key);
/// m.collect();
/// assert!(notes.get(m).is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct WeakMap<K, V>(PhantomData<(K, V)>);

container!(WeakMap<K: Traced, V: Field>);

impl<K: Traced, V: Field> Columns for WeakMap<K, V> {
    const KEY: Column = Column::of::<Holder>();
    const VALUE: Column = match V::KIND {
        FieldKind::Slot => Column::ABSENT,
        FieldKind::Raw(_) => Column::of::<V>(),
    };
}

impl<'m, K: Traced, V: Field> Gc<'m, WeakMap<K, V>> {
    #[inline(always)]
    fn holder(self, bits: Bits) -> Gc<'m, Holder> {
        Holder::decode(self.mutator(), bits)
    }

    /// The test is tried only where the hash matches, so it keeps no other key through a marking.
    #[inline(always)]
    fn hash_and_test(self, key: impl Store<K>) -> (u64, impl Fn(Bits) -> bool + Copy) {
        let key: Value<'m> = Any::decode(self.mutator(), key.encode(self.mutator()));
        (key.identity_hash(), move |holder| self.holder(holder).key() == Some(key))
    }

    #[inline]
    fn value_of(self, entry: Entry) -> Option<V::Get<'m>> {
        let bits = match V::KIND {
            FieldKind::Slot => self.holder(entry.key).value()?.slot().into(),
            FieldKind::Raw(_) => entry.value,
        };
        Some(V::decode(self.mutator(), bits))
    }

    fn live_entries(self) -> impl Iterator<Item = Entry> {
        Table::of(self).entries().filter(move |entry| !self.holder(entry.key).is_cleared())
    }

    /// How many keys no collection has found dead. It counts them, so it takes linear time.
    pub fn len(self) -> usize {
        self.live_entries().count()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.live_entries().next().is_none()
    }

    /// The value of `key`, if it has one.
    #[inline]
    pub fn get(self, key: impl Store<K>) -> Option<V::Get<'m>> {
        let (hash, is_key) = self.hash_and_test(key);
        self.value_of(Table::of(self).find(hash, is_key)?)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key(self, key: impl Store<K>) -> bool {
        self.get(key).is_some()
    }

    /// Gives `key` a value, and returns the one that it had. On an error the map is unchanged.
    pub fn insert(
        self,
        s: &Scope,
        key: impl Store<K>,
        value: impl Store<V>,
    ) -> Result<Option<V::Get<'m>>, OutOfMemory> {
        let (m, table) = (self.mutator(), Table::of(self));
        let (key, value) = (Encoded(key.encode(m)), value.encode(m));
        let (hash, is_key) = self.hash_and_test(key);
        // An ephemeron never changes, so a new value needs a new one.
        let held = if V::KIND == FieldKind::Slot { Encoded(value) } else { Encoded::ZERO };
        let holder = Holder::new_in(s, Any::decode(m, key.0), held)?;
        let new = Entry { key: Store::<Holder>::encode(holder, m), value };
        if let Some(old) = table.replace(hash, is_key, new) {
            return Ok(self.value_of(old));
        }
        table.add_or_purge(s, hash, new, |holder| self.holder(holder).is_cleared())?;
        Ok(None)
    }

    /// Removes `key`, and gives the value that it had.
    #[inline]
    pub fn remove(self, key: impl Store<K>) -> Option<V::Get<'m>> {
        let (hash, is_key) = self.hash_and_test(key);
        self.value_of(Table::of(self).remove(hash, is_key)?)
    }

    /// Removes all the entries, and lets go of their room.
    pub fn clear(self) {
        Table::of(self).clear();
    }

    /// The live keys and their values, in no useful order. If keys are added or removed meanwhile,
    /// it may miss or repeat entries.
    pub fn iter(self) -> impl Iterator<Item = (K::Get<'m>, V::Get<'m>)> {
        Table::of(self).entries().filter_map(move |entry| {
            let key = self.holder(entry.key).key()?.slot();
            Some((K::decode(self.mutator(), key.into()), self.value_of(entry)?))
        })
    }
}
