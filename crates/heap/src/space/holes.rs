//! Lazy sweeping: finding the next holes in the marks when a mutator needs them.

use std::sync::Arc;

use gclab_timing::ByteSize;

use crate::{Address, FreeLists, FullBlocks, MarkBitmap, Memory, Request, Span, Words};

/// A refill that has found something ends once it has swept this many times what it wants.
const PATIENCE: u32 = 8;

/// The free memory that a marking has left, as a mark-region collector hands it out. A *hole* is a
/// run of unmarked words that holds a whole line.
///
/// New objects are not marked, so the sweep passes over the heap only once between two markings,
/// lowest address first.
///
/// ```
/// use gclab_heap::{Holes, MarkBitmap, Memory, Request, Setup, Span, Words};
///
/// let memory = Memory::reserve(Words(1 << 18), false)?;
/// let marks = MarkBitmap::new(&mut Setup::new(memory.clone(), Words(1 << 18)))?;
/// let live = Span::new(Memory::START, Words(10));
/// marks.set(live, true);
/// let mut holes = Holes::new(memory.span());
/// assert_eq!(holes.take(&memory, &marks, Words(100)), Some(live.end));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Holes {
    space: Span,
    /// Where the sweep has got to.
    cursor: Address,
    /// Holes that were too short for the request that found them.
    skipped: FreeLists,
    /// How much of that was skipped for large objects, and so is likely to suit others.
    passed_over: Words,
    /// Nothing from here up is marked or handed out.
    frontier: Address,
    ran_out: bool,
    /// Whether every unmarked run counts as a hole in this cycle.
    crumbs: bool,
    full_blocks: Arc<FullBlocks>,
}

impl Holes {
    /// The size of a line: 128 bytes.
    pub const LINE: Words = Words(32);

    /// The size of a block: 32 KiB.
    pub const BLOCK: Words = Words(8 << 10);

    /// The marks of the `index`th line, the lowest word in the lowest bit.
    #[inline]
    pub fn line_marks(marks: &MarkBitmap, index: usize) -> u32 {
        (marks.cell(index / 2) >> (index % 2 * Holes::LINE.count())) as u32
    }

    /// The number of the block that holds `address`.
    #[inline]
    pub fn block_number(address: Address) -> usize {
        address.word_index() / Holes::BLOCK.count()
    }

    /// The holes of an empty `space`.
    pub fn new(space: Span) -> Holes {
        let (cursor, frontier, skipped) = (space.start, space.start, FreeLists::default());
        Holes {
            space,
            cursor,
            skipped,
            frontier,
            passed_over: Words::ZERO,
            ran_out: false,
            crumbs: false,
            full_blocks: Arc::default(),
        }
    }

    /// The memory that this has allocated for itself.
    pub fn metadata_size(&self) -> ByteSize {
        ByteSize(size_of::<FullBlocks>() as u64)
    }

    /// Where holes are looked for.
    pub fn space(&self) -> Span {
        self.space
    }

    /// The part of the space that the sweep has yet to pass.
    pub fn unswept(&self) -> Span {
        Span::between(self.cursor, self.space.end)
    }

    /// The part of that which lies above all objects, once the sweep has got there.
    pub fn untouched(&self) -> Span {
        if self.cursor < self.frontier { Span::EMPTY } else { self.unswept() }
    }

    /// The free memory that the sweep has passed in search of room for large objects.
    pub fn passed_over(&self) -> Words {
        self.passed_over
    }

    /// The span that holds all objects and marks.
    pub fn used(&self) -> Span {
        Span { end: self.frontier, ..self.space }
    }

    /// Whether a request for a small object has failed in this cycle.
    pub fn ran_out(&self) -> bool {
        self.ran_out
    }

    /// Starts a new cycle, after marking.
    pub fn restart(&mut self) {
        self.restart_knowing(Arc::default());
    }

    /// The same, given some of the blocks that the new marks have filled.
    pub fn restart_knowing(&mut self, full_blocks: Arc<FullBlocks>) {
        self.full_blocks = full_blocks;
        self.restart_with_more_marks();
    }

    /// The same after a marking that unmarked nothing, so that full blocks need no second look.
    pub fn restart_with_more_marks(&mut self) {
        (self.cursor, self.ran_out, self.crumbs) = (self.space.start, false, false);
        self.skipped.clear();
        self.passed_over = Words::ZERO;
    }

    /// Also hands out the runs that hold no whole line, until the next restart. That is slower to
    /// allocate in, but wastes less of a fragmented heap.
    pub fn use_crumbs(&mut self) {
        self.crumbs = true;
    }

    /// Notes that a collection has left nothing from `end` up.
    pub fn retreat(&mut self, end: Address) {
        self.frontier = end;
    }

    /// Marks all that a compaction has left below `end`, frees the rest, and restarts.
    pub fn after_compaction(&mut self, memory: &Memory, marks: &MarkBitmap, end: Address) {
        let used = self.used();
        marks.clear(used);
        marks.fill(Span { end, ..used });
        memory.free(Span { start: end, ..used });
        self.retreat(end);
        self.restart();
        self.full_blocks.survey(marks, self.used());
    }

    /// Notes that memory up to `end` is in use.
    pub fn advance(&mut self, end: Address) {
        self.frontier = self.frontier.max(end);
    }

    /// Moves the end of the space, and restarts on the same marks. Only before anything has been
    /// handed out in this cycle. Gives the words that the space lost and that hold no object.
    pub fn set_end(&mut self, end: Address) -> Span {
        self.restart_with_more_marks();
        Span::between(end.max(self.frontier), std::mem::replace(&mut self.space.end, end))
    }

    /// Adds holes to `runs`, as [`Collector::refill`](crate::Collector::refill) does.
    pub fn refill(
        &mut self,
        memory: &Memory,
        marks: &MarkBitmap,
        request: Request,
        runs: &mut Vec<Span>,
    ) {
        let mut found = self.skipped.refill(memory, request, runs);
        self.passed_over = self.passed_over.saturating_sub(found);
        let (within_reach, _) =
            self.unswept().split(Words(request.want.0.saturating_mul(PATIENCE)));
        while found < request.want {
            let until = if runs.is_empty() { self.space.end } else { within_reach.end };
            let rest = Request::new(request.need, request.want - found);
            let Some(hole) = self.sweep(memory, marks, rest, until) else { break };
            found += hole.len();
            runs.push(hole);
        }
        self.ran_out |= runs.is_empty();
    }

    /// Room for one large object.
    pub fn take(&mut self, memory: &Memory, marks: &MarkBitmap, size: Words) -> Option<Address> {
        let skipped = self.skipped.take_any(memory, size);
        self.passed_over = self.passed_over.saturating_sub(skipped.map_or(Words::ZERO, Span::len));
        let swept = || self.sweep(memory, marks, Request::exactly(size), self.space.end);
        Some(skipped.or_else(swept)?.start)
    }

    /// Sweeps on to the next hole that meets the need and starts before `until`.
    #[inline]
    fn sweep(
        &mut self,
        memory: &Memory,
        marks: &MarkBitmap,
        request: Request,
        until: Address,
    ) -> Option<Span> {
        loop {
            let hole = self.next_hole(marks, request.want.max(Holes::LINE * 2), until)?;
            self.cursor = hole.end;
            memory.free(hole.overlap(self.used()));
            self.advance(hole.end);
            if hole.len() >= request.need {
                return Some(hole);
            }
            if request.need > Request::MAX_NEED && hole.len() >= Holes::LINE {
                self.passed_over += hole.len();
            }
            self.skipped.add(memory, hole);
        }
    }

    /// The next hole, cut down to `longest`.
    #[inline]
    fn next_hole(&mut self, marks: &MarkBitmap, longest: Words, until: Address) -> Option<Span> {
        let ahead = Span::between(self.cursor, until);
        let start = match self.crumbs {
            true => Some(marks.next_unmarked(ahead)),
            false => self.next_free_line(marks, ahead),
        };
        let Some(start) = start.filter(|&start| start < until) else {
            // A line that reaches past `until` has not been looked at.
            if until == self.space.end {
                self.cursor = until;
            }
            return None;
        };
        let (most, _) = Span { start, ..self.space }.split(longest);
        Some(Span { start, end: marks.next_marked(most) })
    }

    /// The first free line of `rest`, with the free words before it.
    #[inline]
    fn next_free_line(&self, marks: &MarkBitmap, mut rest: Span) -> Option<Address> {
        loop {
            rest = Span::between(self.full_blocks.skip(rest.start), rest.end);
            let block = rest.chunks(Holes::BLOCK).next()?;
            if let Some(line) = self.full_blocks.first_free_line(marks, block) {
                let free_before = Words(Holes::line_marks(marks, line - 1).leading_zeros());
                let start = Address::of_word(line * Holes::LINE.count()) - free_before;
                return Some(start.max(self.cursor));
            }
            rest.start = block.end;
        }
    }
}
