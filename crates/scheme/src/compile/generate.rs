//! Instructions for expressions.
//!
//! Each expression is compiled towards an [`Exit`], which says where its value and then control go,
//! so tests become branches and results land in their registers. Every path ends in a jump; the
//! assembler removes those that go nowhere. Registers are allocated as a stack.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::assemble::{Assembler, Label};
use super::procedures::{Job, Procedure};
use super::simplify::Program;
use super::tree::{Expr, GlobalId, Lambda, Literal, Meaning, Module, Site, Statement, Var};
use crate::bytecode::{CLOSURE, Constant, Instruction, Op, Origin, Register};
use crate::data::Immediate;
use crate::source::Position;
use crate::syntax::Syntax;

/// The most registers in a frame. The rest of what an instruction can number is for calls.
pub(super) const MAX_REGISTERS: Register = 60_000;

#[derive(Clone, Copy)]
pub(super) enum Exit {
    Return,
    /// The register is written last of all, so it may be one that the expression reads.
    Value(Register, Label),
    Effect(Label),
    Test {
        yes: Label,
        no: Label,
    },
}

/// Where a variable is, in the procedure in hand.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Register),
    /// An element of the closure.
    Free(u32),
    /// It is a procedure without free variables, and so a constant.
    Closed(Label),
    /// It is a loop, whose parameters are the registers from this one.
    Loop(Label, Register),
}

pub(super) struct Generator<'t> {
    pub(super) program: &'t Program,
    pub(super) module: &'t Module,
    pub(super) syntax: &'t Syntax,
    pub(super) out: Assembler,
    pub(super) places: FxHashMap<Var, Place>,
    pub(super) locals: FxHashMap<Var, Procedure<'t>>,
    pub(super) globals: FxHashMap<GlobalId, Procedure<'t>>,
    pub(super) primitives: FxHashMap<&'static str, Label>,
    pub(super) jobs: VecDeque<Job<'t>>,
    /// The first free register, and the most that it has been in this procedure.
    pub(super) top: Register,
    pub(super) frame_size: Register,
    /// The latest site, which instructions with none of their own are blamed on.
    pub(super) site: Site,
    /// Where a procedure ran out of registers.
    pub(super) overflow: Option<Position>,
}

impl<'t> Generator<'t> {
    pub(super) fn emit(&mut self, op: Op, a: u16, b: u16, c: u16, x: u32) {
        self.emit_for(Instruction::new(op, a, b, c, x), Origin::default());
    }

    pub(super) fn emit_for(&mut self, instruction: Instruction, origin: Origin) {
        self.out.push(instruction, Origin { site: self.site, ..origin });
    }

    pub(super) fn copy(&mut self, to: Register, from: Register) {
        if to != from {
            self.emit(Op::Move, to, from, 0, 0);
        }
    }

    pub(super) fn jump(&mut self, to: Label) {
        self.emit(Op::Jump, 0, 0, 0, to.0);
    }

    /// Takes `count` registers, and gives the first.
    pub(super) fn reserve(&mut self, count: usize) -> Register {
        if usize::from(self.top) + count > usize::from(MAX_REGISTERS) {
            self.overflow.get_or_insert(self.site.position);
            self.top = 0;
            return 0;
        }
        let first = self.top;
        self.top += count as Register;
        self.frame_size = self.frame_size.max(self.top);
        first
    }

    /// Runs `work`, and then frees the registers that it took.
    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.top;
        let result = work(self);
        self.top = top;
        result
    }

    /// An assigned variable is on the heap if a closure or a continuation could copy it.
    pub(super) fn is_boxed(&self, var: Var) -> bool {
        let variable = &self.module.variables[var];
        variable.assigned && (variable.captured || variable.late || self.program.captures)
    }

    pub(super) fn bind(&mut self, var: Var, register: Register) {
        self.places.insert(var, Place::Register(register));
        if self.is_boxed(var) {
            self.emit(Op::Box, register, register, 0, 0);
        }
    }

    /// The register that already holds the value of `expr`, if there is one.
    pub(super) fn register_of(&self, expr: &Expr) -> Option<Register> {
        match *expr {
            Expr::Local(var)
                if let Place::Register(register) = self.places[&var]
                    && !self.is_boxed(var) =>
            {
                Some(register)
            }
            _ => None,
        }
    }

    /// Gives a register with the value of `expr`, which may be a new one.
    pub(super) fn operand(&mut self, expr: &'t Expr) -> Register {
        self.register_of(expr).unwrap_or_else(|| self.temporary(expr))
    }

    /// Computes `expr` into a new register.
    pub(super) fn temporary(&mut self, expr: &'t Expr) -> Register {
        // It is written last, so the expression can use it meanwhile.
        self.value(expr, self.top);
        self.reserve(1)
    }

    pub(super) fn value(&mut self, expr: &'t Expr, to: Register) {
        self.frame_size = self.frame_size.max(to + 1);
        self.then(|this, next| this.expression(expr, Exit::Value(to, next)));
    }

    fn then(&mut self, work: impl FnOnce(&mut Self, Label)) {
        let next = self.out.label();
        work(self, next);
        self.out.place(next);
    }

    /// Leaves by `exit` with a value that `write` puts in the register that it is given.
    pub(super) fn produce(&mut self, exit: Exit, write: impl FnOnce(&mut Self, Register)) {
        let register = if let Exit::Value(register, _) = exit { register } else { self.reserve(1) };
        write(self, register);
        self.leave(register, exit);
    }

    pub(super) fn leave(&mut self, value: Register, exit: Exit) {
        match exit {
            Exit::Return => self.emit(Op::Return, value, 0, 0, 0),
            Exit::Value(register, next) => {
                self.copy(register, value);
                self.jump(next);
            }
            Exit::Effect(next) => self.jump(next),
            Exit::Test { yes, no } => {
                self.emit(Op::IfTrue, value, 0, 0, no.0);
                self.jump(yes);
            }
        }
    }

    pub(super) fn expression(&mut self, expr: &'t Expr, exit: Exit) {
        self.scoped(|this| match expr {
            Expr::Literal(literal) => this.literal(*literal, exit),
            Expr::Local(var) => this.local(*var, exit),
            Expr::Global(id, site) => this.global(*id, *site, exit),
            Expr::Primitive(primitive) => {
                let entry = this.primitive_procedure(primitive);
                this.produce(exit, |this, to| this.load_constant(to, Constant::Procedure(entry.0)));
            }
            Expr::SetLocal(var, value) => {
                if this.is_boxed(*var) {
                    let (value, cell) = (this.operand(value), this.cell(*var));
                    this.emit(Op::SetBox, cell, value, 0, 0);
                } else {
                    let register = this.cell(*var);
                    this.value(value, register);
                }
                this.unspecified(exit);
            }
            Expr::SetGlobal(id, value, _) => {
                let value = this.operand(value);
                this.emit(Op::SetGlobal, value, 0, 0, *id as u32);
                this.unspecified(exit);
            }
            Expr::If(parts) => this.choose(
                |this, test| this.expression(&parts[0], test),
                &parts[1],
                &parts[2],
                exit,
            ),
            Expr::Lambda(lambda) => this.produce(exit, |this, to| this.closure(lambda, to)),
            Expr::Call(parts, site) => this.call(&parts[0], &parts[1..], *site, exit),
            Expr::Operate(primitive, operands, site) => {
                this.operate(primitive, operands, *site, exit)
            }
            Expr::Block(statements, result) => this.block(statements, result, exit),
        });
    }

    pub(super) fn choose(
        &mut self,
        test: impl FnOnce(&mut Self, Exit),
        consequent: &'t Expr,
        alternative: &'t Expr,
        exit: Exit,
    ) {
        let (yes, no) = (self.out.label(), self.out.label());
        test(self, Exit::Test { yes, no });
        for (label, branch) in [(yes, consequent), (no, alternative)] {
            self.out.place(label);
            self.expression(branch, exit);
        }
    }

    pub(super) fn unspecified(&mut self, exit: Exit) {
        self.literal(Literal::Immediate(Immediate::UNSPECIFIED), exit);
    }

    pub(super) fn literal(&mut self, literal: Literal, exit: Exit) {
        match exit {
            Exit::Effect(next) => self.jump(next),
            Exit::Test { yes, no } => {
                self.jump(if literal == Literal::Immediate(Immediate::FALSE) { no } else { yes })
            }
            _ => self.produce(exit, |this, to| match literal {
                Literal::Int(int) => this.emit(Op::LoadInt, to, 0, 0, int.cast_unsigned()),
                Literal::Immediate(value) => this.emit_wide(Op::LoadImmediate, to, value.number()),
                Literal::Symbol(datum) | Literal::Datum(datum) => {
                    this.load_constant(to, Constant::Datum(datum))
                }
                Literal::Unassigned => this.emit(Op::LoadUnassigned, to, 0, 0, 0),
            }),
        }
    }

    fn emit_wide(&mut self, op: Op, to: Register, wide: u32) {
        self.emit(op, to, wide as u16, (wide >> 16) as u16, 0);
    }

    pub(super) fn load_constant(&mut self, to: Register, constant: Constant) {
        let index = self.out.constant(constant);
        self.emit_wide(Op::LoadConstant, to, index);
    }

    /// Puts what holds a variable in `to`: its value, or its box.
    fn load_cell(&mut self, var: Var, to: Register) {
        match self.places[&var] {
            Place::Register(register) => self.copy(to, register),
            Place::Free(index) => self.emit(Op::LoadFree, to, CLOSURE, 0, index),
            Place::Closed(entry) => self.load_constant(to, Constant::Procedure(entry.0)),
            Place::Loop(..) => unreachable!("a loop is only ever called"),
        }
    }

    /// Gives a register with what holds a variable, which may be a new one.
    pub(super) fn cell(&mut self, var: Var) -> Register {
        if let Place::Register(register) = self.places[&var] {
            return register;
        }
        let register = self.reserve(1);
        self.load_cell(var, register);
        register
    }

    fn local(&mut self, var: Var, exit: Exit) {
        match self.places[&var] {
            _ if self.is_boxed(var) => {
                let (cell, name) = (self.cell(var), self.module.variables[var].name);
                self.produce(exit, |this, to| {
                    this.emit_for(
                        Instruction::new(Op::Unbox, to, cell, 0, 0),
                        Origin { name, ..Origin::default() },
                    )
                });
            }
            Place::Register(register) => self.leave(register, exit),
            _ => self.produce(exit, |this, to| this.load_cell(var, to)),
        }
    }

    fn global(&mut self, id: GlobalId, site: Site, exit: Exit) {
        let global = &self.module.globals[id];
        self.site = site;
        self.produce(exit, |this, to| match global.meaning {
            Meaning::Procedure(_) => {
                let entry = this.global_procedure(id).entry;
                this.load_constant(to, Constant::Procedure(entry.0));
            }
            _ => this.emit_for(
                Instruction::new(Op::LoadGlobal, to, 0, 0, id as u32),
                Origin { name: Some(global.name), ..Origin::default() },
            ),
        });
    }

    fn block(&mut self, statements: &'t [Statement], result: &'t Expr, exit: Exit) {
        if let Some((first, second)) = self.as_or(statements, result) {
            let is_boolean =
                matches!(first, Expr::Operate(primitive, ..) if primitive.is_predicate());
            if is_boolean || matches!(exit, Exit::Test { .. } | Exit::Effect(_)) {
                return self.choose(
                    |this, test| this.expression(first, test),
                    const { &Expr::TRUE },
                    second,
                    exit,
                );
            }
        }
        let mut loops: Vec<(Var, &'t Lambda, Register)> = Vec::new();
        for statement in statements {
            match statement {
                Statement::Evaluate(effect) => {
                    self.then(|this, next| this.expression(effect, Exit::Effect(next)))
                }
                Statement::Bind(var, value) => {
                    let register = self.temporary(value);
                    self.bind(*var, register);
                }
                Statement::Fix(group) if group.iter().all(|(_, lambda)| lambda.is_loop) => {
                    for (var, lambda) in group {
                        let first = self.reserve(lambda.clauses[0].parameters.len());
                        self.places.insert(*var, Place::Loop(self.out.label(), first));
                    }
                    loops.extend(group.iter().map(|(var, lambda)| (*var, lambda, self.top)));
                }
                Statement::Fix(group) => self.closures(group),
            }
        }
        self.expression(result, exit);
        for (var, lambda, top) in loops.into_iter().rev() {
            let Place::Loop(label, first) = self.places[&var] else {
                unreachable!("it has just been placed")
            };
            self.top = top;
            self.out.place(label);
            self.clause_body(&lambda.clauses[0], first, exit);
        }
    }

    /// The two operands, if this block is what `or` expands to.
    fn as_or(&self, statements: &'t [Statement], result: &'t Expr) -> Option<(&'t Expr, &'t Expr)> {
        let ([Statement::Bind(var, first)], Expr::If(parts)) = (statements, result) else {
            return None;
        };
        let [Expr::Local(test), Expr::Local(value), second] = &**parts else { return None };
        let variable = &self.module.variables[*var];
        (test == var && value == var && variable.references == 2 && !variable.assigned)
            .then_some((first, second))
    }
}
