//! The conversion target: which ops may remain, and which ops the target environment allows.

use crate::conversion::by_meaning;
use crate::dialect::spirv::{self, Capability, TargetEnv};
use crate::dialect::{arith, math};
use crate::ir::{Body, Dialect, Op, Type};
use crate::rewrite::{Conversion, Legality, NoMatch, Outcome, Rewriter};

/// How types are converted.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SpirvOptions {
    /// `index` becomes `i64`, and not `i32`.
    pub use_64bit_index: bool,
    /// Narrower scalars that the target lacks are held in 32 bits.
    pub emulate_narrow_scalars: bool,
    /// 8-bit floats are held as integers.
    pub emulate_unsupported_floats: bool,
    /// The bits of an `i1` in memory.
    pub bool_bits: u32,
    /// The result is a finished binary, which must be right on a device and need not look like MLIR's.
    pub(crate) standalone: bool,
    /// Every op on floats is lowered as if it had `fastmath<fast>`.
    pub(crate) fast_math: bool,
    /// The addresses of OpenCL have 64 bits, even if `index` has 32.
    pub(crate) wide_addresses: bool,
}

impl Default for SpirvOptions {
    fn default() -> SpirvOptions {
        SpirvOptions {
            use_64bit_index: false,
            emulate_narrow_scalars: true,
            emulate_unsupported_floats: true,
            bool_bits: 8,
            standalone: false,
            fast_math: false,
            wide_addresses: false,
        }
    }
}

/// Converts types and ops for one target environment. Pass it to [`convert`](crate::rewrite::convert).
#[derive(Clone)]
pub struct SpirvConversion {
    pub(super) env: TargetEnv,
    pub(super) options: SpirvOptions,
    illegal: Vec<&'static Dialect>,
    /// Its ops are lowered only where a rule has built them.
    helper: Option<&'static Dialect>,
    /// A whole kernel module is being converted. Nothing else may remain, and no unconverted code sees its types, so
    /// memory that the host does not see holds plain values, and a vector that SPIR-V lacks becomes an array.
    pub(super) whole: bool,
    /// Whether ops are checked against the environment.
    pub(super) checked: bool,
    /// The memrefs of floats that are held as integers, for atomics that SPIR-V has only on those.
    pub(super) held_as_bits: Vec<Type>,
}

impl SpirvConversion {
    /// A partial conversion: an op that no rule applies to stays.
    pub fn new(env: TargetEnv, options: SpirvOptions) -> SpirvConversion {
        SpirvConversion {
            env,
            options,
            illegal: Vec::new(),
            helper: None,
            whole: false,
            checked: true,
            held_as_bits: Vec::new(),
        }
    }

    /// Makes it an error for an op of `dialect` to remain.
    pub fn forbidding(mut self, dialect: &'static Dialect) -> SpirvConversion {
        self.illegal.push(dialect);
        self
    }

    pub(super) fn helped_by(self, dialect: &'static Dialect) -> SpirvConversion {
        SpirvConversion { helper: Some(dialect), ..self }
    }

    /// The target environment.
    pub fn env(&self) -> &TargetEnv {
        &self.env
    }

    /// What `index` becomes.
    pub fn index_type(&self) -> Type {
        if self.options.use_64bit_index { Type::I64 } else { Type::I32 }
    }

    /// The integer that holds an address of OpenCL.
    pub(super) fn address_type(&self) -> Type {
        if self.options.wide_addresses { Type::I64 } else { self.index_type() }
    }

    pub(super) fn is_shader(&self) -> bool {
        self.env.has(Capability::Shader)
    }

    pub(super) fn is_kernel(&self) -> bool {
        self.env.has(Capability::Kernel)
    }

    /// The one that `rewriter` runs under.
    pub fn of<'a>(rewriter: &Rewriter<'a>) -> Outcome<&'a SpirvConversion> {
        rewriter.conversion().ok_or(NoMatch::SILENT)
    }
}

impl Conversion for SpirvConversion {
    fn legality(&self, op: Op, body: &Body) -> Legality {
        if self.helper == Some(op.def(body).dialect) { Legality::Legal } else { self.legality_of_built(op, body) }
    }

    fn legality_of_built(&self, op: Op, body: &Body) -> Legality {
        match op.def(body).dialect {
            dialect if *dialect == spirv::DIALECT => Legality::Legal,
            dialect if self.whole && *dialect == crate::builtin::DIALECT => Legality::Optional,
            dialect if self.whole || self.illegal.contains(&dialect) => Legality::Illegal,
            _ => Legality::Optional,
        }
    }

    fn convert_type(&self, ty: Type) -> Outcome<Type> {
        self.value_type(ty)
    }

    fn check_available(&self, op: Op, body: &Body) -> Outcome {
        // A float that is held as an integer, or a vector that became an array, must not reach an op of numbers.
        op.check_declaration(body).map_err(|error| format!("'{}' {error}", op.name(body)))?;
        let Some(Err(lack)) = self.checked.then(|| self.env.check_op(op, body)) else { return Ok(()) };
        // OpenCL's function is only the last resort of one that GLSL lacks.
        let is_double = op.results(body).any(|result| result.ty(body).element() == Type::F64);
        if is_double && self.is_shader() && spirv::Opcode::of(op.def(body)).is_some_and(|it| it.set == "OpenCL.std") {
            return Err("Vulkan does not have this function for 'f64'; compute it in 'f32'".into());
        }
        Err(lack.into())
    }

    fn expands_first(&self, op: Op, body: &Body) -> bool {
        self.whole && super::wide::is_on_arrays(op, self, body)
    }

    fn adjust_built(&self, source: Op, built: Op, body: &mut Body) {
        if self.options.standalone && !self.options.fast_math && self.is_shader() {
            super::float::keep_apart(source, built, body);
        }
    }

    fn expand(&self, op: Op, rewriter: &mut Rewriter<'_>) -> Outcome {
        if !self.whole {
            return Err(NoMatch::SILENT);
        }
        super::wide::expand(op, rewriter).or_else(|refusal| {
            let dialects = [&arith::DIALECT, &math::DIALECT, &spirv::DIALECT];
            by_meaning::expand(op, |rw, ty| rw.convert_type(ty), &dialects, rewriter).map_err(|last| refusal.or(last))
        })
    }
}
