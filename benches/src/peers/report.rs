//! The tables of a comparison.

use gclab_compare::statistics::spread;

use super::results::{BASE, Metric, Results, Row};
use super::{low_pause, targets};
use crate::table::{BLANK, Table, figure, percent, times};

const SPREAD: &str = "Spread, wall / pause";

pub fn print(results: &Results) {
    print_method(results);
    if results.tuned().next().is_some() {
        Metric::USUAL.into_iter().for_each(|metric| print_metric(results, metric));
        print_spread(results);
    }
    if results.held_out().next().is_some() {
        print_held_out(results);
    }
    if results.tuned().next().is_some() {
        targets::print(results);
        low_pause::print_targets(results);
    }
    results.missing.iter().for_each(|note| println!("{note}\n"));
}

/// The tables of a comparison in which steps were timed.
pub fn print_steps(results: &Results) {
    print_method(results);
    let mut grid = Grid::new(results, &["Workload", "Measure"], results.rows.iter());
    for row in &results.rows {
        for metric in [Metric::StepP9999, Metric::LongestStep, Metric::Utilisation] {
            let value = |column| row.median(column, metric).map(figure);
            let cell =
                |column| value(column).unwrap_or(row.failure(column).unwrap_or(BLANK).into());
            grid.row(&[row.job.workload, metric.title()], cell);
        }
    }
    grid.table.print("What the program feels", 2);
    low_pause::print_step_targets(results);
    results.missing.iter().for_each(|note| println!("{note}\n"));
}

fn print_method(results: &Results) {
    let Results { cores, rounds, repeats, size_factor, .. } = results;
    let jdk = results.contenders.iter().find_map(|contender| contender.jdk.as_ref());
    let jdk = jdk.map_or(String::new(), |version| format!(" JDK: {version}."));
    println!(
        "Cores: {cores}. Rounds: {rounds}. Repeats: {repeats}. Size factor: {size_factor}.{jdk}\n\
         A figure is the median over the rounds, from each round's fastest repeat. Its ratio to\n\
         gclab's {} is in brackets: above 1, gclab takes less. Spread is the rounds'\n\
         range over their median. The checksums of all finished runs agree.\n",
        results.contenders[BASE].name
    );
    let mut table = Table::new(["Workload", "Size", "Seed", "Heap, MiB", "Checksum"]);
    for Row { job, checksum, .. } in &results.rows {
        table.row([
            job.workload.into(),
            job.size.to_string(),
            job.seed.to_string(),
            job.heap_mib.map_or("growing".into(), |mib| mib.to_string()),
            checksum.map_or(BLANK.into(), |checksum| format!("{checksum:016x}")),
        ]);
    }
    table.print("Work", 1);
}

/// A table with a column for each contender that ran any of some rows.
struct Grid {
    table: Table,
    columns: Vec<usize>,
}

impl Grid {
    fn new<'r>(results: &Results, labels: &[&str], rows: impl Iterator<Item = &'r Row>) -> Grid {
        let rows: Vec<_> = rows.collect();
        let ran = |&column: &usize| rows.iter().any(|row| !row.outcomes[column].is_empty());
        let columns: Vec<_> = results.columns().filter(ran).collect();
        let names = columns.iter().map(|&column| results.contenders[column].name);
        Grid { table: Table::new(labels.iter().copied().chain(names)), columns }
    }

    fn row(&mut self, labels: &[&str], cell: impl Fn(usize) -> String) {
        let labels = labels.iter().map(|&label| label.to_owned());
        self.table.row(labels.chain(self.columns.iter().copied().map(cell)));
    }
}

fn print_metric(results: &Results, metric: Metric) {
    let mut grid = Grid::new(results, &["Workload"], results.tuned());
    for row in results.tuned() {
        grid.row(&[row.job.workload], |column| cell(row, column, metric));
    }
    let workloads = results.tuned().count();
    grid.row(&["Geometric mean"], |column| results.mean_text(column, metric, workloads));
    grid.table.print(metric.title(), 1);
}

fn print_spread(results: &Results) {
    let mut grid = Grid::new(results, &["Workload"], results.tuned());
    for row in results.tuned() {
        grid.row(&[row.job.workload], |column| spread_cell(row, column));
    }
    grid.table.print(SPREAD, 1);
}

fn print_held_out(results: &Results) {
    let mut grid = Grid::new(results, &["Workload", "Measure"], results.held_out());
    for row in results.held_out() {
        for metric in Metric::USUAL {
            grid.row(&[row.job.workload, metric.title()], |column| cell(row, column, metric));
        }
        grid.row(&[row.job.workload, SPREAD], |column| spread_cell(row, column));
    }
    grid.table.print("Held out from tuning, and from the means", 2);
}

fn cell(row: &Row, column: usize, metric: Metric) -> String {
    match (row.median(column, metric), row.ratio(column, metric)) {
        (None, _) => row.failure(column).unwrap_or(BLANK).into(),
        (Some(value), Some(ratio)) if column != BASE => {
            format!("{} ({})", figure(value), times(ratio))
        }
        (Some(value), _) => figure(value),
    }
}

fn spread_cell(row: &Row, column: usize) -> String {
    match [Metric::Wall, Metric::Pause].map(|metric| spread(&row.samples(column, metric))) {
        [None, None] => BLANK.into(),
        [wall, pause] => format!("{} / {}", percent(wall), percent(pause)),
    }
}
