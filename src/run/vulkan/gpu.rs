//! Opens the best device that can run a kernel, and runs commands on it, one batch at a time.

use crate::ir::lean;
use std::collections::BTreeSet;
use std::ffi::CStr;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ash::vk;

use super::adapter::{Adapter, Plan, SubgroupControl};
use super::failed;
use crate::run::{Error, Finding, FindingKind, Kernel};

const INSTALL: &str = "install your GPU's Vulkan driver, or Mesa's software one (`apt install mesa-vulkan-drivers`)";

/// A logical device with one compute queue. It belongs to one `Program` or `Session`,
/// whose `&mut` keeps its use to one thread.
pub(super) struct Gpu {
    pub(super) adapter: Adapter,
    pub(super) device: ash::Device,
    /// The names of the features and the extensions that are enabled.
    enabled: (BTreeSet<&'static str>, BTreeSet<&'static CStr>),
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    /// Whether a kernel has outlasted its timeout. It may still be running, so nothing is destroyed or submitted.
    is_abandoned: AtomicBool,
}

/// The process's one instance. It is never destroyed, since drivers do not all survive being unloaded.
fn instance() -> Result<&'static ash::Instance, Error> {
    static INSTANCE: OnceLock<Result<(ash::Entry, ash::Instance), String>> = OnceLock::new();
    let created = INSTANCE.get_or_init(create_instance).as_ref();
    created.map(|(_, instance)| instance).map_err(|cause| Error::Device(format!("{cause}: {INSTALL}")))
}

fn create_instance() -> Result<(ash::Entry, ash::Instance), String> {
    // SAFETY: this loads the system's Vulkan loader, which `instance` keeps loaded for good.
    let entry = unsafe { ash::Entry::load() }.map_err(|error| format!("cannot load Vulkan ({error})"))?;
    // SAFETY: the call only reads.
    let available = unsafe { entry.enumerate_instance_extension_properties(None) };
    let available = available.map_err(|error| format!("cannot list Vulkan's extensions ({error})"))?;
    let application = vk::ApplicationInfo::default().application_name(c"opwright").api_version(vk::API_VERSION_1_3);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    // Without this, the loader hides drivers that are layered on another API, as on macOS.
    let portability = ash::khr::portability_enumeration::NAME;
    let names = [portability.as_ptr()];
    if available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(portability)) {
        info = info.enabled_extension_names(&names).flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }
    // SAFETY: `info` and all that it points to outlive the call.
    let instance = unsafe { entry.create_instance(&info, None) };
    Ok((entry, instance.map_err(|code| format!("there is no usable Vulkan driver ({code:?})"))?))
}

impl Gpu {
    /// Prefers discrete GPUs, then integrated ones. `OPWRIGHT_VULKAN_DEVICE` keeps only those whose name contains it.
    pub(super) fn open(kernels: &[&Kernel]) -> Result<Self, Error> {
        let instance = instance()?;
        // SAFETY: the call only reads. It fails where no driver has a device, which is reported below.
        let handles = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        let mut adapters: Vec<_> = handles.into_iter().map(|handle| Adapter::new(instance, handle)).collect();
        if adapters.is_empty() {
            return Err(Error::Device(format!("there is no Vulkan device: {INSTALL}")));
        }
        lean::sort_by_key(&mut adapters, |adapter| match adapter.properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
            vk::PhysicalDeviceType::VIRTUAL_GPU => 2,
            _ => 3,
        });
        let names: Vec<_> = adapters.iter().map(|adapter| adapter.name.clone()).collect();
        let wanted = std::env::var("OPWRIGHT_VULKAN_DEVICE").unwrap_or_default().to_lowercase();
        let mut refusal = None;
        for adapter in adapters.into_iter().filter(|adapter| adapter.name.to_lowercase().contains(&wanted)) {
            match kernels.iter().try_fold(Plan::default(), |plan, kernel| adapter.plan(instance, plan, kernel)) {
                Ok(plan) => return Self::create(instance, adapter, plan),
                Err(reason) => refusal = refusal.or(Some(adapter.refusal(&reason))),
            }
        }
        Err(refusal.unwrap_or_else(|| Error::Device(format!("OPWRIGHT_VULKAN_DEVICE matches none of {names:?}"))))
    }

    fn create(instance: &ash::Instance, adapter: Adapter, mut plan: Plan) -> Result<Self, Error> {
        let family = adapter.queue_family.expect("a device with a plan has a compute queue");
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let extensions: Vec<_> = plan.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        for block in plan.features.values_mut() {
            block.header.p_next = info.p_next.cast_mut().cast();
            info.p_next = ptr::from_mut(block).cast();
        }
        // SAFETY: the chain holds each structure once, with only features that the device has, and outlives the call.
        let device =
            unsafe { instance.create_device(adapter.handle, &info, None) }.map_err(failed("open the device"))?;
        // SAFETY: the device was created with this queue.
        let queue = unsafe { device.get_device_queue(family, 0) };
        let (pool, commands, is_abandoned) = Default::default();
        let mut gpu =
            Self { adapter, device, enabled: (plan.wanted, plan.extensions), queue, pool, commands, is_abandoned };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        // SAFETY: plain creation calls. On failure, `drop` destroys what exists and ignores null handles.
        unsafe {
            gpu.pool = gpu.device.create_command_pool(&info, None).map_err(failed("create a command pool"))?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(gpu.pool).command_buffer_count(1);
            gpu.commands = gpu.device.allocate_command_buffers(&info).map_err(failed("allocate commands"))?[0];
        }
        Ok(gpu)
    }

    fn plan(&self, kernel: &Kernel) -> Result<Plan, Error> {
        self.adapter.plan(instance()?, Plan::default(), kernel).map_err(|reason| self.adapter.refusal(&reason))
    }

    /// Whether all that `kernel` needs is enabled.
    pub(super) fn can_run(&self, kernel: &Kernel) -> bool {
        self.plan(kernel)
            .is_ok_and(|plan| plan.wanted.is_subset(&self.enabled.0) && plan.extensions.is_subset(&self.enabled.1))
    }

    pub(super) fn subgroups(&self, kernel: &Kernel) -> Result<SubgroupControl, Error> {
        Ok(self.plan(kernel)?.subgroups)
    }

    pub(super) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed)
    }

    pub(super) fn check_usable(&self) -> Result<(), Error> {
        let error = || Error::Device("the device was given up, since a kernel ran out of time on it".into());
        if self.is_abandoned() { Err(error()) } else { Ok(()) }
    }

    /// Records a batch, in place of the last one. Its writes are visible to later batches and to the host.
    pub(super) fn record(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<Batch<'_>, Error> {
        self.check_usable()?;
        let failed = failed("record commands");
        let barrier = [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(
            vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ,
        )];
        let before = vk::PipelineStageFlags::ALL_COMMANDS;
        let after = before | vk::PipelineStageFlags::HOST;
        // SAFETY: `Batch::submit` waits, so the command buffer is idle.
        unsafe {
            self.device.reset_command_pool(self.pool, Default::default()).map_err(&failed)?;
            self.device.begin_command_buffer(self.commands, &Default::default()).map_err(&failed)?;
            record(self.commands);
            self.device.cmd_pipeline_barrier(self.commands, before, after, Default::default(), &barrier, &[], &[]);
            self.device.end_command_buffer(self.commands).map_err(&failed)?;
        }
        Ok(Batch(self))
    }
}

/// Commands that are recorded and not yet run.
pub(super) struct Batch<'a>(&'a Gpu);

impl Batch<'_> {
    /// Runs the commands, and waits for as long as `kernel` may take.
    pub(super) fn submit_for(self, kernel: &Kernel) -> Result<(), Error> {
        let Some(limit) = kernel.timeout else { return self.submit() };
        let (Gpu { device, queue, commands, .. }, failed) = (self.0, failed("run the kernel"));
        let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(commands));
        // SAFETY: the commands are complete. What they use lives until the wait succeeds, and else for good.
        unsafe {
            let fence = device.create_fence(&Default::default(), None).map_err(&failed)?;
            let wait = |()| device.wait_for_fences(&[fence], true, limit.as_nanos().try_into().unwrap_or(u64::MAX));
            let outcome = device.queue_submit(*queue, &[submit], fence).and_then(wait);
            if outcome != Err(vk::Result::TIMEOUT) {
                device.destroy_fence(fence, None);
                return outcome.map_err(failed);
            }
        }
        self.0.is_abandoned.store(true, Relaxed);
        let findings = vec![Finding::new(FindingKind::Timeout, 1, format!("error: {}", kernel.timeout_message()))];
        Err(Error::Findings { findings, printed: String::new() })
    }

    /// Runs the commands and waits for them.
    pub(super) fn submit(self) -> Result<(), Error> {
        let Gpu { device, queue, commands, .. } = self.0;
        let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(commands));
        // SAFETY: the commands are complete, and what they use lives until the wait ends.
        unsafe {
            device.queue_submit(*queue, &[submit], vk::Fence::null()).and_then(|()| device.queue_wait_idle(*queue))
        }
        .map_err(failed("run the kernel"))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if self.is_abandoned() {
            return;
        }
        // SAFETY: the queue is idle, and every other object of the device held a reference to `self`.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
        }
    }
}
