//! Finding the page faults that fresh memory is about to cause.
//!
//! The first touch of a huge page can take milliseconds. A mutator takes that fault when it is
//! given the page, where the delay is timed, and not at some store of the program's.

use gclab_heap::{Address, Memory, Span, Words};

const PAGE: usize = Memory::HUGE_PAGE.count();

#[derive(Default)]
pub(super) struct FirstTouches {
    /// For each huge page, whether any of it has been handed out.
    handed_out: Vec<bool>,
    /// A word of each page that a mutator has yet to touch.
    due: Vec<Span>,
}

impl FirstTouches {
    #[inline]
    pub(super) fn hand_out(&mut self, run: Span) {
        let pages = run.start.word_index() / PAGE..run.end.word_index().div_ceil(PAGE);
        if self.handed_out.len() < pages.end {
            self.handed_out.resize(pages.end, false);
        }
        // The pages of a longer run are faulted as its object is filled.
        let last_due = pages.start + 1;
        for page in pages {
            if !std::mem::replace(&mut self.handed_out[page], true) && page <= last_due {
                self.due.push(Span::new(Address::of_word(page * PAGE).max(run.start), Words(1)));
            }
        }
    }

    pub(super) fn take_due(&mut self) -> Vec<Span> {
        std::mem::take(&mut self.due)
    }

    /// Takes every page for fresh, since the heap's size has changed.
    pub(super) fn forget(&mut self) {
        self.handed_out.clear();
    }
}
