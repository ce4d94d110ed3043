//! The words and figures that the terminal and the page both show.

use gclab_timing::ByteSize;

use super::{VERSION, decimals, figure, printable};
use crate::minimum::PERCENT;
use crate::statistics::{Estimate, ratio};
use crate::{Baseline, Cell, Comparison, Experiment, Mark, Study, Summary};

pub(super) const BLANK: &str = "-";
/// A run keeps at least one core busy, so with less than this it was kept waiting.
const LEAST_CORES: f64 = 0.8;

/// The two lines of the heading of each column of figures.
pub(super) const COLUMNS: [(&str, &str); 11] = [
    ("Wall", "ms"),
    ("CPU", "ms"),
    ("LBO", "wall"),
    ("LBO", "CPU"),
    ("GCs", ""),
    ("Pause", "p50"),
    ("Pause", "p99"),
    ("Stall", "p99"),
    ("Max", "delay"),
    ("MMU", "10 ms"),
    ("MMU", "50 ms"),
];
pub(super) const MINIMUM_COLUMNS: [&str; 4] = ["Collector", "Minimum heap", "Relative", "Below it"];

/// One study, as text.
pub(super) struct Sheet {
    pub(super) title: String,
    /// Empty if no minimum was searched for.
    pub(super) minima: Vec<[String; 4]>,
    pub(super) groups: Vec<Group>,
    pub(super) notes: Vec<String>,
}

/// The cells of one heap.
pub(super) struct Group {
    pub(super) heap: String,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Row {
    pub(super) label: String,
    /// One for each of the [`COLUMNS`], or else why there are none.
    pub(super) figures: Result<[String; 11], String>,
}

impl Sheet {
    pub(super) fn new(experiment: &Experiment, study: &Study) -> Sheet {
        let row = |(cell, summary): &(&Cell, Option<Summary>)| {
            let (mut label, runs) = (label(experiment, cell.variant), cell.sound_samples().len());
            if (1..experiment.repeats as usize).contains(&runs) {
                label += &format!(" ({runs} of {})", experiment.repeats);
            }
            Row { label, figures: summary.as_ref().map(figures).ok_or_else(|| absence(cell)) }
        };
        let summaries = study.summaries();
        let groups = summaries.chunk_by(|a, b| a.0.heap == b.0.heap).map(|cells| Group {
            heap: heap_name(study, cells[0].0.heap),
            rows: cells.iter().map(row).collect(),
        });
        Sheet {
            title: printable(&study.target.to_string()),
            minima: minima(experiment, study),
            groups: groups.collect(),
            notes: notes(experiment, study),
        }
    }
}

pub(super) fn label(experiment: &Experiment, variant: usize) -> String {
    printable(&experiment.variants[variant].label)
}

/// Why a cell has no figures.
pub(super) fn absence(cell: &Cell) -> String {
    cell.mark.as_ref().map_or("not run".into(), Mark::to_string)
}

/// A figure, with its confidence interval if it has one.
pub(super) fn estimate(Estimate { mean, ci95 }: Estimate) -> String {
    match ci95 {
        Some(ci95) => format!("{} ± {ci95:.*}", figure(mean), decimals(mean)),
        None => figure(mean),
    }
}

pub(super) fn heap_name(study: &Study, heap: ByteSize) -> String {
    match study.multiple(heap) {
        Some(times) => format!("{}× = {heap}", (times * 100.0).round() / 100.0),
        None => heap.to_string(),
    }
}

fn figures(summary: &Summary) -> [String; 11] {
    let overhead = |ratio: Option<f64>| ratio.map_or(BLANK.into(), |it| figure(it) + "×");
    let delay = |ms| if ms > 0.0 { figure(ms) } else { BLANK.into() };
    let utilisation =
        |window| summary.mmu.get(&window).map_or(BLANK.into(), |it| format!("{:.0}%", it * 100.0));
    [
        estimate(summary.wall_ms),
        estimate(summary.cpu_ms),
        overhead(summary.wall_overhead),
        overhead(summary.cpu_overhead),
        format!("{:.0}", summary.collections),
        delay(summary.pause_p50_ms),
        delay(summary.pause_p99_ms),
        delay(summary.stall_p99_ms),
        delay(summary.longest_delay_ms),
        utilisation(10),
        utilisation(50),
    ]
}

fn minima(experiment: &Experiment, study: &Study) -> Vec<[String; 4]> {
    let row = |variant: usize| {
        let heap = study.minimum_heap(variant);
        let relative = heap.and_then(|heap| study.multiple(heap)).map(|it| figure(it) + "×");
        let below = match &study.minima[variant] {
            Some(minimum) => match &minimum.below {
                Some(Mark::TimedOut) if heap.is_some() => "too slow".into(),
                Some(mark) => mark.to_string(),
                None => "no heap is smaller".into(),
            },
            None if experiment.variants[variant].reclaims => "not run".into(),
            None => "never reclaims".into(),
        };
        let [heap, relative] =
            [heap.map(|it| it.to_string()), relative].map(|it| it.unwrap_or(BLANK.into()));
        [label(experiment, variant), heap, relative, below]
    };
    let searched = study.minima.iter().any(Option::is_some);
    (0..study.minima.len()).filter(|_| searched).map(row).collect()
}

/// The first message of each kind from each variant.
fn notes(experiment: &Experiment, study: &Study) -> Vec<String> {
    let mut marks: Vec<_> = study.marks().filter(|it| it.1.detail().is_some()).collect();
    let key = |&(variant, mark): &(usize, &Mark)| (variant, mark.to_string());
    marks.sort_by_key(key);
    marks.dedup_by_key(|it| key(it));
    let note = |(variant, mark): (usize, &Mark)| {
        let first_line = mark.detail()?.lines().next().unwrap_or_default();
        Some(format!("{}: {mark}: {}", label(experiment, variant), printable(first_line)))
    };
    marks.into_iter().filter_map(note).collect()
}

/// How to read the tables, as terms and their meanings.
pub(super) fn key(comparison: &Comparison) -> Vec<(&'static str, String)> {
    let Comparison { experiment, machine, studies, interrupted } = comparison;
    let Experiment { repeats, slowdown, baseline, .. } = experiment;
    let baseline = match baseline {
        Baseline::Smallest => "the smallest minimum".to_owned(),
        Baseline::Of(label) => format!("the minimum of {}", printable(label)),
        Baseline::Given(size) => size.to_string(),
    };
    let searched = studies.iter().flat_map(|study| &study.minima).any(Option::is_some);
    let scaled = studies.iter().any(|study| study.baseline.is_some());
    let swept = studies.iter().any(|study| study.target.swept.is_some());
    let samples = || studies.iter().flat_map(|it| &it.cells).flat_map(Cell::sound_samples);
    let timed = samples().next().is_some();
    let cores = ratio(samples().map(|it| it.cpu_ms).sum(), samples().map(|it| it.wall_ms).sum());
    let starved = cores.is_some_and(|cores| cores < LEAST_CORES);
    let times = match repeats {
        1 => "of one run".to_owned(),
        _ => format!("mean of {repeats} runs in fresh processes, ± its 95% confidence interval"),
    };
    let minimum = format!("to within {PERCENT}%; too slow is over {slowdown}× its own fastest run");
    let overhead = "lower-bound overhead: the time over the least time without GC in any cell";
    let utilisation = "minimum mutator utilisation: any thread's least share of any such window";
    let terms = [
        (searched, "Minimum", minimum),
        (scaled, "Heaps", format!("multiples of {baseline}")),
        (timed, "Wall, CPU", times),
        (timed, "LBO", overhead.into()),
        (
            timed,
            "Pause, Stall",
            "percentiles in ms: a pause stops every thread, and a stall only one".into(),
        ),
        (timed, "Max delay", "the longest of either in any run, in ms".into()),
        (timed, "MMU", utilisation.into()),
        (swept, "Sweep", "each value has its own minima and LBO; * marks the least figure".into()),
        (true, "Measured", format!("by gclab {VERSION} on {machine}")),
        (machine.debug_build, "Warning", "this is a debug build; measure with --release".into()),
        (starved, "Warning", "the runs often waited for a core; is the machine busy?".into()),
        (*interrupted, "Interrupted", "only the runs that had finished are shown".into()),
    ];
    terms.into_iter().filter(|it| it.0).map(|(_, term, meaning)| (term, meaning)).collect()
}
