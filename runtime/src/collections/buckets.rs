//! How the entries of a hash table lie in its one array.
//!
//! A bucket is a tag, a key and a value, side by side, so a lookup takes one cache miss. An empty
//! bucket has a tag of zero, and null slots.
//!
//! | Bits of a tag | Meaning |
//! |---|---|
//! | 0 | Set if the bucket is in use |
//! | 1-2 | The lowest bit of each word of a number that lies among slots |
//! | 3-31 | The upper bits of the mixed hash |
//!
//! If the key or the value is a slot, the array is one of slots, and collectors read all of it. So
//! each word of a number has its lowest bit set, which makes it an integer to them, as the tag is.
//! The tag keeps the true bit.

use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use gclab_heap::{FieldKind, Header, Words};

use super::key::fold;
use crate::object::Bits;
use crate::{Any, Array, Field, Gc, Object};

/// How a key or a value is stored.
#[derive(Clone, Copy)]
pub(super) struct Column {
    is_slot: bool,
    words: usize,
    /// Whether zero is a value that it may hold.
    has_zero: bool,
}

impl Column {
    /// A column that takes no room.
    pub(super) const ABSENT: Column = Column { is_slot: false, words: 0, has_zero: true };

    pub(super) const fn of<F: Field>() -> Column {
        match F::KIND {
            FieldKind::Slot => Column { is_slot: true, words: 1, has_zero: F::HAS_ZERO },
            FieldKind::Raw(words) => {
                Column { is_slot: false, words: words.count(), has_zero: true }
            }
        }
    }
}

/// A type of hash table.
pub(super) trait Columns: Object + Sized {
    const KEY: Column;
    const VALUE: Column;

    const HAS_SLOTS: bool = Self::KEY.is_slot || Self::VALUE.is_slot;
    /// The words of a bucket.
    const STRIDE: usize = 1 + Self::KEY.words + Self::VALUE.words;
}

/// The first word of a bucket.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tag(u32);

impl Tag {
    const IN_USE: u32 = 1;
    const NUMBER_BITS: u32 = 0b110;

    /// One multiplication would map keys with some strides to a few neighbouring buckets.
    #[inline(always)]
    pub(super) fn of(hash: u64) -> Tag {
        let mixed = fold(0x243f_6a88_85a3_08d3, hash).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        Tag((mixed >> 32) as u32 & !Tag::NUMBER_BITS | Tag::IN_USE)
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The tag without the bits of a number.
    #[inline(always)]
    pub(super) fn hash(self) -> Tag {
        Tag(self.0 & !Tag::NUMBER_BITS)
    }

    /// The first bucket to try among `capacity`, which need not be a power of two.
    #[inline(always)]
    pub(super) fn home(self, capacity: usize) -> usize {
        (self.hash().0 as usize * capacity) >> 32
    }
}

/// The contents of a bucket that is in use.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) key: Bits,
    pub(super) value: Bits,
}

/// The array of a table of type `T`. If the table has no slots, it is really an array of `u32`.
pub(super) struct Buckets<'m, T> {
    array: Gc<'m, Array<Any>>,
    pub(super) capacity: usize,
    table: PhantomData<T>,
}

impl<'m, T: Columns> Buckets<'m, T> {
    #[inline(always)]
    pub(super) fn new(array: Gc<'m, Array<Any>>) -> Self {
        Buckets { array, capacity: array.len() / T::STRIDE, table: PhantomData }
    }

    /// The bucket at `index`, which is below the capacity.
    #[inline(always)]
    pub(super) fn at(&self, index: usize) -> Bucket<'m, T> {
        let words = self.array.element(index * T::STRIDE);
        Bucket { array: self.array, index, words, table: PhantomData }
    }

    /// The index that is probed after `index`.
    #[inline(always)]
    pub(super) fn after(&self, index: usize) -> usize {
        if index + 1 == self.capacity { 0 } else { index + 1 }
    }
}

/// One bucket. Under a race its words may belong to different entries, but each word always has
/// its column's type or is zero.
pub(super) struct Bucket<'m, T> {
    array: Gc<'m, Array<Any>>,
    pub(super) index: usize,
    words: &'m [AtomicU32],
    table: PhantomData<T>,
}

impl<T: Columns> Bucket<'_, T> {
    #[inline(always)]
    pub(super) fn tag(&self) -> Tag {
        Tag(self.words[0].load(Relaxed))
    }

    /// The entry that goes with `tag`, unless another thread has taken a reference out of it.
    #[inline(always)]
    pub(super) fn entry(&self, tag: Tag) -> Option<Entry> {
        let key = self.read(T::KEY, 1, tag)?;
        Some(Entry { key, value: self.read(T::VALUE, 1 + T::KEY.words, tag)? })
    }

    #[inline(always)]
    fn read(&self, column: Column, start: usize, tag: Tag) -> Option<Bits> {
        if column.is_slot {
            let slot = self.words[start].load(Acquire);
            return (column.has_zero || slot != 0).then_some(Bits(slot.into()));
        }
        let part = |part: usize| {
            let word = self.words[start + part].load(Relaxed);
            let word = if T::HAS_SLOTS { word & !1 | tag.0 >> (1 + part) & 1 } else { word };
            u64::from(word) << (32 * part)
        };
        Some(Bits((0..column.words).map(part).fold(0, |bits, part| bits | part)))
    }

    /// Makes the bucket hold `entry`, whose hash is `hash`.
    #[inline(always)]
    pub(super) fn fill(&self, hash: Tag, Entry { key, value }: Entry) {
        let number_bits =
            self.write(T::KEY, 1, key) | self.write(T::VALUE, 1 + T::KEY.words, value);
        self.words[0].store(hash.0 | number_bits, Relaxed);
    }

    /// Replaces the value of the entry whose hash is `hash`.
    #[inline(always)]
    pub(super) fn set_value(&self, hash: Tag, value: Bits) {
        let number_bits = self.write(T::VALUE, 1 + T::KEY.words, value);
        if T::HAS_SLOTS && !T::VALUE.is_slot {
            self.words[0].store(hash.0 | number_bits, Relaxed);
        }
    }

    /// Gives the bits that the tag must keep.
    #[inline(always)]
    fn write(&self, column: Column, start: usize, bits: Bits) -> u32 {
        if column.is_slot {
            let offset = Header::ARRAY_PREFIX + Words((self.index * T::STRIDE + start) as u32);
            self.array.write::<Any>(offset, &self.words[start..], bits);
            return 0;
        }
        // These words never hold a reference, so the barrier has nothing to learn from them.
        let mut number_bits = 0;
        for part in 0..column.words {
            let word = (bits.0 >> (32 * part)) as u32;
            self.words[start + part].store(word | u32::from(T::HAS_SLOTS), Relaxed);
            number_bits |= (word & u32::from(T::HAS_SLOTS)) << (1 + part);
        }
        number_bits
    }

    /// Empties the bucket, and lets go of what it refers to.
    #[inline(always)]
    pub(super) fn clear(&self) {
        self.words[0].store(0, Relaxed);
        for (column, start) in [(T::KEY, 1), (T::VALUE, 1 + T::KEY.words)] {
            if column.is_slot {
                self.write(column, start, Bits(0));
            }
        }
    }

    /// Copies `source` into this bucket of an array that was just allocated and is not watched.
    #[inline(always)]
    pub(super) fn initialise(&self, tag: Tag, source: &Bucket<T>) {
        self.words[0].store(tag.0, Relaxed);
        for index in 1..T::STRIDE {
            self.words[index].store(source.words[index].load(Acquire), Relaxed);
        }
    }
}
