//! The free memory that one mutator holds: its thread-local allocation buffer.
//!
//! The collector hands over a batch of free runs, and the mutator bumps through them in turn. When
//! an object does not fit and much of the run is still free, the run is kept for smaller objects,
//! and this one goes to a second, *overflow* run, as in Immix.

use gclab_heap::{Placement, Request, Span, Words};

use super::Local;
use crate::heap::Core;

/// The rest of a run is given up if it is less than this, or than a quarter of the run.
const WORTH_KEEPING: Words = Words(16);
/// It is also given up after this many objects have not fitted, since those miss the fast path.
const MAX_MISSES: u32 = 8;

/// Runs in the order that the collector gave them.
#[derive(Debug, Default)]
struct Queue {
    runs: Vec<Span>,
    next: usize,
}

impl Queue {
    fn pop(&mut self) -> Option<Span> {
        let run = *self.runs.get(self.next)?;
        self.next += 1;
        Some(run)
    }

    fn clear(&mut self) {
        self.runs.clear();
        self.next = 0;
    }
}

#[derive(Debug, Default)]
pub(super) struct Buffers {
    /// The run that the odometer's cursor is in.
    run: Span,
    misses: u32,
    queue: Queue,
    /// What is left of the overflow run.
    overflow: Span,
    overflow_queue: Queue,
}

impl Local {
    /// Gives up all the memory in hand, which a collection finds again.
    pub(super) fn give_up_memory(&self) {
        let buffers = &mut *self.buffers.borrow_mut();
        self.start_run(buffers, Span::EMPTY);
        buffers.queue.clear();
        buffers.overflow = Span::EMPTY;
        buffers.overflow_queue.clear();
    }

    fn start_run(&self, buffers: &mut Buffers, run: Span) {
        // Stress counts every allocation and a recorder sees it, so none may take the fast path.
        let fast = self.heap.shared.stress.is_none() && !self.memory.is_recorded();
        self.odometer.move_to(&self.memory, run, fast);
        (buffers.run, buffers.misses) = (run, 0);
    }

    fn keeps_run(&self, buffers: &Buffers) -> bool {
        let room = self.odometer.room();
        room >= WORTH_KEEPING && room > buffers.run.len() / 4 && buffers.misses < MAX_MISSES
    }

    /// Allocates from the memory in hand.
    pub(super) fn take(&self, size: Words) -> Option<Placement> {
        if size > Request::MAX_NEED {
            return None;
        }
        let buffers = &mut *self.buffers.borrow_mut();
        while self.odometer.room() < size {
            if self.keeps_run(buffers) {
                return self.take_overflow(buffers, size);
            }
            let mut run = buffers.queue.pop()?;
            if run.start == buffers.run.end && self.heap.shared.joins_runs {
                run.start = run.start - self.odometer.room();
            }
            self.start_run(buffers, run);
        }
        let address = buffers.run.end - self.odometer.room();
        self.odometer.advance(size);
        Some(Placement { address, watched: false })
    }

    fn take_overflow(&self, buffers: &mut Buffers, size: Words) -> Option<Placement> {
        while buffers.overflow.len() < size {
            buffers.overflow = buffers.overflow_queue.pop()?;
        }
        let object;
        (object, buffers.overflow) = buffers.overflow.split(size);
        buffers.misses += 1;
        self.odometer.add_object(size);
        Some(Placement { address: object.start, watched: false })
    }

    /// Allocates with more memory from the collector, after [`take`](Local::take) has failed.
    pub(super) fn replenish(&self, size: Words, core: &mut Core) -> Option<Placement> {
        core.look_ahead(&self.heap.shared);
        if size > Request::MAX_NEED {
            return core.allocate_large(size).inspect(|_| self.odometer.add_object(size));
        }
        let mut buffers = self.buffers.borrow_mut();
        let (queue, want) = if self.keeps_run(&buffers) {
            (&mut buffers.overflow_queue, core.batch() / 8)
        } else {
            (&mut buffers.queue, core.batch())
        };
        queue.clear();
        core.refill(Request::new(size, want), &mut queue.runs);
        drop(buffers);
        self.take(size)
    }
}
