//! A table laid out along the time axis, for tools that draw it.

use std::time::Duration;

use crate::{Phase, PhaseTimes};

/// A stretch of time that one phase took, on its own or on one worker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// The phase. With a `worker`, a section stands for that worker's whole visit to it.
    pub phase: Phase,
    /// The phase's name.
    pub name: &'static str,
    /// Zero for a top-level phase, one for its children, and so on.
    pub depth: usize,
    /// The worker, unless this is the one time of a serial phase.
    pub worker: Option<usize>,
    /// Whether it is a worker's visit to a section, which holds that worker's parallel phases.
    pub is_visit: bool,
    /// When it starts, from the start of the table.
    pub start: Duration,
    /// The time that the table has for it.
    pub length: Duration,
    /// Those of its counters that are set.
    pub counters: Vec<(&'static str, u64)>,
}

impl Slice {
    /// When it ends, from the start of the table.
    pub fn end(&self) -> Duration {
        self.start + self.length
    }
}

impl PhaseTimes {
    /// Every time in the table, which took `length` in all. A phase comes before its children, and
    /// its slices come together.
    ///
    /// Every length is measured, and so is the start of a worker's visit. The table has no other
    /// starts, so phases are put end to end in the order of their declaration, and a section is
    /// put around its visits. If the table [adds up](Self::verify), the slices of each worker
    /// nest, and so do the serial ones.
    ///
    /// ```
    /// use std::{sync::Arc, time::{Duration, Instant}};
    /// use gclab_timing::{Phase, PhaseTimes, PhaseTree};
    ///
    /// let mut tree = PhaseTree::new("Full");
    /// let [mark, sweep] = ["Mark", "Sweep"].map(|name| tree.serial(Phase::PAUSE, name));
    /// let times = PhaseTimes::new(Arc::new(tree), 1, Instant::now());
    /// times.record_serial(mark, Duration::from_millis(3));
    /// times.record_serial(sweep, Duration::from_millis(1));
    ///
    /// let slices = times.slices(Duration::from_millis(5));
    /// assert_eq!((slices[1].name, slices[1].start), ("Sweep", Duration::from_millis(3)));
    /// ```
    pub fn slices(&self, length: Duration) -> Vec<Slice> {
        let workers = self.slots.active_workers().into_iter();
        let lanes = workers.map(|worker| Lane { worker, free_from: Duration::ZERO }).collect();
        let mut layout = Layout { times: self, lanes, slices: Vec::new() };
        layout.place_inside(Phase::PAUSE, 0, Duration::ZERO, length);
        layout.slices
    }
}

struct Lane {
    worker: usize,
    /// The end of its latest visit.
    free_from: Duration,
}

struct Layout<'a> {
    times: &'a PhaseTimes,
    lanes: Vec<Lane>,
    slices: Vec<Slice>,
}

impl Layout<'_> {
    /// Places what is in a serial phase that runs from `start` to `end`. Its children are at `depth`.
    fn place_inside(&mut self, parent: Phase, depth: usize, start: Duration, end: Duration) {
        let times = self.times;
        let mut starts = self.place_visits(parent, depth.saturating_sub(1));
        let mut left = times.serial_children(parent).unwrap_or_default();
        let mut cursor = start;
        for &phase in &times.tree.node(parent).children {
            if times.tree.is_parallel(phase) {
                self.place_parallel(phase, depth, &mut starts);
                cursor = cursor.max(self.last_exit(parent));
            } else if let Some(length) = times.durations(phase).get(0) {
                let earliest = cursor.max(self.last_exit(phase).saturating_sub(length));
                // The later phases must still fit.
                let start = earliest.min(end.saturating_sub(left));
                self.push(phase, depth, None, start, length);
                self.place_inside(phase, depth + 1, start, start + length);
                (cursor, left) = (start + length, left.saturating_sub(length));
            }
        }
    }

    /// Gives each visitor, and when it came.
    fn place_visits(&mut self, section: Phase, depth: usize) -> Vec<(usize, Duration)> {
        let times = self.times;
        let Some(columns) = times.tree.node(section).visits else { return Vec::new() };
        let mut starts = Vec::new();
        for lane in 0..self.lanes.len() {
            let Lane { worker, free_from } = self.lanes[lane];
            let Some(length) = times.worker_total(section, worker) else { continue };
            let entered = times.slots.get(columns.start, worker).unwrap_or_default();
            // A worker may have left an earlier section for this one, and then gone back.
            let start = Duration::from_nanos(entered).max(free_from);
            self.lanes[lane].free_from = start + length;
            self.push(section, depth, Some(worker), start, length);
            starts.push((worker, start));
        }
        starts
    }

    /// Places a parallel phase at each worker's cursor, and moves the cursors past it.
    fn place_parallel(&mut self, phase: Phase, depth: usize, cursors: &mut [(usize, Duration)]) {
        let (times, mut starts) = (self.times, Vec::new());
        for (worker, cursor) in cursors {
            let Some(length) = times.durations(phase).get(*worker) else { continue };
            self.push(phase, depth, Some(*worker), *cursor, length);
            starts.push((*worker, *cursor));
            *cursor += length;
        }
        for &child in &times.tree.node(phase).children {
            self.place_parallel(child, depth + 1, &mut starts);
        }
    }

    /// When the last worker left `section`, or zero if none entered.
    fn last_exit(&self, section: Phase) -> Duration {
        let visits = self.times.tree.node(section).visits;
        let exit = |lane: &Lane| self.times.slots.get(visits?.end, lane.worker);
        Duration::from_nanos(self.lanes.iter().filter_map(exit).max().unwrap_or(0))
    }

    fn push(
        &mut self,
        phase: Phase,
        depth: usize,
        worker: Option<usize>,
        start: Duration,
        length: Duration,
    ) {
        let (times, node) = (self.times, self.times.tree.node(phase));
        let is_visit = worker.is_some() && node.section.is_none();
        let counters = node.counters.iter().filter(|_| !is_visit).filter_map(|&counter| {
            let count = times.counts(counter).get(worker.unwrap_or(0))?;
            Some((times.tree.counter_node(counter).name, count))
        });
        let (name, counters) = (node.name, counters.collect());
        self.slices.push(Slice { phase, name, depth, worker, is_visit, start, length, counters });
    }
}
