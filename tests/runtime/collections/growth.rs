//! Growing in a heap of fixed size, where a scope may have no room for a large array.

use gclab::{
    ByteSize, Bytes, CollectorSpec, Map, Mutator, Object, OutOfMemory, Root, Scope, Vector,
};

use super::sample::Sample;
use crate::support::*;

const HEAP_MIB: u64 = 8;

/// Adds items among garbage, `batch` in each scope, until that fails. Gives how many it added.
fn fill<T: Object>(
    m: &mut Mutator,
    container: &Root<T>,
    batch: u32,
    add: impl Fn(&Scope, &Root<T>, u32) -> Result<(), OutOfMemory>,
) -> u32 {
    let mut count = 0;
    loop {
        let s = m.scope().unwrap();
        for _ in 0..batch {
            Bytes::new_in(s, 24, 0).unwrap();
            if add(s, container, count).is_err() {
                return count;
            }
            count += 1;
        }
    }
}

/// Growing needs room for two arrays, and a collector that never moves them leaves holes as well.
fn assert_heap_was_full(m: &Mutator, collector: CollectorSpec, array_bytes: u64) {
    let usable = usable(collector, ByteSize::mib(HEAP_MIB));
    assert!(array_bytes > usable / 4, "it failed with an array of {array_bytes} bytes");
    // Trying to grow at every addition would take tens of thousands.
    let collections = m.heap().snapshot().collections;
    assert!(collections < 200, "there were {collections} collections");
}

#[test]
fn a_vector_fails_only_when_the_heap_is_full() {
    each_collector(|collector| {
        for batch in [1, 50] {
            let m = &mut attach(fixed(collector, HEAP_MIB));
            let vector = Vector::<u64>::new(m).unwrap().root();
            let len = fill(m, &vector, batch, |s, vector, n| vector.get(s).push(s, u64::from(n)));
            assert_heap_was_full(m, collector, u64::from(len) * 8);
            assert!(vector.get(m).iter().eq(0..len.into()));
        }
    });
}

#[test]
fn a_map_fails_only_when_the_heap_is_full() {
    each_collector(|collector| {
        for batch in [1, 50] {
            let m = &mut attach(fixed(collector, HEAP_MIB));
            let map = Map::<u32, u32>::new(m).unwrap().root();
            let len = fill(m, &map, batch, |s, map, n| map.get(s).insert(s, n, !n).map(drop));
            // Seven eighths of its buckets, of 12 bytes each, are in use.
            assert_heap_was_full(m, collector, u64::from(len) * 12 * 8 / 7);
            assert_eq!((map.get(m).len(), map.get(m).get(len)), (len as usize, None));
            assert!((0..len).all(|n| map.get(m).get(n) == Some(!n)));
        }
    });
}

/// Large arrays may be born old, and then the references that are copied into them need the barrier.
#[test]
fn young_objects_survive_the_growth_of_large_containers() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 16).verify(true));
        let vector = Vector::<Node>::new(m).unwrap().root();
        let map = Map::<u32, Node>::new(m).unwrap().root();
        for id in 0..40_000 {
            let s = m.scope().unwrap();
            vector.get(s).push(s, Node::make(s, id)).unwrap();
            map.get(s).insert(s, id, Node::make(s, id)).unwrap();
            if id % 5000 == 0 {
                m.collect_young();
                m.collect_step();
            }
        }
        m.collect();
        assert!(vector.get(m).iter().map(|node| node.id()).eq(0..40_000));
        assert!((0..40_000).all(|id| map.get(m).get(id).is_some_and(|node| node.id() == id)));
    });
}
