//! Reading from ports.

use super::output::open_port;
use super::strings::answer_string;
use super::vectors::new_bytevector;
use super::{Primitive, general, query};
use crate::data::*;
use crate::ports::PortInput;
use crate::source::Position;
use crate::syntax::{Input, Reader, Syntax};
use crate::vm::{ErrorKind, Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    query("eof-object", 0..=0, |a| a.answer(EOF)),
    query("eof-object?", 1..=1, |a| a.truth(a.get(0).is(EOF))),
    general("read", 0..=1, read_datum),
    general("read-char", 0..=1, |vm| {
        read(vm, 0, false, |it| it.take()).and_then(|c| vm.answer(c.map_or(EOF, character)))
    }),
    general("peek-char", 0..=1, |vm| {
        read(vm, 0, false, |it| it.peek())
            .and_then(|c| vm.answer(c.map_or(EOF, |it| character(it.0))))
    }),
    general("read-u8", 0..=1, |vm| read_byte(vm, take_byte)),
    general("peek-u8", 0..=1, |vm| read_byte(vm, |it| it.byte(0))),
    general("char-ready?", 0..=1, |vm| is_ready(vm, false)),
    general("u8-ready?", 0..=1, |vm| is_ready(vm, true)),
    general("read-line", 0..=1, |vm| match read(vm, 0, false, line)? {
        Some(line) => answer_string(vm, &line),
        None => vm.answer(EOF),
    }),
    general("read-string", 1..=2, read_string),
    general("read-bytevector", 1..=2, |vm| match read_bytes(vm, vm.args().size(0)?)? {
        Some(bytes) => new_bytevector(vm, &bytes),
        None => vm.answer(EOF),
    }),
    general("read-bytevector!", 1..=4, read_into),
];

/// Lets `work` read from the optional port at `index`.
#[inline]
fn read<T>(
    vm: &mut Vm,
    index: usize,
    is_binary: bool,
    work: impl FnOnce(&mut PortInput) -> T,
) -> Outcome<T> {
    let port = open_port(vm, index, true, Some(is_binary))?;
    vm.ports.read(vm.m, &port, work)
}

fn is_ready(vm: &mut Vm, is_binary: bool) -> Outcome<Kept> {
    vm.answer(boolean(vm.ports.is_ready(open_port(vm, 0, true, Some(is_binary))?.get(vm.m))))
}

fn take_byte(input: &mut PortInput) -> Option<u8> {
    input.byte(0).inspect(|_| input.skip(1))
}

fn read_byte(vm: &mut Vm, work: fn(&mut PortInput) -> Option<u8>) -> Outcome<Kept> {
    match read(vm, 0, true, work)? {
        Some(byte) => vm.answer(count(byte.into())),
        None => vm.answer(EOF),
    }
}

fn line(input: &mut PortInput) -> Option<String> {
    input.byte(0)?;
    let mut line = String::new();
    while let Some(c) = input.take().filter(|&c| c != '\n' && line.len() < MAX_LENGTH) {
        if c == '\r' {
            if input.byte(0) == Some(b'\n') {
                input.skip(1);
            }
            break;
        }
        line.push(c);
    }
    Some(line)
}

fn read_string(vm: &mut Vm) -> Outcome<Kept> {
    let wanted = vm.args().size(0)?;
    let text: String =
        read(vm, 1, false, |it| std::iter::from_fn(|| it.take()).take(wanted).collect())?;
    if text.is_empty() && wanted > 0 { vm.answer(EOF) } else { answer_string(vm, &text) }
}

/// Up to `wanted` bytes from the optional port that is the second argument, unless it has ended.
fn read_bytes(vm: &mut Vm, wanted: usize) -> Outcome<Option<Vec<u8>>> {
    let bytes: Vec<_> =
        read(vm, 1, true, |it| std::iter::from_fn(|| take_byte(it)).take(wanted).collect())?;
    Ok((wanted == 0 || !bytes.is_empty()).then_some(bytes))
}

fn read_into(vm: &mut Vm) -> Outcome<Kept> {
    let range = vm.args().range(2, vm.args().object::<Bytevector>(0)?.len())?;
    let Some(bytes) = read_bytes(vm, range.len())? else { return vm.answer(EOF) };
    let target = vm.args().object::<Bytevector>(0)?;
    range.zip(&bytes).for_each(|(index, &byte)| target.set(index, byte));
    vm.answer(count(bytes.len()))
}

fn read_datum(vm: &mut Vm) -> Outcome<Kept> {
    let (port, mut syntax) = (open_port(vm, 0, true, Some(false))?, Syntax::default());
    let folds_case = port.get(vm.m).folds_case();
    let (datum, folds_case) = vm.ports.read(vm.m, &port, |input| {
        let mut reader = Reader::new(input, &mut syntax, Position::NONE, folds_case);
        (reader.read(), reader.folds_case())
    })?;
    port.get(vm.m).set_folds_case(folds_case);
    match datum.map_err(|error| Fault::of_kind(ErrorKind::Read, error.message, None))? {
        Some(datum) => Ok(Loader { m: vm.m, symbols: &mut vm.symbols, syntax: &syntax }
            .load(&[datum])?
            .remove(0)),
        None => vm.answer(EOF),
    }
}
