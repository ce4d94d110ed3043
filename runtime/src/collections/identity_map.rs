//! Hash maps that compare keys by identity.

use std::marker::PhantomData;

use super::growable::container;
use super::table::Table;
use crate::object::Encoded;
use crate::{Any, Field, Gc, HashTable, OutOfMemory, Scope, Store, Traced, Value};

/// A table of up to this many buckets gives all keys the same hash. Comparing a few references is much
/// cheaper than giving each object an identity hash, which every later collection must look after.
const MOST_UNHASHED: usize = 32;

/// A hash map in which two keys are equal only if they are the same object. Its methods are those
/// of [`Gc<IdentityMap<K, V>>`](Gc#impl-Gc<'m,+IdentityMap<K,+V>>).
///
/// Beyond 20 entries it uses each key's [identity hash](Gc::identity_hash), and then panics on a
/// collector that has none. In all else it is like a [`Map`](crate::Map).
#[derive(Debug)]
pub struct IdentityMap<K, V>(PhantomData<(K, V)>);

container!(IdentityMap<K: Traced, V: Field>);

impl<'m, K: Traced, V: Field> Gc<'m, IdentityMap<K, V>> {
    #[inline(always)]
    fn table(self) -> Gc<'m, HashTable<Any, V>> {
        Gc::behind(self)
    }

    #[inline(always)]
    fn hash_and_test(self, key: impl Store<K>) -> (u64, impl Fn(Value<'m>) -> bool) {
        let key = Any::decode(self.mutator(), key.encode(self.mutator()));
        let is_hashed = Table::of(self.table()).capacity() > MOST_UNHASHED;
        (if is_hashed { key.identity_hash() } else { 0 }, move |other: Value| {
            other.slot() == key.slot()
        })
    }

    /// How many entries there are.
    #[inline]
    pub fn len(self) -> usize {
        self.table().len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.table().is_empty()
    }

    /// The value of `key`, if it has one.
    #[inline]
    pub fn get(self, key: impl Store<K>) -> Option<V::Get<'m>> {
        let (hash, is_key) = self.hash_and_test(key);
        self.table().find(hash, is_key).map(|(_, value)| value)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key(self, key: impl Store<K>) -> bool {
        self.get(key).is_some()
    }

    /// Gives `key` a value, and returns the one that it had. On an error the map is unchanged.
    #[inline]
    pub fn insert(
        self,
        s: &Scope,
        key: impl Store<K>,
        value: impl Store<V>,
    ) -> Result<Option<V::Get<'m>>, OutOfMemory> {
        let key = Encoded(key.encode(self.mutator()));
        let table = Table::of(self.table());
        if table.is_due_to_grow() && table.capacity() == MOST_UNHASHED && !self.contains_key(key) {
            table.grow_and_rehash(s, |key| Any::decode(s, key).identity_hash())?;
        }
        let (hash, is_key) = self.hash_and_test(key);
        self.table().insert(s, hash, is_key, key, value)
    }

    /// Removes `key`, and gives the value that it had.
    #[inline]
    pub fn remove(self, key: impl Store<K>) -> Option<V::Get<'m>> {
        let (hash, is_key) = self.hash_and_test(key);
        self.table().remove(hash, is_key).map(|(_, value)| value)
    }

    /// Removes all the entries, and lets go of their room.
    pub fn clear(self) {
        self.table().clear();
    }

    /// The keys and their values, in no useful order. If keys are added or removed meanwhile, it
    /// may miss or repeat entries.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (K::Get<'m>, V::Get<'m>)> {
        Gc::<HashTable<K, V>>::behind(self).iter()
    }
}
