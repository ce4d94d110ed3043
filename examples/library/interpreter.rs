//! A small interpreter whose closures and environments are on the heap. A recursive function's
//! closure and environment refer to each other, so each `letrec` leaves a cycle to collect.
//!
//! One evaluation can allocate without bound, so it is no scope, and holds its values in roots.

use std::error::Error;

use gclab::{Any, ByteSize, Heap, Int, Mutator, Nil, OutOfMemory, Root, Value};

use self::Expression::*;

/// A variable is the number of bindings that lie between its use and its own.
enum Expression {
    Number(i32),
    Variable(usize),
    Add(Code, Code),
    IfZero(Code, Code, Code),
    /// Binds one of the program's functions, which sees its argument and then itself.
    Letrec(u32, Code),
    Call(Code, Code),
}

type Code = &'static Expression;

gclab::record! {
    struct Binding { value: Any, outer: Option<Binding> }
    struct Closure { function: u32, environment: Option<Binding> }
}

const FUNCTIONS: [Expression; 2] = [
    // sum(n) = if n == 0 then 0 else (letrec add_n in add_n(sum(n - 1)))
    IfZero(
        &Variable(0),
        &Number(0),
        &Letrec(1, &Call(&Variable(0), &Call(&Variable(2), &Add(&Variable(1), &Number(-1))))),
    ),
    // add_n(x) = x + n
    Add(&Variable(0), &Variable(2)),
];

const PROGRAM: Expression = Letrec(0, &Call(&Variable(0), &Number(100)));

type Environment = Root<Option<Binding>>;

fn bind(
    m: &mut Mutator,
    value: &Root<Any>,
    outer: &Environment,
) -> Result<Environment, OutOfMemory> {
    let binding = Binding::new(m, value, outer)?;
    Ok(binding.mutator().root(binding))
}

fn number(value: Value) -> Result<i32, &'static str> {
    value.as_int().ok_or("not a number")
}

fn evaluate(
    m: &mut Mutator,
    expression: &Expression,
    environment: &Environment,
) -> Result<Root<Any>, Box<dyn Error>> {
    let int = |m: &Mutator, int| Int::new(int).map(|int| m.root(int)).ok_or("too large");
    match *expression {
        Number(value) => Ok(int(m, value)?),
        Variable(depth) => {
            let mut bindings = std::iter::successors(environment.get(m), |it| it.outer());
            Ok(bindings.nth(depth).ok_or("unbound variable")?.value().root())
        }
        Add(left, right) => {
            let left = number(evaluate(m, left, environment)?.get(m))?;
            let right = number(evaluate(m, right, environment)?.get(m))?;
            Ok(int(m, left + right)?)
        }
        IfZero(test, zero, other) => {
            let test = number(evaluate(m, test, environment)?.get(m))?;
            evaluate(m, if test == 0 { zero } else { other }, environment)
        }
        Letrec(function, body) => {
            let unset = m.root(Nil);
            let inner = bind(m, &unset, environment)?;
            let closure = Closure::new(m, function, &inner)?;
            inner.get(closure.mutator()).expect("just bound").set_value(closure);
            evaluate(m, body, &inner)
        }
        Call(callee, argument) => {
            let callee = evaluate(m, callee, environment)?;
            let argument = evaluate(m, argument, environment)?;
            let closure = callee.get(m).cast::<Closure>().ok_or("not a function")?;
            let (function, outer) = (closure.function(), m.root(closure.environment()));
            let inner = bind(m, &argument, &outer)?;
            evaluate(m, &FUNCTIONS[function as usize], &inner)
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let heap = Heap::builder().fixed_size(ByteSize::mib(1)).build()?;
    let m = &mut heap.attach()?;
    let empty = m.root(Nil);
    for _ in 0..2000 {
        assert_eq!(evaluate(m, &PROGRAM, &empty)?.get(m).as_int(), Some(5050));
    }
    let figures = heap.snapshot();
    println!(
        "{} of cycles in a heap of {}: {} collections",
        figures.allocated, figures.limit, figures.collections
    );
    Ok(())
}
