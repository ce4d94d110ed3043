//! The collections of one stop of the world: running them, timing them and checking them.

use std::ops::Range;
use std::sync::Arc;
use std::thread::Thread;
use std::time::{Duration, Instant};

use bumpalo::collections::CollectIn;
use gclab_heap::policy::Feedback;
use gclab_heap::record::{Event, Surroundings};
use gclab_heap::{
    Demand, Harvest, Kind, KindFrame, LogEntry, Outcome, Pause, Placement, Reach, RootRange, Tally,
    Words,
};
use gclab_os::thread_cpu_time;
use gclab_timing::{ConcurrentWork, PhaseTimes, SlowestThread};
use parking_lot::MutexGuard;

use super::handover::{Handover, root_ranges};
use super::verification::Verification;
use super::{Core, Shared, StoppedWorld, WorldStop};
use crate::{Collection, OutOfMemory, Shortage, weak};

/// Why collections happen, as the log and the dump put it.
pub(crate) mod cause {
    pub(crate) const ALLOCATION_FAILURE: &str = "Allocation Failure";
    pub(crate) const EVACUATION_FAILURE: &str = "Evacuation Failure";
    pub(crate) const LAST_RESORT: &str = "Last Resort";
    pub(crate) const SHRINKING: &str = "Shrinking";
    pub(crate) const EXPLICIT: &str = "Explicit";
    pub(crate) const STRESS: &str = "Stress";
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
    /// The thread that took that long.
    slowest: Option<Thread>,
    /// Whether objects kept the heap from shrinking after the last collection.
    too_large: bool,
    collections: Vec<Collection>,
    /// The allocation that found no room, if one did not.
    shortage: Option<Shortage>,
    inspection: Option<Range<Duration>>,
}

impl<'a> Stop<'a> {
    /// Takes over a world that has just stopped, which took the time `stopping`.
    pub(crate) fn new(
        heap: &'a Shared,
        stopping: Range<Instant>,
        slowest: Option<Thread>,
        mutators: impl Iterator<Item = &'a mut Handover>,
    ) -> Stop<'a> {
        Stop {
            time_to_safepoint: stopping.end - stopping.start,
            paused_since: stopping.start,
            heap,
            core: heap.core.lock(),
            mutators: mutators.collect(),
            slowest,
            too_large: false,
            collections: Vec::new(),
            shortage: None,
            inspection: None,
        }
    }

    /// Collects harder and harder, and then grows the heap, until `allocate` succeeds.
    pub(crate) fn make_room(
        &mut self,
        size: Words,
        mut allocate: impl FnMut(&mut Core) -> Option<Placement>,
    ) -> Result<Placement, OutOfMemory> {
        let first =
            if self.core.sizing.nursery_left().is_none() { Demand::Young } else { Demand::Any };
        let mut outcome = self.collect(cause::ALLOCATION_FAILURE, first);
        // What to demand next of a collection that got no further than this. Each is tried once.
        let mut harder = [(Reach::Unfinished, Demand::Any), (Reach::Young, Demand::Full)].iter();
        let mut tried_last_resort = false;
        loop {
            if let Some(placement) = allocate(&mut self.core) {
                return Ok(placement);
            }
            if let Some(&(_, demand)) = harder.find(|(reach, _)| outcome.reach <= *reach) {
                outcome = self.collect(cause::ALLOCATION_FAILURE, demand);
            } else if let Some(capacity) = self.core.sizing.larger(size) {
                self.core.resize(capacity);
                self.heap.ledger.lock().capacity = self.core.sizing.capacity();
            } else if outcome.reach < Reach::Exhaustive && !tried_last_resort {
                tried_last_resort = true;
                outcome = self.collect(cause::LAST_RESORT, Demand::LastResort);
            } else {
                let (requested, live) = (size.size(), outcome.retained.words.size());
                self.shortage = Some(Shortage { requested, live });
                self.heap.ledger.lock().last_shortage = self.shortage;
                return Err(OutOfMemory);
            }
        }
    }

    /// Collects, and leaves a heap that the mutators can go on with.
    pub(crate) fn collect(&mut self, cause: &'static str, demand: Demand) -> Outcome {
        let outcome = self.collect_once(cause, demand);
        match outcome.reach {
            Reach::Interrupted => self.collect_once(cause::EVACUATION_FAILURE, Demand::LastResort),
            Reach::Full if self.too_large => {
                self.collect_once(cause::SHRINKING, Demand::LastResort)
            }
            _ => outcome,
        }
    }

    fn collect_once(&mut self, cause: &'static str, demand: Demand) -> Outcome {
        self.core.assert_whole();
        self.core.broken = true;
        let id = self.core.next_id;
        self.core.next_id += 1;
        let cpu_start = thread_cpu_time();
        let (objects_before, before) = self.heap.ledger.lock().occupancy();

        let occupied = Tally { objects: objects_before as u32, words: Words::within(before) };
        let mut verification = Verification::of(id);
        let (outcome, kind, times) = self.run_collector(demand, occupied, &mut verification);
        let frame = self.heap.declared.frame(kind).expect("the collector has just run with it");
        if outcome.reach != Reach::Unfinished {
            self.harvest(id);
            let pause = self.paused_since.elapsed().saturating_sub(verification.time);
            self.resize(&outcome, pause, &times, frame);
        }
        let (core, heap) = (&mut *self.core, self.heap);
        let created = {
            let mut ledger = heap.ledger.lock();
            ledger.collected(outcome.retained);
            ledger.capacity = core.sizing.capacity();
            ledger.created
        };

        let helper_cpu = heap.workers.helper_job_cpu_time();
        let cpu = (thread_cpu_time() - cpu_start).saturating_sub(verification.cpu)
            + (helper_cpu - std::mem::replace(&mut core.helper_cpu, helper_cpu));
        let end = Instant::now();
        let pause = (end - self.paused_since).saturating_sub(verification.time);
        if core.verifier.is_some()
            && let Err(error) = times.verify(pause)
        {
            panic!("the phases of GC({id}) do not add up: {error}");
        }
        let slowest_thread = self.slowest.take().map(|thread| SlowestThread {
            name: thread.name().map_or_else(|| format!("{:?}", thread.id()), String::from),
            time_to_safepoint: self.time_to_safepoint,
            phase: frame.time_to_safepoint,
        });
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
            is_full: outcome.reach >= Reach::Snapshot,
            survived: outcome.survived.size(),
            promoted: outcome.promoted.size(),
            slowest_thread,
            phases: times,
            concurrent: core.collector.take_concurrent_work().map(|(phases, length)| {
                ConcurrentWork { at: phases.start() - created, length, phases }
            }),
        });
        (self.paused_since, self.time_to_safepoint) = (end, Duration::ZERO);
        (core.resumed, core.broken) = (end, false);
        outcome
    }

    /// Gathers the roots and the log, and runs the collector between the verifier's two checks.
    fn run_collector(
        &mut self,
        demand: Demand,
        occupied: Tally,
        verification: &mut Verification,
    ) -> (Outcome, Kind, PhaseTimes) {
        let Core { collector, verifier, scratch, log, .. } = &mut *self.core;
        let Shared { memory, workers, weak, declared, shared_slots, .. } = self.heap;
        scratch.reset();
        for mutator in &mut self.mutators {
            take_log(log, &mut mutator.log);
        }
        let shared = shared_slots.lock().copy_out();
        let ranges = root_ranges(&self.mutators, &shared);
        let roots: &[RootRange] =
            ranges.collect_in::<bumpalo::collections::Vec<_>>(scratch).into_bump_slice();
        let graph = verifier.as_ref().map(|verifier| {
            verification.check("before", || verifier.before(scratch, roots, log, &**collector))
        });

        // The pause is told as if verification took no time.
        let start = self.paused_since + verification.time;
        let kind = collector.plan(demand, occupied.words);
        let frame =
            declared.frame(kind).expect("a collector plans only the kinds that it declared");
        let times = PhaseTimes::new(Arc::clone(&frame.tree), workers.count(), start);
        let prologue = start.elapsed().max(self.time_to_safepoint);
        times.record_serial(frame.prologue, prologue);
        times.record_serial(frame.time_to_safepoint, self.time_to_safepoint);
        times.record_serial(frame.prepare_tlabs, prologue - self.time_to_safepoint);

        let surroundings = Surroundings { roots, log, collector: &**collector };
        memory.record(Event::Begin { kind: frame.tree.kind(), surroundings });
        let outcome = collector.collect(&Pause {
            kind,
            memory,
            occupied,
            roots,
            log,
            weak,
            workers,
            times: &times,
        });
        log.clear();
        memory.record(Event::End(outcome, Surroundings { roots, log, collector: &**collector }));
        shared_slots.lock().copy_in(&shared);
        if let (Some(verifier), Some(graph)) = (verifier, graph) {
            verification
                .check("after", || verifier.after(scratch, graph, roots, &**collector, &outcome));
        }
        (outcome, kind, times)
    }

    /// Queues what the collection kept for finalization, and notes what young ones can now skip.
    fn harvest(&mut self, id: u64) {
        let Core { collector, dead_values, .. } = &mut *self.core;
        let is_young = |object| collector.is_young(object);
        let Some(Harvest { finalizable, mut owned }) =
            self.heap.weak.finish(&self.heap.memory, is_young)
        else {
            panic!(
                "GC({id}) did not process the weak tables, though the collector supports weak references"
            );
        };
        dead_values.append(&mut owned);
        let shared_slots = &mut *self.heap.shared_slots.lock();
        finalizable.iter().for_each(|(object, queue)| weak::enqueue(*object, queue, shared_slots));
        self.mutators.iter_mut().for_each(|mutator| mutator.stacks.settle(is_young));
    }

    fn resize(
        &mut self,
        outcome: &Outcome,
        pause: Duration,
        times: &PhaseTimes,
        frame: &KindFrame,
    ) {
        let Core { collector, sizing, resumed, .. } = &mut *self.core;
        let feedback = Feedback {
            full: outcome.reach >= Reach::Snapshot,
            pause,
            mutator_time: self.paused_since.saturating_duration_since(*resumed),
            allocated: self.heap.ledger.lock().newly_allocated(),
            survived: outcome.survived.size(),
            promoted: outcome.promoted.size(),
            used: match outcome.reach {
                Reach::Snapshot => outcome.survived.size(),
                _ => outcome.retained.words.size(),
            },
            capacity: sizing.capacity().size(),
        };
        self.too_large = sizing.follow(&feedback, &**collector).is_some_and(|capacity| {
            let _timer = times.time(frame.resize);
            self.core.resize(capacity)
        });
    }

    /// Lets `look` see the heap. No collection follows in this stop, so no pause holds its time.
    pub(crate) fn inspect<R>(&mut self, look: impl FnOnce(&StoppedWorld) -> R) -> R {
        let Stop { heap, ref mutators, ref collections, shortage, .. } = *self;
        let world =
            StoppedWorld { heap, mutators, collections, shortage, was_walked: false.into() };
        let start = Instant::now();
        let result = look(&world);
        if world.was_walked.get() {
            let (end, created) = (Instant::now(), heap.ledger.lock().created);
            // Nor must a sizing policy take it for the mutators' time.
            self.core.resumed += end - start;
            self.inspection.get_or_insert(start - created..Duration::ZERO).end = end - created;
        }
        result
    }

    /// Runs the inspectors, and adds the collections to the heap's figures.
    pub(crate) fn finish(mut self) -> WorldStop {
        let heap = self.heap;
        heap.inspectors.iter().for_each(|inspector| self.inspect(inspector));
        let ledger = &mut *heap.ledger.lock();
        ledger.recorder.record_stop(&self.collections);
        let is_wanted = !heap.stop_listeners.is_empty();
        let mutators = if is_wanted { ledger.attached_threads() } else { Vec::new() };
        WorldStop { collections: self.collections, mutators, inspection: self.inspection }
    }
}

/// Moves a mutator's log to `all`. With one mutator the two just trade their buffers.
fn take_log(all: &mut Vec<LogEntry>, log: &mut Vec<LogEntry>) {
    if all.len() < log.len() {
        std::mem::swap(all, log);
    }
    all.append(log);
}
