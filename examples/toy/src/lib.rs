//! A crate that brings its own dialect, lowering and SPIR-V op to opwright. `defs/toy.td` has the records.

use opwright::SpirvOp;
use opwright::dialect::spirv;
use opwright::ir::{Body, Op, Type, Value, Verdict};
use opwright::rewrite::{Anchor, Conversion, Legality, Outcome, Patterns, Rewriter, convert};

include!(concat!(env!("OUT_DIR"), "/toy.rs"));

/// Sums that stop at the ends of the range, as an imagined vendor's extension has them.
#[derive(SpirvOp)]
#[spirv(name = "EXAMPLE.SaturatingAdd", opcode = 65000, extensions = ["SPV_EXAMPLE_saturation"])]
#[spirv(traits = ["Pure", "SameOperandsAndResultType"], format = "$lhs `,` $rhs attr-dict `:` type($sum)")]
pub struct SaturatingAdd {
    /// The first term.
    #[operand("SPIRV_Integers")]
    pub lhs: Value,
    /// The second term.
    #[operand("SPIRV_Integers")]
    pub rhs: Value,
    /// The type of the sum.
    #[result("SPIRV_Integers")]
    pub sum: Type,
}

/// The number of bits after the point of `number`, as a constant.
fn fraction(number: Value, rewriter: &mut Rewriter<'_>) -> Option<Value> {
    let bits = FixedType::cast(number.ty(rewriter))?.fraction();
    rewriter.int(&spirv::DIALECT, Type::I32, bits.into())
}

struct ToSpirv;

impl Conversion for ToSpirv {
    fn legality(&self, op: Op, body: &Body) -> Legality {
        if *op.def(body).dialect == DIALECT { Legality::Illegal } else { Legality::Legal }
    }

    fn convert_type(&self, ty: Type) -> Outcome<Type> {
        Ok(FixedType::cast(ty).map_or(ty, |_| Type::I32))
    }
}

fn convert_toy(anchor: &mut Anchor<'_>) -> Verdict {
    convert(anchor, &ToSpirv, &Patterns::new(anchor.context(), &[&TOY_TO_SPIRV]))
}
