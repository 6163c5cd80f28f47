opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy"> { let constantMaterializer = "opwright::dialect::arith::materialize"; }
def Cost : OpInterface<"What it takes.", [InterfaceMethod<"In cycles.", "u32", "cycles", (ins RustType<"u32">:$lanes)>]>;
def Toy_SlowOp : Op<Toy, "slow", [Implements<Cost, [Call<"per_lane", (args $weight)>]>]> {
  let arguments = (ins U32Attr:$weight);
}
def Toy_WidthOp : Op<Toy, "width", [Pure, Cost]> {
  let arguments = (ins AnyInteger:$input);
  let results = (outs I32:$result);
  let assemblyFormat = "custom<Input>($input) attr-dict";
  let folder = "fold_width";
}
"#
);
include!("../run.rs");

use opwright::ir::{Attr, Body, Builder, Location, OpClass, Point, Value};
use opwright::rewrite::Folded;
use opwright::text::{Parsed, Parser, Printer};

fn per_lane(weight: u32, _: &Body, lanes: u32) -> u32 {
    weight * lanes
}

impl Cost for WidthOp {
    fn cycles(self, _: &Body, _: u32) -> u32 {
        0
    }
}

fn fold_width(op: WidthOp, body: &Body) -> Option<Folded> {
    Some(Folded::Constant(Attr::i32(op.input(body).ty(body).width()? as i32)))
}

fn parse_input(parser: &mut Parser<'_>) -> Parsed<Value> {
    parser.expect("of").and_then(|()| parser.operand())
}

fn print_input(input: Value, printer: &mut Printer<'_>) {
    printer.text("of ").value(input);
}

fn main() {
    let (mut body, block) = Body::with_block();
    let slow = SlowOp::build(3, &mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN));
    assert_eq!(CostOp::cast(slow.op(), &body).map(|op| op.cycles(&body, 8)), Some(24));
    let text = "func.func @f(%a: i16) -> i32 { %w = toy.width of %a return %w : i32 }";
    assert!(run("", text).contains("toy.width of %arg0") && run("canonicalize", text).contains("arith.constant 16 : i32"));
}
