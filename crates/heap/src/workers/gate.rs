//! Lending a job to helpers that may arrive at any time, or never.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sync::{AtomicUsize, Backoff, Condvar, Mutex};

/// Gives a loan to each helper that arrives while it is open. Once [`close`](Gate::close) has
/// returned, no helper is using the loan, and none ever will.
pub(super) struct Gate<T> {
    door: Mutex<Door<T>>,
    /// The helpers that may be using the loan. Changed only with `door` locked.
    inside: AtomicUsize,
    emptied: Condvar,
}

struct Door<T> {
    /// `None` once the gate is closed.
    loan: Option<T>,
    entered: usize,
}

impl<T: Copy> Gate<T> {
    pub(super) fn new(loan: T) -> Gate<T> {
        Gate {
            door: Mutex::new(Door { loan: Some(loan), entered: 0 }),
            inside: AtomicUsize::new(0),
            emptied: Condvar::new(),
        }
    }

    /// Unless the gate is closed, calls `work` with the loan and this helper's number, from 1 up.
    /// `work` must neither keep the loan nor unwind.
    pub(super) fn pass_through(&self, work: impl FnOnce(T, usize)) {
        let mut door = self.door.lock();
        let Some(loan) = door.loan else { return };
        door.entered += 1;
        let id = door.entered;
        self.inside.fetch_add(1, Relaxed);
        drop(door);

        work(loan, id);

        let _door = self.door.lock();
        self.inside.fetch_sub(1, Release);
        self.emptied.notify_one();
    }

    /// Lets nobody else in, and waits until those inside have left. Only one thread may call it.
    pub(super) fn close(&self) {
        self.door.lock().loan = None;
        // They are finishing too, and going to sleep would take longer than that.
        let backoff = Backoff::new();
        while self.inside.load(Acquire) != 0 && !backoff.is_completed() {
            backoff.snooze();
        }
        self.emptied.wait_while(&mut self.door.lock(), |_| self.inside.load(Acquire) != 0);
    }
}
