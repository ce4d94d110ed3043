;; 5.2 Import declarations
(import (except (scheme base) square)
        (rename (only (scheme base) square car) (car head))
        (prefix (scheme char) text:)
        (scheme read)
        (scheme write))
(include "harness.scm")

(check (list (square 3) (head '(1)) (text:char-upcase #\a)) => (9 1 #\A))
(check (char-upcase #\a) fails)

;; 5.3.1 Top-level definitions
(define again 1)
(define (read-again) again)
(define again 2)
(check (read-again) => 2)
(check defined-later fails)
(define defined-later (list 1))
(check (set! never-defined 1) fails)

;; A program's own definition of a standard name changes nothing in the library.
(define standard-reverse reverse)
(define (reverse items) (list 'mine (standard-reverse items)))
(define (list->vector items) 'mine)
(define (vector-length items) 0)
(check (reverse '(1 2)) => (mine (2 1)))
(check (vector-map - #(1 2)) => #(-1 -2))
(check `#(,(+ 1 1)) => #(2))
(check (cadr '(1 2)) => 2)
(set! cadr car)
(check (cadr '(1 2)) => 1)
(define (unless a b) (+ a b))
(check (list (unless 1 2) (map + '(1) '(2))) => (3 (3)))

;; 5.3.2 Internal definitions
(check (let ((x 5)) (define foo (lambda (y) (bar x y))) (define (bar a b) (+ (* a b) a)) (foo (+ x 3))) => 45)
(check (let () (define (get) later) (define early (list get)) (define later 7) ((car early))) => 7)
(check (let ((n 3)) (define (a k) (if (= k 0) n (+ 1 (b k)))) (define (b k) (+ 1 (a (- k 1)))) (map a '(0 2))) => (3 7))
(check (let () (begin (define a 1) (define b 2)) (set! a 3) (define c (+ a b)) c) => 5)

;; 5.3.3 Multiple-value definitions
(define-values (quotient-of remainder-of) (floor/ 17 5))
(check (list quotient-of remainder-of) => (3 2))
(check (let () (define-values () (values)) (define-values (a . b) (values 1 2)) (define-values c (values 3)) (list a b c)) => (1 (2) (3)))

;; 5.4 Syntax definitions
(check (let ((x 1) (y 2))
         (define-syntax swap! (syntax-rules () ((_ a b) (let ((x a)) (set! a b) (set! b x)))))
         (swap! x y)
         (list x y))
       => (2 1))
(define-syntax counter
  (syntax-rules () ((_ name) (begin (define (name) (step) count) (define (step) (set! count (+ count 1))) (define count 0)))))
(counter one)
(counter two)
(check (begin (one) (one) (two) (list (one) (two))) => (3 2))
(check (let () (define-syntax m (syntax-rules () ((_) (later)))) (define (use) (m)) (define (later) 42) (use)) => 42)

;; 5.5 Record-type definitions
(define-record-type <pare> (kons y x) pare? (x kar set-kar!) (y kdr) (z kzr set-kzr!))
(define-record-type other (make-other) other?)
(check (map pare? (list (kons 1 2) (cons 1 2) (vector 1 2 3 4) (make-other))) => (#t #f #f #f))
(check (let ((k (kons 1 2))) (set-kar! k 3) (set-kzr! k 4) (list (kar k) (kdr k) (kzr k) (vector? k))) => (3 1 4 #f))
(check (kar (make-other)) fails)
(check (written (kons 1 "2")) => "#<pare x: \"2\" y: 1 z: #f>")
(define (new-type) (define-record-type t (make v) is? (v get set)) (list make is? get set))
(check (let* ((a (new-type)) (b (new-type)) (it ((car a) 1)))
         ((list-ref a 3) it 5)
         (list ((list-ref a 1) it) ((list-ref b 1) it) ((list-ref a 2) it)))
       => (#t #f 5))
