//! `OpSpecConstantOp`: which op's meaning it has. Specialization and reflection both ask here.

use super::grammar::Op as Core;
use super::{Opcode, SpecConstantOperationOp, derived};
use crate::ir::Type;
use crate::ir::codec::{Codec, IntArray};
use crate::meaning::unfold::Instance;

/// The op that a specialization constant with this opcode, result type and literal words computes.
pub(crate) fn specialized(opcode: u32, ty: Type, literals: &[i64]) -> Option<Instance> {
    let opcode = Core::from_u32(opcode).filter(|&opcode| SpecConstantOperationOp::can_wrap(opcode))?;
    let mut instance = Instance::plain(derived::recorded(Opcode::core(opcode))?, ty);
    if let Some(indices) = instance.attrs.first_mut() {
        *indices = Some(IntArray::<32>::encode(&literals.iter().map(|&word| (word as i32).into()).collect::<Vec<_>>()));
    }
    Some(instance)
}
