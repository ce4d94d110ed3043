//! The longest delay that a program sees: the median over five runs.

use anyhow::Result;
use serde::Serialize;

use super::runner::{Run, Runner};
use crate::outcome::{Outcome, Repeat};

pub const TARGET_MS: f64 = 1.0;
/// When so many of five runs are on one side of the target, their median is too.
const MAJORITY: usize = 3;

#[derive(Debug, Serialize)]
pub struct Delays {
    pub runs: Vec<Outcome>,
}

impl Delays {
    /// Runs until the median's side of the target is known.
    pub fn measure(run: Run, runner: &mut dyn Runner) -> Result<Delays> {
        let (mut runs, mut under) = (Vec::new(), 0);
        while under < MAJORITY && runs.len() - under < MAJORITY {
            let outcome = runs.push_mut(runner.run(Run { times_steps: true, ..run })?);
            under += usize::from(figure(outcome, felt_ms) < TARGET_MS);
        }
        Ok(Delays { runs })
    }

    /// The median of the longest step, or of the longest pause or stall if there are no steps.
    pub fn median_ms(&self) -> f64 {
        self.median(felt_ms)
    }

    /// The same with each step's waits for a core left out, if the runs have steps.
    pub fn unpreempted_ms(&self) -> Option<f64> {
        let has_steps = self.runs.iter().flat_map(Outcome::repeats).any(|it| it.steps.is_some());
        let of = |repeat: &Repeat| {
            repeat.steps.and_then(|it| it.unpreempted_max_us).map_or(felt_ms(repeat), |us| us / 1e3)
        };
        has_steps.then(|| self.median(of))
    }

    /// The median of the longest pause or stall that the heap recorded.
    pub fn recorded_ms(&self) -> f64 {
        self.median(|repeat| repeat.max_pause_ms)
    }

    /// Of four runs this takes the third least, which is on the same side as the median of five.
    fn median(&self, of: fn(&Repeat) -> f64) -> f64 {
        let mut figures: Vec<_> = self.runs.iter().map(|outcome| figure(outcome, of)).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    }
}

fn felt_ms(repeat: &Repeat) -> f64 {
    repeat.steps.map_or(repeat.max_pause_ms, |steps| steps.max_us / 1e3)
}

/// A run that did not finish counts as an endless delay.
fn figure(outcome: &Outcome, of: fn(&Repeat) -> f64) -> f64 {
    outcome.repeats().first().map_or(f64::INFINITY, of)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::super::point::Point;
    use super::*;
    use crate::steps::Steps;

    /// The number of runs and the median, when the runs' longest steps take `millis`.
    fn measure(millis: [f64; 5]) -> (usize, f64) {
        let (point, mut millis) = (&Point::draw(1, 1), millis.into_iter());
        let collector = gclab::collectors::DEFAULT;
        let run = Run { point, collector, time_limit: Duration::ZERO, times_steps: false };
        let mut model = |run: Run| {
            let steps = Steps { max_us: 1e3 * millis.next().unwrap(), ..Steps::default() };
            let repeat = Repeat { steps: run.times_steps.then_some(steps), ..Repeat::default() };
            if steps.max_us.is_finite() {
                Outcome::Finished(vec![repeat])
            } else {
                Outcome::TimedOut
            }
        };
        let delays = Delays::measure(run, &mut model).unwrap();
        (delays.runs.len(), delays.median_ms())
    }

    #[test]
    fn the_runs_stop_once_three_are_on_one_side_of_the_target() {
        assert_eq!(measure([0.25, 0.75, 0.5, 9.0, 9.0]), (3, 0.5));
        assert_eq!(measure([2.0, 4.0, 3.0, 0.5, 0.5]), (3, 3.0));
        assert_eq!(measure([0.25, 8.0, 0.5, 0.75, 9.0]), (4, 0.75));
        assert_eq!(measure([0.25, 8.0, 2.0, 3.0, 0.5]), (4, 3.0));
        assert_eq!(measure([0.25, 8.0, 2.0, 0.5, 1.0]), (5, 1.0));
    }

    #[test]
    fn a_run_that_does_not_finish_is_over_the_target() {
        assert_eq!(measure([f64::INFINITY; 5]), (3, f64::INFINITY));
    }
}
