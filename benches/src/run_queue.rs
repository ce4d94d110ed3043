//! How long a thread has been ready to run, but without a core.

use std::fs::File;
use std::io::{Read, Seek};
use std::time::Duration;

use anyhow::{Context, Result};

const PATH: &str = "/proc/thread-self/schedstat";

pub struct RunQueueClock {
    file: File,
    taken: Duration,
}

impl RunQueueClock {
    pub fn of_this_thread() -> Result<RunQueueClock> {
        let file = File::open(PATH).with_context(|| format!("cannot open {PATH}"))?;
        Ok(RunQueueClock { file, taken: Duration::ZERO })
    }

    /// The wait since the last call.
    pub fn take_wait(&mut self) -> Duration {
        let total = self.total().expect("the second of its numbers is the wait in nanoseconds");
        total - std::mem::replace(&mut self.taken, total)
    }

    fn total(&mut self) -> Option<Duration> {
        let mut buffer = [0; 64];
        let length = self.file.rewind().and_then(|()| self.file.read(&mut buffer)).ok()?;
        let wait = str::from_utf8(&buffer[..length]).ok()?.split(' ').nth(1)?;
        wait.parse().ok().map(Duration::from_nanos)
    }
}
