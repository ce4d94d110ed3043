//! The deletion barrier, which keeps the snapshot whole.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gclab_heap::{Address, Barrier, LogEntry, Store};
use parking_lot::RwLock;

use crate::cycle::Cycle;

/// The entries in a full SATB buffer. A Remark goes through at most this many for each mutator.
const BUFFER: usize = 128;

/// Logs each object that a mutator may be hiding from the trace. A mutator shades its own buffer
/// when that is full, and the Remark pause shades the rest.
#[derive(Default)]
pub(crate) struct SnapshotBarrier {
    cycle: RwLock<Option<Arc<Cycle>>>,
    /// Whether the cycle has begun to clear weak references.
    is_clearing: AtomicBool,
}

impl SnapshotBarrier {
    /// Called at the end of each pause that changes the cycle.
    pub(crate) fn report_to(&self, cycle: Option<&Arc<Cycle>>) {
        *self.cycle.write() = cycle.cloned();
        self.is_clearing.store(cycle.is_some_and(|it| it.marking.weak.is_clearing()), Relaxed);
    }
}

impl Barrier for SnapshotBarrier {
    // Mutators that race on one slot may miss each other's values, but the first to write has seen
    // the value from the snapshot, and only that one matters.
    fn before_store(&self, store: Store, log: &mut Vec<LogEntry>) {
        log.extend(store.old.reference().map(keep));
    }

    fn before_weak_read(&self, holder: Address) {
        if self.is_clearing.load(Relaxed) {
            self.cycle.read().iter().for_each(|cycle| cycle.marking.weak.before_read(holder));
        }
    }

    fn after_weak_read(&self, object: Address, log: &mut Vec<LogEntry>) {
        log.push(keep(object));
    }

    fn log_limit(&self) -> usize {
        BUFFER
    }

    fn drain(&self, log: &[LogEntry]) {
        self.cycle
            .read()
            .as_ref()
            .expect("the barrier is on only during a cycle")
            .filter_buffer(log);
    }
}

fn keep(object: Address) -> LogEntry {
    LogEntry { object, slot: Address::NULL }
}
