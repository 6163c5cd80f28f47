//! A kernel loaded on a device, and the one place that tells the devices apart.

#[cfg(feature = "vulkan")]
use super::vulkan;
use super::{Dispatch, Error, Kernel, Report};
#[cfg(feature = "cpu")]
use super::{checker, cpu};

/// Where a kernel runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// All cores of this machine, as native code. It needs the `cpu` feature, and `clang` at run time.
    #[default]
    Cpu,
    /// The best Vulkan device that can run the kernel. It needs the `vulkan` feature, and a driver at run time.
    Vulkan,
    /// An interpreter that gives [`Error::Findings`] for races, stray accesses and undefined values. It needs the `cpu`
    /// feature, and nothing at run time.
    Check,
}

/// A kernel that is loaded on a device.
pub struct Program {
    kernel: Kernel,
    loaded: Loaded,
}

enum Loaded {
    #[cfg(feature = "cpu")]
    Cpu(Box<cpu::Program>),
    #[cfg(feature = "cpu")]
    Check(Box<checker::Program>),
    #[cfg(feature = "vulkan")]
    Vulkan(Box<vulkan::Program>),
}

impl Kernel {
    /// Prepares the kernel to run on `device`.
    pub fn load(&self, device: Device) -> Result<Program, Error> {
        if device != Device::Check {
            self.check_trusted()?;
        }
        let loaded = match device {
            #[cfg(feature = "cpu")]
            Device::Cpu => cpu::Program::compile(self).map(|program| Loaded::Cpu(Box::new(program))),
            #[cfg(feature = "cpu")]
            Device::Check => checker::Program::new(self).map(|program| Loaded::Check(Box::new(program))),
            #[cfg(feature = "vulkan")]
            Device::Vulkan => vulkan::Program::new(self).map(|program| Loaded::Vulkan(Box::new(program))),
            #[cfg(not(all(feature = "cpu", feature = "vulkan")))]
            _ => {
                let feature = if device == Device::Vulkan { "vulkan" } else { "cpu" };
                Err(Error::Device(format!("opwright was built without its `{feature}` feature")))
            }
        };
        loaded.map(|loaded| Program { kernel: self.clone(), loaded })
    }
}

impl Program {
    /// Runs `dispatch` and waits for it. The results are left in its buffers.
    pub fn run(&mut self, dispatch: &mut Dispatch) -> Result<Report, Error> {
        self.run_with_progress(dispatch, |_, _| ())
    }

    /// Likewise. The checking device tells `progress` how many workgroups have ended, and how many there are.
    pub fn run_with_progress(
        &mut self,
        dispatch: &mut Dispatch,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Result<Report, Error> {
        let kernel = &self.kernel;
        dispatch.check(kernel)?;
        match self.loaded {
            #[cfg(feature = "cpu")]
            Loaded::Cpu(ref program) => {
                let address = |_, bytes: &mut [u8]| bytes.as_mut_ptr().expose_provenance() as u64;
                dispatch.with_addresses(address, |dispatch| program.run(kernel, dispatch.bind(kernel)))
            }
            #[cfg(feature = "cpu")]
            Loaded::Check(ref program) => dispatch
                .with_addresses(|at, _| checker::address(at), |dispatch| program.run(kernel, dispatch, &progress)),
            #[cfg(feature = "vulkan")]
            Loaded::Vulkan(_) if !dispatch.addresses.is_empty() => {
                Err(Error::Unsupported("only the CPU and the checking device take the addresses of buffers".into()))
            }
            #[cfg(feature = "vulkan")]
            Loaded::Vulkan(ref mut program) => program.run(kernel, dispatch.bind(kernel)),
        }
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("entry_point", self.kernel.entry_point()).finish_non_exhaustive()
    }
}
