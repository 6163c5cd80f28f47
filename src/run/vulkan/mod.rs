//! The Vulkan device. The loader is opened at run time, so building needs no Vulkan SDK.
//!
//! Every feature and limit that a kernel or a dispatch relies on is checked first, since a driver need not check
//! anything. Each wrapper destroys what it created, and holds the [`Gpu`] alive until then.

mod adapter;
mod gpu;
mod memory;
mod pipeline;
mod requirements;
mod session;
mod usage;

use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use super::dispatch::Bound;
use super::{Error, Kernel, Report};
use crate::target::spirv::Environment;
use gpu::Gpu;
use memory::DeviceBuffer;
use pipeline::Pipeline;
pub(super) use session::{Resident, Session};

pub(super) struct Program {
    gpu: Arc<Gpu>,
    /// Made at the first dispatch, which decides the length of each runtime array of buffers.
    pipeline: Option<Pipeline>,
}

/// Describes the failure of a Vulkan call, for `map_err`.
fn failed(action: &'static str) -> impl Fn(vk::Result) -> Error {
    move |code| Error::Device(format!("Vulkan could not {action}: {code:?}"))
}

impl Program {
    pub(super) fn new(kernel: &Kernel) -> Result<Self, Error> {
        kernel.validate(Environment::Vulkan(3))?;
        Ok(Self { gpu: Arc::new(Gpu::open(&[kernel])?), pipeline: None })
    }

    /// `kernel` is the one that was loaded, and `bound` was checked against it.
    pub(super) fn run(&mut self, kernel: &Kernel, mut bound: Bound) -> Result<Report, Error> {
        if self.gpu.is_abandoned() {
            *self = Self::new(kernel)?;
        }
        let gpu = &self.gpu;
        let lengths: Vec<Vec<_>> =
            bound.bindings.iter().map(|list| list.iter().map(|bytes| bytes.len()).collect()).collect();
        gpu.adapter.check_dispatch(kernel, bound.groups, &lengths).map_err(|reason| gpu.adapter.refusal(&reason))?;
        let counts: Vec<_> = bound.bindings.iter().map(|buffers| buffers.len() as u32).collect();
        let pipeline = match self.pipeline.take().filter(|pipeline| pipeline.counts == counts) {
            Some(pipeline) => pipeline,
            None => Pipeline::new(gpu, kernel, counts)?,
        };
        let pipeline = self.pipeline.insert(pipeline);

        let buffers = bound.bindings.iter().flatten().map(|bytes| DeviceBuffer::new(gpu, bytes));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        pipeline.bind(kernel, buffers.iter().map(DeviceBuffer::descriptor));
        let mut times = Vec::new();
        for _ in 0..bound.repeat.get() {
            gpu.record(|commands| buffers.iter().for_each(|buffer| buffer.record_upload(commands)))?.submit()?;
            let dispatch =
                gpu.record(|commands| pipeline.record_dispatch(commands, bound.groups, &bound.push_constants))?;
            let start = Instant::now();
            dispatch.submit_for(kernel)?;
            times.push(start.elapsed());
        }
        gpu.record(|commands| buffers.iter().for_each(|buffer| buffer.record_download(commands)))?.submit()?;
        for (bytes, buffer) in bound.bindings.iter_mut().flatten().zip(&buffers) {
            buffer.read(bytes)?;
        }
        Ok(Report::new(times, Vec::new()))
    }
}
