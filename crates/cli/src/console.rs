//! Standard output and standard error, without the panic of `println!` on a closed pipe.

use std::io::{self, Write};

use crate::failure::Failure;

/// Writes to standard output.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    write(io::stdout(), "standard output", text.as_bytes())
}

/// Writes to standard error, in one piece.
pub(crate) fn eprint(text: &str) -> Result<(), Failure> {
    eprint_bytes(text.as_bytes())
}

/// The same for text that is already encoded.
pub(crate) fn eprint_bytes(text: &[u8]) -> Result<(), Failure> {
    write(io::stderr(), "standard error", text)
}

fn write(mut stream: impl Write, name: &str, text: &[u8]) -> Result<(), Failure> {
    // Even an empty write would wait for another thread that is blocked on the stream.
    if text.is_empty() {
        return Ok(());
    }
    let written = stream.write_all(text).and_then(|()| stream.flush());
    written.map_err(|cause| Failure::writing(name, cause))
}
