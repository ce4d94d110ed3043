//! How compiling or running a program fails.

use std::{fmt, io};

use thiserror::Error;

use crate::source::{Location, Position};

/// Why a program could not be compiled, or did not run to its end.
#[derive(Debug, Error)]
pub enum Error {
    /// A fault in the program: bad syntax, an exception that nothing handled, or endless recursion.
    #[error("{0}")]
    Program(Box<Diagnostic>),
    /// The heap is full. [`Heap::last_shortage`](gclab::Heap::last_shortage) has the figures.
    #[error("{0}")]
    OutOfMemory(Box<Diagnostic>),
    /// Standard output or standard error could not be written.
    #[error("cannot write the program's output: {0}")]
    Output(io::Error),
}

/// What went wrong and where. It displays as the message, the place and the line of source.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// What went wrong.
    pub message: String,
    /// The expression of the program that was at fault.
    pub location: Option<Location>,
    /// The innermost named procedure around it.
    pub procedure: Option<String>,
}

impl Diagnostic {
    /// The lines that follow the message, each after a line break.
    pub fn place(&self) -> String {
        let Some(location) = &self.location else { return String::new() };
        let procedure = self.procedure.as_ref().map(|name| format!(", in {name}"));
        format!("\n  at {location}{}\n{}", procedure.unwrap_or_default(), location.excerpt())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.message, self.place())
    }
}

/// A fault in a program's text.
#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub(crate) message: String,
    pub(crate) position: Position,
}

impl SyntaxError {
    pub(crate) fn at<T>(position: Position, message: impl Into<String>) -> Result<T, SyntaxError> {
        Err(SyntaxError { message: message.into(), position })
    }
}
