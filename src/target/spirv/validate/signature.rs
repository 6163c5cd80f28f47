//! The instructions that compute numbers from numbers, as a table of what each result and operand must be.

use std::fmt;

use rspirv::spirv::GlslStd450Op as Glsl;

use super::*;

/// A number of components, or a width in bits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Size {
    Any,
    Is(u32),
    Within(u32, u32),
    AsResult,
    NotAsResult,
    AsFirst,
}

/// What a result or an operand must be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Want {
    /// A literal, or what another rule checks.
    Other,
    /// The type of the result.
    Result,
    /// The type of the first operand.
    First,
    /// The scalar of the result.
    Component,
    /// With no class, any will do.
    Numbers { class: Option<Class>, is_unsigned: bool, count: Size, width: Size },
}

const fn of(class: Option<Class>, is_unsigned: bool) -> Want {
    Want::Numbers { class, is_unsigned, count: Size::Any, width: Size::Any }
}

pub(super) const ANY: Want = of(None, false);
pub(super) const BOOLS: Want = of(Some(Class::Bool), false);
pub(super) const INTS: Want = of(Some(Class::Int), false);
pub(super) const UNSIGNEDS: Want = of(Some(Class::Int), true);
pub(super) const FLOATS: Want = of(Some(Class::Float), false);
pub(super) const BOOL: Want = BOOLS.exactly(1);
pub(super) const INT: Want = INTS.exactly(1);
pub(super) const FLOAT: Want = FLOATS.exactly(1);

impl Want {
    const fn sized(self, new_count: Option<Size>, new_width: Option<Size>) -> Want {
        let Want::Numbers { class, is_unsigned, mut count, mut width } = self else { return self };
        if let Some(new) = new_count {
            count = new;
        }
        if let Some(new) = new_width {
            width = new;
        }
        Want::Numbers { class, is_unsigned, count, width }
    }

    pub const fn exactly(self, count: u32) -> Want {
        self.sized(Some(Size::Is(count)), None)
    }

    pub const fn vector(self) -> Want {
        self.sized(Some(Size::Within(2, u32::MAX)), None)
    }

    /// With as many components as the result.
    const fn shaped(self) -> Want {
        self.sized(Some(Size::AsResult), None)
    }

    const fn width(self, width: Size) -> Want {
        self.sized(None, Some(width))
    }

    pub const fn bits(self, width: u32) -> Want {
        self.width(Size::Is(width))
    }
}

impl fmt::Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (class, is_unsigned, count, width) = match *self {
            Want::Other | Want::Result => return f.write_str("the result's type"),
            Want::First => return f.write_str("the first operand's type"),
            Want::Component => return f.write_str("the type of the result's components"),
            Want::Numbers { class, is_unsigned, count, width } => (class, is_unsigned, count, width),
        };
        f.write_str(match class {
            Some(Class::Int) if is_unsigned => "an unsigned integer type",
            Some(Class::Int) => "an integer type",
            Some(Class::Float) => "a float type",
            Some(Class::Bool) => "a Boolean type",
            None => "a scalar or vector type",
        })?;
        [(count, "component count"), (width, "width")].into_iter().try_for_each(|(size, name)| match size {
            Size::Any => Ok(()),
            Size::Is(number) => write!(f, ", with a {name} of {number}"),
            Size::Within(least, u32::MAX) => write!(f, ", with a {name} of at least {least}"),
            Size::Within(least, most) => write!(f, ", with a {name} from {least} to {most}"),
            Size::AsResult => write!(f, ", with the result's {name}"),
            Size::NotAsResult => write!(f, ", with another {name} than the result"),
            Size::AsFirst => write!(f, ", with the first operand's {name}"),
        })
    }
}

/// Checks the result of `at` and then `operands` against `wants`. `name` starts the message.
#[inline]
pub(super) fn expect(
    module: &Module<'_>,
    wants: &[Want],
    operands: &[u32],
    name: &str,
    at: Instruction<'_>,
) -> Checked {
    let (result, first) = (at.word(0)?, operands.first().map_or(0, |&first| module.type_of(first)));
    let own = module.number(result);
    let types = [result].into_iter().chain(operands.iter().map(|&operand| module.type_of(operand)));
    for (position, (&want, ty)) in wants.iter().zip(types).enumerate() {
        let fits = |size: Size, get: fn(Number) -> u32, number: Number| match size {
            Size::Any => true,
            Size::Is(wanted) => get(number) == wanted,
            Size::Within(least, most) => (least..=most).contains(&get(number)),
            Size::AsResult => own.map(get) == Some(get(number)),
            Size::NotAsResult => own.map(get) != Some(get(number)),
            Size::AsFirst => module.number(first).map(get) == Some(get(number)),
        };
        let holds = match want {
            Want::Other => true,
            Want::Result => ty == result,
            Want::First => ty == first,
            Want::Component => own.is_some_and(|own| own.scalar == ty),
            Want::Numbers { class, is_unsigned, count, width } => (if ty == result { own } else { module.number(ty) })
                .is_some_and(|number| {
                    class.is_none_or(|class| class == number.class)
                        && !(is_unsigned && number.is_signed)
                        && fits(count, |number| number.count, number)
                        && fits(width, |number| number.width, number)
                }),
        };
        require!(at, holds || position > 0, "{name}its result must have {want}");
        require!(at, holds, "{name}operand {position} must have {want}");
    }
    Ok(())
}

/// A row of the table: the result, and then the operands.
macro_rules! row {
    ($($want:expr),*) => { const { &[$($want),*] } };
}
pub(super) use row;

const SAME: Want = Want::Result;
/// Integers that differ from the result at most in their signedness.
const ALIKE: Want = INTS.shaped().width(Size::AsResult);

fn core(op: Op) -> Option<&'static [Want]> {
    use Op::*;
    Some(match op {
        FAdd | FSub | FMul | FDiv | FRem | FMod | FNegate => row![FLOATS, SAME, SAME],
        DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse => {
            row![FLOATS, SAME]
        }
        QuantizeToF16 => row![FLOATS.bits(32), SAME],
        FmaKHR => row![FLOATS, SAME, SAME, SAME],
        UDiv | UMod => row![UNSIGNEDS, SAME, SAME],
        IAdd | ISub | IMul | SDiv | SRem | SMod | SNegate | BitwiseAnd | BitwiseOr | BitwiseXor | Not => {
            row![INTS, ALIKE, ALIKE]
        }
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => row![INTS, ALIKE, INTS.shaped()],
        BitFieldInsert => row![INTS, SAME, SAME, INT, INT],
        BitFieldSExtract | BitFieldUExtract | BitReverse => row![INTS, SAME, INT, INT],
        BitCount => row![INTS, INTS.shaped()],
        VectorTimesScalar => row![FLOATS.vector(), SAME, Want::Component],
        Dot => row![FLOAT, FLOATS.vector().width(Size::AsResult), Want::First],
        Any | All => row![BOOL, BOOLS.vector()],
        IsNan | IsInf | IsFinite | IsNormal | SignBitSet | LessOrGreater | Ordered | Unordered => {
            row![BOOLS, FLOATS.shaped(), Want::First]
        }
        FOrdEqual
        | FOrdNotEqual
        | FOrdLessThan
        | FOrdGreaterThan
        | FOrdLessThanEqual
        | FOrdGreaterThanEqual
        | FUnordEqual
        | FUnordNotEqual
        | FUnordLessThan
        | FUnordGreaterThan
        | FUnordLessThanEqual
        | FUnordGreaterThanEqual => row![BOOLS, FLOATS.shaped(), Want::First],
        IEqual | INotEqual | ULessThan | UGreaterThan | ULessThanEqual | UGreaterThanEqual | SLessThan
        | SGreaterThan | SLessThanEqual | SGreaterThanEqual => {
            row![BOOLS, INTS.shaped(), INTS.shaped().width(Size::AsFirst)]
        }
        LogicalEqual | LogicalNotEqual | LogicalAnd | LogicalOr | LogicalNot => row![BOOLS, SAME, SAME],
        ConvertFToU => row![UNSIGNEDS, FLOATS.shaped()],
        ConvertFToS => row![INTS, FLOATS.shaped()],
        ConvertSToF | ConvertUToF => row![FLOATS, INTS.shaped()],
        UConvert => row![UNSIGNEDS, INTS.shaped().width(Size::NotAsResult)],
        SConvert => row![INTS, INTS.shaped().width(Size::NotAsResult)],
        FConvert => row![FLOATS, FLOATS.shaped()],
        SatConvertSToU | SatConvertUToS => row![INTS, INTS.shaped()],
        VectorExtractDynamic => row![ANY.exactly(1), ANY.vector(), INT],
        VectorInsertDynamic => row![ANY.vector(), SAME, Want::Component, INT],
        SDot | SUDot | SDotAccSat | SUDotAccSat => row![INT, INTS, INTS.width(Size::AsFirst)],
        UDot | UDotAccSat => row![UNSIGNEDS.exactly(1), INTS, Want::First],
        _ => return None,
    })
}

fn glsl(op: Glsl) -> &'static [Want] {
    use Glsl::*;
    const SHORT: Want = FLOATS.width(Size::Within(16, 32));
    const WORD: Want = INT.bits(32);
    match op {
        Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Sqrt | InverseSqrt | FMin | FMax | FClamp
        | FMix | Step | SmoothStep | Fma | Normalize | FaceForward | Reflect | NMin | NMax | NClamp => {
            row![FLOATS, SAME, SAME, SAME]
        }
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Exp
        | Exp2 | Log | Log2 | Atan2 | Pow => row![SHORT, SAME, SAME],
        SAbs | SSign | UMin | SMin | UMax | SMax | UClamp | SClamp | FindILsb => row![INTS, ALIKE, ALIKE, ALIKE],
        FindUMsb | FindSMsb => row![INTS.bits(32), ALIKE],
        Ldexp => row![FLOATS, SAME, INTS.shaped()],
        Modf | Frexp => row![FLOATS, SAME],
        ModfStruct | FrexpStruct => row![Want::Other, FLOATS],
        Length | Distance => row![FLOAT, FLOATS.width(Size::AsResult), Want::First],
        Cross => row![FLOATS.exactly(3), SAME, SAME],
        Refract => row![FLOATS, SAME, SAME, FLOAT],
        PackSnorm4x8 | PackUnorm4x8 => row![WORD, FLOATS.exactly(4).bits(32)],
        PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => row![WORD, FLOATS.exactly(2).bits(32)],
        PackDouble2x32 => row![FLOAT.bits(64), INTS.exactly(2).bits(32)],
        UnpackSnorm4x8 | UnpackUnorm4x8 => row![FLOATS.exactly(4).bits(32), WORD],
        UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => row![FLOATS.exactly(2).bits(32), WORD],
        UnpackDouble2x32 => row![INTS.exactly(2).bits(32), FLOAT.bits(64)],
        InterpolateAtCentroid | InterpolateAtSample => row![FLOATS, Want::Other, WORD],
        InterpolateAtOffset => row![FLOATS, Want::Other, FLOATS.exactly(2)],
        Determinant => row![FLOAT],
        MatrixInverse => row![Want::Other, SAME],
        IMix => &[],
    }
}

fn extended(module: &Module<'_>, at: Instruction<'_>) -> Checked {
    let ([result, _, set, number], operands) = at.split()?;
    let Some(op) = Glsl::from_u32(number).filter(|_| module.set_name(set) == Some("GLSL.std.450")) else {
        return Ok(());
    };
    // The name is needed only for a message.
    expect(module, glsl(op), operands, "", at)
        .or_else(|_| expect(module, glsl(op), operands, &format!("{op:?}: "), at))?;
    let ty = |index: usize| operands.get(index).map_or(0, |&operand| module.type_of(operand));
    let pointee = |index| module.pointer(ty(index)).map(|pointer| pointer.1);
    let is_exponent = |exponent| {
        module
            .number(exponent)
            .zip(module.number(ty(0)))
            .is_some_and(|(own, x)| own.class == Class::Int && own.count == x.count)
    };
    let square = || composite::matrix(module, ty(0)).filter(|matrix| matrix.rows == matrix.columns);
    let fits = match op {
        Glsl::Modf => pointee(1) == Some(result),
        Glsl::Frexp => pointee(1).is_some_and(is_exponent),
        Glsl::ModfStruct => module.ty(result) == Ty::Struct(&[ty(0); 2]),
        Glsl::FrexpStruct => {
            matches!(module.ty(result), Ty::Struct(&[x, exponent]) if x == ty(0) && is_exponent(exponent))
        }
        Glsl::Determinant => square().is_some_and(|matrix| matrix.scalar == result),
        Glsl::MatrixInverse => square().is_some(),
        Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
            module.pointer(ty(0)) == Some((Some(StorageClass::Input), result))
        }
        _ => op != Glsl::IMix,
    };
    require!(at, fits, "{op:?}: the types of its operands and its result do not fit");
    Ok(())
}

fn bitcast(module: &Module<'_>, from: u32, to: u32, at: Instruction<'_>) -> Checked {
    let numbers = [from, to].map(|ty| module.number(ty).filter(|number| number.class != Class::Bool));
    let is_pointer = [from, to].map(|ty| module.pointer(ty).is_some());
    match numbers {
        [Some(from), Some(to)] => {
            require!(at, from.width * from.count == to.width * to.count, "it must keep the number of bits")
        }
        [Some(number), None] | [None, Some(number)] => {
            require!(
                at,
                is_pointer.contains(&true) && number.class == Class::Int,
                "it casts only numbers, and pointers to and from integers"
            );
        }
        [None, None] => require!(at, is_pointer == [true; 2], "it casts only numbers and pointers"),
    }
    require!(
        at,
        !module.has_logical_pointers() || !module.holds(to).logical_pointer && !module.holds(from).logical_pointer,
        "a logical pointer cannot be cast"
    );
    Ok(())
}

fn select(module: &Module<'_>, at: Instruction<'_>) -> Checked {
    let ([result, _], operands) = at.split()?;
    expect(module, row![Want::Other, BOOLS, SAME, SAME], operands, "", at)?;
    let conditions = operands.first().and_then(|&condition| module.number_of(condition)).map(|number| number.count);
    let fits = match module.ty(result) {
        Ty::Number(number) => conditions == Some(number.count) || conditions == Some(1) && module.version >= 4,
        Ty::Pointer { .. } => return memory::check_chosen_pointer(module, result, at),
        Ty::Matrix { .. } | Ty::Struct(_) | Ty::Array { length: Some(_), .. } => {
            conditions == Some(1) && module.version >= 4
        }
        _ => module.has(Capability::BindlessTextureNV),
    };
    require!(at, fits, "in SPIR-V 1.{} it cannot choose values of this type by such a condition", module.version);
    Ok(())
}

/// Returns whether `op` is one of this file's.
#[inline]
pub(super) fn check(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked<bool> {
    let [result, _, ref operands @ ..] = *at.words else { return Ok(false) };
    let first = operands.first().map_or(0, |&first| module.type_of(first));
    if let Some(wants) = core(op) {
        expect(module, wants, operands, "", at)?;
        match op {
            Op::FConvert => require!(at, first != result, "it must change the type"),
            Op::VectorExtractDynamic => {
                require!(at, module.part_type(first, 0) == Some(result), "its result must be a component of the vector")
            }
            Op::BitCount | Op::BitReverse | Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract
                if module.strict.is_some() =>
            {
                expect(module, row![INTS, INTS.bits(32)], operands, "in Vulkan, ", at)?;
            }
            _ => {}
        }
        return Ok(true);
    }
    match op {
        Op::ExtInst => extended(module, at)?,
        Op::Select => select(module, at)?,
        Op::Bitcast => bitcast(module, first, result, at)?,
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
            let is_integer = module
                .number(first)
                .is_some_and(|number| number.class == Class::Int && (op == Op::SMulExtended || !number.is_signed));
            require!(
                at,
                is_integer && module.ty(result) == Ty::Struct(&[first; 2]),
                "its result must be a pair of its operands' integer type"
            );
            expect(module, row![Want::Other, INTS, Want::First], operands, "", at)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}
