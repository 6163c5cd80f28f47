#[derive(opwright::SpirvOp)]
#[spirv(opcode = 9000)]
enum Some {
    A,
}

fn main() {}
