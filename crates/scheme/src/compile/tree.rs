//! The core language, which macros expand to and the later passes rewrite.

use std::ops::{Index, IndexMut};

use crate::data::Immediate;
use crate::primitives::Primitive;
use crate::source::Position;
use crate::syntax::{Datum, Name};

/// A local variable. Each is bound in one place, so code can be moved without renaming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Var(u32);

#[derive(Clone, Debug, Default)]
pub(crate) struct Variable {
    pub(crate) name: Option<Name>,
    pub(crate) references: u32,
    /// How many of the references are the operator of a call.
    pub(crate) calls: u32,
    pub(crate) assigned: bool,
    /// Whether it may be read before its definition has given it a value.
    pub(crate) late: bool,
    pub(crate) captured: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Variables(Vec<Variable>);

impl Variables {
    pub(crate) fn add(&mut self, variable: Variable) -> Var {
        self.0.push(variable);
        Var(self.0.len() as u32 - 1)
    }

    pub(crate) fn named(&mut self, name: Option<Name>) -> Var {
        self.add(Variable { name, ..Variable::default() })
    }

    /// A reference to `var`, which is counted.
    pub(crate) fn refer(&mut self, var: Var) -> Expr {
        self[var].references += 1;
        Expr::Local(var)
    }
}

impl Index<Var> for Variables {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.0[var.0 as usize]
    }
}

impl IndexMut<Var> for Variables {
    fn index_mut(&mut self, var: Var) -> &mut Variable {
        &mut self.0[var.0 as usize]
    }
}

/// An index in [`Module::globals`], and at run time in the mutator's globals.
pub(crate) type GlobalId = usize;

#[derive(Debug)]
pub(crate) struct Global {
    pub(crate) name: Name,
    pub(crate) meaning: Meaning,
    pub(crate) is_standard: bool,
}

/// What the whole program shows a global variable to be.
#[derive(Debug)]
pub(crate) enum Meaning {
    Unbound,
    Mutable,
    /// It is defined once and never assigned.
    Immutable,
    /// The same, and its definition is this procedure.
    Procedure(Lambda),
    /// It always has the value of this literal, primitive or other global.
    Same(Expr),
}

/// A whole program, with the parts of the standard library that it uses.
pub(crate) struct Module {
    pub(crate) body: Vec<Statement>,
    pub(crate) globals: Vec<Global>,
    pub(crate) variables: Variables,
    pub(crate) record_types: Vec<RecordType>,
    /// The library's `raise`, which the machine calls when a primitive fails.
    pub(crate) raise: GlobalId,
}

/// The names in a `define-record-type`.
#[derive(Debug)]
pub(crate) struct RecordType {
    pub(crate) name: Name,
    pub(crate) fields: Vec<Name>,
}

/// Where an expression is, for error messages.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Site {
    pub(crate) position: Position,
    pub(crate) procedure: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Int(i32),
    Immediate(Immediate),
    Symbol(Datum),
    Datum(Datum),
    /// What a late variable holds until its definition.
    Unassigned,
}

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Literal(Literal),
    Local(Var),
    Global(GlobalId, Site),
    Primitive(&'static Primitive),
    SetLocal(Var, Box<Expr>),
    SetGlobal(GlobalId, Box<Expr>, Site),
    If(Box<[Expr; 3]>),
    Lambda(Box<Lambda>),
    /// The operator, and then the operands.
    Call(Vec<Expr>, Site),
    /// A call of a primitive, with a number of operands that it accepts.
    Operate(&'static Primitive, Vec<Expr>, Site),
    Block(Vec<Statement>, Box<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Evaluate(Expr),
    Bind(Var, Expr),
    /// Procedures that may call each other, and whose variables are never assigned.
    Fix(Vec<(Var, Lambda)>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lambda {
    pub(crate) name: Option<Name>,
    pub(crate) clauses: Vec<Clause>,
    /// Set by the analysis: it is only ever jumped to, so it needs no frame of its own.
    pub(crate) is_loop: bool,
    /// Set by the analysis: the variables from outside it that it uses.
    pub(crate) free: Vec<Var>,
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub(crate) parameters: Vec<Var>,
    /// Whether the last parameter takes the list of the remaining arguments.
    pub(crate) has_rest: bool,
    pub(crate) body: Expr,
}

impl Clause {
    pub(crate) fn required(&self) -> usize {
        self.parameters.len() - usize::from(self.has_rest)
    }
}

impl Lambda {
    pub(crate) fn new(name: Option<Name>, parameters: Vec<Var>, body: Expr) -> Lambda {
        Lambda {
            name,
            clauses: vec![Clause { parameters, has_rest: false, body }],
            ..Lambda::default()
        }
    }

    /// The index of the clause that a call with this many arguments runs.
    pub(crate) fn clause_for(&self, arguments: usize) -> Option<usize> {
        self.clauses
            .iter()
            .position(|it| arguments == it.required() || it.has_rest && arguments > it.required())
    }
}

/// Defines a method that calls `visit` on each expression directly inside another.
macro_rules! children {
    ($name:ident, $iter:ident, [$($life:lifetime)?] $($mutable:tt)?) => {
        pub(crate) fn $name<$($life)?>(& $($life)? $($mutable)? self, visit: &mut dyn FnMut(& $($life)? $($mutable)? Expr)) {
            match self {
                Expr::Literal(_) | Expr::Local(_) | Expr::Global(..) | Expr::Primitive(_) => {}
                Expr::SetLocal(_, value) | Expr::SetGlobal(_, value, _) => visit(value),
                Expr::If(parts) => parts.$iter().for_each(visit),
                Expr::Lambda(lambda) => lambda.clauses.$iter().for_each(|it| visit(&$($mutable)? it.body)),
                Expr::Call(parts, _) | Expr::Operate(_, parts, _) => parts.$iter().for_each(visit),
                Expr::Block(statements, result) => {
                    for statement in statements {
                        match statement {
                            Statement::Evaluate(value) | Statement::Bind(_, value) => visit(value),
                            Statement::Fix(group) => {
                                let clauses = group.$iter().flat_map(|it| it.1.clauses.$iter());
                                clauses.for_each(|it| visit(&$($mutable)? it.body));
                            }
                        }
                    }
                    visit(result);
                }
            }
        }
    };
}

impl Expr {
    pub(crate) const UNSPECIFIED: Expr = Expr::immediate(Immediate::UNSPECIFIED);
    pub(crate) const TRUE: Expr = Expr::immediate(Immediate::TRUE);
    pub(crate) const FALSE: Expr = Expr::immediate(Immediate::FALSE);

    children!(children, iter, ['e]);
    children!(children_mut, iter_mut, [] mut);

    pub(crate) const fn immediate(value: Immediate) -> Expr {
        Expr::Literal(Literal::Immediate(value))
    }

    pub(crate) fn int(value: usize) -> Expr {
        Expr::Literal(Literal::Int(value as i32))
    }

    pub(crate) fn operate(primitive: &str, operands: Vec<Expr>, site: Site) -> Expr {
        Expr::Operate(Primitive::named(primitive), operands, site)
    }

    pub(crate) fn block(statements: Vec<Statement>, result: Expr) -> Expr {
        if statements.is_empty() { result } else { Expr::Block(statements, result.into()) }
    }

    pub(crate) fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::UNSPECIFIED)
    }

    /// Calls `visit` on this and on every expression inside it.
    pub(crate) fn walk<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }

    /// The local variable that this expression itself reads or assigns.
    pub(crate) fn variable(&self) -> Option<Var> {
        if let Expr::Local(var) | Expr::SetLocal(var, _) = *self { Some(var) } else { None }
    }
}
