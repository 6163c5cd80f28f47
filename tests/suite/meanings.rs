//! Meanings that another crate states: they fold, run and judge its rules, with no Rust.

use opwright::SpirvOp;
use opwright::check::{Check, Finding};
use opwright::interpret::{Array, Interpreter};
use opwright::ir::{Context, Module, Type, Value};
use opwright::pass::Pipeline;
use opwright::{pipeline, text};

mod own {
    opwright::tablegen!(
        r#"include "opwright.td"
        def Own : Dialect<"own"> { let constantMaterializer = "opwright::dialect::arith::materialize"; }
        def Own_RatioOp : Op<Own, "ratio", [Pure, SameOperandsAndResultType]> {
          let arguments = (ins AnySignlessInteger:$a, AnySignlessInteger:$b);
          let results = (outs AnySignlessInteger:$result);
          let assemblyFormat = "operands attr-dict `:` type($result)";
          let meaning = (u_div $a, $b);
          let undefinedIf = (i_eq $b, 0);
        }
        def Halve : Pat<(Own_RatioOp $a, 2), (Arith_ShRUIOp $a, (constant 1))>;
        def Quarter : Pat<(Own_RatioOp $a, 4), (Arith_ShRSIOp $a, (constant 2))>;"#
    );
}

/// The distance of two unsigned numbers.
#[derive(SpirvOp)]
#[spirv(name = "Mine.Distance", opcode = 64003, traits = ["Pure", "SameOperandsAndResultType"])]
#[spirv(format = "operands attr-dict `:` type($result)", meaning = "(i_sub (u_max $a, $b), (u_min $a, $b))")]
struct Distance {
    #[operand("SPIRV_Integers")]
    a: Value,
    #[operand("SPIRV_Integers")]
    b: Value,
    #[result("SPIRV_Integers")]
    result: Type,
}

fn context() -> Context {
    let mut context = pipeline::context();
    own::EXTENSION.register(&mut context);
    context.register_op(Distance::def());
    context
}

fn function(context: &Context, body: &str) -> Module {
    let source = format!("func.func @f(%x: i32, %y: i32) -> i32 {{\n{body}\nreturn %r : i32 }}");
    text::parse(context, "f.mlir", source, Default::default()).unwrap()
}

#[test]
fn constants_fold_unless_the_behaviour_is_undefined() {
    let context = context();
    let folded = |op: &str, b: i32| {
        let mut module = function(
            &context,
            &format!("%a = arith.constant 21 : i32 %b = arith.constant {b} : i32 %r = {op} %a, %b : i32"),
        );
        Pipeline::parse("builtin.module(canonicalize)", &pipeline::registry())
            .unwrap()
            .run(&mut module, &context)
            .unwrap();
        text::print(&context, &module, Default::default())
    };
    assert!(folded("own.ratio", 3).contains("arith.constant 7 : i32"));
    assert!(folded("own.ratio", 0).contains("own.ratio"));
    assert!(folded("spirv.Mine.Distance", 30).contains("spirv.Constant 9 : i32"));
}

#[test]
fn the_interpreter_runs_them() {
    let context = context();
    let module = function(&context, "%d = spirv.Mine.Distance %x, %y : i32\n%r = own.ratio %x, %d : i32");
    let call = |values: [i32; 2]| {
        let mut arguments = values.map(|value| Array::new(Type::I32, &[], &[value]).unwrap());
        let results = Interpreter::new(&context, &module).call("f", &mut arguments);
        results.map(|results| results[0].to_vec::<i32>()).map_err(|error| context.render(&error))
    };
    assert_eq!(call([12, 15]), Ok(vec![4]));
    assert!(call([5, 5]).unwrap_err().starts_with("f.mlir:3:"));
}

#[test]
fn a_wrong_rule_is_an_error_with_its_inputs_and_both_results() {
    let context = context();
    let report = Check::new(&context).extension(&own::EXTENSION).quick().without_solver().run();
    let finding = |name| &report.rules().iter().find(|each| each.rule.name == name).unwrap().finding;
    assert_eq!(*finding("Halve"), Finding::Tested("there is no solver".into()));
    let errors = report.errors();
    assert!(
        !report.is_right() && errors.contains("error: the rule Quarter for 'own.ratio' is wrong on '(i32) -> i32'"),
        "{errors}"
    );
    assert!(
        errors.contains("argument #0: -1 : i32\n  the source gives: 1073741823 : i32\n  the result gives: -1 : i32"),
        "{errors}"
    );
}
