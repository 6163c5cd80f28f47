//! Writes a module's dialect, interfaces and passes.

use super::op::optional;
use super::{Emitter, constant, documentation, member, number, origin};
use crate::model::Fields;
use crate::model::interface::{Interface, Method};
use crate::model::names::{path_of, rust_name};
use crate::model::op::Op;
use crate::model::pass::Pass;
use crate::model::rule::Home;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

impl<'r> Emitter<'_, 'r> {
    pub(super) fn dialect(&self) -> TokenStream {
        let Some(dialect) = self.model.dialects.iter().find(|dialect| dialect.module == self.module) else {
            return quote!();
        };
        let (record, name, docs) =
            (dialect.record, dialect.name, documentation(&format!("`{}`", dialect.name), dialect.record));
        let own_ops = || self.model.ops.iter().filter(|op| op.dialect == record && op.module == self.module);
        let ops = own_ops().map(|op| self.descriptor(&op.path()));
        let parametrics = |is_type: bool| {
            let own =
                self.model.parametrics.iter().filter(move |each| each.is_type == is_type && self.is_here(each.record));
            own.map(|each| self.descriptor(&path_of(each.record).expect("the model has checked the name")))
        };
        let (types, attrs) = (parametrics(true), parametrics(false));
        let enums =
            self.model.enums.iter().filter(|each| self.is_here(each.record)).map(|each| self.descriptor(&each.path));
        let folders = own_ops().filter_map(|op| Some(self.folder(op, op.folder.as_ref()?)));
        let by_meaning = own_ops().filter_map(|op| self.fold_by_meaning(op));
        let folds = by_meaning.chain(self.rules(Home::Folds(record))).chain(folders);
        let canonicalizations = self.rules(Home::Canonicalizations(record));
        let composites = dialect.composites.iter().map(|hook| self.rust(&hook.path));
        let (keeps_types, keeps_attrs) = (record.flag("keepsUnknownTypes"), record.flag("keepsUnknownAttrs"));
        let data = composites.chain(
            (keeps_types || keeps_attrs).then(|| quote!(ir::OpenDialect { types: #keeps_types, attrs: #keeps_attrs })),
        );
        let hook = |hook: &Option<_>, names: &[&str]| {
            let names: Vec<_> = names.iter().map(|name| format_ident!("{name}")).collect();
            let call = hook.as_ref().map(|hook| self.invoke(hook, names.iter().map(|name| quote!(#name))));
            optional(call.map(|call| quote!(|#(#names),*| #call)))
        };
        let materializer = hook(&dialect.materializer, &["attr", "ty", "builder"]);
        let verifier = hook(&dialect.attribute_verifier, &["op", "name", "attr", "scope"]);
        let fallback = hook(&dialect.op_fallback, &["mnemonic"]);
        quote! {
            #docs
            pub static DIALECT: ir::Dialect =
                ir::Dialect::new(#name, &[#(#ops),*], &[#(#types),*], &[#(#attrs),*], &[#(#enums),*], &[&DIALECT_RULES #(, &#data)*])
                    .with_hooks(#materializer, #verifier, #fallback);
            static DIALECT_RULES: rewrite::DialectRules =
                rewrite::DialectRules { folds: &[#(#folds),*], canonicalizations: &[#(#canonicalizations),*] };
        }
    }

    /// The ops of this module whose dialect is generated elsewhere.
    pub(super) fn added_ops(&self) -> impl Iterator<Item = &Op<'r>> {
        self.model.ops.iter().filter(|op| op.module == self.module && !self.is_here(op.dialect))
    }

    pub(super) fn extension(&self) -> TokenStream {
        let dialect =
            optional(self.model.dialects.iter().any(|dialect| dialect.module == self.module).then(|| quote!(&DIALECT)));
        let (ops, additions) = (self.added_ops().map(|op| self.descriptor(&op.path())), self.additions());
        let passes = self.model.passes.iter().map(|pass| pass.record).filter(|&pass| self.is_here(pass)).map(constant);
        let sets = self.model.sets.iter().copied().filter(|&set| self.is_here(set)).map(constant);
        let additions = self.shared_slice("ADDITIONS", quote!(rewrite::PatternSet), additions);
        quote! {
            /// All that is defined here, to register in one call.
            pub static EXTENSION: opwright::pass::Extension =
                opwright::pass::Extension::new(#dialect, &[#(#ops),*], &[#(&#passes),*], &[#(&#sets),*], #additions);
        }
    }

    pub(super) fn signature(&self, method: &Method<'_>) -> TokenStream {
        let (names, types) = (
            method.parameters.iter().map(|each| member(each.0)),
            method.parameters.iter().map(|each| self.rust(each.1)),
        );
        let (name, result) = (member(method.name), self.rust(method.result));
        quote!(fn #name(self, body: &ir::Body #(, #names: #types)*) -> #result)
    }

    pub(super) fn interfaces(&self) -> TokenStream {
        self.model.interfaces.iter().filter(|each| self.is_here(each.record)).map(|each| self.interface(each)).collect()
    }

    fn interface(&self, interface: &Interface<'_>) -> TokenStream {
        let name = format_ident!("{}", rust_name(interface.record).expect("the model has checked the name"));
        let (table, handle) = (format_ident!("{name}Methods"), format_ident!("{name}Op"));
        let (docs, handle_docs) = (documentation("", interface.record), format!(" Any op that implements [`{name}`]."));
        let (mut declarations, mut fields, mut entries, mut calls) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for method in &interface.methods {
            let (method_name, signature, docs) =
                (member(method.name), self.signature(method), format!(" {}", method.summary));
            let names: Vec<_> = method.parameters.iter().map(|each| member(each.0)).collect();
            let (types, result) = (method.parameters.iter().map(|each| self.rust(each.1)), self.rust(method.result));
            declarations.push(quote!(#[doc = #docs] #signature;));
            fields.push(quote!(#method_name: fn(ir::Op, &ir::Body #(, #types)*) -> #result));
            entries.push(
                quote!(#method_name: |op, body #(, #names)*| #name::#method_name(T::wrap(op), body #(, #names)*)),
            );
            calls.push(quote!(#[doc = #docs] pub #signature { (self.1.#method_name)(self.0, body #(, #names)*) }));
        }
        quote! {
            #docs
            pub trait #name: ir::OpClass { #(#declarations)* }
            #[doc(hidden)]
            pub struct #table { #(#fields),* }
            impl #table {
                #[doc(hidden)]
                pub const fn of<T: #name>() -> Self { Self { #(#entries),* } }
            }
            #[doc = #handle_docs]
            #[derive(Clone, Copy)]
            pub struct #handle(ir::Op, &'static #table);
            impl #handle {
                /// The handle of `op`, if it implements the interface.
                pub fn cast(op: ir::Op, body: &ir::Body) -> Option<Self> { Some(Self(op, op.def(body).data()?)) }
                /// The untyped op.
                pub fn op(self) -> ir::Op { self.0 }
                #(#calls)*
            }
        }
    }

    pub(super) fn passes(&self) -> TokenStream {
        let passes: Vec<_> = self.model.passes.iter().filter(|pass| self.is_here(pass.record)).collect();
        let (items, names) =
            (passes.iter().map(|pass| self.pass(pass)), passes.iter().map(|pass| constant(pass.record)));
        let all = (!passes.is_empty()).then(|| {
            quote! {
                /// The passes of this module.
                pub static PASSES: &[&opwright::pass::PassDef] = &[#(&#names),*];
            }
        });
        quote!(#(#items)* #all)
    }

    fn pass(&self, pass: &Pass<'_>) -> TokenStream {
        let Pass { record, name, anchor, options, run } = pass;
        let (constant, origin, docs) =
            (constant(*record), origin(*record), documentation(&format!("`--{name}`"), *record));
        let (summary, values) = (
            record.text("summary").unwrap_or(""),
            format_ident!("{}Options", rust_name(*record).expect("the model has checked the name")),
        );
        let fields: Vec<_> = options.iter().map(|option| member(option.name)).collect();
        let (types, positions) = (options.iter().map(|option| self.rust(option.ty)), (0..options.len()).map(number));
        let (names, defaults) = (options.iter().map(|option| option.name), options.iter().map(|option| option.default));
        let summaries: Vec<_> = options.iter().map(|option| option.summary).collect();
        let has_options = !options.is_empty();
        let values_docs = format!(" The options of `--{name}`.");
        let definition = has_options.then(|| quote!(#[doc = #values_docs] #[non_exhaustive] pub struct #values { #(#[doc = #summaries] pub #fields: #types),* }));
        let read = has_options.then(|| quote!(let options = #values { #(#fields: given.get(#positions)?),* };));
        let arguments = self.arguments(run, None).into_iter().chain(has_options.then(|| quote!(&options)));
        let call = self.invoke(&run.hook, arguments.chain([quote!(anchor)]));
        quote! {
            #definition
            #docs
            pub static #constant: opwright::pass::PassDef = opwright::pass::PassDef {
                name: #name,
                summary: #summary,
                anchor: #anchor,
                options: &[#(opwright::pass::PassOption { name: #names, default: #defaults, summary: #summaries }),*],
                origin: #origin,
                create: &|given| { #read Ok(Box::new(move |anchor| #call)) },
            };
        }
    }
}
