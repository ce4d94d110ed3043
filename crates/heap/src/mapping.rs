//! Tables of atomic integers beside the heap, which take memory only where they are touched.
#![expect(unsafe_code, reason = "views a raw mapping as atomics")]

use std::fmt::Debug;
use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use gclab_os::Mapping;

use crate::RootSlot;

mod sealed {
    pub trait Sealed {
        /// Writes the entry without changing it.
        fn touch(&self);
    }
}

/// An atomic integer, which a [`SideTable`] can hold.
pub trait TableEntry: Sync + Debug + 'static + sealed::Sealed {}

macro_rules! table_entries {
    ($($atomic:ty),*) => {$(
        impl sealed::Sealed for $atomic {
            fn touch(&self) {
                let _ = self.compare_exchange(0, 0, Relaxed, Relaxed);
            }
        }
        impl TableEntry for $atomic {}
    )*};
}
table_entries!(AtomicU8, AtomicU16, AtomicU32, AtomicU64);

/// A slice of atomic integers beside the heap, all zero at first, that takes memory only where it
/// is touched. Get one from [`Setup::side_table`](crate::Setup::side_table).
#[derive(Debug)]
pub struct SideTable<T> {
    mapping: Arc<Mapping>,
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

    pub(crate) fn pages(&self) -> Arc<dyn TablePages> {
        Arc::new(SideTable { mapping: Arc::clone(&self.mapping), ..*self })
    }
}

/// A side table of any type, for managing its memory.
pub(crate) trait TablePages: Debug + Send + Sync {
    fn mapping(&self) -> &Mapping;

    fn bytes_of(&self, entries: Range<usize>) -> Range<usize>;

    fn touch(&self, entries: Range<usize>);
}

impl<T: TableEntry> TablePages for SideTable<T> {
    fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    fn bytes_of(&self, entries: Range<usize>) -> Range<usize> {
        entries.start * size_of::<T>()..entries.end * size_of::<T>()
    }

    fn touch(&self, entries: Range<usize>) {
        touch_pages(&self[entries]);
    }
}

/// Takes the page faults of `entries`. Unlike the system call for that, it holds no lock of the
/// kernel's that `malloc` may need.
pub(crate) fn touch_pages<T: TableEntry>(entries: &[T]) {
    const SMALL_PAGE: usize = 4096;
    entries.iter().step_by(SMALL_PAGE / size_of::<T>()).for_each(T::touch);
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

/// Root slots that never move, all null at first. Clones share them.
#[derive(Clone, Debug)]
pub(crate) struct RootStorage {
    words: NonNull<[AtomicU32]>,
    pub(crate) owner: RootOwner,
}

#[derive(Clone, Debug)]
pub(crate) enum RootOwner {
    Allocated(#[expect(dead_code, reason = "keeps the words alive")] Arc<[AtomicU32]>),
    Mapped(Arc<Mapping>),
}

// SAFETY: the storage keeps its words alive, and gives out only shared references to atomics.
unsafe impl Send for RootStorage {}
// SAFETY: as for `Send`.
unsafe impl Sync for RootStorage {}

impl RootStorage {
    pub(crate) fn allocate(len: usize) -> RootStorage {
        let words: Arc<[AtomicU32]> = (0..len).map(|_| AtomicU32::new(0)).collect();
        RootStorage { words: NonNull::from(&*words), owner: RootOwner::Allocated(words) }
    }

    pub(crate) fn reserve(len: usize) -> io::Result<RootStorage> {
        let size = len.checked_mul(size_of::<AtomicU32>()).ok_or(io::ErrorKind::OutOfMemory)?;
        let mapping = Arc::new(Mapping::new(size)?);
        let words = NonNull::slice_from_raw_parts(mapping.start().cast(), len);
        Ok(RootStorage { words, owner: RootOwner::Mapped(mapping) })
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[AtomicU32] {
        // SAFETY: `owner` keeps the words alive, and every bit pattern is a valid `AtomicU32`.
        unsafe { self.words.as_ref() }
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &[RootSlot] {
        // SAFETY: as for `words`, and a `RootSlot` is a transparent wrapper of an `AtomicU32`.
        unsafe { &*(self.words.as_ptr() as *const [RootSlot]) }
    }
}
