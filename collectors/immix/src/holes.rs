//! Lazy sweeping: finding the next holes in the marks when a mutator needs them.

use gclab_heap::{Address, FreeLists, MarkBitmap, Memory, Request, Span, Words};

use crate::LINE;

/// The marks of the `index`th line, the lowest word in the lowest bit.
#[inline]
pub(crate) fn line_marks(marks: &MarkBitmap, index: usize) -> u32 {
    (marks.cell(index / 2) >> (index % 2 * LINE.count())) as u32
}

/// The free memory of one cycle between collections. New objects are not marked, so the sweep
/// passes over the heap only once in a cycle, lowest address first.
pub(crate) struct Holes {
    space: Span,
    /// Where the sweep has got to.
    cursor: Address,
    /// Holes that were too short for the request that found them.
    skipped: FreeLists,
    /// Nothing from here up is marked or handed out.
    frontier: Address,
    ran_out: bool,
}

impl Holes {
    pub(crate) fn new(space: Span) -> Holes {
        let (cursor, frontier) = (space.start, space.start);
        Holes { space, cursor, skipped: FreeLists::default(), frontier, ran_out: false }
    }

    pub(crate) fn space(&self) -> Span {
        self.space
    }

    /// The span that holds all objects and marks.
    pub(crate) fn used(&self) -> Span {
        Span { end: self.frontier, ..self.space }
    }

    /// Whether a request for a small object has failed in this cycle.
    pub(crate) fn ran_out(&self) -> bool {
        self.ran_out
    }

    /// Starts a new cycle, after marking.
    pub(crate) fn restart(&mut self) {
        (self.cursor, self.ran_out) = (self.space.start, false);
        self.skipped.clear();
    }

    /// Notes that a collection has left nothing from `end` up.
    pub(crate) fn retreat(&mut self, end: Address) {
        self.frontier = end;
    }

    /// Notes that memory up to `end` is in use.
    pub(crate) fn advance(&mut self, end: Address) {
        self.frontier = self.frontier.max(end);
    }

    /// Moves the end of the space, but not below any object, and sweeps up to the new end. Only
    /// before anything has been handed out in this cycle. Gives the words that the space lost.
    pub(crate) fn set_end(&mut self, end: Address) -> Span {
        self.restart();
        let end = end.max(self.frontier);
        Span::between(end, std::mem::replace(&mut self.space.end, end))
    }

    pub(crate) fn refill(
        &mut self,
        memory: &Memory,
        marks: &MarkBitmap,
        request: Request,
        runs: &mut Vec<Span>,
    ) {
        let mut found = self.skipped.refill(memory, request, runs);
        while found < request.want
            && let Some(hole) =
                self.sweep(memory, marks, Request::new(request.need, request.want - found))
        {
            found += hole.len();
            runs.push(hole);
        }
        self.ran_out |= runs.is_empty();
    }

    /// Room for one large object.
    pub(crate) fn take(
        &mut self,
        memory: &Memory,
        marks: &MarkBitmap,
        size: Words,
    ) -> Option<Address> {
        let skipped = self.skipped.take_any(memory, size);
        Some(skipped.or_else(|| self.sweep(memory, marks, Request::exactly(size)))?.start)
    }

    /// Sweeps on to the next hole that meets the need.
    #[inline]
    fn sweep(&mut self, memory: &Memory, marks: &MarkBitmap, request: Request) -> Option<Span> {
        loop {
            let hole = self.next_hole(marks, request.want.max(LINE * 2))?;
            self.cursor = hole.end;
            memory.free(hole.overlap(self.used()));
            self.advance(hole.end);
            if hole.len() >= request.need {
                return Some(hole);
            }
            self.skipped.add(memory, hole);
        }
    }

    /// The next free line, with the free words on either side of it, up to `longest` in all.
    #[inline]
    fn next_hole(&mut self, marks: &MarkBitmap, longest: Words) -> Option<Span> {
        let mut lines = self.cursor.word_index().div_ceil(LINE.count())
            ..self.space.end.word_index() / LINE.count();
        let Some(line) = lines.find(|&line| line_marks(marks, line) == 0) else {
            self.cursor = self.space.end;
            return None;
        };
        let free_before = Words(line_marks(marks, line - 1).leading_zeros());
        let start = (Address::of_word(line * LINE.count()) - free_before).max(self.cursor);
        let (most, _) = Span { start, ..self.space }.split(longest);
        Some(Span { start, end: marks.next_marked(most) })
    }
}
