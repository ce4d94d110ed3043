//! The memory limits of Linux's control groups, in versions 1 and 2.
//!
//! A container's limit is at the top of what it can see, but systemd and Slurm put theirs on a
//! group in the middle, and the groups below that may have no memory files at all. The reader in
//! `sysinfo` gives up at such a group.

use std::fs;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    V1,
    V2,
}

/// A file system that shows the group `top` and those below it at `directory`.
struct Mount {
    version: Version,
    top: PathBuf,
    directory: PathBuf,
}

/// The lowest limit of this process's group and its ancestors, according to the files in `root`.
pub(super) fn memory_limit(root: &Path) -> Option<u64> {
    let groups = read(&root.join("proc/self/cgroup"))?;
    let mounts = read(&root.join("proc/self/mountinfo"))?;
    let limit_under = |mount: Mount| {
        let group = groups.lines().find_map(|line| mount.version.group(line))?;
        let below = group.strip_prefix(&mount.top).ok()?;
        // The path climbs out of the mount if the process is outside its cgroup namespace.
        if below.components().any(|part| part == Component::ParentDir) {
            return None;
        }
        let top = root.join(mount.directory.strip_prefix("/").ok()?);
        below.ancestors().filter_map(|group| mount.version.limit(&top.join(group))).min()
    };
    mounts.lines().filter_map(Mount::parse).filter_map(limit_under).min()
}

impl Version {
    /// The group on a line such as `4:memory:/slurm/job_7`, if the line is for this version.
    fn group(self, line: &str) -> Option<&Path> {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let is_ours = match self {
            Version::V1 => lists_memory(controllers),
            Version::V2 => controllers.is_empty(),
        };
        is_ours.then(|| Path::new(path))
    }

    /// The limit of the group in `directory`. Where there is none, version 2 has the word `max`,
    /// and version 1 a number beyond any machine's memory.
    fn limit(self, directory: &Path) -> Option<u64> {
        let number = |file| read(&directory.join(file))?.trim().parse().ok();
        // This also covers the ancestors that a container cannot see.
        let inherited = || {
            let statistics = read(&directory.join("memory.stat"))?;
            let key = "hierarchical_memory_limit ";
            statistics.lines().find_map(|line| line.strip_prefix(key))?.parse().ok()
        };
        let limits = match self {
            Version::V1 => [number("memory.limit_in_bytes"), inherited()],
            // Above `memory.high` a process is not killed, but it is slowed almost to a halt.
            Version::V2 => [number("memory.max"), number("memory.high")],
        };
        limits.into_iter().flatten().min()
    }
}

impl Mount {
    /// Reads a line of `mountinfo`, if it is for a hierarchy that can limit memory.
    fn parse(line: &str) -> Option<Mount> {
        let (mount, file_system) = line.split_once(" - ")?;
        let version = match file_system.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup", _, options] if lists_memory(options) => Version::V1,
            ["cgroup2", ..] => Version::V2,
            _ => return None,
        };
        let mut paths = mount.split(' ').skip(3).map(unescape);
        Some(Mount { version, top: paths.next()?, directory: paths.next()? })
    }
}

fn lists_memory(controllers: &str) -> bool {
    controllers.split(',').any(|controller| controller == "memory")
}

/// Undoes the four octal escapes of `mountinfo`. The names of systemd's units often hold a backslash.
fn unescape(path: &str) -> PathBuf {
    let escapes = [(r"\040", " "), (r"\011", "\t"), (r"\012", "\n"), (r"\134", r"\")];
    escapes.iter().fold(path.to_owned(), |path, (code, text)| path.replace(code, text)).into()
}

/// The path of an unrelated mount need not be UTF-8.
fn read(file: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::fake_root;

    const V1: &str = "40 36 0:36 / /cg/memory rw - cgroup cgroup rw,cpu,memory";
    const V2: &str = "46 36 0:42 / /cg rw,relatime shared:9 - cgroup2 cgroup2 rw,nsdelegate";
    const V1_UNLIMITED: &str = "9223372036854771712";

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let proc = [("proc/self/cgroup", groups), ("proc/self/mountinfo", mounts)];
        memory_limit(fake_root(&[&proc, files].concat()).path())
    }

    #[test]
    fn version_2_takes_the_lowest_limit_of_the_group_and_its_ancestors() {
        let files = [
            ("cg/slurm/memory.max", "9000"),
            ("cg/slurm/job/memory.max", "4000"),
            ("cg/slurm/job/memory.high", "max"),
            ("cg/slurm/job/step/memory.max", "max"),
            ("cg/slurm/job/step/task/cgroup.procs", "1"),
            ("cg/slurm/a:b/memory.max", "max"),
            ("cg/slurm/a:b/memory.high", "1000"),
        ];
        assert_eq!(limit("0::/slurm/job/step/task", V2, &files), Some(4000));
        assert_eq!(limit("0::/slurm/a:b", V2, &files), Some(1000));
        assert_eq!(limit("0::/", V2, &files), None);
    }

    #[test]
    fn version_1_does_the_same_beside_other_hierarchies() {
        let mounts = format!("37 36 0:33 / /cg/pids rw - cgroup cgroup rw,pids\n{V2}\n{V1}");
        let files = [
            ("cg/memory/memory.limit_in_bytes", V1_UNLIMITED),
            ("cg/memory/job/memory.limit_in_bytes", "4000"),
            ("cg/memory/job/step/memory.limit_in_bytes", V1_UNLIMITED),
            ("cg/memory/other/memory.limit_in_bytes", "1000"),
        ];
        let groups = "8:pids:/other\n4:cpu,memory:/job/step\n0::/other";
        assert_eq!(limit(groups, &mounts, &files), Some(4000));
    }

    #[test]
    fn a_container_finds_its_group_at_the_top_of_the_mount() {
        assert_eq!(limit("0::/", V2, &[("cg/memory.max", "4000")]), Some(4000));

        let mount = r"40 36 0:36 /pod\134x2d1 /c\040g ro - cgroup cgroup rw,memory";
        let files = [
            ("c g/memory.limit_in_bytes", V1_UNLIMITED),
            ("c g/memory.stat", "rss 12\nhierarchical_memory_limit 3000"),
        ];
        assert_eq!(limit(r"4:memory:/pod\x2d1", mount, &files), Some(3000));
    }

    #[test]
    fn a_mount_that_does_not_hold_the_group_gives_no_limit() {
        let files = [("cg/memory.max", "4000")];
        assert_eq!(limit("0::/../outside", V2, &files), None);
        assert_eq!(limit("0::/outside", &V2.replace(" / ", " /inside "), &files), None);
        assert_eq!(limit("nonsense", "nonsense - cgroup2", &files), None);
        assert_eq!(memory_limit(fake_root(&[]).path()), None);
    }
}
