//! The processor time of the threads that stop the world.

use std::time::Duration;

use gclab_os::ThreadClock;

/// Any thread can read it in the middle of a pause, so that a window which ends there has its share.
#[derive(Default)]
pub(super) struct PauseCpu {
    finished: Duration,
    /// The collecting thread's clock, and its reading when the count last started.
    running: Option<(ThreadClock, Duration)>,
}

impl PauseCpu {
    /// Counts the calling thread's time from now on, unless it is counted already.
    pub(super) fn start(&mut self) {
        self.running.get_or_insert_with(|| {
            let clock = ThreadClock::current();
            let reading = clock.read();
            (clock, reading)
        });
    }

    /// Stops counting, and gives the total so far.
    pub(super) fn stop(&mut self) -> Duration {
        (self.finished, self.running) = (self.total(), None);
        self.finished
    }

    pub(super) fn total(&self) -> Duration {
        let so_far = self.running.as_ref().map(|(clock, start)| clock.read() - *start);
        self.finished + so_far.unwrap_or_default()
    }
}
