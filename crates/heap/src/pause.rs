//! What a collector is given while the mutators are stopped.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gclab_timing::{Phase, PhaseTimes, WorkerTimes};

use crate::record::Event;
use crate::{Access, Address, Kind, LogEntry, Memory, Slot, Tally, WeakTables, Worker, Workers};

/// Tasks that take less than this in all are done before a helper could wake.
const WORTH_WAKING: Duration = Duration::from_micros(30);

/// A slot outside the heap.
#[derive(Debug, Default)]
pub struct RootSlot(AtomicU32);

impl RootSlot {
    /// A root that holds `value`.
    #[inline(always)]
    pub fn new(value: Slot) -> RootSlot {
        RootSlot(AtomicU32::new(value.0))
    }

    /// What it holds.
    #[inline(always)]
    pub fn get(&self) -> Slot {
        Slot(self.0.load(Relaxed))
    }

    /// Replaces what it holds.
    #[inline(always)]
    pub fn set(&self, value: Slot) {
        self.0.store(value.0, Relaxed);
    }
}

/// Where roots come from. Each kind is timed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootKind {
    /// Handles held by Rust code.
    Local,
    /// An interpreter's stack of values.
    ValueStack,
    /// An interpreter's global variables.
    Globals,
    /// The constants of an interpreter's program.
    Constants,
    /// Handles that any thread can use, and the objects in finalization queues.
    Shared,
}

impl RootKind {
    /// Every kind.
    pub const ALL: [RootKind; 5] = [
        RootKind::Local,
        RootKind::ValueStack,
        RootKind::Globals,
        RootKind::Constants,
        RootKind::Shared,
    ];

    /// The kind's name in the log and the dump.
    pub fn name(self) -> &'static str {
        match self {
            RootKind::Local => "Local Roots",
            RootKind::ValueStack => "Value Stack Roots",
            RootKind::Globals => "Global Variable Roots",
            RootKind::Constants => "Constant Roots",
            RootKind::Shared => "Shared Roots",
        }
    }
}

/// Roots that lie together. No slot is in two ranges.
#[derive(Clone, Copy, Debug)]
pub struct RootRange<'a> {
    /// Where they come from.
    pub kind: RootKind,
    /// The roots, some of which may hold no reference.
    pub slots: &'a [RootSlot],
    /// How many of the first slots are known to refer to no young object.
    pub settled: usize,
}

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
