//! The syntax tree to records.
//!
//! Evaluation is symbolic, because TableGen binds late. Each expression is typed once and becomes a `term`
//! (`expression`, `operator`), folded as far as its operands allow (`fold`). Inheriting a class or expanding a
//! multiclass or loop substitutes variables (`resolve`, `expand`). A def's references to its own fields are
//! resolved last, after every `let` (`record`).

mod budget;
mod expand;
mod expression;
mod fold;
mod fold_dag;
mod freeze;
mod operator;
mod print;
mod record;
mod resolve;
mod scope;
mod statement;
mod term;
mod types;

use rustc_hash::FxHashMap;

use self::budget::Budget;
use self::expand::{Entry, Multiclass};
use self::record::{Assignment, Record};
use self::scope::Scope;
use self::term::{RecordId, Term, Terms};
use self::types::Type;
use super::Result;
use super::ast::Block;
use super::name::{Name, Names};
use super::records::Tables;
use crate::diagnostic::Error;
use crate::source::{Position, Sources};

/// The most instantiations that an error lists at each end of its chain.
const CHAIN_END: usize = 5;

/// `next` gives the statements of one part of the text after another.
pub fn run<'a>(
    next: &mut dyn FnMut(&mut Names<'a>) -> Option<Result<Block<'a>>>,
    sources: &'a Sources,
    names: Names<'a>,
) -> Result<Tables> {
    let mut evaluator = Evaluator {
        sources,
        terms: Terms::new(names.arena, sources.pieces.last().map_or(0, |last| last.start.0 as usize)),
        names,
        budget: Budget::new(),
        records: Vec::new(),
        defs: Vec::new(),
        def_by_name: FxHashMap::default(),
        classes: FxHashMap::default(),
        multiclasses: FxHashMap::default(),
        aliases: FxHashMap::default(),
        globals: FxHashMap::default(),
        instances: FxHashMap::default(),
        anonymous_count: 0,
        scopes: Vec::new(),
        lets: Vec::new(),
        defsets: Vec::new(),
        pending: Vec::new(),
        multiclass_name: None,
        current: None,
        chain: Vec::new(),
        notes: Vec::new(),
    };
    let mut outcome = Ok(());
    while let Some(statements) = next(&mut evaluator.names) {
        // An error of syntax comes first, wherever it is.
        let statements = statements?;
        outcome = outcome.and_then(|()| evaluator.statements(&statements));
    }
    outcome?;
    evaluator.spend(0)?;
    evaluator.freeze()
}

struct Evaluator<'a> {
    sources: &'a Sources,
    names: Names<'a>,
    terms: Terms<'a>,
    budget: Budget,

    /// Classes and defs alike, by [`RecordId::index`].
    records: Vec<Record<'a>>,
    defs: Vec<RecordId<'a>>,
    def_by_name: FxHashMap<&'a str, Term<'a>>,
    classes: FxHashMap<Name<'a>, RecordId<'a>>,
    multiclasses: FxHashMap<Name<'a>, Multiclass<'a>>,
    aliases: FxHashMap<Name<'a>, Type<'a>>,
    globals: FxHashMap<Name<'a>, Term<'a>>,
    /// The def of each `Class<arguments>` seen so far.
    instances: FxHashMap<Term<'a>, Term<'a>>,
    anonymous_count: usize,

    scopes: Vec<Scope<'a>>,
    lets: Vec<Assignment<'a>>,
    defsets: Vec<(Type<'a>, Vec<Term<'a>>)>,
    /// The entries of each open multiclass, loop and branch, which wait for their variables.
    pending: Vec<Vec<Entry<'a>>>,
    /// The `NAME` of the open multiclass.
    multiclass_name: Option<Name<'a>>,
    /// The index of the record whose body is being read.
    current: Option<usize>,

    /// What is being instantiated, outermost first.
    chain: Vec<(Position, &'a str)>,
    notes: Vec<String>,
}

impl<'a> Evaluator<'a> {
    /// An error at what is being evaluated, with the chain of instantiations that led there.
    fn error(&self, message: impl Into<String>) -> Error {
        self.error_at(self.terms.at, message)
    }

    fn error_at(&self, at: Position, message: impl Into<String>) -> Error {
        let mut error = self.sources.error(at, message);
        let mut last = at;
        for (depth, &(link, name)) in self.chain.iter().enumerate().rev() {
            if link != last && (depth < CHAIN_END || depth + CHAIN_END >= self.chain.len()) {
                error = error.with_note(self.sources.place(link), format!("while instantiating `{name}`"));
                last = link;
            }
        }
        error
    }

    /// Runs `work` with more links on the chain of instantiations, given innermost first.
    fn within<T>(&mut self, links: &[Position], name: &'a str, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (length, at) = (self.chain.len(), self.terms.at);
        self.chain.extend(links.iter().rev().map(|&link| (link, name)));
        self.terms.at = links.first().copied().unwrap_or(at);
        self.check_recursion()?;
        let result = work(self)?;
        self.chain.truncate(length);
        self.terms.at = at;
        Ok(result)
    }
}
