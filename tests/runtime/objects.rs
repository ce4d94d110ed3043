//! Fields, elements, bounds and casts.

use gclab::{Any, Array, Bytes, Constant, Int, Nil, StackSlot};

use crate::support::*;

gclab::record! {
    struct Empty {}
    /// Laid out exactly as a `Node` is.
    struct Twin { first: Option<Twin>, id: u32, last: Option<Twin> }
    struct Mixed { a: bool, b: i64, c: Any, d: u8, e: f64, f: i32, g: Empty, h: f32, i: u64 }
}

#[test]
fn every_type_of_field_keeps_its_extreme_values() {
    each_mutator(|m| {
        let empty = Empty::new(m).unwrap().root();
        let mixed = Mixed::new(m, true, i64::MIN, Nil, 255, f64::MIN, -1, &empty, -0.5, u64::MAX);
        let mixed = mixed.unwrap().root();
        m.collect_young();
        assert_eq!(live_objects(m), 2);
        let r = mixed.get(m);
        assert_eq!((r.a(), r.b(), r.c().is_nil(), r.d()), (true, i64::MIN, true, 255));
        assert_eq!((r.e(), r.f(), r.g(), r.h(), r.i()), (f64::MIN, -1, empty.get(m), -0.5, !0));
    });
}

#[test]
fn integers_and_constants_stop_at_their_limits() {
    assert_eq!([Int::new(1 << 30), Int::new(-(1 << 30) - 1)], [None; 2]);
    assert_eq!(Constant::new(1 << 29), None);
    each_mutator(|m| {
        let (ints, constants) = ([-(1 << 30), -1, 0, (1 << 30) - 1], [0, (1 << 29) - 1]);
        ints.iter().for_each(|&int| m.stack().push(Int::new(int).unwrap()));
        constants.iter().for_each(|&number| m.stack().push(Constant::new(number).unwrap()));
        m.collect();
        let values = (0..6).map(|index| m.stack().get(index));
        assert!(values.clone().filter_map(|value| value.as_int()).eq(ints));
        assert!(values.clone().filter_map(|value| value.as_constant()).eq(constants));
        assert!(values.clone().all(|value| !value.is_nil() && value.cast::<Node>().is_none()));
    });
}

#[test]
fn an_index_out_of_bounds_panics_and_changes_nothing() {
    each_mutator(|m| {
        for len in [0, 1, 5] {
            let bytes = Bytes::new(m, len, 1).unwrap().root();
            let numbers = Array::<f64>::new(m, len, 2.0).unwrap().root();
            let values = Array::<Any>::new(m, len, Nil).unwrap().root();
            let (bytes, numbers, values) = (bytes.get(m), numbers.get(m), values.get(m));
            // The larger ones are zero when cut to 32 bits.
            for index in [len, 1 << 30, 1 << 32, usize::MAX] {
                for message in [
                    panic_message(|| bytes.get(index)),
                    panic_message(|| bytes.set(index, 9)),
                    panic_message(|| numbers.get(index)),
                    panic_message(|| numbers.set(index, 9.0)),
                    panic_message(|| values.get(index)),
                    panic_message(|| values.set(index, bytes)),
                ] {
                    assert_contains(&message, &format!("index {index} is out of bounds"));
                    assert!(message.ends_with(&format!("length {len}")), "{message}");
                }
                assert_eq!(bytes.try_get(index), None);
            }
            assert_eq!((bytes.to_vec(), numbers.to_vec()), (vec![1; len], vec![2.0; len]));
            assert!(values.iter().all(|value| value.is_nil()));
        }
    });
}

#[test]
fn a_stack_index_out_of_bounds_panics_and_changes_nothing() {
    each_mutator(|m| {
        m.stack().push(Nil);
        for message in [
            panic_message(|| m.stack().get(1).is_nil()),
            panic_message(|| m.stack().set(1, Nil)),
            panic_message(|| Array::<Any>::new(m, 3, StackSlot(1)).is_ok()),
        ] {
            assert_contains(&message, "out of bounds");
        }
        assert_eq!((live_objects(m), m.stack().len()), (0, 1));
    });
}

#[test]
fn a_cast_succeeds_for_the_exact_type_alone_at_any_age() {
    each_mutator(|m| {
        let node = leaf(m, 0).root();
        let values = [
            node.get(m).as_value().root(),
            Twin::new(m, Nil, 0, Nil).unwrap().as_value().root(),
            Array::<Node>::new(m, 1, &node).unwrap().as_value().root(),
            Array::<Option<Node>>::new(m, 1, Nil).unwrap().as_value().root(),
            Array::<Any>::new(m, 5000, Nil).unwrap().as_value().root(),
            Array::<u32>::new(m, 1, 0).unwrap().as_value().root(),
            Array::<i32>::new(m, 1, 0).unwrap().as_value().root(),
            m.root(Nil),
        ];
        for _ in 0..5 {
            for (index, value) in values.iter().map(|root| root.get(m)).enumerate() {
                let casts = [
                    value.cast::<Node>().is_some(),
                    value.cast::<Twin>().is_some(),
                    value.cast::<Array<Node>>().is_some(),
                    value.cast::<Array<Option<Node>>>().is_some(),
                    value.cast::<Array<Any>>().is_some(),
                    value.cast::<Array<u32>>().is_some(),
                    value.cast::<Array<i32>>().is_some(),
                ];
                assert_eq!(casts, std::array::from_fn(|cast| cast == index), "{value:?}");
            }
            assert_eq!(values[3].get(m).type_name(), Some("Array<Option<Node>>"));
            m.collect_young();
        }
    });
}

gclab::array! {
    type Row = [Any];
}

#[test]
fn copying_between_arrays_handles_overlap_and_keeps_young_elements_alive() {
    each_mutator(|m| {
        for (at, range) in [(3, 0..40), (0, 3..43), (45, 1..4)] {
            let mut model: Vec<u8> = (0..50).collect();
            let bytes = Bytes::from_slice(m, &model).unwrap();
            bytes.copy_from(at, bytes, range.clone());
            model.copy_within(range, at);
            assert_eq!(bytes.to_vec(), model);
            assert!(panic_message(|| bytes.copy_from(49, bytes, 0..2)).contains("out of bounds"));
        }
        let old = Row::new(m, 2, Nil).unwrap().root();
        m.collect();
        let node = leaf(m, 7).root();
        let young = Array::<Any>::new(m, 1, &node).unwrap();
        old.get(young.mutator()).copy_from(1, young, 0..1);
        drop(node);
        m.collect_young();
        assert_eq!(old.get(m).get(1).cast::<Node>().map(|node| node.id()), Some(7));
    });
}

#[test]
fn allocation_that_may_not_collect_gives_up_when_the_buffer_is_empty() {
    each_mutator(|m| {
        Row::new(m, 2, Nil).unwrap();
        let collections = m.heap().snapshot().collections;
        let rows = std::iter::from_fn(|| Row::try_from_fn(m, 2, |index| Int::from(index as i16)));
        assert!(rows.map(|row| assert_eq!(row.get(1).as_int(), Some(1))).count() > 0);
        assert_eq!(m.heap().snapshot().collections, collections);
    });
}

#[test]
fn nil_is_not_an_object_of_a_type_that_has_never_been_used() {
    gclab::record! { struct Unused {} }
    each_mutator(|m| assert!(gclab::Value::new(m, Nil).cast::<Unused>().is_none()));
}
