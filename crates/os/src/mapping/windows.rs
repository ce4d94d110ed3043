//! Reserved address space, whose pages an exception handler commits when they are first touched.
//!
//! Windows charges for committed memory whether or not it is used, and refuses any access to memory
//! that is only reserved. Committing up to a heap's capacity would not be enough, because a wrong
//! collector may touch any word of the mapping. So a handler does what a Unix kernel does: it
//! commits the memory around the faulting address, and has the instruction run again.
#![expect(unsafe_code, reason = "manages virtual memory and handles its faults")]

use std::io;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::{LazyLock, PoisonError, RwLock};

use windows_sys::Win32::Foundation::EXCEPTION_ACCESS_VIOLATION;
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_EXECUTION, EXCEPTION_CONTINUE_SEARCH,
    EXCEPTION_POINTERS,
};
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_DECOMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_READWRITE, VirtualAlloc, VirtualFree,
};

use super::Mapping;

/// How much one fault commits. An exception takes microseconds, which is too long for each page.
const COMMIT_UNIT: usize = Mapping::HUGE_PAGE;

/// The addresses of all live reservations. No thread touches a reservation while it holds this
/// lock, so the handler never waits for the thread that it runs on.
static RESERVED: RwLock<Vec<Range<usize>>> = RwLock::new(Vec::new());

/// The handler is installed with the first reservation, and stays.
static HAS_HANDLER: LazyLock<bool> = LazyLock::new(|| {
    // SAFETY: the handler has the required signature, and can run on any thread. It goes first, so
    // that a crash reporter does not take its faults for crashes.
    !unsafe { AddVectoredExceptionHandler(1, Some(commit_on_fault)) }.is_null()
});

/// The ranges that its methods take are offsets within it.
#[derive(Debug)]
pub(super) struct Reservation {
    start: NonNull<u8>,
    size: usize,
}

// SAFETY: any thread may decommit or release the address space, and nothing here accesses it.
unsafe impl Send for Reservation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Reservation {}

impl Reservation {
    pub(super) fn new(size: usize) -> io::Result<Reservation> {
        if !*HAS_HANDLER {
            return Err(io::Error::other("cannot install an exception handler"));
        }
        // SAFETY: the system chooses addresses that are not in use.
        let start = unsafe { VirtualAlloc(ptr::null(), size, MEM_RESERVE, PAGE_READWRITE) };
        let start = NonNull::new(start.cast::<u8>()).ok_or_else(io::Error::last_os_error)?;
        let addresses = start.addr().get()..start.addr().get() + size;
        RESERVED.write().unwrap_or_else(PoisonError::into_inner).push(addresses);
        Ok(Reservation { start, size })
    }

    #[inline]
    pub(super) fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(super) fn discard(&self, pages: Range<usize>) {
        assert!(pages.end <= self.size);
        let start = self.start.as_ptr().wrapping_add(pages.start).cast();
        // SAFETY: the range is inside the reservation, so the next access commits it again. Only
        // raw pointers to it are given out, and their users are told that it turns to zero.
        unsafe { VirtualFree(start, pages.len(), MEM_DECOMMIT) };
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // The handler must forget the addresses before the system can give them to someone else.
        let mut reserved = RESERVED.write().unwrap_or_else(PoisonError::into_inner);
        reserved.retain(|addresses| addresses.start != self.start.addr().get());
        drop(reserved);
        // SAFETY: this is the start of a reservation that nothing uses any more.
        unsafe { VirtualFree(self.start.as_ptr().cast(), 0, MEM_RELEASE) };
    }
}

/// Resumes a read or a write of a reservation, and passes every other exception on.
unsafe extern "system" fn commit_on_fault(exception: *mut EXCEPTION_POINTERS) -> i32 {
    const READ: usize = 0;
    const WRITE: usize = 1;

    // SAFETY: the system passes valid pointers.
    let record = unsafe { &*(*exception).ExceptionRecord };
    let (EXCEPTION_ACCESS_VIOLATION, [READ | WRITE, address, ..]) =
        (record.ExceptionCode, record.ExceptionInformation)
    else {
        return EXCEPTION_CONTINUE_SEARCH;
    };
    let reserved = RESERVED.read().unwrap_or_else(PoisonError::into_inner);
    let Some(addresses) = reserved.iter().find(|addresses| addresses.contains(&address)) else {
        return EXCEPTION_CONTINUE_SEARCH;
    };
    let unit = address / COMMIT_UNIT * COMMIT_UNIT;
    let (start, end) = (unit.max(addresses.start), (unit + COMMIT_UNIT).min(addresses.end));
    let first = ptr::without_provenance(start);
    // SAFETY: the range is inside a reservation, which the lock keeps alive. Pages that are
    // committed already keep their contents, so two threads may fault at once.
    if unsafe { VirtualAlloc(first, end - start, MEM_COMMIT, PAGE_READWRITE) }.is_null() {
        super::abort("commit memory");
    }
    EXCEPTION_CONTINUE_EXECUTION
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;

    use windows_sys::Win32::System::Memory::{MEMORY_BASIC_INFORMATION, VirtualQuery};

    use super::*;
    use crate::mapping::tests::{PAGE, bytes};

    fn is_committed(mapping: &Mapping, index: usize) -> bool {
        let byte = bytes(mapping)[index].as_ptr().cast();
        let mut region = MEMORY_BASIC_INFORMATION::default();
        // SAFETY: `region` is writable and has that size.
        assert_ne!(unsafe { VirtualQuery(byte, &mut region, size_of_val(&region)) }, 0);
        region.State == MEM_COMMIT
    }

    #[test]
    fn memory_is_committed_only_from_its_first_touch_until_it_is_discarded() {
        let mapping = Mapping::new(4 << 30).unwrap();
        let committed = || [0, PAGE, 1000 * PAGE].map(|index| is_committed(&mapping, index));
        assert_eq!(committed(), [false, false, false]);
        bytes(&mapping)[PAGE - 1].store(7, Relaxed);
        assert_eq!(bytes(&mapping)[1000 * PAGE].load(Relaxed), 0);
        assert_eq!(committed(), [true, false, true]);
        mapping.discard(0..2 * PAGE);
        assert_eq!(committed(), [false, false, true]);
    }
}
