//! Immix, after Blackburn and McKinley: a mark-region collector, with sticky marks for generations.
//!
//! The heap is divided into 128-byte *lines* and 32 KiB *blocks*. Objects are marked where they
//! are, and a run of lines with no marks is a *hole*, which mutators bump-allocate into. So a
//! collection costs one marking of what it looks at, and allocation is as fast as after copying.
//!
//! 1. A *full* collection clears the marks and traces from the roots.
//! 2. A *young* collection leaves the marks as they are: they are *sticky*, and a marked object is
//!    old. Tracing from the roots and from the old objects that the program has written to then
//!    marks the young survivors and stops at everything else.
//! 3. Nothing is swept in the pause. Mutators find the next holes when they need them.
//! 4. When too much free memory is in pieces smaller than a line, some free blocks are held back,
//!    and the next full collection *defragments*: it evacuates the most wasteful blocks into them.
//! 5. If that is not enough, or an allocation still fails, the heap is *compacted* by sliding.
//!
//! After any collection every reachable object is marked. A young one keeps that true because an
//! old object can come to refer to an unmarked one only by a store, which the barrier remembers.
//! Young collections do not pay when most objects live for a while and then die, so the `policy`
//! module chooses each time, and the barrier is off whenever the next collection will be full.
#![forbid(unsafe_code)]

mod defrag;
mod phases;
mod policy;
mod sticky;

use std::sync::Arc;

use gclab_compact::Compactor;
use gclab_heap::timing::{ByteSize, Phase};
use gclab_heap::{
    Address, Barrier, Built, Collector, CollectorOption, CollectorSpec, Demand, Feature, Holes,
    Kind, LogEntry, MarkBitmap, Memory, Outcome, Pause, Placement, Reach, RememberedSet, Request,
    Scope, Setup, Span, Tally, Watch, Words, WorkClock,
};

use crate::defrag::Headroom;
use crate::phases::{FullPhases, Kinds};
use crate::policy::{Choice, MarkSample, Policy};
use crate::sticky::Sticky;

/// The `immix` collector.
pub const IMMIX: CollectorSpec = CollectorSpec {
    features: Feature::GENERATIONAL,
    options: &[CollectorOption {
        name: "young",
        default: "auto",
        summary: "or never, for full collections only",
    }],
    ..CollectorSpec::new(
        "immix",
        "marks in place and allocates into the gaps, with young collections when they pay",
        Immix::build,
    )
};

struct Immix {
    memory: Memory,
    marks: MarkBitmap,
    holes: Holes,
    headroom: Headroom,
    /// The marked objects, dead or alive.
    old: Tally,
    written: Arc<RememberedSet>,
    compactor: Compactor,
    policy: Policy,
    kinds: Kinds,
    lazy_sweep: Arc<WorkClock>,
}

impl Immix {
    fn build(setup: &mut Setup) -> Built {
        let space = setup.memory().up_to(setup.capacity());
        let young = setup.option_with("young", |value| match value {
            "auto" | "never" => Ok(value == "auto"),
            _ => Err("it must be auto or never"),
        })?;
        Ok(Box::new(Immix {
            memory: setup.memory().clone(),
            marks: MarkBitmap::new(setup)?,
            holes: Holes::new(space),
            headroom: Headroom::default(),
            old: Tally::default(),
            written: Arc::new(RememberedSet::new(setup)?),
            compactor: Compactor::new(setup)?,
            policy: Policy::new(space.len(), young),
            kinds: Kinds::declare(setup),
            lazy_sweep: setup.work_clock("Lazy Sweep"),
        }))
    }

    fn collect_young(&mut self, pause: &Pause) -> Outcome {
        let phases = self.kinds.young.1;
        let remembered = self.written.merge(pause, &phases.merge);
        let remembered_slots = remembered.iter().flatten().map(|slots| slots.len()).sum();
        let sticky = Sticky { memory: pause.memory, marks: &self.marks, watch: true };
        let survivors = phases.mark.run_from(pause, remembered, || sticky.marking()).tally;

        self.old += survivors;
        self.policy.after_young(survivors, pause.log.len(), remembered_slots);
        let survived = survivors.words;
        Outcome { reach: Reach::Young, retained: self.old, survived, promoted: survived }
    }

    fn collect_full(&mut self, pause: &Pause, phases: FullPhases) -> Outcome {
        let (used, watch) = (self.holes.used(), self.policy.watches_survivors());
        let (headroom, sample) = self.retire_old_marks(pause, phases.sample);
        let evacuation = phases.defragment.map(|defragment| {
            let _timer = pause.times.time(defragment.choose);
            headroom.plan(&self.marks, used)
        });
        phases.clear.run(pause, &self.marks, &[used]);

        let sticky = Sticky { memory: pause.memory, marks: &self.marks, watch };
        self.old = match &evacuation {
            None => phases.mark.run(pause, || sticky.marking()).tally,
            Some(evacuation) => evacuation.run(pause, &phases, sticky),
        };

        let _timer = pause.times.time(phases.finish);
        let young_share = sample.share_of_new_marks(&self.marks);
        self.holes.retreat(self.marks.marked_end(used));
        self.policy.after_full(self.old, young_share);
        if self.policy.wants_to_defragment() {
            self.headroom = Headroom::hold_back(&self.marks, &mut self.holes);
        }
        let promoted = self.share_of_old(young_share);
        Outcome { reach: Reach::Full, retained: self.old, survived: self.old.words, promoted }
    }

    fn compact(&mut self, pause: &Pause) -> Outcome {
        let (phases, used) = (self.kinds.compact.1, self.holes.used());
        let (_, sample) = self.retire_old_marks(pause, phases.sample);
        let compacted =
            self.compactor
                .run(pause, &phases.compact, &self.marks, &[used], |header| header.watched());

        let _timer = pause.times.time(phases.finish);
        let young_share = sample.share_of_new_marks(&self.marks);
        self.holes.after_compaction(&self.memory, &self.marks, compacted.end);
        self.old = compacted.live;
        self.policy.after_compaction(self.old);
        Outcome { promoted: self.share_of_old(young_share), ..Outcome::exhaustive(self.old) }
    }

    /// Before a trace of the whole heap: gives up what rests on the marks, and samples them.
    fn retire_old_marks(&mut self, pause: &Pause, sampling: Phase) -> (Headroom, MarkSample) {
        self.written.discard(pause.log);
        let _timer = pause.times.time(sampling);
        (std::mem::take(&mut self.headroom), MarkSample::take(&self.marks, self.holes.used()))
    }

    fn share_of_old(&self, share: f64) -> Words {
        Words((f64::from(self.old.words.0) * share) as u32)
    }
}

impl Collector for Immix {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        self.lazy_sweep.time(|| self.holes.refill(&self.memory, &self.marks, request, runs));
        self.policy.count_holes(runs.len());
    }

    fn joins_runs(&self) -> bool {
        true
    }

    fn upcoming(&self) -> Span {
        if self.holes.is_at_frontier() { self.holes.untouched() } else { Span::EMPTY }
    }

    fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        let address = self.lazy_sweep.time(|| self.holes.take(&self.memory, &self.marks, size))?;
        Some(Placement { address, watched: false })
    }

    fn plan(&mut self, demand: Demand, used: Words) -> Kind {
        let held_back = self.headroom.size();
        let free = self.holes.space().len().saturating_sub(used + held_back);
        let wasted = self.holes.refused().map(|size| free.saturating_sub(size));
        match self.policy.choose(demand, used, wasted) {
            Choice::Young => self.kinds.young.0,
            Choice::Full if held_back == Words::ZERO => self.kinds.full.0,
            Choice::Full => self.kinds.defragment.0,
            Choice::Compact => self.kinds.compact.0,
        }
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let Kinds { young, full, defragment, .. } = self.kinds;
        self.policy.count_roots(pause.root_count(Scope::Young), pause.root_count(Scope::Full));
        let outcome = match pause.kind {
            kind if kind == young.0 => self.collect_young(pause),
            kind if kind == full.0 => self.collect_full(pause, full.1),
            kind if kind == defragment.0 => self.collect_full(pause, defragment.1),
            _ => self.compact(pause),
        };
        match outcome.reach {
            Reach::Full => self.holes.restart(),
            _ => self.holes.restart_with_more_marks(),
        }
        outcome
    }

    fn resize(&mut self, capacity: Words) -> Words {
        let end = self.memory.up_to(capacity).end.max(self.holes.used().end);
        self.memory.decommit(self.holes.set_end(end));
        self.policy.resize(self.holes.space().len());
        capacity.max(self.holes.space().end - Address::NULL)
    }

    // The policy is not told: mutators have been running under its last answer.
    fn expand(&mut self, capacity: Words) -> bool {
        self.holes.set_end(self.memory.up_to(capacity).end.max(self.holes.space().end));
        true
    }

    fn metadata_size(&self) -> ByteSize {
        self.holes.metadata_size() + self.headroom.metadata_size()
    }

    fn barrier(&self) -> Option<Arc<dyn Barrier>> {
        Some(self.written.clone())
    }

    fn watch(&self) -> Watch {
        if self.policy.remembers_stores() { Watch::Flagged } else { Watch::Nothing }
    }

    fn is_young(&self, object: Address) -> bool {
        !self.marks.is_marked(object)
    }

    fn remembered(&self, log: &[LogEntry]) -> Option<Vec<Span>> {
        let slots = || log.iter().map(|&entry| self.written.slots(entry)).collect();
        self.policy.remembers_stores().then(slots)
    }
}
