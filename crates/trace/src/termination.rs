//! Deciding that a parallel trace is over, while workers join at any time or never.
//!
//! There is one *token* for each worker that has work and one for each packet on offer. Offering a
//! packet makes a token, taking the packet takes over its token, and a worker that runs out of work
//! retires its own. Only the holder of a token can make another, so once there are none there never
//! will be, and the trace is over. A worker that has not started holds none, and so delays nobody.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::sync::{AtomicBool, AtomicUsize, Backoff, Condvar, LOOKS_BEFORE_SLEEP, Mutex};

#[derive(Debug)]
pub(crate) struct Termination {
    tokens: AtomicUsize,
    /// Workers that are looking for work, awake or asleep. Only a hint.
    seekers: AtomicUsize,
    abandoned: AtomicBool,
    /// How many workers sleep. They look for work once more with this locked, and whoever changes
    /// what they would find locks it afterwards, so no wake-up is lost.
    sleepers: Mutex<usize>,
    changed: Condvar,
}

impl Termination {
    /// Starts with one token: the first worker's.
    pub(crate) fn new() -> Termination {
        Termination {
            tokens: AtomicUsize::new(1),
            seekers: AtomicUsize::new(0),
            abandoned: AtomicBool::new(false),
            sleepers: Mutex::new(0),
            changed: Condvar::new(),
        }
    }

    /// Offers the packet that `publish` makes visible. The caller holds a token.
    pub(crate) fn offer(&self, publish: impl FnOnce()) {
        self.tokens.fetch_add(1, Relaxed);
        publish();
        self.wake(Condvar::notify_one);
    }

    /// Gives up the caller's token, because it has no work left.
    pub(crate) fn retire(&self) {
        if self.tokens.fetch_sub(1, AcqRel) == 1 {
            self.wake(Condvar::notify_all);
        }
    }

    /// Ends the trace early, because a worker has panicked and will never retire.
    pub(crate) fn abandon(&self) {
        self.abandoned.store(true, Relaxed);
        self.wake(Condvar::notify_all);
    }

    /// Whether any worker is waiting for work.
    pub(crate) fn has_seekers(&self) -> bool {
        self.seekers.load(Relaxed) > 0
    }

    /// Waits until `take` finds a packet, whose token is then the caller's, or the trace is over.
    pub(crate) fn seek<T>(&self, mut take: impl FnMut() -> Option<T>) -> Option<T> {
        self.seekers.fetch_add(1, Relaxed);
        let found = self.wait_for(|| match take() {
            None if self.tokens.load(Acquire) > 0 && !self.abandoned.load(Relaxed) => None,
            packet => Some(packet),
        });
        self.seekers.fetch_sub(1, Relaxed);
        found
    }

    fn wait_for<T>(&self, mut look: impl FnMut() -> Option<T>) -> T {
        let backoff = Backoff::new();
        for _ in 0..LOOKS_BEFORE_SLEEP {
            if let Some(found) = look() {
                return found;
            }
            backoff.snooze();
        }
        let mut sleepers = self.sleepers.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            if let Some(found) = look() {
                return found;
            }
            *sleepers += 1;
            sleepers = self.changed.wait(sleepers).unwrap_or_else(PoisonError::into_inner);
            *sleepers -= 1;
        }
    }

    fn wake(&self, notify: fn(&Condvar)) {
        if *self.sleepers.lock().unwrap_or_else(PoisonError::into_inner) > 0 {
            notify(&self.changed);
        }
    }
}
