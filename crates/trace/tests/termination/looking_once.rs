//! An idle worker looks for work once before it takes the lock.

#[path = "scenarios.rs"]
mod scenarios;
#[path = "../../src/termination.rs"]
mod termination;

mod sync {
    pub use crate::primitives::*;

    pub const LOOKS_BEFORE_SLEEP: usize = 1;
}
