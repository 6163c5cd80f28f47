//! The `scf` dialect.

mod build;
pub(crate) mod execute;
mod parallel;
mod simplify;
pub(crate) mod syntax;

use crate::ensure;
use crate::ir::check::types_match;
use crate::ir::{Body, Op, OpClass, Region, Scope, Value, Verdict};

crate::generated!("dialect.scf");

impl ForOp {
    /// The counter.
    pub fn induction_variable(self, body: &Body) -> Value {
        self.region(body).arguments(body)[0]
    }
}

/// The operands of the op that ends `region`.
pub(crate) fn yielded(region: Region, body: &Body) -> &[Value] {
    region.terminator(body).map_or(&[], |terminator| terminator.operands(body))
}

fn verify_yield(op: YieldOp, scope: &Scope<'_>) -> Verdict {
    let Some(parent) = op.op().parent(scope) else { return Ok(()) };
    let expected =
        WhileOp::cast(parent, scope).map_or(parent.result_types(scope), |op| scope.types_of(op.inits(scope)));
    types_match(op.results(scope), expected, "operand", parent.name(scope), scope)
}

fn verify_for(op: ForOp, scope: &Scope<'_>) -> Verdict {
    let mut types = op.op().result_types(scope);
    types_match(op.init_args(scope), types.iter().copied(), "initial value", "its list of results", scope)?;
    types.insert(0, op.step(scope).ty(scope));
    types_match(op.region(scope).arguments(scope), types, "region argument", "the loop", scope)
}

fn verify_if(op: IfOp, scope: &Scope<'_>) -> Verdict {
    ensure!(
        op.results(scope).is_empty() || op.else_region(scope).entry(scope).is_some(),
        "has results, so it needs an else region"
    );
    Ok(())
}

fn verify_while(op: WhileOp, scope: &Scope<'_>) -> Verdict {
    let (before, after, results) = (op.before(scope), op.after(scope), op.op().result_types(scope));
    let condition = before.terminator(scope).and_then(|last| ConditionOp::cast(last, scope));
    let condition = condition.ok_or("must end its first region with 'scf.condition'")?;
    ensure!(
        after.terminator(scope).is_some_and(|last: Op| last.is::<YieldOp>(scope)),
        "must end its second region with 'scf.yield'"
    );
    types_match(
        before.arguments(scope),
        scope.types_of(op.inits(scope)),
        "first region argument",
        "its list of operands",
        scope,
    )?;
    types_match(
        after.arguments(scope),
        results.iter().copied(),
        "second region argument",
        "its list of results",
        scope,
    )?;
    types_match(condition.args(scope), results, "condition operand", "its list of results", scope)
}

fn verify_switch(op: IndexSwitchOp, scope: &Scope<'_>) -> Verdict {
    let mut cases = op.cases(scope).to_vec();
    ensure!(
        cases.len() == op.case_regions(scope).len(),
        "must have one region for each of its {} case(s)",
        cases.len()
    );
    cases.sort_unstable();
    cases
        .windows(2)
        .find(|two| two[0] == two[1])
        .map_or(Ok(()), |two| Err(format!("has the case {} twice", two[0]).into()))
}

/// For a terminator whose operands become the results of the op around it.
pub(crate) fn verify_results(op: crate::ir::Op, scope: &Scope<'_>) -> Verdict {
    let parent = op.parent(scope).expect("its parent has been checked");
    types_match(op.operands(scope), parent.result_types(scope), "operand", parent.name(scope), scope)
}
