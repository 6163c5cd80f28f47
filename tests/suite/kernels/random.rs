//! Random kernels: each is compiled, validated, run on a device and compared with the interpreter's run of its body.

use super::generator::{Generator, SCALARS, Scalar, Ty, Value};
use super::*;
use opwright::interpret::{Array, Interpreter};
use opwright::ir::Type;
use std::fmt::Write;

const INVOCATIONS: usize = 8;
const STATEMENTS: usize = 30;
/// An invocation has a row in one buffer for each scalar type.
const COLUMNS: usize = 256;

/// The narrow types are emulated, native, or native outside buffers.
const CAPABILITIES: [&str; 3] =
    ["", ", StorageBuffer8BitAccess, StorageBuffer16BitAccess, Int8, Int16, Float16", ", Int8, Int16, Float16"];

/// A Boolean lies in memory as a byte.
fn stored(scalar: Scalar) -> Ty {
    Ty(if scalar == Scalar::Int(1) { Scalar::Int(8) } else { scalar }, &[])
}

pub(super) fn ir_type(scalar: Scalar) -> Type {
    match scalar {
        Scalar::Int(width) => Type::int(width),
        Scalar::Float(16) => Type::F16,
        Scalar::Float(32) => Type::F32,
        Scalar::Float(_) => Type::F64,
    }
}

fn memref(scalar: Scalar) -> String {
    format!("memref<{INVOCATIONS}x{COLUMNS}x{}>", stored(scalar))
}

/// The body of the invocation `%i`, which keeps its inputs and each value of its outermost block in its rows.
struct Body {
    generator: Generator,
    /// For each buffer, what each column holds.
    columns: [Vec<Value>; SCALARS.len()],
}

impl Body {
    fn of(seed: u64) -> Body {
        let mut body = Body { generator: Generator::new(seed), columns: Default::default() };
        for shape in [&[], body.generator.shape].repeat(2) {
            SCALARS.into_iter().for_each(|scalar| body.load(Ty(scalar, shape)));
        }
        for _ in 0..STATEMENTS {
            let value = body.generator.statement(0);
            body.store(value);
        }
        body
    }

    /// The buffer of `ty`, the text of its next free place, and the type that `ty` has there.
    fn place(&mut self, ty: Ty) -> (usize, String, Ty) {
        let buffer = SCALARS.iter().position(|&scalar| scalar == ty.0).unwrap();
        let column = self.columns[buffer].len();
        writeln!(self.generator.text, "%c{buffer}_{column} = arith.constant {column} : index").unwrap();
        let flat: &[usize] = if ty.1.len() > 1 { vec![ty.1.iter().product()].leak() } else { ty.1 };
        (buffer, format!("%b{buffer}[%i, %c{buffer}_{column}] : {}", memref(ty.0)), Ty(stored(ty.0).0, flat))
    }

    fn convert(&mut self, mut value: Value, ty: Ty, cast: &str) -> Value {
        for (op, to) in [("vector.shape_cast", Ty(value.1.0, ty.1)), (cast, ty)] {
            if value.1 != to {
                value = self.generator.emit(to, format_args!("{op} {value} : {} to {to}", value.1));
            }
        }
        value
    }

    fn load(&mut self, ty: Ty) {
        let (buffer, place, own) = self.place(ty);
        let op = if ty.1.is_empty() { format!("memref.load {place}") } else { format!("vector.load {place}, {own}") };
        let loaded = self.generator.emit(own, op);
        let value = self.convert(loaded, ty, "arith.trunci");
        self.columns[buffer].extend(vec![self.generator.show(value); ty.1.iter().product()]);
    }

    fn store(&mut self, value: Value) {
        let (buffer, place, own) = self.place(value.1);
        let kept = self.convert(value, own, "arith.extui");
        self.generator.text += &match own.1 {
            [] => format!("memref.store {kept}, {place}\n"),
            _ => format!("vector.store {kept}, {place}, {own}\n"),
        };
        self.columns[buffer].extend(vec![value; own.1.iter().product()]);
    }

    fn inputs(&mut self, scalar: Scalar) -> Array {
        let ty = ir_type(stored(scalar).0);
        let (size, count) = (ty.width().unwrap() as usize / 8, INVOCATIONS * COLUMNS);
        let bytes = (0..count).flat_map(|_| self.generator.edge_value(scalar).to_le_bytes().into_iter().take(size));
        Array::new(ty, &[INVOCATIONS, COLUMNS], &bytes.collect::<Vec<_>>()).unwrap()
    }
}

/// The bits of each element, with all NaNs alike.
fn elements(bytes: &[u8], ty: Type) -> Vec<Option<u64>> {
    let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let is_nan = |bits| ty.float_kind().is_some_and(|kind| kind.decode(bits).unwrap().is_nan());
    bytes.chunks(ty.width().unwrap() as usize / 8).map(|bytes| Some(bits(bytes)).filter(|&it| !is_nan(it))).collect()
}

fn interpret(parameters: &str, body: &str, arrays: &mut [Array]) {
    let source = format!(
        "func.func @all({parameters}) {{
           %first = arith.constant 0 : index\n%step = arith.constant 1 : index
           %end = arith.constant {INVOCATIONS} : index
           scf.for %i = %first to %end step %step {{\n{body}}}
           return }}"
    );
    let context = context();
    let module = parse(&context, "reference.mlir", source, ParseOptions::default());
    let results = module.and_then(|module| Interpreter::new(&context, &module).call("all", arrays));
    results.unwrap_or_else(|error| panic!("{}", context.render(&error)));
}

/// The optimizations must not change a result either.
fn optimized(source: &str) -> String {
    let (context, passes) =
        (context(), "builtin.module(canonicalize, cse, int-range-optimizations, arith-unsigned-when-equivalent)");
    let mut module = parse(&context, "kernel.mlir", source, ParseOptions::default()).unwrap();
    let pipeline = opwright::pass::Pipeline::parse(passes, &opwright::pipeline::registry()).unwrap();
    pipeline.run(&mut module, &context).unwrap_or_else(|error| panic!("{}", context.render(&error)));
    opwright::text::print(&context, &module, Default::default())
}

fn check(seed: u64, device: Device) {
    let mut body = Body::of(seed);
    let parameters: Vec<_> = SCALARS.iter().zip(0..).map(|(&scalar, n)| format!("%b{n}: {}", memref(scalar))).collect();
    let (parameters, mut arrays) = (parameters.join(", "), SCALARS.map(|scalar| body.inputs(scalar)));
    let mut dispatch = dispatch([1, 1, 1], arrays.iter().map(|array| Buffer::from_slice(array.bytes())));
    interpret(&parameters, &body.generator.text, &mut arrays);

    let capabilities = format!(", Int64, Float64, SignedZeroInfNanPreserve{}", CAPABILITIES[seed as usize % 3]);
    let source = kernel(&capabilities, INVOCATIONS as u32, &parameters, &body.generator.text, "");
    let source = source.replace("[SPV_", "[SPV_KHR_float_controls, SPV_");
    let path = format!("{}/random_{device:?}_{seed}.mlir", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, &source).unwrap();
    let source = if seed % 5 < 2 { optimized(&source) } else { source };
    let binary = try_compile(&source, &CompileOptions::default()).unwrap_or_else(|error| panic!("{path}: {error}"));
    assert_eq!(peers::tool("spirv-val", &["--target-env", "vulkan1.1", "-"], &binary), "");
    Kernel::new(&binary, &Options::new()).unwrap().load(device).unwrap().run(&mut dispatch).unwrap();

    for ((buffer, array), columns) in dispatch.buffers.values().zip(&arrays).zip(&body.columns) {
        let [got, wanted] = [buffer, array.bytes()].map(|bytes| elements(bytes, array.element()));
        for (index, (got, wanted)) in got.into_iter().zip(wanted).enumerate() {
            let name = || columns.get(index % COLUMNS).map_or("an unused element".to_owned(), Value::to_string);
            assert!(
                got == wanted,
                "{path}: in invocation {}, {} is {got:x?} and not {wanted:x?}",
                index / COLUMNS,
                name()
            );
        }
    }
    std::fs::remove_file(path).unwrap();
}

/// Goes on after a failure, so that a long run shows them all.
fn check_all(usual: u64, device: Device) {
    let failed: Vec<_> =
        crate::seeds(usual).filter(|&seed| std::panic::catch_unwind(|| check(seed, device)).is_err()).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

#[test]
#[ignore = "needs a Vulkan device and spirv-val"]
fn agree_with_the_interpreter_on_vulkan() {
    check_all(8, Device::Vulkan);
}

#[test]
#[ignore = "needs clang and spirv-val"]
fn agree_with_the_interpreter_on_the_cpu() {
    check_all(3, Device::Cpu);
}
