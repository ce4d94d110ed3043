(include "harness.scm")

;; 6.13.1 Ports
(define ports (list (open-input-string "") (open-output-string) (open-input-bytevector #u8()) (open-output-bytevector) 'other))
(check (map (lambda (is?) (map is? ports)) (list port? input-port? output-port? textual-port? binary-port?))
       => ((#t #t #t #t #f) (#t #f #t #f #f) (#f #t #f #t #f) (#t #t #f #f #f) (#f #f #t #t #f)))
(check (list (input-port? (current-input-port)) (output-port? (current-output-port)) (output-port? (current-error-port))) => (#t #t #t))
(check (let ((port (open-input-string "a"))) (list (input-port-open? port) (begin (call-with-port port read) (input-port-open? port)))) => (#t #f))
(check (let ((port (open-output-string))) (close-output-port port) (close-port port) (output-port-open? port)) => #f)
(check (let ((port (open-input-string "a"))) (close-input-port port) (read-char port)) fails)
(check (close-input-port (open-output-string)) fails)
(check (let ((port (open-output-string))) (parameterize ((current-output-port port)) (display "a") (newline)) (get-output-string port)) => "a\n")

;; 6.13.2 Input
(define (in-turn port . readers)
  (map (lambda (reader) (let ((result (reader port))) (if (eof-object? result) 'end result))) readers))
(check (in-turn (open-input-string "λb(c) de") char-ready? peek-char read-char read-char read (lambda (p) (read-string 5 p)) peek-char read-char read read-line)
       => (#t #\λ #\λ #\b (c) " de" end end end end))
(check (in-turn (open-input-string "a\nb\r\n\nc\rd") read-line read-line read-line read-line read-line read-line) => ("a" "b" "" "c" "d" end))
(check (in-turn (open-input-bytevector #u8(1 2 3)) u8-ready? peek-u8 read-u8 (lambda (p) (read-bytevector 5 p)) read-u8 (lambda (p) (read-bytevector 1 p)))
       => (#t 1 1 #u8(2 3) end end))
(check (let* ((b (make-bytevector 4 0)) (count (read-bytevector! b (open-input-bytevector #u8(7 8)) 1))) (list count b)) => (2 #u8(0 7 8 0)))
(check (read-u8 (open-input-string "a")) fails)
(check (eof-object? (eof-object)))

;; 6.13.3 Output
(check (written '(a "b\n\"" #\c #\space #\x1 1.5 #(1 ()) #u8(1 2) (x . y) #t)) => "(a \"b\\n\\\"\" #\\c #\\space #\\x1 1.5 #(1 ()) #u8(1 2) (x . y) #t)")
(check (written '(|a b| || |.| |1| |+i| |a\|b| |#a| + ... ->a)) => "(|a b| || |.| |1| |+i| |a\\|b| |#a| + ... ->a)")
(check (written-by display '("a" #\b |c d|)) => "(a b c d)")
(check (let ((shared (list 1))) (map (lambda (how) (written-by how (list shared shared))) (list write write-shared write-simple))) => ("((1) (1))" "(#0=(1) #0#)" "((1) (1))"))
(check (let ((ring (make-list 100 'a))) (set-cdr! (list-tail ring 99) (list-tail ring 98)) (string-length (written ring))) => 214)
(check (list (written '(1 . #0=(2 3 . #0#))) (written-by display '#1=#(a #1#))) => ("(1 . #0=(2 3 . #0#))" "#0=#(a #0#)"))
(check (let ((port (open-output-string))) (write-char #\λ port) (write-string "abcd" port 1 3) (flush-output-port port) (get-output-string port)) => "λbc")
(check (let ((port (open-output-bytevector))) (write-u8 1 port) (write-bytevector #u8(2 3 4) port 1) (get-output-bytevector port)) => #u8(1 3 4))

;; Files, of which the test names one on the command line
(define file (cadr (command-line)))
(check (file-exists? file) => #f)
(check (begin (with-output-to-file file (lambda () (write '(a "λ")))) (with-input-from-file file read)) => (a "λ"))
(check (begin (call-with-output-file file (lambda (port) (write-string "line\n" port))) (call-with-input-file file read-line)) => "line")
(check (begin (call-with-port (open-binary-output-file file) (lambda (port) (write-u8 200 port))) (call-with-port (open-binary-input-file file) read-u8)) => 200)
(check (let ((before (file-exists? file))) (delete-file file) (list before (file-exists? file))) => (#t #f))
(check (map (lambda (use) (guard (e (#t (file-error? e))) (use file))) (list open-input-file delete-file)) => (#t #t))

;; 6.14 System interface
(check (let ((entry (car (get-environment-variables)))) (equal? (get-environment-variable (car entry)) (cdr entry))))
(check (get-environment-variable "no such variable") => #f)
(check (let ((start (current-jiffy))) (list (exact-integer? start) (<= start (current-jiffy)) (exact-integer? (jiffies-per-second)) (> (current-second) 1e9))) => (#t #t #t #t))
(check (and (memq 'r7rs (features)) #t))
