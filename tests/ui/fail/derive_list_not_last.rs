#[derive(opwright::SpirvOp)]
#[spirv(opcode = 9000)]
struct Some {
    #[operand]
    all: Vec<opwright::ir::Value>,
    #[attribute]
    count: u32,
}

fn main() {}
