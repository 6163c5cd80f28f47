//! Buffers in device memory, each with a staging copy that the host can reach.
//!
//! Every device takes the path that a discrete GPU needs. The staging copy keeps the input until the download, which is
//! what restores the buffer between repeats.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};

use super::failed;
use super::gpu::Gpu;
use crate::run::Error;

pub(super) struct DeviceBuffer {
    on_device: Allocation,
    staging: Allocation,
}

impl DeviceBuffer {
    /// Stages `bytes`, which are not empty.
    pub(super) fn new(gpu: &Arc<Gpu>, bytes: &[u8]) -> Result<Self, Error> {
        let transfer = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let bindable = transfer | Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER;
        let mappable = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        let on_device = Allocation::new(gpu, bytes.len(), bindable, [Memory::DEVICE_LOCAL, Memory::empty()])?;
        let staging = Allocation::new(gpu, bytes.len(), transfer, [mappable | Memory::HOST_CACHED, mappable])?;
        staging.map(|mapped| mapped.copy_from_slice(bytes))?;
        Ok(Self { on_device, staging })
    }

    pub(super) fn descriptor(&self) -> vk::DescriptorBufferInfo {
        vk::DescriptorBufferInfo { buffer: self.on_device.buffer, offset: 0, range: self.on_device.size as u64 }
    }

    pub(super) fn record_upload(&self, commands: vk::CommandBuffer) {
        self.staging.record_copy(commands, &self.on_device);
    }

    pub(super) fn record_download(&self, commands: vk::CommandBuffer) {
        self.on_device.record_copy(commands, &self.staging);
    }

    /// Copies out what was last downloaded.
    pub(super) fn read(&self, bytes: &mut [u8]) -> Result<(), Error> {
        self.staging.map(|mapped| bytes.copy_from_slice(mapped))
    }
}

struct Allocation {
    gpu: Arc<Gpu>,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    size: usize,
}

impl Allocation {
    /// Takes the first of `choices` that has room.
    fn new(gpu: &Arc<Gpu>, size: usize, usage: Usage, choices: [Memory; 2]) -> Result<Self, Error> {
        let (device, failed) = (&gpu.device, failed("allocate a buffer"));
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the size is above zero and within the device's limit.
        let buffer = unsafe { device.create_buffer(&info, None) }.map_err(&failed)?;
        let mut this = Self { gpu: gpu.clone(), buffer, memory: vk::DeviceMemory::null(), size };
        // SAFETY: the memory is of a type and size that the buffer asks for, and is bound once.
        unsafe {
            let needs = device.get_buffer_memory_requirements(buffer);
            let types = gpu.adapter.memory.memory_types_as_slice();
            let allocate = |wanted| {
                let fits = |&i: &usize| {
                    let (flags, heap) =
                        (types[i].property_flags, gpu.adapter.memory.memory_heaps[types[i].heap_index as usize]);
                    let needs_feature = flags.intersects(Memory::PROTECTED | Memory::DEVICE_COHERENT_AMD);
                    needs.memory_type_bits >> i & 1 == 1
                        && flags.contains(wanted)
                        && !needs_feature
                        && needs.size <= heap.size
                };
                let index = (0..types.len()).find(fits).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
                let info =
                    vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32);
                device.allocate_memory(&info, None)
            };
            this.memory = allocate(choices[0]).or_else(|_| allocate(choices[1])).map_err(&failed)?;
            device.bind_buffer_memory(buffer, this.memory, 0).map_err(&failed)?;
        }
        Ok(this)
    }

    /// Only for host-visible, coherent memory.
    fn map(&self, access: impl FnOnce(&mut [u8])) -> Result<(), Error> {
        let device = &self.gpu.device;
        // SAFETY: the mapping covers `size` bytes, and the device is idle while the host uses it.
        unsafe {
            let start = device.map_memory(self.memory, 0, vk::WHOLE_SIZE, Default::default());
            access(std::slice::from_raw_parts_mut(start.map_err(failed("map a buffer"))?.cast(), self.size));
            device.unmap_memory(self.memory);
        }
        Ok(())
    }

    fn record_copy(&self, commands: vk::CommandBuffer, to: &Self) {
        let region = vk::BufferCopy::default().size(self.size as u64);
        // SAFETY: `commands` is recording, and the two buffers have the same size and allow transfers.
        unsafe { self.gpu.device.cmd_copy_buffer(commands, self.buffer, to.buffer, &[region]) };
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.gpu.is_abandoned() {
            return;
        }
        // SAFETY: the device is idle between batches, and a null handle is ignored.
        unsafe {
            self.gpu.device.destroy_buffer(self.buffer, None);
            self.gpu.device.free_memory(self.memory, None);
        }
    }
}
