//! From records to Rust and Markdown: what build scripts, the macros and `opwright tblgen` call.

use crate::model::{Model, names};
use crate::tablegen::Records;
use crate::{Error, Warning, emit, reference};
use proc_macro2::TokenStream;

/// Records that have been checked, ready to be written out.
pub struct Generator<'r> {
    records: &'r Records,
    model: Model<'r>,
    names_hooks: bool,
}

impl<'r> Generator<'r> {
    /// Checks `records`.
    pub fn new(records: &'r Records) -> Result<Generator<'r>, Error> {
        Ok(Generator { records, model: Model::new(records)?, names_hooks: false })
    }

    /// Writes each call of a hook inside a macro that is named after the def. The code is longer, but when a hook is
    /// missing or ill-typed, the compiler then says which def wants it.
    pub fn naming_hooks(self) -> Generator<'r> {
        Generator { names_hooks: true, ..self }
    }

    /// The likely mistakes in the records, but for the embedded ones.
    pub fn warnings(&self) -> Vec<Warning> {
        if self.records.skipped().is_some() {
            Vec::new()
        } else {
            crate::lint::all(&self.model).into_iter().map(Warning).collect()
        }
    }

    /// For records that [`ods::translate`](crate::ods::translate) has made: the C++ that they leave out, by file and line.
    pub fn skipped(&self) -> Vec<Warning> {
        let mut all: Vec<_> =
            self.records.skipped().unwrap_or_default().iter().cloned().chain(self.model.skipped()).collect();
        all.sort_by_cached_key(|each| each.place().map(|place| (place.file().to_owned(), place.line())));
        all.into_iter().map(Warning).collect()
    }

    /// How many ops the user's records define, and how many of those have a custom form.
    #[doc(hidden)]
    pub fn count_ops(&self) -> (usize, usize) {
        let own = || self.model.ops.iter().filter(|op| !op.record.is_embedded());
        (own().count(), own().filter(|op| op.format.is_some()).count())
    }

    /// Each `rustModule` that some record is generated into, in the order of their first use.
    pub fn modules(&self) -> Vec<&'r str> {
        let own = self.records.derived_from("Generated").filter_map(|record| names::module_of(record).ok());
        let added = self
            .model
            .ops
            .iter()
            .map(|op| op.module)
            .chain(self.model.rules.iter().filter(|rule| rule.is_addition).map(|_| ""));
        let mut modules = Vec::new();
        for module in own.chain(added) {
            if !modules.contains(&module) {
                modules.push(module);
            }
        }
        modules
    }

    fn check_module(&self, module: &str) -> Result<(), Error> {
        let mut modules = self.modules();
        if modules.contains(&module) {
            return Ok(());
        }
        modules.retain(|module| !names::is_built_in(module));
        let error = Error::new(if module.is_empty() {
            "no record is without a rustModule".to_owned()
        } else {
            format!("no record has the rustModule '{module}'")
        });
        Err(error.with_help(match modules[..] {
            [] => "define a dialect, an op, a pattern set or a pass".to_owned(),
            _ => format!("the modules are {modules:?}"),
        }))
    }

    /// The Rust of one `rustModule`; that of the records which name none is `""`.
    pub fn tokens(&self, module: &str) -> Result<TokenStream, Error> {
        self.check_module(module).map(|()| emit::module(&self.model, module, self.names_hooks, None))
    }

    /// Likewise, as formatted text.
    pub fn rust(&self, module: &str) -> Result<String, Error> {
        let file = syn::parse2(self.tokens(module)?)
            .map_err(|error| Error::new(format!("the generated code does not parse: {error}")))?;
        Ok(prettyplease::unparse(&file))
    }

    /// The Rust of the one op that the records add to a built-in dialect, so that several can share a module.
    #[doc(hidden)]
    pub fn single_op(&self, name: &str) -> Result<TokenStream, Error> {
        self.check_module("").map(|()| emit::module(&self.model, "", self.names_hooks, Some(name)))
    }

    /// The Markdown reference of these modules.
    pub fn markdown(&self, modules: &[&str]) -> String {
        reference::markdown(&self.model, &|module| modules.contains(&module))
    }
}
