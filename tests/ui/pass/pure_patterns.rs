opwright::tablegen!(
    r#"include "arith/ops.td"
def Toy : Dialect<"toy"> { let constantMaterializer = "materialize"; }
class Toy_Op<string name, TypeConstraint type> : Op<Toy, name, [Pure, SameOperandsAndResultType]> {
  let arguments = (ins type:$a, type:$b);
  let results = (outs type:$result);
}
def Toy_ScaleOp : Toy_Op<"scale", I32>;
def Toy_HalfOp : Toy_Op<"half", F32>;
def Toy_BytesOp : Toy_Op<"bytes", I32>;

def Twice : PatternFragment<["x"], (Arith_AddIOp $x, $x)>;
// Its `$x` and `$two` are not those of a rule that uses it.
def FourTimes : PatternFragment<["x"], (Arith_AddIOp (Twice:$two $x), $two)>;
def Byte : PatternChoice<[
  ChoiceCase<(args $x), (Arith_TruncIOp $x, "none", (returnType (withElement $x, I8))), [(narrower I8, $x)]>,
  ChoiceCase<(args $x), (converted $x)>]>;

def : Pat<(Toy_ScaleOp $x, (constant $k)), (Arith_MulIOp $x, (constant (Arith_DivUIOp 100, (Arith_SubIOp $k, 1))))>;
def : Pat<(Toy_ScaleOp $two, $x), (Arith_SubIOp (FourTimes:$all $two), (Arith_MulIOp $all, $x))>;
def : Pat<(Toy_HalfOp $x, $y), (Arith_MulFOp $x, (constant "0.5", $y)), [(sameType $x, $y)]>;
def : Pat<(Toy_BytesOp $x, $_), (Arith_ExtUIOp (Byte (Byte $x)))>;
"#
);
include!("../run.rs");

use opwright::ir::{Attr, Builder, Type, Value};

fn materialize(value: Attr, _: Type, b: &mut Builder<'_>) -> Option<Value> {
    Some(opwright::dialect::arith::ConstantOp::build(value, b).result(b))
}

fn main() {
    let gives = |op: &str, ty: &str, constant: &str, wanted: &str| {
        let body = format!("%k = arith.constant {constant} : {ty} %r = \"toy.{op}\"(%a, %k) : ({ty}, {ty}) -> {ty}");
        let text = run("canonicalize", &format!("func.func @f(%a: {ty}) -> {ty} {{ {body} return %r : {ty} }}"));
        assert!(text.contains(wanted), "{text}");
    };
    gives("scale", "i32", "5", "arith.constant 25 : i32");
    // 100 over 0 is no value, so the second rule has its turn.
    gives("scale", "i32", "1", "arith.constant 0 : i32");
    gives("scale", "i32", "101", "return %arg0");
    gives("half", "f32", "3.0", "arith.constant 5.000000e-01 : f32");
    gives("bytes", "i32", "0", "arith.trunci %arg0 : i32 to i8");
    let kinds = opwright::rewrite::DialectRules::of(&DIALECT).unwrap().canonicalizations.iter().map(|rule| rule.kind);
    assert!(kinds.eq([opwright::rewrite::RuleKind::Pure; 4]));
}
