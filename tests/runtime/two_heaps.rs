//! Threads that are attached to the same two heaps.

use std::sync::Barrier;
use std::thread;

use gclab::{Attachment, Heap, collectors};

use crate::support::*;

fn two_heaps() -> [Heap; 2] {
    [(); 2].map(|()| fixed(collectors::DEFAULT, 4).build().unwrap())
}

/// Runs each program on a thread that is attached to both heaps, and gives the panics.
fn run_on_both(programs: [fn(&mut Attachment, &mut Attachment); 2]) -> Vec<String> {
    let (heaps, attached) = (two_heaps(), Barrier::new(2));
    let run = |program: fn(&mut Attachment, &mut Attachment)| {
        let [mut first, mut second] = heaps.each_ref().map(|heap| heap.attach().unwrap());
        attached.wait();
        caught(|| program(&mut first, &mut second))
    };
    let panics = thread::scope(|scope| {
        let threads = programs.map(|program| scope.spawn(move || run(program)));
        threads.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
    });
    for heap in heaps {
        heap.collect().expect("the heap is still usable");
    }
    panics
}

#[test]
fn stopping_a_heap_each_is_reported_to_one_thread() {
    watchdog(|| {
        let panics = run_on_both([|first, _| first.collect(), |_, second| second.collect()]);
        assert_eq!(panics.len(), 1);
        assert_contains(&panics[0], "deadlock between heaps");
    });
}

#[test]
fn parking_for_a_stop_that_cannot_begin_is_reported() {
    watchdog(|| {
        let (heaps, attached) = (&two_heaps(), &Barrier::new(3));
        let polls = |index: usize| {
            let mut mutators = heaps.each_ref().map(|heap| heap.attach().unwrap());
            attached.wait();
            while !mutators.iter().all(|m| m.safepoint_is_due()) {
                thread::yield_now();
            }
            attached.wait();
            caught(|| mutators[index].safepoint())
        };
        let panics: Vec<_> = thread::scope(|scope| {
            let pollers = [0, 1].map(|index| scope.spawn(move || polls(index)));
            attached.wait();
            heaps.iter().for_each(|heap| drop(scope.spawn(|| heap.collect().unwrap())));
            attached.wait();
            pollers.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
        });
        assert_eq!(panics.len(), 1);
        assert_contains(&panics[0], "deadlock between heaps");
    });
}

#[test]
fn threads_that_collect_only_one_of_the_heaps_are_left_alone() {
    watchdog(|| {
        let churns: fn(&mut Attachment, &mut Attachment) = |first, _| churn(first, 20_000);
        assert_eq!(run_on_both([churns; 2]), [""; 0]);
    });
}

#[test]
fn using_one_heap_inside_the_other_ones_blocking_is_safe() {
    watchdog(|| {
        let heaps = &two_heaps();
        thread::scope(|scope| {
            for [outer, inner] in [[0, 1], [1, 0]] {
                scope.spawn(move || {
                    let m = &mut heaps[outer].attach().unwrap();
                    for _ in 0..200 {
                        m.collect();
                        m.blocking(|| heaps[inner].collect().unwrap());
                    }
                });
            }
        });
    });
}
