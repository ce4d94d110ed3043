//! The processor time of collector work outside pauses.
//!
//! Reading a thread's processor clock is a system call, which takes as long as the shortest work
//! does. So work that is too short to have lost the processor counts by its elapsed time, and
//! longer work is measured from the thread's latest reading, which is renewed when it gets old.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gclab_os::thread_cpu_time;

/// A thread cannot lose the processor and get it back in less.
const UNINTERRUPTED: Duration = Duration::from_micros(5);
/// How long a reading is used. If the thread waits in that time, the work after it counts for that
/// much less.
const READING_LASTS: Duration = Duration::from_micros(200);

thread_local! {
    /// A moment, and the thread's processor time then.
    static READING: Cell<Option<(Instant, Duration)>> = const { Cell::new(None) };
    static IS_IN_PAUSE: Cell<bool> = const { Cell::new(false) };
}

fn read_clock() -> (Instant, Duration) {
    let reading = (Instant::now(), thread_cpu_time());
    READING.set(Some(reading));
    reading
}

/// Measures the elapsed time and the processor time of the thread that started it.
///
/// ```
/// use std::{thread, time::Duration};
/// use gclab_heap::Stopwatch;
///
/// let stopwatch = Stopwatch::start();
/// thread::sleep(Duration::from_millis(20));
/// let (elapsed, cpu) = stopwatch.read();
/// assert!(elapsed - cpu >= Duration::from_millis(10));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    start: Instant,
    /// The most that the thread's processor time can have been at the start.
    cpu: Duration,
}

impl Stopwatch {
    /// Starts to measure.
    #[inline]
    pub fn start() -> Stopwatch {
        let now = Instant::now();
        let (start, cpu) = match READING.get().map(|(at, cpu)| (now - at, cpu)) {
            Some((age, cpu)) if age < READING_LASTS => (now, cpu + age),
            _ => read_clock(),
        };
        Stopwatch { start, cpu }
    }

    /// When it was started.
    pub fn started(self) -> Instant {
        self.start
    }

    /// The time since then, and the part of it for which the thread ran.
    #[inline]
    pub fn read(self) -> (Duration, Duration) {
        let elapsed = self.start.elapsed();
        if elapsed < UNINTERRUPTED {
            return (elapsed, elapsed);
        }
        (elapsed, read_clock().1.saturating_sub(self.cpu).min(elapsed))
    }
}

/// Adds up the processor time of some collector work that is done outside pauses, such as lazy
/// sweeping. Get one from [`Setup::work_clock`](crate::Setup::work_clock).
#[derive(Debug)]
pub struct WorkClock {
    name: &'static str,
    nanoseconds: AtomicU64,
}

impl WorkClock {
    pub(crate) fn new(name: &'static str) -> WorkClock {
        WorkClock { name, nanoseconds: AtomicU64::new(0) }
    }

    /// Runs `work` and adds its processor time.
    pub fn time<R>(&self, work: impl FnOnce() -> R) -> R {
        let stopwatch = Stopwatch::start();
        let result = work();
        if !IS_IN_PAUSE.get() {
            self.nanoseconds.fetch_add(stopwatch.read().1.as_nanos() as u64, Relaxed);
        }
        result
    }

    /// The work's name, and its time so far.
    pub fn read(&self) -> (&'static str, Duration) {
        (self.name, Duration::from_nanos(self.nanoseconds.load(Relaxed)))
    }

    /// For the runtime: until the result is dropped, what this thread does is part of a pause, and
    /// so is on no clock.
    #[must_use]
    pub fn suspend_all() -> impl Drop {
        struct Suspension(bool);

        impl Drop for Suspension {
            fn drop(&mut self) {
                IS_IN_PAUSE.set(self.0);
            }
        }
        Suspension(IS_IN_PAUSE.replace(true))
    }
}
