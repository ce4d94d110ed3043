//! What each local procedure needs: nothing if it is a loop, and otherwise its free variables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Expr, Lambda, Statement, Var, Variables};

pub(super) fn analyse(procedure: &mut Lambda, variables: &mut Variables) {
    let loops = &mut Loops::default();
    loops.procedure(procedure);
    for (var, uses) in &loops.uses {
        variables[*var].references = uses.len() as u32;
    }
    find_free(procedure, variables);
}

/// Where an expression's value goes. Expressions in tail position share that of their parent.
type Continuation = usize;

/// A reference to a variable: where a call of it returns, and with how many arguments.
type Use = Option<(Continuation, usize)>;

#[derive(Default)]
struct Loops {
    uses: FxHashMap<Var, Vec<Use>>,
    /// For each continuation, itself or one that it has turned out to be the same as.
    same_as: Vec<Continuation>,
}

impl Loops {
    fn fresh(&mut self) -> Continuation {
        self.same_as.push(self.same_as.len());
        self.same_as.len() - 1
    }

    fn resolve(&self, mut continuation: Continuation) -> Continuation {
        while self.same_as[continuation] != continuation {
            continuation = self.same_as[continuation];
        }
        continuation
    }

    fn procedure(&mut self, lambda: &mut Lambda) {
        lambda.clauses.iter_mut().for_each(|clause| self.operand(&mut clause.body));
    }

    fn operand(&mut self, expr: &mut Expr) {
        let continuation = self.fresh();
        self.visit(expr, continuation);
    }

    fn visit(&mut self, expr: &mut Expr, continuation: Continuation) {
        match expr {
            Expr::Local(var) => self.uses.entry(*var).or_default().push(None),
            Expr::Call(parts, _) if let Expr::Local(var) = parts[0] => {
                self.uses.entry(var).or_default().push(Some((continuation, parts.len() - 1)));
                parts[1..].iter_mut().for_each(|part| self.operand(part));
            }
            Expr::If(parts) => {
                self.operand(&mut parts[0]);
                parts[1..].iter_mut().for_each(|branch| self.visit(branch, continuation));
            }
            // Backwards, so that all of a procedure's uses have been seen when it is reached.
            Expr::Block(statements, result) => {
                self.visit(result, continuation);
                for statement in statements.iter_mut().rev() {
                    match statement {
                        Statement::Evaluate(value) | Statement::Bind(_, value) => {
                            self.operand(value)
                        }
                        Statement::Fix(group) => self.group(group, continuation),
                    }
                }
            }
            _ => expr.children_mut(&mut |child| self.operand(child)),
        }
    }

    /// Procedures are loops if every call of them returns where their block does, or where they do.
    fn group(&mut self, group: &mut Vec<(Var, Lambda)>, outer: Continuation) {
        if !group.iter().any(|(var, _)| self.uses.contains_key(var)) {
            return group.clear();
        }
        let inner = self.fresh();
        for (_, lambda) in group.iter_mut() {
            lambda.clauses.iter_mut().for_each(|clause| self.visit(&mut clause.body, inner));
        }
        let is_loop = |(var, lambda): &(Var, Lambda)| {
            let [clause] = &lambda.clauses[..] else { return false };
            let is_jump = |(to, count)| {
                count == clause.parameters.len() && [inner, outer].contains(&self.resolve(to))
            };
            !clause.has_rest
                && self.uses.get(var).into_iter().flatten().all(|it| it.is_some_and(is_jump))
        };
        if group.iter().all(is_loop) {
            self.same_as[inner] = outer;
            group.iter_mut().for_each(|(_, lambda)| lambda.is_loop = true);
        }
    }
}

fn find_free(lambda: &mut Lambda, variables: &mut Variables) {
    let mut frame = Frame { seen: FxHashSet::default(), free: Vec::new(), variables };
    frame.clauses(lambda);
    lambda.free = frame.free;
    lambda.free.iter().for_each(|&var| variables[var].captured = true);
}

/// The variables of one procedure and its loops.
struct Frame<'a> {
    /// Those that it binds, and those in `free`.
    seen: FxHashSet<Var>,
    free: Vec<Var>,
    variables: &'a mut Variables,
}

impl Frame<'_> {
    fn note(&mut self, var: Var) {
        self.free.extend(self.seen.insert(var).then_some(var));
    }

    fn clauses(&mut self, lambda: &mut Lambda) {
        for clause in &mut lambda.clauses {
            self.seen.extend(&clause.parameters);
            self.visit(&mut clause.body);
        }
    }

    fn inner(&mut self, lambda: &mut Lambda) {
        if lambda.is_loop {
            return self.clauses(lambda);
        }
        find_free(lambda, self.variables);
        lambda.free.iter().for_each(|&var| self.note(var));
    }

    fn visit(&mut self, expr: &mut Expr) {
        expr.variable().into_iter().for_each(|var| self.note(var));
        match expr {
            Expr::Lambda(lambda) => self.inner(lambda),
            Expr::Block(statements, result) => {
                for statement in statements {
                    match statement {
                        Statement::Evaluate(value) => self.visit(value),
                        Statement::Bind(var, value) => {
                            self.seen.insert(*var);
                            self.visit(value);
                        }
                        Statement::Fix(group) => {
                            self.seen.extend(group.iter().map(|(var, _)| var));
                            group.iter_mut().for_each(|(_, lambda)| self.inner(lambda));
                        }
                    }
                }
                self.visit(result);
            }
            _ => expr.children_mut(&mut |child| self.visit(child)),
        }
    }
}
