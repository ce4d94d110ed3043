//! Macro expansion: from data to the core language.
//!
//! Hygiene is by renaming. Each use of a macro gives the identifiers of its template new names,
//! which remember the old ones and the macro's scope. A new name that nothing has bound means what
//! the old one meant there.
//!
//! The standard library is Scheme too. Its definitions are only read at first, and each is expanded
//! when something first refers to it, so a program pays for what it uses.

mod body;
mod forms;
mod imports;
mod letrec;
mod libraries;
mod quasiquote;
mod records;
mod rules;
mod scope;
mod templates;
mod toplevel;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::libraries::{FEATURES, explain_unbound};
use self::scope::{Binding, Scope, ScopeId};
use self::toplevel::GlobalFacts;
pub(crate) use self::toplevel::expand;
use crate::compile::tree::{Expr, Literal, RecordType, Site, Variables};
use crate::data::Immediate;
use crate::error::SyntaxError;
use crate::number::Number;
use crate::source::{Position, Sources};
use crate::syntax::{Datum, Name, Node, Syntax};

/// How deeply expressions may nest. The compiler's thread has the stack for it.
const MAX_DEPTH: usize = 10_000;
/// The most nodes that a program may expand to.
const MAX_NODES: usize = 20_000_000;
/// The most times in a row that a macro may expand to another use of a macro.
const MAX_STEPS: usize = 100_000;

type Expansion<T = Expr> = Result<T, SyntaxError>;

struct Expander<'a> {
    syntax: &'a mut Syntax,
    sources: &'a mut Sources,
    scopes: Vec<Scope>,
    /// What each renamed identifier was, and the scope of the macro that renamed it.
    renamed: FxHashMap<Name, (Name, ScopeId)>,
    /// The names that some inner scope binds. Any other is looked for only at the top.
    local_names: FxHashSet<Name>,
    /// The library's name for each name that the program has imported.
    imports: FxHashMap<Name, Name>,
    globals: Vec<GlobalFacts>,
    variables: Variables,
    record_types: Vec<RecordType>,
    /// The innermost named procedure around the expression in hand.
    procedure: Option<Name>,
    is_in_lambda: bool,
    depth: usize,
}

fn too_large<T>(at: Position) -> Expansion<T> {
    SyntaxError::at(at, "the expansion of this macro does not end, or is too large")
}

impl Expander<'_> {
    fn fail<T>(&self, datum: Datum, message: impl Into<String>) -> Expansion<T> {
        SyntaxError::at(self.syntax.position(datum), message)
    }

    fn site(&self, datum: Datum) -> Site {
        Site { position: self.syntax.position(datum), procedure: self.procedure }
    }

    fn items(&self, list: Datum) -> Expansion<Vec<Datum>> {
        let improper = || {
            self.fail(list, format!("expected a proper list, but got {}", self.syntax.sketch(list)))
        };
        self.syntax.items(list).map_or_else(improper, Ok)
    }

    fn name(&self, datum: Datum) -> Expansion<Name> {
        let other = || {
            self.fail(
                datum,
                format!("expected an identifier, but got {}", self.syntax.sketch(datum)),
            )
        };
        self.syntax.name(datum).map_or_else(other, Ok)
    }

    /// Runs `work` `levels` deeper, if that is within the limit.
    fn deeper<T>(
        &mut self,
        levels: usize,
        at: Position,
        work: impl FnOnce(&mut Self) -> Expansion<T>,
    ) -> Expansion<T> {
        if self.depth + levels > MAX_DEPTH {
            return SyntaxError::at(
                at,
                format!("expressions nest more than {MAX_DEPTH} deep here"),
            );
        }
        self.depth += levels;
        let result = work(self);
        self.depth -= levels;
        result
    }

    /// Expands `form` until it is not the use of a macro. Also gives what its operator is bound to.
    fn expand_head(
        &mut self,
        mut form: Datum,
        scope: ScopeId,
    ) -> Expansion<(Datum, Option<Binding>)> {
        let start = form;
        for _ in 0..MAX_STEPS {
            let operator = self.syntax.pair(form).and_then(|(first, _)| self.syntax.name(first));
            match operator.map(|name| self.lookup(name, scope)) {
                Some(Binding::Macro(_)) if self.syntax.len() > MAX_NODES => break,
                Some(Binding::Macro(rules)) => form = self.transcribe(rules, form, scope)?,
                other => return Ok((form, other)),
            }
        }
        too_large(self.syntax.position(start))
    }

    fn expression(&mut self, form: Datum, scope: ScopeId) -> Expansion {
        self.named_expression(form, scope, None)
    }

    /// Expands an expression. If it is a `lambda`, the procedure is called `name`.
    fn named_expression(&mut self, form: Datum, scope: ScopeId, name: Option<Name>) -> Expansion {
        self.deeper(1, self.syntax.position(form), |this| {
            let (form, operator) = this.expand_head(form, scope)?;
            match (this.syntax.node(form), operator) {
                (_, Some(Binding::Special(special))) => this.special(special, form, scope, name),
                (Node::Pair(..), _) => {
                    let parts = this.expressions(&this.items(form)?, scope)?;
                    Ok(this.call(parts, form))
                }
                (&Node::Symbol(name), _) => this.reference(name, form, scope),
                (Node::Null, _) => {
                    this.fail(form, "() is not an expression; write '() for the empty list")
                }
                _ => Ok(this.literal(form)),
            }
        })
    }

    fn expressions(&mut self, forms: &[Datum], scope: ScopeId) -> Expansion<Vec<Expr>> {
        forms.iter().map(|&form| self.expression(form, scope)).collect()
    }

    fn call(&mut self, parts: Vec<Expr>, form: Datum) -> Expr {
        if let Expr::Local(var) = parts[0] {
            self.variables[var].calls += 1;
        }
        Expr::Call(parts, self.site(form))
    }

    fn reference(&mut self, name: Name, form: Datum, scope: ScopeId) -> Expansion {
        match self.lookup(name, scope) {
            Binding::Local(var) => Ok(self.variables.refer(var)),
            Binding::Global(id) => Ok(self.refer_to_global(id, self.site(form))),
            Binding::Primitive(primitive) => Ok(Expr::Primitive(primitive)),
            Binding::Macro(_) | Binding::Special(_) => self.fail(
                form,
                format!("{} is syntax, and cannot be used as a value", self.syntax.text(name)),
            ),
        }
    }

    fn literal(&self, datum: Datum) -> Expr {
        Expr::Literal(match self.syntax.node(datum) {
            Node::Null => Literal::Immediate(Immediate::NULL),
            Node::Boolean(truth) => Literal::Immediate((*truth).into()),
            Node::Char(c) => Literal::Immediate((*c).into()),
            Node::Symbol(_) => Literal::Symbol(datum),
            Node::Number(number)
                if let Number::Small(small) = **number
                    && let Some(int) = crate::data::fixnum(small) =>
            {
                Literal::Int(int.get())
            }
            _ => Literal::Datum(datum),
        })
    }
}
