//! `--grid-flatten`: writes one invocation of an entry point as one function of scalars.
//!
//! Calls are inlined, a composite becomes a list of scalars, and a pointer is followed at compile time for as long as
//! that is possible. What would be a block argument goes through a variable. Every op that is written has a defined
//! result for any operands, since lanes that are idle compute too.

mod builtin;
mod console;
mod control;
mod math;
mod memory;
mod pointer;
mod private;
mod scalar;
mod subgroup;
mod value;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::invocation::{Batching, Input, Memory};
use super::ops::{EntryOp, GetOp, KernelOp, ProgramOp, SetOp};
use super::values::{LOGICAL, lowered_type};
use crate::conversion::spirv_to_llvm::constant::{part_count, part_type, scalar_count};
use crate::conversion::spirv_to_llvm::constructs::{self, Merges};
use crate::dialect::llvm::{self, Emit};
use crate::dialect::spirv::view::CoreView;
use crate::ensure;
use crate::ir::{Attr, Block, Body, Builder, Diagnostic, Name, Op, OpClass, Point, Region, Type, Value, Verdict};
use crate::rewrite::Anchor;
use pointer::Pointer;

/// The most scalars in one value.
const MOST_SCALARS: usize = 1 << 16;

type Result<T> = std::result::Result<T, Diagnostic>;
type Scalars = Rc<[Value]>;

/// The body of a `grid.program` whose functions are flat, and the merge blocks of each.
struct Program<'a> {
    module: &'a Body,
    merges: FxHashMap<Op, Merges>,
}

/// What a value of the source has become.
#[derive(Clone)]
enum Item {
    Scalars(Scalars),
    Pointer(Rc<Pointer>),
}

type Call<'a> = super::Call<'a, Item>;

struct Flattener<'a> {
    out: Builder<'a>,
    program: &'a Program<'a>,
    /// The set and the number of each binding.
    bindings: Vec<(i64, i64)>,
    push_constant_size: i64,
    batching: Batching,
    /// The first block, which computes what the whole invocation may use, and the last, which returns.
    prologue: Block,
    exit: Block,
    inputs: Vec<Input>,
    memories: Vec<Memory>,
    constants: FxHashMap<Attr, Value>,
    scalar_types: FxHashMap<Type, Rc<[Type]>>,
    globals: FxHashMap<Name, Item>,
    /// The workgroup variables that are blocks, which all share one memory.
    shared_blocks: Option<usize>,
    privates: Vec<private::Private>,
    variables: u32,
    /// The functions that are being inlined, from the entry point inwards.
    stack: Vec<Op>,
    /// The ops of the source that have been visited, in all calls.
    work: usize,
}

impl<'a> Emit<'a> for Flattener<'a> {
    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.out
    }

    /// Equal constants are one value, so that paths which agree need no block argument.
    fn number(&mut self, value: Attr) -> Value {
        if let Some(&known) = self.constants.get(&value) {
            return known;
        }
        // At the very start, since an access in the prologue may be rewritten after all else is there.
        let (start, location) = (Point::start(self.prologue, &self.out), self.out.location);
        let constant = Builder::new(&mut self.out, start, location).number(value);
        self.constants.insert(value, constant);
        constant
    }
}

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    for op in anchor.body.ops_of::<ProgramOp>().map(OpClass::op).collect::<Vec<_>>() {
        let mut module = anchor.body.take_nested(op).expect("a program is isolated from above");
        let merges = constructs::flatten_functions(&mut module);
        let (program, out) = (Program { module: &module, merges }, &mut Builder::before(op, anchor.body));
        for entry in module.ops_of::<EntryOp>() {
            out.location = entry.op().location(&module);
            flatten(&program, entry, out).map_err(|error| error.or_at(entry.op(), &module))?;
        }
        anchor.body.erase(op);
    }
    Ok(())
}

/// Writes the `grid.kernel` of `entry`.
fn flatten(program: &Program<'_>, entry: EntryOp, out: &mut Builder<'_>) -> Verdict {
    let module = program.module;
    let (workgroup, subgroup, pushed) =
        (entry.workgroup_size(module), entry.subgroup_size(module), entry.push_constant_size(module));
    let (mut body, prologue) = Body::with_block();
    let (start, exit) = (body.append_block(Region::ROOT, &[]), body.new_block(&[]));
    let mut this = Flattener {
        out: Builder::new(&mut body, Point::End(start), out.location),
        program,
        bindings: entry.bindings(module).chunks(2).map(|pair| (pair[0], pair[1])).collect(),
        push_constant_size: pushed.into(),
        batching: Batching::new(workgroup, subgroup)?,
        prologue,
        exit,
        inputs: Vec::new(),
        memories: Vec::new(),
        constants: FxHashMap::default(),
        scalar_types: FxHashMap::default(),
        globals: FxHashMap::default(),
        shared_blocks: None,
        privates: Vec::new(),
        variables: 0,
        stack: Vec::new(),
        work: 0,
    };
    if this.inline(entry.r#fn(module), Vec::new())?.is_some() {
        this.jump(exit, &[]);
    }
    this.start(exit);
    llvm::ReturnOp::build(None, &mut this.out);
    this.place_privates()?;
    this.in_prologue(|this| this.jump(start, &[]));
    let Flattener { inputs, memories, bindings, .. } = this;
    Flow::of(&body)?;
    let inputs: Vec<_> = inputs.into_iter().map(Input::attr).collect();
    let (memories, count) = (memories.iter().map(Memory::attr).collect::<Vec<_>>(), bindings.len() as u32);
    let kernel = KernelOp::build(entry.symbol(module), count, &inputs, &memories, workgroup, subgroup, pushed, out);
    kernel.set_aliased(module.top_ops().any(|op| op.attr("aliased", module).is_some()), out);
    out.set_nested(kernel.op(), Box::new(body));
    Ok(())
}

impl<T: Into<Scalars>> From<T> for Item {
    fn from(scalars: T) -> Item {
        Item::Scalars(scalars.into())
    }
}

impl Flattener<'_> {
    fn in_prologue<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let point = std::mem::replace(&mut self.out.point, Point::End(self.prologue));
        let result = work(self);
        self.out.point = point;
        result
    }

    /// Places `block` after all others, and goes on in it.
    fn start(&mut self, block: Block) {
        self.out.place_block(block, Region::ROOT, None);
        self.out.point = Point::End(block);
    }

    fn input(&mut self, input: Input) -> Value {
        if let Some(position) = self.inputs.iter().position(|&known| known == input) {
            return self.prologue.arguments(&self.out)[position];
        }
        self.inputs.push(input);
        self.out.add_argument(self.prologue, input.ty())
    }

    /// The types of the scalars in a value of a SPIR-V or LLVM type.
    fn scalar_types(&mut self, ty: Type) -> Result<Rc<[Type]>> {
        if let Some(known) = self.scalar_types.get(&ty) {
            return Ok(known.clone());
        }
        let lowered = lowered_type(ty)?;
        ensure!(scalar_count(lowered) <= MOST_SCALARS, "has a value of more than {MOST_SCALARS} scalars");
        let mut types = Vec::new();
        match (llvm::PointerType::cast(lowered).map(llvm::PointerType::address_space), part_count(lowered)) {
            (Some(LOGICAL), _) => types.extend(pointer::logical_parts()),
            (Some(_), _) => types.push(Type::I64),
            (_, Some(count)) if scalar_count(lowered) > 0 => {
                (0..count).try_for_each(|index| {
                    self.scalar_types(part_type(lowered, index)).map(|own| types.extend(&*own))
                })?;
            }
            (_, Some(_)) => {}
            (_, None) => types.push(lowered),
        }
        Ok(self.scalar_types.entry(ty).or_insert(types.into()).clone())
    }

    fn scalars_of(&mut self, item: &Item) -> Result<Scalars> {
        match item {
            Item::Scalars(scalars) => Ok(scalars.clone()),
            Item::Pointer(pointer) => self.encode(pointer),
        }
    }

    fn scalars(&mut self, value: Value, call: &Call<'_>) -> Result<Scalars> {
        self.scalars_of(call.item(value)?)
    }

    fn scalar(&mut self, value: Value, call: &Call<'_>) -> Result<Value> {
        Ok(*self.scalars(value, call)?.first().ok_or("needs a scalar")?)
    }

    fn instruction(&self, op: Op, call: &Call<'_>) -> Result<Option<CoreView>> {
        let known = |value| match call.item(value).ok()? {
            Item::Scalars(scalars) => Some(self.known(*scalars.first()?)? as u32),
            Item::Pointer(_) => None,
        };
        Ok(CoreView::of(op, call.body, known)?)
    }

    /// `scalars` as the result of `op`, if it has one. No verifier has checked the types of an untyped op.
    fn result_of(&mut self, op: Op, scalars: Scalars, call: &Call<'_>) -> Result<Item> {
        if let Some(result) = op.results(call.body).next() {
            let types = self.scalar_types(result.ty(call.body))?;
            ensure!(self.out.types_of(&scalars)[..] == types[..], "has operands that do not fit its result");
        }
        Ok(scalars.into())
    }

    /// The first of `count` new variables.
    fn new_variables(&mut self, count: usize) -> u32 {
        self.variables += count as u32;
        self.variables - count as u32
    }

    fn set_all(&mut self, first: u32, item: &Item) -> Verdict {
        self.scalars_of(item)?
            .iter()
            .zip(first..)
            .for_each(|(&scalar, variable)| _ = SetOp::build(variable, scalar, &mut self.out));
        Ok(())
    }

    fn get_all(&mut self, first: u32, ty: Type) -> Result<Item> {
        let (types, out) = (self.scalar_types(ty)?, &mut self.out);
        Ok(types
            .iter()
            .zip(first..)
            .map(|(&ty, variable)| GetOp::build(ty, variable, out).res(out))
            .collect::<Scalars>()
            .into())
    }

    /// Any op but a call or a terminator.
    fn op(&mut self, op: Op, call: &mut Call<'_>) -> Verdict {
        let families = [Self::print_op, Self::value_op, Self::pointer_op, Self::memory_op, Self::subgroup_op];
        let item = families.iter().find_map(|family| family(self, op, call).transpose());
        let item = item.unwrap_or_else(|| Err(unsupported(op, call.body)))?;
        call.define(op, item);
        Ok(())
    }
}

/// What an op without a result becomes.
fn nothing() -> Item {
    Item::Scalars(Rc::default())
}

fn unsupported(op: Op, body: &Body) -> Diagnostic {
    use crate::dialect::spirv::{Opcode, derived, grammar};
    let opcode = derived::untyped(op, body).map(|(opcode, _)| opcode).or(Opcode::of(op.def(body)));
    let name = opcode.map(|Opcode { set, number }| match grammar::Op::from_u32(number) {
        Some(core) if set.is_empty() => format!(" (Op{core:?})"),
        _ => format!(" (instruction {number} of {})", if set.is_empty() { "SPIR-V" } else { set }),
    });
    format!("cannot run on the CPU{}", name.unwrap_or_default()).into()
}
