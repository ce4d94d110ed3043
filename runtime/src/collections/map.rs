//! Hash maps that compare keys by value.

use std::marker::PhantomData;

use super::growable::container;
use crate::object::Encoded;
use crate::{Field, Gc, HashTable, Key, Lookup, OutOfMemory, Scope, Store};

/// A hash map whose keys are compared by value: see [`Key`]. Its methods are those of
/// [`Gc<Map<K, V>>`](Gc#impl-Gc<'m,+Map<K,+V>>).
///
/// A map starts to grow before it is full, and carries on if the scope has no room for that. So a
/// loop that opens a scope for every few insertions fails only if the heap is full.
///
/// Threads that change one map at the same time may lose each other's changes, or pair a key with
/// the wrong value. The hash is the same in every run, and does not resist chosen keys.
///
/// ```
/// use gclab::{Heap, Map, Text};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let counts = Map::<Text, u32>::new(m)?.root();
/// for word in "to be or not to be".split(' ') {
///     let s = m.scope()?;
///     let count = counts.get(s).get(word).unwrap_or(0);
///     counts.get(s).insert(s, Text::new_in(s, word)?, count + 1)?;
/// }
/// assert_eq!((counts.get(m).len(), counts.get(m).get("be")), (4, Some(2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Map<K, V>(PhantomData<(K, V)>);

container!(Map<K: Key, V: Field>);

impl<'m, K: Key, V: Field> Gc<'m, Map<K, V>> {
    #[inline(always)]
    fn table(self) -> Gc<'m, HashTable<K, V>> {
        Gc::behind(self)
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
    pub fn get(self, key: impl Lookup<K>) -> Option<V::Get<'m>> {
        let (hash, is_key) = key.hash_and_test(self.mutator());
        self.table().find(hash, is_key).map(|(_, value)| value)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key(self, key: impl Lookup<K>) -> bool {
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
        let (hash, is_key) = Lookup::<K>::hash_and_test(key, self.mutator());
        self.table().insert(s, hash, is_key, key, value)
    }

    /// The value of `key`, which is first given what `make` makes if it has none.
    #[inline]
    pub fn get_or_insert_with<S: Store<V>>(
        self,
        s: &Scope,
        key: impl Store<K>,
        make: impl FnOnce() -> Result<S, OutOfMemory>,
    ) -> Result<V::Get<'m>, OutOfMemory> {
        let key = Encoded(key.encode(self.mutator()));
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let value = make()?.encode(self.mutator());
        self.insert(s, key, Encoded(value))?;
        Ok(V::decode(self.mutator(), value))
    }

    /// Removes `key`, and gives the value that it had.
    #[inline]
    pub fn remove(self, key: impl Lookup<K>) -> Option<V::Get<'m>> {
        let (hash, is_key) = key.hash_and_test(self.mutator());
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
        self.table().iter()
    }
}
