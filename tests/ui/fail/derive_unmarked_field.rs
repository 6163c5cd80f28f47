#[derive(opwright::SpirvOp)]
#[spirv(opcode = 9000)]
struct Some {
    x: opwright::ir::Value,
}

fn main() {}
