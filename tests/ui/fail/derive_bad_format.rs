#[derive(opwright::SpirvOp)]
#[spirv(opcode = 9000, format = "$y attr-dict")]
struct Some {
    #[operand]
    x: opwright::ir::Value,
}

fn main() {}
