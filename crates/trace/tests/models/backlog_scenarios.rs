//! Concurrent markings of a few edges. Loom fails any schedule that leaves a thread asleep for ever.

use std::rc::Rc;
use std::sync::LazyLock;

use gclab_heap::{Address, Memory, Span, Words};
use gclab_loom::check;
use loom::cell::Cell;
use loom::thread::{self, JoinHandle};

use super::backlog::{Backlog, Share};
use crate::Visitor;

static MEMORY: LazyLock<Memory> = LazyLock::new(|| Memory::reserve(Words(0), false).unwrap());

struct Marking {
    backlog: Backlog,
    /// How often each edge was followed. Loom fails two accesses that the backlog has not ordered.
    followed: Vec<Cell<usize>>,
}

impl Visitor for &Marking {
    fn visit(&mut self, slot: Address) {
        let times = &self.followed[slot.word_index()];
        times.set(times.get() + 1);
    }
}

impl Marking {
    fn new(edges: usize) -> Rc<Marking> {
        let followed = Vec::from_fn(edges, |_| Cell::new(0));
        Rc::new(Marking { backlog: Backlog::default(), followed })
    }

    /// Makes `count` edges grey, from the one numbered `first`.
    fn start(&self, first: usize, count: u32) -> Share<'_> {
        self.backlog.start([Span::new(Address::of_word(first), Words(count))])
    }

    fn step(mut self: &Self, share: &mut Share) {
        share.split_if_wanted();
        assert_eq!(share.follow(&MEMORY, &mut self, 1), 1);
    }

    fn drain(&self, mut share: Share) {
        while share.has_work() {
            self.step(&mut share);
        }
    }

    /// The part of a background worker.
    fn mark_until_closed(&self) {
        while let Some(share) = self.backlog.take() {
            self.drain(share);
        }
    }

    /// The part of a mutator that assists: it follows one edge, and puts the rest back.
    fn assist(&self) {
        if let Some(mut share) = self.backlog.try_take() {
            self.step(&mut share);
        }
    }

    /// The part of a mutator that cannot go on until the marking is done.
    fn finish(&self) {
        while let Some(share) = self.backlog.take_until_finished() {
            self.drain(share);
        }
        assert!(self.followed.iter().all(|times| times.get() == 1), "work remains");
        assert!(self.backlog.is_finished());
    }

    fn spawn(self: &Rc<Marking>, part: fn(&Marking)) -> JoinHandle<()> {
        let marking = Rc::clone(self);
        thread::spawn(move || part(&marking))
    }

    fn close(&self, others: impl IntoIterator<Item = JoinHandle<()>>) {
        self.backlog.close();
        // Nobody may be marking now, so these writes race with nothing.
        self.followed.iter().for_each(|times| assert!(times.take() <= 1));
        others.into_iter().for_each(|other| other.join().unwrap());
    }
}

#[test]
fn each_edge_is_followed_once_before_the_marking_finishes() {
    check(4, || {
        let marking = Marking::new(3);
        let worker = marking.spawn(Marking::mark_until_closed);
        drop(marking.start(0, 3));
        marking.finish();
        marking.close([worker]);
    });
}

#[test]
fn what_an_assist_puts_back_is_not_lost() {
    check(3, || {
        let marking = Marking::new(2);
        drop(marking.start(0, 2));
        let others = [marking.spawn(Marking::assist), marking.spawn(Marking::mark_until_closed)];
        marking.finish();
        marking.close(others);
    });
}

#[test]
fn a_barrier_can_add_work_while_a_worker_runs_out() {
    check(4, || {
        let marking = Marking::new(2);
        drop(marking.start(0, 1));
        let worker = marking.spawn(Marking::mark_until_closed);
        marking.start(1, 0).add_objects([Address::of_word(1)]);
        marking.finish();
        marking.close([worker]);
    });
}

#[test]
fn the_last_share_wakes_every_thread_that_waits_for_the_finish() {
    check(3, || {
        let marking = Marking::new(1);
        let share = marking.start(0, 1);
        let waiters = [marking.spawn(Marking::finish), marking.spawn(Marking::finish)];
        marking.drain(share);
        waiters.into_iter().for_each(|waiter| waiter.join().unwrap());
    });
}

#[test]
fn a_share_that_is_put_back_wakes_a_sleeping_worker() {
    check(4, || {
        let marking = Marking::new(1);
        let worker = marking.spawn(|marking| assert!(marking.backlog.take().is_some()));
        drop(marking.start(0, 1));
        worker.join().unwrap();
    });
}

#[test]
fn a_marking_that_looks_finished_is_finished() {
    check(4, || {
        let marking = Marking::new(2);
        drop(marking.start(0, 2));
        let worker = marking.spawn(Marking::mark_until_closed);
        if marking.backlog.is_finished() {
            assert!(marking.followed.iter().all(|times| times.get() == 1), "work remains");
        }
        marking.close([worker]);
    });
}

#[test]
fn closing_early_waits_for_every_share_and_releases_every_worker() {
    check(3, || {
        let marking = Marking::new(2);
        drop(marking.start(0, 2));
        let workers = [(); 2].map(|()| marking.spawn(Marking::mark_until_closed));
        marking.close(workers);
    });
}
