//! terms on `Rc`.

use std::rc::Rc;

use crate::workload::{Checksum, Finished, Job, Random};

const KEPT: usize = 500;
/// The atoms have the definition's numbers, which go into the checksum.
const VARIABLE: u32 = 2;
const ZERO: u32 = 3;
const ONE: u32 = 4;

enum Term {
    Sum(Rc<Term>, Rc<Term>),
    Product(Rc<Term>, Rc<Term>),
    Atom(u32),
}

fn random_term(depth: u32, random: &mut Random) -> Rc<Term> {
    let op = random.draw() % 8;
    if depth == 0 || op == 0 {
        return Rc::new(Term::Atom(VARIABLE + random.draw() % 4));
    }
    let (left, right) = (random_term(depth - 1, random), random_term(depth - 1, random));
    Rc::new(if op.is_multiple_of(2) { Term::Sum(left, right) } else { Term::Product(left, right) })
}

fn derive(term: &Term) -> Rc<Term> {
    Rc::new(match term {
        Term::Atom(atom) => Term::Atom(if *atom == VARIABLE { ONE } else { ZERO }),
        Term::Sum(left, right) => Term::Sum(derive(left), derive(right)),
        Term::Product(left, right) => {
            let (d_left, d_right) = (derive(left), derive(right));
            let first = Rc::new(Term::Product(d_left, Rc::clone(right)));
            let second = Rc::new(Term::Product(Rc::clone(left), d_right));
            Term::Sum(first, second)
        }
    })
}

fn spine(term: &Term) -> u32 {
    match term {
        Term::Sum(_, right) => 1 + spine(right),
        Term::Product(_, right) => 2 + spine(right),
        Term::Atom(atom) => 1 + atom,
    }
}

pub fn run(Job { size, mut random, .. }: Job) -> Finished {
    let mut sum = Checksum::default();
    let mut kept = vec![None; KEPT];
    for step in 0..size {
        let second = derive(&derive(&random_term(6, &mut random)));
        sum.fold(spine(&second));
        if step % 50 == 0 {
            kept[random.below(KEPT)] = Some(second);
        }
    }
    Finished::new(sum, kept)
}
