//! Stopping every mutator so that one of them can collect.
//!
//! A thread is *running* while it may touch the heap. To stop the world, a running thread raises a
//! flag and waits until it is the only one. The others see the flag at their next safepoint and
//! *park*: they leave their state here, and take it back when they run again. A thread that sleeps
//! through several collections stays parked, so every one of them sees its state.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Thread};
use std::time::Duration;

use super::deadlock::DeadlockDetector;
use super::sync::{AtomicBool, Condvar, Mutex, MutexGuard};

/// How often a stop repeats its nudge to the threads that are still running.
const NUDGE_EVERY: Duration = Duration::from_micros(200);

pub(crate) struct Safepoints<T> {
    /// A copy of `State::stopping` that is cheap to poll.
    requested: AtomicBool,
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    stopping: bool,
    running: usize,
    /// Threads that wait to run. They go before the next stop, so that none starves.
    waiting: usize,
    /// The state of each parked thread, by ticket.
    parked: Vec<Option<T>>,
    stops: u64,
    /// The last thread to stop running while a stop waited.
    slowest: Option<Thread>,
    detector: DeadlockDetector,
}

impl<T> State<T> {
    fn stop_running(&mut self) {
        self.running -= 1;
        self.detector.thread_stops();
        if self.stopping {
            self.slowest = Some(thread::current());
        }
    }
}

/// Waiting for this heap's stop would have been a deadlock, so the thread did not wait.
#[derive(Debug)]
pub(crate) struct Deadlock;

impl fmt::Display for Deadlock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "deadlock between heaps: this thread must wait for a collection of one heap, which waits \
             for a collection of another, which waits for this thread; attach to one heap only inside the \
             other's `blocking`",
        )
    }
}

/// Why a thread cannot stop the world.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// Another thread is doing so, and this one must park.
    AnotherStop,
    Deadlock(Deadlock),
}

/// A parked thread's claim to its state.
pub(crate) struct Ticket {
    place: usize,
    stops: u64,
}

impl<T> Default for Safepoints<T> {
    fn default() -> Self {
        let state = State {
            stopping: false,
            running: 0,
            waiting: 0,
            parked: Vec::new(),
            stops: 0,
            slowest: None,
            detector: DeadlockDetector::default(),
        };
        Safepoints {
            requested: AtomicBool::new(false),
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }
}

impl<T> Safepoints<T> {
    /// Whether a running thread should park.
    #[inline]
    pub(crate) fn stop_is_requested(&self) -> bool {
        self.requested.load(Relaxed)
    }

    /// Starts a new thread running, even if it fails.
    pub(crate) fn enter(&self) -> Result<(), Deadlock> {
        self.run().1
    }

    fn run(&self) -> (MutexGuard<'_, State<T>>, Result<(), Deadlock>) {
        let mut state = self.state.lock();
        // A stop that still waits for another thread has touched nothing, so one more may run.
        let is_deadlocked = state.stopping && !state.detector.may_wait() && state.running > 1;
        if !is_deadlocked {
            state.waiting += 1;
            self.changed.wait_while(&mut state, |state| state.stopping);
            state.waiting -= 1;
        }
        state.running += 1;
        state.detector.thread_runs();
        self.changed.notify_all();
        (state, (!is_deadlocked).ok_or(Deadlock))
    }

    /// Stops a thread running for good.
    pub(crate) fn leave(&self) {
        self.state.lock().stop_running();
        self.changed.notify_all();
    }

    /// Stops a thread running until it calls [`resume`](Safepoints::resume).
    pub(crate) fn park(&self, value: T) -> Ticket {
        let mut state = self.state.lock();
        let place = state.parked.iter().position(Option::is_none).unwrap_or_else(|| {
            state.parked.push(None);
            state.parked.len() - 1
        });
        state.parked[place] = Some(value);
        state.stop_running();
        self.changed.notify_all();
        Ticket { place, stops: state.stops }
    }

    /// Waits for any stop to end. Gives the thread's state, whether there was a stop, and what
    /// [`enter`](Safepoints::enter) gives.
    pub(crate) fn resume(&self, ticket: Ticket) -> (T, bool, Result<(), Deadlock>) {
        let (mut state, entry) = self.run();
        let value = state.parked[ticket.place].take().expect("a ticket is used once");
        (value, state.stops != ticket.stops, entry)
    }

    /// Stops every other thread. `begin` is called just before they are asked to. `nudge` hurries
    /// them to a safepoint, and may be missed.
    pub(crate) fn stop(
        &self,
        begin: impl FnOnce(),
        nudge: impl Fn(),
    ) -> Result<Stopped<'_, T>, Refusal> {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.waiting > 0 && !state.stopping);
        if state.stopping {
            return Err(Refusal::AnotherStop);
        }
        if state.running > 1 && !state.detector.may_wait() {
            return Err(Refusal::Deadlock(Deadlock));
        }
        begin();
        state.stopping = true;
        self.requested.store(true, Relaxed);
        while state.running > 1 {
            nudge();
            self.changed.wait_for(&mut state, NUDGE_EVERY);
        }
        let (parked, slowest) = (std::mem::take(&mut state.parked), state.slowest.take());
        Ok(Stopped { safepoints: self, parked, slowest })
    }
}

/// The stopped world, which starts again when this is dropped.
pub(crate) struct Stopped<'a, T> {
    safepoints: &'a Safepoints<T>,
    parked: Vec<Option<T>>,
    /// The thread that was waited for longest, if any was.
    pub(crate) slowest: Option<Thread>,
}

impl<T> Stopped<'_, T> {
    /// The state of every other thread.
    pub(crate) fn parked(&mut self) -> impl Iterator<Item = &mut T> {
        self.parked.iter_mut().flatten()
    }
}

impl<T> Drop for Stopped<'_, T> {
    fn drop(&mut self) {
        let mut state = self.safepoints.state.lock();
        state.parked = std::mem::take(&mut self.parked);
        state.stops += 1;
        state.stopping = false;
        state.detector.stop_ends();
        self.safepoints.requested.store(false, Relaxed);
        self.safepoints.changed.notify_all();
    }
}
