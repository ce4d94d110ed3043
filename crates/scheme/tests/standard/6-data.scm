(include "harness.scm")

;; 6.1 Equivalence predicates
(check (map eqv? (list 'a 2 2.0 0.0 (expt 2 40) (expt 2 70) 1/2 '() #\a car (list 1) 2) (list 'a 2 2.0 -0.0 (expt 2 40) (expt 2 70) 1/2 '() #\a car (list 1) 2.0))
       => (#t #t #t #f #t #t #t #t #t #t #f #f))
(check (let ((make (lambda () (let ((n 0)) (lambda () (set! n (+ n 1)) n))))) (let ((g (make))) (list (eqv? g g) (eqv? g (make))))) => (#t #f))
(check (map equal? '((a (b) c) "abc" #(1 (2)) #u8(1) "a" #(1) (1 . 2)) (list (list 'a '(b) 'c) (string #\a #\b #\c) (vector 1 '(2)) (bytevector 1) "b" #(1 2) '(1 . 3)))
       => (#t #t #t #t #f #f #f))
(check (list (equal? '#0=(a b . #0#) '#1=(a b a b . #1#)) (equal? '#2=(a . #2#) '#3=(a a b . #3#)) (equal? '#4=#(#4#) '#5=#(#(#5#)))) => (#t #f #t))

;; 6.3 Booleans
(check (list (not 3) (not '()) (not #f) (boolean? #f) (boolean? 0) (boolean=? #t #t #t) (boolean=? #f #f #t)) => (#f #f #t #t #f #t #f))

;; 6.4 Pairs and lists
(check (let ((p (cons 1 2))) (set-car! p 3) (set-cdr! p '(4)) (list (pair? p) (null? p) (car p) (cdr p))) => (#t #f 3 (4)))
(check (car '()) fails)
(check (let ((x '((1 (2)) 3 4 5))) (list (caar x) (cadr x) (cdar x) (cddr x) (caddr x) (cadddr x) (caadar x) (cddddr x))) => (1 3 ((2)) (4 5) 4 5 2 ()))
(check (cadr '(1)) fails)
(check (map list? '((a b) () (a . b) #6=(a . #6#))) => (#t #t #f #f))
(check (list (make-list 2 3) (length '(a (b) c)) (reverse '(a (b c) d))) => ((3 3) 3 (d (b c) a)))
(check (length '#7=(a . #7#)) fails)
(check (list (append) (append '(a)) (append '(a) '() '(b) '(c . d)) (append '() 'a)) => (() (a) (a b c . d) a))
(check (let ((tail (list 1))) (eq? tail (cdr (append '(0) tail)))))
(check (let ((x (list 'a 'b 'c))) (list-set! x 1 'two) (list (list-tail x 2) (list-ref x 1))) => ((c) two))
(check (list-ref '(a) 1) fails)
(check (list (memq 'b '(a b c)) (memq 'd '(a)) (memv 1.5 '(1 1.5)) (member '(a) '(b (a) c)) (member "B" '("a" "b") string-ci=?)) => ((b c) #f (1.5) ((a) c) ("b")))
(check (list (assq 'b '((a 1) (b 2))) (assv 5 '((2 3))) (assoc '(a) '(((a)))) (assoc 2.0 '((1 1) (2 4)) =)) => ((b 2) #f ((a)) (2 4)))
(check (let* ((a (list 1 2)) (b (list-copy a))) (set-car! b 0) (list a b (list-copy '(1 . 2)) (list-copy 5))) => ((1 2) (0 2) (1 . 2) 5))

;; 6.5 Symbols
(check (list (symbol? 'a) (symbol? "a") (symbol=? 'a 'a 'a) (symbol=? 'a 'b) (symbol->string 'Ab) (eq? 'λx (string->symbol "λx"))) => (#t #f #t #f "Ab" #t))

;; 6.6 Characters
(check (list (char? #\a) (char=? #\a #\a #\a) (char<? #\a #\b #\b) (char>? #\b #\a) (char<=? #\a #\a) (char>=? #\a #\b)) => (#t #t #f #t #t #f))
(check (list (char-ci=? #\λ #\Λ) (char-ci<? #\a #\B) (char-ci>? #\a #\B) (char-ci<=? #\A #\a) (char-ci>=? #\A #\b)) => (#t #t #f #t #f))
(check (map (lambda (is?) (map is? '(#\a #\Λ #\x0664 #\x00A0 #\½))) (list char-alphabetic? char-numeric? char-whitespace? char-upper-case? char-lower-case?))
       => ((#t #t #f #f #f) (#f #f #t #f #f) (#f #f #f #t #f) (#f #t #f #f #f) (#t #f #f #f #f)))
(check (map digit-value '(#\3 #\x0664 #\x0AE6 #\a #\x1D7E1)) => (3 4 0 #f 9))
(check (list (char-upcase #\λ) (char-upcase #\ß) (char-downcase #\A) (char-foldcase #\ς) (integer->char 955)) => (#\Λ #\ß #\a #\σ #\λ))
(check (integer->char #xD800) fails)

;; 6.7 Strings
(check (list (string? "") (make-string 2 #\λ) (string #\a #\b) (string-length "aλc") (string-ref "aλc" 1)) => (#t "λλ" "ab" 3 #\λ))
(check (string-ref "abc" 3) fails)
(check (let ((s (make-string 3 #\a))) (string-set! s 1 #\x1F600) (string-set! s 0 #\é) s) => "é\x1F600;a")
(check (list (string=? "a" "a" "a") (string<? "a" "ab" "b") (string>? "λ" "z") (string<=? "b" "a") (string>=? "a" "a")) => (#t #t #t #f #t))
(check (list (string-ci=? "Straße" "STRASSE") (string-ci<? "a" "B") (string-ci>? "a" "B") (string-ci<=? "A" "a") (string-ci>=? "A" "b")) => (#t #t #f #t #f))
(check (list (string-upcase "straße") (string-downcase "ΜΕΛΟΣ ΕΝΑ") (string-foldcase "Maß")) => ("STRASSE" "μελος ενα" "mass"))
(check (list (substring "abcd" 1 3) (string-append "a" "λ" "") (string->list "abc" 1) (list->string '(#\a)) (string-copy "abcd" 2)) => ("bc" "aλ" (#\b #\c) "a" "cd"))
(check (substring "abc" 2 1) fails)
(check (map (lambda (at start) (let ((s (string-copy "abcdefghijklmnopqrstuvwxyz"))) (string-copy! s at s start (+ start 22)) s)) '(3 0) '(1 3))
       => ("abcbcdefghijklmnopqrstuvwz" "defghijklmnopqrstuvwxywxyz"))
(check (let ((s (make-string 4 #\-))) (string-fill! s #\x 1 3) (string-copy! s 3 "λ") s) => "-xxλ")

;; 6.8 Vectors
(check (let ((v (make-vector 3 0))) (vector-set! v 1 'x) (list (vector? v) (vector-length v) (vector-ref v 1) v)) => (#t 3 x #(0 x 0)))
(check (vector-ref #(1) -1) fails)
(check (vector-set! (vector) 0 0) fails)
(check (list (vector->list #(a b c) 1 2) (list->vector '(a)) (vector->string #(#\a #\b) 1) (string->vector "abc" 0 2)) => ((b) #(a) "b" #(#\a #\b)))
(check (list (vector-copy #(a b c) 1) (vector-append #(a) #() #(b))) => (#(b c) #(a b)))
(check (let ((v (vector 1 2 3 4 5))) (vector-copy! v 1 v 0 3) (vector-fill! v 'x 4) v) => #(1 1 2 3 x))
(check (vector-copy! (vector 1) 0 #(1 2)) fails)

;; 6.9 Bytevectors
(check (let ((b (make-bytevector 3 7))) (bytevector-u8-set! b 0 255) (list (bytevector? b) (bytevector-length b) (bytevector-u8-ref b 0) b)) => (#t 3 255 #u8(255 7 7)))
(check (bytevector-u8-set! (bytevector 1) 0 256) fails)
(check (let ((b (bytevector 1 2 3 4))) (bytevector-copy! b 2 b 1 3) (list b (bytevector-copy b 1 2) (bytevector-append #u8(1) #u8(2)))) => (#u8(1 2 2 3) #u8(2) #u8(1 2)))
(check (list (utf8->string #u8(0 #xCE #xBB) 1) (string->utf8 "aλ" 1)) => ("λ" #u8(#xCE #xBB)))
(check (utf8->string #u8(255)) fails)
