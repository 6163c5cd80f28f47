//! `--spirv-update-vce`: the least version, capabilities and extensions that a module needs, within its target.

use super::interface::{References, is_listed};
use super::*;
use crate::dialect::spirv::needs::{self, Need, Subject};
use crate::ir::{Attr, Enum, Op};
use rustc_hash::FxHashSet;

struct Deduced {
    target: TargetEnv,
    version: Version,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
    seen: FxHashSet<Subject>,
}

/// Each subject of the ops in `body`, once, with the first op that has it.
fn subjects_in(body: &Body, target: &TargetEnv) -> Vec<(Subject, Op)> {
    let (recent, mut seen, mut found) = (needs::Recent::default(), FxHashSet::default(), Vec::new());
    body.walk_with(|op| {
        let mut note = |subject| {
            found.extend(seen.insert(subject).then_some((subject, op)));
            Ok::<_, std::convert::Infallible>(())
        };
        let Ok(()) = recent.once(op, body, || {
            needs::subjects(op, body, &mut note)?;
            let chosen = for_chosen_pointer(op, body).filter(|&capability| target.has(capability));
            chosen.map(Subject::Capability).into_iter().try_for_each(note)
        });
    });
    found
}

/// What a shader needs if `op` selects a pointer, loads one, or passes one to a block.
fn for_chosen_pointer(op: Op, body: &Body) -> Option<Capability> {
    let chooses = op.is::<SelectOp>(body) || op.is::<LoadOp>(body);
    let passed = if op.successors(body).is_empty() { &[] } else { op.operands(body) };
    if !chooses && passed.is_empty() {
        return None;
    }
    let values = op.results(body).filter(|_| chooses).chain(passed.iter().copied());
    let needed = values.filter_map(|value| match PointerType::cast(value.ty(body))?.storage_class() {
        StorageClass::StorageBuffer => Some(Capability::VariablePointersStorageBuffer),
        StorageClass::Workgroup => Some(Capability::VariablePointers),
        _ => None,
    });
    needed.max_by_key(|capability| capability.0)
}

impl Deduced {
    fn add(&mut self, subject: Subject, op: Op, body: &Body) -> Verdict {
        if self.seen.insert(subject) {
            subject.needs().iter().try_for_each(|need| self.meet(need)).map_err(|lack| op.error(lack, body))?;
        }
        Ok(())
    }

    fn meet(&mut self, need: &Need) -> Result<(), String> {
        let choice = self.target.meet(need)?;
        match need {
            Need::Version(version) => self.version = Version(self.version.0.max(version.0)),
            Need::Capability(any) if !self.capabilities.contains(&any[choice]) => self.capabilities.push(any[choice]),
            Need::Extension(any) if !self.extensions.contains(&any[choice]) => self.extensions.push(any[choice]),
            _ => {}
        }
        Ok(())
    }

    /// Adds what a decoration needs, unless what is there will do.
    fn add_decorations(&mut self, op: Op, table: &Body) -> Verdict {
        let built_in =
            op.attr("built_in", table).and_then(|name| BuiltIn::from_spelling(name.as_str()?)).map(Enum::attr);
        let linkage = op
            .attr("linkage_attributes", table)
            .and_then(LinkageAttributesAttr::cast)
            .map(|it| it.linkage_type().attr());
        for need in built_in.into_iter().chain(linkage).flat_map(|attr: Attr| Subject::Attr(attr).needs()) {
            let is_met = match need {
                Need::Capability(any) => any.iter().any(|capability| self.capabilities.contains(capability)),
                _ => false,
            };
            if !is_met {
                self.meet(need).map_err(|lack| op.error(lack, table))?;
            }
        }
        Ok(())
    }

    fn add_implied(&mut self) {
        let mut done = 0;
        while let Some(&capability) = self.capabilities.get(done) {
            for implied in needs::implied_by(capability) {
                self.capabilities.extend((!self.capabilities.contains(&implied)).then_some(implied));
            }
            done += 1;
        }
    }
}

pub(in super::super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let (target, seen) = (stated_target(anchor)?, FxHashSet::default());
    let mut deduced =
        Deduced { target, version: Version::V1_0, capabilities: Vec::new(), extensions: Vec::new(), seen };
    let table = &anchor.scope();
    let mut nested = table.map_nested(&table.isolated_ops(), |body| subjects_in(body, &deduced.target)).into_iter();
    for op in table.top_ops() {
        if let Some(body) = op.nested(table) {
            nested.next().into_iter().flatten().try_for_each(|(subject, op)| deduced.add(subject, op, body))?;
        }
        needs::subjects(op, table, |subject| deduced.add(subject, op, table))?;
    }
    needs::subjects(anchor.op, anchor.outer, |subject| deduced.add(subject, anchor.op, anchor.outer))?;
    for op in table.top_ops() {
        // A parameter that nothing uses still has its type declared.
        let signature = FuncOp::cast(op, table).and_then(|function| function.function_type(table).signature());
        signature.unwrap_or_default().0.iter().try_for_each(|&ty| deduced.add(Subject::Type(ty, None), op, table))?;
    }
    deduced.add_implied();
    table.top_ops().try_for_each(|op| deduced.add_decorations(op, table))?;
    deduced.add_implied();
    for capability in deduced.capabilities.clone() {
        // On an older target, an extension can stand in for the version.
        if let Err(lack) = deduced.meet(&Need::Version(needs::version_for(capability))) {
            let extensions = needs::extensions_for(capability);
            crate::ensure!(!extensions.is_empty(), "uses {capability}, which {lack}");
            deduced.meet(&Need::Extension(extensions))?;
        }
    }
    let Deduced { version, capabilities, extensions, .. } = deduced;
    fit_interfaces(version, anchor);
    anchor.set_attr("vce_triple", VerCapExtAttr::get(version, &capabilities, &extensions).attr());
    Ok(())
}

/// What an entry point must list depends on the version.
fn fit_interfaces(version: Version, anchor: &mut Anchor<'_>) {
    let references = (version.0 >= Version::V1_4.0).then(|| References::new(&anchor.scope()));
    let table = &mut *anchor.body;
    for entry in table.top_ops().filter_map(|op| EntryPointOp::cast(op, table)).collect::<Vec<_>>() {
        let mut names = entry.interface(table);
        if let (Some(references), Some(function)) = (&references, table.symbol(entry.r#fn(table))) {
            names.extend(references.interface(function, version, table));
        }
        let mut seen = FxHashSet::default();
        names.retain(|&name| is_listed(name, version, table) && seen.insert(name));
        entry.set_interface(&names, table);
    }
}
