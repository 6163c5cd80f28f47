//! Writes each op's descriptor, handle, accessors, builder and adaptor.

use super::expr::{as_slice, by_arity};
use super::{Emitter, documentation, member, number, origin};
use crate::model::Fields;
use crate::model::attr::{Attribute, Encoding, Presence};
use crate::model::field::{Arity, Field};
use crate::model::format::Owner;
use crate::model::names::{qualified, snake_case};
use crate::model::op::{Data, Op, Part, Relation, Values};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub(super) fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn arity(arity: Arity) -> TokenStream {
    let variant = format_ident!("{arity:?}");
    quote!(ir::Arity::#variant)
}

fn slot(field: Field) -> TokenStream {
    format!("ir::Slot::{field:?}").parse().expect("it is a path and a number")
}

/// Whether `Builder::plain` can make it, which takes less code and time than an `OpState`.
pub(super) fn is_plain(op: &Op<'_>) -> bool {
    let is_single = |each: &Values<'_>| each.arity == Arity::One;
    op.regions.is_empty() && op.successors.is_empty() && op.operands.iter().chain(&op.results).all(is_single)
}

/// A parameter's name, apart from those that generated functions use themselves.
fn parameter(name: &str) -> proc_macro2::Ident {
    if ["builder", "state"].contains(&name) { format_ident!("{name}_") } else { member(name) }
}

impl Emitter<'_, '_> {
    pub(super) fn ops(&self) -> TokenStream {
        let ops =
            self.model.ops.iter().filter(|op| op.module == self.module && !op.record.flag(crate::derive::IS_DERIVED));
        ops.flat_map(|op| [if op.has_handle { self.op_handle(op) } else { Default::default() }, self.op_descriptor(op)])
            .collect()
    }

    fn value_specs(&self, values: &[Values<'_>]) -> TokenStream {
        let spec = |each: &Values<'_>| {
            let (name, arity, summary, test) = (each.name, arity(each.arity), each.summary, self.pred(&each.pred));
            let test = self.shared_test(quote!(ir::Type), test);
            let only = optional(each.only.as_ref().map(|only| self.expr(only)).map(|only| quote!(|| #only)));
            let constraint = quote!(ir::TypeConstraint { summary: #summary, check: #test, only: #only });
            let constraint = self.shared_static("TYPE", quote!(ir::TypeConstraint), constraint);
            quote!(ir::ValueSpec::new(#name, #arity, #constraint))
        };
        self.shared_slice("VALUES", quote!(ir::ValueSpec), values.iter().map(spec).collect())
    }

    pub(super) fn attr_specs(&self, attrs: &[Attribute<'_>]) -> TokenStream {
        let spec = |Attribute { name, ty }: &Attribute<'_>| {
            let presence = match &ty.presence {
                Presence::Required => quote!(Required),
                Presence::Optional | Presence::Unit => quote!(Optional),
                Presence::Default(default) => {
                    let (codec, default) = (self.rust(&ty.codec), self.expr(default));
                    quote!(Default(|| <#codec>::encode(#default)))
                }
            };
            let (summary, test) = (ty.summary, self.shared_test(quote!(ir::Attr), self.pred(&ty.pred)));
            quote!(ir::AttrSpec { name: #name, summary: #summary, check: #test, presence: ir::Presence::#presence })
        };
        self.shared_slice("ATTRS", quote!(ir::AttrSpec), attrs.iter().map(spec).collect())
    }

    fn part_specs(&self, parts: &[Part<'_>]) -> TokenStream {
        let spec = |part: &Part<'_>| {
            let (name, arity, blocks) = (part.name, arity(part.arity), optional(part.blocks));
            quote!(ir::RegionSpec { name: #name, arity: #arity, blocks: #blocks })
        };
        self.shared_slice("PARTS", quote!(ir::RegionSpec), parts.iter().map(spec).collect())
    }

    fn relation(&self, relation: &Relation<'_>) -> TokenStream {
        match relation {
            Relation::Same(fields) => {
                let slots = fields.iter().map(|&field| slot(field));
                quote!(ir::Relation::Same(&[#(#slots),*]))
            }
            Relation::Derived { summary, sources, target, call } => {
                let types = (0..sources.len()).map(number).map(|index| quote!(types[#index]));
                let call = self.invoke(&call.hook, types.chain(self.arguments(call, None)));
                let (sources, target) = (sources.iter().map(|&field| slot(field)), slot(*target));
                quote!(ir::Relation::Derived { summary: #summary, sources: &[#(#sources),*], target: #target, derive: |types| #call })
            }
        }
    }

    fn datum(&self, op: &Op<'_>, data: &Data<'_>) -> TokenStream {
        match data {
            Data::Struct(ty, fields) => {
                let (ty, names, values) =
                    (self.rust(ty), fields.iter().map(|f| member(f.0)), fields.iter().map(|f| self.expr(&f.1)));
                quote!(&#ty { #(#names: #values),* })
            }
            Data::Encodings(encodings) => {
                let each = encodings.iter().map(|Encoding { words, enumeration, flags }| {
                    let (words, def) = (format_ident!("{words}"), enumeration.iter().map(|path| self.descriptor(path)));
                    quote!((opwright::dialect::spirv::AttrWords::#words #((#def))*, #flags))
                });
                let encodings = quote!(opwright::dialect::spirv::Encodings);
                self.shared_static("ENCODINGS", encodings.clone(), quote!(#encodings(&[#(#each),*])))
            }
            Data::Branch(groups) => {
                let (operands, sizes) = (
                    groups.iter().map(|g| optional(g.0.map(number))),
                    groups.iter().map(|g| optional(g.1.map(number))),
                );
                quote!(&ir::BranchOperands(&[#((#operands, #sizes)),*]))
            }
            Data::Interface(index, _) => {
                let (methods, handle) =
                    (self.rust(&format!("{}Methods", self.model.interfaces[*index].path)), self.rust(&op.path()));
                quote!(&#methods::of::<#handle>())
            }
        }
    }

    fn op_descriptor(&self, op: &Op<'_>) -> TokenStream {
        let dialect = self.rust(&qualified(op.dialect.module().expect("the model has checked the module"), "DIALECT"));
        let (name, origin) = (&op.name, origin(op.record));
        let mut fields = vec![quote!(name: #name), quote!(dialect: &#dialect), quote!(origin: #origin)];
        let mut add = |name: &str, wanted: bool, value: &dyn Fn() -> TokenStream| {
            if wanted {
                let (name, value) = (format_ident!("{name}"), value());
                fields.push(quote!(#name: #value));
            }
        };
        add("traits", !op.flags.is_empty(), &|| {
            let flags = op.flags.iter().map(|flag| self.rust(&format!("opwright::ir::Traits::{flag}")));
            flags.reduce(|all, flag| quote!(#all.and(#flag))).expect("there are flags")
        });
        add("operands", !op.operands.is_empty(), &|| self.value_specs(&op.operands));
        add("results", !op.results.is_empty(), &|| self.value_specs(&op.results));
        add("attrs", !op.attrs.is_empty(), &|| self.attr_specs(&op.attrs));
        add("regions", !op.regions.is_empty(), &|| self.part_specs(&op.regions));
        add("successors", !op.successors.is_empty(), &|| self.part_specs(&op.successors));
        add("arguments", !op.arguments.is_empty(), &|| {
            self.shared_slice("SLOTS", quote!(ir::Slot), op.arguments.iter().map(|&f| slot(f)).collect())
        });
        add("sized_operands", op.has_sized_operands(), &|| quote!(true));
        add("sized_results", op.has_sized_results(), &|| quote!(true));
        add("relations", !op.relations.is_empty(), &|| {
            self.shared_slice(
                "RELATIONS",
                quote!(ir::Relation),
                op.relations.iter().map(|each| self.relation(each)).collect(),
            )
        });
        add("verify", !op.checks.is_empty(), &|| {
            let checks = op
                .checks
                .iter()
                .map(|call| self.invoke(&call.hook, self.arguments(call, Some(op)).into_iter().chain([quote!(body)])));
            let checks = checks.reduce(|earlier, check| quote!(#earlier?; #check)).expect("there are checks");
            let name = self.shared(
                "verify",
                &checks,
                |name| quote!(fn #name(op: ir::Op, body: &ir::Scope<'_>) -> ir::Verdict { #checks }),
            );
            quote!(Some(#name))
        });
        add("syntax", op.format.is_some(), &|| self.syntax(op.format.as_deref().unwrap_or(&[]), Owner::Op(op)));
        add("default_dialect", !op.default_dialect.is_empty(), &|| {
            quote::ToTokens::to_token_stream(op.default_dialect)
        });
        add("data", !op.data.is_empty() || op.meaning.is_some() || op.executor.is_some(), &|| {
            let meaning = op.meaning.as_ref().map(|meaning| self.meaning(meaning));
            let executor = op.executor.as_ref().map(|hook| {
                let call = self.invoke(hook, [self.handle(op, &quote!(op)), quote!(body), quote!(machine)]);
                let executor = quote!(opwright::interpret::Executor::new(|op, body, machine| #call));
                self.shared_static("EXECUTOR", quote!(opwright::interpret::Executor), executor)
            });
            let data = op.data.iter().map(|data| self.datum(op, data)).chain(meaning).chain(executor);
            quote!(&[#(#data),*])
        });
        let def = format_ident!("{}_DEF", op.rust_name);
        quote! {
            #[doc(hidden)]
            pub static #def: ir::OpDef = ir::OpDef { #(#fields,)* ..ir::OpDef::BLANK };
        }
    }

    fn op_handle(&self, op: &Op<'_>) -> TokenStream {
        let (name, def) = (format_ident!("{}", op.rust_name), format_ident!("{}_DEF", op.rust_name));
        let docs = documentation(&format!("`{}`", op.name), op.record);
        let accessors = op.fields().map(|(field, name)| {
            let (method, ty, value) =
                (member(name), self.read_type(op, field), self.read(op, field, &quote!(self.0), &quote!(body)));
            let docs = match field {
                Field::Operand(index) => format!(" An operand: {}.", op.operands[index].summary),
                Field::Result(index) => format!(" A result: {}.", op.results[index].summary),
                Field::Attr(index) => format!(" An attribute: {}.", op.attrs[index].ty.summary),
                Field::Region(_) => " A region.".to_owned(),
                _ => " A successor.".to_owned(),
            };
            let docs = crate::reference::escaped(&docs);
            quote!(#[doc = #docs] #[inline] pub fn #method(self, body: &ir::Body) -> #ty { #value })
        });
        let setters = op.attrs.iter().enumerate().map(|(index, Attribute { name, ty })| {
            let (method, docs, index) = (format_ident!("set_{}", snake_case(name)), format!(" Sets `{name}`."), number(index));
            let (input, attr) = (self.input_type(ty), self.encode(ty, ty.presence == Presence::Optional, quote!(value)));
            quote!(#[doc = #docs] #[inline] pub fn #method(self, value: #input, body: &mut ir::Body) -> Self { body.with_attr(self, #index, #attr) })
        });
        let (builder, adaptor, interfaces) = (self.builder(op), self.adaptor(op), self.implementations(op));
        quote! {
            #docs
            #[derive(Clone, Copy, PartialEq, Eq, Debug)]
            pub struct #name(ir::Op);
            opwright::op_handle!(#name, #def);
            impl #name { #builder #(#accessors)* #(#setters)* }
            #adaptor
            #interfaces
        }
    }

    fn builder(&self, op: &Op<'_>) -> TokenStream {
        let (mut parameters, mut calls, mut attrs) = (Vec::new(), Vec::new(), Vec::new());
        let add = |name: proc_macro2::Ident, arity: Arity, ty: TokenStream, method: TokenStream| {
            let (ty, list) = (by_arity(arity, ty), as_slice(arity, quote!(#name)));
            (quote!(#name: #ty), quote!(.#method(#list)))
        };
        let derived = op.underived_result(&[]).is_none();
        let results = op.results.iter().filter(|_| !derived);
        let mut parts: Vec<_> = results
            .map(|each| {
                add(format_ident!("{}_type", snake_case(each.name)), each.arity, quote!(ir::Type), quote!(results))
            })
            .collect();
        for &field in &op.arguments {
            match field {
                Field::Attr(index) if op.attrs[index].ty.presence == Presence::Required => {
                    let (ty, name) = (&op.attrs[index].ty, parameter(op.attrs[index].name));
                    let (input, attr) = (self.input_type(ty), self.encode(ty, false, quote!(#name)));
                    attrs.resize(index, quote!(None));
                    attrs.push(attr.clone());
                    let index = number(index);
                    parts.push((quote!(#name: #input), quote!(.attr_at(#index, #attr))));
                }
                Field::Attr(_) => {}
                _ => {
                    parts.push(add(parameter(op.name_of(field)), op.arity(field), quote!(ir::Value), quote!(operands)))
                }
            }
        }
        parts.extend(
            op.successors
                .iter()
                .map(|each| add(parameter(each.name), each.arity, quote!(ir::Block), quote!(successors))),
        );
        for (parameter, call) in parts {
            parameters.push(parameter);
            calls.push(call);
        }
        let finish = if derived && !op.results.is_empty() { quote!(insert_inferred) } else { quote!(insert) };
        let start = if calls.is_empty() { quote!(&mut Self::state()) } else { quote!(Self::state()) };
        let call = if is_plain(op) {
            let (def, operands) =
                (format_ident!("{}_DEF", op.rust_name), op.operands.iter().map(|it| parameter(it.name)));
            let types = op.results.iter().map(|each| format_ident!("{}_type", snake_case(each.name)));
            match derived && !op.results.is_empty() {
                true => quote!(plain_inferred(&#def, &[#(#operands),*], &[#(#attrs),*])),
                false => quote!(plain(&#def, &[#(#operands),*], &[#(#attrs),*], &[#(#types),*])),
            }
        } else {
            quote!(#finish(#start #(#calls)*))
        };
        quote! {
            /// Builds one. Regions start empty, and optional attributes unset.
            #[inline]
            pub fn build(#(#parameters,)* builder: &mut ir::Builder<'_>) -> Self { Self(builder.#call) }
        }
    }

    fn adaptor(&self, op: &Op<'_>) -> Option<TokenStream> {
        op.operands.first()?;
        let names: Vec<_> = op.operands.iter().map(|each| member(each.name)).collect();
        let types = op.operands.iter().map(|each| {
            if each.arity == Arity::Variadic { quote!(ir::Values) } else { by_arity(each.arity, quote!(ir::Value)) }
        });
        let (handle, adaptor) = (format_ident!("{}", op.rust_name), format_ident!("{}Adaptor", op.rust_name));
        Some(quote!(opwright::adaptor!(#handle, #adaptor, #(#names: #types),*);))
    }

    fn implementations(&self, op: &Op<'_>) -> TokenStream {
        let implementation = |data: &Data<'_>| {
            let Data::Interface(index, Some(calls)) = data else { return None };
            let interface = &self.model.interfaces[*index];
            let methods = interface.methods.iter().zip(calls).map(|(method, call)| {
                let (signature, names) = (
                    self.signature(method),
                    method.parameters.iter().map(|each| member(each.0)).map(|name| quote!(#name)),
                );
                let call = self
                    .invoke(&call.hook, self.arguments(call, Some(op)).into_iter().chain([quote!(body)]).chain(names));
                quote!(#signature { let op = self.0; #call })
            });
            let (path, handle) = (self.rust(&interface.path), self.rust(&op.path()));
            Some(quote!(impl #path for #handle { #(#methods)* }))
        };
        op.data.iter().filter_map(implementation).collect()
    }
}
