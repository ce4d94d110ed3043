//! What a faulty program is told.

use crate::support::*;

#[test]
fn an_error_gives_the_place_the_line_and_the_procedure() {
    let text = "\u{feff}(define (second items)\r\n\t(list 'λ (car (cdr items))))\r\n(second '(1))";
    let expected = "car: expected a pair, but got ()\n  at test.scm:2:11, in second\n  \
                    2 | \t(list 'λ (car (cdr items))))\n    | \t         ^";
    assert_eq!(failure(text), expected);
}

/// In each program, `@` marks where the error should point.
#[track_caller]
fn blames(cases: &[(&str, &str)]) {
    for (marked, message) in cases {
        let (reported, column) = (failure(&marked.replace('@', "")), marked.find('@').unwrap() + 1);
        let start = format!("{message}\n  at test.scm:1:{column}");
        assert!(
            reported.strip_prefix(&start).is_some_and(|it| it.starts_with([',', '\n'])),
            "{marked}\n{reported}"
        );
    }
}

#[test]
fn a_failure_at_run_time_points_into_the_program() {
    blames(&[
        ("(display @missing)", "unbound variable: missing"),
        (
            "(import (scheme base)) (@display 1)",
            "unbound variable: display; import it from (scheme write)",
        ),
        ("@(5 1)", "cannot call what is not a procedure: 5"),
        ("(define (f a) a) (define (g) @(f 1 2)) (g)", "f takes 1 argument, but was given 2"),
        ("@(car)", "car takes 1 argument, but was given 0"),
        ("(define (f) @(error \"bad:\" \"text\" 'a)) (f)", "bad: \"text\" a"),
        ("(guard (e (#f)) @(raise 'boom))", "nothing handled the exception boom"),
        (
            "(guard (e (#f)) @(vector-ref #(1 2) 2))",
            "vector-ref: expected an integer from 0 to 1, but got 2",
        ),
        ("(define (f) @(map + '(1) '(2) '(a))) (f)", "+: expected a number, but got a"),
        ("@(for-each car 5)", "for-each: expected a list, but it ends in 5"),
        (
            "(define-record-type <p> (p x) p? (x px)) @(px 1)",
            "expected a record of type p, but got 1",
        ),
        (
            "(define-syntax m (syntax-rules () ((_ x) @(cdr x)))) (m 1)",
            "cdr: expected a pair, but got 1",
        ),
        ("@(load \"other.scm\")", "load is not supported"),
        ("@(sqrt -1)", "sqrt: complex numbers are not supported, and the result is one for -1"),
    ]);
}

#[test]
fn a_fault_in_the_text_is_found_before_anything_runs() {
    blames(&[
        ("(exit 0) @(list 1 (+ 2 3)", "this parenthesis is never closed"),
        ("(exit 0)@)", "this parenthesis closes nothing"),
        ("(exit 0) \"a@\\q\"", "there is no escape \\q"),
        ("(exit 0) @(if)", "bad syntax; expected (if test consequent [alternative])"),
        ("(let (@(a)) a)", "expected (variable expression), but got (a)"),
        ("(lambda (a @a) a)", "a is bound twice"),
        ("@(do)", "bad syntax; no rule of do matches this"),
        ("(list @when)", "when is syntax, and cannot be used as a value"),
        ("(list @(define a 1))", "a definition cannot be used as an expression"),
        ("(import (only (scheme base) @sin))", "(scheme base) has no sin"),
        ("'@1+2i", "complex numbers are not supported: 1+2i"),
        (
            "@(define-library (a))",
            "define-library is not supported; use include for a program in several files",
        ),
    ]);
    assert!(failure("(import (srfi 1))").starts_with("the library (srfi 1) is not supported"));
    assert!(failure("(include \"no-such-file\")").starts_with("cannot read this file"));
}

#[test]
fn a_large_or_circular_irritant_is_cut_short() {
    assert!(failure("(vector-length (make-list 100000 'a))").len() < 700);
    assert!(failure("(length '#0=(1 . #0#))").contains("but got #0=(1 . #0#)"));
}
