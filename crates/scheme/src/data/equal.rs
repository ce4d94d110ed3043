//! `eqv?` and `equal?`.
//!
//! `equal?` ends on cycles as in Adams and Dybvig's *Efficient nondestructive equality checking for
//! trees and graphs*. It alternates between a plain comparison and one that records, in a union-find
//! structure, which objects it has taken to be equal, and so does not compare them again.

use gclab::{Address, Value};
use rustc_hash::FxHashMap;

use super::{
    Bignum, Bytevector, Flonum, FlonumFields, Long, LongFields, Pair, PairFields, Ratio,
    RatioFields, Text, Vector,
};

/// How many pairs and vectors are compared plainly at a stretch, and how many are then recorded.
const PLAIN_STEPS: i32 = 1000;
const RECORDED_STEPS: i32 = 20;
/// Parts below this depth wait in a list, so the native stack stays short.
const MAX_DEPTH: u32 = 100;

#[inline]
pub(crate) fn eqv(a: Value, b: Value) -> bool {
    a == b || a.address().is_some() && b.address().is_some() && same_number(a, b)
}

fn same_number(a: Value, b: Value) -> bool {
    if let Some(a) = a.cast::<Flonum>() {
        b.cast::<Flonum>().is_some_and(|b| {
            a.value().to_bits() == b.value().to_bits() || a.value().is_nan() && b.value().is_nan()
        })
    } else if let Some(a) = a.cast::<Long>() {
        b.cast::<Long>().is_some_and(|b| a.value() == b.value())
    } else if let Some(a) = a.cast::<Bignum>() {
        b.cast::<Bignum>().is_some_and(|b| a.iter().eq(b.iter()))
    } else if let Some(a) = a.cast::<Ratio>() {
        b.cast::<Ratio>().is_some_and(|b| {
            eqv(a.numerator(), b.numerator()) && eqv(a.denominator(), b.denominator())
        })
    } else {
        false
    }
}

/// Compares two values that are not both pairs or both vectors.
#[inline]
fn equal_atoms(a: Value, b: Value) -> bool {
    if let (Some(a), Some(b)) = (Text::of(a), Text::of(b)) {
        a.len() == b.len() && a.compare(b).is_eq()
    } else if let (Some(a), Some(b)) = (a.cast::<Bytevector>(), b.cast::<Bytevector>()) {
        a.iter().eq(b.iter())
    } else {
        eqv(a, b)
    }
}

pub(crate) fn equal<'m>(a: Value<'m>, b: Value<'m>) -> bool {
    if a.cast::<Pair>().is_none() && a.cast::<Vector>().is_none() {
        return equal_atoms(a, b);
    }
    let mut comparison =
        Comparison { fuel: PLAIN_STEPS, parents: FxHashMap::default(), deferred: Vec::new() };
    let mut next = Some((a, b));
    while let Some((a, b)) = next {
        if !comparison.equal(a, b, 0) {
            return false;
        }
        next = comparison.deferred.pop();
    }
    true
}

struct Comparison<'m> {
    /// The plain steps that are left; once it is negative, the recorded steps that have been taken.
    fuel: i32,
    parents: FxHashMap<Option<Address>, Option<Address>>,
    deferred: Vec<(Value<'m>, Value<'m>)>,
}

impl<'m> Comparison<'m> {
    fn equal(&mut self, mut a: Value<'m>, mut b: Value<'m>, depth: u32) -> bool {
        if depth == MAX_DEPTH {
            self.deferred.push((a, b));
            return true;
        }
        while a != b {
            let (Some(first), Some(second)) = (a.cast::<Pair>(), b.cast::<Pair>()) else {
                return a.address().is_some()
                    && b.address().is_some()
                    && self.equal_others(a, b, depth);
            };
            if self.is_settled(a, b) {
                break;
            }
            if first.car() != second.car() && !self.equal(first.car(), second.car(), depth + 1) {
                return false;
            }
            (a, b) = (first.cdr(), second.cdr());
        }
        true
    }

    fn equal_others(&mut self, a: Value<'m>, b: Value<'m>, depth: u32) -> bool {
        if let (Some(first), Some(second)) = (a.cast::<Vector>(), b.cast::<Vector>()) {
            let mut both = first.iter().zip(second.iter());
            first.len() == second.len()
                && (self.is_settled(a, b)
                    || both.all(|(a, b)| a == b || self.equal(a, b, depth + 1)))
        } else {
            equal_atoms(a, b)
        }
    }

    /// Whether the two have already been taken to be equal.
    #[inline]
    fn is_settled(&mut self, a: Value, b: Value) -> bool {
        self.fuel -= 1;
        self.fuel < 0 && self.unite(a.address(), b.address())
    }

    #[cold]
    fn unite(&mut self, a: Option<Address>, b: Option<Address>) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        if a == b {
            self.fuel = 0;
            return true;
        }
        self.parents.insert(a, b);
        if self.fuel <= -RECORDED_STEPS {
            // The length varies, so that it cannot keep step with a cycle.
            self.fuel = PLAIN_STEPS / 2 + (self.parents.len() * 7919 % 997) as i32;
        }
        false
    }

    fn root(&mut self, mut object: Option<Address>) -> Option<Address> {
        while let Some(&parent) = self.parents.get(&object) {
            let Some(&grandparent) = self.parents.get(&parent) else { return parent };
            self.parents.insert(object, grandparent);
            object = grandparent;
        }
        object
    }
}
