//! Numbers to and from the heap.

use dashu_base::Sign;
use dashu_int::IBig;
use dashu_ratio::Relaxed;
use gclab::{Mutator, OutOfMemory, Value};

use super::{Bignum, Flonum, FlonumFields, Kept, Long, LongFields, Ratio, RatioFields, fixnum};
use crate::number::Number;

#[inline]
pub(crate) fn is_number(value: Value) -> bool {
    value.as_int().is_some()
        || value.cast::<Flonum>().is_some()
        || value.cast::<Long>().is_some()
        || value.cast::<Bignum>().is_some()
        || value.cast::<Ratio>().is_some()
}

#[inline]
pub(crate) fn number_of(value: Value) -> Option<Number> {
    if let Some(small) = small_of(value) {
        Some(Number::Small(small))
    } else if let Some(flonum) = value.cast::<Flonum>() {
        Some(Number::Real(flonum.value()))
    } else if let Some(ratio) = value.cast::<Ratio>() {
        let denominator = integer_of(ratio.denominator())?;
        Some(Number::Ratio(Relaxed::from_parts_signed(integer_of(ratio.numerator())?, denominator)))
    } else {
        integer_of(value).map(Number::Big)
    }
}

/// An integer of up to 64 bits.
#[inline(always)]
pub(crate) fn small_of(value: Value) -> Option<i64> {
    value.as_int().map(i64::from).or_else(|| Some(value.cast::<Long>()?.value()))
}

fn integer_of(value: Value) -> Option<IBig> {
    small_of(value).map(IBig::from).or_else(|| {
        let words = value.cast::<Bignum>()?.to_vec();
        Some(IBig::from_sign_words(Sign::from(words[0] == 1), &words[1..]))
    })
}

pub(crate) fn new_number(m: &mut Mutator, number: &Number) -> Result<Kept, OutOfMemory> {
    Ok(match number {
        Number::Small(small) if let Some(int) = fixnum(*small) => m.root(int),
        Number::Small(small) => Long::new(m, *small)?.as_value().root(),
        Number::Real(real) => Flonum::new(m, *real)?.as_value().root(),
        Number::Big(big) => {
            let (sign, words) = big.as_sign_words();
            let bignum = Bignum::new(m, 1 + words.len(), u64::from(sign == Sign::Negative))?;
            words.iter().zip(1..).for_each(|(&word, index)| bignum.set(index, word));
            bignum.as_value().root()
        }
        Number::Ratio(ratio) => {
            let numerator = new_number(m, &ratio.numerator().clone().into())?;
            let denominator = new_number(m, &IBig::from(ratio.denominator().clone()).into())?;
            Ratio::new(m, &numerator, &denominator)?.as_value().root()
        }
    })
}
