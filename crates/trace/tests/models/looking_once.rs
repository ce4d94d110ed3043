//! An idle thread looks for work once more before it sleeps.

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

    pub const LOOKS_BEFORE_SLEEP: usize = 1;
    pub type Instant = CountingInstant<1>;
}
