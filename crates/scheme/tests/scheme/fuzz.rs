//! Random text for the reader, and random programs for the compiler.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use gclab_scheme::Settings;

use crate::support::*;

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

#[test]
fn any_bytes_are_refused_or_read_as_data_that_survives_writing() {
    let pieces = "( ( ( ) ) ) #( #u8( . ' ` , ,@ \" | \\ # #; #| |# #0= #0# #1= #1# #\\ #\\x #t #e #x #i #!fold-case ; x 41; 1 0 9 - + / e i @ +inf.0 +nan.0 a Z λ \u{feff}";
    let pieces: Vec<_> = pieces
        .split(' ')
        .chain([" ", " ", " ", "\n", "\r"])
        .map(|it| it.as_bytes().to_vec())
        .collect();
    let piece = prop_oneof![20 => select(pieces), 1 => any::<u8>().prop_map(|byte| vec![byte])];
    let text = "
        (let next ()
          (let ((datum (guard (error ((read-error? error) 'refused)) (read))) (port (open-output-string)))
            (unless (eof-object? datum)
              (write datum port)
              (unless (equal? datum (read (open-input-string (get-output-string port))))
                (display (get-output-string port)))
              (next))))";
    let (heap, program) = (small_heap(4).build().unwrap(), compile(text).unwrap());
    let result = runner(5000).run(&prop::collection::vec(piece, 0..40), |pieces| {
        let ended = run_on(&heap, &program, &pieces.concat(), Settings::default());
        prop_assert_eq!(ended.map_err(|it| it.to_string()), Ok((0, String::new())));
        Ok(())
    });
    result.unwrap();
}

/// An integer expression over `a`, `b` and `c`, in which every order of evaluation is fixed.
fn expression() -> impl Strategy<Value = String> {
    // Each `$` stands for an expression, and each `~` for a variable.
    const FORMS: &[&str] = &[
        "(let* ((x $) (y $)) (modulo (+ x (* 3 y)) 1009))",
        "(let* ((x $) (y $)) (if (or (< x y) (not (odd? x))) $ y))",
        "(let ((~ $)) $)",
        "(begin (set! ~ $) $)",
        "(let ((f (lambda (~) $))) (let ((x (f $))) (- (f ~) x)))",
        "(let ((f (lambda (~ . rest) $))) (f $ 1 2))",
        "(let loop ((n 2) (a b) (b a)) (if (= n 0) $ (let ((x $)) (loop (- n 1) x a))))",
        "(let loop ((n 2) (~ ~)) (if (= n 0) $ (+ 1 (loop (- n 1) $))))",
        "(letrec ((f (lambda (n ~) (if (= n 0) $ (g ~ (- n 1))))) (g (lambda (~ n) (f n $)))) (f 2 ~))",
        "(let ((x $)) (apply + (map (lambda (~) $) (list x 2))))",
        "(let ((x $)) (car (map (lambda (f) (f x)) (list (lambda (~) $)))))",
        "(let ((x $)) (call-with-values (lambda () (values x ~)) (lambda (c a) $)))",
        "(call/cc (lambda (k) (if (even? $) (+ 1 (k $)) $)))",
    ];
    let name = || select(vec!["a", "b", "c"]);
    prop_oneof![3 => name().prop_map(String::from), 1 => (0..9u8).prop_map(|n| n.to_string())]
        .prop_recursive(5, 40, 3, move |inner| {
            (select(FORMS), prop::collection::vec(inner, 3), prop::collection::vec(name(), 4))
                .prop_map(|(form, parts, names)| {
                    let named = names
                        .iter()
                        .fold(form.to_owned(), |text, name| text.replacen('~', name, 1));
                    parts.iter().fold(named, |text, part| text.replacen('$', part, 1))
                })
        })
}

#[test]
fn a_random_program_gives_what_a_plain_interpreter_gives() {
    let result = runner(40).run(&prop::collection::vec(expression(), 25), |expressions| {
        // A program that can capture a continuation is compiled differently, so half have no way to.
        for captures in [true, false] {
            let chosen = expressions.iter().filter(|it| captures || !it.contains("call/cc"));
            let checks: String = chosen
                .map(|it| format!("(agree (let ((a 1) (b 2) (c 3)) {it}) '{it})\n"))
                .collect();
            let extra = if captures { "call/cc" } else { "#f" };
            let text =
                format!("(define capture {extra}) {} {checks}", include_str!("interpreter.scm"));
            prop_assert_eq!(output_on(small_heap(1).stress(97), &text), "");
        }
        Ok(())
    });
    result.unwrap();
}
