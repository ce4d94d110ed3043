//! Takes second derivatives of random expressions. Nearly all of them die at once.

use gclab::{Array, ByteSize, Gc, Mutator, Nil, OutOfMemory, Scope};

use super::Made;
use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "terms",
    summary: "symbolic derivatives, which die at once",
    size_means: "expressions to derive",
    sizes: 1..=1_000_000_000,
    default_size: 100_000,
    small_size: 100,
    benchmark_heap: ByteSize::mib(128),
    program: Body::Plain(run),
};

gclab::record! { struct Term { op: u32, left: Option<Term>, right: Option<Term> } }

fn random_term<'s>(s: &'s Scope, depth: u32, random: &mut Random) -> Made<'s, Term> {
    let op = random.draw() % 8;
    if depth == 0 || op == 0 {
        return Term::new_in(s, 2 + random.draw() % 4, Nil, Nil);
    }
    Term::new_in(s, op % 2, random_term(s, depth - 1, random)?, random_term(s, depth - 1, random)?)
}

/// Operation 0 is a sum and 1 a product. The leaves 2, 3 and 4 are the variable, zero and one.
fn derive<'s>(s: &'s Scope, term: Gc<'s, Term>) -> Made<'s, Term> {
    let (Some(u), Some(v)) = (term.left(), term.right()) else {
        return Term::new_in(s, if term.op() == 2 { 4 } else { 3 }, Nil, Nil);
    };
    let (du, dv) = (derive(s, u)?, derive(s, v)?);
    match term.op() {
        0 => Term::new_in(s, 0, du, dv),
        _ => Term::new_in(s, 0, Term::new_in(s, 1, du, v)?, Term::new_in(s, 1, u, dv)?),
    }
}

fn spine(term: Gc<Term>) -> u32 {
    std::iter::successors(Some(term), |t| t.right()).map(|t| 1 + t.op()).sum()
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let kept = Array::<Option<Term>>::new(m, 500, Nil)?.root();
    for step in 0..size {
        let s = m.scope()?;
        let second = derive(s, derive(s, random_term(s, 6, &mut random)?)?)?;
        sum.fold(spine(second));
        if step % 50 == 0 {
            kept.get(s).set(random.below(500), second);
        }
    }
    Ok(sum)
}
