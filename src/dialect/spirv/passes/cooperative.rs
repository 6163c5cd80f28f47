//! Replaces cooperative matrices with arrays and subgroup shuffles, for a device that has no such matrices.
//!
//! The elements are dealt out row by row: of `lanes` invocations, number `e % lanes` holds element `e`, at the position
//! `e / lanes` of its array.

use rustc_hash::FxHashMap;

use super::specialize::replace_types;
use super::*;
use crate::dialect::spirv::grammar::Op as Core;
use crate::dialect::spirv::layout::Laid;
use crate::ensure;
use crate::ir::{Attr, Diagnostic, Enum, Name, Op, OpDef, OpState, Point, Type};

type Result<T> = std::result::Result<T, Diagnostic>;

const LANE: &str = "__cooperative_lane__";

#[derive(Clone, Copy)]
struct Matrix {
    rows: u32,
    columns: u32,
    element: Type,
    scope: Scope,
}

impl Matrix {
    /// The type is opaque if its sizes were specialization constants.
    fn of(ty: Type) -> Option<Matrix> {
        if let Some(ty) = CooperativeMatrixType::cast(ty) {
            let (rows, columns) = (ty.shape()[0] as u32, ty.shape()[1] as u32);
            return Some(Matrix { rows, columns, element: ty.element(), scope: ty.scope() });
        }
        let opaque = OpaqueType::cast(ty).filter(|ty| ty.opcode() == Core::TypeCooperativeMatrixKHR as u32)?;
        let &[element, scope, rows, columns, _] = opaque.literals()? else { return None };
        let [scope, rows, columns] =
            [scope, rows, columns].map(|it| it.as_uint().and_then(|it| u32::try_from(it).ok()));
        Some(Matrix { rows: rows?, columns: columns?, element: element.as_type()?, scope: Scope(scope?) })
    }

    /// How many elements each invocation holds.
    fn length(self, lanes: u32) -> u32 {
        (self.rows.saturating_mul(self.columns) / lanes).max(1)
    }
}

fn holds_matrix(ty: Type) -> bool {
    let parts = || match StructType::cast(ty) {
        Some(record) => record.members().to_vec(),
        None => ArrayType::cast(ty).map(ArrayType::element).into_iter().collect(),
    };
    Matrix::of(ty).is_some() || parts().into_iter().any(holds_matrix)
}

/// The constant `value` of the type `ty`, with each matrix as its array.
fn spread(value: Attr, ty: Type, lanes: u32) -> Attr {
    match (Matrix::of(ty), value.as_array()) {
        (Some(matrix), parts) => {
            let element = parts.and_then(|parts| parts.first().copied());
            let element = element.or_else(|| Some(Attr::from_bits(matrix.element, &[value.splat_bits()?])));
            element.map_or(value, |element| Attr::array(&vec![element; matrix.length(lanes) as usize]))
        }
        (None, Some(parts)) => {
            let part = |(index, &part)| part_type(ty, index).map_or(part, |ty| spread(part, ty, lanes));
            Attr::array(&parts.iter().enumerate().map(part).collect::<Vec<_>>())
        }
        _ => value,
    }
}

/// An op on matrices, with the types that it had.
struct Use {
    op: Op,
    operands: Vec<Option<Matrix>>,
    result: Option<Matrix>,
    /// The one that it names in an attribute, or points to.
    named: Option<Matrix>,
}

impl Use {
    fn of(op: Op, body: &Body) -> Option<Use> {
        let literals = derived::untyped(op, body).map_or(&[][..], |(_, literals)| literals);
        let attrs = op.attrs(body).map(|(_, attr)| attr).chain(literals.iter().copied());
        let pointed = op.operands(body).iter().filter_map(|value| pointee(value.ty(body)));
        let inner = |ty| std::iter::successors(Some(ty), |&ty| Some(ArrayType::cast(ty)?.element())).last();
        let named = attrs.filter_map(Attr::as_type).chain(pointed.filter_map(inner)).find_map(Matrix::of);
        let operands: Vec<_> = op.operands(body).iter().map(|value| Matrix::of(value.ty(body))).collect();
        let result = op.results(body).next().and_then(|value| Matrix::of(value.ty(body)));
        let is_untyped = op.is::<InstructionOp>(body);
        let holds = |value: &Value| holds_matrix(pointee(value.ty(body)).unwrap_or(value.ty(body)));
        let any = named.or(result).is_some() || operands.iter().any(Option::is_some);
        (any || is_untyped && op.operands(body).iter().any(holds)).then_some(Use { op, operands, result, named })
    }
}

/// `anchor` is a specialized `spirv.module`, whose workgroups have these numbers of invocations.
pub fn expand(anchor: &mut Anchor<'_>, subgroup: u32, invocations: &[u64]) -> Verdict {
    let lanes = invocations.iter().fold(subgroup.into(), |lanes: u64, &all| lanes.min(all)).max(1) as u32;
    let (table, mut uses) = (&mut *anchor.body, Vec::new());
    for function in table.isolated_ops() {
        let Some(body) = function.nested_mut(table) else { continue };
        for op in body.walk() {
            let found = Use::of(op, body);
            for matrix in found.iter().flat_map(|it| it.operands.iter().chain([&it.result, &it.named])).flatten() {
                check(*matrix, lanes, invocations).map_err(|error| error.or_at(op, body))?;
            }
            uses.extend(found.map(|found| (function, found)));
            let constant = ConstantOp::cast(op, body).map(|it| (it.value(body), it.constant(body).ty(body)));
            if let Some((value, ty)) = constant.filter(|&(_, ty)| holds_matrix(ty)) {
                body.set_attr(op, "value", spread(value, ty, lanes));
            }
        }
    }
    if uses.is_empty() {
        return Ok(());
    }
    replace_types(table, &|ty| Matrix::of(ty).map(|it| ArrayType::get(it.element, it.length(lanes), 0).ty()))?;
    let first = table.top_ops().next().expect("it has a function");
    let b = &mut Builder::before(first, table);
    let lane = GlobalVariableOp::build(PointerType::to(Type::I32, StorageClass::Input).ty(), Name::new(LANE), b);
    b.set_attr(lane.op(), "built_in", Attr::string("SubgroupLocalInvocationId"));
    for (function, found) in uses {
        let (op, body) = (found.op, function.nested_mut(table).expect("it has the op"));
        let (location, numbers) = (op.location(body), FxHashMap::default());
        let mut expander = Expander { b: Builder::new(body, Point::Before(op), location), lanes, numbers };
        if let Some(results) = expander.op(&found).map_err(|error| error.or_at(op, body))? {
            op.results(body).zip(results).for_each(|(old, new)| body.replace_uses(old, new));
            body.erase(op);
        }
    }
    Ok(())
}

fn check(Matrix { rows, columns, scope, .. }: Matrix, lanes: u32, invocations: &[u64]) -> Verdict {
    ensure!(scope == Scope::Subgroup, "has a cooperative matrix of the scope {scope}, but only Subgroup can be run");
    let count = u64::from(rows) * u64::from(columns);
    ensure!((1..=1 << 14).contains(&count), "has a cooperative matrix of {count} elements, but 1 to 16384 can be run");
    let is_full = lanes.is_power_of_two() && invocations.iter().all(|all| all % u64::from(lanes) == 0);
    ensure!(is_full, "has a cooperative matrix, but the workgroup does not fill its subgroups; choose another size");
    let fits = count % u64::from(lanes) == 0;
    ensure!(fits, "has a {rows}x{columns} matrix, which {lanes} invocations cannot share; choose a smaller subgroup");
    Ok(())
}

struct Expander<'a> {
    b: Builder<'a>,
    lanes: u32,
    numbers: FxHashMap<u32, Value>,
}

/// A number that each lane computes, and what it is in each.
#[derive(Clone)]
struct PerLane {
    value: Value,
    each: Vec<u32>,
}

impl Expander<'_> {
    fn number(&mut self, number: u32) -> Value {
        let b = &mut self.b;
        *self
            .numbers
            .entry(number)
            .or_insert_with(|| ConstantOp::build(Type::I32, Attr::i32(number as i32), b).constant(b))
    }

    fn with<T: OpClass>(&mut self, lhs: &PerLane, rhs: u32, f: fn(u32, u32) -> u32) -> PerLane {
        let each: Vec<_> = lhs.each.iter().map(|&own| f(own, rhs)).collect();
        let value = if each.iter().all(|&own| own == each[0]) {
            self.number(each[0])
        } else if each == lhs.each {
            lhs.value
        } else {
            let rhs = self.number(rhs);
            self.b.emit::<T>(Type::I32, &[lhs.value, rhs])
        };
        PerLane { value, each }
    }

    /// The row and the column of each element that a lane holds.
    fn places(&mut self, matrix: Matrix) -> Vec<[PerLane; 2]> {
        let b = &mut self.b;
        let variable =
            AddressOfOp::build(PointerType::to(Type::I32, StorageClass::Input).ty(), Name::new(LANE), b).pointer(b);
        let lane = PerLane { value: LoadOp::build(variable, b).value(b), each: (0..self.lanes).collect() };
        let (length, lanes) = (matrix.length(self.lanes), self.lanes);
        let place = |position| {
            let element = self.with::<IAddOp>(&lane, position * lanes, |a, b| a + b);
            [
                self.with::<UDivOp>(&element, matrix.columns, |a, b| a / b),
                self.with::<UModOp>(&element, matrix.columns, |a, b| a % b),
            ]
        };
        (0..length).map(place).collect()
    }

    fn elements(&mut self, array: Value, matrix: Matrix) -> Vec<Value> {
        let (positions, b) = (0..matrix.length(self.lanes), &mut self.b);
        positions.map(|at| CompositeExtractOp::build(matrix.element, array, &[at.into()], b).component(b)).collect()
    }

    fn emit(&mut self, def: &'static OpDef, ty: Type, operands: &[Value]) -> Value {
        self.b.insert(OpState::new(def).operands(operands).results(&[ty])).result(0, &self.b)
    }

    /// The values that take the place of the op's results, unless it can stay.
    fn op(&mut self, found: &Use) -> Result<Option<Vec<Value>>> {
        use Core::*;
        let (op, untyped) = (found.op, derived::untyped(found.op, &self.b));
        let (operands, ty) = (op.operands(&self.b).to_vec(), op.result_types(&self.b).first().copied());
        let opcode = untyped.map(|(opcode, _)| opcode).or(Opcode::of(op.def(&self.b)));
        let core = opcode.filter(|it| it.set.is_empty()).and_then(|it| Core::from_u32(it.number));
        let Some((core, def)) = core.zip(opcode.and_then(derived::recorded)) else { return Ok(None) };
        let mut words = view::words(untyped.map_or(&[], |(_, literals)| literals));
        let elements = match (core, &found.operands[..], found.result, ty) {
            (CooperativeMatrixLengthKHR, .., Some(ty)) => {
                let length = found.named.ok_or("names no matrix")?.length(self.lanes);
                let length = ConstantOp::build(ty, Attr::from_bits(ty, &[length.into()]), &mut self.b);
                return Ok(Some(vec![length.constant(&self.b)]));
            }
            (CooperativeMatrixLoadKHR, [_, ..], Some(matrix), _) => {
                let pointers = self.pointers(op, matrix, operands[0], &operands[1..])?;
                pointers.into_iter().map(|pointer| LoadOp::build(pointer, &mut self.b).value(&self.b)).collect()
            }
            (CooperativeMatrixStoreKHR, &[_, Some(matrix), ..], ..) => {
                let pointers = self.pointers(op, matrix, operands[0], &operands[2..])?;
                for (pointer, element) in pointers.into_iter().zip(self.elements(operands[1], matrix)) {
                    StoreOp::build(pointer, element, &mut self.b);
                }
                return Ok(Some(Vec::new()));
            }
            (CooperativeMatrixMulAddKHR, &[Some(a), Some(b), Some(c)], Some(result), _) => {
                let stated = op.attr("matrix_operands", &self.b).and_then(CooperativeMatrixOperandsKHR::from_attr);
                let flags = stated.map(Enum::value).or(words.next().map(|word| word as u32)).unwrap_or(0);
                self.product([a, b, c, result], &operands, flags)?
            }
            (CompositeConstruct, [None], Some(matrix), _) => vec![operands[0]; matrix.length(self.lanes) as usize],
            (Load | Store | Variable | AccessChain | InBoundsAccessChain | CompositeExtract | CompositeInsert, ..)
            | (CopyObject | CopyMemory | Select | Undef | FunctionCall | CompositeConstruct, ..)
            | (Branch | BranchConditional | Switch | ReturnValue, ..) => {
                // Only the matrix's type can have kept it from having its own op.
                if untyped.is_none() {
                    return Ok(None);
                }
                let mut state = OpState::new(def);
                state.operands(&operands).results(ty.as_slice());
                if matches!(core, CompositeExtract | CompositeInsert) {
                    state.attr("indices", Attr::array(&words.map(|word| Attr::i32(word as i32)).collect::<Vec<_>>()));
                }
                return Ok(Some(self.b.insert(&mut state).results(&self.b).collect()));
            }
            (_, [Some(_), ..], Some(matrix), _) => {
                let def = match core {
                    MatrixTimesScalar if matrix.element.is_float() => FMulOp::def(),
                    MatrixTimesScalar => IMulOp::def(),
                    _ => def,
                };
                let length = matrix.length(self.lanes) as usize;
                let all = operands.iter().zip(&found.operands).map(|(&value, own)| match *own {
                    Some(own) => self.elements(value, own),
                    None => vec![value; length],
                });
                let all: Vec<_> = all.collect();
                ensure!(all.iter().all(|own| own.len() == length), "has matrices of different sizes");
                let each =
                    |at| self.emit(def, matrix.element, &all.iter().map(|own: &Vec<_>| own[at]).collect::<Vec<_>>());
                (0..length).map(each).collect()
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![self.b.emit::<CompositeConstructOp>(ty.expect("it gives a matrix"), &elements)]))
    }

    /// Where the elements of this lane lie. The stride counts what `start` points to, which may be of any type.
    fn pointers(&mut self, op: Op, matrix: Matrix, start: Value, rest: &[Value]) -> Result<Vec<Value>> {
        let stated = op.attr("matrix_layout", &self.b).and_then(CooperativeMatrixLayoutKHR::from_attr);
        let (layout, stride) = match (stated, rest) {
            (Some(layout), &[stride]) => (Some(layout.value().into()), stride),
            (None, &[layout, stride, ..]) => (layout.constant(&self.b).and_then(Attr::as_uint), stride),
            _ => return Err("needs a stride".into()),
        };
        let major = layout.filter(|&layout| layout < 2).ok_or("can be run only by rows or by columns")? as usize;
        let from = PointerType::cast(start.ty(&self.b)).ok_or("needs a typed pointer")?;
        let to = PointerType::to(matrix.element, from.storage_class()).ty();
        // A vector of three takes the room of three or of four, as its array says.
        ensure!(Laid::new(from.pointee()).count() != 3, "cannot be run on vectors of three");
        let stride = if stride.ty(&self.b).width() == Some(32) {
            stride
        } else {
            self.b.emit::<UConvertOp>(Type::I32, &[stride])
        };
        let stride =
            if stride.ty(&self.b) == Type::I32 { stride } else { self.b.emit::<BitcastOp>(Type::I32, &[stride]) };
        let places = self.places(matrix);
        let pointer = |place: [PerLane; 2]| {
            let b = &mut self.b;
            let offset = b.emit::<IMulOp>(Type::I32, &[place[major].value, stride]);
            let mut line = b.emit::<PtrAccessChainOp>(from.ty(), &[start, offset]);
            if from.ty() != to {
                line = b.emit::<BitcastOp>(to, &[line]);
            }
            b.emit::<PtrAccessChainOp>(to, &[line, place[1 - major].value])
        };
        Ok(places.into_iter().map(pointer).collect())
    }

    /// The element with this number, from whichever lane holds it.
    fn fetch(&mut self, held: &[Value], element: &PerLane) -> Value {
        let is_own = element.each.iter().zip(0..).all(|(own, lane)| own % self.lanes == lane);
        let source = (!is_own).then(|| self.with::<UModOp>(element, self.lanes, |a, b| a % b).value);
        let PerLane { value: position, each: mut positions } = self.with::<UDivOp>(element, self.lanes, |a, b| a / b);
        positions.sort_unstable();
        positions.dedup();
        let choose = |others: Option<Value>, at: u32| {
            let (own, number, b) = (held[at as usize], self.number(at), &mut self.b);
            let own = source.map_or(own, |it| GroupNonUniformShuffleOp::build(Scope::Subgroup, own, it, b).result(b));
            Some(others.map_or(own, |others| {
                let is_it = b.emit::<IEqualOp>(Type::I1, &[position, number]);
                b.emit::<SelectOp>(own.ty(b), &[is_it, own, others])
            }))
        };
        positions.into_iter().fold(None, choose).expect("there is a lane")
    }

    fn convert(&mut self, value: Value, to: Type, is_signed: bool) -> Value {
        let from = value.ty(&self.b);
        let def = match (from.is_float(), to.is_float(), is_signed || from.is_signed()) {
            _ if from == to => return value,
            (true, true, _) => FConvertOp::def(),
            (true, false, _) => ConvertFToSOp::def(),
            (false, true, true) => ConvertSToFOp::def(),
            (false, true, false) => ConvertUToFOp::def(),
            _ if from.width() == to.width() => BitcastOp::def(),
            (.., true) => SConvertOp::def(),
            (.., false) => UConvertOp::def(),
        };
        self.emit(def, to, &[value])
    }

    /// Floats are summed in at least 32 bits, in the order of the inner index. The low `flags` say what is signed.
    fn product(&mut self, [a, b, c, result]: [Matrix; 4], operands: &[Value], flags: u32) -> Result<Vec<Value>> {
        ensure!(flags & CooperativeMatrixOperandsKHR::AccSat.value() == 0, "cannot be run with saturation");
        let sizes = [a.rows, a.columns, b.columns, c.rows, c.columns];
        ensure!(sizes == [c.rows, b.rows, c.columns, result.rows, result.columns], "has matrices that do not fit");
        let ty = if result.element.is_float() && result.element != Type::F64 { Type::F32 } else { result.element };
        let (times, plus) = if ty.is_float() { (FMulOp::def(), FAddOp::def()) } else { (IMulOp::def(), IAddOp::def()) };
        let [left, right, sums] = [(a, 0), (b, 1), (c, 2)].map(|(matrix, at)| {
            let own = self.elements(operands[at], matrix);
            own.into_iter().map(|value| self.convert(value, ty, flags >> at & 1 == 1)).collect::<Vec<_>>()
        });
        let (mut fetched, mut results) = (FxHashMap::<_, Value>::default(), Vec::new());
        for ([row, column], mut sum) in self.places(c).into_iter().zip(sums) {
            let start = self.with::<IMulOp>(&row, a.columns, |a, b| a * b);
            for inner in 0..a.columns {
                let factors = [(0, &left, &start, inner), (1, &right, &column, inner * b.columns)];
                let factors = factors.map(|(side, held, base, offset)| {
                    *fetched.entry((side, base.each.clone(), offset)).or_insert_with(|| {
                        let element = self.with::<IAddOp>(base, offset, |a, b| a + b);
                        self.fetch(held, &element)
                    })
                });
                let term = self.emit(times, ty, &factors);
                sum = self.emit(plus, ty, &[sum, term]);
            }
            results.push(self.convert(sum, result.element, false));
        }
        Ok(results)
    }
}
