;;; Floats: bodies under gravity, with a new vector for each intermediate result.

(import (scheme base) (scheme inexact) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

(define-record-type point (point3 x y z) point? (x point-x) (y point-y) (z point-z))

(define-record-type body
  (make-body mass place velocity)
  body?
  (mass body-mass)
  (place body-place)
  (velocity body-velocity))

(define (plus a b)
  (point3 (+ (point-x a) (point-x b)) (+ (point-y a) (point-y b)) (+ (point-z a) (point-z b))))

(define (minus a b)
  (point3 (- (point-x a) (point-x b)) (- (point-y a) (point-y b)) (- (point-z a) (point-z b))))

(define (scale factor a)
  (point3 (* factor (point-x a)) (* factor (point-y a)) (* factor (point-z a))))

(define (dot a b)
  (+ (* (point-x a) (point-x b)) (* (point-y a) (point-y b)) (* (point-z a) (point-z b))))

(define (acceleration body bodies)
  (let loop ((others bodies) (total (point3 0.0 0.0 0.0)))
    (cond ((null? others) total)
          ((eq? (car others) body) (loop (cdr others) total))
          (else
           (let* ((offset (minus (body-place (car others)) (body-place body)))
                  (squared (+ (dot offset offset) 0.01))
                  (strength (/ (body-mass (car others)) (* squared (sqrt squared)))))
             (loop (cdr others) (plus total (scale strength offset))))))))

(define (step bodies time)
  (map (lambda (body)
         (let ((velocity (plus (body-velocity body) (scale time (acceleration body bodies)))))
           (make-body (body-mass body) (plus (body-place body) (scale time velocity)) velocity)))
       bodies))

(define (random-point)
  (define (coordinate) (- (/ (inexact (random 2001)) 1000.0) 1.0))
  (let* ((x (coordinate)) (y (coordinate)) (z (coordinate)))
    (point3 x y z)))

(define (random-bodies count)
  (if (= count 0)
      '()
      (let* ((place (random-point)) (velocity (scale 0.3 (random-point))))
        (cons (make-body 0.04 place velocity) (random-bodies (- count 1))))))

(define (kinetic-energy bodies)
  (apply + (map (lambda (body) (* 0.5 (body-mass body) (dot (body-velocity body) (body-velocity body))))
                bodies)))

(define (trial)
  (do ((tick 0 (+ tick 1))
       (bodies (random-bodies 24) (step bodies 0.01)))
      ((= tick 100) (kinetic-energy bodies))))

(do ((round 0 (+ round 1))
     (total 0.0 (+ total (trial))))
    ((= round rounds)
     (write (list 'energy (exact (floor (* total 1e6)))))
     (newline)))
