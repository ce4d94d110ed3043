//! A tree-walking interpreter for a small functional language, whose scripts answer messages.

use std::collections::VecDeque;

use gclab::{Array, ByteSize, Gc, Mutator, Nil, OutOfMemory, Scope};

use super::Made;
use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "interpreter",
    summary: "closures, environments and boxed numbers",
    size_means: "actors that answer messages",
    sizes: 1..=10_000_000,
    default_size: 5000,
    small_size: 2,
    benchmark_heap: ByteSize::mib(32),
    program: Body::Plain(run),
};

/// Every `let` is recursive, functions are curried, and 0 is both false and the empty list.
const SCRIPT: &str = "
    (let map (fn f (fn xs (if xs (cons (f (head xs)) (map f (tail xs))) 0)))
    (let filter (fn f (fn xs (if xs
        (if (f (head xs)) (cons (head xs) (filter f (tail xs))) (filter f (tail xs))) 0)))
    (let fold (fn f (fn z (fn xs (if xs (f (head xs) (fold f z (tail xs))) z))))
    (let take (fn n (fn xs (if n (if xs (cons (head xs) (take (- n 1) (tail xs))) 0) 0)))
    (let range (fn n (if n (cons n (range (- n 1))) 0))
    (let append (fn xs (fn ys (fold (fn x (fn rest (cons x rest))) ys xs)))
    (let sort (fn xs (if xs
        (append (sort (filter (fn x (< x (head xs))) (tail xs)))
            (cons (head xs) (sort (filter (fn x (< (head xs) x)) (tail xs))))) 0))
    (let actor (fn scores (fn message
        (let fresh (map (fn i (% (* (+ message i) (+ message (* i 97))) 10007)) (range 16))
        (let best (take 24 (sort (append fresh scores)))
        (cons (fold (fn x (fn total (+ x total))) 0 best) (actor best))))))
    (actor 0)))))))))";

gclab::record! {
    enum Value {
        Int(u32),
        Pair(Value, Value),
        Closure { body: Expression, environment: Option<Environment> },
    }

    struct Environment { value: Option<Value>, outer: Option<Environment> }

    enum Expression {
        Literal(Value),
        Variable { depth: u32 },
        Lambda { body: Expression },
        Call { function: Expression, argument: Expression },
        Let { value: Expression, body: Expression },
        If { test: Expression, then: Expression, otherwise: Expression },
        Cons { head: Expression, tail: Expression },
        Select { is_head: bool, pair: Expression },
        Arithmetic { operator: u8, left: Expression, right: Expression },
    }
}

fn as_int(value: Gc<Value>) -> u32 {
    let Value::Int(number) = value.get() else { panic!("not a number") };
    number
}

fn as_pair(value: Gc<'_, Value>) -> (Gc<'_, Value>, Gc<'_, Value>) {
    let Value::Pair(head, tail) = value.get() else { panic!("not a pair") };
    (head, tail)
}

fn evaluate<'s>(
    s: &'s Scope,
    expression: Gc<'s, Expression>,
    environment: Option<Gc<'s, Environment>>,
) -> Made<'s, Value> {
    match expression.get() {
        Expression::Literal(value) => Ok(value),
        Expression::Variable { depth } => {
            let binding = (0..depth).fold(environment, |inner, _| inner?.outer());
            Ok(binding.and_then(|it| it.value()).expect("the variable is bound"))
        }
        Expression::Lambda { body } => Value::closure_in(s, body, environment),
        Expression::Call { function, argument } => {
            apply(s, evaluate(s, function, environment)?, evaluate(s, argument, environment)?)
        }
        Expression::Let { value, body } => {
            let inner = Environment::new_in(s, Nil, environment)?;
            inner.set_value(evaluate(s, value, Some(inner))?);
            evaluate(s, body, Some(inner))
        }
        Expression::If { test, then, otherwise } => {
            let is_false = matches!(evaluate(s, test, environment)?.get(), Value::Int(0));
            evaluate(s, if is_false { otherwise } else { then }, environment)
        }
        Expression::Cons { head, tail } => {
            Value::pair_in(s, evaluate(s, head, environment)?, evaluate(s, tail, environment)?)
        }
        Expression::Select { is_head, pair } => {
            let (head, tail) = as_pair(evaluate(s, pair, environment)?);
            Ok(if is_head { head } else { tail })
        }
        Expression::Arithmetic { operator, left, right } => {
            let a = as_int(evaluate(s, left, environment)?);
            let b = as_int(evaluate(s, right, environment)?);
            let result = match operator {
                b'+' => a + b,
                b'-' => a - b,
                b'*' => a * b,
                b'%' => a % b,
                _ => u32::from(a < b),
            };
            Value::int_in(s, result)
        }
    }
}

fn apply<'s>(s: &'s Scope, function: Gc<'s, Value>, argument: Gc<'s, Value>) -> Made<'s, Value> {
    let Value::Closure { body, environment } = function.get() else { panic!("not a function") };
    evaluate(s, body, Some(Environment::new_in(s, argument, environment)?))
}

struct Parser<'t> {
    tokens: VecDeque<&'t str>,
    /// The variables in scope, with the innermost last.
    names: Vec<&'t str>,
}

impl Parser<'_> {
    fn parse<'s>(&mut self, s: &'s Scope) -> Made<'s, Expression> {
        let token = self.tokens.pop_front().expect("the script is complete");
        if let Ok(number) = token.parse::<u32>() {
            return Expression::literal_in(s, Value::int_in(s, number)?);
        }
        if token != "(" {
            let depth = self.names.iter().rev().position(|&name| name == token);
            return Expression::variable_in(s, depth.expect("the variable is in scope") as u32);
        }
        let form = self.tokens.pop_front().expect("the script is complete");
        let outer_names = self.names.len();
        if matches!(form, "fn" | "let") {
            self.names.extend(self.tokens.pop_front());
        }
        let mut result = match form {
            "fn" => Expression::lambda_in(s, self.parse(s)?)?,
            "let" => Expression::let_in(s, self.parse(s)?, self.parse(s)?)?,
            "if" => Expression::if_in(s, self.parse(s)?, self.parse(s)?, self.parse(s)?)?,
            "cons" => Expression::cons_in(s, self.parse(s)?, self.parse(s)?)?,
            "head" | "tail" => Expression::select_in(s, form == "head", self.parse(s)?)?,
            "+" | "-" | "*" | "%" | "<" => {
                Expression::arithmetic_in(s, form.as_bytes()[0], self.parse(s)?, self.parse(s)?)?
            }
            _ => {
                self.tokens.push_front(form);
                self.parse(s)?
            }
        };
        while self.tokens.pop_front_if(|token| *token == ")").is_none() {
            result = Expression::call_in(s, result, self.parse(s)?)?;
        }
        self.names.truncate(outer_names);
        Ok(result)
    }
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let source = SCRIPT.replace('(', " ( ").replace(')', " ) ");
    let mut parser = Parser { tokens: source.split_whitespace().collect(), names: Vec::new() };
    let script = parser.parse(m.scope()?)?.root();
    let actors = Array::<Option<Value>>::new(m, size as usize, Nil)?.root();
    for who in 0..size as usize {
        let s = m.scope()?;
        actors.get(s).set(who, evaluate(s, script.get(s), None)?);
    }
    for _ in 0..3 * size {
        let s = m.scope()?;
        let who = random.below(size);
        let actor = actors.get(s).get(who).expect("every actor has started");
        let (reply, next) = as_pair(apply(s, actor, Value::int_in(s, random.draw() % 10_000)?)?);
        sum.fold(as_int(reply));
        actors.get(s).set(who, next);
    }
    Ok(sum)
}
