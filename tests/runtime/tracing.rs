//! Tracing shares its work.

use gclab::{Any, Array, Int, Nil};

use crate::support::*;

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
