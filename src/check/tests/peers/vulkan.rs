//! Runs the ops of `spirv` on a Vulkan device: one kernel for each op, and one invocation for each row of inputs.

use super::{Code, Peer, Probe, ROWS, probes, scalars};
use crate::check::signature::Signature;
use crate::dialect::spirv::{self, TargetEnv};
use crate::interpret::shapes_of;
use crate::ir::{Body, Builder, Context, Location, Point, Region, Type};
use crate::meaning::circuit::Precision;
use crate::run::{Buffer, Device, Dispatch, Kernel, Options, Slot};
use crate::target::spirv::serialize;
use crate::text;
use rayon::prelude::*;

const TRIPLE: &str = "#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float16, Float64, SignedZeroInfNanPreserve], [SPV_KHR_float_controls]>";
const WORDS: &str = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0]), Block>, StorageBuffer>";
const WORD: &str = "!spirv.ptr<i64, StorageBuffer>";

/// The word `ROWS * column + row` of the buffer is that column of that row.
struct Shader<'a> {
    code: Code,
    columns: usize,
    context: &'a Context,
}

impl Shader<'_> {
    fn next_word(&mut self) -> String {
        let start = self.code.value(format!("spirv.Constant {} : i32", self.columns * ROWS));
        let at = self.code.value(format!("spirv.IAdd {start}, %row : i32"));
        self.columns += 1;
        self.code.value(format!("spirv.AccessChain %words[%zero, {at}] : {WORDS}, i32, i32 -> {WORD}"))
    }

    fn load(&mut self, ty: Type) -> String {
        if !ty.is_scalar() {
            let shapes = shapes_of(ty, self.context);
            let types: Vec<_> =
                (0..shapes.shape(ty).unwrap().count()).map(|index| shapes.part(ty, index).unwrap()).collect();
            let parts: Vec<_> = types.iter().map(|&part| self.load(part)).collect();
            return self.code.value(format!(
                "spirv.CompositeConstruct {} : {}",
                parts.join(", "),
                Type::function(&types, &[ty])
            ));
        }
        let (pointer, bits) = (self.next_word(), Type::int(ty.width().unwrap()));
        let word = self.code.value(format!("spirv.Load \"StorageBuffer\" {pointer} : i64"));
        match bits {
            Type::I1 => self.code.value(format!("spirv.IEqual {word}, %one : i64")),
            Type::I64 => self.cast(word, bits, ty),
            _ => {
                let narrow = self.code.value(format!("spirv.UConvert {word} : i64 to {bits}"));
                self.cast(narrow, bits, ty)
            }
        }
    }

    fn cast(&mut self, value: String, from: Type, to: Type) -> String {
        if from == to { value } else { self.code.value(format!("spirv.Bitcast {value} : {from} to {to}")) }
    }

    fn store(&mut self, whole: &str, ty: Type) {
        for (scalar, path) in scalars(ty, self.context) {
            let indices = path.iter().map(|index| format!("{index} : i32")).collect::<Vec<_>>().join(", ");
            let part = if path.is_empty() {
                whole.to_owned()
            } else {
                self.code.value(format!("spirv.CompositeExtract {whole}[{indices}] : {ty}"))
            };
            let bits = Type::int(scalar.width().unwrap());
            let part = self.cast(part, scalar, bits);
            let word = match bits {
                Type::I1 => self.code.value(format!("spirv.Select {part}, %one, %none : i1, i64")),
                Type::I64 => part,
                _ => self.code.value(format!("spirv.UConvert {part} : {bits} to i64")),
            };
            let pointer = self.next_word();
            self.code.text += &format!("spirv.Store \"StorageBuffer\" {pointer}, {word} : i64\n");
        }
    }
}

/// An error is that Vulkan has no such kernel.
fn complaints(probes: &[Probe], context: &Context) -> Result<Vec<String>, String> {
    let (mut shader, mut functions, mut starts) =
        (Shader { code: Code::default(), columns: 0, context }, String::new(), Vec::new());
    for (number, probe) in probes.iter().enumerate() {
        let ((name, ty), first) = (&probe.result, shader.columns);
        let arguments: Vec<_> = probe.arguments.iter().map(|&ty| shader.load(ty)).collect();
        starts.push((first, shader.columns));
        let result = shader.code.value(format!(
            "spirv.FunctionCall @op{number}({}) : {}",
            arguments.join(", "),
            Type::function(&probe.arguments, &[*ty])
        ));
        shader.store(&result, *ty);
        let parameters = probe
            .arguments
            .iter()
            .enumerate()
            .map(|(index, ty)| format!("%arg{index}: {ty}"))
            .collect::<Vec<_>>()
            .join(", ");
        functions += &format!(
            "spirv.func @op{number}({parameters}) -> {ty} \"None\" {{\n{}\nspirv.ReturnValue {name} : {ty}\n}}\n",
            probe.line
        );
    }
    let modes: String =
        [16, 32, 64].map(|width| format!("spirv.ExecutionMode @main \"SignedZeroInfNanPreserve\", {width}\n")).concat();
    let source = format!(
        r#"spirv.module Logical GLSL450 requires {TRIPLE} {{
           spirv.GlobalVariable @words bind(0, 0) : {WORDS}
           spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
           {functions} spirv.func @main() "None" {{
             %words = spirv.mlir.addressof @words : {WORDS}
             %id = spirv.mlir.addressof @id : !spirv.ptr<i32, Input>
             %row = spirv.Load "Input" %id : i32
             %zero = spirv.Constant 0 : i32  %none = spirv.Constant 0 : i64  %one = spirv.Constant 1 : i64
             {} spirv.Return }}
           spirv.EntryPoint "GLCompute" @main, @id
           spirv.ExecutionMode @main "LocalSize", {ROWS}, 1, 1
           {modes} }}"#,
        shader.code.text
    );
    let binary =
        text::parse(context, "probe.mlir", source, Default::default()).and_then(|module| serialize(context, &module));
    let binary = binary.map_err(|error| context.render(&error))?;
    let mut words = vec![0u64; shader.columns * ROWS];
    for (probe, (first, _)) in probes.iter().zip(&starts) {
        for (row, (inputs, _)) in probe.rows.iter().cycle().take(ROWS).enumerate() {
            inputs.iter().enumerate().for_each(|(column, &bits)| words[(first + column) * ROWS + row] = bits);
        }
    }
    let mut dispatch = Dispatch::new([1, 1, 1]);
    dispatch.buffers.insert(Slot::new(0, 0), Buffer::from_slice(&words));
    let ran = Kernel::new(&binary, &Options::new()).and_then(|kernel| kernel.load(Device::Vulkan)?.run(&mut dispatch));
    ran.map_err(|error| format!("{}: {error}", probes[0].line))?;
    let words = dispatch.buffers[&Slot::new(0, 0)].as_slice::<u64>();
    let check = |(probe, &(_, first)): (&Probe, &(usize, usize))| {
        let got = |row: usize| words[first * ROWS + row..].iter().step_by(ROWS).copied().collect::<Vec<_>>();
        (0..probe.rows.len()).find_map(|row| probe.complaint(row, &got(row)))
    };
    Ok(probes.iter().zip(&starts).filter_map(check).collect())
}

fn is_available(signature: &Signature, env: &TargetEnv) -> bool {
    let (mut body, types) = (Body::default(), signature.operands.concat());
    let block = body.append_block(Region::ROOT, &types);
    let mut arguments = block.arguments(&body).to_vec().into_iter();
    let operands: Vec<Vec<_>> =
        signature.operands.iter().map(|types| arguments.by_ref().take(types.len()).collect()).collect();
    let op = signature.build(&operands, &mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN));
    let is_held =
        |&ty: &Type| env.check_type(ty, None).is_ok() && !ty.element().is_signed() && !ty.element().is_unsigned();
    !signature.is_flagged()
        && env.check_op(op, &body).is_ok()
        && types.iter().chain(signature.results.iter().flatten()).all(is_held)
}

/// Where lavapipe is wrong: it rounds 29.5 to 29, and finds 2³² - 1 as the lowest bit of a zero.
const FAULTS: [(&str, Type); 3] =
    [("spirv.GL.Round", Type::F64), ("spirv.GL.RoundEven", Type::F64), ("spirv.GL.FindILsb", Type::I64)];

#[test]
#[ignore = "needs a Vulkan device"]
fn meanings_agree_with_vulkan() {
    let context = super::SHARED.context;
    let env = text::parse_attr(context, &format!("#spirv.target_env<{TRIPLE}, #spirv.resource_limits<>>")).unwrap();
    let env = TargetEnv::from_attr(env).unwrap();
    let takes = |signature: &Signature| {
        is_available(signature, &env) && !FAULTS.contains(&(signature.def.name, signature.lead))
    };
    let peer = Peer { takes: &takes, tame_from: Precision::Approximate, flushes_subnormals: true };
    let ops: Vec<_> = spirv::DIALECT.ops.iter().copied().chain(spirv::derived::all()).collect();
    let all: Vec<_> = ops.par_iter().map(|def| probes(def, &peer)).filter(|probes| !probes.is_empty()).collect();
    // The dialect admits some types that Vulkan does not, such as a bit count of 8 bits.
    let judge = |probes: &Vec<Probe>| {
        complaints(probes, context).unwrap_or_else(|error| {
            let each: Vec<_> = probes.chunks(1).filter_map(|probe| complaints(probe, context).ok()).collect();
            if each.is_empty() { vec![error] } else { each.concat() }
        })
    };
    let complaints: Vec<_> = all.par_iter().flat_map(judge).collect();
    println!("{} ops, {} functions", all.len(), all.iter().map(Vec::len).sum::<usize>());
    assert!(complaints.is_empty() && all.len() > 120, "{}", complaints.join("\n"));
}
