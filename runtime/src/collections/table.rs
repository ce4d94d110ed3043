//! The hash table behind every map: open addressing with linear probing.
//!
//! Each bucket keeps its hash, so growing calls no hash function, and a removal moves later entries
//! back instead of leaving a tombstone. A race can leave a table with no empty bucket or with a
//! wrong count, so every loop is bounded by the capacity, and growing counts the entries again.

use super::buckets::{Bucket, Buckets, Columns, Entry, Tag};
use super::growable::Growable;
use crate::object::Bits;
use crate::{Any, Array, Gc, OutOfMemory, Scope};

const LEAST_CAPACITY: usize = 8;
/// Iteration visits this many neighbouring buckets at a time.
const RUN: usize = 32;

/// The number of entries at which a table first tries to grow.
fn limit(capacity: usize) -> usize {
    capacity * 5 / 8
}

/// The number that it holds if it cannot grow.
fn most(capacity: usize) -> usize {
    capacity * 7 / 8
}

/// The operations on a table of type `T`, in terms of encoded keys and values.
pub(super) struct Table<'m, T>(Growable<'m, T, Any>);

enum Probe<'m, T> {
    Found(Bucket<'m, T>, Entry),
    /// The key is absent, and belongs in this bucket.
    Vacant(Bucket<'m, T>),
    /// The key is absent, and no bucket is empty.
    Full,
}

impl<'m, T: Columns> Table<'m, T> {
    #[inline(always)]
    pub(super) fn of(table: Gc<'m, T>) -> Self {
        Table(Growable::of(table))
    }

    #[inline(always)]
    fn buckets(&self) -> Buckets<'m, T> {
        Buckets::new(self.0.array())
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub(super) fn capacity(&self) -> usize {
        self.buckets().capacity
    }

    pub(super) fn clear(&self) {
        self.0.reset();
    }

    /// The entry with this hash whose key passes `is_key`.
    #[inline(always)]
    pub(super) fn find(&self, hash: u64, is_key: impl FnMut(Bits) -> bool) -> Option<Entry> {
        match probe(&self.buckets(), Tag::of(hash), is_key) {
            Probe::Found(_, entry) => Some(entry),
            _ => None,
        }
    }

    /// Adds `new`, or else gives its value to the entry that passes `is_key`, and gives the old one.
    #[inline(always)]
    pub(super) fn insert(
        &self,
        s: &Scope,
        hash: u64,
        is_key: impl FnMut(Bits) -> bool,
        new: Entry,
    ) -> Result<Option<Bits>, OutOfMemory> {
        let hash = Tag::of(hash);
        match probe(&self.buckets(), hash, is_key) {
            Probe::Found(bucket, old) => {
                bucket.set_value(hash, new.value);
                return Ok(Some(old.value));
            }
            Probe::Vacant(bucket) if !self.is_due_to_grow() => bucket.fill(hash, new),
            _ => self.grow_and_add(s, hash, new)?,
        }
        self.0.set_len(self.len() + 1);
        Ok(None)
    }

    /// Replaces the whole entry that passes `is_key`, if there is one, and gives the old one.
    #[inline]
    pub(super) fn replace(
        &self,
        hash: u64,
        is_key: impl FnMut(Bits) -> bool,
        new: Entry,
    ) -> Option<Entry> {
        let hash = Tag::of(hash);
        let Probe::Found(bucket, old) = probe(&self.buckets(), hash, is_key) else { return None };
        bucket.fill(hash, new);
        Some(old)
    }

    /// Adds an entry whose key is absent. It first reuses the room of the keys that are dead.
    pub(super) fn add_or_purge(
        &self,
        s: &Scope,
        hash: u64,
        new: Entry,
        is_dead: impl Fn(Bits) -> bool,
    ) -> Result<(), OutOfMemory> {
        if self.is_due_to_grow() {
            self.purge(is_dead);
            // Either way there are many additions before the next purge, which share its cost.
            let limit = limit(self.buckets().capacity);
            if self.len() > limit / 2 { self.grow(s)? } else { self.0.set_limit(limit) }
        }
        self.insert(s, hash, |_| false, new).map(drop)
    }

    #[inline(always)]
    pub(super) fn is_due_to_grow(&self) -> bool {
        self.len() >= self.0.limit()
    }

    #[inline(never)]
    fn grow_and_add(&self, s: &Scope, hash: Tag, new: Entry) -> Result<(), OutOfMemory> {
        self.grow(s)?;
        // Only a race can leave no bucket empty, and then this entry is one of the lost changes.
        if let Some(bucket) = vacancy(&self.buckets(), hash) {
            bucket.fill(hash, new);
        }
        Ok(())
    }

    /// Fails only if the table can neither grow nor take another entry as it is.
    #[inline(always)]
    fn grow(&self, s: &Scope) -> Result<(), OutOfMemory> {
        self.grow_with(s, |tag, _| tag)
    }

    /// The same, and if it does grow, gives each key a new hash.
    #[cold]
    pub(super) fn grow_and_rehash(
        &self,
        s: &Scope,
        hash: impl Fn(Bits) -> u64,
    ) -> Result<(), OutOfMemory> {
        self.grow_with(s, |_, key| Tag::of(hash(key)))
    }

    #[inline(always)]
    fn grow_with(&self, s: &Scope, hash: impl Fn(Tag, Bits) -> Tag) -> Result<(), OutOfMemory> {
        let old = self.buckets();
        let Ok(array) = self.larger_array(s, old.capacity) else {
            return self.0.postpone_growth(limit(old.capacity), most(old.capacity));
        };
        let new = Buckets::new(array);
        let len = rehash(&old, &new, array.header().is_watched(), hash);
        self.0.set_array(array, limit(new.capacity));
        self.0.set_len(len);
        Ok(())
    }

    #[inline(always)]
    fn larger_array<'s>(
        &self,
        s: &'s Scope,
        capacity: usize,
    ) -> Result<Gc<'s, Array<Any>>, OutOfMemory> {
        if T::HAS_SLOTS {
            return self.0.larger_array(s, capacity, LEAST_CAPACITY, T::STRIDE);
        }
        let numbers = self.0.larger_array::<u32>(s, capacity, LEAST_CAPACITY, T::STRIDE)?;
        Ok(Gc::new(s, numbers.words))
    }

    /// Removes the entry with this hash whose key passes `is_key`, and gives it.
    #[inline(always)]
    pub(super) fn remove(&self, hash: u64, is_key: impl FnMut(Bits) -> bool) -> Option<Entry> {
        let buckets = self.buckets();
        let Probe::Found(bucket, entry) = probe(&buckets, Tag::of(hash), is_key) else {
            return None;
        };
        close_gap(&buckets, bucket);
        self.0.set_len(self.len().saturating_sub(1));
        Some(entry)
    }

    fn purge(&self, is_dead: impl Fn(Bits) -> bool) {
        let (buckets, mut len) = (self.buckets(), self.len());
        let mut index = 0;
        while index < buckets.capacity {
            let bucket = buckets.at(index);
            if len > 0 && entry_in(&bucket).is_some_and(|entry| is_dead(entry.key)) {
                // Another entry may move here, so the same bucket is looked at again.
                close_gap(&buckets, bucket);
                len -= 1;
            } else {
                index += 1;
            }
        }
        self.0.set_len(len);
    }

    /// The entries, in runs of buckets that are spread evenly over the table.
    ///
    /// In the order of the buckets their hashes would ascend. Inserting them in another table in
    /// that order would pile them up at its start, and take quadratic time.
    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> + use<'m, T> {
        let buckets = self.buckets();
        let (capacity, runs) =
            (buckets.capacity, buckets.capacity.div_ceil(RUN).next_power_of_two());
        (0..runs)
            .map(move |run| run.reverse_bits().rotate_left(runs.ilog2()) * RUN)
            .flat_map(move |start| start..capacity.min(start + RUN))
            .filter_map(move |index| entry_in(&buckets.at(index)))
    }
}

#[inline(always)]
fn entry_in<T: Columns>(bucket: &Bucket<T>) -> Option<Entry> {
    let tag = bucket.tag();
    if tag.is_empty() { None } else { bucket.entry(tag) }
}

#[inline(always)]
fn probe<'m, T: Columns>(
    buckets: &Buckets<'m, T>,
    hash: Tag,
    mut is_key: impl FnMut(Bits) -> bool,
) -> Probe<'m, T> {
    let mut index = hash.home(buckets.capacity);
    for _ in 0..buckets.capacity {
        let bucket = buckets.at(index);
        let tag = bucket.tag();
        if tag.hash() == hash
            && let Some(entry) = bucket.entry(tag)
            && is_key(entry.key)
        {
            return Probe::Found(bucket, entry);
        }
        if tag.is_empty() {
            return Probe::Vacant(bucket);
        }
        index = buckets.after(index);
    }
    Probe::Full
}

/// Where a key belongs that is known to be absent.
#[inline(always)]
fn vacancy<'m, T: Columns>(buckets: &Buckets<'m, T>, hash: Tag) -> Option<Bucket<'m, T>> {
    match probe(buckets, hash, |_| false) {
        Probe::Vacant(bucket) => Some(bucket),
        _ => None,
    }
}

/// Empties `gap`, and moves back each later entry that a probe would otherwise no longer reach.
#[inline]
fn close_gap<'m, T: Columns>(buckets: &Buckets<'m, T>, mut gap: Bucket<'m, T>) {
    let mut index = gap.index;
    for _ in 1..buckets.capacity {
        index = buckets.after(index);
        let bucket = buckets.at(index);
        let tag = bucket.tag();
        if tag.is_empty() {
            break;
        }
        // Wrapping differences are in the same order as distances around the table.
        if index.wrapping_sub(tag.home(buckets.capacity)) >= index.wrapping_sub(gap.index)
            && let Some(entry) = bucket.entry(tag)
        {
            gap.fill(tag.hash(), entry);
            gap = bucket;
        }
    }
    gap.clear();
}

/// Copies every entry to a larger array that has just been allocated, and counts them. Filling a
/// new array needs the barrier only if the array was born watched.
fn rehash<T: Columns>(
    old: &Buckets<T>,
    new: &Buckets<T>,
    is_watched: bool,
    hash: impl Fn(Tag, Bits) -> Tag,
) -> usize {
    let mut len = 0;
    for source in (0..old.capacity).map(|index| old.at(index)) {
        let tag = source.tag();
        if !tag.is_empty()
            && let Some(entry) = source.entry(tag)
            && let hash = hash(tag.hash(), entry.key)
            && let Some(bucket) = vacancy(new, hash)
        {
            if is_watched || hash != tag.hash() {
                bucket.fill(hash, entry);
            } else {
                bucket.initialise(tag, &source);
            }
            len += 1;
        }
    }
    len
}
