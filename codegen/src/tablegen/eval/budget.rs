//! Holds evaluation to the limits on time, memory and depth.

use super::Evaluator;
use super::term::Term;
use crate::diagnostic::Error;
use crate::tablegen::{Result, limits};

pub struct Budget {
    steps: usize,
    /// Bytes allocated outside the terms.
    bytes: usize,
    stack_base: usize,
}

impl Budget {
    pub fn new() -> Self {
        Self { steps: 0, bytes: 0, stack_base: stack_address() }
    }
}

fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl Evaluator<'_> {
    #[cold]
    fn past_limit(&self, what: &str, limit: usize, unit: &str) -> Error {
        self.error(format!("{what} than the limit of {limit}{unit}"))
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.budget.steps += steps;
        if self.budget.steps > limits::STEPS {
            return Err(self.past_limit("evaluation takes more steps", limits::STEPS, ""));
        }
        if self.budget.bytes + self.terms.bytes > limits::MEMORY {
            return Err(self.past_limit("evaluation needs more memory", limits::MEMORY >> 20, " MiB"));
        }
        // The depths of instantiation and of expressions multiply, so their own limits do not bound the stack.
        if self.budget.stack_base.abs_diff(stack_address()) > limits::STACK / 4 * 3 {
            return Err(self.error("evaluation recurses too deeply").with_help("look for a recursion that never ends"));
        }
        Ok(())
    }

    pub(super) fn allocate(&mut self, bytes: usize) -> Result<()> {
        self.budget.bytes += bytes;
        self.spend(1)
    }

    pub(super) fn check_recursion(&self) -> Result<()> {
        if self.chain.len() > limits::INSTANTIATION_DEPTH {
            let error = self.past_limit("instantiations nest deeper", limits::INSTANTIATION_DEPTH, "");
            return Err(error.with_help("a class that instantiates itself needs an `!if` to end the recursion"));
        }
        Ok(())
    }

    /// To be called before a list or dag of this length is built.
    pub(super) fn check_length(&mut self, length: usize) -> Result<()> {
        if length > limits::LIST_LENGTH {
            return Err(self.past_limit("this has more elements", limits::LIST_LENGTH, ""));
        }
        self.spend(length)
    }

    /// To be called before a string of this size is built.
    pub(super) fn check_size(&self, size: usize) -> Result<()> {
        if size > limits::VALUE_SIZE {
            return Err(self.past_limit("this value is larger", limits::VALUE_SIZE >> 20, " MiB"));
        }
        Ok(())
    }

    /// To be called on each new term, so that none grows beyond what a recursive walk can take.
    pub(super) fn check_term(&mut self, term: Term) -> Result<()> {
        let limit = if term.is_concrete { limits::VALUE_DEPTH } else { limits::EXPRESSION_DEPTH };
        if term.depth > limit {
            return Err(self.past_limit("this value nests deeper", limit as usize, ""));
        }
        if term.is_concrete {
            self.check_size(term.size as usize)?;
        }
        self.spend(1)
    }
}
