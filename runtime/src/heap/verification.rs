//! Running the verifier around a collection, and keeping its time out of the pause.

use std::time::{Duration, Instant};

use gclab_heap::verify::VerifyError;

use super::Shared;

/// The time that one collection's checks have taken.
pub(super) struct Verification<'a> {
    heap: &'a Shared,
    id: u64,
    pub(super) time: Duration,
}

impl Verification<'_> {
    pub(super) fn of(heap: &Shared, id: u64) -> Verification<'_> {
        Verification { heap, id, time: Duration::ZERO }
    }

    pub(super) fn check<T>(
        &mut self,
        when: &str,
        check: impl FnOnce() -> Result<T, VerifyError>,
    ) -> T {
        let start = Instant::now();
        self.heap.ledger.lock().pause_cpu.stop();
        let checked = check().unwrap_or_else(|error| {
            panic!("heap verification failed {when} GC({}): {error}", self.id)
        });
        self.heap.ledger.lock().pause_cpu.start();
        self.time += start.elapsed();
        checked
    }
}
