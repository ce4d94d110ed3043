//! Numbers to and from text.

use dashu_int::{IBig, UBig};
use dashu_ratio::Relaxed;

use super::Number::{self, Big, Ratio, Real, Small};

/// The largest power of ten that an exact literal such as `#e1e400` may have.
const MAX_EXACT_EXPONENT: usize = 100_000;

impl Number {
    /// Parses a real number in the syntax of the standard. A prefix overrides `radix`.
    pub(crate) fn parse(text: &str, radix: u32) -> Option<Number> {
        let (mut text, mut given_radix, mut exact) = (text, None, None);
        while let [b'#', mark, ..] = text.as_bytes() {
            match (mark.to_ascii_lowercase(), given_radix, exact) {
                (b'b', None, _) => given_radix = Some(2),
                (b'o', None, _) => given_radix = Some(8),
                (b'd', None, _) => given_radix = Some(10),
                (b'x', None, _) => given_radix = Some(16),
                (mark @ (b'e' | b'i'), _, None) => exact = Some(mark == b'e'),
                _ => return None,
            }
            text = &text[2..];
        }
        let digits = text.trim_prefix(['+', '-']);
        let is_signed = digits.len() < text.len();
        let magnitude = if is_signed && digits.eq_ignore_ascii_case("inf.0") {
            Real(f64::INFINITY)
        } else if is_signed && digits.eq_ignore_ascii_case("nan.0") {
            Real(f64::NAN)
        } else {
            unsigned(digits, given_radix.unwrap_or(radix), exact == Some(true))?
        };
        if exact == Some(true) && !magnitude.is_exact() {
            return None;
        }
        let magnitude = magnitude.exact_if(exact != Some(false));
        Some(if text.starts_with('-') { magnitude.negate() } else { magnitude })
    }

    /// Whether `text` is a complex number, such as `1+2i`, `+i` or `1@2`.
    pub(crate) fn is_complex(text: &str) -> bool {
        let is_real = |text: &str| Number::parse(text, 10).is_some();
        if let Some((magnitude, angle)) = text.split_once('@') {
            return is_real(magnitude) && is_real(angle);
        }
        let Some(parts) = text.strip_suffix(['i', 'I']) else { return false };
        // The last sign may be that of an exponent.
        parts.rmatch_indices(['+', '-']).take(2).any(|(at, _)| {
            let (real, imaginary) = parts.split_at(at);
            (real.is_empty() || is_real(real)) && (imaginary.len() == 1 || is_real(imaginary))
        })
    }

    /// The text that [`parse`](Number::parse) reads back. A float is always in decimal.
    pub(crate) fn to_text(&self, radix: u8) -> String {
        match self {
            Small(small) if radix == 10 => small.to_string(),
            Small(small) => IBig::from(*small).in_radix(radix).to_string(),
            Big(big) => big.in_radix(radix).to_string(),
            Ratio(ratio) => format!(
                "{}/{}",
                ratio.numerator().in_radix(radix),
                ratio.denominator().in_radix(radix)
            ),
            Real(real) if real.is_nan() => "+nan.0".to_owned(),
            Real(real) if real.is_infinite() => {
                if *real > 0.0 { "+inf.0" } else { "-inf.0" }.to_owned()
            }
            Real(real) => {
                let is_moderate = *real == 0.0 || (1e-3..1e21).contains(&real.abs());
                let mut text = if is_moderate { real.to_string() } else { format!("{real:e}") };
                if !text.contains('.') {
                    text.insert_str(text.find('e').unwrap_or(text.len()), ".0");
                }
                text
            }
        }
    }
}

fn unsigned(text: &str, radix: u32, exact: bool) -> Option<Number> {
    if let Some((numerator, denominator)) = text.split_once('/') {
        return whole(numerator, radix)?.divide(whole(denominator, radix)?);
    }
    whole(text, radix).or_else(|| if radix == 10 { decimal(text, exact) } else { None })
}

fn whole(text: &str, radix: u32) -> Option<Number> {
    if text.is_empty() || !text.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let big = || IBig::from_str_radix(text, radix).ok().map(Big);
    i64::from_str_radix(text, radix).ok().map(Small).or_else(big)
}

fn decimal(text: &str, exact: bool) -> Option<Number> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    // Earlier standards had a marker for each precision, and old programs use them.
    let text = text.replace(['E', 's', 'S', 'f', 'F', 'd', 'D', 'l', 'L'], "e");
    let real = text.parse().ok()?;
    if !exact {
        return Some(Real(real));
    }
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let exponent = exponent.parse::<isize>().ok()?.checked_sub_unsigned(places)?;
    let digits = whole(&mantissa.replace('.', ""), 10)?;
    (exponent.unsigned_abs() <= MAX_EXACT_EXPONENT)
        .then(|| digits.multiply(Relaxed::from(UBig::from(10u8)).pow(exponent).into()))
}
