//! Finds the accesses that another thread may be waiting for, or waiting on, and gives each the flag `Volatile`.
//!
//! SPIR-V says so in three places: on a variable, on a struct's member, and on the access. Afterwards a lowering need
//! look only at the last.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::spirv::*;
use crate::ir::{Body, Enum, Name, Op, OpClass, Type, Value};

/// The attributes of loads, stores and copies that hold their flags.
const FLAGS: [&str; 2] = ["memory_access", "source_memory_access"];

/// The volatile and coherent variables of a module.
#[derive(Default)]
pub(in crate::conversion) struct Volatile {
    variables: FxHashSet<Name>,
    /// The storage classes of the variables that are volatile wholly or in part.
    classes: Vec<StorageClass>,
}

/// By type, whether it has a volatile member at any depth.
type Holders = FxHashMap<Type, bool>;

fn is_shared(entry: &StructDecoration) -> bool {
    entry.decoration == Decoration::Volatile || entry.decoration == Decoration::Coherent
}

fn holds_volatile(ty: Type, known: &mut Holders) -> bool {
    if let Some(&answer) = known.get(&ty) {
        return answer;
    }
    let answer = match StructType::cast(ty) {
        Some(record) => {
            record.decorations().any(|entry| is_shared(&entry))
                || record.members().iter().any(|&member| holds_volatile(member, known))
        }
        None => part_type(ty, 0).is_some_and(|element| holds_volatile(element, known)),
    };
    known.insert(ty, answer);
    answer
}

/// Whether a load, a store or a copy is volatile. One whose flags no record holds is taken to be.
pub(in crate::conversion) fn is_marked(op: Op, body: &Body) -> bool {
    let mut flags = FLAGS.iter().filter_map(|name| MemoryAccess::from_attr(op.attr(name, body)?));
    derived::untyped(op, body).is_some() || flags.any(|flags| flags.contains(MemoryAccess::Volatile))
}

impl Volatile {
    pub fn of(module: &Body) -> Volatile {
        let (mut this, known) = (Volatile::default(), &mut Holders::default());
        for variable in module.ops_of::<GlobalVariableOp>() {
            let Some(pointer) = PointerType::cast(variable.r#type(module)) else { continue };
            let is_whole = ["volatile", "coherent"].iter().any(|name| variable.op().attr(name, module).is_some());
            this.variables.extend(is_whole.then(|| variable.sym_name(module)));
            let class = Some(pointer.storage_class()).filter(|class| !this.classes.contains(class));
            this.classes.extend(class.filter(|_| is_whole || holds_volatile(pointer.pointee(), known)));
        }
        this
    }

    pub fn mark(&self, function: &mut Body) {
        let known = &mut Holders::default();
        let is_access =
            |op: &Op| op.is::<LoadOp>(function) || op.is::<StoreOp>(function) || op.is::<CopyMemoryOp>(function);
        for op in function.unordered_ops().filter(is_access).collect::<Vec<_>>() {
            for (index, name) in FLAGS.into_iter().enumerate().take(1 + usize::from(op.is::<CopyMemoryOp>(function))) {
                let pointer = op.operands(function)[index];
                let flags = op.attr(name, function).and_then(MemoryAccess::from_attr).unwrap_or(MemoryAccess::None);
                let publishes = flags.contains(MemoryAccess::MakePointerAvailable)
                    || flags.contains(MemoryAccess::MakePointerVisible);
                if publishes || self.reaches(pointer, known, function) {
                    function.set_attr(op, name, (flags | MemoryAccess::Volatile).attr());
                }
            }
        }
    }

    /// Whether `pointer` may point to something volatile.
    fn reaches(&self, mut pointer: Value, known: &mut Holders, body: &Body) -> bool {
        let Some(ty) = PointerType::cast(pointer.ty(body)) else { return false };
        let is_own = ty.storage_class() == StorageClass::Function || ty.storage_class() == StorageClass::Private;
        if !is_own && holds_volatile(ty.pointee(), known) {
            return true;
        }
        while let Some((base, indices)) = pointer.defining_op(body).and_then(|op| chain(op, body)) {
            let mut part = pointee(base.ty(body));
            for index in indices {
                let member = index.constant(body).and_then(|index| u32::try_from(index.as_uint()?).ok());
                let mut decorations = part.and_then(StructType::cast).into_iter().flat_map(StructType::decorations);
                if !is_own && decorations.any(|entry| entry.member == member && is_shared(&entry)) {
                    return true;
                }
                // Only a struct's parts differ in type, and its index is a constant.
                let position = member.filter(|_| part.and_then(StructType::cast).is_some()).unwrap_or(0);
                part = part.and_then(|ty| part_type(ty, position as usize));
            }
            pointer = base;
        }
        match AddressOfOp::defining(pointer, body) {
            Some(address) => self.variables.contains(&address.variable(body)),
            None => !is_own && self.classes.contains(&ty.storage_class()),
        }
    }
}

/// The base of an access chain, and the indices that lead into what it points to.
fn chain(op: Op, body: &Body) -> Option<(Value, &[Value])> {
    match op.operands(body) {
        [base, indices @ ..] if op.is::<AccessChainOp>(body) || op.is::<InBoundsAccessChainOp>(body) => {
            Some((*base, indices))
        }
        [base, _, indices @ ..] if op.is::<PtrAccessChainOp>(body) || op.is::<InBoundsPtrAccessChainOp>(body) => {
            Some((*base, indices))
        }
        _ => None,
    }
}
