//! Model-checks the termination protocol: its real source, compiled against loom's primitives.
#![expect(clippy::duplicate_mod, reason = "the protocol is compiled once for each configuration")]

mod looking_once;
mod sleeping_at_once;

mod primitives {
    pub use loom::sync::atomic::{AtomicBool, AtomicUsize};
    pub use loom::sync::{Condvar, Mutex};

    /// Does nothing: a yield would tell loom to skip some schedules.
    pub struct Backoff;

    impl Backoff {
        pub fn new() -> Backoff {
            Backoff
        }

        pub fn snooze(&self) {}
    }
}
