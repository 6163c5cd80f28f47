//! Which NumPy dtypes hold a type, and whether a file's dtype is the one that a kernel reads.

use crate::dialect::gpu;
use crate::interpret::Array;
use crate::ir::{Body, Module, OpClass, Type};
use crate::pipeline::CompileOptions;
use crate::run::Slot;
use crate::run::npy::Layout;
use crate::target::spirv::interface::{EntryPoint, ScalarType};
use std::collections::BTreeMap;
use std::path::Path;

/// The dtypes that hold `element`, as NumPy's letters for kinds and a size in bytes. The first is that of a result.
pub(super) fn dtypes(element: Type) -> Option<(&'static str, usize)> {
    let kinds = match element {
        Type::I1 => "b",
        Type::F16 | Type::F32 | Type::F64 => "f",
        // NumPy has no such float, so its bits stand for it.
        _ if element.is_float() => "uV",
        _ if element.is_unsigned() => "u",
        _ if element.is_signed() => "i",
        _ => "iu",
    };
    Some((kinds, Array::element_size(element)?))
}

/// The type of the scalars that a kernel reads from a buffer.
#[derive(Clone, Copy)]
pub(super) enum Element {
    /// As its source says.
    Declared(Type),
    /// As its binary says, which may reach narrow numbers through words.
    Reflected(ScalarType),
}

/// The scalar type of each argument of the `gpu` kernels of a file, by the kernel's name. Kernels that share a name are
/// left out.
#[derive(Default)]
pub(super) struct Declared(BTreeMap<&'static str, BTreeMap<Slot, Type>>);

impl Declared {
    pub(super) fn of(module: &Module, options: &CompileOptions) -> Declared {
        let (mut kernels, mut tables) = (BTreeMap::new(), vec![&module.holder]);
        while let Some(table) = tables.pop() {
            for kernel in table.ops_of::<gpu::FuncOp>().filter(|function| function.is_kernel(table)) {
                let name = kernel.op().symbol_name(table).expect("a function is a symbol").as_str();
                kernels.entry(name).and_modify(BTreeMap::clear).or_insert_with(|| arguments(kernel, table, options));
            }
            tables.extend(table.isolated_ops().into_iter().filter_map(|op| op.nested(table)));
        }
        Declared(kernels)
    }

    /// `None` if the entry point does not use the buffer, or reads several types from it.
    pub(super) fn element(&self, entry: &EntryPoint, slot: Slot) -> Option<Element> {
        let slot = Slot::new(slot.set, slot.binding);
        let binding = entry.bindings.iter().find(|binding| Slot::new(binding.set, binding.binding) == slot)?;
        let declared = self.0.get(entry.name.as_str()).and_then(|arguments| arguments.get(&slot));
        declared.copied().map(Element::Declared).or(binding.element.map(Element::Reflected))
    }
}

fn arguments(kernel: gpu::FuncOp, table: &Body, options: &CompileOptions) -> BTreeMap<Slot, Type> {
    let (inputs, _) = kernel.function_type(table).signature().expect("a function has a signature");
    let scalar = |ty: &Type| match ty.element().element() {
        Type::INDEX => Type::int(if options.use_64bit_index { 64 } else { 32 }),
        scalar => scalar,
    };
    (0..).map(|index| crate::run::host::slot_of((kernel.op(), table), index)).zip(inputs.iter().map(scalar)).collect()
}

/// What to say if the numbers in the file at `path` are not those that `place` holds. Bytes and records can stand for
/// anything, and signedness changes no bit.
pub(super) fn misfit(path: &Path, layout: Option<&Layout>, place: &str, element: Option<Element>) -> Option<String> {
    let (kind, size) = match layout?.number()? {
        ('u', 1) | ('V' | 'S', _) => return None,
        ('c', size) => ('f', size / 2),
        number => number,
    };
    let (name, (kinds, wanted)) = match element? {
        Element::Declared(ty) => (ty.to_string(), dtypes(ty)?),
        Element::Reflected(ScalarType::Unsigned(32)) if size < 4 => return None,
        Element::Reflected(ty) => {
            let kinds = match ty {
                ScalarType::Float(_) => "f",
                ScalarType::Unsigned(_) | ScalarType::BFloat16 => "u",
                ScalarType::Signed(_) | ScalarType::Bool => "i",
            };
            (ty.to_string(), (kinds, ty.bits().div_ceil(8) as usize))
        }
    };
    let (found, fitting) = (layout?.dtype_name(), Layout::of_numbers(kinds, wanted, &[]).dtype_name());
    (size != wanted || (kind == 'f') != (kinds == "f")).then(|| {
        format!(
            "{} holds {found}, but {place} holds {name}; the bytes are bound as they are, so convert it to {fitting}",
            path.display()
        )
    })
}
