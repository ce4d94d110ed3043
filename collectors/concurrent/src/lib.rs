//! Snapshot-at-the-beginning marking beside the mutators, after Yuasa, in a mark-region heap.
//!
//! Mutators allocate into the holes that the last marking left, while the next fills in a second
//! bitmap. A *cycle* goes like this:
//!
//! 1. *Concurrent Start*, a pause: shade the objects that the roots refer to.
//! 2. *Concurrent Mark*: workers trace while the mutators run. The barrier shades every object whose
//!    reference is overwritten, and memory is marked as it is handed out, so new objects are black.
//!    Last, they find the blocks that are full, which step 4 can then leap over.
//! 3. *Remark*, a pause: shade what is left in the barrier's buffers. If that leads to more than a
//!    little marking, go back to step 2. If not, process the weak tables and swap the bitmaps.
//! 4. Mutators sweep lazily, and a worker clears the old bitmap.
//!
//! Whatever was reachable at step 1 gets marked: to hide it from the trace, a mutator would have to
//! break a path to it, and the barrier shades what is cut off. Whatever a mutator can reach later
//! was reachable then, or is new, or came from a weak reference, and reading that shades it too.
//! So what is unmarked after step 3 is garbage. What died during the cycle waits for the next.
//!
//! The `pacer` starts a cycle early enough to end before memory does, and makes mutators that outrun
//! it help. If memory runs out even so, the marking is finished in a pause. If that is not enough,
//! or the program asks for a collection, a *Full* one compacts the heap.
#![forbid(unsafe_code)]

mod barrier;
mod chore;
mod cleanup;
mod cycle;
mod outlook;
mod pacer;
mod phases;

use std::sync::Arc;
use std::time::Duration;

use gclab_compact::Compactor;
use gclab_heap::timing::{ByteSize, PhaseTimes};
use gclab_heap::{
    Barrier, Built, Collector, CollectorOption, CollectorSpec, Demand, Duty, Feature, Holes, Kind,
    MarkBitmap, Memory, Outcome, Pause, Placement, Reach, Request, Setup, Span, Watch, Words,
};

use crate::barrier::SnapshotBarrier;
use crate::cleanup::Cleanup;
use crate::cycle::Cycle;
use crate::outlook::Outlook;
use crate::pacer::Pacer;
use crate::phases::Phases;

/// The `concurrent` collector.
pub const CONCURRENT: CollectorSpec = CollectorSpec {
    features: Feature::CONCURRENT,
    options: &[CollectorOption {
        name: "barrier",
        default: "on",
        summary: "or off, to watch it lose live objects",
    }],
    ..CollectorSpec::new(
        "concurrent",
        "marks while the program runs, for pauses of under a millisecond",
        Concurrent::build,
    )
};

/// The most references that a Remark follows before it lets the mutators go on.
const REMARK_EDGES: usize = 4096;
/// The most that a mutator is given at a time, so that sweeping and marking it is no pause either.
const BATCH: Words = Words(16 << 10);
/// The same while it has to help, so that it helps often and briefly.
const RATION: Words = Words(1 << 10);

/// What such a mutator is given for an object of `size`: enough that little is left over.
fn ration(size: Words) -> Words {
    if size > Request::MAX_NEED { size } else { RATION.max(size * 8) }
}

struct Concurrent {
    memory: Memory,
    /// What the last marking found, and so where the holes are.
    marks: Arc<MarkBitmap>,
    /// What the current marking has found. Between cycles, `cleanup` clears it.
    next_marks: Arc<MarkBitmap>,
    holes: Holes,
    outlook: Outlook,
    cycle: Option<Arc<Cycle>>,
    cleanup: Arc<Cleanup>,
    barrier: Arc<SnapshotBarrier>,
    barrier_is_on: bool,
    pacer: Pacer,
    /// Whether the mutator that is being served has had to help.
    rationing: bool,
    /// Whether the next Remark must end the cycle, because memory has run out.
    must_finish: bool,
    ended: Option<(Arc<PhaseTimes>, Duration)>,
    compactor: Compactor,
    phases: Arc<Phases>,
}

impl Concurrent {
    fn build(setup: &mut Setup) -> Built {
        let (memory, phases) = (setup.memory().clone(), Arc::new(Phases::declare(setup)));
        let holes = Holes::new(memory.up_to(setup.capacity()));
        let (marks, next_marks) = (MarkBitmap::new(setup)?, MarkBitmap::new(setup)?);
        let (marks, next_marks) = (Arc::new(marks), Arc::new(next_marks));
        Ok(Box::new(Concurrent {
            outlook: Outlook::survey(&marks, &holes),
            cycle: None,
            cleanup: Arc::new(Cleanup::new(&memory, &next_marks, &marks, &holes, &phases)),
            barrier: Arc::default(),
            barrier_is_on: setup.option_with("barrier", |value| match value {
                "on" | "off" => Ok(value == "on"),
                _ => Err("it must be on or off"),
            })?,
            pacer: Pacer::new(holes.space().len()),
            rationing: false,
            must_finish: false,
            ended: None,
            compactor: Compactor::new(setup)?,
            memory,
            marks,
            next_marks,
            holes,
            phases,
        }))
    }

    fn start(&mut self, pause: &Pause) -> Outcome {
        let phases = &self.phases.start.1;
        if !self.cleanup.is_finished() {
            let _timer = pause.times.time(phases.finish_cleanup);
            self.cleanup.finish();
        }
        let cycle = Arc::new(Cycle::new(pause, self.holes.space(), &self.next_marks, &self.phases));
        cycle.shade_roots(pause, phases);

        let _timer = pause.times.time(phases.wake_workers);
        cycle.spawn_markers(pause.workers);
        self.pacer.start(self.free(), pause.occupied);
        self.barrier.report_to(Some(&cycle));
        self.cycle = Some(cycle);
        Outcome::unfinished(pause)
    }

    fn remark(&mut self, pause: &Pause, cycle: &Cycle) -> Outcome {
        let phases = self.phases.remark.1;
        // Even in a tiny heap a cycle takes a few steps, so that it can be tested and watched.
        let step = (pause.occupied.objects as usize / 4).clamp(1, REMARK_EDGES);
        if !cycle.finalize(pause, &phases, (!self.must_finish).then_some(step)) {
            return Outcome::unfinished(pause);
        }
        cycle.process_weak_tables(pause, &phases.weak);

        let stopping = pause.times.time(phases.stop_workers);
        self.end_cycle();
        drop(stopping);

        let _timer = pause.times.time(phases.start_sweep);
        std::mem::swap(&mut self.marks, &mut self.next_marks);
        self.pacer.finish(cycle.marked(), self.free(), self.must_finish);
        self.start_cleanup(pause);
        // After the heap has shrunk, what lay above its end is free once it has died.
        if let (used, true) = (self.holes.used(), self.holes.used().end > self.holes.space().end) {
            let end = self.marks.marked_end(used).max(self.holes.space().end);
            self.memory.decommit(Span { start: end, ..used });
            self.holes.retreat(end);
        }
        self.holes.restart_knowing(Arc::clone(&cycle.full_blocks));
        self.plan_sweep();

        let (retained, survived) = (cycle.retained(pause), cycle.marked().words);
        Outcome { reach: Reach::Snapshot, retained, survived, promoted: Words::ZERO }
    }

    fn compact(&mut self, pause: &Pause) -> Outcome {
        let (phases, used) = (self.phases.full.1, self.holes.used());
        let abandoned = {
            let _timer = pause.times.time(phases.abandon);
            self.cleanup.finish();
            self.end_cycle()
        };
        let compacted = self.compactor.run(pause, &phases.compact, &self.marks, &[used], |it| it);

        let _timer = pause.times.time(phases.rebuild);
        if abandoned {
            self.next_marks.clear(used);
        }
        self.holes.after_compaction(&self.memory, &self.marks, compacted.end);
        self.memory.decommit(Span::between(compacted.end.max(self.holes.space().end), used.end));
        self.pacer.know(compacted.live);
        self.plan_sweep();
        Outcome::exhaustive(compacted.live)
    }

    /// Stops the marking, if there is one, and tells whether there was.
    fn end_cycle(&mut self) -> bool {
        self.barrier.report_to(None);
        self.ended = self.cycle.take().map(|cycle| cycle.close());
        self.ended.is_some()
    }

    fn start_cleanup(&mut self, pause: &Pause) {
        let Concurrent { memory, next_marks, marks, holes, phases, .. } = self;
        self.cleanup = Arc::new(Cleanup::new(memory, next_marks, marks, holes, phases));
        let cleanup = Arc::clone(&self.cleanup);
        pause.workers.spawn(move || while cleanup.help() {});
    }

    fn plan_sweep(&mut self) {
        self.outlook = Outlook::survey(&self.marks, &self.holes);
        if self.outlook.needs_crumbs() {
            self.holes.use_crumbs();
        }
    }

    /// About how much the mutators can still be given.
    fn free(&self) -> Words {
        self.outlook.free_in(self.holes.unswept()) + self.holes.passed_over()
    }

    /// Marks memory that is handed out during a cycle.
    fn blacken(&self, run: Span) {
        if self.cycle.is_some() {
            self.next_marks.set(run, true);
        }
    }
}

impl Collector for Concurrent {
    fn duty(&mut self, size: Words) -> Option<Duty> {
        let (free, rations) = (self.free().saturating_sub(size), ration(size).0 / RATION.0);
        let duty = match &self.cycle {
            None if !self.pacer.is_due(free) => None,
            None if self.cleanup.is_finished() => Some(Duty::Pause("Pacer")),
            None => Some(self.cleanup.assistance(rations)),
            Some(cycle) if cycle.is_finished() => Some(Duty::Pause("Marking Done")),
            Some(cycle) => {
                self.pacer.debt(free, cycle.marked(), rations).map(|debt| cycle.assistance(debt))
            }
        };
        self.rationing = matches!(duty, Some(Duty::Assist(_)));
        duty
    }

    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        let most = if self.rationing { ration(request.need) } else { BATCH };
        let request = Request::new(request.need, request.want.min(most));
        let Concurrent { phases, holes, memory, marks, .. } = self;
        phases.lazy_sweep.time(|| holes.refill(memory, marks, request, runs));
        runs.iter().for_each(|&run| self.blacken(run));

        let (next, _) = self.holes.unswept().split(most);
        self.marks.prefetch(next);
        if self.cycle.is_some() {
            self.next_marks.prefetch(next);
        }
    }

    fn joins_runs(&self) -> bool {
        true
    }

    fn upcoming(&self) -> Span {
        self.holes.untouched()
    }

    fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        let Concurrent { phases, holes, memory, marks, .. } = self;
        let address = phases.lazy_sweep.time(|| holes.take(memory, marks, size))?;
        self.blacken(Span::new(address, size));
        Some(Placement { address, watched: false })
    }

    fn plan(&mut self, demand: Demand, _: Words) -> Kind {
        self.must_finish = demand != Demand::Step;
        match (demand, &self.cycle) {
            (Demand::Step | Demand::Any, None) => self.phases.start.0,
            (Demand::Step | Demand::Any, Some(_)) => self.phases.remark.0,
            _ => self.phases.full.0,
        }
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        match self.cycle.clone() {
            _ if pause.kind == self.phases.full.0 => self.compact(pause),
            None => self.start(pause),
            Some(cycle) => self.remark(pause, &cycle),
        }
    }

    fn resize(&mut self, capacity: Words) -> Words {
        self.cleanup.finish_giving_back();
        self.memory.decommit(self.holes.set_end(self.memory.up_to(capacity).end));
        self.pacer.resize(self.holes.space().len());
        self.plan_sweep();
        capacity
    }

    /// What is allocated during a cycle survives it, and needs room too.
    fn footprint(&self, live: Words) -> Words {
        live + live / 2
    }

    fn metadata_size(&self) -> ByteSize {
        self.holes.metadata_size() + self.outlook.metadata_size()
    }

    fn barrier(&self) -> Option<Arc<dyn Barrier>> {
        Some(self.barrier.clone())
    }

    fn watch(&self) -> Watch {
        if self.cycle.is_some() && self.barrier_is_on { Watch::Overwrites } else { Watch::Nothing }
    }

    fn take_concurrent_work(&mut self) -> Option<(Arc<PhaseTimes>, Duration)> {
        self.ended.take()
    }
}

impl Drop for Concurrent {
    fn drop(&mut self) {
        self.end_cycle();
    }
}
