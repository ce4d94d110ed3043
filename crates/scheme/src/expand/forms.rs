//! The special forms that are expressions. The others are macros in the library.

use super::body::Pending;
use super::scope::{Binding, ScopeId};
use super::{Expander, Expansion};
use crate::compile::tree::{Clause, Expr, Lambda, Statement};
use crate::syntax::{Datum, Name, Node};

macro_rules! specials {
    ($($special:ident: $name:literal, $usage:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Special { $($special),* }

        /// Each special form's name, and the operands that it takes.
        pub(super) const SPECIALS: &[(&str, Special, &str)] = &[$(($name, Special::$special, $usage)),*];
    };
}

specials! {
    Quote: "quote", "datum";
    Quasiquote: "quasiquote", "template";
    Lambda: "lambda", "parameters body ...";
    CaseLambda: "case-lambda", "(parameters body ...) ...";
    If: "if", "test consequent [alternative]";
    Set: "set!", "variable expression";
    Begin: "begin", "expression ...";
    Let: "let", "[name] ((variable expression) ...) body ...";
    Letrec: "letrec", "((variable expression) ...) body ...";
    LetrecStar: "letrec*", "((variable expression) ...) body ...";
    LetSyntax: "let-syntax", "((keyword (syntax-rules ...)) ...) body ...";
    LetrecSyntax: "letrec-syntax", "((keyword (syntax-rules ...)) ...) body ...";
    SyntaxRules: "syntax-rules", "[ellipsis] (literal ...) (pattern template) ...";
    SyntaxError: "syntax-error", "message irritant ...";
    Define: "define", "variable expression) or (define (name parameter ...) body ...";
    DefineSyntax: "define-syntax", "keyword (syntax-rules ...)";
    DefineRecordType: "define-record-type", "name (constructor field ...) predicate (field accessor [modifier]) ...";
    DefineLibrary: "define-library", "";
    CondExpand: "cond-expand", "(requirement form ...) ...";
    Include: "include", "file ...";
    IncludeCi: "include-ci", "file ...";
    Import: "import", "(library name) ...";
    Else: "else", "";
    Arrow: "=>", "";
    Ellipsis: "...", "";
    Underscore: "_", "";
    Unquote: "unquote", "";
    UnquoteSplicing: "unquote-splicing", "";
}

impl Special {
    pub(super) fn may_define(self) -> bool {
        use Special::*;
        matches!(
            self,
            Begin
                | Define
                | DefineSyntax
                | DefineRecordType
                | CondExpand
                | Include
                | IncludeCi
                | Import
        )
    }
}

impl Expander<'_> {
    pub(super) fn malformed<T>(&self, special: Special, form: Datum) -> Expansion<T> {
        match SPECIALS[special as usize] {
            (_, Special::DefineLibrary, _) => self.fail(
                form,
                "define-library is not supported; use include for a program in several files",
            ),
            (name, _, "") => self.fail(form, format!("{name} cannot be used here")),
            (name, _, usage) => self.fail(form, format!("bad syntax; expected ({name} {usage})")),
        }
    }

    pub(super) fn special(
        &mut self,
        special: Special,
        form: Datum,
        scope: ScopeId,
        name: Option<Name>,
    ) -> Expansion {
        use Special::*;
        match (special, &self.items(form)?[1..]) {
            (Quote, &[datum]) => Ok(self.literal(datum)),
            (Quasiquote, &[template]) => self.quasiquote(template, scope),
            (Lambda, &[parameters, ref body @ ..]) => {
                self.lambda(name, &[(parameters, body)], scope)
            }
            (CaseLambda, clauses) => self.case_lambda(name, form, clauses, scope),
            (If, parts @ ([_, _] | [_, _, _])) => {
                let mut parts = self.expressions(parts, scope)?.into_iter();
                Ok(Expr::If(
                    std::array::from_fn(|_| parts.next().unwrap_or(Expr::UNSPECIFIED)).into(),
                ))
            }
            (Set, &[target, value]) => self.assignment(target, value, scope),
            (Let, &[label, bindings, ref body @ ..])
                if let Some(label) = self.syntax.name(label) =>
            {
                self.named_let(label, form, bindings, body, scope)
            }
            (Let, &[bindings, ref body @ ..]) => self.plain_let(form, bindings, body, scope),
            (Letrec | LetrecStar, &[bindings, ref body @ ..]) => {
                self.recursive_let(special, form, bindings, body, scope)
            }
            (LetSyntax | LetrecSyntax, &[bindings, ref body @ ..]) => {
                let inner = self.open_scope(scope);
                for (keyword, rules) in self.bindings(bindings)? {
                    let rules =
                        self.parse_macro(rules, if special == LetSyntax { scope } else { inner })?;
                    self.bind(keyword, rules, inner);
                }
                self.body(body, inner, form)
            }
            (SyntaxError, &[message, ref irritants @ ..])
                if let Node::String(message) = self.syntax.node(message) =>
            {
                let irritants = irritants.iter().map(|&it| format!(" {}", self.syntax.sketch(it)));
                self.fail(form, format!("{message}{}", irritants.collect::<String>()))
            }
            (Define | DefineSyntax | DefineRecordType, _) => {
                self.fail(form, "a definition cannot be used as an expression")
            }
            (_, parts) => {
                let forms = self.splice(special, form, parts)?;
                if forms.is_empty() {
                    Ok(Expr::UNSPECIFIED)
                } else {
                    self.body(&forms, scope, form)
                }
            }
        }
    }

    /// A procedure with one clause for each list of parameters and its body.
    pub(super) fn lambda(
        &mut self,
        name: Option<Name>,
        clauses: &[(Datum, &[Datum])],
        scope: ScopeId,
    ) -> Expansion {
        let outer = (self.procedure, self.is_in_lambda);
        (self.procedure, self.is_in_lambda) = (name.or(self.procedure), true);
        let mut lambda = Lambda { name, ..Lambda::default() };
        for &(parameters, body) in clauses {
            let (mut names, tail) = self.syntax.items_and_tail(parameters);
            let has_rest = !self.syntax.is_null(tail);
            names.extend(has_rest.then_some(tail));
            let inner = self.open_scope(scope);
            let bind = |&name| self.distinct(name, inner).map(|name| self.bind_local(name, inner));
            let variables = names.iter().map(bind).collect::<Expansion<_>>()?;
            lambda.clauses.push(Clause {
                parameters: variables,
                has_rest,
                body: self.body(body, inner, parameters)?,
            });
        }
        (self.procedure, self.is_in_lambda) = outer;
        Ok(Expr::Lambda(lambda.into()))
    }

    /// An identifier that `scope` does not bind yet.
    fn distinct(&self, datum: Datum, scope: ScopeId) -> Expansion<Name> {
        let name = self.name(datum)?;
        match self.bound_in(name, scope) {
            Some(_) => self.fail(datum, format!("{} is bound twice", self.syntax.text(name))),
            None => Ok(name),
        }
    }

    fn case_lambda(
        &mut self,
        name: Option<Name>,
        form: Datum,
        clauses: &[Datum],
        scope: ScopeId,
    ) -> Expansion {
        let clauses =
            clauses.iter().map(|&clause| self.items(clause)).collect::<Expansion<Vec<_>>>()?;
        let split =
            clauses.iter().map(|clause| clause.split_first().map(|(&first, body)| (first, body)));
        match split.collect::<Option<Vec<_>>>() {
            Some(clauses) => self.lambda(name, &clauses, scope),
            None => self.malformed(Special::CaseLambda, form),
        }
    }

    fn assignment(&mut self, target: Datum, value: Datum, scope: ScopeId) -> Expansion {
        let name = self.name(target)?;
        let value = self.named_expression(value, scope, Some(name))?.into();
        match self.lookup(name, scope) {
            Binding::Local(var) => {
                self.variables[var].assigned = true;
                Ok(Expr::SetLocal(var, value))
            }
            Binding::Global(id) => {
                self.globals[id].is_assigned = true;
                self.refer_to_global(id, self.site(target));
                Ok(Expr::SetGlobal(id, value, self.site(target)))
            }
            _ => self.fail(
                target,
                format!("{} is syntax, and cannot be assigned", self.syntax.text(name)),
            ),
        }
    }

    /// The names and values in `((name value) ...)`.
    fn bindings(&mut self, bindings: Datum) -> Expansion<Vec<(Name, Datum)>> {
        let mut seen = rustc_hash::FxHashSet::default();
        let binding = |binding| match self.syntax.items(binding).as_deref() {
            Some(&[name, value]) if seen.insert(self.name(name)?) => Ok((self.name(name)?, value)),
            Some(&[name, _]) => {
                self.fail(name, format!("{} is bound twice", self.syntax.sketch(name)))
            }
            _ => self.fail(
                binding,
                format!("expected (variable expression), but got {}", self.syntax.sketch(binding)),
            ),
        };
        self.items(bindings)?.into_iter().map(binding).collect()
    }

    fn plain_let(
        &mut self,
        form: Datum,
        bindings: Datum,
        body: &[Datum],
        scope: ScopeId,
    ) -> Expansion {
        let inner = self.open_scope(scope);
        let mut statements = Vec::new();
        for (name, value) in self.bindings(bindings)? {
            let value = self.named_expression(value, scope, Some(name))?;
            statements.push(Statement::Bind(self.bind_local(name, inner), value));
        }
        Ok(Expr::block(statements, self.body(body, inner, form)?))
    }

    fn named_let(
        &mut self,
        label: Name,
        form: Datum,
        bindings: Datum,
        body: &[Datum],
        scope: ScopeId,
    ) -> Expansion {
        let around = self.open_scope(scope);
        let (var, inner) = (self.bind_local(label, around), self.open_scope(around));
        let (mut parts, mut parameters) = (vec![self.variables.refer(var)], Vec::new());
        for (name, value) in self.bindings(bindings)? {
            parts.push(self.expression(value, scope)?);
            parameters.push(self.bind_local(name, inner));
        }
        let procedure = Expr::Lambda(
            Lambda::new(Some(label), parameters, self.body(body, inner, form)?).into(),
        );
        let mut statements = Vec::new();
        self.bind_component(vec![(Some(var), procedure)], true, &mut statements);
        Ok(Expr::block(statements, self.call(parts, form)))
    }

    fn recursive_let(
        &mut self,
        special: Special,
        form: Datum,
        bindings: Datum,
        body: &[Datum],
        scope: ScopeId,
    ) -> Expansion {
        let inner = self.open_scope(scope);
        let bindings = self.bindings(bindings)?.into_iter();
        let items =
            bindings.map(|(name, value)| self.define(name, Pending::Form(value), inner)).collect();
        let result = self.body(body, inner, form)?;
        let mut steps = self.steps(items)?;
        if special == Special::Letrec {
            self.assign_together(&mut steps);
        }
        Ok(self.in_order(steps, result))
    }
}
