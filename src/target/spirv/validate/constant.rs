//! Constants, specialization constants, and the instructions that only name things.

use super::*;

pub(super) fn is_constant(op: Op) -> bool {
    let is_named = |name: &str| name.starts_with("Constant") || name.starts_with("SpecConstant");
    match op as u32 {
        code if code < Op::TypePipeStorage as u32 => {
            (Op::ConstantTrue as u32..=Op::SpecConstantOp as u32).contains(&code)
        }
        code => crate::target::spirv::words::grammar::core(code as u16).is_some_and(|entry| is_named(entry.opname)),
    }
}

impl Module<'_> {
    pub fn is_constant(&self, id: u32) -> bool {
        self.op_of(id).is_some_and(is_constant)
    }

    /// The value of a constant integer, or the default of a specialization constant.
    pub fn default_integer(&self, id: u32) -> Option<i128> {
        let (at, number) =
            (self.get(id)?, self.number_of(id).filter(|number| number.class == Class::Int && number.count == 1)?);
        Some(match (at.op()?, at.words.get(2..)?) {
            (Op::ConstantNull, _) => 0,
            (Op::Constant | Op::SpecConstant, &[word]) if number.is_signed => word.cast_signed().into(),
            (Op::Constant | Op::SpecConstant, &[word]) => word.into(),
            (Op::Constant | Op::SpecConstant, &[low, high]) => {
                let bits = u64::from(high) << 32 | u64::from(low);
                if number.is_signed { bits.cast_signed().into() } else { bits.into() }
            }
            _ => return None,
        })
    }

    /// The value of a constant integer that cannot be specialized.
    #[inline]
    pub fn known_integer(&self, id: u32) -> Option<i128> {
        self.default_integer(id).filter(|_| self.op_of(id) != Some(Op::SpecConstant))
    }
}

fn number(module: &Module<'_>, ty: u32, literal: &[u32], at: Instruction<'_>) -> Checked {
    let number = module.number(ty).filter(|number| number.count == 1 && number.class != Class::Bool);
    let Number { class, width, is_signed, .. } = number.ok_or_else(|| at.error("its type must be one number"))?;
    require!(at, literal.len() == width.div_ceil(32) as usize, "its literal must have the width of its type");
    if let (1..32, &[word]) = (width, literal) {
        let is_negative = class == Class::Int && is_signed && word >> (width - 1) & 1 == 1;
        require!(
            at,
            word >> width == if is_negative { u32::MAX >> width } else { 0 },
            "the upper bits of its literal must extend the lower"
        );
    }
    Ok(())
}

fn is_allowed_in_specialization(module: &Module<'_>, op: Op) -> bool {
    use Op::*;
    match op {
        SConvert
        | FConvert
        | SNegate
        | Not
        | IAdd
        | ISub
        | IMul
        | UDiv
        | SDiv
        | UMod
        | SRem
        | SMod
        | ShiftRightLogical
        | ShiftRightArithmetic
        | ShiftLeftLogical
        | BitwiseOr
        | BitwiseXor
        | BitwiseAnd
        | VectorShuffle
        | CompositeExtract
        | CompositeInsert
        | LogicalOr
        | LogicalAnd
        | LogicalNot
        | LogicalEqual
        | LogicalNotEqual
        | Select
        | IEqual
        | INotEqual
        | ULessThan
        | SLessThan
        | UGreaterThan
        | SGreaterThan
        | ULessThanEqual
        | SLessThanEqual
        | UGreaterThanEqual
        | SGreaterThanEqual
        | QuantizeToF16
        | CooperativeMatrixLengthKHR
        | CooperativeMatrixLengthNV => true,
        UConvert if module.version >= 4 || module.has_extension("SPV_AMD_gpu_shader_int16") => true,
        _ => module.has(rspirv::spirv::Capability::Kernel),
    }
}

fn has_null(module: &Module<'_>, ty: u32) -> bool {
    match module.ty(ty) {
        Ty::Void | Ty::Function { .. } | Ty::Pointer { class: Some(StorageClass::PhysicalStorageBuffer), .. } => false,
        _ => !module.holds(ty).opaque && !module.holds(ty).runtime_array,
    }
}

/// Returns whether `op` is one of this file's.
#[inline]
pub(super) fn check(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked<bool> {
    let [ty, second, ref operands @ ..] = *at.words else { return Ok(false) };
    match op {
        Op::Line => require!(at, module.op_of(ty) == Some(Op::String), "%{ty} is no OpString"),
        Op::MemberName => require!(
            at,
            matches!(module.ty(ty), Ty::Struct(all) if (second as usize) < all.len()),
            "%{ty} has no member {second}"
        ),
        Op::Undef => require!(at, module.ty(ty) != Ty::Void, "its type cannot be void"),
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            require!(at, module.op_of(ty) == Some(Op::TypeBool), "its type must be one Boolean");
        }
        Op::Constant | Op::SpecConstant => number(module, ty, operands, at)?,
        Op::ConstantNull => require!(at, has_null(module, ty), "its type has no null value"),
        Op::ConstantComposite | Op::SpecConstantComposite => {
            composite::check_parts(module, ty, operands, at)?;
            let is_part = |&part: &u32| module.is_constant(part) || module.op_of(part) == Some(Op::Undef);
            require!(at, operands.iter().all(is_part), "its constituents must be constants");
        }
        Op::SpecConstantOp => {
            let inner = Op::from_u32(at.word(2)?).filter(|&inner| is_allowed_in_specialization(module, inner));
            let inner = inner.ok_or_else(|| at.error("it cannot hold this instruction"))?;
            let words = [&[ty, second], &operands[1..]].concat();
            return typing(module, inner, Instruction { words: &words, ..at }).map(|()| true);
        }
        _ => return Ok(false),
    }
    let is_limited = is_constant(op) && module.has_storage_only && module.holds(ty).storage_only != [false; 2];
    require!(at, !is_limited, "a constant of 8 or 16 bits needs the capability for its arithmetic");
    Ok(true)
}
