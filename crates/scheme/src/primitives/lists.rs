//! Equivalence, booleans, pairs, lists and symbols.

use std::cmp::Ordering;

use gclab::{Gc, Mutator, Store, Value};

use super::{Args, MANY, Primitive, general, query};
use crate::data::*;
use crate::vm::{Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    query("eq?", 2..=2, |a| a.truth(a.get(0) == a.get(1))),
    query("eqv?", 2..=2, |a| a.truth(eqv(a.get(0), a.get(1)))),
    query("equal?", 2..=2, |a| a.truth(equal(a.get(0), a.get(1)))),
    query("not", 1..=1, |a| a.truth(a.get(0).is(FALSE))),
    query("boolean?", 1..=1, |a| a.truth(is_boolean(a.get(0)))),
    query("boolean=?", 1..=MANY, |a| all_same(a, "a boolean", is_boolean)),
    query("symbol?", 1..=1, |a| a.is::<Symbol>()),
    query("symbol=?", 1..=MANY, |a| all_same(a, "a symbol", |it| it.cast::<Symbol>().is_some())),
    query("pair?", 1..=1, |a| a.is::<Pair>()),
    query("null?", 1..=1, |a| a.truth(a.get(0).is(NULL))),
    query("list?", 1..=1, |a| a.truth(measure(a.get(0)).is_some_and(|(_, end)| end.is(NULL)))),
    general("cons", 2..=2, |vm| Ok(cons(vm.m, vm.slot(0), vm.slot(1))?)),
    query("car", 1..=1, |a| Ok(a.object::<Pair>(0)?.car())),
    query("cdr", 1..=1, |a| Ok(a.object::<Pair>(0)?.cdr())),
    query("set-car!", 2..=2, |a| a.done(a.object::<Pair>(0).map(|it| it.set_car(a.get(1))))),
    query("set-cdr!", 2..=2, |a| a.done(a.object::<Pair>(0).map(|it| it.set_cdr(a.get(1))))),
    general("list", 0..=MANY, |vm| list_of(vm.m, vm.slots())),
    general("make-list", 1..=2, make_list),
    query("length", 1..=1, |a| a.answer(count(proper_length(a.get(0))?))),
    general("append", 0..=MANY, append),
    general("reverse", 1..=1, reverse),
    general("list-copy", 1..=1, list_copy),
    query("list-tail", 2..=2, list_tail),
    query("list-ref", 2..=2, |a| Ok(nth_pair(a)?.car())),
    query("list-set!", 3..=3, |a| a.done(nth_pair(a).map(|it| it.set_car(a.get(2))))),
    query("memq", 2..=2, |a| member(a, |a, b| a.is(b))),
    query("memv", 2..=2, |a| member(a, eqv)),
    query("%member", 2..=2, |a| member(a, is_equal).map_err(|it| it.in_primitive("member"))),
    query("assq", 2..=2, |a| associate(a, |a, b| a.is(b))),
    query("assv", 2..=2, |a| associate(a, eqv)),
    query("%assoc", 2..=2, |a| associate(a, is_equal).map_err(|it| it.in_primitive("assoc"))),
];

macro_rules! cxrs {
    ($($name:literal)*) => {
        &[$(query($name, 1..=1, |a| cxr(a, const { cxr_path($name).unwrap() }))),*]
    };
}

pub(super) static CXRS: &[Primitive] = cxrs!(
    "caar" "cadr" "cdar" "cddr" "caaar" "caadr" "cadar" "caddr" "cdaar" "cdadr" "cddar" "cdddr"
    "caaaar" "caaadr" "caadar" "caaddr" "cadaar" "cadadr" "caddar" "cadddr"
    "cdaaar" "cdaadr" "cdadar" "cdaddr" "cddaar" "cddadr" "cdddar" "cddddr"
);

fn cxr(args: Args, path: u32) -> Outcome<Value> {
    follow(args.get(0), path).ok_or_else(|| Fault::about("there is no such part of", args.get(0)))
}

fn is_boolean(value: Value) -> bool {
    value.is(TRUE) || value.is(FALSE)
}

fn all_same<'m>(args: Args<'m>, what: &str, is_kind: fn(Value) -> bool) -> Outcome<Value<'m>> {
    let convert = |args: Args<'m>, index| args.check(index, what, |it| is_kind(it).then_some(it));
    args.chain(convert, |a, b| (a == b).then_some(Ordering::Equal), Ordering::is_eq)
}

#[inline]
fn is_equal<'m>(a: Value<'m>, b: Value<'m>) -> bool {
    a.is(b) || a.address().is_some() && a.cast::<Symbol>().is_none() && equal(a, b)
}

#[inline]
pub(crate) fn proper_length(list: Value) -> Outcome<usize> {
    match measure(list) {
        Some((length, end)) if end.is(NULL) => Ok(length),
        _ => Err(Fault::expected("a list", list)),
    }
}

#[inline]
pub(super) fn list_of(
    m: &mut Mutator,
    items: impl DoubleEndedIterator<Item: Store<gclab::Any>>,
) -> Outcome<Kept> {
    let list = ListBuilder::new(m);
    items.rev().try_for_each(|item| list.push_front(m, item))?;
    Ok(list.0)
}

fn make_list(vm: &mut Vm) -> Outcome<Kept> {
    let (len, fill) = (vm.args().size(0)?, fill_or_unspecified(vm));
    list_of(vm.m, std::iter::repeat_n(&fill, len))
}

/// The optional second argument.
pub(super) fn fill_or_unspecified(vm: &Vm) -> Kept {
    if vm.args().len() > 1 { vm.args().get(1).root() } else { vm.m.root(UNSPECIFIED) }
}

/// Takes the first pair off `list`, and gives a new one with its item and `rest`.
#[inline(always)]
fn copy_first<'m>(m: &'m mut Mutator, list: &Kept, rest: &Kept) -> Outcome<Gc<'m, Pair>> {
    let copy = Pair::new(m, NULL, rest)?;
    let m = copy.mutator();
    let first = list.get(m).cast::<Pair>().expect("the list has been measured");
    copy.set_car(first.car());
    list.set(m, first.cdr());
    Ok(copy)
}

/// Makes `result` a copy of the first `length` pairs of `list`, followed by what it was.
#[inline]
fn prepend(m: &mut Mutator, list: Kept, length: usize, result: &mut Kept) -> Outcome<()> {
    if length > 0 {
        let last = copy_first(m, &list, result)?.root();
        let first = last.get(m).as_value().root();
        for _ in 1..length {
            let copy = copy_first(m, &list, result)?;
            last.get(copy.mutator()).set_cdr(copy);
            last.set(copy.mutator(), copy);
        }
        *result = first;
    }
    Ok(())
}

fn append(vm: &mut Vm) -> Outcome<Kept> {
    let Some(last) = vm.args().len().checked_sub(1) else { return vm.answer(NULL) };
    let mut result = vm.args().get(last).root();
    for index in (0..last).rev() {
        let list = vm.args().get(index);
        let (length, list) = (proper_length(list)?, list.root());
        prepend(vm.m, list, length, &mut result)?;
    }
    Ok(result)
}

fn list_copy(vm: &mut Vm) -> Outcome<Kept> {
    let (length, end) = vm.args().check(0, "a list that is not circular", measure)?;
    let (list, mut result) = (vm.args().get(0).root(), end.root());
    prepend(vm.m, list, length, &mut result)?;
    Ok(result)
}

fn reverse(vm: &mut Vm) -> Outcome<Kept> {
    let (list, result) = (vm.args().get(0).root(), vm.m.root(NULL));
    for _ in 0..proper_length(vm.args().get(0))? {
        let copy = copy_first(vm.m, &list, &result)?;
        result.set(copy.mutator(), copy);
    }
    Ok(result)
}

fn list_tail(args: Args) -> Outcome<Value> {
    let tail = (0..args.size(1)?).try_fold(args.get(0), |list, _| Some(list.cast::<Pair>()?.cdr()));
    tail.ok_or_else(|| too_short(args))
}

fn nth_pair(args: Args) -> Outcome<Gc<Pair>> {
    list_tail(args)?.cast().ok_or_else(|| too_short(args))
}

fn too_short(args: Args) -> Fault {
    Fault::about("the list is too short for the index", args.get(1))
}

/// The first result of `test` on a pair of the second argument, or else false.
#[inline(always)]
fn search<'m>(
    args: Args<'m>,
    test: impl Fn(Gc<'m, Pair>) -> Outcome<Option<Value<'m>>>,
) -> Outcome<Value<'m>> {
    /// A search that has gone this far makes sure that the list ends.
    const SUSPICIOUS: usize = 1 << 20;
    let (mut list, mut steps) = (args.get(1), 0);
    while let Some(pair) = list.cast::<Pair>() {
        if let Some(found) = test(pair)? {
            return Ok(found);
        }
        (list, steps) = (pair.cdr(), steps + 1);
        if steps == SUSPICIOUS && measure(list).is_none() {
            break;
        }
    }
    if list.is(NULL) { args.truth(false) } else { Err(Fault::expected("a list", args.get(1))) }
}

#[inline(always)]
fn member<'m>(args: Args<'m>, same: impl Fn(Value<'m>, Value<'m>) -> bool) -> Outcome<Value<'m>> {
    let wanted = args.get(0);
    search(args, |pair| Ok(same(wanted, pair.car()).then(|| pair.as_value())))
}

#[inline(always)]
fn associate<'m>(
    args: Args<'m>,
    same: impl Fn(Value<'m>, Value<'m>) -> bool,
) -> Outcome<Value<'m>> {
    let wanted = args.get(0);
    search(args, |pair| match pair.car().cast::<Pair>() {
        Some(entry) => Ok(same(wanted, entry.car()).then(|| entry.as_value())),
        None => Err(Fault::expected("a pair in the list", pair.car())),
    })
}
