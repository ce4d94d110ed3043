;;; Term rewriting: normalises arithmetic on Peano numerals and lists by matching rules.

(import (scheme base) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

;; In a rule, a symbol is a variable and a list is an operator with its arguments.
(define rules
  '(((plus (zero) y) y)
    ((plus (next x) y) (next (plus x y)))
    ((times (zero) y) (zero))
    ((times (next x) y) (plus y (times x y)))
    ((at-most (zero) y) (true))
    ((at-most (next x) (zero)) (false))
    ((at-most (next x) (next y)) (at-most x y))
    ((join (empty) ys) ys)
    ((join (link x xs) ys) (link x (join xs ys)))
    ((flip (empty)) (empty))
    ((flip (link x xs)) (join (flip xs) (link x (empty))))
    ((insert x (empty)) (link x (empty)))
    ((insert x (link y ys)) (place (at-most x y) x y ys))
    ((place (true) x y ys) (link x (link y ys)))
    ((place (false) x y ys) (link y (insert x ys)))
    ((order (empty)) (empty))
    ((order (link x xs)) (insert x (order xs)))
    ((horner (empty)) (zero))
    ((horner (link x xs)) (plus x (horner xs)))))

(define rules-by-operator
  (let loop ((rules (reverse rules)) (table '()))
    (if (null? rules)
        table
        (let* ((operator (caar (car rules))) (entry (assq operator table)))
          (when entry (set-cdr! entry (cons (car rules) (cdr entry))))
          (loop (cdr rules) (if entry table (cons (list operator (car rules)) table)))))))

(define (match pattern term bindings)
  (cond ((symbol? pattern) (cons (cons pattern term) bindings))
        ((eq? (car pattern) (car term)) (match-all (cdr pattern) (cdr term) bindings))
        (else #f)))

(define (match-all patterns terms bindings)
  (if (null? patterns)
      bindings
      (let ((bindings (match (car patterns) (car terms) bindings)))
        (and bindings (match-all (cdr patterns) (cdr terms) bindings)))))

(define steps 0)

;; Rewrites a term whose arguments are in normal form.
(define (reduce term)
  (let try ((rules (cond ((assq (car term) rules-by-operator) => cdr) (else '()))))
    (cond ((null? rules) term)
          ((match-all (first-patterns rules) (cdr term) '())
           => (lambda (bindings)
                (set! steps (+ steps 1))
                (instantiate (cadr (car rules)) bindings)))
          (else (try (cdr rules))))))

(define (first-patterns rules) (cdr (caar rules)))

(define (instantiate template bindings)
  (if (symbol? template)
      (cdr (assq template bindings))
      (reduce (cons (car template)
                    (map (lambda (part) (instantiate part bindings)) (cdr template))))))

(define (numeral n) (if (= n 0) '(zero) (list 'next (numeral (- n 1)))))
(define (value term) (if (eq? (car term) 'zero) 0 (+ 1 (value (cadr term)))))

(define (random-list n)
  (if (= n 0)
      '(empty)
      (let* ((a (random 8)) (b (random 8)))
        (list 'link (list 'times (numeral a) (numeral b)) (random-list (- n 1))))))

(do ((round 0 (+ round 1))
     (total 0 (+ total (value (instantiate `(horner (flip (order ,(random-list 120)))) '())))))
    ((= round rounds)
     (write (list 'total total 'steps steps))
     (newline)))
