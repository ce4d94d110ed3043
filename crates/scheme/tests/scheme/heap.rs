//! What a program keeps alive, and the `(gclab)` library.

use gclab::collectors;
use gclab_scheme::Settings;

use crate::support::*;

#[track_caller]
fn prints_on_every_collector(text: &str, expected: &str) {
    for &collector in collectors::ALL {
        let heap = small_heap(2).collector(collector).verify(true);
        assert_eq!(output_on(heap, text), expected, "{}", collector.name);
    }
}

#[test]
fn frames_closures_and_continuations_keep_only_what_they_will_use() {
    let text = "
        (define box #f)
        (define (watched) (let ((object (list 1))) (set! box (make-weak-box object)) object))
        (define (report) (collect) (write (weak-box-value box 'gone)))
        (define (used-later object) (report) (car object))
        (define (used-before object) (car object) (report) 0)
        (define (closure object other) (car object) (lambda () other))
        (define (continuation object) (car object) (list (call/cc values)))
        (for-each (lambda (use) (use (watched))) (list used-later used-before))
        (for-each (lambda (keep) (let ((kept (keep (watched)))) (report) (set! box kept)))
                  (list (lambda (object) (closure object (list 2))) continuation))";
    prints_on_every_collector(text, "(1)gonegonegone");
}

#[test]
fn a_long_stream_is_consumed_in_a_small_heap() {
    let text = "
        (define (from n) (delay (cons n (from (+ n 1)))))
        (define (drop stream n) (delay-force (if (= n 0) stream (drop (cdr (force stream)) (- n 1)))))
        (write (car (force (drop (from 0) 100000))))";
    prints_on_every_collector(text, "100000");
}

#[test]
fn the_symbol_table_forgets_symbols_that_nothing_uses() {
    let text = "
        (define kept (string->symbol \"kept\"))
        (do ((n 0 (+ n 1))) ((= n 100000)) (string->symbol (number->string n)))
        (write (eq? kept (string->symbol \"kept\")))";
    prints_on_every_collector(text, "#t");
}

#[test]
fn an_ephemeron_keeps_its_value_for_as_long_as_its_key_lives() {
    let text = "
        (define key (list 'key))
        (define entry (make-ephemeron key (list key)))
        (define (report) (collect) (write (list (ephemeron-broken? entry) (ephemeron-key entry) (ephemeron-value entry))))
        (report) (set! key #f) (report)";
    prints_on_every_collector(text, "(#f (key) ((key)))(#t #f #f)");
}

#[test]
fn a_program_can_read_and_reset_the_figures() {
    let text = "
        (define (report) (write (cdr (assq 'collections (gc-statistics)))))
        (collect) (collect-young) (report) (reset-performance-information) (report)";
    prints_on_every_collector(text, "20");
}

#[test]
fn the_stack_the_globals_and_the_constants_are_timed_apart() {
    let heap = small_heap(2).build().unwrap();
    let program = compile("(define global (list \"constant\")) (collect)").unwrap();
    run_on(&heap, &program, b"", Settings::default()).unwrap();
    let dump = heap.snapshot().to_string();
    for kind in ["Value Stack Roots", "Global Variable Roots", "Constant Roots"] {
        assert!(dump.contains(kind), "{dump}");
    }
}

#[test]
fn a_loop_that_does_not_allocate_lets_other_threads_collect() {
    let scratch = tempfile::tempdir().unwrap();
    let [started, stop] = ["started", "stop"].map(|name| scratch.path().join(name));
    let arguments = &[&started, &stop].map(|it| it.display().to_string());
    let text = "(define-values (name started stop) (apply values (command-line)))
                (close-port (open-output-file started))
                (let wait () (unless (file-exists? stop) (wait)))";
    let (heap, program) = (small_heap(2).build().unwrap(), compile(text).unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            run_on(&heap, &program, b"", Settings { arguments, ..Settings::default() }).unwrap()
        });
        while !started.exists() {
            std::thread::yield_now();
        }
        (0..20).for_each(|_| heap.collect().unwrap());
        std::fs::write(&stop, "").unwrap();
    });
    assert_eq!(heap.snapshot().collections, 20);
}

#[test]
fn files_that_a_program_loses_are_closed() {
    let scratch = tempfile::NamedTempFile::new().unwrap();
    let arguments = &[scratch.path().display().to_string()];
    let text =
        "(do ((n 0 (+ n 1))) ((= n 3000) (write n)) (open-input-file (cadr (command-line))))";
    let heap = small_heap(8).build().unwrap();
    let ended =
        run_on(&heap, &compile(text).unwrap(), b"", Settings { arguments, ..Settings::default() });
    assert_eq!(ended.unwrap().1, "3000");
    assert!(heap.snapshot().collections >= 3000 / 1024);
}
