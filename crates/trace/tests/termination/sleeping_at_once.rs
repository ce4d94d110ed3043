//! An idle worker goes straight to the lock.

#[path = "scenarios.rs"]
mod scenarios;
#[path = "../../src/termination.rs"]
mod termination;

mod sync {
    pub use crate::primitives::*;

    pub static LOOKS_BEFORE_SLEEP: usize = 0;
}
