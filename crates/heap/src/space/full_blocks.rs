//! A summary of the marks, which lets a sweep leap over live memory.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Address, Holes, MarkBitmap, Span};

const BITS: usize = u64::BITS as usize;
const MOST_BLOCKS: usize = (1 << 30) / Holes::BLOCK.count();

/// The [blocks](Holes::BLOCK) that are known to have no free line. That stays true while marks are
/// only added, so any thread can find it out before the marking is over.
///
/// ```
/// use gclab_heap::{FullBlocks, Holes, MarkBitmap, Memory, Setup, Words};
///
/// let memory = Memory::reserve(Words(1 << 18), false)?;
/// let marks = MarkBitmap::new(&mut Setup::new(memory.clone(), Words(1 << 18)))?;
/// let live = memory.up_to(Holes::BLOCK * 3);
/// marks.set(live, true);
/// let full = FullBlocks::default();
/// full.survey(&marks, memory.span());
/// let mut holes = Holes::new(memory.span());
/// holes.restart_knowing(full.into());
/// assert_eq!(holes.take(&memory, &marks, Words(100)), Some(live.end));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct FullBlocks([AtomicU64; MOST_BLOCKS / BITS]);

impl Default for FullBlocks {
    fn default() -> FullBlocks {
        FullBlocks([const { AtomicU64::new(0) }; _])
    }
}

impl FullBlocks {
    /// Looks at each whole block of `span`.
    pub fn survey(&self, marks: &MarkBitmap, span: Span) {
        for block in span.chunks(Holes::BLOCK) {
            self.first_free_line(marks, block);
        }
    }

    /// The number of the first line within `part` of a block that has no marks. If that is all of
    /// the block and there is none, it notes the block.
    #[inline]
    pub(super) fn first_free_line(&self, marks: &MarkBitmap, part: Span) -> Option<usize> {
        let size = Holes::LINE.count();
        let mut lines = part.start.word_index().div_ceil(size)..part.end.word_index() / size;
        let line = lines.find(|&line| Holes::line_marks(marks, line) == 0);
        if line.is_none() && part.len() == Holes::BLOCK {
            let block = Holes::block_number(part.start);
            self.0[block / BITS].fetch_or(1 << (block % BITS), Relaxed);
        }
        line
    }

    /// The first address at or after `from` that is not in a block known to be full.
    #[inline]
    pub(super) fn skip(&self, from: Address) -> Address {
        let mut block = Holes::block_number(from);
        // No heap reaches into the last block, so this stops there at the latest.
        while let full @ 1.. =
            (self.0[block / BITS].load(Relaxed) >> (block % BITS)).trailing_ones()
        {
            block += full as usize;
        }
        from.max(Address::of_word(block * Holes::BLOCK.count()))
    }
}
