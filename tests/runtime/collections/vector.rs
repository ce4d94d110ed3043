//! `Vector` against `Vec`.

use gclab::{Any, Mutator, Nil, Vector};

use super::sample::Sample;
use crate::support::*;

fn agrees_with_vec<E: Sample>(m: &mut Mutator) {
    let mut random = fastrand::Rng::with_seed(3);
    let (vector, mut model) = (Vector::<E>::new(m).unwrap().root(), Vec::new());
    for number in 0..6000 {
        let s = m.scope().unwrap();
        let (vector, index) = (vector.get(s), random.usize(..=model.len()));
        match random.u32(..2000) {
            0 => {
                vector.truncate(index + 1);
                model.truncate(index + 1);
            }
            1..300 => assert_eq!(vector.pop().map(E::number), model.pop()),
            300..600 if index < model.len() => {
                vector.set(index, E::make(s, number));
                model[index] = number;
            }
            _ => {
                vector.push(s, E::make(s, number)).unwrap();
                model.push(number);
            }
        }
        assert_eq!(vector.try_get(index).map(E::number), model.get(index).copied());
        assert_eq!(
            (vector.len(), vector.last().map(E::number)),
            (model.len(), model.last().copied())
        );
    }
    m.collect();
    assert_eq!(vector.get(m).to_vec().into_iter().map(E::number).collect::<Vec<_>>(), model);
}

#[test]
fn it_agrees_with_vec() {
    each_stressed_mutator(300, |m| {
        agrees_with_vec::<Node>(m);
        agrees_with_vec::<Any>(m);
        agrees_with_vec::<u64>(m);
    });
}

#[test]
fn removed_elements_are_not_kept() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let vector = Vector::<Node>::new_in(s).unwrap();
        (0..10).for_each(|id| vector.push(s, Node::make(s, id)).unwrap());
        let vector = vector.root();
        vector.get(m).pop();
        assert_eq!(live_objects(m), 2 + 9);
        vector.get(m).truncate(4);
        assert_eq!(live_objects(m), 2 + 4);
        vector.get(m).clear();
        assert_eq!((live_objects(m), vector.get(m).is_empty()), (2, true));
    });
}

#[test]
fn a_declared_capacity_is_filled_without_growing() {
    each_mutator(|m| {
        for capacity in [0, 1, 2048, 2049, 2055, 100_003] {
            let vector = Vector::<u8>::with_capacity(m, capacity).unwrap().root();
            let s = m.scope().unwrap();
            let vectors = [vector.get(s), Vector::with_capacity_in(s, capacity).unwrap()];
            let before = s.heap().snapshot().allocated_objects;
            for vector in vectors {
                (0..capacity).for_each(|index| vector.push(s, index as u8).unwrap());
                assert!(vector.iter().eq((0..capacity).map(|index| index as u8)));
            }
            assert_eq!(s.heap().snapshot().allocated_objects, before);
        }
        assert!(Vector::<f64>::with_capacity(m, usize::MAX).is_err());
    });
}

#[test]
fn indices_stop_at_the_length_and_each_instance_is_a_type() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let vector = Vector::<Option<Node>>::with_capacity_in(s, 8).unwrap();
        vector.push(s, Nil).unwrap();
        assert_eq!((vector.get(0), vector.try_get(1)), (None, None));
        assert_contains(&panic_message(|| vector.get(1)), "index 1 is out of bounds for a vector");
        assert_contains(&panic_message(|| vector.set(1, Nil)), "of length 1");
        let value = vector.as_value();
        assert_eq!((value.cast(), value.cast::<Vector<Node>>()), (Some(vector), None));
        let nested = Vector::<Vector<Option<Node>>>::new_in(s).unwrap().as_value();
        assert_eq!(nested.type_name(), Some("Vector<Vector<Option<Node>>>"));
    });
}
