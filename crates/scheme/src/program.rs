//! A compiled program, with what its messages need.

use std::sync::Arc;
use std::{panic, thread};

use gclab::{ByteSize, Mutator, Value};

use crate::bytecode::Code;
use crate::compile::tree::RecordType;
use crate::data::{self, RecordTypeFields};
use crate::error::SyntaxError;
use crate::source::{Position, Sources};
use crate::syntax::Syntax;
use crate::{Diagnostic, Error, Host, Source, compile, expand, vm};

/// The compiler recurses over expressions, to a limited depth. Only what it uses is committed.
const COMPILER_STACK_BYTES: usize = 256 << 20;
/// The address space that must be left beside that stack, for what the compiler allocates.
const COMPILER_HEADROOM: u64 = 16 << 20;

/// A program that is ready to run, any number of times and on any number of threads.
#[derive(Debug)]
pub struct Program {
    pub(crate) code: Arc<Code>,
    pub(crate) steps: Vec<vm::Step>,
    pub(crate) syntax: Syntax,
    pub(crate) name: String,
    sources: Sources,
}

impl Program {
    /// Reads, expands and compiles a program.
    ///
    /// ```
    /// use gclab_scheme::{Program, Source};
    ///
    /// let error = Program::compile(Source::new("bad.scm", "(if)")).unwrap_err();
    /// assert!(error.to_string().contains("at bad.scm:1:1"));
    /// ```
    pub fn compile(source: Source) -> Result<Program, Error> {
        let (name, mut syntax, mut sources) =
            (source.path.display().to_string(), Syntax::default(), Sources::default());
        let compiled = thread::scope(|scope| {
            let needed = COMPILER_STACK_BYTES as u64 + COMPILER_HEADROOM;
            if gclab_os::reservable_bytes().is_some_and(|left| left < needed) {
                let message = format!(
                    "the process has no memory left for the compiler, which needs {} of address \
                     space; raise its limits",
                    ByteSize(needed)
                );
                return SyntaxError::at(Position::NONE, message);
            }
            let work =
                || compile::compile(expand::expand(source, &mut syntax, &mut sources)?, &syntax);
            match thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work)
            {
                Ok(compiler) => {
                    compiler.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
                }
                Err(cause) => SyntaxError::at(
                    Position::NONE,
                    format!("cannot start the compiler's thread: {cause}"),
                ),
            }
        });
        match compiled {
            Ok(code) => {
                Ok(Program { steps: vm::link(&code), code: Arc::new(code), syntax, name, sources })
            }
            Err(SyntaxError { message, position }) => Err(Error::Program(
                Diagnostic { message, location: sources.locate(position), procedure: None }.into(),
            )),
        }
    }

    /// Runs the program, and gives its exit status. It takes over the mutator's stack, globals and
    /// constants, and leaves them empty.
    pub fn run(&self, m: &mut Mutator, host: Host) -> Result<u8, Error> {
        let Host { input, output, errors, settings } = host;
        vm::run(self, m, Host { input, output, errors, settings })
    }

    /// A message about the instruction at `address`.
    pub(crate) fn diagnose(&self, message: String, address: usize) -> Box<Diagnostic> {
        let site = self.code.origins[address].site;
        let procedure = site.procedure.map(|name| self.syntax.text(name).to_owned());
        Diagnostic { message, location: self.sources.locate(site.position), procedure }.into()
    }

    pub(crate) fn procedure_name(&self, entry: usize) -> Option<&str> {
        let origin = &self.code.origins[entry];
        origin.name.map(|name| self.syntax.text(name)).or(origin.primitive.map(|it| it.name))
    }

    pub(crate) fn record_type(&self, tag: Value) -> &RecordType {
        let number = tag
            .cast::<data::RecordType>()
            .map(|it| it.number() as usize)
            .or(tag.as_int().map(|it| it as usize));
        &self.code.record_types[number.expect("it is a record's tag")]
    }

    /// The name of a record type, without the angle brackets that are customary.
    pub(crate) fn record_name(&self, tag: Value) -> &str {
        self.syntax.text(self.record_type(tag).name).trim_matches(['<', '>'])
    }
}
