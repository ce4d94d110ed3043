//! Weak references, ephemerons and identity hashes.

use gclab::{Any, Ephemeron, Int, Mutator, Nil, Weak};

use crate::support::*;

type Entry = Ephemeron<Node, Node>;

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

/// Quadratic work on this many would trip the watchdog.
#[test]
fn a_long_chain_of_ephemerons_takes_linear_time_and_no_stack() {
    each_collector(|collector| assert_ephemeron_chain(&mut attach(fixed(collector, 64)), 300_000));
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
