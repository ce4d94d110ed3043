//! The times and the working set that Windows keeps for a thread or a process.
#![expect(unsafe_code, reason = "calls the system")]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::time::Duration;

use windows_sys::Win32::Foundation::{FALSE, FILETIME};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThread, GetCurrentThreadId, GetProcessTimes, GetThreadTimes,
    OpenThread, THREAD_QUERY_LIMITED_INFORMATION,
};
use windows_sys::core::BOOL;

pub(super) fn thread_cpu_time() -> Option<Duration> {
    // SAFETY: the handle is always valid, and the four times are writable.
    cpu_time(|[created, ended, kernel, user]| unsafe {
        GetThreadTimes(GetCurrentThread(), created, ended, kernel, user)
    })
}

pub(super) fn process_cpu_time() -> Option<Duration> {
    // SAFETY: the handle is always valid, and the four times are writable.
    cpu_time(|[created, ended, kernel, user]| unsafe {
        GetProcessTimes(GetCurrentProcess(), created, ended, kernel, user)
    })
}

/// The sum of the kernel and user times, which are the last two of the four that `get` fills in.
fn cpu_time(get: impl FnOnce(&mut [FILETIME; 4]) -> BOOL) -> Option<Duration> {
    let mut times = [FILETIME::default(); 4];
    let duration = |time: &FILETIME| {
        let ticks = u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
        Duration::from_nanos(ticks * 100)
    };
    (get(&mut times) != FALSE).then(|| times[2..].iter().map(duration).sum())
}

pub(super) fn peak_resident_bytes() -> Option<u64> {
    let size = size_of::<PROCESS_MEMORY_COUNTERS>() as u32;
    let mut counters = PROCESS_MEMORY_COUNTERS { cb: size, ..Default::default() };
    // SAFETY: the handle is always valid, and `counters` is writable and has that size.
    let status = unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size) };
    (status != FALSE).then_some(counters.PeakWorkingSetSize as u64)
}

/// A real handle, since that of `GetCurrentThread` means whichever thread uses it.
#[derive(Debug)]
pub(super) struct ThreadClock(OwnedHandle);

impl ThreadClock {
    pub(super) fn current() -> Option<ThreadClock> {
        // SAFETY: `OpenThread` gives null, or a handle that its caller must close.
        let handle = unsafe {
            let raw = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, GetCurrentThreadId());
            HandleOrNull::from_raw_handle(raw)
        };
        handle.try_into().ok().map(ThreadClock)
    }

    pub(super) fn read(&self) -> Option<Duration> {
        // SAFETY: the handle is open, and the four times are writable.
        cpu_time(|[created, ended, kernel, user]| unsafe {
            GetThreadTimes(self.0.as_raw_handle(), created, ended, kernel, user)
        })
    }
}
