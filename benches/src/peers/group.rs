//! The sets of workloads over which means are taken and targets are stated.

use gclab_workloads::{ALL, HELD_OUT, ORDINARY};

use super::results::{Results, Row};
use super::rust;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    All,
    /// Those that are neither ordinary programs nor held out.
    FirstEight,
    Ordinary,
    HeldOutOrdinary,
    /// Those that `Rc` and `gc-arena` have.
    RustPeers,
}

impl Group {
    const EVERY: [Group; 5] =
        [Group::All, Group::FirstEight, Group::Ordinary, Group::HeldOutOrdinary, Group::RustPeers];

    /// The groups that have a workload in `results`.
    pub fn present(results: &Results) -> impl Iterator<Item = Group> {
        Group::EVERY.into_iter().filter(|group| group.rows(results).next().is_some())
    }

    pub fn name(self) -> &'static str {
        match self {
            Group::All => "all workloads",
            Group::FirstEight => "the first eight",
            Group::Ordinary => "ordinary programs",
            Group::HeldOutOrdinary => "held-out ordinary programs",
            Group::RustPeers => "workloads with Rust peers",
        }
    }

    pub fn contains(self, workload: &str) -> bool {
        let (ordinary, held_out) = (ORDINARY.contains(&workload), HELD_OUT.contains(&workload));
        match self {
            Group::All => true,
            Group::FirstEight => !ordinary && !held_out,
            Group::Ordinary => ordinary,
            Group::HeldOutOrdinary => ordinary && held_out,
            Group::RustPeers => rust::WORKLOADS.contains(&workload),
        }
    }

    /// The rows of its workloads that were run.
    pub fn rows(self, results: &Results) -> impl Iterator<Item = &Row> {
        results.rows.iter().filter(move |row| self.contains(row.job.workload))
    }

    fn size(self) -> usize {
        ALL.iter().filter(|workload| self.contains(workload.name)).count()
    }

    /// Whether every one of its workloads was run.
    pub fn is_complete(self, results: &Results) -> bool {
        self.rows(results).count() == self.size()
    }

    /// How many of its workloads were run, as in `8` or `2 of 8`.
    pub fn coverage(self, results: &Results) -> String {
        let (run, size) = (self.rows(results).count(), self.size());
        if run == size { size.to_string() } else { format!("{run} of {size}") }
    }

    /// Its name and its coverage.
    pub fn label(self, results: &Results) -> String {
        format!("{} ({})", self.name(), self.coverage(results))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::fixture::results;

    #[test]
    fn the_groups_have_the_sizes_that_the_targets_assume() {
        assert_eq!(Group::EVERY.map(Group::size), [18, 8, 8, 3, rust::WORKLOADS.len()]);
    }

    #[test]
    fn a_label_says_how_much_of_a_group_was_run() {
        let results = results(&[("splay", [1.0; 3]), ("versioned-map", [1.0; 3])]);
        let labels: Vec<_> = Group::present(&results).map(|group| group.label(&results)).collect();
        let expected = [
            "all workloads (2 of 18)",
            "the first eight (1 of 8)",
            "workloads with Rust peers (2 of 6)",
        ];
        assert_eq!(labels, expected);
    }
}
