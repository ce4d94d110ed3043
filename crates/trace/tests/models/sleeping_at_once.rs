//! An idle thread goes straight to sleep.

#[path = "../../src/backlog.rs"]
mod backlog;
#[path = "backlog_scenarios.rs"]
mod backlog_scenarios;
#[path = "../../src/termination.rs"]
mod termination;
#[path = "termination_scenarios.rs"]
mod termination_scenarios;

mod sync {
    pub use crate::primitives::*;

    pub static LOOKS_BEFORE_SLEEP: usize = 0;
    pub type Instant = CountingInstant<0>;
}
