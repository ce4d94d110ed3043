//! The heap's words, and the only code that turns an address into a pointer.
#![expect(unsafe_code, reason = "indexes the mapping by masked addresses")]

mod paging;

use std::io;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use gclab_os::Mapping;
use parking_lot::Mutex;

use crate::mapping::TablePages;
use crate::record::{Event, Recorder};
use crate::{Address, Slot, Span, Words};

/// How many words can be reached from any masked address without a further check.
const WINDOW: usize = 64;

/// The words from some address: enough for any record.
pub type Window = [AtomicU32; WINDOW];

/// A heap's memory: a handle that is cheap to clone.
///
/// Every address is safe to use. The mapping's size is a power of two and a little more, and an
/// address is masked into it, so a wild one reads or damages some other word of the same heap and
/// nothing else.
#[derive(Clone, Debug)]
pub struct Memory {
    base: NonNull<u8>,
    /// Keeps an offset aligned, and at least `WINDOW` words short of the mapping's end.
    mask: u32,
    /// The address, in the process, that is `mask` bytes after `base`.
    last_window: usize,
    end: Address,
    /// The number of words in the mapping, or zero if there is a recorder: so one test serves a
    /// copy as its bounds check and as its look for a recorder.
    unrecorded_words: u32,
    poisons: bool,
    mappings: Arc<Mappings>,
}

#[derive(Debug)]
struct Mappings {
    words: Mapping,
    /// Each side table, and the words that one of its entries covers.
    side_tables: Mutex<Vec<(Arc<dyn TablePages>, Words)>>,
    recorder: OnceLock<Arc<dyn Recorder>>,
    /// Whether every page is to be huge, and not only those that were prepared as such.
    all_huge: AtomicBool,
}

// SAFETY: `base` points into `mappings`, which is shared, and is only accessed atomically.
unsafe impl Send for Memory {}
// SAFETY: as for `Send`.
unsafe impl Sync for Memory {}

impl Memory {
    /// The lowest address of an object. The words below it are what a null reference reads.
    pub const START: Address = Address::of_word(WINDOW);
    /// The size of a huge page, 2 MiB, which is the least that can be given back to the system.
    pub const HUGE_PAGE: Words = Words(Mapping::HUGE_PAGE as u32 / 4);
    /// What freed memory holds in a heap that is being verified.
    pub const POISON: u32 = 0xdead_deae;
    /// Short of 4 GiB, so that adding a small object's size to an address cannot overflow.
    const MAX_END: Address = Address::from_offset(0u32.wrapping_sub(64 << 10));

    /// Reserves address space for a heap of up to `limit` words, or 4 GiB if that is less. With
    /// `poisons`, [`free`](Memory::free) overwrites what it is given.
    pub fn reserve(limit: Words, poisons: bool) -> io::Result<Memory> {
        let end = Address::of_word(limit.count().clamp(WINDOW, Memory::MAX_END.word_index()));
        let masked = (end.offset() as usize).next_power_of_two();
        let words = Mapping::new(masked + WINDOW * 4)?;
        let (base, mask) = (words.start(), masked - 4);
        let (side_tables, recorder, all_huge) = Default::default();
        let mappings = Arc::new(Mappings { words, side_tables, recorder, all_huge });
        let unrecorded_words = (mask / 4 + WINDOW) as u32;
        let last_window = base.addr().get() + mask;
        Ok(Memory {
            base,
            mask: mask as u32,
            last_window,
            end,
            unrecorded_words,
            poisons,
            mappings,
        })
    }

    /// The same memory, which tells `recorder` what is done through this handle and its clones.
    ///
    /// # Panics
    /// If it has a recorder already.
    pub fn recorded_by(self, recorder: Arc<dyn Recorder>) -> Memory {
        self.mappings.recorder.set(recorder).expect("a memory has one recorder");
        Memory { unrecorded_words: 0, ..self }
    }

    /// Whether it has a recorder.
    #[inline(always)]
    pub fn is_recorded(&self) -> bool {
        self.unrecorded_words == 0
    }

    /// Tells the recorder, if there is one. The primitives do this by themselves.
    #[inline(always)]
    pub fn record(&self, event: Event) {
        if self.is_recorded() {
            self.tell_recorder(event);
        }
    }

    #[cold]
    #[inline(never)]
    fn tell_recorder(&self, event: Event) {
        self.mappings.recorder.get().inspect(|recorder| recorder.record(self, event));
    }

    /// All the words that may hold objects.
    #[inline]
    pub fn span(&self) -> Span {
        Span { start: Memory::START, end: self.end }
    }

    /// The words that may hold objects while the heap's size is `capacity`.
    pub fn up_to(&self, capacity: Words) -> Span {
        Span::between(Memory::START, Address::of_word(capacity.count().min(self.end.word_index())))
    }

    /// The words from `address`.
    #[inline(always)]
    pub fn window(&self, address: Address) -> &Window {
        // SAFETY: by the invariant of `mask`, the window is aligned and inside the mapping, which
        // `self` keeps alive. Every bit pattern is a valid `AtomicU32`.
        unsafe { self.base.add((address.offset() & self.mask) as usize).cast().as_ref() }
    }

    /// The address of a word of this memory.
    #[inline(always)]
    pub fn address_of(&self, word: &AtomicU32) -> Address {
        Address::from_offset(word.as_ptr().addr().wrapping_sub(self.base.addr().get()) as u32)
    }

    /// The words from `offset` words after the start of `window`.
    ///
    /// # Safety
    /// `window` is part of this memory.
    ///
    /// # Panics
    /// If they are outside the mapping.
    #[inline(always)]
    pub unsafe fn window_after(&self, window: &Window, offset: Words) -> &Window {
        let start = window.as_ptr().addr() + offset.count() * 4;
        if start > self.last_window {
            corrupt_length();
        }
        // SAFETY: `start` is aligned, and lies between `window` and the last window.
        unsafe { &*self.base.as_ptr().with_addr(start).cast() }
    }

    /// The word at `address`.
    #[inline(always)]
    pub fn word(&self, address: Address) -> &AtomicU32 {
        &self.window(address)[0]
    }

    /// The `len` words from `start`.
    ///
    /// # Panics
    /// If they reach outside the mapping.
    #[inline(always)]
    pub fn words(&self, start: Address, len: Words) -> &[AtomicU32] {
        let first = start.word_index();
        if first + len.count() > self.mask as usize / 4 + WINDOW {
            outside(start, len);
        }
        // SAFETY: just checked to be inside the mapping, which `self` keeps alive.
        unsafe { std::slice::from_raw_parts(self.base.cast().add(first).as_ptr(), len.count()) }
    }

    /// Pointers to the ends of `run`. The words from any pointer before the second are a
    /// [`Window`] for as long as this memory lives.
    ///
    /// # Panics
    /// If the run ends outside the heap.
    #[inline]
    pub fn run(&self, run: Span) -> Range<*mut AtomicU32> {
        assert!(run.start <= run.end && run.end <= self.end, "{run:?} is not part of the heap");
        let pointer =
            |at: Address| self.base.cast::<AtomicU32>().as_ptr().wrapping_add(at.word_index());
        pointer(run.start)..pointer(run.end)
    }

    /// Reads a slot, as a collector does in a pause.
    #[inline(always)]
    pub fn load(&self, slot: Address) -> Slot {
        Slot(self.word(slot).load(Relaxed))
    }

    /// Points a slot at its object's new address, without the write barrier.
    #[inline(always)]
    pub fn update(&self, slot: Address, target: Address) {
        self.store(slot, Slot::to(target));
    }

    #[inline(always)]
    pub(crate) fn store(&self, slot: Address, value: Slot) {
        self.word(slot).store(value.0, Relaxed);
        self.record(Event::Update(slot, value));
    }

    /// Copies words to `to`, lowest first, so the two places may overlap if `to` is the lower.
    #[inline]
    pub fn slide(&self, from: Span, to: Address) {
        if !self.try_slide(from, to) {
            self.slide_slowly(from, to);
        }
    }

    /// Does nothing, and says so, if there is a recorder or the words reach outside the mapping.
    #[inline(always)]
    pub(crate) fn try_slide(&self, from: Span, to: Address) -> bool {
        let (source, target, len) = (from.start.word_index(), to.word_index(), from.len().count());
        if source.max(target) + len > self.unrecorded_words as usize {
            return false;
        }
        // SAFETY: just checked to be inside the mapping, which `self` keeps alive.
        let words = |first| unsafe {
            std::slice::from_raw_parts(self.base.cast().add(first).as_ptr(), len)
        };
        copy_words(words(source), words(target));
        true
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn slide_slowly(&self, from: Span, to: Address) {
        copy_words(self.words(from.start, from.len()), self.words(to, from.len()));
        self.record(Event::Copy(from, to));
    }

    /// Declares that `span` holds nothing live. Under verification it is poisoned, so that a
    /// reference to it is caught; otherwise only a recorder takes notice.
    #[inline]
    pub fn free(&self, span: Span) {
        self.record(Event::Free(span));
        if self.poisons {
            for word in self.words(span.start, span.len()) {
                word.store(Memory::POISON, Relaxed);
            }
        }
    }

    /// Starts to fetch the word at `address` into the cache.
    #[inline(always)]
    pub fn prefetch(&self, address: Address) {
        prefetch(self.base.as_ptr().wrapping_add(address.offset() as usize).cast());
    }
}

#[inline(always)]
fn copy_words(source: &[AtomicU32], target: &[AtomicU32]) {
    for (source, target) in source.iter().zip(target) {
        target.store(source.load(Relaxed), Relaxed);
    }
}

/// Starts to fetch a word into the cache. The pointer need not be valid.
#[inline(always)]
pub fn prefetch(word: *const AtomicU32) {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch never faults, and SSE is part of x86-64.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(word.cast()) }
        }
        target_arch = "aarch64" => {
            // SAFETY: a prefetch never faults and changes nothing.
            unsafe {
                std::arch::asm!(
                    "prfm pldl1keep, [{}]",
                    in(reg) word,
                    options(nostack, readonly, preserves_flags),
                );
            }
        }
        _ => _ = word,
    }
}

#[cold]
fn corrupt_length() -> ! {
    panic!("the heap is corrupt: an array's length reaches outside it")
}

#[cold]
fn outside(start: Address, len: Words) -> ! {
    panic!("the heap is corrupt: {} at {start} would reach outside it", len.size())
}
