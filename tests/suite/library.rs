//! What a compiler writer does from Rust: handles, builders, cloning, and rules and passes that have no records.

use opwright::builtin::UnrealizedConversionCastOp;
use opwright::dialect::{arith, func, gpu, scf, spirv};
use opwright::ir::{
    Attr, Body, Builder, Diagnostic, Location, Mapping, Module, Op, OpClass, Point, Type, Types, Value, Verdict,
};
use opwright::pass::{PassDef, PassOption, Pipeline, Transform};
use opwright::pipeline::{compile, context, registry};
use opwright::rewrite::{self, Anchor, Conversion, Legality, Outcome, Pattern, PatternSet, Patterns, Rewriter, Rule};
use opwright::text::{parse, print};

fn int(value: i32, b: &mut Builder<'_>) -> Value {
    arith::ConstantOp::build(Attr::i32(value), b).result(b)
}

fn built(build: impl FnOnce(&mut Builder<'_>)) -> Module {
    Module::try_build(Location::UNKNOWN, |b| {
        build(b);
        Ok::<_, Diagnostic>(())
    })
    .unwrap()
}

/// The text of a module that must verify, with single spaces.
fn shown(module: &Module) -> String {
    let context = &context();
    module.verify(context).unwrap_or_else(|error| panic!("{}", context.render(&error)));
    print(context, module, Default::default()).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn same_as(module: &Module, text: &str) {
    assert_eq!(shown(module), shown(&parse(&context(), "expected", text, Default::default()).unwrap()));
}

fn in_function(build: impl FnOnce(&mut Builder<'_>, Value)) -> Module {
    built(|b| {
        func::FuncOp::build_with("f".into(), &[Type::I32], b, |b, arguments| {
            build(b, arguments[0]);
            []
        });
    })
}

#[cfg(debug_assertions)]
mod misuse {
    use super::*;

    #[test]
    #[should_panic = "belongs to another body"]
    fn a_value_of_another_function() {
        in_function(|_, outer| _ = in_function(|b, own| _ = arith::AddIOp::build(own, outer, b)));
    }

    #[test]
    #[should_panic = "belongs to another body"]
    fn a_value_of_another_function_that_equals_the_one_it_replaces() {
        in_function(|_, outer| _ = in_function(|b, own| b.replace_uses(own, outer)));
    }

    #[test]
    #[should_panic = "belongs to another body"]
    fn a_parsed_op_of_another_function() {
        let text = "func.func @f() { return } func.func @g() { return }";
        let module = parse(&context(), "two", text, Default::default()).unwrap();
        let table = module.body().unwrap();
        let bodies: Vec<_> = table.top_ops().filter_map(|op| op.nested(table)).collect();
        bodies[0].walk()[0].name(bodies[1]);
    }

    #[test]
    #[should_panic = "belongs to another body"]
    fn a_value_that_was_made_in_the_original_after_the_copy() {
        let (mut original, block) = Body::with_block();
        let mut copy = original.clone();
        let [late, _] = [&mut original, &mut copy].map(|body| body.add_argument(block, Type::I32));
        late.ty(&copy);
    }

    #[test]
    #[should_panic = "cannot use a result of Op(1), a 'arith.constant': it has been erased"]
    fn a_result_of_an_erased_op() {
        in_function(|b, x| {
            let gone = int(1, b);
            let op = gone.defining_op(b).unwrap();
            b.erase(op);
            arith::AddIOp::build(x, gone, b);
        });
    }

    #[test]
    #[should_panic = "cannot read an operand of"]
    fn an_accessor_of_an_erased_op() {
        in_function(|b, x| {
            let sum = arith::AddIOp::build(x, x, b);
            b.erase(sum.op());
            sum.lhs(b);
        });
    }

    #[test]
    #[should_panic = "cannot put an op in"]
    fn an_erased_block() {
        in_function(|b, _| {
            let block = b.new_block(&[]);
            b.erase_block(block);
            b.point = Point::End(block);
            int(1, b);
        });
    }
}

#[test]
fn compile_verifies_its_input_and_the_parameters_of_its_types() {
    let refusal = |module| compile(&context(), module, &Default::default()).err().unwrap().to_string();
    assert!(refusal(in_function(|b, x| _ = arith::AddFOp::build(x, x, b))).starts_with("'arith.addf' op operand"));
    let erased = in_function(|b, x| {
        let first = arith::AddIOp::build(x, x, b);
        arith::AddIOp::build(first.result(b), x, b);
        b.erase(first.op());
    });
    assert!(refusal(erased).contains("has been erased"));
    let nested =
        spirv::PointerType::to(spirv::ArrayType::get(Type::INDEX, 4, 0).ty(), spirv::StorageClass::Function).ty();
    let invalid = refusal(in_function(|b, x| _ = UnrealizedConversionCastOp::build(&[nested], &[x], b)));
    assert!(invalid.contains("has an invalid '!spirv.array'"), "{invalid}");
}

#[test]
fn closures_build_regions() {
    let module = built(|b| {
        func::FuncOp::build_with("f".into(), &[Type::I32, Type::I1], b, |b, arguments| {
            let &[x, flag] = arguments else { unreachable!() };
            let chosen = scf::IfOp::build_with(flag, b, |b| [int(1, b)], |_| [x]).results(b);
            scf::WhileOp::build_with(&chosen, b, |_, own| (flag, [own[0], x]), |_, own| [own[1]]).results(b)
        });
        gpu::ModuleOp::build_with("m".into(), b, |b| {
            gpu::FuncOp::build_kernel("k".into(), &[], [8, 1, 1], b, |_, _| ())
        });
    });
    let expected = "func.func @f(%x: i32, %flag: i1) -> (i32, i32) {
          %chosen = scf.if %flag -> i32 { %one = arith.constant 1 : i32  scf.yield %one : i32 } else { scf.yield %x : i32 }
          %r:2 = scf.while (%a = %chosen) : (i32) -> (i32, i32) { scf.condition(%flag) %a, %x : i32, i32 }
            do { ^bb0(%b: i32, %c: i32): scf.yield %c : i32 }
          return %r#0, %r#1 : i32, i32
        }
        gpu.module @m { gpu.func @k() kernel attributes {known_block_size = array<i32: 8, 1, 1>} { gpu.return } }";
    same_as(&module, expected);
    assert!(compile(&context(), module, &Default::default()).is_ok());
}

#[test]
fn regions_are_cloned_and_inlined_within_a_body() {
    let module = in_function(|b, x| {
        let (one, mut mapping) = (int(1, b), Mapping::default());
        let sum = |b: &mut Builder<'_>, i, carried: &[Value]| [arith::AddIOp::build(carried[0], i, b).result(b)];
        let original = scf::ForOp::build_with([one, x, one], &[x], b, sum);
        let peeled = mapping.inline_region(original.region(b), &[one, x], b);
        mapping.set(x, peeled[0], b);
        let copy = scf::ForOp::cast(mapping.clone_op(original, b), b).unwrap();
        let (block, point, last) = (original.region(b).entry(b).unwrap(), b.point, copy.results(b)[0]);
        let moved = b.inline_block(block, &[x, last], point);
        b.erase(original.op());
        arith::MulIOp::build(moved[0], one, b);
    });
    let expected = "func.func @f(%x: i32) {
          %one = arith.constant 1 : i32
          %peeled = arith.addi %x, %one : i32
          %copy = scf.for %i = %one to %peeled step %one iter_args(%s = %peeled) -> (i32) : i32 {
            %next = arith.addi %s, %i : i32
            scf.yield %next : i32
          }
          %moved = arith.addi %copy, %x : i32
          %product = arith.muli %moved, %one : i32
          return
        }";
    same_as(&module, expected);
}

#[test]
fn plain_types_are_rules_and_passes() {
    struct Swap;
    impl Pattern for Swap {
        type Root = arith::SubIOp;
        fn rewrite(&self, op: arith::SubIOp, rw: &mut Rewriter<'_>) -> Outcome {
            let new = arith::XOrIOp::build(op.rhs(rw), op.lhs(rw), rw);
            rw.replace_with(op, new)
        }
    }
    struct Mark;
    impl Transform for Mark {
        const NAME: &str = "mark";
        const SUMMARY: &str = "Marks a function.";
        fn run(&self, anchor: &mut Anchor<'_>) -> Verdict {
            anchor.set_attr("mine.seen", Attr::unit());
            Ok(())
        }
    }
    const LEVEL: &[PassOption] = &[PassOption { name: "level", default: "1", summary: "A number." }];
    let level = PassDef::with_options("level", "Marks a module.", LEVEL, |options| {
        let level = Attr::i32(options.value("level")?);
        Ok(Box::new(move |anchor| {
            anchor.set_attr("mine.level", level);
            Ok(())
        }))
    });
    assert!(level.origin.0.ends_with("library.rs"));

    let (mut context, mut registry) = (context(), registry());
    PatternSet::new("canonicalize", [Rule::from_pattern(Swap)]).join(&mut context);
    registry.add_pass(PassDef::from_transform(Mark).on::<func::FuncOp>()).add_pass(level);
    let text = |attributes: [&str; 2], op: &str| {
        let [outer, inner] = attributes;
        format!(
            "module {outer} {{ func.func @f(%a: i32, %b: i32) -> i32 {inner} {{ %c = {op} : i32  return %c : i32 }} }}"
        )
    };
    let mut module = parse(&context, "f", text(["", ""], "arith.subi %a, %b"), Default::default()).unwrap();
    let pipeline = Pipeline::parse("builtin.module(canonicalize, func.func(mark), level{level=3})", &registry).unwrap();
    pipeline.run(&mut module, &context).unwrap();
    same_as(&module, &text(["attributes {mine.level = 3 : i32}", "attributes {mine.seen}"], "arith.xori %b, %a"));
    assert!(Pipeline::parse("builtin.module(level{level=x})", &registry).is_err());
}

mod complex {
    opwright::tablegen!(
        r#"include "prelude.td"
        def Z : Dialect<"z">;
        def Z_NumberType : TypeDef<Z, "number">;
        def Z_AddOp : Op<Z, "add", [Pure, SameOperandsAndResultType]> {
          let arguments = (ins Z_NumberType:$lhs, Z_NumberType:$rhs);
          let results = (outs Z_NumberType:$sum);
          let assemblyFormat = "operands attr-dict";
        }"#
    );
}

#[test]
fn one_value_becomes_two_in_functions_loops_and_branches() {
    struct Split;
    impl Conversion for Split {
        fn legality(&self, op: Op, body: &Body) -> Legality {
            if rewrite::has_converted_types(op, self, body) { Legality::Legal } else { Legality::Illegal }
        }
        fn split_type(&self, ty: Type) -> Option<Types> {
            complex::NumberType::cast(ty).map(|_| Types::from_slice(&[Type::F32; 2]))
        }
        fn expand(&self, op: Op, rw: &mut Rewriter<'_>) -> Outcome {
            rw.convert_structure(op)
        }
    }
    let add = Rule::from_fn("add", |op: complex::AddOp, rw| {
        let (lhs, rhs) = (rw.converted_parts(op.lhs(rw))?, rw.converted_parts(op.rhs(rw))?);
        let sums = [0, 1].map(|part| arith::AddFOp::build(lhs[part], rhs[part], rw).result(rw));
        rw.replace_with_parts(op, &[&sums])
    });
    let (mut context, rules) = (context(), PatternSet::new("SplitComplex", [add]));
    complex::EXTENSION.register(&mut context);
    let text = "func.func @f(%z: !z.number {mine.a}, %n: index) -> !z.number {
          %r = scf.for %i = %n to %n step %n iter_args(%s = %z) -> (!z.number) {
            %t = z.add %s, %z
            scf.yield %t : !z.number
          }
          cf.br ^next(%r : !z.number)
        ^last:
          return %again : !z.number
        ^next(%w: !z.number):
          %again = call @f(%w, %n) : (!z.number, index) -> !z.number
          cf.br ^last
        }";
    let mut module = parse(&context, "f", text, Default::default()).unwrap();
    let patterns = Patterns::new(&context, &[rules]);
    Anchor::on_root(&mut module, &context, |anchor| rewrite::convert(anchor, &Split, &patterns)).unwrap();
    let expected = "func.func @f(%x: f32 {mine.a}, %y: f32 {mine.a}, %n: index) -> (f32, f32) {
          %r:2 = scf.for %i = %n to %n step %n iter_args(%s = %x, %t = %y) -> (f32, f32) {
            %u = arith.addf %s, %x : f32
            %v = arith.addf %t, %y : f32
            scf.yield %u, %v : f32, f32
          }
          cf.br ^next(%r#0, %r#1 : f32, f32)
        ^last:
          return %again#0, %again#1 : f32, f32
        ^next(%a: f32, %b: f32):
          %again:2 = call @f(%a, %b, %n) : (f32, f32, index) -> (f32, f32)
          cf.br ^last
        }";
    same_as(&module, expected);
}

#[test]
fn an_enum_is_matched_without_a_wildcard() {
    let axis = |dimension: gpu::Dimension| match dimension.case() {
        gpu::DimensionCase::X => 0,
        gpu::DimensionCase::Y => 1,
        gpu::DimensionCase::Z => 2,
    };
    assert_eq!([gpu::Dimension::Z, gpu::DimensionCase::Y.into()].map(axis), [2, 1]);
}

#[test]
fn a_closure_builds_a_launch() {
    let module = built(|b| {
        func::FuncOp::build_with("f".into(), &[Type::INDEX; 2], b, |b, sizes| {
            gpu::LaunchOp::build_with([sizes[0]; 3], [sizes[1]; 3], b, |b, ids| {
                let first = arith::MulIOp::build(ids[0], ids[9], b).result(b);
                arith::AddIOp::build(first, ids[3], b);
            });
            []
        });
    });
    let expected = "func.func @f(%g: index, %n: index) {
          gpu.launch blocks(%bx, %by, %bz) in (%gx = %g, %gy = %g, %gz = %g)
                     threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
            %first = arith.muli %bx, %nx : index
            %id = arith.addi %first, %tx : index
            gpu.terminator
          }
          return
        }";
    same_as(&module, expected);
}

#[test]
fn a_change_to_a_verified_op_is_checked() {
    fn argument(index: usize, body: &Body) -> Value {
        body.entry().unwrap().arguments(body)[index]
    }
    let text = "func.func @f(%x: i32, %y: f32) {\n%0 = arith.addi %x, %x : i32\n%1 = arith.muli %0, %0 : i32\nreturn }";
    let changes: [fn(&mut Body, Op); 8] = [
        |body, op| body.set_operand(op, 0, argument(1, body)),
        |body, op| body.set_operand_group(op, 0, &[]),
        |body, _| body.replace_uses(argument(0, body), argument(1, body)),
        |body, op| body.replace_uses(op.result(0, body), argument(1, body)),
        |body, op| body.set_type(op.next(body).unwrap().result(0, body), Type::I64),
        |body, op| body.set_attr_at(op, 0, Some(Attr::unit())),
        |body, op| body.set_attr(op, "note", Attr::from(spirv::ArrayType::get(Type::I32, 0, 0).ty())),
        |body, op| body.set_nested(op, Box::default()),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let context = context();
        let mut module = parse(&context, "test", text, Default::default()).unwrap();
        let function = module.body().unwrap().isolated_ops()[0];
        let original = Box::new(function.nested(module.body().unwrap()).unwrap().clone());
        for way in ["in place", "taken", "copied"] {
            module.verify(&context).unwrap();
            let table = module.body_mut().unwrap();
            let mut apart = match way {
                "taken" => table.take_nested(function),
                "copied" => function.nested(table).cloned().map(Box::new),
                _ => None,
            };
            let body = apart.as_deref_mut().or_else(|| function.nested_mut(table)).unwrap();
            change(body, body.walk()[0]);
            apart.into_iter().for_each(|body| table.set_nested(function, body));
            assert!(module.verify(&context).is_err(), "change {index}, {way}");
            module.body_mut().unwrap().set_nested(function, original.clone());
        }
    }
}

#[test]
fn a_walk_follows_the_order_of_the_ops_and_not_that_of_their_making() {
    let (mut body, block) = Body::with_block();
    let b = &mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN);
    let ops: Vec<_> = (0..6).map(|value| int(value, b).defining_op(b).unwrap()).collect();
    let holder = scf::ExecuteRegionOp::build(&[], b).op();
    let inner = body.append_block(holder.regions(&body)[0], &[]);
    body.place(holder, Point::Before(ops[1]));
    body.place(ops[4], Point::End(inner));
    body.place(ops[0], Point::End(block));
    body.erase(ops[3]);
    let mut seen = Vec::new();
    body.walk_with(|op| seen.push(op));
    assert_eq!(seen, [holder, ops[4], ops[1], ops[2], ops[5], ops[0]]);
    assert_eq!(body.walk(), seen);
}

#[test]
fn bodies_give_their_results_in_order_whichever_level_is_shared_out() {
    let function = |n| format!("func.func @f{n}(%x: i32) {{\n{}return }}\n", "arith.addi %x, %x : i32\n".repeat(300));
    let table = |functions| format!("module {{ {} }}", (0..functions).map(function).collect::<String>());
    let (mut context, counts) = (context(), [1, 9, 0, 2, 12, 1]);
    let module = parse(context.set_threads(3), "in", counts.map(table).concat(), Default::default()).unwrap();
    let outer = opwright::ir::Scope::of(&module, &context);
    let root = outer.enter(module.root).unwrap();
    let sizes =
        root.map_nested(&root.isolated_ops(), |table| table.map_nested(&table.isolated_ops(), |f| f.walk().len()));
    assert_eq!(sizes, counts.map(|functions| vec![301; functions]));
}
