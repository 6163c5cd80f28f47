//! Writes each meaning as a tree of statics. A function that is used alike twice is written once.

use super::op::optional;
use super::{Emitter, number, origin};
use crate::model::formula::{Expr, Meaning};
use crate::model::names::camel_case;
use crate::model::op::Op;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

impl Emitter<'_, '_> {
    /// A reference to its static.
    pub(super) fn meaning(&self, meaning: &Meaning) -> TokenStream {
        let (value, folds_if) =
            (self.tree(&meaning.value), optional(meaning.folds_if.as_ref().map(|it| self.tree(it))));
        let Meaning { is_elementwise, folds, .. } = meaning;
        let meaning = quote!(opwright::meaning::Meaning::new(#value, #folds_if, #is_elementwise, #folds));
        self.shared_static("MEANING", quote!(opwright::meaning::Meaning), meaning)
    }

    fn tree(&self, expr: &Expr) -> TokenStream {
        self.shared_static("TREE", quote!(Mx), self.node(expr))
    }

    fn node(&self, expr: &Expr) -> TokenStream {
        let list = |items: &[Expr]| {
            let items = items.iter().map(|item| self.node(item));
            quote!(&[#(#items),*])
        };
        let indexed = |kind: &str, index: usize| {
            let (kind, index) = (format_ident!("{kind}"), number(index));
            quote!(Mx::#kind(#index))
        };
        match expr {
            Expr::Operand(index) => indexed("Operand", *index),
            Expr::Group(index) => indexed("Group", *index),
            Expr::Attr(index) => indexed("Attr", *index),
            Expr::Attached(name, enumeration) => {
                let enumeration = optional(enumeration.as_ref().map(|path| self.descriptor(path)));
                quote!(Mx::Attached(#name, #enumeration))
            }
            Expr::Result(index) => indexed("Result", *index),
            Expr::Local(index) => indexed("Local", *index),
            Expr::Int(value) => {
                let value = Literal::i64_unsuffixed(*value);
                quote!(Mx::Int(#value))
            }
            Expr::Real(value) => {
                let bits = Literal::u64_unsuffixed(value.to_bits());
                quote!(Mx::Real(#bits))
            }
            Expr::Type(path) => {
                let path = self.expr(path);
                quote!(Mx::Type(#path))
            }
            Expr::Apply(name, operands) => {
                let (name, operands) = (format_ident!("{}", camel_case(name)), list(operands));
                quote!(Mx::Apply(Mp::#name, #operands))
            }
            Expr::Form(name, operands) => {
                let (name, operands) = (format_ident!("{}", camel_case(name)), list(operands));
                quote!(Mx::Form(Mf::#name, #operands))
            }
            Expr::Call(body, arguments) => {
                let (body, arguments) = (self.tree(body), list(arguments));
                quote!(Mx::Call(#body, #arguments))
            }
            Expr::Cases(values, arms) => {
                let (values, arms) = (values.iter().map(|&value| Literal::u32_unsuffixed(value)), list(arms));
                quote!(Mx::Cases(&[#(#values),*], #arms))
            }
        }
    }

    /// The rule that folds `op` by its meaning, if its record asks for one.
    pub(super) fn fold_by_meaning(&self, op: &Op<'_>) -> Option<TokenStream> {
        op.meaning.as_ref().filter(|meaning| meaning.folds)?;
        let (root, origin) = (self.descriptor(&op.path()), origin(op.record));
        Some(quote!(rewrite::Rule::by_meaning(#root, #origin)))
    }

    pub(super) fn fallback_meanings(&self) -> Option<TokenStream> {
        let own = self.model.fallbacks.iter().filter(|op| op.module == self.module);
        let rows = own.filter_map(|op| {
            let (mnemonic, meaning) = (op.name.split_once('.')?.1, self.meaning(op.meaning.as_ref()?));
            let operands = number(op.operands.len());
            Some(quote!((#mnemonic, #operands, #meaning)))
        });
        let rows: Vec<_> = rows.collect();
        (!rows.is_empty()).then(|| {
            quote! {
                /// The mnemonic, the number of operands and the meaning of each op that has no record.
                pub(crate) static FALLBACK_MEANINGS: &[(&str, usize, &opwright::meaning::Meaning)] = &[#(#rows),*];
            }
        })
    }
}
