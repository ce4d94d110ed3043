//! Immix's two ways of dealing with fragmentation.

use gclab::{Array, Nil, Weak, collectors};

use crate::support::*;

/// Keeps one node in six, scattered, so that few lines are free.
#[test]
fn immix_evacuates_fragmented_blocks_and_every_kind_of_reference_follows() {
    const KEPT: usize = 30_000;
    watchdog(|| {
        for workers in [1, 4] {
            let heap = fixed(collectors::IMMIX, 6).workers(workers).stress(ONLY_SHARE).verify(true);
            let m = &mut attach(heap.set("young", "never"));
            let nodes = Array::<Option<Node>>::new(m, KEPT, Nil).unwrap().root();
            let mut watched = Vec::new();
            for id in 0..KEPT {
                (0..5).for_each(|_| _ = leaf(m, 0));
                let node = leaf(m, id as u32);
                let nodes = nodes.get(node.mutator());
                node.set_first(nodes.get(id / 2));
                nodes.set(id, node);
                if id % 100 == 0 {
                    let (hash, node) = (node.identity_hash(), node.root());
                    watched.push((id, hash, Weak::<Node>::new(m, &node).unwrap().root()));
                }
            }
            churn(m, 30 << 10);

            let snapshot = m.heap().snapshot();
            let moved = snapshot.kind("Defragment").and_then(|kind| kind.phase("Post Mark"));
            assert!(
                moved.and_then(|it| it.counter("Evacuated Bytes")) > Some(100_000),
                "{snapshot}"
            );
            let nodes = nodes.get(m);
            assert!((1..KEPT).all(|id| nodes.get(id).unwrap().first() == nodes.get(id / 2)));
            for (id, hash, weak) in &watched {
                assert_eq!(weak.get(m).target(), nodes.get(*id));
                assert_eq!(nodes.get(*id).unwrap().identity_hash(), *hash);
            }
        }
    });
}

#[test]
fn immix_compacts_when_no_line_is_free() {
    watchdog(|| {
        let m = &mut attach(fixed(collectors::IMMIX, 2).verify(true));
        let mut kept = List::new(m, 0);
        for _ in 0..60_000 {
            kept.push(m).unwrap();
            leaf(m, 0);
        }
        churn(m, 4 << 10);
        assert!(m.heap().snapshot().kind("Compact").is_some());
        kept.assert_whole(m);
    });
}
