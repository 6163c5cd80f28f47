//! Entry points: their functions, their modes, and the variables that they reach.

use rspirv::spirv::{BuiltIn, ExecutionMode as Mode, ExecutionModel as Model};
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::Function;
use super::*;

fn has_workgroups(model: Model) -> bool {
    matches!(model, Model::GLCompute | Model::Kernel | Model::TaskNV | Model::MeshNV | Model::TaskEXT | Model::MeshEXT)
}

fn fits(mode: Mode, model: Model) -> bool {
    use Mode::*;
    match mode {
        LocalSize | LocalSizeId => has_workgroups(model),
        PixelCenterInteger | OriginUpperLeft | OriginLowerLeft | EarlyFragmentTests | DepthReplacing | DepthGreater
        | DepthLess | DepthUnchanged => model == Model::Fragment,
        LocalSizeHint | LocalSizeHintId | VecTypeHint | ContractionOff => model == Model::Kernel,
        // The others of the first version are for geometry and tessellation.
        _ => {
            mode as u32 > OutputTriangleStrip as u32
                || mode == Xfb
                || !matches!(model, Model::GLCompute | Model::Fragment | Model::Vertex)
        }
    }
}

fn check_modes(module: &Module<'_>, model: Model, modes: &[Instruction<'_>], entry: Instruction<'_>) -> Checked {
    let mut seen = FxHashSet::default();
    for &at in modes {
        let ([_, mode], operands) = at.split()?;
        let Some(mode) = Mode::from_u32(mode) else { continue };
        require!(at, fits(mode, model), "{mode:?} is not for a {model:?} entry point");
        let takes_ids = at.operands().skip(2).any(|operand| operand.is_ok_and(|operand| operand.used_id().is_some()));
        require!(
            at,
            takes_ids == (at.op() == Some(Op::ExecutionModeId)),
            "OpExecutionModeId is for the modes with ids, and no others"
        );
        require!(
            at,
            mode != Mode::LocalSizeId || operands.iter().all(|&size| module.is_constant(size)),
            "its sizes must be constants"
        );
        require!(at, mode != Mode::LocalSize || !operands.contains(&0), "a workgroup cannot be empty");
        let is_foreign = matches!(mode, Mode::OriginLowerLeft | Mode::PixelCenterInteger);
        require!(at, !is_foreign || module.strict.is_none(), "Vulkan has no {mode:?}");
        let is_by_width = (Mode::DenormPreserve as u32..=Mode::RoundingModeRTZ as u32).contains(&(mode as u32))
            || mode == Mode::FPFastMathDefault;
        require!(
            at,
            seen.insert((mode, operands.first().filter(|_| is_by_width))),
            "the entry point has {mode:?} twice"
        );
    }
    let has = |mode| seen.contains(&(mode, None));
    require!(
        entry,
        model != Model::Fragment || has(Mode::OriginUpperLeft) != has(Mode::OriginLowerLeft),
        "a fragment shader needs one origin"
    );
    let is_size = |each: &module::Decorated<'_>| {
        each.decoration == Some(Decoration::BuiltIn) && each.parameters == [BuiltIn::WorkgroupSize as u32]
    };
    let needs_size = model == Model::GLCompute
        && !has(Mode::LocalSize)
        && !has(Mode::LocalSizeId)
        && !has(Mode::TileShadingRateQCOM);
    require!(entry, !needs_size || module.decorations.iter().any(is_size), "a compute shader needs a workgroup size");
    Ok(())
}

/// The functions that `root` reaches, itself among them. In Vulkan none may reach itself.
fn reached<'f, 'a>(
    module: &Module<'_>,
    root: &'f Function<'a>,
    all: &FxHashMap<u32, &'f Function<'a>>,
) -> Checked<Vec<&'f Function<'a>>> {
    let (mut is_finished, mut path, mut found) =
        (FxHashMap::from_iter([(root.id, false)]), vec![(root, root.calls.iter())], Vec::new());
    while let Some((function, calls)) = path.last_mut() {
        let Some(&call) = calls.next() else {
            is_finished.insert(function.id, true);
            found.extend(path.pop().map(|(function, _)| function));
            continue;
        };
        let Some(&callee) = all.get(&call.word(2)?) else { continue };
        match is_finished.get(&callee.id) {
            Some(&is_finished) => require!(
                call,
                is_finished || !module.is_vulkan,
                "in Vulkan no function may call itself, directly or through others"
            ),
            None => {
                is_finished.insert(callee.id, false);
                path.push((callee, callee.calls.iter()));
            }
        }
    }
    Ok(found)
}

fn class_of(module: &Module<'_>, variable: u32) -> Option<StorageClass> {
    StorageClass::from_u32(*module.get(variable)?.words.get(2)?)
}

/// Whether a compute shader can read the built-in.
fn is_for_compute(built_in: u32) -> bool {
    (BuiltIn::NumWorkgroups as u32..=BuiltIn::SubgroupLocalInvocationId as u32).contains(&built_in)
        || built_in > BuiltIn::InstanceIndex as u32
}

/// An input or an output is a built-in or has a location, as a whole or in each member.
fn check_placed(module: &Module<'_>, model: Model, variable: u32, at: Instruction<'_>) -> Checked {
    let Some((class @ Some(StorageClass::Input | StorageClass::Output), whole)) =
        module.pointer(module.type_of(variable))
    else {
        return Ok(());
    };
    let (ty, has) = (module.without_arrays(whole), |decoration| module.is_decorated(variable, decoration));
    let places =
        |each: module::Decorated<'_>| matches!(each.decoration, Some(Decoration::BuiltIn | Decoration::Location));
    let (is_built_in, is_located) = (has(Decoration::BuiltIn), has(Decoration::Location));
    let by_members = module.decorations_of(ty).any(places);
    require!(
        at,
        is_built_in != is_located || !is_built_in && by_members,
        "in Vulkan it must be a built-in or have a Location"
    );
    let is_interpolated = model == Model::Fragment && class == Some(StorageClass::Input) && !has(Decoration::Flat);
    require!(
        at,
        !is_interpolated || module.number(whole).is_none_or(|it| it.class != Class::Int),
        "an integer input of a fragment shader must be Flat"
    );
    Ok(())
}

fn check_variables(module: &Module<'_>, model: Model, used: FxHashSet<u32>, at: Instruction<'_>) -> Checked {
    let is_listed = |variable| {
        module.version >= 4 || matches!(class_of(module, variable), Some(StorageClass::Input | StorageClass::Output))
    };
    let mut listed = FxHashSet::default();
    for &variable in at.string(2)?.1 {
        let is_global = matches!(module.op_of(variable), Some(Op::Variable | Op::UntypedVariableKHR))
            && module.block_of(variable).is_none();
        require!(
            at,
            is_global && is_listed(variable),
            "%{variable} cannot be in an interface of SPIR-V 1.{}",
            module.version
        );
        require!(at, listed.insert(variable) || module.version < 4, "%{variable} is in its interface twice");
        let is_stage = matches!(
            model,
            Model::Vertex
                | Model::TessellationControl
                | Model::TessellationEvaluation
                | Model::Geometry
                | Model::Fragment
        );
        module
            .get(variable)
            .filter(|_| module.is_vulkan && is_stage)
            .map_or(Ok(()), |at| check_placed(module, model, variable, at))?;
    }
    let mut used: Vec<_> = used.into_iter().collect();
    used.sort_unstable();
    let pushed = used.iter().filter(|&&variable| class_of(module, variable) == Some(StorageClass::PushConstant));
    require!(
        at,
        !module.is_vulkan || pushed.count() <= 1 || module.is_newer,
        "in Vulkan it can use only one block of push constants"
    );
    for (variable, declaration) in used.into_iter().filter_map(|variable| Some((variable, module.get(variable)?))) {
        require!(
            at,
            listed.contains(&variable) || !is_listed(variable),
            "it uses %{variable}, which its interface lacks"
        );
        let (has, built_in) =
            (|decoration| module.is_decorated(variable, decoration), module.decoration(variable, Decoration::BuiltIn));
        match class_of(module, variable).filter(|_| module.is_vulkan) {
            Some(StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant) => {
                require!(
                    declaration,
                    has(Decoration::DescriptorSet) && has(Decoration::Binding) || built_in.is_some(),
                    "in Vulkan it needs a DescriptorSet and a Binding"
                );
            }
            Some(StorageClass::Workgroup) => {
                require!(declaration, has_workgroups(model), "a {model:?} shader has no workgroup memory")
            }
            Some(StorageClass::Output) => {
                require!(declaration, model != Model::GLCompute, "a compute shader has no outputs")
            }
            Some(StorageClass::Input) if model == Model::GLCompute => {
                require!(declaration, built_in.is_none_or(is_for_compute), "a compute shader lacks this built-in");
            }
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn module(module: &Module<'_>, functions: &[Function<'_>]) -> Checked {
    if module.entry_points.is_empty() && !module.has(Capability::Linkage) && !module.has(Capability::GraphARM) {
        return Err(BinaryError::new(0, None, "the module has no entry point, and lacks the capability Linkage"));
    }
    let by_id: FxHashMap<_, _> = functions.iter().map(|function| (function.id, function)).collect();
    let called: FxHashSet<_> =
        functions.iter().flat_map(|function| &function.calls).filter_map(|call| call.words.get(2)).collect();
    let mut modes =
        module.entry_points.iter().map(|at| Ok((at.word(1)?, Vec::new()))).collect::<Checked<FxHashMap<_, _>>>()?;
    for &at in &module.modes {
        modes.get_mut(&at.word(0)?).ok_or_else(|| at.error("its function is no entry point"))?.push(at);
    }
    let mut names = FxHashSet::default();
    let has_derivative_groups = module.has(Capability::ComputeDerivativeGroupQuadsKHR)
        || module.has(Capability::ComputeDerivativeGroupLinearKHR);
    for &at in &module.entry_points {
        let ([model, id], _) = at.split()?;
        let function = by_id.get(&id).ok_or_else(|| at.error(format_args!("%{id} is no function")))?;
        require!(at, names.insert((model, at.string(2)?.0)), "another entry point has its name");
        let Some(model) = Model::from_u32(model) else { continue };
        let ty = module.get(id).map(|function| function.word(3)).transpose()?.map(|ty| module.ty(ty));
        let is_plain = matches!(ty, Some(Ty::Function { result, parameters }) if module.ty(result) == Ty::Void && (parameters.is_empty() || model == Model::Kernel));
        require!(
            at,
            is_plain && !called.contains(&id),
            "its function must take and return nothing, and must not be called"
        );
        check_modes(module, model, &modes[&id], at)?;
        let reached = reached(module, function, &by_id)?;
        for function in reached.iter().filter(|_| model != Model::Fragment) {
            let derivative = function.derivative.filter(|_| !(has_derivative_groups && has_workgroups(model)));
            function
                .for_fragments
                .or(derivative)
                .map_or(Ok(()), |at| Err(at.error(format_args!("a {model:?} shader cannot have it"))))?;
        }
        check_variables(module, model, reached.iter().flat_map(|function| &function.variables).copied().collect(), at)?;
    }
    Ok(())
}
