//! The macros that take TableGen: `"FILE or TEXT", include = "DIR", module = "PATH", derived = "FILE"`.

use opwright_codegen::tablegen::{Loader, Records};
use opwright_codegen::{Error, Generator, Warning, derive, ods};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::path::PathBuf;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token};

pub(crate) struct Input {
    source: LitStr,
    includes: Vec<String>,
    module: String,
    derived: Vec<String>,
}

impl Parse for Input {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Input> {
        let mut input =
            Input { source: stream.parse()?, includes: Vec::new(), module: String::new(), derived: Vec::new() };
        while stream.parse::<Option<Token![,]>>()?.is_some() && !stream.is_empty() {
            let (key, _, value): (Ident, Token![=], LitStr) = (stream.parse()?, stream.parse()?, stream.parse()?);
            match key.to_string().as_str() {
                "include" => input.includes.push(value.value()),
                "module" => input.module = value.value(),
                "derived" => input.derived.push(value.value()),
                _ => return Err(syn::Error::new(key.span(), "expected `include`, `module` or `derived`")),
            }
        }
        Ok(input)
    }
}

fn package() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default()
}

pub(crate) fn loader() -> Loader {
    Loader::new().embedded(opwright_defs::FILES)
}

fn expand(input: &Input, load: impl FnOnce(Loader) -> Result<Records, Error>) -> syn::Result<TokenStream> {
    let failure = |error: Error| syn::Error::new(input.source.span(), error.to_string().trim_end());
    let loader = input.includes.iter().fold(loader(), |loader, folder| loader.include_dir(package().join(folder)));
    let loader =
        input.derived.iter().try_fold(loader, |loader, file| derive::with_ops_of(loader, &package().join(file)));
    let records = loader.and_then(|loader| ods::translate(load(loader.clone())?, &loader)).map_err(failure)?;
    let generator = Generator::new(&records).map_err(failure)?.naming_hooks();
    let code = generator.tokens(&input.module).map_err(failure)?;
    // The use of something deprecated is the only warning that a macro can cause.
    let warn = |warning: &Warning| {
        let note = format!("\n{warning}");
        quote_spanned!(input.source.span()=> const _: () = { #[deprecated(note = #note)] struct Definition; let _ = Definition; };)
    };
    let warnings: TokenStream = generator.warnings().iter().map(warn).collect();
    // Naming each file in an `include_bytes!` is what makes Cargo rebuild when it changes.
    let files =
        records.files().iter().filter_map(|file| std::path::absolute(file).ok()).map(|file| file.display().to_string());
    Ok(quote!(#(const _: &[u8] = include_bytes!(#files);)* #warnings #code))
}

pub(crate) fn from_file(input: &Input) -> syn::Result<TokenStream> {
    expand(input, |loader| loader.load_file(&package().join(input.source.value())))
}

pub(crate) fn from_text(input: &Input) -> syn::Result<TokenStream> {
    expand(input, |loader| loader.include_dir(package()).load_text("<inline>", &input.source.value()))
}
