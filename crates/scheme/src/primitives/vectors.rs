//! Vectors and bytevectors. What they have in common is written once, over the type of element.

use gclab::{Any, Array, ArrayKind, Element, Gc, Store, Value};

use super::args::Described;
use super::lists::{fill_or_unspecified, proper_length};
use super::{Args, MANY, Primitive, general, query};
use crate::data::*;
use crate::vm::{Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    query("vector?", 1..=1, |a| a.is::<Vector>()),
    general("make-vector", 1..=2, make_vector),
    general("vector", 0..=MANY, of_arguments::<VectorKind>),
    query("vector-length", 1..=1, |a| a.answer(count(a.object::<Vector>(0)?.len()))),
    query("vector-ref", 2..=2, |a| element::<Any, VectorKind>(a).map(|(it, index)| it.get(index))),
    query("vector-set!", 3..=3, |a| {
        a.done(element::<Any, VectorKind>(a).map(|(it, index)| it.set(index, a.get(2))))
    }),
    query("vector-fill!", 2..=4, fill),
    general("vector->list", 1..=3, vector_to_list),
    general("list->vector", 1..=1, list_to_vector),
    general("vector-copy", 1..=3, |vm| copy::<Any, VectorKind>(vm, FALSE)),
    query("vector-copy!", 3..=5, copy_into::<Any, VectorKind>),
    general("vector-append", 0..=MANY, |vm| append::<Any, VectorKind>(vm, FALSE)),
    query("bytevector?", 1..=1, |a| a.is::<Bytevector>()),
    general("make-bytevector", 1..=2, make_bytevector),
    general("bytevector", 0..=MANY, bytevector),
    query("bytevector-length", 1..=1, |a| a.answer(count(a.object::<Bytevector>(0)?.len()))),
    query("bytevector-u8-ref", 2..=2, |a| {
        a.answer(element::<u8, BytevectorKind>(a).map(|(it, index)| count(it.get(index).into()))?)
    }),
    query("bytevector-u8-set!", 3..=3, set_byte),
    general("bytevector-copy", 1..=3, |vm| copy::<u8, BytevectorKind>(vm, 0)),
    query("bytevector-copy!", 3..=5, copy_into::<u8, BytevectorKind>),
    general("bytevector-append", 0..=MANY, |vm| append::<u8, BytevectorKind>(vm, 0)),
];

/// An array of all the arguments.
pub(super) fn of_arguments<K: ArrayKind<Any>>(vm: &mut Vm) -> Outcome<Kept> {
    let slots = vm.slots();
    let array = Array::<Any, K>::new(vm.m, slots.len(), FALSE)?;
    slots.enumerate().for_each(|(index, slot)| array.set(index, slot));
    Ok(array.as_value().root())
}

fn make_vector(vm: &mut Vm) -> Outcome<Kept> {
    let (len, fill) = (vm.args().size(0)?, fill_or_unspecified(vm));
    Ok(Vector::new(vm.m, len, &fill)?.as_value().root())
}

fn make_bytevector(vm: &mut Vm) -> Outcome<Kept> {
    let (len, fill) = (vm.args().size(0)?, vm.args().or(1, 0, Args::byte)?);
    Ok(Bytevector::new(vm.m, len, fill)?.as_value().root())
}

fn bytevector(vm: &mut Vm) -> Outcome<Kept> {
    let bytes =
        (0..vm.args().len()).map(|index| vm.args().byte(index)).collect::<Outcome<Vec<_>>>()?;
    new_bytevector(vm, &bytes)
}

pub(super) fn new_bytevector(vm: &mut Vm, bytes: &[u8]) -> Outcome<Kept> {
    Ok(Bytevector::from_slice(vm.m, bytes)?.as_value().root())
}

/// The bytes of the first argument, from the optional start and end at `index`.
pub(super) fn byte_slice(args: Args, index: usize) -> Outcome<Vec<u8>> {
    let bytes = args.object::<Bytevector>(0)?;
    Ok(args.range(index, bytes.len())?.map(|index| bytes.get(index)).collect())
}

/// The first argument, and the index in it that is the second.
fn element<E: Element, K: ArrayKind<E>>(args: Args) -> Outcome<(Gc<Array<E, K>>, usize)>
where
    Array<E, K>: Described,
{
    let array = args.object::<Array<E, K>>(0)?;
    Ok((array, args.within(1, 0..array.len())?))
}

fn set_byte(args: Args) -> Outcome<Value> {
    let byte = args.byte(2)?;
    args.done(element::<u8, BytevectorKind>(args).map(|(it, index)| it.set(index, byte)))
}

fn fill(args: Args) -> Outcome<Value> {
    let (vector, value) = (args.object::<Vector>(0)?, args.get(1));
    args.done(
        args.range(2, vector.len()).map(|range| range.for_each(|index| vector.set(index, value))),
    )
}

fn vector_to_list(vm: &mut Vm) -> Outcome<Kept> {
    let vector = vm.args().object::<Vector>(0)?;
    let (range, vector, list) =
        (vm.args().range(1, vector.len())?, vector.root(), ListBuilder::new(vm.m));
    for index in range.rev() {
        let item = vector.get(vm.m).get(index).root();
        list.push_front(vm.m, &item)?;
    }
    Ok(list.0)
}

fn list_to_vector(vm: &mut Vm) -> Outcome<Kept> {
    let (len, list) = (proper_length(vm.args().get(0))?, vm.args().get(0).root());
    let vector = Vector::new(vm.m, len, FALSE)?;
    items(list.get(vector.mutator())).enumerate().for_each(|(index, item)| vector.set(index, item));
    Ok(vector.as_value().root())
}

fn copy<E: Element, K: ArrayKind<E>>(vm: &mut Vm, blank: impl Store<E>) -> Outcome<Kept>
where
    Array<E, K>: Described,
{
    let source = vm.args().object::<Array<E, K>>(0)?;
    let (range, source) = (vm.args().range(1, source.len())?, source.root());
    let copy = Array::<E, K>::new(vm.m, range.len(), blank)?;
    copy.copy_from(0, source.get(copy.mutator()), range);
    Ok(copy.as_value().root())
}

fn copy_into<E: Element, K: ArrayKind<E>>(args: Args) -> Outcome<Value>
where
    Array<E, K>: Described,
{
    let (target, source) = (args.object::<Array<E, K>>(0)?, args.object::<Array<E, K>>(2)?);
    args.done(
        args.copy_ranges(target.len(), source.len())
            .map(|(at, range)| target.copy_from(at, source, range)),
    )
}

fn append<E: Element, K: ArrayKind<E>>(vm: &mut Vm, blank: impl Store<E>) -> Outcome<Kept>
where
    Array<E, K>: Described,
{
    let len = total_length(vm.args(), |args, index| Ok(args.object::<Array<E, K>>(index)?.len()))?;
    let (slots, mut at) = (vm.slots(), 0);
    let whole = Array::<E, K>::new(vm.m, len, blank)?;
    for part in slots.filter_map(|slot| Value::new(whole.mutator(), slot).cast::<Array<E, K>>()) {
        whole.copy_from(at, part, 0..part.len());
        at += part.len();
    }
    Ok(whole.as_value().root())
}

/// The sum of the arguments' lengths, if one object can be that long.
pub(super) fn total_length(
    args: Args,
    mut length: impl FnMut(Args, usize) -> Outcome<usize>,
) -> Outcome<usize> {
    match (0..args.len()).map(|index| length(args, index)).sum::<Outcome<usize>>()? {
        total @ 0..=MAX_LENGTH => Ok(total),
        _ => Err(Fault::error(format!("the result would have more than {MAX_LENGTH} elements"))),
    }
}
