;;; Strings: makes a text, splits it into words, counts them in a hash table, and wraps its lines.

(import (scheme base) (scheme char) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

(define syllables '#("ka" "lo" "mi" "ne" "su" "ta" "ri" "po" "an" "el" "or" "ush"))

(define (random-word)
  (let loop ((count (+ 1 (random 3))) (word ""))
    (cond ((> count 0) (loop (- count 1) (string-append word (vector-ref syllables (random 12)))))
          ((= (random 10) 0) (string-append (string-upcase word) (number->string (random 100)) ","))
          (else word))))

(define (random-text words)
  (let ((port (open-output-string)))
    (do ((index 0 (+ index 1)))
        ((= index words) (get-output-string port))
      (write-string (random-word) port)
      (write-char #\space port))))

(define (split text)
  (let loop ((start 0) (end 0) (words '()))
    (cond ((= end (string-length text)) (reverse words))
          ((char-alphabetic? (string-ref text end)) (loop start (+ end 1) words))
          ((= start end) (loop (+ end 1) (+ end 1) words))
          (else (loop (+ end 1) (+ end 1) (cons (string-downcase (substring text start end)) words))))))

(define (hash word size)
  (do ((index 0 (+ index 1))
       (hash 0 (modulo (+ (* hash 31) (char->integer (string-ref word index))) size)))
      ((= index (string-length word)) hash)))

(define (count-distinct words)
  (let ((table (make-vector 1021 '())) (distinct 0))
    (for-each (lambda (word)
                (let* ((index (hash word 1021)) (entry (assoc word (vector-ref table index))))
                  (cond (entry (set-cdr! entry (+ (cdr entry) 1)))
                        (else
                         (set! distinct (+ distinct 1))
                         (vector-set! table index (cons (cons word 1) (vector-ref table index)))))))
              words)
    distinct))

(define (backwards word) (list->string (reverse (string->list word))))

(define (wrap words width)
  (let loop ((words words) (line "") (lines '()))
    (cond ((null? words) (reverse (cons line lines)))
          ((> (+ (string-length line) (string-length (car words))) width)
           (loop (cdr words) (car words) (cons line lines)))
          (else (loop (cdr words) (string-append line " " (car words)) lines)))))

(define (trial)
  (let ((words (split (random-text 10000))))
    (+ (count-distinct words) (length (wrap (map backwards words) 72)))))

(do ((round 0 (+ round 1))
     (total 0 (+ total (trial))))
    ((= round rounds)
     (write (list 'total total))
     (newline)))
