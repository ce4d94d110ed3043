//! Values of each type of field that stand for numbers, so that one model serves for all.

use gclab::{Any, Element, Gc, Int, Nil, Scope, Store, Text, Value};

use crate::support::*;

/// A type of field, some of whose values stand for numbers.
pub trait Sample: Element + Sized {
    fn make(s: &Scope, number: u32) -> impl Store<Self> + Copy;
    fn number(value: Self::Get<'_>) -> u32;
}

impl Sample for u32 {
    fn make(_: &Scope, number: u32) -> impl Store<u32> + Copy {
        number.rotate_right(3)
    }

    fn number(value: u32) -> u32 {
        value.rotate_left(3)
    }
}

impl Sample for u64 {
    fn make(_: &Scope, number: u32) -> impl Store<u64> + Copy {
        u64::from(number >> 1) << 32 | u64::from(number & 1 | !number << 2)
    }

    fn number(value: u64) -> u32 {
        let number = (value >> 32 << 1 | value & 1) as u32;
        assert_eq!(value as u32 & !1, !number << 2);
        number
    }
}

impl Sample for Node {
    fn make(s: &Scope, number: u32) -> impl Store<Node> + Copy {
        Node::new_in(s, Nil, number, Nil).unwrap()
    }

    fn number(node: Gc<Node>) -> u32 {
        node.id()
    }
}

impl Sample for Text {
    fn make(s: &Scope, number: u32) -> impl Store<Text> + Copy {
        Text::new_in(s, &number.to_string()).unwrap()
    }

    fn number(text: Gc<Text>) -> u32 {
        text.to_string().parse().unwrap()
    }
}

impl Sample for Any {
    fn make(s: &Scope, number: u32) -> impl Store<Any> + Copy {
        match number % 2 {
            0 => Value::new(s, Int::new(number as i32).unwrap()),
            _ => Text::new_in(s, &number.to_string()).unwrap().as_value(),
        }
    }

    fn number(value: Value) -> u32 {
        value.cast().map_or_else(|| value.as_int().unwrap() as u32, Text::number)
    }
}
