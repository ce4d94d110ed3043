//! The names that each library exports.

/// What `features` gives and `cond-expand` tests.
pub(crate) const FEATURES: [&str; 7] = [
    "r7rs",
    "exact-closed",
    "ratios",
    "ieee-float",
    "full-unicode",
    "gclab",
    std::env::consts::FAMILY,
];

pub(super) const LIBRARIES: &[(&str, &str)] = &[
    (
        "(scheme base)",
        "* + - ... / < <= = => > >= _ abs and append apply assoc assq assv begin binary-port?
         boolean=? boolean? bytevector bytevector-append bytevector-copy bytevector-copy!
         bytevector-length bytevector-u8-ref bytevector-u8-set! bytevector? caar cadr
         call-with-current-continuation call-with-port call-with-values call/cc car case cdar
         cddr cdr ceiling char->integer char-ready? char<=? char<? char=? char>=? char>? char?
         close-input-port close-output-port close-port complex? cond cond-expand cons
         current-error-port current-input-port current-output-port define define-record-type
         define-syntax define-values denominator do dynamic-wind else eof-object eof-object? eq?
         equal? eqv? error error-object-irritants error-object-message error-object? even? exact
         exact-integer-sqrt exact-integer? exact? expt features file-error? floor floor-quotient
         floor-remainder floor/ flush-output-port for-each gcd get-output-bytevector
         get-output-string guard if include include-ci inexact inexact? input-port-open?
         input-port? integer->char integer? lambda lcm length let let* let*-values let-syntax
         let-values letrec letrec* letrec-syntax list list->string list->vector list-copy
         list-ref list-set! list-tail list? make-bytevector make-list make-parameter make-string
         make-vector map max member memq memv min modulo negative? newline not null?
         number->string number? numerator odd? open-input-bytevector open-input-string
         open-output-bytevector open-output-string or output-port-open? output-port? pair?
         parameterize peek-char peek-u8 port? positive? procedure? quasiquote quote quotient
         raise raise-continuable rational? rationalize read-bytevector read-bytevector! read-char
         read-error? read-line read-string read-u8 real? remainder reverse round set! set-car!
         set-cdr! square string string->list string->number string->symbol string->utf8
         string->vector string-append string-copy string-copy! string-fill! string-for-each
         string-length string-map string-ref string-set! string<=? string<? string=? string>=?
         string>? string? substring symbol->string symbol=? symbol? syntax-error syntax-rules
         textual-port? truncate truncate-quotient truncate-remainder truncate/ u8-ready? unless
         unquote unquote-splicing utf8->string values vector vector->list vector->string
         vector-append vector-copy vector-copy! vector-fill! vector-for-each vector-length
         vector-map vector-ref vector-set! vector? when with-exception-handler write-bytevector
         write-char write-string write-u8 zero?",
    ),
    ("(scheme case-lambda)", "case-lambda"),
    (
        "(scheme char)",
        "char-alphabetic? char-ci<=? char-ci<? char-ci=? char-ci>=? char-ci>? char-downcase
         char-foldcase char-lower-case? char-numeric? char-upcase char-upper-case?
         char-whitespace? digit-value string-ci<=? string-ci<? string-ci=? string-ci>=?
         string-ci>? string-downcase string-foldcase string-upcase",
    ),
    ("(scheme complex)", "angle imag-part magnitude make-polar make-rectangular real-part"),
    (
        "(scheme cxr)",
        "caaar caadr cadar caddr cdaar cdadr cddar cdddr caaaar caaadr caadar caaddr cadaar
         cadadr caddar cadddr cdaaar cdaadr cdadar cdaddr cddaar cddadr cdddar cddddr",
    ),
    ("(scheme eval)", "environment eval"),
    (
        "(scheme file)",
        "call-with-input-file call-with-output-file delete-file file-exists?
         open-binary-input-file open-binary-output-file open-input-file open-output-file
         with-input-from-file with-output-to-file",
    ),
    ("(scheme inexact)", "acos asin atan cos exp finite? infinite? log nan? sin sqrt tan"),
    ("(scheme lazy)", "delay delay-force force make-promise promise?"),
    ("(scheme load)", "load"),
    (
        "(scheme process-context)",
        "command-line emergency-exit exit get-environment-variable get-environment-variables",
    ),
    ("(scheme read)", "read"),
    ("(scheme repl)", "interaction-environment"),
    ("(scheme time)", "current-jiffy current-second jiffies-per-second"),
    ("(scheme write)", "display write write-shared write-simple"),
    ("(scheme r5rs)", "exact->inexact inexact->exact null-environment scheme-report-environment"),
    (
        "(gclab)",
        "collect collect-young dump-performance-information ephemeron-broken? ephemeron-key
         ephemeron-value ephemeron? gc-statistics make-ephemeron make-weak-box
         reset-performance-information run-seed run-size weak-box-value weak-box?",
    ),
];

/// The names in the library that is written `name`.
pub(super) fn exports(name: &str) -> Option<impl Iterator<Item = &'static str>> {
    LIBRARIES.iter().any(|(known, _)| *known == name).then(|| {
        // The older standard's names are spread over the others, so this has all of theirs.
        let has =
            move |library: &str| library == name || name == "(scheme r5rs)" && library != "(gclab)";
        LIBRARIES.iter().filter(move |it| has(it.0)).flat_map(|it| it.1.split_ascii_whitespace())
    })
}

/// The message for a variable that has no value.
pub(crate) fn explain_unbound(name: &str) -> String {
    let has = |names: &str| names.split_ascii_whitespace().any(|it| it == name);
    match LIBRARIES.iter().find(|(_, names)| has(names)) {
        Some((library, _)) => format!("unbound variable: {name}; import it from {library}"),
        None => format!("unbound variable: {name}"),
    }
}
