//! How the heap is divided between the generations.
//!
//! ```text
//! | old objects | room to promote | eden | survivor | survivor |
//! ```
//!
//! The boundaries move, as in Appel's collector: whenever eden is empty it is redrawn to take all
//! of the free memory but what the next collection is expected to promote. If the heap must
//! grow while eden is in use, an *overflow* space is added at the top until the next full collection.

use std::mem;

use gclab_heap::{Address, BumpSpace, Memory, Request, Span, Words};

/// Each survivor space is this fraction of the free memory after a full collection.
const SURVIVOR_DIVISOR: u32 = 16;
/// A full collection is due when only this fraction of that memory is still free.
const FULL_DIVISOR: u32 = 4;
/// An object of more than this fraction of eden is born old.
const CROWDING_DIVISOR: u32 = 4;
/// The least room to promote, as a share of eden.
const MIN_PROMOTION_RATE: f64 = 0.125;
/// The most: all of eden may survive, and the copy buffers waste some more.
const MAX_PROMOTION_RATE: f64 = 1.125;
/// How much more than the last collection promoted to leave room for.
const PROMOTION_MARGIN: f64 = 1.5;
/// How much of a high promotion rate is still expected one collection later.
const PROMOTION_MEMORY: f64 = 0.8;

pub(crate) struct Spaces {
    memory: Memory,
    all: Span,
    old: BumpSpace,
    eden: BumpSpace,
    from_space: BumpSpace,
    to_space: BumpSpace,
    overflow: BumpSpace,
    /// The share of the young objects to leave room for in the old space.
    promotion_rate: f64,
    /// With less free memory than this, eden gets it all and the next collection is full.
    least_free: Words,
    /// If not, eden gets it all in any case.
    young_pays: bool,
}

impl Spaces {
    pub(crate) fn new(memory: Memory, capacity: Words) -> Spaces {
        let all = memory.up_to(capacity);
        let [eden, from_space, to_space, overflow] = [Span::EMPTY; 4].map(BumpSpace::new);
        let mut spaces = Spaces {
            memory,
            all,
            old: BumpSpace::new(all),
            eden,
            from_space,
            to_space,
            overflow,
            promotion_rate: MAX_PROMOTION_RATE,
            least_free: Words::ZERO,
            young_pays: true,
        };
        spaces.redraw_all();
        spaces
    }

    pub(crate) fn old(&self) -> &BumpSpace {
        &self.old
    }

    pub(crate) fn to_space(&self) -> &BumpSpace {
        &self.to_space
    }

    /// All that lies above the old space.
    pub(crate) fn young(&self) -> Span {
        Span { start: self.eden.span().start, end: self.all.end }
    }

    /// The spans that hold objects, lowest first; the first is the old space's.
    pub(crate) fn used(&self) -> [Span; 5] {
        let mut used = [&self.old, &self.eden, &self.from_space, &self.to_space, &self.overflow]
            .map(BumpSpace::used);
        used.sort();
        used
    }

    pub(crate) fn capacity(&self) -> Words {
        self.all.len()
    }

    pub(crate) fn would_crowd_eden(&self, size: Words) -> bool {
        size > self.eden.span().len() / CROWDING_DIVISOR && !self.is_full_due()
    }

    pub(crate) fn young_used(&self) -> Words {
        self.eden.used().len() + self.from_space.used().len() + self.overflow.used().len()
    }

    fn survivors_start(&self) -> Address {
        self.from_space.span().start.min(self.to_space.span().start)
    }

    /// Whether a young collection is likely to find room for what it promotes.
    pub(crate) fn can_promote(&self) -> bool {
        let expected = f64::from(self.eden.used().len().0) * self.promotion_rate / PROMOTION_MARGIN;
        !self.eden.used().is_empty()
            && !self.is_full_due()
            && f64::from(self.old.unused().len().0) > expected
    }

    /// Whether eden has taken the room to promote, or has overflowed.
    pub(crate) fn is_full_due(&self) -> bool {
        self.old.unused().is_empty() || !self.overflow.span().is_empty()
    }

    pub(crate) fn take_young(&mut self, request: Request) -> Option<Span> {
        // In an almost full heap, or for a long scope, eden needs the memory of the other spaces too.
        if request.want > self.eden.span().len() && self.young_used() == Words::ZERO {
            self.redraw(Words::ZERO, 0.0);
        }
        self.eden.take(request).or_else(|| self.overflow.take(request))
    }

    /// Room in the old space, for which it may take the young spaces' if they are empty.
    pub(crate) fn take_old(&mut self, size: Words) -> Option<Address> {
        if let Some(address) = self.old.allocate(size) {
            return Some(address);
        }
        if self.young_used() != Words::ZERO {
            return None;
        }
        self.old.set_end(self.all.end);
        let address = self.old.allocate(size);
        self.redraw_all();
        address
    }

    pub(crate) fn after_evacuation(&mut self, promoted: Words, young_pays: bool) {
        let rate = f64::from(promoted.0) / f64::from(self.eden.used().len().0.max(1));
        let remembered = self.promotion_rate * PROMOTION_MEMORY;
        self.promotion_rate =
            (rate * PROMOTION_MARGIN).max(remembered).clamp(MIN_PROMOTION_RATE, MAX_PROMOTION_RATE);
        self.eden.clear(&self.memory);
        self.from_space.clear(&self.memory);
        mem::swap(&mut self.from_space, &mut self.to_space);

        let free = self.survivors_start() - self.old.top();
        self.young_pays = young_pays;
        self.redraw_eden(if free < self.least_free || !young_pays {
            0.0
        } else {
            self.promotion_rate
        });
    }

    pub(crate) fn after_failed_evacuation(&mut self) {
        self.promotion_rate = MAX_PROMOTION_RATE;
    }

    /// Makes all that lies below `end` the old space, and frees the rest.
    pub(crate) fn after_compaction(&mut self, end: Address, young_pays: bool) {
        self.young_pays = young_pays;
        for used in self.used() {
            self.memory.free(Span::between(used.start.max(end), used.end));
        }
        self.old = BumpSpace::new(self.all);
        self.old.allocate(end - self.all.start);
        self.redraw_all();
    }

    /// Only after a compaction, when there are no young objects.
    pub(crate) fn resize(&mut self, capacity: Words) {
        let end = self.memory.up_to(capacity).end.max(self.old.top());
        self.memory.decommit(Span::between(end, self.all.end));
        self.all.end = end;
        self.redraw_all();
    }

    pub(crate) fn extend_overflow(&mut self, capacity: Words) {
        self.all.end = self.memory.up_to(capacity).end;
        self.overflow.set_end(self.all.end);
    }

    fn redraw_all(&mut self) {
        let free = self.all.end - self.old.top();
        self.least_free = free / FULL_DIVISOR;
        match self.young_pays {
            true => self.redraw(free / SURVIVOR_DIVISOR, self.promotion_rate),
            false => self.redraw(Words::ZERO, 0.0),
        }
    }

    /// Redraws the young spaces, which are empty.
    fn redraw(&mut self, survivor: Words, promotion_rate: f64) {
        self.from_space = BumpSpace::new(Span::new(self.all.end - survivor * 2, survivor));
        self.to_space = BumpSpace::new(Span::new(self.all.end - survivor, survivor));
        self.overflow = BumpSpace::new(Span::new(self.all.end, Words::ZERO));
        self.redraw_eden(promotion_rate);
    }

    /// Redraws eden, which is empty, leaving room to promote that share of it.
    fn redraw_eden(&mut self, promotion_rate: f64) {
        let free = Span { start: self.old.top(), end: self.survivors_start() };
        let reserve = f64::from(free.len().0) * promotion_rate / (1.0 + promotion_rate);
        let (reserve, eden) = free.split(Words(reserve as u32));
        self.old.set_end(reserve.end);
        self.eden = BumpSpace::new(eden);
    }
}
