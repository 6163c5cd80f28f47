//! What a module needs of a device that no capability says: it follows from its instructions and their types.

use ash::vk;
use rspirv::spirv::{ExecutionMode as Mode, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::requirements::{self, Atomic, Feature};
use crate::target::spirv::words::Binary;

/// As much of a type as matters here. A vector counts as its component.
#[derive(Clone, Copy)]
struct Scalar {
    is_float: bool,
    width: u32,
    /// For a pointer to such a scalar.
    class: Option<StorageClass>,
}

#[derive(Default)]
pub(super) struct Usage {
    /// Each with what it is for.
    pub(super) features: Vec<(&'static str, Feature)>,
    /// The modes that control floats, each with its entry point's function and its width.
    float_modes: Vec<(u32, Mode, u32)>,
}

impl Usage {
    /// `binary` is valid.
    pub(super) fn of(binary: &Binary<'_>) -> Usage {
        let (mut usage, mut scalars) = (Usage::default(), FxHashMap::<u32, Scalar>::default());
        for at in binary.instructions() {
            let Some(entry) = at.grammar() else { continue };
            let scalar = |position: usize| at.words.get(position).and_then(|id| scalars.get(id)).copied();
            let mut needs = |purpose, feature: Option<Feature>| {
                let is_new = |feature: &Feature| usage.features.iter().all(|known| known.1.name != feature.name);
                usage.features.extend(feature.filter(is_new).map(|feature| (purpose, feature)));
            };
            match (entry.opcode, at.words) {
                (Op::ExecutionModeId, &[_, mode, ..]) if mode == Mode::LocalSizeId as u32 => {
                    needs("LocalSizeId", Some(requirements::MAINTENANCE_4))
                }
                (Op::ExecutionMode, &[function, mode, width]) => {
                    let is_control = (Mode::DenormPreserve as u32..=Mode::RoundingModeRTZ as u32).contains(&mode);
                    usage
                        .float_modes
                        .extend(Mode::from_u32(mode).filter(|_| is_control).map(|mode| (function, mode, width)));
                }
                (Op::Variable, &[_, _, class, _]) if class == StorageClass::Workgroup as u32 => {
                    needs("workgroup memory with an initializer", Some(requirements::ZEROED_WORKGROUP_MEMORY));
                }
                (Op::GroupNonUniformRotateKHR, &[_, _, _, _, _, _]) => {
                    needs("a clustered rotation", Some(requirements::CLUSTERED_ROTATION))
                }
                (op, _) if entry.opname.starts_with("Atomic") => {
                    let kind = match op {
                        Op::AtomicFAddEXT => Atomic::Add,
                        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => Atomic::MinMax,
                        _ => Atomic::Plain,
                    };
                    let feature = |pointer: Scalar| {
                        requirements::of_atomic(
                            kind,
                            pointer.is_float,
                            pointer.width,
                            pointer.class == Some(StorageClass::Workgroup),
                        )
                    };
                    needs("an atomic", scalar(if op == Op::AtomicStore { 0 } else { 2 }).and_then(feature));
                }
                _ => {}
            }
            let is_extended = |it: Scalar| it.width < 32 || it.width == 64 && !it.is_float;
            if entry.opname.starts_with("GroupNonUniform") && scalar(0).or(scalar(3)).is_some_and(is_extended) {
                needs("a subgroup operation", Some(requirements::EXTENDED_SUBGROUP_TYPES));
            }
            let defined = match (entry.opcode, at.words) {
                (Op::TypeInt | Op::TypeFloat, &[id, width, ..]) => {
                    Some((id, Scalar { is_float: entry.opcode == Op::TypeFloat, width, class: None }))
                }
                (Op::TypeVector, &[id, ..]) => scalar(1).map(|component| (id, component)),
                (Op::TypePointer, &[id, class, _]) => {
                    scalar(2).map(|pointee| (id, Scalar { class: StorageClass::from_u32(class), ..pointee }))
                }
                _ => at.result().ok().and_then(|(ty, id)| Some((id?, *scalars.get(&ty?)?))),
            };
            scalars.extend(defined);
        }
        usage
    }

    pub(super) fn controls_floats(&self) -> bool {
        !self.float_modes.is_empty()
    }

    /// Whether the device has each mode that controls floats, and lets the widths differ as they do.
    pub(super) fn check_float_modes(&self, has: &vk::PhysicalDeviceFloatControlsProperties<'_>) -> Result<(), String> {
        for &(function, mode, width) in &self.float_modes {
            let (by_width, independence, rival) = match mode {
                Mode::SignedZeroInfNanPreserve => (
                    [
                        has.shader_signed_zero_inf_nan_preserve_float16,
                        has.shader_signed_zero_inf_nan_preserve_float32,
                        has.shader_signed_zero_inf_nan_preserve_float64,
                    ],
                    vk::ShaderFloatControlsIndependence::ALL,
                    mode,
                ),
                Mode::DenormPreserve => (
                    [
                        has.shader_denorm_preserve_float16,
                        has.shader_denorm_preserve_float32,
                        has.shader_denorm_preserve_float64,
                    ],
                    has.denorm_behavior_independence,
                    Mode::DenormFlushToZero,
                ),
                Mode::DenormFlushToZero => (
                    [
                        has.shader_denorm_flush_to_zero_float16,
                        has.shader_denorm_flush_to_zero_float32,
                        has.shader_denorm_flush_to_zero_float64,
                    ],
                    has.denorm_behavior_independence,
                    Mode::DenormPreserve,
                ),
                Mode::RoundingModeRTE => (
                    [
                        has.shader_rounding_mode_rte_float16,
                        has.shader_rounding_mode_rte_float32,
                        has.shader_rounding_mode_rte_float64,
                    ],
                    has.rounding_mode_independence,
                    Mode::RoundingModeRTZ,
                ),
                _ => (
                    [
                        has.shader_rounding_mode_rtz_float16,
                        has.shader_rounding_mode_rtz_float32,
                        has.shader_rounding_mode_rtz_float64,
                    ],
                    has.rounding_mode_independence,
                    Mode::RoundingModeRTE,
                ),
            };
            if by_width.get(width as usize / 32) != Some(&vk::TRUE) {
                let advice =
                    if mode == Mode::SignedZeroInfNanPreserve { ", which --fast-math does without" } else { "" };
                return Err(format!("it lacks the mode {mode:?} for floats of {width} bits{advice}"));
            }
            let is_tied = |other: u32| match independence {
                vk::ShaderFloatControlsIndependence::ALL => false,
                vk::ShaderFloatControlsIndependence::TYPE_32_ONLY => width != 32 && other != 32,
                _ => true,
            };
            if self.float_modes.iter().any(|&(own, other, bits)| own == function && other == rival && is_tied(bits)) {
                return Err(format!("it cannot have {mode:?} for one width of floats and {rival:?} for another"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::spirv::words::{Header, Writer};

    fn usage(instructions: &[(Op, &[u32])]) -> Usage {
        let mut writer = Writer::default();
        instructions.iter().for_each(|&(op, words)| writer.instruction(op as u16, words));
        let bytes = writer.finish(Header { version: (1, 3), generator: 0, bound: 99 }).unwrap();
        Usage::of(&Binary::parse(&bytes).unwrap())
    }

    #[test]
    fn an_exchange_of_floats_needs_the_feature_for_its_memory() {
        let shared = StorageClass::Workgroup as u32;
        let usage = usage(&[
            (Op::TypeFloat, &[1, 32]),
            (Op::TypePointer, &[2, shared, 1]),
            (Op::Variable, &[2, 3, shared]),
            (Op::AtomicExchange, &[1, 4, 3, 7, 8, 9]),
        ]);
        assert_eq!(
            usage.features.iter().map(|each| each.1.name).collect::<Vec<_>>(),
            ["shader_shared_float32_atomics"]
        );
    }

    #[test]
    fn a_float_mode_needs_its_width_and_independence() {
        let modes = [[1, Mode::RoundingModeRTE as u32, 32], [1, Mode::RoundingModeRTZ as u32, 16]];
        let usage = usage(&modes.each_ref().map(|mode| (Op::ExecutionMode, &mode[..])));
        let device = vk::PhysicalDeviceFloatControlsProperties::default()
            .shader_rounding_mode_rte_float32(true)
            .rounding_mode_independence(vk::ShaderFloatControlsIndependence::TYPE_32_ONLY);
        assert!(usage.check_float_modes(&device).unwrap_err().contains("RoundingModeRTZ for floats of 16 bits"));
        let device = device.shader_rounding_mode_rtz_float16(true);
        assert_eq!(usage.check_float_modes(&device), Ok(()));
        let device = device.rounding_mode_independence(vk::ShaderFloatControlsIndependence::NONE);
        assert!(usage.check_float_modes(&device).unwrap_err().contains("for another"));
    }
}
