//! The pauses and the stalls as an HdrHistogram interval log, written as the run goes.

use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use hdrhistogram::Histogram;
use hdrhistogram::serialization::interval_log::{
    IntervalLogWriterBuilder, IntervalLogWriterError, Tag,
};
use hdrhistogram::serialization::{V2DeflateSerializeError, V2DeflateSerializer};

use crate::recording::Sink;

/// A reset ends an interval early.
const INTERVAL: Duration = Duration::from_millis(100);
const SIGNIFICANT_FIGURES: u8 = 3;
/// A longer pause is logged as this.
const LONGEST: Duration = Duration::from_secs(3600);

pub(crate) struct Hlog {
    out: Sink,
    /// What goes before the next line: at first the log's header, and then nothing.
    header: IntervalLogWriterBuilder,
    serializer: V2DeflateSerializer,
    /// The open interval's start, and its pauses and stalls in nanoseconds.
    start: Duration,
    pauses: Histogram<u64>,
    stalls: Histogram<u64>,
}

impl Hlog {
    pub(crate) fn new(out: Sink) -> Hlog {
        let (mut header, now) = (IntervalLogWriterBuilder::new(), SystemTime::now());
        header.add_comment("[Histogram log format version 1.3]");
        header.add_comment("[gclab: pauses in nanoseconds; stalls have the tag stall]");
        header.with_start_time(now).with_base_time(now);
        let pauses = Histogram::new_with_bounds(1, LONGEST.as_nanos() as u64, SIGNIFICANT_FIGURES);
        let pauses = pauses.expect("the bounds are constants");
        let (serializer, stalls) = (V2DeflateSerializer::new(), pauses.clone());
        Hlog { out, header, serializer, start: Duration::ZERO, pauses, stalls }
    }

    pub(crate) fn stall(&mut self, start: Duration, length: Duration) -> io::Result<()> {
        self.advance_to(start)?;
        self.stalls.saturating_record(length.as_nanos() as u64);
        Ok(())
    }

    pub(crate) fn pause(&mut self, start: Duration, length: Duration) -> io::Result<()> {
        self.advance_to(start)?;
        self.pauses.saturating_record(length.as_nanos() as u64);
        Ok(())
    }

    pub(crate) fn reset(&mut self, at: Duration, why: &str) -> io::Result<()> {
        self.close_at(at)?;
        let (at, why) = (at.as_secs_f64(), why.escape_debug());
        self.header.add_comment(&format!("[Reset at {at:.3} ({why})]"));
        self.write(None)
    }

    pub(crate) fn finish(&mut self, end: Duration) -> io::Result<()> {
        self.close_at(end)?;
        self.out.flush()
    }

    /// Opens the interval that holds `time`. Those between get no line, since they had no delay.
    fn advance_to(&mut self, time: Duration) -> io::Result<()> {
        let passed = time.saturating_sub(self.start).as_nanos() / INTERVAL.as_nanos();
        if passed > 0 {
            self.write(Some(INTERVAL))?;
            self.start += INTERVAL * passed as u32;
        }
        Ok(())
    }

    fn close_at(&mut self, end: Duration) -> io::Result<()> {
        self.advance_to(end)?;
        self.write(Some(end.saturating_sub(self.start)))?;
        self.start = self.start.max(end);
        Ok(())
    }

    /// Writes any header and comments that are due, and then the open interval if it has a `length`.
    fn write(&mut self, length: Option<Duration>) -> io::Result<()> {
        let header = std::mem::take(&mut self.header);
        let mut log = header.begin_log_with(&mut self.out, &mut self.serializer)?;
        let Some(length) = length else { return Ok(()) };
        for (delays, tag) in [(&mut self.pauses, None), (&mut self.stalls, Tag::new("stall"))] {
            if !delays.is_empty() {
                log.write_histogram(delays, self.start, length, tag).map_err(io_error)?;
                delays.reset();
            }
        }
        Ok(())
    }
}

fn io_error(error: IntervalLogWriterError<V2DeflateSerializeError>) -> io::Error {
    match error {
        IntervalLogWriterError::IoError(cause) => cause,
        IntervalLogWriterError::SerializeError(cause) => io::Error::other(cause),
    }
}
