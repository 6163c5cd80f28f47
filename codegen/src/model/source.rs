//! The source side of a pattern.

use super::attr::AttrType;
use super::checker::{Checker, can_meet, is_directive};
use super::field::{Arity, Field};
use super::hook::{Expr, label};
use super::pattern::{Bound, Node, OpMatch, Shape};
use super::{Fields, Result};
use crate::tablegen::{Dag, Value};

type Argument<'r> = (Value<'r>, Option<&'r str>);

impl<'r> Checker<'_, 'r> {
    /// The parts of an op that `count` arguments stand for. Attributes at the end may be left out.
    pub fn positional(&self, index: usize, count: usize) -> Result<Vec<Field>> {
        let op = &self.model.ops[index];
        let successors = (0..op.successors.len()).map(Field::Successor);
        let optional = op.arguments.iter().rev().take_while(|field| matches!(field, Field::Attr(_))).count();
        let most = op.arguments.len() + successors.len();
        if count > most || count < most - optional {
            let names: Vec<_> = op.arguments.iter().copied().chain(successors).map(|field| op.name_of(field)).collect();
            return Err(self.error(format!(
                "'{}' takes {most} argument(s) ({}), but is given {count}",
                op.record.name(),
                names.join(", ")
            )));
        }
        Ok(op.arguments[..count - successors.len()].iter().copied().chain(successors).collect())
    }

    pub fn op_match(&mut self, dag: Dag<'r>) -> Result<OpMatch> {
        let index = self.op_index(self.operator(&dag)?)?;
        let (op, variable) = (&self.model.ops[index], self.fresh(Bound::Matched(index)));
        if let Some(name) = dag.name {
            if self.find(name).is_some() {
                return Err(self.error(format!("'${name}' already names something else")));
            }
            self.names.push((name, variable));
        }
        self.specificity += 1;
        let (mut arguments, mut swaps) = (Vec::new(), Vec::new());
        for argument in dag.args {
            match argument.0 {
                Value::Dag(pair) if is_directive(&argument.0, "either") => {
                    if pair.args.len() != 2 {
                        return Err(self.error("(either ...) takes two operands"));
                    }
                    swaps.push((arguments.len(), arguments.len() + 1));
                    arguments.extend(pair.args);
                }
                _ => arguments.push(argument),
            }
        }
        let mut parts = Vec::new();
        for (field, argument) in self.positional(index, arguments.len())?.into_iter().zip(arguments) {
            let node = match field {
                Field::Operand(at) => self.operand(argument, op.operands[at].arity, &op.operands[at].kinds)?,
                Field::Attr(at) => self.attribute(argument, Some(&op.attrs[at].ty))?,
                _ if argument.0 == Value::Unset => self.node(argument.1, Bound::Blocks(op.arity(field)))?,
                _ => {
                    return Err(
                        self.error(format!("the successor '{}' can only be bound to a name", op.name_of(field)))
                    );
                }
            };
            parts.push((field, node));
        }
        let single = |at: &usize| matches!(parts[*at].0, Field::Operand(_)) && op.arity(parts[*at].0) == Arity::One;
        if !swaps.iter().all(|(first, second)| single(first) && single(second)) {
            return Err(self.error("(either ...) takes two single operands"));
        }
        if let (true, &[first, second]) =
            (op.has("COMMUTATIVE") && swaps.is_empty(), &(0..parts.len()).filter(single).collect::<Vec<_>>()[..])
        {
            swaps.push((first, second));
        }
        Ok(OpMatch { op: index, variable, parts, swaps })
    }

    fn node(&mut self, name: Option<&'r str>, bound: Bound<'r>) -> Result<Node> {
        let name = name.filter(|&name| name != "_");
        let same_as = name.and_then(|name| self.find(name));
        let comparable = same_as.is_none_or(|earlier| match (&self.variables[earlier], &bound) {
            (Bound::Values(a, _), Bound::Values(b, _)) | (Bound::Blocks(a), Bound::Blocks(b)) => a == b,
            (Bound::Matched(_), Bound::Values(Arity::One, _)) => true,
            (a, b) => [a, b].iter().all(|each| matches!(each, Bound::Attr(_) | Bound::Constant)),
        });
        if !comparable {
            return Err(self.error(format!("'${}' names two different kinds of thing", name.unwrap_or(""))));
        }
        let variable = self.fresh(bound);
        self.specificity += i64::from(same_as.is_some());
        self.names.extend(name.filter(|_| same_as.is_none()).map(|name| (name, variable)));
        Ok(Node { variable, same_as, test: None, shape: Shape::Any })
    }

    pub fn operand(&mut self, (value, name): Argument<'r>, arity: Arity, kinds: &[&'r str]) -> Result<Node> {
        let is_constant = is_directive(&value, "constant");
        let own_name = if let (true, Value::Dag(dag)) = (is_constant, &value) { dag.name } else { None };
        let mut node = self.node(name.or(own_name), Bound::Values(arity, kinds.to_vec()))?;
        match value {
            Value::Unset => return Ok(node),
            Value::Def(constraint) if constraint.is_a("Pred") && !constraint.is_a("AttrConstraint") => {
                node.test = Some(self.model.pred(constraint, self.record)?);
                let own = constraint.texts("kinds").unwrap_or_default();
                if !can_meet(kinds, &own, false) {
                    return Err(self
                        .error(format!("it can never match: this operand is never {}", constraint.text("summary")?)));
                }
                if !own.is_empty() {
                    self.variables[node.variable] = Bound::Values(arity, own);
                }
            }
            Value::Dag(dag) if arity != Arity::One && is_directive(&value, "variadic") => {
                let items = dag.args.into_iter().map(|item| self.operand(item, Arity::One, kinds));
                node.shape = Shape::List(items.collect::<Result<_>>()?);
            }
            Value::Dag(_) | Value::Int(_) if arity != Arity::One => {
                return Err(self.error("a variadic or optional operand is matched with (variadic ...)"));
            }
            Value::Int(_) => node.shape = Shape::Constant(Box::new(self.attribute((value, None), None)?)),
            Value::Dag(mut dag) if is_constant => {
                let argument = dag
                    .args
                    .pop()
                    .filter(|_| dag.args.is_empty())
                    .ok_or_else(|| self.error("(constant ...) takes one attribute"))?;
                node.shape = Shape::Constant(Box::new(self.attribute(argument, None)?));
            }
            Value::Dag(dag) => {
                let inner = self.op_match(dag)?;
                let op = &self.model.ops[inner.op];
                if op.results.is_empty() || op.results.iter().all(|result| !can_meet(kinds, &result.kinds, false)) {
                    return Err(self
                        .error(format!("it can never match: '{}' gives no value that fits there", op.record.name())));
                }
                node.shape = Shape::Op(inner);
                return Ok(node);
            }
            Value::Def(other) => return Err(self.error(format!("'{}' cannot constrain an operand", label(other)))),
            _ => return Err(self.error("an operand is matched with a name, a type constraint, an op or a constant")),
        }
        self.specificity += 1;
        Ok(node)
    }

    /// `declared` is `None` for the attribute of a constant operand.
    fn attribute(&mut self, (value, name): Argument<'r>, declared: Option<&AttrType<'r>>) -> Result<Node> {
        let mut node = self.node(name, declared.map_or(Bound::Constant, |ty| Bound::Attr(ty.clone())))?;
        match (value, declared.filter(|ty| !ty.is_raw())) {
            (Value::Unset, _) => return Ok(node),
            (Value::Int(number), None) => node.shape = Shape::Int(number),
            (Value::Def(constraint), _) if constraint.is_a("Pred") && !constraint.is_a("TypeConstraint") => {
                node.test = Some(self.model.pred(constraint, self.record)?);
            }
            (value, Some(ty)) => node.shape = Shape::Equals(self.attr_literal(value, ty)?),
            _ => return Err(self.error("an attribute is matched with a name, an attribute constraint or a literal")),
        }
        self.specificity += 1;
        Ok(node)
    }

    pub fn attr_literal(&self, value: Value<'r>, ty: &AttrType<'r>) -> Result<Expr> {
        match value {
            Value::String(text) => self.model.literal(ty, text, self.record),
            Value::Int(number) => self.model.literal(ty, &number.to_string(), self.record),
            Value::Bit(bit) => self.model.literal(ty, &bit.to_string(), self.record),
            Value::List(_) if ty.input.starts_with("&[") => self.model.expr(value, self.record),
            Value::Def(case) if case.is_a("Case") && case.optional_def("enum") == ty.enumeration => {
                self.model.expr(value, self.record)
            }
            _ => Err(self.error(format!("expected {}", ty.summary))),
        }
    }
}
