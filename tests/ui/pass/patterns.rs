opwright::tablegen!(
    r#"include "arith/ops.td"
def Toy : Dialect<"toy">;
def Toy_DivModOp : Op<Toy, "divmod", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins I32:$a, I32:$b);
  let results = (outs I32:$quotient, I32:$remainder);
  let assemblyFormat = "operands attr-dict";
}
// (a / b) * b + a % b is a, in any order of the operands.
def : Pat<(Arith_AddIOp (Arith_MulIOp (Arith_DivUIOp $a, $b), $b), (Arith_RemUIOp $a, $b)), (replaceWithValue $a)>;

def Split : PatternSet;
let set = Split in {
  def : Pattern<(Toy_DivModOp $a, $b), [(Arith_DivUIOp:$q $a, $b), (Arith_SubIOp $a, (Arith_MulIOp $q, $b))]>;
  def : Pattern<(Toy_DivModOp $a, (constant IntPowerOf2:$b)),
                [(Arith_ShRUIOp $a, (Helper<"logarithm"> $b)), (Arith_RemUIOp $a, (Arith_ConstantOp $b))]>;
}
def SplitPass : Pass<"split", "Splits.", "split">;
"#
);
include!("../run.rs");

use opwright::ir::{Attr, Type, Value, Verdict};
use opwright::rewrite::{Anchor, Patterns, Rewriter, apply_greedily};

fn logarithm(value: Attr, rewriter: &mut Rewriter<'_>) -> Option<Value> {
    rewriter.int(&opwright::dialect::arith::DIALECT, Type::I32, value.as_uint()?.ilog2().into())
}

fn split(anchor: &mut Anchor<'_>) -> Verdict {
    apply_greedily(anchor, &Patterns::new(anchor.context(), &[&SPLIT]), Default::default())
}

fn main() {
    let function = |body: &str| format!("func.func @f(%a: i32, %b: i32) -> (i32, i32) {{ {body} return %x, %y : i32, i32 }}");
    let general = run("split", &function("%x, %y = toy.divmod %a, %b"));
    assert!(general.contains("%1 = arith.muli %0, %arg1 : i32 %2 = arith.subi %arg0, %1 : i32 return %0, %2"), "{general}");
    assert!(run("split", &function("%k = arith.constant 8 : i32 %x, %y = toy.divmod %a, %k")).contains("arith.shrui"));
    let parts = "%q = arith.divui %a, %b : i32 %y = arith.remui %a, %b : i32 %p = arith.muli %b, %q : i32";
    assert!(run("canonicalize", &function(&format!("{parts} %x = arith.addi %y, %p : i32"))).contains("return %arg0, %0"));
}
