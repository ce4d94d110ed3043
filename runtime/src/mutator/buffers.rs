//! The free memory that one mutator holds: its thread-local allocation buffer.
//!
//! The collector hands over a batch of free runs, and the mutator bumps through them in turn. When
//! an object does not fit and much of the run is still free, the run is kept for smaller objects,
//! and this one goes to a second, *overflow* run, as in Immix.

use std::sync::Arc;

use gclab_heap::{Address, Placement, Request, Span, Words};

use super::Odometer;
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

#[derive(Debug)]
pub(super) struct Buffers {
    /// Holds the cursor, which is within `run`.
    pub(super) odometer: Arc<Odometer>,
    run: Span,
    misses: u32,
    queue: Queue,
    /// What is left of the overflow run.
    overflow: Span,
    overflow_queue: Queue,
}

impl Buffers {
    pub(super) fn new(odometer: Arc<Odometer>) -> Buffers {
        Buffers {
            odometer,
            run: Span::EMPTY,
            misses: 0,
            queue: Queue::default(),
            overflow: Span::EMPTY,
            overflow_queue: Queue::default(),
        }
    }

    pub(super) fn run_end(&self) -> Address {
        self.run.end
    }

    /// Gives up all the memory, which a collection finds again.
    pub(super) fn clear(&mut self) {
        self.start_run(Span::EMPTY);
        self.queue.clear();
        self.overflow = Span::EMPTY;
        self.overflow_queue.clear();
    }

    fn start_run(&mut self, run: Span) {
        self.odometer.move_to(run.start);
        (self.run, self.misses) = (run, 0);
    }

    fn keeps_run(&self) -> bool {
        let room = self.run.end - self.odometer.cursor();
        room >= WORTH_KEEPING && room > self.run.len() / 4 && self.misses < MAX_MISSES
    }

    /// Allocates from the memory in hand.
    pub(super) fn take(&mut self, size: Words) -> Option<Address> {
        if size > Request::MAX_NEED {
            return None;
        }
        loop {
            if let Some(address) = self.odometer.bump(size, size, self.run.end.offset()) {
                return Some(address);
            }
            if self.keeps_run() {
                return self.take_overflow(size);
            }
            let run = self.queue.pop()?;
            self.start_run(run);
        }
    }

    fn take_overflow(&mut self, size: Words) -> Option<Address> {
        while self.overflow.len() < size {
            self.overflow = self.overflow_queue.pop()?;
        }
        let object;
        (object, self.overflow) = self.overflow.split(size);
        self.misses += 1;
        self.odometer.add_object(size);
        Some(object.start)
    }

    /// Allocates with more memory from the collector, after [`take`](Buffers::take) has failed.
    pub(super) fn replenish(&mut self, size: Words, core: &mut Core) -> Option<Placement> {
        if size > Request::MAX_NEED {
            return core.allocate_large(size).inspect(|_| self.odometer.add_object(size));
        }
        let (queue, want) = if self.keeps_run() {
            (&mut self.overflow_queue, core.batch() / 8)
        } else {
            (&mut self.queue, core.batch())
        };
        queue.clear();
        core.refill(Request::new(size, want), &mut queue.runs);
        Some(Placement { address: self.take(size)?, watched: false })
    }
}
