//! The collector, and what is locked with it.

use std::time::{Duration, Instant};

use bumpalo::Bump;
use gclab_heap::verify::Verifier;
use gclab_heap::{Collector, Duty, LogEntry, Opaque, Placement, Request, Span, Watch, Words};

use super::Shared;
use super::first_touch::FirstTouches;
use super::prefault::Prefaulter;
use super::sizing::Sizing;

/// A mutator is given at most 256 KiB at a time, which bounds its time to a safepoint.
const MAX_BATCH: Words = Words(64 << 10);
/// In a small heap it is given this fraction, so that other mutators get their share.
const BATCHES_PER_HEAP: u32 = 128;

pub(crate) struct Core {
    pub(super) collector: Box<dyn Collector>,
    pub(super) sizing: Sizing,
    pub(super) verifier: Option<Verifier>,
    /// For what lives as long as one collection.
    pub(super) scratch: Bump,
    /// The barrier's log entries that no mutator holds any more.
    pub(crate) log: Vec<LogEntry>,
    /// The values that dead objects owned, to be dropped outside the pause.
    pub(crate) dead_values: Vec<Opaque>,
    pub(super) next_id: u64,
    /// When the last collection ended, or the heap was built.
    pub(super) resumed: Instant,
    /// When the last stop's figures ended, from which moment any delay is a stall.
    pub(crate) restarted: Instant,
    /// The processor time of the pauses up to the last collection.
    pub(super) pause_cpu: Duration,
    /// That of the collector's declared work outside them.
    pub(super) declared_work: Duration,
    /// Set while the collector runs, and so left set if it panics or fails verification.
    pub(super) broken: bool,
    bounds: Span,
    prefaulter: Prefaulter,
    first_touches: FirstTouches,
}

impl Core {
    pub(super) fn new(
        collector: Box<dyn Collector>,
        bounds: Span,
        sizing: Sizing,
        verifier: Option<Verifier>,
    ) -> Core {
        Core {
            collector,
            sizing,
            verifier,
            scratch: Bump::new(),
            log: Vec::new(),
            dead_values: Vec::new(),
            next_id: 0,
            resumed: Instant::now(),
            restarted: Instant::now(),
            pause_cpu: Duration::ZERO,
            declared_work: Duration::ZERO,
            broken: false,
            bounds,
            prefaulter: Prefaulter::default(),
            first_touches: FirstTouches::default(),
        }
    }

    pub(super) fn assert_whole(&self) {
        assert!(!self.broken, "the heap is unusable: an earlier collection failed");
    }

    pub(crate) fn watch(&self) -> Watch {
        self.collector.watch()
    }

    pub(crate) fn duty(&mut self, size: Words) -> Option<Duty> {
        self.assert_whole();
        self.collector.duty(size)
    }

    /// How much memory a mutator should ask for at a time.
    pub(crate) fn batch(&self) -> Words {
        (self.sizing.capacity() / BATCHES_PER_HEAP).min(MAX_BATCH)
    }

    /// Fills the empty `runs` from the collector, unless the nursery is full.
    pub(crate) fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        self.assert_whole();
        let Some(left) = self.sizing.nursery_left() else { return };
        self.collector.refill(Request::new(request.need, request.want.min(left)), runs);
        runs.iter().for_each(|&run| self.hand_out(run, request.need));
    }

    pub(crate) fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        self.assert_whole();
        if size > self.bounds.len() || self.sizing.nursery_left().is_none() {
            return None;
        }
        let placement = self.collector.allocate_large(size)?;
        self.hand_out(Span::new(placement.address, size), size);
        Some(placement)
    }

    /// Has a helper commit the memory that the collector will hand out soon.
    pub(crate) fn look_ahead(&mut self, heap: &Shared) {
        self.prefaulter.look_ahead(self.collector.upcoming(), &heap.memory, &heap.workers);
    }

    /// A word of each page that has just been handed out for the first time.
    pub(crate) fn take_fresh_pages(&mut self) -> Vec<Span> {
        self.first_touches.take_due()
    }

    /// Changes the capacity. Tells whether objects kept it well above what was wanted.
    pub(super) fn resize(&mut self, wanted: Words) -> bool {
        self.prefaulter.forget();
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
        self.first_touches.hand_out(run);
        self.broken = false;
    }
}
