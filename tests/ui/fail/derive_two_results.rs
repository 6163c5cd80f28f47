#[derive(opwright::SpirvOp)]
#[spirv(opcode = 9000)]
struct Some {
    #[result]
    a: opwright::ir::Type,
    #[result]
    b: opwright::ir::Type,
}

fn main() {}
