//! What the compiler says about defs, derives and their misuse. `TRYBUILD=overwrite` rewrites the expected text.

#[test]
fn ui() {
    // `trybuild` builds every dependency again below this folder, where optimizing them only takes time.
    let settings = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/.cargo");
    std::fs::create_dir_all(&settings).unwrap();
    std::fs::write(settings.join("config.toml"), "[profile.dev.package.\"*\"]\nopt-level = 0\n").unwrap();
    let cases = trybuild::TestCases::new();
    cases.pass("tests/ui/pass/*.rs");
    cases.compile_fail("tests/ui/fail/*.rs");
}
