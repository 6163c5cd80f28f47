//! Writes enums, and the types and attributes that have parameters.

use super::op::optional;
use super::{Emitter, documentation, member, number, origin};
use crate::model::attr::{Attribute, Presence};
use crate::model::enums::{Case, Enum};
use crate::model::format::Owner;
use crate::model::names::rust_name;
use crate::model::parametric::Parametric;
use crate::tablegen::Record;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

impl Emitter<'_, '_> {
    pub(super) fn enums(&self) -> TokenStream {
        self.model
            .enums
            .iter()
            .filter(|each| self.is_here(each.record))
            .flat_map(|each| [enumeration(each), self.cases(each)])
            .collect()
    }

    /// A Rust enum beside the handle, where the cases are all that there can be and its name is free.
    fn cases(&self, each: &Enum<'_>) -> TokenStream {
        let name = format_ident!("{}", rust_name(each.record).expect("the model has checked the name"));
        let cases = format_ident!("{name}Case");
        let (model, text) = (self.model, cases.to_string());
        let records =
            model.enums.iter().map(|other| other.record).chain(model.parametrics.iter().map(|other| other.record));
        let mut records = records
            .chain(model.ops.iter().map(|op| op.record))
            .chain(model.interfaces.iter().map(|other| other.record));
        let is_taken =
            |record: Record<'_>| record.name().split_once('_').map_or(record.name(), |(_, rest)| rest) == text;
        if each.open || !each.separator.is_empty() || each.cases.is_empty() || records.any(is_taken) {
            return TokenStream::new();
        }
        // Of two cases with one value, the first stands for both.
        let is_first =
            |(index, case): &(usize, &Case)| each.cases[..*index].iter().all(|earlier| earlier.value != case.value);
        let symbols = each.cases.iter().enumerate().filter(is_first).map(|(_, case)| format_ident!("{}", case.symbol));
        quote!(opwright::enum_cases!(#name, #cases, #(#symbols)*);)
    }

    pub(super) fn parametrics(&self) -> TokenStream {
        self.model
            .parametrics
            .iter()
            .filter(|each| self.is_here(each.record))
            .map(|each| self.parametric(each))
            .collect()
    }

    fn parametric(&self, each: &Parametric<'_>) -> TokenStream {
        let name = format_ident!("{}", rust_name(each.record).expect("the model has checked the name"));
        let (def, full_name, origin) = (format_ident!("{name}_DEF"), &each.name, origin(each.record));
        let (sigil, wrapped, handle, make) = match each.is_type {
            true => ("!", quote!(ir::Type), quote!(type_handle), quote!(make_type)),
            false => ("#", quote!(ir::Attr), quote!(attr_handle), quote!(make_attr)),
        };
        let docs = documentation(&format!("`{sigil}{full_name}`"), each.record);
        let (params, syntax) =
            (self.attr_specs(&each.params), self.syntax(&each.format, Owner::Parametric(&each.params)));
        let verify = each.verifier.as_ref().map(|hook| self.invoke(hook, [quote!(#name::read(Some(it)))]));
        let verify = optional(verify.map(|call| quote!(|it| #call)));
        let names: Vec<_> = each.params.iter().map(|param| member(param.name)).collect();
        let inputs = each.params.iter().map(|param| self.input_type(&param.ty));
        let stored = each
            .params
            .iter()
            .zip(&names)
            .map(|(param, name)| self.encode(&param.ty, param.ty.presence == Presence::Optional, quote!(#name)));
        let accessors = each.params.iter().enumerate().map(|(index, Attribute { name, ty })| {
            let (method, value_type, index) = (member(name), self.value_type(ty), number(index));
            let (docs, value) = (
                crate::reference::escaped(&format!(" A parameter: {}.", ty.summary)),
                self.decode(ty, quote!(self.params()[#index])),
            );
            quote!(#[doc = #docs] #[inline] pub fn #method(self) -> #value_type { #value })
        });
        let only = (each.is_type && each.params.is_empty()).then(|| {
            quote!(
                #[doc(hidden)]
                #[inline]
                pub fn only() -> ir::Type {
                    Self::get().0
                }
            )
        });
        quote! {
            #docs
            #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
            pub struct #name(#wrapped);
            opwright::#handle!(#name, #def);
            impl #name {
                /// The one with these parameters. `check` checks them at once, and else the verifier does where it is used.
                #[inline] pub fn get(#(#names: #inputs),*) -> Self { Self(#def.#make(&[#(#stored),*])) }
                #only
                #(#accessors)*
            }
            #[doc(hidden)]
            pub static #def: ir::ParametricDef =
                ir::ParametricDef { name: #full_name, params: #params, syntax: #syntax, verify: #verify, origin: #origin };
        }
    }
}

fn enumeration(each: &Enum<'_>) -> TokenStream {
    let name = format_ident!("{}", rust_name(each.record).expect("the model has checked the name"));
    let (def, full_name, separator, open) = (format_ident!("{name}_DEF"), &each.name, each.separator, each.open);
    let docs = documentation(&format!("`#{full_name}`"), each.record);
    let symbols = each.cases.iter().map(|case| format_ident!("{}", case.symbol));
    let values: Vec<_> = each.cases.iter().map(|case| Literal::u32_unsuffixed(case.value)).collect();
    let (spellings, cases) = each.table();
    let (starts, ends) =
        (cases.iter().map(|case| number(case.1.into())), cases.iter().map(|case| number(case.2.into())));
    let storage = match each.width().map(Literal::u32_unsuffixed) {
        Some(width) => quote!(Integer(#width)),
        None if each.storage == "bare" => quote!(Bare),
        None => quote!(Angled),
    };
    quote! {
        #docs
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct #name(pub(crate) u32);
        opwright::enum_handle!(#name, #def, #(#symbols #values #starts #ends)*);
        #[doc(hidden)]
        pub static #def: ir::EnumDef = ir::EnumDef {
            name: #full_name,
            spellings: #spellings,
            cases: #name::CASES,
            separator: #separator,
            storage: ir::EnumStorage::#storage,
            open: #open,
        };
    }
}
