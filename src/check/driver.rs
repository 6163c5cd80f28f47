//! Runs the driver that a set of rules is applied by, on one case.

use super::case::Case;
use crate::conversion::to_spirv::{self, SpirvConversion, SpirvOptions};
use crate::dialect::spirv::{TARGET_ENV, TargetEnv};
use crate::dialect::{func, gpu};
use crate::ir::{Attr, Body, Builder, Context, Location, Module, Name, OpClass, Point, Traits, Verdict};
use crate::pass::Pipeline;
use crate::rewrite::{Anchor, GreedyOptions, PatternSet, Patterns, Rule, apply_greedily, convert};
use std::sync::Arc;

/// A name, the version and the capabilities, and whether `index` has 64 bits.
pub(super) const TARGETS: [(&str, &str, bool); 6] = [
    ("Vulkan with every type", "v1.5, [Shader, Int8, Int16, Int64, Float16, Float64, BFloat16TypeKHR]", false),
    ("Vulkan with 32-bit types alone", "v1.3, [Shader]", false),
    ("OpenCL with every type", "v1.4, [Kernel, Addresses, Vector16, Int8, Int16, Int64, Float16, Float64]", true),
    ("Vulkan with every float and 32-bit integers", "v1.3, [Shader, Float16, Float64]", false),
    ("Vulkan with every integer and f32", "v1.5, [Shader, Int8, Int16, Int64]", true),
    ("OpenCL with every float and 32-bit integers", "v1.2, [Kernel, Addresses, Float16, Float64]", false),
];
const EXTENSIONS: &str = "SPV_KHR_bfloat16, SPV_KHR_no_integer_wrap_decoration, SPV_KHR_storage_buffer_storage_class";

enum How<'a> {
    Greedy(Arc<Patterns>),
    /// As `--convert-arith-to-spirv` and its kin do, with casts around what is converted.
    Partial(SpirvConversion, Arc<Patterns>),
    /// As `compile` does, with the function's own types converted.
    Whole(TargetEnv, SpirvOptions),
    Pipeline(&'a Pipeline),
    ToLlvm(Pipeline),
}

pub(super) struct Driver<'a> {
    how: How<'a>,
    /// Completes "the rule is wrong ...".
    pub name: String,
    pub index_widths: &'static [u8],
    /// Whether a quick check can do without it.
    pub is_spare: bool,
    /// What the module around the case says of its target.
    stated_target: Option<Attr>,
}

/// The function that a driver has made, and the rules that it took.
pub(super) struct Rewritten {
    pub module: Module,
    pub fired: Vec<usize>,
    /// Whether the record of one of them is `lenient`.
    pub is_lenient: bool,
}

/// Tells a rule from all others.
pub(super) fn identity(rule: &Rule) -> usize {
    std::ptr::from_ref(rule) as usize
}

pub(super) fn target(triple: &str, context: &Context) -> TargetEnv {
    let text = format!("#spirv.target_env<#spirv.vce<{triple}, [{EXTENSIONS}]>, #spirv.resource_limits<>>");
    crate::text::parse_attr(context, &text)
        .ok()
        .and_then(TargetEnv::from_attr)
        .expect("the context has the spirv dialect")
}

fn is_lowering(set: &str) -> bool {
    to_spirv::ALL_SETS.iter().any(|own| own.name == set)
}

impl<'a> Driver<'a> {
    /// Whether two sets have the same drivers.
    pub fn are_alike(one: &str, other: &str) -> bool {
        one == other || [one, other].iter().all(|set| matches!(*set, "fold" | "canonicalize"))
    }

    pub fn of(
        set: &str,
        given: Option<&'a Pipeline>,
        sets: &[&'static PatternSet],
        context: &Context,
    ) -> Vec<Driver<'a>> {
        // A rule of `index` must hold for either width. `arith` takes it to have 64 bits.
        let plain =
            |how| vec![Driver { how, name: String::new(), index_widths: &[64], is_spare: false, stated_target: None }];
        let built_in = crate::pipeline::registry();
        let own = built_in.pattern_sets().iter().chain(sets).copied().find(|own| own.name == set);
        match (given, own) {
            (Some(pipeline), _) => plain(How::Pipeline(pipeline)),
            _ if matches!(set, "fold" | "canonicalize") => {
                plain(How::Greedy(Arc::new(Patterns::canonicalizations(context))))
            }
            _ if is_lowering(set) => Driver::lowerings(context),
            _ if crate::conversion::spirv_to_llvm::PATTERN_SETS.iter().any(|own| own.name == set) => {
                plain(How::ToLlvm(
                    Pipeline::parse("builtin.module(convert-spirv-to-llvm)", &built_in).expect("the pass is built in"),
                ))
            }
            (_, own) => {
                let patterns = Arc::new(Patterns::new(context, own.as_slice()));
                let [mut drivers, mut for_vulkan] = [(); 2].map(|()| plain(How::Greedy(patterns.clone())));
                (for_vulkan[0].is_spare, for_vulkan[0].stated_target) =
                    (true, Some(target(TARGETS[0].1, context).attr().attr()));
                drivers.append(&mut for_vulkan);
                drivers
            }
        }
    }

    fn lowerings(context: &Context) -> Vec<Driver<'a>> {
        let (patterns, mut drivers) = (Arc::new(Patterns::new(context, &to_spirv::ALL_SETS)), Vec::new());
        for (position, (name, triple, use_64bit_index)) in TARGETS.into_iter().enumerate() {
            let (env, index_widths) = (target(triple, context), if use_64bit_index { &[64] } else { &[32] });
            let options = SpirvOptions { use_64bit_index, ..SpirvOptions::default() };
            let partial = How::Partial(SpirvConversion::new(env.clone(), options), patterns.clone());
            let whole = How::Whole(env, SpirvOptions { standalone: true, ..options });
            for (how, command, is_spare) in [(whole, "compile", position > 1), (partial, "opt", position > 0)] {
                drivers.push(Driver {
                    how,
                    name: format!(" in `{command}` for {name}"),
                    index_widths,
                    is_spare,
                    stated_target: None,
                });
            }
        }
        drivers
    }

    /// `None` if the driver refuses the case.
    pub fn run(&self, case: &Case, context: &Context) -> Option<Rewritten> {
        let mut module = self.module(case);
        let mut trace = Vec::new();
        let mut traced = |work: &(dyn Fn(&mut Anchor<'_>) -> Verdict + Sync)| {
            Anchor::traced(&mut module, context, Some(&mut trace), work)
        };
        let verdict = match &self.how {
            How::Greedy(patterns) => traced(&|anchor| apply_greedily(anchor, patterns, GreedyOptions::default())),
            How::Partial(target, patterns) => {
                traced(&|anchor| anchor.for_each_nested(|inner| convert(inner, target, patterns)))
            }
            How::Whole(env, options) => traced(&|anchor| {
                let stub = anchor.body.ops_of::<gpu::ModuleOp>().next().expect("it was built");
                let body = std::mem::take(stub.op().nested_mut(anchor.body).expect("it was built"));
                to_spirv::lower_module(stub, body, env.clone(), *options, anchor).map(drop)
            }),
            How::Pipeline(pipeline) => pipeline.run_traced(&mut module, context, &mut trace),
            How::ToLlvm(pipeline) => pipeline.run_traced(&mut module, context, &mut trace),
        };
        let is_lenient = trace.iter().any(|firing| firing.is_lenient);
        let mut fired: Vec<_> = trace.into_iter().map(|firing| firing.rule).collect();
        fired.sort_unstable();
        fired.dedup();
        verdict.ok().map(|()| Rewritten { module, fired, is_lenient })
    }

    /// A module around the case.
    pub fn module(&self, case: &Case) -> Module {
        let env = if let How::Whole(env, _) = &self.how { Some(env.attr().attr()) } else { None };
        module_around(case, env, self.stated_target)
    }
}

/// With `kernel_target`, the function stands in a `gpu.module` that has it.
pub(super) fn module_around(case: &Case, kernel_target: Option<Attr>, target: Option<Attr>) -> Module {
    let holding = |build: &dyn Fn(&mut Builder<'_>)| {
        let (mut body, block) = Body::with_block();
        build(&mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN));
        body
    };
    let mut inner = holding(&|b| {
        let function = func::FuncOp::build(Name::new("case"), case.ty(), b).op();
        b.set_nested(function, Box::new(case.body.clone()));
    });
    if kernel_target.is_some() {
        inner = holding(&|b| {
            let module = gpu::ModuleOp::build(Name::new("cases"), b).op();
            b.set_nested(module, Box::new(inner.clone()));
            b.set_attr(module, TARGET_ENV, kernel_target);
        });
    }
    Module::build(Location::UNKNOWN, |b| {
        b.insert(crate::builtin::ModuleOp::state().attr(TARGET_ENV, target).nested(inner))
    })
}

impl Rewritten {
    /// The body that holds the function of the case, and the function's own.
    pub fn function(&self) -> Option<(&Body, &Body)> {
        fn find(table: &Body) -> Option<(&Body, &Body)> {
            match table.symbol(Name::new("case")).filter(|op| op.has(Traits::FUNCTION, table)) {
                Some(function) => Some((table, function.nested(table)?)),
                None => table.top_ops().find_map(|op| find(op.nested(table)?)),
            }
        }
        find(self.module.body()?)
    }
}
