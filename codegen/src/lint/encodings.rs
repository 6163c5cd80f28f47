//! Attributes of an instruction whose words no record tells.

use crate::Error;
use crate::model::op::{Data, Op};

pub(super) fn check(op: &Op<'_>, found: &mut Vec<Error>) {
    let encodings = op.data.iter().filter_map(|data| if let Data::Encodings(all) = data { Some(all) } else { None });
    for (attribute, _) in op.attrs.iter().zip(encodings.flatten()).filter(|each| each.1.is_unstated()) {
        let message = format!("no record says how '{}' is encoded in a SPIR-V binary", attribute.name);
        found.push(op.record.field_error("arguments", message).with_help("set the spirvWords of its constraint"));
    }
}
