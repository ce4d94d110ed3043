//! One pass over the tree that substitutes what is known about variables.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tree::{Expr, GlobalId, Lambda, Literal, Meaning, Module, Site, Statement, Var};
use crate::data::Immediate;
use crate::syntax::Syntax;

/// The most procedures that wait at once to be moved to their only call. It bounds the depth of the
/// tree when each calls the one before.
const MAX_WAITING: usize = 32;

/// The part of a program that can be reached.
pub(super) struct Program {
    pub(super) main: Lambda,
    pub(super) procedures: FxHashMap<GlobalId, Lambda>,
    /// Whether it can capture a continuation, and so return from one call twice.
    pub(super) captures: bool,
}

/// The inlined copies that an expression is inside: of globals, or of local procedures.
pub(super) type Nesting = Vec<Option<GlobalId>>;

/// What is known about a variable that is never assigned.
pub(super) enum Known {
    /// It has the value of this literal, variable or primitive.
    Same(Expr),
    /// It is this procedure, which has not been simplified, and is called in only one place.
    CalledOnce(Box<Lambda>, Nesting),
    /// It is this procedure, which is small enough to copy.
    Small(Rc<Lambda>),
}

pub(super) struct Simplifier<'a> {
    pub(super) module: &'a mut Module,
    pub(super) syntax: &'a Syntax,
    pub(super) known: FxHashMap<Var, Known>,
    pub(super) nesting: Nesting,
    pub(super) captures: bool,
    pub(super) waiting: usize,
}

pub(super) fn simplify(module: &mut Module, syntax: &Syntax) -> Program {
    let body = Expr::block(std::mem::take(&mut module.body), Expr::UNSPECIFIED);
    let (mut wanted, mut procedures) = (vec![module.raise], FxHashMap::default());
    let this = &mut Simplifier {
        module,
        syntax,
        known: FxHashMap::default(),
        nesting: Vec::new(),
        captures: false,
        waiting: 0,
    };
    let mut main = Lambda::new(None, Vec::new(), body);
    this.reach(&mut main, &mut wanted);
    while let Some(id) = wanted.pop() {
        if let Meaning::Procedure(original) = &this.module.globals[id].meaning
            && !procedures.contains_key(&id)
        {
            let mut lambda = this.copy(original.clone(), Site::default());
            this.nesting = vec![Some(id)];
            this.reach(&mut lambda, &mut wanted);
            procedures.insert(id, lambda);
        }
    }
    Program { main, procedures, captures: this.captures }
}

impl Simplifier<'_> {
    /// Simplifies a top-level procedure, and adds the globals that it then uses to `wanted`.
    fn reach(&mut self, lambda: &mut Lambda, wanted: &mut Vec<GlobalId>) {
        self.waiting = 0;
        self.lambda(lambda);
        for clause in &lambda.clauses {
            clause.body.walk(&mut |part| {
                wanted.extend(if let Expr::Global(id, _) = part { Some(id) } else { None })
            });
        }
    }

    pub(super) fn lambda(&mut self, lambda: &mut Lambda) {
        lambda.clauses.iter_mut().for_each(|clause| self.simplify(&mut clause.body));
    }

    pub(super) fn simplify(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Local(var) => {
                if let Some(Known::Same(value)) = self.known.get(var) {
                    *expr = value.clone();
                }
            }
            Expr::Global(id, _) => {
                if let Meaning::Same(value) = &self.module.globals[*id].meaning {
                    *expr = value.clone();
                }
            }
            Expr::SetGlobal(id, value, site) => {
                self.simplify(value);
                let is_constant = self.is_constant(value) && !matches!(**value, Expr::Local(_));
                match &mut self.module.globals[*id].meaning {
                    Meaning::Unbound => *expr = Expr::Global(*id, *site),
                    meaning @ Meaning::Immutable if is_constant => {
                        *meaning = Meaning::Same((**value).clone())
                    }
                    _ => {}
                }
            }
            Expr::If(parts) => {
                self.simplify(&mut parts[0]);
                let Expr::Literal(test) = parts[0] else {
                    return parts[1..].iter_mut().for_each(|branch| self.simplify(branch));
                };
                *expr =
                    parts[if test == Literal::Immediate(Immediate::FALSE) { 2 } else { 1 }].take();
                self.simplify(expr);
            }
            Expr::Call(parts, site) => *expr = self.call(std::mem::take(parts), *site),
            Expr::Operate(primitive, operands, site) => {
                operands.iter_mut().for_each(|operand| self.simplify(operand));
                *expr = self.operate(primitive, std::mem::take(operands), *site);
            }
            Expr::Block(statements, result) => {
                *expr = self.block(std::mem::take(statements), result.take())
            }
            _ => expr.children_mut(&mut |child| self.simplify(child)),
        }
    }

    /// Whether a simplified expression has the same value wherever it is put.
    fn is_constant(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Literal(_) | Expr::Primitive(_) => true,
            Expr::Local(var) => !self.module.variables[*var].assigned,
            Expr::Global(id, _) => {
                matches!(self.module.globals[*id].meaning, Meaning::Procedure(_))
            }
            _ => false,
        }
    }

    pub(super) fn block(&mut self, statements: Vec<Statement>, mut result: Expr) -> Expr {
        let mut kept = Vec::new();
        for mut statement in statements {
            match &mut statement {
                Statement::Evaluate(value) => self.simplify(value),
                Statement::Fix(group) => {
                    group.iter_mut().for_each(|(_, lambda)| self.lambda(lambda))
                }
                Statement::Bind(var, value) => {
                    kept.extend(self.bind(*var, value.take()));
                    continue;
                }
            }
            kept.push(statement);
        }
        self.simplify(&mut result);
        Expr::block(kept, result)
    }

    /// What is left of a binding once its uses know what they can.
    pub(super) fn bind(&mut self, var: Var, mut value: Expr) -> Option<Statement> {
        let variable = &self.module.variables[var];
        let is_called_once =
            (variable.references, variable.calls) == (1, 1) && self.waiting < MAX_WAITING;
        if variable.assigned {
            self.simplify(&mut value);
            return Some(Statement::Bind(var, value));
        }
        if is_called_once && let Expr::Lambda(lambda) = value {
            self.waiting += 1;
            self.known.insert(var, Known::CalledOnce(lambda, self.nesting.clone()));
            return None;
        }
        self.simplify(&mut value);
        match value {
            Expr::Lambda(lambda) => {
                if lambda.clauses.iter().all(|clause| self.is_small(&clause.body)) {
                    self.known.insert(var, Known::Small(Rc::new((*lambda).clone())));
                }
                Some(Statement::Fix(vec![(var, *lambda)]))
            }
            _ if self.is_constant(&value) => {
                self.known.insert(var, Known::Same(value));
                None
            }
            _ => Some(Statement::Bind(var, value)),
        }
    }
}
