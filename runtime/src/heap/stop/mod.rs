//! The collections of one stop of the world: running them, timing them and checking them.

mod aftermath;
mod room;

use std::mem;
use std::ops::Range;
use std::sync::Arc;
use std::thread::Thread;
use std::time::{Duration, Instant};

use bumpalo::collections::CollectIn;
use gclab_heap::record::{Event, Surroundings};
use gclab_heap::{
    Demand, Feature, KindFrame, LogEntry, Outcome, Pause, Reach, RootRange, Tally, Words,
};
use gclab_timing::{ByteSize, ConcurrentWork, Phase, PhaseTimes, SlowestThread};
use parking_lot::MutexGuard;

pub(crate) use self::room::Purpose;
use super::handover::{Handover, root_ranges};
use super::shared_slots::Chunks;
use super::verification::Verification;
use super::{Core, Shared, StoppedWorld, WorldStop};
use crate::mutator::RootCopies;
use crate::{Collection, Shortage, weak};

/// Why collections happen, as the log and the dump put it.
pub(crate) mod cause {
    pub(crate) const ALLOCATION_FAILURE: &str = "Allocation Failure";
    pub(crate) const EVACUATION_FAILURE: &str = "Evacuation Failure";
    pub(crate) const LAST_RESORT: &str = "Last Resort";
    pub(crate) const SHRINKING: &str = "Shrinking";
    pub(crate) const PERIODIC: &str = "Periodic";
    pub(crate) const FINALIZATION: &str = "Finalization";
    pub(crate) const OWNED_VALUES: &str = "Owned Values";
    pub(crate) const EXPLICIT: &str = "Explicit";
    pub(crate) const STRESS: &str = "Stress";
}

/// The stopped world, in the hands of the thread that stopped it.
pub(crate) struct Stop<'a> {
    heap: &'a Shared,
    core: MutexGuard<'a, Core>,
    /// The last is the collecting thread.
    mutators: Vec<&'a mut Handover>,
    /// When the current or the next collection's pause began.
    paused_since: Instant,
    /// What went before the first collection, until that takes it.
    arrival: Arrival,
    /// The last collection. Its pause goes on until the next one starts or the stop ends.
    current: Option<(Collection, &'a KindFrame)>,
    /// Whether objects kept the heap from shrinking after the last collection.
    too_large: bool,
    /// How many root slots it had.
    root_slots: usize,
    collections: Vec<Collection>,
    /// The allocation that found no room, if one did not.
    shortage: Option<Shortage>,
    inspection: Option<Range<Duration>>,
}

/// The time that it took to stop the world.
#[derive(Default)]
pub(crate) struct Arrival {
    pub(crate) time_to_safepoint: Duration,
    /// The thread that took that long.
    pub(crate) slowest: Option<Thread>,
    pub(crate) prepare_tlabs: Duration,
    /// The time that the collecting thread took to hand over its own roots.
    pub(crate) gather_roots: Duration,
}

impl<'a> Stop<'a> {
    /// Takes over a world that was asked to stop at `requested`, and has.
    pub(crate) fn new(
        heap: &'a Shared,
        requested: Instant,
        arrival: Arrival,
        own: &'a mut Handover,
        others: impl Iterator<Item = &'a mut Handover>,
    ) -> Stop<'a> {
        let mut core = heap.core.lock();
        core.spare_buffers.clear();
        Stop {
            heap,
            core,
            mutators: others.chain([own]).collect(),
            paused_since: requested,
            arrival,
            current: None,
            too_large: false,
            root_slots: 0,
            collections: Vec::new(),
            shortage: None,
            inspection: None,
        }
    }

    /// Collects, and leaves a heap that the mutators can go on with.
    pub(crate) fn collect(&mut self, cause: &'static str, demand: Demand) -> Outcome {
        let is_overdue = self.heap.spec.supports(Feature::Generations)
            && self.core.triggers.old_garbage_is_due(self.core.sizing.capacity())
            && ![cause::EXPLICIT, cause::STRESS].contains(&cause);
        let outcome = match demand {
            Demand::Any | Demand::Young if is_overdue => {
                self.collect_once(cause::PERIODIC, Demand::Full)
            }
            _ => self.collect_once(cause, demand),
        };
        match outcome.reach {
            Reach::Interrupted => self.collect_once(cause::EVACUATION_FAILURE, Demand::LastResort),
            Reach::Full if self.too_large => {
                self.collect_once(cause::SHRINKING, Demand::LastResort)
            }
            _ => outcome,
        }
    }

    fn collect_once(&mut self, cause: &'static str, demand: Demand) -> Outcome {
        if self.end_collection() {
            self.heap.ledger.lock().pause_cpu.start();
        }
        self.core.assert_whole();
        self.core.broken = true;
        let (heap, id) = (self.heap, self.core.next_id);
        self.core.next_id += 1;
        let (objects_before, before) = heap.ledger.lock().occupancy();
        let occupied = Tally { objects: objects_before as u32, words: Words::within(before) };
        let (arrival, mut verification) =
            (mem::take(&mut self.arrival), Verification::of(heap, id));
        while weak::enqueue_some(heap) {}
        let (outcome, frame, times) = heap.shared_slots.lend(|shared| {
            self.run_collector(demand, occupied, shared, &arrival, &mut verification)
        });

        let (core, created) = (&mut *self.core, heap.ledger.lock().created);
        let declared_work = heap.declared.clocks().iter().map(|clock| clock.read().1).sum();
        let collection = Collection {
            at: self.paused_since - created,
            verification: core.verifier.is_some().then_some(verification.time),
            work_before: declared_work - mem::replace(&mut core.declared_work, declared_work),
            before,
            after: outcome.retained.words.size(),
            objects_before,
            objects_after: outcome.retained.objects.into(),
            is_full: outcome.reach >= Reach::Snapshot,
            is_step: outcome.reach == Reach::Unfinished,
            survived: outcome.survived.size(),
            promoted: outcome.promoted.size(),
            promoted_is_estimate: frame.promoted_is_estimate,
            slowest_thread: arrival.slowest.map(|thread| SlowestThread {
                name: thread.name().map_or_else(|| format!("{:?}", thread.id()), String::from),
                time_to_safepoint: arrival.time_to_safepoint,
                phase: frame.time_to_safepoint,
            }),
            concurrent: core.collector.take_concurrent_work().map(|(phases, length)| {
                ConcurrentWork { at: phases.start() - created, length, phases }
            }),
            ..Collection::new(id, cause, Duration::ZERO, times)
        };
        self.current = Some((collection, frame));
        self.timed(|frame| frame.restore_roots, |stop| stop.settle_roots(outcome.reach, frame));
        let Core { mutators_share: (time, allocated), resumed, .. } = &mut *self.core;
        *time += self.paused_since.saturating_duration_since(*resumed);
        *allocated += heap.ledger.lock().newly_allocated();
        if outcome.reach != Reach::Unfinished {
            let revived = self.settle_weak_tables(id, outcome.reach);
            let pause = self.paused_since.elapsed().saturating_sub(verification.time);
            self.begin_cycle(&outcome, revived, pause);
        }
        heap.ledger.lock().collected(outcome.retained);
        self.core.promised = ByteSize::ZERO;
        self.core.broken = false;
        outcome
    }

    /// Gathers the roots and the log, and runs the collector between the verifier's two checks.
    fn run_collector(
        &mut self,
        demand: Demand,
        occupied: Tally,
        shared: &Chunks,
        arrival: &Arrival,
        verification: &mut Verification,
    ) -> (Outcome, &'a KindFrame, PhaseTimes) {
        let Core { collector, verifier, scratch, log, .. } = &mut *self.core;
        let Shared { memory, workers, weak, declared, .. } = self.heap;
        scratch.reset();
        let gathering = Instant::now();
        for mutator in &mut self.mutators {
            take_log(log, &mut mutator.log);
        }
        let ranges = root_ranges(&self.mutators, shared);
        let roots: &[RootRange] =
            ranges.collect_in::<bumpalo::collections::Vec<_>>(scratch).into_bump_slice();
        self.root_slots = roots.iter().map(|range| range.slots.len()).sum();
        let gather_roots = arrival.gather_roots + gathering.elapsed();
        let graph = verifier.as_ref().map(|verifier| {
            verification.check("before", || verifier.before(scratch, roots, log, &**collector))
        });

        // The pause is told as if verification took no time.
        let start = self.paused_since + verification.time;
        let kind = collector.plan(demand, occupied.words);
        let frame =
            declared.frame(kind).expect("a collector plans only the kinds that it declared");
        let times = PhaseTimes::new(Arc::clone(&frame.tree), workers.count(), start);
        times.record_serial(frame.time_to_safepoint, arrival.time_to_safepoint);
        times.record_serial(frame.prepare_tlabs, arrival.prepare_tlabs);
        times.record_serial(frame.gather_roots, gather_roots);
        times.record_serial(frame.prologue, start.elapsed());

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
        if let (Some(verifier), Some(graph)) = (verifier, graph) {
            verification
                .check("after", || verifier.after(scratch, graph, roots, &**collector, &outcome));
        }
        (outcome, frame, times)
    }

    /// Runs `work` as a phase of the current collection, if there is one.
    fn timed<R>(&mut self, phase: fn(&KindFrame) -> Phase, work: impl FnOnce(&mut Self) -> R) -> R {
        let start = Instant::now();
        let result = work(self);
        if let Some((collection, frame)) = &self.current {
            collection.phases.record_serial(phase(frame), start.elapsed());
        }
        result
    }

    /// Stops the clocks of the current collection. Tells whether there was one.
    fn end_collection(&mut self) -> bool {
        let Some((mut collection, _)) = self.current.take() else { return false };
        let (metadata, core, heap) = (self.metadata_size(), &mut *self.core, self.heap);
        let mut ledger = heap.ledger.lock();
        (ledger.capacity, ledger.metadata) = (core.sizing.capacity(), metadata);
        let pause_cpu = ledger.pause_cpu.stop() + heap.workers.helper_job_cpu_time();
        drop(ledger);

        let end = Instant::now();
        let verifying = collection.verification.unwrap_or_default();
        collection.pause = (end - self.paused_since).saturating_sub(verifying);
        collection.cpu = pause_cpu - mem::replace(&mut core.pause_cpu, pause_cpu);
        collection.capacity = core.sizing.capacity().size();
        if core.verifier.is_some()
            && let Err(error) = collection.phases.verify(collection.pause)
        {
            core.broken = true;
            panic!("the phases of GC({}) do not add up: {error}", collection.id);
        }
        self.collections.push(collection);
        (self.paused_since, core.resumed, core.restarted) = (end, end, end);
        true
    }

    /// What the collector has allocated for itself, and the runtime for its sake.
    fn metadata_size(&self) -> ByteSize {
        let logs = self.mutators.iter().map(|mutator| &mutator.log).chain([&self.core.log]);
        let logs = logs.map(ByteSize::of_vec).sum();
        self.core.collector.metadata_size() + self.heap.weak.size() + logs
    }

    /// Lets `look` see the heap. No collection follows in this stop, so no pause holds its time.
    pub(crate) fn inspect<R>(&mut self, look: impl FnOnce(&StoppedWorld) -> R) -> R {
        let Stop { heap, ref mutators, ref collections, shortage, .. } = *self;
        heap.ledger.lock().pause_cpu.stop();
        let world =
            StoppedWorld { heap, mutators, collections, shortage, was_walked: false.into() };
        let start = Instant::now();
        let result = look(&world);
        let end = Instant::now();
        if world.was_walked.get() {
            let created = heap.ledger.lock().created;
            // Nor must a sizing policy take it for the mutators' time.
            self.core.resumed += end - start;
            self.inspection.get_or_insert(start - created..Duration::ZERO).end = end - created;
        }
        self.core.restarted = end;
        result
    }

    /// Ends the pause, once `restore` has had the collecting thread's roots. Then runs the
    /// inspectors, and adds the collections to the heap's figures.
    pub(crate) fn finish(mut self, restore: impl FnOnce(&mut RootCopies)) -> WorldStop {
        let restore =
            |stop: &mut Self| restore(&mut stop.mutators.last_mut().expect("one collects").roots);
        self.timed(|frame| frame.restore_roots, restore);
        self.end_collection();
        let heap = self.heap;
        heap.inspectors.iter().for_each(|inspector| self.inspect(inspector));
        let ledger = &mut *heap.ledger.lock();
        ledger.end_stop(&self.collections);
        let is_wanted = !heap.stop_listeners.is_empty();
        let mutators = if is_wanted { ledger.attached_threads() } else { Vec::new() };
        WorldStop { collections: self.collections, mutators, inspection: self.inspection }
    }
}

/// Moves a mutator's log to `all`. With one mutator the two just trade their buffers.
fn take_log(all: &mut Vec<LogEntry>, log: &mut Vec<LogEntry>) {
    if all.len() < log.len() {
        mem::swap(all, log);
    }
    all.append(log);
}
