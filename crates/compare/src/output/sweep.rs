//! The studies of one workload that differ in one parameter, side by side.

use super::curves::{CPU, DELAY, Measure, WALL};
use super::printable;
use super::sheet::{BLANK, absence, estimate, label};
use crate::{Cell, Comparison, Experiment, HeapSize, Study, Summary};

pub(super) struct Sweep<'a> {
    experiment: &'a Experiment,
    /// The parameter.
    pub(super) key: &'a str,
    /// One for each value. There is at least one.
    studies: &'a [Study],
    /// The cells of each study.
    summaries: Vec<Vec<(&'a Cell, Option<Summary>)>>,
}

/// A sweep as text, with a column for each value.
pub(super) struct SweepSheet {
    pub(super) title: String,
    pub(super) key: String,
    pub(super) values: Vec<String>,
    /// What each group of rows measures, and its rows.
    pub(super) groups: Vec<(String, Vec<Row>)>,
}

/// A variant's label, and a cell for each value.
type Row = (String, Vec<String>);

/// A cell's text, and the figure that ranks it if it has one.
type Ranked = (String, Option<f64>);

impl<'a> Sweep<'a> {
    /// Splits the studies into runs of neighbours, each with the sweep that it is, if any.
    pub(super) fn split(
        Comparison { experiment, studies, .. }: &'a Comparison,
    ) -> impl Iterator<Item = (&'a [Study], Option<Sweep<'a>>)> {
        let are_together = |a: &Study, b: &Study| {
            a.target.name == b.target.name && a.target.swept == b.target.swept
        };
        studies.chunk_by(are_together).map(move |studies| {
            let sweep = studies[0].target.swept.as_deref().map(|key| {
                let summaries = studies.iter().map(Study::summaries).collect();
                Sweep { experiment, key, studies, summaries }
            });
            (studies, sweep)
        })
    }

    pub(super) fn workload(&self) -> &str {
        &self.studies[0].target.name
    }

    pub(super) fn values(&self) -> impl Iterator<Item = String> {
        let params = self.studies.iter().map(|study| study.target.swept_param());
        params.map(|param| printable(param.map_or(BLANK, |(_, value)| value)))
    }

    /// The experiment's heaps, each once. A multiple is another size for each value.
    pub(super) fn heaps(&self) -> Vec<HeapSize> {
        let heaps = &self.experiment.heaps;
        let is_first = |&(index, heap): &(usize, &HeapSize)| !heaps[..index].contains(heap);
        heaps.iter().enumerate().filter(is_first).map(|(_, &heap)| heap).collect()
    }

    pub(super) fn heap_name(heap: HeapSize) -> String {
        match heap {
            HeapSize::Multiple(times) => format!("{times}× the baseline"),
            HeapSize::Fixed(size) => size.to_string(),
        }
    }

    /// Each variant's label, and for each value its figures in `heap` or else why there are none.
    pub(super) fn rows(
        &self,
        heap: HeapSize,
    ) -> impl Iterator<Item = (String, Vec<Result<&Summary, String>>)> {
        (0..self.experiment.variants.len()).map(move |variant| {
            let cells = self.studies.iter().zip(&self.summaries).map(|(study, cells)| {
                let size = heap.resolve(study.baseline);
                let found =
                    cells.iter().find(|it| it.0.variant == variant && Some(it.0.heap) == size);
                let (cell, summary) = found.ok_or(BLANK)?;
                summary.as_ref().ok_or_else(|| absence(cell))
            });
            (label(self.experiment, variant), cells.collect())
        })
    }

    pub(super) fn sheet(&self) -> SweepSheet {
        let mut groups = Vec::new();
        if self.studies.iter().flat_map(|study| &study.minima).any(Option::is_some) {
            groups.push(("Minimum heap".to_owned(), self.minima()));
        }
        for heap in self.heaps() {
            for measure in [WALL, CPU, DELAY] {
                let heading = format!("{} in {}", measure.0, Sweep::heap_name(heap));
                groups.push((heading, self.figures(heap, measure)));
            }
        }
        let mut common = self.studies[0].target.clone();
        common.params.remove(self.key);
        SweepSheet {
            title: printable(&format!("{common} across {}", self.key)),
            key: printable(self.key),
            values: self.values().collect(),
            groups,
        }
    }

    fn minima(&self) -> Vec<Row> {
        let row = |variant| {
            let cell = |study: &Study| match study.minimum_heap(variant) {
                Some(heap) => (heap.to_string(), Some(heap.bytes() as f64)),
                None => (BLANK.to_owned(), None),
            };
            (label(self.experiment, variant), self.studies.iter().map(cell).collect())
        };
        mark_least((0..self.experiment.variants.len()).map(row).collect())
    }

    fn figures(&self, heap: HeapSize, (_, measure): Measure) -> Vec<Row> {
        let cell = |cell: Result<&Summary, String>| match cell.map(measure) {
            Ok(figure) => (estimate(figure), Some(figure.mean)),
            Err(absence) => (absence, None),
        };
        let rows = self.rows(heap);
        mark_least(
            rows.map(|(label, cells)| (label, cells.into_iter().map(cell).collect())).collect(),
        )
    }
}

/// Puts a star before the least figure of each column.
fn mark_least(rows: Vec<(String, Vec<Ranked>)>) -> Vec<Row> {
    let least = |column: usize| rows.iter().filter_map(|row| row.1[column].1).reduce(f64::min);
    let text = |(column, (text, figure)): (usize, &Ranked)| match figure {
        Some(_) if *figure == least(column) => format!("* {text}"),
        _ => text.clone(),
    };
    let row = |(label, cells): &(String, Vec<Ranked>)| {
        (label.clone(), cells.iter().enumerate().map(text).collect())
    };
    rows.iter().map(row).collect()
}
