//! What is likely a mistake, in records that can be generated all the same.

mod anchors;
mod defaults;
mod encodings;
mod ties;

use crate::Error;
use crate::model::Model;
use crate::model::format::Owner;

pub(crate) fn all(model: &Model<'_>) -> Vec<Error> {
    let mut found = Vec::new();
    let ops = model.ops.iter().map(|op| (op.record, Owner::Op(op), op.format.as_deref().unwrap_or(&[])));
    let parametrics =
        model.parametrics.iter().map(|each| (each.record, Owner::Parametric(&each.params), &each.format[..]));
    for (record, owner, format) in ops.chain(parametrics).filter(|each| !each.0.is_embedded()) {
        anchors::check(format, record, owner, &mut found);
        defaults::of_attributes(record, owner, &mut found);
    }
    model.ops.iter().filter(|op| !op.record.is_embedded()).for_each(|op| encodings::check(op, &mut found));
    model
        .passes
        .iter()
        .filter(|pass| !pass.record.is_embedded())
        .for_each(|pass| defaults::of_options(pass, &mut found));
    ties::check(model, &mut found);
    found
}
