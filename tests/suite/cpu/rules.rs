//! The SPIR-V to LLVM rules test themselves. For the op of each rule on scalars and vectors, its record says which
//! types it takes; a kernel applies it to edge values of those, and the CPU must agree with Vulkan.

use std::collections::BTreeMap;
use std::fmt::Write;

use opwright::conversion::spirv_to_llvm::SPIRV_VALUES_TO_LLVM;
use opwright::dialect::spirv::StructType;
use opwright::ir::{Arity, Context, OpDef, Presence, Type};
use opwright::run::{Buffer, Device, Options};
use opwright::text::{ParseOptions, parse};

const INVOCATIONS: usize = 1024;
const ELEMENTS: [Type; 8] = [Type::I32, Type::F32, Type::I1, Type::I64, Type::F64, Type::I16, Type::F16, Type::I8];

/// The ops that a kernel of scalars and vectors on Vulkan cannot hold, or that need an attribute.
const UNTESTED: &str = "CL.erf CL.rint CL.rsqrt CL.mix CompositeConstruct CompositeExtract CompositeInsert ConvertPtrToU \
    ConvertUToPtr CopyLogical GL.Determinant GL.Frexp GL.MatrixInverse GL.Modf GenericCastToPtr IsFinite \
    KHR.AssumeTrue MatrixTimesMatrix MatrixTimesScalar MatrixTimesVector Ordered OuterProduct PtrCastToGeneric \
    Transpose Unordered VectorShuffle VectorTimesMatrix";

#[derive(Clone)]
struct Signature {
    operands: Vec<Type>,
    result: Type,
}

fn scalars(ty: Type) -> Vec<Type> {
    match StructType::cast(ty) {
        Some(pair) => pair.members().iter().flat_map(|&member| scalars(member)).collect(),
        None => vec![ty.element(); ty.vector_length().unwrap_or(1)],
    }
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The first operands that the verifier accepts, given the main type.
fn signatures_with(context: &Context, def: &'static OpDef, ty: Type) -> Vec<Signature> {
    let (scalar, word, words) = (ty.element(), Type::I32, ty.with_element(Type::I32));
    let operands: [&[Type]; 12] = [
        &[ty],
        &[ty; 2],
        &[ty, scalar],
        &[ty, words],
        &[ty, word],
        &[ty, word, word],
        &[ty; 3],
        &[ty, ty, scalar],
        &[ty.with_element(Type::I1), ty, ty],
        &[ty, scalar, word],
        &[ty, ty, word],
        &[ty, ty, word, word],
    ];
    let others = [
        scalar,
        word,
        Type::I1,
        Type::F64,
        Type::vector(2, Type::F32),
        Type::vector(4, Type::F32),
        Type::vector(2, word),
    ];
    let pairs = [ty, words].map(|second| StructType::new(&[ty, second], &[]).ty());
    let results = [ty].into_iter().chain(ELEMENTS.map(|element| ty.with_element(element))).chain(others).chain(pairs);
    let fits = |types: &[Type]| {
        types.len() == def.operands.len()
            && def.operands.iter().zip(types).all(|(spec, &ty)| (spec.constraint.check)(ty))
    };
    let verifies = |signature: &Signature| {
        let (count, types, result) = (signature.operands.len(), list(&signature.operands), signature.result);
        let named = list(signature.operands.iter().enumerate().map(|(index, ty)| format!("%{index}: {ty}")));
        let op = format!(
            "%r = \"{}\"({}) : ({types}) -> {result}",
            def.name,
            list((0..count).map(|index| format!("%{index}")))
        );
        parse(
            context,
            "",
            format!("spirv.func @f({named}) \"None\" {{ {op}\n spirv.Return }}"),
            ParseOptions::default(),
        )
        .is_ok()
    };
    let results: Vec<_> = results.filter(|&result| (def.results[0].constraint.check)(result)).collect();
    let with_results = |operands: &[Type]| {
        let all = results.iter().map(|&result| Signature { operands: operands.to_vec(), result });
        Some(all.filter(verifies).take(if def.name.contains("Convert") { 4 } else { 1 }).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
    };
    operands.into_iter().filter(|types| fits(types)).find_map(with_results).unwrap_or_default()
}

/// Each scalar type that the op takes, and its first vector of each kind of element.
fn signatures(context: &Context, def: &'static OpDef) -> Vec<Signature> {
    let is_plain = def.results.len() == 1
        && def.operands.iter().all(|spec| spec.arity == Arity::One)
        && def.attrs.iter().all(|spec| !matches!(spec.presence, Presence::Required));
    let vector = |element| {
        [3, 2, 4]
            .into_iter()
            .map(|length| signatures_with(context, def, Type::vector(length, element)))
            .find(|all| !all.is_empty())
    };
    let of_scalars = ELEMENTS.into_iter().flat_map(|ty| signatures_with(context, def, ty));
    // The verifier allows more than Vulkan does.
    let is_vulkan = |signature: &Signature| match def.name {
        "spirv.GL.Cross" => signature.result.is_vector(),
        "spirv.Bitcast" => {
            !scalars(signature.result).contains(&Type::I1) && signature.operands[0].element() != Type::I1
        }
        name if ["BitField", "BitCount", "BitReverse", "FindILsb"].iter().any(|word| name.contains(word)) => {
            signature.operands[0].element() == Type::I32
        }
        _ => true,
    };
    if is_plain {
        of_scalars.chain(ELEMENTS[..3].iter().filter_map(|&ty| vector(ty)).flatten()).filter(is_vulkan).collect()
    } else {
        Vec::new()
    }
}

/// Writes a kernel in which each scalar is a row of 64-bit words, one for each invocation.
#[derive(Default)]
struct Writer {
    text: String,
    values: usize,
    rows: [usize; 2],
}

const BUFFER: &str = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0]), Block>, StorageBuffer>";

impl Writer {
    fn op(&mut self, text: String) -> String {
        self.values += 1;
        writeln!(self.text, "%v{} = {text}", self.values).unwrap();
        format!("%v{}", self.values)
    }

    fn cast(&mut self, name: &str, value: String, from: Type, to: Type) -> String {
        if from == to { value } else { self.op(format!("spirv.{name} {value} : {from} to {to}")) }
    }

    fn next_word(&mut self, buffer: usize) -> String {
        let row = self.op(format!("spirv.Constant {} : i32", self.rows[buffer] * INVOCATIONS));
        let index = self.op(format!("spirv.IAdd {row}, %id : i32"));
        self.rows[buffer] += 1;
        self.op(format!(
            "spirv.AccessChain %b{buffer}[%first, {index}] : {BUFFER}, i32, i32 -> !spirv.ptr<i64, StorageBuffer>"
        ))
    }

    fn load(&mut self, ty: Type) -> String {
        if ty.is_vector() {
            let parts: Vec<_> = scalars(ty).into_iter().map(|scalar| self.load(scalar)).collect();
            return self.op(format!("spirv.CompositeConstruct {} : ({}) -> {ty}", list(parts), list(scalars(ty))));
        }
        let (address, bits) = (self.next_word(0), Type::int(ty.width().unwrap()));
        let word = self.op(format!("spirv.Load \"StorageBuffer\" {address} : i64"));
        if ty == Type::I1 {
            return self.op(format!("spirv.INotEqual {word}, %zero : i64"));
        }
        let word = self.cast("UConvert", word, Type::I64, bits);
        self.cast("Bitcast", word, bits, ty)
    }

    fn store(&mut self, value: String, ty: Type) {
        let Some(width) = ty.width() else {
            for (index, part) in
                StructType::cast(ty).map_or(scalars(ty), |pair| pair.members().to_vec()).into_iter().enumerate()
            {
                let own = self.op(format!("spirv.CompositeExtract {value}[{index} : i32] : {ty}"));
                self.store(own, part);
            }
            return;
        };
        let bits = self.cast("Bitcast", value, ty, Type::int(width));
        let word = match width {
            1 => self.op(format!("spirv.Select {bits}, %one, %zero : i1, i64")),
            _ => self.cast("UConvert", bits, Type::int(width), Type::I64),
        };
        let address = self.next_word(1);
        writeln!(self.text, "spirv.Store \"StorageBuffer\" {address}, {word} : i64").unwrap();
    }
}

fn kernel(context: &Context, name: &str, signatures: &[Signature]) -> Vec<u8> {
    let mut writer = Writer::default();
    for Signature { operands, result } in signatures {
        let values = list(operands.iter().map(|&ty| writer.load(ty)));
        let value = writer.op(format!("\"{name}\"({values}) : ({}) -> {result}", list(operands)));
        writer.store(value, *result);
    }
    let dots = if name.contains("Dot") && name != "spirv.Dot" { ", DotProduct, DotProductInputAll" } else { "" };
    let text = format!(
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Int8, Int16, Int64, Float16, Float64{dots}], []> {{
          spirv.GlobalVariable @ids built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
          spirv.GlobalVariable @b0 bind(0, 0) : {BUFFER}
          spirv.GlobalVariable @b1 bind(0, 1) : {BUFFER}
          spirv.func @main() "None" {{
            %where = spirv.mlir.addressof @ids : !spirv.ptr<vector<3xi32>, Input>
            %ids = spirv.Load "Input" %where : vector<3xi32>
            %id = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>
            %b0 = spirv.mlir.addressof @b0 : {BUFFER}
            %b1 = spirv.mlir.addressof @b1 : {BUFFER}
            %first = spirv.Constant 0 : i32
            %zero = spirv.Constant 0 : i64
            %one = spirv.Constant 1 : i64
            {}
            spirv.Return
          }}
          spirv.EntryPoint "GLCompute" @main, @ids, @b0, @b1
          spirv.ExecutionMode @main "LocalSize", 64, 1, 1
        }}"#,
        writer.text
    );
    let module = parse(context, name, text, ParseOptions::default())
        .unwrap_or_else(|error| panic!("{}", context.render(&error)));
    opwright::target::spirv::serialize(context, &module).unwrap()
}

/// Vulkan promises nothing about arithmetic on NaNs and infinities, so only what tests them gets any.
fn edge_value(ty: Type, pick: usize, is_test: bool) -> u64 {
    let width = ty.width().unwrap();
    let Some(kind) = ty.float_kind() else {
        let sign = 1i64 << (width - 1);
        let edges = [0, 1, 2, 3, 5, 7, 8, 16, 31, 32, -1, -2, -7, sign, !sign, 0x1234_5678_9ABC_DEF1];
        return edges[pick % 16] as u64 & u64::MAX >> (64 - width);
    };
    let last = if is_test { [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] } else { [0.001, 3.0, -0.25] };
    let edges = [0.0, -0.0, 1.0, -1.0, 0.5, -0.75, 1.5, -2.5, 2.5, 7.3, -9.1, 0.3, 2.0, last[0], last[1], last[2]];
    kind.encode(edges[pick % 16]).unwrap()
}

fn number(ty: Type, bits: u64) -> f64 {
    let spare = 64 - ty.width().unwrap();
    ty.float_kind().map_or(((bits as i64) << spare >> spare) as f64, |kind| kind.decode(bits).unwrap())
}

/// Whether SPIR-V defines the result for these operands, which are those of one lane of a vector.
fn is_defined(name: &str, signature: &Signature, operands: &[f64]) -> bool {
    let width = |ty: Type| f64::from(ty.element().width().unwrap_or(0));
    let (bits, [x, y, z]) =
        (width(signature.operands[0]), [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(0.0)));
    let last = operands[operands.len() - 1];
    match name.trim_start_matches("spirv.").trim_start_matches("GL.") {
        "UDiv" | "UMod" | "FDiv" => y != 0.0,
        // Vulkan may round the quotient, and so be a whole divisor off beside a multiple.
        "FRem" | "FMod" => {
            y != 0.0 && (x % y == 0.0 || (0.05..0.95).contains(&(x / y).fract().abs())) && (x / y).abs() < 50.0
        }
        // lavapipe rounds the f64 1.5 to 1.
        "RoundEven" if bits == 64.0 => x != 1.5,
        "SDiv" | "SRem" | "SMod" => y != 0.0 && (y != -1.0 || x != -(bits - 1.0).exp2()),
        shift if shift.starts_with("Shift") => (0.0..bits).contains(&y),
        field if field.starts_with("BitField") => {
            last >= 0.0 && (0.0..=bits - last).contains(&operands[operands.len() - 2])
        }
        dynamic if dynamic.ends_with("Dynamic") => (0.0..3.0).contains(&last),
        // The products may not overflow before the sum saturates.
        dot if dot.ends_with("AccSat") => x.abs().max(y.abs()) < 100.0 && (dot.starts_with("SD") || x.min(y) >= 0.0),
        "ConvertFToU" => x > -1.0,
        "Round" | "PackSnorm4x8" | "PackSnorm2x16" | "PackUnorm4x8" | "PackUnorm2x16" => x.fract().abs() != 0.5,
        "Sqrt" => x >= 0.0,
        "Log" | "Log2" | "InverseSqrt" | "Pow" => x > 0.0,
        "Asin" | "Acos" => x.abs() <= 1.0,
        "Atanh" => x.abs() < 1.0,
        "Acosh" => x >= 1.0,
        "Atan2" => x != 0.0,
        "Normalize" => x != 0.0,
        "Refract" => x.abs().max(y.abs()) <= 1.0,
        "Ldexp" => y.abs() < 10.0,
        "SmoothStep" => x < y,
        "FClamp" | "NClamp" | "SClamp" => y <= z,
        "UClamp" => (y < 0.0, y) <= (z < 0.0, z),
        _ => true,
    }
}

/// Runs `on_cpu` beside Vulkan's `reference`, and gives the first difference.
fn compare(context: &Context, on_cpu: &str, reference: &str, signatures: &[Signature]) -> Result<(), String> {
    let mut inputs = Vec::new();
    for signature in signatures {
        let is_test = signature.result.element() == Type::I1;
        for (position, &operand) in signature.operands.iter().enumerate() {
            for (lane, ty) in scalars(operand).into_iter().enumerate() {
                // The first two operands meet in all pairs, and the others vary beside them.
                let pick = |id: usize| {
                    [id, id / 16, id / 256 + id * 5 + id / 16, id / 64 + id * 3][position] + lane * (id / 256)
                };
                inputs.extend((0..INVOCATIONS).map(|id| edge_value(ty, pick(id), is_test)));
            }
        }
    }
    let words = signatures.iter().map(|signature| scalars(signature.result).len() * INVOCATIONS).sum::<usize>();
    let [ours, theirs] = [(on_cpu, Device::Cpu), (reference, Device::Vulkan)].map(|(name, device)| {
        let buffers = vec![Buffer::from_slice(&inputs), Buffer::zeroed(8 * words)];
        super::run(&kernel(context, name, signatures), &Options::new(), device, INVOCATIONS as u32 / 64, buffers)
            .0
            .remove(1)
    });
    let mut inputs = inputs.chunks(INVOCATIONS);
    let mut outputs = ours.as_slice::<u64>().chunks(INVOCATIONS).zip(theirs.as_slice::<u64>().chunks(INVOCATIONS));
    for signature in signatures {
        let rows: Vec<Vec<_>> =
            signature.operands.iter().map(|&ty| scalars(ty).into_iter().zip(inputs.by_ref()).collect()).collect();
        let lane = |lane: usize, id: usize| {
            rows.iter().map(|rows| rows[lane % rows.len()]).map(|(ty, row)| number(ty, row[id])).collect::<Vec<_>>()
        };
        let lanes = |id| (0..rows[0].len()).map(move |index| lane(index, id));
        let defined: Vec<_> = (0..INVOCATIONS)
            .filter(|&id| lanes(id).all(|operands| is_defined(reference, signature, &operands)))
            .collect();
        assert!(!defined.is_empty(), "{reference} is never defined");
        for (ty, (ours, theirs)) in scalars(signature.result).into_iter().zip(outputs.by_ref()) {
            let tolerance = match ty {
                Type::F16 => 5e-2,
                _ if reference.contains("GL.") => 5e-4,
                _ => 1e-6,
            };
            let agree = |id: usize| {
                let (a, b) = (number(ty, ours[id]), number(ty, theirs[id]));
                ours[id] == theirs[id]
                    || ty.is_float() && (a.is_nan() && b.is_nan() || (a - b).abs() <= tolerance * b.abs().max(1.0))
            };
            if let Some(&id) = defined.iter().find(|&&id| !agree(id)) {
                let (operands, ours, theirs) =
                    (lanes(id).collect::<Vec<_>>(), number(ty, ours[id]), number(ty, theirs[id]));
                return Err(format!(
                    "{on_cpu} on {} {operands:?}: the CPU gives {ours}, and Vulkan {theirs}",
                    list(&signature.operands)
                ));
            }
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn every_rule_agrees_with_vulkan() {
    let context = opwright::pipeline::context();
    let roots: BTreeMap<_, _> = SPIRV_VALUES_TO_LLVM.rules.iter().map(|rule| (rule.root.name, rule.root)).collect();
    let mut failures = Vec::new();
    for &name in roots.keys().filter(|name| !UNTESTED.split(' ').any(|word| name["spirv.".len()..] == *word)) {
        // Vulkan lacks OpenCL.std, so the GLSL.std.450 instruction of the same name stands in.
        let twin = name.replace(".CL.", ".GL.").replace('_', "");
        let reference = roots
            .values()
            .find(|def| def.name.eq_ignore_ascii_case(&twin))
            .unwrap_or_else(|| panic!("{name} has no twin"));
        let signatures = signatures(&context, reference);
        assert!(!signatures.is_empty(), "no kernel could be derived for {name}");
        failures.extend(compare(&context, name, reference.name, &signatures).err());
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A row with the wrong predicate makes its op compute what another one should.
#[test]
#[ignore = "needs clang and a Vulkan device"]
fn a_swapped_predicate_is_caught() {
    let context = opwright::pipeline::context();
    for (computed, meant) in
        [("SGreaterThan", "SLessThan"), ("ULessThan", "SLessThan"), ("FUnordLessThan", "FOrdLessThan")]
    {
        let (computed, meant) = (format!("spirv.{computed}"), format!("spirv.{meant}"));
        let signatures = signatures(&context, context.op(&meant).unwrap());
        assert!(compare(&context, &computed, &meant, &signatures).is_err(), "{computed} passes for {meant}");
    }
}
