//! The figures of a cell, over its repeats.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::statistics::{Estimate, mean, median, ratio};
use crate::{Cell, Sample, Study, WINDOWS_MS};

/// The figures of a cell that is not marked.
///
/// The lower-bound overhead is that of Cai, Blackburn, Bond and Maas. Take from each cell's time the
/// part that is plainly the collector's. The least that remains, in any cell of the study, is still
/// no less than the program would take with a collector that cost nothing. So a cell's time over
/// that is a lower bound on what its collector costs, barriers and locality included.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The wall time.
    pub wall_ms: Estimate,
    /// The processor time.
    pub cpu_ms: Estimate,
    /// The lower-bound overhead in wall time, where the collector's part is the pauses. Stalls are
    /// not part of it, since other threads run meanwhile.
    pub wall_overhead: Option<f64>,
    /// The same in processor time, where its part includes the work outside pauses.
    pub cpu_overhead: Option<f64>,
    /// The median number of collections.
    pub collections: f64,
    /// The median of the repeats' total pause.
    pub pause_total_ms: f64,
    /// The median of the repeats' median pause.
    pub pause_p50_ms: f64,
    /// The median of the repeats' 90th percentile.
    pub pause_p90_ms: f64,
    /// The median of the repeats' 99th percentile.
    pub pause_p99_ms: f64,
    /// The longest pause of any repeat.
    pub pause_max_ms: f64,
    /// The median of the repeats' median stall.
    pub stall_p50_ms: f64,
    /// The median of the repeats' 99th percentile of the stalls.
    pub stall_p99_ms: f64,
    /// The longest pause or stall of any repeat.
    pub longest_delay_ms: f64,
    /// The median of the repeats' minimum mutator utilisation, for each window that fits in all.
    pub mmu: BTreeMap<u32, f64>,
}

impl Study {
    /// Each cell, with its figures unless it is marked or has not run.
    pub fn summaries(&self) -> Vec<(&Cell, Option<Summary>)> {
        let least = |less_gc: fn(&Sample) -> f64| {
            let means = self.cells.iter().filter_map(|it| mean(&each(it.sound_samples(), less_gc)));
            means.reduce(f64::min).unwrap_or(0.0)
        };
        let ideal_wall_ms = least(|sample| sample.wall_ms - sample.pause_total_ms);
        let ideal_cpu_ms = least(|sample| sample.cpu_ms - sample.gc_cpu_time_ms);
        let summary = |cell: &Cell| Summary::of(cell.sound_samples(), ideal_wall_ms, ideal_cpu_ms);
        self.cells.iter().map(|cell| (cell, summary(cell))).collect()
    }
}

impl Summary {
    fn of(samples: &[Sample], ideal_wall_ms: f64, ideal_cpu_ms: f64) -> Option<Summary> {
        let wall_ms = Estimate::of(&each(samples, |sample| sample.wall_ms))?;
        let cpu_ms = Estimate::of(&each(samples, |sample| sample.cpu_ms))?;
        let middle = |figure| median(&each(samples, figure));
        let most = |figure| each(samples, figure).into_iter().reduce(f64::max);
        let utilisation = |window| {
            let all = samples.iter().map(|sample| sample.mmu.get(&window).copied());
            Some((window, median(&all.collect::<Option<Vec<_>>>()?)?))
        };
        Some(Summary {
            wall_ms,
            cpu_ms,
            wall_overhead: ratio(wall_ms.mean, ideal_wall_ms),
            cpu_overhead: ratio(cpu_ms.mean, ideal_cpu_ms),
            collections: middle(|sample| sample.collections as f64)?,
            pause_total_ms: middle(|sample| sample.pause_total_ms)?,
            pause_p50_ms: middle(|sample| sample.pause_p50_ms)?,
            pause_p90_ms: middle(|sample| sample.pause_p90_ms)?,
            pause_p99_ms: middle(|sample| sample.pause_p99_ms)?,
            pause_max_ms: most(|sample| sample.pause_max_ms)?,
            stall_p50_ms: middle(|sample| sample.stalls.p50_ms)?,
            stall_p99_ms: middle(|sample| sample.stalls.p99_ms)?,
            longest_delay_ms: most(|sample| sample.longest_delay_ms)?,
            mmu: WINDOWS_MS.into_iter().filter_map(utilisation).collect(),
        })
    }
}

fn each(samples: &[Sample], figure: fn(&Sample) -> f64) -> Vec<f64> {
    samples.iter().map(figure).collect()
}
