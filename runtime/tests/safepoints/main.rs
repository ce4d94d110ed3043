//! Model-checks the safepoint protocol: its real source, compiled against loom's primitives. Loom
//! fails any schedule that deadlocks, or in which a collection races with a running thread.

mod deadlock;
#[path = "../../src/heap/safepoint.rs"]
mod safepoint;
mod sync;

use std::cell::Cell;
use std::rc::Rc;

use loom::cell::UnsafeCell;
use loom::thread;

use self::safepoint::{Refusal, Safepoints};

struct World {
    /// A parked thread leaves the number of collections that have seen its state.
    safepoints: Safepoints<u32>,
    /// Running threads read it and collections write it, so that loom sees any overlap.
    heap: UnsafeCell<()>,
    collections: Cell<u32>,
}

/// An attached thread.
struct Mutator<'a> {
    world: &'a World,
    /// The collections up to now, all of which must have seen this thread's state.
    seen: u32,
}

impl Mutator<'_> {
    fn touch_heap(&self) {
        self.world.heap.with(|_| assert_eq!(self.seen, self.world.collections.get()));
    }

    fn block(&mut self) {
        let ticket = self.world.safepoints.park(self.seen);
        let (seen, collected, entry) = self.world.safepoints.resume(ticket);
        entry.unwrap();
        assert_eq!(collected, seen != self.seen);
        self.seen = seen;
        self.touch_heap();
    }

    fn poll(&mut self) {
        if self.world.safepoints.stop_is_requested() {
            self.block();
        }
    }

    fn collect(&mut self) {
        loop {
            let mut stopped = match self.world.safepoints.stop(|| (), || ()) {
                Ok(stopped) => stopped,
                Err(Refusal::Deadlock(deadlock)) => panic!("{deadlock}"),
                Err(Refusal::AnotherStop) => {
                    self.block();
                    continue;
                }
            };
            self.world.heap.with_mut(|_| self.world.collections.update(|count| count + 1));
            stopped.parked().chain([&mut self.seen]).for_each(|seen| *seen += 1);
            stopped.slowest.take();
            drop(stopped);
            return self.touch_heap();
        }
    }
}

/// Runs each program on a thread that attaches before it and detaches after it.
fn check(preemptions: usize, collections: u32, programs: &'static [fn(&mut Mutator)]) {
    fn attached(world: &World, program: fn(&mut Mutator)) {
        world.safepoints.enter().unwrap();
        let mut mutator = Mutator { world, seen: world.heap.with(|_| world.collections.get()) };
        program(&mut mutator);
        mutator.touch_heap();
        world.safepoints.leave();
    }
    gclab_loom::check(preemptions, move || {
        let (heap, safepoints) = (UnsafeCell::new(()), Safepoints::default());
        let world = Rc::new(World { safepoints, heap, collections: Cell::new(0) });
        let start = |&program| {
            let world = Rc::clone(&world);
            thread::spawn(move || attached(&world, program))
        };
        let others: Vec<_> = programs[1..].iter().map(start).collect();
        attached(&world, programs[0]);
        others.into_iter().for_each(|other| other.join().unwrap());
        assert_eq!(world.collections.get(), collections);
    });
}

#[test]
fn two_threads_that_collect_at_once_take_turns() {
    check(4, 2, &[|m| m.collect(), |m| m.collect()]);
}

#[test]
fn a_thread_that_is_still_parked_misses_no_collection() {
    check(4, 2, &[|m| (0..2).for_each(|_| m.collect()), |m| (0..2).for_each(|_| m.block())]);
}

#[test]
fn threads_attach_poll_and_leave_during_a_collection() {
    check(2, 1, &[|m| m.collect(), |m| m.poll(), |_| ()]);
}

#[test]
fn two_collecting_threads_and_a_blocked_one_all_finish() {
    check(1, 2, &[|m| m.collect(), |m| m.collect(), |m| m.block()]);
}
