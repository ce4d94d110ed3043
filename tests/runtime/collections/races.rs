//! Threads that change one container with no lock. Changes may be lost, but the heap stays sound.

use std::thread;

use gclab::{Gc, Map, Mutator, Nil, Scope, Text, Vector, WeakMap};

use super::sample::Sample;
use crate::support::*;

const KEYS: u32 = 64;

gclab::record! {
    struct Shared { vector: Vector<Node>, map: Map<Text, Node>, weak: WeakMap<Node, Text> }
}

fn step(s: &Scope, shared: Gc<Shared>, random: &mut fastrand::Rng) {
    let (vector, map, weak) = (shared.vector(), shared.map(), shared.weak());
    let number = random.u32(..KEYS);
    let (text, node) = (Text::make(s, number), Node::new_in(s, Nil, number, Nil).unwrap());
    let found = match random.u32(..100) {
        0 => {
            vector.clear();
            map.clear();
            None
        }
        1 => {
            map.iter().inspect(|&(key, _)| assert!(Text::number(key) < KEYS)).last().map(|it| it.1)
        }
        2 => weak
            .iter()
            .inspect(|&(_, text)| assert!(Text::number(text) < KEYS))
            .last()
            .map(|it| it.0),
        3..25 => vector.push(s, node).map(|()| vector.last()).unwrap(),
        25..45 => vector.pop(),
        45..70 => map.insert(s, text, node).unwrap(),
        70..85 => map.remove(text),
        85..90 => weak.insert(s, node, text).map(|_| None).unwrap(),
        _ => map.get(text).or(vector.try_get(number as usize)),
    };
    assert!(found.is_none_or(|node| node.as_value().cast::<Node>().unwrap().id() < KEYS));
}

#[test]
fn races_end_and_give_only_objects_of_the_right_type() {
    each_collector(|collector| {
        let m: &mut Mutator = &mut attach(fixed(collector, 4).verify(true));
        let s = m.scope().unwrap();
        let (vector, map) = (Vector::new_in(s).unwrap(), Map::new_in(s).unwrap());
        let shared = Shared::new_in(s, vector, map, WeakMap::new_in(s).unwrap()).unwrap();
        let (shared, heap) = (shared.shared_root(), m.heap().clone());
        let run = |seed| {
            let (m, mut random) = (&mut heap.attach().unwrap(), fastrand::Rng::with_seed(seed));
            for _ in 0..30_000 {
                let s = m.scope().unwrap();
                step(s, shared.get(s), &mut random);
            }
        };
        m.blocking(|| {
            thread::scope(|threads| (0..3).for_each(|seed| _ = threads.spawn(move || run(seed))))
        });

        // Once the race is over, the map works again.
        let s = m.scope().unwrap();
        let map = shared.get(s).map();
        (100..300).for_each(|n| _ = map.insert(s, Text::make(s, n), Node::make(s, n)).unwrap());
        assert!((100..300).all(|n| map.get(&n.to_string()).is_some_and(|node| node.id() == n)));
    });
}
