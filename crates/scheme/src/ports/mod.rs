//! Ports. Those in memory are wholly on the heap; the others refer to a table of open streams.

mod pending;
mod stream;

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::Arc;

use gclab::{Feature, FinalizationQueue, Gc, Mutator, Nil, OutOfMemory, Root};
use gclab_os::Resource;

pub use self::pending::PendingOutput;
use self::stream::{Sink, Source};
use crate::Settings;
use crate::data::{Bytevector, MAX_LENGTH, Port, PortFields};
use crate::syntax::Input;
use crate::vm::{ErrorKind, Fault, Outcome};

/// The standard streams' numbers, which are also those of the current ports.
pub(crate) const INPUT: usize = 0;
pub(crate) const OUTPUT: usize = 1;
const ERRORS: usize = 2;
/// The stream of a port in memory.
const NO_STREAM: u32 = u32::MAX;
/// Each open file holds a buffer, so lost ones are looked for from this many on, even if the system
/// allows more.
const MANY_FILES: usize = 1024;

enum Stream<'a> {
    Closed,
    Source(Source<'a>),
    Sink(Sink<'a>),
}

pub(crate) struct Ports<'a> {
    pub(crate) current: Vec<Root<Port>>,
    /// Room for text on its way to a port.
    pub(crate) scratch: String,
    streams: Vec<Stream<'a>>,
    /// The numbers of those that are closed.
    closed: Vec<usize>,
    /// How many must be open before lost ones are looked for.
    too_many: usize,
    /// The file ports that the program has lost, if the collector can tell.
    lost: Option<FinalizationQueue<Port>>,
    is_interactive: bool,
    pending: Option<&'a PendingOutput>,
}

fn stream_port(
    m: &mut Mutator,
    stream: usize,
    is_input: bool,
    is_binary: bool,
) -> Result<Root<Port>, OutOfMemory> {
    Ok(Port::new(m, Nil, 0, stream as u32, is_input, is_binary, true, false)?.root())
}

/// A port that reads `bytes`, or writes over them.
pub(crate) fn memory_port(
    m: &mut Mutator,
    bytes: &[u8],
    is_input: bool,
    is_binary: bool,
) -> Result<Root<Port>, OutOfMemory> {
    let buffer = Bytevector::from_slice(m, bytes)?.root();
    Ok(Port::new(m, &buffer, 0, NO_STREAM, is_input, is_binary, true, false)?.root())
}

fn file_error(action: &str, cause: &io::Error) -> Fault {
    Fault::of_kind(ErrorKind::File, format!("cannot {action}: {cause}"), None)
}

impl<'a> Ports<'a> {
    pub(crate) fn new(
        m: &mut Mutator,
        input: &'a mut (dyn Read + Send),
        output: &'a mut (dyn Write + Send),
        errors: &'a mut (dyn Write + Send),
        &Settings { is_interactive, pending, .. }: &Settings<'a>,
    ) -> Result<Ports<'a>, OutOfMemory> {
        let output_buffer = pending.map(PendingOutput::buffer_for_standard_output);
        let current = [INPUT, OUTPUT, ERRORS]
            .into_iter()
            .map(|stream| stream_port(m, stream, stream == INPUT, false));
        Ok(Ports {
            current: current.collect::<Result<_, _>>()?,
            scratch: String::new(),
            streams: vec![
                Stream::Source(Source::new(input, true)),
                Stream::Sink(Sink::new(output, output_buffer.unwrap_or_default())),
                Stream::Sink(Sink::new(errors, Arc::default())),
            ],
            closed: Vec::new(),
            too_many: MANY_FILES,
            lost: m
                .heap()
                .collector()
                .supports(Feature::WeakReferences)
                .then(|| FinalizationQueue::new(m.heap())),
            is_interactive,
            pending,
        })
    }

    pub(crate) fn open_file(
        &mut self,
        m: &mut Mutator,
        path: &str,
        is_input: bool,
        is_binary: bool,
    ) -> Outcome<Root<Port>> {
        self.close_lost(m)?;
        if self.open_count() >= self.too_many {
            self.find_lost(m)?;
        }
        let pending = self.pending;
        let open = || match is_input {
            true => File::open(path).map(|file| Stream::Source(Source::new(file, !is_binary))),
            false => File::create(path).map(Arc::new).map(|file| {
                let buffer = pending.map(|pending| pending.buffer_for(&file));
                Stream::Sink(Sink::new(file, buffer.unwrap_or_default()))
            }),
        };
        let mut stream = m.blocking(open);
        if stream.as_ref().err().and_then(Resource::lacking_for) == Some(Resource::OpenFiles) {
            self.find_lost(m)?;
            stream = m.blocking(open);
        }
        let stream = stream.map_err(|cause| file_error(&format!("open {path}"), &cause))?;
        let number = self.closed.pop().unwrap_or(self.streams.len());
        self.streams.resize_with(self.streams.len().max(number + 1), || Stream::Closed);
        self.streams[number] = stream;
        let port = stream_port(m, number, is_input, is_binary)?;
        self.lost.iter().for_each(|queue| queue.register(port.get(m)));
        Ok(port)
    }

    fn open_count(&self) -> usize {
        self.streams.len() - self.closed.len()
    }

    /// Collects, and closes the files that the program has lost.
    fn find_lost(&mut self, m: &mut Mutator) -> Outcome<()> {
        m.collect();
        self.close_lost(m)?;
        self.too_many = MANY_FILES.max(2 * self.open_count());
        Ok(())
    }

    fn close_lost(&mut self, m: &mut Mutator) -> Outcome<()> {
        while let Some(port) = self.lost.as_ref().and_then(|queue| queue.pop(m)).map(Gc::root) {
            self.close(m, &port)?;
        }
        Ok(())
    }

    pub(crate) fn close(&mut self, m: &mut Mutator, port: &Root<Port>) -> Outcome<()> {
        let (was_open, number) = (port.get(m).is_open(), port.get(m).stream() as usize);
        port.get(m).set_is_open(false);
        let flushed = if was_open { self.flush(m, number) } else { Ok(()) };
        if let Some(stream) = self.streams.get_mut(number).filter(|_| was_open && number > ERRORS) {
            *stream = Stream::Closed;
            self.closed.push(number);
        }
        flushed
    }

    /// Writes out what every stream holds, even if one fails.
    pub(crate) fn close_all(&mut self, m: &mut Mutator) -> Outcome<()> {
        let results: Vec<_> = (0..self.streams.len()).map(|number| self.flush(m, number)).collect();
        results.into_iter().collect()
    }

    pub(crate) fn flush(&mut self, m: &mut Mutator, number: usize) -> Outcome<()> {
        let Some(Stream::Sink(sink)) = self.streams.get_mut(number) else { return Ok(()) };
        sink.flush(m).map_err(|cause| {
            if number <= ERRORS { Fault::output(cause) } else { file_error("write", &cause) }
        })
    }

    pub(crate) fn write_to_errors(&mut self, m: &mut Mutator, bytes: &[u8]) -> Outcome<()> {
        self.write_to_stream(m, ERRORS, bytes)
    }

    fn write_to_stream(&mut self, m: &mut Mutator, number: usize, bytes: &[u8]) -> Outcome<()> {
        if number == ERRORS {
            self.flush(m, OUTPUT)?;
        }
        let Stream::Sink(sink) = &mut self.streams[number] else {
            unreachable!("the port is open for output")
        };
        let is_due = sink.add(bytes)
            || number == ERRORS
            || number == OUTPUT && self.is_interactive && bytes.contains(&b'\n');
        if is_due { self.flush(m, number) } else { Ok(()) }
    }

    /// Writes to a port that is open for output.
    pub(crate) fn write(
        &mut self,
        m: &mut Mutator,
        port: &Root<Port>,
        bytes: &[u8],
    ) -> Outcome<()> {
        let start = port.get(m).position() as usize;
        let Some(mut buffer) = port.get(m).buffer() else {
            let number = port.get(m).stream() as usize;
            return self.write_to_stream(m, number, bytes);
        };
        let end = start + bytes.len();
        if end > MAX_LENGTH {
            return Err(Fault::error(format!("a port holds at most {MAX_LENGTH} bytes")));
        }
        if end > buffer.len() {
            buffer = Bytevector::new(m, end.max(2 * start).max(32), 0u8)?;
            let port = port.get(buffer.mutator());
            port.buffer().into_iter().for_each(|old| buffer.copy_from(0, old, 0..start));
            port.set_buffer(buffer);
        }
        bytes.iter().zip(start..).for_each(|(&byte, index)| buffer.set(index, byte));
        port.get(buffer.mutator()).set_position(end as u32);
        Ok(())
    }

    /// Lets `work` read from a port that is open for input.
    #[inline]
    pub(crate) fn read<T>(
        &mut self,
        m: &mut Mutator,
        port: &Root<Port>,
        work: impl FnOnce(&mut PortInput) -> T,
    ) -> Outcome<T> {
        if let Some(bytes) = port.get(m).buffer() {
            return Ok(work(&mut PortInput::Memory(port.get(m), bytes)));
        }
        let number = port.get(m).stream() as usize;
        if number == INPUT && self.is_interactive {
            self.flush(m, OUTPUT)?;
        }
        let Stream::Source(source) = &mut self.streams[number] else {
            unreachable!("the port is open for input")
        };
        let result = work(&mut PortInput::Stream(m, source));
        source.take_error().map_or(Ok(result), |cause| Err(file_error("read", &cause)))
    }

    /// Whether reading is sure not to wait for a person or another program.
    pub(crate) fn is_ready(&self, port: Gc<Port>) -> bool {
        port.stream() as usize != INPUT
            || matches!(&self.streams[INPUT], Stream::Source(source) if source.is_ready())
    }
}

pub(crate) enum PortInput<'m, 'a> {
    Memory(Gc<'m, Port>, Gc<'m, Bytevector>),
    Stream(&'m mut Mutator, &'m mut Source<'a>),
}

impl Input for PortInput<'_, '_> {
    #[inline]
    fn byte(&mut self, ahead: usize) -> Option<u8> {
        match self {
            PortInput::Memory(port, bytes) => bytes.try_get(port.position() as usize + ahead),
            PortInput::Stream(m, source) => source.byte(m, ahead),
        }
    }

    #[inline]
    fn skip(&mut self, bytes: usize) {
        match self {
            PortInput::Memory(port, _) => port.set_position(port.position() + bytes as u32),
            PortInput::Stream(_, source) => source.skip(bytes),
        }
    }
}
