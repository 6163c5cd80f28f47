//! What each op, enumerant and type needs of its target. The answers are remembered, since lowerings ask all the time.

use super::grammar as spec;
use super::*;
use crate::ir::{Attr, AttrKind, Body, Enum, Op, OpClass, OpDef, Type, TypeKind};
use rspirv::dr::Operand;
use rspirv::grammar as tables;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};

/// One requirement. Any one member of a list meets it.
#[derive(Clone, PartialEq)]
pub(super) enum Need {
    Version(Version),
    Capability(Vec<Capability>),
    Extension(Vec<&'static str>),
}

/// What has needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Kind(&'static OpDef),
    Instruction(Opcode),
    Attr(Attr),
    Type(Type, Option<StorageClass>),
    /// An `OpSelect` of whole composites, or of vectors by one condition.
    WideSelect,
    /// What an op needs for the types that it has.
    Capability(Capability),
}

/// Static data: the op needs a capability that depends on its types.
pub(super) struct NeedsByType {
    pub capability: fn(Op, &Body) -> Option<Capability>,
}

pub(super) fn for_dot_product(op: Op, body: &Body) -> Option<Capability> {
    let ty = op.operands(body).first()?.ty(body);
    Some(match (ty.vector_length(), ty.element().width()) {
        (None, _) => Capability::DotProductInput4x8BitPacked,
        (Some(4), Some(8)) => Capability::DotProductInput4x8Bit,
        _ => Capability::DotProductInputAll,
    })
}

pub(super) fn for_atomic(op: Op, body: &Body) -> Option<Capability> {
    use Capability as C;
    let ty = pointee(op.operands(body).first()?.ty(body))?;
    let choices = match op {
        _ if ty.is_integer() => return (ty.width() == Some(64)).then_some(C::Int64Atomics),
        _ if op.is::<EXTAtomicFAddOp>(body) => [C::AtomicFloat16AddEXT, C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT],
        _ if op.is::<EXTAtomicFMinOp>(body) || op.is::<EXTAtomicFMaxOp>(body) => {
            [C::AtomicFloat16MinMaxEXT, C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT]
        }
        _ => return None,
    };
    choices.get(ty.width()? as usize / 32).copied()
}

/// Calls `f` on each subject of `op`, until it fails. They follow from its signature.
pub(super) fn subjects<E>(op: Op, body: &Body, mut f: impl FnMut(Subject) -> Result<(), E>) -> Result<(), E> {
    let def = op.def(body);
    let by_type = def.data::<NeedsByType>().and_then(|needs| (needs.capability)(op, body));
    match InstructionOp::cast(op, body).and_then(|_| derived::untyped(op, body)) {
        Some((opcode, _)) => f(Subject::Instruction(opcode))?,
        // The grammar offers a float atomic a choice of capabilities, of which only one is right.
        None if by_type.is_some() && op.operands(body).last().is_some_and(|value| value.ty(body).is_float()) => {}
        None => f(Subject::Kind(def))?,
    }
    by_type.map_or(Ok(()), |capability| f(Subject::Capability(capability)))?;
    for attr in (0..def.attrs.len()).filter_map(|index| op.attr_at(index, body)) {
        if matches!(attr.kind(), AttrKind::Enum { .. }) {
            f(Subject::Attr(attr))?;
        }
    }
    if SelectOp::cast(op, body)
        .is_some_and(|op| op.condition(body).ty(body) == Type::I1 && is_composite(op.result(body).ty(body)))
    {
        f(Subject::WideSelect)?;
    }
    let mut of_type = |ty: Type| match ty {
        Type::I32 | Type::F32 | Type::I1 => Ok(()),
        _ => f(Subject::Type(ty, None)),
    };
    op.operands(body).iter().try_for_each(|value| of_type(value.ty(body)))?;
    op.results(body).try_for_each(|value| of_type(value.ty(body)))?;
    GlobalVariableOp::cast(op, body).map_or(Ok(()), |variable| of_type(variable.r#type(body)))
}

/// A set of signatures that is quick to ask, for any number of threads, and that may forget.
pub(super) struct Recent([AtomicU32; 1024]);

impl Default for Recent {
    fn default() -> Recent {
        Recent([const { AtomicU32::new(0) }; 1024])
    }
}

impl Recent {
    /// Runs `work`, unless that has passed for an op with the signature of `op`.
    #[inline]
    pub fn once<E>(&self, op: Op, body: &Body, work: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        let entry = op.signature(body).map(|it| (it.id(), &self.0[it.id() as usize % self.0.len()]));
        if entry.is_some_and(|(id, place)| place.load(Ordering::Relaxed) == id) {
            return Ok(());
        }
        work().map(|()| entry.into_iter().for_each(|(id, place)| place.store(id, Ordering::Relaxed)))
    }
}

impl Subject {
    pub(super) fn needs(self) -> &'static [Need] {
        thread_local!(static KNOWN: RefCell<FxHashMap<Subject, &'static [Need]>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            *known.entry(self).or_insert_with(|| {
                let mut list = List::default();
                match self {
                    Subject::Kind(def) => list.instruction(Opcode::of(def), def.data::<Availability>()),
                    Subject::Instruction(opcode) => list.instruction(Some(opcode), None),
                    Subject::Attr(attr) => list.enumerant(attr),
                    Subject::Type(ty, class) => list.ty(ty, class),
                    Subject::WideSelect => list.version(4),
                    Subject::Capability(capability) => list.feature(capability),
                }
                if list.seen.iter().any(|seen| seen.0 == Type::BF16) {
                    list.capability(Capability::BFloat16TypeKHR);
                }
                list.needs.leak()
            })
        })
    }
}

/// The capabilities that declaring this one declares too.
pub(crate) fn implied_by(capability: Capability) -> Vec<Capability> {
    spec::Capability::from_u32(capability.0)
        .map_or(Vec::new(), |known| ours(&Operand::Capability(known).required_capabilities()))
}

/// The extensions of which one brings this capability.
pub(super) fn extensions_for(capability: Capability) -> Vec<&'static str> {
    // The grammar lists an extension for Groups, which has been in the core since 1.0.
    let known = spec::Capability::from_u32(capability.0).filter(|_| capability != Capability::Groups);
    known.map_or(Vec::new(), |known| Operand::Capability(known).required_extensions())
}

/// The version in which a capability that deduction can choose became part of the core.
pub(crate) fn version_for(capability: Capability) -> Version {
    use Capability as C;
    let within = |first: C, last: C| (first.0..=last.0).contains(&capability.0);
    match capability {
        _ if within(C::SubgroupDispatch, C::PipeStorage) => Version::V1_1,
        _ if within(C::GroupNonUniform, C::GroupNonUniformQuad) => Version::V1_3,
        _ if within(C::ShaderLayer, C::ShaderViewportIndex) => Version::V1_5,
        C::VulkanMemoryModel | C::VulkanMemoryModelDeviceScope => Version::V1_5,
        _ if within(C::DotProductInputAll, C::DotProduct) => Version::V1_6,
        _ => Version::V1_0,
    }
}

/// The extensions that became part of each minor version.
const ABSORBED: [(u32, &str); 4] = [
    (
        3,
        "SPV_KHR_shader_draw_parameters SPV_KHR_16bit_storage SPV_KHR_device_group SPV_KHR_multiview \
         SPV_KHR_storage_buffer_storage_class SPV_KHR_variable_pointers",
    ),
    (
        4,
        "SPV_KHR_no_integer_wrap_decoration SPV_GOOGLE_decorate_string SPV_GOOGLE_hlsl_functionality1 \
         SPV_KHR_float_controls",
    ),
    (
        5,
        "SPV_KHR_8bit_storage SPV_EXT_descriptor_indexing SPV_EXT_shader_viewport_index_layer \
         SPV_EXT_physical_storage_buffer SPV_KHR_physical_storage_buffer SPV_KHR_vulkan_memory_model",
    ),
    (
        6,
        "SPV_KHR_non_semantic_info SPV_KHR_integer_dot_product SPV_KHR_terminate_invocation \
         SPV_EXT_demote_to_helper_invocation",
    ),
];

/// The extensions that are part of this minor version.
pub(crate) fn absorbed_by(version: u32) -> impl Iterator<Item = &'static str> {
    ABSORBED.iter().filter(move |era| era.0 <= version).flat_map(|era| era.1.split(' '))
}

fn ours(capabilities: &[spec::Capability]) -> Vec<Capability> {
    capabilities.iter().map(|&capability| Capability(capability as u32)).collect()
}

/// The minor version that brought a core instruction. The grammar tables lack it, but opcodes were given in order.
pub(crate) fn first_version(opcode: u32) -> u32 {
    use spec::Op::*;
    let eras = [
        (SizeOf, ModuleProcessed, 1),
        (ExecutionModeId, DecorateId, 2),
        (GroupNonUniformElect, GroupNonUniformQuadSwap, 3),
    ];
    let mut eras = eras.into_iter().chain([(CopyLogical, PtrDiff, 4)]);
    eras.find(|&(first, last, _)| (first as u32..=last as u32).contains(&opcode)).map_or(0, |era| era.2)
}

#[derive(Default)]
struct List {
    needs: Vec<Need>,
    seen: FxHashSet<(Type, Option<StorageClass>)>,
}

impl List {
    fn add(&mut self, need: Need) {
        let trivial =
            need == Need::Version(Version::V1_0) || need == Need::Capability(vec![]) || need == Need::Extension(vec![]);
        if !trivial && !self.needs.contains(&need) {
            self.needs.push(need);
        }
    }

    fn version(&mut self, minor: u32) {
        self.add(Need::Version(Version(minor)));
    }

    fn capability(&mut self, capability: Capability) {
        self.add(Need::Capability(vec![capability]));
    }

    /// A capability, and the extension that brings it.
    fn feature(&mut self, capability: Capability) {
        self.add(Need::Extension(extensions_for(capability)));
        self.capability(capability);
    }

    fn instruction(&mut self, opcode: Option<Opcode>, own: Option<&Availability>) {
        let (mut capabilities, mut extensions) = match opcode {
            Some(Opcode { set: "", number }) => {
                self.version(first_version(number));
                let entry = tables::INSTRUCTION_TABLE.lookup_opcode(number);
                entry.map(|entry| (ours(entry.capabilities), entry.extensions.to_vec())).unwrap_or_default()
            }
            Some(opcode) if opcode.set.starts_with("NonSemantic.") => (Vec::new(), vec!["SPV_KHR_non_semantic_info"]),
            Some(Opcode { set, number }) => {
                match set {
                    Opcode::GLSL => self.capability(Capability::Shader),
                    Opcode::OPENCL => self.capability(Capability::Kernel),
                    _ => {}
                }
                let entry = tables::ext_inst_table(set).and_then(|table| table.lookup_opcode(number));
                entry.map(|entry| (ours(entry.capabilities), entry.extensions.to_vec())).unwrap_or_default()
            }
            None => Default::default(),
        };
        if let Some(own) = own {
            self.version(own.minor_version);
            let named = |name: &&str| Capability::from_spelling(name).or_else(|| name.parse().ok().map(Capability));
            if !own.capabilities.is_empty() {
                capabilities = own.capabilities.iter().filter_map(named).collect();
            }
            if !own.extensions.is_empty() {
                extensions = own.extensions.to_vec();
            }
        }
        if extensions.is_empty() && capabilities.iter().all(|&capability| !extensions_for(capability).is_empty()) {
            extensions = capabilities.iter().flat_map(|&capability| extensions_for(capability)).collect();
            extensions.dedup();
        }
        self.add(Need::Extension(extensions));
        self.add(Need::Capability(capabilities));
    }

    fn enumerant(&mut self, attr: Attr) {
        let mut operands = Vec::new();
        macro_rules! kinds {
            ($($value:ident)*; $($mask:ident)*) => {
                $(operands.extend($value::from_attr(attr).and_then(|case| spec::$value::from_u32(case.0)).map(Operand::$value));)*
                $(let bits = (0..32).filter_map(|bit| Some($mask::from_attr(attr)?.0 & 1 << bit)).filter(|&bit| bit != 0);
                  operands.extend(bits.filter_map(spec::$mask::from_bits).map(Operand::$mask));)*
            };
        }
        kinds! {
            AddressingModel MemoryModel ExecutionModel ExecutionMode StorageClass Scope GroupOperation Dim ImageFormat
            BuiltIn LinkageType PackedVectorFormat;
            MemorySemantics MemoryAccess ImageOperands FunctionControl LoopControl
        }
        for operand in operands {
            self.add(Need::Extension(operand.required_extensions()));
            self.add(Need::Capability(ours(&operand.required_capabilities())));
        }
    }

    fn scalar(&mut self, ty: Type, class: Option<StorageClass>) {
        use {Capability as C, StorageClass as S};
        if ty == Type::BF16 {
            self.add(Need::Extension(extensions_for(C::BFloat16TypeKHR)));
        }
        let stored = match (class, ty.width()) {
            (Some(S::PushConstant), Some(8)) => C::StoragePushConstant8,
            (Some(S::PushConstant), Some(16)) => C::StoragePushConstant16,
            (Some(S::StorageBuffer), Some(8)) => C::StorageBuffer8BitAccess,
            (Some(S::StorageBuffer), Some(16)) => C::StorageBuffer16BitAccess,
            (Some(S::Uniform), Some(8)) => C::UniformAndStorageBuffer8BitAccess,
            (Some(S::Uniform), Some(16)) => C::StorageUniform16,
            (Some(S::Input | S::Output), Some(16)) => C::StorageInputOutput16,
            (_, Some(8)) => return self.capability(C::Int8),
            (_, Some(16)) if ty == Type::F16 => return self.capability(C::Float16),
            (_, Some(16)) if ty.is_integer() => return self.capability(C::Int16),
            (_, Some(64)) => return self.capability(if ty.is_float() { C::Float64 } else { C::Int64 }),
            _ => return,
        };
        self.feature(stored);
    }

    fn ty(&mut self, ty: Type, class: Option<StorageClass>) {
        if !self.seen.insert((ty, class)) {
            return;
        }
        if let Some(pointer) = PointerType::cast(ty) {
            self.ty(pointer.pointee(), Some(pointer.storage_class()));
            self.enumerant(pointer.storage_class().attr());
        } else if let Some(ty) = StructType::cast(ty) {
            ty.members().iter().for_each(|&member| self.ty(member, class));
        } else if let Some(image) = ImageType::cast(image::unsampled(ty).unwrap_or(ty)) {
            let by_use = match image.dim() {
                Dim::Dim1D => Some([Capability::Image1D, Capability::Sampled1D]),
                Dim::Rect => Some([Capability::ImageRect, Capability::SampledRect]),
                Dim::Buffer => Some([Capability::ImageBuffer, Capability::SampledBuffer]),
                _ => None,
            };
            match (by_use, image.sampler_use()) {
                (None, _) => self.enumerant(image.dim().attr()),
                (Some([storage, _]), ImageSamplerUseInfo::NoSampler) => self.capability(storage),
                (Some([_, sampled]), ImageSamplerUseInfo::NeedSampler) => self.capability(sampled),
                (Some(either), _) => self.add(Need::Capability(either.into())),
            }
            self.enumerant(image.format().attr());
            self.ty(image.element(), class);
        } else if let Some(part) = part_type(ty, 0) {
            self.ty(part, class);
            match *ty.kind() {
                TypeKind::Vector { shape: &[8 | 16], .. } => self.capability(Capability::Vector16),
                _ if RuntimeArrayType::cast(ty).is_some() => self.capability(Capability::Shader),
                _ if MatrixType::cast(ty).is_some() => self.capability(Capability::Matrix),
                _ if CooperativeMatrixType::cast(ty).is_some() => self.feature(Capability::CooperativeMatrixKHR),
                _ if TensorArmType::cast(ty).is_some() => self.feature(Capability::TensorsARM),
                _ => {}
            }
        } else if let Some(opaque) = OpaqueType::cast(ty) {
            self.instruction(Some(Opcode::vendor(opaque.opcode())), None);
        } else {
            self.scalar(ty, class);
        }
    }
}
