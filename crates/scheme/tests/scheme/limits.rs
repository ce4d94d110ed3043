//! What is very deep, very long or endless.

use std::assert_matches;

use gclab::Heap;
use gclab_scheme::Error;

use crate::support::*;

#[test]
fn recursion_a_million_deep_works_and_can_be_captured() {
    let text = "(define (deep n) (if (= n 0) (call/cc (lambda (k) '())) (cons n (deep (- n 1)))))
                (write (apply + (map (lambda (n) 1) (deep 1000000))))";
    assert_eq!(output(text), "1000000");
}

#[test]
fn endless_recursion_ends_in_an_error() {
    let message = failure("(define (f a b c d e) (+ (f a b c d e) a b c d e)) (f 1 2 3 4 5)");
    assert!(message.starts_with("recursion is too deep") && message.contains("in f"), "{message}");
}

#[test]
fn endless_allocation_ends_in_an_error() {
    let error = try_on(small_heap(2), "(define (grow all) (grow (cons 1 all))) (grow '())", "")
        .unwrap_err();
    assert_matches!(&error, Error::OutOfMemory(at) if at.procedure.as_deref() == Some("grow"));
}

#[test]
fn every_tail_position_runs_in_constant_space() {
    // Capturing moves the stack to the heap, where frames that had piled up would not fit.
    let tails = [
        "X",
        "(cond (#f) (1 => (lambda (_) X)))",
        "(case 1 ((1) X))",
        "(and 1 (or #f X))",
        "(when 1 (unless #f X))",
        "(let* ((a 1)) (letrec ((b 2)) X))",
        "(let-values (((a) 1)) X)",
        "(do () (#t X))",
        "(apply (lambda () X) '())",
        "(call/cc (lambda (k) X))",
        "(call-with-values list (lambda all X))",
    ];
    for tail in tails {
        let call = tail.replace('X', "((car next) (- n 1))");
        let text = format!(
            "(define (f n) (if (= n 0) (call/cc (lambda (k) (display 'end))) {call})) (define next (list f)) (f 200000)"
        );
        assert_eq!(output_on(small_heap(1), &text), "end", "{tail}");
    }
}

#[test]
fn deep_and_long_data_is_read_compiled_compared_and_written() {
    let size = 100_000;
    let nested = |open: &str| open.repeat(size) + "a" + &")".repeat(size);
    for datum in [nested("("), nested("#("), nested("(a "), format!("({}a)", "a ".repeat(size))] {
        let text = format!("(define given (read)) (if (equal? given '{datum}) (write given))");
        assert!(try_on(Heap::builder(), &text, &datum).unwrap() == datum);
    }
}

#[test]
fn code_may_be_long_and_deep_up_to_a_stated_limit() {
    let nested =
        |open: &str, depth| format!("(write {}0{})", open.repeat(depth), ")".repeat(depth));
    assert_eq!(output(&nested("(+ 1 ", 9000)), "9000");
    assert_eq!(output(&nested("(let ((a 1)) ", 9000)), "0");
    assert!(
        failure(&nested("(+ 1 ", 100_000)).starts_with("expressions nest more than 10000 deep")
    );

    let chain: String =
        (1..=20_000).map(|n| format!("(define (f{n} x) (+ 1 (f{} x)))", n - 1)).collect();
    assert_eq!(output(&format!("(let () (define (f0 x) x) {chain} (write (f20000 0)))")), "20000");
    assert_eq!(
        output(&format!("(define n 0) {} (write n)", "(set! n (+ n 1))".repeat(50_000))),
        "50000"
    );
    assert!(
        failure(&format!("(list {})", "1 ".repeat(70_000))).starts_with("a procedure has room for")
    );
}

#[test]
fn a_macro_that_recurses_over_its_operands_does_not_copy_them_at_each_step() {
    // Copies would be more than the limit on an expansion's size.
    let operands: String = (1..=5000).map(|n| format!("{n} ")).collect();
    let text = format!(
        "(define-syntax backwards
           (syntax-rules ()
             ((_ () done ...) (car '(done ...)))
             ((_ (first rest ...) done ...) (backwards (rest ...) first done ...))))
         (write (backwards ({operands})))"
    );
    assert_eq!(output(&text), "5000");
}

#[test]
fn an_endless_or_circular_expansion_is_refused() {
    for text in [
        "(define-syntax m (syntax-rules () ((_) (m)))) (m)",
        "(define-syntax m (syntax-rules () ((_) (list (m))))) (m)",
        "#0=(list #0#)",
        "#0=(list . #0#)",
        "`#0=(a . #0#)",
        "(define-syntax m (syntax-rules () ((_) #0=(a . #0#)))) (m)",
    ] {
        assert!(compile(text).is_err(), "{text}");
    }
}
