;;; Unification: infers the polymorphic types of random terms, and escapes from those that have none.

(import (scheme base) (scheme cxr) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

;; A type is a variable, or a list of a constructor and its arguments.
(define-record-type variable
  (make-variable link level)
  variable?
  (link variable-link set-variable-link!)
  (level variable-level set-variable-level!))

(define (resolve type)
  (if (and (variable? type) (variable-link type)) (resolve (variable-link type)) type))

(define (occurs-check! variable type fail)
  (let ((type (resolve type)))
    (cond ((eq? type variable) (fail 'circular))
          ((variable? type)
           (when (> (variable-level type) (variable-level variable))
             (set-variable-level! type (variable-level variable))))
          (else (for-each (lambda (part) (occurs-check! variable part fail)) (cdr type))))))

(define (unify! a b fail)
  (let ((a (resolve a)) (b (resolve b)))
    (cond ((eq? a b))
          ((variable? a) (occurs-check! a b fail) (set-variable-link! a b))
          ((variable? b) (unify! b a fail))
          ((eq? (car a) (car b)) (for-each (lambda (x y) (unify! x y fail)) (cdr a) (cdr b)))
          (else (fail 'mismatch)))))

;; A copy of a type with new variables for those that are deeper than `bound-at`.
(define (instantiate type bound-at level)
  (let ((copies '()))
    (let copy ((type type))
      (let ((type (resolve type)))
        (cond ((pair? type) (cons (car type) (map copy (cdr type))))
              ((<= (variable-level type) bound-at) type)
              ((assq type copies) => cdr)
              (else
               (let ((new (make-variable #f level)))
                 (set! copies (cons (cons type new) copies))
                 new)))))))

(define (infer term scope level fail)
  (define (part term) (infer term scope level fail))
  (cond ((number? term) '(number))
        ((symbol? term)
         (let ((entry (assq term scope))) (instantiate (cadr entry) (caddr entry) level)))
        (else
         (case (car term)
           ((function)
            (let ((parameter (make-variable #f level)))
              (list '-> parameter (infer (caddr term) `((,(cadr term) ,parameter ,level) ,@scope) level fail))))
           ((let)
            (let ((type (infer (caddr term) scope (+ level 1) fail)))
              (infer (cadddr term) `((,(cadr term) ,type ,level) ,@scope) level fail)))
           ((pair) (cons 'pair (map part (cdr term))))
           (else
            (let* ((operator (part (car term))) (operand (part (cadr term))) (result (make-variable #f level)))
              (unify! operator (list '-> operand result) fail)
              result))))))

(define (size type)
  (let ((type (resolve type)))
    (if (pair? type) (apply + 1 (map size (cdr type))) 1)))

(define names '#(a b c d e f g h))

(define (random-term depth scope)
  (define (inner scope) (random-term (- depth 1) scope))
  (let ((name (vector-ref names (random 8))))
    (if (= depth 0)
        (if (null? scope) 0 (list-ref scope (random (length scope))))
        (case (random 8)
          ((0 1) `(function ,name ,(inner (cons name scope))))
          ((2 3) (let ((value (inner scope))) `(let ,name ,value ,(inner (cons name scope)))))
          ((4 5) (let ((first (inner scope))) `(pair ,first ,(inner scope))))
          ((6) (let ((body (inner (cons name scope)))) `((function ,name ,body) ,(inner scope))))
          (else
           (let ((operand (inner scope)))
             (if (and (= depth 1) (pair? scope) (= (random 4) 0)) (list (car scope) operand) operand)))))))

(define (trial)
  (let ((term (random-term 8 '())))
    (call-with-current-continuation
     (lambda (return) (size (infer term '() 0 (lambda (reason) (return 0))))))))

(let loop ((count 0) (typed 0) (total 0))
  (if (< count (* rounds 200))
      (let ((size (trial)))
        (loop (+ count 1) (if (> size 0) (+ typed 1) typed) (+ total size)))
      (begin
        (write (list 'typed typed 'size total))
        (newline))))
