//! Watching a heap, and feeding each format that was asked for.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use gclab::{Heap, HeapBuilder, Snapshot, Stall, StoppedWorld, WorldStop};
use parking_lot::Mutex;
use thiserror::Error;

use crate::history::{History, Run};
use crate::hlog::Hlog;
use crate::peak::Peak;
use crate::trace::Trace;
use crate::{Census, Finding, findings, page};

pub(crate) type Sink = BufWriter<Box<dyn Write + Send>>;

/// What a [`Recording`] can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One page of HTML that loads nothing: findings, charts, and a lane for each worker.
    Report,
    /// Chrome trace events, for Perfetto.
    Trace,
    /// An HdrHistogram interval log of the pauses, and under the tag `stall` of the stalls, in nanoseconds.
    Hlog,
    /// A [`HeapSnapshot`](crate::HeapSnapshot) from near the peak of the live data, or from when
    /// the heap ran out of memory. It is empty if there was no collection.
    HeapSnapshot,
}

/// One of a recording's outputs could not be written. The others go on.
#[derive(Debug, Error)]
#[error("cannot write the {format:?} output")]
pub struct WriteError {
    /// Which output.
    pub format: Format,
    /// What its writer said.
    pub source: io::Error,
}

/// A record of one heap's whole run, which no reset clears. Clones share it. See the
/// [crate's example](crate).
///
/// For the report and the heap snapshot, it walks the heap now and then while the world is
/// stopped. That lengthens the run, but is in no pause figure.
#[derive(Clone, Default)]
#[must_use]
pub struct Recording(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    report: Option<(Sink, History)>,
    trace: Option<Trace>,
    hlog: Option<Hlog>,
    heap_snapshot: Option<Sink>,
    peak: Peak,
    /// The first that has not been taken.
    error: Option<WriteError>,
}

impl Recording {
    /// Has `format` written to `out`, in place of any earlier writer. There is no need to buffer it.
    pub fn with(self, format: Format, out: impl Write + Send + 'static) -> Recording {
        let out: Sink = BufWriter::with_capacity(64 << 10, Box::new(out));
        let mut state = self.0.lock();
        match format {
            Format::Report => state.report = Some((out, History::default())),
            Format::Trace => state.trace = Some(Trace::new(out)),
            Format::Hlog => state.hlog = Some(Hlog::new(out)),
            Format::HeapSnapshot => state.heap_snapshot = Some(out),
        }
        state.peak.wants_snapshot = state.heap_snapshot.is_some();
        state.peak.wants_census = state.peak.wants_snapshot || state.report.is_some();
        drop(state);
        self
    }

    /// Has the heap that `builder` builds call [`inspect`](Self::inspect), [`record`](Self::record)
    /// and [`record_stall`](Self::record_stall).
    pub fn watch(&self, builder: HeapBuilder) -> HeapBuilder {
        let [inspector, listener, stalls] = [(); 3].map(|()| self.clone());
        builder
            .inspector(move |world| inspector.inspect(world))
            .on_stop(move |_, stop| listener.record(stop))
            .on_stall(move |_, stall| stalls.record_stall(stall))
    }

    /// Looks at the live objects, if they may be at a new peak or the heap is out of memory.
    pub fn inspect(&self, world: &StoppedWorld) {
        self.0.lock().peak.inspect(world);
    }

    /// Records a stop of the world.
    pub fn record(&self, stop: &WorldStop) {
        let State { report, trace, hlog, error, .. } = &mut *self.0.lock();
        if let Some(first) = stop.collections.first() {
            let length = stop.collections.iter().map(|collection| collection.pause).sum();
            feed(hlog, Format::Hlog, error, |hlog| hlog.pause(first.at, length));
        }
        if trace.is_some() || report.is_some() {
            let tables: Vec<_> =
                stop.collections.iter().map(|it| it.phases.slices(it.pause)).collect();
            feed(trace, Format::Trace, error, |trace| trace.stop(stop, &tables));
            if let Some((_, history)) = report {
                history.record(stop, tables);
            }
        }
    }

    /// Records a stall.
    pub fn record_stall(&self, stall: &Stall) {
        let State { report, trace, hlog, error, .. } = &mut *self.0.lock();
        feed(hlog, Format::Hlog, error, |hlog| hlog.stall(stall.at, stall.length));
        feed(trace, Format::Trace, error, |trace| trace.stall(stall));
        if let Some((_, history)) = report {
            history.record_stall(stall);
        }
    }

    /// Marks the reset that closed the window `ended`, as [`Heap::snapshot_and_reset`] gives it.
    pub fn mark_reset(&self, ended: &Snapshot, why: &str) {
        let State { report, trace, hlog, error, .. } = &mut *self.0.lock();
        let at = ended.window.start + ended.window.length;
        feed(trace, Format::Trace, error, |trace| trace.reset(at, why));
        feed(hlog, Format::Hlog, error, |hlog| hlog.reset(at, why));
        if let Some((_, history)) = report {
            history.resets.push(history.own_time(at));
        }
    }

    /// The largest census so far, or that from when the heap ran out of memory. There is none
    /// before the first collection, nor without [`Format::Report`] or [`Format::HeapSnapshot`].
    pub fn census(&self) -> Option<Census> {
        self.0.lock().peak.capture.as_ref().map(|capture| capture.census.clone())
    }

    /// Why an output has stopped, for a caller that would rather know before the end.
    pub fn take_error(&self) -> Option<WriteError> {
        self.0.lock().error.take()
    }

    /// Writes all that is left, and records nothing more. `title` says what ran, and `cut_short` why
    /// it ended early, if it did. Gives the report's findings, or none if there is no report.
    pub fn finish(
        &self,
        heap: &Heap,
        title: &str,
        cut_short: Option<&str>,
    ) -> Result<Vec<Finding>, WriteError> {
        let State { report, trace, hlog, heap_snapshot, peak, error } = &mut *self.0.lock();
        let window = heap.snapshot().window;
        let end = window.start + window.length;
        let mut found = Vec::new();
        feed(&mut trace.take(), Format::Trace, error, |trace| trace.finish(title));
        feed(&mut hlog.take(), Format::Hlog, error, |hlog| hlog.finish(end));
        feed(&mut report.take(), Format::Report, error, |(out, history)| {
            history.place_stalls_before(end);
            let run = Run::new(heap, history, peak.capture.as_ref(), end);
            found = findings::of(&run);
            page::write(&run, &found, title, cut_short, out)
        });
        let snapshot = peak.snapshot.take().unwrap_or_default();
        feed(&mut heap_snapshot.take(), Format::HeapSnapshot, error, |out| snapshot.write(out));
        peak.wants_census = false;
        error.take().map_or(Ok(found), Err)
    }
}

/// Writes to an output if it is open, and closes it if that fails.
fn feed<T>(
    output: &mut Option<T>,
    format: Format,
    first_error: &mut Option<WriteError>,
    write: impl FnOnce(&mut T) -> io::Result<()>,
) {
    if let Some(Err(source)) = output.as_mut().map(write) {
        *output = None;
        first_error.get_or_insert(WriteError { format, source });
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").finish_non_exhaustive()
    }
}
