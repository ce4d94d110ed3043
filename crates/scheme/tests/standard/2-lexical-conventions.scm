(include "harness.scm")

;; 2.1 Identifiers
(check (map symbol? '(... + +soup+ <=? ->string a34kTMNs |two words| || - +.a .b λ)) => (#t #t #t #t #t #t #t #t #t #t #t #t))
(check (eq? '|H\x65;llo| 'Hello))
(check (eq? 'abc 'ABC) => #f)
(check (parsed "#!fold-case (ABC #\\NEWLINE |ABC| #!no-fold-case Def)") => (abc #\newline ABC Def))
(check (let ((port (open-input-string "#!fold-case A B"))) (read port) (read port)) => b)

;; 2.2 Comments
(check (parsed "; one\n#| two #| nested |# |# #;(three) four") => four)
(check (parsed "(a #; #;b c d . #;e f #;g)") => (a d . f))
(check (parsed "(a #;(b #;c d) e)") => (a e))

;; 2.3 Other notations
(check (parsed "('a `(b ,c ,@d))") => ((quote a) (quasiquote (b (unquote c) (unquote-splicing d)))))
(check (parsed "(#t #f #true #false #(1) #u8(1 2) (a . (b . (c))))") => (#t #f #t #f #(1) #u8(1 2) (a b c)))
(check (parsed "\"a\\tb\\\\\\\"\\x3bb;\\   \n   c\"") => "a\tb\\\"λc")
(check (map char->integer '(#\alarm #\backspace #\delete #\escape #\newline #\null #\return #\space #\tab #\x41 #\x #\())
       => (7 8 127 27 10 0 13 32 9 65 120 40))
(check (eof-object? (parsed " ; nothing")))

;; 2.4 Datum labels
(check (let ((x '#0=(a b . #0#))) (eq? x (cddr x))))
(check (let ((x (parsed "(#1=(1) #1# #2=#(#2#))"))) (and (eq? (car x) (cadr x)) (eq? (caddr x) (vector-ref (caddr x) 0)))))

(define (refused? text) (guard (error (#t (read-error? error))) (parsed text) #f))
(check (map refused? '("(a" ")" "(. a)" "(a . b c)" "(a .)" "\"a" "#\\nothing" "#u8(256)" "#1#" "#0=#0#" "#;" "#|" "(#;a . b)" "1+2i"))
       => (#t #t #t #t #t #t #t #t #t #t #t #t #t #t))
