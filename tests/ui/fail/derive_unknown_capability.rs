#[derive(opwright::SpirvOp)]
#[spirv(opcode = 9000, capabilities = ["Shaderr"])]
struct Some {
    #[operand]
    x: opwright::ir::Value,
}

fn main() {}
