//! The free memory that a mutator holds back, so that a scope can end without a collection.
//!
//! It is held as runs, which the collector has handed out. A count would not do: only the collector
//! knows how much of the free memory is in pieces that can be used. While the heap has room to
//! expand, a long scope relies on that instead, and only a little is held.

use gclab_heap::{Demand, Placement, Request, Span, Words};

use super::Local;
use super::buffers::SMALL;
use crate::ByteSize;
use crate::heap::Core;

/// What every scope is sure of, unless the heap is small: 1 MiB.
const LEAST: Words = Words(256 << 10);
/// In a small heap a thread holds back this fraction, and all threads together at most the second.
const DIVISOR_FOR_ONE: u32 = 64;
const DIVISOR_FOR_ALL: u32 = 8;
/// A scope counts as recent for this many stops of the world, or up to twice as many.
const RECENT_STOPS: u32 = 8;

/// What a scope takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Usage {
    pub(super) total: Words,
    /// The part of that which is large objects.
    pub(super) large: Words,
    /// The largest of the other objects that have needed a refill.
    piece: Words,
}

impl Usage {
    fn max(self, other: Usage) -> Usage {
        Usage {
            total: self.total.max(other.total),
            large: self.large.max(other.large),
            piece: self.piece.max(other.piece),
        }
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
pub(crate) struct Reserve {
    runs: Vec<Span>,
    held: Words,
    /// What any scope is sure of.
    pub(super) least: Words,
    /// What the heap has been told that a scope may take beyond that.
    promised: Words,
    pub(super) postponed: Postponed,
    /// Whether a scope has had memory that called for a collection, and there has been none since.
    is_overdrawn: bool,
    /// What the current scope has declared.
    declared: Words,
    /// What the mutator had allocated at that scope's first refill, and its large objects since.
    first_refill: Option<ByteSize>,
    large: Words,
    /// The most that a scope has taken beyond what it declared, in this period and the last.
    peaks: [Usage; 2],
    stops: u32,
}

fn saturating_sum(first: Words, second: Words) -> Words {
    Words(first.0.saturating_add(second.0))
}

impl Reserve {
    /// Ends the last scope, for one that declares a size. Gives what has been put off.
    pub(super) fn next_scope(&mut self, declared: Words) -> Postponed {
        (self.declared, self.first_refill, self.large) = (declared, None, Words::ZERO);
        std::mem::take(&mut self.postponed)
    }

    /// How much later scopes are sure of, until one needs a refill. It is nothing after a large
    /// declaration, which they must not inherit.
    pub(super) fn ready_for(&self) -> ByteSize {
        if self.declared > self.least { ByteSize::ZERO } else { self.least.size() }
    }

    /// Notes that a scope needs more memory, for an object of `size`, when the mutator has
    /// `allocated` so much in all. Gives about how much the scope has taken.
    pub(super) fn note_request(&mut self, allocated: ByteSize, size: Words) -> Words {
        let used = Words::within(allocated - *self.first_refill.get_or_insert(allocated));
        let mut usage = Usage { total: used.saturating_sub(self.declared), ..Usage::default() };
        if size > Request::MAX_NEED {
            self.large = saturating_sum(self.large, size);
            usage.total = saturating_sum(used, size).saturating_sub(self.declared);
            usage.large = self.large.min(usage.total);
        } else {
            usage.piece = size;
        }
        self.peaks[0] = self.peaks[0].max(usage);
        used
    }

    /// The most that recent scopes have taken.
    pub(super) fn expected(&self) -> Usage {
        self.peaks[0].max(self.peaks[1])
    }

    /// Gives up on one run for the large objects, or else on all that was expected.
    pub(super) fn expect_less(&mut self) {
        let Usage { total, large, piece } = self.expected();
        let total = if large > Words::ZERO { total } else { Words::ZERO };
        self.peaks = [Usage { total, large: Words::ZERO, piece }; 2];
    }

    /// Drops the runs, which a collection finds again.
    pub(super) fn give_up(&mut self) {
        self.clear();
        (self.is_overdrawn, self.promised, self.stops) = (false, Words::ZERO, self.stops + 1);
        if self.stops == RECENT_STOPS {
            (self.peaks, self.stops) = ([Usage::default(), self.peaks[0]], 0);
        }
    }

    /// What another mutator inherits: the runs, and the collection that is due.
    pub(super) fn bequeath(self, core: &mut Core) -> Reserve {
        core.change_promise(self.promised, Words::ZERO);
        let Reserve { runs, held, is_overdrawn, .. } = self;
        Reserve { runs, held, is_overdrawn, ..Reserve::default() }
    }

    fn clear(&mut self) {
        self.runs.clear();
        self.held = Words::ZERO;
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
    fn fill_one_run(&mut self, size: Words, core: &mut Core) -> bool {
        if size == Words::ZERO || self.runs.iter().any(|run| run.len() >= size) {
            return true;
        }
        let is_filled = self.fill(self.held + size, size, core);
        // Small objects draw on the first run last.
        self.runs.reverse();
        is_filled
    }
}

impl Local {
    /// Fills the reserve for the scope that is beginning. Fails if a collection must come first.
    pub(super) fn fill_reserve(&self, core: &mut Core) -> Option<()> {
        let reserve = &mut *self.reserve.borrow_mut();
        let threads = self.heap.shared.ledger.lock().attached_count();
        reserve.least = LEAST.min(core.capacity() / DIVISOR_FOR_ONE.max(DIVISOR_FOR_ALL * threads));
        let expected = reserve.expected();
        let need = saturating_sum(reserve.declared, expected.total);
        core.change_promise(std::mem::replace(&mut reserve.promised, need), need);
        if reserve.is_overdrawn {
            return None;
        }

        let (more, large) = if !core.can_expand_for_promises() {
            // The next scope may be longer, so it gets up to twice as much if that is to spare.
            let spare = (core.free_after_collection() / 2 / threads).saturating_sub(need);
            (saturating_sum(need, spare.clamp(expected.total / 8, expected.total)), expected.large)
        } else if core.is_concurrent() {
            return Some(());
        } else if core.is_short_of(need) {
            return None;
        } else {
            (Words::ZERO, Words::ZERO)
        };
        let total = saturating_sum(more, reserve.least);
        let piece =
            expected.piece.max(if reserve.declared > Words::ZERO { SMALL } else { Words(1) });
        let fill =
            |core: &mut Core| reserve.fill_one_run(large, core) && reserve.fill(total, piece, core);
        if total < core.capacity() && core.beyond_nursery(fill) {
            return Some(());
        }
        // A collection follows, which may be in the same pause and takes the runs back.
        reserve.clear();
        None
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
