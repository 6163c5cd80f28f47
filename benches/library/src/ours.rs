//! The chains in opwright.

use crate::{Census, FUNCTIONS, Program, STEPS, factor};
use opwright::dialect::func::FuncOp;
use opwright::ir::{Context, Diagnostic, Location, Module, Name, Type};
use opwright::rewrite::{Anchor, apply_set};

opwright::tablegen!(
    r#"include "prelude.td"
    def Chain : Dialect<"chain", "Sums and products.">;
    def Chain_ConstantOp : Op<Chain, "constant", [Pure]> {
      let arguments = (ins I32Attr:$value);
      let results = (outs I32:$result);
      let assemblyFormat = "$value attr-dict `:` type($result)";
    }
    class Chain_BinaryOp<string name> : Op<Chain, name, [Pure, SameOperandsAndResultType]> {
      let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
      let results = (outs AnyInteger:$result);
      let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
    }
    def Chain_AddOp : Chain_BinaryOp<"add">;
    def Chain_MulOp : Chain_BinaryOp<"mul">;
    def Doubling : PatternSet<"Adds in place of doubling.">;
    let set = Doubling in def : Pat<(Chain_MulOp $x, (Chain_ConstantOp 2)), (Chain_AddOp $x, $x)>;"#
);

pub struct Chains(Context, Module);

impl Program for Chains {
    fn build() -> Chains {
        let mut context = opwright::pipeline::context();
        context.register(&DIALECT).set_threads(1);
        let module = Module::try_build(Location::UNKNOWN, |b| {
            for number in 0..FUNCTIONS {
                FuncOp::build_with(Name::new(&format!("f{number}")), &[Type::I32], b, |b, arguments| {
                    [(0..STEPS).fold(arguments[0], |value, step| {
                        let constant = ConstantOp::build(factor(step), b).result(b);
                        let product = MulOp::build(value, constant, b).result(b);
                        let sum = AddOp::build(product, value, b).result(b);
                        AddOp::build(sum, product, b).result(b)
                    })]
                });
            }
            Ok::<_, Diagnostic>(())
        });
        Chains(context, module.expect("nothing fails"))
    }

    fn walk(&self) -> Census {
        let (table, mut census) = (self.1.body().expect("it is a module"), Census::default());
        for body in table.top_ops().filter_map(|function| function.nested(table)) {
            body.walk_with(|op| {
                census.sums += usize::from(op.is::<AddOp>(body));
                census.products += usize::from(op.is::<MulOp>(body));
                census.constants += usize::from(op.is::<ConstantOp>(body));
                census.operands += op.operands(body).len();
            });
        }
        census
    }

    fn rewrite(&mut self) {
        Anchor::on_root(&mut self.1, &self.0, |anchor| apply_set(&DOUBLING, anchor)).expect("the rule ends");
    }

    fn print(&self) -> String {
        opwright::text::print(&self.0, &self.1, Default::default())
    }
}
