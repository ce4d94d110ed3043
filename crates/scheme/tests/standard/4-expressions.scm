(include "harness.scm")

;; 4.1 Primitive expression types
(check (list 'a '#(a b) '(+ 1 2) ''a "abc" 145 #\a #(1) #u8(2) #t) => (a #(a b) (+ 1 2) 'a "abc" 145 #\a #(1) #u8(2) #t))
(check ((if #f + *) 3 4) => 12)
(check ((lambda x x) 3 4 5) => (3 4 5))
(check ((lambda (x y . z) z) 3 4 5 6) => (5 6))
(check (map (lambda (f) (f 1 2)) (list (lambda x x) (lambda (a . b) b) (lambda (a b . c) c))) => ((1 2) (2) ()))
(check (let ((x 2)) (set! x 4) (+ x 1)) => 5)
(check (let ((x 1)) (let ((y x)) (set! x 2) (list x y))) => (2 1))
(check (if '() 'yes 'no) => yes)
(check ((lambda (x) x)) fails)
(check (5 3) fails)

;; 4.2.1 Conditionals
(check (cond ((> 3 3) 'greater) ((< 3 3) 'less) (else 'equal)) => equal)
(check (cond ((assv 'b '((a 1) (b 2))) => cadr) (else #f)) => 2)
(check (cond (#f 1) (7)) => 7)
(check (case (* 2 3) ((2 3 5 7) 'prime) ((1 4 6 8 9) 'composite)) => composite)
(check (case 'c ((a e) 'vowel) ((w y) 'semivowel) (else => (lambda (x) x))) => c)
(check (case 2.5 ((2.5) => list) (else 'no)) => (2.5))
(check (list (and 1 2 '(f g)) (and) (and 1 #f 3) (or) (or #f 2 (car '())) (or (= 1 2) (= 2 2))) => ((f g) #t #f #f 2 #t))
(check (list (when #t 1 2) (unless #f 3 4)) => (2 4))
(check (cond-expand ((and r7rs (not gone) (library (scheme base))) 1) (else 2)) => 1)
(check (cond-expand ((or (library (no such)) gone) 1) (else 2)) => 2)

;; 4.2.2 Binding constructs
(check (let ((x 2) (y 3)) (let ((x 7) (z (+ x y))) (* z x))) => 35)
(check (let ((x 2) (y 3)) (let* ((x 7) (z (+ x y))) (* z x))) => 70)
(check (letrec ((even? (lambda (n) (if (zero? n) #t (odd? (- n 1)))))
                (odd? (lambda (n) (if (zero? n) #f (even? (- n 1))))))
         (list (even? 88) (odd? 88)))
       => (#t #f))
(check (letrec* ((p (lambda (x) (+ 1 (q (- x 1))))) (q (lambda (y) (if (zero? y) 0 (+ 1 (p (- y 1)))))) (x (p 5)) (y x)) y) => 5)
(check (letrec ((a (list b)) (b 1)) a) fails)
(check (let-values (((root rest) (exact-integer-sqrt 32))) (* root rest)) => 35)
(check (let ((a 'a) (x 'x)) (let-values (((a) (values x)) ((x . more) (values a 1 2))) (list a x more))) => (x a (1 2)))
(check (let ((a 'a) (x 'x)) (let*-values (((a) (values x)) (all (values a a))) (list a all))) => (x (x x)))
(check (let-values (((a b) (values 1))) a) fails)

;; 4.2.4 Iteration
(check (do ((v (make-vector 3)) (i 0 (+ i 1))) ((= i 3) v) (vector-set! v i i)) => #(0 1 2))
(check (let loop ((a 1) (b 2) (c 3) (n 4)) (if (= n 0) (list a b c) (loop b c a (- n 1)))) => (2 3 1))
(check (map (lambda (f) (f)) (do ((i 0 (+ i 1)) (all '() (cons (lambda () (set! i (* i 2)) i) all))) ((= i 3) all))) => (4 2 0))
(check (let - ((n (- 1))) n) => -1)
(check (+ 1 (let outer ((i 0) (sum 0)) (if (= i 3) sum (let inner ((j 0) (sum sum)) (if (= j 3) (outer (+ i 1) sum) (inner (+ j 1) (+ sum (* i j)))))))) => 10)

;; 4.2.5 Delayed evaluation
(check (let* ((count 0) (p (delay (begin (set! count (+ count 1)) count)))) (force p) (force p)) => 1)
(check (list (promise? (delay 1)) (promise? 1) (force (make-promise (make-promise 2))) (force 3)) => (#t #f 2 3))
(define limit 5)
(define count 0)
(define reentered (delay (begin (set! count (+ count 1)) (if (> count limit) count (force reentered)))))
(check (let ((first (force reentered))) (set! limit 10) (list first (force reentered))) => (6 6))
(check (force (let loop ((n 5)) (if (= n 0) (delay 'end) (delay-force (loop (- n 1)))))) => end)

;; 4.2.6 Dynamic bindings
(define radix (make-parameter 10 (lambda (x) (if (<= 2 x 16) (* x 1) (error "bad radix")))))
(define doubled (make-parameter 1 (lambda (x) (* x 2))))
(check (list (parameterize ((radix 2) (doubled 4)) (list (number->string 12 (radix)) (doubled))) (radix) (doubled)) => (("1100" 8) 10 2))
(check (parameterize ((radix 0)) 1) fails)
(check (begin (call/cc (lambda (k) (parameterize ((radix 3)) (k 0)))) (radix)) => 10)

;; 4.2.7 Exception handling
(check (guard (c ((assq 'a c) => cdr) ((assq 'b c))) (raise (list (cons 'a 42)))) => 42)
(check (guard (c ((assq 'a c) => cdr) ((assq 'b c))) (raise (list (cons 'b 23)))) => (b . 23))
(check (guard (outer (else (list outer))) (guard (inner ((string? inner) 'no)) (raise 1))) => (1))
(check (all-values (guard (c (#f)) (values 1 2))) => (1 2))

;; 4.2.8 Quasiquotation
(check `(a ,(+ 1 2) ,@(map abs '(4 -5)) b) => (a 3 4 5 b))
(check `((foo ,(- 10 3)) ,@(cdr '(c)) . ,(car '(cons))) => ((foo 7) . cons))
(check `#(10 ,(sqrt 4) ,@(list 1 2)) => #(10 2 1 2))
(check `(a `(b ,(c ,(+ 1 3)) ,,@(list 1)) f) => (a `(b ,(c 4) ,1) f))
(check (let ((x 'x) (y 'y)) `(a `(b ,,x ,',y))) => (a `(b ,x ,'y)))

;; 4.2.9 Case-lambda
(define arity (case-lambda (() 'none) ((a) 'one) ((a b . c) c)))
(check (list (arity) (arity 1) (arity 1 2 3) (apply arity '(1)) (apply arity 1 2 '(3 4))) => (none one (3) one (3 4)))
(check ((case-lambda ((a) a) ((a b c) a)) 1 2) fails)

;; 4.3 Macros
(check (let-syntax ((given (syntax-rules () ((_ test a b ...) (if test (begin a b ...)))))) (let ((if #t)) (given if (set! if 'now)) if)) => now)
(check (let ((x 'outer)) (let-syntax ((m (syntax-rules () ((_) x)))) (let ((x 'inner)) (m)))) => outer)
(check (letrec-syntax ((either (syntax-rules () ((_) #f) ((_ a b ...) (let ((temp a)) (if temp temp (either b ...)))))))
         (let ((x #f) (y 7) (temp 8) (let odd?) (if even?)) (either x (let temp) (if y) y)))
       => 7)
(check (let ((=> #f)) (cond (#t => 'ok))) => ok)
(define-syntax like-begin
  (syntax-rules () ((_ name) (define-syntax name (syntax-rules () ((_ e (... ...)) (begin e (... ...))))))))
(like-begin sequence)
(check (sequence 1 2 3) => 3)
(define-syntax ends (syntax-rules dots () ((_ (a b dots c . d) #(v dots)) '(a (b dots) c d (v dots) ...))))
(check (ends (1 2 3 4 . 5) #(6 7)) => (1 (2 3) 4 5 (6 7) ...))
(define-syntax flatten (syntax-rules () ((_ (a b ...) ...) '((a ...) (b ... ...) ((a b) ...) ...))))
(check (flatten (1 2 3) (4) (5 6)) => ((1 4 5) (2 3 6) ((1 2) (1 3)) () ((5 6))))
(define-syntax cross (syntax-rules () ((_ (f ...) (x ...)) '((f x ...) ...))))
(check (cross (a b c) (1 2)) => ((a 1 2) (b 1 2) (c 1 2)))
(define-syntax others (syntax-rules () ((_ (f x) ...) '((f x ...) ...))))
(check (others (a 1) (b 2)) => ((a 1 2) (b 1 2)))
(define-syntax underscores (syntax-rules () ((_ _ _) 2) ((_ . _) 'other)))
(define-syntax literals (syntax-rules (_ ...) ((m _) 'underscore) ((m ...) 'dots) ((m x) 'other)))
(check (list (underscores a b) (underscores a) (literals _) (literals ...) (literals 1)) => (2 other underscore dots other))
(check (let ((... 2)) (let-syntax ((m (syntax-rules () ((_ x ...) 'two) ((_ . r) 'more)))) (m a b c))) => more)
(define-syntax escaped (syntax-rules () ((_ x) '(... (x ...)))))
(check (escaped 1) => (1 ...))
(check (let-syntax ((m (syntax-rules () ((_ i) (let-syntax ((n (syntax-rules (k) ((_ i) 'bound) ((_ y) 'free)))) (n z)))))) (m k)) => bound)
