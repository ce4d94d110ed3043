//! Accumulating the phase tables of one tree over one window.

use std::sync::Arc;
use std::time::Duration;

use crate::distribution::Samples;
use crate::rows::{Content, Reading, Row};
use crate::units::{mean, ratio};
use crate::{CounterSummary, Phase, PhaseRole, PhaseSummary, PhaseTimes, PhaseTree};

#[derive(Debug)]
pub(crate) struct PhaseTotals {
    pub tree: Arc<PhaseTree>,
    /// The whole that each table divides.
    pub lengths: Samples,
    rows: Vec<RowTotals>,
}

impl PhaseTotals {
    pub fn new(tree: Arc<PhaseTree>) -> PhaseTotals {
        let rows = tree.rows().into_iter().filter(|row| !matches!(row.content, Content::Moment(_)));
        PhaseTotals { rows: rows.map(RowTotals::new).collect(), tree, lengths: Samples::default() }
    }

    /// Equal trees are one kind, so that declaring a tree afresh for each collection leaks nothing.
    pub fn is_for(&self, tree: &Arc<PhaseTree>) -> bool {
        Arc::ptr_eq(&self.tree, tree) || self.tree == *tree
    }

    pub fn record(&mut self, times: &PhaseTimes, length: Duration) {
        self.lengths.record(length);
        let reading = Reading::new(times, length);
        for row in &mut self.rows {
            row.record(&reading);
        }
    }

    /// The rows of the table, with their shares of `whole`.
    pub fn summary(&self, whole: Duration) -> Vec<PhaseSummary> {
        let timed = self.rows.iter().filter(|totals| self.is_shown(totals));
        timed.filter_map(|totals| self.summarise_row(totals, whole)).collect()
    }

    /// As in the log, a phase that never ran is shown only if it was expected to.
    fn is_shown(&self, totals: &RowTotals) -> bool {
        let Row { phase, content, .. } = totals.row;
        let node = self.tree.node(phase);
        let expected = || !node.optional && node.parent.is_some_and(|parent| self.ran(parent));
        totals.is_set || (content == Content::Time && (expected() || self.ran(phase)))
    }

    /// Whether `phase` or a counter of it was ever set.
    fn ran(&self, phase: Phase) -> bool {
        self.rows.iter().any(|totals| totals.row.phase == phase && totals.is_set)
    }

    fn summarise_row(&self, totals: &RowTotals, whole: Duration) -> Option<PhaseSummary> {
        let Row { name, depth, phase, content, section } = totals.row;
        let (role, counters) = match content {
            Content::Time if section.is_some() => (PhaseRole::Parallel, self.counters(phase)),
            Content::Time => (PhaseRole::Serial, self.counters(phase)),
            Content::WorkerOther => (PhaseRole::WorkerOther, Vec::new()),
            Content::WorkerTotal => (PhaseRole::WorkerTotal, Vec::new()),
            Content::Other => (PhaseRole::Other, Vec::new()),
            Content::Count(_) | Content::Moment(_) => return None,
        };
        let times = totals.times.distribution();
        Some(PhaseSummary {
            name,
            depth,
            role,
            count: times.count,
            total: times.total,
            share: ratio(times.total, whole),
            mean: times.mean(),
            p99: times.p99,
            max: times.max,
            all_workers: Duration::from_nanos(totals.sum),
            imbalance: ratio(totals.shared_slowest, totals.shared_mean),
            counters,
        })
    }

    pub fn counters(&self, phase: Phase) -> Vec<CounterSummary> {
        let set = self.rows.iter().filter(|totals| totals.row.phase == phase && totals.is_set);
        set.filter(|totals| matches!(totals.row.content, Content::Count(_)))
            .map(|totals| CounterSummary { name: totals.row.name, sum: totals.sum })
            .collect()
    }
}

#[derive(Debug)]
struct RowTotals {
    row: Row,
    is_set: bool,
    /// Over every worker and collection, in the row's own unit.
    sum: u64,
    /// One sample for each collection. Unused for a counter.
    times: Samples,
    /// The two sides of the imbalance, over the collections in which workers shared the section.
    shared_slowest: Duration,
    shared_mean: Duration,
}

impl RowTotals {
    fn new(row: Row) -> RowTotals {
        RowTotals {
            row,
            is_set: false,
            sum: 0,
            times: Samples::default(),
            shared_slowest: Duration::ZERO,
            shared_mean: Duration::ZERO,
        }
    }

    fn record(&mut self, reading: &Reading) {
        let Some(spread) = reading.spread(&self.row) else { return };
        self.is_set = true;
        self.sum = self.sum.saturating_add(spread.sum);
        if matches!(self.row.content, Content::Count(_)) {
            return;
        }
        // One divisor for the whole section keeps children within their parent.
        let visitors = self.row.section.map_or(1, |section| reading.visitors(section));
        let workers = visitors.max(spread.workers);
        let time = mean(Duration::from_nanos(spread.sum), workers);
        self.times.record(time);
        if workers > 1 {
            self.shared_slowest += Duration::from_nanos(spread.max);
            self.shared_mean += time;
        }
    }
}
