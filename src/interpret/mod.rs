//! Runs functions with no compiler: each op by its [meaning](crate::meaning), or by the `executor` that its record names.
//!
//! Undefined behaviour is an error at its op: an access out of bounds or to freed memory, a division by zero, and poison
//! that decides a branch, an address or a result. Fresh memory holds zeros.
//!
//! ```
//! use opwright::interpret::{Array, Interpreter};
//! use opwright::ir::Type;
//!
//! let context = opwright::pipeline::context();
//! let source = "func.func @square(%x: f32) -> f32 { %y = arith.mulf %x, %x : f32  return %y : f32 }";
//! let module = opwright::text::parse(&context, "square.mlir", source.to_owned(), Default::default())?;
//! let results = Interpreter::new(&context, &module).call("square", &mut [Array::new(Type::F32, &[], &[1.5f32])?])?;
//! assert_eq!(results[0].to_vec::<f32>(), [2.25]);
//! # Ok::<(), opwright::ir::Diagnostic>(())
//! ```

mod array;
mod boundary;
mod machine;
pub(crate) mod memory;
mod plan;
pub(crate) mod view;

pub use array::Array;
pub(crate) use boundary::{nested, spelled};
pub(crate) use machine::{Argument, Cell, Launch, Launcher};
pub use machine::{Executor, Flow, Machine, Step};
pub(crate) use plan::{computed, shapes_of};

use crate::ir::{Body, Context, Diagnostic, Module, Name, Op, Traits, did_you_mean};
use std::io::Write;

/// The stack of the thread that interprets, which [`machine::DEEPEST`] regions and calls fit into.
const STACK: usize = 128 << 20;

/// Runs the functions of a module. Its globals start afresh with each call.
pub struct Interpreter<'a> {
    context: &'a Context,
    module: &'a Module,
    output: Box<dyn Write + Send + 'a>,
    memory_limit: usize,
    pub(crate) launcher: Option<Box<dyn Launcher + 'a>>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Interpreter<'a> {
    /// One that launches no kernels. `run::interpreter` gives one that does.
    pub fn new(context: &'a Context, module: &'a Module) -> Interpreter<'a> {
        let (output, memory_limit) = (Box::new(std::io::stdout()), usize::try_from(8u64 << 30).unwrap_or(usize::MAX));
        Interpreter { context, module, output, memory_limit, launcher: None, warnings: Vec::new() }
    }

    /// Sends what the program prints here, and not to standard output.
    pub fn print_to(mut self, output: impl Write + Send + 'a) -> Self {
        self.output = Box::new(output);
        self
    }

    /// Sets how many bytes may be allocated at once. The default is 8 GiB.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory_limit = bytes;
        self
    }

    /// What the last call noticed and went on from: the stray accesses of kernels.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The function with this name and the body that holds it, in the root module or else in one inside it.
    pub(crate) fn function(&self, name: &str) -> Result<(Op, &'a Body), Diagnostic> {
        let (mut tables, mut names) = (vec![(self.module.root, &self.module.holder)], Vec::new());
        let mut next = 0;
        while let Some(&(op, body)) = tables.get(next) {
            next += 1;
            if op.has(Traits::FUNCTION, body) && op.symbol_name(body) == Some(Name::new(name)) {
                return Ok((op, body));
            } else if op.has(Traits::FUNCTION, body) {
                names.extend(op.symbol_name(body).map(Name::as_str));
            } else if let Some(inner) = op.nested(body).filter(|_| op.is::<crate::builtin::ModuleOp>(body)) {
                tables.extend(inner.isolated_ops().into_iter().map(|op| (op, inner)));
            }
        }
        let message = format!("there is no function '@{name}'{}", did_you_mean(name, names));
        Err(Diagnostic::new(self.module.root.location(&self.module.holder), message))
    }

    /// Runs a function, and gives its results. What it writes to a memref argument is left in that argument.
    pub fn call(&mut self, function: &str, arguments: &mut [Array]) -> Result<Vec<Array>, Diagnostic> {
        self.module.verify(self.context)?;
        let (function, table) = self.function(function)?;
        let run = || {
            let memory = memory::Memory::new(self.memory_limit);
            let mut machine = Machine::new(self.context, table, memory, self.launcher.as_deref_mut(), &mut self.output);
            let results = machine.call_from_outside(function, arguments);
            self.warnings = machine.finish();
            results
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, run);
            let thread =
                thread.map_err(|error| function.error(format!("cannot be run: no thread starts: {error}"), table))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}
