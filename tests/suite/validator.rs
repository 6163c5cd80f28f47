//! The validator, beside `spirv-val` on valid binaries and on mutants of them.
//!
//! `OPWRIGHT_SEEDS` sets the number of mutants and `OPWRIGHT_FIRST_SEED` where they start. `OPWRIGHT_BINARIES` names a
//! folder of further `.spv` files.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use opwright::pipeline::{CompileOptions, compile, context};
use opwright::target::spirv::{Environment, deserialize, serialize, serialize_valid, validate};
use opwright::text::{ParseOptions, parse};

const HEADER_WORDS: usize = 5;

fn files(folder: &Path, extension: &str) -> Vec<(String, Vec<u8>)> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths.iter().map(|path| (path.display().to_string(), std::fs::read(path).unwrap())).collect()
}

/// The binaries of the tests and the examples.
fn binaries() -> Vec<(String, Vec<u8>)> {
    let (root, context) = (Path::new(env!("CARGO_MANIFEST_DIR")), context());
    let compiled = files(&root.join("examples/kernels"), "mlir").into_iter().map(|(name, text)| {
        let module = parse(&context, &name, String::from_utf8(text).unwrap(), ParseOptions::default()).unwrap();
        (name, serialize(&context, &compile(&context, module, &CompileOptions::default()).unwrap()).unwrap())
    });
    let folders = ["tests/run", "tests/run/cpu", "tests/spirv"].map(|folder| root.join(folder));
    let folders = folders.into_iter().chain(std::env::var_os("OPWRIGHT_BINARIES").map(Into::into));
    compiled.chain(folders.flat_map(|folder| files(&folder, "spv"))).collect()
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

/// `binary` with one change: to an operand, to an opcode, or to the order of the instructions.
fn mutant(binary: &[u8], random: &mut Random) -> Vec<u8> {
    let words: Vec<u32> = binary.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut all: Vec<Vec<u32>> =
        std::iter::from_fn(|| rest.split_off(..(*rest.first()? >> 16) as usize).map(Vec::from)).collect();
    let (at, anywhere) = (random.below(all.len()), random.below(all.len()));
    let near = (at + random.below(9)).saturating_sub(4).min(all.len() - 1);
    let own = all[at].clone();
    let alike: Vec<_> = all.iter().filter(|other| other.len() == own.len()).cloned().collect();
    let (other, operands) = (&alike[random.below(alike.len())], own.len() - 1);
    let [word, second] = [(); 2].map(|()| if operands == 0 { 0 } else { 1 + random.below(operands) });
    match random.below(10) {
        0 => drop(all.remove(at)),
        1 => all.insert(near, own),
        2 => all.swap(at, near),
        3 => all.swap(at, anywhere),
        4 => all[at][0] = other[0],
        _ if word == 0 => all[at][0] += 1,
        5 => all[at].swap(word, second),
        6 => all[at][word] = other[word],
        7 => all[at][word] ^= 1 << random.below(6),
        _ => all[at][word] = random.below(header[3] as usize) as u32,
    }
    bytemuck::cast_slice(&[header, &all.concat()].concat()).to_vec()
}

/// What `spirv-val` has against `binary`, on Vulkan 1.3 with its optional layouts.
fn objection(binary: &[u8]) -> Option<String> {
    let mut tool = Command::new("spirv-val");
    tool.args(["--target-env", "vulkan1.3", "--scalar-block-layout", "--workgroup-scalar-block-layout", "-"]);
    let mut child = tool.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(binary).unwrap();
    let output = child.wait_with_output().unwrap();
    (!output.status.success())
        .then(|| String::from_utf8_lossy(&output.stderr).split_whitespace().take(40).collect::<Vec<_>>().join(" "))
}

#[test]
#[ignore = "needs spirv-val"]
fn it_agrees_with_spirv_val_on_mutants() {
    let mut binaries = binaries();
    for (name, binary) in &binaries {
        validate(binary, Environment::Portable).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
    binaries.retain(|(_, binary)| objection(binary).is_none());
    let (mut invalid, mut missed, mut stricter) = (0, 0, 0);
    let count = crate::seeds(600).count() as u64;
    for seed in crate::seeds(600) {
        let random = &mut Random(seed);
        let (name, binary) = &binaries[seed as usize % binaries.len()];
        let binary = mutant(binary, random);
        let (theirs, ours) = (objection(&binary), validate(&binary, Environment::Vulkan(3)));
        invalid += u64::from(theirs.is_some());
        match (theirs, ours) {
            (Some(objection), Ok(())) => {
                println!("accepted: {objection} (seed {seed}, {name})");
                missed += 1;
            }
            (None, Err(error)) => {
                println!("refused: {error} (seed {seed}, {name})");
                stricter += 1;
            }
            _ => {}
        }
    }
    println!(
        "of {invalid} invalid mutants {missed} are accepted; of {} others {stricter} are refused",
        count - invalid
    );
    assert!(missed * 50 < invalid && stricter == 0);
}

#[test]
fn no_mutant_makes_it_panic() {
    let binaries = binaries();
    let refuses = |seed: u64| {
        let random = &mut Random(seed);
        let once = mutant(&binaries[seed as usize % binaries.len()].1, random);
        validate(&mutant(&once, random), Environment::Vulkan(3)).is_err()
    };
    assert!((0..2000).filter(|&seed| refuses(seed)).count() > 1500);
}

fn shader(body: &str) -> Result<Vec<u8>, String> {
    let text = format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {{
           spirv.func @main() \"None\" {{
             %yes = spirv.Constant true
             {body}
             spirv.Return
           }}
           spirv.EntryPoint \"GLCompute\" @main
           spirv.ExecutionMode @main \"LocalSize\", 1, 1, 1
         }}"
    );
    let context = context();
    let module = parse(&context, "shader.mlir", text, ParseOptions::default()).unwrap();
    let valid = serialize_valid(&context, &module, Environment::Vulkan(2)).map_err(|error| context.render(&error));
    let read = deserialize(&context, "shader.spv", &serialize(&context, &module).unwrap());
    assert_eq!(read.is_err(), body.contains("spirv.mlir.instruction"), "only an ill-typed instruction cannot be read");
    valid
}

#[test]
fn an_error_is_at_the_line_of_its_op() {
    assert!(shader("").is_ok());
    for (body, words) in [
        ("%x = spirv.mlir.instruction \"GLSL.std.450\" 28(%yes) : (i1) -> f32", "OpExtInst: Log: operand 1"),
        ("%x = spirv.GroupNonUniformElect <Subgroup> : i1", "needs the capability GroupNonUniform"),
        ("%x = spirv.Variable : !spirv.ptr<f64, Function>", "needs the capability Float64"),
    ] {
        let error = shader(body).unwrap_err();
        assert!(error.starts_with("shader.mlir:4:") && error.contains(words), "{error}");
    }
}
