//! The free memory that one mutator holds: its thread-local allocation buffers.
//!
//! The collector hands over a batch of free runs, and the mutator bumps through them in turn. Small
//! objects share one buffer, and each *size class* of medium objects has its own. So a small survivor
//! never pins the room of a much larger temporary, and the hole that an object leaves suits its class.
//!
//! When a small object does not fit and much of the run is still free, the run is kept for smaller
//! ones, and this one goes to an *overflow* buffer, as in Immix.

use gclab_heap::{Placement, Request, Span, Words};

use super::{Local, Reserve};
use crate::ByteSize;
use crate::heap::Core;

/// The largest small object: 512 bytes.
pub(crate) const SMALL: Words = Words(128);
/// The overflow buffer, and one for each doubling of size up to that of a large object.
const CLASSES: usize = 1 + (Request::MAX_NEED.0 / SMALL.0).ilog2() as usize;

/// The rest of a run is given up if it is less than this, or than a quarter of the run.
const WORTH_KEEPING: Words = Words(16);
/// It is also given up after this many objects have not fitted, since those miss the fast path.
const MAX_MISSES: u32 = 8;
/// A batch starts at 4 KiB and doubles, so a thread holds no more than about what it has used.
const FIRST_BATCH: Words = Words(1 << 10);

/// The class of an object that is not large. It is zero for a small one.
#[inline(always)]
fn class_of(size: Words) -> usize {
    ((size.0 - 1) / SMALL.0).bit_width() as usize
}

#[derive(Debug, Default)]
struct Buffer {
    /// The run that is being used. For a size class, only what is left of it.
    run: Span,
    /// Those that follow, the next one last.
    queue: Vec<Span>,
    batch: Words,
}

impl Buffer {
    fn give_up(&mut self) {
        self.run = Span::EMPTY;
        self.queue.clear();
        self.batch = self.batch / 4;
    }

    /// Fills the empty queue, with at most about `most`.
    fn refill(&mut self, size: Words, most: Words, supply: impl FnOnce(Request, &mut Vec<Span>)) {
        self.batch = (self.batch * 2).max(FIRST_BATCH).min(most);
        // Objects of one size then leave nothing over.
        let want = if size > SMALL { size * (self.batch.0 / size.0) } else { self.batch };
        supply(Request::new(size, want), &mut self.queue);
        self.queue.reverse();
    }
}

#[derive(Debug, Default)]
pub(crate) struct Buffers {
    /// The odometer's cursor is in its run.
    small: Buffer,
    misses: u32,
    classes: [Buffer; CLASSES],
}

impl Buffers {
    /// Passes on a run that is too short for an object, to a class whose objects all fit in it.
    fn pass_on(&mut self, run: Span) {
        match class_of(run.len() + Words(1)).min(CLASSES) {
            _ if run.len() < SMALL => {}
            0 | 1 => self.small.queue.push(run),
            class => self.classes[class - 1].queue.push(run),
        }
    }
}

impl Local {
    /// Gives up all the memory in hand, which a collection finds again.
    pub(super) fn give_up_memory(&self) {
        let buffers = &mut *self.buffers.borrow_mut();
        self.start_run(buffers, Span::EMPTY);
        buffers.small.give_up();
        buffers.classes.iter_mut().for_each(Buffer::give_up);
        self.reserve.borrow_mut().give_up();
        self.ready_for_scope.set(ByteSize::ZERO);
    }

    /// Gives away all the memory in hand, for another mutator to [use](Local::inherit).
    pub(super) fn bequeath(&self, core: &mut Core) {
        let (mut buffers, reserve) = (self.buffers.take(), self.reserve.take().bequeath(core));
        buffers.small.run.start = buffers.small.run.end - self.odometer.room();
        core.spare_buffers.push((buffers, reserve));
    }

    pub(super) fn inherit(&self, (mut buffers, reserve): (Buffers, Reserve)) {
        self.reserve.replace(reserve);
        let run = buffers.small.run;
        self.start_run(&mut buffers, run);
        self.buffers.replace(buffers);
    }

    fn start_run(&self, buffers: &mut Buffers, run: Span) {
        self.odometer.move_to(&self.memory, run);
        self.open_fast_path();
        (buffers.small.run, buffers.misses) = (run, 0);
    }

    pub(super) fn open_fast_path(&self) {
        // Stress counts every allocation and a recorder sees it, so none may take the fast path.
        if self.heap.shared.stress.is_none() && !self.memory.is_recorded() {
            self.odometer.open();
        }
    }

    fn keeps_run(&self, buffers: &Buffers) -> bool {
        let room = self.odometer.room();
        room >= WORTH_KEEPING && room > buffers.small.run.len() / 4 && buffers.misses < MAX_MISSES
    }

    /// Allocates from the memory in hand.
    pub(super) fn take(&self, size: Words) -> Option<Placement> {
        if size > Request::MAX_NEED {
            return None;
        }
        let buffers = &mut *self.buffers.borrow_mut();
        if size > SMALL {
            return self.take_in_class(buffers, size);
        }
        while self.odometer.room() < size {
            if self.keeps_run(buffers) {
                return self.take_in_class(buffers, size).inspect(|_| buffers.misses += 1);
            }
            let mut run = buffers.small.queue.pop()?;
            if run.start == buffers.small.run.end && self.heap.shared.joins_runs {
                run.start = run.start - self.odometer.room();
            }
            self.start_run(buffers, run);
        }
        let address = buffers.small.run.end - self.odometer.room();
        self.odometer.advance(size);
        Some(Placement { address, watched: false })
    }

    fn take_in_class(&self, buffers: &mut Buffers, size: Words) -> Option<Placement> {
        loop {
            let buffer = &mut buffers.classes[class_of(size)];
            if let Some(placement) = self.bump_buffer(buffer, size) {
                return Some(placement);
            }
            let next = buffer.queue.pop()?;
            if next.start == buffer.run.end && self.heap.shared.joins_runs {
                buffer.run.end = next.end;
            } else {
                let rest = std::mem::replace(&mut buffer.run, next);
                buffers.pass_on(rest);
            }
        }
    }

    /// Allocates a medium object in the current run of its class, if the fast path is open.
    #[inline(always)]
    pub(super) fn bump_medium(&self, size: Words) -> Option<Placement> {
        let buffers = &mut *self.buffers.borrow_mut();
        let buffer = buffers.classes.get_mut(class_of(size))?;
        self.odometer.is_open().then(|| self.bump_buffer(buffer, size))?
    }

    #[inline(always)]
    fn bump_buffer(&self, buffer: &mut Buffer, size: Words) -> Option<Placement> {
        (buffer.run.len() >= size).then(|| {
            let address = buffer.run.start;
            buffer.run.start = address + size;
            self.odometer.add_object(size);
            Placement { address, watched: false }
        })
    }

    /// Allocates with more memory from the collector, after [`take`](Local::take) has failed.
    pub(super) fn replenish(&self, size: Words, core: &mut Core) -> Option<Placement> {
        core.look_ahead(size, &self.heap.shared);
        if size > Request::MAX_NEED {
            return core.allocate_large(size).inspect(|_| self.odometer.add_object(size));
        }
        self.replenish_from(size, core.batch(), |request, runs| core.refill(request, runs))
    }

    /// The same for an object that is not large, with up to about `batch` from `supply`.
    pub(super) fn replenish_from(
        &self,
        size: Words,
        batch: Words,
        supply: impl FnOnce(Request, &mut Vec<Span>),
    ) -> Option<Placement> {
        let mut buffers = self.buffers.borrow_mut();
        if size > SMALL {
            buffers.classes[class_of(size)].refill(size, batch, supply);
        } else if self.keeps_run(&buffers) {
            buffers.classes[0].refill(size, batch / 8, supply);
        } else {
            buffers.small.refill(size, batch, supply);
        }
        drop(buffers);
        self.take(size)
    }
}
