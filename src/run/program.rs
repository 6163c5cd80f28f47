//! A kernel loaded on a device, and the one place that tells the devices apart.

#[cfg(feature = "cpu")]
use super::cpu;
#[cfg(feature = "vulkan")]
use super::vulkan;
use super::{Dispatch, Error, Kernel, Report};

/// Where a kernel runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// All cores of this machine, as native code. It needs the `cpu` feature, and `clang` at run time.
    #[default]
    Cpu,
    /// The best Vulkan device that can run the kernel. It needs the `vulkan` feature, and a driver at run time.
    Vulkan,
}

/// A kernel that is loaded on a device.
pub struct Program {
    kernel: Kernel,
    loaded: Loaded,
}

enum Loaded {
    #[cfg(feature = "cpu")]
    Cpu(cpu::Program),
    #[cfg(feature = "vulkan")]
    Vulkan(Box<vulkan::Program>),
}

impl Kernel {
    /// Prepares the kernel to run on `device`.
    pub fn load(&self, device: Device) -> Result<Program, Error> {
        let loaded = match device {
            #[cfg(feature = "cpu")]
            Device::Cpu => cpu::Program::compile(self).map(Loaded::Cpu),
            #[cfg(feature = "vulkan")]
            Device::Vulkan => vulkan::Program::new(self).map(|program| Loaded::Vulkan(Box::new(program))),
            #[cfg(not(all(feature = "cpu", feature = "vulkan")))]
            _ => {
                let feature = format!("{device:?}").to_lowercase();
                Err(Error::Device(format!("opwright was built without its `{feature}` feature")))
            }
        };
        loaded.map(|loaded| Program { kernel: self.clone(), loaded })
    }
}

impl Program {
    /// Runs `dispatch` and waits for it. The results are left in its buffers.
    pub fn run(&mut self, dispatch: &mut Dispatch) -> Result<Report, Error> {
        let bound = dispatch.bind(&self.kernel)?;
        match self.loaded {
            #[cfg(feature = "cpu")]
            Loaded::Cpu(ref program) => program.run(&self.kernel, bound),
            #[cfg(feature = "vulkan")]
            Loaded::Vulkan(ref mut program) => program.run(&self.kernel, bound),
        }
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("entry_point", self.kernel.entry_point()).finish_non_exhaustive()
    }
}
