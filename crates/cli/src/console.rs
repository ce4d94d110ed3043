//! Standard output and standard error, without the panic of `println!` on a closed pipe.

use std::io::{self, Write};

use crate::failure::Failure;

/// Writes to standard output.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    write(io::stdout().lock(), "standard output", text)
}

/// Writes to standard error, in one piece.
pub(crate) fn eprint(text: &str) -> Result<(), Failure> {
    write(io::stderr().lock(), "standard error", text)
}

fn write(mut stream: impl Write, name: &str, text: &str) -> Result<(), Failure> {
    let written = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
    written.map_err(|cause| Failure::writing(name, cause))
}
