//! Zeroed memory that is committed as it is touched.

use std::io;
use std::ops::Range;
use std::ptr::NonNull;

cfg_select! {
    unix => {
        mod unix;
        use unix::Reservation;
    }
    windows => {
        mod windows;
        use windows::Reservation;
    }
}

/// Below this size huge pages would commit more memory than they save time.
const HUGE_PAGES_FROM: usize = 2 * Mapping::HUGE_PAGE;

/// A range of address space. Until it is dropped, every byte can be read and written at any time,
/// and is zero at first. Only the parts that have been touched take memory.
///
/// ```
/// use gclab_os::Mapping;
///
/// let mapping = Mapping::new(1 << 30)?;
/// // SAFETY: the byte is inside the mapping.
/// assert_eq!(unsafe { mapping.start().add(mapping.size() - 1).read() }, 0);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Mapping {
    reservation: Reservation,
    /// The bytes of the reservation that are skipped to reach a huge page's boundary.
    lead: usize,
    size: usize,
}

impl Mapping {
    /// The size of a huge page, which is a whole number of pages on every system.
    pub const HUGE_PAGE: usize = 2 << 20;
    /// The unit of [`discard`](Mapping::discard), which is a whole number of pages too.
    pub const GRANULE: usize = 64 << 10;
    /// Whether [`populate`](Mapping::populate) does anything on this system.
    pub const CAN_POPULATE: bool = cfg!(target_os = "linux");

    /// Reserves `size` bytes. From 4 MiB up they start at a huge page's boundary. They get small
    /// pages until they [ask](Mapping::prefer_huge_pages) for huge ones.
    pub fn new(size: usize) -> io::Result<Mapping> {
        let alignment = if size >= HUGE_PAGES_FROM { Mapping::HUGE_PAGE } else { 8 };
        let padded = size.checked_add(alignment).ok_or(io::ErrorKind::OutOfMemory)?;
        let reservation = Reservation::new(padded)?;
        #[cfg(target_os = "linux")]
        if size >= HUGE_PAGES_FROM {
            reservation.choose_pages(0..padded, false);
        }
        let address = reservation.start().addr().get();
        Ok(Mapping { reservation, lead: address.next_multiple_of(alignment) - address, size })
    }

    /// The first byte, aligned to at least eight.
    #[inline]
    pub fn start(&self) -> NonNull<u8> {
        self.reservation.start().map_addr(|address| address.saturating_add(self.lead))
    }

    /// The number of bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// On Linux, has later faults within `bytes` commit huge pages, unless the mapping is smaller
    /// than 4 MiB. `bytes` starts at a multiple of their size.
    pub fn prefer_huge_pages(&self, bytes: Range<usize>) {
        self.choose_pages(bytes, true);
    }

    /// Undoes that.
    pub fn prefer_small_pages(&self, bytes: Range<usize>) {
        self.choose_pages(bytes, false);
    }

    fn choose_pages(&self, bytes: Range<usize>, huge: bool) {
        let end = bytes.end.min(self.size);
        if self.size >= HUGE_PAGES_FROM && bytes.start < end {
            cfg_select! {
                target_os = "linux" => {
                    self.reservation.choose_pages(self.lead + bytes.start..self.lead + end, huge);
                }
                _ => _ = huge,
            }
        }
    }

    /// Takes the page faults of `bytes` now, [where that is possible](Mapping::CAN_POPULATE).
    /// Their contents stay.
    pub fn populate(&self, bytes: Range<usize>) {
        let end = bytes.end.min(self.size);
        if bytes.start < end {
            #[cfg(target_os = "linux")]
            self.reservation.populate(self.lead + bytes.start..self.lead + end);
        }
    }

    /// Gives the whole granules within `bytes` back to the system, unless the mapping is smaller
    /// than 4 MiB. They stay usable, and turn to zero as if another thread had stored to them.
    pub fn discard(&self, bytes: Range<usize>) {
        let end = bytes.end.min(self.size) / Mapping::GRANULE * Mapping::GRANULE;
        let start = bytes.start.min(end).next_multiple_of(Mapping::GRANULE);
        if self.size >= HUGE_PAGES_FROM && start < end {
            self.reservation.discard(self.lead + start..self.lead + end);
        }
    }
}

/// Ends the process because a system call has just failed, and some mapping is not accessible.
#[cfg(any(test, not(target_os = "linux")))]
fn abort(action: &str) -> ! {
    use std::io::Write;

    let cause = io::Error::last_os_error();
    let _ = writeln!(io::stderr(), "fatal error: gclab cannot {action}: {cause}");
    std::process::abort()
}

#[cfg(test)]
#[expect(unsafe_code, reason = "views a mapping as atomics")]
mod tests {
    use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
    use std::thread;

    use super::*;

    pub(super) const PAGE: usize = Mapping::HUGE_PAGE;

    pub(super) fn bytes(mapping: &Mapping) -> &[AtomicU8] {
        // SAFETY: all of a mapping is accessible for as long as it lives.
        unsafe { std::slice::from_raw_parts(mapping.start().cast().as_ptr(), mapping.size()) }
    }

    #[test]
    fn the_ends_of_a_mapping_of_any_size_are_zero_and_writable() {
        for size in [1, 4096, PAGE + 1, 2 * PAGE, (4 << 30) + 256] {
            let mapping = Mapping::new(size).unwrap();
            assert!(mapping.start().cast::<u64>().is_aligned());
            for index in [0, size - 1] {
                assert_eq!(bytes(&mapping)[index].swap(7, Relaxed), 0);
                assert_eq!(bytes(&mapping)[index].swap(0, Relaxed), 7);
            }
        }
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        assert!(Mapping::new(1 << 62).is_err() && Mapping::new(usize::MAX).is_err());
    }

    #[test]
    fn discarding_zeroes_only_whole_granules_and_advice_changes_nothing() {
        let mapping = Mapping::new(4 * PAGE + 1).unwrap();
        let samples = [PAGE - 1, PAGE, 3 * PAGE - 1, 3 * PAGE, 4 * PAGE];
        let read = || samples.map(|index| bytes(&mapping)[index].load(Relaxed));
        samples.iter().for_each(|&index| bytes(&mapping)[index].store(7, Relaxed));
        mapping.prefer_huge_pages(PAGE..usize::MAX);
        mapping.populate(1..usize::MAX);
        assert_eq!(read(), [7; 5]);
        mapping.discard(PAGE - 2..3 * PAGE + 2);
        assert_eq!(read(), [7, 0, 0, 7, 7]);
        mapping.discard(0..usize::MAX);
        assert_eq!(read(), [0, 0, 0, 0, 7]);
    }

    #[test]
    fn a_page_stays_accessible_while_another_thread_discards_it() {
        let mapping = Mapping::new(2 * PAGE).unwrap();
        thread::scope(|scope| {
            let discarder = scope.spawn(|| (0..100).for_each(|_| mapping.discard(0..PAGE)));
            while !discarder.is_finished() {
                assert!(bytes(&mapping)[0].swap(1, Relaxed) <= 1);
            }
        });
    }
}
