//! `#[derive(SpirvOp)]`: reads the struct, writes it as a record, and runs the generator on that.

use opwright_codegen::Generator;
use opwright_codegen::derive::input::{Kind, Op, Shape};
use opwright_codegen::derive::record;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

pub(crate) fn expand(input: &syn::DeriveInput) -> syn::Result<TokenStream> {
    let op = Op::read(input)?;
    let source = record::Source::of(&op);
    let records =
        crate::records::loader().load_text(&source.name, &source.text).map_err(|error| source.blame(&error, &op))?;
    let generator = Generator::new(&records).map_err(|error| source.blame(&error, &op))?;
    let code =
        generator.naming_hooks().single_op(&format!("{}Op", op.ident)).map_err(|error| source.blame(&error, &op))?;
    let conversions = conversions(&op);
    Ok(quote!(#code #conversions))
}

/// The methods that go between the struct and the op in a body.
fn conversions(op: &Op) -> TokenStream {
    let (name, handle) = (&op.ident, format_ident!("{}Op", op.ident));
    let (mut stores, mut setters, mut reads) = (Vec::new(), Vec::new(), Vec::new());
    for field in &op.fields {
        let (member, span) = (&field.ident, field.ty.span());
        let list = match field.shape {
            Shape::One => quote_spanned!(span=> &[self.#member]),
            Shape::Optional => quote_spanned!(span=> self.#member.as_slice()),
            Shape::List => quote_spanned!(span=> &self.#member),
        };
        let accessor = format_ident!("{}", field.name);
        let accessor = if member.to_string().starts_with("r#") { member } else { &accessor };
        reads.push(match (field.kind, field.shape) {
            (Kind::Result, Shape::One) => quote_spanned!(span=> #member: op.#accessor(body).ty(body)),
            (Kind::Result, _) => quote_spanned!(span=> #member: op.#accessor(body).map(|value| value.ty(body))),
            (Kind::Operand, Shape::List) => quote_spanned!(span=> #member: op.#accessor(body).to_vec()),
            (_, Shape::Optional) if field.is_borrowed => {
                quote_spanned!(span=> #member: op.#accessor(body).map(Into::into))
            }
            _ if field.is_borrowed => quote_spanned!(span=> #member: op.#accessor(body).into()),
            _ => quote_spanned!(span=> #member: op.#accessor(body)),
        });
        let setter = format_ident!("set_{}", field.name);
        match (field.kind, field.shape) {
            (Kind::Operand, _) => stores.push(quote!(state.operands(#list);)),
            (Kind::Result, _) => stores.push(quote!(state.results(#list);)),
            (_, Shape::Optional) if field.is_borrowed => {
                setters.push(quote_spanned!(span=> .#setter(self.#member.as_deref(), builder)))
            }
            _ if field.is_borrowed => setters.push(quote_spanned!(span=> .#setter(&self.#member, builder))),
            _ => setters.push(quote_spanned!(span=> .#setter(self.#member, builder))),
        }
    }
    quote! {
        #[allow(dead_code, clippy::useless_conversion)]
        impl #name {
            /// The descriptor, for `Context::register_op`.
            pub fn def() -> &'static opwright::ir::OpDef {
                <#handle as opwright::ir::OpClass>::def()
            }

            /// Builds the op with these fields.
            pub fn build(&self, builder: &mut opwright::ir::Builder<'_>) -> #handle {
                let mut state = opwright::ir::OpState::new(Self::def());
                #(#stores)*
                <#handle as opwright::ir::OpClass>::wrap(builder.insert(&mut state)) #(#setters)*
            }

            /// The fields of an op in a body.
            pub fn read(op: #handle, body: &opwright::ir::Body) -> Self {
                Self { #(#reads),* }
            }
        }
    }
}
