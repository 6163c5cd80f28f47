//! What the compiler says about defs, derives and their misuse. `TRYBUILD=overwrite` rewrites the expected text.

#[test]
fn ui() {
    let cases = trybuild::TestCases::new();
    cases.pass("tests/ui/pass/*.rs");
    cases.compile_fail("tests/ui/fail/*.rs");
}
