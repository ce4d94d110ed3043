//! What a collector is given while the mutators are stopped.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gclab_timing::{Phase, PhaseTimes, WorkerTimes};

use crate::record::Event;
use crate::{
    Access, Address, Kind, LogEntry, Memory, RootRange, RootSlot, Scope, Tally, WeakTables, Worker,
    Workers,
};

/// Tasks that take less than this in all are done before a helper could wake.
const WORTH_WAKING: Duration = Duration::from_micros(30);

/// One collection's view of the stopped world.
#[derive(Clone, Copy, Debug)]
pub struct Pause<'a> {
    /// The kind of collection that [`Collector::plan`](crate::Collector::plan) chose.
    pub kind: Kind,
    /// The heap's memory.
    pub memory: &'a Memory,
    /// All the objects in the heap, dead or alive.
    pub occupied: Tally,
    /// Every root. A collector that moves an object updates the roots that refer to it.
    pub roots: &'a [RootRange<'a>],
    /// All that the barrier has logged since the last collection.
    pub log: &'a [LogEntry],
    /// What refers to objects without keeping them alive.
    pub weak: &'a WeakTables,
    /// The threads to work with.
    pub workers: &'a Workers,
    /// Where to record the phases of this kind of collection.
    pub times: &'a PhaseTimes,
}

impl<'a> Pause<'a> {
    /// Each root that refers to an object, and that object.
    pub fn root_references(&self) -> impl Iterator<Item = (&'a RootSlot, Address)> + use<'a> {
        let Pause { memory, roots, .. } = *self;
        let mut rest = roots.iter().flat_map(|range| range.slots);
        std::iter::from_fn(move || {
            // The caller may have updated the root before this one.
            memory.record(Event::Roots(roots));
            rest.find_map(|root| Some((root, root.get().reference()?)))
        })
    }

    /// How many root slots a trace of `scope` has to read.
    pub fn root_count(&self, scope: Scope) -> usize {
        self.roots.iter().map(|range| range.within(scope).len()).sum()
    }

    /// Runs `task` for each number below `tasks`, starting them in order, and gives the results in
    /// that order. Helpers join in once the tasks have taken long enough to be worth waking them.
    ///
    /// Each worker's time is recorded as `phase`, a parallel child of `section`. The caller times
    /// `section` itself.
    pub fn share_out<R: Send>(
        &self,
        section: Phase,
        phase: Phase,
        tasks: usize,
        task: impl Fn(usize, &Worker, &WorkerTimes) -> R + Sync,
    ) -> Vec<R> {
        if tasks == 0 {
            return Vec::new();
        }
        let (next, start) = (AtomicUsize::new(0), Instant::now());
        let by_worker = self.workers.run(|worker| {
            let times = self.times.worker(section, worker.id());
            let _timer = times.time(phase);
            let mut results = Vec::new();
            loop {
                let index = take_number(&next, worker.access());
                if index >= tasks {
                    return results;
                }
                let surplus = index + 1 < tasks && worker.can_recruit();
                if surplus && (self.workers.are_eager() || start.elapsed() > WORTH_WAKING) {
                    worker.recruit();
                }
                results.push((index, task(index, worker, &times)));
            }
        });
        let mut results: Vec<_> = by_worker.into_iter().flatten().collect();
        results.sort_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

fn take_number(next: &AtomicUsize, access: Access) -> usize {
    if access == Access::Shared {
        return next.fetch_add(1, Relaxed);
    }
    let number = next.load(Relaxed);
    next.store(number + 1, Relaxed);
    number
}
