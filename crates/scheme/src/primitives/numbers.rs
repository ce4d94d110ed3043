//! Arithmetic, and the predicates and conversions of numbers.

use std::cmp::Ordering;

use dashu_base::Gcd;
use dashu_int::IBig;
use gclab::{Int, Value};

use super::strings::answer_string;
use super::{Args, MANY, Primitive, general, query};
use crate::data::{FALSE, Kept, is_number, new_number, number_of};
use crate::number::Number::{self, Real, Small};
use crate::number::{Division, MAX_BITS};
use crate::vm::{Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    query("number?", 1..=1, |a| a.truth(is_number(a.get(0)))),
    query("complex?", 1..=1, |a| a.truth(is_number(a.get(0)))),
    query("real?", 1..=1, |a| a.truth(is_number(a.get(0)))),
    query("rational?", 1..=1, |a| is_number_that(a, Number::is_finite)),
    query("integer?", 1..=1, |a| is_number_that(a, Number::is_integer)),
    query("exact-integer?", 1..=1, |a| is_number_that(a, |it| it.is_exact() && it.is_integer())),
    query("exact?", 1..=1, |a| a.truth(a.number(0)?.is_exact())),
    query("inexact?", 1..=1, |a| a.truth(!a.number(0)?.is_exact())),
    query("finite?", 1..=1, |a| a.truth(a.number(0)?.is_finite())),
    query("infinite?", 1..=1, |a| a.truth(matches!(a.number(0)?, Real(it) if it.is_infinite()))),
    query("nan?", 1..=1, |a| a.truth(a.number(0)?.sign().is_none())),
    query("=", 1..=MANY, |a| a.chain(Args::number, Number::compare, Ordering::is_eq)),
    query("<", 1..=MANY, |a| a.chain(Args::number, Number::compare, Ordering::is_lt)),
    query(">", 1..=MANY, |a| a.chain(Args::number, Number::compare, Ordering::is_gt)),
    query("<=", 1..=MANY, |a| a.chain(Args::number, Number::compare, Ordering::is_le)),
    query(">=", 1..=MANY, |a| a.chain(Args::number, Number::compare, Ordering::is_ge)),
    query("zero?", 1..=1, |a| a.truth(a.number(0)?.sign() == Some(Ordering::Equal))),
    query("positive?", 1..=1, |a| a.truth(a.number(0)?.sign() == Some(Ordering::Greater))),
    query("negative?", 1..=1, |a| a.truth(a.number(0)?.is_negative())),
    query("even?", 1..=1, |a| a.truth(is_even(a.integer(0)?))),
    query("odd?", 1..=1, |a| a.truth(!is_even(a.integer(0)?))),
    general("max", 1..=MANY, |vm| {
        fold(vm, Small(0), number, |a, b| Ok(extreme(a, b, Ordering::Greater)))
    }),
    general("min", 1..=MANY, |vm| {
        fold(vm, Small(0), number, |a, b| Ok(extreme(a, b, Ordering::Less)))
    }),
    general("+", 0..=MANY, |vm| match small_sum(vm.args()) {
        Some(sum) => vm.answer(sum),
        None => fold(vm, Small(0), number, |a, b| Ok(a.add(b))),
    }),
    general("*", 0..=MANY, |vm| fold(vm, Small(1), number, multiply)),
    general("-", 1..=MANY, |vm| match vm.args().len() {
        1 => compute(vm, |a| Ok(a.number(0)?.negate())),
        _ => fold(vm, Small(0), number, |a, b| Ok(a.subtract(b))),
    }),
    general("/", 1..=MANY, |vm| match vm.args().len() {
        1 => compute(vm, |a| divide(Small(1), a.number(0)?)),
        _ => fold(vm, Small(1), number, divide),
    }),
    general("abs", 1..=1, |vm| compute(vm, |a| Ok(abs(a.number(0)?)))),
    general("quotient", 2..=2, |vm| divide_whole(vm, Division::Quotient)),
    general("remainder", 2..=2, |vm| divide_whole(vm, Division::Remainder)),
    general("modulo", 2..=2, |vm| divide_whole(vm, Division::Modulo)),
    general("truncate-quotient", 2..=2, |vm| divide_whole(vm, Division::Quotient)),
    general("truncate-remainder", 2..=2, |vm| divide_whole(vm, Division::Remainder)),
    general("floor-quotient", 2..=2, |vm| divide_whole(vm, Division::FloorQuotient)),
    general("floor-remainder", 2..=2, |vm| divide_whole(vm, Division::Modulo)),
    general("gcd", 0..=MANY, |vm| {
        fold(vm, Small(0), |a, index| a.integer(index).map(abs), |a, b| Ok(gcd(a, b)))
    }),
    general("lcm", 0..=MANY, |vm| fold(vm, Small(1), |a, index| a.integer(index).map(abs), lcm)),
    general("exact", 1..=1, |vm| compute(vm, |a| Ok(finite(a)?.into_exact()))),
    general("inexact->exact", 1..=1, |vm| compute(vm, |a| Ok(finite(a)?.into_exact()))),
    general("inexact", 1..=1, |vm| compute(vm, |a| Ok(a.number(0)?.exact_if(false)))),
    general("exact->inexact", 1..=1, |vm| compute(vm, |a| Ok(a.number(0)?.exact_if(false)))),
    general("number->string", 1..=2, to_string),
    general("string->number", 1..=2, from_string),
];

/// Answers with the number that `work` makes of the arguments.
#[inline]
pub(super) fn compute(vm: &mut Vm, work: impl FnOnce(Args) -> Outcome<Number>) -> Outcome<Kept> {
    let number = work(vm.args())?;
    Ok(new_number(vm.m, &number)?)
}

/// Combines the arguments from the left. If there are none, the answer is `none`.
#[inline]
fn fold(
    vm: &mut Vm,
    none: Number,
    convert: fn(Args, usize) -> Outcome<Number>,
    combine: fn(Number, Number) -> Outcome<Number>,
) -> Outcome<Kept> {
    compute(vm, |args| {
        (1..args.len())
            .try_fold(args.or(0, none, convert)?, |all, index| combine(all, convert(args, index)?))
    })
}

/// The common case of `(apply + numbers)`.
fn small_sum(args: Args) -> Option<Int> {
    (0..args.len()).try_fold(Int::from(0), |sum, index| sum.checked_add(args.get(index).to_int()?))
}

fn number(args: Args, index: usize) -> Outcome<Number> {
    args.number(index)
}

fn is_number_that(args: Args, test: fn(&Number) -> bool) -> Outcome<Value> {
    args.truth(number_of(args.get(0)).as_ref().is_some_and(test))
}

pub(super) fn finite(args: Args) -> Outcome<Number> {
    args.check(0, "a finite number", |it| number_of(it).filter(Number::is_finite))
}

pub(super) fn is_even(integer: Number) -> bool {
    integer.into_exact().divide_whole(Small(2), Division::Remainder) == Small(0)
}

fn extreme(a: Number, b: Number, wanted: Ordering) -> Number {
    let exact = a.is_exact() && b.is_exact();
    match b.compare(&a) {
        None => Real(f64::NAN),
        Some(order) => if order == wanted { b } else { a }.exact_if(exact),
    }
}

fn abs(number: Number) -> Number {
    match number {
        Real(real) => Real(real.abs()),
        _ if number.is_negative() => number.negate(),
        _ => number,
    }
}

/// Refuses a result that would take more time and memory than is sensible.
pub(super) fn check_bits(bits: usize) -> Outcome<()> {
    if bits > MAX_BITS {
        Err(Fault::error(format!("the result would have more than {MAX_BITS} bits")))
    } else {
        Ok(())
    }
}

fn multiply(a: Number, b: Number) -> Outcome<Number> {
    check_bits(a.bits() + b.bits()).map(|()| a.multiply(b))
}

fn division_by_zero() -> Fault {
    Fault::error("division by zero")
}

pub(super) fn divide(a: Number, b: Number) -> Outcome<Number> {
    a.divide(b).ok_or_else(division_by_zero)
}

fn divide_whole(vm: &mut Vm, division: Division) -> Outcome<Kept> {
    compute(vm, |args| match (args.integer(0)?, args.integer(1)?) {
        (_, divisor) if divisor.sign() == Some(Ordering::Equal) => Err(division_by_zero()),
        (dividend, divisor) => Ok(dividend.divide_whole(divisor, division)),
    })
}

fn gcd(a: Number, b: Number) -> Number {
    let exact = a.is_exact() && b.is_exact();
    let (a, b) = (a.into_integer(), b.into_integer());
    Number::from(if a.is_zero() { b } else { IBig::from(a.gcd(b)) }).exact_if(exact)
}

fn lcm(a: Number, b: Number) -> Outcome<Number> {
    match gcd(a.clone(), b.clone()) {
        zero if zero.sign() == Some(Ordering::Equal) => Ok(zero),
        common => multiply(a.divide_whole(common, Division::Quotient), b),
    }
}

fn radix(args: Args) -> Outcome<usize> {
    args.or(1, 10, |args, index| args.within(index, 2..37))
}

fn to_string(vm: &mut Vm) -> Outcome<Kept> {
    let text = match (vm.args().number(0)?, radix(vm.args())? as u8) {
        // Only decimal has a point, but an inexact ratio reads back as the same float.
        (real @ Real(_), radix) if radix != 10 && real.is_finite() => {
            format!("#i{}", real.into_exact().to_text(radix))
        }
        (number, radix) => number.to_text(radix),
    };
    answer_string(vm, &text)
}

fn from_string(vm: &mut Vm) -> Outcome<Kept> {
    match Number::parse(&vm.args().string(0)?, radix(vm.args())? as u32) {
        Some(number) => compute(vm, |_| Ok(number)),
        None => vm.answer(FALSE),
    }
}
