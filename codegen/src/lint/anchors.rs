//! Optional groups whose anchor does not decide what they hold, so that printing loses something or cannot be read back.

use crate::Error;
use crate::model::attr::Presence;
use crate::model::element::{Element, Parameter, parameters};
use crate::model::field::{Arity, Field};
use crate::model::format::Owner;
use crate::tablegen::Record;

pub(super) fn check<'r>(elements: &[Element], record: Record<'r>, owner: Owner<'_, 'r>, found: &mut Vec<Error>) {
    let name = |field| owner.fields().into_iter().find(|each| each.0 == field).map_or("operands", |each| each.1);
    let is_required = |field| match (field, owner) {
        (Field::Attr(index), _) => owner.attrs()[index].ty.presence == Presence::Required,
        (Field::Region(index), Owner::Op(op)) => {
            op.regions[index].arity == Arity::One && op.regions[index].blocks > Some(0)
        }
        (_, Owner::Op(op)) => op.arity(field) == Arity::One,
        _ => false,
    };
    let warning = |message: String| {
        record.field_error("assemblyFormat", format!("in the format of '{}': {message}", record.name()))
    };
    for element in elements {
        let Element::Optional(anchors, present, absent) = element else { continue };
        let (inside, otherwise) = (parameters(present), parameters(absent));
        let named = |parameter: &Parameter| if let Parameter::Names(field) = *parameter { Some(field) } else { None };
        let once = inside
            .iter()
            .filter(|each| !otherwise.contains(each))
            .chain(otherwise.iter().filter(|each| !inside.contains(each)));
        for field in once.filter_map(named).filter(|&field| is_required(field)) {
            let message = match anchors.contains(&field) {
                true => format!("'${}' is never absent, so it cannot be the anchor of an optional group", name(field)),
                false => format!(
                    "'${}' is required, but the anchor '${}' decides whether it is printed",
                    name(field),
                    name(anchors[0])
                ),
            };
            found.push(warning(message).with_help("move it out of the group, or make it optional"));
        }
        for element in present {
            if let Element::Unit(index) = *element
                && !anchors.contains(&Field::Attr(index))
            {
                let message = format!(
                    "the unit attribute '${}' is not the anchor of its group, so it is lost or made up",
                    name(Field::Attr(index))
                );
                found.push(warning(message).with_help("give it a group of its own, as in (`flag` $flag^)?"));
            }
        }
        for &anchor in anchors.iter().filter(|&&anchor| {
            !inside.contains(&Parameter::Names(anchor)) && !inside.contains(&Parameter::Types(anchor))
        }) {
            found.push(warning(format!("the anchor '${}' is in the part that is printed without it", name(anchor))));
        }
        [present, absent].into_iter().for_each(|inner| check(inner, record, owner, found));
    }
}
