//! MLIR text: what is accepted prints, in both forms, as text that is accepted.
#![no_main]

use opwright::text::PrintOptions;
use opwright_fuzz::{context, parse, reparse};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let context = context();
    let Some(module) = parse(&context, bytes) else { return };
    let mut options = PrintOptions::default();
    reparse(&context, &module, options);
    options.generic = true;
    reparse(&context, &module, options);
});
