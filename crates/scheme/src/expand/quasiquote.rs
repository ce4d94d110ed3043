//! `quasiquote`. A part with nothing unquoted in it stays a literal.

use super::forms::Special;
use super::scope::ScopeId;
use super::{Expander, Expansion};
use crate::compile::tree::Expr;
use crate::data::Immediate;
use crate::syntax::{Datum, Node};

impl Expander<'_> {
    pub(super) fn quasiquote(&mut self, template: Datum, scope: ScopeId) -> Expansion {
        Ok(self.quasi(template, 0, scope)?.unwrap_or_else(|| self.literal(template)))
    }

    /// The keyword and operand of `(unquote x)` and its like.
    fn quotation(&mut self, datum: Datum, scope: ScopeId) -> Option<(Special, Datum, Datum)> {
        let (keyword, rest) = self.syntax.pair(datum)?;
        let (operand, _) = self.syntax.pair(rest).filter(|&(_, end)| self.syntax.is_null(end))?;
        let special = self.keyword(keyword, scope)?;
        matches!(special, Special::Quasiquote | Special::Unquote | Special::UnquoteSplicing)
            .then_some((special, keyword, operand))
    }

    /// The code that builds `template`, inside `level` further quasiquotes; `None` if it is literal.
    fn quasi(&mut self, template: Datum, level: usize, scope: ScopeId) -> Expansion<Option<Expr>> {
        let site = self.site(template);
        self.deeper(1, site.position, |this| match this.quotation(template, scope) {
            Some((Special::Unquote, _, operand)) if level == 0 => {
                this.expression(operand, scope).map(Some)
            }
            Some((Special::UnquoteSplicing, ..)) if level == 0 => {
                this.fail(template, ",@ belongs among the items of a list or a vector")
            }
            Some((special, keyword, operand)) => {
                let level = if special == Special::Quasiquote { level + 1 } else { level - 1 };
                let rest = this.quasi_items(template, &[operand], None, level, scope)?;
                Ok(rest.map(|rest| Expr::operate("cons", vec![this.literal(keyword), rest], site)))
            }
            None => match this.syntax.node(template).clone() {
                Node::Vector(items) => {
                    let list = this.quasi_items(template, &items, None, level, scope)?;
                    Ok(list.map(|list| Expr::operate("list->vector", vec![list], site)))
                }
                Node::Pair(..) => {
                    let (mut items, mut tail) = (Vec::new(), template);
                    while let Some((item, rest)) = this.syntax.pair(tail)
                        && this.quotation(tail, scope).is_none()
                    {
                        if items.len() > this.syntax.len() {
                            return this.fail(template, "a quasiquoted list cannot be circular");
                        }
                        items.push(item);
                        tail = rest;
                    }
                    this.quasi_items(template, &items, Some(tail), level, scope)
                }
                _ => Ok(None),
            },
        })
    }

    fn quasi_items(
        &mut self,
        whole: Datum,
        items: &[Datum],
        tail: Option<Datum>,
        level: usize,
        scope: ScopeId,
    ) -> Expansion<Option<Expr>> {
        let site = self.site(whole);
        // The operands of `append`, and the single items since the last of them.
        let (mut lists, mut singles) = (Vec::new(), Vec::new());
        let mut is_literal = true;
        for &item in items {
            if let Some((Special::UnquoteSplicing, _, operand)) = self.quotation(item, scope)
                && level == 0
            {
                lists.extend(
                    (!singles.is_empty())
                        .then(|| Expr::operate("list", std::mem::take(&mut singles), site)),
                );
                lists.push(self.expression(operand, scope)?);
                is_literal = false;
            } else {
                let built = self.quasi(item, level, scope)?;
                is_literal &= built.is_none();
                singles.push(built.unwrap_or_else(|| self.literal(item)));
            }
        }
        let tail = tail.filter(|&tail| !self.syntax.is_null(tail));
        let built = tail.map(|tail| self.quasi(tail, level, scope)).transpose()?.flatten();
        if is_literal && built.is_none() {
            return Ok(None);
        }
        lists.extend((!singles.is_empty()).then(|| Expr::operate("list", singles, site)));
        lists.extend(built.or_else(|| tail.map(|tail| self.literal(tail))));
        Ok(Some(match lists.len() {
            0 | 1 => lists.pop().unwrap_or(Expr::immediate(Immediate::NULL)),
            _ => Expr::operate("append", lists, site),
        }))
    }
}
