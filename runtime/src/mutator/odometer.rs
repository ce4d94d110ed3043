//! A mutator's allocation cursor, which also counts what it allocates.

use std::ops::Add;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};
use std::time::Duration;

use gclab_heap::{Address, Words};

use crate::ByteSize;

/// One object, in the cursor's upper half.
const ONE_OBJECT: u64 = 1 << 32;

/// What mutators have done since the heap was built.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mileage {
    pub(crate) objects: u64,
    pub(crate) allocated: ByteSize,
    pub(crate) slow_path: Duration,
}

impl Add for Mileage {
    type Output = Mileage;

    fn add(self, other: Mileage) -> Mileage {
        Mileage {
            objects: self.objects + other.objects,
            allocated: self.allocated + other.allocated,
            slow_path: self.slow_path + other.slow_path,
        }
    }
}

/// Only its mutator writes it, with plain stores, and any thread can read exact totals from it.
/// It has cache lines of its own.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(crate) struct Odometer {
    /// The next free address in the lower half, and the objects put in this run in the upper, so
    /// that one addition advances both.
    cursor: AtomicU64,
    /// What to add to the cursor's halves to get the totals; the bytes may have wrapped.
    objects: AtomicU64,
    bytes: AtomicU64,
    /// Odd while more than the cursor is changing: a sequence lock.
    version: AtomicU64,
    slow_path_nanoseconds: AtomicU64,
}

impl Odometer {
    /// Allocates `size` words at the cursor, if there are `room` words before `limit`.
    #[inline(always)]
    pub(super) fn bump(&self, size: Words, room: Words, limit: u32) -> Option<Address> {
        let cursor = self.cursor.load(Relaxed);
        if cursor as u32 + room.0 * 4 > limit {
            return None;
        }
        self.cursor.store(cursor + (ONE_OBJECT + size.size().bytes()), Relaxed);
        Some(Address::from_offset(cursor as u32))
    }

    pub(super) fn cursor(&self) -> Address {
        Address::from_offset(self.cursor.load(Relaxed) as u32)
    }

    /// Puts the cursor at the start of another run.
    pub(super) fn move_to(&self, start: Address) {
        let (old, new) = (self.cursor.load(Relaxed), u64::from(start.offset()));
        self.change(old / ONE_OBJECT, (old % ONE_OBJECT).wrapping_sub(new), new);
    }

    /// Counts an object that was put somewhere else than at the cursor.
    pub(super) fn add_object(&self, size: Words) {
        self.change(1, size.size().bytes(), self.cursor.load(Relaxed));
    }

    pub(super) fn add_slow_path(&self, time: Duration) {
        add(&self.slow_path_nanoseconds, time.as_nanos() as u64);
    }

    fn change(&self, more_objects: u64, more_bytes: u64, cursor: u64) {
        let version = self.version.load(Relaxed);
        self.version.store(version + 1, Relaxed);
        fence(Release);
        add(&self.objects, more_objects);
        add(&self.bytes, more_bytes);
        self.cursor.store(cursor, Relaxed);
        self.version.store(version + 2, Release);
    }

    pub(crate) fn read(&self) -> Mileage {
        loop {
            let version = self.version.load(Acquire);
            let cursor = self.cursor.load(Relaxed);
            let mileage = Mileage {
                objects: self.objects.load(Relaxed) + cursor / ONE_OBJECT,
                allocated: ByteSize(self.bytes.load(Relaxed).wrapping_add(cursor % ONE_OBJECT)),
                slow_path: Duration::from_nanos(self.slow_path_nanoseconds.load(Relaxed)),
            };
            fence(Acquire);
            if version.is_multiple_of(2) && self.version.load(Relaxed) == version {
                return mileage;
            }
            std::thread::yield_now();
        }
    }
}

fn add(total: &AtomicU64, more: u64) {
    total.store(total.load(Relaxed).wrapping_add(more), Relaxed);
}
