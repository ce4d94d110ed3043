//! What stops an instruction, and how that becomes an exception or the end of the run.

use std::io;

use gclab::{OutOfMemory, Value};

use super::Vm;
use crate::bytecode::ARGUMENTS;
use crate::data::{Condition, Kept, ListBuilder, new_string};
use crate::{Error, Program};

pub(crate) type Outcome<T> = Result<T, Fault>;

/// It is boxed so that an [`Outcome`] is returned in registers.
pub(crate) struct Fault(Box<Cause>);

enum Cause {
    /// The program may handle it.
    Error {
        kind: ErrorKind,
        message: String,
        irritant: Option<Kept>,
    },
    /// It ends the program. The address is that of the instruction to blame, if not the current one.
    Fatal(String, Option<usize>),
    OutOfMemory,
    Output(io::Error),
    Exit(u8),
}

/// What `read-error?` and `file-error?` ask of an error object.
#[derive(Clone, Copy)]
pub(crate) enum ErrorKind {
    Other,
    Read,
    File,
}

impl Fault {
    #[cold]
    pub(crate) fn of_kind(
        kind: ErrorKind,
        message: impl Into<String>,
        irritant: Option<Value>,
    ) -> Fault {
        Fault(
            Cause::Error { kind, message: message.into(), irritant: irritant.map(Value::root) }
                .into(),
        )
    }

    pub(crate) fn error(message: impl Into<String>) -> Fault {
        Fault::of_kind(ErrorKind::Other, message, None)
    }

    pub(crate) fn about(message: impl Into<String>, irritant: Value) -> Fault {
        Fault::of_kind(ErrorKind::Other, message, Some(irritant))
    }

    #[cold]
    pub(crate) fn expected(what: &str, given: Value) -> Fault {
        Fault::about(format!("expected {what}, but got"), given)
    }

    pub(crate) fn arity(name: &str, counts: &str, given: usize) -> Fault {
        let plural = if counts == "1" { "" } else { "s" };
        Fault::error(format!("{name} takes {counts} argument{plural}, but was given {given}"))
    }

    pub(crate) fn fatal(message: String, address: Option<usize>) -> Fault {
        Fault(Cause::Fatal(message, address).into())
    }

    pub(crate) fn output(cause: io::Error) -> Fault {
        Fault(Cause::Output(cause).into())
    }

    pub(crate) fn exit(status: u8) -> Fault {
        Fault(Cause::Exit(status).into())
    }

    /// Starts the message with the name of the primitive that failed, unless that is internal.
    #[cold]
    pub(crate) fn in_primitive(mut self, name: &str) -> Fault {
        if let Cause::Error { message, .. } = &mut *self.0
            && !name.starts_with('%')
        {
            *message = format!("{name}: {message}");
        }
        self
    }
}

impl From<OutOfMemory> for Fault {
    #[cold]
    fn from(_: OutOfMemory) -> Fault {
        Fault(Cause::OutOfMemory.into())
    }
}

pub(super) fn out_of_memory(program: &Program, address: usize) -> Error {
    Error::OutOfMemory(program.diagnose("out of memory".to_owned(), address))
}

impl Vm<'_> {
    /// The innermost instruction in progress that is from the program, and not from the library.
    pub(crate) fn culprit(&self) -> usize {
        let address = self.cursor.address;
        let is_entering = self.code.instructions[address].op.is_entry();
        let current = if is_entering { self.cursor.caller } else { address };
        let mut addresses = std::iter::once(current).chain(self.pending_calls());
        addresses.find(|&it| self.code.origins[it].site.position.is_known()).unwrap_or(0)
    }

    pub(crate) fn new_condition(
        &mut self,
        kind: ErrorKind,
        message: &Kept,
        irritants: &Kept,
    ) -> Result<Kept, OutOfMemory> {
        let address = self.culprit() as u32;
        Ok(Condition::new(self.m, message, irritants, kind as u8, address)?.as_value().root())
    }

    /// Raises an error in the program, or else gives how the run ends.
    #[cold]
    pub(super) fn handle(&mut self, fault: Fault) -> Option<Result<u8, Error>> {
        match *fault.0 {
            Cause::Exit(status) => Some(Ok(status)),
            Cause::Error { kind, message, irritant } => {
                self.raise(kind, &message, irritant).err().map(|lack| Err(self.fatal(lack.into())))
            }
            _ => Some(Err(self.fatal(fault))),
        }
    }

    /// `raise` never returns, so it can take the place of the current frame.
    fn raise(
        &mut self,
        kind: ErrorKind,
        message: &str,
        irritant: Option<Kept>,
    ) -> Result<(), OutOfMemory> {
        let (message, irritants) = (new_string(self.m, message)?, ListBuilder::new(self.m));
        irritant.iter().try_for_each(|irritant| irritants.push_front(self.m, irritant))?;
        let condition = self.new_condition(kind, &message, &irritants.0)?;
        self.set(ARGUMENTS, &condition);
        self.cursor.address = self.code.raise as usize;
        Ok(())
    }

    pub(super) fn fatal(&self, fault: Fault) -> Error {
        match *fault.0 {
            Cause::Fatal(message, address) => Error::Program(
                self.program.diagnose(message, address.unwrap_or_else(|| self.culprit())),
            ),
            Cause::Error { message, .. } => Error::Program(self.program.diagnose(message, 0)),
            Cause::OutOfMemory => out_of_memory(self.program, self.culprit()),
            Cause::Output(cause) => Error::Output(cause),
            Cause::Exit(_) => unreachable!("an exit is not a failure"),
        }
    }
}
