//! The steps that the fuzz targets share. A refusal is a fine outcome, but it must render.

use opwright::ir::{Context, Diagnostic, Module};
use opwright::text::{self, ParseOptions, PrintOptions};

/// A context with every built-in dialect, on one thread so that coverage is repeatable.
pub fn context() -> Context {
    let mut context = opwright::pipeline::context();
    context.set_threads(1);
    context
}

/// The value, or `None` once the error has been rendered.
pub fn accepted<T>(context: &Context, result: Result<T, Diagnostic>) -> Option<T> {
    result.map_err(|error| context.render(&error)).ok()
}

/// Reads MLIR text as the command line does.
pub fn parse(context: &Context, bytes: &[u8]) -> Option<Module> {
    let source = text::decode(bytes.to_vec()).ok()?;
    accepted(context, text::parse(context, "input", source, ParseOptions::default()))
}

/// Panics unless the text of `module` can be read back.
pub fn reparse(context: &Context, module: &Module, options: PrintOptions) {
    let printed = text::print(context, module, options);
    if let Err(error) = text::parse(context, "printed", printed, ParseOptions::default()) {
        panic!("the printed module does not parse: {}", context.render(&error));
    }
}
