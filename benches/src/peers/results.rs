//! All that a comparison measured. A row is a workload, and a column is a contender.

use gclab_compare::statistics;
use gclab_workloads::{HELD_OUT, ORDINARY};
use serde::Serialize;

use super::contender::{Identity, Peer};
use super::huge_pages::KernelSettings;
use super::metric::Metric;
use super::trial::Trial;
use crate::job::Job;

/// The column of the gclab collector that the tables compare the others with.
pub const BASE: usize = 0;

/// Which heap a figure was measured in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Heaps {
    /// Every contender has the workload's heap.
    Common,
    /// A HotSpot collector has a multiple of its own live data, where that is more.
    Own,
}

impl Heaps {
    pub fn name(self) -> &'static str {
        match self {
            Heaps::Common => "common heap",
            Heaps::Own => "own heaps",
        }
    }
}

#[derive(Default, Serialize)]
pub struct Results {
    /// The Cargo profile that gclab was built with.
    pub profile: String,
    pub cores: usize,
    pub rounds: u32,
    pub repeats: u32,
    pub size_factor: f64,
    /// `None` if the heaps grow.
    pub heap_factor: Option<f64>,
    pub transparent_hugepage: KernelSettings,
    pub contenders: Vec<Identity>,
    pub missing: Vec<String>,
    pub rows: Vec<Row>,
}

impl Results {
    pub fn columns(&self) -> std::ops::Range<usize> {
        0..self.contenders.len()
    }

    pub fn column(&self, peer: Peer) -> Option<usize> {
        self.contenders.iter().position(|contender| contender.peer == Some(peer))
    }

    /// The columns of the peers that are of a `kind`.
    pub fn peer_columns(&self, kind: fn(Peer) -> bool) -> impl Iterator<Item = usize> {
        self.columns().filter(move |&column| self.contenders[column].peer.is_some_and(kind))
    }

    /// The column of one of gclab's collectors.
    pub fn gclab_column(&self, name: &str) -> Option<usize> {
        self.contenders.iter().position(|it| it.peer.is_none() && it.name == name)
    }

    /// What one contender did on each workload.
    pub fn entries(&self, column: usize) -> impl Iterator<Item = &Entry> {
        self.rows.iter().map(move |row| &row.entries[column])
    }

    pub fn has_live_data(&self, column: usize) -> bool {
        self.entries(column).any(|entry| entry.live_bytes.is_some())
    }

    /// Whether the contender ran any workload in its own heap as well as in the common one.
    pub fn ran_twice(&self, column: usize) -> bool {
        self.entries(column).any(|entry| entry.own_heap.is_some())
    }

    /// The heaps in which the contender's figures differ.
    pub fn heaps_of(&self, column: usize) -> &'static [Heaps] {
        if self.ran_twice(column) { &[Heaps::Common, Heaps::Own] } else { &[Heaps::Common] }
    }

    /// The heaps in which any contender's figures differ.
    pub fn heaps(&self) -> &'static [Heaps] {
        self.heaps_of(self.columns().find(|&column| self.ran_twice(column)).unwrap_or(BASE))
    }
}

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub job: Job,
    pub ordinary: bool,
    pub held_out: bool,
    #[serde(skip)]
    pub checksum: Option<u64>,
    /// By column.
    pub entries: Vec<Entry>,
}

impl Row {
    pub fn new(job: Job, columns: usize) -> Row {
        let entry = Entry { common_heap: Trial::new(job.heap_mib), ..Entry::default() };
        let [ordinary, held_out] = [ORDINARY, HELD_OUT].map(|names| names.contains(&job.workload));
        Row { job, ordinary, held_out, checksum: None, entries: vec![entry; columns] }
    }

    /// The workload's name in a table.
    pub fn label(&self) -> String {
        format!("{}{}", self.job.workload, if self.held_out { " (held out)" } else { "" })
    }

    pub fn trial(&self, column: usize, heaps: Heaps) -> &Trial {
        let entry = &self.entries[column];
        entry.own_heap.as_ref().filter(|_| heaps == Heaps::Own).unwrap_or(&entry.common_heap)
    }

    /// The figure of `column` over that of `base`: above 1 where `base` takes less.
    pub fn ratio(&self, column: usize, base: usize, heaps: Heaps, metric: Metric) -> Option<f64> {
        let median = |column| self.trial(column, heaps).median(metric);
        statistics::ratio(median(column)?, median(base)?)
    }

    /// The same in whichever of its heaps `column` takes less.
    pub fn least_ratio(&self, column: usize, base: usize, metric: Metric) -> Option<f64> {
        let ratio = |heaps| self.ratio(column, base, heaps, metric);
        [Heaps::Common, Heaps::Own].into_iter().filter_map(ratio).reduce(f64::min)
    }
}

/// What one contender did on one workload.
#[derive(Clone, Default, Serialize)]
pub struct Entry {
    /// The peak live data, which is measured only for HotSpot's collectors.
    pub live_bytes: Option<u64>,
    pub common_heap: Trial,
    /// `None` if the common heap stands for its own.
    pub own_heap: Option<Trial>,
    /// Each different line that its finished processes printed beside their measurements.
    pub warnings: Vec<String>,
}

impl Entry {
    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        std::iter::once(&self.common_heap).chain(&self.own_heap)
    }
}
