//! Model-checks the workers' gate: its real source, compiled against loom's primitives.

#[path = "../../src/workers/gate.rs"]
mod protocol;

mod sync {
    pub use gclab_loom::Backoff;
    pub use gclab_loom::parking_lot::{Condvar, Mutex};
    pub use loom::sync::atomic::AtomicUsize;
}

use std::rc::Rc;

use gclab_loom::check;
use loom::cell::Cell;
use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use loom::thread::{self, JoinHandle};

use self::protocol::Gate;

struct Job {
    gate: Gate<()>,
    /// How often each helper's number has been used. These stand for all that a job borrows: loom
    /// fails any two accesses to one of them that the gate has not ordered.
    turns: [Cell<usize>; 2],
    /// Loom switches threads only at a lock or an atomic, so a helper touches this while inside.
    progress: AtomicUsize,
}

impl Job {
    fn new() -> Rc<Job> {
        let (turns, progress) = Default::default();
        Rc::new(Job { gate: Gate::new(()), turns, progress })
    }

    /// Starts a helper that does `work` if it gets in, and tells whether it did.
    fn recruit(self: &Rc<Job>, work: impl FnOnce(&Rc<Job>) + 'static) -> JoinHandle<bool> {
        let job = Rc::clone(self);
        thread::spawn(move || {
            let mut has_entered = false;
            job.gate.pass_through(|(), id| {
                has_entered = true;
                job.progress.fetch_add(1, Relaxed);
                work(&job);
                job.turns[id - 1].set(job.turns[id - 1].get() + 1);
            });
            has_entered
        })
    }

    /// Ends the loan, and gives how many helpers took part. Their numbers must be the lowest.
    fn finish(&self) -> usize {
        self.progress.fetch_add(1, Relaxed);
        self.gate.close();
        let turns = self.turns.each_ref().map(Cell::take);
        std::assert_matches!(turns, [0, 0] | [1, 0] | [1, 1]);
        turns.iter().sum()
    }
}

#[test]
fn each_helper_has_left_when_the_gate_has_closed_or_never_enters() {
    check(3, || {
        let job = Job::new();
        let helpers = [job.recruit(|_| ()), job.recruit(|_| ())];
        let finished = job.finish();
        let entered = helpers.map(|helper| usize::from(helper.join().unwrap()));
        assert_eq!(entered.iter().sum::<usize>(), finished);
    });
}

#[test]
fn that_holds_for_a_helper_that_another_helper_recruits() {
    check(3, || {
        let (job, second) = (Job::new(), Rc::new(std::cell::Cell::new(None)));
        let recruited = Rc::clone(&second);
        let first = job.recruit(move |job| recruited.set(Some(job.recruit(|_| ()))));
        let finished = job.finish();
        let first = first.join().unwrap();
        let second = second.take().is_some_and(|helper| helper.join().unwrap());
        assert_eq!(usize::from(first) + usize::from(second), finished);
    });
}

#[test]
fn an_absent_helper_delays_nobody_and_a_late_one_is_turned_away() {
    check(3, || {
        let job = Job::new();
        assert_eq!(job.finish(), 0);
        assert!(!job.recruit(|_| ()).join().unwrap());
    });
}
