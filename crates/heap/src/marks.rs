//! Mark bits beside the heap, one for every word of a marked object.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::record::Event;
use crate::{Access, Address, Memory, Object, Setup, SideTable, Span, Tally, Words, prefetch};

const BITS: usize = u64::BITS as usize;

/// A bit for each word of the heap. Marking an object sets the bits of all its words, so sweeping
/// and compaction find the live and the free memory here, without touching an object.
#[derive(Debug)]
pub struct MarkBitmap {
    cells: SideTable<AtomicU64>,
    memory: Memory,
}

impl MarkBitmap {
    /// The heap words that one [`cell`](MarkBitmap::cell) covers.
    pub const CELL: Words = Words(u64::BITS);

    /// A bitmap with nothing marked.
    pub fn new(setup: &mut Setup) -> io::Result<MarkBitmap> {
        Ok(MarkBitmap {
            cells: setup.side_table(MarkBitmap::CELL)?,
            memory: setup.memory().clone(),
        })
    }

    /// The marks of the `index`th 64 words, the lowest address in the lowest bit.
    #[inline]
    pub fn cell(&self, index: usize) -> u64 {
        self.cells[index].load(Relaxed)
    }

    /// Whether the word at `address` is part of a marked object.
    #[inline]
    pub fn is_marked(&self, address: Address) -> bool {
        is_marked(&self.cells, address)
    }

    /// One worker's means of marking.
    pub fn marker<'a>(&'a self, memory: &'a Memory) -> Marker<'a> {
        // Cell zero covers the words below the first object, so it is never marked.
        let (cells, tally) = (&*self.cells, Tally::default());
        let unrecorded = if memory.is_recorded() { &[] } else { cells };
        Marker { memory, cells, unrecorded, index: 0, seen: 0, starts: 0, tally }
    }

    fn cells_over(&self, span: Span) -> &[AtomicU64] {
        &self.cells[span.start.word_index() / BITS..span.end.word_index().div_ceil(BITS)]
    }

    /// Starts to fetch the marks of `span` into the cache.
    pub fn prefetch(&self, span: Span) {
        const CELLS_PER_CACHE_LINE: usize = 8;
        for cell in self.cells_over(span).iter().step_by(CELLS_PER_CACHE_LINE) {
            prefetch(cell.as_ptr().cast());
        }
    }

    /// Unmarks `span`, widened to whole cells.
    pub fn clear(&self, span: Span) {
        for cell in self.cells_over(span) {
            cell.store(0, Relaxed);
        }
    }

    /// Marks all of `span`, widened down to a whole cell, and unmarks the rest of its last cell.
    pub fn fill(&self, span: Span) {
        let cells = self.cells_over(span);
        for cell in cells {
            cell.store(!0, Relaxed);
        }
        if let (Some(last), used @ 1..) = (cells.last(), span.end.word_index() % BITS) {
            last.store((1 << used) - 1, Relaxed);
        }
    }

    /// Marks or unmarks exactly the words of `span`. Other threads may be marking other words.
    pub fn set(&self, span: Span, marked: bool) {
        let set_bits = |cell: &AtomicU64, bits: u64| match marked {
            true => cell.fetch_or(bits, Relaxed),
            false => cell.fetch_and(!bits, Relaxed),
        };
        let from_start = !0 << (span.start.word_index() % BITS);
        let before_end = !0 >> (span.end.word_index().wrapping_neg() % BITS);
        match self.cells_over(span) {
            [] => {}
            [only] => drop(set_bits(only, from_start & before_end)),
            [first, whole @ .., last] => {
                set_bits(first, from_start);
                set_bits(last, before_end);
                whole.iter().for_each(|cell| cell.store(if marked { !0 } else { 0 }, Relaxed));
            }
        }
        self.memory.record(Event::SetMarks(span, marked));
    }

    /// The marked words in `span`, widened to whole cells.
    pub fn count(&self, span: Span) -> Words {
        Words(self.cells_over(span).iter().map(|cell| cell.load(Relaxed).count_ones()).sum())
    }

    /// The first marked word of `span`, or its end.
    #[inline]
    pub fn next_marked(&self, span: Span) -> Address {
        self.next_set(span, |cell| cell)
    }

    /// The first unmarked word of `span`, or its end.
    #[inline]
    pub fn next_unmarked(&self, span: Span) -> Address {
        self.next_set(span, |cell| !cell)
    }

    #[inline]
    fn next_set(&self, span: Span, view: impl Fn(u64) -> u64) -> Address {
        let (word, end) = (span.start.word_index(), span.end.word_index());
        if word >= end {
            return span.end;
        }
        let found = |word: usize, bits: u64| {
            Address::of_word(end.min(word + bits.trailing_zeros() as usize))
        };
        let ahead = view(self.cell(word / BITS)) >> (word % BITS);
        if ahead != 0 {
            return found(word, ahead);
        }
        let cells = &self.cells_over(span)[1..];
        let bits = |cell: &AtomicU64| view(cell.load(Relaxed));
        // Long runs are common, so several cells share a test.
        let groups = cells.as_chunks::<8>().0.iter();
        let passed = 8 * groups
            .take_while(|group| group.iter().fold(0, |any, cell| any | bits(cell)) == 0)
            .count();
        let mut rest = cells[passed..].iter().map(bits).zip(word / BITS + 1 + passed..);
        rest.find(|&(bits, _)| bits != 0)
            .map_or(span.end, |(bits, index)| found(index * BITS, bits))
    }

    /// The address after the last marked word below the end of `span`, or the start of `span`.
    pub fn marked_end(&self, span: Span) -> Address {
        let first = span.start.word_index() / BITS;
        let Some(last) = self.cells_over(span).iter().rposition(|cell| cell.load(Relaxed) != 0)
        else {
            return span.start;
        };
        let used = self.cell(first + last).bit_width() as usize;
        Address::of_word((first + last) * BITS + used).clamp(span.start, span.end)
    }

    /// The longest runs of marked words within `span`, lowest first.
    #[inline]
    pub fn marked_runs(&self, span: Span) -> impl Iterator<Item = Span> {
        self.runs(span, 0)
    }

    /// The longest runs of unmarked words within `span`, lowest first.
    #[inline]
    pub fn unmarked_runs(&self, span: Span) -> impl Iterator<Item = Span> {
        self.runs(span, !0)
    }

    #[inline]
    fn runs(&self, mut rest: Span, flip: u64) -> impl Iterator<Item = Span> {
        std::iter::from_fn(move || {
            let start = self.next_set(rest, |cell| cell ^ flip);
            rest.start = self.next_set(Span { start, end: rest.end }, |cell| !cell ^ flip);
            (start < rest.end).then_some(Span { start, end: rest.start })
        })
    }
}

#[inline(always)]
fn is_marked(cells: &[AtomicU64], address: Address) -> bool {
    let word = address.word_index();
    cells[word / BITS].load(Relaxed) >> (word % BITS) & 1 != 0
}

/// Marks objects for one worker.
///
/// Neighbouring objects tend to be marked together, so the marker gathers the marks of one cell
/// and writes them when it moves to another: one atomic operation for up to 64 words. Two workers
/// can therefore both mark, and both scan, an object that they reach at the same moment. That is
/// harmless, and the later writer takes the object out of its tally, so the counts are exact.
#[derive(Debug)]
pub struct Marker<'a> {
    memory: &'a Memory,
    cells: &'a [AtomicU64],
    /// The same, or none if the heap has a recorder: so a bounds check also looks for that.
    unrecorded: &'a [AtomicU64],
    /// The cell being gathered.
    index: usize,
    /// That cell as it was read, with this worker's marks added.
    seen: u64,
    /// The first word of each object marked in it since.
    starts: u64,
    tally: Tally,
}

impl Marker<'_> {
    /// Whether the object is marked. The latest marks of any worker may be missed.
    #[inline(always)]
    pub fn is_marked(&self, object: Address) -> bool {
        is_marked(self.cells, object)
    }

    /// The same, but this worker's latest marks are not missed.
    pub fn sees_marked(&self, object: Address) -> bool {
        let word = object.word_index();
        self.is_marked(object) || (word / BITS == self.index && self.seen >> (word % BITS) & 1 != 0)
    }

    /// Marks the object at `address` and gives it, unless it was marked already.
    #[inline(always)]
    pub fn mark(&mut self, address: Address, access: Access) -> Option<Object> {
        let memory = self.memory;
        self.mark_with(
            address,
            access,
            #[inline(always)]
            || memory.object(address),
        )
    }

    /// Marks an object that only this worker can, without reading its header again.
    #[inline]
    pub fn mark_won(&mut self, object: Object, access: Access) {
        self.mark_with(object.address, access, || object);
    }

    #[inline(always)]
    fn mark_with(
        &mut self,
        address: Address,
        access: Access,
        read: impl FnOnce() -> Object,
    ) -> Option<Object> {
        let (index, bit) = (address.word_index() / BITS, address.word_index() % BITS);
        if index != self.index {
            let Some(cell) = self.unrecorded.get(index) else {
                return self.mark_for_recorder(address).then(read);
            };
            self.write_back(access);
            (self.index, self.seen) = (index, cell.load(Relaxed));
        }
        let first = 1u64 << bit;
        if self.seen & first != 0 {
            return None;
        }
        let object = read();
        let end = bit + object.size.count();
        self.starts |= first;
        if end < BITS {
            self.seen |= (1 << end) - first;
        } else {
            self.seen |= first.wrapping_neg();
            mark_from(&self.cells[index + 1..], end - BITS, access);
        }
        self.tally.count(object.size);
        Some(object)
    }

    /// Marks with nothing held back, and tells whether the object was unmarked.
    #[cold]
    #[inline(never)]
    fn mark_for_recorder(&mut self, address: Address) -> bool {
        let unrecorded = &self.cells[..=address.word_index() / BITS];
        let mut direct = Marker { unrecorded, tally: Tally::default(), ..*self };
        let is_new = direct.mark(address, Access::Shared).is_some();
        self.tally += direct.finish(Access::Shared);
        if is_new {
            self.memory.record(Event::Mark(address));
        }
        is_new
    }

    #[inline(always)]
    fn write_back(&mut self, access: Access) {
        if access == Access::Exclusive {
            self.cells[self.index].store(self.seen, Relaxed);
        } else if self.starts != 0 {
            let twice = self.cells[self.index].fetch_or(self.seen, Relaxed) & self.starts;
            if twice != 0 {
                let surplus = tally_of(self.memory, self.index, twice);
                self.tally.objects -= surplus.objects;
                self.tally.words -= surplus.words;
            }
        }
        self.starts = 0;
    }

    /// Writes the last marks. Gives the objects that this worker was the first to mark.
    pub fn finish(&mut self, access: Access) -> Tally {
        self.write_back(access);
        self.tally
    }
}

/// Sets the first `bits` bits of `cells`.
#[inline(always)]
fn mark_from(cells: &[AtomicU64], bits: usize, access: Access) {
    for cell in &cells[..bits / BITS] {
        cell.store(!0, Relaxed);
    }
    let (last, rest) = (&cells[bits / BITS], (1 << (bits % BITS)) - 1);
    match access {
        Access::Exclusive => last.store(last.load(Relaxed) | rest, Relaxed),
        Access::Shared => drop(last.fetch_or(rest, Relaxed)),
    }
}

/// Counts the objects that start at the bits `starts` of a cell.
#[cold]
fn tally_of(memory: &Memory, index: usize, starts: u64) -> Tally {
    let mut tally = Tally::default();
    for bit in (0..BITS).filter(|bit| starts >> bit & 1 != 0) {
        tally.count(memory.object(Address::of_word(index * BITS + bit)).size);
    }
    tally
}
