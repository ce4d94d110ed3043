//! `Map`, `IdentityMap` and `HashTable` against `HashMap`.

use std::cell::Cell;
use std::collections::HashMap;

use gclab::{Any, Gc, HashTable, Heap, IdentityMap, Key, Map, Mutator, Nil, Text, collectors};

use super::sample::Sample;
use crate::support::*;

fn agrees_with_hash_map<K: Sample + Key, V: Sample>(m: &mut Mutator) {
    let mut random = fastrand::Rng::with_seed(4);
    let (map, mut model) = (Map::<K, V>::new(m).unwrap().root(), HashMap::new());
    for step in 0..4000 {
        let s = m.scope().unwrap();
        // The range of keys widens, so that the table is churned at each of its sizes.
        let (map, number) = (map.get(s), random.u32(..8 + step / 4));
        let key = K::make(s, number);
        match random.u32(..10) {
            _ if step == 500 => {
                map.clear();
                model.clear();
            }
            0..3 => assert_eq!(map.remove(key).map(V::number), model.remove(&number)),
            3..5 => assert_eq!(map.get(key).map(V::number), model.get(&number).copied()),
            _ => {
                let old = map.insert(s, key, V::make(s, step)).unwrap();
                assert_eq!(old.map(V::number), model.insert(number, step));
            }
        }
        assert_eq!((map.len(), map.contains_key(key)), (model.len(), model.contains_key(&number)));
    }
    m.collect();
    let entries = || map.get(m).iter().map(|(key, value)| (K::number(key), V::number(value)));
    assert_eq!((entries().count(), entries().collect::<HashMap<_, _>>()), (model.len(), model));
}

#[test]
fn every_layout_of_bucket_agrees_with_hash_map() {
    each_stressed_mutator(400, |m| {
        agrees_with_hash_map::<u32, u64>(m);
        agrees_with_hash_map::<u64, Node>(m);
        agrees_with_hash_map::<u32, Any>(m);
        agrees_with_hash_map::<Text, u64>(m);
        agrees_with_hash_map::<Text, u32>(m);
        agrees_with_hash_map::<Any, Node>(m);
    });
}

#[test]
fn identity_survives_moves_and_ignores_content() {
    each_stressed_mutator(50, |m| {
        let map = IdentityMap::<Text, u32>::new(m).unwrap().root();
        let keys: Vec<_> = (0..300).map(|_| Text::new(m, "same").unwrap().root()).collect();
        for (key, number) in keys.iter().zip(0..) {
            let s = m.scope().unwrap();
            assert_eq!(map.get(s).insert(s, key, number), Ok(None));
        }
        m.collect();
        let map = map.get(m);
        assert!(map.iter().all(|(key, number)| key == keys[number as usize].get(m)));
        assert!(keys.iter().zip(0..200).all(|(key, number)| map.remove(key) == Some(number)));
        assert_eq!(
            (map.len(), map.contains_key(&keys[0]), map.get(&keys[299])),
            (100, false, Some(299))
        );
    });
}

#[test]
fn any_compares_other_objects_by_identity_and_options_have_none() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let map = Map::<Any, bool>::new_in(s).unwrap();
        let [node, twin] = [(); 2].map(|()| Node::new_in(s, Nil, 1, Nil).unwrap());
        map.insert(s, node, true).unwrap();
        map.insert(s, Nil, false).unwrap();
        assert_eq!([map.get(node), map.get(twin), map.get(Nil)], [Some(true), None, Some(false)]);

        let optional = Map::<Option<Text>, u8>::new_in(s).unwrap();
        optional.insert(s, Nil, 1).unwrap();
        optional.insert(s, Text::new_in(s, "").unwrap(), 2).unwrap();
        assert_eq!(
            [optional.get(Nil), optional.get(Text::new_in(s, "").unwrap())],
            [Some(1), Some(2)]
        );

        let value = map.as_value();
        assert_eq!((value.type_name(), value.cast()), (Some("Map<Any, bool>"), Some(map)));
        assert!(value.cast::<Map<Any, u32>>().is_none());
        assert!(value.cast::<HashTable<Any, bool>>().is_none());
    });
}

#[test]
fn removed_entries_are_not_kept() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let map = Map::<Text, Node>::new_in(s).unwrap();
        (0..50).for_each(|id| _ = map.insert(s, Text::make(s, id), Node::make(s, id)).unwrap());
        (0..40).for_each(|id| assert!(map.remove(&id.to_string()).is_some()));
        let map = map.root();
        assert_eq!(live_objects(m), 2 + 2 * 10);
        map.get(m).clear();
        assert_eq!((live_objects(m), map.get(m).get("45")), (1, None));
    });
}

#[test]
fn a_table_works_when_every_hash_is_the_same() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        // These runs start at different buckets, so some wrap around the end of the table.
        for hash in 0..20 {
            let table = HashTable::<u32, u32>::new_in(s).unwrap();
            (0..40)
                .for_each(|n| assert_eq!(table.insert(s, hash, |key| key == n, n, !n), Ok(None)));
            for n in (0..40).step_by(2) {
                assert_eq!(table.remove(hash, |key| key == n), Some((n, !n)));
            }
            assert!((0..40).all(|n| table.find(hash, |key| key == n).is_some() == (n % 2 == 1)));
        }
    });
}

#[test]
fn a_record_can_be_a_key_and_is_hashed_once() {
    gclab::record! {
        struct Point { x: u32, y: u32 }
    }
    thread_local!(static HASHES: Cell<u32> = const { Cell::new(0) });
    impl Key for Point {
        fn hash(point: Gc<Point>) -> u64 {
            HASHES.set(HASHES.get() + 1);
            (point.x() + point.y()).into()
        }

        fn equals(a: Gc<Point>, b: Gc<Point>) -> bool {
            (a.x(), a.y()) == (b.x(), b.y())
        }
    }
    let m = &mut attach(fixed(collectors::IMMIX, 4));
    let s = m.scope().unwrap();
    let map = Map::<Point, u32>::new_in(s).unwrap();
    let point = |n: u32| Point::new_in(s, n / 10, n % 10).unwrap();
    (0..100).for_each(|n| assert_eq!(map.insert(s, point(n), n), Ok(None)));
    assert_eq!(HASHES.get(), 100);
    assert!((0..100).all(|n| map.get(point(n)) == Some(n)));
}

/// Quadratic work on this many would trip the watchdog.
#[test]
fn strides_churn_and_copies_take_linear_time() {
    const KEYS: u64 = 1_000_000;
    watchdog(|| {
        let m = &mut attach(Heap::builder());
        // The last is a Fibonacci number, the worst stride for a single multiplication.
        for stride in [1, 1 << 32, 4_807_526_976] {
            let s = m.scope().unwrap();
            let [map, copy] = [(); 2].map(|()| Map::<u64, bool>::new_in(s).unwrap());
            for key in 0..KEYS {
                map.insert(s, key * stride, true).unwrap();
                if key >= KEYS / 2 {
                    assert_eq!(map.remove((key - KEYS / 2) * stride), Some(true));
                }
            }
            map.iter().for_each(|(key, value)| _ = copy.insert(s, key, value).unwrap());
            assert_eq!(copy.len() as u64, KEYS / 2);
        }
    });
}

#[test]
fn an_identity_map_keeps_its_keys_as_it_starts_to_hash_them() {
    each_mutator(|m| {
        let map = IdentityMap::<Text, u32>::new(m).unwrap().root();
        let mut keys = Vec::new();
        for count in 0..60 {
            let s = m.scope().unwrap();
            let key = keys.push_mut(Text::new_in(s, "alike").unwrap().root());
            assert_eq!(map.get(s).insert(s, &*key, count), Ok(None));
            m.collect();
            assert!(keys.iter().map(|key| map.get(m).get(key)).eq((0..=count).map(Some)));
        }
    });
}

#[test]
fn get_or_insert_with_makes_a_value_only_for_a_new_key() {
    let m = &mut attach(fixed(collectors::IMMIX, 4));
    let s = m.scope().unwrap();
    let names = Map::<u32, Text>::new_in(s).unwrap();
    let first = names.get_or_insert_with(s, 7, || Text::new_in(s, "first")).unwrap();
    assert_eq!(names.get_or_insert_with(s, 7, || Text::new_in(s, "second")), Ok(first));
    assert!(first == "first" && names.len() == 1);
}
