//! Instructions for procedures, and for making their closures.
//!
//! A closure is flat: the address of its code, and then the values of its free variables. A
//! procedure with none is a constant.

use super::assemble::{Assembler, Label};
use super::generate::{Exit, Generator, Place};
use super::simplify::Program;
use super::tree::{Clause, GlobalId, Lambda, Module, Site, Var};
use crate::bytecode::{
    ARGUMENTS, CLOSURE, Code, Constant, Instruction, Op, Origin, Register, base,
};
use crate::error::SyntaxError;
use crate::primitives::Primitive;
use crate::syntax::Syntax;

/// A procedure whose code is known.
#[derive(Clone, Copy)]
pub(super) struct Procedure<'t> {
    pub(super) lambda: &'t Lambda,
    /// Where a call that has not checked its arguments goes. The clauses' bodies have the next labels.
    pub(super) entry: Label,
    pub(super) needs_closure: bool,
}

impl Procedure<'_> {
    pub(super) fn body(&self, clause: usize) -> Label {
        Label(self.entry.0 + 1 + clause as u32)
    }
}

/// Code that has yet to be generated.
pub(super) enum Job<'t> {
    Lambda { procedure: Procedure<'t>, captured: Vec<Var>, itself: Option<Var> },
    Primitive(&'static Primitive, Label),
}

pub(super) fn generate(
    program: &Program,
    module: &Module,
    syntax: &Syntax,
) -> Result<Code, SyntaxError> {
    let mut generator = Generator {
        program,
        module,
        syntax,
        out: Assembler::default(),
        places: Default::default(),
        locals: Default::default(),
        globals: Default::default(),
        primitives: Default::default(),
        jobs: Default::default(),
        top: 0,
        frame_size: 0,
        site: Site::default(),
        overflow: None,
    };
    generator.emit(Op::Call, base::SIZE, 0, base::RESULT, 0);
    generator.emit(Op::Underflow, base::RESULT, 0, 0, 0);
    generator.out.end_procedure(base::SIZE);
    let start = generator.queue(&program.main, Vec::new(), None, false).body(0);
    let raise = generator.global_procedure(module.raise).body(0);
    while let Some(job) = generator.jobs.pop_front() {
        (generator.frame_size, generator.site) = (ARGUMENTS + 1, Site::default());
        match job {
            Job::Lambda { procedure, captured, itself } => {
                generator.lambda(procedure, &captured, itself)
            }
            Job::Primitive(primitive, entry) => generator.primitive(primitive, entry),
        }
        generator.out.end_procedure(generator.frame_size);
    }
    match generator.overflow {
        Some(at) => SyntaxError::at(
            at,
            format!(
                "a procedure has room for {} variables and arguments at once",
                super::generate::MAX_REGISTERS
            ),
        ),
        None => Ok(Code { globals: module.globals.len(), ..generator.out.finish(start, raise) }),
    }
}

impl<'t> Generator<'t> {
    fn queue(
        &mut self,
        lambda: &'t Lambda,
        captured: Vec<Var>,
        itself: Option<Var>,
        needs_closure: bool,
    ) -> Procedure<'t> {
        let procedure =
            Procedure { lambda, entry: self.out.labels(1 + lambda.clauses.len()), needs_closure };
        self.jobs.push_back(Job::Lambda { procedure, captured, itself });
        procedure
    }

    pub(super) fn global_procedure(&mut self, id: GlobalId) -> Procedure<'t> {
        if let Some(&procedure) = self.globals.get(&id) {
            return procedure;
        }
        let procedure = self.queue(&self.program.procedures[&id], Vec::new(), None, false);
        self.globals.insert(id, procedure);
        procedure
    }

    /// The entry of the procedure that a primitive is when it is used as a value.
    pub(super) fn primitive_procedure(&mut self, primitive: &'static Primitive) -> Label {
        *self.primitives.entry(primitive.name).or_insert_with(|| {
            let entry = self.out.label();
            self.jobs.push_back(Job::Primitive(primitive, entry));
            entry
        })
    }

    fn primitive(&mut self, primitive: &'static Primitive, entry: Label) {
        self.out.place(entry);
        let origin = Origin { primitive: Some(primitive), ..Origin::default() };
        if let Some(op) = primitive.ops().last()
            && let Some(count) = super::operations::register_count(*op)
        {
            let otherwise = self.out.label();
            self.emit_for(Instruction::new(Op::Enter, 0, count, 0, otherwise.0), origin);
            self.top = ARGUMENTS;
            let first = self.reserve(count.into());
            self.operate_on_registers(primitive, *op, first);
            self.out.place(otherwise);
        }
        let index = self.out.primitive(primitive);
        self.emit_for(Instruction::new(Op::EnterPrimitive, ARGUMENTS, 0, 0, index), origin);
        self.leave(ARGUMENTS, Exit::Return);
    }

    fn lambda(&mut self, procedure: Procedure<'t>, captured: &[Var], itself: Option<Var>) {
        self.places.extend(captured.iter().zip(1..).map(|(&var, index)| (var, Place::Free(index))));
        self.places.extend(itself.map(|var| (var, Place::Register(CLOSURE))));
        let origin = Origin { name: procedure.lambda.name, ..Origin::default() };
        self.out.place(procedure.entry);
        for (index, clause) in procedure.lambda.clauses.iter().enumerate() {
            let (op, otherwise) =
                (if clause.has_rest { Op::EnterRest } else { Op::Enter }, self.out.label());
            (self.top, self.site) = (ARGUMENTS, Site::default());
            self.reserve(clause.parameters.len());
            self.emit_for(
                Instruction::new(op, 0, clause.required() as u16, 0, otherwise.0),
                origin,
            );
            self.out.place(procedure.body(index));
            self.clause_body(clause, ARGUMENTS, Exit::Return);
            self.out.place(otherwise);
        }
        self.site = Site::default();
        self.emit_for(Instruction::new(Op::WrongArity, 0, 0, 0, 0), origin);
    }

    /// The body of a clause whose arguments are in the registers from `first`.
    pub(super) fn clause_body(&mut self, clause: &'t Clause, first: Register, exit: Exit) {
        clause
            .parameters
            .iter()
            .zip(0..)
            .for_each(|(&var, index)| self.bind(var, first.wrapping_add(index as Register)));
        self.expression(&clause.body, exit);
    }

    /// The variables that a closure of `lambda` must hold.
    fn captured(&self, lambda: &Lambda, itself: Option<Var>) -> Vec<Var> {
        let is_needed = |var: &Var| {
            Some(*var) != itself && !matches!(self.places.get(var), Some(Place::Closed(_)))
        };
        lambda.free.iter().copied().filter(is_needed).collect()
    }

    pub(super) fn closure(&mut self, lambda: &'t Lambda, to: Register) {
        let captured = self.captured(lambda, None);
        let registers: Vec<_> = captured.iter().map(|&var| self.cell(var)).collect();
        let entry = self.queue(lambda, captured, None, !registers.is_empty()).entry;
        if registers.is_empty() {
            self.load_constant(to, Constant::Procedure(entry.0));
        } else {
            self.build(Op::Closure, to, entry.0, registers, None);
        }
    }

    /// Makes the closures of procedures that may refer to each other.
    pub(super) fn closures(&mut self, group: &'t [(Var, Lambda)]) {
        // Only the variables of this group have no place yet.
        let is_inside = |var: &Var| !self.places.contains_key(var);
        if group.iter().all(|(_, lambda)| self.captured(lambda, None).iter().all(is_inside)) {
            for (var, lambda) in group {
                let procedure = self.queue(lambda, Vec::new(), None, false);
                self.locals.insert(*var, procedure);
                self.places.insert(*var, Place::Closed(procedure.entry));
            }
            return;
        }
        let registers: Vec<_> = group.iter().map(|_| self.reserve(1)).collect();
        let mut patches = Vec::new();
        for ((var, lambda), &to) in group.iter().zip(&registers) {
            let captured = self.captured(lambda, Some(*var));
            let sources = self.scoped(|this| {
                let source = |(&free, index)| match this.places.contains_key(&free) {
                    true => this.cell(free),
                    // One that has not been made yet is filled in afterwards.
                    false => {
                        patches.push((to, free, index));
                        crate::bytecode::RETURN
                    }
                };
                captured.iter().zip(1..).map(source).collect()
            });
            let procedure = self.queue(lambda, captured, Some(*var), true);
            self.locals.insert(*var, procedure);
            self.build(Op::Closure, to, procedure.entry.0, sources, None);
            self.places.insert(*var, Place::Register(to));
        }
        for (closure, var, index) in patches {
            let value = self.cell(var);
            self.emit(Op::SetFree, closure, value, 0, index);
        }
    }
}
