//! What the contenders printed beside their measurements.

use super::results::Results;

/// Adds the `lines` that are not yet `known`, and gives them.
pub fn add<'k, 'l>(
    known: &'k mut Vec<String>,
    lines: impl Iterator<Item = &'l str>,
) -> &'k [String] {
    let before = known.len();
    for line in lines {
        if !known.iter().any(|other| are_alike(other, line)) {
            known.push(line.trim().into());
        }
    }
    &known[before..]
}

/// A warning comes again with another time stamp or another size in it.
fn are_alike(a: &str, b: &str) -> bool {
    let words = |line: &str| line.trim().replace(|c: char| c.is_ascii_digit(), "");
    words(a) == words(b)
}

/// Each contender's different warnings, with the workloads that had them.
pub fn summary(results: &Results) -> Vec<String> {
    let mut notes = Vec::new();
    for column in results.columns() {
        let mut warnings = Vec::new();
        let lines = results.entries(column).flat_map(|entry| &entry.warnings);
        for warning in add(&mut warnings, lines.map(String::as_str)) {
            let rows = results.rows.iter().filter(|row| {
                row.entries[column].warnings.iter().any(|other| are_alike(warning, other))
            });
            let names: Vec<_> = rows.map(|row| row.job.workload).collect();
            let everywhere = names.len() == results.rows.len();
            let workloads = if everywhere { "every workload".into() } else { names.join(", ") };
            notes.push(format!("{}, on {workloads}: `{warning}`", results.contenders[column].name));
        }
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peers::fixture::{G1, results};

    #[test]
    fn a_warning_is_listed_once_whatever_its_numbers() {
        let mut results = results(&[("splay", [1.0; 3]), ("gcbench", [1.0; 3])]);
        let printed = ["[0.001s] small pages\n[0.020s] small pages", "[0.3s] small pages\nslow"];
        for (row, text) in results.rows.iter_mut().zip(printed) {
            add(&mut row.entries[G1].warnings, text.lines());
        }
        assert_eq!(results.rows[0].entries[G1].warnings.len(), 1);
        let expected = ["G1, on every workload: `[0.001s] small pages`", "G1, on gcbench: `slow`"];
        assert_eq!(summary(&results), expected);
    }
}
