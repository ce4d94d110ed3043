//! Sweeps of a workload's parameter.

use gclab_compare::{ByteSize, Comparison, Experiment, Format, Mark, Run, Target};
use serde_json::{Value, json};

use crate::model::{experiment, marks, run_with, sample, written};

/// A program that needs `live` MiB, and twice that on `copying`, which is the faster at 8 only.
fn swept(heaps: &str) -> Comparison {
    let default_params = [("live", "1"), ("shape", "list")].map(|it| (it.0.into(), it.1.into()));
    let target = Target { default_params: default_params.into(), ..Target::new("toy") };
    let targets = target.sweep("live", &["8".into(), "32".into()]);
    run_with(&Experiment { targets, ..experiment("tight copying", heaps) }, |run: &Run| {
        let live: u64 = run.target.params["live"].parse().unwrap();
        let (need, wall_ms) = match &*run.variant.collector {
            "tight" => (live, 200 + live),
            _ => (2 * live, 20 * live),
        };
        let sample = sample(wall_ms as f64, &live.to_string());
        if run.heap < ByteSize::mib(need) { Err(Mark::OutOfMemory) } else { Ok(sample) }
    })
}

#[test]
fn each_value_has_its_own_checksum_baseline_and_overhead() {
    for (study, live) in swept("2x").studies.iter().zip([8, 32]) {
        assert_eq!(marks(study), ["ok", "ok"]);
        assert_eq!(study.checksum, Some(live.to_string()));
        assert_eq!(study.baseline, Some(ByteSize::mib(live)));
        let overheads = study.summaries().into_iter().filter_map(|it| it.1?.wall_overhead);
        assert_eq!(overheads.reduce(f64::min), Some(1.0));
    }
}

#[test]
fn the_table_goes_across_the_values_and_marks_each_winner() {
    let table = written(&swept("2x 40M"), Format::Table);
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let lines = table.lines().map(words).collect::<Vec<_>>().join("\n");
    for expected in [
        "toy (live=32)\n",
        "toy across live\n\nlive 8 32\n",
        "Minimum heap\ntight * 8 MiB * 32 MiB\ncopying 16 MiB 64 MiB\n",
        "Wall time (ms) in 2× the baseline\ntight 208 ± 0 * 232 ± 0\ncopying * 160 ± 0 640 ± 0\n",
        "Wall time (ms) in 40 MiB\ntight 208 ± 0 * 232 ± 0\ncopying * 160 ± 0 out of memory\n",
    ] {
        assert!(lines.contains(expected), "no {expected:?} in:\n{table}");
    }
}

#[test]
fn the_curves_go_across_the_values_in_each_heap() {
    let comparison = swept("2x 3x");
    let svg = written(&comparison, Format::Svg);
    assert_eq!(svg.matches("\nlive\n").count(), 4);
    assert!(svg.contains("toy in 3× the baseline") && !svg.contains("Heap size"));
    let page = written(&comparison, Format::Page);
    assert!(page.contains("toy in 3× the baseline") && page.contains("<td>* 160 ± 0</td>"));
}

#[test]
fn the_records_have_the_parameters_with_their_defaults() {
    let comparison = swept("2x");
    let json = written(&comparison, Format::Json);
    let last: Value = serde_json::from_str(json.lines().last().unwrap()).unwrap();
    assert_eq!(last["params"], json!({"live": "32", "shape": "list"}));
    assert!(written(&comparison, Format::Csv).ends_with(",live=32:shape=list\n"));
}
