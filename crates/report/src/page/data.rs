//! What the page's script is given. `report.js` declares the same shapes.

use gclab::timing::Slice;
use gclab::timing::human::time;
use serde::Serialize;

use crate::history::Run;
use crate::sample::{Sample, WAITING};

#[derive(Serialize)]
pub(super) struct Data {
    /// Tables refer to phases and counters by their places here.
    names: Vec<&'static str>,
    /// The phase that is drawn as idle time.
    waiting: &'static str,
    workers: usize,
    /// The number of the collection that is shown first.
    longest: Option<u64>,
    pauses: Vec<Table>,
}

/// A timed table of phases. Times are in nanoseconds.
#[derive(Serialize)]
struct Table {
    id: u64,
    caption: String,
    length: u64,
    /// Where its mark is in the chart of pauses.
    mark: (i32, i32),
    rows: Vec<Row>,
}

/// A phase's name, depth, bars and summed counters, as an array so that the page stays small.
#[derive(Serialize)]
struct Row(usize, usize, Vec<Bar>, Vec<(usize, u64)>);

/// A worker, or -1 for a serial time; a start; and a length.
#[derive(Serialize)]
struct Bar(isize, u64, u64);

impl Data {
    /// `marks` has the place of each of the run's samples in the chart.
    pub(super) fn new(run: &Run, marks: &[(i32, i32)]) -> Data {
        let mut data = Data {
            names: Vec::new(),
            waiting: WAITING,
            workers: run.heap.workers(),
            longest: run.history.longest.as_ref().map(|stop| stop.sample.id),
            pauses: Vec::new(),
        };
        for (sample, &mark) in run.samples.iter().zip(marks) {
            let phases = sample.slices.chunk_by(|a, b| a.phase == b.phase);
            let rows = phases.map(|slices| data.row(slices)).collect();
            let length = sample.pause.as_nanos() as u64;
            data.pauses.push(Table { id: sample.id, caption: caption(sample), length, mark, rows });
        }
        data
    }

    fn row(&mut self, slices: &[Slice]) -> Row {
        let mut counters: Vec<(usize, u64)> = Vec::new();
        for &(name, count) in slices.iter().flat_map(|slice| &slice.counters) {
            let name = self.name(name);
            match counters.iter_mut().find(|counter| counter.0 == name) {
                Some((_, sum)) => *sum += count,
                None => counters.push((name, count)),
            }
        }
        let bar = |slice: &Slice| {
            let [start, length] = [slice.start, slice.length].map(|time| time.as_nanos() as u64);
            Bar(slice.worker.map_or(-1, |worker| worker as isize), start, length)
        };
        Row(self.name(slices[0].name), slices[0].depth, slices.iter().map(bar).collect(), counters)
    }

    fn name(&mut self, name: &'static str) -> usize {
        self.names.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        })
    }
}

fn caption(sample: &Sample) -> String {
    let Sample { id, kind, cause, before, after, .. } = sample;
    let (pause, at) = (time(sample.pause), time(sample.at));
    format!("GC({id}) {kind} ({cause}): {pause}, at {at}, {before} → {after}")
}
