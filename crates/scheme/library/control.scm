;;; Control features, exceptions, parameters and promises.
;;;
;;; A variable's initial value here must not depend on another's: they are made in any order.

(define apply
  (case-lambda
    ((procedure arguments) (%apply procedure arguments))
    ((procedure first . rest)
     (%apply procedure
             (let spread ((first first) (rest rest))
               (if (null? rest) first (cons first (spread (car rest) (cdr rest)))))))))

(define (call-with-values producer consumer)
  (let* ((all (producer)) (count (%values-count all)))
    (if (eq? count 1)
        (consumer all)
        (do ((index (- count 1) (- index 1))
             (arguments '() (cons (%values-ref all count index) arguments)))
            ((< index 0) (%apply consumer arguments))))))

;;; The dynamic environment

;; The exception handlers, from the innermost.
(define %handlers '())

;; The calls of dynamic-wind in progress, from the innermost: #(depth before after handlers).
(define %winders '())

(define (%depth winders)
  (if (null? winders) 0 (vector-ref (car winders) 0)))

(define (dynamic-wind before thunk after)
  (before)
  (let ((outer %winders))
    (set! %winders (cons (vector (+ (%depth outer) 1) before after %handlers) outer))
    (let ((result (thunk)))
      (set! %winders outer)
      (after)
      result)))

;; Leaves and enters calls of dynamic-wind until those in progress are `target`.
(define (%rewind target)
  (define (run winder index)
    (set! %handlers (vector-ref winder 3))
    ((vector-ref winder index)))
  (cond ((eq? %winders target))
        ((>= (%depth %winders) (%depth target))
         (let ((winder (car %winders)))
           (set! %winders (cdr %winders))
           (run winder 2)
           (%rewind target)))
        (else
         (%rewind (cdr target))
         (run (car target) 1)
         (set! %winders target))))

(define (call-with-current-continuation receiver)
  (let ((frames (%capture)) (winders %winders) (handlers %handlers))
    (define continuation
      (case-lambda
        ((value) (%resume frames winders handlers value))
        (all (%resume frames winders handlers (apply values all)))))
    (receiver continuation)))

(define (%resume frames winders handlers value)
  (unless (eq? winders %winders) (%rewind winders))
  (set! %handlers handlers)
  (%throw frames value))

(define (call/cc receiver)
  (call-with-current-continuation receiver))

(define (exit . status)
  (%rewind '())
  (apply emergency-exit status))

;;; Exceptions

(define (with-exception-handler handler thunk)
  (unless (procedure? handler)
    (error "with-exception-handler: expected a procedure, but got" handler))
  (let ((outer %handlers))
    (set! %handlers (cons handler outer))
    (let ((result (thunk)))
      (set! %handlers outer)
      result)))

;; Calls the innermost handler, with the outer ones in force.
(define (%handle object)
  (let ((handlers %handlers))
    (if (null? handlers) (%uncaught object))
    (set! %handlers (cdr handlers))
    ((car handlers) object)))

(define (raise object)
  (%handle object)
  (raise (%condition "a handler returned from an exception that cannot continue:" (list object))))

(define (raise-continuable object)
  (let* ((handlers %handlers) (result (%handle object)))
    (set! %handlers handlers)
    result))

(define (error message . irritants)
  (raise (%condition message irritants)))

;; `select` is called where the guard is, with the object and a way to raise it again where it was.
(define (%guard body select)
  ((call/cc
    (lambda (leave)
      (with-exception-handler
       (lambda (object)
         ((call/cc
           (lambda (return)
             (define (reraise) (return (lambda () (raise-continuable object))))
             (leave (lambda () (select object reraise)))))))
       (lambda () (let ((result (body))) (lambda () result))))))))

;;; Parameters. Given two arguments, one converts a value or takes it on.

(define (%parameter get set convert)
  (define parameter
    (case-lambda
      (() (get))
      ((converts? value) (if converts? (convert value) (set value)))))
  parameter)

(define make-parameter
  (case-lambda
    ((value) (make-parameter value values))
    ((value convert)
     (let ((value (convert value)))
       (%parameter (lambda () value) (lambda (new) (set! value new)) convert)))))

(define (%parameterize parameters new body)
  (let ((others (map (lambda (parameter value) (parameter #t value)) parameters new)))
    (define (exchange)
      (let ((current (map (lambda (parameter) (parameter)) parameters)))
        (for-each (lambda (parameter value) (parameter #f value)) parameters others)
        (set! others current)))
    (dynamic-wind exchange body exchange)))

(define (%port-parameter number)
  (%parameter (lambda () (%current-port number))
              (lambda (port) (%set-current-port! number port))
              values))

(define current-input-port (%port-parameter 0))
(define current-output-port (%port-parameter 1))
(define current-error-port (%port-parameter 2))

;;; Promises: records of type 0, whose field is (done? . value-or-thunk). A chain of delay-force
;;; shares that pair, and so is forced in constant space.

(define (%promise done? content) (%record 0 (cons done? content)))
(define (promise? object) (%record? object 0))
(define (make-promise object) (if (promise? object) object (%promise #t object)))

(define (force promise)
  (if (promise? promise)
      (let ((state (%record-ref promise 0 1)))
        (if (car state)
            (cdr state)
            (let* ((next ((cdr state))) (state (%record-ref promise 0 1)))
              (unless (car state)
                (let ((new (%record-ref next 0 1)))
                  (set-car! state (car new))
                  (set-cdr! state (cdr new))
                  (%record-set! next state 0 1)))
              (force promise))))
      promise))

;;; What is not supported

(define (%unsupported name)
  (error (string-append name " is not supported")))

(define (eval . arguments) (%unsupported "eval"))
(define (environment . arguments) (%unsupported "eval, and so environment,"))
(define (interaction-environment) (%unsupported "eval, and so interaction-environment,"))
(define (null-environment version) (%unsupported "eval, and so null-environment,"))
(define (scheme-report-environment version) (%unsupported "eval, and so scheme-report-environment,"))
(define (load . arguments) (%unsupported "load"))
