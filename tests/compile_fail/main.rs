//! Programs that would be wrong at run time do not compile.
//!
//! After a change to a message, `TRYBUILD=overwrite` rewrites the expected errors.

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("compile_fail/cases/*.rs");
}
