//! Buffered streams. They wait for the system inside [`Mutator::blocking`], so that other threads
//! can collect meanwhile.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;

use gclab::Mutator;
use parking_lot::Mutex;

use super::pending::Buffer;

const BUFFER_BYTES: usize = 16 << 10;

pub(crate) struct Source<'a> {
    reader: Box<dyn Read + Send + 'a>,
    buffer: Vec<u8>,
    /// How much of the buffer has been taken.
    taken: usize,
    /// Whether it is text, none of which has been read, and so may start with a byte-order mark.
    may_have_mark: bool,
    has_ended: bool,
    /// Why it ended, if that was not the end of the data.
    error: Option<io::Error>,
}

impl<'a> Source<'a> {
    pub(super) fn new(reader: impl Read + Send + 'a, is_text: bool) -> Source<'a> {
        Source {
            reader: Box::new(reader),
            buffer: Vec::new(),
            taken: 0,
            may_have_mark: is_text,
            has_ended: false,
            error: None,
        }
    }

    #[inline]
    pub(super) fn byte(&mut self, m: &mut Mutator, ahead: usize) -> Option<u8> {
        while self.taken + ahead >= self.buffer.len() && !self.has_ended {
            self.refill(m);
        }
        self.buffer.get(self.taken + ahead).copied()
    }

    #[cold]
    fn refill(&mut self, m: &mut Mutator) {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        let mut more = [0; BUFFER_BYTES];
        match m.blocking(|| self.reader.read(&mut more)) {
            Ok(0) => self.has_ended = true,
            Ok(len) => {
                let text = more[..len].strip_prefix("\u{feff}".as_bytes());
                let may_have_mark = std::mem::take(&mut self.may_have_mark);
                self.buffer
                    .extend_from_slice(text.filter(|_| may_have_mark).unwrap_or(&more[..len]));
            }
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => (self.has_ended, self.error) = (true, Some(cause)),
        }
    }

    pub(super) fn skip(&mut self, bytes: usize) {
        self.taken += bytes;
    }

    pub(super) fn is_ready(&self) -> bool {
        self.has_ended || self.taken < self.buffer.len()
    }

    pub(super) fn take_error(&mut self) -> Option<io::Error> {
        self.error.take()
    }
}

pub(super) struct Sink<'a> {
    writer: Box<dyn Write + Send + 'a>,
    buffer: Arc<Mutex<Buffer>>,
}

impl<'a> Sink<'a> {
    pub(super) fn new(writer: impl Write + Send + 'a, buffer: Arc<Mutex<Buffer>>) -> Sink<'a> {
        Sink { writer: Box::new(writer), buffer }
    }

    /// Tells whether the buffer is now full.
    pub(super) fn add(&mut self, bytes: &[u8]) -> bool {
        let held = &mut self.buffer.lock().bytes;
        held.extend_from_slice(bytes);
        held.len() >= BUFFER_BYTES
    }

    pub(super) fn flush(&mut self, m: &mut Mutator) -> io::Result<()> {
        if self.buffer.lock().bytes.is_empty() {
            return Ok(());
        }
        // The lock is free again before the mutator waits for a collection to end.
        m.blocking(|| self.buffer.lock().write_to(&mut self.writer))
    }
}
