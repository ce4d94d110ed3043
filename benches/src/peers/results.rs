//! All that a comparison measured. A column is a contender; ratios are to the first, gclab.

use gclab_compare::statistics::{self, geometric_mean, median};
use serde::Serialize;

use super::contender::{Identity, Peer};
use crate::job::{Job, is_held_out};
use crate::outcome::{Outcome, Repeat};
use crate::table::{BLANK, times};

/// The column that the others are compared with.
pub const BASE: usize = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Wall,
    Cpu,
    Pause,
    LongestPause,
    Resident,
    PauseP99,
    StepP9999,
    LongestStep,
    Utilisation,
}

impl Metric {
    pub const USUAL: [Metric; 5] =
        [Metric::Wall, Metric::Cpu, Metric::Pause, Metric::LongestPause, Metric::Resident];

    pub fn title(self) -> &'static str {
        match self {
            Metric::Wall => "Wall time, ms",
            Metric::Cpu => "CPU time, ms",
            Metric::Pause => "Total pause, ms",
            Metric::LongestPause => "Longest pause, ms",
            Metric::Resident => "Peak resident, MiB",
            Metric::PauseP99 => "Pause p99, ms",
            Metric::StepP9999 => "Step p99.99, µs",
            Metric::LongestStep => "Longest step, µs",
            Metric::Utilisation => "Minimum utilisation at 10 ms, %",
        }
    }

    fn of(self, repeat: Repeat) -> Option<f64> {
        Some(match self {
            Metric::Wall => repeat.wall_ms,
            Metric::Cpu => repeat.cpu_ms,
            Metric::Pause => repeat.pause_ms,
            Metric::LongestPause => repeat.max_pause_ms,
            Metric::Resident => repeat.peak_rss_kib as f64 / 1024.0,
            Metric::PauseP99 => repeat.p99_pause_ms?,
            Metric::StepP9999 => repeat.steps?.p9999_us,
            Metric::LongestStep => repeat.steps?.max_us,
            Metric::Utilisation => 100.0 * repeat.steps?.utilisation,
        })
    }
}

#[derive(Default, Serialize)]
pub struct Results {
    pub cores: usize,
    pub rounds: u32,
    pub repeats: u32,
    pub size_factor: f64,
    /// `None` if the heaps grow.
    pub heap_factor: Option<f64>,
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

    /// The column of one of gclab's collectors.
    pub fn own_column(&self, name: &str) -> Option<usize> {
        self.contenders.iter().position(|it| it.peer.is_none() && it.name == name)
    }

    /// The rows that the means and the targets cover.
    pub fn tuned(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !is_held_out(row.job.workload))
    }

    pub fn held_out(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| is_held_out(row.job.workload))
    }

    /// The geometric mean of the column's ratios, over the tuned workloads that have one.
    pub fn mean(&self, column: usize, metric: Metric) -> Option<Mean> {
        let ratios: Vec<_> = self.tuned().filter_map(|row| row.ratio(column, metric)).collect();
        Some(Mean { ratio: geometric_mean(&ratios)?, of: ratios.len() })
    }

    /// The mean as a cell, which says if it covers fewer than `expected` workloads.
    pub fn mean_text(&self, column: usize, metric: Metric, expected: usize) -> String {
        match self.mean(column, metric) {
            None => BLANK.into(),
            Some(Mean { ratio, of }) if of == expected => times(ratio),
            Some(Mean { ratio, of }) => format!("{} ({of} of {expected})", times(ratio)),
        }
    }
}

pub struct Mean {
    pub ratio: f64,
    /// How many workloads it covers.
    pub of: usize,
}

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub job: Job,
    #[serde(skip)]
    pub checksum: Option<u64>,
    /// By column, then by round.
    pub outcomes: Vec<Vec<Outcome>>,
}

impl Row {
    pub fn new(job: Job, columns: usize) -> Row {
        Row { job, checksum: None, outcomes: vec![Vec::new(); columns] }
    }

    pub fn failure(&self, column: usize) -> Option<&'static str> {
        self.outcomes[column].iter().find_map(Outcome::failure)
    }

    /// The figure of each round's fastest repeat; none if any round failed.
    pub fn samples(&self, column: usize, metric: Metric) -> Vec<f64> {
        let best = self.outcomes[column].iter().map(|round| round.best(|repeat| repeat.wall_ms));
        best.map(|repeat| metric.of(repeat?)).collect::<Option<_>>().unwrap_or_default()
    }

    pub fn median(&self, column: usize, metric: Metric) -> Option<f64> {
        median(&self.samples(column, metric))
    }

    /// Above 1 where gclab takes less.
    pub fn ratio(&self, column: usize, metric: Metric) -> Option<f64> {
        statistics::ratio(self.median(column, metric)?, self.median(BASE, metric)?)
    }
}
