#[derive(opwright::SpirvOp)]
#[spirv(opcode = "IAddd")]
struct Some {
    #[operand]
    x: opwright::ir::Value,
}

fn main() {}
