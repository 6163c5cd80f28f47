//! Files of MLIR's ODS.

use super::outcome;
use opwright::ir::{Builder, Location, Module, OpClass, Scope, Type, Verdict};
use opwright::text::{self, Parsed, Parser, Printer};
use opwright::{ensure, pipeline};
use std::path::{Path, PathBuf};
use std::process::Command;

opwright::include_tablegen!("tests/suite/loaded/small.td", include = "tests/suite/loaded/include");

fn is_odd(ty: Type) -> bool {
    ty.width().is_some_and(|width| width % 2 == 1)
}

fn verify_count(op: CountOp, scope: &Scope<'_>) -> Verdict {
    ensure!(!op.label(scope).is_empty(), "needs a label");
    Ok(())
}

fn parse_shouted(parser: &mut Parser<'_>) -> Parsed<String> {
    Ok(parser.string()?.to_lowercase())
}

fn print_shouted(label: &str, printer: &mut Printer<'_>) {
    printer.string(&label.to_uppercase());
}

#[test]
fn a_crate_gets_handles_and_supplies_what_is_cpp() {
    let mut context = pipeline::context();
    EXTENSION.register(&mut context);
    let module = Module::build(Location::UNKNOWN, |b: &mut Builder<'_>| {
        let op = opwright::builtin::ModuleOp::build(b).op();
        b.fill_nested(op, &[], |b, _| {
            let [pair, seed] = [Type::vector(2, Type::F32), Type::I1]
                .map(|ty| opwright::dialect::ub::PoisonOp::build(ty, b).result(b));
            assert_eq!(CountOp::build(pair, seed, "quiet", b).count(b).ty(b), Type::INDEX);
        });
        op
    });
    let printed = text::print(&context, &module, Default::default());
    assert!(printed.contains("small.count \"QUIET\" %0, %1 : vector<2xf32>, i1"), "{printed}");
    for (old, new, cause) in
        [("i1", "i2", "of an odd width"), ("2xf32", "3xf32", "a pair"), ("QUIET", "", "needs a label")]
    {
        assert!(outcome(&context, &EXTENSION, &printed.replace(old, new), "cse").unwrap_err().contains(cause));
    }
}

/// The include folder beside `mlir-opt`.
fn mlir_include() -> PathBuf {
    let tool = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .map(|folder| folder.join("mlir-opt"))
        .find(|tool| tool.exists());
    tool.unwrap().canonicalize().unwrap().parent().unwrap().join("../include")
}

/// What `opwright` prints to each stream.
fn opwright(arguments: &[&str]) -> [String; 2] {
    let output =
        Command::new(env!("CARGO_BIN_EXE_opwright")).args(arguments).arg("-I").arg(mlir_include()).output().unwrap();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

const GARDEN: &str = "tests/suite/loaded/garden.td";

#[test]
#[ignore = "needs MLIR's .td files"]
fn a_dialect_of_ods_is_read_printed_verified_and_rewritten() {
    let (mut context, source) = (pipeline::context(), include_str!("garden.mlir"));
    let garden = context.load_defs(GARDEN, &[&mlir_include()]).unwrap_or_else(|error| panic!("{error}"));
    let after = |source: &str, passes| outcome(&context, garden, source, passes);
    let both = after(source, "reconcile-unrealized-casts").unwrap();
    let (custom, generic) = both.split_at(both.find("\"builtin.module").unwrap());
    assert_eq!(custom, source);
    assert_eq!(after(generic, "reconcile-unrealized-casts").unwrap(), both);
    assert!(
        generic.contains("count = 3 : si8, operandSegmentSizes = array<i32: 1, 0, 0>, season = #garden<season fall>"),
        "{generic}"
    );

    let rewritten = after(source, "canonicalize").unwrap();
    assert!(
        rewritten.contains("garden.grow %arg2 : tensor") && !rewritten.contains("nnan") && !rewritten.contains("knife"),
        "{rewritten}"
    );
    for (old, new, cause) in [
        ("sow 3", "sow 0", "whose value is positive"),
        ("2xf32", "2x2x2xf32", "1D/2D tensor of"),
        ("tuple<i1>", "tuple<i2>", "tuple with any combination"),
        ("(%arg4, %arg4, %arg2, %arg5, %3) : (index, ", "(%arg4, %arg2, %arg5, %3) : (", "SegmentSizes"),
        ("return %5 : f32", "garden.done", "must stand directly in 'garden.year'"),
        (
            "\"garden.wander\"",
            "garden.wander",
            "has only the generic form, \"garden.wander\"(...), since its parser is C++",
        ),
    ] {
        let error = after(&source.replace(old, new), "cse").unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs MLIR's .td files"]
fn tblgen_lists_the_cpp_and_loading_is_quiet() {
    let [rust, notes] = opwright(&["tblgen", GARDEN]);
    assert!(rust.contains("pub struct SowOp") && rust.contains("pub struct BedType"), "{notes}");
    let line = |def: &str| {
        include_str!("garden.td").lines().position(|line| line.starts_with(&format!("def {def} "))).unwrap() + 1
    };
    for (def, note) in [
        ("Garden_Maze", "the parameters of 'garden.maze' are kept as text"),
        ("Garden_SowOp", "the verifier of 'garden.sow' is C++"),
        ("Garden_WanderOp", "a predicate is skipped where it uses `isLost`"),
        ("Garden_WanderOp", "'garden.wander' has only the generic form"),
        ("WithCode", "the rule 'WithCode' is skipped: it uses `prune($0)`"),
    ] {
        assert!(notes.contains(&format!("{GARDEN}:{}:5: note: {note}", line(def))), "{notes}");
    }
    assert_eq!(
        opwright(&["opt", "--defs", GARDEN, "tests/suite/loaded/garden.mlir"]),
        [include_str!("garden.mlir"), ""]
    );

    let folder = tempfile::tempdir().unwrap();
    let ours = folder.path().join("ours.td").display().to_string();
    opwright(&["tblgen", "--gen-defs", GARDEN, "-o", &ours]);
    assert_eq!(
        opwright(&["opt", "--defs", &ours, "tests/suite/loaded/garden.mlir"]),
        [include_str!("garden.mlir"), ""]
    );
}

#[test]
#[ignore = "needs mlir-opt and MLIR's .td files"]
fn mlir_reads_what_its_own_definitions_print() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.mlir");
    let source = "func.func @f(%x: f32, %t: tensor<?xf32>, %i: index) -> (f32, tensor<2xf32>) {
        %z = complex.create %x, %x : complex<f32>
        %w = complex.mul %z, %z fastmath<nnan,ninf> : complex<f32>
        %r = complex.re %w : complex<f32>
        %e = tensor.extract %t[%i] : tensor<?xf32>
        %both = tensor.from_elements %r, %e : tensor<2xf32>
        return %r, %both : f32, tensor<2xf32> }";
    let by_mlir = |file: &Path| Command::new("mlir-opt").arg(file).output().unwrap().stdout;
    std::fs::write(&input, source).unwrap();
    let files = ["Complex/IR/ComplexOps", "Tensor/IR/TensorOps"]
        .map(|name| format!("--defs={}/mlir/Dialect/{name}.td", mlir_include().display()));
    let (wanted, [printed, errors]) =
        (by_mlir(&input), opwright(&["opt", &files[0], &files[1], input.to_str().unwrap()]));
    std::fs::write(&input, printed).unwrap();
    assert!(!wanted.is_empty() && by_mlir(&input) == wanted, "{errors}");
}
