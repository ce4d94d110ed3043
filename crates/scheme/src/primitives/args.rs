//! A primitive's arguments, and the checks of their types.

use std::cmp::Ordering;
use std::ops::Range;

use gclab::{Any, Gc, Mutator, Object, Store, Value};

use crate::data::*;
use crate::number::Number;
use crate::vm::{Fault, Outcome};

/// A type of object that a message can ask for.
pub(super) trait Described: Object {
    const DESCRIPTION: &str;
}

macro_rules! describe {
    ($($object:ty: $description:literal,)*) => {$(
        impl Described for $object {
            const DESCRIPTION: &str = $description;
        }
    )*};
}

describe! {
    Pair: "a pair",
    Vector: "a vector",
    Bytevector: "a bytevector",
    Str: "a string",
    Symbol: "a symbol",
    Closure: "a procedure",
    Condition: "an error object",
    Port: "a port",
    WeakBox: "a weak box",
    Ephemeron: "an ephemeron",
}

/// Some values on the stack.
#[derive(Clone, Copy)]
pub(crate) struct Args<'m> {
    pub(super) m: &'m Mutator,
    start: u32,
    len: u32,
}

impl<'m> Args<'m> {
    #[inline(always)]
    pub(crate) fn new(m: &'m Mutator, range: Range<usize>) -> Args<'m> {
        Args { m, start: range.start as u32, len: (range.end - range.start) as u32 }
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(super) fn get(self, index: usize) -> Value<'m> {
        self.m.stack().get(self.start as usize + index)
    }

    /// What `check` makes of an argument, or `default` if that was left out.
    #[inline]
    pub(super) fn or<T>(
        self,
        index: usize,
        default: T,
        check: impl FnOnce(Self, usize) -> Outcome<T>,
    ) -> Outcome<T> {
        if index < self.len() { check(self, index) } else { Ok(default) }
    }

    #[inline]
    pub(super) fn check<T>(
        self,
        index: usize,
        what: &str,
        convert: impl FnOnce(Value<'m>) -> Option<T>,
    ) -> Outcome<T> {
        convert(self.get(index)).ok_or_else(|| Fault::expected(what, self.get(index)))
    }

    #[inline]
    pub(super) fn object<T: Described>(self, index: usize) -> Outcome<Gc<'m, T>> {
        self.check(index, T::DESCRIPTION, Value::cast)
    }

    #[inline]
    pub(super) fn text(self, index: usize) -> Outcome<Text<'m>> {
        self.check(index, Str::DESCRIPTION, Text::of)
    }

    pub(super) fn string(self, index: usize) -> Outcome<String> {
        self.text(index).map(|text| text.to_string(0..text.len()))
    }

    #[inline]
    pub(super) fn char(self, index: usize) -> Outcome<char> {
        self.check(index, "a character", char_of)
    }

    pub(super) fn byte(self, index: usize) -> Outcome<u8> {
        self.check(index, "an integer from 0 to 255", |it| it.as_int()?.try_into().ok())
    }

    #[inline]
    pub(super) fn number(self, index: usize) -> Outcome<Number> {
        self.check(index, "a number", number_of)
    }

    pub(super) fn integer(self, index: usize) -> Outcome<Number> {
        self.check(index, "an integer", |it| number_of(it).filter(Number::is_integer))
    }

    #[inline]
    pub(super) fn within(self, index: usize, range: Range<usize>) -> Outcome<usize> {
        let found = self.get(index).as_int().map(|it| it as usize).filter(|it| range.contains(it));
        found.ok_or_else(|| match range.end.checked_sub(1) {
            Some(last) => Fault::expected(
                &format!("an integer from {} to {last}", range.start),
                self.get(index),
            ),
            None => Fault::about("it is empty, and so has no index", self.get(index)),
        })
    }

    /// A number of elements.
    #[inline]
    pub(super) fn size(self, index: usize) -> Outcome<usize> {
        self.within(index, 0..MAX_LENGTH + 1)
    }

    /// The optional start and end, from `index`, of a part of something with `len` elements.
    #[inline]
    pub(super) fn range(self, index: usize, len: usize) -> Outcome<Range<usize>> {
        let start = self.or(index, 0, |args, at| args.within(at, 0..len + 1))?;
        Ok(start..self.or(index + 1, len, |args, at| args.within(at, start..len + 1))?)
    }

    /// For `(copy! to at from [start [end]])`: where to copy to, and from.
    pub(super) fn copy_ranges(
        self,
        to_len: usize,
        from_len: usize,
    ) -> Outcome<(usize, Range<usize>)> {
        let (at, range) = (self.within(1, 0..to_len + 1)?, self.range(3, from_len)?);
        if range.len() > to_len - at {
            return Err(Fault::error(format!(
                "{} elements do not fit in the {} from index {at}",
                range.len(),
                to_len - at
            )));
        }
        Ok((at, range))
    }

    #[inline]
    pub(super) fn answer(self, value: impl Store<Any>) -> Outcome<Value<'m>> {
        Ok(Value::new(self.m, value))
    }

    #[inline]
    pub(super) fn truth(self, truth: bool) -> Outcome<Value<'m>> {
        self.answer(boolean(truth))
    }

    /// The answer of a primitive that is called for its effect.
    #[inline]
    pub(super) fn done(self, effect: Outcome<()>) -> Outcome<Value<'m>> {
        effect.and_then(|()| self.answer(UNSPECIFIED))
    }

    /// Whether the first argument is a `T`.
    #[inline]
    pub(super) fn is<T: Object>(self) -> Outcome<Value<'m>> {
        self.truth(self.get(0).cast::<T>().is_some())
    }

    /// Whether each argument and the next are in an order that `holds` accepts. It checks them all.
    #[inline]
    pub(super) fn chain<T>(
        self,
        convert: impl Fn(Self, usize) -> Outcome<T>,
        compare: impl Fn(&T, &T) -> Option<Ordering>,
        holds: fn(Ordering) -> bool,
    ) -> Outcome<Value<'m>> {
        let (mut previous, mut all) = (convert(self, 0)?, true);
        for index in 1..self.len() {
            let next = convert(self, index)?;
            all &= compare(&previous, &next).is_some_and(holds);
            previous = next;
        }
        self.truth(all)
    }
}
