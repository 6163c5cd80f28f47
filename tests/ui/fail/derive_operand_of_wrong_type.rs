#[derive(opwright::SpirvOp)]
#[spirv(opcode = 9000)]
struct Some {
    #[operand]
    x: u32,
}

fn main() {}
