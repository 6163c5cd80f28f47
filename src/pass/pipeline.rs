//! A list of passes, each with the nesting of ops that it runs in. The module is verified after each.

use super::options::split_outside;
use super::{Pass, PassDef, PassOptions, Registry};
use crate::ir::{Context, Location, Module, Verdict};
use crate::rewrite::{Anchor, Firing};
use std::time::{Duration, Instant};

const ANY: &str = "any";
const MOST_NESTING: usize = 64;

struct Step {
    /// The name of the root op, and then those of the ops to descend into.
    path: Vec<String>,
    def: &'static PassDef,
    run: Pass,
}

/// What [`Pipeline::run_observed`] reports after each pass.
#[non_exhaustive]
pub struct Event<'a> {
    /// The pass.
    pub pass: &'static PassDef,
    /// The module after it, unless it failed.
    pub module: Option<&'a Module>,
    /// The time that the pass and the verifier took.
    pub time: Duration,
    /// Which rule fired where, if that was asked for.
    pub trace: &'a [(Location, String)],
}

/// Passes to run in order.
#[derive(Default)]
pub struct Pipeline {
    steps: Vec<Step>,
}

impl Pipeline {
    /// Reads `builtin.module(pass{option=value}, func.func(pass), ...)`.
    pub fn parse(text: &str, registry: &Registry) -> Result<Pipeline, String> {
        let mut pipeline = Pipeline::default();
        match split_outside(text, |c| c == ',')?[..] {
            [only] if only.ends_with(')') => pipeline.add_element(only, &mut Vec::new(), registry)?,
            _ => return Err(format!("a pipeline names the op that it runs on, as in 'builtin.module({text})'")),
        }
        Ok(pipeline)
    }

    fn add_element(&mut self, element: &str, path: &mut Vec<String>, registry: &Registry) -> Result<(), String> {
        let (name, rest) = element.split_at(element.find(['(', '{']).unwrap_or(element.len()));
        let Some(inner) = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
            let def = registry.pass(name.trim())?;
            let host = path.last().map_or(ANY, String::as_str);
            if !def.anchor.is_empty() && host != ANY && host != def.anchor {
                return Err(format!("'{0}' runs on '{1}', not on '{host}'; write '{1}({0})'", def.name, def.anchor));
            }
            return self.add_step(path.clone(), def, rest);
        };
        if path.len() == MOST_NESTING {
            return Err(format!("a pipeline may nest at most {MOST_NESTING} deep"));
        }
        path.push(name.trim().to_owned());
        split_outside(inner, |c| c == ',')?.into_iter().try_for_each(|each| self.add_element(each, path, registry))?;
        path.pop();
        Ok(())
    }

    /// Adds a pass that runs on the root op, or, if it wants another kind of op, on those directly in the root.
    pub fn add(&mut self, pass: &'static PassDef, options: &str) -> Result<(), String> {
        self.add_step(vec![ANY.to_owned()], pass, options)
    }

    fn add_step(&mut self, path: Vec<String>, def: &'static PassDef, options: &str) -> Result<(), String> {
        self.steps.push(Step { path, def, run: (def.create)(&PassOptions::parse(def, options)?)? });
        Ok(())
    }

    /// Runs the passes. After an error the module may be half converted.
    pub fn run(&self, module: &mut Module, context: &Context) -> Verdict {
        self.run_observed(module, context, false, |_| ())
    }

    /// Like [`Pipeline::run`], and tells `observe` about each pass.
    pub fn run_observed(
        &self,
        module: &mut Module,
        context: &Context,
        traces: bool,
        mut observe: impl FnMut(Event<'_>),
    ) -> Verdict {
        for step in &self.steps {
            let (start, mut trace) = (Instant::now(), Vec::new());
            let verdict = step.run(module, context, traces.then_some(&mut trace));
            let trace: Vec<_> = trace.into_iter().map(|firing| (firing.location, firing.text)).collect();
            observe(Event {
                pass: step.def,
                module: verdict.is_ok().then_some(module),
                time: start.elapsed(),
                trace: &trace,
            });
            verdict?;
        }
        Ok(())
    }

    /// Like [`Pipeline::run`], and adds each use of a rule to `trace`.
    pub(crate) fn run_traced(&self, module: &mut Module, context: &Context, trace: &mut Vec<Firing>) -> Verdict {
        self.steps.iter().try_for_each(|step| step.run(module, context, Some(trace)))
    }
}

fn is_named(anchor: &Anchor<'_>, name: &str) -> bool {
    name == ANY || anchor.op.name(anchor.outer) == name
}

impl Step {
    fn run(&self, module: &mut Module, context: &Context, trace: Option<&mut Vec<Firing>>) -> Verdict {
        let work = |root: &mut Anchor<'_>| {
            crate::ensure!(is_named(root, &self.path[0]), "is the root, but the pipeline runs on '{}'", self.path[0]);
            self.descend(root, &self.path[1..])
        };
        Anchor::traced(module, context, trace, &work)?;
        let is_on_path = |depth: usize, name: &str| self.path.get(depth).is_none_or(|own| own == ANY || own == name);
        module.verify_around(context, &is_on_path).map_err(|error| {
            let location = error.location();
            error.with_note(location, format!("found after the pass '{}'", self.def.name))
        })
    }

    fn descend(&self, anchor: &mut Anchor<'_>, path: &[String]) -> Verdict {
        let (name, rest) = match path {
            [name, rest @ ..] => (name.as_str(), rest),
            [] if self.def.anchor.is_empty() || is_named(anchor, self.def.anchor) => return (self.run)(anchor),
            [] if self.path.len() == 1 && anchor.outer.owner.is_none() => (self.def.anchor, path),
            [] => return Ok(()),
        };
        let body = &*anchor.body;
        let ops: Vec<_> =
            body.top_ops().filter(|op| op.nested(body).is_some() && (name == ANY || op.name(body) == name)).collect();
        anchor.for_each(&ops, |inner| self.descend(inner, rest))
    }
}
