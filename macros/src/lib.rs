//! The macros of opwright. Use them through that crate, which documents them.

mod derive;
mod records;

use proc_macro::TokenStream;

/// Generates the records of a `.td` file, which is relative to the package.
#[proc_macro]
pub fn include_tablegen(input: TokenStream) -> TokenStream {
    syn::parse(input).and_then(|input| records::from_file(&input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Generates the records in a string literal.
#[proc_macro]
pub fn tablegen(input: TokenStream) -> TokenStream {
    syn::parse(input).and_then(|input| records::from_text(&input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Defines a SPIR-V op by a struct of its operands, attributes and result.
#[proc_macro_derive(SpirvOp, attributes(spirv, operand, attribute, result))]
pub fn derive_spirv_op(input: TokenStream) -> TokenStream {
    syn::parse(input).and_then(|input| derive::expand(&input)).unwrap_or_else(syn::Error::into_compile_error).into()
}
