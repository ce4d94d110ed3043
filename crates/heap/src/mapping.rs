//! Zeroed memory from the operating system, committed as it is touched.
#![expect(unsafe_code, reason = "views a raw mapping as atomics")]

use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use memmap2::{MmapOptions, MmapRaw};

use crate::Memory;

const HUGE_PAGE: usize = Memory::HUGE_PAGE.count() * 4;

/// Below this size huge pages would commit more memory than they save time.
const HUGE_PAGES_FROM: usize = 2 * HUGE_PAGE;

/// `len` bytes from `start`, readable and writable until the mapping is dropped.
#[derive(Debug)]
pub(crate) struct Mapping {
    map: MmapRaw,
    /// The bytes of `map` that are skipped to reach a huge page's boundary.
    lead: usize,
    len: usize,
}

impl Mapping {
    pub(crate) fn new(len: usize) -> io::Result<Mapping> {
        let alignment = if len >= HUGE_PAGES_FROM { HUGE_PAGE } else { 8 };
        let map = MmapOptions::new().len(len + alignment).no_reserve_swap().map_anon()?;
        let map = MmapRaw::from(map);
        #[cfg(target_os = "linux")]
        if alignment == HUGE_PAGE {
            // Only advice: a kernel without transparent huge pages refuses it.
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        let address = map.as_ptr().addr();
        Ok(Mapping { map, lead: address.next_multiple_of(alignment) - address, len })
    }

    /// The first byte, aligned to at least eight.
    pub(crate) fn start(&self) -> NonNull<u8> {
        NonNull::new(self.map.as_mut_ptr().wrapping_add(self.lead)).expect("mappings are not null")
    }

    /// Has the system provide the pages of `bytes` now, where it can. Their contents stay.
    pub(crate) fn commit(&self, bytes: Range<usize>) {
        #[cfg(target_os = "linux")]
        // Only advice: a kernel before 5.14 refuses it.
        let _ = self.map.advise_range(
            memmap2::Advice::PopulateWrite,
            self.lead + bytes.start,
            bytes.len(),
        );
        let _ = bytes;
    }

    /// Gives the whole huge pages within `bytes` back to the system. Their contents are lost.
    pub(crate) fn decommit(&self, bytes: Range<usize>) {
        // The kernel drops whole pages, and a small mapping's lead is not a whole page.
        let start = bytes.start.next_multiple_of(HUGE_PAGE);
        let end = bytes.end.min(self.len) / HUGE_PAGE * HUGE_PAGE;
        if self.len >= HUGE_PAGES_FROM && start < end {
            #[cfg(unix)]
            // SAFETY: the range is inside the mapping and stays mapped. It is only ever accessed
            // as atomics, for which turning to zero is no different from another thread's stores.
            let _ = unsafe {
                let advice = memmap2::UncheckedAdvice::DontNeed;
                self.map.unchecked_advise_range(advice, self.lead + start, end - start)
            };
        }
    }
}

mod sealed {
    pub trait Sealed {}
}

/// An atomic integer, which a [`SideTable`] can hold.
pub trait TableEntry: Sync + sealed::Sealed {}

macro_rules! table_entries {
    ($($atomic:ty),*) => {$(
        impl sealed::Sealed for $atomic {}
        impl TableEntry for $atomic {}
    )*};
}
table_entries!(AtomicU8, AtomicU16, AtomicU32, AtomicU64);

/// A slice of atomic integers beside the heap, all zero at first, that takes memory only where it
/// is touched. Get one from [`Setup::side_table`](crate::Setup::side_table).
#[derive(Debug)]
pub struct SideTable<T> {
    pub(crate) mapping: Arc<Mapping>,
    start: NonNull<T>,
    entries: PhantomData<T>,
}

// SAFETY: the table keeps its mapping alive, and gives out only shared references to atomics.
unsafe impl<T: TableEntry> Send for SideTable<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: TableEntry> Sync for SideTable<T> {}

impl<T: TableEntry> SideTable<T> {
    pub(crate) fn new(len: usize) -> io::Result<SideTable<T>> {
        let mapping = Arc::new(Mapping::new(len * size_of::<T>())?);
        Ok(SideTable { start: mapping.start().cast(), mapping, entries: PhantomData })
    }
}

impl<T: TableEntry> Deref for SideTable<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is aligned, has that many bytes and lives as long as `self`. Every
        // bit pattern is a valid atomic integer.
        unsafe {
            std::slice::from_raw_parts(self.start.as_ptr(), self.mapping.len / size_of::<T>())
        }
    }
}
