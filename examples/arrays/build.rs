//! Generates the `arr` dialect, its rules and its pass.

fn main() {
    opwright_codegen::Build::new("defs/arr.td").write("arr.rs");
}
