//! From records to Rust and Markdown: what build scripts, the macros and `opwright tblgen` call.

use crate::model::{Model, names};
use crate::tablegen::Records;
use crate::{Error, emit, reference};
use proc_macro2::TokenStream;

/// Records that have been checked, ready to be written out.
pub struct Generator<'r> {
    records: &'r Records,
    model: Model<'r>,
}

impl<'r> Generator<'r> {
    /// Checks `records`.
    pub fn new(records: &'r Records) -> Result<Generator<'r>, Error> {
        Ok(Generator { records, model: Model::new(records)? })
    }

    /// Each `rustModule` that some record is generated into, in the order of their first use.
    pub fn modules(&self) -> Vec<&'r str> {
        let mut modules = Vec::new();
        for module in self.records.derived_from("Generated").filter_map(|record| names::module_of(record).ok()) {
            if !modules.contains(&module) {
                modules.push(module);
            }
        }
        modules
    }

    /// The Rust of one `rustModule`; that of the records which name none is `""`.
    pub fn tokens(&self, module: &str) -> TokenStream {
        emit::module(&self.model, module)
    }

    /// Likewise, as formatted text.
    pub fn rust(&self, module: &str) -> String {
        let tokens = self.tokens(module);
        syn::parse2(tokens.clone()).map_or_else(|_| tokens.to_string(), |file| prettyplease::unparse(&file))
    }

    /// The Markdown reference of these modules.
    pub fn markdown(&self, modules: &[&str]) -> String {
        reference::markdown(&self.model, &|module| modules.contains(&module))
    }
}
