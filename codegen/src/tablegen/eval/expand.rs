//! Multiclasses, loops and branches: entries that wait for their variables, and their expansion.

use std::rc::Rc;

use super::Evaluator;
use super::print::described;
use super::record::{Check, Record, Template};
use super::resolve::{Stage, Substitution};
use super::term::{Kind, Term};
use crate::source::Position;
use crate::tablegen::Result;
use crate::tablegen::ast::{Identifier, Operator};
use crate::tablegen::name::Name;

pub enum Entry<'a> {
    Def(Box<Record<'a>>),
    Check(Check<'a>),
    Loop(Loop<'a>),
}

/// A `foreach`, or without a variable a branch of an `if`: a loop over one element or none.
pub struct Loop<'a> {
    pub variable: Option<Name<'a>>,
    pub list: Term<'a>,
    pub body: Vec<Entry<'a>>,
    pub at: Position,
}

#[derive(Clone)]
pub struct Multiclass<'a> {
    pub template: Rc<Template<'a>>,
    pub entries: Rc<[Entry<'a>]>,
}

/// One run over some entries.
struct Expansion<'a> {
    with: Substitution<'a>,
    /// The `defm` that asks for it.
    site: Option<(Position, &'a str)>,
    /// Whether no outer variables remain, so that every loop must unroll.
    is_last: bool,
}

impl<'a> Evaluator<'a> {
    /// Hands an entry to the open multiclass or loop, or else carries it out.
    pub(super) fn add_entry(&mut self, entry: Entry<'a>) -> Result<()> {
        if let Some(open) = self.pending.last_mut() {
            open.push(entry);
            return Ok(());
        }
        match entry {
            Entry::Def(record) => self.add_def(*record),
            Entry::Check(mut check) => {
                self.resolve_check(&mut check, &mut Substitution::new(Stage::Final(None)))?;
                self.run_check(&check)
            }
            Entry::Loop(repeated) => {
                let mut expansion = Expansion { with: Substitution::new(Stage::Early), site: None, is_last: true };
                self.unroll(&repeated, &mut expansion, &mut None)
            }
        }
    }

    /// The entries of a multiclass for one `NAME` and one set of arguments.
    pub(super) fn instantiate(
        &mut self,
        multiclass: &Multiclass<'a>,
        name: Term<'a>,
        site: Identifier<'a>,
        arguments: &[Option<Term<'a>>],
    ) -> Result<Vec<Entry<'a>>> {
        let (at, shown) = (site.at, site.name.text());
        self.within(&[at], shown, |this| {
            let with = this.bind(&multiclass.template, Some(name), arguments)?;
            let mut expansion = Expansion { with, site: Some((at, shown)), is_last: this.pending.is_empty() };
            let mut entries = Some(Vec::new());
            this.expand(&multiclass.entries, &mut expansion, &mut entries)?;
            Ok(entries.unwrap_or_default())
        })
    }

    /// Substitutes into `entries`, and collects them in `into` or, if that is `None`, carries each out.
    fn expand(
        &mut self,
        entries: &[Entry<'a>],
        expansion: &mut Expansion<'a>,
        into: &mut Option<Vec<Entry<'a>>>,
    ) -> Result<()> {
        self.spend(1)?;
        for entry in entries {
            let entry = match entry {
                Entry::Loop(repeated) => {
                    self.unroll(repeated, expansion, into)?;
                    continue;
                }
                Entry::Def(record) => {
                    self.allocate(record.bytes())?;
                    let mut record = record.clone();
                    self.terms.at = record.positions[0];
                    self.resolve_record(&mut record, &mut expansion.with)?;
                    record.positions.extend(expansion.site.map(|(at, _)| at));
                    Entry::Def(record)
                }
                Entry::Check(check) => {
                    let mut check = check.clone();
                    self.resolve_check(&mut check, &mut expansion.with)?;
                    check.via.extend(expansion.site);
                    Entry::Check(check)
                }
            };
            match into {
                Some(collected) => collected.push(entry),
                None => self.add_entry(entry)?,
            }
        }
        Ok(())
    }

    fn unroll(
        &mut self,
        repeated: &Loop<'a>,
        expansion: &mut Expansion<'a>,
        into: &mut Option<Vec<Entry<'a>>>,
    ) -> Result<()> {
        let Loop { variable, ref body, at, .. } = *repeated;
        self.terms.at = at;
        let mut list = self.resolve(repeated.list, &mut expansion.with)?;
        if expansion.is_last && list.as_list().is_none() {
            list = self.resolve(list, &mut Substitution::new(Stage::Final(None)))?;
        }
        match (list.kind, &mut *into) {
            (Kind::List(items), _) => items.iter().try_for_each(|&item| {
                let Some(variable) = variable else { return self.expand(body, expansion, into) };
                expansion.with.bind(variable, item);
                self.expand(body, expansion, into)?;
                expansion.with.unbind();
                Ok(())
            }),
            (_, Some(collected)) if !expansion.is_last => {
                self.allocate(size_of::<Entry>())?;
                let mut inner = Some(Vec::new());
                self.expand(body, expansion, &mut inner)?;
                collected.push(Entry::Loop(Loop { variable, list, body: inner.unwrap_or_default(), at }));
                Ok(())
            }
            (Kind::Operation(Operator::If, _, &[condition, ..]), _) => {
                Err(self.error_at(at, format!("a condition must be a known number, found {}", described(condition))))
            }
            _ => Err(self.error_at(at, format!("`foreach` needs a known list, found {}", described(list)))),
        }
    }

    /// Changes every def among `entries`, those in loops too.
    pub(super) fn for_each_def(
        &mut self,
        entries: &mut [Entry<'a>],
        change: &impl Fn(&mut Self, &mut Record<'a>) -> Result<()>,
    ) -> Result<()> {
        self.spend(1)?;
        entries.iter_mut().try_for_each(|entry| match entry {
            Entry::Def(record) => change(self, record),
            Entry::Loop(repeated) => self.for_each_def(&mut repeated.body, change),
            Entry::Check(_) => Ok(()),
        })
    }
}
