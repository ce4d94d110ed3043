//! The Linux limits that count a mapping whether or not it is touched.

use std::fs;
use std::path::Path;

use crate::procfs;

/// The process's resource limits, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// `ulimit -v`, which bounds all mappings.
    address_space: Option<u64>,
    /// `ulimit -d`, which bounds the private and writable ones.
    data: Option<u64>,
}

impl Limits {
    pub(super) fn current() -> Limits {
        let soft_limit = |resource| {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: `limit` is writable.
            let status = unsafe { libc::getrlimit(resource, &mut limit) };
            (status == 0 && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur)
        };
        Limits { address_space: soft_limit(libc::RLIMIT_AS), data: soft_limit(libc::RLIMIT_DATA) }
    }
}

/// What is left under the tightest limit, according to the `proc` directory in `root`.
pub(super) fn left(root: &Path, limits: Limits) -> Option<u64> {
    let left_under = |limit: Option<u64>, file: &str, used: &str| {
        Some(limit?.saturating_sub(procfs::size(root.join(file), used).unwrap_or(0)))
    };
    let left = [
        left_under(limits.address_space, "proc/self/status", "VmSize"),
        left_under(limits.data, "proc/self/status", "VmData"),
        left_under(commit_limit(root), "proc/meminfo", "Committed_AS"),
    ];
    left.into_iter().flatten().min()
}

/// The bound on the mappings of all processes together, if the kernel does not overcommit.
fn commit_limit(root: &Path) -> Option<u64> {
    let mode = fs::read_to_string(root.join("proc/sys/vm/overcommit_memory")).ok()?;
    if mode.trim() == "2" { procfs::size(root.join("proc/meminfo"), "CommitLimit") } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::fake_root;

    #[test]
    fn the_limit_with_the_least_left_counts() {
        let left_kib = |mode, address_space: Option<u64>, data: Option<u64>| {
            let root = fake_root(&[
                ("proc/self/status", "Name:\tgclab\nVmSize:\t     300 kB\nVmData:\t     100 kB"),
                ("proc/meminfo", "CommitLimit:    9000 kB\nCommitted_AS:   4000 kB"),
                ("proc/sys/vm/overcommit_memory", mode),
            ]);
            let [address_space, data] = [address_space, data].map(|kib| Some(kib? * 1024));
            left(root.path(), Limits { address_space, data }).map(|bytes| bytes / 1024)
        };
        assert_eq!(left_kib("0", None, None), None);
        assert_eq!(left_kib("0", Some(1000), Some(900)), Some(700));
        assert_eq!(left_kib("0", Some(1000), Some(700)), Some(600));
        assert_eq!(left_kib("1", Some(200), None), Some(0));
        assert_eq!(left_kib("2", Some(8000), None), Some(5000));
    }
}
