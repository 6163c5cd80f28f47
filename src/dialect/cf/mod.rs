//! The `cf` dialect.

mod execute;

use crate::ensure;
use crate::ir::{Attr, Block, Scope, Type, Value, Values, Verdict};
use crate::text::{Parsed, Parser, Printer};

crate::generated!("dialect.cf");

type Cases = (Block, Values, Option<Attr>, Vec<Block>, Values, Vec<i64>);

fn parse_cases(flag: Type, p: &mut Parser<'_>) -> Parsed<Cases> {
    ["[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    let (default, default_values) = p.successor_with_operands()?;
    let (mut literals, mut blocks, mut values, mut sizes) = (Vec::new(), Vec::new(), Values::new(), Vec::new());
    while p.eat(",") {
        literals.push(p.number(flag)?.splat_bits().ok_or_else(|| p.error("a switch may be on at most 64 bits"))?);
        p.expect(":")?;
        let (block, passed) = p.successor_with_operands()?;
        blocks.push(block);
        sizes.push(passed.len() as i64);
        values.extend(passed);
    }
    p.expect("]")?;
    let literals = (!literals.is_empty()).then(|| Attr::from_bits(Type::vector(literals.len(), flag), &literals));
    Ok((default, default_values, literals, blocks, values, sizes))
}

#[expect(clippy::too_many_arguments, reason = "a directive gets one for each of its fields")]
fn print_cases(
    _flag: Type,
    default: Block,
    default_values: &[Value],
    literals: Option<Attr>,
    blocks: &[Block],
    mut values: &[Value],
    sizes: &[i64],
    p: &mut Printer<'_>,
) {
    p.text("[").newline().text("  default: ").successor_with_operands(default, default_values);
    for (index, (&block, &size)) in blocks.iter().zip(sizes).enumerate() {
        let literal = literals
            .and_then(|literals| literals.element_at(index)?.as_int())
            .expect("the verifier has found an integer for each case");
        let passed = values.split_off(..size as usize).expect("the verifier has added up the sizes");
        p.text(",").newline().text("  ").integer(literal).text(": ").successor_with_operands(block, passed);
    }
    p.newline().text("]");
}

fn verify_switch(op: SwitchOp, scope: &Scope<'_>) -> Verdict {
    let (count, flag) = (op.case_destinations(scope).len(), op.flag(scope).ty(scope));
    let stated =
        op.case_values(scope).and_then(Attr::ty).map_or((Some(0), flag), |ty| (ty.element_count(), ty.element()));
    ensure!(stated == (Some(count), flag), "must have one value of type '{flag}' for each of its {count} case(s)");
    ensure!(
        op.case_operand_segments(scope).len() == count,
        "must have one operand count for each of its {count} case(s)"
    );
    Ok(())
}
