//! Reading the holes of a block from the marks.

use super::Holes;
use super::summaries::Summary;
use crate::{Address, MarkBitmap, Span, Words};

/// A block can have a thousand runs that are shorter than a line. So many stand for them all.
const RUNS_SAMPLED: usize = 16;

/// What a collector counts as a hole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Granularity {
    /// A run of unmarked words that holds a whole line.
    #[default]
    Lines,
    /// Any run of unmarked words. That is slower to allocate in, but wastes less of a fragmented heap.
    Words,
}

impl Granularity {
    /// The first hole of `rest`, which lies in one block. A run at either end of `rest` counts
    /// however short it is, since it may go on outside.
    #[inline]
    pub(super) fn first_hole(self, marks: &MarkBitmap, rest: Span) -> Option<Span> {
        let start = match self {
            _ if rest.is_empty() => return None,
            Granularity::Lines if marks.is_marked(rest.start) => after_last_mark(marks, rest),
            _ => marks.next_unmarked(rest),
        };
        let end = marks.next_marked(Span { start, ..rest });
        (start < end).then_some(Span { start, end })
    }
}

/// The word after the last mark before the first free line of `rest`, or before its end.
#[inline]
fn after_last_mark(marks: &MarkBitmap, rest: Span) -> Address {
    let size = Holes::LINE.count();
    let mut lines = rest.start.word_index() / size + 1..rest.end.word_index().div_ceil(size);
    let end = lines.end;
    let line = lines.find(|&line| Holes::line_marks(marks, line) == 0).unwrap_or(end);
    let free_before = Words(Holes::line_marks(marks, line - 1).leading_zeros());
    (Address::of_word(line * size) - free_before).min(rest.end)
}

/// The summary of `part` of a block, as if the rest of the block were marked. It never promises
/// more than there is.
pub(super) fn summarise(marks: &MarkBitmap, part: Span, granularity: Granularity) -> Summary {
    let is_boundary = |at: Address| at.word_index().is_multiple_of(Holes::BLOCK.count());
    let (mut summary, mut rest) = (Summary::default(), part);
    while let Some(hole) = Granularity::Lines.first_hole(marks, rest) {
        if is_boundary(hole.start) {
            summary.prefix = hole.len();
        }
        if is_boundary(hole.end) {
            summary.suffix = hole.len();
        }
        if hole.len() >= Holes::LINE {
            summary.longest = summary.longest.max(hole.len());
        }
        rest.start = hole.end;
    }
    if granularity == Granularity::Words && summary.longest == Words::ZERO {
        let first_runs = marks.unmarked_runs(part).take(RUNS_SAMPLED);
        summary.longest = first_runs.map(Span::len).max().unwrap_or_default();
    }
    summary
}

/// What the marks say about the holes of some blocks. Any thread can work it out, and
/// [`Holes::absorb`] then saves a mutator the trouble.
///
/// ```
/// use gclab_heap::{Granularity, Holes, MarkBitmap, Memory, Setup, Span, Survey, Words};
///
/// let memory = Memory::reserve(Words(1 << 18), false)?;
/// let marks = MarkBitmap::new(&mut Setup::new(memory.clone(), Words(1 << 18)))?;
/// let blocks = memory.up_to(Holes::BLOCK * 2);
/// marks.set(Span::new(blocks.start, Words(10)), true);
/// let survey = Survey::of(&marks, blocks, Granularity::Lines);
/// assert_eq!(survey.free, blocks.len() - Words(10));
/// assert_eq!(survey.free - survey.in_free_lines, Holes::LINE - Words(10));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Survey {
    pub(super) span: Span,
    pub(super) summaries: Vec<Summary>,
    /// The unmarked words.
    pub free: Words,
    /// Those of them in lines with no mark.
    pub in_free_lines: Words,
}

impl Survey {
    /// Surveys the blocks of `span`, once its marking is complete.
    pub fn of(marks: &MarkBitmap, span: Span, granularity: Granularity) -> Survey {
        let mut survey =
            Survey { span, summaries: Vec::new(), free: Words::ZERO, in_free_lines: Words::ZERO };
        for block in span.chunks(Holes::BLOCK) {
            let summary = *survey.summaries.push_mut(summarise(marks, block, granularity));
            let (free, in_free_lines) = match summary {
                Summary::FREE_BLOCK => (block.len(), block.len()),
                _ => count_free(marks, block),
            };
            survey.free += free;
            survey.in_free_lines += in_free_lines;
        }
        survey
    }
}

fn count_free(marks: &MarkBitmap, block: Span) -> (Words, Words) {
    let size = Holes::LINE.count();
    let lines = block.start.word_index().div_ceil(size)..block.end.word_index() / size;
    let free_lines = lines.filter(|&line| Holes::line_marks(marks, line) == 0).count();
    (block.len().saturating_sub(marks.count(block)), Holes::LINE * free_lines as u32)
}
