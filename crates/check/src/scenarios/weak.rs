//! Weak references, ephemerons, identity hashes and finalization.

use std::collections::HashSet;

use gclab::{Array, Ephemeron, FinalizationQueue, Gc, Mutator, Nil, Root, Weak};

use super::Scenario;
use crate::fixtures::*;
use crate::subject::Subject;

pub(crate) const TABLES: &[Scenario] = &[targets_of_any_age, read_target, chains, identity_hashes];
pub(crate) const FINALIZATION: &[Scenario] = &[queued_once, queued_together];

type Entry = Ephemeron<Node, Node>;

fn target_id(m: &Mutator, weak: &Root<Weak<Node>>) -> Option<u32> {
    weak.get(m).target().map(|node| node.id())
}

fn targets_of_any_age(subject: &Subject) {
    let m = &mut subject.mutator();
    for age in 0..5 {
        let target = leaf(m, age).root();
        let weak = fits(Weak::<Node>::new(m, &target)).root();
        for _ in 0..age {
            m.collect_young();
            churn(m, 20);
            let follows = weak.get(m).target() == Some(target.get(m));
            assert!(follows, "a weak reference lost its live target in a young collection");
        }
        drop(target);
        m.collect_young();
        churn(m, 20);
        // A target may outlast a young collection, but then it is whole.
        assert!(
            target_id(m, &weak).is_none_or(|id| id == age),
            "a weak reference is left dangling"
        );
        assert_live(m, 1);
        assert!(target_id(m, &weak).is_none(), "a weak reference to garbage was not cleared");
    }
}

fn read_target(subject: &Subject) {
    let m = &mut subject.mutator();
    let holder = leaf(m, 0).root();
    m.collect();
    let target = leaf(m, 1).root();
    let weak = fits(Weak::<Node>::new(m, &target)).root();
    drop(target);
    holder.get(m).set_first(weak.get(m).target());
    (0..4).for_each(|_| m.collect_young());
    assert_live(m, 3);
    assert!(target_id(m, &weak) == Some(1), "a weak target was read and stored, and still died");
}

/// Ephemerons in which each one's value leads to the next one's key, made in `order`.
fn chain(m: &mut Mutator, order: &[usize]) -> (Root<Node>, Root<Array<Option<Entry>>>) {
    let mut keys: Vec<_> = (0..=order.len()).map(|id| leaf(m, id as u32).root()).collect();
    let entries = fits(Array::<Option<Entry>>::new(m, order.len(), Nil)).root();
    for &index in order {
        let value = fits(Node::new(m, &keys[index + 1], 0, Nil)).root();
        let entry = fits(Entry::new(m, &keys[index], &value));
        entries.get(entry.mutator()).set(index, entry);
    }
    (keys.swap_remove(0), entries)
}

/// Checks that a chain of `len` ephemerons lives and dies with its first key, in whatever order it
/// is made.
pub fn assert_ephemeron_chain(m: &mut Mutator, len: usize) {
    let shuffled = (0..len).map(|index| index * 37 % len).collect();
    for order in [Vec::from_iter(0..len), (0..len).rev().collect(), shuffled] {
        let (first, entries) = chain(m, &order);
        for collect in [Mutator::collect_young, Mutator::collect_young, Mutator::collect] {
            collect(m);
            let next_keys = entries.get(m).iter().map(|entry| Some(entry?.value()?.first()?.id()));
            let whole = next_keys.eq((1..=len as u32).map(Some));
            assert!(whole, "an ephemeron was lost whose key only another's value leads to");
        }
        drop(first);
        assert_live(m, len as u64 + 1);
        let cleared = entries.get(m).iter().flatten().all(|entry| entry.key().is_none());
        assert!(cleared, "a chain of ephemerons outlived its first key");
    }
}

fn chains(subject: &Subject) {
    assert_ephemeron_chain(&mut subject.mutator(), 100);
    assert_ephemeron_chain(&mut attach(subject.heap(4).verify(true).stress(7).workers(3)), 100);
}

fn identity_hashes(subject: &Subject) {
    let m = &mut attach(subject.heap(2).stress(300).verify(true));
    let (mut kept, mut seen) = (Vec::new(), HashSet::new());
    for id in 0..6000 {
        let node = leaf(m, id);
        assert!(seen.insert(node.identity_hash()), "a new object inherited a dead one's hash");
        kept.push((node.root(), node.identity_hash()));
        if id % 3 != 0 {
            drop(kept.swap_remove(id as usize * 7 % kept.len()));
        }
        if id % 250 == 0 {
            let same = kept.iter().all(|(node, hash)| node.get(m).identity_hash() == *hash);
            assert!(
                same,
                "an object's identity hash changed: were the weak tables told that it moved?"
            );
        }
    }
}

fn pop<'m>(queue: &FinalizationQueue<Node>, m: &'m Mutator) -> Gc<'m, Node> {
    queue.pop(m).expect("a dead object was not queued for finalization")
}

fn queued_once(subject: &Subject) {
    let m = &mut subject.mutator();
    let queue = FinalizationQueue::new(m.heap());
    for age in 0..5 {
        let node = tree(m, age);
        queue.register(node.get(m));
        (0..age).for_each(|_| m.collect_young());
        assert!(queue.pop(m).is_none(), "a live object was queued for finalization");
        drop(node);
        for collect in [Mutator::collect_young, Mutator::collect, Mutator::collect_young] {
            collect(m);
            churn(m, 20);
        }
        assert_tree(pop(&queue, m), age);
        assert_live(m, 0);
        assert!(queue.pop(m).is_none(), "an object was queued for finalization twice");
    }
}

/// Two finalizable objects refer to each other.
fn queued_together(subject: &Subject) {
    let m = &mut subject.mutator();
    let queue = FinalizationQueue::new(m.heap());
    let first = leaf(m, 1).root();
    let second = fits(Node::new(m, &first, 2, Nil));
    first.get(second.mutator()).set_first(second);
    [second, first.get(second.mutator())].into_iter().for_each(|node| queue.register(node));
    drop(first);
    m.collect();
    for _ in 0..2 {
        churn(m, 20);
        let node = pop(&queue, m);
        let whole = node.first().is_some_and(|other| node.id().wrapping_add(other.id()) == 3);
        assert!(whole, "an object that is queued for finalization refers to a freed one");
        m.collect();
    }
    assert_live(m, 0);
}
