//! The free memory that a mutator holds back, so that a scope can end without a collection.
//!
//! It is held as runs, which the collector has handed out. A count would not do: only the collector
//! knows how much of the free memory is in pieces that can be used.

use gclab_heap::{Demand, Placement, Request, Span, Words};

use super::Local;
use crate::ByteSize;
use crate::heap::Core;

/// What every scope is sure of, unless the heap is small: 1 MiB.
const LEAST: Words = Words(256 << 10);
/// In a small heap a thread holds back this fraction, and all threads together at most the second.
const DIVISOR_FOR_ONE: u32 = 64;
const DIVISOR_FOR_ALL: u32 = 8;
/// A scope counts as recent for this many stops of the world, or up to twice as many.
const RECENT_STOPS: u32 = 8;

/// An amount of memory, and the size of the largest object that is to go in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Need {
    pub(super) total: Words,
    pub(super) piece: Words,
}

impl Need {
    /// So much, in whatever pieces objects that are not large have needed.
    pub(super) fn of(total: Words) -> Need {
        Need { total, piece: Words::ZERO }
    }

    fn max(self, other: Need) -> Need {
        Need { total: self.total.max(other.total), piece: self.piece.max(other.piece) }
    }
}

/// What scopes have left for the beginning of the next.
#[derive(Debug, Default)]
pub(super) struct Postponed {
    pub(super) stress: Option<Demand>,
    /// Whether the collector has set a task that would stop the world or park this thread.
    pub(super) task: bool,
}

#[derive(Debug, Default)]
pub(super) struct Reserve {
    runs: Vec<Span>,
    held: Words,
    /// What it has been filled with for any scope.
    pub(super) least: Words,
    pub(super) postponed: Postponed,
    /// Whether a scope has had memory that called for a collection, and there has been none since.
    pub(super) is_overdrawn: bool,
    /// What the current scope has declared, and what the mutator had allocated at its first refill.
    declared: Words,
    first_refill: Option<ByteSize>,
    /// The most that a scope has taken beyond what it declared, in this period and the last.
    peaks: [Need; 2],
    stops: u32,
}

fn saturating_sum(first: Words, second: Words) -> Words {
    Words(first.0.saturating_add(second.0))
}

impl Reserve {
    /// Gives how much later scopes are sure of, until one needs a refill. That is nothing after a
    /// declared size, so that the next gives up what is left of it.
    pub(super) fn begin_scope(&mut self, declared: Words) -> ByteSize {
        self.declared = declared;
        if declared > self.least { ByteSize::ZERO } else { self.least.size() }
    }

    pub(super) fn end_scope(&mut self) -> Postponed {
        self.first_refill = None;
        std::mem::take(&mut self.postponed)
    }

    /// Notes that a scope needs more memory, for an object of `size`, when the mutator has
    /// `allocated` so much in all. Gives about how much the scope has taken.
    pub(super) fn note_request(&mut self, allocated: ByteSize, size: Words) -> Words {
        let used = Words::within(allocated - *self.first_refill.get_or_insert(allocated));
        let total = used.saturating_sub(self.declared);
        self.peaks[0] = self.peaks[0].max(Need { total, piece: size });
        used
    }

    /// What a scope of the `declared` size should have because of recent ones, if they were long or
    /// had large objects.
    pub(super) fn expected(&self, declared: Words) -> Option<Need> {
        let Need { total, piece } = self.peak();
        let total = [declared, total, total, piece].into_iter().fold(Words::ZERO, saturating_sum);
        (total > saturating_sum(declared, Request::MAX_NEED)).then_some(Need { total, piece })
    }

    /// Gives up on what was expected, since the heap has no room for it.
    pub(super) fn expect_less(&mut self) {
        self.peaks = [Need { total: Words::ZERO, piece: self.small_piece() }; 2];
    }

    fn peak(&self) -> Need {
        self.peaks[0].max(self.peaks[1])
    }

    fn small_piece(&self) -> Words {
        self.peak().piece.clamp(Words(1), Request::MAX_NEED)
    }

    /// Drops the runs, which a collection finds again.
    pub(super) fn give_up(&mut self) {
        self.clear();
        (self.is_overdrawn, self.stops) = (false, self.stops + 1);
        if self.stops == RECENT_STOPS {
            (self.peaks, self.stops) = ([Need::default(), self.peaks[0]], 0);
        }
    }

    fn clear(&mut self) {
        self.runs.clear();
        self.held = Words::ZERO;
    }

    /// Gives away all but `kept` of the runs.
    pub(super) fn release(&mut self, kept: Words, to: &mut Vec<Span>) {
        while let Some(excess @ Words(1..)) = Some(self.held.saturating_sub(kept)) {
            self.take(Request::new(Words(1), excess), to);
        }
    }

    /// Adds one run to `runs` if there is one for `request`, as a collector's refill does.
    fn take(&mut self, request: Request, runs: &mut Vec<Span>) {
        let Some(index) = self.runs.iter().rposition(|run| run.len() >= request.need) else {
            return;
        };
        let (taken, rest) = self.runs[index].split(request.want);
        self.runs[index] = rest;
        if rest.is_empty() {
            self.runs.swap_remove(index);
        }
        self.held -= taken.len();
        runs.push(taken);
    }

    /// Asks for runs of at least `piece` until it holds `total`, and tells whether it does.
    fn fill(&mut self, total: Words, piece: Words, core: &mut Core) -> bool {
        let mut runs = Vec::new();
        while self.held < total {
            core.refill(Request::new(piece, total - self.held), &mut runs);
            if runs.is_empty() {
                return false;
            }
            self.held += runs.iter().map(|run| run.len()).sum();
            self.runs.append(&mut runs);
        }
        true
    }

    /// Asks for one run of `size` unless it has one, and tells whether it then does.
    fn fill_piece(&mut self, size: Words, core: &mut Core) -> bool {
        let has_one = size <= Request::MAX_NEED || self.runs.iter().any(|run| run.len() >= size);
        has_one || self.fill(self.held + size, size, core)
    }
}

impl Local {
    /// Fills the reserve with `need`, beyond what any scope is sure of. Tells whether it could.
    pub(super) fn fill_reserve(&self, need: Need, core: &mut Core) -> bool {
        let reserve = &mut *self.reserve.borrow_mut();
        let threads = self.heap.shared.ledger.lock().attached_count();
        reserve.least = LEAST.min(core.capacity() / DIVISOR_FOR_ONE.max(DIVISOR_FOR_ALL * threads));
        let (total, piece) = (saturating_sum(need.total, reserve.least), reserve.small_piece());
        let is_full = core.always_expands_by(total)
            || (total < core.capacity()
                && core.beyond_nursery(|core| {
                    reserve.fill_piece(need.piece, core) && reserve.fill(total, piece, core)
                }));
        if !is_full {
            // A collection follows, which may be in the same pause and takes the runs back.
            reserve.clear();
        } else if reserve.declared > reserve.least && need.piece <= Request::MAX_NEED {
            reserve.release(total, self.buffers.borrow_mut().small_queue());
        }
        is_full
    }

    /// As [`replenish`](Local::replenish), but takes more desperate steps in place of a collection.
    pub(super) fn replenish_in_scope(&self, size: Words, core: &mut Core) -> Option<Placement> {
        if let Some(placement) = self.replenish(size, core) {
            return Some(placement);
        }
        self.reserve.borrow_mut().is_overdrawn = true;
        core.beyond_nursery(|core| {
            let mut placement = self.replenish(size, core).or_else(|| self.draw_on_reserve(size));
            while placement.is_none() && core.force_expand(size) {
                placement = self.replenish(size, core);
            }
            placement
        })
    }

    fn draw_on_reserve(&self, size: Words) -> Option<Placement> {
        let reserve = &mut *self.reserve.borrow_mut();
        if size <= Request::MAX_NEED {
            // Short batches leave the rest for the other size classes.
            let most = (reserve.held / 16).min(Request::MAX_NEED);
            return self.replenish_from(size, most, |request, runs| reserve.take(request, runs));
        }
        let mut runs = Vec::new();
        reserve.take(Request::exactly(size), &mut runs);
        let address = runs.first()?.start;
        self.odometer.add_object(size);
        Some(Placement { address, watched: false })
    }
}
