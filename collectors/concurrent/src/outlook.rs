//! How much free memory the sweep has yet to find, estimated from a sample of the marks.

use gclab_heap::timing::ByteSize;
use gclab_heap::{Address, Holes, MarkBitmap, Span, Words};

/// Enough for a few percent of error, and few enough to read in a pause.
const SAMPLES: usize = 512;
/// When free lines hold less than this share of the free memory, the crumbs are needed too.
const LINES_SUFFICE: f64 = 0.7;

pub(crate) struct Outlook {
    /// The words that each sample stands for.
    stride: Words,
    /// The usable words from each sample's start up to `end`, and a final zero.
    ahead: Vec<Words>,
    /// Everything from here up is free.
    end: Address,
    needs_crumbs: bool,
}

impl Outlook {
    pub(crate) fn survey(marks: &MarkBitmap, holes: &Holes) -> Outlook {
        let end = holes.used().end.min(holes.space().end);
        let cells = end.word_index() / MarkBitmap::CELL.count();
        // Odd, so that it does not fall in step with objects whose size is a power of two.
        let step = (cells / SAMPLES) | 1;
        let samples: Vec<u64> = (step / 2..cells).step_by(step).map(|it| marks.cell(it)).collect();

        let in_all: fn(&u64) -> u32 = |cell| cell.count_zeros();
        let in_lines: fn(&u64) -> u32 =
            |cell| Holes::LINE.0 * (u32::from(*cell as u32 == 0) + u32::from(cell >> 32 == 0));
        let untouched = f64::from((holes.space().end - end).0) / step as f64;
        let total = |free| untouched + f64::from(samples.iter().map(free).sum::<u32>());
        let needs_crumbs = total(in_lines) < LINES_SUFFICE * total(in_all);

        let usable = if needs_crumbs { in_all } else { in_lines };
        let mut ahead = vec![Words::ZERO; samples.len() + 1];
        for (index, cell) in samples.iter().enumerate().rev() {
            ahead[index] = ahead[index + 1] + Words(usable(cell) * step as u32);
        }
        Outlook { stride: MarkBitmap::CELL * step as u32, ahead, end, needs_crumbs }
    }

    pub(crate) fn metadata_size(&self) -> ByteSize {
        ByteSize::of_vec(&self.ahead)
    }

    pub(crate) fn needs_crumbs(&self) -> bool {
        self.needs_crumbs
    }

    /// The usable words of `unswept`, which reaches to the end of the space.
    pub(crate) fn free_in(&self, unswept: Span) -> Words {
        let passed = unswept.start.word_index().div_ceil(self.stride.count());
        let sampled = self.ahead.get(passed).copied().unwrap_or(Words::ZERO);
        sampled + Span::between(unswept.start.max(self.end), unswept.end).len()
    }
}
