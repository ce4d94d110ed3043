//! The collections of one stop of the world: running them, timing them and checking them.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bumpalo::collections::CollectIn;
use cpu_time::ThreadTime;
use gclab_heap::verify::VerifyError;
use gclab_heap::{
    Collector, Demand, LogEntry, Outcome, Pause, Placement, Reach, RootKind, RootRange, RootSlot,
    Words,
};
use gclab_timing::PhaseTimes;
use parking_lot::MutexGuard;

use super::{Core, Shared};
use crate::mutator::StackState;
use crate::{Collection, OutOfMemory, Shortage};

/// Why collections happen, as the log and the dump put it.
pub(crate) mod cause {
    pub(crate) const ALLOCATION_FAILURE: &str = "Allocation Failure";
    pub(crate) const EVACUATION_FAILURE: &str = "Evacuation Failure";
    pub(crate) const LAST_RESORT: &str = "Last Resort";
    pub(crate) const EXPLICIT: &str = "Explicit";
    pub(crate) const STRESS: &str = "Stress";
}

/// What a mutator gives up while it is parked.
#[derive(Debug)]
pub(crate) struct Handover {
    pub(crate) roots: Vec<RootSlot>,
    pub(crate) stack: StackState,
    pub(crate) log: Vec<LogEntry>,
}

impl Handover {
    fn root_ranges(&self) -> impl Iterator<Item = RootRange<'_>> {
        let local = RootRange { kind: RootKind::Local, slots: &self.roots, settled: 0 };
        [local, self.stack.root_range()].into_iter().filter(|range| !range.slots.is_empty())
    }
}

/// The stopped world, in the hands of the thread that stopped it.
pub(crate) struct Stop<'a> {
    heap: &'a Shared,
    core: MutexGuard<'a, Core>,
    mutators: Vec<&'a mut Handover>,
    /// When the next collection's pause began.
    paused_since: Instant,
    /// How much of that pause went on stopping the mutators.
    time_to_safepoint: Duration,
    collections: Vec<Collection>,
}

impl<'a> Stop<'a> {
    /// Takes over a world that has just stopped, which took the time `stopping`.
    pub(crate) fn new(
        heap: &'a Shared,
        stopping: Range<Instant>,
        mutators: impl Iterator<Item = &'a mut Handover>,
    ) -> Stop<'a> {
        Stop {
            time_to_safepoint: stopping.end - stopping.start,
            paused_since: stopping.start,
            heap,
            core: heap.core.lock(),
            mutators: mutators.collect(),
            collections: Vec::new(),
        }
    }

    /// Collects harder and harder, and then grows the heap, until `allocate` succeeds.
    pub(crate) fn make_room(
        &mut self,
        size: Words,
        mut allocate: impl FnMut(&mut Core) -> Option<Placement>,
    ) -> Result<Placement, OutOfMemory> {
        let mut outcome = self.collect(cause::ALLOCATION_FAILURE, Demand::Any);
        let mut demanded = Demand::Any;
        loop {
            if let Some(placement) = allocate(&mut self.core) {
                return Ok(placement);
            }
            if outcome.reach == Reach::Young && demanded < Demand::Full {
                demanded = Demand::Full;
                outcome = self.collect(cause::ALLOCATION_FAILURE, demanded);
            } else if let Some(capacity) = self.core.sizing.grow(size) {
                self.core.collector.resize(capacity);
                self.heap.ledger.lock().capacity = capacity;
            } else if outcome.reach < Reach::Exhaustive && demanded < Demand::LastResort {
                demanded = Demand::LastResort;
                outcome = self.collect(cause::LAST_RESORT, demanded);
            } else {
                let (requested, live) = (size.size(), outcome.retained.words.size());
                self.heap.ledger.lock().last_shortage = Some(Shortage { requested, live });
                return Err(OutOfMemory);
            }
        }
    }

    /// Collects, and leaves a heap that the mutators can go on with.
    pub(crate) fn collect(&mut self, cause: &'static str, demand: Demand) -> Outcome {
        let outcome = self.collect_once(cause, demand);
        if outcome.reach == Reach::Interrupted {
            return self.collect_once(cause::EVACUATION_FAILURE, Demand::LastResort);
        }
        outcome
    }

    fn collect_once(&mut self, cause: &'static str, demand: Demand) -> Outcome {
        let (heap, core) = (self.heap, &mut *self.core);
        core.assert_whole();
        core.broken = true;
        core.scratch.reset();
        let id = core.next_id;
        core.next_id += 1;
        let mut verification = Verification { id, ..Verification::default() };
        let cpu_start = ThreadTime::now();

        for mutator in &mut self.mutators {
            take_log(&mut core.log, &mut mutator.log);
        }
        let ranges = self.mutators.iter().flat_map(|mutator| mutator.root_ranges());
        let roots: &[RootRange] =
            ranges.collect_in::<bumpalo::collections::Vec<_>>(&core.scratch).into_bump_slice();
        let (objects_before, before) = heap.ledger.lock().occupancy();
        let graph = core.verifier.as_ref().map(|verifier| {
            verification.check("before", || {
                verifier.before(&core.scratch, roots, &core.log, &*core.collector)
            })
        });

        // The pause is told as if verification took no time.
        let start = self.paused_since + verification.time;
        let kind = core.collector.plan(demand, Words::within(before));
        let frame =
            heap.declared.frame(kind).expect("a collector declares its kinds of collection");
        let times = PhaseTimes::new(Arc::clone(&frame.tree), heap.workers.count(), start);
        let prologue = start.elapsed().max(self.time_to_safepoint);
        times.record_serial(frame.prologue, prologue);
        times.record_serial(frame.time_to_safepoint, self.time_to_safepoint);
        times.record_serial(frame.prepare_tlabs, prologue - self.time_to_safepoint);

        let (memory, workers) = (&heap.memory, &heap.workers);
        let outcome = core.collector.collect(&Pause {
            kind,
            memory,
            roots,
            log: &core.log,
            workers,
            times: &times,
        });
        core.log.clear();
        if outcome.reach >= Reach::Full
            && let Some(capacity) = core.sizing.follow(outcome.retained.words, &*core.collector)
        {
            let _timer = times.time(frame.resize);
            core.collector.resize(capacity);
        }
        let left_out = verification.time;
        if let (Some(verifier), Some(graph)) = (&mut core.verifier, graph) {
            verification.check("after", || {
                verifier.after(&core.scratch, graph, roots, &*core.collector, &outcome)
            });
        }
        settle_stacks(&mut self.mutators, &*core.collector);
        let created = {
            let mut ledger = heap.ledger.lock();
            ledger.collected(outcome.retained);
            ledger.capacity = core.sizing.capacity();
            ledger.created
        };

        let helper_cpu = workers.helper_cpu_time();
        let cpu = cpu_start.elapsed().saturating_sub(verification.cpu)
            + (helper_cpu - std::mem::replace(&mut core.helper_cpu, helper_cpu));
        let end = Instant::now();
        let pause = (end - start).saturating_sub(verification.time - left_out);
        if core.verifier.is_some()
            && let Err(error) = times.verify(pause)
        {
            panic!("the phases of GC({id}) do not add up: {error}");
        }
        self.collections.push(Collection {
            id,
            cause,
            at: self.paused_since - created,
            pause,
            verification: core.verifier.is_some().then_some(verification.time),
            cpu,
            before,
            after: outcome.retained.words.size(),
            capacity: core.sizing.capacity().size(),
            objects_before,
            objects_after: outcome.retained.objects.into(),
            survived: outcome.survived.size(),
            promoted: outcome.promoted.size(),
            phases: times,
        });
        (self.paused_since, self.time_to_safepoint) = (end, Duration::ZERO);
        core.broken = false;
        outcome
    }

    /// Adds the collections to the heap's figures, and gives them.
    pub(crate) fn finish(self) -> Vec<Collection> {
        self.heap.ledger.lock().recorder.record_stop(&self.collections);
        self.collections
    }
}

/// Moves a mutator's log to `all`. With one mutator the two just trade their buffers.
fn take_log(all: &mut Vec<LogEntry>, log: &mut Vec<LogEntry>) {
    if all.len() < log.len() {
        std::mem::swap(all, log);
    }
    all.append(log);
}

fn settle_stacks(mutators: &mut [&mut Handover], collector: &dyn Collector) {
    for mutator in mutators {
        mutator.stack.settle(|object| collector.is_young(object));
    }
}

/// The time that one collection's checks have taken.
#[derive(Default)]
struct Verification {
    id: u64,
    time: Duration,
    cpu: Duration,
}

impl Verification {
    fn check<T>(&mut self, when: &str, check: impl FnOnce() -> Result<T, VerifyError>) -> T {
        let (start, cpu_start) = (Instant::now(), ThreadTime::now());
        let checked = check().unwrap_or_else(|error| {
            panic!("heap verification failed {when} GC({}): {error}", self.id)
        });
        self.cpu += cpu_start.elapsed();
        self.time += start.elapsed();
        checked
    }
}
