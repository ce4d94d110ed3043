//! Recruiting helpers, waiting for them, and their panics.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use gclab_heap::{Access, Worker, Workers};

/// Runs `job` on every worker, once all have arrived.
fn run_on_all<R: Send>(workers: &Workers, job: impl Fn(&Worker) -> R + Sync) -> Vec<R> {
    let arrived = Barrier::new(workers.count());
    workers.run(|worker| {
        worker.recruit();
        arrived.wait();
        job(worker)
    })
}

#[test]
fn a_job_is_exclusive_until_a_helper_is_recruited() {
    for (count, afterwards) in [(1, Access::Exclusive), (2, Access::Shared)] {
        let accesses = Workers::new(count, false).run(|worker| {
            let before = worker.access();
            worker.recruit();
            (before, worker.access(), worker.can_recruit())
        });
        assert_eq!(accesses[0], (Access::Exclusive, afterwards, false));
    }
}

#[test]
fn each_worker_has_its_own_number_and_the_caller_is_first() {
    for count in [1, 2, 5, 16] {
        let mut ran = run_on_all(&Workers::new(count, false), |w| (w.id(), thread::current().id()));
        assert_eq!(ran[0], (0, thread::current().id()));
        ran.sort_by_key(|&(id, _)| id);
        assert!(ran.iter().map(|&(id, _)| id).eq(0..count));
    }
}

#[test]
fn the_same_helper_serves_every_job() {
    let workers = Workers::new(2, false);
    let threads = || run_on_all(&workers, |_| thread::current().id());
    assert_eq!(threads(), threads());
}

#[test]
fn a_helper_finishes_before_its_job_returns_or_never_starts() {
    let (workers, started) = (Workers::new(4, false), AtomicUsize::new(0));
    let mut finished = 0;
    for round in 0..3000 {
        let results = workers.run(|worker| {
            started.fetch_add(1, Relaxed);
            worker.recruit();
            (0..round % 4).for_each(|_| thread::yield_now());
        });
        finished += results.len();
        assert_eq!(started.load(Relaxed), finished);
    }
}

#[test]
fn a_panic_on_any_worker_reaches_the_caller_and_spares_the_pool() {
    let workers = Workers::new(3, false);
    for culprit in 0..3 {
        let released = AtomicUsize::new(0);
        let job = |worker: &Worker| {
            if worker.id() == culprit {
                panic::panic_any(culprit);
            }
            while !worker.is_abandoned() {
                thread::yield_now();
            }
            released.fetch_add(1, Relaxed);
        };
        let payload = panic::catch_unwind(AssertUnwindSafe(|| run_on_all(&workers, job)));
        assert_eq!(payload.unwrap_err().downcast_ref(), Some(&culprit));
        assert_eq!(released.into_inner(), 2);
        assert_eq!(run_on_all(&workers, |worker| worker.is_abandoned()), [false; 3]);
    }
}
