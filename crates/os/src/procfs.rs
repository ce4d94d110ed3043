//! The sizes that Linux lists in files such as `/proc/self/status`.

use std::fs;
use std::path::Path;

/// The size in bytes on a line of `file` such as `VmSize: 2048 kB`, whose `key` is `VmSize`.
pub(crate) fn size(file: impl AsRef<Path>, key: &str) -> Option<u64> {
    // The process's name is in its status, and need not be UTF-8.
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let value = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    Some(value.strip_suffix("kB")?.trim().parse::<u64>().ok()? * 1024)
}
