//! Traces of a few packets. Loom fails any schedule that leaves a thread asleep for ever.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use gclab_loom::check;
use loom::sync::atomic::AtomicUsize;
use loom::thread::{self, JoinHandle};

use super::termination::Termination;

/// Packets are numbered from zero, and working on each but the last offers the next.
struct Trace {
    termination: Termination,
    packets: usize,
    /// A bit for each packet on offer. It orders no more than a deque does.
    offered: AtomicUsize,
    /// Relaxed, so that only the protocol can make another worker's count visible.
    worked: Vec<AtomicUsize>,
}

impl Trace {
    fn new(packets: usize) -> Arc<Trace> {
        let worked = Vec::from_fn(packets, |_| AtomicUsize::new(0));
        Arc::new(Trace {
            termination: Termination::new(),
            packets,
            offered: AtomicUsize::new(0),
            worked,
        })
    }

    fn offer(&self, packet: usize) {
        self.termination.offer(|| {
            self.offered.fetch_or(1 << packet, Release);
        });
    }

    fn take(&self) -> Option<usize> {
        let without_lowest = |bits: usize| bits.checked_sub(1).map(|below| bits & below);
        let bits = self.offered.try_update(Acquire, Relaxed, without_lowest).ok()?;
        Some(bits.trailing_zeros() as usize)
    }

    fn work(&self, packet: usize) {
        if packet + 1 < self.packets {
            self.offer(packet + 1);
        }
        self.worked[packet].fetch_add(1, Relaxed);
    }

    /// Takes packets until the trace is over, when each must have been worked on once.
    fn help(&self) {
        while let Some(packet) = self.termination.seek(|| self.take()) {
            self.work(packet);
            self.termination.retire();
        }
        assert!(self.worked.iter().all(|times| times.load(Relaxed) == 1), "work remains");
    }

    /// The part of the first worker, which starts with a token.
    fn lead(&self) {
        self.work(0);
        self.termination.retire();
        self.help();
    }

    fn spawn(self: &Arc<Trace>, part: fn(&Trace)) -> JoinHandle<()> {
        let trace = Arc::clone(self);
        thread::spawn(move || part(&trace))
    }
}

fn join(helpers: impl IntoIterator<Item = JoinHandle<()>>) {
    helpers.into_iter().for_each(|helper| helper.join().unwrap());
}

#[test]
fn two_workers_do_each_packet_once_and_end_only_after_the_last() {
    check(3, || {
        let trace = Trace::new(3);
        let helper = trace.spawn(Trace::help);
        trace.lead();
        join([helper]);
    });
}

#[test]
fn three_workers_do_each_packet_once_and_end_only_after_the_last() {
    check(2, || {
        let trace = Trace::new(2);
        let helpers = [trace.spawn(Trace::help), trace.spawn(Trace::help)];
        trace.lead();
        join(helpers);
    });
}

#[test]
fn taking_back_a_packet_does_not_end_the_trace() {
    check(3, || {
        let trace = Trace::new(3);
        let helper = trace.spawn(Trace::help);
        trace.work(0);
        while let Some(packet) = trace.take() {
            trace.termination.retire();
            trace.work(packet);
        }
        trace.termination.retire();
        trace.help();
        join([helper]);
    });
}

#[test]
fn an_absent_helper_delays_nobody_and_a_late_one_leaves_at_once() {
    check(3, || {
        let trace = Trace::new(3);
        trace.lead();
        join([trace.spawn(Trace::help)]);
        assert!(!trace.termination.has_seekers());
    });
}

#[test]
fn an_offer_wakes_a_sleeping_helper() {
    check(3, || {
        let trace = Trace::new(1);
        let helper = trace.spawn(|trace| {
            assert_eq!(trace.termination.seek(|| trace.take()), Some(0));
        });
        // This worker keeps its token, so only the offer can wake the helper.
        trace.offer(0);
        join([helper]);
    });
}

#[test]
fn abandoning_releases_every_waiting_worker() {
    check(2, || {
        let trace = Trace::new(1);
        let wait = |trace: &Trace| assert_eq!(trace.termination.seek(|| trace.take()), None);
        let helpers = [trace.spawn(wait), trace.spawn(wait)];
        trace.termination.abandon();
        join(helpers);
    });
}
