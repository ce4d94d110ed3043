//! Threaded dispatch: each instruction's handler ends by calling the next one's.
//!
//! An optimised build turns those calls into jumps, with the frame and the position in machine
//! registers. Rust does not promise that, so a chain of handlers also returns after a fixed number
//! of jumps, which bounds the native stack. That is also when the machine polls for a safepoint.
//!
//! Handlers borrow the mutator immutably, so nothing in them can collect. One that meets anything
//! uncommon, from an empty allocation buffer to an error, stops before it has had any effect, and
//! the `slow` module does the instruction again in full.

use std::hint::cold_path;

use gclab::{Any, Constant, Frame, Int, Mutator, Slots, Store, Value};

use super::Cursor;
use super::handlers::handler;
use crate::bytecode::{Code, Effect, Instruction, Op, Operand, Register};
use crate::data::{Immediate, count};

/// The jumps in one chain of handlers.
const FUEL: u32 = if cfg!(debug_assertions) { 16 } else { 512 };
/// This many instructions in a row count as a jump.
const MAX_STRAIGHT: usize = 64;

/// It is given the code from its own instruction on.
pub(super) type Handler = for<'m> fn(Frame<'m>, &'m [Step], &mut Machine<'m>) -> Stop;

/// An instruction with its handler, and its immediate operands as values.
#[derive(Debug)]
pub(crate) struct Step {
    run: Handler,
    pub(super) op: Op,
    flag: bool,
    pub(super) a: Register,
    pub(super) b: Register,
    pub(super) c: Register,
    pub(super) x: u32,
    pub(super) address: Int,
    /// An integer operand, or the index of a constant.
    pub(super) int: Int,
    pub(super) immediate: Constant,
}

/// Why a chain of handlers has returned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// The instruction at the cursor needs the slow path.
    Slow,
    /// It is time to poll. The instruction at the cursor has not started.
    Poll,
}

/// What handlers use less often than the frame.
pub(super) struct Machine<'m> {
    fuel: u32,
    /// Where the frame is, above the floor.
    pub(super) base: u32,
    steps: &'m [Step],
    stack: Slots<'m>,
    pub(super) globals: Slots<'m>,
    pub(super) constants: Slots<'m>,
    pub(super) code: &'m Code,
    pub(super) cursor: &'m mut Cursor,
}

pub(crate) fn link(code: &Code) -> Vec<Step> {
    let mut straight = 0;
    let step = |(address, instruction): (usize, &Instruction)| {
        let &Instruction { op, flag, a, b, c, x } = instruction;
        let int = op.operands().iter().find_map(|operand| match operand {
            Operand::SmallX => Int::new(x.cast_signed()),
            Operand::SmallC => Some(c.cast_signed().into()),
            Operand::Constant => Some(count(instruction.wide() as usize)),
            _ => None,
        });
        let jumps = matches!(op.effect(), Effect::Jump | Effect::Call | Effect::Leave);
        straight = if jumps { 0 } else { straight % MAX_STRAIGHT + 1 };
        let run = if straight == MAX_STRAIGHT { checkpoint } else { handler(op, flag != 0) };
        let (address, immediate) = (count(address), Immediate::numbered(instruction.wide()));
        Step {
            run,
            op,
            flag: flag != 0,
            a,
            b,
            c,
            x,
            address,
            int: int.unwrap_or(address),
            immediate,
        }
    };
    // Every handler may look at the step after its own.
    code.instructions.iter().chain(&code.instructions[..1]).enumerate().map(step).collect()
}

fn checkpoint<'m>(frame: Frame<'m>, here: &'m [Step], machine: &mut Machine<'m>) -> Stop {
    machine.fuel -= 1;
    match machine.fuel {
        0 => machine.stop_before(here, Stop::Poll),
        _ => handler(here[0].op, here[0].flag)(frame, here, machine),
    }
}

/// Runs instructions until one needs the slow path or a collection waits, and leaves `cursor` there.
#[inline]
pub(super) fn run(m: &Mutator, code: &Code, steps: &[Step], cursor: &mut Cursor) -> Stop {
    let open =
        [m.stack().registers(cursor.floor), m.globals().registers(0), m.constants().registers(0)];
    let [stack, globals, constants] = [open[0].slots(), open[1].slots(), open[2].slots()];
    let base = (cursor.base - cursor.floor) as u32;
    let machine = &mut Machine { fuel: 0, base, steps, stack, globals, constants, code, cursor };
    loop {
        machine.fuel = FUEL;
        let here = &steps[machine.cursor.address..];
        let frame = stack.frame(machine.base).expect("the stack has been grown");
        let stop = (here[0].run)(frame, here, machine);
        if stop == Stop::Slow || m.safepoint_is_due() {
            machine.cursor.base = machine.cursor.floor + machine.base as usize;
            return stop;
        }
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn stop(&mut self, address: usize, why: Stop) -> Stop {
        cold_path();
        self.cursor.address = address;
        why
    }

    #[inline(always)]
    pub(super) fn stop_before(&mut self, here: &[Step], why: Stop) -> Stop {
        self.stop(self.steps.len() - here.len(), why)
    }
}

/// A handler's arguments.
pub(super) struct Cpu<'m, 'r> {
    pub(super) frame: Frame<'m>,
    pub(super) i: &'m Step,
    pub(super) here: &'m [Step],
    pub(super) machine: &'r mut Machine<'m>,
}

impl<'m> Cpu<'m, '_> {
    #[inline(always)]
    pub(super) fn m(&self) -> &'m Mutator {
        self.frame.mutator()
    }

    #[inline(always)]
    pub(super) fn a(&self) -> Value<'m> {
        self.frame.get(self.i.a)
    }

    #[inline(always)]
    pub(super) fn b(&self) -> Value<'m> {
        self.frame.get(self.i.b)
    }

    #[inline(always)]
    pub(super) fn c(&self) -> Value<'m> {
        self.frame.get(self.i.c)
    }

    #[inline(always)]
    pub(super) fn x(&self) -> Value<'m> {
        self.frame.get(self.i.x as Register)
    }

    /// Writes register `a`.
    #[inline(always)]
    pub(super) fn put(&self, value: impl Store<Any>) {
        self.frame.set(self.i.a, value);
    }

    #[inline(always)]
    pub(super) fn step_at(&self, address: usize) -> Option<&'m Step> {
        self.machine.steps.get(address)
    }

    /// Moves to the frame at `base`, if that is in the open part of the stack.
    #[inline(always)]
    pub(super) fn move_frame(&mut self, base: u32) -> Option<()> {
        self.frame = self.machine.stack.frame(base)?;
        self.machine.base = base;
        Some(())
    }

    /// Leaves this instruction to another handler.
    #[inline(always)]
    pub(super) fn pass_to(self, other: Handler) -> Stop {
        other(self.frame, self.here, self.machine)
    }

    #[inline(always)]
    pub(super) fn next(self) -> Stop {
        (self.here[1].run)(self.frame, &self.here[1..], self.machine)
    }

    #[inline(always)]
    pub(super) fn jump(self, address: usize) -> Stop {
        self.machine.fuel -= 1;
        let steps = self.machine.steps;
        if self.machine.fuel == 0 || address >= steps.len() {
            return self.machine.stop(address, Stop::Poll);
        }
        (steps[address].run)(self.frame, &steps[address..], self.machine)
    }
}

/// The handler that leaves an instruction to the slow path.
#[inline(always)]
pub(super) fn slow<'m>(_: Frame<'m>, here: &'m [Step], machine: &mut Machine<'m>) -> Stop {
    machine.stop_before(here, Stop::Slow)
}
