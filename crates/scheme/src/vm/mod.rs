//! The virtual machine.
//!
//! Its registers are the mutator's value stack, and its globals and constants the mutator's too, so
//! a collection finds and times each. `fast` runs until an instruction needs more than it can do,
//! `slow` does that one instruction, and so on by turns.

mod actions;
mod arithmetic;
mod continuation;
mod fast;
mod fault;
mod frames;
mod handlers;
mod slow;

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use gclab::{ByteSize, Feature, Frame, Mutator, Nil, OutOfMemory, StackSlot, Store};

use self::fast::Stop;
pub(crate) use self::fast::{Step, link};
pub(crate) use self::fault::{ErrorKind, Fault, Outcome};
use crate::bytecode::{Code, Constant, Register, base};
use crate::data::{Closure, Kept, Loader, Symbols, count};
use crate::ports::Ports;
use crate::primitives::Args;
use crate::{Error, Host, Program, Settings};

/// The most values on the stack: 256 MiB of them.
const MAX_STACK: usize = 1 << 26;
/// How far the fast path may return below, or call above, the frame where it started.
const SLACK: usize = 1024;
/// Under a concurrent collector, about the most slots whose pruning is left to a pause.
const UNPRUNED: usize = 8 * SLACK;

/// Where the machine is.
#[derive(Clone, Copy, Debug)]
struct Cursor {
    address: usize,
    /// The index in the stack of the current frame.
    base: usize,
    /// The lowest frame that the fast path may use. A young collection skips what is below.
    floor: usize,
    /// The arguments of the call that is being entered, and that call's address.
    arguments: usize,
    caller: usize,
}

pub(crate) struct Vm<'a> {
    pub(crate) m: &'a mut Mutator,
    pub(crate) program: &'a Program,
    pub(crate) settings: Settings<'a>,
    pub(crate) symbols: Symbols,
    pub(crate) ports: Ports<'a>,
    pub(crate) started: Instant,
    code: &'a Code,
    cursor: Cursor,
    /// What a collection needs to know of the cursor.
    /// Whether a deep stack is pruned as it grows, so that pauses stay short.
    prunes_early: bool,
    pause: Rc<Cell<frames::Pause>>,
    /// Where on the stack the arguments of the primitive in hand are.
    arguments: Range<usize>,
}

/// Runs a program on a mutator whose stack, globals and constants it takes over.
pub(crate) fn run<'a>(
    program: &'a Program,
    m: &'a mut Mutator,
    host: Host<'a>,
) -> Result<u8, Error> {
    clear(m);
    let loaded = m.loading(|m| {
        Ok((
            load(program, m)?,
            Ports::new(m, host.input, host.output, host.errors, &host.settings)?,
        ))
    });
    let result = loaded.map_err(|OutOfMemory| fault::out_of_memory(program, 0)).and_then(
        |(symbols, ports)| {
            let (code, base) = (&*program.code, usize::from(base::SIZE));
            let cursor =
                Cursor { address: code.start as usize, base, floor: 0, arguments: 0, caller: 0 };
            let pause = Rc::default();
            m.prune_stack_with(frames::pruner(Arc::clone(&program.code), Rc::clone(&pause)));
            Vm {
                prunes_early: m.heap().collector().supports(Feature::Concurrency),
                m,
                program,
                settings: host.settings,
                symbols,
                ports,
                started: Instant::now(),
                code,
                cursor,
                pause,
                arguments: 0..0,
            }
            .run()
        },
    );
    clear(m);
    result
}

fn clear(m: &mut Mutator) {
    m.prune_stack_with(|_| {});
    [m.stack(), m.globals(), m.constants()].iter().for_each(|stack| stack.truncate(0));
}

/// Makes the program's constants, and the first two frames.
fn load(program: &Program, m: &mut Mutator) -> Result<Symbols, OutOfMemory> {
    let mut symbols = Symbols::new(m)?;
    let datum = |constant: &Constant| {
        if let Constant::Datum(datum) = *constant { Some(datum) } else { None }
    };
    let data: Vec<_> = program.code.constants.iter().filter_map(datum).collect();
    let mut data =
        Loader { m, symbols: &mut symbols, syntax: &program.syntax }.load(&data)?.into_iter();
    for constant in &program.code.constants {
        let value = match *constant {
            Constant::Datum(_) => data.next().expect("each has been loaded"),
            Constant::Procedure(entry) => {
                Closure::new(m, 1, count(entry as usize))?.as_value().root()
            }
        };
        m.constants().push(&value);
    }
    m.globals().grow_to(program.code.globals);
    (0..base::SIZE).for_each(|_| m.stack().push(Nil));
    m.stack().push(count(0));
    Ok(symbols)
}

impl Vm<'_> {
    fn run(mut self) -> Result<u8, Error> {
        let ending = loop {
            if let Err(fault) = self.make_room(self.cursor.base) {
                break Err(self.fatal(fault));
            }
            let floor = self.cursor.base.saturating_sub(SLACK);
            self.cursor.floor = floor;
            if fast::run(self.m, self.code, &self.program.steps, &mut self.cursor) == Stop::Poll {
                // A call that is being entered may have more arguments than the frame has registers.
                let is_entering = self.code.instructions[self.cursor.address].op.is_entry();
                self.publish(if is_entering { self.passed().end } else { 0 });
                self.m.safepoint();
                continue;
            }
            self.publish(0);
            if self.prunes_early && self.cursor.base > self.pause.get().floor + UNPRUNED {
                frames::prune_callers(self.code, self.m.stack(), &self.pause);
            }
            if let Err(fault) = self.step()
                && let Some(ending) = self.handle(fault)
            {
                break ending;
            }
        };
        self.m.prune_stack_with(|stack| stack.truncate(0));
        let closed = self.ports.close_all(self.m).map_err(|fault| self.fatal(fault));
        ending.and_then(|status| closed.map(|()| status))
    }

    /// Lengthens the stack so that the fast path can use a frame at `base`.
    #[inline]
    fn make_room(&self, base: usize) -> Outcome<()> {
        if self.m.stack().len() < base + Frame::SIZE {
            self.grow_stack_to(base + Frame::SIZE + SLACK)?;
        }
        Ok(())
    }

    fn grow_stack_to(&self, len: usize) -> Outcome<()> {
        self.m.stack().try_grow_to(len).map_err(|_| self.no_memory_for("a deeper stack"))
    }

    /// The end of a program that the system has refused memory outside the heap.
    #[cold]
    fn no_memory_for(&self, purpose: &str) -> Fault {
        let size = ByteSize(self.m.stack().len() as u64 * 4);
        let message = format!(
            "the process has no memory left for {purpose}, with {size} on the stack; \
             raise its limits, or use a smaller heap or fewer workers"
        );
        Fault::fatal(message, None)
    }

    /// Tells the next collection where the machine is, and that values up to `top` are in use.
    #[inline]
    fn publish(&self, top: usize) {
        let Cursor { address, base, floor, .. } = self.cursor;
        self.pause.set(frames::Pause {
            address,
            base,
            top,
            floor: self.pause.get().floor.min(floor),
        });
    }

    /// The index in the stack of a register of the current frame.
    fn index(&self, register: Register) -> usize {
        self.cursor.base + usize::from(register)
    }

    fn register(&self, register: Register) -> StackSlot {
        StackSlot(self.index(register))
    }

    fn set(&self, register: Register, value: impl Store<gclab::Any>) {
        self.m.stack().set(self.index(register), value);
    }

    /// The arguments of the primitive in hand.
    #[inline]
    pub(crate) fn args(&self) -> Args<'_> {
        Args::new(self.m, self.arguments.clone())
    }

    /// One of them, to be read after an allocation.
    #[inline]
    pub(crate) fn slot(&self, index: usize) -> StackSlot {
        StackSlot(self.arguments.start + index)
    }

    /// All of them, likewise.
    #[inline]
    pub(crate) fn slots(
        &self,
    ) -> impl DoubleEndedIterator<Item = StackSlot> + ExactSizeIterator + use<> {
        self.arguments.clone().map(StackSlot)
    }

    /// A primitive's result.
    #[inline]
    pub(crate) fn answer(&self, value: impl Store<gclab::Any>) -> Outcome<Kept> {
        Ok(self.m.root(value))
    }
}
