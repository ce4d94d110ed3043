//! The rounds of one contender on one workload, all in one size of heap.

use anyhow::Result;
use gclab_compare::statistics::median;
use serde::Serialize;

use super::metric::Metric;
use crate::outcome::Outcome;

/// How often a peer's heap is enlarged by a quarter. The last is six times the first.
pub const MOST_ENLARGEMENTS: usize = 8;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Trial {
    /// `None` leaves the sizing to the collector.
    pub heap_mib: Option<u64>,
    /// The smaller heaps in which it ran out of memory first.
    pub too_small_mib: Vec<u64>,
    pub rounds: Vec<Outcome>,
}

impl Trial {
    pub fn new(heap_mib: Option<u64>) -> Trial {
        Trial { heap_mib, ..Trial::default() }
    }

    /// Runs rounds until there are `count` of them or one has failed. `run` is given the heap.
    ///
    /// If it `may_enlarge` the heap, running out of memory starts all the rounds again in a larger
    /// one, so that a median never mixes heaps.
    pub fn run_up_to(
        &mut self,
        count: usize,
        may_enlarge: bool,
        mut run: impl FnMut(Option<u64>) -> Result<Outcome>,
    ) -> Result<()> {
        while self.rounds.len() < count && self.failure().is_none() {
            match (run(self.heap_mib)?, self.heap_mib) {
                (Outcome::OutOfMemory, Some(mib))
                    if may_enlarge && self.too_small_mib.len() < MOST_ENLARGEMENTS =>
                {
                    self.too_small_mib.push(mib);
                    self.heap_mib = Some(mib + mib.div_ceil(4));
                    self.rounds.clear();
                }
                (outcome, _) => self.rounds.push(outcome),
            }
        }
        Ok(())
    }

    /// The heap that it was given after running out of memory, if it did.
    pub fn enlarged_mib(&self) -> Option<u64> {
        self.heap_mib.filter(|_| !self.too_small_mib.is_empty())
    }

    pub fn failure(&self) -> Option<&'static str> {
        self.rounds.iter().find_map(Outcome::failure)
    }

    /// The figure of each round's fastest repeat; none if any round failed.
    pub fn samples(&self, metric: Metric) -> Vec<f64> {
        let best = self.rounds.iter().map(|round| round.best(|repeat| repeat.wall_ms));
        best.map(|repeat| metric.of(repeat?)).collect::<Option<_>>().unwrap_or_default()
    }

    pub fn median(&self, metric: Metric) -> Option<f64> {
        median(&self.samples(metric))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::fixture::finished;

    /// A contender whose time is its heap, and which runs out of memory below `need`.
    fn needing(need: u64) -> impl FnMut(Option<u64>) -> Result<Outcome> {
        move |heap| {
            let enough = heap.filter(|&mib| mib >= need);
            Ok(enough.map_or(Outcome::OutOfMemory, |mib| finished(mib as f64)))
        }
    }

    #[test]
    fn a_peer_gets_a_quarter_more_until_it_finishes() {
        let mut trial = Trial::new(Some(64));
        trial.run_up_to(1, true, needing(90)).unwrap();
        assert_eq!((trial.enlarged_mib(), trial.too_small_mib), (Some(100), vec![64, 80]));
    }

    #[test]
    fn running_out_in_a_later_round_repeats_the_earlier_ones() {
        let mut trial = Trial::new(Some(64));
        trial.run_up_to(1, true, needing(64)).unwrap();
        assert_eq!(trial.enlarged_mib(), None);
        trial.run_up_to(2, true, needing(65)).unwrap();
        assert_eq!(trial.samples(Metric::Wall), [80.0, 80.0]);
    }

    #[test]
    fn a_heap_is_enlarged_only_so_often() {
        let mut trial = Trial::new(Some(64));
        trial.run_up_to(3, true, needing(u64::MAX)).unwrap();
        assert_eq!(trial.too_small_mib.len(), MOST_ENLARGEMENTS);
        assert_eq!(trial.rounds, [Outcome::OutOfMemory]);
    }

    #[test]
    fn gclab_and_a_growing_heap_get_no_second_try() {
        for (heap, may_enlarge) in [(Some(64), false), (None, true)] {
            let mut trial = Trial::new(heap);
            trial.run_up_to(3, may_enlarge, needing(65)).unwrap();
            assert_eq!((trial.heap_mib, trial.rounds), (heap, vec![Outcome::OutOfMemory]));
        }
    }
}
