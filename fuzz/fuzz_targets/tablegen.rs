//! TableGen text, through the evaluator, the translation of ODS and the generator.
#![no_main]

use opwright_codegen::tablegen::Loader;
use opwright_codegen::{Generator, ods};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let loader = Loader::new().embedded(opwright_defs::FILES);
    let loaded = loader.load_bytes("input", bytes).and_then(|records| ods::translate(records, &loader));
    let Ok(records) = loaded.map_err(|error| error.to_string()) else { return };
    let Ok(generator) = Generator::new(&records).map_err(|error| error.to_string()) else { return };
    let _ = records.write_json(&mut std::io::sink());
    // The built-in modules that an input includes are the same every time.
    for module in generator.modules().into_iter().filter(|module| !module.starts_with("opwright::")) {
        let _ = generator.rust(module).map_err(|error| error.to_string());
        generator.markdown(&[module]);
    }
});
