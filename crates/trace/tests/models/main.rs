//! Model-checks termination and the backlog: their real source, compiled against loom's primitives.
#![expect(clippy::duplicate_mod, reason = "each protocol is compiled once for each configuration")]

mod grey;
mod looking_once;
mod sleeping_at_once;

use self::grey::Visitor;

mod primitives {
    use std::cell::Cell;
    use std::time::Duration;

    pub use gclab_loom::{Backoff, parking_lot};
    pub use loom::sync::atomic::{AtomicBool, AtomicUsize};
    pub use loom::sync::{Condvar, Mutex};

    /// A clock that stands still for `LOOKS` readings and has then run out. Loom needs a schedule
    /// to do the same each time that it is run.
    pub struct CountingInstant<const LOOKS: usize>(Cell<usize>);

    impl<const LOOKS: usize> CountingInstant<LOOKS> {
        pub fn now() -> Self {
            CountingInstant(Cell::new(LOOKS))
        }

        pub fn elapsed(&self) -> Duration {
            let left = self.0.replace(self.0.get().saturating_sub(1));
            if left > 0 { Duration::ZERO } else { Duration::MAX }
        }
    }
}
