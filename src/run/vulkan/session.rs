//! Several kernels on one logical device, with buffers that stay there between dispatches.

use std::sync::Arc;

use super::gpu::Gpu;
use super::memory::DeviceBuffer;
use super::pipeline::Pipeline;
use crate::run::shared::SharedDispatch;
use crate::run::{Error, Kernel};
use crate::target::spirv::Environment;

/// The kernels are numbered in the order in which they were added.
#[derive(Default)]
pub(in crate::run) struct Session {
    gpu: Option<Arc<Gpu>>,
    kernels: Vec<(Kernel, Option<Pipeline>)>,
}

/// A buffer on the device of a [`Session`].
pub(in crate::run) struct Resident {
    gpu: Arc<Gpu>,
    buffer: DeviceBuffer,
}

impl Resident {
    /// Copies its content into `bytes`, which have its size.
    pub(in crate::run) fn read(&self, bytes: &mut [u8]) -> Result<(), Error> {
        self.gpu.record(|commands| self.buffer.record_download(commands))?.submit()?;
        self.buffer.read(bytes)
    }
}

impl Session {
    /// If the kernel needs what the open device has not enabled, another is opened for all the kernels so far. The
    /// buffers of the old one can then still be read, but [`Session::holds`] none of them.
    pub(in crate::run) fn add(&mut self, kernel: Kernel) -> Result<(), Error> {
        kernel.validate(Environment::Vulkan(3))?;
        if !self.gpu.as_ref().is_some_and(|gpu| !gpu.is_abandoned() && gpu.can_run(&kernel)) {
            let all: Vec<_> = self.kernels.iter().map(|known| &known.0).chain([&kernel]).collect();
            self.gpu = Some(Arc::new(Gpu::open(&all)?));
            self.kernels.iter_mut().for_each(|known| known.1 = None);
        }
        self.kernels.push((kernel, None));
        Ok(())
    }

    fn gpu(&self) -> &Arc<Gpu> {
        self.gpu.as_ref().expect("a kernel was added")
    }

    pub(in crate::run) fn holds(&self, resident: &Resident) -> bool {
        Arc::ptr_eq(self.gpu(), &resident.gpu)
    }

    /// `bytes` are not empty.
    pub(in crate::run) fn upload(&self, bytes: &[u8]) -> Result<Resident, Error> {
        let (gpu, buffer) = (self.gpu().clone(), DeviceBuffer::new(self.gpu(), bytes)?);
        gpu.record(|commands| buffer.record_upload(commands))?.submit()?;
        Ok(Resident { gpu, buffer })
    }

    /// Runs a kernel on buffers that it holds, and waits for it.
    pub(in crate::run) fn run(
        &mut self,
        kernel: usize,
        dispatch: &SharedDispatch,
        buffers: &[&Resident],
    ) -> Result<(), Error> {
        let (gpu, (kernel, pipeline)) = (self.gpu().clone(), &mut self.kernels[kernel]);
        gpu.check_usable()?;
        let lengths: Vec<_> = dispatch.windows.iter().map(|window| vec![window.length]).collect();
        gpu.adapter.check_dispatch(kernel, dispatch.groups, &lengths).map_err(|reason| gpu.adapter.refusal(&reason))?;
        let pipeline = match pipeline {
            Some(pipeline) => pipeline,
            None => pipeline.insert(Pipeline::new(&gpu, kernel, vec![1; lengths.len()])?),
        };
        let describe = |window: &crate::run::shared::Window| {
            buffers[window.buffer].buffer.descriptor().range(window.length as u64)
        };
        pipeline.bind(kernel, dispatch.windows.iter().map(describe));
        gpu.record(|commands| pipeline.record_dispatch(commands, dispatch.groups, &dispatch.push_constants))?
            .submit_for(kernel)
    }
}
