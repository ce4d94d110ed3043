//! The search for cliffs: programs on which a collector is far worse than the best.

mod bundled;
mod delay;
mod measure;
mod point;
mod report;
mod runner;
mod targets;
mod work;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use gclab::collectors;
use serde::Serialize;

use self::measure::Plan;
use self::point::Point;
use self::runner::Processes;
use crate::options::Collectors;
use crate::peers::outputs;

/// It is raised whenever a key of the JSON is removed or changes its meaning.
const FORMAT_VERSION: u32 = 1;
const MOST_POINTS: i64 = 1_000_000;

#[derive(Args)]
pub struct Options {
    /// How many points to draw
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u32).range(1..=MOST_POINTS))]
    points: u32,
    /// The seed of the points and of the workloads' random numbers
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Runs only the points with these numbers, separated by commas
    #[arg(long, value_delimiter = ',', conflicts_with = "points")]
    #[arg(value_parser = value_parser!(u32).range(1..=MOST_POINTS))]
    only: Vec<u32>,
    #[command(flatten)]
    collectors: Collectors,
    /// Also runs ten times the work, on the generational and concurrent collectors
    #[arg(long)]
    scale: bool,
    /// Leaves out the runs that time a concurrent collector's delays
    #[arg(long)]
    no_delays: bool,
    /// Times a concurrent collector's delays on the bundled workloads, in place of the search
    #[arg(long, conflicts_with_all = ["points", "only", "scale", "no_delays", "worst"])]
    bundled: bool,
    /// How many cells to list for each target
    #[arg(long, default_value_t = 10)]
    worst: usize,
    /// The seconds that one process may take; with ten times the work it has longer
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u64).range(1..=86_400))]
    time_limit: u64,
    /// Writes every run to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    options.json.as_deref().map(outputs::check_writable).transpose()?;
    let plan = Plan {
        collectors: options.collectors.or(collectors::ALL),
        time_limit: Duration::from_secs(options.time_limit),
        scales: options.scale,
        times_delays: !options.no_delays,
    };
    let faults = if options.bundled {
        let results = bundled::measure(&plan, options.seed, &mut Processes)?;
        bundled::print(&results);
        save(options, &results)?;
        results.into_iter().flat_map(|result| result.faults).collect()
    } else {
        search(options, &plan)?
    };
    ensure!(faults.is_empty(), "some runs crashed or got a wrong checksum:\n{}", faults.join("\n"));
    Ok(())
}

/// Measures and reports the points, and gives the faults.
fn search(options: &Options, plan: &Plan) -> Result<Vec<String>> {
    let numbers = match options.only.as_slice() {
        [] => (1..=options.points).collect(),
        chosen => chosen.to_vec(),
    };
    let mut results = Vec::new();
    for (done, &number) in (1..).zip(&numbers) {
        let point = Point::draw(options.seed, number);
        let result = results.push_mut(measure::point(plan, number, point, &mut Processes)?);
        eprintln!("[{done}/{}] {}", numbers.len(), report::progress(result));
    }
    report::print(&results, options.worst);
    save(options, &results)?;
    Ok(results.into_iter().flat_map(|result| result.faults).collect())
}

fn save(options: &Options, results: &[impl Serialize]) -> Result<()> {
    let Some(path) = &options.json else { return Ok(()) };
    let document = serde_json::json!({ "format_version": FORMAT_VERSION, "results": results });
    outputs::write(path, &(serde_json::to_string_pretty(&document)? + "\n"))
}
