//! Walking the stack's frames, and clearing their dead registers before a collection.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use gclab::{Nil, Stack, Value};

use crate::bytecode::{Code, LiveSet, Register};

/// Where the machine has stopped.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pause {
    pub(super) address: usize,
    pub(super) base: usize,
    /// The end of any values above the current frame that are in use.
    pub(super) top: usize,
    /// No frame below this has run since the last collection.
    pub(super) floor: usize,
}

/// A frame that is waiting for a call to return.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub(super) base: usize,
    /// The address of the call.
    pub(super) address: usize,
    /// How many of its registers are below the callee's frame.
    pub(super) size: Register,
    pub(super) live: LiveSet,
}

/// The frames below the one at `base`, from the innermost, without the stack's own.
pub(super) fn callers(code: &Code, stack: Stack, base: usize) -> impl Iterator<Item = Caller> {
    callers_in(code, move |index| Some(stack.get(index)), base)
}

/// The same, as far as `read` has the stack's values.
#[inline]
fn callers_in<'m>(
    code: &Code,
    read: impl Fn(usize) -> Option<Value<'m>>,
    base: usize,
) -> impl Iterator<Item = Caller> {
    let below = move |base: usize| {
        let address = read(base)?.as_int().filter(|&address| address != 0)? as usize;
        let call = code.instructions[address];
        Some(Caller {
            base: base - usize::from(call.a),
            address,
            size: call.a,
            live: code.live[address + 1].without(call.c),
        })
    };
    std::iter::successors(below(base), move |caller| below(caller.base))
}

/// What prepares the stack for a collection. Its work is in proportion to the frames that have run.
pub(super) fn pruner(code: Arc<Code>, pause: Rc<Cell<Pause>>) -> impl Fn(Stack) {
    move |stack| {
        let Pause { address, base, top, .. } = pause.get();
        let size = code.origins[address].frame_size;
        stack.truncate(top.max(base + usize::from(size)));
        if address > 1 {
            let dead = code.live[address].dead_below(size);
            dead.for_each(|register| stack.set(base + register, Nil));
        }
        prune_callers(&code, stack, &pause);
    }
}

/// Clears the dead registers of the callers that have run since this was last done.
pub(super) fn prune_callers(code: &Code, stack: Stack, pause: &Cell<Pause>) {
    let Pause { base, floor, .. } = pause.get();
    let registers = stack.registers(floor.min(stack.len()));
    let slots = registers.slots();
    let callers = callers_in(code, |index| slots.get(index.checked_sub(floor)?), base);
    for caller in callers.take_while(|caller| caller.base >= floor) {
        let dead = caller.live.dead_below(caller.size);
        dead.for_each(|register| _ = slots.set(caller.base - floor + register, Nil));
    }
    pause.set(Pause { floor: base, ..pause.get() });
}
