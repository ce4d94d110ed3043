//! The numeric tower, off the heap: integers of any size, ratios and 64-bit floats.

mod ratio;
mod text;

use std::cmp::Ordering;

use dashu_base::{BitTest, DivRem, Inverse, Sign};
use dashu_int::IBig;
use dashu_ratio::Relaxed;

/// An exact number is always in the first variant that can hold it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Number {
    Small(i64),
    Big(IBig),
    /// It is in its lowest terms.
    Ratio(Relaxed),
    Real(f64),
}

use Number::{Big, Ratio, Real, Small};

/// The most bits in the result of an exact multiplication or power: 20 million digits.
pub(crate) const MAX_BITS: usize = 1 << 26;

/// Two numbers in the simplest representation that holds both.
enum Both {
    Integers(IBig, IBig),
    Ratios(Relaxed, Relaxed),
    Reals(f64, f64),
}

impl From<IBig> for Number {
    fn from(integer: IBig) -> Number {
        i64::try_from(&integer).map_or(Big(integer), Small)
    }
}

impl From<Relaxed> for Number {
    fn from(ratio: Relaxed) -> Number {
        if ratio.denominator().is_one() { ratio.into_parts().0.into() } else { Ratio(ratio) }
    }
}

macro_rules! arithmetic {
    ($($name:ident: $checked:ident, $operator:tt;)*) => {$(
        pub(crate) fn $name(self, other: Number) -> Number {
            if let (Small(a), Small(b)) = (&self, &other) && let Some(result) = a.$checked(*b) {
                return Small(result);
            }
            match self.with(other) {
                Both::Integers(a, b) => (a $operator b).into(),
                Both::Ratios(a, b) => ratio::$name(a, b).into(),
                Both::Reals(a, b) => Real(a $operator b),
            }
        }
    )*};
}

impl Number {
    arithmetic! {
        add: checked_add, +;
        subtract: checked_sub, -;
        multiply: checked_mul, *;
    }

    fn with(self, other: Number) -> Both {
        match (self, other) {
            (a @ Real(_), b) | (a, b @ Real(_)) => Both::Reals(a.to_real(), b.to_real()),
            (a @ Ratio(_), b) | (a, b @ Ratio(_)) => Both::Ratios(a.into_ratio(), b.into_ratio()),
            (a, b) => Both::Integers(a.into_integer(), b.into_integer()),
        }
    }

    pub(crate) fn negate(self) -> Number {
        if let Real(real) = self { Real(-real) } else { Small(0).subtract(self) }
    }

    /// `None` if the divisor is an exact zero.
    pub(crate) fn divide(self, other: Number) -> Option<Number> {
        match (self, other) {
            (_, Small(0)) => None,
            (a @ Real(_), b) | (a, b @ Real(_)) => Some(Real(a.to_real() / b.to_real())),
            (a, b) => Some(ratio::multiply(a.into_ratio(), b.into_ratio().inv()).into()),
        }
    }

    /// `None` if either is not a number. A float is compared exactly, so the order is transitive.
    pub(crate) fn compare(&self, other: &Number) -> Option<Ordering> {
        match (self, other) {
            (Small(a), Small(b)) => Some(a.cmp(b)),
            (Big(a), Big(b)) => Some(a.cmp(b)),
            (Big(a), Small(_)) => Some(a.cmp(&IBig::ZERO)),
            (Real(a), Real(b)) => a.partial_cmp(b),
            (Real(a), Small(b)) if b.unsigned_abs() < 1 << 53 => a.partial_cmp(&(*b as f64)),
            (Real(a), _) if !a.is_finite() => a.partial_cmp(&0.0),
            (_, Real(_)) | (Small(_), Big(_)) => other.compare(self).map(Ordering::reverse),
            _ => Some(self.clone().into_ratio().cmp(&other.clone().into_ratio())),
        }
    }

    pub(crate) fn sign(&self) -> Option<Ordering> {
        self.compare(&Small(0))
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.sign() == Some(Ordering::Less)
    }

    pub(crate) fn is_exact(&self) -> bool {
        !matches!(self, Real(_))
    }

    pub(crate) fn is_finite(&self) -> bool {
        !matches!(self, Real(real) if !real.is_finite())
    }

    pub(crate) fn is_integer(&self) -> bool {
        match self {
            Small(_) | Big(_) => true,
            Ratio(_) => false,
            Real(real) => real.fract() == 0.0,
        }
    }

    /// About how many bits it takes.
    pub(crate) fn bits(&self) -> usize {
        match self {
            Small(small) => small.unsigned_abs().bit_width() as usize,
            Big(big) => big.bit_len(),
            Ratio(ratio) => ratio.numerator().bit_len().max(ratio.denominator().bit_len()),
            Real(_) => 0,
        }
    }

    /// The nearest float.
    pub(crate) fn to_real(&self) -> f64 {
        match self {
            Small(small) => *small as f64,
            Big(big) => big.to_f64().value(),
            Ratio(ratio) => ratio.to_f64().value(),
            Real(real) => *real,
        }
    }

    /// The exact value of a finite number.
    pub(crate) fn into_exact(self) -> Number {
        match self {
            Real(real) if real.fract() == 0.0 && real.abs() < 1e18 => Small(real as i64),
            Real(_) => self.into_ratio().into(),
            exact => exact,
        }
    }

    /// Itself, or the nearest float unless `exact`.
    pub(crate) fn exact_if(self, exact: bool) -> Number {
        if exact { self } else { Real(self.to_real()) }
    }

    /// The value of a finite number.
    pub(crate) fn into_ratio(self) -> Relaxed {
        match self {
            Ratio(ratio) => ratio,
            Real(real) => Relaxed::try_from(real).expect("it is finite"),
            integer => integer.into_integer().into(),
        }
    }

    /// The whole part of a finite number.
    pub(crate) fn into_integer(self) -> IBig {
        match self {
            Small(small) => small.into(),
            Big(big) => big,
            other => other.into_ratio().trunc(),
        }
    }

    /// Divides an integer by another that is not zero, and gives one part of the result.
    pub(crate) fn divide_whole(self, other: Number, division: Division) -> Number {
        if let (Small(a), Small(b)) = (&self, &other)
            && let Some(result) = division.of(*a, *b)
        {
            return Small(result);
        }
        let exact = self.is_exact() && other.is_exact();
        let (a, b) = (self.into_integer(), other.into_integer());
        let differ = (a.sign() == Sign::Negative) != (b.sign() == Sign::Negative);
        let result = match division {
            Division::Quotient => a / b,
            Division::FloorQuotient => match a.div_rem(b) {
                (quotient, rest) if differ && !rest.is_zero() => quotient - 1,
                (quotient, _) => quotient,
            },
            Division::Remainder => a % b,
            Division::Modulo => match a % &b {
                rest if differ && !rest.is_zero() => rest + b,
                rest => rest,
            },
        };
        Number::from(result).exact_if(exact)
    }
}

/// A part of the result of dividing integers.
#[derive(Clone, Copy)]
pub(crate) enum Division {
    Quotient,
    Remainder,
    FloorQuotient,
    Modulo,
}

impl Division {
    /// `None` if `b` is zero or the result overflows.
    #[inline(always)]
    pub(crate) fn of(self, a: i64, b: i64) -> Option<i64> {
        let (quotient, rest) = (a.checked_div(b)?, a.checked_rem(b)?);
        let rounded_up = rest != 0 && (rest < 0) != (b < 0);
        Some(match self {
            Division::Quotient => quotient,
            Division::Remainder => rest,
            Division::FloorQuotient => quotient - i64::from(rounded_up),
            Division::Modulo if rounded_up => rest + b,
            Division::Modulo => rest,
        })
    }
}
