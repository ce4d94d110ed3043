//! `syntax-rules`: finding the rule whose pattern matches a use.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::forms::Special;
use super::scope::{Binding, ScopeId};
use super::{Expander, Expansion, MAX_NODES};
use crate::error::SyntaxError;
use crate::source::Position;
use crate::syntax::{Datum, Name, Node};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Macro {
    /// `None` for the usual `...`.
    ellipsis: Option<Name>,
    literals: Datum,
    rules: Datum,
    pub(super) scope: ScopeId,
}

/// What a pattern variable matched: one level of lists for each ellipsis that it is under.
#[derive(Clone)]
pub(super) enum Matched {
    One(Datum),
    Many(Column),
}

#[derive(Clone)]
pub(super) struct Column {
    pub(super) rows: Rows,
    /// How many ellipses the variable is under.
    pub(super) depth: usize,
    /// The pattern that the outermost of them follows.
    pub(super) pattern: Datum,
}

#[derive(Clone)]
pub(super) enum Rows {
    Each(Rc<[Matched]>),
    /// The items of this list. A template that ends with them shares it, so a macro that recurses
    /// over its operands does not copy them at every step.
    Rest(Datum),
}

/// Later entries hide earlier ones.
pub(super) type Matches = Vec<(Name, Matched)>;

/// One use of a macro.
pub(super) struct Use {
    pub(super) of: Macro,
    literals: Vec<Name>,
    scope: ScopeId,
    pub(super) position: Position,
    pub(super) renamed: FxHashMap<Name, Name>,
}

impl Expander<'_> {
    pub(super) fn parse_macro(&mut self, form: Datum, scope: ScopeId) -> Expansion<Binding> {
        if let Some(name) = self.syntax.name(form)
            && let other @ (Binding::Macro(_) | Binding::Special(_)) = self.lookup(name, scope)
        {
            return Ok(other);
        }
        let (form, Some(Binding::Special(Special::SyntaxRules))) = self.expand_head(form, scope)?
        else {
            return self.fail(form, "a macro must be a syntax-rules; no other kind is supported");
        };
        // Where `...` is a variable it is no ellipsis, so a name that cannot be written takes its place.
        let dots = self.syntax.intern("...");
        let is_shadowed = matches!(self.lookup(dots, scope), Binding::Local(_));
        let stand_in = is_shadowed.then(|| self.syntax.rename(dots));
        let after = |list| self.syntax.pair(list);
        let parsed = after(form).and_then(|(_, rest)| {
            let (first, rest) = after(rest)?;
            let ellipsis = self.syntax.name(first);
            let (literals, rules) = if ellipsis.is_some() { after(rest)? } else { (first, rest) };
            let is_rule = |&rule| matches!(self.syntax.items(rule).as_deref(), Some(&[pattern, _]) if after(pattern).is_some());
            let is_valid = self.syntax.items(literals)?.iter().all(|&it| self.syntax.name(it).is_some())
                && self.syntax.items(rules)?.iter().all(is_rule);
            let ellipsis = ellipsis.or(stand_in);
            is_valid.then_some(Binding::Macro(Macro { ellipsis, literals, rules, scope }))
        });
        parsed.map_or_else(|| self.malformed(Special::SyntaxRules, form), Ok)
    }

    /// What `form`, a use of the macro in `scope`, expands to.
    pub(super) fn transcribe(
        &mut self,
        of: Macro,
        form: Datum,
        scope: ScopeId,
    ) -> Expansion<Datum> {
        let literals =
            self.items(of.literals)?.into_iter().filter_map(|it| self.syntax.name(it)).collect();
        let this = &mut Use {
            of,
            literals,
            scope,
            position: self.syntax.position(form),
            renamed: FxHashMap::default(),
        };
        let (keyword, operands) = self.syntax.pair(form).expect("a use is a pair");
        for rule in self.items(of.rules)? {
            let rule = self.items(rule)?;
            let (_, pattern) = self.syntax.pair(rule[0]).expect("a pattern is a pair");
            let matches = &mut Matches::new();
            if self.matches(this, pattern, operands, matches)? {
                return self.fill(this, rule[1], matches, true);
            }
        }
        self.fail(
            form,
            format!("bad syntax; no rule of {} matches this", self.syntax.sketch(keyword)),
        )
    }

    pub(super) fn is_ellipsis(&self, this: &Use, datum: Datum) -> bool {
        self.syntax.name(datum).is_some_and(|name| {
            this.of.ellipsis.map_or(self.syntax.text(name) == "...", |it| it == name)
                && !this.literals.contains(&name)
        })
    }

    /// Whether a name in a pattern stands for what it matches.
    fn is_variable(&self, this: &Use, name: Name) -> bool {
        !this.literals.contains(&name) && self.syntax.text(name) != "_"
    }

    fn matches(
        &mut self,
        this: &Use,
        pattern: Datum,
        form: Datum,
        found: &mut Matches,
    ) -> Expansion<bool> {
        self.deeper(1, this.position, |expander| {
            match (expander.syntax.node(pattern), expander.syntax.node(form)) {
                (&Node::Symbol(name), _) if this.literals.contains(&name) => {
                    Ok(expander.syntax.name(form).is_some_and(|given| {
                        expander.lookup(given, this.scope) == expander.lookup(name, this.of.scope)
                    }))
                }
                (&Node::Symbol(name), _) => {
                    found.extend(
                        expander.is_variable(this, name).then_some((name, Matched::One(form))),
                    );
                    Ok(true)
                }
                (&Node::Pair(first, rest), _) => {
                    match (expander.syntax.pair(rest), expander.syntax.pair(form)) {
                        (Some((next, after)), _) if expander.is_ellipsis(this, next) => {
                            expander.matches_many(this, first, after, form, found)
                        }
                        (_, Some((item, others))) => Ok(expander
                            .matches(this, first, item, found)?
                            && expander.matches(this, rest, others, found)?),
                        (_, None) => Ok(false),
                    }
                }
                (Node::Vector(patterns), Node::Vector(items)) => {
                    let [patterns, items] = [patterns.clone(), items.clone()]
                        .map(|it| expander.syntax.add_list(&it, None, this.position));
                    expander.matches(this, patterns, items, found)
                }
                (wanted, given) => Ok(wanted == given),
            }
        })
    }

    /// Matches `(repeated ... . after)`.
    fn matches_many(
        &mut self,
        this: &Use,
        repeated: Datum,
        after: Datum,
        mut form: Datum,
        found: &mut Matches,
    ) -> Expansion<bool> {
        if let Some(name) = self.syntax.name(repeated).filter(|&it| self.is_variable(this, it))
            && self.syntax.is_null(after)
        {
            let column = Column { rows: Rows::Rest(form), depth: 1, pattern: repeated };
            found.push((name, Matched::Many(column)));
            return Ok(self.syntax.items(form).is_some());
        }
        let length = |list| self.syntax.items_and_tail(list).0.len();
        let Some(count) = length(form).checked_sub(length(after)) else { return Ok(false) };
        let mut columns: Vec<_> = self
            .names_in(this, repeated)?
            .into_iter()
            .map(|(name, depth)| (name, depth, Vec::new()))
            .collect();
        columns.retain(|(name, ..)| self.is_variable(this, *name));
        let row = &mut Matches::new();
        for _ in 0..count {
            let (item, rest) = self.syntax.pair(form).expect("it has been counted");
            row.clear();
            if !self.matches(this, repeated, item, row)? {
                return Ok(false);
            }
            columns
                .iter_mut()
                .for_each(|(name, _, column)| column.extend(find(row, *name).cloned()));
            form = rest;
        }
        found.extend(columns.into_iter().map(|(name, depth, column)| {
            let rows = Rows::Each(column.into());
            (name, Matched::Many(Column { rows, depth: depth + 1, pattern: repeated }))
        }));
        self.matches(this, after, form, found)
    }

    /// The distinct identifiers in a pattern or a template, each with the ellipses that it is under.
    pub(super) fn names_in(&self, this: &Use, datum: Datum) -> Expansion<Vec<(Name, usize)>> {
        let (mut names, mut parts) = (Vec::new(), vec![(datum, 0)]);
        let mut budget = MAX_NODES;
        while let Some((part, depth)) = parts.pop() {
            let items = match self.syntax.node(part) {
                Node::Symbol(name) if !names.contains(&(*name, depth)) => {
                    names.push((*name, depth));
                    continue;
                }
                Node::Pair(..) => {
                    let (items, tail) = self.syntax.items_and_tail(part);
                    parts.push((tail, depth));
                    items
                }
                Node::Vector(items) => items.to_vec(),
                _ => continue,
            };
            let Some(left) = budget.checked_sub(items.len()) else {
                return SyntaxError::at(
                    this.position,
                    "a pattern or a template cannot be circular",
                );
            };
            budget = left;
            let runs = items.chunk_by(|_, &next| self.is_ellipsis(this, next));
            parts.extend(runs.map(|run| (run[0], depth + run.len() - 1)));
        }
        Ok(names)
    }
}

pub(super) fn find(found: &Matches, wanted: Name) -> Option<&Matched> {
    found.iter().rfind(|(name, _)| *name == wanted).map(|(_, matched)| matched)
}
