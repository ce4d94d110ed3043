//! Which curves are drawn from a comparison.

use std::cmp::Reverse;
use std::io;

use gclab_timing::ByteSize;

use super::plot::{self, Axis, Panel, Point, Series};
use super::sheet::heap_name;
use super::sweep::Sweep;
use crate::statistics::Estimate;
use crate::{Cell, Comparison, Experiment, HeapSize, Study, Summary, Swept, WINDOWS_MS};

/// What is up the side of a panel.
pub(super) type Measure = (&'static str, fn(&Summary) -> Estimate);

pub(super) const WALL: Measure = ("Wall time (ms)", |summary| summary.wall_ms);
pub(super) const CPU: Measure = ("CPU time (ms)", |summary| summary.cpu_ms);
const PAUSE: Measure = ("99th-percentile pause (ms)", |summary| exactly(summary.pause_p99_ms));
const TOTAL_PAUSE: Measure = ("Total pause (ms)", |summary| exactly(summary.pause_total_ms));
pub(super) const DELAY: Measure = ("Max delay (ms)", |summary| exactly(summary.longest_delay_ms));

/// The wall and processor time of every study, in one figure. The studies of a parameter's sweep
/// share a pair of panels for each heap.
pub(super) fn times(comparison: &Comparison) -> io::Result<String> {
    let mut panels = Vec::new();
    for (studies, sweep) in Sweep::split(comparison) {
        if let Some(sweep) = sweep {
            panels.extend(sweep_panels(&sweep, &[WALL, CPU]));
            continue;
        }
        for study in studies {
            let curves = Curves::new(&comparison.experiment, study);
            panels.extend([WALL, CPU].map(|it| curves.panel(&study.target.to_string(), it)));
        }
    }
    plot::svg(&panels)
}

/// The times and the pauses across the values of a parameter, in each heap.
pub(super) fn across(sweep: &Sweep) -> io::Result<String> {
    plot::svg(&sweep_panels(sweep, &[WALL, CPU, PAUSE, TOTAL_PAUSE]))
}

fn sweep_panels(sweep: &Sweep, measures: &[Measure]) -> Vec<Panel> {
    let panel = |heap: HeapSize, &(y_title, measure): &Measure| {
        let curve = |(label, cells): (String, Vec<Result<&Summary, String>>)| {
            let point =
                |(cell, x): (Result<_, _>, u32)| Point { x: x.into(), y: cell.ok().map(measure) };
            Series { label, points: cells.into_iter().zip(0..).map(point).collect() }
        };
        let series: Vec<_> = sweep.rows(heap).map(curve).collect();
        let ticks = (0u32..).map(f64::from).zip(sweep.values()).collect();
        let title = format!("{} in {}", sweep.workload(), Sweep::heap_name(heap));
        Panel { title, x: Axis::marked(sweep.key, ticks), y: upwards(y_title, &series), series }
    };
    let heaps = sweep.heaps().into_iter();
    heaps.flat_map(|heap| measures.iter().map(move |measure| panel(heap, measure))).collect()
}

fn upwards(title: &str, series: &[Series]) -> Axis {
    let tops = series.iter().flat_map(|series| &series.points).filter_map(Point::top);
    Axis::from_zero(title, scale(tops.collect()))
}

/// The times and the pauses of one study, if any cell finished.
pub(super) fn all(experiment: &Experiment, study: &Study) -> io::Result<Option<String>> {
    let curves = Curves::new(experiment, study);
    let Some(heap) = curves.tightest_common_heap() else { return Ok(None) };
    let last = match curves.sweep.is_empty() {
        true => curves.utilisation(heap),
        false => curves.panel("Time paused", TOTAL_PAUSE),
    };
    let [wall, cpu] = [curves.panel("Elapsed time", WALL), curves.panel("All threads' time", CPU)];
    plot::svg(&[wall, cpu, curves.panel("Long pauses", PAUSE), last]).map(Some)
}

/// How high an axis must go. One cell that thrashes would flatten every curve, so it is left off.
fn scale(mut tops: Vec<f64>) -> f64 {
    tops.sort_by(f64::total_cmp);
    match tops[..] {
        [_, _, _, .., next, highest] if next > 0.0 && highest > 3.0 * next => next,
        _ => tops.last().copied().unwrap_or(0.0),
    }
}

fn exactly(mean: f64) -> Estimate {
    Estimate { mean, ci95: None }
}

struct Curves<'a> {
    experiment: &'a Experiment,
    study: &'a Study,
    cells: Vec<(&'a Cell, Option<Summary>)>,
    /// With a single heap there is no curve over heaps, so the steps of any sweep go across.
    sweep: Vec<&'a Swept>,
}

impl<'a> Curves<'a> {
    fn new(experiment: &'a Experiment, study: &'a Study) -> Curves<'a> {
        let steps = experiment.variants.iter().filter_map(|variant| variant.swept.as_ref());
        let first = steps.clone().next().filter(|_| experiment.heaps.len() == 1);
        let sweep = steps.filter(|step| first.is_some_and(|it| it.family == step.family)).collect();
        Curves { experiment, study, cells: study.summaries(), sweep }
    }

    fn panel(&self, title: &str, (y_title, measure): Measure) -> Panel {
        let mut series: Vec<Series> = Vec::new();
        for (cell, summary) in &self.cells {
            let (label, places) = self.place(cell);
            let known = series.iter().position(|series| series.label == label);
            let index = known.unwrap_or_else(|| {
                series.push(Series { label: label.to_owned(), points: Vec::new() });
                series.len() - 1
            });
            let y = summary.as_ref().map(measure);
            series[index].points.extend(places.into_iter().map(|x| Point { x, y }));
        }
        Panel { title: title.to_owned(), x: self.across(), y: upwards(y_title, &series), series }
    }

    /// The curve that a cell is on, and where. One that a sweep does not change is at every step.
    fn place(&self, cell: &Cell) -> (&'a str, Vec<f64>) {
        let variant = &self.experiment.variants[cell.variant];
        if self.sweep.is_empty() {
            return (&variant.label, vec![self.scaled(cell.heap)]);
        }
        let swept = variant.swept.as_ref();
        let is_at = |&step: &usize| swept.is_none_or(|it| it.value == self.sweep[step].value);
        let steps = (0..self.sweep.len()).filter(is_at).map(|step| step as f64);
        (swept.map_or(&variant.label, |swept| &swept.family), steps.collect())
    }

    fn scaled(&self, heap: ByteSize) -> f64 {
        self.study.multiple(heap).unwrap_or(heap.bytes() as f64 / ByteSize::mib(1).bytes() as f64)
    }

    fn across(&self) -> Axis {
        let mut heaps = self.study.cells.iter().map(|cell| cell.heap);
        let (least, most) = (heaps.clone().next().unwrap_or_default(), heaps.next_back());
        if let Some(Swept { key, .. }) = self.sweep.first() {
            let ticks = self.sweep.iter().zip(0u32..).map(|(it, x)| (x.into(), it.value.clone()));
            return Axis::marked(&format!("{key}, in a heap of {least}"), ticks.collect());
        }
        let title = match self.study.baseline {
            Some(baseline) => format!("Heap size (multiples of {baseline})"),
            None => "Heap size (MiB)".to_owned(),
        };
        Axis::around(&title, self.scaled(least), self.scaled(most.unwrap_or_default()))
    }

    /// The smallest of the heaps in which the most variants finished.
    fn tightest_common_heap(&self) -> Option<ByteSize> {
        let finished: Vec<_> =
            self.cells.iter().filter(|it| it.1.is_some()).map(|(cell, _)| cell.heap).collect();
        finished.chunk_by(PartialEq::eq).min_by_key(|heaps| Reverse(heaps.len())).map(|it| it[0])
    }

    fn utilisation(&self, heap: ByteSize) -> Panel {
        let across = |window: u32| f64::from(window).log10();
        let curve = |(cell, summary): &(&Cell, Option<Summary>)| {
            let points = summary.iter().flat_map(|summary| &summary.mmu);
            let point = |(&window, share): (_, &f64)| Point {
                x: across(window),
                y: Some(exactly(100.0 * share)),
            };
            Series { label: self.place(cell).0.to_owned(), points: points.map(point).collect() }
        };
        let ticks = WINDOWS_MS.map(|window| (across(window), window.to_string()));
        Panel {
            title: format!("Utilisation at {}", heap_name(self.study, heap)),
            x: Axis::marked("Window (ms)", ticks.into()),
            y: Axis::from_zero("Minimum mutator utilisation (%)", 100.0),
            series: self.cells.iter().filter(|it| it.0.heap == heap).map(curve).collect(),
        }
    }
}
