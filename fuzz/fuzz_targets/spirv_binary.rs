//! A SPIR-V binary, through reflection, the reader, the printer and the writer.
#![no_main]

use opwright::target::spirv::{self, interface::Interface};
use opwright::text::PrintOptions;
use opwright_fuzz::{accepted, context, reparse};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let context = context();
    let _ = Interface::reflect(bytes).map(|interface| interface.to_json());
    let Some(module) = accepted(&context, spirv::deserialize(&context, "input", bytes)) else { return };
    reparse(&context, &module, PrintOptions::default());
    accepted(&context, spirv::serialize(&context, &module));
});
