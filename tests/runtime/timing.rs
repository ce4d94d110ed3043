//! The figures of real collections: windows, resets, phases and counters.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use gclab::timing::{Level, PhaseRole};
use gclab::{ByteSize, Collection, Mutator, Snapshot};

use crate::support::*;

const ROUNDS: u64 = 40;
const NODES: u64 = 5000;
const GARBAGE_KIB: u64 = 700;

/// Fills a small heap many times over, with some survivors, calling `between` after each round.
fn program(m: &mut Mutator, mut between: impl FnMut(&mut Mutator)) {
    let mut kept = [(); 3].map(|()| List::new(m, 0));
    for round in 0..ROUNDS as usize {
        kept[round % 3] = List::new(m, NODES as u32);
        churn(m, GARBAGE_KIB);
        between(m);
    }
    m.collect();
}

/// Collections, objects freed, bytes freed and time paused.
type Cost = (u64, u64, ByteSize, Duration);

fn cost(collection: &Collection) -> Cost {
    (1, collection.freed_objects(), collection.freed(), collection.pause)
}

fn total(costs: impl Iterator<Item = Cost>) -> Cost {
    costs.fold(Cost::default(), |a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2, a.3 + b.3))
}

fn assert_windows_cover_the_program(windows: &[Snapshot], run: Cost) {
    let costs = windows.iter().map(|w| (w.collections, w.freed_objects, w.freed, w.pauses.total));
    assert_eq!(total(costs), run);
    assert!(windows.iter().filter(|window| window.collections > 0).count() > 2);
    assert!(windows.iter().all(|it| it.pauses.total <= it.window.length));
    let objects: u64 = windows.iter().map(|window| window.allocated_objects).sum();
    let bytes: u64 = windows.iter().map(|window| window.allocated.bytes()).sum();
    assert_eq!(objects, ROUNDS * (NODES + GARBAGE_KIB));
    assert_eq!(bytes, ROUNDS * (NODES * NODE_BYTES + GARBAGE_KIB * 1024));
    for [earlier, later] in windows.array_windows().map(|[a, b]| [a.window, b.window]) {
        assert_eq!((later.index, later.start), (earlier.index + 1, earlier.start + earlier.length));
    }
}

#[test]
fn windows_sum_to_the_whole_run() {
    each_collector(|collector| {
        let (mut m, costs) = observe(fixed(collector, 2), cost);
        let mut windows = Vec::new();
        program(&mut m, |m| windows.push(m.heap().snapshot_and_reset()));
        windows.push(m.heap().snapshot());
        assert_windows_cover_the_program(&windows, total(costs.try_iter()));
    });
}

#[test]
fn windows_cut_by_another_thread_sum_to_the_whole_run() {
    each_collector(|collector| {
        let (mut m, costs) = observe(fixed(collector, 2), cost);
        let (heap, done) = (m.heap().clone(), AtomicBool::new(false));
        let mut windows = thread::scope(|scope| {
            let cutter = scope.spawn(|| {
                let cuts = std::iter::from_fn(|| {
                    thread::sleep(Duration::from_micros(20));
                    (!done.load(Relaxed)).then(|| heap.snapshot_and_reset())
                });
                cuts.collect::<Vec<_>>()
            });
            // Each round waits for a cut, so that there are some however threads are scheduled.
            let mut seen = 0;
            let outcome = caught(|| {
                program(&mut m, |_| {
                    let mut indices = std::iter::repeat_with(|| heap.snapshot().window.index);
                    seen = indices.find(|&index| index > seen).unwrap();
                });
            });
            done.store(true, Relaxed);
            assert_eq!(outcome, None);
            cutter.join().unwrap()
        });
        windows.push(heap.snapshot());
        assert_windows_cover_the_program(&windows, total(costs.try_iter()));
    });
}

#[test]
fn a_reset_changes_no_collection() {
    each_collector(|collector| {
        let history = |between: fn(&mut Mutator)| {
            let (mut m, notes) = observe(fixed(collector, 2).workers(1), |c| {
                (c.id, c.kind(), c.cause, c.before, c.after, c.promoted, c.objects_after)
            });
            program(&mut m, between);
            notes.try_iter().collect::<Vec<_>>()
        };
        let undisturbed = history(|_| ());
        assert!(undisturbed.len() > 10);
        assert_eq!(history(|m| m.heap().reset()), undisturbed);
        assert_eq!(history(|m| drop(m.heap().snapshot_and_reset())), undisturbed);
    });
}

#[test]
fn both_workers_show_in_the_log_and_the_dump() {
    each_collector(|collector| {
        let heap = fixed(collector, 8).stress(ONLY_SHARE);
        let (mut m, notes) =
            observe(heap, |c| (helper_steals(c) > 0).then(|| c.log_text(Level::Trace)));
        let _tree = tree(&mut m, 15);
        let mut log = None;
        eventually("the helper traced", || {
            m.collect();
            log = notes.try_iter().flatten().last();
            log.is_some()
        });
        let log = log.unwrap();
        let termination = log.lines().find(|line| line.contains("Termination (ms)"));
        assert_contains(termination.unwrap_or(&log), "Workers: 2");

        let snapshot = m.heap().snapshot();
        let rows = snapshot.kinds.iter().flat_map(|kind| &kind.phases);
        let mut totals = rows.filter(|row| row.role == PhaseRole::WorkerTotal);
        assert!(totals.any(|row| row.all_workers > row.total && row.imbalance.is_some()));
    });
}

#[test]
fn a_snapshot_counts_what_other_threads_have_allocated_exactly() {
    each_collector(|collector| {
        let (heap, step) = (fixed(collector, 4).build().unwrap(), Barrier::new(2));
        let while_attached = thread::scope(|scope| {
            scope.spawn(|| {
                let m = &mut heap.attach().unwrap();
                List::new(m, 123);
                step.wait();
                step.wait();
            });
            step.wait();
            let snapshot = heap.snapshot();
            step.wait();
            snapshot
        });
        for snapshot in [while_attached, heap.snapshot()] {
            assert_eq!(snapshot.allocated_objects, 123);
            assert_eq!(snapshot.used.bytes(), 123 * NODE_BYTES);
        }
    });
}
