//! A kernel's compute pipeline and its descriptor sets.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk;

use super::adapter::SubgroupControl;
use super::failed;
use super::gpu::Gpu;
use crate::run::{Error, Kernel};
use crate::target::spirv::interface::{Binding, BindingKind};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// Handles are null until they are created, so that dropping a half-made pipeline frees just what exists.
pub(super) struct Pipeline {
    gpu: Arc<Gpu>,
    /// The number of buffers at each binding of the entry point.
    pub(super) counts: Vec<u32>,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    layout: vk::PipelineLayout,
    pool: vk::DescriptorPool,
    sets: Vec<vk::DescriptorSet>,
    module: vk::ShaderModule,
    pipeline: vk::Pipeline,
}

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    match binding.kind {
        BindingKind::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
        _ => vk::DescriptorType::STORAGE_BUFFER,
    }
}

impl Pipeline {
    /// The kernel and the counts are within the device's limits.
    pub(super) fn new(gpu: &Arc<Gpu>, kernel: &Kernel, counts: Vec<u32>) -> Result<Self, Error> {
        let (set_layouts, layout, pool, sets, module, pipeline) = Default::default();
        let mut this = Self { gpu: gpu.clone(), counts, set_layouts, layout, pool, sets, module, pipeline };
        this.create_descriptors(kernel).map_err(failed("create the descriptor sets"))?;
        this.compile(kernel, gpu.subgroups(kernel)?).map_err(failed("compile the kernel"))?;
        Ok(this)
    }

    fn create_descriptors(&mut self, kernel: &Kernel) -> Result<(), vk::Result> {
        let (device, entry) = (&self.gpu.device, kernel.entry_point());
        let bindings = || entry.bindings.iter().zip(self.counts.iter().copied());
        // A set that the kernel skips still needs a layout, an empty one.
        for set in 0..entry.bindings.last().map_or(0, |last| last.set + 1) {
            let describe = |(binding, count): (&Binding, u32)| {
                let info = vk::DescriptorSetLayoutBinding::default().binding(binding.binding).stage_flags(COMPUTE);
                info.descriptor_type(descriptor_type(binding)).descriptor_count(count)
            };
            let list: Vec<_> = bindings().filter(|(binding, _)| binding.set == set).map(describe).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&list);
            // SAFETY: the interface lists each binding once.
            self.set_layouts.push(unsafe { device.create_descriptor_set_layout(&info, None) }?);
        }
        let size = entry.push_constant_size.next_multiple_of(4) as u32;
        let push = (size > 0).then_some(vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size });
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&self.set_layouts);
        // SAFETY: the layouts are live, and the range is within the device's limit.
        self.layout = unsafe { device.create_pipeline_layout(&info.push_constant_ranges(push.as_slice()), None) }?;
        if self.set_layouts.is_empty() {
            return Ok(());
        }
        let pool_size =
            |(binding, descriptor_count)| vk::DescriptorPoolSize { ty: descriptor_type(binding), descriptor_count };
        let sizes: Vec<_> = bindings().map(pool_size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(self.set_layouts.len() as u32).pool_sizes(&sizes);
        // SAFETY: the pool has room for exactly these sets.
        unsafe {
            self.pool = device.create_descriptor_pool(&info, None)?;
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pool).set_layouts(&self.set_layouts);
            self.sets = device.allocate_descriptor_sets(&info)?;
        }
        Ok(())
    }

    fn compile(&mut self, kernel: &Kernel, subgroups: SubgroupControl) -> Result<(), vk::Result> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for constant in &kernel.interface().spec_constants {
            if let Some(bits) = kernel.spec.get(&constant.id) {
                let size = constant.ty.bits().div_ceil(8).min(8) as usize;
                let low_end = if cfg!(target_endian = "big") { 8 - size } else { 0 };
                let offset = (data.len() + low_end) as u32;
                entries.push(vk::SpecializationMapEntry { constant_id: constant.id, offset, size });
                data.extend(bits.to_ne_bytes());
            }
        }
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let name = CString::new(kernel.entry_point().name.as_str()).expect("a SPIR-V string holds no NUL");
        let device = &self.gpu.device;
        // SAFETY: the words are a well-framed module, and the device enables each of its capabilities.
        self.module =
            unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&kernel.words), None) }?;

        let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(self.module).name(&name);
        let mut stage = stage.specialization_info(&specialization);
        let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(size) = subgroups.required_size {
            required.required_subgroup_size = size;
            stage = stage.push_next(&mut required);
        }
        if subgroups.require_full {
            stage = stage.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
        }
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
        // SAFETY: the layout covers every resource that the entry point uses.
        let pipelines = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        self.pipeline = pipelines.map_err(|(_, code)| code)?[0];
        Ok(())
    }

    /// Points the descriptors at `buffers`: those of each binding in turn.
    pub(super) fn bind(&self, kernel: &Kernel, mut buffers: impl Iterator<Item = vk::DescriptorBufferInfo>) {
        for (binding, &count) in kernel.entry_point().bindings.iter().zip(&self.counts) {
            let infos: Vec<_> = buffers.by_ref().take(count as usize).collect();
            let write = vk::WriteDescriptorSet::default()
                .dst_set(self.sets[binding.set as usize])
                .dst_binding(binding.binding)
                .descriptor_type(descriptor_type(binding))
                .buffer_info(&infos);
            // SAFETY: the set is idle, and its layout has this binding with this type and count.
            unsafe { self.gpu.device.update_descriptor_sets(&[write], &[]) };
        }
    }

    pub(super) fn record_dispatch(&self, commands: vk::CommandBuffer, [x, y, z]: [u32; 3], push_constants: &[u8]) {
        let (device, point) = (&self.gpu.device, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: `commands` is recording, every descriptor is bound, and the dispatch is within the device's limits.
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.pipeline);
            if !self.sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &self.sets, &[]);
            }
            if !push_constants.is_empty() {
                device.cmd_push_constants(commands, self.layout, COMPUTE, 0, push_constants);
            }
            device.cmd_dispatch(commands, x, y, z);
        }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        if self.gpu.is_abandoned() {
            return;
        }
        let device = &self.gpu.device;
        // SAFETY: the device is idle between batches, and a null handle is ignored.
        unsafe {
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_shader_module(self.module, None);
            device.destroy_descriptor_pool(self.pool, None);
            device.destroy_pipeline_layout(self.layout, None);
            self.set_layouts.iter().for_each(|&layout| device.destroy_descriptor_set_layout(layout, None));
        }
    }
}
