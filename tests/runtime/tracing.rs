//! Tracing never recurses, shares its work, and always ends.

use gclab::{Any, Array, Gc, HeapBuilder, Int, Nil, Root};

use crate::support::*;

/// Builds a chain through each end of a node in turn, on the watchdog's small stack.
fn check_chains(heap: impl Fn() -> HeapBuilder, len: u32) {
    fn next(node: Gc<Node>, through_first: bool) -> Option<Gc<Node>> {
        if through_first { node.first() } else { node.last() }
    }
    for through_first in [true, false] {
        let m = &mut attach(heap());
        let head: Root<Option<Node>> = m.root(Nil);
        for id in 0..len {
            let node = match through_first {
                true => Node::new(m, &head, id, Nil).unwrap(),
                false => Node::new(m, Nil, id, &head).unwrap(),
            };
            head.set(node.mutator(), node);
        }
        m.collect_young();
        assert_eq!(live_objects(m), len.into());
        let nodes = std::iter::successors(head.get(m), |&node| next(node, through_first));
        assert!(nodes.map(|node| node.id()).eq((0..len).rev()));
    }
}

#[test]
fn a_chain_of_five_million_is_traced_on_a_small_stack() {
    each_collector(|collector| check_chains(|| fixed(collector, 192), 5_000_000));
}

#[test]
fn a_long_chain_is_verified_on_a_small_stack() {
    each_collector(|collector| check_chains(|| fixed(collector, 16).verify(true), 100_000));
}

#[test]
fn thousands_of_tiny_collections_end_with_any_number_of_workers() {
    each_collector(|collector| {
        for workers in 1..=16 {
            let heap = fixed(collector, 1).workers(workers).stress(ONLY_SHARE);
            let (mut m, steals) = observe(heap, helper_steals);
            eventually("a helper traced", || {
                for round in 0..200 {
                    let kept = tree(&mut m, round % 10);
                    if round % 3 == 0 {
                        m.collect()
                    } else {
                        m.collect_young()
                    }
                    assert_tree(kept.get(&m), round % 10);
                }
                workers == 1 || steals.try_iter().any(|steals| steals > 0)
            });
            assert_eq!(live_objects(&mut m), 0);
        }
    });
}

#[test]
fn a_large_array_is_split_between_workers() {
    each_collector(|collector| {
        let (mut m, steals) = observe(fixed(collector, 48), helper_steals);
        // It refers to nothing, so a part of it is all that there is to steal.
        let _array = Array::<Any>::new(&mut m, 4 << 20, Int::new(1).unwrap()).unwrap().root();
        eventually("a helper took part of the array", || {
            m.collect();
            steals.try_iter().any(|steals| steals > 0)
        });
    });
}

#[test]
fn an_object_that_many_workers_reach_at_once_stays_one_object() {
    const SHARED: usize = 500;
    each_collector(|collector| {
        let (mut m, steals) =
            observe(fixed(collector, 8).workers(4).stress(ONLY_SHARE), helper_steals);
        let m = &mut m;
        let array = Array::<Option<Node>>::new(m, 200 * SHARED, Nil).unwrap().root();
        let mut shared_collections = 0;
        eventually("helpers traced often", || {
            for id in 0..SHARED {
                let node = leaf(m, id as u32);
                let array = array.get(node.mutator());
                (id..array.len()).step_by(SHARED).for_each(|index| array.set(index, node));
            }
            m.collect_young();
            assert_eq!(live_objects(m), SHARED as u64 + 1);
            let array = array.get(m);
            assert!((0..array.len()).all(|index| array.get(index) == array.get(index % SHARED)));
            assert!((0..SHARED).all(|id| array.get(id).unwrap().id() == id as u32));
            shared_collections += steals.try_iter().filter(|&steals| steals > 0).count();
            shared_collections >= 20
        });
    });
}
