//! Accumulating a heap's collections, one window at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::distribution::Samples;
use crate::kind_totals::KindTotals;
use crate::phase_totals::PhaseTotals;
use crate::{
    ByteSize, Collection, ConcurrentSummary, ConcurrentWork, SlowestThread, Snapshot, Window,
};

/// Figures that the heap keeps for itself, read at one moment.
///
/// The first four count from the heap's creation and are never cleared. A [`Recorder`] subtracts
/// what they were when its window opened, so a reset cannot disturb a policy that reads them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gauges {
    /// The objects allocated so far.
    pub allocated_objects: u64,
    /// The memory allocated so far.
    pub allocated: ByteSize,
    /// The time spent in allocation slow paths so far.
    pub slow_path_time: Duration,
    /// Collector work outside pauses so far, such as "Lazy Sweep". Equal names are added together.
    pub outside_pauses: Vec<(&'static str, Duration)>,
    /// The memory in use now.
    pub used: ByteSize,
    /// The memory committed now.
    pub committed: ByteSize,
    /// The most that the heap may grow to.
    pub limit: ByteSize,
    /// The size of the collector's side tables now.
    pub side_tables: ByteSize,
}

impl Gauges {
    fn outside_pauses_named(&self, name: &str) -> Duration {
        self.outside_pauses.iter().filter(|work| work.0 == name).map(|work| work.1).sum()
    }

    fn outside_pauses_since(&self, baseline: &Gauges) -> Vec<(&'static str, Duration)> {
        let mut since: Vec<(&'static str, Duration)> = Vec::new();
        for &(name, _) in &self.outside_pauses {
            if since.iter().all(|work| work.0 != name) {
                let before = baseline.outside_pauses_named(name);
                since.push((name, self.outside_pauses_named(name).saturating_sub(before)));
            }
        }
        since
    }
}

/// Statistics over the collections since the last reset, in bounded memory.
///
/// Resets divide a run into windows. Every figure in a [`Snapshot`] covers one window, and a
/// collection is in the window in which it was recorded, so the windows sum to the whole run.
///
/// ```
/// use std::{sync::Arc, time::{Duration, Instant}};
/// use gclab_timing::{Collection, Gauges, PhaseTimes, PhaseTree, Recorder};
///
/// let mut recorder = Recorder::new(Instant::now());
/// let phases = PhaseTimes::new(Arc::new(PhaseTree::new("Full")), 1, Instant::now());
/// recorder.record_stop(&[Collection::new(0, "Requested", Duration::from_millis(3), phases)]);
///
/// let start_up = recorder.snapshot_and_reset(&Gauges::default());
/// assert_eq!(start_up.pauses.max, Duration::from_millis(3));
/// assert!(start_up.to_string().contains("Total GC count: 1"));
/// assert_eq!(recorder.snapshot(&Gauges::default()).collections, 0);
/// ```
#[derive(Debug)]
pub struct Recorder {
    heap_created: Instant,
    window: OpenWindow,
}

/// Every running total. A reset replaces the whole value, so none can outlive its window.
#[derive(Debug, Default)]
struct OpenWindow {
    index: u64,
    start: Duration,
    baseline: Gauges,
    pauses: Samples,
    stalls: Samples,
    verification: Duration,
    slowest_thread: Option<SlowestThread>,
    causes: Vec<(&'static str, u64)>,
    kinds: Vec<KindTotals>,
    concurrent: Vec<PhaseTotals>,
}

impl Recorder {
    /// A recorder for a heap that was created at `start`, when its first window opens.
    pub fn new(start: Instant) -> Recorder {
        Recorder { heap_created: start, window: OpenWindow::default() }
    }

    /// Records one stop of the world. If it held several collections, each counts towards its own
    /// kind, but the mutators saw one pause of their summed length. With none, nothing is recorded.
    pub fn record_stop(&mut self, collections: &[Collection]) {
        if collections.is_empty() {
            return;
        }
        self.window.pauses.record(collections.iter().map(|collection| collection.pause).sum());
        for collection in collections {
            self.window.record_collection(collection);
        }
    }

    /// Records that a mutator waited for memory outside any stop. That is a pause, but it is not
    /// GC time: whatever work it waited for is counted where it was done.
    pub fn record_stall(&mut self, stall: Duration) {
        self.window.pauses.record(stall);
        self.window.stalls.record(stall);
    }

    /// The window so far, which stays open.
    pub fn snapshot(&self, now: &Gauges) -> Snapshot {
        self.window.summary(now, self.heap_created.elapsed())
    }

    /// Discards the window and opens the next.
    pub fn reset(&mut self, now: &Gauges) {
        self.open_window(now, self.heap_created.elapsed());
    }

    /// Closes the window and opens the next at the same instant.
    pub fn snapshot_and_reset(&mut self, now: &Gauges) -> Snapshot {
        let boundary = self.heap_created.elapsed();
        let snapshot = self.window.summary(now, boundary);
        self.open_window(now, boundary);
        snapshot
    }

    fn open_window(&mut self, now: &Gauges, start: Duration) {
        let index = self.window.index + 1;
        self.window = OpenWindow { index, start, baseline: now.clone(), ..OpenWindow::default() };
    }
}

impl OpenWindow {
    fn record_collection(&mut self, collection: &Collection) {
        self.verification += collection.verification.unwrap_or_default();
        let time = |thread: &Option<SlowestThread>| thread.as_ref().map(|it| it.time_to_safepoint);
        if time(&collection.slowest_thread) > time(&self.slowest_thread) {
            self.slowest_thread.clone_from(&collection.slowest_thread);
        }
        match self.causes.iter_mut().find(|(cause, _)| *cause == collection.cause) {
            Some((_, count)) => *count += 1,
            None => self.causes.push((collection.cause, 1)),
        }
        let tree = &collection.phases.tree;
        let kind = match self.kinds.iter().position(|kind| kind.phases.is_for(tree)) {
            Some(index) => &mut self.kinds[index],
            None => self.kinds.push_mut(KindTotals::new(Arc::clone(tree))),
        };
        kind.record(collection);
        collection.concurrent.iter().for_each(|work| self.record_concurrent(work));
    }

    fn record_concurrent(&mut self, ConcurrentWork { phases, length, .. }: &ConcurrentWork) {
        let totals = match self.concurrent.iter().position(|totals| totals.is_for(&phases.tree)) {
            Some(index) => &mut self.concurrent[index],
            None => self.concurrent.push_mut(PhaseTotals::new(Arc::clone(&phases.tree))),
        };
        totals.record(phases, *length);
    }

    fn summary(&self, now: &Gauges, end: Duration) -> Snapshot {
        let OpenWindow { index, start, ref baseline, .. } = *self;
        let kinds: Vec<_> = self.kinds.iter().map(KindTotals::summary).collect();
        let outside_pauses = now.outside_pauses_since(baseline);
        let outside: Duration = outside_pauses.iter().map(|work| work.1).sum();
        Snapshot {
            window: Window { index, start, length: end.saturating_sub(start) },
            collections: kinds.iter().map(|kind| kind.collections).sum(),
            causes: self.causes.clone(),
            pauses: self.pauses.distribution(),
            stalls: self.stalls.distribution(),
            slowest_thread: self.slowest_thread.clone(),
            gc_time: outside + kinds.iter().map(|kind| kind.pauses.total).sum(),
            gc_cpu_time: outside + kinds.iter().map(|kind| kind.cpu_time).sum(),
            outside_pauses,
            slow_path_time: now.slow_path_time.saturating_sub(baseline.slow_path_time),
            verification: self.verification,
            allocated_objects: now.allocated_objects.saturating_sub(baseline.allocated_objects),
            allocated: now.allocated.saturating_sub(baseline.allocated),
            freed_objects: kinds.iter().map(|kind| kind.freed_objects).sum(),
            freed: kinds.iter().map(|kind| kind.freed).sum(),
            used: now.used,
            committed: now.committed,
            limit: now.limit,
            side_tables: now.side_tables,
            kinds,
            concurrent: self.concurrent.iter().map(summarise_concurrent).collect(),
        }
    }
}

fn summarise_concurrent(totals: &PhaseTotals) -> ConcurrentSummary {
    let lengths = totals.lengths.distribution();
    ConcurrentSummary { name: totals.tree.kind(), lengths, phases: totals.summary(lengths.total) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{PhaseTimes, PhaseTree};

    #[test]
    fn nothing_is_kept_for_each_collection_even_if_its_tree_is_declared_afresh() {
        let mut recorder = Recorder::new(Instant::now());
        for id in 0..10_000 {
            let phases = PhaseTimes::new(Arc::new(PhaseTree::new("Full")), 1, Instant::now());
            recorder.record_stop(&[Collection::new(
                id,
                "Stress",
                Duration::from_nanos(id),
                phases,
            )]);
        }
        assert_eq!(recorder.window.kinds.len(), 1);
        assert_eq!(recorder.window.causes, [("Stress", 10_000)]);
    }
}
