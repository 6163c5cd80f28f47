//! Generates the `toy` dialect. `opwright::include_tablegen!` would do the same without a build script.

fn main() {
    opwright_codegen::Build::new("defs/toy.td").write("toy.rs");
}
