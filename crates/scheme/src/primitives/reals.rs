//! Rounding, the parts of ratios, roots, powers and the transcendental functions.

use dashu_base::{SquareRootRem, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::Relaxed;

use super::numbers::{check_bits, compute, divide, finite, is_even};
use super::{Args, Primitive, general};
use crate::data::{Kept, number_of};
use crate::number::Number::{self, Ratio, Real, Small};
use crate::vm::{Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    general("floor", 1..=1, |vm| round(vm, f64::floor, Relaxed::floor)),
    general("ceiling", 1..=1, |vm| round(vm, f64::ceil, Relaxed::ceil)),
    general("truncate", 1..=1, |vm| round(vm, f64::trunc, Relaxed::trunc)),
    general("round", 1..=1, |vm| round(vm, f64::round_ties_even, nearest_even)),
    general("numerator", 1..=1, |vm| part(vm, |it| it.into_parts().0)),
    general("denominator", 1..=1, |vm| part(vm, |it| it.into_parts().1.into())),
    general("exp", 1..=1, |vm| function(vm, f64::exp)),
    general("sin", 1..=1, |vm| function(vm, f64::sin)),
    general("cos", 1..=1, |vm| function(vm, f64::cos)),
    general("tan", 1..=1, |vm| function(vm, f64::tan)),
    general("asin", 1..=1, |vm| inverse(vm, f64::asin)),
    general("acos", 1..=1, |vm| inverse(vm, f64::acos)),
    general("atan", 1..=2, |vm| match vm.args().len() {
        1 => function(vm, f64::atan),
        _ => compute(vm, |a| Ok(Real(a.number(0)?.to_real().atan2(a.number(1)?.to_real())))),
    }),
    general("log", 1..=2, |vm| {
        compute(vm, |a| Ok(Real(logarithm(a, 0)? / a.or(1, 1.0, logarithm)?)))
    }),
    general("sqrt", 1..=1, |vm| compute(vm, sqrt)),
    general("%integer-sqrt", 1..=1, |vm| {
        compute(vm, integer_sqrt).map_err(|it| it.in_primitive("exact-integer-sqrt"))
    }),
    general("expt", 2..=2, |vm| compute(vm, expt)),
];

fn round(vm: &mut Vm, real: fn(f64) -> f64, ratio: fn(&Relaxed) -> IBig) -> Outcome<Kept> {
    compute(vm, |args| {
        Ok(match args.number(0)? {
            Real(it) => Real(real(it)),
            Ratio(it) => ratio(&it).into(),
            integer => integer,
        })
    })
}

fn nearest_even(ratio: &Relaxed) -> IBig {
    let (nearest, is_tie) = (ratio.round(), *ratio.denominator() == 2u8.into());
    if is_tie && !is_even(nearest.clone().into()) { ratio.trunc() } else { nearest }
}

fn part(vm: &mut Vm, of: fn(Relaxed) -> IBig) -> Outcome<Kept> {
    compute(vm, |args| {
        finite(args).map(|it| Number::from(of(it.clone().into_ratio())).exact_if(it.is_exact()))
    })
}

fn function(vm: &mut Vm, of: fn(f64) -> f64) -> Outcome<Kept> {
    compute(vm, |args| Ok(Real(of(args.number(0)?.to_real()))))
}

fn complex(args: Args, index: usize) -> Fault {
    Fault::about("complex numbers are not supported, and the result is one for", args.get(index))
}

fn inverse(vm: &mut Vm, of: fn(f64) -> f64) -> Outcome<Kept> {
    if vm.args().number(0)?.to_real().abs() > 1.0 {
        Err(complex(vm.args(), 0))
    } else {
        function(vm, of)
    }
}

/// An argument for which a root or a logarithm is real.
fn not_negative(args: Args, index: usize) -> Outcome<Number> {
    args.number(index)
        .and_then(|it| if it.is_negative() { Err(complex(args, index)) } else { Ok(it) })
}

/// A float and an even power of two whose product is `number`, which may be too large for a float.
fn scaled(number: Number) -> (f64, usize) {
    match number {
        Number::Big(ref big) => {
            let shift = number.bits().saturating_sub(1000) & !1;
            ((big >> shift).to_f64().value(), shift)
        }
        _ => (number.to_real(), 0),
    }
}

fn logarithm(args: Args, index: usize) -> Outcome<f64> {
    let (real, shift) = scaled(not_negative(args, index)?);
    Ok(real.ln() + shift as f64 * std::f64::consts::LN_2)
}

fn sqrt(args: Args) -> Outcome<Number> {
    let number = not_negative(args, 0)?;
    if number.is_exact() {
        let (numerator, denominator) = number.clone().into_ratio().into_parts();
        let ((above, above_rest), (below, below_rest)) =
            (numerator.unsigned_abs().sqrt_rem(), denominator.sqrt_rem());
        if above_rest.is_zero() && below_rest.is_zero() {
            return Ok(Relaxed::from_parts(above.into(), below).into());
        }
    }
    let (real, shift) = scaled(number);
    Ok(Real(real.sqrt() * (shift as f64 / 2.0).exp2()))
}

fn integer_sqrt(args: Args) -> Outcome<Number> {
    let is_natural = |it: &Number| it.is_exact() && it.is_integer() && !it.is_negative();
    let number = args
        .check(0, "an exact integer that is not negative", |it| number_of(it).filter(is_natural))?;
    Ok(IBig::from(number.into_integer().unsigned_abs().sqrt_rem().0).into())
}

fn expt(args: Args) -> Outcome<Number> {
    let (base, power) = (args.number(0)?, args.number(1)?);
    if !(base.is_exact() && power.is_exact() && power.is_integer()) {
        let is_complex = base.is_negative() && power.is_finite() && !power.is_integer();
        return if is_complex {
            Err(complex(args, 0))
        } else {
            Ok(Real(base.to_real().powf(power.to_real())))
        };
    }
    let times = match (&base, &power) {
        (_, Small(0)) => 0,
        (Small(-1..=1), _) => 1 + usize::from(is_even(power.clone())),
        (_, Small(small)) => small.unsigned_abs() as usize,
        _ => usize::MAX,
    };
    check_bits(base.bits().saturating_sub(1).saturating_mul(times))?;
    let result = base.into_ratio().pow(times as isize).into();
    if power.is_negative() { divide(Small(1), result) } else { Ok(result) }
}
