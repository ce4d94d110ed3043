//! `WeakMap`.

use std::collections::HashMap;

use gclab::{Any, Int, Mutator, Nil, WeakMap};

use super::sample::Sample;
use crate::support::*;

fn agrees_with_hash_map<V: Sample>(m: &mut Mutator) {
    let mut random = fastrand::Rng::with_seed(5);
    let (map, mut model) = (WeakMap::<Node, V>::new(m).unwrap().root(), HashMap::new());
    let keys: Vec<_> = (0..100).map(|id| leaf(m, id).root()).collect();
    for step in 100..3000 {
        let s = m.scope().unwrap();
        let (map, index) = (map.get(s), random.usize(..keys.len()));
        let key = keys[index].get(s);
        match random.u32(..10) {
            0..3 => {
                model.remove(&key.id());
                keys[index].set(s, Node::make(s, step));
            }
            3 => assert_eq!(map.remove(key).map(V::number), model.remove(&key.id())),
            4 => assert_eq!(map.get(key).map(V::number), model.get(&key.id()).copied()),
            _ => {
                let old = map.insert(s, key, V::make(s, step)).unwrap();
                assert_eq!(old.map(V::number), model.insert(key.id(), step));
            }
        }
    }
    m.collect();
    let entries = map.get(m).iter().map(|(key, value)| (key.id(), V::number(value)));
    assert_eq!((map.get(m).len(), entries.collect::<HashMap<_, _>>()), (model.len(), model));
}

#[test]
fn it_agrees_with_hash_map_as_keys_die() {
    each_stressed_mutator(200, |m| {
        agrees_with_hash_map::<Node>(m);
        agrees_with_hash_map::<u64>(m);
    });
}

#[test]
fn a_value_that_refers_to_its_key_keeps_neither() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let map = WeakMap::<Any, Node>::new_in(s).unwrap();
        let key = Node::new_in(s, Nil, 1, Nil).unwrap();
        map.insert(s, key, Node::new_in(s, key, 2, Nil).unwrap()).unwrap();
        map.insert(s, Int::from(7), Node::make(s, 3)).unwrap();
        let (map, key) = (map.root(), key.root());
        m.collect();
        assert_eq!(map.get(m).get(&key).and_then(|value| value.first()), Some(key.get(m)));
        drop(key);
        // The map, its array, two ephemerons, and the value of the integer.
        assert_eq!(live_objects(m), 5);
        assert_eq!((map.get(m).len(), map.get(m).contains_key(Int::from(7))), (1, true));
        map.get(m).clear();
        assert!(map.get(m).is_empty());
    });
}

#[test]
fn dead_entries_do_not_fill_the_heap() {
    each_collector(|collector| {
        let m = &mut attach(fixed(collector, 2));
        let map = WeakMap::<Node, Node>::new(m).unwrap().root();
        // Their buckets and ephemerons alone would take twice the heap.
        for id in 0..200_000 {
            let s = m.scope().unwrap();
            let key = Node::new_in(s, Nil, id, Nil).unwrap();
            assert_eq!(map.get(s).insert(s, key, key), Ok(None), "at {id}");
        }
        m.collect();
        assert_eq!(map.get(m).len(), 0);
    });
}
