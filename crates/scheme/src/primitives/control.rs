//! What procedures, multiple values, records and exceptions are built on.

use gclab::{Gc, Value};

use super::vectors::of_arguments;
use super::{Args, Body, MANY, Primitive, general, query};
use crate::data::*;
use crate::vm::{ErrorKind, Fault, Outcome, Vm};

/// The most bytes of a value that an error message shows.
const SHOWN_BYTES: usize = 400;

pub(super) static ALL: &[Primitive] = &[
    Primitive { name: "%apply", arity: 2..=2, body: Body::Control },
    Primitive { name: "%capture", arity: 0..=0, body: Body::Control },
    Primitive { name: "%throw", arity: 2..=2, body: Body::Control },
    query("procedure?", 1..=1, |a| a.is::<Closure>()),
    general("values", 0..=MANY, |vm| match vm.args().len() {
        1 => vm.answer(vm.slot(0)),
        _ => of_arguments::<ValuesKind>(vm),
    }),
    query("%values-count", 1..=1, |a| {
        a.answer(count(a.get(0).cast::<Values>().map_or(1, |it| it.len())))
    }),
    query("%values-ref", 3..=3, values_ref),
    general("%record-type", 1..=1, |vm| {
        Ok(RecordType::new(vm.m, vm.args().size(0)? as u32)?.as_value().root())
    }),
    general("%record", 1..=MANY, of_arguments::<RecordKind>),
    query("%record?", 2..=2, |a| a.truth(record(a, 1).is_some())),
    general("%record-ref", 3..=3, |vm| vm.answer(checked_record(vm, 1)?.get(vm.args().size(2)?))),
    general("%record-set!", 4..=4, |vm| {
        checked_record(vm, 2)?.set(vm.args().size(3)?, vm.slot(1));
        vm.answer(UNSPECIFIED)
    }),
    general("%condition", 2..=2, |vm| {
        Ok(vm.new_condition(ErrorKind::Other, &vm.m.root(vm.slot(0)), &vm.m.root(vm.slot(1)))?)
    }),
    query("error-object?", 1..=1, |a| a.is::<Condition>()),
    query("error-object-message", 1..=1, |a| Ok(a.object::<Condition>(0)?.message())),
    query("error-object-irritants", 1..=1, |a| Ok(a.object::<Condition>(0)?.irritants())),
    query("read-error?", 1..=1, |a| is_of_kind(a, ErrorKind::Read)),
    query("file-error?", 1..=1, |a| is_of_kind(a, ErrorKind::File)),
    general("%uncaught", 1..=1, uncaught),
];

/// `(%values-ref values count index)`
fn values_ref(args: Args) -> Outcome<Value> {
    let (values, wanted) = (args.get(0).cast::<Values>(), args.size(1)?);
    match values.map_or(1, |it| it.len()) {
        given if given == wanted => {
            Ok(values.map_or(Ok(args.get(0)), |it| args.size(2).map(|index| it.get(index)))?)
        }
        given => Err(Fault::error(format!(
            "expected {wanted} value{}, but got {given}",
            if wanted == 1 { "" } else { "s" }
        ))),
    }
}

/// The first argument, if it is a record whose tag is the argument at `tag`.
fn record(args: Args, tag: usize) -> Option<Gc<Record>> {
    args.get(0).cast::<Record>().filter(|it| it.get(0) == args.get(tag))
}

fn checked_record<'v>(vm: &'v Vm, tag: usize) -> Outcome<Gc<'v, Record>> {
    let args = vm.args();
    let wrong = || {
        Fault::expected(
            &format!("a record of type {}", vm.program.record_name(args.get(tag))),
            args.get(0),
        )
    };
    record(args, tag).ok_or_else(wrong)
}

fn is_of_kind(args: Args, kind: ErrorKind) -> Outcome<Value> {
    args.truth(args.get(0).cast::<Condition>().is_some_and(|it| it.kind() == kind as u8))
}

/// Ends the program, with a message about what was raised.
fn uncaught(vm: &mut Vm) -> Outcome<Kept> {
    let show = |value: Value, style| {
        let mut text = String::new();
        let is_whole = Printer { program: vm.program, style, text: &mut text, limit: SHOWN_BYTES }
            .print(value);
        let end = text.floor_char_boundary(SHOWN_BYTES);
        if is_whole && end == text.len() { text } else { format!("{}...", &text[..end]) }
    };
    let raised = vm.args().get(0);
    let Some(condition) = raised.cast::<Condition>() else {
        return Err(Fault::fatal(
            format!("nothing handled the exception {}", show(raised, Style::Write)),
            None,
        ));
    };
    let mut parts = vec![show(condition.message(), Style::Display)];
    parts
        .extend(items(condition.irritants()).take(20).map(|irritant| show(irritant, Style::Write)));
    Err(Fault::fatal(parts.join(" "), Some(condition.address() as usize)))
}
