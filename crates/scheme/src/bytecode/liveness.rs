//! Which registers hold values that may still be used, so that a frame keeps nothing else alive.

use super::{ARGUMENTS, Code, Effect, Instruction, Op, RETURN, Register};

/// A set of the first 128 registers. Any later one always counts as live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LiveSet(u128);

fn bit(register: Register) -> u128 {
    1u128.checked_shl(register.into()).unwrap_or(0)
}

impl LiveSet {
    pub(crate) fn contains(self, register: Register) -> bool {
        register == RETURN || bit(register) & !self.0 == 0
    }

    /// The registers below `size` that it does not contain.
    #[inline]
    pub(crate) fn dead_below(self, size: Register) -> impl Iterator<Item = usize> {
        let mut dead = !(self.0 | bit(RETURN)) & bit(size).wrapping_sub(1);
        std::iter::from_fn(move || {
            let lowest = (dead != 0).then(|| dead.trailing_zeros() as usize);
            dead &= dead.wrapping_sub(1);
            lowest
        })
    }

    pub(crate) fn without(self, register: Register) -> LiveSet {
        LiveSet(self.0 & !bit(register))
    }
}

/// The registers that are live on entry to each instruction.
pub(crate) fn live_registers(code: &Code) -> Vec<LiveSet> {
    let count = code.instructions.len();
    let mut jumps_to = vec![Vec::new(); count];
    for (at, instruction) in code.instructions.iter().enumerate() {
        if matches!(instruction.op.effect(), Effect::Branch | Effect::Jump) {
            jumps_to[instruction.x as usize].push(at);
        }
    }
    let mut live = vec![LiveSet::default(); count + 1];
    let mut stale: Vec<_> = (0..count).collect();
    while let Some(at) = stale.pop() {
        let before = LiveSet(live_before(code, at, &live));
        if std::mem::replace(&mut live[at], before) != before {
            stale.extend(jumps_to[at].iter().copied().chain(at.checked_sub(1)));
        }
    }
    live
}

fn live_before(code: &Code, at: usize, live: &[LiveSet]) -> u128 {
    let instruction = &code.instructions[at];
    let &Instruction { op, flag, a, b, c, x } = instruction;
    let span =
        |first: Register, count: u16| bit(first.saturating_add(count)).wrapping_sub(bit(first));
    let next = live[at + 1].0;
    let mut set = match (op, op.effect()) {
        _ if op.is_entry() => u128::MAX,
        (Op::MoveTwo, _) => next & !bit(c) & !bit(a),
        (Op::Loop, _) => live[x as usize].0 & !bit(a),
        (Op::Call, _) => next & !bit(c) | span(a + ARGUMENTS, b),
        (Op::CallKnown, _) if flag > 0 => {
            next & !bit(c) | span(a + ARGUMENTS + 1, u16::from(flag) - 1) | bit(b)
        }
        (Op::TailCall, _) => span(ARGUMENTS, b),
        (_, Effect::Call) => next & !bit(c) | span(a + ARGUMENTS, flag.into()),
        (_, Effect::Write) => next & !bit(a),
        (_, Effect::Store) => next,
        (_, Effect::Branch) => next | live[x as usize].0,
        (_, Effect::Jump) => live[x as usize].0,
        (_, Effect::Leave | Effect::Enter) => 0,
    };
    code.registers_read(instruction, |register| set |= bit(register));
    set
}
