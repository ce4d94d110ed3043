//! `--json`: one line for each run.

use std::collections::BTreeMap;

use gclab::{ByteSize, Snapshot};
use serde::Serialize;

use super::report::RunReport;
use crate::failure::Failure;
use crate::output::Output;
use crate::units::millis;

/// Goes up when a key is removed or changes its meaning, but not when one is added.
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize)]
struct Line<'a> {
    format_version: u32,
    workload: &'a str,
    collector: &'static str,
    size: Option<u32>,
    params: BTreeMap<&'a str, &'a str>,
    seed: u64,
    workers: usize,
    threads: usize,
    options: BTreeMap<&'a str, &'a str>,
    heap: Option<ByteSize>,
    verify: bool,
    stress: Option<u64>,
    repeat: u32,
    status: &'static str,
    error: Option<String>,
    checksum: Option<String>,
    whole_run: bool,
    wall_ms: f64,
    cpu_ms: f64,
    peak_resident_bytes: u64,
    #[serde(flatten)]
    snapshot: &'a Snapshot,
}

pub(super) fn write(output: &mut Output, report: &RunReport) -> Result<(), Failure> {
    let RunReport { plan, heap, repeat, result, measured } = *report;
    let line = Line {
        format_version: FORMAT_VERSION,
        workload: plan.target.name(),
        collector: heap.collector().name,
        size: plan.size,
        params: plan.params.all().collect(),
        seed: plan.seed,
        workers: heap.workers(),
        threads: plan.threads,
        options: plan.options.iter().map(|(name, value)| (&**name, &**value)).collect(),
        heap: plan.fixed_heap,
        verify: plan.verify,
        stress: plan.stress,
        repeat,
        status: match result {
            Ok(_) => "ok",
            Err(Failure::OutOfMemory { .. }) => "out_of_memory",
            Err(Failure::Unsupported(_)) => "unsupported",
            Err(failure) if failure.is_interruption() => "interrupted",
            Err(_) => "failed",
        },
        error: result.err().map(Failure::to_string),
        checksum: report.checksum(),
        whole_run: measured.cut_by.is_none(),
        wall_ms: millis(measured.snapshot.window.length),
        cpu_ms: millis(measured.cpu),
        peak_resident_bytes: gclab_os::peak_resident_bytes(),
        snapshot: &measured.snapshot,
    };
    output.write_json_line(&line)
}
