//! Follows the instructions of each function: their order, their signatures, and what the function refers to.

use super::flow::Graph;
use super::*;

/// A function that has been checked.
#[derive(Default)]
pub(super) struct Function<'a> {
    pub id: u32,
    /// The global variables that it uses, once each.
    pub variables: Vec<u32>,
    pub calls: Vec<Instruction<'a>>,
    /// An instruction that only a fragment shader may have, and one that takes derivatives.
    pub for_fragments: Option<Instruction<'a>>,
    pub derivative: Option<Instruction<'a>>,
}

/// What may come next in a function.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    Parameters,
    Variables,
    Phis,
    Body,
    /// After a merge instruction.
    Branch(u16),
    BetweenBlocks,
}

struct Open<'a> {
    function: Function<'a>,
    head: Instruction<'a>,
    result: u32,
    /// The types of the parameters that are still to come.
    parameters: &'a [u32],
    graph: Graph<'a>,
    place: Place,
    block: usize,
}

#[derive(Default)]
pub(super) struct Functions<'a> {
    open: Option<Open<'a>>,
    /// Whether an ARM graph has begun, which no rule here looks into.
    has_graphs: bool,
    pub finished: Vec<Function<'a>>,
}

impl<'a> Functions<'a> {
    /// Checks that `at` may stand where it does.
    #[inline]
    pub fn enter(&mut self, module: &Module<'a>, at: Instruction<'a>) -> Checked {
        let op = at.op().unwrap_or(Op::Nop);
        let Some(open) = &mut self.open else { return self.outside(module, op, at) };
        let is_debug =
            || module.set_name(at.words.get(2).copied().unwrap_or(0)).is_some_and(|set| set.contains("Debug"));
        open.place = match (op, open.place) {
            (Op::Line | Op::NoLine, place) if !matches!(place, Place::Branch(_)) => place,
            (Op::FunctionParameter, Place::Parameters) => {
                require!(
                    at,
                    open.parameters.split_off_first() == at.words.first(),
                    "it is not the next parameter of the function's type"
                );
                Place::Parameters
            }
            (Op::Label | Op::FunctionEnd, Place::Parameters | Place::BetweenBlocks) => {
                require!(at, open.parameters.is_empty(), "the function lacks a parameter of its type");
                open.block += usize::from(open.place == Place::BetweenBlocks);
                if open.block == 0 { Place::Variables } else { Place::Phis }
            }
            (Op::ExtInst, place) if !matches!(place, Place::Branch(_)) && is_debug() => place,
            (_, Place::Parameters | Place::BetweenBlocks) => return Err(at.error("it must be in a block")),
            (Op::Label | Op::FunctionEnd | Op::Function | Op::FunctionParameter, _) => {
                return Err(at.error("the block before it has not ended"));
            }
            (Op::Variable | Op::UntypedVariableKHR, place) => {
                require!(at, place == Place::Variables, "the variables of a function must come first in it");
                place
            }
            (Op::Phi, place) => {
                require!(at, place == Place::Phis, "it must come first in a block, and not in the function's first");
                place
            }
            (_, Place::Branch(merge)) => {
                let other = if merge == Op::LoopMerge as u16 { Op::Branch } else { Op::Switch };
                require!(
                    at,
                    op == Op::BranchConditional || op == other,
                    "a merge instruction must be followed by its branch"
                );
                Place::BetweenBlocks
            }
            (Op::LoopMerge | Op::SelectionMerge, _) => Place::Branch(at.opcode),
            _ if flow::is_terminator(op) => Place::BetweenBlocks,
            _ => Place::Body,
        };
        Ok(())
    }

    fn outside(&mut self, module: &Module<'a>, op: Op, at: Instruction<'a>) -> Checked {
        self.has_graphs |= matches!(op, Op::GraphARM | Op::GraphEntryPointARM);
        match op {
            Op::Function => {
                let ([result, id, _, ty], _) = at.split()?;
                let Ty::Function { result: stated, parameters } = module.ty(ty) else {
                    return Err(at.error(format_args!("%{ty} is no function type")));
                };
                require!(at, stated == result, "its result type must be that of its function type");
                let (function, graph) = (Function { id, ..Function::default() }, Graph::of(module, at)?);
                let is_imported = module.is_decorated(id, Decoration::LinkageAttributes);
                require!(at, is_imported || !graph.is_empty(), "a function needs a body, unless it is imported");
                self.open =
                    Some(Open { function, head: at, result, parameters, graph, place: Place::Parameters, block: 0 });
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let is_free = module
                    .set_name(at.word(2)?)
                    .is_some_and(|set| set.starts_with("NonSemantic.") || set.contains("Debug"));
                require!(at, is_free, "it must be in a function");
            }
            Op::Line | Op::NoLine => {}
            _ => {
                let is_declaration = self.finished.is_empty() && !module::is_only_in_functions(op);
                require!(at, is_declaration || self.has_graphs || at.op().is_none(), "it must be in a function");
            }
        }
        Ok(())
    }

    /// Checks that the definition of `id` dominates its use in `at`.
    #[inline]
    pub fn note_use(&mut self, module: &Module<'a>, id: u32, op: Op, at: Instruction<'a>) -> Checked {
        let Some(open) = &mut self.open else { return Ok(()) };
        let is_inside = (open.head.offset..open.graph.end).contains(&module.offset_of(id));
        match module.block_of(id) {
            Some(block) if is_inside && block == open.block => {}
            Some(block) => {
                require!(at, is_inside, "%{id} belongs to another function");
                let is_free = op == Op::Phi || module.type_of(id) == 0;
                require!(
                    at,
                    is_free || open.graph.dominates(block, open.block),
                    "%{id} is not defined on every path to it"
                );
            }
            None => match module.op_of(id) {
                Some(Op::Variable | Op::UntypedVariableKHR) if open.function.variables.last() != Some(&id) => {
                    open.function.variables.push(id)
                }
                Some(Op::FunctionParameter) => require!(at, is_inside, "%{id} belongs to another function"),
                _ => {}
            },
        }
        Ok(())
    }

    /// An instruction that the grammar lacks may use any variable that it has a word for.
    pub fn note_unknown(&mut self, module: &Module<'a>, at: Instruction<'a>) {
        let is_global = |&&id: &&u32| module.op_of(id) == Some(Op::Variable) && module.block_of(id).is_none();
        self.open.iter_mut().for_each(|open| open.function.variables.extend(at.words.iter().filter(is_global)));
    }

    #[inline]
    pub fn instruction(&mut self, module: &Module<'a>, op: Op, at: Instruction<'a>) -> Checked {
        use Op::*;
        let Some(open) = &mut self.open else { return Ok(()) };
        match op {
            Phi => open.graph.check_phi(module, open.block, at)?,
            BranchConditional => {
                require!(
                    at,
                    module.op_of(module.type_of(at.word(0)?)) == Some(TypeBool),
                    "its condition must be one Boolean"
                );
                require!(at, matches!(at.words.len(), 3 | 5), "it has two weights or none");
                require!(
                    at,
                    module.version < 6 || at.word(1)? != at.word(2)?,
                    "from SPIR-V 1.6 on, its targets must differ"
                );
            }
            Switch => require!(at, module.integer_width(at.word(0)?).is_some(), "its selector must be one integer"),
            Return => require!(at, module.ty(open.result) == Ty::Void, "the function must return a value"),
            ReturnValue => {
                require!(
                    at,
                    module.type_of(at.word(0)?) == open.result && module.ty(open.result) != Ty::Void,
                    "its value must have the function's result type"
                );
                memory::check_chosen_pointer(module, open.result, at)?;
            }
            FunctionCall => {
                call(module, at)?;
                open.function.calls.push(at);
            }
            Kill | TerminateInvocation | DemoteToHelperInvocation | IsHelperInvocationEXT => {
                open.function.for_fragments = Some(at)
            }
            DPdx
            | DPdy
            | Fwidth
            | DPdxFine
            | DPdyFine
            | FwidthFine
            | DPdxCoarse
            | DPdyCoarse
            | FwidthCoarse
            | ImageQueryLod
            | ImageSampleImplicitLod
            | ImageSampleDrefImplicitLod
            | ImageSampleProjImplicitLod
            | ImageSampleProjDrefImplicitLod => {
                open.function.derivative = Some(at);
            }
            FunctionEnd => {
                if module.has(rspirv::spirv::Capability::Shader) {
                    structured::check(&open.graph)?;
                }
                open.function.variables.sort_unstable();
                open.function.variables.dedup();
                self.finished.extend(self.open.take().map(|open| open.function));
            }
            _ => {}
        }
        Ok(())
    }
}

fn call(module: &Module<'_>, at: Instruction<'_>) -> Checked {
    let ([result, _, callee], arguments) = at.split()?;
    let function = module.get(callee).filter(|function| function.op() == Some(Op::Function));
    let Some(Ty::Function { result: returned, parameters }) =
        function.map(|function| function.word(3)).transpose()?.map(|ty| module.ty(ty))
    else {
        return Err(at.error(format_args!("%{callee} is no function")));
    };
    let fits =
        returned == result && arguments.iter().map(|&argument| module.type_of(argument)).eq(parameters.iter().copied());
    require!(at, fits, "its arguments and its result must have the types of the function that it calls");
    for &argument in arguments.iter().filter(|_| module.has_logical_pointers()) {
        let ty = module.type_of(argument);
        let Some((class, _)) = module.pointer(ty) else { continue };
        let is_whole = matches!(module.op_of(argument), Some(Op::Variable | Op::FunctionParameter));
        use StorageClass::*;
        if !(class == Some(UniformConstant)
            || is_whole && matches!(class, Some(Function | Private | Workgroup | AtomicCounter | TileImageEXT)))
        {
            memory::check_chosen_pointer(module, ty, at)?;
        }
    }
    Ok(())
}
