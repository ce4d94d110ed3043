(include "harness.scm")

(define (near? a b) (< (abs (- a b)) 1e-9))

;; 6.2.5 Syntax
(check (list #x-1F #b101 #o17 #d10 #e1.5 #i1/2 #x#e10 #e#x10 1e2 .5 -5. +7 6/4 #e1e3 #e1.25e-1) => (-31 5 15 10 3/2 0.5 16 16 100.0 0.5 -5.0 7 3/2 1000 1/8))
(check (map string->number '("" "-" "." "1/0" "1e" "abc" "1_0" "inf" "#e+inf.0" "1/2/3")) => (#f #f #f #f #f #f #f #f #f #f))
(check (list (string->number "ff" 16) (string->number "#d10" 16) (string->number "-inf.0")) => (255 10 -inf.0))
(check (map number->string '(1.0 -0.0 1e21 1.5e-9 123.456 +inf.0 +nan.0 -7/3)) => ("1.0" "-0.0" "1.0e21" "1.5e-9" "123.456" "+inf.0" "+nan.0" "-7/3"))
(check (list (number->string 255 16) (number->string -5/3 2) (string->number (number->string 0.1 2) 2)) => ("ff" "-101/11" 0.1))

;; 6.2.6 Predicates
(check (map (lambda (is?) (map is? '(3 3.0 1/2 +inf.0 a))) (list number? complex? real? rational? integer? exact-integer?))
       => ((#t #t #t #t #f) (#t #t #t #t #f) (#t #t #t #t #f) (#t #t #t #f #f) (#t #t #f #f #f) (#t #f #f #f #f)))
(check (map (lambda (is?) (map is? '(0 -2.5 +inf.0 +nan.0))) (list exact? inexact? finite? infinite? nan? zero? positive? negative?))
       => ((#t #f #f #f) (#f #t #t #t) (#t #t #f #f) (#f #f #t #f) (#f #f #f #t) (#t #f #f #f) (#f #f #t #f) (#f #t #f #f)))
(check (list (odd? -3) (even? 4.0) (even? (expt 3 50)) (odd? (expt 2 40))) => (#t #t #f #f))
(check (list (= 1 1.0 1) (< 1 3/2 2.0) (> 3 2 2) (<= 1 1 2) (>= 2 3) (< 1 +nan.0) (>= 1 +nan.0) (= +nan.0 +nan.0)) => (#t #t #f #t #f #f #f #f))
(check (let ((big (expt 2 100))) (list (= (+ big 1) (inexact big)) (< (- big) -5 big +inf.0) (= big (inexact big)))) => (#f #t #t))
(check (< 1 'a) fails)

;; Arithmetic
(check (list (max 3 4) (max 3.9 4) (min 1 2.0) (min 5 -1/2)) => (4 4.0 1.0 -1/2))
(check (list (+) (+ 3) (+ 1 2 3) (*) (* 2 3 4) (- 3) (- 3 4 5) (- 0.0) (/ 3) (/ 3 4 5) (/ 6 3) (/ 1.0 4) (+ 1/2 0.5)) => (0 3 6 1 24 -3 -6 -0.0 1/3 3/20 2 0.25 1.0))
(check (list (+ 1073741823 1) (- -1073741824 1) (- -1073741824) (* 32768 32768) (abs -1073741824) (quotient -1073741824 -1))
       => (1073741824 -1073741825 1073741824 1073741824 1073741824 1073741824))
(check (list (+ 9223372036854775807 1) (* 4294967296 4294967296) (quotient -9223372036854775808 -1) (- 9223372036854775808 9223372036854775807))
       => (9223372036854775808 18446744073709551616 9223372036854775808 1))
(check (/ 1 0) fails)
(check (modulo 1 0) fails)
(check (list (/ 1.0 0.0) (abs -7/2) (abs -0.0)) => (+inf.0 7/2 0.0))
(check (map (lambda (n d) (append (all-values (floor/ n d)) (all-values (truncate/ n d)))) '(5 -5 5 -5 -5.0) '(2 2 -2 -2 2))
       => ((2 1 2 1) (-3 1 -2 -1) (-3 -1 -2 1) (2 -1 2 -1) (-3.0 1.0 -2.0 -1.0)))
(check (let ((n (- (expt 10 25)))) (list (modulo n 7) (remainder n 7) (floor-quotient n (+ (expt 10 24) 1)) (modulo 5 n))) => (4 -3 -10 -9999999999999999999999995))
(check (list (gcd 32 -36) (gcd) (gcd 0 0) (gcd 5 0) (gcd -4) (lcm 32 -36) (lcm 32.0 -36) (lcm) (lcm 0 3)) => (4 0 0 5 4 288 288.0 1 0))
(check (list (numerator 6/4) (denominator 6/4) (denominator 1.5) (denominator 0)) => (3 2 2.0 1))
(check (map (lambda (f) (map f '(-4.3 3.5 2.5 7/2 5/2 -5/2 7))) (list floor ceiling truncate round))
       => ((-5.0 3.0 2.0 3 2 -3 7) (-4.0 4.0 3.0 4 3 -2 7) (-4.0 3.0 2.0 3 2 -2 7) (-4.0 4.0 2.0 4 2 -2 7)))
(check (list (rationalize (exact .3) 1/10) (near? (rationalize .3 1/10) 1/3) (rationalize -3/10 1/10) (rationalize 1/4 1)) => (1/3 #t -1/3 0))

;; Transcendental functions, roots and powers
(check (map near?
            (list (exp 1) (log 100 10) (sin 1) (cos 1) (tan 1) (asin 1) (acos -1) (atan 1) (atan -1 -1) (log (expt 10 400)))
            '(2.718281828459 2 .841470984808 .540302305868 1.557407724655 1.570796326795 3.14159265359 .785398163397 -2.356194490192 921.034037197618))
       => (#t #t #t #t #t #t #t #t #t #t))
(check (list (square 1/2) (sqrt 9) (sqrt 1/4) (sqrt 2.25) (sqrt (expt 10 40)) (near? (sqrt 2) 1.414213562373)) => (1/4 3 1/2 1.5 100000000000000000000 #t))
(check (sqrt -4) fails)
(check (all-values (exact-integer-sqrt 17)) => (4 1))
(check (list (expt 2 10) (expt 2 -2) (expt 0 0) (expt 0.0 0) (expt 2.0 3) (expt 4 0.5) (expt -2/3 3) (expt -1 (expt 10 30))) => (1024 1/4 1 1.0 8.0 2.0 -8/27 1))
(check (expt 7 (expt 10 12)) fails)
(check (list (exact 2.0) (exact .125) (exact 1e20) (inexact 1/4) (inexact (expt 10 400))) => (2 1/8 100000000000000000000 0.25 +inf.0))
(check (exact +nan.0) fails)
(check (list (real-part 2) (imag-part 2) (magnitude -2) (make-rectangular 2 0)) => (2 0 2 2))
