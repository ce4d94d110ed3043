;;; The derived expression types. Recursive rules take the rest of a form with a dot, which shares
;;; it, so that a long form expands in linear time.

(define-syntax and
  (syntax-rules ()
    ((_) #t)
    ((_ last) last)
    ((_ first . rest) (if first (and . rest) #f))))

(define-syntax or
  (syntax-rules ()
    ((_) #f)
    ((_ last) last)
    ((_ first . rest) (let ((value first)) (if value value (or . rest))))))

(define-syntax when
  (syntax-rules ()
    ((_ test . body) (if test (begin . body)))))

(define-syntax unless
  (syntax-rules ()
    ((_ test . body) (if test (begin) (begin . body)))))

(define-syntax cond
  (syntax-rules (else =>)
    ((_) (begin))
    ((_ (else first . body)) (begin first . body))
    ((_ (else . body) . rest) (syntax-error "else must be the last clause, and have a body"))
    ((_ (test => receiver) . rest) (let ((value test)) (if value (receiver value) (cond . rest))))
    ((_ (test) . rest) (or test (cond . rest)))
    ((_ (test . body) . rest) (if test (begin . body) (cond . rest)))))

(define-syntax case
  (syntax-rules ()
    ((_ key . clauses) (let ((value key)) (%case value . clauses)))))

(define-syntax %case
  (syntax-rules (else =>)
    ((_ key) (begin))
    ((_ key (else => receiver)) (receiver key))
    ((_ key (else . body)) (begin . body))
    ((_ key (data => receiver) . rest) (%case key (data (receiver key)) . rest))
    ((_ key ((datum ...) . body) . rest)
     (if (or (eqv? key 'datum) ...) (begin . body) (%case key . rest)))
    ((_ key clause . rest) (syntax-error "expected a clause of case, but got" clause))))

(define-syntax let*
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ (first . rest) . body) (let (first) (let* rest . body)))))

(define-syntax do
  (syntax-rules ()
    ((_ ((variable initial . step) ...) (test . result) command ...)
     (let loop ((variable initial) ...)
       (if test
           (begin . result)
           (begin command ... (loop (%step variable . step) ...)))))))

(define-syntax %step
  (syntax-rules ()
    ((_ variable) variable)
    ((_ variable step) step)))

(define-syntax let*-values
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ ((formals producer) . rest) . body)
     (call-with-values (lambda () producer) (lambda formals (let*-values rest . body))))))

(define-syntax let-values
  (syntax-rules ()
    ((_ (binding) . body) (let*-values (binding) . body))
    ((_ bindings . body) (%let-values bindings () () . body))))

;; Evaluates every producer before it binds any variable.
(define-syntax %let-values
  (syntax-rules ()
    ((_ () held bindings . body) (let held (let*-values bindings . body)))
    ((_ ((formals producer) . rest) (held ...) (binding ...) . body)
     (%let-values rest (held ... (all producer)) (binding ... (formals all)) . body))))

(define-syntax define-values
  (syntax-rules ()
    ((_ (variable ...) producer)
     (%define-values (variable ...) (variable ...) producer))
    ((_ (variable ... . rest) producer)
     (%define-values (variable ... . rest) (variable ... rest) producer))))

(define-syntax %define-values
  (syntax-rules ()
    ((_ formals (variable ...) producer)
     (begin
       (define all (call-with-values (lambda () producer) (lambda formals (list variable ...))))
       (define variable (let ((first (car all))) (set! all (cdr all)) first))
       ...))))

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) . body)
     (%parameterize (list parameter ...) (list value ...) (lambda () . body)))))

(define-syntax guard
  (syntax-rules (else)
    ((_ (variable clause ... (else . last)) . body)
     (%guard (lambda () . body) (lambda (variable reraise) (cond clause ... (else . last)))))
    ((_ (variable clause ...) . body)
     (%guard (lambda () . body) (lambda (variable reraise) (cond clause ... (else (reraise))))))))

(define-syntax delay-force
  (syntax-rules ()
    ((_ expression) (%promise #f (lambda () expression)))))

(define-syntax delay
  (syntax-rules ()
    ((_ expression) (delay-force (%promise #t expression)))))
