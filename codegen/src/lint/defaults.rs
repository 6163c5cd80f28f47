//! Defaults that are no value of their attribute or option.

use crate::Error;
use crate::model::Fields;
use crate::model::attr::{Attribute, Presence};
use crate::model::format::Owner;
use crate::model::hook::{Expr, Pred};
use crate::model::pass::Pass;
use crate::tablegen::Record;

/// Whether `value` is known to fail the built-in tests among `pred`.
fn fails(pred: &Pred, value: &Expr) -> bool {
    let Pred::Test(call) = pred else {
        return matches!(pred, Pred::All(all) if all.iter().any(|pred| fails(pred, value)));
    };
    match (call.hook.path.strip_prefix("opwright::ir::predicate::"), value, &call.arguments[..]) {
        (Some("at_least"), Expr::Int(value), [Expr::Int(least)]) => value < least,
        (Some("at_most"), Expr::Int(value), [Expr::Int(most)]) => value > most,
        (Some("is_power_of_two"), &Expr::Int(value), _) => value <= 0 || value.count_ones() != 1,
        (Some("has_count"), Expr::List(items), &[Expr::Int(count)]) => items.len() as i64 != count,
        _ => false,
    }
}

fn is_wrong(attribute: &Attribute<'_>, value: &Expr, text: &str) -> bool {
    let overflows = |item: &Expr| matches!(*item, Expr::Int(value) if i32::try_from(value).is_err() && u32::try_from(value).is_err());
    fails(&attribute.ty.pred, value)
        || match value {
            Expr::Bool(_) => !["true", "false", "0", "1"].contains(&text) || attribute.ty.codec.ends_with("::Unit"),
            Expr::Float(value) => attribute.ty.input == "f32" && (*value as f32).is_infinite(),
            Expr::List(items) => attribute.ty.codec.ends_with("<32>") && items.iter().any(overflows),
            _ => false,
        }
}

pub(super) fn of_attributes<'r>(record: Record<'r>, owner: Owner<'_, 'r>, found: &mut Vec<Error>) {
    let field = if matches!(owner, Owner::Op(_)) { "arguments" } else { "parameters" };
    for (declared, name) in record.declarations(field, "ins").expect("the model has read them") {
        let Some(attribute) = owner.attrs().iter().find(|attribute| attribute.name == name) else { continue };
        let mut layers = std::iter::successors(Some(declared), |layer| layer.optional_def("base"));
        if let (Presence::Default(value), Some(text)) =
            (&attribute.ty.presence, layers.find_map(|layer| layer.optional_text("defaultValue")))
            && is_wrong(attribute, value, text)
        {
            found.push(
                record
                    .field_error(field, format!("the default of '{name}', '{text}', is not {}", attribute.ty.summary)),
            );
        }
    }
}

pub(super) fn of_options(pass: &Pass<'_>, found: &mut Vec<Error>) {
    macro_rules! parses {
        ($option:expr, $($ty:ident)*) => {
            match $option.ty {
                "bool" => ["true", "True", "TRUE", "1", "false", "False", "FALSE", "0"].contains(&$option.default),
                $(stringify!($ty) => $option.default.parse::<$ty>().is_ok(),)*
                _ => true,
            }
        };
    }
    for option in
        pass.options.iter().filter(|option| !parses!(option, u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64 char))
    {
        let message = format!("the default of the option '{}', '{}', is no {}", option.name, option.default, option.ty);
        found.push(pass.record.field_error("options", message).with_help("the pass fails unless the option is given"));
    }
}
