//! What Vulkan asks of a device for each SPIR-V capability and extension, as tables.

use std::ffi::CStr;
use std::mem::offset_of;

use ash::vk::{self, SubgroupFeatureFlags as Subgroup, TaggedStructure};
use ash::{amd, ext, google, khr, nv};
use rspirv::spirv::Capability as C;

/// A device extension, and the minor version of Vulkan that absorbed it.
#[derive(Clone, Copy)]
pub(super) struct Extension(pub(super) &'static CStr, pub(super) u32);

/// The version of an extension that Vulkan 1.3 has not absorbed.
const NEVER: u32 = u32::MAX;

/// One Boolean of a feature structure.
#[derive(Clone, Copy)]
pub(super) struct Feature {
    pub(super) name: &'static str,
    pub(super) extension: Extension,
    pub(super) structure: vk::StructureType,
    /// In bytes from the start of the structure.
    pub(super) offset: usize,
}

/// Room for any feature structure: each is this header and then Booleans.
#[repr(C)]
pub(super) struct FeatureBlock {
    pub(super) header: vk::BaseOutStructure<'static>,
    flags: [vk::Bool32; 64],
}

impl FeatureBlock {
    pub(super) fn new(s_type: vk::StructureType) -> Self {
        Self { header: vk::BaseOutStructure { s_type, ..Default::default() }, flags: [vk::FALSE; 64] }
    }

    fn position(feature: Feature) -> usize {
        (feature.offset - offset_of!(Self, flags)) / size_of::<vk::Bool32>()
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.flags[Self::position(feature)] == vk::TRUE
    }

    pub(super) fn add(&mut self, feature: Feature) {
        self.flags[Self::position(feature)] = vk::TRUE;
    }
}

macro_rules! feature {
    ($extension:expr, $structure:ident, $($field:ident).+) => {{
        const { assert!(size_of::<vk::$structure>() <= size_of::<FeatureBlock>()) };
        Feature {
            name: stringify!($($field).+),
            extension: $extension,
            structure: vk::$structure::STRUCTURE_TYPE,
            offset: offset_of!(vk::$structure, $($field).+),
        }
    }};
}

/// Stands for no extension: every device that we use has Vulkan 1.1.
const CORE: Extension = Extension(c"", 1);
const FLOAT_CONTROLS: Extension = Extension(khr::shader_float_controls::NAME, 2);

pub(super) const ROBUST_ACCESS: Feature = feature!(CORE, PhysicalDeviceFeatures2, features.robust_buffer_access);

pub(super) const SUBGROUP_SIZE_CONTROL: Feature = feature!(
    Extension(ext::subgroup_size_control::NAME, 3),
    PhysicalDeviceSubgroupSizeControlFeatures,
    subgroup_size_control
);
pub(super) const FULL_SUBGROUPS: Feature =
    feature!(SUBGROUP_SIZE_CONTROL.extension, PhysicalDeviceSubgroupSizeControlFeatures, compute_full_subgroups);

#[rustfmt::skip]
pub(super) const EXTENDED_SUBGROUP_TYPES: Feature = feature!(Extension(khr::shader_subgroup_extended_types::NAME, 2), PhysicalDeviceShaderSubgroupExtendedTypesFeatures, shader_subgroup_extended_types);
pub(super) const MAINTENANCE_4: Feature =
    feature!(Extension(khr::maintenance4::NAME, 3), PhysicalDeviceMaintenance4Features, maintenance4);
#[rustfmt::skip]
pub(super) const ZEROED_WORKGROUP_MEMORY: Feature = feature!(Extension(khr::zero_initialize_workgroup_memory::NAME, 3), PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures, shader_zero_initialize_workgroup_memory);
#[rustfmt::skip]
pub(super) const CLUSTERED_ROTATION: Feature = feature!(Extension(khr::shader_subgroup_rotate::NAME, NEVER), PhysicalDeviceShaderSubgroupRotateFeaturesKHR, shader_subgroup_rotate_clustered);

/// Features that a module can rely on with nothing to show it. They are enabled wherever a device has them.
#[rustfmt::skip]
pub(super) const UNDECLARED: [Feature; 6] = [
    SUBGROUP_SIZE_CONTROL,
    FULL_SUBGROUPS,
    feature!(Extension(ext::scalar_block_layout::NAME, 2), PhysicalDeviceScalarBlockLayoutFeatures, scalar_block_layout),
    feature!(Extension(khr::uniform_buffer_standard_layout::NAME, 2), PhysicalDeviceUniformBufferStandardLayoutFeatures, uniform_buffer_standard_layout),
    feature!(CORE, PhysicalDeviceFeatures2, features.shader_uniform_buffer_array_dynamic_indexing),
    feature!(CORE, PhysicalDeviceFeatures2, features.shader_storage_buffer_array_dynamic_indexing),
];

/// Features that some modules with a capability rely on, and that are enabled with it wherever a device has them.
#[rustfmt::skip]
pub(super) fn optional_with(name: &str) -> Option<Feature> {
    Some(match name.parse::<C>().ok()? {
        C::WorkgroupMemoryExplicitLayoutKHR => feature!(Extension(khr::workgroup_memory_explicit_layout::NAME, NEVER), PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, workgroup_memory_explicit_layout_scalar_block_layout),
        C::ShaderClockKHR => feature!(Extension(khr::shader_clock::NAME, NEVER), PhysicalDeviceShaderClockFeaturesKHR, shader_device_clock),
        C::VulkanMemoryModel => feature!(Extension(khr::vulkan_memory_model::NAME, 2), PhysicalDeviceVulkanMemoryModelFeatures, vulkan_memory_model_availability_visibility_chains),
        _ => return None,
    })
}

/// What an atomic does, as far as features differ by it.
#[derive(Clone, Copy)]
pub(super) enum Atomic {
    Plain,
    Add,
    MinMax,
}

/// The feature for an atomic on a scalar in workgroup memory or in a buffer, if it needs one.
#[rustfmt::skip]
pub(super) fn of_atomic(kind: Atomic, is_float: bool, width: u32, is_shared: bool) -> Option<Feature> {
    macro_rules! either {
        ($extension:expr, $structure:ident, $shared:ident, $buffer:ident) => {
            if is_shared { feature!($extension, $structure, $shared) } else { feature!($extension, $structure, $buffer) }
        };
    }
    let (first, second) = (Extension(ext::shader_atomic_float::NAME, NEVER), Extension(ext::shader_atomic_float2::NAME, NEVER));
    Some(match (is_float, kind, width) {
        (false, _, 64) => either!(Extension(khr::shader_atomic_int64::NAME, 2), PhysicalDeviceShaderAtomicInt64Features, shader_shared_int64_atomics, shader_buffer_int64_atomics),
        (true, Atomic::Plain, 16) => either!(second, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_shared_float16_atomics, shader_buffer_float16_atomics),
        (true, Atomic::Plain, 32) => either!(first, PhysicalDeviceShaderAtomicFloatFeaturesEXT, shader_shared_float32_atomics, shader_buffer_float32_atomics),
        (true, Atomic::Plain, 64) => either!(first, PhysicalDeviceShaderAtomicFloatFeaturesEXT, shader_shared_float64_atomics, shader_buffer_float64_atomics),
        (true, Atomic::Add, 16) => either!(second, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_shared_float16_atomic_add, shader_buffer_float16_atomic_add),
        (true, Atomic::Add, 32) => either!(first, PhysicalDeviceShaderAtomicFloatFeaturesEXT, shader_shared_float32_atomic_add, shader_buffer_float32_atomic_add),
        (true, Atomic::Add, 64) => either!(first, PhysicalDeviceShaderAtomicFloatFeaturesEXT, shader_shared_float64_atomic_add, shader_buffer_float64_atomic_add),
        (true, Atomic::MinMax, 16) => either!(second, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_shared_float16_atomic_min_max, shader_buffer_float16_atomic_min_max),
        (true, Atomic::MinMax, 32) => either!(second, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_shared_float32_atomic_min_max, shader_buffer_float32_atomic_min_max),
        (true, Atomic::MinMax, 64) => either!(second, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_shared_float64_atomic_min_max, shader_buffer_float64_atomic_min_max),
        _ => return None,
    })
}

/// The extension that this one needs enabled too.
pub(super) fn prerequisite(Extension(name, _): Extension) -> Option<Extension> {
    let pairs = [
        (ext::shader_atomic_float2::NAME, Extension(ext::shader_atomic_float::NAME, NEVER)),
        (khr::shader_float_controls2::NAME, FLOAT_CONTROLS),
        (khr::spirv_1_4::NAME, FLOAT_CONTROLS),
    ];
    pairs.into_iter().find(|pair| pair.0 == name).map(|pair| pair.1)
}

#[derive(Clone, Copy)]
pub(super) enum Need {
    Extension(Extension),
    Feature(Feature),
    /// With its name.
    Subgroup(Subgroup, &'static str),
}

/// The needs of the capability called `name`, or `None` if we cannot enable it.
#[rustfmt::skip]
pub(super) fn of_capability(name: &str) -> Option<Vec<Need>> {
    macro_rules! needs {
        ($extension:expr, $structure:ident, $($field:ident).+) => {
            vec![Need::Feature(feature!($extension, $structure, $($field).+))]
        };
    }
    macro_rules! subgroup {
        ($flag:ident) => {
            vec![Need::Subgroup(Subgroup::$flag, stringify!($flag))]
        };
    }
    let extension = |name| vec![Need::Extension(Extension(name, NEVER))];
    let float16_int8 = Extension(khr::shader_float16_int8::NAME, 2);
    let storage8 = Extension(khr::_8bit_storage::NAME, 2);
    let memory_model = Extension(khr::vulkan_memory_model::NAME, 2);
    let indexing = Extension(ext::descriptor_indexing::NAME, 2);
    let float_atomics = Extension(ext::shader_atomic_float::NAME, NEVER);
    let float_atomics2 = Extension(ext::shader_atomic_float2::NAME, NEVER);
    let explicit_layout = Extension(khr::workgroup_memory_explicit_layout::NAME, NEVER);
    Some(match name.parse::<C>().ok()? {
        C::Matrix | C::Shader | C::DeviceGroup | C::ImageQuery | C::DerivativeControl | C::InputAttachment
        | C::Sampled1D | C::Image1D | C::SampledBuffer | C::ImageBuffer | C::StorageImageExtendedFormats => vec![],
        C::Float64 => needs!(CORE, PhysicalDeviceFeatures2, features.shader_float64),
        C::Int64 => needs!(CORE, PhysicalDeviceFeatures2, features.shader_int64),
        C::Int16 => needs!(CORE, PhysicalDeviceFeatures2, features.shader_int16),
        C::UniformBufferArrayDynamicIndexing => needs!(CORE, PhysicalDeviceFeatures2, features.shader_uniform_buffer_array_dynamic_indexing),
        C::StorageBufferArrayDynamicIndexing => needs!(CORE, PhysicalDeviceFeatures2, features.shader_storage_buffer_array_dynamic_indexing),
        C::Float16 => needs!(float16_int8, PhysicalDeviceShaderFloat16Int8Features, shader_float16),
        C::Int8 => needs!(float16_int8, PhysicalDeviceShaderFloat16Int8Features, shader_int8),
        C::StorageBuffer16BitAccess => needs!(CORE, PhysicalDevice16BitStorageFeatures, storage_buffer16_bit_access),
        C::UniformAndStorageBuffer16BitAccess => needs!(CORE, PhysicalDevice16BitStorageFeatures, uniform_and_storage_buffer16_bit_access),
        C::StoragePushConstant16 => needs!(CORE, PhysicalDevice16BitStorageFeatures, storage_push_constant16),
        C::StorageBuffer8BitAccess => needs!(storage8, PhysicalDevice8BitStorageFeatures, storage_buffer8_bit_access),
        C::UniformAndStorageBuffer8BitAccess => needs!(storage8, PhysicalDevice8BitStorageFeatures, uniform_and_storage_buffer8_bit_access),
        C::StoragePushConstant8 => needs!(storage8, PhysicalDevice8BitStorageFeatures, storage_push_constant8),
        C::VariablePointersStorageBuffer => needs!(CORE, PhysicalDeviceVariablePointersFeatures, variable_pointers_storage_buffer),
        C::VariablePointers => [of_capability("VariablePointersStorageBuffer")?, needs!(CORE, PhysicalDeviceVariablePointersFeatures, variable_pointers)].concat(),
        C::PhysicalStorageBufferAddresses => needs!(Extension(khr::buffer_device_address::NAME, 2), PhysicalDeviceBufferDeviceAddressFeatures, buffer_device_address),
        C::VulkanMemoryModel => needs!(memory_model, PhysicalDeviceVulkanMemoryModelFeatures, vulkan_memory_model),
        C::VulkanMemoryModelDeviceScope => needs!(memory_model, PhysicalDeviceVulkanMemoryModelFeatures, vulkan_memory_model_device_scope),
        C::ShaderNonUniform => vec![Need::Extension(indexing)],
        C::RuntimeDescriptorArray => needs!(indexing, PhysicalDeviceDescriptorIndexingFeatures, runtime_descriptor_array),
        C::UniformBufferArrayNonUniformIndexing => needs!(indexing, PhysicalDeviceDescriptorIndexingFeatures, shader_uniform_buffer_array_non_uniform_indexing),
        C::StorageBufferArrayNonUniformIndexing => needs!(indexing, PhysicalDeviceDescriptorIndexingFeatures, shader_storage_buffer_array_non_uniform_indexing),
        C::Int64Atomics => needs!(Extension(khr::shader_atomic_int64::NAME, 2), PhysicalDeviceShaderAtomicInt64Features, shader_buffer_int64_atomics),
        C::AtomicFloat32AddEXT => needs!(float_atomics, PhysicalDeviceShaderAtomicFloatFeaturesEXT, shader_buffer_float32_atomic_add),
        C::AtomicFloat64AddEXT => needs!(float_atomics, PhysicalDeviceShaderAtomicFloatFeaturesEXT, shader_buffer_float64_atomic_add),
        C::AtomicFloat16AddEXT => needs!(float_atomics2, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_buffer_float16_atomic_add),
        C::AtomicFloat16MinMaxEXT => needs!(float_atomics2, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_buffer_float16_atomic_min_max),
        C::AtomicFloat32MinMaxEXT => needs!(float_atomics2, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_buffer_float32_atomic_min_max),
        C::AtomicFloat64MinMaxEXT => needs!(float_atomics2, PhysicalDeviceShaderAtomicFloat2FeaturesEXT, shader_buffer_float64_atomic_min_max),
        C::DotProduct | C::DotProductInputAll | C::DotProductInput4x8Bit | C::DotProductInput4x8BitPacked => needs!(Extension(khr::shader_integer_dot_product::NAME, 3), PhysicalDeviceShaderIntegerDotProductFeatures, shader_integer_dot_product),
        C::DenormPreserve | C::DenormFlushToZero | C::SignedZeroInfNanPreserve | C::RoundingModeRTE | C::RoundingModeRTZ => vec![Need::Extension(FLOAT_CONTROLS)],
        C::FloatControls2 => needs!(Extension(khr::shader_float_controls2::NAME, NEVER), PhysicalDeviceShaderFloatControls2FeaturesKHR, shader_float_controls2),
        C::ExpectAssumeKHR => needs!(Extension(khr::shader_expect_assume::NAME, NEVER), PhysicalDeviceShaderExpectAssumeFeaturesKHR, shader_expect_assume),
        C::ShaderClockKHR => needs!(Extension(khr::shader_clock::NAME, NEVER), PhysicalDeviceShaderClockFeaturesKHR, shader_subgroup_clock),
        C::CooperativeMatrixKHR => needs!(Extension(khr::cooperative_matrix::NAME, NEVER), PhysicalDeviceCooperativeMatrixFeaturesKHR, cooperative_matrix),
        C::CooperativeMatrixNV => needs!(Extension(nv::cooperative_matrix::NAME, NEVER), PhysicalDeviceCooperativeMatrixFeaturesNV, cooperative_matrix),
        C::WorkgroupMemoryExplicitLayoutKHR => needs!(explicit_layout, PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, workgroup_memory_explicit_layout),
        C::WorkgroupMemoryExplicitLayout8BitAccessKHR => needs!(explicit_layout, PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, workgroup_memory_explicit_layout8_bit_access),
        C::WorkgroupMemoryExplicitLayout16BitAccessKHR => needs!(explicit_layout, PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, workgroup_memory_explicit_layout16_bit_access),
        C::GroupNonUniform => subgroup!(BASIC),
        C::GroupNonUniformVote => subgroup!(VOTE),
        C::GroupNonUniformArithmetic => subgroup!(ARITHMETIC),
        C::GroupNonUniformBallot => subgroup!(BALLOT),
        C::GroupNonUniformShuffle => subgroup!(SHUFFLE),
        C::GroupNonUniformShuffleRelative => subgroup!(SHUFFLE_RELATIVE),
        C::GroupNonUniformClustered => subgroup!(CLUSTERED),
        C::GroupNonUniformQuad => subgroup!(QUAD),
        C::GroupNonUniformRotateKHR => needs!(Extension(khr::shader_subgroup_rotate::NAME, NEVER), PhysicalDeviceShaderSubgroupRotateFeaturesKHR, shader_subgroup_rotate),
        C::GroupNonUniformPartitionedEXT => extension(nv::shader_subgroup_partitioned::NAME),
        C::SubgroupBallotKHR => extension(ext::shader_subgroup_ballot::NAME),
        C::SubgroupVoteKHR => extension(ext::shader_subgroup_vote::NAME),
        C::Groups => extension(amd::shader_ballot::NAME),
        _ => return None,
    })
}

/// The need of a SPIR-V extension that has no capability to stand for it.
#[rustfmt::skip]
pub(super) fn of_extension(name: &str) -> Option<Need> {
    Some(match name {
        "SPV_KHR_non_semantic_info" => Need::Extension(Extension(khr::shader_non_semantic_info::NAME, 3)),
        "SPV_KHR_float_controls" => Need::Extension(FLOAT_CONTROLS),
        "SPV_KHR_maximal_reconvergence" => Need::Feature(feature!(Extension(khr::shader_maximal_reconvergence::NAME, NEVER), PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, shader_maximal_reconvergence)),
        "SPV_KHR_subgroup_uniform_control_flow" => Need::Feature(feature!(Extension(khr::shader_subgroup_uniform_control_flow::NAME, NEVER), PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR, shader_subgroup_uniform_control_flow)),
        "SPV_GOOGLE_decorate_string" => Need::Extension(Extension(google::decorate_string::NAME, NEVER)),
        "SPV_GOOGLE_hlsl_functionality1" => Need::Extension(Extension(google::hlsl_functionality1::NAME, NEVER)),
        "SPV_GOOGLE_user_type" => Need::Extension(Extension(google::user_type::NAME, NEVER)),
        "SPV_AMD_gcn_shader" => Need::Extension(Extension(amd::gcn_shader::NAME, NEVER)),
        "SPV_AMD_shader_ballot" => Need::Extension(Extension(amd::shader_ballot::NAME, NEVER)),
        "SPV_AMD_shader_trinary_minmax" => Need::Extension(Extension(amd::shader_trinary_minmax::NAME, NEVER)),
        _ => return None,
    })
}

/// The extensions that let a device take a binary of this version, or `None` if no Vulkan does.
pub(super) fn of_version(version: (u8, u8)) -> Option<&'static [Extension]> {
    match version {
        (1, 0..=3) => Some(&[]),
        (1, 4) => Some(&[Extension(khr::spirv_1_4::NAME, 2)]),
        (1, 5) => Some(&[Extension(c"Vulkan 1.2", 2)]),
        (1, 6) => Some(&[Extension(c"Vulkan 1.3", 3)]),
        _ => None,
    }
}
