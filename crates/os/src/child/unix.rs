//! Tying a child to its parent on Unix.
#![expect(unsafe_code, reason = "calls the system")]

use std::mem::MaybeUninit;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, ptr};

#[cfg(not(target_os = "linux"))]
pub(super) use super::watcher::Watcher as Tether;

/// On Linux the kernel kills the child, so the parent has nothing to hold.
#[cfg(target_os = "linux")]
#[derive(Debug)]
pub(super) struct Tether;

#[cfg(target_os = "linux")]
impl Tether {
    pub(super) fn new(_: &std::process::Child) -> io::Result<Tether> {
        Ok(Tether)
    }
}

pub(super) fn prepare(command: &mut Command) {
    // SAFETY: the function calls only what is async-signal-safe, and does not allocate.
    unsafe { command.pre_exec(block_sigquit) };
    #[cfg(target_os = "linux")]
    {
        let parent = std::process::id();
        // SAFETY: the function makes only system calls, and does not allocate.
        unsafe { command.pre_exec(move || die_with(parent)) };
    }
}

/// A terminal sends SIGQUIT to the child as well as the parent. A blocked signal stays blocked after
/// `exec`, and unlike an ignored one it also stays away from a handler that the child sets.
fn block_sigquit() -> io::Result<()> {
    let mut signals = MaybeUninit::uninit();
    // SAFETY: the first call initialises the set that the others use.
    let failed = unsafe {
        libc::sigemptyset(signals.as_mut_ptr());
        libc::sigaddset(signals.as_mut_ptr(), libc::SIGQUIT);
        libc::sigprocmask(libc::SIG_BLOCK, signals.as_ptr(), ptr::null_mut()) != 0
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(target_os = "linux")]
fn die_with(parent: u32) -> io::Result<()> {
    // SAFETY: this option takes one integer, and touches no memory.
    if unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // No signal comes for a parent that died before the request.
    let is_orphan = std::os::unix::process::parent_id() != parent;
    if is_orphan { Err(io::Error::from_raw_os_error(libc::ESRCH)) } else { Ok(()) }
}
