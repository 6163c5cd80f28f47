//! Writes the tables of custom forms, and the glue around their custom directives.

use super::expr::{hexadecimal, pick};
use super::{Emitter, number};
use crate::model::attr::Presence;
use crate::model::element::{Element, Parameter, spelled};
use crate::model::field::{Arity, Field};
use crate::model::format::Owner;
use crate::model::hook::Hook;
use crate::model::names::is_built_in;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

fn field(field: Field) -> TokenStream {
    let (variant, index) = match field {
        Field::AllOperands => return quote!(format::Field::AllOperands),
        Field::AllResults => return quote!(format::Field::AllResults),
        Field::Operand(index) => (quote!(Operand), index),
        Field::Result(index) => (quote!(Result), index),
        Field::Attr(index) => (quote!(Attr), index),
        Field::Region(index) => (quote!(Region), index),
        Field::Successor(index) => (quote!(Successor), index),
    };
    let index = number(index);
    quote!(format::Field::#variant(#index))
}

impl Emitter<'_, '_> {
    pub(super) fn syntax(&self, elements: &[Element], owner: Owner<'_, '_>) -> TokenStream {
        let (elements, spelled) = (self.elements(elements, owner), hexadecimal(spelled(elements)));
        self.shared_static(
            "SYNTAX",
            quote!(format::Syntax),
            quote!(format::Syntax { elements: #elements, spelled: #spelled }),
        )
    }

    fn elements(&self, elements: &[Element], owner: Owner<'_, '_>) -> TokenStream {
        let spelled = |index: &usize, spelling: &String| {
            let (index, spelling) = (number(*index), self.rust(spelling));
            quote!(#index, format::spelled::<#spelling>())
        };
        let element = |element: &Element| match element {
            Element::Literal(token) => quote!(Literal(#token)),
            Element::NoSpace => quote!(NoSpace),
            Element::Space => quote!(Space),
            Element::Newline => quote!(Newline),
            Element::Names(names) => {
                let names = field(*names);
                quote!(Names(#names))
            }
            Element::Attr(index, spelling) => {
                let parts = spelled(index, spelling);
                quote!(Attr(#parts))
            }
            Element::Unit(index) => {
                let index = number(*index);
                quote!(Unit(#index))
            }
            Element::Types(typed) => {
                let only = if let Owner::Op(op) = owner { op.type_def(*typed) } else { None };
                let (typed, only) = (field(*typed), super::op::optional(only.map(|path| self.descriptor(path))));
                quote!(Types(#typed, #only))
            }
            Element::FunctionalType(inputs, results) => {
                let (inputs, results) = (field(*inputs), field(*results));
                quote!(FunctionalType(#inputs, #results))
            }
            Element::PropDict => quote!(PropDict),
            Element::AttrDict(keyword) => quote!(AttrDict(#keyword)),
            Element::Optional(anchors, present, absent) => {
                let anchors = anchors.iter().map(|&anchor| field(anchor));
                let (present, absent) = (self.elements(present, owner), self.elements(absent, owner));
                quote!(Optional(&[#(#anchors),*], #present, #absent))
            }
            Element::AnyOrder(groups) => {
                let groups = self.elements(groups, owner);
                quote!(AnyOrder(#groups))
            }
            Element::Struct(members) => {
                let members = members.iter().map(|(index, spelling)| spelled(index, spelling));
                quote!(Struct(&[#((#members)),*]))
            }
            Element::Custom(parse, print, all) => {
                let (parse, print) = (self.custom_parser(parse, all, owner), self.custom_printer(print, all, owner));
                quote!(Custom(#parse, #print))
            }
        };
        let elements = elements.iter().map(element);
        quote!(&[#(format::Element::#elements),*])
    }

    fn custom_parser(&self, hook: &Hook, all: &[(Parameter, bool)], owner: Owner<'_, '_>) -> TokenStream {
        let arity = |field| if let Owner::Op(op) = owner { op.arity(field) } else { Arity::One };
        let (mut references, mut names, mut stores) = (Vec::new(), Vec::new(), Vec::new());
        for &(parameter, is_reference) in all {
            let name = format_ident!("read{}", names.len());
            let items = |field| if arity(field) == Arity::One { quote!([#name]) } else { quote!(#name) };
            let borrow = |field| (arity(field) == Arity::Variadic).then(|| quote!(&));
            let (store, reference) = match parameter {
                Parameter::AttrDict => (quote!(add_dictionary(#name)), quote!()),
                Parameter::Types(typed) => {
                    let (which, items, borrow) = (field(typed), items(typed), borrow(typed));
                    (quote!(add_types(#which, #items)), pick(arity(typed), quote!(#borrow fields.types(#which))))
                }
                Parameter::Names(Field::Attr(index)) => {
                    let (ty, position) = (&owner.attrs()[index].ty, number(index));
                    let attr = self.encode(ty, ty.presence != Presence::Required, quote!(#name));
                    (quote!(set_attr(#position, #attr)), self.decode(ty, quote!(fields.attr(#position))))
                }
                Parameter::Names(part @ (Field::Operand(index) | Field::Region(index) | Field::Successor(index))) => {
                    let add = match part {
                        Field::Operand(_) => quote!(add_operands),
                        Field::Region(_) => quote!(add_regions),
                        _ => quote!(add_successors),
                    };
                    let (index, items, borrow) = (number(index), items(part), borrow(part));
                    (quote!(#add(#index, #items)), pick(arity(part), quote!(#borrow fields.operands(#index))))
                }
                Parameter::Names(_) => continue,
            };
            if is_reference {
                references.push(reference);
            } else {
                names.push(name);
                stores.push(store);
            }
        }
        let call = self.invoke(hook, references.into_iter().chain([quote!(parser)]));
        quote!(|parser, fields| {
            let (#(#names),*) = #call?;
            #(fields.#stores;)*
            Ok(())
        })
    }

    fn custom_printer(&self, hook: &Hook, all: &[(Parameter, bool)], owner: Owner<'_, '_>) -> TokenStream {
        let (op, body) = (quote!(subject.op()), quote!(body));
        let argument = |&(parameter, _): &(Parameter, bool)| match (parameter, owner) {
            (Parameter::Names(Field::Region(_)), Owner::Op(owner)) if owner.has("ISOLATED") => quote!(ir::Region::ROOT),
            (Parameter::Names(field), Owner::Op(owner)) => self.read(owner, field, &op, &body),
            (Parameter::Types(field), Owner::Op(owner)) => {
                let values = self.read(owner, field, &op, &body);
                match owner.arity(field) {
                    Arity::One => quote!(#values.ty(body)),
                    Arity::Optional => quote!(#values.map(|it| it.ty(body))),
                    Arity::Variadic => quote!(&body.types_of(&#values)),
                }
            }
            (Parameter::Names(Field::Attr(index)), Owner::Parametric(params)) => {
                let position = number(index);
                self.decode(&params[index].ty, quote!(subject.params()[#position]))
            }
            _ => quote!(&printer.unspelled_attrs()),
        };
        let call = self.invoke(hook, all.iter().map(argument).chain([quote!(printer)]));
        // The text of a built-in directive is repeated for like ops, unless its hook asks for the body itself.
        let read = if is_built_in(self.module) { quote!(body_of_fields) } else { quote!(body) };
        quote!(|subject, printer| {
            let body = printer.#read();
            #call;
        })
    }
}
