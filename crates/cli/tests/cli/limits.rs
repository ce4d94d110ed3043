//! The default heap, the Scheme's stack and its files under the limits of a process.

use std::fs;
use std::process::Command;

use crate::support::{Finished, Scratch, finish};

/// Runs a recursion 9 million deep, whose innermost call evaluates `bottom`, under a `ulimit`.
fn recurse(limit: &str, bottom: &str) -> Finished {
    let body = format!("(if (= n 0) {bottom} (+ 1 (deep (- n 1))))");
    run_under(limit, "immix", &format!("(define (deep n) {body}) (display (deep 9000000))"))
}

/// `options` start with a collector's name.
fn run_under(limit: &str, options: &str, program: &str) -> Finished {
    let scratch = Scratch::new();
    fs::write(scratch.path("deep.scm"), program).unwrap();
    let script =
        format!(r#"ulimit {limit} && exec "$0" run "$1" --workers 2 --collector {options}"#);
    let mut shell = Command::new("sh");
    finish(shell.args(["-c", &script, env!("CARGO_BIN_EXE_gclab")]).arg(scratch.path("deep.scm")))
}

#[test]
fn the_default_heap_leaves_room_for_a_deep_recursion() {
    for limit in ["-v 4550000", "-v 1200000", "-d 1200000"] {
        assert_eq!(recurse(limit, "0").exits(0).stdout, "9000000", "under ulimit {limit}");
    }
}

#[test]
fn a_stack_full_of_references_leaves_the_collector_room_to_scan_it() {
    let program = "(import (scheme base) (scheme write) (gclab))
        (define (deep n pair)
          (if (= n 0) (begin (collect) 0) (+ (deep (- n 1) (cons 1 n)) (car pair))))
        (display (deep 9000000 '(1)))";
    assert_eq!(run_under("-d 600000", "immix", program).exits(0).stdout, "9000000");
    run_under("-v 300000", "concurrent", program).exits(1).says("no memory left");
}

#[test]
fn a_stack_that_the_process_has_no_room_for_is_an_error() {
    recurse("-v 500000", "(deep -1)").exits(1).says("no memory left for a deeper stack");
}

#[test]
fn a_continuation_that_the_process_has_no_room_for_is_an_error() {
    recurse("-v 700000", "(call/cc (lambda (k) 0))")
        .exits(1)
        .says("no memory left for a continuation");
}

#[test]
fn a_limit_that_barely_holds_the_compilers_stack_is_an_error() {
    for kib in (264_000..300_000).step_by(2000) {
        recurse(&format!("-v {kib}"), "0").exits(1).says("no memory left");
    }
}

#[test]
fn lost_files_are_closed_when_descriptors_run_out() {
    let program = "(do ((i 0 (+ i 1))) ((= i 3000)) (open-input-file (car (command-line))))";
    for collector in ["immix", "concurrent"] {
        run_under("-n 128", collector, program).exits(0);
    }
    let held = "(let hold () (cons (open-input-file (car (command-line))) (hold)))";
    run_under("-n 128", "immix", held).exits(1).says("Too many open files");
}

#[test]
fn files_that_are_held_cause_no_collection() {
    let program = "(define path (car (command-line)))
        (define held (map open-input-file (make-list 125 path)))
        (do ((i 0 (+ i 1))) ((= i 200)) (close-port (open-input-file path)))
        (display (length held))";
    run_under("-n 256", "immix --stats", program).exits(0).says("Total GC count: 0");
}
