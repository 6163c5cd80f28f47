//! The chains in pliron.

use crate::{Census, FUNCTIONS, Program, STEPS, factor};
use pliron::builtin::attributes::IntegerAttr;
use pliron::builtin::op_interfaces::{IsTerminatorInterface, SingleBlockRegionInterface};
use pliron::builtin::ops::{FuncOp, ModuleOp};
use pliron::builtin::types::{FunctionType, IntegerType, Signedness};
use pliron::context::{Context, Ptr};
use pliron::derive::pliron_op;
use pliron::graph::walkers::{IRNode, WALKCONFIG_PREORDER_FORWARD, uninterruptible::immutable::walk_op};
use pliron::irbuild::inserter::Inserter;
use pliron::irbuild::match_rewrite::{MatchRewrite, MatchRewriter, apply_match_rewrite};
use pliron::irbuild::rewriter::Rewriter;
use pliron::op::Op;
use pliron::operation::Operation;
use pliron::printable::Printable;
use pliron::r#type::{TypeHandle, Typed};
use pliron::utils::apint::APInt;
use pliron::value::Value;
use std::num::NonZero;

#[pliron_op(
    name = "chain.constant",
    format = "attr($chain_value, $IntegerAttr) ` : ` type($0)",
    attributes = (chain_value: IntegerAttr),
    verifier = "succ"
)]
pub struct ConstantOp;

#[pliron_op(name = "chain.add", format = "$0 `, ` $1 ` : ` type($0)", verifier = "succ")]
pub struct AddOp;

#[pliron_op(name = "chain.mul", format = "$0 `, ` $1 ` : ` type($0)", verifier = "succ")]
pub struct MulOp;

#[pliron_op(name = "chain.return", format = "$0", interfaces = [IsTerminatorInterface], verifier = "succ")]
pub struct ReturnOp;

fn make<T: Op>(context: &mut Context, results: Vec<TypeHandle>, operands: Vec<Value>) -> Ptr<Operation> {
    Operation::new(context, T::get_concrete_op_info(), results, operands, Vec::new(), 0)
}

struct Doubling;

fn constant_of(context: &Context, product: Ptr<Operation>) -> Option<ConstantOp> {
    Operation::get_op(product.deref(context).get_operand(1).defining_op()?, context)
}

impl MatchRewrite for Doubling {
    fn r#match(&mut self, context: &Context, op: Ptr<Operation>) -> bool {
        let is_two = |it: ConstantOp| it.get_attr_chain_value(context).is_some_and(|it| it.value().to_u64() == 2);
        Operation::is_op::<MulOp>(op, context) && constant_of(context, op).is_some_and(is_two)
    }

    fn rewrite(
        &mut self,
        context: &mut Context,
        rewriter: &mut MatchRewriter,
        op: Ptr<Operation>,
    ) -> pliron::result::Result<()> {
        let (value, constant) = (op.deref(context).get_operand(0), constant_of(context, op).expect("it has matched"));
        let sum = make::<AddOp>(context, vec![value.get_type(context)], vec![value, value]);
        rewriter.insert_operation(context, sum);
        rewriter.replace_operation(context, op, sum);
        rewriter.erase_operation(context, constant.get_operation());
        Ok(())
    }
}

pub struct Chains(Context, ModuleOp);

impl Program for Chains {
    fn build() -> Chains {
        let mut context = Context::new();
        let c = &mut context;
        let (module, int) = (ModuleOp::new(c, pliron::ident!("chains")), IntegerType::get(c, 32, Signedness::Signless));
        for number in 0..FUNCTIONS {
            let ty = FunctionType::get(c, vec![int.into()], vec![int.into()]);
            let function = FuncOp::new(c, format!("f{number}").try_into().expect("it is an identifier"), ty);
            module.append_operation(c, function.get_operation(), 0);
            let block = function.get_entry_block(c);
            let result = |op: Ptr<Operation>, c: &Context| {
                op.insert_at_back(block, c);
                op.deref(c).get_result(0)
            };
            let mut value = block.deref(c).get_argument(0);
            for step in 0..STEPS {
                let op = make::<ConstantOp>(c, vec![int.into()], Vec::new());
                let bits = APInt::from_u64(factor(step) as u64, NonZero::new(32).expect("it is not zero"));
                ConstantOp { op }.set_attr_chain_value(c, IntegerAttr::new(int, bits));
                let constant = result(op, c);
                let product = result(make::<MulOp>(c, vec![int.into()], vec![value, constant]), c);
                let sum = result(make::<AddOp>(c, vec![int.into()], vec![product, value]), c);
                value = result(make::<AddOp>(c, vec![int.into()], vec![sum, product]), c);
            }
            make::<ReturnOp>(c, Vec::new(), vec![value]).insert_at_back(block, c);
        }
        Chains(context, module)
    }

    fn walk(&self) -> Census {
        let mut census = Census::default();
        walk_op(&self.0, &mut census, &WALKCONFIG_PREORDER_FORWARD, self.1.get_operation(), |context, census, node| {
            let IRNode::Operation(op) = node else { return };
            census.sums += usize::from(Operation::is_op::<AddOp>(op, context));
            census.products += usize::from(Operation::is_op::<MulOp>(op, context));
            census.constants += usize::from(Operation::is_op::<ConstantOp>(op, context));
            census.operands += op.deref(context).get_num_operands();
        });
        census
    }

    fn rewrite(&mut self) {
        apply_match_rewrite(&mut self.0, &mut Doubling, Default::default(), self.1.get_operation())
            .expect("the rule never fails");
    }

    fn print(&self) -> String {
        self.1.get_operation().disp(&self.0).to_string()
    }
}
