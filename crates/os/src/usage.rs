//! The processor time and the memory that the process has used.
#![expect(unsafe_code, reason = "calls the system")]

use std::time::Duration;

/// The processor time of the calling thread so far, in the kernel too.
pub fn thread_cpu_time() -> Duration {
    read(libc::CLOCK_THREAD_CPUTIME_ID).expect("a thread can read its own clock")
}

/// The processor time of all the threads of this process so far, those that have ended included.
pub fn process_cpu_time() -> Duration {
    read(libc::CLOCK_PROCESS_CPUTIME_ID).expect("a process can read its own clock")
}

/// The most memory that this process has had resident, in bytes.
pub fn peak_resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mut words = status.split_whitespace().skip_while(|&word| word != "VmHWM:");
    words.nth(1).and_then(|kib| kib.parse::<u64>().ok()).unwrap_or(0) * 1024
}

/// One thread's processor time, which any thread can read.
#[derive(Debug)]
pub struct ThreadClock(libc::clockid_t);

impl ThreadClock {
    /// The clock of the calling thread.
    pub fn current() -> ThreadClock {
        let mut clock = 0;
        // SAFETY: the thread is alive, and `clock` is writable.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        ThreadClock(clock)
    }

    /// The thread's processor time so far. The thread must not have ended.
    pub fn read(&self) -> Duration {
        read(self.0).unwrap_or_default()
    }
}

fn read(clock: libc::clockid_t) -> Option<Duration> {
    let mut time = libc::timespec::default();
    // SAFETY: `time` is writable.
    let failed = unsafe { libc::clock_gettime(clock, &mut time) } != 0;
    (!failed).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
