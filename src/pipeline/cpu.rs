//! From a `spirv.module` to LLVM IR that runs whole dispatches on a CPU.

use std::collections::BTreeMap;

use crate::conversion::grid;
use crate::dialect::llvm::TARGET_ATTRIBUTES;
use crate::ensure;
use crate::ir::{Attr, Body, Context, Diagnostic, Module, OpClass, OpState, Point, Traits};
use crate::pass::Pipeline;
use crate::rewrite::Anchor;
use crate::target::spirv::interface::{EntryPoint, Interface};
use crate::target::spirv::words::{Binary, check_ids};
use crate::target::spirv::{Environment, subgroup};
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
    /// A power of two from 1 to 64. The default gives way to a size that a kernel requires.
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
    /// The bits of the specialization constants, and the binary's interface with only the chosen entry points.
    fn apply(&self, binary: &[u8]) -> Result<(BTreeMap<u32, u64>, Interface), String> {
        let text = |error: spirv::BinaryError| error.to_string();
        let binary = Binary::parse(binary).map_err(text)?;
        check_ids(&binary).map_err(text)?;
        let values = Interface::specialized(&binary, &BTreeMap::new()).map_err(text)?.parse_spec(&self.spec)?;
        let mut interface = Interface::specialized(&binary, &values).map_err(text)?;
        interface.check_local_arrays()?;
        let is_chosen = |entry: &EntryPoint| self.entry.as_ref().is_none_or(|name| *name == entry.name);
        interface.entry_points.retain(|entry| entry.model == "GLCompute" && is_chosen(entry));
        let named = self.entry.as_ref().map(|name| format!(" named {name:?}")).unwrap_or_default();
        ensure!(!interface.entry_points.is_empty(), "the module has no GLCompute entry point{named}");
        let mut names = std::collections::HashSet::new();
        ensure!(interface.entry_points.iter().all(|entry| names.insert(&entry.name)), "two entry points have one name");
        Ok((values, interface))
    }

    /// `binary` is that of `module`.
    fn lower(&self, context: &Context, module: Module, binary: &[u8]) -> Result<Module, Diagnostic> {
        let (spec, interface) = self.apply(binary)?;
        let entries = &interface.entry_points;
        let binary = Binary::parse(binary).map_err(|error| error.to_string())?;
        let asked = Some(self.subgroup_size).filter(|&size| size != DEFAULT_SUBGROUP_SIZE);
        let size = entries.iter().try_fold(asked, |asked, entry| subgroup::size(&binary, &entry.name, asked))?;
        Choices { entries, spec: &spec, subgroup_size: size.unwrap_or(DEFAULT_SUBGROUP_SIZE), prefix: &self.prefix }
            .lower(context, module)
    }
}

/// [`CpuOptions`] that have been checked against a module's interface.
#[derive(Clone, Copy)]
pub(crate) struct Choices<'a> {
    pub entries: &'a [EntryPoint],
    pub spec: &'a BTreeMap<u32, u64>,
    pub subgroup_size: u32,
    pub prefix: &'a str,
}

impl Choices<'_> {
    /// The `spirv.module` of `source`, without specialization constants and cooperative matrices.
    pub(crate) fn specialize(&self, context: &Context, mut source: Module) -> Result<Module, Diagnostic> {
        let mut shader = take_shader(&mut source.holder).ok_or("there is no spirv.module")?;
        let value = |id: Option<u32>, default: Attr| {
            let given = id.and_then(|id| self.spec.get(&id)).zip(default.ty());
            Ok(Some(given.map_or(default, |(&bits, ty)| Attr::from_bits(ty, &[bits]))))
        };
        let sizes = self.entries.iter().filter_map(|entry| entry.workgroup_size);
        let sizes: Vec<_> = sizes.map(|size| size.map(u64::from).into_iter().fold(1, u64::saturating_mul)).collect();
        Anchor::on_root(&mut shader, context, |anchor| {
            crate::dialect::spirv::specialize(anchor, value)?;
            crate::dialect::spirv::expand_cooperative_matrices(anchor, self.subgroup_size, &sizes)
        })?;
        shader.verify(context).map(|()| shader)
    }

    pub(crate) fn lower(&self, context: &Context, source: Module) -> Result<Module, Diagnostic> {
        let start = source.root.location(&source.holder);
        let mut module =
            Module::build(start, |b| b.insert(crate::builtin::ModuleOp::state().nested(Body::with_block().0)));
        carry_target(&source, &mut module);

        let mut shader = self.specialize(context, source)?;
        let root = OpClass::cast(shader.root, &shader.holder).expect("it was chosen as a spirv.module");
        let mut program = grid::program(root, self.entries, self.subgroup_size, self.prefix, &mut shader.holder)?;
        let outer = module.body_mut().expect("a module is isolated from above");
        let (op, block) = (outer.create(&mut program, start), outer.entry().expect("it was made with one"));
        outer.place(op, Point::End(block));

        let mut pipeline = Pipeline::default();
        let passes = [
            &grid::GRID_LOWER_VALUES,
            &grid::GRID_FLATTEN,
            &grid::GRID_PROMOTE,
            &grid::GRID_SIMPLIFY,
            &grid::GRID_BET,
            &grid::GRID_BUNDLE,
            &grid::GRID_GUESS,
            &grid::GRID_WIDEN,
        ];
        for pass in passes {
            pipeline.add(pass, "")?;
        }
        pipeline.run(&mut module, context).map(|()| module)
    }
}

/// The first `spirv.module` in `body` or further in, as a module of its own.
fn take_shader(body: &mut Body) -> Option<Module> {
    body.isolated_ops().into_iter().find_map(|op| {
        if !op.is::<crate::dialect::spirv::ModuleOp>(body) {
            return take_shader(op.nested_mut(body)?);
        }
        let mut state = OpState::of(op, body);
        state.nested(*body.take_nested(op)?);
        Some(Module::build(op.location(body), |b| b.insert(&mut state)))
    })
}

/// A module of the `llvm` dialect that exports an `opwright_kernel` for each compute entry point of `module`, which is
/// a `spirv.module` or holds one. [`target::llvm::write`](crate::target::llvm::write) gives its text.
///
/// The ops and rules of `context` take part, and an error is at the location of the op that causes it.
pub fn lower_for_cpu(context: &Context, module: Module, options: &CpuOptions) -> Result<Module, Diagnostic> {
    module.verify(context)?;
    let binary = spirv::serialize_valid(context, &module, Environment::Portable)?;
    options.lower(context, module, &binary)
}

/// Like [`lower_for_cpu`], from a binary. `name` is the file's, for diagnostics.
pub fn compile_for_cpu(
    context: &Context,
    name: &str,
    binary: &[u8],
    options: &CpuOptions,
) -> Result<Module, Diagnostic> {
    let module = spirv::deserialize(context, name, binary)?;
    spirv::validate_in(Some(context), binary, Environment::Portable).map_err(|error| {
        Diagnostic::new(module.root.location(&module.holder).at_offset(error.word_offset()), error.without_offset())
    })?;
    options.lower(context, module, binary)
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
