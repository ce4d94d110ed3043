//! The conformance kit: checks that a collector keeps what is live, frees what is not, and survives
//! the situations that have broken other collectors.
//!
//! ```no_run
//! # const MINE: gclab::CollectorSpec = gclab::collectors::DEFAULT;
//! // In a #[test]:
//! gclab_check::assert_conforms(MINE);
//! ```
//!
//! A [`Kit`] runs the named [`CHECKS`] one by one. Most of them run [scripts](script) on the
//! collector and on a model, and shrink a script that fails to a few steps.
//!
//! A collector that panics or hangs is reported like any other, but a thread that hangs cannot be
//! stopped, and a stack overflow ends the process. `gclab check` gives each check its own process.
#![forbid(unsafe_code)]

mod checks;
mod fault;
pub mod fixtures;
mod kit;
mod limits;
mod random;
mod scenarios;
pub mod script;
mod shrink;
mod subject;
mod verdict;
mod watchdog;

use gclab::CollectorSpec;

pub use self::checks::{CHECKS, Check};
pub use self::fault::{Fault, FaultKind};
pub use self::kit::{Kit, in_turn};
pub use self::subject::Activity;
pub use self::verdict::{Report, Status, Verdict};

/// Runs every check that applies to what `collector` declares.
///
/// # Panics
/// If one fails, with the report.
#[track_caller]
pub fn assert_conforms(collector: CollectorSpec) {
    Kit::new(collector).run().assert_passed();
}
