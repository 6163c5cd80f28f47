//! Passes a kernel what the type of a memref leaves open, as further arguments of type `index`. The memref itself
//! becomes its whole allocation, as one row.

use super::index;
use super::views::{self, Layout};
use crate::conversion::to_spirv::{copies, views as folding};
use crate::dialect::arith::CmpIPredicate;
use crate::dialect::gpu;
use crate::dialect::memref::{self, Strides, memory_space, with_memory_space};
use crate::ir::{Attr, Body, Builder, DYNAMIC, Name, OpClass, Point, Region, Type, Value};

/// A number of a layout, in elements.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Offset,
    Size(usize),
    Stride(usize),
}

/// An argument that has been added to a kernel.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) struct Described {
    pub module: Name,
    pub kernel: Name,
    pub argument: usize,
    /// The argument that it is a number of.
    pub memref: usize,
    pub field: Field,
}

/// The strides of a dense memref follow from its sizes.
fn open_fields(ty: Type) -> Vec<Field> {
    let (Some(layout), Some(shape)) = (Strides::of(ty), ty.shape()) else { return Vec::new() };
    let sizes = (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC).map(Field::Size);
    let strides =
        (0..shape.len()).filter(|&axis| layout.strides[axis] == DYNAMIC && !views::is_dense(ty)).map(Field::Stride);
    (layout.offset == DYNAMIC).then_some(Field::Offset).into_iter().chain(sizes).chain(strides).collect()
}

fn row_type(ty: Type) -> Type {
    with_memory_space(Type::memref(&[DYNAMIC], ty.element()), memory_space(ty))
}

/// The parameters that need describing. With `by_buffer`, the first size of a dense one is left to its buffer to tell.
fn needy(count: usize, by_buffer: bool, kernel: &Body) -> Vec<usize> {
    let parameters = &Region::ROOT.arguments(kernel)[..count];
    if parameters.iter().all(|parameter| open_fields(parameter.ty(kernel)).is_empty()) {
        return Vec::new();
    }
    let mut folded = kernel.clone();
    copies::expand(&mut folded);
    views::resolve_metadata(&mut folded);
    folding::fold(&mut folded);
    views::sweep(&mut folded);
    let is_needy = |&index: &usize| {
        let parameter = Region::ROOT.arguments(&folded)[index];
        let ty = parameter.ty(&folded);
        let is_open = |dim: memref::DimOp| {
            let axis = index::known(dim.index(&folded), &folded).and_then(|axis| usize::try_from(axis).ok());
            let is_told = by_buffer
                && axis == Some(0)
                && Strides::of(ty) == Strides::of(Type::memref(memref::shape_of(parameter, &folded), Type::I8));
            !is_told && axis.is_some_and(|axis| memref::shape_of(parameter, &folded).get(axis) == Some(&DYNAMIC))
        };
        Strides::of(ty).is_some_and(|layout| !layout.is_static()) && parameter.is_used(&folded)
            || parameter.uses(&folded).filter_map(|each| memref::DimOp::cast(each.op, &folded)).any(is_open)
    };
    (0..count).filter(is_needy).collect()
}

/// Changes the parameters of one kernel, and says what has been added.
pub(super) fn kernel(function: gpu::FuncOp, name: Name, by_buffer: bool, module: &mut Body) -> Vec<Described> {
    let mut inputs = function.function_type(module).signature().expect("a function has a signature").0.to_vec();
    let (kernel, location) =
        (function.op().symbol_name(module).expect("it is a symbol"), function.op().location(module));
    let (body, mut added) = (function.op().nested_mut(module).expect("a function is isolated from above"), Vec::new());
    let entry = body.entry().expect("a kernel has a body");
    for memref in needy(inputs.len(), by_buffer, body) {
        let (ty, start) = (inputs[memref], Point::start(entry, body));
        inputs[memref] = row_type(ty);
        let (old, root) = (body.remove_argument(entry, memref), body.insert_argument(entry, memref, row_type(ty)));
        let b = &mut Builder::new(body, start, location);
        let (unused, shape) = (index::int(0, b), ty.shape().expect("it is ranked"));
        let sizes = shape.iter().map(|&size| if size == DYNAMIC { unused } else { index::int(size, b) }).collect();
        let mut layout = Layout { root, offset: unused, sizes, strides: vec![unused; shape.len()] };
        for field in open_fields(ty) {
            *layout.field(field) = b.insert_argument(entry, inputs.len(), Type::INDEX);
            added.push(Described { module: name, kernel, argument: inputs.len(), memref, field });
            inputs.push(Type::INDEX);
        }
        if views::is_dense(ty) {
            layout.strides = views::dense_strides(&layout.sizes, index::int(1, b), b);
        }
        let view = layout.view(ty, b);
        b.replace_uses(old, view);
    }
    if !added.is_empty() {
        let lists = function.arg_attrs(module).map(|lists| [lists, &vec![Attr::dictionary(&[]); added.len()]].concat());
        function.set_function_type(Type::function(&inputs, &[]), module).set_arg_attrs(lists.as_deref(), module);
    }
    added
}

impl Layout {
    fn field(&mut self, field: Field) -> &mut Value {
        match field {
            Field::Offset => &mut self.offset,
            Field::Size(axis) => &mut self.sizes[axis],
            Field::Stride(axis) => &mut self.strides[axis],
        }
    }

    /// How many elements of the allocation reach to the last of the view.
    fn span(&self, b: &mut Builder<'_>) -> Value {
        let (zero, mut span) = (index::int(0, b), index::plus(self.offset, 1, b));
        for (&size, &stride) in self.sizes.iter().zip(&self.strides) {
            span = index::add(span, index::mul(index::plus(size, -1, b), index::max(stride, zero, b), b), b);
        }
        self.sizes
            .iter()
            .fold(span, |span, &size| index::select(index::compare(CmpIPredicate::Eq, size, zero, b), zero, span, b))
    }
}

/// Makes `launch` pass what has been `added` to its kernel.
pub(super) fn launch(launch: gpu::LaunchFuncOp, added: &[Described], body: &mut Body) {
    let (mut arguments, b) = (launch.kernel_operands(body).to_vec(), &mut Builder::before(launch.op(), body));
    for fields in added.chunk_by(|a, b| a.memref == b.memref) {
        let view = arguments[fields[0].memref];
        let mut layout = Layout::asked(view, b).expect("it has strides");
        arguments.extend(fields.iter().map(|each| *layout.field(each.field)));
        let row = Layout { root: view, offset: layout.offset, sizes: vec![layout.span(b)], strides: Vec::new() };
        arguments[fields[0].memref] = row.view(row_type(view.ty(b)), b);
    }
    let group = gpu::LaunchFuncOp::def().operands.iter().position(|spec| spec.name == "kernelOperands");
    body.set_operand_group(launch.op(), group.expect("a launch has them"), &arguments);
}
