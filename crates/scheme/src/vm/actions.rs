//! The parts that handlers are made of. `None` means the slow path.

use gclab::{Any, Array, ArrayKind, Gc, Int, Value};

use super::arithmetic::{self as math, Operator};
use super::fast::{Cpu, Step};
use crate::bytecode::{ARGUMENTS, Op, RETURN, Register};
use crate::data::{self, *};
use crate::number::Division;
use crate::primitives::Args;

/// The longest list or vector that a handler makes. If the allocation buffer runs out, the pairs
/// that it has made so far are wasted.
pub(super) const SHORT: usize = 32;

#[inline(always)]
pub(super) fn pair(value: Value) -> Option<Gc<Pair>> {
    value.cast()
}

#[inline(always)]
pub(super) fn vector(value: Value) -> Option<Gc<data::Vector>> {
    value.cast()
}

#[inline(always)]
pub(super) fn record(value: Value, tag: Int) -> Option<Gc<data::Record>> {
    value.cast::<data::Record>().filter(|record| record.try_get(0).is_some_and(|own| own.is(tag)))
}

/// A negative integer becomes an index that is out of range.
#[inline(always)]
pub(super) fn index(value: Value) -> Option<usize> {
    Some(value.as_int()? as u32 as usize)
}

#[inline(always)]
pub(super) fn assigned(value: Value) -> Option<Value> {
    (!value.is_nil()).then_some(value)
}

#[inline(always)]
pub(super) fn constant<'m>(c: &Cpu<'m, '_>) -> Option<Value<'m>> {
    c.machine.constants.get(c.i.int.get() as usize)
}

#[inline(always)]
pub(super) fn after(step: &Step) -> usize {
    step.address.get() as usize + 1
}

/// The address of a procedure's code.
#[inline(always)]
pub(super) fn entry_of(procedure: Value) -> Option<usize> {
    index(procedure.cast::<data::Closure>()?.try_get(0)?)
}

/// Makes the frame of a call, with `value` in one register. Gives the address of a known callee.
#[inline(always)]
pub(super) fn push_frame<'m>(
    c: &mut Cpu<'m, '_>,
    register: Register,
    value: Value<'m>,
) -> Option<usize> {
    c.move_frame(c.machine.base + u32::from(c.i.a))?;
    c.frame.set(RETURN, c.i.address);
    c.frame.set(register, value);
    Some(c.i.x as usize)
}

#[inline(always)]
pub(super) fn pop_frame(c: &mut Cpu) -> Option<usize> {
    let (value, address) = (c.a(), index(c.frame.get(RETURN))?);
    let call = c.step_at(address)?;
    c.move_frame(c.machine.base.wrapping_sub(call.a.into()))?;
    c.frame.set(call.c, value);
    Some(address + 1)
}

/// A procedure's entry, or the address after it if its first clause takes the call's arguments.
#[inline(always)]
pub(super) fn enter(c: &mut Cpu, entry: usize) -> usize {
    if c.step_at(entry).is_some_and(|first| first.op == Op::Enter && first.b == c.i.b) {
        return entry + 1;
    }
    std::hint::cold_path();
    (c.machine.cursor.arguments, c.machine.cursor.caller) = (c.i.b.into(), after(c.i) - 1);
    entry
}

#[inline(always)]
pub(super) fn enter_rest(c: &Cpu) -> Option<usize> {
    let (first, end) = (ARGUMENTS + c.i.b, usize::from(ARGUMENTS) + c.machine.cursor.arguments);
    if end < usize::from(first) {
        return Some(c.i.x as usize);
    }
    c.frame.set(first, list(c, first..end.try_into().ok()?)?);
    Some(after(c.i))
}

/// Makes an array of a recipe's head, if `HEAD` is 1, and then its registers.
#[inline(always)]
pub(super) fn build<K: ArrayKind<Any>, const HEAD: usize>(c: &Cpu) -> Option<()> {
    let recipe = c.machine.code.recipes.get(c.i.x as usize)?;
    let (head, registers) = (count(recipe.head as usize), &*recipe.registers);
    let element = |index: usize| match index.checked_sub(HEAD) {
        Some(index) => c.frame.get(registers[index]),
        None => Value::new(c.m(), head),
    };
    c.put(Array::<Any, K>::try_from_fn(c.m(), HEAD + registers.len(), element)?);
    Some(())
}

#[inline(always)]
pub(super) fn list<'m>(
    c: &Cpu<'m, '_>,
    registers: impl DoubleEndedIterator<Item = Register>,
) -> Option<Value<'m>> {
    let mut list = Value::new(c.m(), NULL);
    for register in registers.rev() {
        list = Pair::try_new(c.m(), c.frame.get(register), list)?.as_value();
    }
    Some(list)
}

#[inline(always)]
pub(super) fn query<'m>(c: &Cpu<'m, '_>) -> Option<Value<'m>> {
    let first = c.machine.cursor.floor + c.machine.base as usize + usize::from(c.i.b);
    c.machine
        .code
        .primitives
        .get(c.i.x as usize)?
        .ask(Args::new(c.m(), first..first + usize::from(c.i.c)))
}

/// Arithmetic whose operands or result are not all small integers or all floats.
#[inline(always)]
pub(super) fn mixed<'m>(c: &Cpu<'m, '_>) -> Option<Value<'m>> {
    let int = Value::new(c.m(), c.i.int);
    match c.i.op {
        Op::Add => math::calculate_mixed(Operator::Add, c.b(), c.c()),
        Op::AddInt => math::calculate_mixed(Operator::Add, c.b(), int),
        Op::Subtract => math::calculate_mixed(Operator::Subtract, c.b(), c.c()),
        Op::SubtractInt => math::calculate_mixed(Operator::Subtract, c.b(), int),
        Op::Multiply => math::calculate_mixed(Operator::Multiply, c.b(), c.c()),
        Op::MultiplyInt => math::calculate_mixed(Operator::Multiply, c.b(), int),
        Op::Negate => {
            math::calculate_mixed(Operator::Multiply, c.b(), Value::new(c.m(), Int::from(-1)))
        }
        Op::Divide => math::calculate_mixed(Operator::Divide, c.b(), c.c()),
        Op::Quotient => math::divide_whole(Division::Quotient, c.b(), c.c()),
        Op::Remainder => math::divide_whole(Division::Remainder, c.b(), c.c()),
        Op::Modulo => math::divide_whole(Division::Modulo, c.b(), c.c()),
        _ => None,
    }
}

/// A comparison of the first operand with `other`, which are not both small integers.
#[inline(always)]
pub(super) fn compare_reals(c: &Cpu, other: Value) -> Option<bool> {
    Some(match (math::real(c.a()), math::real(other)) {
        (Some(a), Some(b)) => holds(c.i.op, a, b),
        _ => holds(c.i.op, small_of(c.a())?, small_of(other)?),
    })
}

#[inline(always)]
fn holds<T: PartialOrd>(op: Op, a: T, b: T) -> bool {
    match op {
        Op::IfLess | Op::IfLessInt | Op::IfNegative => a < b,
        Op::IfGreater | Op::IfGreaterInt | Op::IfPositive => a > b,
        Op::IfAtMost | Op::IfAtMostInt => a <= b,
        Op::IfAtLeast | Op::IfAtLeastInt => a >= b,
        _ => a == b,
    }
}

#[inline(always)]
pub(super) fn narrow(string: Value) -> Option<Gc<Latin1>> {
    string.cast::<Str>()?.chars().cast()
}

/// The items of a short, proper list.
#[inline(always)]
fn short_items(list: Value) -> Option<impl Iterator<Item = Value>> {
    let mut rest = list;
    for _ in 0..=SHORT {
        if rest.is(NULL) {
            return Some(items(list));
        }
        rest = pair(rest)?.cdr();
    }
    None
}

#[inline(always)]
pub(super) fn reverse(list: Value) -> Option<Value> {
    let m = list.mutator();
    short_items(list)?
        .try_fold(Value::new(m, NULL), |rest, item| Some(Pair::try_new(m, item, rest)?.as_value()))
}

#[inline(always)]
pub(super) fn append<'m>(list: Value<'m>, tail: Value<'m>) -> Option<Value<'m>> {
    let mut copies = short_items(list)?.map(|item| Pair::try_new(list.mutator(), item, tail));
    let Some(first) = copies.next() else { return Some(tail) };
    copies.try_fold(first?, |last, copy| copy.inspect(|&copy| last.set_cdr(copy)))?;
    first.map(Gc::as_value)
}
