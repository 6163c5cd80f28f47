//! The subgroup size that an entry point requires. Vulkan has no execution mode for it, so it is the value of a
//! specialization constant with no id and a name made of the entry point's.

use rspirv::spirv::Op;

use super::words::Binary;

/// The name of the constant.
pub(crate) fn constant_name(entry: &str) -> String {
    format!("__subgroup_size__{entry}")
}

/// The size for the entry point named `entry`: the one that it requires, or else the one that was `asked` for.
pub(crate) fn size(binary: &Binary<'_>, entry: &str, asked: Option<u32>) -> Result<Option<u32>, String> {
    let (name, mut id) = (constant_name(entry), None);
    for at in binary.instructions().take_while(|at| at.op() != Some(Op::Function)) {
        match (at.op(), at.words) {
            (Some(Op::Name), &[named, ..]) if at.string(1).is_ok_and(|(text, _)| text == name) => id = Some(named),
            (Some(Op::SpecConstant | Op::Constant), &[_, own, size]) if Some(own) == id => {
                return match asked.filter(|&asked| asked != size) {
                    Some(asked) => Err(format!("the kernel {entry:?} requires the subgroup size {size}, not {asked}")),
                    None => Ok(Some(size)),
                };
            }
            _ => {}
        }
    }
    Ok(asked)
}
