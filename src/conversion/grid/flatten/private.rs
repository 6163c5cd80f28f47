//! An invocation's own variables. Each scalar starts as a variable of its own. Only if some index turns out not to be
//! constant do they move to memory: to a table if they only ever hold constants, and else to a place for each lane.

use rustc_hash::FxHashMap;

use super::memory::size_of;
use super::pointer::{Pointer, Root};
use super::{Flattener, Item, Result, Scalars};
use crate::conversion::grid::invocation::{Input, Memory};
use crate::conversion::grid::ops::{GetOp, SetOp};
use crate::dialect::llvm;
use crate::dialect::spirv::layout::Laid;
use crate::ensure;
use crate::ir::{Attr, Op, OpClass, Point, Type, Value, Verdict};

/// The most bytes in one variable that lies in memory.
const LARGEST: i64 = 1 << 24;

#[derive(Default)]
pub(super) struct Private {
    bytes: i64,
    /// The variable of the scalar at each offset.
    cells: FxHashMap<(i64, Type), u32>,
    accesses: Vec<Access>,
}

/// A `grid.get` or `grid.set`, and where it would be in memory.
struct Access {
    op: Op,
    ty: Type,
    offset: i64,
    terms: Vec<(Value, i64)>,
}

impl Access {
    fn is_fixed(&self, bytes: i64) -> bool {
        self.terms.is_empty() && (0..bytes).contains(&self.offset)
    }
}

impl Flattener<'_> {
    /// A pointer to a new variable.
    pub(super) fn private(&mut self, laid: Laid, value: Option<Scalars>) -> Result<Item> {
        self.privates.push(Private { bytes: laid.size(), ..Private::default() });
        let pointer = Pointer::to(Root::Private(self.privates.len() - 1), laid);
        value.map_or(Ok(()), |value| self.store_to(&pointer, &value, false))?;
        Ok(pointer.into())
    }

    fn cell(&mut self, index: usize, offset: i64, ty: Type) -> u32 {
        let variable = *self.privates[index].cells.entry((offset, ty)).or_insert(self.variables);
        self.variables = self.variables.max(variable + 1);
        variable
    }

    pub(super) fn read_private(&mut self, index: usize, offset: i64, terms: &[(Value, i64)], ty: Type) -> Value {
        let get = GetOp::build(ty, self.cell(index, offset, ty), &mut self.out);
        self.privates[index].accesses.push(Access { op: get.op(), ty, offset, terms: terms.to_vec() });
        get.res(&self.out)
    }

    pub(super) fn write_private(&mut self, index: usize, offset: i64, terms: &[(Value, i64)], value: Value) {
        let ty = value.ty(&self.out);
        let op = SetOp::build(self.cell(index, offset, ty), value, &mut self.out).op();
        self.privates[index].accesses.push(Access { op, ty, offset, terms: terms.to_vec() });
    }

    pub(super) fn place_privates(&mut self) -> Verdict {
        // An index may be what another variable's access gave, so those are replaced only at the end.
        let mut replaced = Vec::new();
        for private in std::mem::take(&mut self.privates) {
            let Some(first) = private.accesses.iter().find(|access| !access.is_fixed(private.bytes)) else { continue };
            let refusal = |message: String| crate::ir::Diagnostic::new(first.op.location(&self.out), message);
            let holds_pointers = private.accesses.iter().any(|access| access.ty == llvm::pointer());
            self.check(private.bytes, holds_pointers).map_err(refusal)?;
            self.move_to_memory(&private, &mut replaced);
        }
        for (op, value) in replaced {
            op.results(&self.out).zip(value).for_each(|(old, new)| self.out.replace_uses(old, new));
            self.out.erase(op);
        }
        Ok(())
    }

    fn check(&self, bytes: i64, holds_pointers: bool) -> std::result::Result<(), String> {
        ensure!(!holds_pointers, "a variable that holds logical pointers cannot be indexed at run time on the CPU");
        ensure!(bytes <= LARGEST, "a variable of {bytes} bytes is too large for each invocation to have on the CPU");
        Ok(())
    }

    /// The variable's bytes, if each scalar is only ever set to one constant. Before that it may hold anything.
    fn table(&self, private: &Private) -> Option<Attr> {
        let (mut bytes, mut values) = (vec![0; private.bytes as usize], FxHashMap::default());
        for access in &private.accesses {
            let Some(set) = SetOp::cast(access.op, &self.out) else { continue };
            let bits =
                set.value(&self.out).constant(&self.out)?.splat_bits().filter(|_| access.is_fixed(private.bytes))?;
            (*values.entry(access.offset).or_insert(bits) == bits).then_some(())?;
            let place = bytes.get_mut(access.offset as usize..(access.offset + size_of(access.ty)) as usize)?;
            place.iter_mut().zip(bits.to_le_bytes()).for_each(|(place, byte)| *place = byte.into());
        }
        (!bytes.is_empty()).then(|| Attr::from_bits(Type::vector(bytes.len(), Type::I8), &bytes))
    }

    fn move_to_memory(&mut self, private: &Private, replaced: &mut Vec<(Op, Option<Value>)>) {
        let table = self.table(private);
        let copies = if table.is_some() { 1 } else { i64::from(self.batching.lanes) };
        let base = self.new_memory(table.map_or(Memory::Private { bytes: private.bytes * copies }, Memory::Table));
        let region = self.own_region(base, private.bytes * copies, true);
        for &Access { op, ty, offset, ref terms } in &private.accesses {
            let mut terms: Vec<_> =
                terms.iter().map(|&(index, stride)| (index, stride.saturating_mul(copies))).collect();
            terms.extend((copies > 1).then(|| (self.input(Input::Lane), size_of(ty))));
            self.out.point = Point::Before(op);
            let set = SetOp::cast(op, &self.out).map(|set| set.value(&self.out));
            if let Some(value) = set.filter(|_| table.is_none()) {
                self.write(region, offset.saturating_mul(copies), &terms, &[value]);
            }
            replaced
                .push((op, set.is_none().then(|| self.read(region, offset.saturating_mul(copies), &terms, &[ty])[0])));
        }
    }
}
