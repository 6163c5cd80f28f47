//! The instructions that touch memory or other invocations, whether their own op holds them or an untyped one.

use super::{Call, Item, Planner, Result, nothing};
use crate::conversion::grid::MARK;
use crate::dialect::spirv::{grammar::Op as Core, *};
use crate::ensure;
use crate::ir::{Attr, Op, OpClass, Value};
use crate::meaning::Sort;
use crate::meaning::unfold::Instance;
use crate::run::checker::code::{Action, Atomic, Space, Update};
use crate::run::checker::fold::Fold;
use crate::run::checker::order::Ordering;
use crate::run::checker::subgroup::{Collective, Kind};

impl Planner<'_> {
    pub(super) fn instruction_op(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Item>> {
        let (body, operands) = (call.body, op.operands(call.body));
        if let Some(mark) = op.attr(MARK, body).and_then(Attr::as_uint) {
            let values = operands.iter().map(|&value| self.scalars(value, call)).collect::<Result<Vec<_>>>()?.concat();
            self.emit(Action::Print { mark, values });
            return Ok(Some(nothing()));
        } else if derived::untyped(op, body).is_some_and(|(opcode, _)| opcode.is_non_semantic()) {
            return Ok(Some(nothing()));
        } else if op.is::<GLModfOp>(body) || op.is::<GLFrexpOp>(body) {
            let def = if op.is::<GLModfOp>(body) { GLModfStructOp::def() } else { GLFrexpStructOp::def() };
            let (pointer, ty) = (self.pointer(operands[1], call)?, operands[0].ty(body));
            let (pair, operand) = (StructType::new(&[ty, pointer.laid.ty], &[]).ty(), self.scalars(operands[0], call)?);
            let both = self.unfold(&Instance::plain(def, pair), &[(ty, operand)])?;
            let (first, second) = both.split_at(both.len() / 2);
            return self.store(&pointer, second).map(|()| Some(first.into()));
        }
        let known = |value: Value| match call.item(value).ok()? {
            Item::Scalars(scalars) => self.known.get(scalars.first()?).map(|&bits| bits as u32),
            Item::Pointer(_) => None,
        };
        let Some(view) = view::CoreView::of(op, body, known)? else { return Ok(None) };
        let ordering = view.scopes.last().zip(view.semantics.first()).map(|(&scope, &it)| Ordering::new(scope, it));
        match (view.core, &view.operands[..], ordering) {
            (Core::Load, &[source], _) => {
                let pointer = self.pointer(source, call)?;
                return Ok(Some(self.load(&pointer)?.into()));
            }
            (Core::Store, &[target, value], _) => {
                let (pointer, scalars) = (self.pointer(target, call)?, self.scalars(value, call)?);
                self.store(&pointer, &scalars)?;
            }
            (Core::CopyMemory, &[target, source], _) => {
                let (target, source) = (self.pointer(target, call)?, self.pointer(source, call)?);
                let scalars = self.load(&source)?;
                self.store(&target, &scalars)?;
            }
            (Core::MemoryBarrier, _, Some(ordering)) => self.emit(Action::Fence(ordering)),
            (Core::ControlBarrier, _, Some(ordering)) => {
                self.split_block();
                self.emit(Action::Barrier { of_workgroup: view.scopes[0] != Scope::Subgroup, ordering });
            }
            (Core::AssumeTrueKHR, &[condition], _) => {
                let condition = self.scalar(condition, call)?;
                self.emit(Action::Assume(condition));
            }
            (Core::Nop | Core::LifetimeStart | Core::LifetimeStop, ..) => {}
            (_, [_, ..], Some(ordering)) => return self.atomic(op, &view, ordering, call),
            _ => return self.collective(op, &view, call),
        }
        Ok(Some(nothing()))
    }

    fn atomic(&mut self, op: Op, view: &view::CoreView, ordering: Ordering, call: &Call<'_>) -> Result<Option<Item>> {
        let values = view.operands[1..].iter().map(|&value| self.scalar(value, call)).collect::<Result<Vec<_>>>()?;
        let update = match (view.core, &values[..], Fold::of(view.core)) {
            (Core::AtomicLoad, ..) => Update::Load,
            (Core::AtomicStore, ..) => Update::Store,
            (Core::AtomicExchange, ..) => Update::Exchange,
            (Core::AtomicCompareExchange | Core::AtomicCompareExchangeWeak, &[_, expected], _) => {
                Update::CompareExchange(expected)
            }
            (.., Some(fold)) => Update::Fold(fold),
            _ => return Ok(None),
        };
        let pointer = self.pointer(view.operands[0], call)?;
        let (Space::Shared | Space::Outside, &[sort]) = (pointer.space, &self.sorts(pointer.laid.ty)?[..]) else {
            return Err("needs a pointer to a number in a buffer or in workgroup memory".into());
        };
        let fits = sort.width() >= 8 && if let Update::Fold(fold) = update { fold.takes(sort) } else { true };
        ensure!(fits, "cannot work on a {}", pointer.laid.ty);
        self.use_memory(&pointer, (sort.width() / 8) as u8, !matches!(update, Update::Load));
        let value = values.first().copied().unwrap_or_else(|| self.number(1));
        let old = op.results(call.body).next().map(|old| (self.register(), old.is_used(call.body)));
        let result = old.filter(|&(_, is_used)| is_used).map(|(register, _)| register);
        self.code.observes_atomics |= result.is_some();
        self.emit(Action::Atomic(Box::new(Atomic { pointer, sort, update, value, result, ordering })));
        Ok(Some(old.map_or_else(nothing, |(register, _)| [register].into())))
    }

    fn collective(&mut self, op: Op, view: &view::CoreView, call: &Call<'_>) -> Result<Option<Item>> {
        let Some((kind, fixed)) = Kind::of(view.core) else { return Ok(None) };
        ensure!(view.scopes.iter().all(|&it| it == Scope::Subgroup), "can have only the scope Subgroup on this device");
        let (mut values, mut sort) = (Vec::new(), Sort::BOOL);
        if let Some(&first) = view.operands.first() {
            values.extend(&*self.scalars(first, call)?);
            sort = *self.sorts(first.ty(call.body))?.first().ok_or("needs numbers")?;
        }
        let rest = view.operands.iter().skip(1).map(|&value| self.scalar(value, call)).collect::<Result<Vec<_>>>()?;
        let stated = match kind {
            Kind::Reduce(_) => rest.first().filter(|_| view.operation == GroupOperation::ClusteredReduce),
            _ => rest.get(1),
        };
        let cluster = stated.map_or(Some(fixed.unwrap_or(self.code.subgroup).into()), |it| self.known.get(it).copied());
        let cluster =
            cluster.filter(|it| it.is_power_of_two()).ok_or("needs a cluster size that is a constant power of two")?;
        let results = self.registers(call.result_type(op)?)?.to_vec();
        let fits = match kind {
            Kind::Reduce(fold) => fold.takes(sort) && values.len() == results.len() && view.operation.0 <= 3,
            Kind::Exchange(_) => values.len() == results.len(),
            Kind::Elect | Kind::AllEqual => results.len() == 1,
            Kind::Ballot => values.len() == 1 && sort == Sort::BOOL,
            Kind::Inspect(_) => values.len() == 4 && results.len() == 1,
        };
        ensure!(fits, "cannot run on the checking device with these operands");
        let (cluster, item) = (cluster.min(self.code.subgroup.into()) as u32, results.clone().into());
        let (second, operation) = (rest.first().copied().unwrap_or_else(|| self.number(0)), view.operation);
        self.emit(Action::Collective(Box::new(Collective { kind, operation, values, sort, second, cluster, results })));
        Ok(Some(item))
    }
}
