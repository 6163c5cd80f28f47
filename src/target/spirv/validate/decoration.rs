//! What each decoration may stand on.

use rspirv::spirv::BuiltIn;
use rustc_hash::FxHashSet;

use super::module::Decorated;
use super::*;
use Decoration as D;

/// What the target of a decoration of a whole id must be, if it is not.
fn misfit(module: &Module<'_>, decoration: Decoration, target: u32, op: Op) -> Option<&'static str> {
    let is_variable = matches!(op, Op::Variable | Op::UntypedVariableKHR);
    let class = module.pointer(module.type_of(target)).and_then(|pointer| pointer.0);
    let (fits, wanted) = match decoration {
        D::SpecId => (
            matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse),
            "a scalar specialization constant",
        ),
        D::Block | D::BufferBlock | D::GLSLShared | D::GLSLPacked | D::CPacked => (op == Op::TypeStruct, "a struct"),
        D::ArrayStride => (
            matches!(op, Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer) || types::is_exotic(op),
            "an array or a pointer type",
        ),
        D::RowMajor | D::ColMajor | D::MatrixStride => (false, "a member"),
        D::BuiltIn => (is_variable || constant::is_constant(op), "a variable or a constant"),
        D::NonWritable if is_variable => {
            let is_own = matches!(class, Some(StorageClass::Function | StorageClass::Private));
            (
                !(is_own && module.version < 4
                    || matches!(
                        class,
                        Some(
                            StorageClass::Input
                                | StorageClass::Output
                                | StorageClass::Workgroup
                                | StorageClass::PushConstant
                        )
                    )),
                "a buffer or an image",
            )
        }
        D::NoPerspective | D::Flat | D::Centroid | D::Sample | D::Location | D::Component if module.is_vulkan => {
            (is_variable && class.is_none_or(|class| !matches!(class as u32, 0 | 2 | 4..=12)), "an input or an output")
        }
        D::NoPerspective
        | D::Flat
        | D::Patch
        | D::Centroid
        | D::Sample
        | D::Restrict
        | D::Aliased
        | D::Volatile
        | D::Coherent
        | D::NonWritable
        | D::NonReadable
        | D::XfbBuffer
        | D::XfbStride
        | D::Component
        | D::Stream
        | D::RestrictPointer
        | D::AliasedPointer => {
            let is_object = matches!(op, Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT)
                && (class.is_some() || module.is_exotic(target));
            (is_variable || is_object, "a variable or a pointer parameter")
        }
        D::Binding | D::DescriptorSet if module.is_vulkan && op == Op::Variable => (
            matches!(
                class,
                Some(
                    StorageClass::StorageBuffer
                        | StorageClass::Uniform
                        | StorageClass::UniformConstant
                        | StorageClass::TileAttachmentQCOM
                )
            ),
            "a buffer or an image",
        ),
        D::Invariant
        | D::Constant
        | D::Location
        | D::Index
        | D::Binding
        | D::DescriptorSet
        | D::InputAttachmentIndex => (is_variable, "a variable"),
        D::RelaxedPrecision => (!types::is_type(op) || op == Op::TypeStruct, "a value"),
        D::Uniform | D::UniformId => (module.is_value(target), "a value"),
        D::FPRoundingMode if module.has(Capability::Shader) => (op == Op::FConvert, "an OpFConvert"),
        D::NoSignedWrap | D::NoUnsignedWrap => (
            matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate | Op::ExtInst),
            "integer arithmetic",
        ),
        D::LinkageAttributes => (is_variable || op == Op::Function, "a function or a variable"),
        _ => return None,
    };
    (!fits).then_some(wanted)
}

fn may_be_on_member(decoration: Decoration) -> bool {
    !matches!(
        decoration,
        D::SpecId
            | D::Block
            | D::BufferBlock
            | D::ArrayStride
            | D::GLSLShared
            | D::GLSLPacked
            | D::CPacked
            | D::Aliased
            | D::Constant
            | D::Uniform
            | D::UniformId
            | D::SaturatedConversion
            | D::Index
            | D::Binding
            | D::DescriptorSet
            | D::FuncParamAttr
            | D::FPRoundingMode
            | D::FPFastMathMode
            | D::LinkageAttributes
            | D::NoContraction
            | D::InputAttachmentIndex
            | D::Alignment
            | D::MaxByteOffset
            | D::AlignmentId
            | D::MaxByteOffsetId
            | D::NoSignedWrap
            | D::NoUnsignedWrap
            | D::NonUniform
            | D::RestrictPointer
            | D::AliasedPointer
            | D::CounterBuffer
    )
}

/// The types and the memory of Vulkan's built-ins for compute shaders.
fn built_in(module: &Module<'_>, each: Decorated<'_>, op: Op) -> Checked {
    use BuiltIn::*;
    let (at, ty) = (each.at, module.type_of(each.target));
    let Some(which) = each.parameters.first().copied().and_then(BuiltIn::from_u32) else { return Ok(()) };
    require!(at, which == WorkgroupSize || !constant::is_constant(op), "only WorkgroupSize can be a constant");
    let sizes = module.get(each.target).filter(|_| op == Op::ConstantComposite).and_then(|at| at.words.get(2..));
    let is_empty = sizes.unwrap_or_default().iter().any(|&size| module.known_integer(size) == Some(0));
    require!(at, !is_empty, "a workgroup cannot be empty");
    let count = match which {
        NumWorkgroups | WorkgroupSize | WorkgroupId | LocalInvocationId | GlobalInvocationId => 3,
        LocalInvocationIndex | SubgroupSize | NumSubgroups | SubgroupId | SubgroupLocalInvocationId => 1,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => 4,
        _ => return Ok(()),
    };
    if module.is_vulkan {
        let value = if which == WorkgroupSize {
            Some(ty)
        } else {
            module.pointer(ty).filter(|it| it.0 == Some(StorageClass::Input)).map(|it| it.1)
        };
        let fits = value
            .and_then(|ty| module.number(ty))
            .is_some_and(|it| it.class == Class::Int && it.width == 32 && it.count == count);
        let kind = if which == WorkgroupSize { "a constant" } else { "an input" };
        require!(at, fits, "in Vulkan, {which:?} must be {kind} of {count} 32-bit integer(s)");
    }
    Ok(())
}

pub(super) fn module(module: &Module<'_>) -> Checked {
    let mut seen = FxHashSet::default();
    for &each in &module.decorations {
        let (Decorated { at, target, member, .. }, Some(decoration), Some(op)) =
            (each, each.decoration, module.op_of(each.target))
        else {
            continue;
        };
        if op == Op::DecorationGroup {
            continue;
        }
        if at.op() == Some(Op::DecorateId) {
            require!(
                at,
                at.operands().skip(2).all(|it| it.is_ok_and(|it| it.used_id().is_some())),
                "{decoration:?} takes no ids"
            );
        }
        if let Some(member) = member {
            require!(
                at,
                matches!(module.ty(target), Ty::Struct(all) if (member as usize) < all.len()),
                "%{target} has no member {member}"
            );
            require!(at, may_be_on_member(decoration), "{decoration:?} cannot be on a member");
        } else if let Some(wanted) = misfit(module, decoration, target, op) {
            return Err(at.error(format_args!("{decoration:?} must be on {wanted}")));
        } else if decoration == D::BuiltIn {
            built_in(module, each, op)?;
        }
        let is_of_old_model =
            matches!(decoration, D::Coherent | D::Volatile) && module.has(Capability::VulkanMemoryModel);
        require!(at, !is_of_old_model, "the Vulkan memory model has no {decoration:?}");
        require!(
            at,
            !(module.is_vulkan && matches!(decoration, D::GLSLShared | D::GLSLPacked)),
            "Vulkan has no {decoration:?}"
        );
        // Of each of these pairs, one excludes the other.
        let kind = match decoration {
            D::BufferBlock => D::Block,
            D::ColMajor => D::RowMajor,
            D::Aliased => D::Restrict,
            other => other,
        };
        // A group may say again what is said directly.
        let is_direct = at.words.first() == Some(&target);
        let is_alone = module.decorations_of(target).nth(1).is_none();
        let may_repeat =
            matches!(decoration, D::UserSemantic | D::FuncParamAttr) || decoration as u32 > D::NoUnsignedWrap as u32;
        require!(
            at,
            may_repeat || !is_direct || is_alone || seen.insert((target, member, kind)),
            "{decoration:?} repeats or contradicts another decoration"
        );
    }
    Ok(())
}
