//! Tables of atomic integers beside the heap, each in a mapping of its own.
#![expect(unsafe_code, reason = "views a raw mapping as atomics")]

use std::io;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use gclab_os::Mapping;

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
            std::slice::from_raw_parts(self.start.as_ptr(), self.mapping.size() / size_of::<T>())
        }
    }
}
