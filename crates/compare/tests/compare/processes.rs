//! Real processes, with a script in place of `gclab`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use gclab_compare::{Format, Processes};

use crate::model::{experiment, written};

/// It keeps its arguments, and reports as `gclab run` does for a file: with no checksum.
const SCRIPT: &str = r#"#!/bin/sh
echo "$1 $2 $3 $4 $5 $6" > "$0.arguments"
echo '{"workers": 1, "wall_ms": 20, "cpu_ms": 30, "gc_cpu_time_ms": 15, "collections": 1,
  "pause_total_ms": 4, "pause_p50_ms": 4, "pause_p90_ms": 4, "pause_p99_ms": 4, "pause_max_ms": 4,
  "stalls": {"count": 0, "total_ms": 0, "p50_ms": 0, "p99_ms": 0, "max_ms": 0},
  "longest_delay_ms": 4, "peak_resident_bytes": 1000, "window": {"start_ms": 0, "length_ms": 20}}' > "$7"
printf 'time_ms,pause_ms\n3,4\n' > "$9"
"#;

#[test]
fn a_file_is_run_with_no_size_or_seed_and_needs_no_checksum() {
    let directory = tempfile::tempdir().unwrap();
    let program = directory.path().join("gclab");
    fs::write(&program, SCRIPT).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    let mut experiment = experiment("mine", "2M");
    experiment.targets[0].name = "queens.scm".into();

    let comparison = experiment
        .run(&mut Processes { program, input: None, is_interrupted: || false }, &mut |_| ());
    let arguments = fs::read_to_string(directory.path().join("gclab.arguments")).unwrap();
    assert_eq!(arguments, "run queens.scm --collector mine --heap=2097152 --json\n");
    let summary = comparison.studies[0].summaries().remove(0).1.unwrap();
    assert_eq!((summary.wall_overhead, summary.cpu_overhead), (Some(1.25), Some(2.0)));
    assert_eq!(summary.mmu, [(1, 0.0), (2, 0.0), (5, 0.2), (10, 0.6), (20, 0.8)].into());
    assert!(written(&comparison, Format::Table).starts_with("queens.scm\n"));
}
