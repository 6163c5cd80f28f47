//! What a type's id stands for, and the rules for declaring one.

use rspirv::spirv::Dim;
use rustc_hash::{FxHashMap, FxHashSet};

use super::*;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Class {
    Bool,
    Int,
    Float,
}

/// A scalar, or a vector of them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Number {
    pub class: Class,
    pub width: u32,
    pub is_signed: bool,
    /// 1 for a scalar.
    pub count: u32,
    /// The id of the scalar type.
    pub scalar: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ty<'a> {
    /// The id is no type.
    None,
    Void,
    Number(Number),
    Matrix {
        column: u32,
        count: u32,
    },
    /// `length` is the id of a constant, or none for a runtime array.
    Array {
        element: u32,
        length: Option<u32>,
    },
    Struct(&'a [u32]),
    Pointer {
        class: Option<StorageClass>,
        pointee: u32,
    },
    Function {
        result: u32,
        parameters: &'a [u32],
    },
    /// An image, a sampler or any other.
    Opaque(Option<Op>),
}

/// What a type holds at any depth, though not behind a pointer.
#[derive(Clone, Copy, Default)]
pub(super) struct Holds {
    pub boolean: bool,
    pub runtime_array: bool,
    pub opaque: bool,
    pub logical_pointer: bool,
    /// Of the numbers that the module may only load, convert and store: whether there are any of 8 and of 16 bits.
    pub storage_only: [bool; 2],
    /// Whether an offset or a stride is stated.
    pub layout: bool,
}

/// The types that have been checked.
#[derive(Default)]
pub(super) struct Declared<'a> {
    holds: FxHashMap<u32, Holds>,
    pub layouts: FxHashMap<u32, Checked<layout::Layout>>,
    /// The opcode and the operands of those that may be declared only once.
    unique: FxHashSet<(u16, &'a [u32])>,
}

pub(super) fn is_type(op: Op) -> bool {
    match op as u32 {
        code if code < Op::TypePipeStorage as u32 => {
            (Op::TypeVoid as u32..=Op::TypeForwardPointer as u32).contains(&code)
        }
        code => crate::target::spirv::words::grammar::core(code as u16)
            .is_some_and(|entry| entry.opname.starts_with("Type")),
    }
}

/// Whether ordinary instructions take this kind of type by rules of its own.
pub(super) fn is_exotic(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        TypeCooperativeMatrixKHR | TypeCooperativeMatrixNV | TypeVectorIdEXT | TypeUntypedPointerKHR | TypeTensorARM
    )
}

impl<'a> Module<'a> {
    #[inline]
    pub fn ty(&self, id: u32) -> Ty<'a> {
        let Some(at) = self.get(id).filter(|_| self.type_of(id) == 0) else { return Ty::None };
        let scalar = |class, width, is_signed| Ty::Number(Number { class, width, is_signed, count: 1, scalar: id });
        match (at.op(), at.words) {
            (Some(Op::TypeInt), &[_, width, sign]) => scalar(Class::Int, width, sign != 0),
            (Some(Op::TypeFloat), &[_, width, ..]) => scalar(Class::Float, width, true),
            (Some(Op::TypeBool), _) => scalar(Class::Bool, 1, false),
            (Some(Op::TypePointer), &[_, class, pointee]) => {
                Ty::Pointer { class: StorageClass::from_u32(class), pointee }
            }
            (Some(Op::TypeVector), &[_, element, count]) if self.op_of(element) != Some(Op::TypeVector) => {
                match self.ty(element) {
                    Ty::Number(number) => Ty::Number(Number { count, ..number }),
                    _ => Ty::Opaque(at.op()),
                }
            }
            (Some(Op::TypeVoid), _) => Ty::Void,
            (Some(Op::TypeMatrix), &[_, column, count]) => Ty::Matrix { column, count },
            (Some(Op::TypeArray), &[_, element, length]) => Ty::Array { element, length: Some(length) },
            (Some(Op::TypeRuntimeArray), &[_, element]) => Ty::Array { element, length: None },
            (Some(Op::TypeStruct), [_, members @ ..]) => Ty::Struct(members),
            (Some(Op::TypeFunction), [_, result, parameters @ ..]) => Ty::Function { result: *result, parameters },
            (Some(op), _) if !is_type(op) => Ty::None,
            (op, _) => Ty::Opaque(op),
        }
    }

    #[inline]
    pub fn number(&self, ty: u32) -> Option<Number> {
        if let Ty::Number(number) = self.ty(ty) { Some(number) } else { None }
    }

    #[inline]
    pub fn number_of(&self, value: u32) -> Option<Number> {
        self.number(self.type_of(value))
    }

    /// The width of a value that is one integer.
    pub fn integer_width(&self, value: u32) -> Option<u32> {
        self.number_of(value)
            .filter(|number| number.class == Class::Int && number.count == 1)
            .map(|number| number.width)
    }

    /// The storage class and the pointee of a pointer type.
    #[inline]
    pub fn pointer(&self, ty: u32) -> Option<(Option<StorageClass>, u32)> {
        if let Ty::Pointer { class, pointee } = self.ty(ty) { Some((class, pointee)) } else { None }
    }

    pub fn holds(&self, ty: u32) -> Holds {
        self.types.holds.get(&ty).copied().unwrap_or_default()
    }

    /// Whether `id` is a type that the rules here know nothing of, a value of one, or a pointer to one.
    pub fn is_exotic(&self, id: u32) -> bool {
        let ty = if self.type_of(id) == 0 { id } else { self.type_of(id) };
        let ty = self.without_arrays(self.pointer(ty).map_or(ty, |pointer| pointer.1));
        matches!(self.ty(ty), Ty::Opaque(op) if op.is_none_or(is_exotic))
    }

    /// The element of arrays inside one another, or else `ty` itself.
    pub fn without_arrays(&self, mut ty: u32) -> u32 {
        while let Ty::Array { element, .. } = self.ty(ty) {
            if self.offset_of(element) >= self.offset_of(ty) {
                break;
            }
            ty = element;
        }
        ty
    }

    /// How many parts a composite has, if that is fixed.
    pub fn part_count(&self, ty: u32) -> Option<u64> {
        match self.ty(ty) {
            Ty::Number(Number { count: count @ 2.., .. }) | Ty::Matrix { count, .. } => Some(count.into()),
            Ty::Array { length, .. } => self.known_integer(length?).map(|length| length as u64),
            Ty::Struct(members) => Some(members.len() as u64),
            _ => None,
        }
    }

    /// The type of a part of a composite. Only a struct's depends on the index.
    #[inline]
    pub fn part_type(&self, ty: u32, index: usize) -> Option<u32> {
        match self.ty(ty) {
            Ty::Number(Number { count: 2.., scalar: part, .. })
            | Ty::Matrix { column: part, .. }
            | Ty::Array { element: part, .. } => Some(part),
            Ty::Struct(members) => members.get(index).copied(),
            _ => None,
        }
    }
}

/// Without the capability for its arithmetic, a narrow number may only be loaded, converted and stored.
pub(super) fn check_narrow_use(module: &Module<'_>, value: u32, op: Op, at: Instruction<'_>) -> Checked {
    let allowed = matches!(op, Op::Store | Op::CopyObject | Op::FConvert | Op::SConvert | Op::UConvert);
    let is_limited = module.holds(module.type_of(value)).storage_only != [false; 2];
    require!(
        at,
        allowed || !is_limited,
        "it computes with a number of 8 or 16 bits, whose capability the module lacks"
    );
    Ok(())
}

/// Whether the module may compute with such a scalar, as against only storing it.
fn scalar(module: &Module<'_>, number: Number, at: Instruction<'_>) -> Checked<bool> {
    use Capability as C;
    let has_any = |all: &[C]| all.iter().any(|&capability| module.has(capability));
    let stores_16 = [
        C::StorageBuffer16BitAccess,
        C::StoragePushConstant16,
        C::StorageInputOutput16,
        C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
    ];
    let stores_8 = [C::StorageBuffer8BitAccess, C::StoragePushConstant8, C::WorkgroupMemoryExplicitLayout8BitAccessKHR];
    let (capability, stored) = match (number.class, number.width) {
        (Class::Float, _) if at.words.len() > 2 => return Ok(true),
        (Class::Bool, _) | (_, 32) => return Ok(true),
        (Class::Int, 8) => (C::Int8, has_any(&stores_8)),
        (Class::Int, 16) => (C::Int16, has_any(&stores_16) || module.has_extension("SPV_AMD_gpu_shader_int16")),
        (Class::Int, 64) => (C::Int64, false),
        (Class::Float, 16) => (
            C::Float16,
            has_any(&stores_16)
                || module.has(C::Float16Buffer)
                || module.has_extension("SPV_AMD_gpu_shader_half_float"),
        ),
        (Class::Float, 64) => (C::Float64, false),
        (Class::Int, _)
            if module.is_newer || module.has(C::ArbitraryPrecisionIntegersALTERA) || module.has(C::Int4TypeINTEL) =>
        {
            return Ok(true);
        }
        (_, width) => return Err(at.error(format_args!("there is no such type of {width} bits"))),
    };
    require!(
        at,
        module.has(capability) || stored,
        "a type of {} bits needs the capability {capability:?}",
        number.width
    );
    Ok(module.has(capability) || !module.has(C::Shader))
}

fn image(module: &Module<'_>, at: Instruction<'_>) -> Checked {
    let ([_, sampled_type, dim, depth, arrayed, multisampled, sampled, format], _) = at.split()?;
    let is_number = module.number(sampled_type).is_some_and(|number| number.count == 1 && number.class != Class::Bool);
    require!(
        at,
        is_number || module.ty(sampled_type) == Ty::Void && !module.is_vulkan,
        "its sampled type must be one number"
    );
    require!(at, depth <= 2 && arrayed <= 1 && multisampled <= 1 && sampled <= 2, "one of its traits is out of range");
    require!(
        at,
        dim != Dim::DimSubpassData as u32 || sampled == 2 && format == 0,
        "a subpass image must be unsampled and of no format"
    );
    let is_storage = multisampled == 1
        && sampled == 2
        && dim != Dim::DimSubpassData as u32
        && dim != Dim::DimTileImageDataEXT as u32;
    require!(
        at,
        !is_storage || module.has(Capability::StorageImageMultisample),
        "it needs the capability StorageImageMultisample"
    );
    require!(at, !module.is_vulkan || sampled != 0, "Vulkan must know whether it is sampled");
    Ok(())
}

/// What a composite holds, once each part is checked to be a type of values.
fn parts(module: &Module<'_>, parts: &[u32], at: Instruction<'_>) -> Checked<Holds> {
    parts.iter().try_fold(Holds::default(), |all, &part| {
        require!(
            at,
            !matches!(module.ty(part), Ty::None | Ty::Void | Ty::Function { .. }),
            "%{part} is no type of values"
        );
        let own = module.holds(part);
        Ok(Holds {
            boolean: all.boolean || own.boolean,
            runtime_array: all.runtime_array || own.runtime_array,
            opaque: all.opaque || own.opaque,
            logical_pointer: all.logical_pointer || own.logical_pointer,
            storage_only: [0, 1].map(|index| all.storage_only[index] || own.storage_only[index]),
            layout: all.layout || own.layout,
        })
    })
}

fn is_runtime_array(module: &Module<'_>, ty: u32) -> bool {
    matches!(module.ty(ty), Ty::Array { length: None, .. })
}

fn is_block(module: &Module<'_>, ty: u32) -> bool {
    module.is_decorated(ty, Decoration::Block) || module.is_decorated(ty, Decoration::BufferBlock)
}

fn structure(module: &Module<'_>, id: u32, members: &[u32], at: Instruction<'_>) -> Checked<Holds> {
    let holds = parts(module, members, at)?;
    require!(at, members.len() <= 16383, "it has {} members, but the limit is 16383", members.len());
    let early = members.split_last().map_or(members, |(_, early)| early);
    require!(
        at,
        !module.is_vulkan || !early.iter().any(|&member| is_runtime_array(module, member)),
        "only its last member may be a runtime array"
    );
    let is_open = members.last().is_some_and(|&last| is_runtime_array(module, last));
    require!(
        at,
        module.strict.is_none() || !is_open || is_block(module, id),
        "a struct with a runtime array must be a Block"
    );
    let nests_block = is_block(module, id) && members.iter().any(|&member| is_block(module, member));
    require!(at, !nests_block, "a block cannot be a member of another");
    require!(
        at,
        !module.is_vulkan || !holds.opaque || module.has(Capability::BindlessTextureNV),
        "in Vulkan a struct cannot hold an opaque type"
    );
    let decorated =
        |wanted| module.decorations_of(id).filter(move |each| each.member.is_some() && each.decoration == Some(wanted));
    let built_in = decorated(Decoration::BuiltIn).count();
    require!(at, built_in == 0 || built_in >= members.len(), "either all of its members are built-ins, or none is");
    Ok(Holds { layout: holds.layout || decorated(Decoration::Offset).next().is_some(), ..holds })
}

fn array(module: &Module<'_>, id: u32, element: u32, length: Option<u32>, at: Instruction<'_>) -> Checked<Holds> {
    let holds = parts(module, &[element], at)?;
    require!(
        at,
        !module.is_vulkan || !is_runtime_array(module, element),
        "in Vulkan its element cannot be a runtime array"
    );
    let has_stride = module.is_decorated(id, Decoration::ArrayStride);
    require!(
        at,
        !(has_stride && is_block(module, element) && module.has(Capability::Shader)),
        "an array of blocks cannot have a stride"
    );
    if let Some(length) = length {
        require!(
            at,
            module.is_constant(length) && module.integer_width(length).is_some(),
            "its length must be a constant integer"
        );
        require!(at, module.default_integer(length).is_none_or(|length| length > 0), "its length must be at least 1");
    }
    Ok(Holds { runtime_array: holds.runtime_array || length.is_none(), layout: holds.layout || has_stride, ..holds })
}

fn check(module: &Module<'_>, op: Op, id: u32, at: Instruction<'_>) -> Checked<Holds> {
    let plain = Holds::default();
    Ok(match module.ty(id) {
        Ty::Number(number) if op != Op::TypeVector => {
            require!(
                at,
                op != Op::TypeInt || number.width != 32 || at.word(2)? <= u32::from(!module.has(Capability::Kernel)),
                "its signedness is out of range"
            );
            let is_limited = !scalar(module, number, at)?;
            Holds {
                boolean: op == Op::TypeBool,
                storage_only: [8, 16].map(|width| is_limited && number.width == width),
                ..plain
            }
        }
        Ty::Number(Number { count, scalar, .. }) => {
            let is_long = module.has(Capability::Vector16) && matches!(count, 8 | 16)
                || module.has(Capability::LongVectorEXT)
                || module.has(Capability::VectorAnyINTEL);
            require!(at, (2..=4).contains(&count) || is_long && count > 0, "a vector cannot have {count} components");
            module.holds(scalar)
        }
        Ty::Matrix { column, count } => {
            let is_column =
                module.number(column).is_some_and(|column| column.class == Class::Float && column.count > 1);
            require!(at, is_column && (2..=4).contains(&count), "it must have 2 to 4 vectors of floats");
            module.holds(column)
        }
        Ty::Array { element, length } => array(module, id, element, length, at)?,
        Ty::Struct(members) => structure(module, id, members, at)?,
        Ty::Pointer { class, pointee } => {
            require!(at, module.ty(pointee) != Ty::None, "%{pointee} is no type");
            require!(
                at,
                !module.is_vulkan || class.is_none_or(memory::is_in_vulkan),
                "Vulkan lacks this storage class"
            );
            Holds { logical_pointer: class != Some(StorageClass::PhysicalStorageBuffer), ..plain }
        }
        Ty::Function { result, parameters } => {
            require!(at, module.ty(result) != Ty::None, "%{result} is no type");
            require!(at, parameters.len() <= 255, "it has {} parameters, but the limit is 255", parameters.len());
            parts(module, parameters, at).map(|_| plain)?
        }
        _ => {
            match op {
                Op::TypeImage => image(module, at)?,
                Op::TypeSampledImage => {
                    let sampled = module
                        .get(at.word(1)?)
                        .filter(|image| image.op() == Some(Op::TypeImage))
                        .map(|image| image.word(6));
                    require!(at, matches!(sampled, Some(Ok(0 | 1))), "it must hold an image that may be sampled");
                }
                Op::TypeVector => {
                    require!(at, module.has(Capability::MaskedGatherScatterINTEL), "its components must be scalars")
                }
                Op::TypeCooperativeMatrixKHR => {
                    let ([_, element], sizes) = at.split()?;
                    require!(
                        at,
                        module.number(element).is_some_and(|number| number.count == 1 && number.class != Class::Bool),
                        "its element must be one number"
                    );
                    let is_size = |&size: &u32| module.is_constant(size) && module.integer_width(size).is_some();
                    require!(
                        at,
                        sizes.iter().all(is_size),
                        "its scope, its sizes and its use must be constant integers"
                    );
                }
                _ => {}
            }
            Holds {
                opaque: matches!(
                    op,
                    Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR
                ),
                ..plain
            }
        }
    })
}

pub(super) fn declare<'a>(module: &mut Module<'a>, op: Op, at: Instruction<'a>) -> Checked {
    let ([id], operands) = at.split()?;
    if op == Op::TypeForwardPointer {
        let class = operands.first().copied().and_then(StorageClass::from_u32);
        let fits = module.pointer(id).is_some_and(|(own, pointee)| {
            own == class && matches!(module.ty(pointee), Ty::Struct(_) | Ty::Array { .. })
        });
        require!(at, fits || module.is_exotic(id), "%{id} must be a pointer to a struct, in this storage class");
        return Ok(());
    }
    let holds = check(module, op, id, at)?;
    let may_repeat = matches!(
        op,
        Op::TypeArray
            | Op::TypeRuntimeArray
            | Op::TypeStruct
            | Op::TypePointer
            | Op::TypeUntypedPointerKHR
            | Op::TypeNodePayloadArrayAMDX
    );
    require!(at, may_repeat || module.types.unique.insert((at.opcode, operands)), "this type is declared twice");
    module.has_storage_only |= holds.storage_only != [false; 2];
    module.types.holds.insert(id, holds);
    let layout = layout::of(module, id, at);
    module.types.layouts.insert(id, layout);
    Ok(())
}
