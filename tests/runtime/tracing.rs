//! Tracing shares its work, and shows it to a recorder.

use std::sync::{Arc, Mutex};

use gclab::collectors::MARK_SWEEP;
use gclab::{Any, Array, Int, Nil};
use gclab_heap::Memory;
use gclab_heap::record::{Event, Recorder, Work};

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

/// The work that a trace has found, and the work that it has taken.
#[derive(Debug, Default)]
struct WorkLists(Mutex<[Vec<Work>; 2]>);

impl Recorder for WorkLists {
    fn record(&self, _: &Memory, event: Event) {
        let [found, taken] = &mut *self.0.lock().unwrap();
        match event {
            Event::Found(work) => found.extend(work),
            Event::Take(work) => taken.push(work),
            _ => {}
        }
    }
}

#[test]
fn a_recorder_sees_the_work_of_long_arrays_found_once_and_taken_once() {
    let lists = Arc::new(WorkLists::default());
    let m = &mut attach(fixed(MARK_SWEEP, 1).workers(1).recorder(lists.clone()));
    let arrays =
        [10, 200, 40, 10].map(|len| Array::<Option<Node>>::new(m, len, Nil).unwrap().root());
    for array in &arrays {
        for index in 0..array.get(m).len() {
            let leaf = leaf(m, 1);
            array.get(leaf.mutator()).set(index, leaf);
        }
    }
    m.collect();
    let [found, taken] = &*lists.0.lock().unwrap();
    let times = |list: &[Work], work| list.iter().filter(|&&it| it == work).count();
    for &work in found.iter().chain(taken) {
        assert!(times(found, work) <= 1 && times(taken, work) == 1, "{work:?}");
    }
    assert_eq!(found.iter().filter(|work| matches!(work, Work::Edge(_))).count(), 260);
}
