;;; Vectors: a merge sort that makes new vectors, and a table of edit distances, a row at a time.

(import (scheme base) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

(define (tabulate size element)
  (let ((result (make-vector size)))
    (do ((index 0 (+ index 1)))
        ((= index size) result)
      (vector-set! result index (element index)))))

(define (merge-vectors left right before?)
  (let* ((m (vector-length left)) (n (vector-length right)) (result (make-vector (+ m n))))
    (let loop ((i 0) (j 0))
      (cond ((= i m) (vector-copy! result (+ i j) right j) result)
            ((= j n) (vector-copy! result (+ i j) left i) result)
            ((before? (vector-ref right j) (vector-ref left i))
             (vector-set! result (+ i j) (vector-ref right j))
             (loop i (+ j 1)))
            (else
             (vector-set! result (+ i j) (vector-ref left i))
             (loop (+ i 1) j))))))

(define (merge-sort items before?)
  (if (< (vector-length items) 2)
      items
      (let ((half (quotient (vector-length items) 2)))
        (merge-vectors (merge-sort (vector-copy items 0 half) before?)
                       (merge-sort (vector-copy items half) before?)
                       before?))))

(define (edit-distance these those)
  (define width (+ (vector-length those) 1))
  (define (next-row above item)
    (let ((row (make-vector width (+ (vector-ref above 0) 1))))
      (do ((j 1 (+ j 1)))
          ((= j width) row)
        (vector-set! row j
                     (min (+ (min (vector-ref above j) (vector-ref row (- j 1))) 1)
                          (+ (vector-ref above (- j 1))
                             (if (eqv? item (vector-ref those (- j 1))) 0 1)))))))
  (do ((i 0 (+ i 1))
       (row (tabulate width values) (next-row row (vector-ref these i))))
      ((= i (vector-length these)) (vector-ref row (- width 1)))))

(define (by-field index)
  (lambda (a b) (< (vector-ref a index) (vector-ref b index))))

(define (trial)
  (define points
    (tabulate 8000 (lambda (_) (let* ((x (random 5000)) (y (random 5000))) (vector x y (random 4))))))
  (define (colours index)
    (vector-map (lambda (point) (vector-ref point 2))
                (vector-copy (merge-sort points (by-field index)) 0 200)))
  (edit-distance (colours 0) (colours 1)))

(do ((round 0 (+ round 1))
     (total 0 (+ total (trial))))
    ((= round rounds)
     (write (list 'distance total))
     (newline)))
