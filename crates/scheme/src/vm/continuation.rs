//! First-class continuations.
//!
//! Capturing moves the stack's frames to the heap, one object each, and leaves the stack empty but
//! for a link to them. A return from the bottom of the stack copies one back. So a frame is moved at
//! most once for each time that it is returned to, however often it is captured, and a continuation
//! can be resumed any number of times.

use gclab::{Nil, StackSlot, Value};

use super::frames::callers;
use super::{Fault, Outcome, Vm};
use crate::bytecode::{RETURN, base};
use crate::data::{SavedFrame, count};

const LINK: usize = base::LINK as usize;
const BOTTOM: usize = base::SIZE as usize;

impl Vm<'_> {
    /// Moves the callers' frames to the heap and the current one to the bottom. Gives the link.
    pub(super) fn capture(&mut self) -> Outcome<StackSlot> {
        let mut frames = Vec::new();
        for caller in callers(self.code, self.m.stack(), self.cursor.base) {
            frames.try_reserve(1).map_err(|_| self.no_memory_for("a continuation"))?;
            frames.push(caller);
        }
        for caller in frames.iter().rev() {
            let saved = SavedFrame::new(self.m, usize::from(caller.size) + 1, Nil)?;
            let stack = saved.mutator().stack();
            saved.set(0, stack.get(LINK));
            for register in (1..caller.size).filter(|&register| caller.live.contains(register)) {
                saved.set(register.into(), stack.get(caller.base + usize::from(register)));
            }
            saved.set(caller.size.into(), count(caller.address));
            stack.set(LINK, saved);
        }
        let (stack, from) = (self.m.stack(), self.cursor.base);
        let size = self.code.origins[self.cursor.address].frame_size;
        (1..usize::from(size))
            .for_each(|register| stack.set(BOTTOM + register, stack.get(from + register)));
        self.cursor.base = BOTTOM;
        self.set(RETURN, count(0));
        Ok(StackSlot(LINK))
    }

    /// Drops the stack, and returns `value` to the saved frames from `link`.
    pub(super) fn resume(&mut self, link: StackSlot, value: StackSlot) -> Outcome<()> {
        let stack = self.m.stack();
        let (Some(saved), value) = (stack.get(link.0).cast::<SavedFrame>(), stack.get(value.0))
        else {
            return Err(Fault::exit(0));
        };
        let (size, address) =
            (saved.len() - 1, call_address(saved.as_value()).expect("it is a saved frame"));
        self.make_room(BOTTOM)?;
        stack.set(LINK, saved.get(0));
        stack.set(BOTTOM, count(0));
        (1..size).for_each(|register| stack.set(BOTTOM + register, saved.get(register)));
        stack.set(BOTTOM + usize::from(self.code.instructions[address].c), value);
        (self.cursor.base, self.cursor.address) = (BOTTOM, address + 1);
        Ok(())
    }

    /// The addresses of the calls that are waiting, from the innermost.
    pub(super) fn pending_calls(&self) -> impl Iterator<Item = usize> {
        let stack = self.m.stack();
        let saved = std::iter::successors(Some(stack.get(LINK)), |frame| {
            Some(frame.cast::<SavedFrame>()?.get(0))
        });
        callers(self.code, stack, self.cursor.base)
            .map(|caller| caller.address)
            .chain(saved.filter_map(call_address))
    }
}

fn call_address(saved: Value) -> Option<usize> {
    Some(saved.cast::<SavedFrame>()?.iter().next_back()?.as_int()? as usize)
}
