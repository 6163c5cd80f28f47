//! An op with a meaning and no rule runs, and gives what its meaning says.

use super::*;
use opwright::ir::{Attr, Body, Builder, Context, Location, OpDef, OpState, Point, Type};

mod ops {
    opwright::include_tablegen!("tests/suite/extension/meant.td");
}

fn meant_context() -> Context {
    let mut context = context();
    ops::EXTENSION.register(&mut context);
    context
}

fn evaluated(def: &'static OpDef, ty: Type, operands: [u32; 2]) -> u32 {
    let (mut body, block) = Body::with_block();
    let b = &mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN);
    let operands = operands
        .map(|bits| opwright::dialect::arith::ConstantOp::build(Attr::from_bits(ty, &[bits.into()]), b).result(b));
    let op = b.insert(OpState::new(def).operands(&operands).results(&[ty]));
    opwright::meaning::evaluate(op, b).unwrap()[0].bits_at(0).unwrap() as u32
}

/// A kernel that applies each op to two buffers of 64 vectors, and stores a row for each.
fn applying(context: &Context, names: &[&str], ty: &str, capabilities: &str) -> Result<Kernel, String> {
    let (input, output) = (format!("memref<64x{ty}>"), format!("memref<{}x64x{ty}>", names.len()));
    let mut body = format!("%a = memref.load %x[%i] : {input}\n%b = memref.load %y[%i] : {input}\n");
    for (n, name) in names.iter().enumerate() {
        body += &format!("%r{n} = \"{name}\"(%a, %b) : ({ty}, {ty}) -> {ty}\n%n{n} = arith.constant {n} : index\n");
        body += &format!("memref.store %r{n}, %z[%n{n}, %i] : {output}\n");
    }
    let text = kernel(capabilities, 64, &format!("%x: {input}, %y: {input}, %z: {output}"), &body, "");
    let module = parse(context, "kernel.mlir", text, ParseOptions::default());
    let module = module.and_then(|module| compile(context, module, &CompileOptions::default()));
    Ok(Kernel::from_module(context, module.map_err(|error| context.render(&error))?, &Options::new()).unwrap())
}

fn agree(prefix: &str, device: Device) {
    let context = &meant_context();
    let ints = [0, 1, 2, 7, 31, 32, 33, -1, -2, -7, 100_000, i32::MIN, i32::MAX, 1 << 16, -12345, 3].map(|n| n as u32);
    let floats =
        [0., -0., 0.5, -0.5, 1.5, 2.5, -2.5, 1., -1., 3., 0.1, -0.7, 2.25, -3.125, 1e-3, 0.49].map(f32::to_bits);
    for (kind, ty, samples) in [("int", Type::I32, ints), ("float", Type::F32, floats)] {
        let defs: Vec<_> = (0..).map_while(|n| context.op(&format!("{prefix}.{kind}{n}"))).collect();
        let names: Vec<_> = defs.iter().map(|def| def.name).collect();
        let pairs: Vec<_> = samples.iter().flat_map(|&a| samples.map(|b| [a, b])).collect();
        let inputs = [0, 1].map(|side| Buffer::from_slice(&pairs.iter().map(|pair| pair[side]).collect::<Vec<_>>()));
        let mut dispatch = dispatch([1; 3], inputs.into_iter().chain([Buffer::zeroed(4 * 256 * defs.len())]));
        let kernel = applying(context, &names, &format!("vector<4x{ty}>"), ", Int64").unwrap();
        kernel.load(device).unwrap().run(&mut dispatch).unwrap();
        let rows = dispatch.buffers[&Slot::new(0, 2)].as_slice::<u32>().chunks(256);
        assert!(defs.len() >= 8);
        for (def, row) in defs.into_iter().zip(rows) {
            for (&pair, &got) in pairs.iter().zip(row) {
                let wanted = evaluated(def, ty, pair);
                let is_near = ty == Type::F32 && (f32::from_bits(got) - f32::from_bits(wanted)).abs() < 1e-5;
                assert!(got == wanted || is_near, "{} of {pair:x?} is {wanted:x}, not {got:x}", def.name);
            }
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn on_the_cpu() {
    agree("meant", Device::Cpu);
    agree("spirv.Meant", Device::Cpu);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn on_vulkan() {
    agree("meant", Device::Vulkan);
}

#[test]
fn a_type_that_the_target_lacks_is_not_narrowed() {
    let error = applying(&meant_context(), &["meant.int16"], "i32", "").unwrap_err();
    assert!(error.contains("'meant.int16' op cannot be converted") && error.contains("'i64'"), "{error}");
}
