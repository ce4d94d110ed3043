//! Finding the deadlocks of threads that are attached to several heaps.
//!
//! A thread that waits for one heap's stop to end cannot reach a safepoint of the other heaps that
//! it runs on, so their stops must wait for that one. If this relation between heaps has a cycle,
//! no stop in it can ever end. The thread whose wait would close a cycle is told so instead.

use std::cell::RefCell;

use parking_lot::Mutex;

use super::HeapId;

/// Pairs of heaps: a stop of the first cannot begin until the stop of the second has ended.
static WAITS: Mutex<Vec<(HeapId, HeapId)>> = Mutex::new(Vec::new());

thread_local! {
    /// The heaps whose stops wait for this thread.
    static RUNS_ON: RefCell<Vec<HeapId>> = const { RefCell::new(Vec::new()) };
}

/// One heap's part in the detection.
pub(super) struct DeadlockDetector {
    heap: HeapId,
    /// Whether `WAITS` has a pair that ends in this heap. Most programs never take its lock.
    is_awaited: bool,
}

impl Default for DeadlockDetector {
    fn default() -> DeadlockDetector {
        DeadlockDetector { heap: HeapId::next(), is_awaited: false }
    }
}

// An attachment in another thread-local may be dropped after `RUNS_ON` is, hence each `try_with`.
impl DeadlockDetector {
    pub(super) fn thread_runs(&self) {
        let _ = RUNS_ON.try_with(|heaps| heaps.borrow_mut().push(self.heap));
    }

    pub(super) fn thread_stops(&self) {
        let _ = RUNS_ON.try_with(|heaps| heaps.borrow_mut().retain(|&heap| heap != self.heap));
    }

    /// Notes that this thread waits for the heap's current stop, unless that could then never end.
    pub(super) fn may_wait(&mut self) -> bool {
        let others = |heaps: &RefCell<Vec<HeapId>>| -> Vec<HeapId> {
            heaps.borrow().iter().copied().filter(|&heap| heap != self.heap).collect()
        };
        let held_up = RUNS_ON.try_with(others).unwrap_or_default();
        if held_up.is_empty() {
            return true;
        }
        let mut waits = WAITS.lock();
        if awaited_by(self.heap, &waits).iter().any(|heap| held_up.contains(heap)) {
            return false;
        }
        waits.extend(held_up.into_iter().map(|heap| (heap, self.heap)));
        self.is_awaited = true;
        true
    }

    pub(super) fn stop_ends(&mut self) {
        if std::mem::take(&mut self.is_awaited) {
            WAITS.lock().retain(|&(_, awaited)| awaited != self.heap);
        }
    }
}

/// `heap`, and each heap whose stop must end before its own can.
fn awaited_by(heap: HeapId, waits: &[(HeapId, HeapId)]) -> Vec<HeapId> {
    let (mut found, mut scanned) = (vec![heap], 0);
    while let Some(&next) = found.get(scanned) {
        for &(waiting, awaited) in waits {
            if waiting == next && !found.contains(&awaited) {
                found.push(awaited);
            }
        }
        scanned += 1;
    }
    found
}
