//! The collector, and what is locked with it.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bumpalo::Bump;
use gclab_heap::verify::Verifier;
use gclab_heap::{
    Address, Collector, Demand, Duty, LogEntry, OwnedSizes, Placement, Request, Span, Watch, Words,
};

use super::first_touch::FirstTouches;
use super::overhead_limit::OverheadLimit;
use super::prefault::Prefaulter;
use super::sizing::Sizing;
use super::triggers::{Aftermath, Triggers};
use super::{Shared, cause};
use crate::ByteSize;
use crate::mutator::{Buffers, Reserve};

/// A mutator is given at most 256 KiB at a time, which bounds its time to a safepoint.
const MAX_BATCH: Words = Words(64 << 10);
/// In a small heap it is given this fraction, so that other mutators get their share.
const BATCHES_PER_HEAP: u32 = 128;

/// What a mutator must do before it goes on allocating.
pub(crate) enum Task {
    Duty(Duty),
    Collect(&'static str, Demand),
    /// Deal with some of what the last collection found dead.
    ClearAway,
}

pub(crate) struct Core {
    pub(super) collector: Box<dyn Collector>,
    pub(super) sizing: Sizing,
    pub(super) triggers: Triggers,
    pub(super) overhead_limit: OverheadLimit,
    pub(super) verifier: Option<Verifier>,
    /// For what lives as long as one collection.
    pub(super) scratch: Bump,
    /// The barrier's log entries that no mutator holds any more.
    pub(crate) log: Vec<LogEntry>,
    /// The memory that mutators held when they left, for later ones to use until the next stop.
    pub(crate) spare_buffers: Vec<(Buffers, Reserve)>,
    /// What the scopes of all mutators may take, as they have said since the last collection.
    pub(super) promised: ByteSize,
    pub(super) next_id: u64,
    /// When the last collection ended, or the heap was built.
    pub(super) resumed: Instant,
    /// How long mutators have run, and what they have allocated, since the policies were last told.
    pub(super) mutators_share: (Duration, ByteSize),
    /// When the last stop's figures ended, from which moment any delay is a stall.
    pub(crate) restarted: Instant,
    /// The processor time of the pauses up to the last collection.
    pub(super) pause_cpu: Duration,
    /// That of the collector's declared work outside them.
    pub(super) declared_work: Duration,
    /// Set while the collector runs, and so left set if it panics or fails verification.
    pub(super) broken: bool,
    bounds: Span,
    is_concurrent: bool,
    /// When the last collection that was not a mere step ended.
    cycle_began: Instant,
    prefaulter: Prefaulter,
    first_touches: FirstTouches,
}

impl Core {
    pub(super) fn new(
        collector: Box<dyn Collector>,
        bounds: Span,
        sizing: Sizing,
        verifier: Option<Verifier>,
        is_concurrent: bool,
    ) -> Core {
        let mut core = Core {
            collector,
            sizing,
            triggers: Triggers::default(),
            overhead_limit: OverheadLimit::default(),
            verifier,
            scratch: Bump::new(),
            log: Vec::new(),
            spare_buffers: Vec::new(),
            promised: ByteSize::ZERO,
            next_id: 0,
            resumed: Instant::now(),
            mutators_share: Default::default(),
            restarted: Instant::now(),
            pause_cpu: Duration::ZERO,
            declared_work: Duration::ZERO,
            broken: false,
            bounds,
            is_concurrent,
            cycle_began: Instant::now(),
            prefaulter: Prefaulter::new(is_concurrent),
            first_touches: FirstTouches::default(),
        };
        core.begin_cycle(Words::ZERO, Aftermath::default());
        core
    }

    /// Notes what a collection has left, once the heap has its new size.
    pub(super) fn begin_cycle(&mut self, retained: Words, last: Aftermath) {
        const SAMPLE: Words = Words(1 << 20);
        let share = f64::from(SAMPLE.0) / f64::from(self.collector.footprint(SAMPLE).0);
        let room = Words((f64::from(self.sizing.capacity().0) * share) as u32);
        self.triggers.follow(Aftermath { free: room.saturating_sub(retained), ..last });
        self.sizing.begin_cycle(retained);
        self.prefaulter.begin_cycle(retained);
        self.cycle_began = Instant::now();
    }

    pub(crate) fn is_young(&self, object: Address) -> bool {
        self.collector.is_young(object)
    }

    pub(super) fn assert_whole(&self) {
        assert!(!self.broken, "the heap is unusable: an earlier collection failed");
    }

    pub(crate) fn watch(&self) -> Watch {
        self.collector.watch()
    }

    pub(crate) fn task_before_refill(&mut self, size: Words, heap: &Shared) -> Option<Task> {
        self.assert_whole();
        match self.collector.duty(size) {
            None | Some(Duty::Pause(_)) if heap.weak.has_dead() => Some(Task::ClearAway),
            // A concurrent cycle starts early in any case.
            duty if duty.is_some() || self.is_concurrent => duty.map(Task::Duty),
            _ => {
                let registered = heap.registered_words.load(Relaxed);
                let demand = self.triggers.for_finalization(size.max(self.batch()), registered);
                demand.map(|demand| Task::Collect(cause::FINALIZATION, demand))
            }
        }
    }

    pub(crate) fn task_before_owner(&mut self, owned: OwnedSizes, heap: &Shared) -> Option<Task> {
        self.assert_whole();
        if heap.weak.has_dead() {
            return Some(Task::ClearAway);
        }
        let demand = self.triggers.for_owned_values(owned, || self.cycle_began.elapsed())?;
        Some(match self.is_concurrent {
            true => Task::Duty(self.collector.hasten(cause::OWNED_VALUES)),
            false => Task::Collect(cause::OWNED_VALUES, demand),
        })
    }

    /// How much memory a mutator should ask for at a time.
    pub(crate) fn batch(&self) -> Words {
        (self.sizing.capacity() / BATCHES_PER_HEAP).min(MAX_BATCH)
    }

    /// Fills the empty `runs` from the collector, unless the nursery is full.
    pub(crate) fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        self.assert_whole();
        let Some(left) = self.sizing.nursery_left() else { return };
        loop {
            self.collector.refill(Request::new(request.need, request.want.min(left)), runs);
            if !runs.is_empty() || !self.expand(request.need) {
                break;
            }
        }
        runs.iter().for_each(|&run| self.hand_out(run, request.need));
    }

    pub(crate) fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        self.assert_whole();
        if size > self.bounds.len() || self.sizing.nursery_left().is_none() {
            return None;
        }
        let placement = loop {
            match self.collector.allocate_large(size) {
                Some(placement) => break placement,
                None => self.expand(size).then_some(())?,
            }
        };
        self.hand_out(Span::new(placement.address, size), size);
        Some(placement)
    }

    fn expand(&mut self, size: Words) -> bool {
        self.sizing.expand(size, self.is_concurrent, &mut *self.collector)
    }

    /// Grows by `size` or more whatever that costs, and tells whether it could.
    pub(crate) fn force_expand(&mut self, size: Words) -> bool {
        self.sizing.grow_by(size, |capacity| self.collector.force_expand(capacity))
    }

    /// Notes that a mutator's scopes may now take `new` more than its reserve, and not `old`.
    pub(crate) fn change_promise(&mut self, old: Words, new: Words) {
        self.promised = self.promised.saturating_sub(old.size()) + new.size();
    }

    /// Whether the heap could expand for all that scopes may take, with much to spare.
    pub(crate) fn can_expand_for_promises(&mut self) -> bool {
        let room = self.sizing.room_to_grow().saturating_sub(self.capacity() / 4) / 2;
        let promised = Words::within(self.promised).max(Words(1));
        // Asking for the capacity that it has shows whether the collector can expand.
        promised <= room
            && self.collector.footprint(promised) <= room
            && self.collector.force_expand(self.sizing.capacity())
    }

    /// Whether a collection is better than starting on something that takes `size`.
    pub(crate) fn is_short_of(&self, size: Words) -> bool {
        size > Words::ZERO && self.triggers.is_short_of(size)
    }

    pub(crate) fn free_after_collection(&self) -> Words {
        self.triggers.free_after_collection()
    }

    pub(crate) fn is_concurrent(&self) -> bool {
        self.is_concurrent
    }

    /// Runs `work`, whose requests the nursery neither bounds nor counts.
    pub(crate) fn beyond_nursery<R>(&mut self, work: impl FnOnce(&mut Core) -> R) -> R {
        let left = self.sizing.replace_nursery(None);
        let result = work(self);
        self.sizing.replace_nursery(left);
        result
    }

    /// Before a request for `size`: has a helper commit the memory that will be handed out soon.
    pub(crate) fn look_ahead(&mut self, size: Words, heap: &Shared) {
        self.prefaulter.choose_pages(size, &heap.memory, &heap.workers);
        self.prefaulter.look_ahead(self.collector.upcoming(), &heap.memory, &heap.workers);
    }

    pub(crate) fn capacity(&self) -> Words {
        self.sizing.capacity()
    }

    /// A word of each page that has just been handed out for the first time.
    pub(crate) fn take_fresh_pages(&mut self) -> Vec<Span> {
        self.first_touches.take_due()
    }

    /// Changes the capacity. Tells whether objects kept it well above what was wanted.
    pub(super) fn resize(&mut self, wanted: Words) -> bool {
        if wanted < self.sizing.capacity() {
            self.prefaulter.forget_above(Address::NULL + wanted.min(self.bounds.len()));
        }
        self.first_touches.forget();
        self.sizing.resize(wanted, &mut *self.collector)
    }

    fn hand_out(&mut self, run: Span, need: Words) {
        self.broken = true;
        assert!(
            self.bounds.overlap(run) == run && run.len() >= need,
            "the collector was asked for {} and handed out {}..{}",
            need.size(),
            run.start,
            run.end
        );
        if let Some(Err(error)) = self.verifier.as_mut().map(|verifier| verifier.check_run(run)) {
            panic!("heap verification failed in an allocation: {error}");
        }
        self.sizing.handed_out(run.len());
        self.triggers.handed_out(run.len());
        self.prefaulter.handed_out(run.len());
        self.first_touches.hand_out(run);
        self.broken = false;
    }
}
