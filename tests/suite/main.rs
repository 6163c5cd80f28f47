//! The integration tests, as one binary so that they link once.

mod checker;
mod completions;
mod cpu;
mod defs;
mod extension;
mod kernels;
mod layers;
mod library;
mod loaded;
mod manual;
mod meanings;
mod nests;
mod programs;
mod properties;
mod repeats;
mod run;
mod run_command;
mod spirv;
mod streams;
mod ui;
mod validator;

/// The seeds of a random test. `OPWRIGHT_SEEDS` sets how many there are, and `OPWRIGHT_FIRST_SEED` where they start.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let first = number("OPWRIGHT_FIRST_SEED", 0);
    first..first + number("OPWRIGHT_SEEDS", usual)
}
