;;; Closures: compiles a small functional language to closures in continuation-passing style.

(import (scheme base) (scheme cxr) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

(define (position name names)
  (if (eq? name (car names)) 0 (+ 1 (position name (cdr names)))))

(define operators `((+ . ,+) (- . ,-) (< . ,<) (= . ,=) (pair . ,cons)))
(define selectors `((first . ,car) (rest . ,cdr) (empty? . ,null?)))

;; Gives a procedure of the variables' values and a continuation.
(define (compile form names)
  (define (part select) (compile (select form) names))
  (cond ((symbol? form)
         (let ((index (position form names)))
           (case index
             ((0) (lambda (frame k) (k (car frame))))
             ((1) (lambda (frame k) (k (cadr frame))))
             (else (lambda (frame k) (k (list-ref frame index)))))))
        ((not (pair? form)) (lambda (frame k) (k form)))
        ((eq? (car form) 'if)
         (let ((test (part cadr)) (yes (part caddr)) (no (part cadddr)))
           (lambda (frame k) (test frame (lambda (truth) (if truth (yes frame k) (no frame k)))))))
        ((eq? (car form) 'function) ; (function itself parameter body)
         (let ((body (compile (cadddr form) (cons (caddr form) (cons (cadr form) names)))))
           (lambda (frame k)
             (letrec ((itself (lambda (argument k) (body (cons argument (cons itself frame)) k))))
               (k itself)))))
        ((assq (car form) selectors)
         => (lambda (entry)
              (let ((select (cdr entry)) (operand (part cadr)))
                (lambda (frame k) (operand frame (lambda (a) (k (select a))))))))
        ((assq (car form) operators)
         => (lambda (entry)
              (let ((operate (cdr entry)) (left (part cadr)) (right (part caddr)))
                (lambda (frame k)
                  (left frame (lambda (a) (right frame (lambda (b) (k (operate a b))))))))))
        (else
         (let ((operator (part car)) (operand (part cadr)))
           (lambda (frame k)
             (operator frame (lambda (f) (operand frame (lambda (a) (f a k))))))))))

(define fibonacci '(function fib n (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))
(define count-down '(function down n (if (= n 0) () (pair n (down (- n 1))))))
(define total '(function total items (if (empty? items) 0 (+ (first items) (total (rest items))))))
(define each
  '(function _ f (function each items (if (empty? items) () (pair (f (first items)) (each (rest items)))))))

(define (run form) ((compile form '()) '() (lambda (result) result)))

(define (trial)
  (+ (run `(,total ((,each ,fibonacci) (,count-down 19))))
     (run `(,total ((,each (function _ n (+ n ,(random 100)))) (,count-down 10000))))))

(do ((round 0 (+ round 1))
     (sum 0 (modulo (+ sum (trial)) 1000003)))
    ((= round rounds)
     (write (list 'sum sum))
     (newline)))
