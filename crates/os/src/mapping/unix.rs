//! An anonymous mapping, whose pages the kernel provides when they are first touched.
#![expect(unsafe_code, reason = "drops the pages of a live mapping")]

use std::io;
use std::ops::Range;
use std::ptr::NonNull;

use memmap2::{MmapOptions, MmapRaw};

/// The ranges that its methods take are offsets within it.
#[derive(Debug)]
pub(super) struct Reservation(MmapRaw);

impl Reservation {
    pub(super) fn new(size: usize) -> io::Result<Reservation> {
        Ok(Reservation(MmapOptions::new().len(size).no_reserve_swap().map_anon()?.into()))
    }

    #[inline]
    pub(super) fn start(&self) -> NonNull<u8> {
        NonNull::new(self.0.as_mut_ptr()).expect("mappings are not null")
    }

    #[cfg(target_os = "linux")]
    pub(super) fn choose_pages(&self, bytes: Range<usize>, huge: bool) {
        let advice = if huge { memmap2::Advice::HugePage } else { memmap2::Advice::NoHugePage };
        // This is only advice, and a kernel without transparent huge pages refuses it.
        let _ = self.0.advise_range(advice, bytes.start, bytes.len());
    }

    #[cfg(target_os = "linux")]
    pub(super) fn populate(&self, bytes: Range<usize>) {
        // This is only advice, and a kernel before 5.14 refuses it.
        let _ = self.0.advise_range(memmap2::Advice::PopulateWrite, bytes.start, bytes.len());
    }

    pub(super) fn discard(&self, pages: Range<usize>) {
        assert!(pages.end <= self.0.len());
        cfg_select! {
            target_os = "linux" => {
                let advice = memmap2::UncheckedAdvice::DontNeed;
                // SAFETY: the range is inside the mapping and stays mapped. Only raw pointers to
                // it are given out, and their users are told that it turns to zero.
                let _ = unsafe { self.0.unchecked_advise_range(advice, pages.start, pages.len()) };
            }
            _ => self.replace(pages),
        }
    }

    /// Maps fresh pages over the old ones. On macOS `MADV_DONTNEED` frees nothing, and the pages
    /// that `MADV_FREE` names stay resident until memory is short.
    #[cfg(any(test, not(target_os = "linux")))]
    fn replace(&self, pages: Range<usize>) {
        let start = self.0.as_mut_ptr().wrapping_add(pages.start).cast();
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_FIXED;
        // SAFETY: as for `MADV_DONTNEED`. The kernel swaps the pages in one step, so no other
        // thread finds the range unmapped.
        if unsafe { libc::mmap(start, pages.len(), access, flags, -1, 0) } == libc::MAP_FAILED {
            // The old pages may be gone, and other threads rely on every byte being accessible.
            super::abort("give memory back to the system");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;

    use crate::Mapping;
    use crate::mapping::tests::{PAGE, bytes};

    fn is_resident(mapping: &Mapping, index: usize) -> bool {
        let (page, mut state) = (bytes(mapping)[index].as_ptr().cast(), 0u8);
        // SAFETY: the range lies in one page, so one byte is written.
        assert_eq!(unsafe { libc::mincore(page, 1, (&raw mut state).cast()) }, 0);
        state & 1 == 1
    }

    #[test]
    fn discarded_and_replaced_pages_are_no_longer_resident() {
        let mapping = Mapping::new(4 * PAGE).unwrap();
        let samples = [0, PAGE, 2 * PAGE, 3 * PAGE];
        samples.iter().for_each(|&index| bytes(&mapping)[index].store(7, Relaxed));
        mapping.discard(0..PAGE);
        mapping.reservation.replace(mapping.lead + 2 * PAGE..mapping.lead + 3 * PAGE);
        assert_eq!(samples.map(|index| is_resident(&mapping, index)), [false, true, false, true]);
        assert_eq!(samples.map(|index| bytes(&mapping)[index].swap(1, Relaxed)), [0, 7, 0, 7]);
    }
}
