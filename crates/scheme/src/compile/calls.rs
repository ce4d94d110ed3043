//! Instructions for calls. A tail call of a known procedure is a jump, as a loop is.

use super::assemble::Label;
use super::generate::{Exit, Generator, Place};
use super::procedures::Procedure;
use super::tree::{Expr, Meaning, Site};
use crate::bytecode::{ARGUMENTS, CLOSURE, Instruction, Op, Origin, RETURN, Register};
use crate::primitives::Primitive;

/// The library's procedures that the standard requires to be tail-called.
const TAIL_CALLING: [&str; 4] =
    ["apply", "call-with-values", "call-with-current-continuation", "call/cc"];
/// With more arguments than this, no search is made for an order that saves copying them.
const MAX_ORDERED: usize = 16;

#[derive(Clone, Copy)]
enum Argument<'t> {
    One(&'t Expr),
    /// The list for a rest parameter.
    Rest(&'t [Expr]),
}

impl<'t> Argument<'t> {
    fn parts(self) -> &'t [Expr] {
        match self {
            Argument::One(expr) => std::slice::from_ref(expr),
            Argument::Rest(exprs) => exprs,
        }
    }
}

/// An argument on its way to a register of the current frame.
struct Transfer<'t> {
    argument: Argument<'t>,
    to: Register,
    reads: Vec<Register>,
    /// Whether it has no effects, so that it may be computed out of turn.
    is_pure: bool,
}

impl<'t> Generator<'t> {
    pub(super) fn call(
        &mut self,
        operator: &'t Expr,
        operands: &'t [Expr],
        site: Site,
        exit: Exit,
    ) {
        let mut arguments: Vec<_> = operands.iter().map(Argument::One).collect();
        let mut is_tail = matches!(exit, Exit::Return);
        let procedure = match *operator {
            Expr::Local(var) if let Place::Loop(label, first) = self.places[&var] => {
                self.transfer(arguments, first, None);
                return self.go_to(label, site);
            }
            Expr::Local(var) => self.locals.get(&var).copied(),
            Expr::Global(id, _)
                if let global = &self.module.globals[id]
                    && let Meaning::Procedure(_) = global.meaning =>
            {
                // The program's frame is kept under the library's, so that errors can point to it.
                is_tail &= !(global.is_standard && site.position.is_known())
                    || TAIL_CALLING.contains(&self.syntax.text(global.name));
                Some(self.global_procedure(id))
            }
            _ => None,
        };
        let known =
            procedure.and_then(|it: Procedure| Some((it, it.lambda.clause_for(operands.len())?)));
        if let Some((procedure, index)) = known
            && let clause = &procedure.lambda.clauses[index]
            && clause.has_rest
        {
            arguments.truncate(clause.required());
            arguments.push(Argument::Rest(&operands[clause.required()..]));
        }
        let closure =
            known.is_none_or(|(procedure, _)| procedure.needs_closure).then_some(operator);
        let body = known.map(|(procedure, index)| procedure.body(index));
        if !is_tail {
            return self.nested_call(closure, body, &arguments, site, exit);
        }
        self.transfer(arguments, ARGUMENTS, closure);
        self.site = site;
        match body {
            Some(body) => self.go_to(body, site),
            None => self.emit(Op::TailCall, CLOSURE, operands.len() as u16, 0, 0),
        }
    }

    fn go_to(&mut self, label: Label, site: Site) {
        self.site = site;
        self.emit(Op::Loop, RETURN, RETURN, 0, label.0);
    }

    fn nested_call(
        &mut self,
        closure: Option<&'t Expr>,
        body: Option<Label>,
        arguments: &[Argument<'t>],
        site: Site,
        exit: Exit,
    ) {
        let base = self.reserve(ARGUMENTS.into());
        let closure = closure.map(|operator| {
            self.register_of(operator).unwrap_or_else(|| {
                self.value(operator, base + CLOSURE);
                base + CLOSURE
            })
        });
        let mut first = base + ARGUMENTS;
        for (index, &argument) in arguments.iter().enumerate() {
            match argument {
                // The call copies this one itself.
                Argument::One(expr @ Expr::Local(var))
                    if index == 0
                        && closure.is_none()
                        && !self.module.variables[*var].assigned
                        && let Some(register) = self.register_of(expr) =>
                {
                    first = register
                }
                _ => self.argument(argument, self.top),
            }
            self.reserve(1);
        }
        let count = arguments.len();
        let (op, b, x) = match (closure, body) {
            (Some(closure), Some(body)) => (Op::CallClosure, closure, body.0),
            (Some(closure), None) => (Op::Call, count as u16, closure.into()),
            (None, body) => {
                (Op::CallKnown, first, body.expect("only a known call has no closure").0)
            }
        };
        let result = if let Exit::Value(register, _) = exit { register } else { base };
        self.site = site;
        let flag = u8::try_from(count).unwrap_or(u8::MAX);
        self.emit_for(Instruction { op, flag, a: base, b, c: result, x }, Origin::default());
        self.leave(result, exit);
    }

    fn argument(&mut self, argument: Argument<'t>, to: Register) {
        match argument {
            Argument::One(expr) => self.value(expr, to),
            Argument::Rest(exprs) => self.scoped(|this| {
                let registers = exprs.iter().map(|expr| this.operand(expr)).collect();
                this.frame_size = this.frame_size.max(to + 1);
                this.build(Op::List, to, 0, registers, Some(Primitive::named("list")));
            }),
        }
    }

    /// Computes arguments into the registers from `first`, which they may themselves read.
    fn transfer(
        &mut self,
        arguments: Vec<Argument<'t>>,
        first: Register,
        closure: Option<&'t Expr>,
    ) {
        let count = arguments.len();
        self.reserve((usize::from(first) + count).saturating_sub(self.top.into()));
        let targets = arguments
            .into_iter()
            .enumerate()
            .map(|(index, it)| (it, first.wrapping_add(index as Register)));
        let targets = closure.map(|it| (Argument::One(it), CLOSURE)).into_iter().chain(targets);
        let is_in_place = |(argument, to): &(Argument, Register)| matches!(argument, Argument::One(it) if self.register_of(it) == Some(*to));
        let mut pending: Vec<_> = targets
            .filter(|it| !is_in_place(it))
            .map(|(argument, to)| self.describe(argument, to))
            .collect();

        let mut copies = Vec::new();
        while count <= MAX_ORDERED && !pending.is_empty() {
            // While any has effects, only the first that could see them may go.
            let is_fixed =
                |it: &Transfer| matches!(it.argument, Argument::One(it) if self.is_fixed(it));
            let first = pending.iter().position(|it| !is_fixed(it)).unwrap_or(0);
            let all_pure = pending.iter().all(|it| it.is_pure);
            let is_ready = |&index: &usize| {
                let mut others = pending.iter().enumerate().filter(|&(other, _)| other != index);
                (all_pure || index == first)
                    && others.all(|(_, other)| !other.reads.contains(&pending[index].to))
            };
            match (0..pending.len()).find(is_ready) {
                Some(index) => {
                    let Transfer { argument, to, .. } = pending.remove(index);
                    self.argument(argument, to);
                }
                None => copies.push(self.set_aside(pending.remove(first))),
            }
        }
        copies.extend(pending.into_iter().map(|transfer| self.set_aside(transfer)));
        copies.into_iter().for_each(|(to, from)| self.copy(to, from));
    }

    /// Computes an argument into a new register. Gives the copy that is still to be made.
    fn set_aside(&mut self, Transfer { argument, to, .. }: Transfer<'t>) -> (Register, Register) {
        self.argument(argument, self.top);
        (to, self.reserve(1))
    }

    /// Whether no effect can change the value of `expr`.
    fn is_fixed(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Local(var) => !self.module.variables[*var].assigned,
            other => matches!(other, Expr::Literal(_)),
        }
    }

    fn describe(&self, argument: Argument<'t>, to: Register) -> Transfer<'t> {
        let mut transfer = Transfer { argument, to, reads: Vec::new(), is_pure: true };
        let visit = &mut |expr: &Expr| {
            // A variable that is bound inside the argument has no place yet.
            match expr.variable().and_then(|var| self.places.get(&var)) {
                Some(&Place::Register(register)) => transfer.reads.push(register),
                Some(Place::Free(_)) => transfer.reads.push(CLOSURE),
                _ => {}
            }
            transfer.is_pure &= match expr {
                Expr::Operate(primitive, ..) => primitive.is_pure(),
                other => {
                    !matches!(other, Expr::Call(..) | Expr::SetLocal(..) | Expr::SetGlobal(..))
                }
            };
        };
        argument.parts().iter().for_each(|part| part.walk(visit));
        transfer
    }
}
