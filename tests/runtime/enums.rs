//! The enums of `record!`, and the forms of declaration that the macro accepts.

use std::collections::BTreeSet;

use gclab::{Any, Array, Bytes, Gc, Int, Mutator, Nil, Root, Scope, Text, Value, Weak};

use crate::support::*;

gclab::record! {
    /// A string as a tree.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Rope {
        /// Some text.
        Leaf {
            /// The text itself.
            text: Text,
        },
        Branch { length: u32, left: Rope, right: Self },
        Pair(Rope, Rope),
        Empty,
    }

    struct Shelf { get: Option<Rope>, r#type: Colour }

    #[derive(Debug, PartialEq)]
    pub(crate) enum Colour { Red, DarkBlue }

    enum Term {
        If(Any, Option<Term>),
        Super,
        Quote(Any),
        Nothing,
        Numbers { flag: bool, wide: i64, bytes: Bytes, real: f64, small: u8, last: f32 },
    }
}

fn random_rope<'s>(s: &'s Scope, random: &mut fastrand::Rng, depth: u32) -> (Gc<'s, Rope>, String) {
    let (rope, string) = match random.u32(0..if depth == 0 { 2 } else { 8 }) {
        0 => (Rope::empty_in(s), String::new()),
        1 => {
            let string = random.u32(..).to_string();
            (Rope::leaf_in(s, Text::new_in(s, &string).unwrap()), string)
        }
        choice => {
            let [(left, a), (right, b)] = [(); 2].map(|()| random_rope(s, random, depth - 1));
            let length = (a.len() + b.len()) as u32;
            match choice % 2 {
                0 => (Rope::pair_in(s, left, right), a + &b),
                _ => (Rope::branch_in(s, length, left, right), a + &b),
            }
        }
    };
    (rope.unwrap(), string)
}

fn flatten(rope: Gc<Rope>) -> String {
    match rope.get() {
        Rope::Leaf { text } => text.to_string(),
        Rope::Branch { length, left, right } => {
            let string = flatten(left) + &flatten(right);
            assert_eq!(string.len(), length as usize);
            string
        }
        Rope::Pair(left, right) => flatten(left) + &flatten(right),
        Rope::Empty => String::new(),
    }
}

#[test]
fn variants_survive_collections() {
    each_stressed_mutator(100, |m| {
        let mut random = fastrand::Rng::with_seed(1);
        let mut kept: Vec<(Root<Rope>, String)> = Vec::new();
        for _ in 0..60 {
            let (rope, string) = random_rope(m.scope().unwrap(), &mut random, 5);
            kept.push((rope.root(), string));
            let [(left, a), (right, b)] = [(); 2].map(|()| &kept[random.usize(..kept.len())]);
            let joined = Rope::branch(m, (a.len() + b.len()) as u32, left, right).unwrap();
            kept.push((joined.root(), format!("{a}{b}")));
        }
        m.collect();
        kept.iter().for_each(|(rope, string)| assert_eq!(&flatten(rope.get(m)), string));
    });
}

#[test]
fn a_variant_holds_every_type_of_field() {
    each_mutator(|m| {
        let bytes = Bytes::from_slice(m, b"abc").unwrap().root();
        let numbers = Term::numbers(m, true, i64::MIN + 1, &bytes, -0.25, 200, 1.5).unwrap().root();
        let term = Term::r#if(m, Int::from(-3), &numbers).unwrap().root();
        m.collect();
        let Term::If(test, Some(inner)) = term.get(m).get() else { panic!("it is not an `If`") };
        let Term::Numbers { flag, wide, bytes, real, small, last } = inner.get() else {
            panic!("it is not a `Numbers`")
        };
        assert_eq!((test.as_int(), bytes.to_vec()), (Some(-3), b"abc".to_vec()));
        assert_eq!((flag, wide, real, small, last), (true, i64::MIN + 1, -0.25, 200, 1.5));
        assert!(matches!(Term::super_(m).unwrap().get(), Term::Super));
        assert!(matches!(Term::nothing(m).unwrap().get(), Term::Nothing));
    });
}

#[test]
fn each_variant_is_a_heap_type_with_no_tag() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let empty = Rope::empty_in(s).unwrap();
        let pair = Rope::pair_in(s, empty, empty).unwrap();
        let branch = Rope::branch_in(s, 0, pair, empty).unwrap();
        let names = [empty, pair, branch].map(|rope| rope.as_value().type_name().unwrap());
        assert_eq!(names, ["Rope::Empty", "Rope::Pair", "Rope::Branch"]);
        assert_eq!(pair.get(), Rope::Pair(empty, empty));
        assert_eq!(s.heap().snapshot().allocated.bytes(), 4 + 12 + 16);
    });
}

#[test]
fn a_cast_accepts_every_variant_and_nothing_else() {
    gclab::record! {
        enum Unused { Only }
    }
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let (empty, red) = (Rope::empty_in(s).unwrap(), Colour::red_in(s).unwrap());
        let text = Text::new_in(s, "").unwrap();
        let values = [
            (Rope::leaf_in(s, text).unwrap().as_value(), "rope"),
            (empty.as_value(), "rope"),
            (red.as_value(), "colour"),
            (Colour::dark_blue_in(s).unwrap().as_value(), "colour"),
            (Shelf::new_in(s, empty, red).unwrap().as_value(), ""),
            (Term::super_in(s).unwrap().as_value(), ""),
            (text.as_value(), ""),
            (Value::new(s, Nil), ""),
            (Value::new(s, Int::from(64)), ""),
        ];
        for (value, kind) in values {
            assert_eq!(value.cast::<Rope>().is_some(), kind == "rope", "{value:?}");
            assert_eq!(value.cast::<Colour>().is_some(), kind == "colour", "{value:?}");
            assert_eq!(value.cast::<Unused>(), None);
        }
    });
}

#[test]
fn an_enum_goes_wherever_a_struct_does() {
    each_mutator(|m| {
        let s = m.scope().unwrap();
        let (rope, colour) = (Rope::empty_in(s).unwrap(), Colour::dark_blue_in(s).unwrap());
        let shelf = Shelf::new_in(s, rope, colour).unwrap().shared_root();
        let ropes = Array::<Rope>::new_in(s, 2, rope).unwrap().root();
        let (weak, hash) = (Weak::<Rope>::new_in(s, rope).unwrap().root(), rope.identity_hash());
        m.collect();
        let rope = ropes.get(m).get(1);
        assert_eq!((shelf.get(m).get(), weak.get(m).target()), (Some(rope), Some(rope)));
        assert_eq!((rope.identity_hash(), shelf.get(m).r#type().get()), (hash, Colour::DarkBlue));
        assert_eq!(ropes.get(m).as_value().type_name(), Some("Array<Rope>"));
        shelf.get(m).set_get(Nil);
        drop(ropes);
        m.collect();
        assert!(weak.get(m).is_cleared());
    });
}

#[test]
fn a_match_finds_each_variant_of_a_large_enum_and_a_shared_field_is_read_from_any() {
    gclab::record! {
        enum Letter { A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R }
        enum Shape { Dot { size: u32 }, Line { from: Letter, size: u32, to: Letter }, Blot { size: u32 } }
    }
    let m = &mut attach(fixed(gclab::collectors::IMMIX, 4));
    let s = m.scope().unwrap();
    let [a, q, r] = [Letter::a_in, Letter::q_in, Letter::r_in].map(|make| make(s).unwrap());
    assert!(matches!([a, q, r].map(|it| it.get()), [Letter::A, Letter::Q, Letter::R]));
    let shapes = [Shape::dot_in(s, 1), Shape::line_in(s, a, 2, r), Shape::blot_in(s, 3)];
    assert_eq!(shapes.map(|shape| shape.unwrap().size()), [1, 2, 3]);
    assert!(a.as_value().cast::<Shape>().is_none());
}

#[test]
fn threads_that_first_use_different_variants_agree_on_them() {
    gclab::record! {
        enum Side { Left, Up, Down, Back, Right }
    }
    let heap = fixed(gclab::collectors::IMMIX, 4).build().unwrap();
    let make = |left: bool| {
        let m = &mut heap.attach().unwrap();
        let side = if left { Side::left(m) } else { Side::right(m) }.unwrap();
        (left, matches!(side.get(), Side::Left))
    };
    let seen: BTreeSet<_> = std::thread::scope(|threads| {
        let handles = [false, true, false, true].map(|left| threads.spawn(move || make(left)));
        handles.into_iter().map(|handle| handle.join().unwrap()).collect()
    });
    assert_eq!(seen, [(false, false), (true, true)].into());
}

#[test]
fn another_macro_can_declare_records() {
    macro_rules! declare {
        ($(#[$doc:meta])* $visibility:vis $name:ident, $holder:ident, $field:ident: $type:ty) => {
            gclab::record! {
                $(#[$doc])*
                $visibility enum $name { Some { $field: $type }, None }
                $(#[$doc])*
                $visibility struct $holder { $field: $type, maybe: $name, }
            }
        };
    }
    declare!(#[doc = "Declared."] Maybe, Holder, item: u64);
    let check = |m: &mut Mutator| {
        let s = m.scope().unwrap();
        let holder = Holder::new_in(s, 1, Maybe::some_in(s, 2).unwrap()).unwrap();
        assert_eq!(holder.item(), 1);
        assert!(matches!(holder.maybe().get(), Maybe::Some { item: 2 }));
    };
    each_mutator(check);
}
