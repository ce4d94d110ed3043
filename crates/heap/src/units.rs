//! Addresses and amounts of memory, as distinct types.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

use gclab_timing::ByteSize;

/// An amount of memory in 32-bit words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Words(pub u32);

impl Words {
    /// No memory.
    pub const ZERO: Words = Words(0);

    /// The fewest words that hold `bytes` bytes.
    #[inline]
    pub(crate) const fn holding(bytes: u32) -> Words {
        Words(((bytes as u64 + 3) >> 2) as u32)
    }

    /// The whole words in `size`, or as many as can be counted.
    pub fn within(size: ByteSize) -> Words {
        Words(u32::try_from(size.bytes() / 4).unwrap_or(u32::MAX))
    }

    /// The same amount in bytes.
    #[inline]
    pub const fn size(self) -> ByteSize {
        ByteSize(self.0 as u64 * 4)
    }

    /// The count, for indexing.
    #[inline]
    pub const fn count(self) -> usize {
        self.0 as usize
    }

    /// The difference, or zero if `other` is more.
    #[inline]
    pub const fn saturating_sub(self, other: Words) -> Words {
        Words(self.0.saturating_sub(other.0))
    }
}

impl Add for Words {
    type Output = Words;
    #[inline]
    fn add(self, other: Words) -> Words {
        Words(self.0 + other.0)
    }
}

impl Sub for Words {
    type Output = Words;
    #[inline]
    fn sub(self, other: Words) -> Words {
        Words(self.0 - other.0)
    }
}

impl Mul<u32> for Words {
    type Output = Words;
    #[inline]
    fn mul(self, factor: u32) -> Words {
        Words(self.0 * factor)
    }
}

impl Div<u32> for Words {
    type Output = Words;
    #[inline]
    fn div(self, divisor: u32) -> Words {
        Words(self.0 / divisor)
    }
}

impl AddAssign for Words {
    #[inline]
    fn add_assign(&mut self, other: Words) {
        self.0 += other.0;
    }
}

impl SubAssign for Words {
    #[inline]
    fn sub_assign(&mut self, other: Words) {
        self.0 -= other.0;
    }
}

impl Sum for Words {
    fn sum<I: Iterator<Item = Words>>(amounts: I) -> Words {
        amounts.fold(Words::ZERO, Add::add)
    }
}

/// The place of a word: its offset in bytes from the start of the heap's memory.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(u32);

impl Address {
    /// The address that no object has.
    pub const NULL: Address = Address(0);

    /// The address at a byte offset, which should be a multiple of four.
    #[inline]
    pub const fn from_offset(offset: u32) -> Address {
        Address(offset)
    }

    /// The address of the heap's `index`th word.
    #[inline]
    pub const fn of_word(index: usize) -> Address {
        Address(index as u32 * 4)
    }

    /// The offset in bytes.
    #[inline]
    pub const fn offset(self) -> u32 {
        self.0
    }

    /// The offset in words.
    #[inline]
    pub const fn word_index(self) -> usize {
        (self.0 / 4) as usize
    }
}

impl Add<Words> for Address {
    type Output = Address;
    #[inline]
    fn add(self, words: Words) -> Address {
        Address(self.0 + words.0 * 4)
    }
}

impl Sub<Words> for Address {
    type Output = Address;
    #[inline]
    fn sub(self, words: Words) -> Address {
        Address(self.0 - words.0 * 4)
    }
}

impl Sub for Address {
    type Output = Words;
    #[inline]
    fn sub(self, earlier: Address) -> Words {
        Words((self.0 - earlier.0) / 4)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// The words from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The first word.
    pub start: Address,
    /// The word after the last; never before `start`.
    pub end: Address,
}

impl Span {
    /// No words.
    pub const EMPTY: Span = Span { start: Address::NULL, end: Address::NULL };

    /// The `len` words from `start`.
    #[inline]
    pub fn new(start: Address, len: Words) -> Span {
        Span { start, end: start + len }
    }

    /// The words from `start` to `end`; empty if `end` comes first.
    #[inline]
    pub fn between(start: Address, end: Address) -> Span {
        Span { start, end: end.max(start) }
    }

    /// How many words there are.
    #[inline]
    pub fn len(self) -> Words {
        self.end - self.start
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Whether `address` is one of the words.
    #[inline]
    pub fn contains(self, address: Address) -> bool {
        address.0.wrapping_sub(self.start.0) < self.end.0.wrapping_sub(self.start.0)
    }

    /// The words that are in both spans.
    #[inline]
    pub fn overlap(self, other: Span) -> Span {
        Span::between(self.start.max(other.start), self.end.min(other.end))
    }

    /// The first `len` words, or all if there are fewer, and then the rest.
    #[inline]
    pub fn split(self, len: Words) -> (Span, Span) {
        let middle = self.start + len.min(self.len());
        (Span { start: self.start, end: middle }, Span { start: middle, end: self.end })
    }

    /// The address of each word.
    #[inline]
    pub fn addresses(self) -> impl DoubleEndedIterator<Item = Address> {
        (self.start.word_index()..self.end.word_index()).map(Address::of_word)
    }

    /// The span cut at every multiple of `size` words from address zero.
    pub fn chunks(self, size: Words) -> impl Iterator<Item = Span> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let chunk;
            (chunk, rest) = rest.split(size - Words(rest.start.word_index() as u32 % size.0));
            (!chunk.is_empty()).then_some(chunk)
        })
    }
}

/// A number of objects and the words that they take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many objects.
    pub objects: u32,
    /// Their total size.
    pub words: Words,
}

impl Tally {
    /// Counts one more object.
    #[inline]
    pub fn count(&mut self, size: Words) {
        self.objects += 1;
        self.words += size;
    }
}

impl Add for Tally {
    type Output = Tally;
    fn add(self, other: Tally) -> Tally {
        Tally { objects: self.objects + other.objects, words: self.words + other.words }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        *self = *self + other;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        tallies.fold(Tally::default(), Add::add)
    }
}
