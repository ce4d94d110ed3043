//! Roots and the value stack.

use std::cell::RefCell;
use std::thread;

use gclab::{Nil, Root, collectors};

use crate::support::*;

#[test]
fn roots_can_be_dropped_in_any_order() {
    each_mutator(|m| {
        let mut roots: Vec<_> = (0..100).map(|id| (id, leaf(m, id).root())).collect();
        for turn in 0..150 {
            drop(roots.remove(turn * 37 % roots.len()));
            if turn % 2 == 0 {
                roots.push((1000 + turn as u32, leaf(m, 1000 + turn as u32).root()));
            }
            assert_eq!(live_objects(m), roots.len() as u64);
            assert!(roots.iter().all(|(id, root)| root.get(m).id() == *id));
        }
    });
}

#[test]
fn a_leaked_root_keeps_its_object_until_the_mutator_leaves() {
    each_collector(|collector| {
        let heap = fixed(collector, 1).verify(true).build().unwrap();
        let mut m = heap.attach().unwrap();
        std::mem::forget(leaf(&mut m, 1).root());
        assert_eq!(live_objects(&mut m), 1);
        drop(m);
        assert_eq!(live_objects(&mut heap.attach().unwrap()), 0);
    });
}

#[test]
fn a_root_that_outlives_its_mutator_keeps_nothing_and_cannot_be_read() {
    each_collector(|collector| {
        let heap = fixed(collector, 1).verify(true).build().unwrap();
        let mut first = heap.attach().unwrap();
        let [stale, outlives_the_heap] = [1, 2].map(|id| leaf(&mut first, id).root());
        drop(first);

        let mut m = heap.attach().unwrap();
        let own = leaf(&mut m, 3).root();
        assert_contains(&panic_message(|| stale.get(&m).id()), "mutator that has been dropped");
        drop(stale);
        assert_eq!((live_objects(&mut m), own.get(&m).id()), (1, 3));
        drop((m, heap));
        drop(outlives_the_heap);
    });
}

#[test]
fn a_root_can_be_dropped_while_its_thread_is_blocked() {
    thread_local!(static STASH: RefCell<Vec<Root<Node>>> = const { RefCell::new(Vec::new()) });
    each_mutator(|m| {
        STASH.set((0..100).map(|id| leaf(m, id).root()).collect());
        let (kept, heap) = (leaf(m, 100).root(), m.heap().clone());
        m.blocking(|| {
            let other =
                thread::spawn(move || (0..20).for_each(|_| heap.attach().unwrap().collect()));
            STASH.take().into_iter().for_each(|root| {
                drop(root);
                thread::yield_now();
            });
            other.join().unwrap();
        });
        assert_eq!((live_objects(m), kept.get(m).id()), (1, 100));
        let reused: Vec<_> = (0..200).map(|id| leaf(m, id).root()).collect();
        assert!(reused.iter().map(|root| root.get(m).id()).eq(0..200));
    });
}

#[test]
fn the_root_table_follows_the_most_roots_at_once() {
    each_collector(|collector| {
        let (mut m, scanned) = observe(fixed(collector, 1), |c| scanned_roots(c, "Local Roots"));
        // First in, first out: the order that a stack of roots could never reclaim.
        let mut window = std::collections::VecDeque::new();
        for id in 0..200_000 {
            window.push_back(leaf(&mut m, id).root());
            if window.len() == 10 {
                window.pop_front();
            }
        }
        m.collect();
        assert!((10..=32).contains(&scanned.try_iter().max().unwrap()));
    });
}

#[test]
fn parallel_young_skips_the_settled_part_of_the_value_stack() {
    let heap = fixed(collectors::PARALLEL_YOUNG, 4).verify(true);
    let (mut m, notes) = observe(heap, |c| (c.kind(), scanned_roots(c, "Value Stack Roots")));
    let m = &mut m;
    for id in 0..10_000 {
        let node = leaf(m, id);
        node.mutator().stack().push(node);
    }
    m.collect();
    m.collect_young();
    (0..5).for_each(|_| m.stack().push(Nil));
    m.collect_young();
    let node = leaf(m, 9000);
    node.mutator().stack().set(9000, node);
    (0..4).for_each(|_| m.collect_young());
    m.collect();

    let (kinds, scanned): (Vec<_>, Vec<_>) = notes.try_iter().unzip();
    assert_eq!(kinds[1..7], ["Young"; 6]);
    // The new node holds the mark down until its third collection promotes it.
    assert_eq!(scanned, [10_000, 0, 5, 1005, 1005, 1005, 0, 10_005]);
    assert!((0..10_000).all(|id| m.stack().get(id).cast::<Node>().unwrap().id() == id as u32));
}
