//! Where values enter and leave a running program: as arrays, and as text.

use super::memory::{Owner, read_scalar, write_scalar};
use super::view::{Element, Sizes, View};
use super::{Array, Cell, Machine};
use crate::ensure;
use crate::ir::strides::Strides;
use crate::ir::{Body, DYNAMIC, Diagnostic, Location, Op, Type, TypeKind, Value};
use crate::meaning::Sort;
use crate::meaning::datum::{MOST_LANES, Shapes};

/// Each byte at which poison starts, with its origin.
type Poisons = Vec<(usize, u32)>;

/// The type of the scalars of a number, a vector, a tensor or a memref, with their sort.
fn scalars_of(ty: Type) -> Result<(Type, Sort), Diagnostic> {
    let scalar = ty.element().element();
    let sort = Shapes::of(&crate::builtin::DIALECT).sort_of_type(scalar).ok().filter(|_| scalar.is_scalar());
    let fits = ty.is_memref() && !ty.element().is_memref()
        || ty.is_scalar()
        || ty.element_count().is_some_and(|n| n <= MOST_LANES);
    Ok((scalar, sort.filter(|_| fits).ok_or_else(|| format!("has the type '{ty}', which no array holds"))?))
}

/// The dimensions of the elements of a memref of vectors.
fn inner_shape(ty: Type) -> &'static [i64] {
    ty.element().shape().filter(|_| ty.is_memref()).unwrap_or(&[])
}

/// A scalar as text.
pub(crate) fn spelled(bits: u64, ty: Type) -> String {
    match (ty.float_kind().and_then(|kind| kind.decode(bits)), ty.storage_width()) {
        (Some(value), _) if value.is_nan() => "nan".to_owned(),
        (Some(value), Some(64)) if value != 0.0 && !(1e-5..1e16).contains(&value.abs()) => format!("{value:e}"),
        (Some(value), Some(64)) => value.to_string(),
        (Some(value), _) if value != 0.0 && !(1e-5..1e16).contains(&value.abs()) => format!("{:e}", value as f32),
        (Some(value), _) => (value as f32).to_string(),
        (None, Some(width @ 2..=64)) if !ty.is_unsigned() && !ty.is_float() => {
            Sort::Int(width as u8).signed(bits).to_string()
        }
        _ => bits.to_string(),
    }
}

/// Scalars in this shape, each dimension in brackets.
pub(crate) fn nested(shape: &[usize], scalars: &mut dyn Iterator<Item = String>, [open, close]: [&str; 2]) -> String {
    let Some((&count, rest)) = shape.split_first() else { return scalars.next().unwrap_or_default() };
    let parts: Vec<_> = (0..count).map(|_| nested(rest, scalars, [open, close])).collect();
    format!("{open}{}{close}", parts.join(", "))
}

impl std::fmt::Display for Array {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let size = Array::element_size(self.element()).expect("an array holds numbers");
        let mut scalars = self.bytes().chunks_exact(size).map(|bytes| spelled(read_scalar(bytes), self.element()));
        f.write_str(&nested(self.shape(), &mut scalars, ["[", "]"]))
    }
}

impl Machine<'_> {
    /// The content of a number, a vector, a tensor or a memref. Poison in it is an error.
    pub fn get(&mut self, value: Value, body: &Body) -> Result<Array, Diagnostic> {
        let cells = self.gather(&[value]);
        self.array(&cells, value.ty(body), "uses")
    }

    /// Gives a value this content. A memref gets an allocation of its own.
    pub fn set(&mut self, value: Value, array: &Array, body: &Body) -> Result<(), Diagnostic> {
        let location = value.defining_op(body).map_or(Location::UNKNOWN, |op| op.location(body));
        let cells =
            self.admit(array, value.ty(body), location).map_err(|error| format!("sets a value that {error}"))?;
        self.scatter([value], &cells);
        Ok(())
    }

    /// A value as text, for a message.
    pub(super) fn show(&self, value: Value, body: &Body) -> String {
        const SHOWN: usize = 16;
        let (ty, cells) = (value.ty(body), self.cells(value));
        let scalars: Vec<_> = cells.iter().take(SHOWN).map(|cell| spelled(cell.bits, ty.element())).collect();
        let rest = if cells.len() > SHOWN { ", ..." } else { "" };
        if ty.is_scalar() { scalars.concat() } else { format!("[{}{rest}]", scalars.join(", ")) }
    }

    /// The bytes of the elements of a view in row-major order, with the poison at each byte of them that starts some.
    pub(crate) fn read_all(&mut self, view: &View, element: Element) -> Result<(Vec<u8>, Poisons), Diagnostic> {
        let size = view.count().and_then(|count| count.checked_mul(element.size()));
        let (mut bytes, mut poison) = (Vec::new(), Vec::new());
        self.memory.check_room(size)?;
        let allocation = self.open(view.allocation, false)?;
        view.check_within(element, allocation.size)?;
        size.and_then(|size| bytes.try_reserve_exact(size).ok()).ok_or("cannot copy so much: out of memory")?;
        view.for_each_run(element, &mut |at, length| {
            poison.extend(
                allocation.poison.range(at..at + length).map(|(byte, &origin)| (bytes.len() + byte - at, origin)),
            );
            bytes.extend_from_slice(&allocation.bytes[at..at + length]);
        });
        Ok((bytes, poison))
    }

    /// The reverse of [`Machine::read_all`].
    pub(crate) fn write_all(
        &mut self,
        view: &View,
        element: Element,
        bytes: &[u8],
        mut poison: &[(usize, u32)],
    ) -> Result<(), Diagnostic> {
        let (allocation, mut done) = (self.open(view.allocation, true)?, 0);
        view.check_within(element, allocation.size)?;
        view.for_each_run(element, &mut |at, length| {
            allocation.bytes[at..at + length].copy_from_slice(&bytes[done..done + length]);
            while let Some((&byte, _)) = allocation.poison.range(at..at + length).next() {
                allocation.poison.remove(&byte);
            }
            while let Some((&(byte, origin), rest)) = poison.split_first().filter(|first| first.0.0 < done + length) {
                allocation.poison.insert(at + byte - done, origin);
                poison = rest;
            }
            done += length;
        });
        Ok(())
    }

    fn array(&mut self, cells: &[Cell], ty: Type, usage: &str) -> Result<Array, Diagnostic> {
        let (scalar, sort) = scalars_of(ty)?;
        self.check_defined(cells, usage)?;
        let size = Element { sort, scalars: 1 }.size();
        let (shape, mut bytes) = if ty.is_memref() {
            let view = View::read(cells);
            let (bytes, poison) = self.read_all(&view, Element::of(ty)?)?;
            self.check_defined(&[Cell { bits: 0, poison: poison.first().map_or(0, |first| first.1) }], usage)?;
            ([&view.sizes, inner_shape(ty)].concat(), bytes)
        } else {
            let mut bytes = vec![0; cells.len() * size];
            bytes.chunks_exact_mut(size).zip(cells).for_each(|(bytes, cell)| write_scalar(cell.bits, bytes));
            (ty.shape().unwrap_or(&[]).to_vec(), bytes)
        };
        if !scalar.is_float() && !scalar.is_unsigned() && sort != Sort::BOOL && sort.width() as usize != size * 8 {
            let extend = |bytes: &mut [u8]| write_scalar(sort.signed(read_scalar(bytes)) as u64, bytes);
            bytes.chunks_exact_mut(size).for_each(extend);
        }
        Ok(Array::of_bytes(scalar, shape.into_iter().map(|size| size as usize).collect(), bytes))
    }

    /// The cells of a value of the type `ty` with this content. An error follows what names the value.
    fn admit(&mut self, array: &Array, ty: Type, location: Location) -> Result<Vec<Cell>, Diagnostic> {
        let (scalar, sort) = scalars_of(ty)?;
        let given: Sizes = array.shape().iter().map(|&size| size as i64).collect();
        let (sizes, inner) = given.split_at(given.len().saturating_sub(inner_shape(ty).len()));
        let wanted = ty.shape().unwrap_or(if ty.is_memref() { sizes } else { &[] });
        let fits = wanted.len() == sizes.len() && wanted.iter().zip(sizes).all(|(a, b)| *a == DYNAMIC || a == b);
        ensure!(array.element() == scalar, "is a '{ty}', but the array holds '{}'", array.element());
        ensure!(fits && inner == inner_shape(ty), "is a '{ty}', but the array has the shape {given:?}");
        let scalars = || array.bytes().chunks_exact(Element { sort, scalars: 1 }.size()).map(read_scalar);
        let whole = Element { sort, scalars: 1 }.size() as u8 * 8;
        let holds = |bits: &u64| {
            *bits <= sort.mask() || sort != Sort::BOOL && Sort::Int(whole).signed(*bits) == sort.signed(*bits)
        };
        if let Some(bits) = (u32::from(whole) != sort.width()).then(|| scalars().find(|bits| !holds(bits))).flatten() {
            return Err(format!("is a '{ty}', which cannot hold {}", Sort::Int(whole).signed(bits)).into());
        } else if !ty.is_memref() {
            return Ok(scalars().map(|bits| Cell::of(bits & sort.mask())).collect());
        }
        let view = self.allocate_view(ty, sizes, Owner::Heap, location)?;
        self.write_all(&view, Element::of(ty)?, array.bytes(), &[])?;
        let mut cells = vec![Cell::default(); View::cells(ty)];
        view.write(&mut cells).map(|()| cells)
    }

    /// A fresh allocation for a memref of this type and these sizes. What its layout leaves open is as in row-major
    /// order, with no offset.
    pub(crate) fn allocate_view(
        &mut self,
        ty: Type,
        sizes: &[i64],
        owner: Owner,
        at: Location,
    ) -> Result<View, Diagnostic> {
        ensure!(sizes.iter().all(|&size| size >= 0), "has a negative size: {sizes:?}");
        let (mut offset, mut strides) = (0, View::dense_strides(sizes));
        if let TypeKind::MemRef { layout: Some(_), .. } = *ty.kind() {
            let Strides { strides: stated, offset: start } =
                Strides::of(ty).ok_or_else(|| format!("has the type '{ty}', whose layout has no strides"))?;
            let mut step = 1;
            for ((stride, &own), &size) in strides.iter_mut().zip(&stated).zip(sizes).rev() {
                *stride = if own == DYNAMIC { step } else { own };
                step = step.max(stride.saturating_abs().saturating_mul(size));
            }
            offset = if start == DYNAMIC { 0 } else { start };
        }
        let (element, allocation) = (Element::of(ty)?, super::memory::Id(0));
        let view = View { allocation, base: 0, offset, sizes: sizes.into(), strides };
        let count = view.span().map_or(Some(0), |(_, most)| usize::try_from(most.max(0)).ok()?.checked_add(1));
        let allocation = self.allocate(count.and_then(|count| count.checked_mul(element.size())), owner, at)?;
        Ok(View { allocation, ..view })
    }

    pub(super) fn call_from_outside(
        &mut self,
        function: Op,
        arguments: &mut [Array],
    ) -> Result<Vec<Array>, Diagnostic> {
        let (table, location) = (self.table, function.location(self.table));
        let at_function = |error: Diagnostic| error.or_at(function, table);
        let body = function.nested(table).filter(|body| body.entry().is_some());
        let body = body.ok_or_else(|| function.error("is only declared, and has no body to run", table))?;
        let types = body.types_of(body.entry().map_or(&[], |entry| entry.arguments(body)));
        if types.len() != arguments.len() {
            let (wanted, given) = (types.len(), arguments.len());
            return Err(function.error(format!("takes {wanted} argument(s), but {given} were given"), table));
        }
        let admit = |(index, (array, &ty)): (usize, (&Array, &Type))| {
            self.admit(array, ty, location).map_err(|error| function.error(format!("argument #{index} {error}"), table))
        };
        let given = arguments.iter().zip(&types).enumerate().map(admit).collect::<Result<Vec<_>, _>>()?;
        let (last, cells) = self.call(function, &given.concat()).map_err(at_function)?;
        let (mut rest, mut results) = (&cells[..], Vec::new());
        for ty in body.types_of(last.operands(body)) {
            scalars_of(ty).map_err(|error| last.error(format!("gives a result that {error}"), body))?;
            let count = if ty.is_memref() { View::cells(ty) } else { ty.element_count().unwrap_or(1) };
            let own = rest.split_off(..count).expect("each operand gave its cells");
            results.push(self.array(own, ty, "returns").map_err(|error| error.or_at(last, body))?);
        }
        for ((array, cells), &ty) in arguments.iter_mut().zip(&given).zip(&types) {
            if ty.is_memref() && self.memory.get(View::read(cells).allocation).is_ok() {
                *array = self.array(cells, ty, "leaves in an argument").map_err(|error| error.or_at(last, body))?;
            }
        }
        Ok(results)
    }
}
