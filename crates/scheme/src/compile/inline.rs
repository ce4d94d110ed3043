//! Replacing calls by the bodies of the procedures that they call.

use rustc_hash::FxHashMap;

use super::simplify::{Known, Nesting, Simplifier};
use super::tree::{
    Clause, Expr, GlobalId, Lambda, Meaning, Site, Statement, Var, Variable, Variables,
};

/// The most nodes in a procedure that is copied into its callers.
const SMALL: usize = 24;
/// The same for one of the library's, such as `map`, when it is given a `lambda`.
const SMALL_HIGHER_ORDER: usize = 64;
/// How many copies may be inside each other.
const MAX_NESTING: usize = 4;

impl Simplifier<'_> {
    /// Simplifies a call, none of whose parts has been.
    pub(super) fn call(&mut self, mut parts: Vec<Expr>, site: Site) -> Expr {
        let mut nesting = self.nesting.clone();
        match &mut parts[0] {
            Expr::Local(var)
                if let Some(Known::CalledOnce(lambda, written_in)) = self.known.get_mut(var) =>
            {
                (parts[0], nesting) =
                    (Expr::Lambda(std::mem::take(lambda)), std::mem::take(written_in));
                self.waiting -= 1;
            }
            Expr::Lambda(_) => {}
            operator => self.simplify(operator),
        }
        let mut operands = parts.split_off(1);
        let count = operands.len();
        match &mut parts[0] {
            Expr::Lambda(lambda) => match lambda.clause_for(count) {
                Some(index) => {
                    return self.enter(lambda.clauses.swap_remove(index), operands, site, nesting);
                }
                None => self.lambda(lambda),
            },
            Expr::Local(var) => {
                if let Some(Known::Small(lambda)) = self.known.get(var)
                    && let Some(index) = lambda.clause_for(count)
                    && nesting.len() < MAX_NESTING
                {
                    let clause = self.copy_clause(lambda.clauses[index].clone(), site);
                    nesting.push(None);
                    return self.enter(clause, operands, site, nesting);
                }
            }
            &mut Expr::Global(id, _) => {
                if let Some(result) = self.inline_global(id, &mut operands, site) {
                    return result;
                }
            }
            _ => {}
        }
        operands.iter_mut().for_each(|operand| self.simplify(operand));
        match parts[0] {
            Expr::Primitive(primitive) if primitive.accepts(count) => {
                self.operate(primitive, operands, site)
            }
            _ => {
                parts.append(&mut operands);
                Expr::Call(parts, site)
            }
        }
    }

    /// Binds a clause's parameters to the operands, around its body.
    fn enter(
        &mut self,
        mut clause: Clause,
        mut operands: Vec<Expr>,
        site: Site,
        nesting: Nesting,
    ) -> Expr {
        if clause.has_rest {
            let rest = operands.split_off(clause.required());
            operands.push(Expr::operate("list", rest, site));
        }
        let bindings = clause
            .parameters
            .into_iter()
            .zip(operands)
            .filter_map(|(var, value)| self.bind(var, value))
            .collect();
        let outer = std::mem::replace(&mut self.nesting, nesting);
        self.simplify(&mut clause.body);
        self.nesting = outer;
        Expr::block(bindings, clause.body)
    }

    fn inline_global(
        &mut self,
        id: GlobalId,
        operands: &mut Vec<Expr>,
        site: Site,
    ) -> Option<Expr> {
        let global = &self.module.globals[id];
        let Meaning::Procedure(lambda) = &global.meaning else { return None };
        let clause = &lambda.clauses[lambda.clause_for(operands.len())?];
        if global.is_standard && self.syntax.text(global.name) == "call-with-values" {
            return self.receive(operands, site);
        }
        let is_procedure = |operand: &Expr| match operand {
            Expr::Global(id, _) => {
                matches!(self.module.globals[*id].meaning, Meaning::Procedure(_) | Meaning::Same(_))
            }
            other => matches!(other, Expr::Lambda(_)),
        };
        let is_public = global.is_standard && !self.syntax.text(global.name).starts_with('%');
        let limit =
            if is_public && operands.iter().any(is_procedure) { SMALL_HIGHER_ORDER } else { SMALL };
        if self.nesting.len() >= MAX_NESTING || !fits(&clause.body, &mut { limit }, Some(id)) {
            return None;
        }
        if self.nesting.contains(&Some(id)) {
            return None;
        }
        let clause = self.copy_clause(clause.clone(), site);
        let nesting = [&self.nesting[..], &[Some(id)]].concat();
        Some(self.enter(clause, std::mem::take(operands), site, nesting))
    }

    /// `call-with-values` with a `lambda` for its consumer needs neither a closure nor a list.
    fn receive(&mut self, operands: &mut [Expr], site: Site) -> Option<Expr> {
        let [producer, Expr::Lambda(consumer)] = operands else { return None };
        let [Clause { parameters, has_rest: false, body }] = &mut consumer.clauses[..] else {
            return None;
        };
        let values = self.module.variables.named(None);
        let mut statements = vec![Statement::Bind(values, Expr::Call(vec![producer.take()], site))];
        for (index, &var) in parameters.iter().enumerate() {
            let operands = vec![
                self.module.variables.refer(values),
                Expr::int(parameters.len()),
                Expr::int(index),
            ];
            statements.push(Statement::Bind(var, Expr::operate("%values-ref", operands, site)));
        }
        Some(self.block(statements, body.take()))
    }

    pub(super) fn is_small(&self, body: &Expr) -> bool {
        fits(body, &mut { SMALL }, None)
    }

    /// A procedure with new variables in place of those that it binds. Code from the library takes
    /// `site` as its own, so that its errors point into the program.
    pub(super) fn copy(&mut self, mut lambda: Lambda, site: Site) -> Lambda {
        lambda.clauses =
            lambda.clauses.into_iter().map(|clause| self.copy_clause(clause, site)).collect();
        lambda
    }

    fn copy_clause(&mut self, mut clause: Clause, site: Site) -> Clause {
        let copier = &mut Copier {
            variables: &mut self.module.variables,
            renamed: FxHashMap::default(),
            site,
        };
        copier.bind_all(&mut clause.parameters);
        copier.rename(&mut clause.body);
        clause
    }
}

/// Whether `expr` has at most `budget` nodes, does not use `itself`, and can run in another's frame.
fn fits(expr: &Expr, budget: &mut usize, itself: Option<GlobalId>) -> bool {
    let mut fit = match expr {
        Expr::Global(id, _) => Some(*id) != itself,
        Expr::Primitive(primitive) => !primitive.is_control(),
        _ => true,
    };
    fit &= budget.checked_sub(1).map(|left| *budget = left).is_some();
    expr.children(&mut |child| fit = fit && fits(child, budget, itself));
    fit
}

struct Copier<'a> {
    variables: &'a mut Variables,
    renamed: FxHashMap<Var, Var>,
    site: Site,
}

impl Copier<'_> {
    fn bind(&mut self, var: &mut Var) {
        let new = self.variables.add(Variable { references: 0, calls: 0, ..self.variables[*var] });
        self.renamed.insert(std::mem::replace(var, new), new);
    }

    fn bind_all(&mut self, vars: &mut [Var]) {
        vars.iter_mut().for_each(|var| self.bind(var));
    }

    fn bind_parameters(&mut self, lambda: &mut Lambda) {
        lambda.clauses.iter_mut().for_each(|clause| self.bind_all(&mut clause.parameters));
    }

    fn rename(&mut self, expr: &mut Expr) {
        if let Expr::Call(parts, _) = expr
            && let Expr::Local(operator) = parts[0]
            && let Some(&new) = self.renamed.get(&operator)
        {
            self.variables[new].calls += 1;
        }
        match expr {
            Expr::Local(var) | Expr::SetLocal(var, _) => {
                if let Some(&new) = self.renamed.get(var) {
                    *var = new;
                    self.variables[new].references += 1;
                }
            }
            Expr::Call(_, site) | Expr::Operate(.., site)
                if !site.position.is_known() && self.site.position.is_known() =>
            {
                *site = self.site
            }
            Expr::Lambda(lambda) => self.bind_parameters(lambda),
            Expr::Block(statements, _) => {
                for statement in statements {
                    match statement {
                        Statement::Evaluate(_) => {}
                        Statement::Bind(var, _) => self.bind(var),
                        Statement::Fix(group) => {
                            for (var, lambda) in group {
                                self.bind(var);
                                self.bind_parameters(lambda);
                            }
                        }
                    }
                }
            }
            _ => {}
        }
        expr.children_mut(&mut |child| self.rename(child));
    }
}
