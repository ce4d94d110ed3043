//! What each format holds.

use std::collections::HashMap;

use gclab_compare::{Comparison, Experiment, Format, Run, Sample, Target};
use serde_json::{Value, json};

use crate::model::{behave, experiment, run_with, sample, written};

fn usual() -> Comparison {
    run_with(&experiment("small=tight:nursery=1M:workers=2 copying picky", "1.5x 2x"), behave)
}

fn csv_rows(comparison: &Comparison) -> Vec<HashMap<String, String>> {
    let text = written(comparison, Format::Csv);
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_table_has_the_minima_the_figures_the_marks_and_their_causes() {
    let table = written(&usual(), Format::Table);
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let lines: Vec<_> = table.lines().map(words).collect();
    for line in [
        "copying 16 MiB 2.00× out of memory",
        "1.5× = 12 MiB",
        "small 100 ± 0 100 ± 0 1.00× 1.00× 0 - - - - - -",
        "copying out of memory",
        "picky: refused: no threads",
    ] {
        assert!(lines.iter().any(|it| it == line), "no {line:?} in:\n{table}");
    }
}

#[test]
fn runs_that_waited_for_a_core_get_a_warning() {
    let warns = |cpu_ms| {
        let run = |_: &Run| Ok(Sample { cpu_ms, ..sample(100.0, "good") });
        written(&run_with(&experiment("tight", "8M"), run), Format::Table).contains("busy")
    };
    assert_eq!([50.0, 95.0, 180.0].map(warns), [true, false, false]);
}

#[test]
fn a_line_of_json_has_its_cell_its_repeats_the_version_and_the_machine() {
    let text = written(&usual(), Format::Json);
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let statuses: Vec<_> = lines.iter().map(|line| line["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, ["ok", "out_of_memory", "refused", "ok", "ok", "refused"]);
    for (pointer, expected) in [
        ("/workload", json!("toy")),
        ("/label", json!("small")),
        ("/collector", json!("tight")),
        ("/options", json!({"nursery": "1M"})),
        ("/heap_multiple", json!(1.5)),
        ("/minimum_heap_bytes", json!(8 << 20)),
        ("/summary/wall_ms", json!({"mean": 100.0, "ci95": 0.0})),
        ("/repeats/2/wall_ms", json!(100.0)),
        ("/gclab_version", json!(env!("CARGO_PKG_VERSION"))),
        ("/machine/arch", json!(std::env::consts::ARCH)),
    ] {
        assert_eq!(lines[0].pointer(pointer), Some(&expected), "{pointer}");
    }
}

#[test]
fn the_csv_has_a_row_for_each_repeat_and_one_for_a_cell_with_none() {
    let rows = csv_rows(&usual());
    let repeats: Vec<_> = rows.iter().map(|row| &*row["repeat"]).collect();
    assert_eq!(repeats, ["1", "2", "3", "", "", "1", "2", "3", "1", "2", "3", ""]);
    assert_eq!([&rows[0]["options"], &rows[4]["error"]], ["nursery=1M", "no threads"]);
}

#[test]
fn every_column_of_the_csv_is_filled_in_where_it_applies() {
    let params = [("live".into(), "1M".into())].into();
    let target = Target { size: Some(1), seed: Some(1), params, ..Target::new("toy") };
    let experiment = Experiment { targets: vec![target], ..experiment("tight:a=b", "2x") };
    let mmu = gclab_compare::WINDOWS_MS.map(|window| (window, 0.5));
    let comparison = run_with(&experiment, |run| {
        behave(run).map(|sample| gclab_compare::Sample { mmu: mmu.into(), ..sample })
    });
    let mut row = csv_rows(&comparison).remove(0);
    assert_eq!(row.remove("cpu"), Some(comparison.machine.cpu));
    row.retain(|_, value| value.is_empty());
    assert_eq!(row.into_keys().collect::<Vec<_>>(), ["error"]);
}

#[test]
fn a_users_text_stays_text() {
    let mut experiment = experiment("tight", "2x");
    experiment.targets[0].name = "=1+1,\"<script>\u{1b}.scm".into();
    experiment.variants[0].label = "<b>&".into();
    let comparison = run_with(&experiment, behave);
    for format in [Format::Page, Format::Svg] {
        let text = written(&comparison, format);
        assert!(text.contains("&lt;b&gt;&amp;"));
        assert!(["<script", "<b>", "\u{1b}"].iter().all(|markup| !text.contains(markup)));
    }
    assert_eq!(csv_rows(&comparison)[0]["workload"], "'=1+1,\"<script>\u{1b}.scm");
}

#[test]
fn curves_go_across_the_heaps_or_with_one_heap_across_a_sweep() {
    let svg = |heaps| {
        let mut experiment = experiment("tight copying", heaps);
        let steps = experiment.variants[0].sweep("workers", &["1".into(), "2".into()]);
        experiment.variants.splice(..1, steps);
        written(&run_with(&experiment, behave), Format::Svg)
    };
    let (heaps, sweep) = (svg("2x 3x"), svg("2x"));
    assert!(heaps.contains("multiples of 8 MiB") && heaps.contains("tight:workers=2"));
    assert!(sweep.contains("workers, in a heap of 16 MiB") && !sweep.contains("tight:workers"));
}

#[test]
fn one_cell_far_above_the_rest_is_labelled_and_does_not_set_the_scale() {
    let comparison = run_with(&experiment("any", "8M 9M 10M 11M 12M"), |run| {
        Ok(sample(if run.heap.bytes() == 8 << 20 { 7654.0 } else { 100.0 }, ""))
    });
    let svg = written(&comparison, Format::Svg);
    assert!(svg.contains("↑ 7654") && svg.contains("\n20\n"));
}
