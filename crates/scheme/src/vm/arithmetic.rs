//! Arithmetic for the fast path, on numbers of up to 64 bits. `None` means the slow path.

use gclab::{Gc, Int, Mutator, Value};

use crate::data::{Flonum, FlonumFields, Long, LongFields, fixnum, small_of};
use crate::number::Division;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[inline(always)]
pub(super) fn on_flonums<'m>(operator: Operator, a: Value<'m>, b: Value<'m>) -> Option<Value<'m>> {
    on_reals(a.mutator(), operator, a.cast::<Flonum>()?.value(), b.cast::<Flonum>()?.value())
}

/// A function of a float. The slow path decides what a result that is not a number means.
#[inline(always)]
pub(super) fn function(value: Value, of: impl Fn(f64) -> f64) -> Option<Gc<Flonum>> {
    let result = Some(of(value.cast::<Flonum>()?.value())).filter(|it| !it.is_nan());
    Flonum::try_new(value.mutator(), result?)
}

#[inline(always)]
pub(super) fn exact(value: Value) -> Option<Int> {
    real(value)
        .filter(|&real| f64::from(real as i32) == real)
        .and_then(|real| Int::new(real as i32))
}

#[inline(always)]
fn on_reals(m: &Mutator, operator: Operator, a: f64, b: f64) -> Option<Value<'_>> {
    let result = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
    };
    Some(Flonum::try_new(m, result)?.as_value())
}

#[inline(always)]
pub(super) fn calculate_mixed<'m>(
    operator: Operator,
    a: Value<'m>,
    b: Value<'m>,
) -> Option<Value<'m>> {
    let m = a.mutator();
    let (Some(x), Some(y)) = (small_of(a), small_of(b)) else {
        let is_error = operator == Operator::Divide && b.is(Int::from(0));
        return if is_error { None } else { on_reals(m, operator, nearest(a)?, nearest(b)?) };
    };
    let result = match operator {
        Operator::Add => x.checked_add(y),
        Operator::Subtract => x.checked_sub(y),
        Operator::Multiply => x.checked_mul(y),
        Operator::Divide => x.checked_div(y).filter(|quotient| quotient * y == x),
    };
    new_integer(m, result?)
}

#[inline(always)]
pub(super) fn divide_ints(division: Division, a: Value, b: Value) -> Option<Int> {
    fixnum(division.of(a.as_int()?.into(), b.as_int()?.into())?)
}

#[inline(always)]
pub(super) fn divide_whole<'m>(
    division: Division,
    a: Value<'m>,
    b: Value<'m>,
) -> Option<Value<'m>> {
    new_integer(a.mutator(), division.of(small_of(a)?, small_of(b)?)?)
}

#[inline(always)]
pub(super) fn abs(value: Value) -> Option<Value> {
    let m = value.mutator();
    match value.as_int() {
        Some(int) => Some(Value::new(m, Int::new(int.abs())?)),
        None => Some(Flonum::try_new(m, value.cast::<Flonum>()?.value().abs())?.as_value()),
    }
}

#[inline(always)]
fn new_integer(m: &Mutator, integer: i64) -> Option<Value<'_>> {
    match fixnum(integer) {
        Some(int) => Some(Value::new(m, int)),
        None => Some(Long::try_new(m, integer)?.as_value()),
    }
}

/// A float, or a small integer as one, which it is exactly.
#[inline(always)]
pub(super) fn real(value: Value) -> Option<f64> {
    value.as_int().map(f64::from).or_else(|| Some(value.cast::<Flonum>()?.value()))
}

/// A float, or the nearest one to an integer.
#[inline(always)]
pub(super) fn nearest(value: Value) -> Option<f64> {
    real(value).or_else(|| Some(value.cast::<Long>()?.value() as f64))
}
