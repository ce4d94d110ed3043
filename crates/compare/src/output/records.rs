//! JSON and CSV. Each line stands alone, so that files from several comparisons can be joined.

use std::collections::BTreeMap;
use std::io;

use gclab_timing::ByteSize;
use serde::Serialize;
use serde_json::{Map, Value};

use super::VERSION;
use crate::{Cell, Comparison, Machine, Mark, Sample, Study, Summary, WINDOWS_MS};

/// Goes up when a key is removed or changes its meaning, but not when one is added.
const FORMAT_VERSION: u32 = 2;

/// The columns of the CSV that come before the utilisations, and those that come after.
const LEADING: &str = "workload size seed threads label collector options workers heap_bytes \
    heap_multiple baseline_bytes minimum_heap_bytes repeat status error checksum wall_ms cpu_ms \
    gc_cpu_time_ms collections pause_total_ms pause_p50_ms pause_p90_ms pause_p99_ms pause_max_ms";
const TRAILING: &str = "repeats_wanted time_limit_s slowdown shuffle_seed gclab_version cpu cores \
    memory_bytes os arch debug_build longest_delay_ms peak_resident_bytes";
/// The columns after those, each with `stall_` before it.
const STALLS: [&str; 5] = ["count", "total_ms", "p50_ms", "p99_ms", "max_ms"];
const LAST: &str = "params";

/// Which cell a line is about, and how it was measured.
#[derive(Serialize)]
struct Heading<'a> {
    format_version: u32,
    workload: &'a str,
    size: Option<u32>,
    params: BTreeMap<&'a String, &'a String>,
    seed: Option<u64>,
    threads: usize,
    label: &'a str,
    collector: &'a str,
    options: BTreeMap<&'a str, &'a str>,
    workers: Option<usize>,
    heap_bytes: ByteSize,
    heap_multiple: Option<f64>,
    baseline_bytes: Option<ByteSize>,
    minimum_heap_bytes: Option<ByteSize>,
    status: String,
    error: Option<&'a str>,
    repeats_wanted: u32,
    time_limit_s: f64,
    slowdown: u32,
    shuffle_seed: u64,
    gclab_version: &'static str,
}

impl<'a> Heading<'a> {
    fn new(
        Comparison { experiment, .. }: &'a Comparison,
        study: &'a Study,
        cell: &'a Cell,
    ) -> Self {
        let (target, variant) = (&study.target, &experiment.variants[cell.variant]);
        let asked_workers = variant.settings.get(crate::Variant::WORKERS);
        let workers = cell.samples.first().map(|sample| sample.workers);
        Heading {
            format_version: FORMAT_VERSION,
            workload: &target.name,
            size: target.size,
            params: target.default_params.iter().chain(&target.params).collect(),
            seed: target.seed,
            threads: target.threads.unwrap_or(1),
            label: &variant.label,
            collector: &variant.collector,
            options: variant.options().collect(),
            workers: workers.or_else(|| asked_workers?.parse().ok()),
            heap_bytes: cell.heap,
            heap_multiple: study.multiple(cell.heap),
            baseline_bytes: study.baseline,
            minimum_heap_bytes: study.minimum_heap(cell.variant),
            status: match &cell.mark {
                Some(mark) => mark.to_string().replace(' ', "_"),
                None if cell.samples.is_empty() => "not_run".to_owned(),
                None => "ok".to_owned(),
            },
            error: cell.mark.as_ref().and_then(Mark::detail),
            repeats_wanted: experiment.repeats,
            time_limit_s: experiment.time_limit.as_secs_f64(),
            slowdown: experiment.slowdown,
            shuffle_seed: experiment.shuffle_seed,
            gclab_version: VERSION,
        }
    }
}

pub(super) fn json(comparison: &Comparison) -> io::Result<String> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        heading: Heading<'a>,
        machine: &'a Machine,
        summary: Option<Summary>,
        repeats: &'a [Sample],
    }

    let (mut text, machine) = (String::new(), &comparison.machine);
    for study in &comparison.studies {
        for (cell, summary) in study.summaries() {
            let (heading, repeats) = (Heading::new(comparison, study, cell), &cell.samples);
            text += &(serde_json::to_string(&Line { heading, machine, summary, repeats })? + "\n");
        }
    }
    Ok(text)
}

pub(super) fn csv(comparison: &Comparison) -> io::Result<String> {
    #[derive(Serialize)]
    struct Row<'a> {
        #[serde(flatten)]
        heading: &'a Heading<'a>,
        #[serde(flatten)]
        machine: &'a Machine,
        #[serde(flatten)]
        sample: Option<&'a Sample>,
        repeat: Option<usize>,
    }

    let mut writer = csv::Writer::from_writer(Vec::new());
    let utilisations = WINDOWS_MS.map(|window| format!("mmu_{window}ms"));
    let utilisations = utilisations.iter().map(String::as_str);
    let stalls = STALLS.map(|key| format!("stall_{key}"));
    let columns = LEADING.split(' ').chain(utilisations).chain(TRAILING.split(' '));
    writer.write_record(columns.chain(stalls.iter().map(String::as_str)).chain([LAST]))?;
    let machine = &comparison.machine;
    for study in &comparison.studies {
        for cell in &study.cells {
            let heading = &Heading::new(comparison, study, cell);
            // A cell in which nothing finished has one row, to say why.
            for index in 0..cell.samples.len().max(1) {
                let sample = cell.samples.get(index);
                let repeat = sample.map(|_| index + 1);
                let row = serde_json::to_value(Row { heading, machine, sample, repeat })?;
                let named = |names: &'static str| names.split(' ').map(|name| &row[name]);
                let utilisations = WINDOWS_MS.map(|window| &row["mmu"][window.to_string()]);
                let values = named(LEADING).chain(utilisations).chain(named(TRAILING));
                let values = values.chain(STALLS.map(|key| &row["stalls"][key])).chain(named(LAST));
                writer.write_record(values.map(field))?;
            }
        }
    }
    let bytes = writer.into_inner().map_err(csv::IntoInnerError::into_error)?;
    String::from_utf8(bytes).map_err(io::Error::other)
}

fn field(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run it as a formula.
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        Value::Object(options) => settings(options),
        number => number.to_string(),
    }
}

fn settings(options: &Map<String, Value>) -> String {
    let setting = |(key, value): (_, &Value)| format!("{key}={}", value.as_str().unwrap_or(""));
    options.iter().map(setting).collect::<Vec<_>>().join(":")
}
