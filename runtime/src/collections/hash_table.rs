//! Hash tables whose caller hashes and compares the keys.

use std::marker::PhantomData;

use super::buckets::{Column, Columns, Entry};
use super::growable::container;
use super::table::Table;
use crate::{Field, Gc, Object, OutOfMemory, Scope, Store};

/// A hash table that is given a hash and a test for the key with each call, for a language that has
/// an equality of its own. Its methods are those of
/// [`Gc<HashTable<K, V>>`](Gc#impl-Gc<'m,+HashTable<K,+V>>).
///
/// The table mixes each hash and keeps it, so a hash need not look random, and is never asked for
/// again. The test is called only for keys whose hashes nearly certainly match. In all else it is
/// like a [`Map`](crate::Map).
///
/// ```
/// use gclab::{HashTable, Heap};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let s = m.scope()?;
/// let by_last_digit = HashTable::<u32, f64>::new_in(s)?;
/// by_last_digit.insert(s, 7, |key| key % 10 == 7, 17, 0.5)?;
/// assert_eq!(by_last_digit.find(7, |key| key % 10 == 7), Some((17, 0.5)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct HashTable<K, V>(PhantomData<(K, V)>);

container!(HashTable<K: Field, V: Field>);

impl<K: Field, V: Field> Columns for HashTable<K, V> {
    const KEY: Column = Column::of::<K>();
    const VALUE: Column = Column::of::<V>();
}

impl<'m, K: Field, V: Field> Gc<'m, HashTable<K, V>> {
    /// The same object as `map`, whose columns are `K` and `V` and which differs only in its header.
    #[inline(always)]
    pub(super) fn behind<T: Object>(map: Gc<'m, T>) -> Self {
        Gc::new(map.mutator(), map.words)
    }

    #[inline(always)]
    fn decode(self, Entry { key, value }: Entry) -> (K::Get<'m>, V::Get<'m>) {
        (K::decode(self.mutator(), key), V::decode(self.mutator(), value))
    }

    /// How many entries there are.
    #[inline]
    pub fn len(self) -> usize {
        Table::of(self).len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The key that has this hash and passes `is_key`, and its value.
    #[inline(always)]
    pub fn find(
        self,
        hash: u64,
        mut is_key: impl FnMut(K::Get<'m>) -> bool,
    ) -> Option<(K::Get<'m>, V::Get<'m>)> {
        let entry = Table::of(self).find(hash, |key| is_key(K::decode(self.mutator(), key)))?;
        Some(self.decode(entry))
    }

    /// Adds an entry, unless a key has this hash and passes `is_key`. Then that key stays and gets
    /// `value`, and its old value is returned. On an error the table is unchanged.
    #[inline(always)]
    pub fn insert(
        self,
        s: &Scope,
        hash: u64,
        mut is_key: impl FnMut(K::Get<'m>) -> bool,
        key: impl Store<K>,
        value: impl Store<V>,
    ) -> Result<Option<V::Get<'m>>, OutOfMemory> {
        let m = self.mutator();
        let new = Entry { key: key.encode(m), value: value.encode(m) };
        let old = Table::of(self).insert(s, hash, |key| is_key(K::decode(m, key)), new)?;
        Ok(old.map(|value| V::decode(m, value)))
    }

    /// Removes the entry that [`find`](Self::find) would give, and gives it.
    #[inline(always)]
    pub fn remove(
        self,
        hash: u64,
        mut is_key: impl FnMut(K::Get<'m>) -> bool,
    ) -> Option<(K::Get<'m>, V::Get<'m>)> {
        let entry = Table::of(self).remove(hash, |key| is_key(K::decode(self.mutator(), key)))?;
        Some(self.decode(entry))
    }

    /// Removes all the entries, and lets go of their room.
    pub fn clear(self) {
        Table::of(self).clear();
    }

    /// The keys and their values, in no useful order. If keys are added or removed meanwhile, it
    /// may miss or repeat entries.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (K::Get<'m>, V::Get<'m>)> {
        Table::of(self).entries().map(move |entry| self.decode(entry))
    }
}
