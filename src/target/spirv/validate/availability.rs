//! Whether the module's version, capabilities and extensions give it each instruction and enumerant that it uses.

use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::spirv::{self as spec, AddressingModel, BuiltIn, MemoryModel};
use rustc_hash::FxHashSet;

use super::*;
use crate::dialect::spirv::{self as dialect, needs};
use crate::target::spirv::words::{ExtSet, grammar};

pub(super) fn implied_by(capability: u32) -> impl Iterator<Item = u32> {
    needs::implied_by(dialect::Capability(capability)).into_iter().map(|implied| implied.0)
}

/// Whether an instruction, a capability or a decoration of the grammar names the extension.
pub(super) fn is_known_extension(name: &str) -> bool {
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let capabilities = (0..grammar::ENUMERANT_LIMIT).filter_map(Capability::from_u32).map(Operand::Capability);
        let decorations = (0..grammar::ENUMERANT_LIMIT).filter_map(Decoration::from_u32).map(Operand::Decoration);
        let of_instructions = INSTRUCTION_TABLE.iter().flat_map(|entry| entry.extensions.iter().copied());
        capabilities
            .chain(decorations)
            .flat_map(|operand| operand.required_extensions())
            .chain(of_instructions)
            .collect()
    });
    needs::absorbed_by(6).any(|absorbed| absorbed == name) || KNOWN.contains(name)
}

/// Each enumerant of `value`, which has several if it is a mask; `None` for one that the grammar lacks.
fn enumerants(kind: Kind, value: u32) -> Vec<Option<Operand>> {
    macro_rules! kinds {
        ($($single:ident)*; $($mask:ident)*) => {
            match kind {
                $(Kind::$single => vec![spec::$single::from_u32(value).map(Operand::$single)],)*
                $(Kind::$mask => {
                    let bits = (0..32).map(|bit| value & 1 << bit).filter(|&bit| bit != 0);
                    bits.map(|bit| spec::$mask::from_bits(bit).map(Operand::$mask)).collect()
                })*
                _ => Vec::new(),
            }
        };
    }
    kinds! {
        SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim SamplerAddressingMode
        SamplerFilterMode ImageFormat FPRoundingMode LinkageType AccessQualifier FunctionParameterAttribute Decoration
        BuiltIn GroupOperation Capability PackedVectorFormat FPEncoding;
        ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemoryAccess CooperativeMatrixOperands
    }
}

/// The minor versions in which an enumerant of the core exists, where no extension says so.
fn versions(operand: &Operand) -> std::ops::RangeInclusive<u8> {
    use spec::{ExecutionMode as Mode, ImageOperands as Image, LoopControl as Loop};
    let first = match *operand {
        Operand::Decoration(Decoration::BufferBlock) => return 0..=3,
        Operand::Capability(capability) => needs::version_for(dialect::Capability(capability as u32)).0 as u8,
        Operand::LoopControl(Loop::DEPENDENCY_INFINITE | Loop::DEPENDENCY_LENGTH) => 1,
        Operand::ExecutionMode(Mode::LocalSizeId | Mode::LocalSizeHintId | Mode::SubgroupsPerWorkgroupId) => 2,
        Operand::LoopControl(control)
            if (Loop::MIN_ITERATIONS.bits()..=Loop::PARTIAL_COUNT.bits()).contains(&control.bits()) =>
        {
            4
        }
        Operand::Decoration(Decoration::UniformId)
        | Operand::ImageOperands(Image::SIGN_EXTEND | Image::ZERO_EXTEND) => 4,
        Operand::ImageOperands(Image::NONTEMPORAL) => 6,
        _ => 0,
    };
    first..=u8::MAX
}

fn has_capability(module: &Module<'_>, any: &[Capability], what: &dyn std::fmt::Debug, at: Instruction<'_>) -> Checked {
    require!(
        at,
        any.is_empty() || any.iter().any(|&each| module.has(each)),
        "{what:?} needs the capability {:?}",
        any[0]
    );
    Ok(())
}

fn has_any_extension(module: &Module<'_>, any: &[&str]) -> bool {
    any.iter().any(|&name| {
        module.has_extension(name) || needs::absorbed_by(module.version.into()).any(|absorbed| absorbed == name)
    })
}

/// What has been found available.
#[derive(Default)]
pub(super) struct Seen {
    /// By opcode.
    instructions: Vec<bool>,
    enumerants: FxHashSet<(Kind, u32)>,
}

impl Seen {
    #[inline]
    pub fn instruction(&mut self, module: &Module<'_>, at: Instruction<'_>) -> Checked {
        let opcode = usize::from(at.opcode);
        self.instructions.resize(self.instructions.len().max(opcode + 1), false);
        match at.grammar() {
            Some(entry) if entry.opcode == Op::ExtInst => extended(module, at),
            Some(entry) if entry.opcode == Op::ExtInstImport => import(module, at),
            Some(entry) if !std::mem::replace(&mut self.instructions[opcode], true) => {
                let first = needs::first_version(opcode as u32) as u8;
                let by_extension = has_any_extension(module, entry.extensions);
                require!(at, first <= module.version || by_extension, "it needs SPIR-V 1.{first}");
                let is_core = first > 0 || !entry.capabilities.is_empty();
                require!(
                    at,
                    is_core || by_extension || entry.extensions.is_empty(),
                    "it needs the extension {}",
                    entry.extensions[0]
                );
                let is_amd_group = entry.extensions.contains(&"SPV_AMD_shader_ballot") && by_extension;
                if is_amd_group { Ok(()) } else { has_capability(module, entry.capabilities, &format_args!("it"), at) }
            }
            _ => Ok(()),
        }
    }

    pub fn enumerant(&mut self, module: &Module<'_>, kind: Kind, value: u32, at: Instruction<'_>) -> Checked {
        if kind == Kind::LiteralContextDependentNumber || !self.enumerants.insert((kind, value)) {
            return Ok(());
        }
        for operand in enumerants(kind, value) {
            let Some(operand) = operand else {
                require!(at, module.is_newer || kind == Kind::SourceLanguage && value < 16, "{value} is no {kind:?}");
                continue;
            };
            let (extensions, versions) = (operand.required_extensions(), versions(&operand));
            let mut capabilities = operand.required_capabilities();
            match operand {
                // These are declared in blocks whether they are used or not.
                Operand::BuiltIn(BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance) => continue,
                Operand::Capability(_) => capabilities.clear(),
                Operand::GroupOperation(_) if module.has_extension("SPV_AMD_shader_ballot") => continue,
                Operand::Decoration(Decoration::FPRoundingMode) if module.is_vulkan => {
                    capabilities = vec![
                        Capability::StorageBuffer16BitAccess,
                        Capability::StoragePushConstant16,
                        Capability::StorageInputOutput16,
                    ];
                }
                _ => {}
            }
            has_capability(module, &capabilities, &operand, at)?;
            let by_extension = has_any_extension(module, &extensions);
            require!(
                at,
                by_extension || versions.contains(&module.version),
                "{operand:?} is not in SPIR-V 1.{}",
                module.version
            );
            let is_core = *versions.start() > 0
                || !capabilities.is_empty() && kind != Kind::StorageClass
                || matches!(operand, Operand::Capability(Capability::Groups));
            require!(
                at,
                by_extension || is_core || extensions.is_empty(),
                "{operand:?} needs the extension {}",
                extensions[0]
            );
            if let Operand::Capability(capability) = operand {
                require!(at, !is_refused(module, capability), "Vulkan does not allow the capability {capability:?}");
            }
        }
        Ok(())
    }
}

fn is_refused(module: &Module<'_>, capability: Capability) -> bool {
    use Capability as C;
    module.strict.is_some() && matches!(capability, C::Linkage | C::ImageRect | C::SampledRect | C::AtomicStorage)
}

fn import(module: &Module<'_>, at: Instruction<'_>) -> Checked {
    let name = at.string(1)?.0;
    if name.starts_with("NonSemantic.") {
        require!(
            at,
            has_any_extension(module, &["SPV_KHR_non_semantic_info"]),
            "it needs the extension SPV_KHR_non_semantic_info"
        );
    } else {
        require!(
            at,
            module.is_newer || rspirv::grammar::ext_inst_table(&name).is_some(),
            "there is no instruction set {name:?}"
        );
    }
    Ok(())
}

fn extended(module: &Module<'_>, at: Instruction<'_>) -> Checked {
    let ([_, _, set, number], _) = at.split()?;
    let name = module.set_name(set).ok_or_else(|| at.error(format_args!("%{set} is no imported instruction set")))?;
    let Some(set) = ExtSet::from_name(name) else { return Ok(()) };
    let entry = set.instruction(number).ok_or_else(|| at.error(format_args!("{name} has no instruction {number}")))?;
    has_capability(module, entry.capabilities, &format_args!("{}", entry.opname), at)
}

/// The rules between the models and the capabilities.
pub(super) fn module(module: &Module<'_>) -> Checked {
    let Some(at) = module.binary.instructions().find(|at| at.op() == Some(Op::MemoryModel)) else { return Ok(()) };
    let has_model = module.memory_model == Some(MemoryModel::Vulkan);
    require!(
        at,
        has_model || !module.has(Capability::VulkanMemoryModel),
        "the capability VulkanMemoryModel needs that model"
    );
    let has_matrices = module.has(Capability::Shader) && module.has(Capability::CooperativeMatrixKHR);
    require!(at, has_model || !has_matrices, "cooperative matrices need the Vulkan memory model");
    let is_opencl = module.has(Capability::Kernel) || module.has(Capability::Addresses);
    require!(
        at,
        !is_opencl || !module.is_vulkan,
        "Vulkan does not allow the capabilities Kernel and Addresses, nor those that imply them"
    );
    let is_logical =
        matches!(module.addressing, Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64));
    require!(at, is_logical || !module.is_vulkan, "Vulkan does not allow this addressing model");
    Ok(())
}
