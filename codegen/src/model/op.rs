//! An op, once it has been read.

use super::Result;
use super::attr::{Attribute, Encoding, Presence};
use super::element::Element;
use super::field::{Arity, Field};
use super::formula::Meaning;
use super::hook::{Call, Expr, Hook, Pred};
use super::names::{self, snake_case};
use crate::tablegen::Record;

/// The runtime keeps one bit for each declared part of a kind.
const MOST_FIELDS: usize = 60;

pub struct Values<'r> {
    pub name: &'r str,
    pub arity: Arity,
    pub summary: &'r str,
    pub pred: Pred,
    /// The only type that fits.
    pub only: Option<Expr>,
    /// The path of the only `TypeDef` that fits.
    pub type_def: Option<String>,
    pub kinds: Vec<&'r str>,
    /// The attribute that splits a list of lists.
    pub sizes: Option<&'r str>,
}

/// A region or a successor.
pub struct Part<'r> {
    pub name: &'r str,
    pub arity: Arity,
    pub blocks: Option<u32>,
}

pub enum Relation<'r> {
    Same(Vec<Field>),
    Derived { summary: &'r str, sources: Vec<Field>, target: Field, call: Call },
}

pub enum Data<'r> {
    Struct(&'r str, Vec<(&'r str, Expr)>),
    /// For each successor: its operand, and the attribute that splits that.
    Branch(Vec<(Option<usize>, Option<usize>)>),
    /// For each attribute of an op that is a SPIR-V instruction.
    Encodings(Vec<Encoding>),
    /// An interface, by its index, with the calls that implement it if the record gives them.
    Interface(usize, Option<Vec<Call>>),
}

pub struct Op<'r> {
    pub record: Record<'r>,
    pub dialect: Record<'r>,
    pub name: String,
    pub module: &'r str,
    pub rust_name: String,
    pub operands: Vec<Values<'r>>,
    pub results: Vec<Values<'r>>,
    pub attrs: Vec<Attribute<'r>>,
    pub arguments: Vec<Field>,
    pub regions: Vec<Part<'r>>,
    pub successors: Vec<Part<'r>>,
    pub flags: Vec<&'r str>,
    pub relations: Vec<Relation<'r>>,
    pub checks: Vec<Call>,
    pub data: Vec<Data<'r>>,
    pub format: Option<Vec<Element>>,
    /// Why a `Ported` op has lost its custom form.
    pub obstacle: Option<String>,
    pub folder: Option<Hook>,
    pub executor: Option<Hook>,
    pub meaning: Option<Meaning>,
    pub default_dialect: &'r str,
    pub has_handle: bool,
}

/// The names of a record's parts must give distinct Rust names, and none of `reserved`.
pub(super) fn check_field_names<'r>(
    record: Record<'r>,
    names: impl Iterator<Item = &'r str>,
    reserved: &[&str],
) -> Result<()> {
    let mut seen = Vec::new();
    for name in names {
        let rust = snake_case(name);
        // The names of a ported record cannot be chosen anew.
        if record.is_a("Ported") {
            seen.push(rust);
            continue;
        }
        if reserved.contains(&rust.as_str()) || !names::is_identifier(&rust) {
            return Err(record.error(format!("'{name}' cannot be a name here; choose another")));
        }
        if seen.contains(&rust) {
            return Err(record.error(format!("the name '{name}' is used twice in '{}'", record.name())));
        }
        seen.push(rust);
    }
    if seen.len() > MOST_FIELDS {
        Err(record.error(format!("a record may declare at most {MOST_FIELDS} names")))
    } else {
        Ok(())
    }
}

impl<'r> Op<'r> {
    pub fn path(&self) -> String {
        names::qualified(self.module, &self.rust_name)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }

    /// Whether each op records the sizes of its groups of operands.
    pub fn has_sized_operands(&self) -> bool {
        self.has("STATED_OPERAND_SIZES") || self.operands.iter().filter(|each| each.arity != Arity::One).count() > 1
    }

    pub fn has_sized_results(&self) -> bool {
        self.has("STATED_RESULT_SIZES") || self.results.iter().filter(|each| each.arity != Arity::One).count() > 1
    }

    /// The path of the only `TypeDef` that fits an operand or a result.
    pub fn type_def(&self, field: Field) -> Option<&str> {
        match field {
            Field::Operand(index) => self.operands[index].type_def.as_deref(),
            Field::Result(index) => self.results[index].type_def.as_deref(),
            _ => None,
        }
    }

    /// Every declared part, with its name.
    pub fn fields(&self) -> impl Iterator<Item = (Field, &'r str)> {
        let operands = self.operands.iter().enumerate().map(|(i, each)| (Field::Operand(i), each.name));
        let results = self.results.iter().enumerate().map(|(i, each)| (Field::Result(i), each.name));
        let attrs = self.attrs.iter().enumerate().map(|(i, each)| (Field::Attr(i), each.name));
        let regions = self.regions.iter().enumerate().map(|(i, each)| (Field::Region(i), each.name));
        let successors = self.successors.iter().enumerate().map(|(i, each)| (Field::Successor(i), each.name));
        operands.chain(attrs).chain(results).chain(regions).chain(successors)
    }

    pub fn name_of(&self, field: Field) -> &'r str {
        self.fields().find(|each| each.0 == field).map_or("", |each| each.1)
    }

    pub fn field(&self, name: &str) -> Result<Field> {
        self.fields().find(|field| field.1 == name).map(|field| field.0).ok_or_else(|| {
            let error = self.record.error(format!("'{}' has nothing named '{name}'", self.record.name()));
            error.suggesting(name, self.fields().map(|field| field.1))
        })
    }

    pub fn arity(&self, field: Field) -> Arity {
        match field {
            Field::Operand(index) => self.operands[index].arity,
            Field::Result(index) => self.results[index].arity,
            Field::Region(index) => self.regions[index].arity,
            Field::Successor(index) => self.successors[index].arity,
            Field::AllOperands | Field::AllResults => Arity::Variadic,
            Field::Attr(index) if matches!(self.attrs[index].ty.presence, Presence::Optional | Presence::Unit) => {
                Arity::Optional
            }
            Field::Attr(_) => Arity::One,
        }
    }

    /// The first result whose type follows neither from the operands and attributes, nor from `stated`.
    pub fn underived_result(&self, stated: &[Field]) -> Option<&Values<'r>> {
        let is_known = |field: &Field| match *field {
            Field::Result(index) => self.results[index].only.is_some(),
            _ => self.arity(*field) == Arity::One,
        };
        let mut known: Vec<Field> =
            self.fields().map(|field| field.0).filter(is_known).chain(stated.iter().copied()).collect();
        for _ in 0..self.relations.len() {
            for relation in &self.relations {
                let is_source = |field: &Field| {
                    known.contains(field) && (self.arity(*field) == Arity::One || stated.contains(field))
                };
                match relation {
                    Relation::Same(fields) if fields.iter().any(is_source) => known.extend(fields),
                    Relation::Derived { sources, target, .. } if sources.iter().all(is_source) => known.push(*target),
                    _ => {}
                }
            }
        }
        let is_derived = |index: usize| {
            let field = Field::Result(index);
            stated.contains(&field) || known.contains(&field) && self.arity(field) == Arity::One
        };
        self.results.iter().enumerate().find(|&(index, _)| !is_derived(index)).map(|(_, result)| result)
    }
}
