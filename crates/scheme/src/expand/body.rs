//! Sequences of definitions and expressions: a procedure's body, or a form at the top level.

use super::forms::Special;
use super::scope::{Binding, LIBRARY, PROGRAM, ScopeId};
use super::{Expander, Expansion};
use crate::compile::tree::Expr;
use crate::syntax::{Datum, Name};

/// A definition or an expression whose expansion waits until all the body's names are known.
pub(super) struct Item {
    pub(super) defines: Option<Binding>,
    pub(super) name: Option<Name>,
    pub(super) value: Pending,
    pub(super) scope: ScopeId,
}

pub(super) enum Pending {
    Form(Datum),
    Procedure { parameters: Datum, body: Vec<Datum> },
    Expanded(Expr),
}

impl Expander<'_> {
    /// Expands forms in a new scope, where they may define names.
    pub(super) fn body(&mut self, forms: &[Datum], outer: ScopeId, whole: Datum) -> Expansion {
        if forms.is_empty() {
            return self.fail(whole, "a body needs at least one expression");
        }
        let scope = self.open_scope(outer);
        let items = self.scan(forms, scope)?;
        let mut steps = self.steps(items)?;
        let last = steps.pop_if(|(var, _)| var.is_none());
        Ok(self.in_order(steps, last.map_or(Expr::UNSPECIFIED, |(_, value)| value)))
    }

    /// Finds the definitions among `forms`, and binds their names in `scope`.
    pub(super) fn scan(&mut self, forms: &[Datum], scope: ScopeId) -> Expansion<Vec<Item>> {
        let mut items = Vec::new();
        self.scan_into(forms, scope, &mut items)?;
        Ok(items)
    }

    fn scan_into(
        &mut self,
        forms: &[Datum],
        scope: ScopeId,
        items: &mut Vec<Item>,
    ) -> Expansion<()> {
        for &form in forms {
            let (form, operator) = self.expand_head(form, scope)?;
            let special = match operator {
                Some(Binding::Special(special)) if special.may_define() => special,
                _ => {
                    items.push(Item {
                        defines: None,
                        name: None,
                        value: Pending::Form(form),
                        scope,
                    });
                    continue;
                }
            };
            match (special, &self.items(form)?[1..]) {
                (Special::Define, &[target, ref rest @ ..]) => {
                    items.push(self.definition(form, target, rest, scope)?)
                }
                (Special::DefineSyntax, &[name, rules]) => {
                    let rules = self.parse_macro(rules, scope)?;
                    self.bind(self.name(name)?, rules, scope);
                }
                (Special::DefineRecordType, parts) => {
                    self.record_type(form, parts, scope, items)?
                }
                (Special::Import, sets) if scope == PROGRAM => {
                    sets.iter().try_for_each(|&set| self.import(set))?
                }
                (_, parts) => {
                    let spliced = self.splice(special, form, parts)?;
                    self.deeper(1, self.syntax.position(form), |this| {
                        this.scan_into(&spliced, scope, items)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// The forms that a `begin`, a `cond-expand` or an `include` stands for.
    pub(super) fn splice(
        &mut self,
        special: Special,
        form: Datum,
        parts: &[Datum],
    ) -> Expansion<Vec<Datum>> {
        match special {
            Special::Begin => Ok(parts.to_vec()),
            Special::CondExpand => self.choose_by_features(parts),
            Special::Include | Special::IncludeCi => {
                self.include(parts, special == Special::IncludeCi)
            }
            Special::Import => self.fail(form, "import belongs at the top level of a program"),
            _ => self.malformed(special, form),
        }
    }

    fn definition(
        &mut self,
        form: Datum,
        target: Datum,
        rest: &[Datum],
        scope: ScopeId,
    ) -> Expansion<Item> {
        let (name, value) = match (self.syntax.pair(target), rest) {
            (Some((name, parameters)), [_, ..]) => {
                (name, Pending::Procedure { parameters, body: rest.to_vec() })
            }
            (None, &[value]) => (target, Pending::Form(value)),
            _ => return self.malformed(Special::Define, form),
        };
        Ok(self.define(self.name(name)?, value, scope))
    }

    pub(super) fn define(&mut self, name: Name, value: Pending, scope: ScopeId) -> Item {
        let binding = match self.bound_in(name, scope) {
            _ if scope == PROGRAM || scope == LIBRARY => {
                Binding::Global(self.declare_global(name, scope))
            }
            Some(Binding::Local(again)) => {
                self.variables[again].assigned = true;
                Binding::Local(again)
            }
            _ => Binding::Local(self.bind_local(name, scope)),
        };
        Item { defines: Some(binding), name: Some(name), value, scope }
    }

    pub(super) fn is_procedure(&mut self, item: &Item) -> bool {
        match item.value {
            Pending::Procedure { .. } => true,
            Pending::Form(form) => {
                let operator =
                    self.syntax.pair(form).and_then(|(first, _)| self.keyword(first, item.scope));
                matches!(operator, Some(Special::Lambda | Special::CaseLambda))
            }
            Pending::Expanded(_) => false,
        }
    }

    pub(super) fn expand_item(&mut self, Item { name, value, scope, .. }: Item) -> Expansion {
        match value {
            Pending::Form(form) => self.named_expression(form, scope, name),
            Pending::Procedure { parameters, body } => {
                let at = self.syntax.position(parameters);
                self.deeper(1, at, |this| this.lambda(name, &[(parameters, &body)], scope))
            }
            Pending::Expanded(value) => Ok(value),
        }
    }
}
