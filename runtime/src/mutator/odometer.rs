//! A mutator's allocation cursor, which also counts what it allocates.

use std::ops::Add;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};
use std::time::Duration;

use gclab_heap::{Memory, Span, Words};

use crate::ByteSize;

/// What mutators have done since the heap was built.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mileage {
    pub(crate) objects: u64,
    pub(crate) allocated: ByteSize,
    pub(crate) slow_path: Duration,
    /// The processor time that they have spent on the collector's work, outside pauses.
    pub(crate) collector_cpu: Duration,
}

impl Add for Mileage {
    type Output = Mileage;

    fn add(self, other: Mileage) -> Mileage {
        Mileage {
            objects: self.objects + other.objects,
            allocated: self.allocated + other.allocated,
            slow_path: self.slow_path + other.slow_path,
            collector_cpu: self.collector_cpu + other.collector_cpu,
        }
    }
}

/// The start of a new object: a pointer into a run of the memory that the odometer was last given.
#[derive(Clone, Copy)]
pub(crate) struct Fresh(pub(super) *mut AtomicU32);

/// Only the owning mutator writes these fields, with plain stores, and any thread can read exact
/// totals from them. The exception is [`trap`](Odometer::trap), which any thread calls to request a
/// safepoint.
///
/// The cursor is never past `end`, and they and `limit` are null or in one run of the heap.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Odometer {
    cursor: AtomicPtr<AtomicU32>,
    /// The fast path allocates up to here: `end`, or null to send all to the slow path.
    limit: AtomicUsize,
    objects: AtomicU64,
    end: AtomicUsize,
    /// The bytes allocated, less the cursor's address; it wraps.
    bytes: AtomicU64,
    /// Odd while `bytes` and the cursor are changing together: a sequence lock.
    version: AtomicU64,
    slow_path_nanoseconds: AtomicU64,
    collector_cpu_nanoseconds: AtomicU64,
}

impl Odometer {
    /// Allocates `size` words at the cursor, if the fast path has `room` words, which is no fewer.
    #[inline(always)]
    pub(super) fn bump(&self, size: Words, room: Words) -> Option<Fresh> {
        let cursor = self.cursor.load(Relaxed);
        if cursor.wrapping_add(room.max(size).count().max(1)).addr() > self.limit.load(Relaxed) {
            std::hint::cold_path();
            return None;
        }
        self.cursor.store(cursor.wrapping_add(size.count()), Relaxed);
        add(&self.objects, 1);
        Some(Fresh(cursor))
    }

    /// The words that are left in the run.
    pub(super) fn room(&self) -> Words {
        Words(((self.end.load(Relaxed) - self.cursor.load(Relaxed).addr()) / 4) as u32)
    }

    /// Allocates `size` of them, off the fast path.
    pub(super) fn advance(&self, size: Words) {
        assert!(size <= self.room());
        self.cursor.store(self.cursor.load(Relaxed).wrapping_add(size.count()), Relaxed);
        add(&self.objects, 1);
    }

    /// Puts the cursor at the start of another run, with the fast path closed.
    pub(super) fn move_to(&self, memory: &Memory, run: Span) {
        let words = memory.run(run);
        let old = self.cursor.load(Relaxed).addr() as u64;
        self.change(old.wrapping_sub(words.start.addr() as u64), words.start);
        self.end.store(words.end.addr(), Relaxed);
        self.trap();
    }

    /// Lets the fast path use the rest of the run.
    pub(super) fn open(&self) {
        self.limit.store(self.end.load(Relaxed), Relaxed);
    }

    /// Sends the mutator's next allocation to the slow path, unless it is just changing runs.
    pub(crate) fn trap(&self) {
        self.limit.store(0, Relaxed);
    }

    /// Whether the fast path may allocate, if there is room.
    #[inline(always)]
    pub(super) fn is_open(&self) -> bool {
        self.limit.load(Relaxed) != 0
    }

    /// Counts an object that was put somewhere else than at the cursor.
    #[inline(always)]
    pub(super) fn add_object(&self, size: Words) {
        add(&self.bytes, size.size().bytes());
        add(&self.objects, 1);
    }

    pub(super) fn add_slow_path(&self, time: Duration) {
        add(&self.slow_path_nanoseconds, time.as_nanos() as u64);
    }

    pub(super) fn add_collector_cpu(&self, time: Duration) {
        add(&self.collector_cpu_nanoseconds, time.as_nanos() as u64);
    }

    fn change(&self, more_bytes: u64, cursor: *mut AtomicU32) {
        let version = self.version.load(Relaxed);
        self.version.store(version + 1, Relaxed);
        fence(Release);
        add(&self.bytes, more_bytes);
        self.cursor.store(cursor, Relaxed);
        self.version.store(version + 2, Release);
    }

    pub(crate) fn read(&self) -> Mileage {
        loop {
            let version = self.version.load(Acquire);
            let cursor = self.cursor.load(Relaxed).addr() as u64;
            let mileage = Mileage {
                objects: self.objects.load(Relaxed),
                allocated: ByteSize(self.bytes.load(Relaxed).wrapping_add(cursor)),
                slow_path: Duration::from_nanos(self.slow_path_nanoseconds.load(Relaxed)),
                collector_cpu: Duration::from_nanos(self.collector_cpu_nanoseconds.load(Relaxed)),
            };
            fence(Acquire);
            if version.is_multiple_of(2) && self.version.load(Relaxed) == version {
                return mileage;
            }
            std::thread::yield_now();
        }
    }
}

#[inline(always)]
fn add(total: &AtomicU64, more: u64) {
    total.store(total.load(Relaxed).wrapping_add(more), Relaxed);
}
