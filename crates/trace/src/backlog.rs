//! A grey set that outlives pauses, for marking beside the mutators.

use std::collections::LinkedList;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{hint, thread};

use gclab_heap::{Access, Address, Memory, Span};

use super::sync::parking_lot::{Condvar, Mutex, MutexGuard};
use super::sync::{AtomicBool, Instant};
use crate::Visitor;
use crate::grey::Grey;

/// How long a thread looks for a share before it sleeps. Waking it would hold up a mutator.
const WAKEFUL: Duration = Duration::from_micros(100);

/// The grey objects of a concurrent trace, in [`Share`]s that any thread can take, work on for as
/// long as it likes, and put back.
///
/// ```
/// use gclab_heap::{Memory, Span, Words};
/// use gclab_trace::Backlog;
///
/// let backlog = Backlog::default();
/// drop(backlog.start([Span::new(Memory::START, Words(2))]));
/// let share = backlog.try_take().expect("it was put back unfinished");
/// assert!(backlog.try_take().is_none() && !backlog.is_finished());
/// ```
#[derive(Debug, Default)]
pub struct Backlog {
    pool: Mutex<Pool>,
    changed: Condvar,
    /// Whether a thread has looked for a share in vain, or sleeps for lack of one. Only a hint.
    wanted: AtomicBool,
    /// Changed only with `pool` locked.
    closed: AtomicBool,
}

#[derive(Debug, Default)]
struct Pool {
    /// A vector would hold up whichever mutator made it grow, once it had many thousands.
    waiting: LinkedList<Grey>,
    /// The shares that threads hold.
    taken: usize,
    sleepers: usize,
    /// Whether one of them is to be woken when the last share is done.
    finish_is_awaited: bool,
    /// Whether a thread panicked with a share, so that some of the work may be lost.
    broken: bool,
}

impl Backlog {
    /// Adds the slots of some grey objects, as a share that the caller holds.
    pub fn start(&self, slots: impl IntoIterator<Item = Span>) -> Share<'_> {
        let mut share = self.share(&mut self.pool.lock(), Grey::default());
        share.add_slots(slots);
        share
    }

    /// Takes a share if one is waiting. If not, the holders of the others are asked to split them.
    pub fn try_take(&self) -> Option<Share<'_>> {
        self.take_from(&mut self.pool.lock())
    }

    /// Waits until it can take a share. `None` means that the backlog is closed.
    pub fn take(&self) -> Option<Share<'_>> {
        self.wait_for_share(false)
    }

    /// The same, but it also gives up once no object is grey.
    pub fn take_until_finished(&self) -> Option<Share<'_>> {
        self.wait_for_share(true)
    }

    fn wait_for_share(&self, until_finished: bool) -> Option<Share<'_>> {
        let (mut pool, start) = (self.pool.lock(), Instant::now());
        while !self.is_closed() {
            let share = self.take_from(&mut pool);
            if share.is_some() || (until_finished && pool.taken == 0) {
                return share;
            }
            if start.elapsed() < WAKEFUL {
                MutexGuard::unlocked(&mut pool, || (0..64).for_each(|_| hint::spin_loop()));
            } else {
                pool.finish_is_awaited |= until_finished;
                pool.sleepers += 1;
                self.changed.wait(&mut pool);
                pool.sleepers -= 1;
            }
        }
        None
    }

    fn take_from(&self, pool: &mut Pool) -> Option<Share<'_>> {
        let grey = pool.waiting.pop_back();
        self.wanted.store(grey.is_none() || pool.sleepers > pool.waiting.len(), Relaxed);
        grey.map(|grey| self.share(pool, grey))
    }

    fn share(&self, pool: &mut Pool, grey: Grey) -> Share<'_> {
        pool.taken += 1;
        Share { backlog: self, grey, was_unwinding: thread::panicking() }
    }

    /// Whether no object is grey. Only while the mutators are stopped does that stay so.
    ///
    /// # Panics
    /// If a thread has panicked while it held a share.
    pub fn is_finished(&self) -> bool {
        let pool = self.pool.lock();
        assert!(!pool.broken, "a thread panicked while it was marking");
        pool.taken == 0 && pool.waiting.is_empty()
    }

    /// Ends the trace, finished or not, and waits until every share has been put back.
    pub fn close(&self) {
        let mut pool = self.pool.lock();
        self.closed.store(true, Relaxed);
        self.changed.notify_all();
        self.changed.wait_while(&mut pool, |pool| pool.taken > 0);
    }

    /// Whether it has been [closed](Backlog::close).
    pub fn is_closed(&self) -> bool {
        self.closed.load(Relaxed)
    }

    fn put(&self, pool: &mut Pool, grey: Grey) {
        pool.waiting.push_back(grey);
        self.changed.notify_one();
    }
}

/// Part of a [`Backlog`]. Dropping it puts back what is left.
#[derive(Debug)]
pub struct Share<'a> {
    backlog: &'a Backlog,
    grey: Grey,
    /// A destructor may take a share during a panic that has nothing to do with marking.
    was_unwinding: bool,
}

impl Share<'_> {
    /// Whether there is more to do: it has grey objects, and the backlog is open.
    pub fn has_work(&self) -> bool {
        self.grey.len() > 0 && !self.backlog.is_closed()
    }

    /// Adds the slots of objects that have been visited.
    pub fn add_slots(&mut self, slots: impl IntoIterator<Item = Span>) {
        slots.into_iter().for_each(|slots| self.grey.push_slots(slots));
    }

    /// Adds objects that have yet to be visited.
    pub fn add_objects(&mut self, objects: impl IntoIterator<Item = Address>) {
        objects.into_iter().for_each(|object| self.grey.push_object(object));
    }

    /// Follows up to `edges` references, and gives how many. The visitor must not move objects.
    pub fn follow(&mut self, memory: &Memory, visitor: &mut impl Visitor, edges: usize) -> usize {
        let mut followed = 0;
        while followed < edges && self.grey.len() > 0 {
            followed += self.grey.drain(memory, visitor, Access::Shared, edges - followed);
        }
        followed
    }

    /// Puts back about half, if another thread has nothing to do.
    pub fn split_if_wanted(&mut self) {
        if self.grey.len() >= 2 && self.backlog.wanted.load(Relaxed) {
            self.backlog.wanted.store(false, Relaxed);
            let mut half = Grey::default();
            half.receive(self.grey.split());
            self.backlog.put(&mut self.backlog.pool.lock(), half);
        }
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        let pool = &mut *self.backlog.pool.lock();
        pool.taken -= 1;
        pool.broken |= thread::panicking() && !self.was_unwinding;
        if self.has_work() {
            self.backlog.put(pool, std::mem::take(&mut self.grey));
        } else if pool.taken == 0
            && (std::mem::take(&mut pool.finish_is_awaited) || self.backlog.is_closed())
        {
            self.backlog.changed.notify_all();
        }
    }
}
