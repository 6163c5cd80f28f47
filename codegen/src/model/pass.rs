//! Passes and their options.

use super::hook::Call;
use super::{Fields, Model, Result};
use crate::tablegen::Record;

pub struct PassOption<'r> {
    pub name: &'r str,
    pub ty: &'r str,
    pub default: &'r str,
    pub summary: &'r str,
}

pub struct Pass<'r> {
    pub record: Record<'r>,
    pub name: &'r str,
    pub anchor: &'r str,
    pub options: Vec<PassOption<'r>>,
    pub run: Call,
}

impl<'r> Model<'r> {
    pub(super) fn pass(&self, record: Record<'r>) -> Result<Pass<'r>> {
        let option = |option: Record<'r>| {
            let (name, default, summary) =
                (option.text("name")?, option.text("defaultValue")?, option.text("summary")?);
            Ok(PassOption { name, ty: option.rust_type("type")?, default, summary })
        };
        let options: Vec<_> = record.defs("options")?.into_iter().map(option).collect::<Result<_>>()?;
        super::names::path_of(record)?;
        super::op::check_field_names(record, options.iter().map(|option| option.name), &[])?;
        let run = self.call(record, record, None)?;
        Ok(Pass { record, name: record.text("name")?, anchor: record.text("anchor")?, options, run })
    }
}
