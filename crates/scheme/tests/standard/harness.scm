;;; What each section's file starts by including. It prints a dot for each check that passes.

(define (report passed? expression result)
  (if passed?
      (display ".")
      (for-each write (list 'FAILED expression 'gave result))))

(define-syntax check
  (syntax-rules (=> fails)
    ((_ expression => expected)
     (let ((result expression)) (report (equal? result 'expected) 'expression result)))
    ((_ expression fails)
     (check (guard (error ((error-object? error) 'failed)) expression) => failed))
    ((_ expression)
     (check expression => #t))))

(define-syntax all-values
  (syntax-rules ()
    ((_ expression) (call-with-values (lambda () expression) list))))

(define (written-by write datum)
  (let ((port (open-output-string)))
    (write datum port)
    (get-output-string port)))

(define (written datum) (written-by write datum))
(define (parsed text) (read (open-input-string text)))
