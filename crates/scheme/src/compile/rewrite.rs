//! Calls of primitives, put in the forms that have instructions.

use super::simplify::Simplifier;
use super::tree::{Expr, Literal, Site};
use crate::data::Immediate;
use crate::primitives::Primitive;

/// The most operands that are turned into a chain of operations on two.
const MAX_CHAIN: usize = 8;

impl Simplifier<'_> {
    /// The simplest call of `primitive` on operands that have been simplified.
    pub(super) fn operate(
        &mut self,
        primitive: &'static Primitive,
        mut operands: Vec<Expr>,
        site: Site,
    ) -> Expr {
        let is_literal = |expr: &Expr| matches!(expr, Expr::Literal(_));
        let is_unique = |expr: &Expr| {
            matches!(
                expr,
                Expr::Literal(Literal::Int(_) | Literal::Immediate(_) | Literal::Symbol(_))
            )
        };
        match (primitive.name, &mut operands[..]) {
            ("%capture", _) => self.captures = true,
            ("not", [operand]) => {
                return Expr::If([operand.take(), Expr::FALSE, Expr::TRUE].into());
            }
            ("values", [operand]) => return operand.take(),
            ("eof-object?", [operand]) => {
                return Expr::operate(
                    "eq?",
                    vec![operand.take(), Expr::immediate(Immediate::EOF)],
                    site,
                );
            }
            ("char->integer", [Expr::Literal(Literal::Immediate(value))])
                if let Some(code) = value.code() =>
            {
                return Expr::int(code as usize);
            }
            ("make-vector", [_]) => operands.push(Expr::UNSPECIFIED),
            ("list", []) => return Expr::immediate(Immediate::NULL),
            ("append", [Expr::Operate(inner, items, _), last])
                if inner.name == "list" && items.len() <= MAX_CHAIN =>
            {
                return items.drain(..).rfold(last.take(), |rest, item| {
                    Expr::operate("cons", vec![item, rest], site)
                });
            }
            ("append", all @ [_, _, _, ..]) if all.len() <= MAX_CHAIN => {
                let rest = operands.split_off(1);
                operands.push(self.operate(primitive, rest, site));
                return self.operate(primitive, operands, site);
            }
            ("eqv?" | "equal?", [a, b]) if is_unique(a) || is_unique(b) => {
                return self.operate(Primitive::named("eq?"), operands, site);
            }
            ("+" | "-" | "*" | "/" | "max" | "min", all @ [_, _, _, ..])
                if all.len() <= MAX_CHAIN =>
            {
                let chain =
                    operands.into_iter().reduce(|a, b| self.operate(primitive, vec![a, b], site));
                return chain.expect("there are operands");
            }
            (name, [a, b])
                if is_literal(a)
                    && !is_literal(b)
                    && let Some(mirrored) = mirror(name) =>
            {
                return Expr::operate(mirrored, vec![b.take(), a.take()], site);
            }
            _ => {}
        }
        Expr::Operate(primitive, operands, site)
    }
}

/// The primitive that gives the same result with its two operands exchanged.
fn mirror(name: &'static str) -> Option<&'static str> {
    match name {
        "+" | "*" | "=" | "eq?" | "char=?" => Some(name),
        "<" => Some(">"),
        ">" => Some("<"),
        "<=" => Some(">="),
        ">=" => Some("<="),
        _ => None,
    }
}
