//! Characters, and the comparisons of characters and of strings.

use std::cmp::Ordering;

use caseless::Caseless;
use gclab::Value;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::{Args, MANY, Primitive, query};
use crate::data::{FALSE, char_of, character, count};
use crate::vm::Outcome;

pub(super) static ALL: &[Primitive] = &[
    query("char?", 1..=1, |a| a.truth(char_of(a.get(0)).is_some())),
    query("char->integer", 1..=1, |a| a.answer(count(a.char(0)? as usize))),
    query("integer->char", 1..=1, from_code),
    query("char-alphabetic?", 1..=1, |a| a.truth(a.char(0)?.is_alphabetic())),
    query("char-numeric?", 1..=1, |a| a.truth(is_digit(a.char(0)?))),
    query("char-whitespace?", 1..=1, |a| a.truth(a.char(0)?.is_whitespace())),
    query("char-upper-case?", 1..=1, |a| a.truth(a.char(0)?.is_uppercase())),
    query("char-lower-case?", 1..=1, |a| a.truth(a.char(0)?.is_lowercase())),
    query("digit-value", 1..=1, digit_value),
    query("char-upcase", 1..=1, |a| a.answer(character(single(a.char(0)?, char::to_uppercase)))),
    query("char-downcase", 1..=1, |a| a.answer(character(single(a.char(0)?, char::to_lowercase)))),
    query("char-foldcase", 1..=1, |a| a.answer(character(fold(a.char(0)?)))),
    query("char=?", 1..=MANY, |a| chars(a, Ordering::is_eq)),
    query("char<?", 1..=MANY, |a| chars(a, Ordering::is_lt)),
    query("char>?", 1..=MANY, |a| chars(a, Ordering::is_gt)),
    query("char<=?", 1..=MANY, |a| chars(a, Ordering::is_le)),
    query("char>=?", 1..=MANY, |a| chars(a, Ordering::is_ge)),
    query("char-ci=?", 1..=MANY, |a| folded_chars(a, Ordering::is_eq)),
    query("char-ci<?", 1..=MANY, |a| folded_chars(a, Ordering::is_lt)),
    query("char-ci>?", 1..=MANY, |a| folded_chars(a, Ordering::is_gt)),
    query("char-ci<=?", 1..=MANY, |a| folded_chars(a, Ordering::is_le)),
    query("char-ci>=?", 1..=MANY, |a| folded_chars(a, Ordering::is_ge)),
    query("string=?", 1..=MANY, |a| strings(a, Ordering::is_eq)),
    query("string<?", 1..=MANY, |a| strings(a, Ordering::is_lt)),
    query("string>?", 1..=MANY, |a| strings(a, Ordering::is_gt)),
    query("string<=?", 1..=MANY, |a| strings(a, Ordering::is_le)),
    query("string>=?", 1..=MANY, |a| strings(a, Ordering::is_ge)),
    query("string-ci=?", 1..=MANY, |a| folded_strings(a, Ordering::is_eq)),
    query("string-ci<?", 1..=MANY, |a| folded_strings(a, Ordering::is_lt)),
    query("string-ci>?", 1..=MANY, |a| folded_strings(a, Ordering::is_gt)),
    query("string-ci<=?", 1..=MANY, |a| folded_strings(a, Ordering::is_le)),
    query("string-ci>=?", 1..=MANY, |a| folded_strings(a, Ordering::is_ge)),
];

fn from_code(args: Args) -> Outcome<Value> {
    let c = args
        .check(0, "a Unicode scalar value", |it| char::from_u32(it.as_int()?.try_into().ok()?))?;
    args.answer(character(c))
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || !c.is_ascii() && c.general_category() == GeneralCategory::DecimalNumber
}

fn digit_value(args: Args) -> Outcome<Value> {
    // Unicode puts each script's digits together, from zero to nine.
    match ('\0'..=args.char(0)?).rev().take_while(|&c| is_digit(c)).count() {
        0 => args.answer(FALSE),
        run => args.answer(count((run - 1) % 10)),
    }
}

/// What `convert` makes of `c`, if that is one character.
fn single<I: Iterator<Item = char>>(c: char, convert: impl Fn(char) -> I) -> char {
    let mut converted = convert(c);
    converted.next().filter(|_| converted.next().is_none()).unwrap_or(c)
}

fn fold(c: char) -> char {
    single(single(c, char::to_lowercase), |c| std::iter::once(c).default_case_fold())
}

#[inline]
fn chars(args: Args, holds: fn(Ordering) -> bool) -> Outcome<Value> {
    args.chain(Args::char, char::partial_cmp, holds)
}

fn folded_chars(args: Args, holds: fn(Ordering) -> bool) -> Outcome<Value> {
    args.chain(|args, index| args.char(index).map(fold), char::partial_cmp, holds)
}

fn strings(args: Args, holds: fn(Ordering) -> bool) -> Outcome<Value> {
    args.chain(Args::text, |a, b| Some(a.compare(*b)), holds)
}

fn folded_strings(args: Args, holds: fn(Ordering) -> bool) -> Outcome<Value> {
    args.chain(
        Args::text,
        |a, b| a.chars().default_case_fold().partial_cmp(b.chars().default_case_fold()),
        holds,
    )
}
