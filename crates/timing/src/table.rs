//! The table that one collection fills in, and the scoped timers that fill it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::rows::Reading;
use crate::slots::{Column, Slot, Slots};
use crate::tree::VisitColumns;
use crate::units::nanos;
use crate::{Counter, Phase, PhaseTree, Values};

/// The times and counts of one collection.
///
/// Workers share it by reference. Each writes only its own slots, which lie on cache lines of their
/// own, with no lock and no atomic read-modify-write. Read it after the workers have been joined.
///
/// ```
/// use std::{sync::Arc, thread, time::Instant};
/// use gclab_timing::{Phase, PhaseTimes, PhaseTree};
///
/// let mut tree = PhaseTree::new("Young");
/// let evacuate = tree.serial(Phase::PAUSE, "Evacuate Collection Set");
/// let copy = tree.parallel(evacuate, "Object Copy");
/// let copied = tree.counter(copy, "Copied Objects");
///
/// let start = Instant::now();
/// let times = &PhaseTimes::new(Arc::new(tree), 2, start);
/// let section = times.time(evacuate);
/// thread::scope(|scope| {
///     for id in 0..2 {
///         scope.spawn(move || {
///             let worker = times.worker(evacuate, id);
///             let _timer = worker.time(copy);
///             worker.count(copied, 100);
///         });
///     }
/// });
/// drop(section);
///
/// assert_eq!(times.counts(copied).sum(), Some(200));
/// assert_eq!(times.verify(start.elapsed()), Ok(()));
/// ```
pub struct PhaseTimes {
    pub(crate) tree: Arc<PhaseTree>,
    pub(crate) slots: Slots,
    start: Instant,
}

impl PhaseTimes {
    /// A table with every slot unset, for a pause that was requested at `start`.
    pub fn new(tree: Arc<PhaseTree>, workers: usize, start: Instant) -> PhaseTimes {
        let (serial_columns, worker_columns) = tree.columns();
        PhaseTimes { tree, slots: Slots::new(serial_columns, worker_columns, workers), start }
    }

    /// The phases and counters that the table has slots for.
    pub fn tree(&self) -> &PhaseTree {
        &self.tree
    }

    /// How many workers have slots, whether or not they took part.
    pub fn workers(&self) -> usize {
        self.slots.workers()
    }

    /// When the stop was requested.
    pub fn start(&self) -> Instant {
        self.start
    }

    /// Times a serial phase until the timer is dropped, adding to any time that it has.
    ///
    /// # Panics
    /// If `phase` is parallel.
    #[inline]
    pub fn time(&self, phase: Phase) -> Timer<'_> {
        let node = self.tree.node(phase);
        Timer::start(self.serial_slot(node.name, node.column))
    }

    /// Records or adds to the time of a serial phase.
    ///
    /// # Panics
    /// If `phase` is parallel.
    #[inline]
    pub fn record_serial(&self, phase: Phase, time: Duration) {
        let node = self.tree.node(phase);
        self.serial_slot(node.name, node.column).record_or_add(nanos(time));
    }

    /// Records or adds to a counter of a serial phase.
    ///
    /// # Panics
    /// If the counter's phase is parallel.
    #[inline]
    pub fn count(&self, counter: Counter, items: u64) {
        let node = self.tree.counter_node(counter);
        self.serial_slot(node.name, node.column).record_or_add(items);
    }

    /// Enters `section` as `worker`. Its GC Worker Start is now, and its End is when the result is
    /// dropped. A worker that enters again keeps its first Start, and the time for which it was
    /// away is not in its Total.
    ///
    /// # Panics
    /// If `section` has no parallel child, or the table has no such worker.
    pub fn worker(&self, section: Phase, worker: usize) -> WorkerTimes<'_> {
        let (columns, workers) = (self.visit_columns(section), self.workers());
        assert!(worker < workers, "no slot for worker {worker}: there are only {workers}");
        WorkerTimes { times: self, section, columns, worker, entered: Instant::now() }
    }

    /// What [`worker`](Self::worker) records, for a visit to `section` that was timed some other
    /// way. Both ends of `visit` are measured from the start of the pause.
    ///
    /// # Panics
    /// As `worker` does, or if `visit` ends before it starts.
    pub fn record_visit(&self, section: Phase, worker: usize, visit: Range<Duration>) {
        assert!(visit.start <= visit.end, "worker {worker} ends before it starts: {visit:?}");
        self.store_visit(self.visit_columns(section), worker, visit);
    }

    /// The raw operations on the times of `phase`.
    pub fn durations(&self, phase: Phase) -> Values<'_, Duration> {
        let node = self.tree.node(phase);
        Values::new(node.name, &self.slots, node.column)
    }

    /// The raw operations on `counter`.
    pub fn counts(&self, counter: Counter) -> Values<'_, u64> {
        let node = self.tree.counter_node(counter);
        Values::new(node.name, &self.slots, node.column)
    }

    /// GC Worker Total: how long `worker` was in `section`, if it entered.
    pub fn worker_total(&self, section: Phase, worker: usize) -> Option<Duration> {
        self.slots.get(self.tree.node(section).visits?.total, worker).map(Duration::from_nanos)
    }

    /// GC Worker Other: the part of the worker's Total that is in none of its phases.
    pub fn worker_other(&self, section: Phase, worker: usize) -> Option<Duration> {
        let total = self.worker_total(section, worker)?;
        Some(total.saturating_sub(self.parallel_children(section, worker).unwrap_or_default()))
    }

    /// The part of `pause` that is in no top-level phase.
    pub fn other(&self, pause: Duration) -> Duration {
        Reading::new(self, pause).other(Phase::PAUSE).unwrap_or(pause)
    }

    /// The sum of the serial phases directly under `parent`, if any is set.
    pub(crate) fn serial_children(&self, parent: Phase) -> Option<Duration> {
        self.sum_children(parent, false, 0)
    }

    /// The sum of one worker's parallel phases directly under `parent`, if any is set.
    pub(crate) fn parallel_children(&self, parent: Phase, worker: usize) -> Option<Duration> {
        self.sum_children(parent, true, worker)
    }

    fn sum_children(&self, parent: Phase, per_worker: bool, worker: usize) -> Option<Duration> {
        let children = self.tree.node(parent).children.iter();
        children
            .map(|&child| self.tree.node(child).column)
            .filter(|column| column.per_worker == per_worker)
            .filter_map(|column| self.slots.get(column, worker))
            .reduce(u64::saturating_add)
            .map(Duration::from_nanos)
    }

    #[inline]
    fn serial_slot(&self, name: &str, column: Column) -> &Slot {
        assert!(!column.per_worker, "{name:?} is per worker: record it through `worker`");
        self.slots.claim(column, 0)
    }

    fn visit_columns(&self, section: Phase) -> VisitColumns {
        let node = self.tree.node(section);
        node.visits.unwrap_or_else(|| panic!("{:?} is not a parallel section", node.name))
    }

    fn store_visit(&self, columns: VisitColumns, worker: usize, visit: Range<Duration>) {
        let start = self.slots.claim(columns.start, worker);
        start.set(start.get().unwrap_or(nanos(visit.start)));
        self.slots.claim(columns.end, worker).set(nanos(visit.end));
        let inside = visit.end.saturating_sub(visit.start);
        self.slots.claim(columns.total, worker).record_or_add(nanos(inside));
    }
}

impl fmt::Debug for PhaseTimes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let phases = self.tree.phases().filter(|&phase| phase != Phase::PAUSE);
        write!(f, "PhaseTimes({}) ", self.tree.kind())?;
        f.debug_map().entries(phases.map(|p| (self.tree.name(p), self.durations(p)))).finish()
    }
}

/// One worker's visit to a parallel section, which ends when this is dropped.
#[derive(Debug)]
#[must_use = "the worker leaves the section when this is dropped"]
pub struct WorkerTimes<'a> {
    times: &'a PhaseTimes,
    section: Phase,
    columns: VisitColumns,
    worker: usize,
    entered: Instant,
}

impl<'a> WorkerTimes<'a> {
    /// Times a parallel phase until the timer is dropped, adding to any time that this worker has
    /// in it. A child's timer runs inside its parent's.
    ///
    /// # Panics
    /// If `phase` is not a parallel phase of this section.
    #[inline]
    pub fn time(&self, phase: Phase) -> Timer<'a> {
        let tree = self.times.tree();
        let node = tree.node(phase);
        assert!(
            node.section == Some(self.section),
            "{:?} is not a parallel phase of {:?}",
            node.name,
            tree.name(self.section)
        );
        Timer::start(self.times.slots.claim(node.column, self.worker))
    }

    /// Records or adds to this worker's value of `counter`.
    ///
    /// # Panics
    /// If the counter's phase is serial.
    #[inline]
    pub fn count(&self, counter: Counter, items: u64) {
        let node = self.times.tree.counter_node(counter);
        assert!(node.column.per_worker, "{:?} is not a counter of a parallel phase", node.name);
        self.times.slots.claim(node.column, self.worker).record_or_add(items);
    }
}

impl Drop for WorkerTimes<'_> {
    fn drop(&mut self) {
        let start = self.times.start;
        let visit = self.entered.saturating_duration_since(start)..start.elapsed();
        self.times.store_visit(self.columns, self.worker, visit);
    }
}

/// Adds the time for which it lives to one slot.
#[derive(Debug)]
#[must_use = "the phase ends when the timer is dropped"]
pub struct Timer<'a> {
    slot: &'a Slot,
    start: Instant,
}

impl<'a> Timer<'a> {
    #[inline]
    fn start(slot: &'a Slot) -> Timer<'a> {
        Timer { slot, start: Instant::now() }
    }
}

impl Drop for Timer<'_> {
    #[inline]
    fn drop(&mut self) {
        self.slot.record_or_add(nanos(self.start.elapsed()));
    }
}
