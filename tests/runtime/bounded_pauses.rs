//! No step of a concurrent cycle does work in proportion to the roots or the weak tables.

use std::sync::Arc;

use gclab::collectors::CONCURRENT;
use gclab::{
    Array, Attachment, ByteSize, Bytes, Ephemeron, FinalizationQueue, Heap, Mutator, Nil, Owned,
    Weak,
};

use crate::support::*;

const MANY: u32 = 30_000;

/// With one worker every interleaving is exact. With two, a worker does most of the steps' work.
fn each_heap(test: fn(&mut Attachment)) {
    for workers in [1, 2] {
        watchdog(move || test(&mut attach(fixed(CONCURRENT, 32).workers(workers))));
    }
}

fn cycles(m: &Mutator) -> u64 {
    m.heap().snapshot().concurrent.first().map_or(0, |cycles| cycles.lengths.count)
}

/// Runs a cycle, with `between` its steps. Gives how many pauses it took.
fn cycle_with(m: &mut Mutator, mut between: impl FnMut(&mut Mutator)) -> usize {
    let (before, mut steps) = (cycles(m), 0);
    while cycles(m) == before {
        m.collect_step();
        between(m);
        steps += 1;
    }
    steps
}

/// Reuses all the memory that a cycle has freed, so that a lost object shows.
fn overwrite_free_memory(m: &mut Mutator) {
    churn(m, 32 << 10);
}

#[test]
fn many_roots_are_scanned_after_the_pause_as_they_were_in_it() {
    for workers in [1, 2] {
        let kinds = ["Local Roots", "Shared Roots", "Value Stack Roots"];
        let heap = fixed(CONCURRENT, 32).workers(workers);
        let (mut m, scanned) = observe(heap, move |it| kinds.map(|kind| scanned_roots(it, kind)));
        let m = &mut m;
        let mut local: Vec<_> = (0..MANY).map(|id| leaf(m, id).root()).collect();
        let mut shared: Vec<_> = (0..MANY).map(|id| leaf(m, id).shared_root()).collect();
        for id in 0..MANY {
            let node = leaf(m, id);
            node.mutator().stack().push(node);
        }
        m.collect_step();
        assert!(scanned.try_iter().flatten().sum::<u64>() < 6000);

        // A new array is black, so only the snapshot keeps what moves into it.
        let moved = Array::<Option<Node>>::new(m, 3 * MANY as usize, Nil).unwrap().root();
        for (id, index) in (0..MANY as usize).rev().zip((0..).step_by(3)) {
            let (moved, stack) = (moved.get(m), m.stack());
            moved.set(index, local[id].get(m));
            moved.set(index + 1, shared[id].get(m));
            moved.set(index + 2, stack.get(id).cast::<Node>());
            if id % 2 == 0 {
                (_, _, _) = (local.truncate(id), shared.truncate(id), stack.truncate(id));
            } else {
                let other = moved.get(0).unwrap();
                (_, _, _) = (local[id].set(m, other), shared[id].set(m, other), stack.set(id, Nil));
            }
        }
        cycle_with(m, |_| ());
        assert_eq!(m.heap().snapshot().freed_objects, 0);
    }
}

#[test]
fn all_weak_references_to_an_object_are_cleared_at_one_moment() {
    each_heap(|m| {
        let target = leaf(m, 1).root();
        let weaks: Vec<_> =
            (0..MANY).map(|_| Weak::<Node>::new(m, &target).unwrap().root()).collect();
        drop(target);
        let steps = cycle_with(m, |m| {
            if [0, MANY as usize - 1].iter().any(|&index| weaks[index].get(m).is_cleared()) {
                assert!(weaks.iter().step_by(1000).all(|weak| weak.get(m).target().is_none()));
            }
        });
        assert!(steps > 2 && weaks.iter().all(|weak| weak.get(m).is_cleared()));
    });
}

#[test]
fn a_long_chain_of_ephemerons_is_resolved_in_steps() {
    each_heap(|m| {
        let (first, key) = (leaf(m, 0).root(), m.root::<Option<Node>>(Nil));
        key.set(m, &first);
        let link = |id| {
            let value = leaf(m, id).root();
            let link = Ephemeron::<Option<Node>, Node>::new(m, &key, &value).unwrap().root();
            key.set(m, &value);
            link
        };
        let chain: Vec<_> = (1..=5000).map(link).collect();
        drop(key);
        assert!(cycle_with(m, |_| ()) > 2);
        overwrite_free_memory(m);
        assert!(chain.iter().map(|link| link.get(m).value().unwrap().id()).eq(1..=5000));
        drop(first);
        (0..2).for_each(|_| _ = cycle_with(m, |_| ()));
        assert!(chain.iter().all(|link| link.get(m).is_cleared()));
    });
}

#[test]
fn what_only_a_finalizable_object_reaches_is_traced_in_steps() {
    each_heap(|m| {
        let (queue, list) = (FinalizationQueue::<Node>::new(m.heap()), List::new(m, 100_000));
        let weak = Weak::<Option<Node>>::new(m, &list.head).unwrap().root();
        let entry = Ephemeron::<Option<Node>, Option<Node>>::new(m, &list.head, &list.head);
        let entry = entry.unwrap().root();
        queue.register(list.head.get(m).unwrap());
        list.head.set(m, Nil);
        assert!(cycle_with(m, |_| ()) > 2);
        overwrite_free_memory(m);
        list.head.set(m, queue.pop(m).unwrap());
        list.assert_whole(m);
        assert!(weak.get(m).is_cleared() && entry.get(m).value() == Some(list.head.get(m)));
    });
}

#[test]
fn a_key_that_is_read_while_its_fate_is_open_lives_and_so_do_new_weak_references_to_it() {
    let m = &mut attach(fixed(CONCURRENT, 32).workers(1));
    let (queue, kept) = (FinalizationQueue::<Node>::new(m.heap()), leaf(m, 0).root());
    queue.register(kept.get(m));
    let key = leaf(m, 7).root();
    let entry = Ephemeron::<Node, Node>::new(m, &key, &kept).unwrap().root();
    let weaks: Vec<_> = (0..MANY).map(|_| Weak::<Node>::new(m, &key).unwrap().root()).collect();
    drop(key);
    let mut new = None;
    cycle_with(m, |m| {
        if new.is_none() && weaks.last().unwrap().get(m).is_cleared() {
            assert_eq!(cycles(m), 0, "the clearing took one step");
            let key = entry.get(m).key().unwrap().root();
            let weak = Weak::<Node>::new(m, &key).unwrap().root();
            assert_eq!(weak.get(m).target(), Some(key.get(m)));
            new = Some((key, weak));
        }
    });
    overwrite_free_memory(m);
    assert_eq!(new.unwrap().1.get(m).target().map(|key| key.id()), Some(7));
}

#[test]
fn hashes_owners_and_finalizable_objects_are_dealt_with_in_steps_even_if_a_full_collection_cuts_in()
{
    for steps in [3, 6, 9, 12, 15, usize::MAX] {
        let m = &mut attach(fixed(CONCURRENT, 32).workers(1));
        let (queue, value) = (FinalizationQueue::<Node>::new(m.heap()), Arc::new(()));
        let mut kept = Vec::new();
        for id in 0..10_000 {
            let size = ByteSize::ZERO;
            let owner = Owned::with_size(m, Arc::clone(&value), size).unwrap().root();
            let node = leaf(m, id);
            queue.register(node);
            let hash = node.identity_hash();
            kept.extend((id % 10 == 0).then(|| (node.root(), hash, owner)));
        }
        let pauses = (0..steps)
            .take_while(|_| {
                cycles(m) == 0 && {
                    m.collect_step();
                    true
                }
            })
            .count();
        assert!(pauses == steps || pauses > 4);
        m.collect();
        assert_eq!(std::iter::from_fn(|| queue.pop(m)).count(), 9000);
        assert_eq!(Arc::strong_count(&value), 1001);
        for (node, hash, owner) in &kept {
            assert!(
                node.get(m).identity_hash() == *hash && Arc::ptr_eq(&*owner.get(m).value(), &value)
            );
        }
    }
}

#[test]
fn stores_between_a_few_large_objects_do_not_keep_a_cycle_from_ending() {
    let m = &mut attach(Heap::builder().collector(CONCURRENT).workers(1));
    let node = leaf(m, 0).root();
    for _ in 0..200 {
        (0..100).for_each(|_| node.get(m).set_first(&node));
        Bytes::new(m, 1 << 20, 0).unwrap();
    }
    assert!(cycles(m) > 5 && m.heap().snapshot().committed < ByteSize::mib(64));
}
