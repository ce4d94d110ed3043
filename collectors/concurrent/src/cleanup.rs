//! Between two cycles: clearing the bitmap for the next, and giving memory back after a shrink.

use std::sync::Arc;
use std::thread;

use gclab_heap::{Address, Duty, Holes, MarkBitmap, Memory, Span};

use crate::chore::Chore;
use crate::phases::Phases;

pub(crate) struct Cleanup {
    memory: Memory,
    stale: Arc<MarkBitmap>,
    live: Arc<MarkBitmap>,
    /// The end of the space that mutators allocate in.
    end: Address,
    chore: Chore,
    phases: Arc<Phases>,
}

impl Cleanup {
    pub(crate) fn new(
        memory: &Memory,
        stale: &Arc<MarkBitmap>,
        live: &Arc<MarkBitmap>,
        holes: &Holes,
        phases: &Arc<Phases>,
    ) -> Cleanup {
        Cleanup {
            memory: memory.clone(),
            stale: Arc::clone(stale),
            live: Arc::clone(live),
            end: holes.space().end,
            chore: Chore::new(holes.used()),
            phases: Arc::clone(phases),
        }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.chore.is_finished()
    }

    /// Cleans up one chunk outside a pause, unless all have been started.
    pub(crate) fn help(&self) -> bool {
        self.phases.cleanup.time(|| self.clean_next())
    }

    /// What a mutator does when a cycle is due before this is finished: up to so many `chunks`.
    pub(crate) fn assistance(self: &Arc<Cleanup>, chunks: u32) -> Duty {
        let cleanup = Arc::clone(self);
        Duty::Assist(Box::new(move || _ = (0..chunks).all(|_| cleanup.help())))
    }

    pub(crate) fn finish(&self) {
        while !self.is_finished() {
            if !self.clean_next() {
                thread::yield_now();
            }
        }
    }

    /// Must come before the space grows, since mutators may then be given what lay above its end.
    pub(crate) fn finish_giving_back(&self) {
        if self.chore.span().end > self.end {
            self.finish();
        }
    }

    fn clean_next(&self) -> bool {
        self.chore.do_next(|chunk| {
            self.stale.clear(chunk);
            let (page, _) =
                Span { start: chunk.start, ..self.chore.span() }.split(Memory::HUGE_PAGE);
            if page.start >= self.end
                && page.start.word_index().is_multiple_of(Memory::HUGE_PAGE.count())
                && self.live.next_marked(page) == page.end
            {
                self.memory.decommit(page);
            }
        })
    }
}
