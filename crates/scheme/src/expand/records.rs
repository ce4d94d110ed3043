//! `define-record-type`.
//!
//! A record's first element is its type's tag. A type that is defined at the top level is made only
//! once, so its tag is just its number, which the instructions hold. Any other type's tag is an
//! object that is made each time that its definition runs.

use super::body::{Item, Pending};
use super::forms::Special;
use super::scope::{Binding, ScopeId};
use super::{Expander, Expansion};
use crate::compile::tree::{Expr, Lambda, RecordType, Site};
use crate::syntax::{Datum, Name, Node};

/// The type that is being defined.
#[derive(Clone, Copy)]
struct Definition {
    number: usize,
    binding: Option<Binding>,
    scope: ScopeId,
}

impl Expander<'_> {
    pub(super) fn record_type(
        &mut self,
        form: Datum,
        parts: &[Datum],
        scope: ScopeId,
        items: &mut Vec<Item>,
    ) -> Expansion<()> {
        let &[name, constructor, predicate, ref fields @ ..] = parts else {
            return self.malformed(Special::DefineRecordType, form);
        };
        let name = self.name(name)?;
        let field = |&field| {
            self.syntax
                .items(field)
                .unwrap_or(vec![field])
                .into_iter()
                .map(|it| self.name(it))
                .collect()
        };
        let fields: Vec<Vec<Name>> = fields.iter().map(field).collect::<Expansion<_>>()?;
        if fields.iter().any(|field| !(1..=3).contains(&field.len())) {
            return self.malformed(Special::DefineRecordType, form);
        }
        let names: Vec<_> = fields.iter().map(|field| field[0]).collect();
        let number = self.record_types.len();
        self.record_types.push(RecordType { name, fields: names.clone() });
        let make_type = Expr::operate("%record-type", vec![Expr::int(number)], Site::default());
        let binding =
            items.push_mut(self.define(name, Pending::Expanded(make_type), scope)).defines;
        let definition = Definition { number, binding, scope };

        if *self.syntax.node(constructor) != Node::Boolean(false) {
            items.push(self.constructor(definition, constructor, &names)?);
        }
        if *self.syntax.node(predicate) != Node::Boolean(false) {
            items.push(self.record_procedure(
                definition,
                self.name(predicate)?,
                "%record?",
                1,
                None,
            ));
        }
        for (index, field) in fields.iter().enumerate() {
            for (&name, (primitive, count)) in
                field[1..].iter().zip([("%record-ref", 1), ("%record-set!", 2)])
            {
                items.push(self.record_procedure(
                    definition,
                    name,
                    primitive,
                    count,
                    Some(index + 1),
                ));
            }
        }
        Ok(())
    }

    fn tag(&mut self, definition: Definition) -> Expr {
        match definition.binding {
            Some(Binding::Local(var)) => self.variables.refer(var),
            _ => Expr::int(definition.number),
        }
    }

    fn constructor(
        &mut self,
        definition: Definition,
        form: Datum,
        fields: &[Name],
    ) -> Expansion<Item> {
        let (name, given) = match self.syntax.pair(form) {
            Some((name, given)) => (
                name,
                self.items(given)?.into_iter().map(|it| self.name(it)).collect::<Expansion<_>>()?,
            ),
            None => (form, fields.to_vec()),
        };
        let name = self.name(name)?;
        let mut operands = vec![Expr::FALSE; fields.len() + 1];
        operands[0] = self.tag(definition);
        let mut parameters = Vec::new();
        for field in given {
            let Some(index) = fields.iter().position(|&it| it == field) else {
                return self.fail(
                    form,
                    format!("{} is not a field of this record type", self.syntax.text(field)),
                );
            };
            let parameter = *parameters.push_mut(self.variables.named(Some(field)));
            operands[index + 1] = self.variables.refer(parameter);
        }
        let lambda = Lambda::new(
            Some(name),
            parameters,
            Expr::operate("%record", operands, Site::default()),
        );
        Ok(self.define(name, Pending::Expanded(Expr::Lambda(lambda.into())), definition.scope))
    }

    /// Defines a procedure that gives `primitive` its `count` arguments, the tag and the index.
    fn record_procedure(
        &mut self,
        definition: Definition,
        name: Name,
        primitive: &str,
        count: usize,
        index: Option<usize>,
    ) -> Item {
        let parameters = Vec::from_fn(count, |_| self.variables.named(None));
        let mut operands: Vec<_> = parameters.iter().map(|&it| self.variables.refer(it)).collect();
        operands.push(self.tag(definition));
        operands.extend(index.map(Expr::int));
        let lambda = Lambda::new(
            Some(name),
            parameters,
            Expr::operate(primitive, operands, Site::default()),
        );
        self.define(name, Pending::Expanded(Expr::Lambda(lambda.into())), definition.scope)
    }
}
