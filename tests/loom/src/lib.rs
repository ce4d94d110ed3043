//! What the model checks compile a protocol's real source against.

pub mod parking_lot;

use std::cell::Cell;

/// Runs `scenario` in every schedule with up to `preemptions` preemptions. Loom fails a schedule
/// that deadlocks or has a data race. `LOOM_MAX_PREEMPTIONS` asks for a deeper search.
pub fn check(preemptions: usize, scenario: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(preemptions);
    model.check(scenario);
}

/// Stands in for `crossbeam`'s. It never yields, because loom would then skip some schedules.
#[derive(Default)]
pub struct Backoff {
    has_snoozed: Cell<bool>,
}

impl Backoff {
    /// One that has not snoozed.
    pub fn new() -> Backoff {
        Backoff::default()
    }

    /// Returns at once.
    pub fn snooze(&self) {
        self.has_snoozed.set(true);
    }

    /// Whether it is time to sleep, which it is after one snooze.
    pub fn is_completed(&self) -> bool {
        self.has_snoozed.get()
    }
}
