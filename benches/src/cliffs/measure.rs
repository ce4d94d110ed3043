//! All the runs of one point.

use std::time::Duration;

use anyhow::Result;
use gclab::{CollectorSpec, Feature};
use serde::{Serialize, Serializer};

use super::delay::Delays;
use super::point::Point;
use super::runner::{Checked, Run, Runner};
use super::targets::{self, SCALE, SCALED_TIME};
use crate::outcome::{Outcome, Repeat};

/// A cell that misses a target runs again, since noise only ever adds to a figure.
const MOST_RUNS: usize = 3;
/// A time-out is costly to repeat, and two are not noise.
const MOST_FAILURES: usize = 2;

pub struct Plan {
    pub collectors: Vec<CollectorSpec>,
    pub time_limit: Duration,
    pub scales: bool,
    pub times_delays: bool,
}

impl Plan {
    pub fn run<'a>(&self, point: &'a Point, collector: CollectorSpec) -> Run<'a> {
        Run { point, collector, time_limit: self.time_limit, times_steps: false }
    }
}

#[derive(Serialize)]
pub struct PointResult {
    pub number: u32,
    #[serde(flatten)]
    pub point: Point,
    pub cells: Vec<Cell>,
    /// The crashes and the wrong checksums, each with its command.
    pub faults: Vec<String>,
}

/// One collector at one point.
#[derive(Serialize)]
pub struct Cell {
    #[serde(serialize_with = "name")]
    pub collector: CollectorSpec,
    pub runs: Runs,
    /// With ten times the work.
    pub scaled: Option<Runs>,
    pub delays: Option<Delays>,
}

fn name<S: Serializer>(collector: &CollectorSpec, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(collector.name)
}

/// The runs of one program on one collector. A figure is the least of any, and infinite if none
/// finished.
#[derive(Default, Serialize)]
pub struct Runs(pub Vec<Outcome>);

impl Runs {
    pub fn cpu_ms(&self) -> f64 {
        self.least(|repeat| repeat.cpu_ms)
    }

    pub fn resident_mib(&self) -> f64 {
        self.least(|repeat| repeat.peak_rss_kib as f64 / 1024.0)
    }

    /// Why none finished, if so.
    pub fn failure(&self) -> Option<&'static str> {
        self.0.iter().map(Outcome::failure).reduce(Option::and)?
    }

    fn least(&self, figure: fn(&Repeat) -> f64) -> f64 {
        self.0.iter().flat_map(Outcome::repeats).map(figure).fold(f64::INFINITY, f64::min)
    }

    fn may_repeat(&self) -> bool {
        self.0.len() < if self.failure().is_some() { MOST_FAILURES } else { MOST_RUNS }
    }
}

impl PointResult {
    /// The cell with the least of a figure.
    pub fn best(&self, figure: fn(&Runs) -> f64) -> &Cell {
        let best = self.cells.iter().min_by(|a, b| figure(&a.runs).total_cmp(&figure(&b.runs)));
        best.expect("there is a collector")
    }

    /// The indices of the cells that miss a target, and of the best cells that they are held to.
    fn doubtful_cells(&self) -> Vec<usize> {
        let mut names = Vec::new();
        for cell in &self.cells {
            for score in [targets::cpu_time(self, cell), targets::memory(self, cell)] {
                if !score.is_met() {
                    names.push(cell.collector.name);
                    // A cell that did not finish misses whatever the best is.
                    names.extend(score.best.filter(|_| score.excess.is_finite()));
                }
            }
        }
        (0..self.cells.len()).filter(|&at| names.contains(&self.cells[at].collector.name)).collect()
    }
}

pub fn point(
    plan: &Plan,
    number: u32,
    point: Point,
    runner: &mut dyn Runner,
) -> Result<PointResult> {
    let cell = |&collector| Cell { collector, runs: Runs::default(), scaled: None, delays: None };
    let cells = plan.collectors.iter().map(cell).collect();
    let mut result = PointResult { number, point, cells, faults: Vec::new() };
    compare(plan, &mut result, runner)?;
    if plan.scales {
        scale(plan, &mut result, runner)?;
    }
    Ok(result)
}

/// The runs that give the time and the memory, and then those that give the delays.
fn compare(plan: &Plan, result: &mut PointResult, runner: &mut dyn Runner) -> Result<()> {
    let (mut runner, mut due) = (Checked::new(runner), Vec::from_iter(0..result.cells.len()));
    while !due.is_empty() {
        for index in due {
            let Cell { collector, runs, .. } = &mut result.cells[index];
            runs.0.push(runner.run(plan.run(&result.point, *collector))?);
        }
        due = result.doubtful_cells();
        due.retain(|&index| result.cells[index].runs.may_repeat());
    }
    for Cell { collector, runs, delays, .. } in &mut result.cells {
        if plan.times_delays && collector.supports(Feature::Concurrency) {
            *delays = Some(match runs.failure() {
                Some(_) => Delays { runs: runs.0.clone() },
                None => Delays::measure(plan.run(&result.point, *collector), &mut runner)?,
            });
        }
    }
    result.faults.append(&mut runner.faults);
    Ok(())
}

/// The runs with ten times the work. That is another program, with another checksum.
fn scale(plan: &Plan, result: &mut PointResult, runner: &mut dyn Runner) -> Result<()> {
    let mut runner = Checked::new(runner);
    let larger = Point { size: SCALE * result.point.size, ..result.point.clone() };
    for Cell { collector, runs, scaled, .. } in &mut result.cells {
        let is_held_to_it =
            [Feature::Generations, Feature::Concurrency].map(|it| collector.supports(it));
        if !is_held_to_it.contains(&true) || runs.failure().is_some() {
            continue;
        }
        // A run that is cut off has missed the target by far.
        let allowed_ms = SCALED_TIME * runs.cpu_ms();
        let time_limit = plan.time_limit.max(Duration::from_secs_f64(2.0 * allowed_ms / 1e3));
        let scaled = scaled.insert(Runs::default());
        while scaled.cpu_ms() > allowed_ms && scaled.may_repeat() {
            scaled.0.push(runner.run(Run { time_limit, ..plan.run(&larger, *collector) })?);
        }
    }
    result.faults.append(&mut runner.faults);
    Ok(())
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn finished(cpu_ms: f64, resident_mib: u64) -> Outcome {
        let repeat = Repeat { cpu_ms, peak_rss_kib: resident_mib << 10, ..Repeat::default() };
        Outcome::Finished(vec![repeat])
    }

    /// A point of size 1 on every collector, with all the measurements.
    pub fn measured(mut model: impl FnMut(Run) -> Outcome) -> PointResult {
        let (collectors, time_limit) = (gclab::collectors::ALL.to_vec(), Duration::from_secs(1));
        let plan = Plan { collectors, time_limit, scales: true, times_delays: true };
        point(&plan, 1, Point { size: 1, ..Point::draw(1, 1) }, &mut model).unwrap()
    }

    pub fn cell<'a>(result: &'a PointResult, name: &str) -> &'a Cell {
        result.cells.iter().find(|cell| cell.collector.name == name).unwrap()
    }

    fn counts<const N: usize>(result: &PointResult, names: [&str; N]) -> [usize; N] {
        names.map(|name| cell(result, name).runs.0.len())
    }

    #[test]
    fn a_miss_and_the_best_run_three_times_and_the_rest_once() {
        let result = measured(|run| match run.collector.name {
            "immix" => finished(400.0, 10),
            "semispace" => finished(100.0, 10),
            "concurrent" => Outcome::TimedOut,
            _ => finished(200.0, 10),
        });
        assert_eq!(
            counts(&result, ["immix", "semispace", "concurrent", "mark-sweep"]),
            [3, 3, 2, 1]
        );
        assert!(result.faults.is_empty());
    }

    #[test]
    fn a_miss_that_was_noise_runs_only_once_more() {
        let mut noise = Some(900.0);
        let result = measured(|run| {
            finished(noise.take_if(|_| run.collector.name == "immix").unwrap_or(100.0), 10)
        });
        assert_eq!(counts(&result, ["immix"]), [2]);
        assert_eq!(cell(&result, "immix").runs.cpu_ms(), 100.0);
    }

    #[test]
    fn the_clock_is_read_only_in_runs_of_their_own_and_only_some_collectors_scale() {
        let result = measured(|run| finished(if run.times_steps { 1.0 } else { 100.0 }, 10));
        for Cell { collector, runs, scaled, delays } in &result.cells {
            assert_eq!(runs.cpu_ms(), 100.0);
            assert_eq!(delays.is_some(), collector.name == "concurrent");
            assert_eq!(scaled.is_some(), !["mark-sweep", "semispace"].contains(&collector.name));
        }
    }

    #[test]
    fn a_crash_and_a_checksum_that_differs_within_one_size_are_faults() {
        let result = measured(|run| {
            let checksum = u64::from(run.point.size) + u64::from(run.times_steps);
            match run.collector.name {
                "semispace" => Outcome::Crashed("why".into()),
                _ => Outcome::Finished(vec![Repeat { checksum, cpu_ms: 1.0, ..Repeat::default() }]),
            }
        });
        let [crash, wrong] = &result.faults[..] else { panic!("{:?}", result.faults) };
        assert!(crash.contains("--collector semispace") && crash.ends_with("crashed: why"));
        assert!(wrong.contains("--collector concurrent") && wrong.contains("differs"));
    }
}
