//! Every way that a command can end early, and how each is told to the user.

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use gclab::{BuildError, Shortage};
use gclab_os::Signal;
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
    #[error("interrupted by {0}")]
    Signal(Signal),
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
            Failure::Signal(signal) => signal.end_process(),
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

/// How a command ends, given the `result` of its work, and whether its files were `saved` and its
/// last words `shown`.
pub(crate) fn conclude(
    result: Result<(), Failure>,
    saved: Result<(), Failure>,
    shown: Result<(), Failure>,
) -> Result<(), Failure> {
    if let (Err(cause), Err(lost @ Failure::Write { .. })) = (&result, &saved)
        && !cause.is_interruption()
        && !matches!(cause, Failure::Write { .. })
    {
        // Only the cause is reported later, and an old file must not pass for this run's.
        let _ = console::eprint(&format!("error: {lost}\n"));
    }
    // Nothing can be shown on a terminal that has hung up.
    let has_hung_up = matches!(result, Err(Failure::Signal(Signal::Hangup)));
    gravest([result, saved, if has_hung_up { Ok(()) } else { shown }])
}

/// The first failure among `results`. An interruption is silent, so it yields to any other failure.
pub(crate) fn gravest(
    results: impl IntoIterator<Item = Result<(), Failure>>,
) -> Result<(), Failure> {
    let failures = results.into_iter().filter_map(Result::err);
    failures.min_by_key(Failure::is_interruption).map_or(Ok(()), Err)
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
