;;; The procedures on data that call other procedures, or are simple in terms of the primitives.

;;; Lists. No result is changed once it is made, so a continuation can return into these twice.

(define (%check-end name end)
  (unless (null? end)
    (error (string-append name ": expected a list, but it ends in") end)))

(define (%all-pairs? lists)
  (or (null? lists) (and (pair? (car lists)) (%all-pairs? (cdr lists)))))

(define map
  (case-lambda
    ((procedure items)
     (let loop ((items items))
       (if (pair? items)
           (let ((first (procedure (car items))))
             (cons first (loop (cdr items))))
           (if (null? items) items (%check-end "map" items)))))
    ((procedure these those)
     (let loop ((these these) (those those))
       (if (and (pair? these) (pair? those))
           (let ((first (procedure (car these) (car those))))
             (cons first (loop (cdr these) (cdr those))))
           (%shorter-end "map" these those))))
    ((procedure first . rest)
     (let loop ((lists (cons first rest)))
       (if (%all-pairs? lists)
           (let ((first (apply procedure (map car lists))))
             (cons first (loop (map cdr lists))))
           '())))))

(define (%shorter-end name these those)
  (unless (null? those) (%check-end name (if (pair? these) those these)))
  '())

(define for-each
  (case-lambda
    ((procedure items)
     (let loop ((items items))
       (if (pair? items)
           (begin (procedure (car items)) (loop (cdr items)))
           (unless (null? items) (%check-end "for-each" items)))))
    ((procedure these those)
     (let loop ((these these) (those those))
       (if (and (pair? these) (pair? those))
           (begin (procedure (car these) (car those)) (loop (cdr these) (cdr those)))
           (begin (%shorter-end "for-each" these those) (begin)))))
    ((procedure first . rest)
     (do ((lists (cons first rest) (map cdr lists)))
         ((not (%all-pairs? lists)))
       (apply procedure (map car lists))))))

(define member
  (case-lambda
    ((item items) (%member item items))
    ((item items same?)
     (cond ((null? items) #f)
           ((same? item (car items)) items)
           (else (member item (cdr items) same?))))))

(define assoc
  (case-lambda
    ((key entries) (%assoc key entries))
    ((key entries same?)
     (cond ((null? entries) #f)
           ((same? key (caar entries)) (car entries))
           (else (assoc key (cdr entries) same?))))))

;;; Vectors and strings

(define vector-map
  (case-lambda
    ((procedure items)
     (do ((index 0 (+ index 1))
          (results '() (cons (procedure (vector-ref items index)) results)))
         ((= index (vector-length items)) (list->vector (reverse results)))))
    ((procedure first . rest)
     (list->vector (apply map procedure (map vector->list (cons first rest)))))))

(define vector-for-each
  (case-lambda
    ((procedure items)
     (do ((index 0 (+ index 1)))
         ((= index (vector-length items)))
       (procedure (vector-ref items index))))
    ((procedure first . rest)
     (apply for-each procedure (map vector->list (cons first rest))))))

(define string-map
  (case-lambda
    ((procedure text) (list->string (map procedure (string->list text))))
    ((procedure first . rest)
     (list->string (apply map procedure (map string->list (cons first rest)))))))

(define string-for-each
  (case-lambda
    ((procedure text)
     (do ((index 0 (+ index 1)))
         ((= index (string-length text)))
       (procedure (string-ref text index))))
    ((procedure first . rest)
     (apply for-each procedure (map string->list (cons first rest))))))

;;; Numbers

(define (square number) (* number number))
(define (floor/ n d) (values (floor-quotient n d) (floor-remainder n d)))
(define (truncate/ n d) (values (truncate-quotient n d) (truncate-remainder n d)))

(define (exact-integer-sqrt number)
  (let ((root (%integer-sqrt number)))
    (values root (- number (* root root)))))

(define (rationalize number tolerance)
  ;; The simplest rational from low to high, both of which are positive, by continued fractions.
  (define (simplest low high)
    (let ((whole (floor low)))
      (cond ((= whole low) whole)
            ((< whole (floor high)) (+ whole 1))
            (else (+ whole (/ (simplest (/ (- high whole)) (/ (- low whole)))))))))
  (let ((low (- number (abs tolerance))) (high (+ number (abs tolerance))))
    (cond ((or (nan? low) (nan? high)) +nan.0)
          ((infinite? number) number)
          ((positive? low) (simplest low high))
          ((negative? high) (- (simplest (- high) (- low))))
          (else (if (exact? low) 0 0.0)))))

;; Every number is real, so these are all that there is of (scheme complex).
(define (real-part number) (* 1 number))
(define (imag-part number) (exact? number) 0)
(define (magnitude number) (abs number))
(define (angle number) (if (negative? number) (acos -1) 0))

(define (make-rectangular real imaginary)
  (if (zero? imaginary) real (error "make-rectangular: complex numbers are not supported")))

(define (make-polar size angle)
  (if (zero? angle) size (error "make-polar: complex numbers are not supported")))

;;; Ports

(define (call-with-port port procedure)
  (let ((result (procedure port)))
    (close-port port)
    result))

(define (call-with-input-file name procedure) (call-with-port (open-input-file name) procedure))
(define (call-with-output-file name procedure) (call-with-port (open-output-file name) procedure))

(define (with-input-from-file name thunk)
  (call-with-input-file name (lambda (port) (parameterize ((current-input-port port)) (thunk)))))

(define (with-output-to-file name thunk)
  (call-with-output-file name (lambda (port) (parameterize ((current-output-port port)) (thunk)))))
