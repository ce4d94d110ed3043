;;; Symbolic algebra: differentiates expressions, and expands them to sparse polynomials.

(import (scheme base) (scheme cxr) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

(define prime 10007)
(define variables '(x y z))

(define (sum a b)
  (cond ((eqv? a 0) b) ((eqv? b 0) a) (else (list '+ a b))))

(define (product a b)
  (cond ((or (eqv? a 0) (eqv? b 0)) 0) ((eqv? a 1) b) ((eqv? b 1) a) (else (list '* a b))))

(define (derivative expression variable)
  (cond ((number? expression) 0)
        ((symbol? expression) (if (eq? expression variable) 1 0))
        (else
         (let ((a (cadr expression)) (b (caddr expression)))
           (case (car expression)
             ((+) (sum (derivative a variable) (derivative b variable)))
             ((*) (sum (product (derivative a variable) b) (product a (derivative b variable)))))))))

;; A polynomial is a list of (exponents . coefficient), by falling exponents.
(define (compare these those)
  (cond ((null? these) 'same)
        ((> (car these) (car those)) 'greater)
        ((< (car these) (car those)) 'less)
        (else (compare (cdr these) (cdr those)))))

(define (add p q)
  (cond ((null? p) q)
        ((null? q) p)
        (else
         (case (compare (caar p) (caar q))
           ((greater) (cons (car p) (add (cdr p) q)))
           ((less) (cons (car q) (add p (cdr q))))
           (else
            (let ((coefficient (modulo (+ (cdar p) (cdar q)) prime)) (rest (add (cdr p) (cdr q))))
              (if (zero? coefficient) rest (cons (cons (caar p) coefficient) rest))))))))

(define (scale term p)
  (map (lambda (other)
         (cons (map + (car term) (car other)) (modulo (* (cdr term) (cdr other)) prime)))
       p))

(define (multiply p q)
  (if (null? p) '() (add (scale (car p) q) (multiply (cdr p) q))))

(define (expand expression)
  (cond ((eqv? expression 0) '())
        ((number? expression) `(((0 0 0) . ,expression)))
        ((symbol? expression) `((,(map (lambda (v) (if (eq? v expression) 1 0)) variables) . 1)))
        ((eq? (car expression) '+) (add (expand (cadr expression)) (expand (caddr expression))))
        (else (multiply (expand (cadr expression)) (expand (caddr expression))))))

(define (random-expression depth)
  (if (= depth 0)
      (if (= (random 4) 0) (+ 2 (random 9)) (list-ref variables (random 3)))
      (let* ((a (random-expression (- depth 1))) (b (random-expression (- depth 1))))
        (list (if (even? depth) '* '+) a b))))

(define (digest polynomial total)
  (if (null? polynomial)
      total
      (digest (cdr polynomial) (modulo (+ (* total 31) (cdar polynomial)) prime))))

(do ((round 0 (+ round 1))
     (total 0 (digest (expand (derivative (derivative (random-expression 9) 'x) 'y)) total)))
    ((= round rounds)
     (write (list 'digest total))
     (newline)))
