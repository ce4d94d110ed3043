//! What a running program can reach outside the heap.

use std::io::{self, Read, Write};

use gclab_workloads::Checksum;

use crate::PendingOutput;

/// The surroundings of one run of a [`Program`](crate::Program).
pub struct Host<'a> {
    /// Standard input. The program buffers it, and so may read further than it uses.
    pub input: &'a mut (dyn Read + Send),
    /// Standard output, which the program buffers.
    pub output: &'a mut (dyn Write + Send),
    /// Standard error.
    pub errors: &'a mut (dyn Write + Send),
    /// Everything else.
    pub settings: Settings<'a>,
}

/// The part of a [`Host`] that has defaults.
#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    /// What `command-line` gives after the program's name.
    pub arguments: &'a [String],
    /// What `run-size` gives in place of its argument.
    pub size: Option<u32>,
    /// What `run-seed` gives.
    pub seed: u64,
    /// Whether a person is watching, so that output is written at each line and before input.
    pub is_interactive: bool,
    /// What `reset-performance-information` calls in place of [`Heap::reset`](gclab::Heap::reset).
    pub reset: Option<&'a dyn Fn()>,
    /// Where the program buffers its output, if the host may have to write that out itself.
    pub pending: Option<&'a PendingOutput>,
}

/// A writer that sums up what passes through it.
///
/// ```
/// use std::io::{Write, sink};
/// use gclab_scheme::Digest;
///
/// let (mut one, mut other) = (Digest::new(sink()), Digest::new(sink()));
/// write!(one, "ab")?;
/// write!(other, "ba")?;
/// assert_ne!(u64::from(one.checksum), u64::from(other.checksum));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Digest<W> {
    /// Of the bytes so far.
    pub checksum: Checksum,
    writer: W,
}

impl<W: Write> Digest<W> {
    /// Passes bytes on to `writer`.
    pub fn new(writer: W) -> Digest<W> {
        Digest { checksum: Checksum::default(), writer }
    }
}

impl<W: Write> Write for Digest<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes)?;
        bytes[..written].iter().for_each(|&byte| self.checksum.fold(byte));
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
