//! The first word of every object.

use crate::Words;

/// An object's first word: enough to size and scan the object without looking up its type.
///
/// | Bits | Meaning |
/// |---|---|
/// | 0 | always set, which tells a header from a forwarding pointer |
/// | 1 | an array: the next word is its length |
/// | 2 | the array's elements are slots |
/// | 3 | [watched](Header::is_watched) by the write barrier |
/// | 4-7 | the [collector's own](Header::collector_bits) |
/// | 8-13 | a record's size in words, or the size of an array's elements in bytes |
/// | 14-19 | how many of a record's fields are slots; they come first |
/// | 20-31 | the type's number |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header(pub u32);

impl Header {
    pub(crate) const PRESENT: u32 = 1;
    const ARRAY: u32 = 1 << 1;
    const SLOT_ELEMENTS: u32 = 1 << 2;
    pub(crate) const WATCHED: u32 = 1 << 3;
    const COLLECTOR_SHIFT: u32 = 4;
    const COLLECTOR: u32 = 0xf << Header::COLLECTOR_SHIFT;
    const SIZE_SHIFT: u32 = 8;
    const SLOTS_SHIFT: u32 = 14;
    const TYPE_SHIFT: u32 = 20;

    /// The size of the largest record, header included.
    pub const MAX_RECORD: Words = Words(63);
    /// The header and length words that precede an array's elements.
    pub const ARRAY_PREFIX: Words = Words(2);
    pub(crate) const MAX_TYPES: usize = 1 << (32 - Header::TYPE_SHIFT);

    pub(crate) fn record(type_number: u32, size: Words, slots: Words) -> Header {
        let layout = size.0 << Header::SIZE_SHIFT | slots.0 << Header::SLOTS_SHIFT;
        Header(Header::PRESENT | layout | type_number << Header::TYPE_SHIFT)
    }

    pub(crate) fn array(type_number: u32, element_bytes: u32, of_slots: bool) -> Header {
        let elements =
            element_bytes << Header::SIZE_SHIFT | if of_slots { Header::SLOT_ELEMENTS } else { 0 };
        Header(Header::PRESENT | Header::ARRAY | elements | type_number << Header::TYPE_SHIFT)
    }

    /// Whether the word is a header at all, and not a forwarding pointer or poison.
    #[inline]
    pub(crate) const fn is_present(self) -> bool {
        self.0 & Header::PRESENT != 0
    }

    /// Whether the object is an array.
    #[inline]
    pub const fn is_array(self) -> bool {
        self.0 & Header::ARRAY != 0
    }

    #[inline]
    pub(crate) const fn has_slot_elements(self) -> bool {
        self.0 & Header::SLOT_ELEMENTS != 0
    }

    /// The size of `len` of this array's elements. It wraps if no heap could hold them.
    #[inline]
    pub(crate) const fn size_of_elements(self, len: u32) -> Words {
        let element_bytes = self.0 >> Header::SIZE_SHIFT & Header::MAX_RECORD.0;
        Words::holding(len.wrapping_mul(element_bytes))
    }

    #[inline]
    pub(crate) const fn record_size(self) -> Words {
        Words(self.0 >> Header::SIZE_SHIFT & Header::MAX_RECORD.0)
    }

    #[inline]
    pub(crate) const fn record_slots(self) -> Words {
        Words(self.0 >> Header::SLOTS_SHIFT & Header::MAX_RECORD.0)
    }

    pub(crate) const fn type_number(self) -> usize {
        (self.0 >> Header::TYPE_SHIFT) as usize
    }

    /// Whether a store into the object calls the collector's [`Barrier`](crate::Barrier).
    #[inline]
    pub const fn is_watched(self) -> bool {
        self.0 & Header::WATCHED != 0
    }

    /// The same header, watched.
    #[inline]
    pub const fn watched(self) -> Header {
        Header(self.0 | Header::WATCHED)
    }

    /// The same header, not watched.
    #[inline]
    pub const fn unwatched(self) -> Header {
        Header(self.0 & !Header::WATCHED)
    }

    /// Four bits for the collector to use, for an age or a count. They are zero in a new object.
    #[inline]
    pub const fn collector_bits(self) -> u32 {
        (self.0 & Header::COLLECTOR) >> Header::COLLECTOR_SHIFT
    }

    /// The same header with the low four of `bits` as the collector's.
    #[inline]
    pub const fn with_collector_bits(self, bits: u32) -> Header {
        Header(self.0 & !Header::COLLECTOR | bits << Header::COLLECTOR_SHIFT & Header::COLLECTOR)
    }

    /// The header as it was at allocation, which identifies the type.
    #[inline]
    pub(crate) const fn pristine(self) -> Header {
        Header(self.0 & !(Header::COLLECTOR | Header::WATCHED))
    }
}
