//! Arithmetic on ratios that are in their lowest terms, as in Knuth's *Seminumerical Algorithms*.
//!
//! The library's `RBig` does the same, but can only be made by reducing its parts, which takes
//! quadratic time. Every operand comes from the heap, so that would cost more than the operation.

use dashu_base::Gcd;
use dashu_ratio::Relaxed;

pub(super) fn add(x: Relaxed, y: Relaxed) -> Relaxed {
    let ((a, b), (c, d)) = (x.into_parts(), y.into_parts());
    let common = (&b).gcd(&d);
    let b = b / &common;
    let sum = a * (&d / &common) + c * &b;
    let common = common.gcd(&sum);
    Relaxed::from_parts(sum / &common, b * (d / common))
}

pub(super) fn subtract(x: Relaxed, y: Relaxed) -> Relaxed {
    add(x, -y)
}

pub(super) fn multiply(x: Relaxed, y: Relaxed) -> Relaxed {
    let ((a, b), (c, d)) = (x.into_parts(), y.into_parts());
    let (first, second) = ((&a).gcd(&d), (&c).gcd(&b));
    Relaxed::from_parts((a / &first) * (c / &second), (b / second) * (d / first))
}
