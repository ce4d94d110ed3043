//! terms on `gc-arena`. A step derives one expression twice.

use gc_arena::{Collect, Gc, Mutation, Rootable};

use super::heap::{Heap, gc_bytes};
use crate::workload::{Checksum, Finished, Job, Random};

const KEPT: usize = 500;
/// The atoms have the definition's numbers, which go into the checksum.
const VARIABLE: u32 = 2;
const ZERO: u32 = 3;
const ONE: u32 = 4;

#[derive(Collect)]
#[collect(no_drop)]
enum Term<'gc> {
    Sum(Gc<'gc, Term<'gc>>, Gc<'gc, Term<'gc>>),
    Product(Gc<'gc, Term<'gc>>, Gc<'gc, Term<'gc>>),
    Atom(u32),
}

type Kept<'gc> = Vec<Option<Gc<'gc, Term<'gc>>>>;

fn random_term<'gc>(mc: &Mutation<'gc>, depth: u32, random: &mut Random) -> Gc<'gc, Term<'gc>> {
    let op = random.draw() % 8;
    if depth == 0 || op == 0 {
        return Gc::new(mc, Term::Atom(VARIABLE + random.draw() % 4));
    }
    let (left, right) = (random_term(mc, depth - 1, random), random_term(mc, depth - 1, random));
    let term =
        if op.is_multiple_of(2) { Term::Sum(left, right) } else { Term::Product(left, right) };
    Gc::new(mc, term)
}

fn derive<'gc>(mc: &Mutation<'gc>, term: Gc<'gc, Term<'gc>>) -> Gc<'gc, Term<'gc>> {
    let derivative = match *term {
        Term::Atom(atom) => Term::Atom(if atom == VARIABLE { ONE } else { ZERO }),
        Term::Sum(left, right) => Term::Sum(derive(mc, left), derive(mc, right)),
        Term::Product(left, right) => {
            let (d_left, d_right) = (derive(mc, left), derive(mc, right));
            let first = Gc::new(mc, Term::Product(d_left, right));
            let second = Gc::new(mc, Term::Product(left, d_right));
            Term::Sum(first, second)
        }
    };
    Gc::new(mc, derivative)
}

fn spine(term: &Term) -> u32 {
    match term {
        Term::Sum(_, right) => 1 + spine(right),
        Term::Product(_, right) => 2 + spine(right),
        Term::Atom(atom) => 1 + atom,
    }
}

pub fn run(Job { size, mut random, heap_bytes }: Job) -> Finished {
    let mut sum = Checksum::default();
    let capacity = heap_bytes / gc_bytes::<Term>();
    let mut heap = Heap::<Rootable![Kept<'_>]>::new(capacity, |_| vec![None; KEPT]);
    for step in 0..size {
        heap.step(|mc, kept| {
            let second = derive(mc, derive(mc, random_term(mc, 6, &mut random)));
            sum.fold(spine(&second));
            if step % 50 == 0 {
                kept[random.below(KEPT)] = Some(second);
            }
        });
    }
    heap.finish(sum)
}
