//! Finding a free run of any length in logarithmic time.
//!
//! Each block has a summary of its free runs, and each pair of neighbours a summary of theirs, and
//! so on up to one for the whole space. The search descends that tree.

use std::ops::Range;

use gclab_timing::ByteSize;

use super::Holes;
use crate::Words;

/// The free runs of some neighbouring blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Summary {
    /// The free words at the start, and those at the end.
    pub(super) prefix: Words,
    pub(super) suffix: Words,
    /// The longest hole.
    pub(super) longest: Words,
}

impl Summary {
    pub(super) const FREE_BLOCK: Summary =
        Summary { prefix: Holes::BLOCK, suffix: Holes::BLOCK, longest: Holes::BLOCK };

    /// The hole that crosses into `next`. A run that is shorter than a line is not worth finding.
    fn hole_into(self, next: Summary) -> Words {
        Some(self.suffix + next.prefix).filter(|&run| run >= Holes::LINE).unwrap_or(Words::ZERO)
    }

    /// The summary of both, where each covers `size` words.
    fn followed_by(self, next: Summary, size: Words) -> Summary {
        Summary {
            prefix: if self.prefix == size { size + next.prefix } else { self.prefix },
            suffix: if next.suffix == size { size + self.suffix } else { next.suffix },
            longest: self.longest.max(next.longest).max(self.hole_into(next)),
        }
    }
}

/// A summary for each block, which is empty until it is set.
#[derive(Debug, Default)]
pub(super) struct SummaryTree {
    /// The blocks' summaries, then those of pairs of them, and so on. The last level has one.
    levels: Vec<Vec<Summary>>,
}

impl SummaryTree {
    pub(super) fn metadata_size(&self) -> ByteSize {
        self.levels.iter().map(ByteSize::of_vec).sum()
    }

    /// The blocks up to the last that has been set.
    pub(super) fn len(&self) -> usize {
        self.levels.first().map_or(0, Vec::len)
    }

    pub(super) fn get(&self, block: usize) -> Summary {
        self.node(0, block)
    }

    fn node(&self, level: usize, index: usize) -> Summary {
        self.levels.get(level).and_then(|nodes| nodes.get(index)).copied().unwrap_or_default()
    }

    /// Sets a block's summary. The next search must follow an [`update`](Self::update) that covers it.
    pub(super) fn set(&mut self, block: usize, summary: Summary) {
        if self.levels.is_empty() {
            self.levels.push(Vec::new());
        }
        let blocks = &mut self.levels[0];
        if blocks.len() <= block {
            blocks.resize(block + 1, Summary::default());
        }
        blocks[block] = summary;
    }

    /// Forgets all but the first `len` blocks.
    pub(super) fn truncate(&mut self, len: usize) {
        if len < self.len() {
            self.levels[0].truncate(len);
            self.update(len.saturating_sub(1)..len);
        }
    }

    /// Works out the summaries above those of some blocks again.
    pub(super) fn update(&mut self, mut nodes: Range<usize>) {
        let mut level = 0;
        while let Some(below @ 2..) = self.levels.get(level).map(Vec::len) {
            if self.levels.len() == level + 1 {
                self.levels.push(Vec::new());
            }
            let (lower, upper) = self.levels.split_at_mut(level + 1);
            let (children, parents) = (&lower[level], &mut upper[0]);
            // Nodes that are new may cover blocks that were set long ago.
            nodes = (nodes.start / 2).min(parents.len())..nodes.end.min(below).div_ceil(2);
            parents.resize(below.div_ceil(2), Summary::default());
            for index in nodes.clone() {
                let right = children.get(2 * index + 1).copied().unwrap_or_default();
                parents[index] = children[2 * index].followed_by(right, size_at(level));
            }
            level += 1;
        }
        self.levels.truncate(level + 1);
    }

    /// The block in which the lowest hole of at least `need` words starts.
    pub(super) fn first_fit(&self, need: Words) -> Option<usize> {
        let top = self.levels.len().checked_sub(1)?;
        if self.node(top, 0).longest < need {
            return None;
        }
        let mut index = 0;
        for level in (0..top).rev() {
            let (left, right) = (self.node(level, 2 * index), self.node(level, 2 * index + 1));
            index *= 2;
            if left.longest < need {
                index += 1;
                if left.hole_into(right) >= need {
                    let start = (index << level) * Holes::BLOCK.count() - left.suffix.count();
                    return Some(start / Holes::BLOCK.count());
                }
            }
        }
        Some(index)
    }
}

/// The words that a node of `level` covers.
fn size_at(level: usize) -> Words {
    Holes::BLOCK * (1 << level)
}
