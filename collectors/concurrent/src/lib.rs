//! Snapshot-at-the-beginning marking beside the mutators, after Yuasa, in a mark-region heap.
//!
//! Mutators allocate into the holes that the last marking left, while the next fills in a second
//! bitmap. A *cycle* goes like this:
//!
//! 1. *Concurrent Start*, a pause: shade the objects that the roots refer to. Where roots are many,
//!    only take a snapshot of them.
//! 2. *Concurrent Mark*: workers trace while the mutators run. The barrier shades every object whose
//!    reference is overwritten, and memory is marked as it is handed out, so new objects are black.
//! 3. *Remark*, a pause: shade what is left in the barrier's buffers, and process the weak tables. If
//!    that is more than a little work, go back to step 2 with it. If not, swap the bitmaps.
//! 4. Mutators sweep lazily, while a worker surveys the holes for them and clears the old bitmap.
//!
//! Whatever was reachable at step 1 gets marked: to hide it from the trace, a mutator would have to
//! break a path to it, and the barrier shades what is cut off. Whatever a mutator can reach later
//! was reachable then, or is new, or came from a weak reference, and reading that shades it too.
//! So what is unmarked after step 3 is garbage. What died during the cycle waits for the next.
//!
//! The `pacer` starts a cycle early enough to end before the `budget` does, and makes mutators that
//! outrun it help. If no hole fits even so, the heap expands. Only at its limit is the marking
//! finished in a pause. If that is not enough, or the program asks for a collection, a *Full* one
//! compacts the heap.
#![forbid(unsafe_code)]

mod barrier;
mod budget;
mod cleanup;
mod cycle;
mod marking;
mod pacer;
mod phases;
mod shading;

use std::sync::Arc;
use std::time::Duration;

use gclab_compact::Compactor;
use gclab_heap::timing::{ByteSize, PhaseTimes};
use gclab_heap::{
    Address, Barrier, Built, Collector, CollectorOption, CollectorSpec, Demand, Duty, Feature,
    Granularity, Holes, Kind, MarkBitmap, Outcome, Pause, Placement, Reach, Request, Setup, Span,
    Watch, Words,
};

use crate::barrier::SnapshotBarrier;
use crate::budget::Budget;
use crate::cleanup::{Bitmaps, Cleanup, GivenBack};
use crate::cycle::{Cycle, REMARK_EDGES};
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

/// The most that a mutator is given at a time, so that sweeping and marking it is no pause either.
const BATCH: Words = Words(16 << 10);
/// The same while it has to help, so that it helps often and briefly.
const ASSIST_BATCH: Words = Words(1 << 10);
/// While the heap can expand: the longest that a mutator helps at a time, the most of the heap whose
/// marks it searches for a hole, and the most surveys that it takes in first.
const LONGEST_ASSIST: Duration = Duration::from_micros(200);
const LONGEST_SEARCH: Words = Words(256 << 10);
const SURVEYS_AT_A_TIME: usize = 64;
/// The references that a mutator follows each time that it hastens a cycle.
const HASTENING_EDGES: usize = 512;

/// What a mutator that has to help is given for an object of `size`: enough that little is left over.
fn assist_batch(size: Words) -> Words {
    if size > Request::MAX_NEED { size } else { ASSIST_BATCH.max(size * 8) }
}

struct Concurrent {
    bitmaps: Bitmaps,
    holes: Holes,
    /// No page from here up is resident.
    resident_end: Address,
    cycle: Option<Arc<Cycle>>,
    cleanup: Arc<Cleanup>,
    barrier: Arc<SnapshotBarrier>,
    barrier_is_on: bool,
    budget: Budget,
    pacer: Pacer,
    /// Without helpers nothing is timed, so that a run can be repeated exactly.
    has_helpers: bool,
    /// Whether the mutator that is being served has had to help.
    is_assisting: bool,
    /// Whether the last pause was allowed to be long: memory ran out, or the program asked for it.
    must_finish: bool,
    ended: Option<(Arc<PhaseTimes>, Duration)>,
    compactor: Compactor,
    phases: Arc<Phases>,
}

impl Concurrent {
    fn build(setup: &mut Setup) -> Built {
        let (memory, phases) = (setup.memory().clone(), Arc::new(Phases::declare(setup)));
        let holes = Holes::new(memory.up_to(setup.capacity()));
        let budget = Budget::new(holes.space().len(), memory.span().len());
        let (last, next) = (MarkBitmap::new(setup)?.into(), MarkBitmap::new(setup)?.into());
        let (given_back, clock) = (GivenBack::new(&memory), Arc::clone(&phases.cleanup));
        let bitmaps = Bitmaps { memory, last, next, given_back, clock };
        Ok(Box::new(Concurrent {
            resident_end: holes.space().end,
            cycle: None,
            cleanup: Arc::new(Cleanup::none(&bitmaps, &holes)),
            barrier: Arc::default(),
            barrier_is_on: setup.option_with("barrier", |value| match value {
                "on" | "off" => Ok(value == "on"),
                _ => Err("it must be on or off"),
            })?,
            budget,
            pacer: Pacer::new(holes.space().len()),
            has_helpers: false,
            is_assisting: false,
            must_finish: false,
            ended: None,
            compactor: Compactor::new(setup)?,
            bitmaps,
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
        if let Some(end) = self.cleanup.kept_end() {
            self.resident_end = end;
            self.holes.retreat(end.min(self.holes.used().end));
        }
        let cycle = Arc::new(Cycle::new(pause, &self.bitmaps.next, &self.phases));
        cycle.shade_roots(pause, phases);
        self.has_helpers = cycle.has_markers();

        let _timer = pause.times.time(phases.wake_workers);
        cycle.spawn_markers(pause.workers);
        self.pacer.start(self.budget.free(), pause.occupied);
        self.barrier.report_to(Some(&cycle));
        self.cycle = Some(cycle);
        Outcome::unfinished(pause)
    }

    fn remark(&mut self, pause: &Pause, cycle: &Arc<Cycle>) -> Outcome {
        let phases = self.phases.remark.1;
        // Even in a tiny heap a cycle takes a few steps, so that it can be tested and watched.
        let step = (pause.occupied.objects as usize / 4).clamp(1, REMARK_EDGES);
        if !cycle.remark(pause, &phases, (!self.must_finish).then_some(step)) {
            let _timer = pause.times.time(phases.wake_workers);
            self.barrier.report_to(Some(cycle));
            cycle.spawn_markers(pause.workers);
            return Outcome::unfinished(pause);
        }
        let (live, retained) = (cycle.marking.marked(), cycle.retained(pause));
        cycle.marking.weak.end(pause, &phases.weak, live.words);

        let stopping = pause.times.time(phases.stop_workers);
        self.end_cycle();
        drop(stopping);

        let _timer = pause.times.time(phases.start_sweep);
        self.pacer.finish(live, self.budget.free(), self.must_finish);
        self.budget.after_marking(retained.words, self.holes.refused());
        self.start_sweep(pause);
        Outcome { reach: Reach::Snapshot, retained, survived: live.words, promoted: Words::ZERO }
    }

    fn start_sweep(&mut self, pause: &Pause) {
        std::mem::swap(&mut self.bitmaps.last, &mut self.bitmaps.next);
        self.holes.set_granularity(match self.holes.refused() {
            Some(size) if size < Holes::LINE => Granularity::Words,
            _ => self.cleanup.next_granularity(self.holes.untouched().len()),
        });
        self.holes.restart();
        self.cleanup = Arc::new(Cleanup::new(&self.bitmaps, &self.holes, self.resident_end));
        self.cleanup.spawn(pause.workers);
    }

    fn compact(&mut self, pause: &Pause) -> Outcome {
        let (phases, used) = (self.phases.full.1, self.holes.used());
        let abandoning = pause.times.time(phases.abandon);
        self.cleanup.finish();
        let abandoned = self.end_cycle().inspect(|cycle| cycle.marking.weak.abandon());
        drop(abandoning);

        let Bitmaps { memory, last, next, given_back, .. } = &self.bitmaps;
        given_back.reuse(used);
        let compacted = self.compactor.run(pause, &phases.compact, last, &[used], |it| it);

        let _timer = pause.times.time(phases.rebuild);
        if abandoned.is_some() {
            next.clear(used);
        }
        self.holes.after_compaction(memory, last, compacted.end);
        self.cleanup = Arc::new(Cleanup::none(&self.bitmaps, &self.holes));
        self.give_back_now();
        self.budget.after_compaction(compacted.live.words);
        self.pacer.know(compacted.live);
        Outcome::exhaustive(compacted.live)
    }

    /// Stops the marking, if there is one, and gives its cycle.
    fn end_cycle(&mut self) -> Option<Arc<Cycle>> {
        self.barrier.report_to(None);
        self.ended = self.cycle.as_ref().map(|cycle| cycle.close());
        self.cycle.take()
    }

    /// Gives back what lies above the space and all objects. After a short pause, the next cleanup
    /// does that instead.
    fn give_back_now(&mut self) {
        let end = self.holes.space().end.max(self.holes.used().end);
        self.bitmaps.memory.decommit(Span::between(end, self.resident_end));
        self.resident_end = end;
    }

    fn set_capacity(&mut self, capacity: Words) {
        let end = self.bitmaps.memory.up_to(capacity).end;
        self.cleanup.keep_up_to(end);
        self.bitmaps.given_back.reuse(Span::between(self.holes.space().end, end));
        self.holes.set_end(end);
        self.resident_end = self.resident_end.max(end);
    }

    /// Whether running short of memory would only make the heap larger.
    fn can_expand(&self, size: Words) -> bool {
        self.bitmaps.memory.span().end - self.holes.space().end >= size
    }

    fn longest_assist(&self, size: Words) -> Duration {
        if self.has_helpers && self.can_expand(size) { LONGEST_ASSIST } else { Duration::MAX }
    }

    /// Lets `search` take memory from the holes, for objects of `size`.
    fn sweep<R>(&mut self, size: Words, search: impl FnOnce(&mut Holes, &Bitmaps) -> R) -> R {
        self.holes.limit_search(self.can_expand(size).then_some(LONGEST_SEARCH));
        self.phases.lazy_sweep.time(|| {
            self.cleanup.report_to(&mut self.holes, SURVEYS_AT_A_TIME);
            search(&mut self.holes, &self.bitmaps)
        })
    }

    fn hand_out(&mut self, run: Span) {
        self.budget.spend(run.len());
        self.cycle.iter().for_each(|cycle| cycle.marking.blacken(run));
    }
}

impl Collector for Concurrent {
    fn duty(&mut self, size: Words) -> Option<Duty> {
        let is_clean = self.cleanup.is_finished();
        if is_clean {
            self.budget.surveyed(self.cleanup.outside_holes());
        }
        let free = self.budget.free() - f64::from(size.0);
        let batches = assist_batch(size).0 / ASSIST_BATCH.0;
        let longest = self.longest_assist(size);
        let duty = match &self.cycle {
            None if !self.pacer.is_due(free) => None,
            None if is_clean => Some(Duty::Pause("Pacer")),
            None => Some(self.cleanup.assistance(batches, longest)),
            Some(cycle) if cycle.awaits_remark() => Some(Duty::Pause("Marking Done")),
            Some(cycle) => {
                let debt = self.pacer.debt(free, cycle.marking.marked(), batches);
                debt.map(|edges| cycle.assistance(edges, longest))
            }
        };
        self.is_assisting = matches!(duty, Some(Duty::Assist(_)));
        duty
    }

    fn hasten(&mut self, cause: &'static str) -> Duty {
        match &self.cycle {
            None if self.cleanup.is_finished() => Duty::Pause(cause),
            None => self.cleanup.assistance(1, self.longest_assist(Words::ZERO)),
            Some(cycle) if cycle.awaits_remark() => Duty::Pause("Marking Done"),
            Some(cycle) => cycle.assistance(HASTENING_EDGES, Duration::MAX),
        }
    }

    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        let most = if self.is_assisting { assist_batch(request.need) } else { BATCH };
        let request = Request::new(request.need, request.want.min(most));
        self.sweep(request.need, |holes, it| holes.refill(&it.memory, &it.last, request, runs));
        runs.iter().for_each(|&run| self.hand_out(run));

        if let Some(last) = runs.last() {
            let (next, _) = Span::between(last.end, self.holes.used().end).split(most);
            self.bitmaps.last.prefetch(next);
            self.cycle.iter().for_each(|_| self.bitmaps.next.prefetch(next));
        }
    }

    fn joins_runs(&self) -> bool {
        true
    }

    fn upcoming(&self) -> Span {
        self.holes.untouched()
    }

    fn allocate_large(&mut self, size: Words) -> Option<Placement> {
        let address = self.sweep(size, |holes, it| holes.take(&it.memory, &it.last, size))?;
        self.hand_out(Span::new(address, size));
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
        self.set_capacity(capacity);
        if self.must_finish {
            self.cleanup.finish();
            self.give_back_now();
        }
        self.budget.resize(self.holes.space().len());
        self.pacer.resize(self.holes.space().len());
        capacity
    }

    fn expand(&mut self, capacity: Words) -> bool {
        self.set_capacity(capacity);
        true
    }

    /// What is allocated during a cycle survives it, and needs room too.
    fn footprint(&self, live: Words) -> Words {
        live + live / 2
    }

    fn metadata_size(&self) -> ByteSize {
        self.holes.metadata_size()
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
