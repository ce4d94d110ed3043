//! Every way that a command can end early, and how each is told to the user.

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use gclab::{BuildError, Shortage};
use thiserror::Error;

use crate::console;

/// The exit status for wrong usage.
pub(crate) const USAGE: u8 = 2;

/// Why a command ended early. It displays as the cause.
#[derive(Debug, Error)]
pub(crate) enum Failure {
    #[error("{problem}")]
    Usage { problem: String, tip: String },
    #[error("cannot write to {name}: {cause}")]
    Write { name: String, cause: io::Error },
    #[error("cannot {action}: {cause}")]
    System { action: String, cause: io::Error },
    /// `place` is the lines that say where a Scheme program was.
    #[error("out of memory: {cause}{place}")]
    OutOfMemory { cause: Shortage, place: String, tip: String },
    /// A fault in a Scheme program.
    #[error("{0}")]
    Program(String),
    /// The program used a feature that its collector lacks.
    #[error("{0}")]
    Unsupported(String),
    #[error("the program exited with status {0}")]
    Exit(u8),
    #[error("{problem}")]
    Check { problem: String, tip: String },
    /// A failed verification, or another broken invariant.
    #[error("{0}")]
    Panic(String),
    #[error("an output's pipe was closed")]
    ClosedPipe,
    /// A comparison ran to its end, but cannot be relied on.
    #[error("{problem}")]
    Comparison { problem: String, tip: &'static str },
    #[error("interrupted by {}", signal_hook::low_level::signal_name(*.0).unwrap_or("a signal"))]
    Signal(i32),
}

impl Failure {
    /// The failure to open or write the output called `name`.
    pub(crate) fn writing(name: &str, cause: io::Error) -> Failure {
        match cause.kind() {
            ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::Write { name: name.to_owned(), cause },
        }
    }

    /// Whether the run was stopped from outside, with nothing wrong in it.
    pub(crate) fn is_interruption(&self) -> bool {
        matches!(self, Failure::ClosedPipe | Failure::Signal(_))
    }

    /// Tells the user the cause and what to try, and gives the exit status.
    pub(crate) fn report(self) -> ExitCode {
        let tip = match &self {
            Failure::ClosedPipe => return ExitCode::SUCCESS,
            Failure::Comparison { tip, .. } => *tip,
            Failure::Exit(status) => return ExitCode::from(*status),
            Failure::Program(message) => {
                let _ = console::eprint(&format!("error: {message}\n"));
                return ExitCode::FAILURE;
            }
            Failure::Signal(signal) => {
                // A shell stops a loop or a script only if its child died of the signal.
                let _ = signal_hook::low_level::emulate_default_handler(*signal);
                return ExitCode::FAILURE;
            }
            Failure::Usage { tip, .. } | Failure::OutOfMemory { tip, .. } => tip,
            Failure::Check { tip, .. } => tip,
            Failure::Unsupported(_) => {
                "choose another --collector; `gclab list` shows what each lacks"
            }
            Failure::Write { cause, .. } => match cause.kind() {
                ErrorKind::NotFound => "create the directory first, or choose another path",
                ErrorKind::IsADirectory => "name a file in that directory",
                ErrorKind::StorageFull => "free some space, or write somewhere else",
                _ => "choose a file that you can write to",
            },
            Failure::System { .. } => {
                "try a smaller --heap, fewer --workers or --threads, or raise the process's limits"
            }
            Failure::Panic(_) => {
                "this is a fault in the collector or in gclab; \
                 --verify --stress 1000 --workers 1 may catch it closer to its cause"
            }
        };
        // There is nowhere left to report a failure of standard error.
        let _ = console::eprint(&format!("error: {self}\n\n  tip: {tip}\n"));
        ExitCode::from(if matches!(self, Failure::Usage { .. }) { USAGE } else { 1 })
    }
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Failure {
        match error {
            BuildError::Reserve { limit, source } => Failure::System {
                action: format!("reserve address space for a heap of {limit}"),
                cause: source,
            },
            _ => Failure::Usage {
                problem: error.to_string(),
                tip: "see --help and `gclab list`".to_owned(),
            },
        }
    }
}
