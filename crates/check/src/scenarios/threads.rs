//! Several threads on one heap.

use std::panic;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, OnceLock};
use std::thread;

use gclab::{Attachment, Heap, Mutator};
use parking_lot::Mutex;

use super::Scenario;
use crate::Fault;
use crate::fixtures::*;
use crate::subject::Subject;
use crate::watchdog::{self, THREAD_PREFIX};

pub(crate) const RUNNING: &[Scenario] = &[
    |subject| on_each_heap(subject, |heap| while_collecting(heap, |m, _| churn(m, 10))),
    |subject| on_each_heap(subject, |heap| while_collecting(heap, |m, _| m.collect_young())),
    |subject| on_each_heap(subject, garbage_on_every_thread),
];

pub(crate) const STOPPING: &[Scenario] = &[
    |subject| on_each_heap(subject, only_polling),
    |subject| on_each_heap(subject, blocked_on_a_lock),
    coming_and_going,
];

/// The stack of each thread that runs [`together`] with others.
const STACK_BYTES: usize = 2 << 20;

/// What threads that run [`together`] know of each other.
#[derive(Default)]
struct Team {
    ended: AtomicUsize,
    failed: AtomicBool,
}

impl Team {
    /// Whether another thread has failed, so that waiting for it is in vain.
    fn has_failed(&self) -> bool {
        self.failed.load(Relaxed)
    }
}

/// Runs `work` with each number below `threads`, each on its own thread, and raises the first fault.
fn together(threads: usize, work: impl Fn(usize, &Team) + Sync) {
    let (team, faults) = (Team::default(), Mutex::new(Vec::new()));
    // The threads wait for each other, so none may begin unless all can.
    let all_started = OnceLock::<bool>::new();
    let member = |index| {
        if !all_started.wait() {
            return;
        }
        if let Err(fault) = watchdog::catch(|| work(index, &team)) {
            faults.lock().push(fault);
            team.failed.store(true, Relaxed);
        }
        team.ended.fetch_add(1, Relaxed);
    };
    thread::scope(|scope| {
        let started = (0..threads).try_for_each(|index| {
            let thread = thread::Builder::new().name(format!("{THREAD_PREFIX} {index}"));
            thread.stack_size(STACK_BYTES).spawn_scoped(scope, move || member(index)).map(drop)
        });
        all_started.get_or_init(|| started.is_ok());
        faults.lock().extend(started.err().map(|cause| Fault::no_thread(STACK_BYTES, &cause)));
    });
    // A failed collection breaks the heap, and another thread may be the first to say so.
    let faults = faults.into_inner().into_iter();
    if let Some(fault) = faults.min_by_key(|fault| fault.problem.contains("the heap is unusable")) {
        watchdog::raise(fault);
    }
}

fn join(heap: &Heap) -> Attachment {
    heap.attach().expect("the collector supports threads")
}

fn on_each_heap(subject: &Subject, scenario: fn(&Heap)) {
    for verify in [true, false] {
        on_heap(subject, verify, scenario);
    }
}

fn on_heap(subject: &Subject, verify: bool, scenario: fn(&Heap)) {
    let heap = attach(subject.heap(2).verify(verify)).heap().clone();
    scenario(&heap);
    assert_live(&mut join(&heap), 0);
}

/// Runs `turn` on three threads, each checking its own data, while a fourth collects back to back.
fn while_collecting(heap: &Heap, turn: impl Fn(&mut Mutator, &Team) + Sync) {
    together(4, |index, team| {
        let m = &mut join(heap);
        if index == 3 {
            for round in (0u64..).take_while(|_| team.ended.load(Relaxed) < 3) {
                if round % 5 == 0 { m.collect() } else { m.collect_young() }
            }
            return;
        }
        let height = 5 + index as u32;
        let (kept, start) = (tree(m, height), heap.snapshot().collections);
        while heap.snapshot().collections < start + 100 && !team.has_failed() {
            let young = tree(m, height - 1);
            kept.get(m).set_first(&young);
            drop(young);
            turn(m, team);
            assert_tree(kept.get(m), height);
        }
    });
}

fn garbage_on_every_thread(heap: &Heap) {
    together(6, |_, _| {
        let m = &mut join(heap);
        for _ in 0..20 {
            let list = List::new(m, 1000);
            churn(m, 500);
            list.assert_whole(m);
        }
    });
    let counted = heap.snapshot().allocated_objects;
    assert!(counted == 180_000, "six threads allocated 180000 objects, and {counted} were counted");
}

fn only_polling(heap: &Heap) {
    while_collecting(heap, |m, team| {
        let start = heap.snapshot().collections;
        while heap.snapshot().collections == start && !team.has_failed() {
            m.safepoint();
            thread::yield_now();
        }
    });
}

fn blocked_on_a_lock(heap: &Heap) {
    let (lock, ready) = (Mutex::new(()), Barrier::new(2));
    together(2, |index, _| {
        if index == 0 {
            let _held = lock.lock();
            ready.wait();
            ready.wait();
            let m = &mut join(heap);
            churn(m, 20 << 10);
            return assert_live(m, 1000);
        }
        ready.wait();
        let m = &mut join(heap);
        // The other thread goes on even if this fails.
        let list = watchdog::catch(|| List::new(m, 1000));
        m.blocking(|| {
            ready.wait();
            drop(lock.lock());
        });
        let mut list = list.unwrap_or_else(|fault| watchdog::raise(fault));
        // Its allocation buffer is long gone, and must not be used again.
        (0..1000).for_each(|_| fits(list.push(m)));
        m.collect_young();
        list.assert_whole(m);
    });
}

/// Threads attach, leave and panic during collections.
fn coming_and_going(subject: &Subject) {
    struct OnPurpose;
    fn give_up() {
        panic::resume_unwind(Box::new(OnPurpose));
    }
    fn visit(heap: &Heap, ending: fn(&mut Mutator)) {
        let m = &mut join(heap);
        let old = leaf(m, 0).root();
        m.collect();
        // The barrier's log must outlive the thread, or the next collection finds it wanting.
        let young = leaf(m, 1);
        old.get(young.mutator()).set_first(young);
        ending(m);
    }
    const ENDINGS: [fn(&mut Mutator); 3] =
        [|m| churn(m, 10), |_| give_up(), |m| m.blocking(give_up)];
    on_heap(subject, true, |heap| {
        let visitor =
            |index: usize, _: &Team| match panic::catch_unwind(panic::AssertUnwindSafe(|| {
                visit(heap, ENDINGS[index])
            })) {
                Err(payload) if !payload.is::<OnPurpose>() => panic::resume_unwind(payload),
                ending => assert!(ending.is_ok() == (index == 0), "a thread's panic was lost"),
            };
        while_collecting(heap, |m, _| m.blocking(|| together(ENDINGS.len(), visitor)));
    });
}
