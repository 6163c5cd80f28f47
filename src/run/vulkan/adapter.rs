//! A physical device: whether it can run a kernel and a dispatch, and what must be enabled for that.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::fmt::Display;

use ash::vk;

use super::requirements::{self, Extension, Feature, FeatureBlock, Need};
use super::usage::Usage;
use crate::run::{Error, Kernel};
use crate::target::spirv::interface::BindingKind;
use crate::target::spirv::words::Binary;

/// Drivers size tables by the highest binding number, and Vulkan has no limit for it.
const MAX_BINDING: u32 = 65_535;

pub(super) struct Adapter {
    pub(super) handle: vk::PhysicalDevice,
    pub(super) name: String,
    pub(super) properties: vk::PhysicalDeviceProperties,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    pub(super) queue_family: Option<u32>,
    extensions: Vec<vk::ExtensionProperties>,
}

/// What a logical device and a pipeline must enable for some kernels.
#[derive(Default)]
pub(super) struct Plan {
    /// The names of the features that are relied on.
    pub(super) wanted: BTreeSet<&'static str>,
    pub(super) extensions: BTreeSet<&'static CStr>,
    /// Each structure that has a wanted feature, with only those switched on.
    pub(super) features: BTreeMap<vk::StructureType, FeatureBlock>,
    /// For the last kernel.
    pub(super) subgroups: SubgroupControl,
}

#[derive(Default, Clone, Copy)]
pub(super) struct SubgroupControl {
    pub(super) required_size: Option<u32>,
    pub(super) require_full: bool,
}

fn within(what: impl Display, value: u64, limit: u32) -> Result<(), String> {
    if value > limit.into() { Err(format!("{what} is {value}, but its limit is {limit}")) } else { Ok(()) }
}

impl Adapter {
    pub(super) fn new(instance: &ash::Instance, handle: vk::PhysicalDevice) -> Self {
        // SAFETY: `handle` came from `instance`, and these calls only read.
        let (properties, memory, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(handle),
                instance.get_physical_device_memory_properties(handle),
                instance.get_physical_device_queue_family_properties(handle),
                instance.enumerate_device_extension_properties(handle).unwrap_or_default(),
            )
        };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        let queue_family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
        Self { handle, name, properties, memory, queue_family: queue_family.map(|index| index as u32), extensions }
    }

    pub(super) fn refusal(&self, reason: &str) -> Error {
        Error::Unsupported(format!("the Vulkan device {:?} cannot run the kernel: {reason}", self.name))
    }

    /// The instance asks for Vulkan 1.3, so nothing newer is available as core.
    fn minor_version(&self) -> u32 {
        vk::api_version_minor(self.properties.api_version).min(3)
    }

    /// `plan` with what to enable for `kernel`, or why this device cannot run it.
    pub(super) fn plan(&self, instance: &ash::Instance, mut plan: Plan, kernel: &Kernel) -> Result<Plan, String> {
        if self.minor_version() < 1 || self.queue_family.is_none() {
            return Err("it lacks Vulkan 1.1 or a compute queue".into());
        }
        self.check_kernel_limits(kernel)?;
        let optional = kernel.interface().capabilities.iter().filter_map(|name| requirements::optional_with(name));
        for feature in requirements::UNDECLARED.into_iter().chain(optional) {
            // A device that lacks one can still run a kernel that does not rely on it.
            let _ = self.enable_feature(instance, &mut plan, feature);
        }
        // A device that is not fully conformant must be told that we know.
        let _ = self.enable_extension(&mut plan, Extension(ash::khr::portability_subset::NAME, u32::MAX));

        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        self.query(instance, &mut subgroups);
        let interface = kernel.interface();
        let (major, minor) = interface.version;
        let version = requirements::of_version(interface.version);
        let version = version.ok_or_else(|| format!("SPIR-V {major}.{minor} is newer than 1.6"))?;
        let mut needs = vec![("bounds checking".to_string(), Need::Feature(requirements::ROBUST_ACCESS))];
        needs.extend(version.iter().map(|&extension| (format!("SPIR-V {major}.{minor}"), Need::Extension(extension))));
        needs.extend(interface.extensions.iter().filter_map(|e| Some((e.clone(), requirements::of_extension(e)?))));
        for name in &interface.capabilities {
            let list = requirements::of_capability(name);
            let list = list.ok_or_else(|| format!("the capability {name} cannot be enabled for compute kernels"))?;
            needs.extend(list.into_iter().map(|need| (format!("the capability {name}"), need)));
        }
        let usage = Usage::of(&Binary::parse(bytemuck::cast_slice(&kernel.words)).expect("a kernel's binary is valid"));
        needs.extend(usage.features.iter().map(|&(purpose, feature)| (purpose.to_owned(), Need::Feature(feature))));
        for (cause, need) in needs {
            let met = match need {
                Need::Extension(extension) => self.enable_extension(&mut plan, extension),
                Need::Feature(feature) => self.enable_feature(instance, &mut plan, feature),
                Need::Subgroup(operations, _) if subgroups.supported_operations.contains(operations) => Ok(()),
                Need::Subgroup(_, name) => Err(format!("{name} subgroup operations")),
            };
            met.map_err(|missing| format!("it lacks {missing}, which {cause} needs"))?;
        }
        if usage.controls_floats() {
            let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
            self.query(instance, &mut controls);
            usage.check_float_modes(&controls)?;
        }
        if let Some(size) = kernel.subgroup_size {
            plan.subgroups = self.control_subgroups(instance, &plan, kernel, size, subgroups.subgroup_size)?;
        }
        Ok(plan)
    }

    /// Fills in a structure of properties that the device is known to have.
    fn query(&self, instance: &ash::Instance, properties: &mut impl vk::ExtendsPhysicalDeviceProperties2) {
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(properties);
        // SAFETY: the chain is well formed, and the device has Vulkan 1.1.
        unsafe { instance.get_physical_device_properties2(self.handle, &mut chain) };
    }

    fn enable_extension(&self, plan: &mut Plan, extension: Extension) -> Result<(), String> {
        let Extension(name, core_since) = extension;
        if self.minor_version() < core_since {
            if !self.extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name)) {
                return Err(name.to_string_lossy().into_owned());
            }
            plan.extensions.insert(name);
            requirements::prerequisite(extension).map_or(Ok(()), |other| self.enable_extension(plan, other))?;
        }
        Ok(())
    }

    fn enable_feature(&self, instance: &ash::Instance, plan: &mut Plan, feature: Feature) -> Result<(), String> {
        self.enable_extension(plan, feature.extension)?;
        let mut supported = FeatureBlock::new(feature.structure);
        let mut head = vk::PhysicalDeviceFeatures2 { p_next: (&raw mut supported).cast(), ..Default::default() };
        let chain = if feature.structure == head.s_type { (&raw mut supported).cast() } else { &raw mut head };
        // SAFETY: `supported` has the layout of the structure that it names and room for it, and the device has it.
        unsafe { instance.get_physical_device_features2(self.handle, &mut *chain) };
        if !supported.has(feature) {
            return Err(format!("the feature {}", feature.name.trim_start_matches("features.")));
        }
        plan.features.entry(feature.structure).or_insert_with(|| FeatureBlock::new(feature.structure)).add(feature);
        plan.wanted.insert(feature.name);
        Ok(())
    }

    fn control_subgroups(
        &self,
        instance: &ash::Instance,
        plan: &Plan,
        kernel: &Kernel,
        size: u32,
        default_size: u32,
    ) -> Result<SubgroupControl, String> {
        let has = |feature: Feature| plan.features.get(&feature.structure).is_some_and(|block| block.has(feature));
        let mut control = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        if has(requirements::SUBGROUP_SIZE_CONTROL) {
            self.query(instance, &mut control);
        }
        let can_choose = control.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let (min, max) = (control.min_subgroup_size, control.max_subgroup_size);
        if !can_choose || min == max {
            if size != default_size {
                return Err(format!("its subgroup size is {default_size}, not {size}"));
            }
            if min != max && kernel.interface().version >= (1, 6) {
                return Err(format!("its subgroup size varies from {min} to {max} and cannot be fixed"));
            }
        } else if !(min..=max).contains(&size) {
            return Err(format!("its subgroup sizes are {min} to {max}, not {size}"));
        }
        let must_choose = can_choose && min != max;
        if must_choose {
            let count = invocations(kernel).div_ceil(size.into());
            within("the number of subgroups in a workgroup", count, control.max_compute_workgroup_subgroups)?;
        }
        Ok(SubgroupControl {
            required_size: must_choose.then_some(size),
            require_full: has(requirements::FULL_SUBGROUPS) && kernel.workgroup_size[0].is_multiple_of(size),
        })
    }

    fn check_kernel_limits(&self, kernel: &Kernel) -> Result<(), String> {
        let (limits, entry) = (&self.properties.limits, kernel.entry_point());
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let size = kernel.workgroup_size[axis].into();
            within(format_args!("the workgroup size in {name}"), size, limits.max_compute_work_group_size[axis])?;
        }
        within("the size of a workgroup", invocations(kernel), limits.max_compute_work_group_invocations)?;
        within("the size of workgroup memory", entry.workgroup_memory_size, limits.max_compute_shared_memory_size)?;
        within("the size of the push constants", entry.push_constant_size, limits.max_push_constants_size)?;
        entry.bindings.iter().try_for_each(|binding| {
            within("the number of descriptor sets", u64::from(binding.set) + 1, limits.max_bound_descriptor_sets)?;
            within("a binding number", binding.binding.into(), MAX_BINDING)
        })
    }

    /// `lengths` has, for each binding, the size of each of its buffers.
    pub(super) fn check_dispatch(
        &self,
        kernel: &Kernel,
        groups: [u32; 3],
        lengths: &[Vec<usize>],
    ) -> Result<(), String> {
        let limits = &self.properties.limits;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let count = groups[axis].into();
            within(
                format_args!("the number of workgroups in {name}"),
                count,
                limits.max_compute_work_group_count[axis],
            )?;
        }
        let buffers = lengths.iter().map(|list| list.len() as u64).sum::<u64>();
        within(
            "the number of buffers",
            buffers,
            limits.max_per_stage_resources.min(limits.max_memory_allocation_count / 2),
        )?;
        for (kind, max_count, max_size) in [
            (
                BindingKind::StorageBuffer,
                limits.max_per_stage_descriptor_storage_buffers.min(limits.max_descriptor_set_storage_buffers),
                limits.max_storage_buffer_range,
            ),
            (
                BindingKind::UniformBuffer,
                limits.max_per_stage_descriptor_uniform_buffers.min(limits.max_descriptor_set_uniform_buffers),
                limits.max_uniform_buffer_range,
            ),
        ] {
            let mut count = 0;
            for (binding, buffers) in kernel.entry_point().bindings.iter().zip(lengths) {
                for &length in buffers.iter().filter(|_| binding.kind == kind) {
                    let name = format!("the {kind} at binding {}:{}", binding.set, binding.binding);
                    if length == 0 {
                        return Err(format!("{name} is empty, and Vulkan cannot bind an empty buffer"));
                    }
                    within(format_args!("the size of {name}"), length as u64, max_size)?;
                    count += 1;
                }
            }
            within(format_args!("the number of {kind}s"), count, max_count)?;
        }
        Ok(())
    }
}

fn invocations(kernel: &Kernel) -> u64 {
    kernel.workgroup_size.iter().fold(1, |product: u64, &size| product.saturating_mul(size.into()))
}
