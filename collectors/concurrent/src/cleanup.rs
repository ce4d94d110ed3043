//! Between two cycles: surveying the holes, clearing the bitmap for the next marking, and giving
//! memory back after a shrink. It goes in chunks that any thread can do.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam::queue::SegQueue;
use gclab_heap::{
    Address, Duty, Granularity, Holes, MarkBitmap, Memory, Span, Survey, Words, WorkClock, Workers,
};
use parking_lot::Mutex;

/// 512 KiB of heap, whose marks take a few microseconds to read.
const CHUNK: Words = Words(128 << 10);
/// When free lines hold less than this share of the free memory, smaller holes are needed too.
const LINES_SUFFICE: f64 = 0.7;

/// The bitmaps of a heap, and what else each cleanup needs of it.
#[derive(Clone)]
pub(crate) struct Bitmaps {
    pub(crate) memory: Memory,
    /// What the last marking found, and so where the holes are.
    pub(crate) last: Arc<MarkBitmap>,
    /// What the current marking has found. Between cycles, the cleanup clears it.
    pub(crate) next: Arc<MarkBitmap>,
    pub(crate) given_back: GivenBack,
    pub(crate) clock: Arc<WorkClock>,
}

/// The huge pages that have been given back and not used since. They have no marks, so a cleanup skips
/// them. Otherwise one survivor high in a heap that has shrunk would cost each cycle all that lies below.
#[derive(Clone)]
pub(crate) struct GivenBack(Arc<[AtomicBool]>);

impl GivenBack {
    pub(crate) fn new(memory: &Memory) -> GivenBack {
        GivenBack(memory.span().chunks(Memory::HUGE_PAGE).map(|_| false.into()).collect())
    }

    fn flag(&self, address: Address) -> &AtomicBool {
        &self.0[address.word_index() / Memory::HUGE_PAGE.count()]
    }

    /// Must come before objects are put in `span`.
    pub(crate) fn reuse(&self, span: Span) {
        span.chunks(Memory::HUGE_PAGE).for_each(|page| self.flag(page.start).store(false, Relaxed));
    }
}

pub(crate) struct Cleanup {
    bitmaps: Bitmaps,
    /// All that may be resident, the part that holds objects, and the mutators' part at first.
    span: Span,
    used: Span,
    space: Span,
    granularity: Granularity,
    /// Where mutators' memory ends. It is locked while a page above it is given back.
    space_end: Mutex<Address>,
    chunks: usize,
    started: AtomicUsize,
    finished: AtomicUsize,
    surveys: SegQueue<Survey>,
    free: AtomicU32,
    in_free_lines: AtomicU32,
    /// The end of the last page above the space that could not be given back.
    kept_end: AtomicU32,
}

impl Cleanup {
    /// The cleanup after a marking, for a heap whose pages up to `resident_end` may have been touched.
    pub(crate) fn new(bitmaps: &Bitmaps, holes: &Holes, resident_end: Address) -> Cleanup {
        let end = if resident_end > holes.space().end { resident_end } else { holes.used().end };
        Cleanup::of(bitmaps, holes, Span { end, ..holes.used() })
    }

    /// One with nothing to do.
    pub(crate) fn none(bitmaps: &Bitmaps, holes: &Holes) -> Cleanup {
        Cleanup::of(bitmaps, holes, Span::EMPTY)
    }

    fn of(bitmaps: &Bitmaps, holes: &Holes, span: Span) -> Cleanup {
        Cleanup {
            bitmaps: bitmaps.clone(),
            span,
            used: holes.used(),
            space: holes.space(),
            granularity: holes.granularity(),
            space_end: holes.space().end.into(),
            chunks: span.end.word_index().div_ceil(CHUNK.count()),
            started: 0.into(),
            finished: 0.into(),
            surveys: SegQueue::new(),
            free: 0.into(),
            in_free_lines: 0.into(),
            kept_end: 0.into(),
        }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.finished.load(Acquire) == self.chunks
    }

    pub(crate) fn spawn(self: &Arc<Cleanup>, workers: &Workers) {
        let (cleanup, errands) = (Arc::clone(self), workers.errands());
        workers.spawn(move || {
            while cleanup.help(true) {
                errands.run_one();
            }
        });
    }

    /// Cleans up one chunk outside a pause, unless all have been started.
    fn help(&self, may_give_back: bool) -> bool {
        self.bitmaps.clock.time(|| self.clean_next(may_give_back))
    }

    /// What a mutator does when a cycle is due before this is finished: up to so many `chunks`, or
    /// as many as it can in the `longest` time. If that is bounded it leaves giving pages back, which
    /// can take milliseconds, to the next cleanup.
    pub(crate) fn assistance(self: &Arc<Cleanup>, chunks: u32, longest: Duration) -> Duty {
        let cleanup = Arc::clone(self);
        Duty::Assist(Box::new(move || {
            let (start, may_give_back) = (Instant::now(), longest == Duration::MAX);
            _ = (0..chunks).all(|_| cleanup.help(may_give_back) && start.elapsed() < longest);
        }))
    }

    pub(crate) fn finish(&self) {
        while !self.is_finished() {
            if !self.clean_next(true) {
                thread::yield_now();
            }
        }
    }

    /// Must come before mutators are given memory up to `end`.
    pub(crate) fn keep_up_to(&self, end: Address) {
        let space_end = &mut *self.space_end.lock();
        *space_end = end.max(*space_end);
    }

    /// Tells `holes` what has been surveyed, but of no more than so many `chunks`.
    pub(crate) fn report_to(&self, holes: &mut Holes, chunks: usize) {
        std::iter::from_fn(|| self.surveys.pop()).take(chunks).for_each(|it| holes.absorb(&it));
    }

    /// Once it is finished: the free memory that is in no hole.
    pub(crate) fn outside_holes(&self) -> Words {
        match self.granularity {
            Granularity::Lines => Words(self.free.load(Relaxed))
                .saturating_sub(Words(self.in_free_lines.load(Relaxed))),
            Granularity::Words => Words::ZERO,
        }
    }

    /// Once it is finished: what the next sweep should take for a hole, in a space with room for
    /// `untouched` more.
    pub(crate) fn next_granularity(&self, untouched: Words) -> Granularity {
        let total = |words: &AtomicU32| f64::from(words.load(Relaxed)) + f64::from(untouched.0);
        match total(&self.in_free_lines) < LINES_SUFFICE * total(&self.free) {
            true => Granularity::Words,
            false => Granularity::Lines,
        }
    }

    /// Once it is finished: the end of the pages that it has not given back, unless it gave none.
    pub(crate) fn kept_end(&self) -> Option<Address> {
        let space_end = *self.space_end.lock();
        (self.span.end > space_end)
            .then(|| Address::from_offset(self.kept_end.load(Relaxed)).max(space_end))
    }

    fn clean_next(&self, may_give_back: bool) -> bool {
        let next = |started| (started < self.chunks).then_some(started + 1);
        let Ok(index) = self.started.try_update(Relaxed, Relaxed, next) else { return false };
        let start = Address::NULL + CHUNK * index as u32;
        if !self.bitmaps.given_back.flag(start).load(Acquire) {
            self.clean(start, may_give_back);
        }
        self.finished.fetch_add(1, Release);
        true
    }

    fn clean(&self, start: Address, may_give_back: bool) {
        let (chunk, _) = Span::between(start, self.span.end).split(CHUNK);
        let used = chunk.overlap(self.used);

        self.clear_marks(used);
        if !used.is_empty() && used.start < self.space.end {
            let survey = Survey::of(&self.bitmaps.last, used, self.granularity);
            self.free.fetch_add(survey.free.0, Relaxed);
            self.in_free_lines.fetch_add(survey.in_free_lines.0, Relaxed);
            self.surveys.push(survey);
        }
        let (page, _) = Span::between(start, self.span.end).split(Memory::HUGE_PAGE);
        if start.word_index().is_multiple_of(Memory::HUGE_PAGE.count())
            && page.end > self.space.end
            && !(may_give_back && self.give_back(page))
        {
            self.kept_end.fetch_max(page.end.offset(), Relaxed);
        }
    }

    fn clear_marks(&self, span: Span) {
        // Clearing what is clear would bring back pages that have been given up.
        if self.bitmaps.next.next_marked(span) < span.end {
            self.bitmaps.next.clear(span);
        }
    }

    /// Tells whether the page was free and out of the mutators' reach.
    fn give_back(&self, page: Span) -> bool {
        let space_end = self.space_end.lock();
        let is_free = page.start >= *space_end && self.bitmaps.last.next_marked(page) == page.end;
        if is_free {
            self.clear_marks(page);
            self.bitmaps.memory.decommit(page);
            // Only a whole page is given back.
            self.bitmaps
                .given_back
                .flag(page.start)
                .store(page.len() == Memory::HUGE_PAGE, Release);
        }
        is_free
    }
}

#[cfg(test)]
mod tests {
    use gclab_heap::Setup;

    use super::*;

    #[test]
    fn free_pages_above_the_space_are_cleared_and_then_skipped_until_they_are_used_again() {
        let page =
            |number: u32| Span::new(Address::NULL + Memory::HUGE_PAGE * number, Memory::HUGE_PAGE);
        let memory = Memory::reserve(Memory::HUGE_PAGE * 4, false).unwrap();
        let setup = &mut Setup::new(memory.clone(), Memory::HUGE_PAGE);
        let [last, next] = [(); 2].map(|()| Arc::new(MarkBitmap::new(setup).unwrap()));
        let (given_back, clock) = (GivenBack::new(&memory), setup.work_clock("Cleanup"));
        let bitmaps = Bitmaps { memory: memory.clone(), last, next, given_back, clock };
        let mut holes = Holes::new(memory.up_to(Memory::HUGE_PAGE));
        holes.retreat(page(3).end);
        let skipped =
            || [0, 1, 2, 3].map(|it| bitmaps.given_back.flag(page(it).start).load(Relaxed));

        bitmaps.last.set(Span::new(page(3).start, Words(4)), true);
        bitmaps.next.set(page(2), true);
        Cleanup::new(&bitmaps, &holes, page(3).end).finish();
        assert_eq!(skipped(), [false, true, true, false]);
        assert_eq!(bitmaps.next.count(page(2)), Words::ZERO);

        bitmaps.given_back.reuse(Span::new(page(0).end, Words(1)));
        assert_eq!(skipped(), [false, false, true, false]);
    }
}
