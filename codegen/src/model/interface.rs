//! Op interfaces.

use super::names::{is_identifier, path_of};
use super::{Fields, Result};
use crate::tablegen::Record;

pub struct Method<'r> {
    pub name: &'r str,
    pub summary: &'r str,
    pub result: &'r str,
    /// Name and Rust type.
    pub parameters: Vec<(&'r str, &'r str)>,
}

pub struct Interface<'r> {
    pub record: Record<'r>,
    pub path: String,
    pub methods: Vec<Method<'r>>,
}

impl<'r> Interface<'r> {
    pub fn new(record: Record<'r>) -> Result<Interface<'r>> {
        let method = |method: Record<'r>| {
            let name = method.text("name")?;
            if !is_identifier(name) {
                return Err(record.error(format!("'{name}' cannot be the name of a method")));
            }
            let parameters = method
                .declarations("parameters", "ins")?
                .into_iter()
                .map(|(ty, name)| Ok((name, ty.rust_type("type")?)));
            let parameters = parameters.collect::<Result<_>>()?;
            Ok(Method { name, summary: method.text("summary")?, result: method.rust_type("returnType")?, parameters })
        };
        let methods: Vec<_> = record.defs("methods")?.into_iter().map(method).collect::<Result<_>>()?;
        super::op::check_field_names(record, methods.iter().map(|method| method.name), &["cast", "op"])?;
        Ok(Interface { record, path: path_of(record)?, methods })
    }
}
