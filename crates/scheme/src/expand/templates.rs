//! `syntax-rules`: filling in a rule's template with what its pattern matched.

use std::rc::Rc;

use super::rules::{Column, Matched, Matches, Rows, Use, find};
use super::{Expander, Expansion, MAX_NODES, too_large};
use crate::syntax::{Datum, Name, Node};

impl Expander<'_> {
    /// Fills in a template. Unless `repeats`, an ellipsis in it is an ordinary identifier.
    pub(super) fn fill(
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
                let (items, tail) = match templates[..] {
                    [ref before @ .., last, ellipsis]
                        if repeats
                            && expander.syntax.is_null(tail)
                            && expander.is_ellipsis(this, ellipsis)
                            && let Some((first, rest)) = expander.matched_list(last, found) =>
                    {
                        let mut items = expander.fill_items(this, before, found, repeats)?;
                        // The list needs a first pair of its own, to have the template's position.
                        items.push(first);
                        (items, rest)
                    }
                    _ => (
                        expander.fill_items(this, &templates, found, repeats)?,
                        expander.fill(this, tail, found, repeats)?,
                    ),
                };
                Ok(expander.syntax.add_list(&items, Some(tail), position))
            }
            Node::Vector(ref templates) => {
                let items = expander.fill_items(this, &templates.clone(), found, repeats)?;
                Ok(expander.syntax.add(Node::Vector(items.into()), position))
            }
            _ => Ok(template),
        })
    }

    /// The first item and the rest, if `template` is a variable that matched the end of a list.
    fn matched_list(&self, template: Datum, found: &Matches) -> Option<(Datum, Datum)> {
        match find(found, self.syntax.name(template)?)? {
            Matched::Many(Column { rows: Rows::Rest(list), .. }) => self.syntax.pair(*list),
            _ => None,
        }
    }

    fn rows(&self, column: Column) -> Rc<[Matched]> {
        match column.rows {
            Rows::Each(rows) => rows,
            Rows::Rest(list) => {
                self.syntax.items_and_tail(list).0.into_iter().map(Matched::One).collect()
            }
        }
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
            return too_large(this.position);
        }
        if ellipses == 0 {
            items.push(self.fill(this, template, found, true)?);
            return Ok(());
        }
        let columns = repeating(&self.names_in(this, template)?, ellipses, found);
        let columns: Vec<_> = columns.into_iter().map(|(name, it)| (name, self.rows(it))).collect();
        let Some(count) = columns.iter().map(|(_, rows)| rows.len()).min() else {
            return self
                .fail(template, "nothing that matched under an ellipsis comes before this one");
        };
        let outer = found.len();
        for row in 0..count {
            found.extend(columns.iter().map(|(name, rows)| (*name, rows[row].clone())));
            self.fill_many(this, template, ellipses - 1, found, items)?;
            found.truncate(outer);
        }
        Ok(())
    }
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
