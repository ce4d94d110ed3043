//! What a process can run out of, and the limits that have been set on it.

use std::process::ExitStatus;
use std::{fmt, fs, io};

/// Something that the system rations. It displays as a noun.
///
/// ```
/// use std::io::{Error, ErrorKind};
/// use gclab_os::Resource;
///
/// let lacking = Resource::lacking_for(&Error::from(ErrorKind::OutOfMemory));
/// assert_eq!(lacking, Some(Resource::Memory));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// Memory, or the address space for it.
    Memory,
    /// Processes and threads, which count against the same limit.
    Threads,
    /// Open files and pipes.
    OpenFiles,
    /// Processor time.
    ProcessorTime,
}

impl Resource {
    /// What was lacking, if anything, when starting a process or making a pipe failed with `error`.
    pub fn lacking_for(error: &io::Error) -> Option<Resource> {
        match error.kind() {
            io::ErrorKind::OutOfMemory => Some(Resource::Memory),
            io::ErrorKind::WouldBlock => Some(Resource::Threads),
            _ => system::lacking_for(error.raw_os_error()?),
        }
    }

    /// What a child had used up, if the system killed it for that. `kills_before` is the
    /// [count](OutOfMemoryKills::so_far) from before the child started.
    pub fn used_up_by(status: ExitStatus, kills_before: OutOfMemoryKills) -> Option<Resource> {
        system::used_up_by(status, OutOfMemoryKills::so_far() != kills_before)
    }

    /// The limits on it that this process and its children are under, each as the shell command that
    /// sets it, such as `ulimit -v 1200000`. Windows has no such limits.
    pub fn limits(self) -> Vec<String> {
        system::limits(self)
    }
}

/// How many processes Linux has killed because the machine or a control group ran out of memory.
/// Such a death looks like any other by SIGKILL, except that this count goes up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemoryKills(u64);

impl OutOfMemoryKills {
    /// The count now. It never changes on other systems.
    pub fn so_far() -> OutOfMemoryKills {
        let counters = cfg!(target_os = "linux").then(|| fs::read_to_string("/proc/vmstat"));
        let counters = counters.and_then(Result::ok).unwrap_or_default();
        let count = counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok());
        OutOfMemoryKills(count.unwrap_or(0))
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Resource::Memory => "memory",
            Resource::Threads => "processes and threads",
            Resource::OpenFiles => "open files",
            Resource::ProcessorTime => "processor time",
        })
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "calls the system")]
mod system {
    use std::os::unix::process::ExitStatusExt;

    use super::{ExitStatus, Resource};

    pub(super) fn lacking_for(code: i32) -> Option<Resource> {
        matches!(code, libc::EMFILE | libc::ENFILE).then_some(Resource::OpenFiles)
    }

    pub(super) fn used_up_by(status: ExitStatus, memory_ran_out: bool) -> Option<Resource> {
        let time = Resource::ProcessorTime;
        match status.signal()? {
            libc::SIGKILL if memory_ran_out => Some(Resource::Memory),
            // A hard limit, which is what `ulimit -t` sets, sends no warning first.
            libc::SIGKILL if !limits(time).is_empty() => Some(time),
            libc::SIGXCPU => Some(time),
            _ => None,
        }
    }

    pub(super) fn limits(resource: Resource) -> Vec<String> {
        // Each has its option of `ulimit`, and the size of the unit in which that counts.
        let kinds: &[_] = match resource {
            Resource::Memory => &[(libc::RLIMIT_AS, 'v', 1024), (libc::RLIMIT_DATA, 'd', 1024)],
            Resource::Threads => &[(libc::RLIMIT_NPROC, 'u', 1)],
            Resource::OpenFiles => &[(libc::RLIMIT_NOFILE, 'n', 1)],
            Resource::ProcessorTime => &[(libc::RLIMIT_CPU, 't', 1)],
        };
        let commands = kinds.iter().filter_map(|&(kind, option, unit)| {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: `limit` is writable.
            let is_known = unsafe { libc::getrlimit(kind, &mut limit) } == 0;
            (is_known && limit.rlim_cur != libc::RLIM_INFINITY)
                .then(|| format!("ulimit -{option} {}", limit.rlim_cur / unit))
        });
        commands.collect()
    }
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::Foundation::{
        ERROR_COMMITMENT_LIMIT, ERROR_TOO_MANY_OPEN_FILES, STATUS_NO_MEMORY,
    };

    use super::{ExitStatus, Resource};

    pub(super) fn lacking_for(code: i32) -> Option<Resource> {
        match code.cast_unsigned() {
            ERROR_COMMITMENT_LIMIT => Some(Resource::Memory),
            ERROR_TOO_MANY_OPEN_FILES => Some(Resource::OpenFiles),
            _ => None,
        }
    }

    pub(super) fn used_up_by(status: ExitStatus, _: bool) -> Option<Resource> {
        (status.code() == Some(STATUS_NO_MEMORY)).then_some(Resource::Memory)
    }

    pub(super) fn limits(_: Resource) -> Vec<String> {
        Vec::new()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_death_is_blamed_on_a_resource_only_if_the_system_caused_it() {
        let (now, earlier) = (OutOfMemoryKills::so_far(), OutOfMemoryKills(u64::MAX));
        let cause = |signal, kills| Resource::used_up_by(ExitStatus::from_raw(signal), kills);
        assert_eq!(cause(libc::SIGKILL, earlier), Some(Resource::Memory));
        assert_eq!(cause(libc::SIGXCPU, now), Some(Resource::ProcessorTime));
        assert_eq!(cause(libc::SIGSEGV, earlier), None);
    }
}
