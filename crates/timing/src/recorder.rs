//! Accumulating a heap's collections, one window at a time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::distribution::Samples;
use crate::kind_totals::KindTotals;
use crate::phase_totals::PhaseTotals;
use crate::{
    ByteSize, Collection, ConcurrentSummary, ConcurrentWork, SlowestThread, Snapshot, StallCause,
    StallSummary, Throughput, Window,
};

/// Figures that the heap keeps for itself, read at one moment.
///
/// The first five count from the heap's creation and are never cleared. A [`Recorder`] subtracts
/// what they were when its window opened, so a reset cannot disturb a policy that reads them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gauges {
    /// The objects allocated so far.
    pub allocated_objects: u64,
    /// The memory allocated so far.
    pub allocated: ByteSize,
    /// The time spent in allocation slow paths so far.
    pub slow_path_time: Duration,
    /// The processor time of all collector work so far, on any thread.
    pub gc_cpu_time: Duration,
    /// The processor time so far of the work outside pauses that the collector declares, such as
    /// "Lazy Sweep". Equal names are added together.
    pub outside_pauses: Vec<(&'static str, Duration)>,
    /// The memory in use now.
    pub used: ByteSize,
    /// The memory committed now.
    pub committed: ByteSize,
    /// The most that the heap may grow to.
    pub limit: ByteSize,
    /// The size of the collector's side tables now, and of what else it holds outside the heap.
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
    /// When the stop that is under way was requested, since the heap was created.
    stop_began: Option<Duration>,
    /// The work outside pauses that came before the last collection, since the heap was created.
    work_recorded: Duration,
    /// The time so far of the concurrent cycle that is under way. It goes to the collection that
    /// ends the cycle, in whichever window that is.
    cycle_time: Option<Duration>,
}

/// Every running total. A reset replaces the whole value, so none can outlive its window.
#[derive(Debug, Default)]
struct OpenWindow {
    index: u64,
    start: Duration,
    baseline: Gauges,
    /// The work since the last collection that was done before the window opened.
    earlier_work: Duration,
    pauses: Samples,
    stalls: Samples,
    stall_causes: Vec<StallSummary>,
    verification: Duration,
    slowest_thread: Option<SlowestThread>,
    causes: Vec<(&'static str, u64)>,
    kinds: Vec<KindTotals>,
    /// Which of them last freed memory. The work that follows, until a cycle begins, is its sweep.
    last_kind: Option<usize>,
    concurrent: Vec<PhaseTotals>,
}

impl Recorder {
    /// A recorder for a heap that was created at `start`, when its first window opens.
    pub fn new(start: Instant) -> Recorder {
        Recorder {
            heap_created: start,
            window: OpenWindow::default(),
            stop_began: None,
            work_recorded: Duration::ZERO,
            cycle_time: None,
        }
    }

    /// Notes that a stop of the world was requested `at` that moment. A window that closes before
    /// the stop is [recorded](Self::record_stop) ends there, so that no pause spans two windows.
    pub fn begin_stop(&mut self, at: Instant) {
        self.stop_began = Some(at - self.heap_created);
    }

    /// Records one stop of the world. If it held several collections, each counts towards its own
    /// kind, but the mutators saw one pause of their summed length. With none, nothing is recorded.
    pub fn record_stop(&mut self, collections: &[Collection]) {
        self.stop_began = None;
        if collections.is_empty() {
            return;
        }
        self.window.pauses.record(collections.iter().map(|collection| collection.pause).sum());
        for collection in collections {
            let kind = self.window.record_pause(collection);
            self.record_time(collection, kind);
        }
    }

    /// Gives the collection's pause, and the work before it, to the collection that they served.
    fn record_time(&mut self, collection: &Collection, kind: usize) {
        let Collection { pause, work_before, is_step, .. } = *collection;
        let OpenWindow { kinds, last_kind, earlier_work, .. } = &mut self.window;
        self.work_recorded += work_before;
        let earlier = match (self.cycle_time.take(), *last_kind) {
            (Some(cycle_time), _) => cycle_time + work_before,
            (None, Some(swept)) => {
                kinds[swept].record_work_after(work_before);
                Duration::ZERO
            }
            // The sweep of another window's collection stands in for that of this window's last.
            (None, None) => work_before.saturating_sub(*earlier_work),
        };
        if is_step {
            self.cycle_time = Some(earlier + pause);
        } else {
            kinds[kind].record_result(collection, earlier + pause);
            *last_kind = Some(kind);
        }
    }

    /// Records a [stall](crate::Stall). It is neither a pause nor GC time: whatever work the mutator
    /// did or waited for is counted where it was done.
    pub fn record_stall(&mut self, cause: StallCause, length: Duration) {
        let OpenWindow { stalls, stall_causes, .. } = &mut self.window;
        stalls.record(length);
        match stall_causes.iter_mut().find(|summary| summary.cause == cause) {
            Some(StallSummary { count, total, max, .. }) => {
                (*count, *total, *max) = (*count + 1, *total + length, length.max(*max));
            }
            None => stall_causes.push(StallSummary { cause, count: 1, total: length, max: length }),
        }
    }

    /// The window so far, which stays open.
    pub fn snapshot(&self, now: &Gauges) -> Snapshot {
        self.summary(now, self.heap_created.elapsed())
    }

    /// Discards the window and opens the next.
    pub fn reset(&mut self, now: &Gauges) {
        self.open_window(now, self.boundary());
    }

    /// Closes the window and opens the next at the same instant.
    pub fn snapshot_and_reset(&mut self, now: &Gauges) -> Snapshot {
        let boundary = self.boundary();
        let snapshot = self.summary(now, boundary);
        self.open_window(now, boundary);
        snapshot
    }

    fn boundary(&self) -> Duration {
        self.stop_began.unwrap_or_else(|| self.heap_created.elapsed())
    }

    fn summary(&self, now: &Gauges, end: Duration) -> Snapshot {
        self.window.summary(now, end, self.work_after_last_collection(now))
    }

    /// None while a cycle is under way, since that work goes to the collection that ends it.
    fn work_after_last_collection(&self, now: &Gauges) -> Duration {
        let all_work: Duration = now.outside_pauses.iter().map(|work| work.1).sum();
        self.cycle_time.map_or(all_work.saturating_sub(self.work_recorded), |_| Duration::ZERO)
    }

    fn open_window(&mut self, now: &Gauges, start: Duration) {
        let (index, baseline) = (self.window.index + 1, now.clone());
        let earlier_work = self.work_after_last_collection(now);
        self.window = OpenWindow { index, start, baseline, earlier_work, ..OpenWindow::default() };
    }
}

impl OpenWindow {
    /// Gives the place of the collection's kind in `kinds`.
    fn record_pause(&mut self, collection: &Collection) -> usize {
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
        let kind =
            self.kinds.iter().position(|kind| kind.phases.is_for(tree)).unwrap_or_else(|| {
                self.kinds.push(KindTotals::new(Arc::clone(tree)));
                self.kinds.len() - 1
            });
        self.kinds[kind].record_pause(collection);
        collection.concurrent.iter().for_each(|work| self.record_concurrent(work));
        kind
    }

    fn record_concurrent(&mut self, ConcurrentWork { phases, length, .. }: &ConcurrentWork) {
        let totals = match self.concurrent.iter().position(|totals| totals.is_for(&phases.tree)) {
            Some(index) => &mut self.concurrent[index],
            None => self.concurrent.push_mut(PhaseTotals::new(Arc::clone(&phases.tree))),
        };
        totals.record(phases, *length);
    }

    /// `work_after` has followed the last collection that freed memory.
    fn summary(&self, now: &Gauges, end: Duration, work_after: Duration) -> Snapshot {
        let OpenWindow { index, start, ref baseline, .. } = *self;
        let summarise = |(index, kind): (usize, &KindTotals)| {
            kind.summary(if self.last_kind == Some(index) { work_after } else { Duration::ZERO })
        };
        let kinds: Vec<_> = self.kinds.iter().enumerate().map(summarise).collect();
        let (pauses, stalls) = (self.pauses.distribution(), self.stalls.distribution());
        let outside_pauses = now.outside_pauses_since(baseline);
        let freed_objects = kinds.iter().map(|kind| kind.freed_objects).sum();
        let freed = kinds.iter().map(|kind| kind.freed).sum();
        let reclaiming_time = kinds.iter().map(|kind| kind.reclaiming_time).sum();
        Snapshot {
            window: Window { index, start, length: end.saturating_sub(start) },
            collections: kinds.iter().map(|kind| kind.collections).sum(),
            causes: self.causes.clone(),
            pauses,
            stalls,
            stall_causes: self.stall_causes.clone(),
            longest_delay: pauses.max.max(stalls.max),
            slowest_thread: self.slowest_thread.clone(),
            gc_time: pauses.total + outside_pauses.iter().map(|work| work.1).sum(),
            gc_cpu_time: now.gc_cpu_time.saturating_sub(baseline.gc_cpu_time),
            outside_pauses,
            slow_path_time: now.slow_path_time.saturating_sub(baseline.slow_path_time),
            verification: self.verification,
            allocated_objects: now.allocated_objects.saturating_sub(baseline.allocated_objects),
            allocated: now.allocated.saturating_sub(baseline.allocated),
            freed_objects,
            freed,
            throughput: Throughput::of(freed_objects, freed, reclaiming_time),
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
