//! Running the verifier around a collection, and keeping its time out of the pause.

use std::time::{Duration, Instant};

use gclab_heap::verify::VerifyError;
use gclab_os::thread_cpu_time;

/// The time that one collection's checks have taken.
pub(super) struct Verification {
    id: u64,
    pub(super) time: Duration,
    pub(super) cpu: Duration,
}

impl Verification {
    pub(super) fn of(id: u64) -> Verification {
        Verification { id, time: Duration::ZERO, cpu: Duration::ZERO }
    }

    pub(super) fn check<T>(
        &mut self,
        when: &str,
        check: impl FnOnce() -> Result<T, VerifyError>,
    ) -> T {
        let (start, cpu_start) = (Instant::now(), thread_cpu_time());
        let checked = check().unwrap_or_else(|error| {
            panic!("heap verification failed {when} GC({}): {error}", self.id)
        });
        self.cpu += thread_cpu_time() - cpu_start;
        self.time += start.elapsed();
        checked
    }
}
