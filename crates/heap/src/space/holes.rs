//! Lazy sweeping: finding holes in the marks when a mutator needs them.
//!
//! A request goes to the lowest block that has a hole for it, which the `summaries` find. That
//! block is swept as far as the hole, and any shorter holes on the way go on free lists. New objects
//! are not marked, so each block remembers how far it has been swept since the last marking.
//!
//! A marking makes summaries *stale*, and they are surveyed again as the search comes to them. A stale
//! summary never promises too much: what was free and has not been swept is still free.

use std::ops::Range;

use gclab_timing::ByteSize;

use super::block_set::BlockSet;
use super::summaries::{Summary, SummaryTree};
use super::survey::{Granularity, Survey, summarise};
use crate::{Address, FreeLists, MarkBitmap, Memory, Request, Span, Words};

/// The stale blocks that are surveyed together.
const SURVEYED_TOGETHER: usize = 16;
/// A refill that has found something ends once it has looked at this many times what it wants.
const PATIENCE: usize = 8;

/// The free memory that a marking has left, as a mark-region collector hands it out. A *hole* is a
/// run of unmarked words that holds a whole line.
///
/// ```
/// use gclab_heap::{Holes, MarkBitmap, Memory, Request, Setup, Span, Words};
///
/// let memory = Memory::reserve(Words(1 << 18), false)?;
/// let marks = MarkBitmap::new(&mut Setup::new(memory.clone(), Words(1 << 18)))?;
/// let mut holes = Holes::new(memory.span());
/// let live = Span::new(holes.take(&memory, &marks, Words(10)).unwrap(), Words(10));
/// holes.take(&memory, &marks, Words(5000));
/// marks.set(live, true);
/// holes.restart();
/// assert_eq!(holes.take(&memory, &marks, Words(100)), Some(live.end));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Holes {
    space: Span,
    /// Nothing from here up is marked or handed out.
    frontier: Address,
    /// The end of the highest hole that has been handed out since the restart.
    reached: Address,
    /// The unswept part of each block.
    summaries: SummaryTree,
    /// The words at the start of each block that have been swept.
    swept: Vec<u16>,
    touched: BlockSet,
    stale: BlockSet,
    /// Holes that were too short for the request that found them.
    skipped: FreeLists,
    granularity: Granularity,
    /// The most blocks of marks that one request reads in search of its first hole.
    search_limit: usize,
    refused: Option<Words>,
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
        let mut holes = Holes {
            space,
            frontier: space.start,
            reached: space.start,
            summaries: SummaryTree::default(),
            swept: Vec::new(),
            touched: BlockSet::default(),
            stale: BlockSet::default(),
            skipped: FreeLists::default(),
            granularity: Granularity::Lines,
            search_limit: usize::MAX,
            refused: None,
        };
        holes.stale.insert(blocks_of(space));
        holes
    }

    /// The memory that this has allocated for itself.
    pub fn metadata_size(&self) -> ByteSize {
        let sets = self.touched.metadata_size() + self.stale.metadata_size();
        let swept = ByteSize::of_vec(&self.swept);
        self.summaries.metadata_size() + swept + sets + self.skipped.metadata_size()
    }

    /// Where holes are looked for.
    pub fn space(&self) -> Span {
        self.space
    }

    /// The span that holds all objects and marks. It can end above a space that has shrunk.
    pub fn used(&self) -> Span {
        Span { end: self.frontier, ..self.space }
    }

    /// The part of the space above that.
    pub fn untouched(&self) -> Span {
        Span::between(self.frontier, self.space.end)
    }

    /// Whether the sweep has got as far as the [untouched](Holes::untouched) part.
    pub fn is_at_frontier(&self) -> bool {
        self.reached >= self.frontier
    }

    /// The size of the last request that found no hole, since the last restart or change of size.
    pub fn refused(&self) -> Option<Words> {
        self.refused
    }

    /// What counts as a hole.
    pub fn granularity(&self) -> Granularity {
        self.granularity
    }

    /// Changes that, just before a [restart](Holes::restart).
    pub fn set_granularity(&mut self, granularity: Granularity) {
        self.granularity = granularity;
    }

    /// Bounds the time of a request: it settles for a higher hole, or for none, rather than read the
    /// marks of more than `size` words of the heap.
    pub fn limit_search(&mut self, size: Option<Words>) {
        self.search_limit = size.map_or(usize::MAX, |size| size.count() / Holes::BLOCK.count());
    }

    /// Starts a new cycle, after marking.
    pub fn restart(&mut self) {
        self.stale.insert(blocks_of(self.used()));
        self.restart_with_more_marks();
    }

    /// The same after a marking that marked only new objects, so that the blocks which have not been
    /// swept need no second look.
    pub fn restart_with_more_marks(&mut self) {
        self.stale.take_from(&mut self.touched);
        self.swept.clear();
        self.skipped.clear();
        (self.reached, self.refused) = (self.space.start, None);
    }

    /// Notes that a collection has left nothing from `end` up.
    pub fn retreat(&mut self, end: Address) {
        self.stale.insert(blocks_of(Span::between(end, self.frontier)));
        self.frontier = end;
    }

    /// Keeps a free block from the mutators, right after a marking, by marking it.
    pub fn withhold(&mut self, marks: &MarkBitmap, block: Span) {
        marks.fill(block);
        self.frontier = self.frontier.max(block.end);
        let number = Holes::block_number(block.start);
        self.summaries.set(number, Summary::default());
        self.summaries.update(number..number + 1);
    }

    /// Marks all that a compaction has left below `end`, frees the rest, and restarts.
    pub fn after_compaction(&mut self, memory: &Memory, marks: &MarkBitmap, end: Address) {
        let used = self.used();
        marks.clear(used);
        marks.fill(Span { end, ..used });
        memory.free(Span { start: end, ..used });
        let search_limit = self.search_limit;
        *self = Holes { frontier: end, search_limit, ..Holes::new(self.space) };
    }

    /// Moves the end of the space: up at any time, and down only before anything has been handed
    /// out in this cycle. Gives the words that the space lost and that hold no object.
    pub fn set_end(&mut self, end: Address) -> Span {
        let old_end = std::mem::replace(&mut self.space.end, end);
        self.summaries.truncate(if end < old_end { Holes::block_number(end) } else { usize::MAX });
        let changed = Span { start: end.min(old_end) - Words(1), end };
        self.stale.insert(blocks_of(changed));
        self.refused = None;
        Span::between(end.max(self.frontier), old_end)
    }

    /// Takes in a survey of the marks that the last [restart](Holes::restart) was for.
    pub fn absorb(&mut self, survey: &Survey) {
        let blocks = blocks_of(survey.span);
        for (block, (part, &summary)) in
            blocks.clone().zip(survey.span.chunks(Holes::BLOCK).zip(&survey.summaries))
        {
            if self.stale.contains(block) && part == self.unswept(block) {
                self.stale.remove(block);
                self.summaries.set(block, summary);
            }
        }
        self.summaries.update(blocks);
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
        let mut effort = self.search_limit;
        while found < request.want {
            if found > Words::ZERO {
                effort = effort.min(PATIENCE * request.want.count().div_ceil(Holes::BLOCK.count()));
                effort = effort.saturating_sub(1);
            }
            let Some(block) = self.first_fit(marks, request.need, &mut effort) else { break };
            if effort == 0 && found > Words::ZERO {
                break;
            }
            let rest = Request::new(request.need, request.want - found);
            found += self.sweep(memory, marks, block, rest, |hole| runs.push(hole));
        }
        if found == Words::ZERO {
            self.refused = Some(request.need);
        }
    }

    /// Room for one large object.
    pub fn take(&mut self, memory: &Memory, marks: &MarkBitmap, size: Words) -> Option<Address> {
        let (request, mut effort) = (Request::exactly(size), self.search_limit);
        let mut taken = self.skipped.take(memory, request);
        while taken.is_none() {
            let Some(block) = self.first_fit(marks, size, &mut effort) else {
                self.refused = Some(size);
                break;
            };
            self.sweep(memory, marks, block, request, |hole| taken = Some(hole));
        }
        Some(taken?.start)
    }

    /// The part of a block that is in the space and has yet to be swept.
    fn unswept(&self, block: usize) -> Span {
        let whole = Span::new(Address::of_word(block * Holes::BLOCK.count()), Holes::BLOCK);
        let swept = Words(self.swept.get(block).map_or(0, |&words| words.into()));
        whole.split(swept).1.overlap(self.space)
    }

    /// The lowest block in which a hole of `need` words starts, as far as `effort` lets it find out.
    fn first_fit(&mut self, marks: &MarkBitmap, need: Words, effort: &mut usize) -> Option<usize> {
        let (end, untouched) = (blocks_of(self.space).end, Holes::block_number(self.frontier));
        loop {
            let fit = self.summaries.first_fit(need);
            let lowest = self.stale.first().filter(|&stale| stale < fit.map_or(end, |fit| fit + 1));
            let first = match (lowest, fit) {
                (None, _) => return fit,
                (Some(lowest), _) if *effort > 0 => lowest,
                (_, Some(_)) => return fit,
                // What lies above all objects is surveyed without reading its marks.
                (_, None) => (untouched..end).find(|&block| self.stale.contains(block))?,
            };
            let wanted = if first < untouched { 0 } else { need.count() / Holes::BLOCK.count() };
            let blocks = first..end.min(first + SURVEYED_TOGETHER + wanted);
            *effort = effort.saturating_sub(SURVEYED_TOGETHER);
            for block in blocks.clone() {
                if self.stale.contains(block) {
                    self.survey(marks, block);
                }
            }
            self.summaries.update(blocks);
        }
    }

    /// Sets the summary of the unswept part of a block. The tree has yet to be updated.
    fn survey(&mut self, marks: &MarkBitmap, block: usize) {
        let part = self.unswept(block);
        let summary = match part.len() == Holes::BLOCK && part.start >= self.frontier {
            true => Summary::FREE_BLOCK,
            false => summarise(marks, part, self.granularity),
        };
        self.stale.remove(block);
        self.summaries.set(block, summary);
    }

    /// Sweeps on through a block, and gives holes to `found` until they add up to what is wanted.
    /// The last can reach into later blocks. Gives how much it found.
    fn sweep(
        &mut self,
        memory: &Memory,
        marks: &MarkBitmap,
        block: usize,
        request: Request,
        mut found: impl FnMut(Span),
    ) -> Words {
        let (mut rest, mut total) = (self.unswept(block), Words::ZERO);
        let (block_end, used) = (rest.end, self.used());
        while total < request.want {
            let Some(mut hole) = self.granularity.first_hole(marks, rest) else {
                rest.start = rest.start.max(block_end);
                break;
            };
            let most = request.need.max(request.want - total);
            if hole.end == block_end {
                hole.end = self.end_of_prefixes(block + 1, hole, most);
            }
            // A hole is cut only if what is left of it is a hole too.
            if request.need == request.want || hole.len() >= most + Holes::LINE * 2 {
                hole = hole.split(most).0;
            }
            memory.free(hole.overlap(used));
            if hole.len() >= request.need {
                total += hole.len();
                found(hole);
            } else {
                self.skipped.add(memory, hole);
            }
            rest = Span::between(hole.end, block_end);
        }
        self.note_swept(marks, block, rest.start);
        total
    }

    /// How far `hole`, which ends where `block` begins, goes on, up to about `most` words.
    fn end_of_prefixes(&self, block: usize, mut hole: Span, most: Words) -> Address {
        for prefix in (block..).map(|block| self.summaries.get(block).prefix) {
            hole.end = hole.end + prefix;
            if prefix < Holes::BLOCK || hole.len() >= most {
                break;
            }
        }
        hole.end
    }

    /// Notes that all is swept from `first` block up to `end`.
    fn note_swept(&mut self, marks: &MarkBitmap, first: usize, end: Address) {
        let blocks = first..end.word_index().div_ceil(Holes::BLOCK.count()).max(first + 1);
        self.swept.resize(self.swept.len().max(blocks.end), 0);
        for block in blocks.clone() {
            let swept = (end.word_index() - block * Holes::BLOCK.count()).min(Holes::BLOCK.count());
            self.swept[block] = swept as u16;
            let (suffix, left) = (self.summaries.get(block).suffix, self.unswept(block).len());
            if left <= suffix {
                let longest = if left >= Holes::LINE { left } else { Words::ZERO };
                self.stale.remove(block);
                self.summaries.set(block, Summary { prefix: Words::ZERO, suffix: left, longest });
            } else {
                self.survey(marks, block);
            }
        }
        self.touched.insert(blocks.clone());
        self.summaries.update(blocks);
        self.reached = self.reached.max(end);
        self.frontier = self.frontier.max(end);
    }
}

/// The numbers of the blocks that `span` overlaps.
fn blocks_of(span: Span) -> Range<usize> {
    Holes::block_number(span.start)..span.end.word_index().div_ceil(Holes::BLOCK.count())
}
