//! Writes paths, hooks' arguments, predicates, and the reading of an op's parts.

use super::{Emitter, number};
use crate::model::attr::{AttrType, Presence};
use crate::model::field::{Arity, Field};
use crate::model::hook::{Call, Expr, Hook, Pred};
use crate::model::names::is_built_in;
use crate::model::op::Op;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

/// The modules that the generated code imports, and that would hide the user's.
const IMPORTED: [&str; 4] = ["ir::", "text::", "rewrite::", "format::"];

impl Emitter<'_, '_> {
    /// A path or a type, as the generated module spells it.
    pub(super) fn rust(&self, text: &str) -> TokenStream {
        let mut text = match text.strip_prefix("self::") {
            Some(rest) => format!("super::{rest}"),
            None if text.starts_with("super::") || IMPORTED.iter().any(|name| text.starts_with(name)) => {
                format!("super::{text}")
            }
            None => text.to_owned(),
        };
        if !self.module.is_empty() {
            // Only the module's own types and statics are sure to be found without their path.
            let prefix = format!("{}::", self.module);
            while let Some(at) = text
                .match_indices(&prefix)
                .map(|found| found.0)
                .find(|at| text[at + prefix.len()..].starts_with(char::is_uppercase))
            {
                text.replace_range(at..at + prefix.len(), "");
            }
        }
        for name in ["ir::", "text::", "rewrite::"] {
            text = text.replace(&format!("opwright::{name}"), name);
        }
        text.parse().expect("the model holds only Rust that parses")
    }

    pub(super) fn descriptor(&self, path: &str) -> TokenStream {
        let path = self.rust(&format!("{path}_DEF"));
        quote!(&#path)
    }

    /// A call of a hook.
    pub(super) fn invoke(&self, hook: &Hook, arguments: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let (path, arguments) = (self.rust(&hook.path), arguments.into_iter());
        let call = quote!(#path(#(#arguments),*));
        if !self.names_hooks || hook.wanted_by.is_empty() || is_built_in(&hook.path) {
            return call;
        }
        // The compiler names the macro that an error comes from.
        let witness =
            format_ident!("hook_of_def_{}", hook.wanted_by.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        quote!(({ macro_rules! #witness { () => { #call }; } #witness!() }))
    }

    /// `op` is what `$op` and `$name` refer to, through the variables `op` and `body`.
    pub(super) fn arguments(&self, call: &Call, op: Option<&Op<'_>>) -> Vec<TokenStream> {
        let argument = |argument: &Expr| match (argument, op) {
            (Expr::Field(field), Some(op)) => self.read(op, *field, &quote!(op), &quote!(body)),
            (Expr::Op, Some(op)) if !call.hook.path.starts_with("opwright::ir::") => self.handle(op, &quote!(op)),
            _ => self.expr(argument),
        };
        call.arguments.iter().map(argument).collect()
    }

    /// The op in `variable`, for a hook that may take its handle or the untyped op.
    pub(super) fn handle(&self, op: &Op<'_>, variable: &TokenStream) -> TokenStream {
        let path = self.rust(&op.path());
        if op.has_handle { quote!(#path::wrap(#variable).into()) } else { variable.clone() }
    }

    pub(super) fn expr(&self, expr: &Expr) -> TokenStream {
        match expr {
            Expr::Bool(value) => quote!(#value),
            Expr::Int(value) => value.to_string().parse().expect("a number is a token"),
            Expr::Float(value) => format!("{value:?}").parse().expect("a number is a token"),
            Expr::Text(text) => quote!(#text),
            Expr::List(items) => {
                let items = items.iter().map(|item| self.expr(item));
                quote!(&[#(#items),*])
            }
            Expr::Path(path) => self.rust(path),
            Expr::Call(call) => self.invoke(&call.hook, self.arguments(call, None)),
            Expr::Closure(pred) => {
                let test = self.pred(pred);
                quote!(|it| #test)
            }
            Expr::Descriptor(path) => self.descriptor(path),
            Expr::Field(_) | Expr::Op => quote!(op),
        }
    }

    /// A test of the variable `it`.
    pub(super) fn pred(&self, pred: &Pred) -> TokenStream {
        let operand = |part: &Pred| {
            let test = self.pred(part);
            if matches!(part, Pred::All(parts) | Pred::Any(parts) if !parts.is_empty()) {
                quote!((#test))
            } else {
                test
            }
        };
        match pred {
            Pred::All(parts) if parts.is_empty() => quote!(true),
            Pred::Any(parts) if parts.is_empty() => quote!(false),
            Pred::All(parts) => {
                let parts = parts.iter().map(operand);
                quote!(#(#parts)&&*)
            }
            Pred::Any(parts) => {
                let parts = parts.iter().map(operand);
                quote!(#(#parts)||*)
            }
            Pred::Not(part) => {
                let test = operand(part);
                quote!(!#test)
            }
            Pred::Test(call) => self.invoke(&call.hook, std::iter::once(quote!(it)).chain(self.arguments(call, None))),
            Pred::IsType(path) => {
                let path = self.rust(path);
                quote!(#path::cast(it).is_some())
            }
            Pred::Accepts(codec) => {
                let codec = self.rust(codec);
                quote!(<#codec>::accepts(it))
            }
            Pred::HoldsType(inner) | Pred::Each(inner) => {
                let (function, test) =
                    (if matches!(pred, Pred::Each(_)) { quote!(each) } else { quote!(holds_type) }, self.pred(inner));
                quote!(ir::predicate::#function(it, |it| #test))
            }
        }
    }

    /// The Rust type of what [`Emitter::decode`] gives.
    pub(super) fn value_type(&self, ty: &AttrType<'_>) -> TokenStream {
        let value = self.rust(&ty.value);
        if ty.presence == Presence::Optional { quote!(Option<#value>) } else { value }
    }

    /// The Rust value of a stored attribute.
    pub(super) fn decode(&self, ty: &AttrType<'_>, stored: TokenStream) -> TokenStream {
        let codec = self.rust(&ty.codec);
        match &ty.presence {
            Presence::Required => quote!(<#codec>::read(#stored)),
            Presence::Optional => quote!(#stored.and_then(<#codec>::decode)),
            Presence::Unit => quote!(#stored.is_some()),
            Presence::Default(default) => {
                let (default, owned) = (self.expr(default), ty.value.starts_with("Vec<"));
                let default = if owned { quote!(<[_]>::to_vec(#default)) } else { default };
                quote!(#stored.and_then(<#codec>::decode).unwrap_or_else(|| #default))
            }
        }
    }

    /// The Rust type of what [`Emitter::encode`] takes.
    pub(super) fn input_type(&self, ty: &AttrType<'_>) -> TokenStream {
        let input = self.rust(&ty.input);
        if ty.presence == Presence::Optional { quote!(Option<#input>) } else { input }
    }

    /// The attribute to store, as an `Option`. Where the codec takes a reference, `input` may also be owned.
    pub(super) fn encode(&self, ty: &AttrType<'_>, optional: bool, input: TokenStream) -> TokenStream {
        let (codec, borrow) = (self.rust(&ty.codec), ty.input.starts_with('&').then(|| quote!(&)));
        match ty.presence {
            Presence::Unit => quote!(#input.then(ir::Attr::unit)),
            _ if optional => quote!(#input.map(|it| <#codec>::encode(#borrow it))),
            _ if borrow.is_some() => quote!(Some(<#codec>::encode(&(#input)[..]))),
            _ => quote!(Some(<#codec>::encode(#input))),
        }
    }

    /// The Rust type of what [`Emitter::read`] gives.
    pub(super) fn read_type(&self, op: &Op<'_>, field: Field) -> TokenStream {
        let one = match field {
            Field::Attr(index) => return self.value_type(&op.attrs[index].ty),
            Field::Region(_) if op.has("ISOLATED") => return quote!(&ir::Body),
            Field::Result(_) | Field::AllResults if op.arity(field) == Arity::Variadic => return quote!(ir::Values),
            Field::Region(_) => quote!(ir::Region),
            Field::Successor(_) => quote!(ir::Block),
            _ => quote!(ir::Value),
        };
        by_arity(op.arity(field), one)
    }

    /// What the accessor of `field` returns.
    pub(super) fn read(&self, op: &Op<'_>, field: Field, variable: &TokenStream, body: &TokenStream) -> TokenStream {
        let (all, index) = match field {
            Field::Attr(index) => {
                let position = number(index);
                return self.decode(&op.attrs[index].ty, quote!(#variable.attr_at(#position, #body)));
            }
            Field::Region(_) if op.has("ISOLATED") => {
                return quote!(#variable.nested(#body).expect("no pass is inside this op"));
            }
            Field::AllOperands => return quote!(#variable.operands(#body)),
            Field::AllResults => return quote!(#variable.results(#body).collect::<ir::Values>()),
            Field::Operand(index) => (quote!(operand_group), index),
            Field::Result(index) => (quote!(result_group), index),
            Field::Region(index) => (quote!(regions), index),
            Field::Successor(index) => (quote!(successors), index),
        };
        let index = number(index);
        let group = match field {
            Field::Operand(_) if is_direct(op, field) => return quote!(#variable.operand(#index, #body)),
            Field::Result(_) if is_direct(op, field) => return quote!(#variable.result(#index, #body)),
            Field::Operand(_) | Field::Result(_) => quote!(#variable.#all(#index, #body)),
            _ if op.arity(field) == Arity::One => return quote!(#variable.#all(#body)[#index]),
            _ => quote!((&#variable.#all(#body)[#index..])),
        };
        pick(op.arity(field), group)
    }
}

/// Whether `field` is one operand or result whose position among all is that of its declaration.
pub(super) fn is_direct(op: &Op<'_>, field: Field) -> bool {
    let up_to = match field {
        Field::Operand(index) => &op.operands[..=index],
        Field::Result(index) => &op.results[..=index],
        _ => return false,
    };
    up_to.iter().all(|each| each.arity == Arity::One)
}

/// `T`, `Option<T>` or `&[T]`.
pub(super) fn by_arity(arity: Arity, one: TokenStream) -> TokenStream {
    match arity {
        Arity::One => one,
        Arity::Optional => quote!(Option<#one>),
        Arity::Variadic => quote!(&[#one]),
    }
}

/// From a list to the only item, the optional one, or the list.
pub(super) fn pick(arity: Arity, list: TokenStream) -> TokenStream {
    match arity {
        Arity::One => quote!(#list[0]),
        Arity::Optional => quote!(#list.first().copied()),
        Arity::Variadic => list,
    }
}

/// The reverse of [`pick`].
pub(super) fn as_slice(arity: Arity, value: TokenStream) -> TokenStream {
    match arity {
        Arity::One => quote!(&[#value]),
        Arity::Optional => quote!(#value.as_slice()),
        Arity::Variadic => value,
    }
}

pub(super) fn hexadecimal(value: u64) -> Literal {
    format!("{value:#x}").parse().unwrap_or_else(|_| Literal::u64_unsuffixed(value))
}
