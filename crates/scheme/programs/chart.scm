;;; Parsing: Earley's algorithm on an ambiguous grammar, counting the parses of each sentence.

(import (scheme base) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

(define grammar
  '((start (sum))
    (sum (sum plus sum) (product))
    (product (product times product) (factor))
    (factor (number) (minus factor) (open sum close))))

;; `ways` lists how the item was reached: pairs of the item before and the item that it stepped over.
(define-record-type item
  (make-item head rest origin ways count)
  item?
  (head item-head)
  (rest item-rest)
  (origin item-origin)
  (ways item-ways set-item-ways!)
  (count item-count set-item-count!))

(define (find-item items rest head origin)
  (cond ((null? items) #f)
        ((let ((item (car items)))
           (and (= (item-origin item) origin) (eq? (item-rest item) rest) (eq? (item-head item) head)))
         (car items))
        (else (find-item (cdr items) rest head origin))))

(define (parse tokens)
  (define size (+ (length tokens) 1))
  ;; For each position and origin, the items; and for each position, those that await a symbol.
  (define chart (vector-map (lambda (_) (make-vector size '())) (make-vector size #f)))
  (define waiting (make-vector size '()))
  (define (add! at head rest origin way)
    (let* ((row (vector-ref chart at))
           (known (find-item (vector-ref row origin) rest head origin)))
      (if known
          (when way (set-item-ways! known (cons way (item-ways known))))
          (let ((item (make-item head rest origin (if way (list way) '()) #f)))
            (vector-set! row origin (cons item (vector-ref row origin)))
            (if (null? rest) (advance! origin head at item) (predict! at item))))))
  (define (predict! at item)
    (vector-set! waiting at (cons item (vector-ref waiting at)))
    (let ((rule (assq (car (item-rest item)) grammar)))
      (when rule
        (for-each (lambda (body) (add! at (car rule) body at #f)) (cdr rule)))))
  (define (advance! from symbol to child)
    (for-each (lambda (item)
                (when (eq? (car (item-rest item)) symbol)
                  (add! to (item-head item) (cdr (item-rest item)) (item-origin item) (cons item child))))
              (vector-ref waiting from)))
  (add! 0 'start '(sum) 0 #f)
  (do ((tokens tokens (cdr tokens)) (at 0 (+ at 1)))
      ((null? tokens) (find-item (vector-ref (vector-ref chart at) 0) '() 'start 0))
    (advance! at (car tokens) (+ at 1) #f)))

(define (count-parses item)
  (cond ((or (not item) (null? (item-ways item))) 1)
        ((item-count item))
        (else
         (let loop ((ways (item-ways item)) (sum 0))
           (if (null? ways)
               (begin (set-item-count! item sum) sum)
               (let ((product (* (count-parses (caar ways)) (count-parses (cdar ways)))))
                 (loop (cdr ways) (modulo (+ sum product) 10007))))))))

(define (sentence operands)
  (let* ((first (case (random 12)
                  ((0) '(minus number))
                  ((1) `(open ,@(sentence 3) close))
                  (else '(number))))
         (operator (if (= (random 4) 0) 'times 'plus)))
    (if (= operands 1) first (append first (list operator) (sentence (- operands 1))))))

(do ((round 0 (+ round 1))
     (total 0 (+ total (count-parses (parse (sentence 130))))))
    ((= round rounds)
     (write (list 'parses total))
     (newline)))
