//! Numbers to and from the heap.

use dashu_base::Sign;
use dashu_int::IBig;
use dashu_ratio::RBig;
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

pub(crate) fn number_of(value: Value) -> Option<Number> {
    Some(if let Some(int) = value.as_int() {
        Number::Small(int.into())
    } else if let Some(flonum) = value.cast::<Flonum>() {
        Number::Real(flonum.value())
    } else if let Some(long) = value.cast::<Long>() {
        Number::Small(long.value())
    } else if let Some(bignum) = value.cast::<Bignum>() {
        let words = bignum.to_vec();
        Number::Big(IBig::from_sign_words(Sign::from(words[0] == 1), &words[1..]))
    } else {
        let ratio = value.cast::<Ratio>()?;
        let [numerator, denominator] = [ratio.numerator(), ratio.denominator()].map(number_of);
        Number::Ratio(RBig::from_parts_signed(
            numerator?.into_integer(),
            denominator?.into_integer(),
        ))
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
