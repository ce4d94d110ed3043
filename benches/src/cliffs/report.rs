//! The progress lines, the worst cells and the verdicts.

use super::measure::{PointResult, Runs};
use super::targets::{self, Score, Target};
use crate::table::{BLANK, Table, figure, print_list, verdict};

const METHOD: &str = "Each run is a cold process with a growing heap and the default workers. \
    A cell that misses on time or memory runs up to twice more, as does the best at its point, and \
    the least figure counts. Steps are timed in runs of their own, which stop when three are on \
    one side of 1 ms.";

/// A cell's score against one target.
struct Entry {
    number: u32,
    collector: &'static str,
    score: Score,
}

fn entries(target: &Target, results: &[PointResult]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for result in results {
        for cell in &result.cells {
            let (number, collector) = (result.number, cell.collector.name);
            let score = (target.score)(result, cell);
            entries.extend(score.map(|score| Entry { number, collector, score }));
        }
    }
    entries
}

/// A line with a point's ratios, in which `!` marks a miss. The worst miss's command follows it.
pub fn progress(result: &PointResult) -> String {
    let best = result.best(Runs::cpu_ms).runs.cpu_ms();
    let mut text = format!("point {}: best {} ms", result.number, figure(best));
    let mut misses = Vec::new();
    for targets in targets::ALL.chunk_by(|a, b| a.name == b.name) {
        let results = std::slice::from_ref(result);
        let entries: Vec<_> = targets.iter().flat_map(|target| entries(target, results)).collect();
        let brief = |Entry { collector, score, .. }: &Entry| {
            format!("{collector} {}{}", score.brief, if score.is_met() { "" } else { "!" })
        };
        let briefs: Vec<_> = entries.iter().map(brief).collect();
        if !briefs.is_empty() {
            text += &format!(" | {}: {}", targets[0].name, briefs.join(", "));
        }
        misses.extend(entries.into_iter().filter(|entry| !entry.score.is_met()));
    }
    let worst = misses.iter().max_by(|a, b| a.score.excess.total_cmp(&b.score.excess));
    let command = worst.map(|worst| worst.score.point.command(worst.collector));
    command.iter().chain(&result.faults).fold(text, |text, line| text + "\n    " + line)
}

/// Prints the `worst` cells for each target that was measured, and then the verdicts.
pub fn print(results: &[PointResult], worst: usize) {
    let mut verdicts = Table::new(["Target", "Cells", "Misses", "Verdict"]);
    for target in &targets::ALL {
        let mut entries = entries(target, results);
        if entries.is_empty() {
            continue;
        }
        let misses = entries.iter().filter(|entry| !entry.score.is_met());
        let mut missed: Vec<_> = misses.map(|entry| entry.number.to_string()).collect();
        let is_met = target.is_met(missed.len(), entries.len());
        verdicts.row([
            target.statement.to_owned(),
            entries.len().to_string(),
            missed.len().to_string(),
            is_met.map_or(BLANK.into(), verdict),
        ]);
        entries.sort_by(|a, b| b.score.excess.total_cmp(&a.score.excess));
        print_cells(target, &entries[..worst.min(entries.len())]);
        missed.dedup();
        if !missed.is_empty() {
            println!("Every point with a miss: `--only {}`\n", missed.join(","));
        }
    }
    verdicts.print(&format!("Targets, on {} points", results.len()), 1);
    println!("{METHOD}");
}

fn print_cells(target: &Target, entries: &[Entry]) {
    let mut table = Table::new(["Point", "Collector", "Result", "Figures", "Verdict"]);
    for Entry { number, collector, score } in entries {
        let Score { brief, detail, .. } = score;
        let cells: [&str; _] =
            [&number.to_string(), collector, brief, detail, &verdict(score.is_met())];
        table.row(cells.map(str::to_owned));
    }
    table.print(&format!("Worst cells: {}", target.statement), 2);
    print_list(entries.iter().map(|Entry { number, collector, score }| {
        format!("{number}: `{}`", score.point.command(collector))
    }));
}

#[cfg(test)]
mod tests {
    use super::super::measure::tests::{finished, measured};
    use super::*;

    #[test]
    fn a_progress_line_marks_each_miss_and_gives_the_command_of_the_worst() {
        let text = progress(&measured(|run| match run.collector.name {
            "immix" => finished(500.0, 10),
            "semispace" => finished(700.0, 10),
            _ => finished(100.0, 10),
        }));
        let (ratios, command) = text.split_once("\n    ").unwrap();
        assert!(ratios.contains("immix 5.00x!") && ratios.contains("semispace 7.00x!"), "{text}");
        assert_eq!(ratios.matches('!').count(), 2);
        assert!(command.starts_with("gclab run synthetic --collector immix --size 1 "));
    }
}
