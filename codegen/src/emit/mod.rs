//! Writes the Rust of one module from the model.
//!
//! An op is one static descriptor, one handle and one-line accessors; the runtime interprets the rest. Equal tables
//! are written once and shared. Everything stands in a private module that sees the hooks around it.

mod dialect;
mod expr;
mod format;
mod meaning;
mod op;
mod parametric;
mod pattern;
mod rule;

use crate::model::names::is_built_in;
use crate::model::{Fields, Model};
use crate::tablegen::Record;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::RefCell;
use std::hash::BuildHasher;

pub(crate) struct Emitter<'m, 'r> {
    model: &'m Model<'r>,
    module: &'m str,
    names_hooks: bool,
    shared: RefCell<(FxHashMap<u32, String>, TokenStream)>,
}

/// The items of `module`, for an `include!` or a macro's expansion. `derived` names its only op, if it is a derive's.
pub(crate) fn module(model: &Model<'_>, module: &str, names_hooks: bool, derived: Option<&str>) -> TokenStream {
    let inner = derived.map_or(format_ident!("generated"), |name| format_ident!("generated_{name}"));
    let emitter = Emitter { model, module, names_hooks, shared: RefCell::default() };
    let items = [
        emitter.dialect(),
        emitter.enums(),
        emitter.parametrics(),
        emitter.interfaces(),
        emitter.ops(),
        emitter.fallback_meanings().unwrap_or_default(),
        emitter.pattern_sets(),
        emitter.passes(),
    ];
    let extension = (derived.is_none() && !is_built_in(module)).then(|| emitter.extension());
    let shared = emitter.shared.into_inner().1;
    quote! {
        #[allow(unused_imports)]
        pub use #inner::*;

        #[allow(unused, nonstandard_style, unreachable_pub, clippy::all, clippy::pedantic)]
        mod #inner {
            use super::*;
            use opwright::ir::{self, Enum as _, OpClass as _, check::SomeValues as _, codec::Codec as _};
            use opwright::meaning::{Expr as Mx, Form as Mf, Primitive as Mp};
            use opwright::rewrite::{self, IntoOutcome as _};
            use opwright::text::{self, format};

            const NO_MATCH: rewrite::Outcome = Err(rewrite::NoMatch::SILENT);

            #(#items)*
            #extension
            #shared
        }
    }
}

impl<'r> Emitter<'_, 'r> {
    fn is_here(&self, record: Record<'r>) -> bool {
        crate::model::names::module_of(record).is_ok_and(|module| module == self.module)
    }

    /// The name of the item that `define` writes, which is written only once for each `key`.
    fn shared(&self, prefix: &str, key: &TokenStream, define: impl FnOnce(&Ident) -> TokenStream) -> Ident {
        let (keys, items) = &mut *self.shared.borrow_mut();
        let key = format!("{prefix} {key}");
        // A name comes from the content, so that the edit of one def leaves the compiler's work on the others valid.
        let mut number = FxBuildHasher.hash_one(&key) as u16 as u32;
        while keys.get(&number).is_some_and(|other| *other != key) {
            number += 1;
        }
        let name = format_ident!("{prefix}_{number:04x}");
        if keys.insert(number, key).is_none() {
            items.extend(define(&name));
        }
        name
    }

    /// The function that applies `test` to an `it` of the type `subject`.
    fn shared_test(&self, subject: TokenStream, test: TokenStream) -> Ident {
        self.shared("test", &quote!(#subject #test), |name| quote!(fn #name(it: #subject) -> bool { #test }))
    }

    fn shared_static(&self, prefix: &str, ty: TokenStream, value: TokenStream) -> TokenStream {
        let name = self.shared(prefix, &value, |name| quote!(static #name: #ty = #value;));
        quote!(&#name)
    }

    fn shared_slice(&self, prefix: &str, ty: TokenStream, items: Vec<TokenStream>) -> TokenStream {
        let count = number(items.len());
        self.shared_static(prefix, quote!([#ty; #count]), quote!([#(#items),*]))
    }
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// The name of an accessor, a parameter or a field.
fn member(name: &str) -> Ident {
    let name = crate::model::names::snake_case(name);
    match name.as_str() {
        "self" | "super" | "crate" => format_ident!("{name}_"),
        "gen" => Ident::new_raw(&name, Span::call_site()),
        _ => syn::parse_str(&name).unwrap_or_else(|_| Ident::new_raw(&name, Span::call_site())),
    }
}

/// The name of a def's static.
fn constant(record: Record<'_>) -> Ident {
    format_ident!("{}", crate::model::names::snake_case(record.name()).to_uppercase())
}

fn origin(record: Record<'_>) -> TokenStream {
    let (file, line) = crate::model::origin(record);
    let line = Literal::u32_unsuffixed(line);
    quote!(ir::Origin(#file, #line))
}

/// The rustdoc of a record: `lead`, its summary, and its description.
fn documentation(lead: &str, record: Record<'_>) -> TokenStream {
    let summary = if record.is_a("Constraint") { "" } else { record.text("summary").unwrap_or("") };
    let first = [lead, summary].iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(": ");
    let description = crate::reference::description(record);
    let rest = description.lines().map(|line| format!(" {line}"));
    let lines = std::iter::once(format!(" {first}")).chain((!description.is_empty()).then(String::new)).chain(rest);
    quote!(#(#[doc = #lines])*)
}
