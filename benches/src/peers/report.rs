//! The tables of a comparison.

use gclab::ByteSize;
use gclab_compare::statistics::spread;

use super::contender::{Identity, Peer};
use super::group::Group;
use super::mean::Mean;
use super::metric::Metric;
use super::results::{BASE, Heaps, Results, Row};
use super::{headline, huge_pages, low_pause, own_heap, targets, warnings};
use crate::job::mib;
use crate::profile;
use crate::table::{BLANK, Table, figure, percent, print_list, times};

pub fn print(results: &Results) {
    print_method(results);
    for &heaps in results.heaps() {
        Metric::USUAL.into_iter().for_each(|metric| print_metric(results, heaps, metric));
        if results.rounds > 1 {
            print_by_workload(results, heaps, "Spread, wall / pause", spread_cell);
        }
    }
    print_conditions(results);
    targets::print(results);
    low_pause::print_targets(results);
    headline::print(results);
    print_list(&results.missing);
}

/// The tables of a comparison in which steps were timed.
pub fn print_steps(results: &Results) {
    print_method(results);
    for &heaps in results.heaps() {
        let mut grid = Grid::new(results, heaps, &["Workload", "Measure"], |_| true);
        for row in &results.rows {
            for metric in [Metric::StepP9999, Metric::LongestStep, Metric::Utilisation] {
                grid.row(&[&row.label(), metric.title()], |column| {
                    marked(row, column, heaps, row.trial(column, heaps).median(metric).map(figure))
                });
            }
        }
        grid.print("What the program feels", 2);
    }
    print_conditions(results);
    low_pause::print_step_targets(results);
    print_list(&results.missing);
}

fn print_method(results: &Results) {
    let Results { cores, rounds, repeats, size_factor, .. } = results;
    let jdk = results.contenders.iter().find_map(|contender| contender.jdk.as_ref());
    let jdk = jdk.map_or(String::new(), |version| format!(" JDK: {version}."));
    println!(
        "Cores: {cores}. Rounds: {rounds}. Repeats: {repeats}. Size factor: {size_factor}.{jdk}\n\
         {}\n\
         A figure is the median over the rounds, from each round's fastest repeat. Its ratio to\n\
         gclab's {} is in brackets: above 1, gclab takes less. Spread is the rounds'\n\
         range over their median. \"In N MiB\" marks a peer that ran out of memory until it had\n\
         that heap. No collector is tuned on a held-out workload, and every mean counts it.\n\
         Means are geometric. The checksums of all finished runs agree.\n",
        profile::describe(&results.profile),
        results.contenders[BASE].name
    );
    let mut table = Table::new(["Workload", "Size", "Seed", "Common heap, MiB", "Checksum"]);
    for row @ Row { job, checksum, .. } in &results.rows {
        table.row([
            row.label(),
            job.size.to_string(),
            job.seed.to_string(),
            job.heap_mib.map_or("growing".into(), |mib| mib.to_string()),
            checksum.map_or(BLANK.into(), |checksum| format!("{checksum:016x}")),
        ]);
    }
    table.print("Work", 1);
    print_live_data(results);
}

fn print_live_data(results: &Results) {
    let columns: Vec<_> = results.columns().filter(|&it| results.has_live_data(it)).collect();
    let Some(heap_factor) = results.heap_factor.filter(|_| !columns.is_empty()) else { return };
    let name = |&column: &usize| results.contenders[column].name;
    let mut table = Table::new(["Workload"].into_iter().chain(columns.iter().map(name)));
    for row in &results.rows {
        let cell = |&column: &usize| live_cell(row, column).unwrap_or(BLANK.into());
        table.row([row.label()].into_iter().chain(columns.iter().map(cell)));
    }
    table.print("Peak live data, MiB (the common heap over it), and own heap", 1);
    println!(
        "A HotSpot collector's own heap is {} times its live data. It runs again in that heap only\n\
         where that is over {} larger than the common one. Elsewhere, and for gclab, the tables of\n\
         own heaps repeat the common heap's figure, which is marked \"=\".\n",
        figure(own_heap::MULTIPLE * heap_factor),
        percent(Some(own_heap::TOLERANCE)),
    );
    let once: Vec<_> = columns.iter().filter(|&&it| !results.ran_twice(it)).map(name).collect();
    if !once.is_empty() {
        println!("Not run again on any workload: {}.\n", once.join(", "));
    }
}

fn live_cell(row: &Row, column: usize) -> Option<String> {
    let entry = &row.entries[column];
    let live = mib(ByteSize(entry.live_bytes?));
    let own = entry.own_heap.as_ref();
    let own_mib = own.and_then(|trial| trial.too_small_mib.first().copied().or(trial.heap_mib));
    let own = own_mib.map_or(String::new(), |mib| format!(", own {mib}"));
    Some(format!("{} ({}){own}", figure(live), times(row.job.heap_mib? as f64 / live)))
}

/// Prints what the contenders got from the kernel, and what they complained of.
fn print_conditions(results: &Results) {
    for &heaps in results.heaps() {
        let heading = "Huge pages, anonymous + shared MiB (share of such memory)";
        print_by_workload(results, heaps, heading, huge_pages_cell);
    }
    print_list(huge_pages::shortfalls(results));
    let warnings = warnings::summary(results);
    if !warnings.is_empty() {
        println!("### Warnings\n");
        print_list(warnings);
    }
}

/// A table with a column for each contender, or in own heaps for gclab and HotSpot's collectors.
struct Grid {
    table: Table,
    columns: Vec<usize>,
    /// What follows the heading, if there are tables of both kinds of heap.
    suffix: String,
}

impl Grid {
    fn new(
        results: &Results,
        heaps: Heaps,
        labels: &[&str],
        wanted: impl Fn(&Identity) -> bool,
    ) -> Grid {
        let shown = |&it: &usize| heaps == Heaps::Common || it == BASE || results.has_live_data(it);
        let columns: Vec<_> =
            results.columns().filter(shown).filter(|&it| wanted(&results.contenders[it])).collect();
        let names = columns.iter().map(|&column| results.contenders[column].name);
        let suffix = match results.heaps() {
            [_] => String::new(),
            _ => format!(": {}", heaps.name()),
        };
        Grid { table: Table::new(labels.iter().copied().chain(names)), columns, suffix }
    }

    fn row(&mut self, labels: &[&str], cell: impl Fn(usize) -> String) {
        let labels = labels.iter().map(|&label| label.to_owned());
        self.table.row(labels.chain(self.columns.iter().copied().map(cell)));
    }

    fn print(self, heading: &str, labels: usize) {
        self.table.print(&format!("{heading}{}", self.suffix), labels);
    }
}

fn print_metric(results: &Results, heaps: Heaps, metric: Metric) {
    let mut grid =
        Grid::new(results, heaps, &["Workload"], |it| it.collects() || !metric.is_pause());
    for row in &results.rows {
        grid.row(&[&row.label()], |column| metric_cell(row, column, heaps, metric));
    }
    let has_rust_peers = results.peer_columns(Peer::is_rust).any(|it| grid.columns.contains(&it));
    let mut summary = |label: &str, group, text: fn(Mean) -> String| {
        grid.row(&[label], |column| {
            let mean = Mean::of(results, group, column, BASE, heaps, metric);
            mean.filter(|_| column != BASE).map_or(BLANK.into(), text)
        });
    };
    let shown = |group: &Group| match group {
        Group::All => true,
        Group::RustPeers => has_rust_peers,
        _ => metric == Metric::Wall,
    };
    for group in Group::present(results).filter(shown) {
        summary(&format!("Mean of {}", group.label(results)), group, |mean| times(mean.ratio));
    }
    summary("Worst for gclab", Group::All, |mean| mean.worst.to_string());
    summary("Best for gclab", Group::All, |mean| mean.best.to_string());
    grid.print(metric.title(), 1);
}

fn print_by_workload(
    results: &Results,
    heaps: Heaps,
    heading: &str,
    cell: fn(&Row, usize, Heaps) -> Option<String>,
) {
    let mut grid = Grid::new(results, heaps, &["Workload"], |_| true);
    for row in &results.rows {
        grid.row(&[&row.label()], |column| marked(row, column, heaps, cell(row, column, heaps)));
    }
    grid.print(heading, 1);
}

/// A cell's figures or its failure, with a mark if its heap is not the one that the table names.
fn marked(row: &Row, column: usize, heaps: Heaps, figures: Option<String>) -> String {
    let trial = row.trial(column, heaps);
    let Some(text) = figures.or(trial.failure().map(String::from)) else { return BLANK.into() };
    let repeated = heaps == Heaps::Own && row.entries[column].own_heap.is_none();
    let enlarged = trial.enlarged_mib().map_or(String::new(), |mib| format!(" in {mib} MiB"));
    format!("{}{text}{enlarged}", if repeated { "= " } else { "" })
}

fn metric_cell(row: &Row, column: usize, heaps: Heaps, metric: Metric) -> String {
    let ratio = row.ratio(column, BASE, heaps, metric).filter(|_| column != BASE);
    let ratio = ratio.map_or(String::new(), |ratio| format!(" ({})", times(ratio)));
    let value = row.trial(column, heaps).median(metric);
    marked(row, column, heaps, value.map(|value| figure(value) + &ratio))
}

fn spread_cell(row: &Row, column: usize, heaps: Heaps) -> Option<String> {
    let spread = |metric| spread(&row.trial(column, heaps).samples(metric));
    Some(format!("{} / {}", percent(Some(spread(Metric::Wall)?)), percent(spread(Metric::Pause))))
}

fn huge_pages_cell(row: &Row, column: usize, heaps: Heaps) -> Option<String> {
    let median = |metric| row.trial(column, heaps).median(metric);
    let (anonymous, shared) = (median(Metric::AnonymousHuge)?, median(Metric::SharedHuge)?);
    Some(format!("{anonymous:.0} + {shared:.0} ({})", percent(median(Metric::HugeShare))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::fixture::{G1, results, trial};

    #[test]
    fn a_cell_says_which_heap_it_is_from() {
        let mut row = results(&[("splay", [100.0, 200.0, 0.0])]).rows.remove(0);
        let wall = |row: &Row, column, heaps| metric_cell(row, column, heaps, Metric::Wall);
        assert_eq!(wall(&row, G1, Heaps::Common), "200 (2.00x)");
        assert_eq!(wall(&row, G1, Heaps::Own), "= 200 (2.00x)");
        assert_eq!(wall(&row, 2, Heaps::Common), "out of memory");

        row.entries[G1].own_heap = Some(trial(150.0));
        row.entries[G1].common_heap.too_small_mib = vec![80];
        assert_eq!(wall(&row, G1, Heaps::Common), "200 (2.00x) in 100 MiB");
        assert_eq!(wall(&row, G1, Heaps::Own), "150 (1.50x)");
    }
}
