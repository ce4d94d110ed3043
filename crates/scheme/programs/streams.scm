;;; Laziness: a sieve of primes and the smooth numbers, as streams of promises.

(import (scheme base) (scheme lazy) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

(define-syntax stream-cons
  (syntax-rules ()
    ((_ first rest) (cons first (delay rest)))))

(define (stream-rest stream) (force (cdr stream)))

(define (integers-from n) (stream-cons n (integers-from (+ n 1))))

(define (stream-map change stream)
  (stream-cons (change (car stream)) (stream-map change (stream-rest stream))))

(define (stream-filter keep? stream)
  (if (keep? (car stream))
      (stream-cons (car stream) (stream-filter keep? (stream-rest stream)))
      (stream-filter keep? (stream-rest stream))))

(define (stream-merge these those)
  (let ((a (car these)) (b (car those)))
    (cond ((< a b) (stream-cons a (stream-merge (stream-rest these) those)))
          ((> a b) (stream-cons b (stream-merge these (stream-rest those))))
          (else (stream-cons a (stream-merge (stream-rest these) (stream-rest those)))))))

(define (stream-ref stream index)
  (if (= index 0) (car stream) (stream-ref (stream-rest stream) (- index 1))))

(define (sieve stream)
  (let ((prime (car stream)))
    (stream-cons prime
                 (sieve (stream-filter (lambda (n) (not (zero? (remainder n prime))))
                                       (stream-rest stream))))))

;; The numbers whose prime factors are all among `primes`.
(define (smooth primes)
  (if (null? (cdr primes))
      (let powers ((n 1)) (stream-cons n (powers (* n (car primes)))))
      (letrec ((all (stream-cons 1 (stream-merge (stream-map (lambda (n) (* n (car primes))) all)
                                                 (stream-rest (smooth (cdr primes)))))))
        all)))

(define (trial)
  (let* ((prime (stream-ref (sieve (integers-from 2)) (+ 300 (random 20))))
         (number (stream-ref (smooth '(2 3 5 7 11 13 17)) (+ 15000 (random 1000)))))
    (+ prime number)))

(do ((round 0 (+ round 1))
     (total 0 (modulo (+ total (trial)) 1000003)))
    ((= round rounds)
     (write (list 'total total))
     (newline)))
