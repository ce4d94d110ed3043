//! Strings, and conversions to and from them.

use std::ops::Range;

use gclab::{Mutator, Value};

use super::lists::proper_length;
use super::vectors::{byte_slice, new_bytevector, total_length};
use super::{Args, MANY, Primitive, general, query};
use crate::data::*;
use crate::vm::{Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    query("string?", 1..=1, |a| a.is::<Str>()),
    general("make-string", 1..=2, make_string),
    general("string", 0..=MANY, |vm| {
        from_values(vm, |a| Ok(collect((0..a.len()).map(|index| a.get(index)))))
    }),
    query("string-length", 1..=1, |a| a.answer(count(a.text(0)?.len()))),
    query("string-ref", 2..=2, string_ref),
    general("string-set!", 3..=3, set),
    general("string-fill!", 2..=4, fill),
    general("substring", 2..=3, copy),
    general("string-copy", 1..=3, copy),
    general("string-copy!", 3..=5, copy_into),
    general("string-append", 0..=MANY, append),
    general("string-upcase", 1..=1, |vm| convert(vm, str::to_uppercase)),
    general("string-downcase", 1..=1, |vm| convert(vm, str::to_lowercase)),
    general("string-foldcase", 1..=1, |vm| convert(vm, caseless::default_case_fold_str)),
    general("string->list", 1..=3, to_list),
    general("list->string", 1..=1, |vm| {
        from_values(vm, |a| proper_length(a.get(0)).map(|_| collect(items(a.get(0)))))
    }),
    general("string->vector", 1..=3, to_vector),
    general("vector->string", 1..=3, |vm| from_values(vm, vector_slice)),
    general("string->utf8", 1..=3, |vm| new_bytevector(vm, slice(vm.args(), 1)?.as_bytes())),
    general("utf8->string", 1..=3, from_utf8),
    general("symbol->string", 1..=1, from_symbol),
    general("string->symbol", 1..=1, |vm| {
        vm.args().string(0).and_then(|name| Ok(vm.symbols.intern(vm.m, &name)?))
    }),
];

pub(super) fn answer_string(vm: &mut Vm, text: &str) -> Outcome<Kept> {
    Ok(new_string(vm.m, text)?)
}

/// A new string of `len` characters, which `fill` writes.
#[inline]
fn build(vm: &mut Vm, len: usize, wide: bool, fill: impl FnOnce(&Mutator, Text)) -> Outcome<Kept> {
    let chars = new_chars(vm.m, len, wide, fill)?;
    Ok(wrap_chars(vm.m, chars)?)
}

/// The characters of an argument that has been checked.
fn text_at(m: &Mutator, slot: gclab::StackSlot) -> Text<'_> {
    Text::of(Value::new(m, slot)).expect("it has been checked")
}

/// The first argument, from the optional start and end at `index`.
pub(super) fn slice(args: Args, index: usize) -> Outcome<String> {
    let text = args.text(0)?;
    Ok(text.to_string(args.range(index, text.len())?))
}

/// The text of some characters, or the first value that is not one.
type Collected<'m> = Result<String, Value<'m>>;

fn collect<'m>(values: impl Iterator<Item = Value<'m>>) -> Collected<'m> {
    values.map(|value| char_of(value).ok_or(value)).collect()
}

fn vector_slice(args: Args) -> Outcome<Collected> {
    let vector = args.object::<Vector>(0)?;
    Ok(collect(args.range(1, vector.len())?.map(|index| vector.get(index))))
}

fn from_values(vm: &mut Vm, gather: fn(Args) -> Outcome<Collected>) -> Outcome<Kept> {
    let text = gather(vm.args())?.map_err(|other| Fault::expected("a character", other))?;
    answer_string(vm, &text)
}

fn convert(vm: &mut Vm, change: fn(&str) -> String) -> Outcome<Kept> {
    answer_string(vm, &change(&vm.args().string(0)?))
}

fn make_string(vm: &mut Vm) -> Outcome<Kept> {
    let (len, c) = (vm.args().size(0)?, vm.args().or(1, ' ', Args::char)?);
    build(vm, len, Text::needs_wide(c), |_, text| (0..len).for_each(|index| text.set(index, c)))
}

fn string_ref(args: Args) -> Outcome<Value> {
    let text = args.text(0)?;
    args.answer(character(text.code(args.within(1, 0..text.len())?).expect("it has been checked")))
}

/// Makes the first argument able to hold any character, if that is `needed`.
#[inline]
fn widen(vm: &mut Vm, needed: bool) -> Outcome<()> {
    let (text, slot) = (vm.args().text(0)?, vm.slot(0));
    if needed && !text.is_wide() {
        let len = text.len();
        let wide =
            new_chars(vm.m, len, true, |m, wide| wide.copy_from(0, text_at(m, slot), 0..len))?;
        vm.args().object::<Str>(0)?.set_chars(&wide);
    }
    Ok(())
}

fn set(vm: &mut Vm) -> Outcome<Kept> {
    let index = vm.args().within(1, 0..vm.args().text(0)?.len())?;
    fill_range(vm, index..index + 1, vm.args().char(2)?)
}

fn fill(vm: &mut Vm) -> Outcome<Kept> {
    fill_range(vm, vm.args().range(2, vm.args().text(0)?.len())?, vm.args().char(1)?)
}

#[inline]
fn fill_range(vm: &mut Vm, range: Range<usize>, c: char) -> Outcome<Kept> {
    widen(vm, Text::needs_wide(c))?;
    let text = vm.args().text(0)?;
    range.for_each(|index| text.set(index, c));
    vm.answer(UNSPECIFIED)
}

fn copy(vm: &mut Vm) -> Outcome<Kept> {
    let (source, slot) = (vm.args().text(0)?, vm.slot(0));
    let (range, wide) = (vm.args().range(1, source.len())?, source.is_wide());
    build(vm, range.len(), wide, |m, text| text.copy_from(0, text_at(m, slot), range))
}

fn copy_into(vm: &mut Vm) -> Outcome<Kept> {
    let (at, range) = vm.args().copy_ranges(vm.args().text(0)?.len(), vm.args().text(2)?.len())?;
    widen(vm, vm.args().text(2)?.is_wide())?;
    vm.args().text(0)?.copy_from(at, vm.args().text(2)?, range);
    vm.answer(UNSPECIFIED)
}

fn append(vm: &mut Vm) -> Outcome<Kept> {
    let (slots, mut wide, mut at) = (vm.slots(), false, 0);
    let len = total_length(vm.args(), |args, index| {
        args.text(index).inspect(|it| wide |= it.is_wide()).map(Text::len)
    })?;
    build(vm, len, wide, |m, whole| {
        for part in slots.map(|slot| text_at(m, slot)) {
            whole.copy_from(at, part, 0..part.len());
            at += part.len();
        }
    })
}

fn to_list(vm: &mut Vm) -> Outcome<Kept> {
    let text = slice(vm.args(), 1)?;
    super::lists::list_of(vm.m, text.chars().map(character))
}

fn to_vector(vm: &mut Vm) -> Outcome<Kept> {
    let text = slice(vm.args(), 1)?;
    let vector = Vector::new(vm.m, text.chars().count(), FALSE)?;
    text.chars().enumerate().for_each(|(index, c)| vector.set(index, character(c)));
    Ok(vector.as_value().root())
}

fn from_utf8(vm: &mut Vm) -> Outcome<Kept> {
    let text = String::from_utf8(byte_slice(vm.args(), 1)?)
        .map_err(|cause| Fault::error(cause.to_string()))?;
    answer_string(vm, &text)
}

/// A copy, since a program may change it.
fn from_symbol(vm: &mut Vm) -> Outcome<Kept> {
    let chars = vm.args().object::<Symbol>(0)?.chars();
    let (len, wide, chars) = (Text::new(chars).len(), Text::new(chars).is_wide(), chars.root());
    build(vm, len, wide, |m, text| text.copy_from(0, Text::new(chars.get(m)), 0..len))
}
