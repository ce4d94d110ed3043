//! What it takes to put a new file in the place of another.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// Gives a name to a file that was created without one, in the same file system. Only Linux can do
/// that, and only for a file that never had a name, so be ready to copy the file instead.
pub fn link_unnamed_file(file: &File, path: &Path) -> io::Result<()> {
    cfg_select! {
        target_os = "linux" => {
            use std::ffi::CString;
            use std::os::fd::AsRawFd;
            use std::os::unix::ffi::OsStrExt;

            use libc::{AT_FDCWD, AT_SYMLINK_FOLLOW};

            let from = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
            let to = CString::new(path.as_os_str().as_bytes())?;
            #[expect(unsafe_code, reason = "calls the system")]
            // SAFETY: both paths are C strings that outlive the call.
            let result = unsafe {
                libc::linkat(AT_FDCWD, from.as_ptr(), AT_FDCWD, to.as_ptr(), AT_SYMLINK_FOLLOW)
            };
            if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        }
        _ => {
            let _ = (file, path);
            Err(io::ErrorKind::Unsupported.into())
        }
    }
}

/// Gives `file` the permissions of `original`. On Unix it also gets the same owner and group, as far
/// as this process may give them.
pub fn copy_file_access(original: &Metadata, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        // Only root can give a file away, but a member of a group can give it that group.
        let _ = fchown(file, Some(original.uid()), Some(original.gid()))
            .or_else(|_| fchown(file, None, Some(original.gid())));
    }
    // A file system that has no permissions refuses to set even those that it shows.
    if file.metadata()?.permissions() == original.permissions() {
        return Ok(());
    }
    file.set_permissions(original.permissions())
}

/// Whether `path` stands for a file that a process has open, as `/dev/fd/3` does. That process would
/// never see a new file that was put in its place.
///
/// ```
/// assert!(!gclab_os::is_descriptor_path("results.json".as_ref()));
/// ```
pub fn is_descriptor_path(path: &Path) -> bool {
    let directory = path.parent().and_then(|directory| directory.canonicalize().ok());
    cfg!(unix) && directory.is_some_and(|it| it.starts_with("/proc") || it.starts_with("/dev/fd"))
}
