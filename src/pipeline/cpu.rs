//! From a SPIR-V binary to LLVM IR that runs whole dispatches on a CPU.

use std::collections::BTreeMap;

use crate::conversion::grid;
use crate::dialect::llvm::TARGET_ATTRIBUTES;
use crate::ensure;
use crate::ir::{Context, Diagnostic, Module, Traits};
use crate::target::spirv::interface::{EntryPoint, Interface, freeze};
use crate::target::spirv::words::{Binary, check_ids};
use crate::target::{abi, spirv};

/// The subgroup size of a kernel that is given none.
const DEFAULT_SUBGROUP_SIZE: u32 = 16;

/// The choices that are made when a kernel is compiled for the CPU ahead of time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CpuOptions {
    /// The one entry point to compile; by default, every compute one.
    pub entry: Option<String>,
    /// The text of a value for each specialization constant that is to differ from its default, by id.
    pub spec: BTreeMap<u32, String>,
    /// A power of two from 1 to 64.
    pub subgroup_size: u32,
    /// What each exported symbol starts with.
    pub prefix: String,
}

impl Default for CpuOptions {
    fn default() -> Self {
        let prefix = abi::DEFAULT_PREFIX.into();
        CpuOptions { entry: None, spec: BTreeMap::new(), subgroup_size: DEFAULT_SUBGROUP_SIZE, prefix }
    }
}

impl CpuOptions {
    /// The binary with its specialization fixed, and its interface with only the chosen entry points.
    fn apply(&self, binary: &[u8]) -> Result<(Vec<u8>, Interface), String> {
        let text = |error: spirv::BinaryError| error.to_string();
        let binary = Binary::parse(binary).map_err(text)?;
        check_ids(&binary).map_err(text)?;
        let values = Interface::specialized(&binary, &BTreeMap::new()).map_err(text)?.parse_spec(&self.spec)?;
        let mut interface = Interface::specialized(&binary, &values).map_err(text)?;
        let is_chosen = |entry: &EntryPoint| self.entry.as_ref().is_none_or(|name| *name == entry.name);
        interface.entry_points.retain(|entry| entry.model == "GLCompute" && is_chosen(entry));
        let named = self.entry.as_ref().map(|name| format!(" named {name:?}")).unwrap_or_default();
        ensure!(!interface.entry_points.is_empty(), "the module has no GLCompute entry point{named}");
        let mut names = std::collections::HashSet::new();
        ensure!(interface.entry_points.iter().all(|entry| names.insert(&entry.name)), "two entry points have one name");
        Ok((freeze(&binary, &values).map_err(text)?, interface))
    }
}

/// A module of the `llvm` dialect that exports an `opwright_kernel` for each compute entry point of a binary.
/// [`target::llvm::write`](crate::target::llvm::write) gives its text. `name` is the file's, for diagnostics.
pub fn compile_for_cpu(
    context: &Context,
    name: &str,
    binary: &[u8],
    options: &CpuOptions,
) -> Result<Module, Diagnostic> {
    let (frozen, interface) = options.apply(binary)?;
    let entries: Vec<_> = interface.entry_points.iter().collect();
    grid::lower(context, spirv::deserialize(context, name, &frozen)?, &entries, options.subgroup_size, &options.prefix)
}

/// The C header that declares what [`compile_for_cpu`] exports.
pub fn cpu_header(binary: &[u8], options: &CpuOptions) -> Result<String, Diagnostic> {
    Ok(abi::header(&options.apply(binary)?.1, &options.prefix))
}

/// Gives `compiled` the target that `source`, or a module in it, names with `llvm.target_triple`, `llvm.data_layout`
/// or `dlti.dl_spec`. A binary cannot hold these.
pub fn carry_target(source: &Module, compiled: &mut Module) {
    let mut modules = vec![(source.root, &source.holder)];
    while let Some((module, body)) = modules.pop() {
        for (name, attr) in TARGET_ATTRIBUTES.into_iter().filter_map(|name| Some((name, module.attr(name, body)?))) {
            compiled.holder.set_attr(compiled.root, name, attr);
            compiled.holder.set_location(compiled.root, module.location(body));
        }
        let Some(inner) = module.nested(body) else { continue };
        modules.extend(inner.top_ops().filter(|op| op.has(Traits::SYMBOL_TABLE, inner)).map(|op| (op, inner)));
    }
}
