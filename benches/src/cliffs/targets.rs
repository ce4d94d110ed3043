//! The targets, and how a cell scores against each.

use super::delay;
use super::measure::{Cell, PointResult, Runs};
use super::point::Point;
use crate::table::{figure, times};

/// The factor on the work in a scaled run, and the most that this may multiply the time by.
pub const SCALE: u32 = 10;
pub const SCALED_TIME: f64 = 15.0;

const CPU_FACTOR: f64 = 3.0;
/// The factor for the textbook collectors, whose every pause traces the whole heap.
const SIMPLE_CPU_FACTOR: f64 = 6.0;
const SIMPLE: [&str; 2] = ["mark-sweep", "semispace"];
const MEMORY_FACTOR: f64 = 3.0;
const MEMORY_SLACK_MIB: f64 = 64.0;
/// It cannot undo fragmentation, so its memory is listed apart.
const NON_MOVING: &str = "mark-sweep";

pub struct Target {
    /// A word for progress lines.
    pub name: &'static str,
    pub statement: &'static str,
    /// The percentage of the cells that must meet it, or `None` if it has no verdict.
    pub needed_percent: Option<usize>,
    /// A cell's score, if the target applies to it.
    pub score: fn(&PointResult, &Cell) -> Option<Score>,
}

pub const ALL: [Target; 6] = [
    Target {
        name: "cpu",
        statement: "CPU time within 3x of the best; 6x for mark-sweep and semispace",
        needed_percent: Some(100),
        score: |result, cell| Some(cpu_time(result, cell)),
    },
    Target {
        name: "memory",
        statement: "Peak resident memory within 3x of the best + 64 MiB",
        needed_percent: Some(100),
        score: |result, cell| (cell.collector.name != NON_MOVING).then(|| memory(result, cell)),
    },
    Target {
        name: "memory",
        statement: "The same memory for mark-sweep, which never moves",
        needed_percent: None,
        score: |result, cell| (cell.collector.name == NON_MOVING).then(|| memory(result, cell)),
    },
    Target {
        name: "scale",
        statement: "Ten times the work in at most 15x the CPU time",
        needed_percent: Some(100),
        score: scaling,
    },
    Target {
        name: "delay",
        statement: "Longest step under 1 ms, median of five runs, on 95% of the points",
        needed_percent: Some(95),
        score: longest_step,
    },
    Target {
        name: "unpreempted",
        statement: "The same, less the time that the step waited for a core",
        needed_percent: None,
        score: longest_unpreempted_step,
    },
];

impl Target {
    /// Whether it is met when `misses` of `cells` miss, if it has a verdict.
    pub fn is_met(&self, misses: usize, cells: usize) -> Option<bool> {
        self.needed_percent.map(|percent| 100 * (cells - misses) >= percent * cells)
    }
}

pub struct Score {
    /// The figure over the most that the target allows. It is infinite if no run finished.
    pub excess: f64,
    /// The figure in short, such as its ratio to the best.
    pub brief: String,
    /// The figures behind that.
    pub detail: String,
    /// The collector that sets what is allowed, if another does.
    pub best: Option<&'static str>,
    /// The program that was measured.
    pub point: Point,
}

impl Score {
    pub fn is_met(&self) -> bool {
        self.excess <= 1.0
    }

    /// This score, unless none of `runs` finished.
    fn unless_failed(self, runs: &Runs) -> Score {
        let Some(failure) = runs.failure() else { return self };
        Score { excess: f64::INFINITY, brief: failure.into(), detail: String::new(), ..self }
    }
}

pub fn cpu_time(result: &PointResult, cell: &Cell) -> Score {
    let is_simple = SIMPLE.contains(&cell.collector.name);
    let factor = if is_simple { SIMPLE_CPU_FACTOR } else { CPU_FACTOR };
    against_best(result, cell, Runs::cpu_ms, "ms", |best| factor * best)
}

pub fn memory(result: &PointResult, cell: &Cell) -> Score {
    against_best(result, cell, Runs::resident_mib, "MiB", |best| {
        MEMORY_FACTOR * best + MEMORY_SLACK_MIB
    })
}

fn against_best(
    result: &PointResult,
    cell: &Cell,
    measure: fn(&Runs) -> f64,
    unit: &str,
    allowed: impl Fn(f64) -> f64,
) -> Score {
    let Cell { collector: best, runs: best_runs, .. } = result.best(measure);
    let (own, least) = (measure(&cell.runs), measure(best_runs));
    let score = Score {
        excess: own / allowed(least),
        brief: times(own / least),
        detail: format!("{} {unit} against {} on {}", figure(own), figure(least), best.name),
        best: Some(best.name),
        point: result.point.clone(),
    };
    score.unless_failed(&cell.runs)
}

fn scaling(result: &PointResult, cell: &Cell) -> Option<Score> {
    let scaled = cell.scaled.as_ref()?;
    let (larger, usual) = (scaled.cpu_ms(), cell.runs.cpu_ms());
    let score = Score {
        excess: larger / usual / SCALED_TIME,
        brief: times(larger / usual),
        detail: format!("{} ms against {}", figure(larger), figure(usual)),
        best: None,
        point: Point { size: SCALE * result.point.size, ..result.point.clone() },
    };
    Some(score.unless_failed(scaled))
}

fn longest_step(result: &PointResult, cell: &Cell) -> Option<Score> {
    step_score(result, cell, cell.delays.as_ref()?.median_ms())
}

fn longest_unpreempted_step(result: &PointResult, cell: &Cell) -> Option<Score> {
    step_score(result, cell, cell.delays.as_ref()?.unpreempted_ms()?)
}

fn step_score(result: &PointResult, cell: &Cell, millis: f64) -> Option<Score> {
    let delays = cell.delays.as_ref()?;
    let score = Score {
        // The delay must be under the target, and not merely at it.
        excess: millis / delay::TARGET_MS.next_down(),
        brief: format!("{} ms", figure(millis)),
        detail: format!("the heap recorded {} ms", figure(delays.recorded_ms())),
        best: None,
        point: result.point.clone(),
    };
    Some(score.unless_failed(&cell.runs))
}

#[cfg(test)]
mod tests {
    use super::super::measure::tests::{finished, measured};
    use super::*;
    use crate::outcome::Outcome;

    /// For each target, the collectors that miss it.
    fn misses(result: &PointResult) -> [String; ALL.len()] {
        ALL.map(|target| {
            let misses = |cell: &&Cell| (target.score)(result, cell).is_some_and(|it| !it.is_met());
            let mut names: Vec<_> =
                result.cells.iter().filter(misses).map(|it| it.collector.name).collect();
            names.sort();
            names.join(" ")
        })
    }

    #[test]
    fn the_simple_collectors_may_take_twice_as_long_as_the_others() {
        let with = |cpu_ms| {
            let time = |name| if name == "immix" { 100.0 } else { cpu_ms };
            misses(&measured(|run| finished(time(run.collector.name), 10)))[0].clone()
        };
        assert_eq!(with(300.0), "");
        assert_eq!([with(301.0), with(600.0)], ["concurrent parallel-young"; 2]);
        assert_eq!(with(601.0), "concurrent mark-sweep parallel-young semispace");
    }

    #[test]
    fn memory_has_its_slack_and_mark_sweep_is_apart() {
        let result = measured(|run| match run.collector.name {
            "immix" => finished(100.0, 10),
            "semispace" | "mark-sweep" => finished(100.0, 95),
            _ => finished(100.0, 94),
        });
        assert_eq!(misses(&result), ["", "semispace", "mark-sweep", "", "", ""]);
    }

    #[test]
    fn a_scaled_run_is_held_to_its_own_collector_and_has_its_own_command() {
        let result = measured(|run| match (run.collector.name, run.point.size) {
            (_, 1) => finished(100.0, 10),
            ("immix", _) => finished(1501.0, 10),
            _ => finished(1500.0, 10),
        });
        assert_eq!(misses(&result), ["", "", "", "immix", "", ""]);
        let score = result.cells.iter().find_map(|cell| scaling(&result, cell));
        assert_eq!(score.unwrap().point.size, 10);
    }

    #[test]
    fn a_collector_that_never_finishes_misses_even_if_all_do() {
        let [cpu, _, non_moving, _, delay, _] = misses(&measured(|_| Outcome::TimedOut));
        assert_eq!(cpu.split(' ').count(), gclab::collectors::ALL.len());
        assert_eq!([non_moving, delay], ["mark-sweep", "concurrent"]);
    }

    #[test]
    fn only_the_delay_may_miss_on_some_points() {
        let verdicts = |misses| ALL.map(|target| target.is_met(misses, 200));
        assert_eq!(verdicts(10), [Some(false), Some(false), None, Some(false), Some(true), None]);
        assert_eq!(verdicts(11)[4], Some(false));
    }
}
