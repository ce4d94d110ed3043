//! A tree laid out as the rows that the log and the dump both print, and the values in those rows.

use std::time::Duration;

use crate::slots::Column;
use crate::units::{mean, nanos};
use crate::{Phase, PhaseTimes, PhaseTree};

/// What a row shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// A declared phase's time.
    Time,
    Count(Column),
    /// GC Worker Start or End: an offset from the start of the pause, so it has no sum.
    Moment(Column),
    WorkerOther,
    WorkerTotal,
    /// The part of a serial phase that is in none of its children.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub name: &'static str,
    /// Zero for the children of the pause.
    pub depth: usize,
    /// The phase that the row shows, or that it is a detail of.
    pub phase: Phase,
    pub content: Content,
    /// The section whose workers each have a value in this row. `None` for a single value.
    pub section: Option<Phase>,
}

impl PhaseTree {
    /// The rows in printing order. A phase's counters come straight after it.
    pub(crate) fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        self.push_details(Phase::PAUSE, 0, &mut rows);
        rows
    }

    fn push_details(&self, phase: Phase, depth: usize, rows: &mut Vec<Row>) {
        let node = self.node(phase);
        let detail = |name, content, section| Row { name, depth, phase, content, section };
        for &counter in &node.counters {
            let counter = self.counter_node(counter);
            rows.push(detail(counter.name, Content::Count(counter.column), node.section));
        }

        let parallel = || node.children.iter().copied().filter(|&child| self.is_parallel(child));
        for &child in &node.children {
            if let Some(visits) = node.visits
                && parallel().next() == Some(child)
            {
                rows.push(detail("GC Worker Start", Content::Moment(visits.start), Some(phase)));
            }
            let (name, section) = (self.name(child), self.node(child).section);
            rows.push(Row { name, depth, phase: child, content: Content::Time, section });
            self.push_details(child, depth + 1, rows);
            if let Some(visits) = node.visits
                && parallel().next_back() == Some(child)
            {
                rows.push(detail("GC Worker Other", Content::WorkerOther, Some(phase)));
                rows.push(detail("GC Worker Total", Content::WorkerTotal, Some(phase)));
                rows.push(detail("GC Worker End", Content::Moment(visits.end), Some(phase)));
            }
        }

        if phase == Phase::PAUSE || (node.section.is_none() && !node.children.is_empty()) {
            rows.push(detail("Other", Content::Other, None));
        }
    }
}

/// Statistics over the workers that have a value in a row, of which there is at least one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    pub min: u64,
    pub max: u64,
    pub sum: u64,
    pub workers: u64,
}

/// A finished table, read by row. Values are counts or nanoseconds, as the row's content says.
pub(crate) struct Reading<'a> {
    times: &'a PhaseTimes,
    pause: Duration,
    active: Vec<usize>,
}

impl<'a> Reading<'a> {
    pub fn new(times: &'a PhaseTimes, pause: Duration) -> Reading<'a> {
        Reading { times, pause, active: times.slots.active_workers() }
    }

    pub fn value(&self, row: &Row, worker: usize) -> Option<u64> {
        let times = self.times;
        match row.content {
            Content::Time => times.slots.get(times.tree.node(row.phase).column, worker),
            Content::Count(column) | Content::Moment(column) => times.slots.get(column, worker),
            Content::WorkerOther => times.worker_other(row.phase, worker).map(nanos),
            Content::WorkerTotal => times.worker_total(row.phase, worker).map(nanos),
            Content::Other => self.other(row.phase).map(nanos),
        }
    }

    pub fn spread(&self, row: &Row) -> Option<Spread> {
        let workers = if row.section.is_some() { &self.active[..] } else { &[0] };
        let values = workers.iter().filter_map(|&worker| self.value(row, worker));
        values.map(|value| Spread { min: value, max: value, sum: value, workers: 1 }).reduce(
            |all, one| Spread {
                min: all.min.min(one.min),
                max: all.max.max(one.max),
                sum: all.sum.saturating_add(one.sum),
                workers: all.workers + 1,
            },
        )
    }

    /// Whether anybody timed `phase`.
    pub fn ran(&self, phase: Phase) -> bool {
        let column = self.times.tree.node(phase).column;
        let workers = if column.per_worker { &self.active[..] } else { &[0] };
        phase == Phase::PAUSE
            || workers.iter().any(|&id| self.times.slots.get(column, id).is_some())
    }

    /// How many workers entered `section`.
    pub fn visitors(&self, section: Phase) -> u64 {
        self.totals(section).count() as u64
    }

    fn totals(&self, section: Phase) -> impl Iterator<Item = Duration> {
        self.active.iter().filter_map(move |&worker| self.times.worker_total(section, worker))
    }

    /// The dump shows a section's workers by their mean, so the mean is what a section's Other
    /// leaves out. What remains is waking the workers and waiting for the last of them.
    pub fn other(&self, phase: Phase) -> Option<Duration> {
        let whole =
            if phase == Phase::PAUSE { self.pause } else { self.times.durations(phase).get(0)? };
        let serial = self.times.serial_children(phase).unwrap_or_default();
        let workers = mean(self.totals(phase).sum(), self.visitors(phase));
        Some(whole.saturating_sub(serial + workers))
    }
}
