//! The arrays and small records that the program allocates, and the count of their bytes.

use gclab::{Any, Array, Bytes, Gc, Int, Mutator, OutOfMemory, Value};

use crate::{Checksum, Random};

pub(super) const WORD_BYTES: u32 = 4;
/// An array's header and its length.
const ARRAY_PREFIX_BYTES: u32 = 2 * WORD_BYTES;
pub(super) const STAMP_BYTES: u32 = 2 * WORD_BYTES;

gclab::record! {
    /// The smallest object that can be checked. Roots and stores refer to these.
    pub(super) struct Stamp { value: u32 }
}

/// What every part of the program updates.
pub(super) struct State {
    pub(super) random: Random,
    pub(super) sum: Checksum,
    /// The bytes so far. The heap's own figure would count other threads, and can be reset.
    pub(super) allocated: u64,
}

impl State {
    pub(super) fn count(&mut self, bytes: u32) {
        self.allocated += u64::from(bytes);
    }

    pub(super) fn stamp<'m>(&mut self, m: &'m mut Mutator) -> Result<Gc<'m, Stamp>, OutOfMemory> {
        self.count(STAMP_BYTES);
        Stamp::new(m, self.random.draw())
    }
}

/// The size of an array of `len` references.
pub(super) fn reference_array_bytes(len: usize) -> u32 {
    ARRAY_PREFIX_BYTES + WORD_BYTES * len as u32
}

/// An array that is yet to be allocated.
#[derive(Clone, Copy)]
pub(super) struct ArrayLayout {
    /// Its whole size: a multiple of a word, with room for an element.
    pub(super) bytes: u32,
    /// Whether its elements are slots, which a collector must scan. If not, they are bytes.
    pub(super) has_slots: bool,
}

impl ArrayLayout {
    #[inline]
    pub(super) fn allocate<'m>(
        self,
        m: &'m mut Mutator,
        state: &mut State,
    ) -> Result<Value<'m>, OutOfMemory> {
        state.count(self.bytes);
        // Any filling will do that differs between neighbours, and this one needs no draw.
        let fill = (state.allocated / u64::from(WORD_BYTES)) as u8;
        let room = self.bytes - ARRAY_PREFIX_BYTES;
        Ok(if self.has_slots {
            let len = (room / WORD_BYTES) as usize;
            Array::<Any>::new(m, len, Int::from(i16::from(fill)))?.as_value()
        } else {
            Bytes::new(m, room as usize, fill)?.as_value()
        })
    }
}

/// The length and the first element of an array from an [`ArrayLayout`], as one number.
pub(super) fn digest_array(array: Value) -> Option<u32> {
    if let Some(bytes) = array.cast::<Bytes>() {
        return Some(bytes.len() as u32 + u32::from(bytes.get(0)));
    }
    let slots = array.cast::<Array<Any>>()?;
    Some(slots.len() as u32 + slots.get(0).as_int()?.cast_unsigned())
}
