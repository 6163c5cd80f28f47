#[derive(opwright::SpirvOp)]
struct Some {
    #[operand]
    x: opwright::ir::Value,
}

fn main() {}
