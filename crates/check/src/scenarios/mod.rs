//! The situations that have broken other collectors, where a script cannot set them up.
//!
//! A scenario fails by panicking, with a sentence that says what did not hold.

pub(crate) mod barriers;
pub(crate) mod exhaustion;
pub(crate) mod extremes;
pub(crate) mod figures;
pub(crate) mod interleaving;
pub(crate) mod threads;
pub(crate) mod tracing;
pub(crate) mod weak;

pub(crate) type Scenario = fn(&crate::subject::Subject);
