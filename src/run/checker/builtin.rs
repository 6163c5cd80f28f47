//! The builtin variables of a compute shader.

use super::code::Code;

/// Who an invocation is.
pub(super) struct Identity<'a> {
    pub code: &'a Code,
    pub groups: [u32; 3],
    pub group: [u32; 3],
    pub local: [u32; 3],
    pub index: u32,
}

/// The value of one component.
pub(super) type Builtin = fn(&Identity<'_>, usize) -> u64;

/// The position of `index` in a grid of these sizes, where x runs fastest.
pub(super) fn position(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}

impl Identity<'_> {
    fn lane(&self) -> u32 {
        self.index % self.code.subgroup
    }

    /// One word of the ballot of the lanes that pass `test` against this one.
    fn mask(&self, word: usize, test: fn(&u32, &u32) -> bool) -> u64 {
        let lanes = (0..self.code.subgroup).filter(|lane| *lane as usize / 32 == word && test(lane, &self.lane()));
        lanes.map(|lane| 1 << (lane % 32)).sum()
    }
}

/// The builtin with this name, and its number of components.
pub(super) fn named(name: &str) -> Option<(Builtin, usize)> {
    Some(match name.trim_end_matches("KHR") {
        "LocalInvocationId" => (|it, axis| it.local[axis].into(), 3),
        "GlobalInvocationId" => {
            (|it, axis| u64::from(it.group[axis]) * u64::from(it.code.workgroup[axis]) + u64::from(it.local[axis]), 3)
        }
        "WorkgroupId" => (|it, axis| it.group[axis].into(), 3),
        "NumWorkgroups" => (|it, axis| it.groups[axis].into(), 3),
        "WorkgroupSize" => (|it, axis| it.code.workgroup[axis].into(), 3),
        "LocalInvocationIndex" => (|it, _| it.index.into(), 1),
        "SubgroupSize" | "SubgroupMaxSize" => (|it, _| it.code.subgroup.into(), 1),
        "NumSubgroups" => (|it, _| it.code.invocations().div_ceil(it.code.subgroup).into(), 1),
        "SubgroupLocalInvocationId" => (|it, _| it.lane().into(), 1),
        "SubgroupId" => (|it, _| (it.index / it.code.subgroup).into(), 1),
        "DeviceIndex" => (|_, _| 0, 1),
        "SubgroupEqMask" => (|it, word| it.mask(word, u32::eq), 4),
        "SubgroupGeMask" => (|it, word| it.mask(word, u32::ge), 4),
        "SubgroupGtMask" => (|it, word| it.mask(word, u32::gt), 4),
        "SubgroupLeMask" => (|it, word| it.mask(word, u32::le), 4),
        "SubgroupLtMask" => (|it, word| it.mask(word, u32::lt), 4),
        _ => return None,
    })
}
