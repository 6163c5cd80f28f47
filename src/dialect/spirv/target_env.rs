//! What a target allows, and whether an op or a type stays within that.

use super::needs::{self, Need, Subject};
use super::*;
use crate::ir::{self, Attr, Body, Op, OpClass, Type};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A `#spirv.target_env`, with all that it implies. It is cheap to clone.
#[derive(Clone)]
pub struct TargetEnv(Arc<Allowed>);

struct Allowed {
    attr: TargetEnvAttr,
    version: Version,
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<&'static str>,
    /// The ops that have been found to be allowed.
    passed: needs::Recent,
}

impl Default for TargetEnv {
    /// Version 1.0 and `Shader`, with no extension.
    fn default() -> TargetEnv {
        TargetEnv::from_triple(VerCapExtAttr::get(Version::V1_0, &[Capability::Shader], &[]))
    }
}

impl TargetEnv {
    /// That of `op` or of the nearest op around it that has one; else the default.
    pub fn of(op: Op, scope: &ir::Scope<'_>) -> TargetEnv {
        scope.inherited_attr(op, TARGET_ENV).and_then(TargetEnv::from_attr).unwrap_or_default()
    }

    /// The one that a `#spirv.target_env` describes.
    pub fn from_attr(attr: Attr) -> Option<TargetEnv> {
        TargetEnvAttr::cast(attr).map(TargetEnv::new)
    }

    /// The one that allows just `triple`, on a device with the default limits.
    pub fn from_triple(triple: VerCapExtAttr) -> TargetEnv {
        let limits = ResourceLimitsAttr::get(16384, 128, None, 32, None, None, None, None);
        TargetEnv::new(TargetEnvAttr::get(triple, ClientAPI::Unknown, None, None, None, limits))
    }

    fn new(attr: TargetEnvAttr) -> TargetEnv {
        let (triple, version) = (attr.triple(), attr.triple().version());
        let (mut capabilities, mut pending) = (FxHashSet::default(), triple.capabilities());
        while let Some(capability) = pending.pop() {
            if capabilities.insert(capability) {
                pending.extend(needs::implied_by(capability));
            }
        }
        let absorbed = needs::absorbed_by(version.0);
        // As in MLIR, this capability may be listed without its extension.
        let implied = capabilities
            .contains(&Capability::GroupUniformArithmeticKHR)
            .then_some("SPV_KHR_uniform_group_instructions");
        let extensions = absorbed.chain(triple.extensions()).chain(implied).collect();
        TargetEnv(Arc::new(Allowed { attr, version, capabilities, extensions, passed: Default::default() }))
    }

    /// The version that `op` will be written in: that which its module requires, or else that of its target.
    pub(super) fn version_around(op: Op, scope: &ir::Scope<'_>) -> Option<Version> {
        let required = scope.ancestors(op).find_map(|(op, scope)| ModuleOp::cast(op, scope)?.vce_triple(scope));
        let target = scope.inherited_attr(op, TARGET_ENV).and_then(TargetEnvAttr::cast).map(TargetEnvAttr::triple);
        required.or(target).map(VerCapExtAttr::version)
    }

    /// The attribute, which also holds the device and its limits.
    pub fn attr(&self) -> TargetEnvAttr {
        self.0.attr
    }

    /// The highest version allowed.
    pub fn version(&self) -> Version {
        self.0.version
    }

    /// Whether the capability is listed, or implied by one that is.
    pub fn has(&self, capability: Capability) -> bool {
        self.0.capabilities.contains(&capability)
    }

    /// Whether the extension is listed, or is part of the version.
    pub fn has_extension(&self, name: &str) -> bool {
        self.0.extensions.contains(name)
    }

    /// Checks the op, its enum attributes and its types. The error says what the target lacks.
    pub fn check_op(&self, op: Op, body: &Body) -> Result<(), String> {
        let check = || needs::subjects(op, body, |subject| self.check(subject));
        self.0.passed.once(op, body, check).map_err(|lack| format!("'{}' {lack}", op.name(body)))
    }

    /// Checks a type, as a value or else in memory of this storage class.
    pub fn check_type(&self, ty: Type, storage_class: Option<StorageClass>) -> Result<(), String> {
        self.check(Subject::Type(ty, storage_class)).map_err(|lack| format!("'{ty}' {lack}"))
    }

    fn check(&self, subject: Subject) -> Result<(), String> {
        subject.needs().iter().try_for_each(|need| self.meet(need).map(drop))
    }

    /// The position in `need` of the first choice that is allowed.
    pub(super) fn meet(&self, need: &Need) -> Result<usize, String> {
        let lacks =
            |what: &str, names: Vec<String>| format!("needs the {what} {}, which the target lacks", names.join(" or "));
        match need {
            Need::Version(version) if version.0 <= self.version().0 => Ok(0),
            Need::Version(version) => Err(format!("needs SPIR-V {version}, but the target has {}", self.version())),
            Need::Capability(any) => (any.iter().position(|&capability| self.has(capability)))
                .ok_or_else(|| lacks("capability", any.iter().map(ToString::to_string).collect())),
            Need::Extension(any) => (any.iter().position(|name| self.has_extension(name)))
                .ok_or_else(|| lacks("extension", any.iter().map(ToString::to_string).collect())),
        }
    }
}
