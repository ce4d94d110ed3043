//! Taking the page faults of fresh memory on a helper, ahead of the mutators.
//!
//! The first touch of a huge page takes 0.1 ms, and 3 ms in some virtual machines. That can be more
//! than the program spends filling it.

use std::sync::Arc;

use gclab_heap::{Address, Memory, Span, Words, Workers};
use gclab_os::Mapping;
use parking_lot::Mutex;

const PAGE: Words = Memory::HUGE_PAGE;
/// How far ahead of the mutators the helper works. A program that uses less starts no thread.
const LEAD: Words = Words(4 * PAGE.0);

#[derive(Default)]
pub(super) struct Prefaulter {
    /// No page below this needs asking for.
    asked: Address,
    /// The helper takes the furthest, so that it does not race a mutator for the same page.
    wanted: Arc<Mutex<Vec<Span>>>,
}

impl Prefaulter {
    pub(super) fn look_ahead(&mut self, upcoming: Span, memory: &Memory, workers: &Workers) {
        if !Mapping::CAN_POPULATE || workers.count() == 1 {
            return;
        }
        let (_, beyond) = upcoming.split(LEAD);
        let page = beyond.chunks(PAGE).nth(1).unwrap_or(Span::EMPTY);
        if page.end > self.asked && upcoming.start > Address::NULL + LEAD {
            self.asked = page.end;
            self.wanted.lock().push(page);
            let (memory, wanted) = (memory.clone(), Arc::clone(&self.wanted));
            workers.spawn(move || {
                let Some(page) = wanted.lock().pop() else { return };
                memory.commit(page);
            });
        }
    }

    /// Drops what was asked for, since the heap's size has changed.
    pub(super) fn forget(&mut self) {
        self.asked = Address::NULL;
        self.wanted.lock().clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_asks_a_little_ahead_but_not_for_a_small_program_or_past_the_end() {
        let (memory, workers) =
            (Memory::reserve(PAGE * 64, false).unwrap(), Workers::new(2, false));
        let (mut prefaulter, end) = (Prefaulter::default(), Address::NULL + PAGE * 20);
        let mut asked_at = |page| {
            let upcoming = Span { start: Memory::START + PAGE * page, end };
            prefaulter.look_ahead(upcoming, &memory, &workers);
            prefaulter.asked.word_index() / PAGE.count()
        };
        let expected = if Mapping::CAN_POPULATE { [0, 10, 10, 11, 20, 20, 20] } else { [0; 7] };
        assert_eq!([3, 4, 4, 5, 14, 15, 19].map(&mut asked_at), expected);
    }
}
