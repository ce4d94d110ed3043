//! The storage behind a table.
//!
//! A slot has one writer at a time, and is read only after the workers have been joined. Relaxed
//! loads and stores are therefore enough, even for an addition.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crossbeam::utils::CachePadded;

/// With the flag, these fill 128 bytes, which is the padding on x86-64 and AArch64.
const SLOTS_PER_LINE: usize = 15;

/// Where one time or counter is kept: a single slot, or one in each worker's lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub per_worker: bool,
    pub index: usize,
}

/// An `Option<u64>`, stored as one more than its value so that a new table is all zeroes.
#[derive(Debug, Default)]
pub(crate) struct Slot(AtomicU64);

impl Slot {
    #[inline]
    pub fn get(&self) -> Option<u64> {
        self.0.load(Relaxed).checked_sub(1)
    }

    #[inline]
    pub fn set(&self, value: u64) {
        self.0.store(value.saturating_add(1), Relaxed);
    }

    #[inline]
    pub fn record_or_add(&self, value: u64) {
        self.set(self.get().unwrap_or(0).saturating_add(value));
    }
}

#[derive(Default)]
struct Line {
    slots: [Slot; SLOTS_PER_LINE],
    /// In a worker's first line: whether it has written to any of its lines. Readers pass over
    /// idle workers, of which a short pause may have hundreds.
    written: AtomicBool,
}

pub(crate) struct Slots {
    serial: Box<[Slot]>,
    /// Worker 0's lines, then worker 1's, and so on. No line is shared.
    lines: Box<[CachePadded<Line>]>,
    lines_per_worker: usize,
    workers: usize,
}

impl Slots {
    pub fn new(serial_columns: usize, worker_columns: usize, workers: usize) -> Slots {
        let lines_per_worker = worker_columns.div_ceil(SLOTS_PER_LINE);
        Slots {
            serial: (0..serial_columns).map(|_| Slot::default()).collect(),
            lines: (0..workers * lines_per_worker).map(|_| CachePadded::default()).collect(),
            lines_per_worker,
            workers,
        }
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    /// How many slots `column` has.
    #[inline]
    pub fn height(&self, column: Column) -> usize {
        if column.per_worker { self.workers } else { 1 }
    }

    /// The workers that have written anything, in order.
    pub fn active_workers(&self) -> Vec<usize> {
        let first_lines = self.lines.iter().step_by(self.lines_per_worker.max(1)).enumerate();
        first_lines.filter(|(_, line)| line.written.load(Relaxed)).map(|(id, _)| id).collect()
    }

    #[inline]
    pub fn get(&self, column: Column, worker: usize) -> Option<u64> {
        self.slot(column, worker).get()
    }

    /// A slot that is about to be written.
    #[inline]
    pub fn claim(&self, column: Column, worker: usize) -> &Slot {
        let slot = self.slot(column, worker);
        if column.per_worker {
            self.lines[worker * self.lines_per_worker].written.store(true, Relaxed);
        }
        slot
    }

    #[inline]
    fn slot(&self, column: Column, worker: usize) -> &Slot {
        let height = self.height(column);
        assert!(worker < height, "no slot for worker {worker}: there are only {height}");
        if !column.per_worker {
            return &self.serial[column.index];
        }
        let line = &self.lines[worker * self.lines_per_worker + column.index / SLOTS_PER_LINE];
        &line.slots[column.index % SLOTS_PER_LINE]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn no_cache_line_holds_slots_of_two_workers() {
        for columns in [1, SLOTS_PER_LINE, SLOTS_PER_LINE + 1, 40] {
            let slots = Slots::new(1, columns, 5);
            let mut owners = HashMap::new();
            for worker in 0..5 {
                for index in 0..columns {
                    let slot = slots.claim(Column { per_worker: true, index }, worker);
                    let line = std::ptr::from_ref(slot).addr() / align_of::<CachePadded<u8>>();
                    assert_eq!(*owners.entry(line).or_insert(worker), worker);
                }
            }
        }
    }
}
