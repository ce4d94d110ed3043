//! The `gclab` command line, as a library, so that a collector from elsewhere can have it too.
//!
//! ```no_run
//! use std::process::ExitCode;
//! use gclab_cli::Catalog;
//! # const MINE: gclab::CollectorSpec = gclab::collectors::DEFAULT;
//!
//! fn main() -> ExitCode {
//!     gclab_cli::main(Catalog::bundled().with_collector(MINE), std::env::args_os())
//! }
//! ```
#![forbid(unsafe_code)]

mod args;
mod catalog;
mod check;
mod compare;
mod console;
mod explain;
mod failure;
mod list;
mod output;
mod panics;
mod run;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use gclab::timing::human as units;

use crate::args::{Args, Command};
pub use crate::catalog::Catalog;
use crate::failure::Failure;

/// Runs a command line, whose first word is the program's name, and gives the exit status: 0 on
/// success, 2 for wrong usage and 1 for any other failure.
///
/// This takes over the process, so call it once and then exit. It sets the logger, the panic hook
/// and signal handlers, and it may leave threads running. After SIGINT, SIGTERM or SIGHUP it
/// does not return: it writes what it measured, and lets the signal end the process.
pub fn main(catalog: Catalog, args: impl IntoIterator<Item: Into<OsString> + Clone>) -> ExitCode {
    let command = match Args::try_parse_from(args) {
        Ok(args) => args.command,
        Err(help_or_error) => {
            // The status tells the same story if nobody is reading.
            let _ = help_or_error.print();
            return ExitCode::from(if help_or_error.use_stderr() { failure::USAGE } else { 0 });
        }
    };
    panics::silence();
    let result = panics::catch(|| match command {
        Command::Check(args) => check::run(&catalog, &args),
        Command::Explain(args) => explain::run(&catalog, &args),
        Command::List => console::print(&list::text(&catalog)),
        Command::Run(args) => run::run(&catalog, &args),
        Command::Compare(args) => compare::compare(&catalog, &args),
    });
    result.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
