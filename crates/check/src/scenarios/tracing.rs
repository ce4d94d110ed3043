//! Tracing never recurses, and always ends.

use gclab::{Gc, HeapBuilder, Nil, Root};

use crate::fixtures::*;
use crate::subject::Subject;

pub(crate) fn deep_chains(subject: &Subject) {
    for through_first in [true, false] {
        check_chain(subject.heap(16).verify(true), 100_000, through_first);
        check_chain(subject.heap(320), 5_000_000, through_first);
    }
}

fn check_chain(heap: HeapBuilder, len: u32, through_first: bool) {
    fn next(node: Gc<Node>, through_first: bool) -> Option<Gc<Node>> {
        if through_first { node.first() } else { node.last() }
    }
    let m = &mut attach(heap);
    let head: Root<Option<Node>> = m.root(Nil);
    for id in 0..len {
        let node = fits(match through_first {
            true => Node::new(m, &head, id, Nil),
            false => Node::new(m, Nil, id, &head),
        });
        head.set(node.mutator(), node);
    }
    m.collect_young();
    assert_live(m, len.into());
    let nodes = std::iter::successors(head.get(m), |&node| next(node, through_first));
    assert!(nodes.map(|node| node.id()).eq((0..len).rev()), "a chain of {len} has been damaged");
}

/// Workers that sleep while work remains lose objects, or never end.
pub(crate) fn tiny_collections(subject: &Subject) {
    for workers in 1..=16 {
        let m = &mut attach(subject.heap(1).workers(workers).stress(ONLY_SHARE));
        for round in 0..200 {
            let kept = tree(m, round % 10);
            if round % 3 == 0 {
                m.collect()
            } else {
                m.collect_young()
            }
            assert_tree(kept.get(m), round % 10);
        }
        assert_live(m, 0);
    }
}
