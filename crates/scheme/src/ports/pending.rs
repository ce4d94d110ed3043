//! Output that is still in a buffer, where another thread can reach it.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// The bytes that a port has taken and not yet written. Whoever writes them holds the lock until
/// that is done, so they are written once and in order.
#[derive(Debug, Default)]
pub(super) struct Buffer {
    pub(super) bytes: Vec<u8>,
    /// Whether the host has ended the stream, so that later bytes are dropped.
    is_cut_off: bool,
}

impl Buffer {
    pub(super) fn write_to(&mut self, mut writer: impl Write) -> io::Result<()> {
        let written = match self.is_cut_off || self.bytes.is_empty() {
            true => Ok(()),
            false => writer.write_all(&self.bytes).and_then(|()| writer.flush()),
        };
        self.bytes.clear();
        written
    }
}

/// What a running program has printed, but still holds in its buffers. A host that is about to end
/// the process, as at Ctrl-C, can write that from any thread, whatever the program is doing.
///
/// It serves one run at a time, through [`Settings::pending`](crate::Settings::pending).
///
/// ```
/// use std::io::{empty, sink};
/// use gclab::Heap;
/// use gclab_scheme::{Host, PendingOutput, Program, Settings, Source};
///
/// let text = "(display 1) (reset-performance-information) (display 2)";
/// let program = Program::compile(Source::new("two.scm", text))?;
/// let pending = PendingOutput::default();
/// let interrupt = || {
///     let mut rescued = Vec::new();
///     pending.rescue(&mut rescued).unwrap();
///     assert_eq!(rescued, b"1");
/// };
/// let settings = Settings { pending: Some(&pending), reset: Some(&interrupt), ..Settings::default() };
/// let mut output = Vec::new();
/// let host = Host { input: &mut empty(), output: &mut output, errors: &mut sink(), settings };
/// program.run(&mut *Heap::builder().build()?.attach()?, host)?;
/// assert!(output.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct PendingOutput {
    standard_output: Arc<Mutex<Buffer>>,
    files: Mutex<Vec<OpenFile>>,
}

/// The references are weak, so that closing the port closes the file.
#[derive(Debug)]
struct OpenFile {
    file: Weak<File>,
    buffer: Weak<Mutex<Buffer>>,
}

impl PendingOutput {
    /// Writes what is pending for the program's files to them, and what is pending for its standard
    /// output to `output`. Whatever it prints to standard output afterwards is dropped.
    ///
    /// # Errors
    /// The first write that fails. The others are still made.
    pub fn rescue(&self, output: impl Write) -> io::Result<()> {
        let mut written = Ok(());
        for OpenFile { file, buffer } in &*self.files.lock() {
            if let Some((file, buffer)) = file.upgrade().zip(buffer.upgrade()) {
                written = written.and(buffer.lock().write_to(file));
            }
        }
        let mut buffer = self.standard_output.lock();
        written = written.and(buffer.write_to(output));
        buffer.is_cut_off = true;
        written
    }

    pub(super) fn buffer_for_standard_output(&self) -> Arc<Mutex<Buffer>> {
        Arc::clone(&self.standard_output)
    }

    pub(super) fn buffer_for(&self, file: &Arc<File>) -> Arc<Mutex<Buffer>> {
        let (buffer, mut files) = (Arc::default(), self.files.lock());
        files.retain(|open| open.file.strong_count() > 0);
        files.push(OpenFile { file: Arc::downgrade(file), buffer: Arc::downgrade(&buffer) });
        buffer
    }
}
