//! Writes an entry point as [`Code`]. A value becomes a register for each of its scalars, and a pointer stays a base and
//! a list of indices for as long as it can, so that each index is checked against its own array.

mod control;
mod instruction;
mod pointer;
mod value;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{Action, Code, Pointer, Register, Site, Step, Usage};
use super::subgroup::MOST_LANES;
use crate::conversion::spirv_to_llvm::constructs::{self, Merges};
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Body, Diagnostic, Module, Name, Op, OpClass, Type, Value, Verdict};
use crate::meaning::{Primitive, Sort};
use crate::run::Kernel;
pub(super) use pointer::{member_of, scalar_count};

/// The most registers times invocations, and the most bytes of workgroup memory.
const MOST_CELLS: u64 = 1 << 28;
const MOST_SHARED: i64 = 1 << 24;

type Result<T> = std::result::Result<T, Diagnostic>;
type Scalars = Rc<[Register]>;

/// What a value has become.
#[derive(Clone)]
enum Item {
    Scalars(Scalars),
    Pointer(Rc<Pointer>),
}

type Call<'a> = crate::conversion::grid::Call<'a, Item>;

struct Planner<'a> {
    module: &'a Body,
    merges: &'a FxHashMap<Op, Merges>,
    kernel: &'a Kernel,
    code: Code,
    constants: FxHashMap<u64, Register>,
    known: FxHashMap<Register, u64>,
    /// How each register that a primitive gives is computed.
    applied: FxHashMap<Register, (Primitive, [Register; 3])>,
    /// In this block, a register that has the value of each scalar of the invocation's own variables.
    held: FxHashMap<Register, Register>,
    sorts: FxHashMap<Type, Rc<[Sort]>>,
    globals: FxHashMap<Name, Item>,
    /// The piece of workgroup memory that all blocks there share.
    shared_blocks: Option<usize>,
    /// The functions that are being inlined.
    stack: Vec<Name>,
}

/// `shader` is a specialized `spirv.module`.
pub(super) fn plan(mut shader: Module, kernel: &Kernel, subgroup: u32) -> Result<Code> {
    let root = ModuleOp::cast(shader.root, &shader.holder).expect("it is a spirv.module");
    let atomics_acquire = root.memory_model(&shader.holder) != MemoryModel::Vulkan;
    let module = shader.body_mut().expect("a module is isolated from above");
    let merges = constructs::flatten_functions(module);
    let (module, entry, workgroup) = (&*module, kernel.entry_point(), kernel.workgroup_size);
    let is_wanted = |op: &EntryPointOp| {
        op.execution_model(module) == ExecutionModel::GLCompute && op.exported_name(module) == entry.name
    };
    let exported = module.ops_of::<EntryPointOp>().find(is_wanted).ok_or("the module lacks the entry point")?;
    let bindings = vec![Usage::default(); entry.bindings.len()];
    let mut planner = Planner {
        module,
        merges: &merges,
        kernel,
        code: Code { workgroup, subgroup, atomics_acquire, bindings, ..Code::default() },
        constants: FxHashMap::default(),
        known: FxHashMap::default(),
        applied: FxHashMap::default(),
        held: FxHashMap::default(),
        sorts: FxHashMap::default(),
        globals: FxHashMap::default(),
        shared_blocks: None,
        stack: Vec::new(),
    };
    planner.entry(exported).map_err(|error| error.or_at(exported.op(), module))?;
    Ok(planner.code)
}

impl Call<'_> {
    fn result_type(&self, op: Op) -> Result<Type> {
        Ok(op.results(self.body).next().ok_or("needs a result")?.ty(self.body))
    }
}

impl<T: Into<Scalars>> From<T> for Item {
    fn from(scalars: T) -> Item {
        Item::Scalars(scalars.into())
    }
}

/// What an op without a result becomes.
fn nothing() -> Item {
    Item::Scalars(Rc::default())
}

impl Planner<'_> {
    fn entry(&mut self, exported: EntryPointOp) -> Verdict {
        let (module, subgroup) = (self.module, self.code.subgroup);
        let invocations: u128 = self.code.workgroup.iter().map(|&size| u128::from(size)).product();
        ensure!(invocations <= 1 << 16, "has {invocations} invocations in a workgroup, but at most 65536 are checked");
        ensure!(
            subgroup as usize <= MOST_LANES,
            "has the subgroup size {subgroup}, but at most {MOST_LANES} is checked"
        );
        for op in module.ops_of::<ExecutionModeOp>().filter(|op| op.r#fn(module) == exported.r#fn(module)) {
            let mode = op.execution_mode(module);
            if mode == ExecutionMode::RoundingModeRTZ || mode == ExecutionMode::DenormFlushToZero {
                return Err(op.op().error(format!("asks for {mode:?}, which the checking device lacks"), module));
            }
        }
        self.begin(exported.op(), module)?;
        self.inline(exported.r#fn(module), Vec::new())?;
        self.emit(Action::End);
        let shared = self.code.shared.iter().fold(0i64, |sum, piece| sum.saturating_add(piece.0));
        ensure!(shared <= MOST_SHARED, "has {shared} bytes of workgroup memory, but at most {MOST_SHARED} are checked");
        let anywhere = self.code.anywhere;
        self.code.shared.iter_mut().for_each(|piece| piece.2 = piece.2.and(anywhere));
        self.check_room(0)
    }

    /// Makes `op` the site of the steps that follow.
    fn begin(&mut self, op: Op, body: &Body) -> Verdict {
        ensure!(self.code.sites.len() < 1 << 22, "makes the kernel longer than 2^22 ops, with its calls inlined");
        let is_undef = op.is::<UndefOp>(body) || op.is::<ConstantOp>(body);
        self.code.sites.push(Site { location: op.location(body), name: op.name(body), is_undef });
        self.check_room(0)
    }

    fn check_room(&self, more: i64) -> Verdict {
        let cells = (u64::from(self.code.registers) + more as u64).saturating_mul(self.code.invocations().into());
        ensure!(cells <= MOST_CELLS, "gives a workgroup more than {MOST_CELLS} scalars, which are too many to check");
        Ok(())
    }

    fn emit(&mut self, action: Action) {
        self.code.steps.push(Step { site: self.code.sites.len() as u32 - 1, action });
    }

    fn register(&mut self) -> Register {
        self.code.registers += 1;
        self.code.registers - 1
    }

    /// New registers for a value of this type.
    fn registers(&mut self, ty: Type) -> Result<Scalars> {
        Ok(self.sorts(ty)?.iter().map(|_| self.register()).collect())
    }

    fn number(&mut self, bits: u64) -> Register {
        if let Some(&register) = self.constants.get(&bits) {
            return register;
        }
        let register = self.register();
        self.constants.insert(bits, register);
        self.known.insert(register, bits);
        self.code.constants.push((register, bits));
        register
    }

    fn scalars_of(&mut self, item: &Item) -> Scalars {
        match item {
            Item::Scalars(scalars) => scalars.clone(),
            Item::Pointer(pointer) => {
                let result = self.register();
                self.emit(Action::Address { pointer: Box::new(Pointer::clone(pointer)), result });
                [result].into()
            }
        }
    }

    fn scalars(&mut self, value: Value, call: &Call<'_>) -> Result<Scalars> {
        Ok(self.scalars_of(call.item(value)?))
    }

    fn scalar(&mut self, value: Value, call: &Call<'_>) -> Result<Register> {
        Ok(*self.scalars(value, call)?.first().ok_or("needs a scalar")?)
    }

    /// Any op but a call or a terminator.
    fn op(&mut self, op: Op, call: &mut Call<'_>) -> Verdict {
        let families = [Self::pointer_op, Self::instruction_op, Self::value_op];
        let item = families.iter().find_map(|family| family(self, op, call).transpose());
        let item = item.unwrap_or_else(|| Err("cannot run on the checking device".into()))?;
        if let (Item::Scalars(scalars), Ok(ty)) = (&item, call.result_type(op)) {
            ensure!(self.sorts(ty)?.len() == scalars.len(), "has operands that do not fit its result");
        }
        call.define(op, item);
        Ok(())
    }
}
