//! Sets of blocks, by number.

use std::ops::Range;

use gclab_timing::ByteSize;

const BITS: usize = u64::BITS as usize;

#[derive(Debug, Default)]
pub(super) struct BlockSet {
    cells: Vec<u64>,
    /// No cell before this has a member.
    lowest: usize,
}

impl BlockSet {
    pub(super) fn metadata_size(&self) -> ByteSize {
        ByteSize::of_vec(&self.cells)
    }

    pub(super) fn contains(&self, block: usize) -> bool {
        self.cells.get(block / BITS).is_some_and(|cell| cell >> (block % BITS) & 1 != 0)
    }

    pub(super) fn insert(&mut self, blocks: Range<usize>) {
        self.lowest = self.lowest.min(blocks.start / BITS);
        self.cells.resize(self.cells.len().max(blocks.end.div_ceil(BITS)), 0);
        let mut block = blocks.start;
        while block < blocks.end {
            let count = (BITS - block % BITS).min(blocks.end - block);
            self.cells[block / BITS] |= u64::MAX >> (BITS - count) << (block % BITS);
            block += count;
        }
    }

    pub(super) fn remove(&mut self, block: usize) {
        if let Some(cell) = self.cells.get_mut(block / BITS) {
            *cell &= !(1 << (block % BITS));
        }
    }

    /// Moves all of `other`'s members here.
    pub(super) fn take_from(&mut self, other: &mut BlockSet) {
        self.lowest = self.lowest.min(other.lowest);
        self.cells.resize(self.cells.len().max(other.cells.len()), 0);
        self.cells.iter_mut().zip(other.cells.drain(..)).for_each(|(cell, more)| *cell |= more);
    }

    pub(super) fn first(&mut self) -> Option<usize> {
        self.lowest += self.cells.iter().skip(self.lowest).take_while(|&&cell| cell == 0).count();
        Some(self.lowest * BITS + self.cells.get(self.lowest)?.trailing_zeros() as usize)
    }
}
