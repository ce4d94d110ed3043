//! Recursive bindings, put in an order in which few need a box.
//!
//! The definitions of a body are split into the strongly connected components of "refers to, or
//! must be evaluated after" (Ghuloum and Dybvig, *Fixing letrec (reloaded)*). Only a variable that
//! is in a cycle and is not a procedure has to be made before its value.

use rustc_hash::FxHashMap;

use super::body::Item;
use super::scope::Binding;
use super::{Expander, Expansion};
use crate::compile::tree::{Expr, Literal, Statement, Var};

/// An expression of a body, and the variable that it defines, if any.
type Step = (Option<Var>, Expr);

impl Expander<'_> {
    pub(super) fn steps(&mut self, items: Vec<Item>) -> Expansion<Vec<Step>> {
        let step = |item: Item| {
            let var = if let Some(Binding::Local(var)) = item.defines { Some(var) } else { None };
            Ok((var, self.expand_item(item)?))
        };
        items.into_iter().map(step).collect()
    }

    /// Makes definitions compute all their values before they assign any, as those of `letrec` do.
    /// Re-entering one then assigns them all again. It leaves procedures, which cannot tell.
    pub(super) fn assign_together(&mut self, steps: &mut Vec<Step>) {
        let (mut computed, mut assigned) = (Vec::new(), Vec::new());
        for (var, value) in steps.iter_mut() {
            let Some(var) = var.filter(|_| !self.is_fixable(*var, value)) else { continue };
            let (held, value) = (self.variables.named(None), self.make_late(var, value));
            computed.push(Statement::Bind(held, value));
            let assignment = Expr::SetLocal(var, self.variables.refer(held).into());
            assigned.push(Statement::Evaluate(assignment));
        }
        if !computed.is_empty() {
            computed.append(&mut assigned);
            steps.push((None, Expr::block(computed, Expr::UNSPECIFIED)));
        }
    }

    /// Lets `var` exist before its value, which it takes from the definition and gives.
    fn make_late(&mut self, var: Var, value: &mut Expr) -> Expr {
        (self.variables[var].assigned, self.variables[var].late) = (true, true);
        std::mem::replace(value, Expr::Literal(Literal::Unassigned))
    }

    /// The block that takes the steps, and then gives `result`.
    pub(super) fn in_order(&mut self, mut steps: Vec<Step>, result: Expr) -> Expr {
        let mut defined_by = FxHashMap::default();
        for (index, (var, value)) in steps.iter_mut().enumerate() {
            if let Some(defined) = *var
                && *defined_by.entry(defined).or_insert(index) != index
            {
                (*var, *value) = (None, Expr::SetLocal(defined, value.take().into()));
            }
        }
        if defined_by.is_empty() {
            let statements = steps.into_iter().map(|(_, value)| Statement::Evaluate(value));
            return Expr::block(statements.collect(), result);
        }

        let mut previous = None;
        let mut needs = vec![Vec::new(); steps.len()];
        for (index, (var, value)) in steps.iter().enumerate() {
            if !self.is_fixable(*var, value) {
                needs[index].extend(previous.replace(index));
            }
            value.walk(&mut |part| {
                needs[index].extend(part.variable().and_then(|it| defined_by.get(&it)))
            });
        }
        let mut statements = Vec::new();
        for component in components(&needs) {
            let is_cycle = component.len() > 1 || needs[component[0]].contains(&component[0]);
            let members = component.iter().map(|&index| (steps[index].0, steps[index].1.take()));
            self.bind_component(members.collect(), is_cycle, &mut statements);
        }
        Expr::block(statements, result)
    }

    fn is_fixable(&self, var: Option<Var>, value: &Expr) -> bool {
        matches!(value, Expr::Lambda(_)) && var.is_some_and(|var| !self.variables[var].assigned)
    }

    pub(super) fn bind_component(
        &mut self,
        members: Vec<Step>,
        is_cycle: bool,
        statements: &mut Vec<Statement>,
    ) {
        let (mut procedures, mut afterwards) = (Vec::new(), Vec::new());
        for (var, value) in members {
            let is_fixable = self.is_fixable(var, &value);
            match (var, value) {
                (None, value) => afterwards.push(Statement::Evaluate(value)),
                (Some(var), value) if !is_cycle => statements.push(Statement::Bind(var, value)),
                (Some(var), Expr::Lambda(lambda)) if is_fixable => procedures.push((var, *lambda)),
                (Some(var), mut initial) => {
                    let value = self.make_late(var, &mut initial);
                    statements.push(Statement::Bind(var, initial));
                    afterwards.push(Statement::Evaluate(Expr::SetLocal(var, value.into())));
                }
            }
        }
        statements.extend((!procedures.is_empty()).then_some(Statement::Fix(procedures)));
        statements.append(&mut afterwards);
    }
}

/// The strongly connected components of a graph, each sorted, and after those that it has edges to.
/// This is the path-based algorithm, with a stack of its own.
fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const DONE: usize = usize::MAX;
    let (mut found, mut path, mut boundaries) = (Vec::new(), Vec::new(), Vec::new());
    let mut place = vec![None; edges.len()];
    for root in 0..edges.len() {
        let mut visits = Vec::from_iter(place[root].is_none().then_some((root, 0)));
        while let Some((node, edge)) = visits.pop() {
            if edge == 0 {
                place[node] = Some(path.len());
                boundaries.push(path.len());
                path.push(node);
            }
            if let Some(&next) = edges[node].get(edge) {
                visits.push((node, edge + 1));
                match place[next] {
                    None => visits.push((next, 0)),
                    Some(at) => while boundaries.pop_if(|boundary| *boundary > at).is_some() {},
                }
            } else if let Some(start) = boundaries.pop_if(|boundary| Some(*boundary) == place[node])
            {
                let mut component = path.split_off(start);
                component.iter().for_each(|&member| place[member] = Some(DONE));
                component.sort_unstable();
                found.push(component);
            }
        }
    }
    found
}
