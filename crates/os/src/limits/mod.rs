//! How much memory and address space the process may have.
#![expect(unsafe_code, reason = "calls the system")]

#[cfg(target_os = "linux")]
mod address_space;
#[cfg(target_os = "linux")]
mod cgroup;

/// The memory of the machine in bytes, if the system tells. On Linux it is less if the process's
/// control group, or any group above that, has a lower limit.
///
/// ```
/// assert!(gclab_os::memory_limit_bytes() > Some(gclab_os::peak_resident_bytes()));
/// ```
pub fn memory_limit_bytes() -> Option<u64> {
    let group = cfg_select! {
        target_os = "linux" => cgroup::memory_limit("/".as_ref()),
        _ => None,
    };
    physical_memory().into_iter().chain(group).min()
}

/// How many more bytes the process can map or allocate, touched or not, if there is a bound.
///
/// On Linux the bounds are `ulimit -v`, `ulimit -d` and strict overcommit. Other systems give `None`.
///
/// ```
/// let fits = gclab_os::reservable_bytes().is_none_or(|left| left > 1 << 20);
/// assert!(fits);
/// ```
pub fn reservable_bytes() -> Option<u64> {
    cfg_select! {
        target_os = "linux" => address_space::left("/".as_ref(), address_space::Limits::current()),
        _ => None,
    }
}

#[cfg(unix)]
fn physical_memory() -> Option<u64> {
    // SAFETY: `sysconf` takes any name, and gives -1 for one that it does not know.
    let value = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    Some(value(libc::_SC_PHYS_PAGES)? * value(libc::_SC_PAGESIZE)?)
}

#[cfg(windows)]
fn physical_memory() -> Option<u64> {
    use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

    let size = size_of::<MEMORYSTATUSEX>() as u32;
    let mut status = MEMORYSTATUSEX { dwLength: size, ..Default::default() };
    // SAFETY: `status` is writable, and states its own size.
    (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status.ullTotalPhys)
}

/// A directory that stands for `/`, with these files and contents.
#[cfg(all(test, target_os = "linux"))]
fn fake_root(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, format!("{text}\n")).unwrap();
    }
    root
}
