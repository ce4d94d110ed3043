//! `--report`, `--trace`, `--hlog` and `--heap-snapshot`.

use gclab::{Heap, HeapBuilder, WorldStop};
use gclab_report::{Format, Recording, WriteError};

use crate::failure::Failure;
use crate::output::Output;

const FORMATS: [Format; 4] = [Format::Report, Format::Trace, Format::Hlog, Format::HeapSnapshot];

pub(super) struct Exports {
    pub(super) recording: Recording,
    pub(super) use_stdout: bool,
    /// What to call each output in a message.
    names: Vec<(Format, String)>,
}

impl Exports {
    /// Takes the outputs in the order of [`FORMATS`]. With none, there is nothing to record.
    pub(super) fn new(outputs: [Option<Output>; FORMATS.len()]) -> Option<Exports> {
        let use_stdout = outputs.iter().flatten().any(|output| output.is_stdout);
        let (mut recording, mut names) = (Recording::default(), Vec::new());
        for (format, output) in FORMATS.into_iter().zip(outputs) {
            if let Some(Output { name, writer, .. }) = output {
                recording = recording.with(format, writer);
                names.push((format, name));
            }
        }
        (!names.is_empty()).then_some(Exports { recording, use_stdout, names })
    }

    pub(super) fn inspect(&self, heap: HeapBuilder) -> HeapBuilder {
        let recording = self.recording.clone();
        heap.inspector(move |world| recording.inspect(world))
    }

    pub(super) fn record(&self, stop: &WorldStop) -> Result<(), Failure> {
        self.recording.record(stop);
        self.recording.take_error().map_or(Ok(()), |error| Err(self.failure(error)))
    }

    /// Gives a warning for the user, which is usually empty.
    pub(super) fn finish(
        self,
        heap: &Heap,
        title: &str,
        failure: Option<&Failure>,
    ) -> Result<String, Failure> {
        let cut_short = failure.map(Failure::to_string);
        let finished = self.recording.finish(heap, title, cut_short.as_deref());
        finished.map_err(|error| self.failure(error))?;
        match self.name(Format::HeapSnapshot) {
            Some(name) if self.recording.census().is_none() && failure.is_none() => Ok(format!(
                "\nwarning: {name} holds no objects: a snapshot is taken after a collection, \
                     and there was none\n\n  tip: try a smaller --heap, or --stress 10000\n"
            )),
            _ => Ok(String::new()),
        }
    }

    fn name(&self, format: Format) -> Option<&str> {
        self.names.iter().find(|output| output.0 == format).map(|output| &*output.1)
    }

    fn failure(&self, error: WriteError) -> Failure {
        Failure::writing(self.name(error.format).expect("only outputs are written"), error.source)
    }
}
