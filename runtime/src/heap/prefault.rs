//! Choosing the size of pages, and taking their faults on a helper, ahead of the mutators.
//!
//! The first touch of a huge page takes 0.1 ms, and up to 10 ms in some virtual machines. That can be
//! more than the program spends filling it, and more than a concurrent collector may delay it. So
//! under such a collector only the helper asks for huge pages, where no mutator can get in that time.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gclab_heap::{Address, Memory, Span, Words, Workers};
use gclab_os::Mapping;
use parking_lot::Mutex;

const PAGE: Words = Memory::HUGE_PAGE;
/// How far ahead of the mutators the helper works. A program that uses less starts no thread.
const LEAD: Words = Words(4 * PAGE.0);
/// How much further ahead it works for a concurrent collector.
const OUT_OF_REACH: Words = Words(16 * PAGE.0);

pub(super) struct Prefaulter {
    is_concurrent: bool,
    /// What mutators may still be given before the heap is large enough for huge pages.
    until_huge: Option<Words>,
    /// No page below this needs asking for.
    asked: Address,
    queue: Arc<Queue>,
}

#[derive(Default)]
struct Queue {
    /// The helper takes the furthest, so that it does not race a mutator for the same page.
    pages: Mutex<Vec<Span>>,
    /// The offset that the mutators have reached.
    reached: AtomicU32,
}

impl Prefaulter {
    pub(super) fn new(is_concurrent: bool) -> Prefaulter {
        Prefaulter {
            is_concurrent,
            until_huge: Some(PAGE),
            asked: Address::NULL,
            queue: Arc::default(),
        }
    }

    pub(super) fn handed_out(&mut self, size: Words) {
        self.until_huge = self.until_huge.map(|left| left.saturating_sub(size));
    }

    /// Notes what a collection has left. A heap that it keeps small needs no huge pages.
    pub(super) fn begin_cycle(&mut self, retained: Words) {
        self.until_huge = self.until_huge.map(|_| PAGE.saturating_sub(retained));
    }

    /// Turns to huge pages if `size` more makes the heap large enough.
    pub(super) fn choose_pages(&mut self, size: Words, memory: &Memory, workers: &Workers) {
        let helper_chooses = self.is_concurrent && workers.count() > 1;
        if self.until_huge.take_if(|&mut left| left <= size).is_some() && !helper_chooses {
            memory.prefer_huge_pages();
        }
    }

    pub(super) fn look_ahead(&mut self, upcoming: Span, memory: &Memory, workers: &Workers) {
        let small_heap = Address::NULL + if self.is_concurrent { PAGE } else { LEAD };
        if !Mapping::CAN_POPULATE || workers.count() == 1 || upcoming.start <= small_heap {
            return;
        }
        self.queue.reached.store(upcoming.start.offset(), Relaxed);
        let (nearest, lead) =
            if self.is_concurrent { (Words::ZERO, LEAD + OUT_OF_REACH) } else { (LEAD, LEAD) };
        let boundary = |distance| {
            let (_, beyond) = upcoming.split(distance);
            beyond.chunks(PAGE).next().map_or(upcoming.end, |page| page.end)
        };
        let end = boundary(lead + PAGE);
        for page in Span::between(boundary(nearest).max(self.asked), end).chunks(PAGE) {
            self.asked = end;
            self.queue.pages.lock().push(page);
            let (memory, queue) = (memory.clone(), Arc::clone(&self.queue));
            let is_concurrent = self.is_concurrent;
            workers.send_on_errand(move || queue.prepare_furthest(&memory, is_concurrent));
        }
    }

    /// Drops what was asked for above `end`, where the heap now ends.
    pub(super) fn forget_above(&mut self, end: Address) {
        self.asked = self.asked.min(end);
        self.queue.pages.lock().retain(|page| page.end <= end);
    }
}

impl Queue {
    fn prepare_furthest(&self, memory: &Memory, is_concurrent: bool) {
        let Some(page) = self.pages.lock().pop() else { return };
        let ahead = Span::between(Address::from_offset(self.reached.load(Relaxed)), page.end).len();
        match is_concurrent {
            _ if ahead == Words::ZERO => {}
            true => memory.prepare(page, ahead > OUT_OF_REACH),
            false => memory.commit(page),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_asks_a_little_ahead_but_not_for_a_small_program_or_past_the_end() {
        let (memory, workers) =
            (Memory::reserve(PAGE * 64, false).unwrap(), Workers::new(2, false));
        let (mut prefaulter, end) = (Prefaulter::new(false), Address::NULL + PAGE * 20);
        let mut asked_at = |page| {
            let upcoming = Span { start: Memory::START + PAGE * page, end };
            prefaulter.look_ahead(upcoming, &memory, &workers);
            prefaulter.asked.word_index() / PAGE.count()
        };
        let expected = if Mapping::CAN_POPULATE { [0, 10, 10, 11, 20, 20, 20] } else { [0; 7] };
        assert_eq!([3, 4, 4, 5, 14, 15, 19].map(&mut asked_at), expected);
    }
}
