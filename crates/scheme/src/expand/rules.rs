//! `syntax-rules`: matching a use against patterns, and filling in a template.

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
    scope: ScopeId,
}

/// What a pattern variable matched: one level of lists for each ellipsis that it is under.
#[derive(Clone)]
enum Matched {
    One(Datum),
    Many(Column),
}

#[derive(Clone)]
struct Column {
    rows: Rc<[Matched]>,
    /// How many ellipses the variable is under.
    depth: usize,
    /// The pattern that the outermost of them follows.
    pattern: Datum,
}

/// Later entries hide earlier ones.
type Matches = Vec<(Name, Matched)>;

/// One use of a macro.
struct Use {
    of: Macro,
    literals: Vec<Name>,
    scope: ScopeId,
    position: Position,
    renamed: FxHashMap<Name, Name>,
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

    fn is_ellipsis(&self, this: &Use, datum: Datum) -> bool {
        self.syntax.name(datum).is_some_and(|name| {
            this.of.ellipsis.map_or(self.syntax.text(name) == "...", |it| it == name)
                && !this.literals.contains(&name)
        })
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
                        (expander.syntax.text(name) != "_").then_some((name, Matched::One(form))),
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
        let length = |list| self.syntax.items_and_tail(list).0.len();
        let Some(count) = length(form).checked_sub(length(after)) else { return Ok(false) };
        let mut columns: Vec<_> = self
            .names_in(this, repeated)?
            .into_iter()
            .map(|(name, depth)| (name, depth, Vec::new()))
            .collect();
        columns
            .retain(|(name, ..)| !this.literals.contains(name) && self.syntax.text(*name) != "_");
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
            (
                name,
                Matched::Many(Column { rows: column.into(), depth: depth + 1, pattern: repeated }),
            )
        }));
        self.matches(this, after, form, found)
    }

    /// The distinct identifiers in a pattern or a template, each with the ellipses that it is under.
    fn names_in(&self, this: &Use, datum: Datum) -> Expansion<Vec<(Name, usize)>> {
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

    /// Fills in a template. Unless `repeats`, an ellipsis in it is an ordinary identifier.
    fn fill(
        &mut self,
        this: &mut Use,
        template: Datum,
        found: &mut Matches,
        repeats: bool,
    ) -> Expansion<Datum> {
        let position = self.syntax.position(template).or(this.position);
        self.deeper(1, this.position, |expander| match *expander.syntax.node(template) {
            Node::Symbol(name) => match find(found, name) {
                Some(Matched::One(datum)) => Ok(*datum),
                Some(Matched::Many(_)) => expander.fail(
                    template,
                    format!("{} needs an ellipsis after it", expander.syntax.text(name)),
                ),
                None => {
                    let new =
                        *this.renamed.entry(name).or_insert_with(|| expander.syntax.rename(name));
                    expander.renamed.insert(new, (name, this.of.scope));
                    Ok(expander.syntax.add(Node::Symbol(new), position))
                }
            },
            Node::Pair(first, rest)
                if repeats
                    && expander.is_ellipsis(this, first)
                    && let Some((escaped, _)) = expander.syntax.pair(rest) =>
            {
                expander.fill(this, escaped, found, false)
            }
            Node::Pair(..) => {
                let (templates, tail) = expander.syntax.items_and_tail(template);
                if expander.syntax.pair(tail).is_some() {
                    return expander.fail(template, "a template cannot be circular");
                }
                let items = expander.fill_items(this, &templates, found, repeats)?;
                let tail = expander.fill(this, tail, found, repeats)?;
                Ok(expander.syntax.add_list(&items, Some(tail), position))
            }
            Node::Vector(ref templates) => {
                let items = expander.fill_items(this, &templates.clone(), found, repeats)?;
                Ok(expander.syntax.add(Node::Vector(items.into()), position))
            }
            _ => Ok(template),
        })
    }

    fn fill_items(
        &mut self,
        this: &mut Use,
        mut templates: &[Datum],
        found: &mut Matches,
        repeats: bool,
    ) -> Expansion<Vec<Datum>> {
        let mut items = Vec::new();
        while let [template, rest @ ..] = templates {
            let ellipses =
                rest.iter().take_while(|&&next| repeats && self.is_ellipsis(this, next)).count();
            match ellipses {
                0 => items.push(self.fill(this, *template, found, repeats)?),
                _ => self.fill_many(this, *template, ellipses, found, &mut items)?,
            }
            templates = &rest[ellipses..];
        }
        Ok(items)
    }

    /// Fills in a template that `ellipses` ellipses follow.
    fn fill_many(
        &mut self,
        this: &mut Use,
        template: Datum,
        ellipses: usize,
        found: &mut Matches,
        items: &mut Vec<Datum>,
    ) -> Expansion<()> {
        if self.syntax.len() + items.len() > MAX_NODES {
            return SyntaxError::at(
                this.position,
                "the expansion of this macro does not end, or is too large",
            );
        }
        if ellipses == 0 {
            items.push(self.fill(this, template, found, true)?);
            return Ok(());
        }
        let columns = repeating(&self.names_in(this, template)?, ellipses, found);
        let Some(count) = columns.iter().map(|(_, column)| column.rows.len()).min() else {
            return self
                .fail(template, "nothing that matched under an ellipsis comes before this one");
        };
        let outer = found.len();
        for row in 0..count {
            found.extend(columns.iter().map(|(name, column)| (*name, column.rows[row].clone())));
            self.fill_many(this, template, ellipses - 1, found, items)?;
            found.truncate(outer);
        }
        Ok(())
    }
}

fn find(found: &Matches, wanted: Name) -> Option<&Matched> {
    found.iter().rfind(|(name, _)| *name == wanted).map(|(_, matched)| matched)
}

/// The variables of a template that the first of the `ellipses` after it steps through.
///
/// Those that matched under too few ellipses for that are left to the inner ones, unless they
/// matched alongside one that did not: in `((a b ...) ...)`, each `a` belongs with its own `b`s.
fn repeating(names: &[(Name, usize)], ellipses: usize, found: &Matches) -> Vec<(Name, Column)> {
    let columns = |bindings: usize, is_wanted: &dyn Fn(&Column, usize) -> bool| -> Vec<_> {
        let column = |&(wanted, inside): &(Name, usize)| {
            let mut latest = found.iter().rev().filter(|(name, _)| *name == wanted).take(bindings);
            latest.find_map(|(_, matched)| match matched {
                Matched::Many(column) if is_wanted(column, inside) => {
                    Some((wanted, column.clone()))
                }
                _ => None,
            })
        };
        names.iter().filter_map(column).collect()
    };
    let is_deep_enough = |column: &Column, inside| column.depth >= inside + ellipses;
    match &columns(1, &is_deep_enough)[..] {
        // An outer ellipsis has stepped through them all, so this one starts again.
        [] => columns(usize::MAX, &is_deep_enough),
        deep => columns(1, &|column, _| deep.iter().any(|(_, it)| it.pattern == column.pattern)),
    }
}
