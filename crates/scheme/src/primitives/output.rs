//! Opening and closing ports, and writing to them.

use gclab::{Gc, Root, Value};

use super::strings::{answer_string, slice};
use super::vectors::{byte_slice, new_bytevector};
use super::{Args, Primitive, general, query};
use crate::data::*;
use crate::ports::{INPUT, OUTPUT, memory_port};
use crate::vm::{Fault, Outcome, Vm};

pub(super) static ALL: &[Primitive] = &[
    query("port?", 1..=1, |a| a.is::<Port>()),
    query("input-port?", 1..=1, |a| is_port_that(a, |it| it.is_input())),
    query("output-port?", 1..=1, |a| is_port_that(a, |it| !it.is_input())),
    query("binary-port?", 1..=1, |a| is_port_that(a, |it| it.is_binary())),
    query("textual-port?", 1..=1, |a| is_port_that(a, |it| !it.is_binary())),
    query("input-port-open?", 1..=1, |a| {
        a.truth(a.object::<Port>(0).map(|it| it.is_input() && it.is_open())?)
    }),
    query("output-port-open?", 1..=1, |a| {
        a.truth(a.object::<Port>(0).map(|it| !it.is_input() && it.is_open())?)
    }),
    general("%current-port", 1..=1, |vm| vm.answer(&vm.ports.current[vm.args().size(0)?])),
    general("%set-current-port!", 2..=2, |vm| {
        vm.ports.current[vm.args().size(0)?].set(vm.m, vm.args().object::<Port>(1)?);
        vm.answer(UNSPECIFIED)
    }),
    general("open-input-file", 1..=1, |vm| open_file(vm, true, false)),
    general("open-binary-input-file", 1..=1, |vm| open_file(vm, true, true)),
    general("open-output-file", 1..=1, |vm| open_file(vm, false, false)),
    general("open-binary-output-file", 1..=1, |vm| open_file(vm, false, true)),
    general("open-input-string", 1..=1, |vm| {
        open_memory(vm, vm.args().string(0)?.as_bytes(), true, false)
    }),
    general("open-input-bytevector", 1..=1, |vm| {
        open_memory(vm, &byte_slice(vm.args(), 1)?, true, true)
    }),
    general("open-output-string", 0..=0, |vm| open_memory(vm, &[], false, false)),
    general("open-output-bytevector", 0..=0, |vm| open_memory(vm, &[], false, true)),
    general("get-output-string", 1..=1, |vm| {
        answer_string(vm, &String::from_utf8_lossy(&written(vm.args())?))
    }),
    general("get-output-bytevector", 1..=1, |vm| new_bytevector(vm, &written(vm.args())?)),
    general("close-port", 1..=1, |vm| close(vm, "a port", |_| true)),
    general("close-input-port", 1..=1, |vm| close(vm, "an input port", |it| it.is_input())),
    general("close-output-port", 1..=1, |vm| close(vm, "an output port", |it| !it.is_input())),
    general("display", 1..=2, |vm| print(vm, Style::Display)),
    general("write", 1..=2, |vm| print(vm, Style::Write)),
    general("write-shared", 1..=2, |vm| print(vm, Style::Shared)),
    general("write-simple", 1..=2, |vm| print(vm, Style::Simple)),
    general("newline", 0..=1, |vm| write(vm, 0, false, b"\n")),
    general("write-char", 1..=2, |vm| {
        write(vm, 1, false, vm.args().char(0)?.encode_utf8(&mut [0; 4]).as_bytes())
    }),
    general("write-string", 1..=4, |vm| write(vm, 1, false, slice(vm.args(), 2)?.as_bytes())),
    general("write-u8", 1..=2, |vm| write(vm, 1, true, &[vm.args().byte(0)?])),
    general("write-bytevector", 1..=4, |vm| write(vm, 1, true, &byte_slice(vm.args(), 2)?)),
    general("flush-output-port", 0..=1, |vm| {
        let stream = open_port(vm, 0, false, None)?.get(vm.m).stream();
        vm.ports.flush(vm.m, stream as usize)?;
        vm.answer(UNSPECIFIED)
    }),
];

fn is_port_that(args: Args, test: fn(Gc<Port>) -> bool) -> Outcome<Value> {
    args.truth(args.get(0).cast().is_some_and(test))
}

/// The port at `index`, or else the current one, if it is open and of the right kind. The standard
/// streams take both text and bytes.
#[inline]
pub(super) fn open_port(
    vm: &Vm,
    index: usize,
    is_input: bool,
    is_binary: Option<bool>,
) -> Outcome<Root<Port>> {
    let port = vm.args().or(
        index,
        vm.ports.current[if is_input { INPUT } else { OUTPUT }].get(vm.m),
        Args::object,
    )?;
    let wanted = match is_binary {
        _ if port.is_input() != is_input => {
            if is_input {
                "an input port"
            } else {
                "an output port"
            }
        }
        _ if !port.is_open() => return Err(Fault::error("the port is closed")),
        Some(is_binary) if is_binary != port.is_binary() && port.stream() as usize > OUTPUT => {
            if is_binary {
                "a binary port"
            } else {
                "a textual port"
            }
        }
        _ => return Ok(port.root()),
    };
    Err(Fault::expected(wanted, port.as_value()))
}

fn open_file(vm: &mut Vm, is_input: bool, is_binary: bool) -> Outcome<Kept> {
    let path = vm.args().string(0)?;
    let port = vm.ports.open_file(vm.m, &path, is_input, is_binary)?;
    vm.answer(&port)
}

fn open_memory(vm: &mut Vm, bytes: &[u8], is_input: bool, is_binary: bool) -> Outcome<Kept> {
    let port = memory_port(vm.m, bytes, is_input, is_binary)?;
    vm.answer(&port)
}

fn written(args: Args) -> Outcome<Vec<u8>> {
    args.check(0, "an output port in memory", |value| {
        let port = value.cast::<Port>().filter(|it| !it.is_input())?;
        Some(port.buffer()?.iter().take(port.position() as usize).collect())
    })
}

fn close(vm: &mut Vm, what: &str, suits: fn(Gc<Port>) -> bool) -> Outcome<Kept> {
    let port = vm.args().check(0, what, |value| value.cast().filter(|&it| suits(it)))?.root();
    vm.ports.close(vm.m, &port)?;
    vm.answer(UNSPECIFIED)
}

/// Writes to the optional port at `index`.
fn write(vm: &mut Vm, index: usize, is_binary: bool, bytes: &[u8]) -> Outcome<Kept> {
    let port = open_port(vm, index, false, Some(is_binary))?;
    vm.ports.write(vm.m, &port, bytes)?;
    vm.answer(UNSPECIFIED)
}

fn print(vm: &mut Vm, style: Style) -> Outcome<Kept> {
    let mut text = std::mem::take(&mut vm.ports.scratch);
    text.clear();
    if !(Printer { program: vm.program, style, text: &mut text, limit: MAX_LENGTH / 4 })
        .print(vm.args().get(0))
    {
        return Err(Fault::error("the text of one value can be at most 256 MiB long"));
    }
    let result = write(vm, 1, false, text.as_bytes());
    vm.ports.scratch = text;
    result
}
