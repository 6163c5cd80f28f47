//! The target environments that have a name.

use crate::dialect::spirv::TargetEnv;
use crate::ir::{Context, Diagnostic};
use std::str::FromStr;

/// A target for kernels that state none.
///
/// Each allows the optional types and subgroup ops that its devices commonly have. A binary asks only for those that
/// it uses.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum TargetName {
    /// `vulkan1.1`: SPIR-V 1.3.
    Vulkan1_1,
    /// `vulkan1.2`: SPIR-V 1.5.
    #[default]
    Vulkan1_2,
    /// `vulkan1.3`: SPIR-V 1.6.
    Vulkan1_3,
    /// `opencl`: SPIR-V 1.2, as OpenCL 2.2 takes it, with addresses of 64 bits.
    OpenCl,
    /// `opencl32`: the same with addresses of 32 bits, unless `index` has 64.
    OpenCl32,
}

impl FromStr for TargetName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TargetName, Self::Err> {
        match text {
            "vulkan1.1" => Ok(TargetName::Vulkan1_1),
            "vulkan1.2" => Ok(TargetName::Vulkan1_2),
            "vulkan1.3" => Ok(TargetName::Vulkan1_3),
            "opencl" => Ok(TargetName::OpenCl),
            "opencl32" => Ok(TargetName::OpenCl32),
            _ => Err("expected vulkan1.1, vulkan1.2, vulkan1.3, opencl or opencl32"),
        }
    }
}

const VULKAN: &str = "Shader, Int16, Int64, Float64, StorageBuffer16BitAccess, GroupNonUniform, GroupNonUniformArithmetic, \
                      GroupNonUniformBallot, GroupNonUniformClustered, GroupNonUniformShuffle, GroupNonUniformShuffleRelative";
const SINCE_1_2: &str = "Int8, Float16, Int64Atomics, StorageBuffer8BitAccess, SignedZeroInfNanPreserve";
const EXTENSIONS: &str = "SPV_KHR_storage_buffer_storage_class, SPV_KHR_16bit_storage, SPV_KHR_non_semantic_info";

impl TargetName {
    pub(super) fn env(self, context: &Context) -> Result<TargetEnv, Diagnostic> {
        let triple = match self {
            TargetName::Vulkan1_1 => format!("v1.3, [{VULKAN}], [{EXTENSIONS}]"),
            TargetName::Vulkan1_2 => format!("v1.5, [{VULKAN}, {SINCE_1_2}], [{EXTENSIONS}, SPV_KHR_8bit_storage]"),
            TargetName::Vulkan1_3 => format!("v1.6, [{VULKAN}, {SINCE_1_2}], [{EXTENSIONS}, SPV_KHR_8bit_storage]"),
            TargetName::OpenCl | TargetName::OpenCl32 => {
                "v1.2, [Kernel, Addresses, GenericPointer, Groups, Vector16, Int8, Int16, Int64, Int64Atomics, Float16, Float64], []".to_owned()
            }
        };
        let attr = crate::text::parse_attr(
            context,
            &format!("#spirv.target_env<#spirv.vce<{triple}>, #spirv.resource_limits<>>"),
        )?;
        Ok(TargetEnv::from_attr(attr).ok_or("the context lacks the spirv dialect")?)
    }
}
