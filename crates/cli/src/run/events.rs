//! `--events`: a row of CSV for each collection, stall and reset, written as the run goes.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::time::Duration;

use gclab::{ByteSize, Collection, Stall};
use serde::Serialize;

use super::window::{Measured, Reset};
use crate::failure::Failure;
use crate::output::Output;
use crate::units::millis;

/// The fields of [`Row`], so that a file with no rows has a header too.
const COLUMNS: [&str; 13] = [
    "time_ms",
    "kind",
    "cause",
    "pause_ms",
    "before_bytes",
    "after_bytes",
    "survived_bytes",
    "promoted_bytes",
    "capacity_bytes",
    "id",
    "window",
    "promoted_is_estimate",
    "thread",
];

#[derive(Default, Serialize)]
struct Row<'a> {
    time_ms: f64,
    kind: &'static str,
    cause: &'static str,
    pause_ms: Option<f64>,
    before_bytes: Option<ByteSize>,
    after_bytes: Option<ByteSize>,
    survived_bytes: Option<ByteSize>,
    promoted_bytes: Option<ByteSize>,
    capacity_bytes: Option<ByteSize>,
    id: Option<u64>,
    window: u64,
    promoted_is_estimate: Option<bool>,
    thread: Option<&'a str>,
}

struct PendingReset {
    at: Duration,
    why: Reset,
    collections_before: u64,
}

pub(super) struct Events {
    name: String,
    csv: csv::Writer<Box<dyn Write + Send>>,
    collections_written: u64,
    resets_written: u64,
    /// A collection is in the heap's figures a moment before it is announced. A reset that comes
    /// in that moment waits here, so that each row is in the window that counted it.
    pending: VecDeque<PendingReset>,
}

impl Events {
    pub(super) fn new(Output { name, writer, .. }: Output) -> Result<Events, Failure> {
        let csv = csv::WriterBuilder::new().has_headers(false).from_writer(writer);
        let pending = VecDeque::new();
        let mut events = Events { name, csv, collections_written: 0, resets_written: 0, pending };
        events.write(COLUMNS)?;
        events.flush()?;
        Ok(events)
    }

    pub(super) fn collection(&mut self, collection: &Collection) -> Result<(), Failure> {
        self.write(Row {
            time_ms: millis(collection.at),
            kind: collection.kind(),
            cause: collection.cause,
            pause_ms: Some(millis(collection.pause)),
            before_bytes: Some(collection.before),
            after_bytes: Some(collection.after),
            survived_bytes: Some(collection.survived),
            promoted_bytes: Some(collection.promoted),
            capacity_bytes: Some(collection.capacity),
            id: Some(collection.id),
            window: self.resets_written,
            promoted_is_estimate: Some(collection.promoted_is_estimate),
            thread: None,
        })?;
        self.collections_written += 1;
        self.write_due_resets()
    }

    pub(super) fn stall(&mut self, stall: &Stall) -> Result<(), Failure> {
        self.write(Row {
            time_ms: millis(stall.at),
            kind: "Stall",
            cause: stall.cause.name(),
            thread: Some(stall.thread.name().unwrap_or("unnamed")),
            pause_ms: Some(millis(stall.length)),
            window: self.resets_written,
            ..Row::default()
        })
    }

    pub(super) fn reset(&mut self, ended: &Measured, why: Reset) -> Result<(), Failure> {
        let window = ended.snapshot.window;
        let (at, collections_before) = (window.start + window.length, ended.collections_so_far);
        self.pending.push_back(PendingReset { at, why, collections_before });
        self.write_due_resets()
    }

    pub(super) fn flush(&mut self) -> Result<(), Failure> {
        self.csv.flush().map_err(|cause| Failure::writing(&self.name, cause))
    }

    fn write_due_resets(&mut self) -> Result<(), Failure> {
        let written = self.collections_written;
        while let Some(reset) = self.pending.pop_front_if(|it| it.collections_before <= written) {
            self.resets_written += 1;
            self.write(Row {
                time_ms: millis(reset.at),
                kind: "Reset",
                cause: reset.why.name(),
                window: self.resets_written,
                ..Row::default()
            })?;
        }
        Ok(())
    }

    fn write(&mut self, row: impl Serialize) -> Result<(), Failure> {
        self.csv.serialize(row).map_err(|error| {
            // The crate's own conversion hides the kind, which tells a closed pipe from a fault.
            let kind = match error.kind() {
                csv::ErrorKind::Io(cause) => cause.kind(),
                _ => io::ErrorKind::Other,
            };
            Failure::writing(&self.name, io::Error::new(kind, error))
        })
    }
}
