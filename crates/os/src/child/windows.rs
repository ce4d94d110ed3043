//! Tying a child to its parent on Windows.
#![expect(unsafe_code, reason = "calls the system")]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::{Child, Command};
use std::{io, ptr};

use windows_sys::Win32::Foundation::FALSE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};

/// A job is joined after the child has started, so its command needs no change.
pub(super) fn prepare(_: &mut Command) {}

/// The only handle to a job that holds the child. The job kills the child when the handle is
/// closed, and the system closes it however this process ends.
#[derive(Debug)]
pub(super) struct Tether {
    _job: OwnedHandle,
}

impl Tether {
    pub(super) fn new(child: &Child) -> io::Result<Tether> {
        // SAFETY: both arguments may be null, and the result is null or a handle that nothing owns.
        let job =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: both handles are open, and `limits` has the type and size that `class` calls for.
        let is_tied = unsafe {
            SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
                != FALSE
                && AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) != FALSE
        };
        if is_tied { Ok(Tether { _job: job }) } else { Err(io::Error::last_os_error()) }
    }
}
