//! Walking the stack's frames, and clearing their dead registers before a collection.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use gclab::{Nil, Stack};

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
    let below = move |base: usize| {
        let address = stack.get(base).as_int().filter(|&address| address != 0)? as usize;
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
        let Pause { address, base, top, floor } = pause.get();
        let clear = |base: usize, size: Register, live: LiveSet| {
            let dead = (0..size).filter(|&register| !live.contains(register));
            dead.for_each(|register| stack.set(base + usize::from(register), Nil));
        };
        let size = code.origins[address].frame_size;
        stack.truncate(top.max(base + usize::from(size)));
        if address > 1 {
            clear(base, size, code.live[address]);
        }
        let recent = callers(&code, stack, base).take_while(|caller| caller.base >= floor);
        recent.for_each(|caller| clear(caller.base, caller.size, caller.live));
        pause.set(Pause { floor: base, ..pause.get() });
    }
}
