//! Several threads on one heap.

use std::sync::{Barrier, Mutex};
use std::thread;

use gclab::{Heap, Mutator};

use crate::support::*;

fn each_shared_heap(test: fn(&Heap)) {
    each_collector(move |collector| {
        for verify in [false, true] {
            let heap = fixed(collector, 2).verify(verify).build().unwrap();
            test(&heap);
            assert_eq!(live_objects(&mut heap.attach().unwrap()), 0);
        }
    });
}

/// Runs `turn` on three threads, each checking its own data, while a fourth collects back to back.
fn while_collecting(heap: &Heap, turn: impl Fn(&mut Mutator) + Sync) {
    thread::scope(|scope| {
        let threads = [5, 6, 7].map(|height| {
            let turn = &turn;
            scope.spawn(move || {
                let m = &mut heap.attach().unwrap();
                let (kept, start) = (tree(m, height), heap.snapshot().collections);
                while heap.snapshot().collections < start + 100 {
                    let young = tree(m, height - 1);
                    kept.get(m).set_first(&young);
                    drop(young);
                    turn(m);
                    assert_tree(kept.get(m), height);
                }
            })
        });
        let m = &mut heap.attach().unwrap();
        for round in (0..).take_while(|_| !threads.iter().all(|thread| thread.is_finished())) {
            if round % 5 == 0 { m.collect() } else { m.collect_young() }
        }
    });
}

#[test]
fn threads_keep_their_data_while_another_collects_back_to_back() {
    each_shared_heap(|heap| while_collecting(heap, |m| churn(m, 10)));
}

#[test]
fn threads_that_all_collect_keep_their_data() {
    each_shared_heap(|heap| while_collecting(heap, Mutator::collect_young));
}

#[test]
fn a_thread_that_only_polls_lets_others_collect() {
    each_shared_heap(|heap| {
        while_collecting(heap, |m| {
            let start = heap.snapshot().collections;
            while heap.snapshot().collections == start {
                m.safepoint();
                thread::yield_now();
            }
        });
    });
}

#[test]
fn threads_attach_leave_and_panic_during_collections() {
    let visits: [fn(&mut Mutator); 3] =
        [|m| churn(m, 10), |_| panic!("while running"), |m| m.blocking(|| panic!("while blocked"))];
    each_collector(move |collector| {
        let heap = &fixed(collector, 2).verify(true).build().unwrap();
        let visit = |action: fn(&mut Mutator)| {
            let m = &mut heap.attach().unwrap();
            let old = leaf(m, 0).root();
            m.collect();
            // The barrier's log must outlive the thread, or the next collection finds it wanting.
            let young = leaf(m, 1);
            old.get(young.mutator()).set_first(young);
            action(m);
        };
        while_collecting(heap, |m| {
            let visit = |action| thread::scope(|s| s.spawn(|| caught(|| visit(action))).join());
            let ends = m.blocking(|| visits.map(|action| visit(action).unwrap()));
            let ends = ends.each_ref().map(Option::as_deref);
            assert_eq!(ends, [None, Some("while running"), Some("while blocked")]);
        });
        assert_eq!(live_objects(&mut heap.attach().unwrap()), 0);
    });
}

#[test]
fn a_thread_blocked_on_a_lock_keeps_its_data_through_many_collections() {
    each_shared_heap(|heap| {
        let (lock, ready) = (Mutex::new(()), Barrier::new(2));
        thread::scope(|scope| {
            let _held = lock.lock().unwrap();
            scope.spawn(|| {
                let m = &mut heap.attach().unwrap();
                let mut list = List::new(m, 1000);
                m.blocking(|| {
                    ready.wait();
                    drop(lock.lock());
                });
                // Its allocation buffer is long gone, and must not be used again.
                (0..1000).for_each(|_| list.push(m).unwrap());
                m.collect_young();
                list.assert_whole(m);
            });
            ready.wait();
            let m = &mut heap.attach().unwrap();
            churn(m, 20 << 10);
            assert_eq!(live_objects(m), 1000);
        });
    });
}

#[test]
fn threads_that_fill_the_heap_with_garbage_never_run_out() {
    each_shared_heap(|heap| {
        thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| {
                    let m = &mut heap.attach().unwrap();
                    for _ in 0..20 {
                        let list = List::new(m, 1000);
                        churn(m, 500);
                        list.assert_whole(m);
                    }
                });
            }
        });
        assert_eq!(heap.snapshot().allocated_objects, 6 * 20 * 1500);
    });
}
