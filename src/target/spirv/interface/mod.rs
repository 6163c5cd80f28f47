//! What a host must know to run a module: its entry points, their bindings, and its specialization constants.
//!
//! Reflection reads the words of a binary, with no IR in between, in time and memory linear in the file.

mod constants;
mod decorations;
mod json;
mod print;
mod reflect;
mod scalar;
mod types;

use std::collections::BTreeMap;

use super::BinaryError;
use super::words::{Binary, check_ids};
pub use scalar::ScalarType;

/// The interface of a SPIR-V module. `Display` prints it for people, and [`Interface::to_json`] for programs.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    /// The SPIR-V version, major and minor.
    pub version: (u8, u8),
    /// The declared capabilities, by name. One that is newer than our grammar is given by number.
    pub capabilities: Vec<String>,
    /// The declared extensions.
    pub extensions: Vec<String>,
    /// Whether the module can turn an integer into a pointer: by its addressing model, its types or an instruction.
    pub physical_pointers: bool,
    /// The constants that the host can set, in order of id.
    pub spec_constants: Vec<SpecConstant>,
    /// The entry points, in the module's order.
    pub entry_points: Vec<EntryPoint>,
    /// A variable of a function that the specialization leaves with an array of no elements.
    empty_array: Option<String>,
}

/// An entry point, and the resources that it and the functions it calls refer to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name that selects it.
    pub name: String,
    /// The execution model, such as `GLCompute`.
    pub model: String,
    /// Invocations in a workgroup along x, y and z, if the module says.
    pub workgroup_size: Option<[u32; 3]>,
    /// The bindings in use, in order of set and then binding.
    pub bindings: Vec<Binding>,
    /// The size in bytes of the push-constant block in use, or zero.
    pub push_constant_size: u64,
    /// The bytes of workgroup memory in use, without the padding that a device may add.
    pub workgroup_memory_size: u64,
    /// The type of all the scalars of its push constants, if they have one.
    pub(crate) push_constant_element: Option<ScalarType>,
}

/// A descriptor binding. Variables that share one are reported together.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding number in the set.
    pub binding: u32,
    /// What is bound.
    pub kind: BindingKind,
    /// The number of descriptors: 1 unless the binding is an array, and `None` if the host chooses.
    pub count: Option<u32>,
    /// The name of the variable, or else of its block, if the module has debug names.
    pub name: Option<String>,
    /// The fewest bytes that a buffer can have. A trailing runtime array counts as empty.
    pub min_size: u64,
    /// The type of all its scalars, if they have one.
    pub(crate) element: Option<ScalarType>,
}

/// The kind of resource at a binding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BindingKind {
    /// A buffer that the kernel may write.
    StorageBuffer,
    /// A read-only uniform block.
    UniformBuffer,
    /// An image or a texel buffer.
    Image,
    /// A sampler.
    Sampler,
    /// An image combined with a sampler.
    SampledImage,
    /// Anything else, such as an acceleration structure.
    Other,
}

/// A specialization constant.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// Its debug name.
    pub name: Option<String>,
    /// Its type.
    pub ty: ScalarType,
    /// The bits of its default value, zero-extended.
    pub default: u64,
}

impl Interface {
    /// Reads the interface of a binary in either byte order. Sizes are those at the default specialization.
    pub fn reflect(binary: &[u8]) -> Result<Self, BinaryError> {
        let binary = Binary::parse(binary)?;
        check_ids(&binary)?;
        Self::specialized(&binary, &BTreeMap::new())
    }

    /// The bits of each of these values for a specialization constant, by id.
    pub(crate) fn parse_spec(&self, values: &BTreeMap<u32, String>) -> Result<BTreeMap<u32, u64>, String> {
        let parse = |(&id, text): (&u32, &String)| {
            let constant = self.spec_constants.iter().find(|constant| constant.id == id);
            let ty = constant.ok_or_else(|| format!("there is no specialization constant {id}"))?.ty;
            let bits = ty.parse(text);
            Ok((
                id,
                bits.ok_or_else(|| format!("specialization constant {id} has type {ty}, which cannot hold {text:?}"))?,
            ))
        };
        values.iter().map(parse).collect()
    }

    /// Refuses a specialization under which an array in a function has no elements.
    pub(crate) fn check_local_arrays(&self) -> Result<(), String> {
        let advice = "set the specialization constants that it follows from (--spec)";
        self.empty_array.as_ref().map_or(Ok(()), |name| Err(format!("the array {name} has the length 0: {advice}")))
    }

    /// The interface of a binary that passed [`check_ids`], with these bits for the constants of these ids.
    pub(crate) fn specialized(binary: &Binary, values: &BTreeMap<u32, u64>) -> Result<Self, BinaryError> {
        reflect::reflect(binary, values)
    }
}

impl Binding {
    /// One storage buffer of any size.
    pub(crate) fn storage(set: u32, binding: u32) -> Binding {
        let kind = BindingKind::StorageBuffer;
        Binding { set, binding, kind, count: Some(1), name: None, min_size: 0, element: None }
    }
}

impl BindingKind {
    pub(crate) fn is_buffer(self) -> bool {
        matches!(self, Self::StorageBuffer | Self::UniformBuffer)
    }
}
