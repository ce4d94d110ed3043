//! A concurrent collector's longest delay on each bundled workload, cold and with a growing heap.

use anyhow::{Result, ensure};
use gclab::Feature;
use serde::Serialize;

use super::delay::{Delays, TARGET_MS};
use super::measure::Plan;
use super::point::Point;
use super::runner::{Checked, Runner};
use crate::child;
use crate::table::{BLANK, Table, figure, verdict};

#[derive(Serialize)]
pub struct WorkloadResult {
    #[serde(flatten)]
    point: Point,
    collector: &'static str,
    /// Whose clock the verdict is by: `program` or `heap`.
    clock: &'static str,
    delays: Delays,
    pub faults: Vec<String>,
}

impl WorkloadResult {
    fn is_met(&self) -> bool {
        self.delays.median_ms() < TARGET_MS
    }
}

pub fn measure(plan: &Plan, seed: u64, runner: &mut dyn Runner) -> Result<Vec<WorkloadResult>> {
    let mut results = Vec::new();
    for &collector in plan.collectors.iter().filter(|it| it.supports(Feature::Concurrency)) {
        for workload in child::workloads() {
            let (workload, size) = (workload.name, workload.default_size);
            let point = Point { workload, size, seed, params: Default::default() };
            let mut runner = Checked::new(runner);
            let delays = Delays::measure(plan.run(&point, collector), &mut runner)?;
            eprintln!("{workload} on {}: {}", collector.name, millis(delays.median_ms()));
            let clock = if child::stepwise(workload).is_some() { "program" } else { "heap" };
            let (collector, faults) = (collector.name, runner.faults);
            results.push(WorkloadResult { point, collector, clock, delays, faults });
        }
    }
    ensure!(!results.is_empty(), "--bundled needs a concurrent collector among --collectors");
    Ok(results)
}

pub fn print(results: &[WorkloadResult]) {
    let header = [
        "Workload",
        "Collector",
        "Clock",
        "Longest delay",
        "Less waits for a core",
        "Heap recorded",
        "Runs",
        "Verdict",
    ];
    let mut table = Table::new(header);
    for result @ WorkloadResult { point, collector, clock, delays, .. } in results {
        table.row([point.workload, collector, clock].map(str::to_owned).into_iter().chain([
            millis(delays.median_ms()),
            delays.unpreempted_ms().map_or(BLANK.into(), millis),
            millis(delays.recorded_ms()),
            delays.runs.len().to_string(),
            verdict(result.is_met()),
        ]));
    }
    table.print("Longest delay, median of five runs", 3);
    let misses = results.iter().filter(|result| !result.is_met()).count();
    println!(
        "Target: under 1 ms on every workload: {}; {misses} of {} miss. Each run is a cold process \
         with a growing heap, and the runs stop when three are on one side of 1 ms. The program's \
         clock gives its longest step, and the heap's gives the longest pause or stall.",
        verdict(misses == 0),
        results.len()
    );
}

fn millis(delay: f64) -> String {
    if delay.is_finite() { format!("{} ms", figure(delay)) } else { "did not finish".into() }
}
