//! Immutable strings.
//!
//! A text is laid out as an array of bytes. The bytes that pad its last word are zero, so texts are
//! compared and hashed by whole words. A word's lowest byte is its first.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use gclab_heap::{Header, Layout, TypeInfo, Window, Words, copy_bytes, load_byte};

use super::key::fold;
use crate::object::STEP;
use crate::{Bytes, Gc, Mutator, Object, OutOfMemory, Scope};

/// From this many bytes on, a block copy repays the time that it takes to start.
const LONG_COPY: usize = 128;

/// An immutable string of UTF-8, in one object. Its methods are those of
/// [`Gc<Text>`](Gc#impl-Gc<'m,+Text>).
///
/// `==` between two references compares their identity, as for any object. Compare contents with
/// `equals` or `compare`, or with `==` and a `&str`.
///
/// ```
/// use gclab::{Heap, Text};
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let s = m.scope()?;
/// let word = Text::new_in(s, "heap")?;
/// let twice = word.concat(s, word)?;
/// assert_eq!(twice, "heapheap");
/// assert!(twice.slice(s, 4..)?.equals(word));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub enum Text {}

impl Object for Text {
    #[inline(always)]
    fn info() -> &'static TypeInfo {
        static INFO: TypeInfo = TypeInfo::new("Text", Layout::RawArray { element_bytes: 1 });
        &INFO
    }
}

impl Text {
    /// Allocates a copy of `string`, which may collect.
    #[inline]
    pub fn new<'m>(m: &'m mut Mutator, string: &str) -> Result<Gc<'m, Text>, OutOfMemory> {
        let size = size_for(string.len());
        if size > STEP {
            return Text::new_in_steps(m, string);
        }
        let (m, words) = m.allocate(Text::info(), size)?;
        let text = with_len(m, words, string.len());
        fill(text.content(), string.as_bytes());
        Ok(text)
    }

    /// Other threads' collections need not wait while a large text is filled.
    fn new_in_steps<'m>(m: &'m mut Mutator, string: &str) -> Result<Gc<'m, Text>, OutOfMemory> {
        let (reader, words) = m.allocate(Text::info(), size_for(string.len()))?;
        let text = with_len(reader, words, string.len()).root();
        for (step, part) in string.as_bytes().chunks(STEP.count() * 4).enumerate() {
            m.safepoint();
            fill(&text.get(m).content()[step * STEP.count()..], part);
        }
        Ok(text.get(m))
    }

    /// The same in a scope, which never collects.
    #[inline]
    pub fn new_in<'s>(s: &'s Scope, string: &str) -> Result<Gc<'s, Text>, OutOfMemory> {
        let text = Text::unfilled_in(s, string.len())?;
        fill(text.content(), string.as_bytes());
        Ok(text)
    }

    #[inline(always)]
    fn unfilled_in(s: &Scope, len: usize) -> Result<Gc<'_, Text>, OutOfMemory> {
        Ok(with_len(s, s.allocate(Text::info(), size_for(len))?, len))
    }
}

/// It saturates, so that an absurd length is merely more than any heap holds.
#[inline(always)]
fn size_for(len: usize) -> Words {
    Words(u32::try_from(len.div_ceil(4) + Header::ARRAY_PREFIX.count()).unwrap_or(u32::MAX))
}

#[inline(always)]
fn with_len<'m>(m: &'m Mutator, words: &'m Window, len: usize) -> Gc<'m, Text> {
    words[1].store(len as u32, Relaxed);
    Gc::new(m, words)
}

#[inline]
fn fill(words: &[AtomicU32], bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks();
    words.iter().zip(whole).for_each(|(word, &four)| word.store(u32::from_le_bytes(four), Relaxed));
    if !rest.is_empty() {
        words[whole.len()].store(padded(rest), Relaxed);
    }
}

/// The word that holds one, two or three bytes. Each case takes the same path.
#[inline(always)]
fn padded(bytes: &[u8]) -> u32 {
    let in_place = |index: usize| u32::from(bytes[index]) << (index * 8);
    in_place(0) | in_place(bytes.len() / 2) | in_place(bytes.len() - 1)
}

impl<'m> Gc<'m, Text> {
    #[inline(always)]
    fn content(self) -> &'m [AtomicU32] {
        let len = Words(self.len().div_ceil(4) as u32);
        self.mutator().memory().words(self.address() + Header::ARRAY_PREFIX, len)
    }

    /// The length in bytes.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.words[1].load(Relaxed) as usize
    }

    /// Whether the length is zero.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The byte at `index`.
    ///
    /// # Panics
    /// If `index` is not below the length.
    #[inline(always)]
    #[track_caller]
    pub fn byte(self, index: usize) -> u8 {
        let bytes = Gc::<Bytes>::new(self.mutator(), self.words);
        let Some(byte) = bytes.try_get(index) else { out_of_bounds(index, self.len()) };
        byte
    }

    /// The bytes in order.
    #[inline]
    pub fn bytes(self) -> impl DoubleEndedIterator<Item = u8> + ExactSizeIterator + Clone {
        let content = self.content();
        (0..self.len()).map(move |index| load_byte(&content[index / 4], index))
    }

    /// The characters in order.
    #[inline]
    pub fn chars(self) -> impl Iterator<Item = char> + Clone {
        let mut bytes = self.bytes();
        std::iter::from_fn(move || {
            let first = bytes.next()?;
            if first.is_ascii() {
                return Some(first.into());
            }
            let width = first.leading_ones();
            let start = u32::from(first) & 0x7f >> width;
            let rest = bytes.by_ref().take(width as usize - 1);
            let code = rest.fold(start, |code, byte| code << 6 | u32::from(byte & 0x3f));
            Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
        })
    }

    /// Whether `index` is the start of a character, or the end of the text.
    #[inline]
    pub fn is_char_boundary(self, index: usize) -> bool {
        index == self.len() || index < self.len() && self.byte(index) & 0xc0 != 0x80
    }

    /// Whether the two have the same content.
    #[inline]
    pub fn equals(self, other: Gc<Text>) -> bool {
        self.len() == other.len() && (self == other || self.first_difference(other).is_none())
    }

    /// Orders the two by content, as `str` does.
    #[inline]
    pub fn compare(self, other: Gc<Text>) -> Ordering {
        match self.first_difference(other) {
            Some((own, other)) => own.swap_bytes().cmp(&other.swap_bytes()),
            None => self.len().cmp(&other.len()),
        }
    }

    #[inline(always)]
    fn first_difference(self, other: Gc<Text>) -> Option<(u32, u32)> {
        let pairs = self.content().iter().zip(other.content());
        pairs.map(|(a, b)| (a.load(Relaxed), b.load(Relaxed))).find(|(a, b)| a != b)
    }

    /// A hash of the content. It is the same in every run, and does not resist chosen keys.
    #[inline]
    pub fn content_hash(self) -> u64 {
        let (pairs, rest) = self.content().as_chunks();
        let load = |word: &AtomicU32| u64::from(word.load(Relaxed));
        let pairs = pairs.iter().map(|[low, high]| load(low) | load(high) << 32);
        let hash = pairs.fold(seed(self.len()), fold);
        rest.first().map_or(hash, |last| fold(hash, load(last)))
    }

    /// Allocates a text that is this one followed by `other`.
    pub fn concat<'s>(self, s: &'s Scope, other: Gc<Text>) -> Result<Gc<'s, Text>, OutOfMemory> {
        let text = Text::unfilled_in(s, self.len() + other.len())?;
        append(text.content(), 0, self.content(), 0..self.len());
        append(text.content(), self.len(), other.content(), 0..other.len());
        Ok(text)
    }

    /// Allocates a copy of the bytes in `range`.
    ///
    /// # Panics
    /// If the range is out of bounds, or if it starts or ends inside a character.
    #[track_caller]
    pub fn slice(
        self,
        s: &Scope,
        range: impl RangeBounds<usize>,
    ) -> Result<Gc<'_, Text>, OutOfMemory> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        let len = self.len();
        assert!(
            start <= end && end <= len,
            "the range {start}..{end} is out of bounds for a text of length {len}"
        );
        assert!(
            self.is_char_boundary(start) && self.is_char_boundary(end),
            "the range {start}..{end} starts or ends inside a character"
        );
        let text = Text::unfilled_in(s, end - start)?;
        append(text.content(), 0, self.content(), start..end);
        Ok(text)
    }
}

/// Copies `range` of the bytes of `source` to follow the first `len` bytes of `target`. The last
/// word that is in use is padded with zeros, both before and after.
#[inline]
fn append(target: &[AtomicU32], len: usize, source: &[AtomicU32], range: Range<usize>) {
    if range.is_empty() {
        return;
    }
    let end = len + range.len();
    let word = |index: usize| source.get(index).map_or(0, |word| u64::from(word.load(Relaxed)));
    let four_bytes = |at: usize| ((word(at / 4) | word(at / 4 + 1) << 32) >> (at % 4 * 8)) as u32;
    if range.len() >= LONG_COPY {
        copy_bytes(source, range.start, target, len, range.len());
    } else {
        if !len.is_multiple_of(4) {
            let shared = &target[len / 4];
            shared.store(shared.load(Relaxed) | four_bytes(range.start) << (len % 4 * 8), Relaxed);
        }
        let start = range.start + len.next_multiple_of(4) - len;
        for (index, word) in target[len.div_ceil(4)..end.div_ceil(4)].iter().enumerate() {
            word.store(four_bytes(start + index * 4), Relaxed);
        }
    }
    if !end.is_multiple_of(4) {
        let last = &target[end / 4];
        last.store(last.load(Relaxed) & !(u32::MAX << (end % 4 * 8)), Relaxed);
    }
}

#[cold]
#[track_caller]
fn out_of_bounds(index: usize, len: usize) -> ! {
    panic!("index {index} is out of bounds for a text of length {len}")
}

/// The length is spread over the whole word, so that no difference in content cancels it.
#[inline(always)]
fn seed(len: usize) -> u64 {
    (len as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

/// The [`content_hash`](Gc::content_hash) of a text that holds `string`.
#[inline]
pub(super) fn hash_of(string: &str) -> u64 {
    let (whole, rest) = string.as_bytes().as_chunks();
    let hash = whole.iter().copied().map(u64::from_le_bytes).fold(seed(string.len()), fold);
    let last = match (rest.first_chunk(), rest.last_chunk()) {
        // The two overlap, and agree where they do.
        (Some(&low), Some(&high)) => {
            let [low, high] = [low, high].map(u32::from_le_bytes).map(u64::from);
            low | high << ((rest.len() - 4) * 8)
        }
        _ if rest.is_empty() => return hash,
        _ => padded(rest).into(),
    };
    fold(hash, last)
}

impl PartialEq<str> for Gc<'_, Text> {
    #[inline]
    fn eq(&self, string: &str) -> bool {
        if self.len() != string.len() {
            return false;
        }
        let (content, (whole, rest)) = (self.content(), string.as_bytes().as_chunks());
        let mut pairs = content.iter().zip(whole);
        pairs.all(|(word, &four)| word.load(Relaxed) == u32::from_le_bytes(four))
            && (rest.is_empty() || content[whole.len()].load(Relaxed) == padded(rest))
    }
}

impl PartialEq<&str> for Gc<'_, Text> {
    #[inline]
    fn eq(&self, string: &&str) -> bool {
        *self == **string
    }
}

impl fmt::Display for Gc<'_, Text> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = Vec::with_capacity(self.content().len() * 4);
        bytes.extend(self.content().iter().flat_map(|word| word.load(Relaxed).to_le_bytes()));
        bytes.truncate(self.len());
        f.pad(&String::from_utf8_lossy(&bytes))
    }
}
