//! A geometric mean over a group of workloads, with its range.

use gclab_compare::statistics::geometric_mean;
use serde::Serialize;

use super::group::Group;
use super::metric::Metric;
use super::results::{Heaps, Results, Row};
use crate::table::times;

/// One contender's figures over those of a gclab collector. Above 1, gclab takes less.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Mean {
    pub heaps: Heaps,
    pub ratio: f64,
    /// Where gclab does worst.
    pub worst: Extreme,
    pub best: Extreme,
    /// The number of workloads on which gclab takes more.
    pub losses: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Extreme {
    pub workload: &'static str,
    pub ratio: f64,
}

impl Mean {
    /// The mean over every row of the group, held out or not. There is none if a row lacks its
    /// ratio, since a mean of the others could flatter either side.
    pub fn of(
        results: &Results,
        group: Group,
        column: usize,
        base: usize,
        heaps: Heaps,
        metric: Metric,
    ) -> Option<Mean> {
        let extreme = |row: &Row| {
            let ratio = row.ratio(column, base, heaps, metric)?;
            Some(Extreme { workload: row.job.workload, ratio })
        };
        let mut sorted: Vec<_> = group.rows(results).map(extreme).collect::<Option<_>>()?;
        sorted.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
        let ratios: Vec<_> = sorted.iter().map(|it| it.ratio).collect();
        Some(Mean {
            heaps,
            ratio: geometric_mean(&ratios)?,
            worst: *sorted.first()?,
            best: *sorted.last()?,
            losses: ratios.partition_point(|&ratio| ratio < 1.0),
        })
    }

    /// The mean in whichever heaps are better for `column`. Claims and targets rest on this one.
    pub fn least(
        results: &Results,
        group: Group,
        column: usize,
        base: usize,
        metric: Metric,
    ) -> Option<Mean> {
        let mean = |&heaps| Mean::of(results, group, column, base, heaps, metric);
        results.heaps_of(column).iter().filter_map(mean).min_by(|a, b| a.ratio.total_cmp(&b.ratio))
    }

    pub fn with_range(&self) -> String {
        format!("{} ({} to {})", times(self.ratio), times(self.worst.ratio), times(self.best.ratio))
    }
}

impl std::fmt::Display for Extreme {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.workload, times(self.ratio))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::fixture::{G1, results, trial};
    use crate::peers::results::BASE;

    fn wall(results: &Results) -> Option<Mean> {
        Mean::least(results, Group::All, G1, BASE, Metric::Wall)
    }

    #[test]
    fn a_mean_counts_held_out_workloads_and_names_its_extremes() {
        let results = results(&[("splay", [1.0, 8.0, 1.0]), ("versioned-map", [2.0, 1.0, 1.0])]);
        let mean = wall(&results).unwrap();
        assert_eq!(mean.with_range(), "2.00x (0.50x to 8.00x)");
        assert_eq!((mean.worst.workload, mean.best.workload), ("versioned-map", "splay"));
        assert_eq!(mean.losses, 1);
    }

    #[test]
    fn there_is_no_mean_of_fewer_workloads() {
        for failure in [[1.0, 0.0, 1.0], [0.0, 1.0, 1.0]] {
            assert_eq!(wall(&results(&[("splay", [1.0, 8.0, 1.0]), ("gcbench", failure)])), None);
        }
    }

    #[test]
    fn the_mean_of_a_group_ignores_the_other_workloads() {
        let results = results(&[("splay", [1.0, 0.0, 1.0]), ("terms", [1.0, 3.0, 1.0])]);
        let mean = |group| Mean::least(&results, group, G1, BASE, Metric::Wall);
        assert_eq!(mean(Group::Ordinary).unwrap().with_range(), "3.00x (3.00x to 3.00x)");
        assert_eq!((mean(Group::FirstEight), mean(Group::HeldOutOrdinary)), (None, None));
    }

    #[test]
    fn a_peer_is_judged_in_the_heaps_that_suit_it() {
        let mut results = results(&[("splay", [1.0, 8.0, 1.0]), ("gcbench", [1.0, 2.0, 1.0])]);
        for (own_ms, heaps, ratio) in [(2.0, Heaps::Own, "2.00x"), (9.0, Heaps::Common, "4.00x")] {
            results.rows[0].entries[G1].own_heap = Some(trial(own_ms));
            let mean = wall(&results).unwrap();
            assert_eq!((mean.heaps, times(mean.ratio).as_str()), (heaps, ratio));
        }
    }
}
