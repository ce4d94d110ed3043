//! Weak references, ephemerons and identity hashes.

use std::collections::HashSet;

use gclab::{Any, Array, Ephemeron, Int, Mutator, Nil, Root, Weak};

use crate::support::*;

type Entry = Ephemeron<Node, Node>;

fn target_id(m: &Mutator, weak: &Root<Weak<Node>>) -> Option<u32> {
    weak.get(m).target().map(|node| node.id())
}

#[test]
fn a_weak_reference_follows_its_target_until_that_dies_at_any_age() {
    each_mutator(|m| {
        for age in 0..5 {
            let target = leaf(m, age).root();
            let weak = Weak::<Node>::new(m, &target).unwrap().root();
            for _ in 0..age {
                m.collect_young();
                churn(m, 20);
                assert_eq!(weak.get(m).target(), Some(target.get(m)));
            }
            drop(target);
            m.collect_young();
            churn(m, 20);
            // An old target may outlast a young collection, but then it is whole.
            assert!(target_id(m, &weak).is_none_or(|id| id == age && age > 0));
            assert_eq!((live_objects(m), target_id(m, &weak)), (1, None));
        }
    });
}

#[test]
fn a_target_that_is_read_and_stored_is_kept() {
    each_mutator(|m| {
        let holder = leaf(m, 0).root();
        m.collect();
        let target = leaf(m, 1).root();
        let weak = Weak::<Node>::new(m, &target).unwrap().root();
        drop(target);
        holder.get(m).set_first(weak.get(m).target());
        (0..4).for_each(|_| m.collect_young());
        assert_eq!((live_objects(m), target_id(m, &weak)), (3, Some(1)));
    });
}

#[test]
fn what_is_not_an_object_never_dies() {
    each_mutator(|m| {
        let (value, seven) = (leaf(m, 1).root(), Int::new(7).unwrap());
        let weak = Weak::<Any>::new(m, Nil).unwrap().root();
        let entry = Ephemeron::<Any, Node>::new(m, seven, &value).unwrap().root();
        drop(value);
        assert_eq!(live_objects(m), 3);
        assert!(weak.get(m).target().is_some_and(|target| target.is_nil()));
        assert_eq!(entry.get(m).value().map(|node| node.id()), Some(1));
    });
}

#[test]
fn a_value_that_refers_to_its_key_keeps_neither() {
    each_mutator(|m| {
        let key = leaf(m, 1).root();
        let value = Node::new(m, &key, 2, Nil).unwrap().root();
        let entry = Entry::new(m, &key, &value).unwrap().root();
        drop(value);
        (0..4).for_each(|_| m.collect_young());
        assert_eq!(entry.get(m).value().unwrap().first(), Some(key.get(m)));
        drop(key);
        assert_eq!(live_objects(m), 1);
        assert_eq!((entry.get(m).key(), entry.get(m).value()), (None, None));
    });
}

#[test]
fn a_dead_ephemeron_keeps_nothing_and_one_reached_through_a_value_works() {
    each_mutator(|m| {
        let (key, value) = (leaf(m, 1).root(), leaf(m, 2).root());
        let inner = Entry::new(m, &key, &value).unwrap().root();
        let outer = Ephemeron::<Node, Entry>::new(m, &key, &inner).unwrap().root();
        drop((value, inner));
        assert_eq!(live_objects(m), 4);
        assert_eq!(outer.get(m).value().and_then(|inner| inner.value()).unwrap().id(), 2);
        drop(outer);
        assert_eq!(live_objects(m), 1);
    });
}

/// Ephemerons in which each one's value leads to the next one's key, made in `order`.
fn chain(m: &mut Mutator, order: &[usize]) -> (Root<Node>, Root<Array<Option<Entry>>>) {
    let mut keys: Vec<_> = (0..=order.len()).map(|id| leaf(m, id as u32).root()).collect();
    let entries = Array::<Option<Entry>>::new(m, order.len(), Nil).unwrap().root();
    for &index in order {
        let value = Node::new(m, &keys[index + 1], 0, Nil).unwrap().root();
        let entry = Entry::new(m, &keys[index], &value).unwrap();
        entries.get(entry.mutator()).set(index, entry);
    }
    (keys.swap_remove(0), entries)
}

fn check_chain(m: &mut Mutator, len: usize) {
    let shuffled = (0..len).map(|index| index * 37 % len).collect();
    for order in [Vec::from_iter(0..len), (0..len).rev().collect(), shuffled] {
        let (first, entries) = chain(m, &order);
        for collect in [Mutator::collect_young, Mutator::collect_young, Mutator::collect] {
            collect(m);
            let next_keys = entries.get(m).iter().map(|entry| entry?.value()?.first());
            assert!(next_keys.map(|key| key.unwrap().id()).eq(1..=len as u32));
        }
        drop(first);
        assert_eq!(live_objects(m), len as u64 + 1);
        assert!(entries.get(m).iter().all(|entry| entry.unwrap().key().is_none()));
    }
}

#[test]
fn a_chain_of_ephemerons_lives_and_dies_with_its_first_key() {
    each_collector(|collector| {
        check_chain(&mut attach(fixed(collector, 4).verify(true)), 100);
        check_chain(&mut attach(fixed(collector, 4).verify(true).stress(7).workers(3)), 100);
    });
}

/// Quadratic work on this many would trip the watchdog.
#[test]
fn a_long_chain_of_ephemerons_takes_linear_time_and_no_stack() {
    each_collector(|collector| check_chain(&mut attach(fixed(collector, 64)), 300_000));
}

#[test]
fn an_identity_hash_is_one_objects_for_life() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 2).stress(300).verify(true));
        let (mut kept, mut seen) = (Vec::new(), HashSet::new());
        for id in 0..6000 {
            let node = leaf(m, id);
            assert!(seen.insert(node.identity_hash()), "a dead object's hash was inherited");
            kept.push((node.root(), node.identity_hash()));
            if id % 3 != 0 {
                drop(kept.swap_remove(id as usize * 7 % kept.len()));
            }
            if id % 250 == 0 {
                assert!(kept.iter().all(|(node, hash)| node.get(m).identity_hash() == *hash));
            }
        }
    });
}

#[test]
fn the_work_is_counted_and_young_collections_skip_old_entries() {
    each_mutator(|m| {
        let count = |m: &Mutator, phase, counter| -> u64 {
            let snapshot = m.heap().snapshot();
            snapshot.kinds.iter().filter_map(|kind| kind.phase(phase)?.counter(counter)).sum()
        };
        let mut targets: Vec<_> = (0..10).map(|id| leaf(m, id).root()).collect();
        let _weak: Vec<_> =
            targets.iter().map(|it| Weak::<Node>::new(m, it).unwrap().root()).collect();
        targets.iter().for_each(|target| _ = target.get(m).identity_hash());
        targets.truncate(7);
        m.collect();
        let references =
            ["Weak References", "Cleared"].map(|it| count(m, "Reference Processing", it));
        let weak = ["Identity Hashes", "Dead"].map(|it| count(m, "Weak Processing", it));
        assert_eq!((references, weak), ([10, 3], [10, 3]));

        m.collect_young();
        m.heap().reset();
        m.collect_young();
        let expected = if m.heap().snapshot().kind("Young").is_some() { 0 } else { 7 };
        assert_eq!(count(m, "Reference Processing", "Weak References"), expected);
    });
}
