//! An interface as JSON.

use super::{Binding, EntryPoint, Interface, SpecConstant};
use serde_core::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;

impl Interface {
    /// The interface as a JSON object. `docs/running.md` describes its fields.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&Json(self)).expect("every key is a string") + "\n"
    }

    /// With the field `layouts`, if there are any. Each is the text of a JSON object.
    #[cfg(feature = "cli")]
    pub(crate) fn to_json_with(&self, layouts: &[String]) -> String {
        let plain = self.to_json();
        match plain.strip_suffix("\n}\n").filter(|_| !layouts.is_empty()) {
            Some(fields) => format!("{fields},\n  \"layouts\": [\n    {}\n  ]\n}}\n", layouts.join(",\n    ")),
            None => plain,
        }
    }
}

/// Keeps `Serialize` out of the public types.
struct Json<'a, T>(&'a T);

/// An object whose fields keep their order.
macro_rules! object {
    ($ty:ty, |$it:ident| { $($key:literal: $value:expr,)* }) => {
        impl Serialize for Json<'_, $ty> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let ($it, mut map) = (self.0, serializer.serialize_map(None)?);
                $(map.serialize_entry($key, &$value)?;)*
                map.end()
            }
        }
    };
}

fn each<T>(items: &[T]) -> Vec<Json<'_, T>> {
    items.iter().map(Json).collect()
}

fn on_one_line(items: &[impl Serialize]) -> Box<RawValue> {
    let items: Vec<_> = items.iter().map(|item| serde_json::json!(item).to_string()).collect();
    RawValue::from_string(format!("[{}]", items.join(", "))).expect("each item is JSON")
}

/// A number with all its digits. One that JSON lacks, such as `inf`, is a string.
fn number(text: String) -> Box<RawValue> {
    RawValue::from_string(text.clone()).or_else(|_| serde_json::value::to_raw_value(&text)).expect("a string is JSON")
}

object!(Interface, |it| {
    "version": format!("{}.{}", it.version.0, it.version.1),
    "capabilities": on_one_line(&it.capabilities),
    "extensions": on_one_line(&it.extensions),
    "physical_pointers": it.physical_pointers,
    "spec_constants": each(&it.spec_constants),
    "entry_points": each(&it.entry_points),
});

object!(SpecConstant, |it| {
    "id": it.id,
    "name": it.name,
    "type": it.ty.to_string(),
    "default": number(it.ty.format(it.default)),
});

object!(EntryPoint, |it| {
    "name": it.name,
    "model": it.model,
    "workgroup_size": it.workgroup_size.map(|size| on_one_line(&size)),
    "workgroup_memory_size": it.workgroup_memory_size,
    "push_constant_size": it.push_constant_size,
    "bindings": each(&it.bindings),
});

object!(Binding, |it| {
    "set": it.set,
    "binding": it.binding,
    "kind": it.kind.to_string().replace(' ', "_"),
    "count": it.count,
    "name": it.name,
    "min_size": it.min_size,
});
