//! POSIX clocks, and what stands in for a thread's on macOS.
#![expect(unsafe_code, reason = "calls the system")]

use std::time::Duration;

pub(super) fn thread_cpu_time() -> Option<Duration> {
    read_clock(libc::CLOCK_THREAD_CPUTIME_ID)
}

pub(super) fn process_cpu_time() -> Option<Duration> {
    read_clock(libc::CLOCK_PROCESS_CPUTIME_ID)
}

fn read_clock(clock: libc::clockid_t) -> Option<Duration> {
    let mut time = libc::timespec::default();
    // SAFETY: `time` is writable.
    let status = unsafe { libc::clock_gettime(clock, &mut time) };
    (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Linux's `getrusage` would also count what the parent had resident when it started this process.
#[cfg(target_os = "linux")]
pub(super) fn peak_resident_bytes() -> Option<u64> {
    crate::procfs::size("/proc/self/status", "VmHWM")
}

#[cfg(not(target_os = "linux"))]
pub(super) fn peak_resident_bytes() -> Option<u64> {
    const UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    // SAFETY: the structure holds only integers.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: `usage` is writable.
    let status = unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut usage) };
    (status == 0).then_some(usage.ru_maxrss as u64 * UNIT)
}

#[cfg(not(target_vendor = "apple"))]
#[derive(Debug)]
pub(super) struct ThreadClock(libc::clockid_t);

#[cfg(not(target_vendor = "apple"))]
impl ThreadClock {
    pub(super) fn current() -> Option<ThreadClock> {
        let mut clock = 0;
        // SAFETY: the thread is alive, and `clock` is writable.
        let status = unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        (status == 0).then_some(ThreadClock(clock))
    }

    pub(super) fn read(&self) -> Option<Duration> {
        read_clock(self.0)
    }
}

/// The thread's Mach port, since macOS has no `pthread_getcpuclockid`.
#[cfg(target_vendor = "apple")]
#[derive(Debug)]
pub(super) struct ThreadClock(libc::mach_port_t);

#[cfg(target_vendor = "apple")]
impl ThreadClock {
    pub(super) fn current() -> Option<ThreadClock> {
        // SAFETY: the thread is alive. The port is borrowed from it, and so is not released.
        Some(ThreadClock(unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) }))
    }

    pub(super) fn read(&self) -> Option<Duration> {
        // SAFETY: the structure holds only integers.
        let mut info: libc::thread_basic_info = unsafe { std::mem::zeroed() };
        let (flavor, mut count) = (libc::THREAD_BASIC_INFO as _, libc::THREAD_BASIC_INFO_COUNT);
        // SAFETY: `info` has room for `count` integers. A port that has gone only gives an error.
        let status =
            unsafe { libc::thread_info(self.0, flavor, (&raw mut info).cast(), &mut count) };
        let duration = |time: libc::time_value_t| {
            Duration::new(time.seconds as u64, time.microseconds as u32 * 1000)
        };
        let total = duration(info.user_time) + duration(info.system_time);
        (status == libc::KERN_SUCCESS).then_some(total)
    }
}
