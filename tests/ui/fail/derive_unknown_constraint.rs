#[derive(opwright::SpirvOp)]
#[spirv(opcode = 9000)]
struct Some {
    #[operand]
    x: opwright::ir::Value,
    #[operand("SPIRV_Intgers")]
    y: opwright::ir::Value,
}

fn main() {}
