//! One entry point of a binary, with its specialization fixed and checked.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use super::Error;
use crate::ir::{Context, Diagnostic, Module};
use crate::target::spirv::interface::{EntryPoint, Interface};
use crate::target::spirv::words::Binary;
use crate::target::spirv::{Environment, deserialize, serialize_valid, subgroup, validate_in};

const UNTRUSTED: &str = "the module uses physical pointers, whose accesses cannot be bounds-checked: if you trust it, \
                         allow them (--allow-physical-pointers), or else check it (--device check)";

/// The choices that are made before a kernel is compiled for a device.
#[derive(Debug, Clone, Default)]
pub struct Options {
    entry: Option<String>,
    spec: BTreeMap<u32, String>,
    subgroup_size: Option<u32>,
    allow_physical_pointers: bool,
    check_physical_pointers: bool,
    timeout: Option<Duration>,
}

impl Options {
    /// The only compute entry point, the default specialization and the device's own subgroup size.
    pub fn new() -> Self {
        Self::default()
    }

    /// Selects the entry point.
    pub fn entry(mut self, name: impl Into<String>) -> Self {
        self.entry = Some(name.into());
        self
    }

    /// Sets a specialization constant to a Boolean or a number, or to the text of one. It must fit the constant's type.
    pub fn spec(mut self, id: u32, value: impl ToString) -> Self {
        self.spec.insert(id, value.to_string());
        self
    }

    /// Requires a subgroup size, which is a power of two. A device that cannot provide it refuses the kernel.
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.subgroup_size = Some(size);
        self
    }

    /// Makes a dispatch that takes longer an error. The CPU and the checking device stop the kernel, and say where it
    /// was. Vulkan cannot stop one, so the wait ends, and the device and its memory are given up.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit);
        self
    }

    /// Accepts a module with physical pointers for [`Device::Check`](super::Device::Check) alone, which keeps them within
    /// the buffers of the dispatch.
    pub fn check_physical_pointers(mut self) -> Self {
        self.check_physical_pointers = true;
        self
    }

    /// Accepts a module with physical pointers, whose accesses cannot be checked.
    ///
    /// # Safety
    /// The kernel can then read and write any address of this process. Every pointer that it follows must be valid.
    pub unsafe fn allow_physical_pointers(mut self) -> Self {
        self.allow_physical_pointers = true;
        self
    }
}

/// A compute entry point that binds only buffers, ready to be loaded on a device.
#[derive(Debug, Clone)]
pub struct Kernel {
    /// The binary, in the host's byte order.
    pub(super) words: Vec<u32>,
    interface: Interface,
    entry: usize,
    pub(super) workgroup_size: [u32; 3],
    /// The bits of each specialization constant that was set, by id.
    pub(super) spec: BTreeMap<u32, u64>,
    pub(super) subgroup_size: Option<u32>,
    pub(super) timeout: Option<Duration>,
    /// Whether it has physical pointers that no one has vouched for.
    pub(super) needs_checking: bool,
    source: Option<Arc<Source>>,
}

/// Where a kernel came from, for a device that compiles it further. Nothing changes it, so a panic cannot spoil it.
struct Source(AssertUnwindSafe<(Context, Origin)>);

enum Origin {
    /// A binary with this name.
    File(String),
    Module(Box<Module>),
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").finish_non_exhaustive()
    }
}

impl Kernel {
    /// Validates a SPIR-V binary, and checks `options` against it.
    pub fn new(binary: &[u8], options: &Options) -> Result<Self, Error> {
        validate_in(None, binary, Environment::Portable)?;
        Self::of_valid(binary, options)
    }

    fn of_valid(binary: &[u8], options: &Options) -> Result<Self, Error> {
        let binary = Binary::parse(binary)?;
        let mut interface = Interface::specialized(&binary, &BTreeMap::new())?;
        let entry = select_entry(&interface, options.entry.as_deref()).map_err(|m| Error::mismatch(&interface, m))?;
        let spec = interface.parse_spec(&options.spec).map_err(|m| Error::mismatch(&interface, m))?;
        if !spec.is_empty() {
            interface = Interface::specialized(&binary, &spec)
                .map_err(|error| Error::mismatch(&interface, format!("with these specialization values: {error}")))?;
        }
        let workgroup_size = check_runnable(&interface, &interface.entry_points[entry], options)
            .map_err(|m| Error::mismatch(&interface, m))?;
        let subgroup_size = subgroup::size(&binary, &interface.entry_points[entry].name, options.subgroup_size);
        let subgroup_size = subgroup_size.map_err(|m| Error::mismatch(&interface, m))?;
        if let Some(size) = subgroup_size.filter(|size| !size.is_power_of_two()) {
            return Err(Error::mismatch(&interface, format!("the subgroup size must be a power of two, not {size}")));
        }
        let words = binary.words().to_vec();
        let (timeout, needs_checking) =
            (options.timeout, interface.physical_pointers && !options.allow_physical_pointers);
        Ok(Self { words, interface, entry, workgroup_size, spec, subgroup_size, timeout, needs_checking, source: None })
    }

    /// Like [`Kernel::new`]. On the CPU, the ops and rules of `context` take part, and errors name the file `name`.
    pub fn from_binary(context: &Context, name: &str, binary: &[u8], options: &Options) -> Result<Self, Error> {
        validate_in(Some(context), binary, Environment::Portable)?;
        Ok(Self::of_valid(binary, options)?.with_origin(context, Origin::File(name.to_owned())))
    }

    /// The kernel of a `spirv.module`, such as [`compile`](crate::pipeline::compile) gives, or of a module that holds one.
    /// On the CPU, the ops and rules of `context` take part, and an error is at the location of the op that causes it.
    pub fn from_module(context: &Context, module: Module, options: &Options) -> Result<Self, Error> {
        let binary = module.verify(context).and_then(|()| serialize_valid(context, &module, Environment::Portable));
        let binary = binary.map_err(|error| Error::located(&error, context))?;
        Ok(Self::of_valid(&binary, options)?.with_origin(context, Origin::Module(Box::new(module))))
    }

    /// Checks the rules of a device. For a module, the error is at the op that breaks one.
    #[cfg(feature = "vulkan")]
    pub(super) fn validate(&self, environment: Environment) -> Result<(), Error> {
        let context = self.source.as_deref().map(|source| &source.0.0.0);
        let Err(error) = validate_in(context, bytemuck::cast_slice(&self.words), environment) else { return Ok(()) };
        if let Some(Source(AssertUnwindSafe((context, Origin::Module(module))))) = self.source.as_deref() {
            serialize_valid(context, module, environment).map_err(|error| Error::located(&error, context))?;
        }
        Err(error.into())
    }

    fn with_origin(self, context: &Context, origin: Origin) -> Self {
        Self { source: Some(Arc::new(Source(AssertUnwindSafe((context.clone(), origin))))), ..self }
    }

    /// Runs `work` on the kernel's module, in the context that it came with.
    pub(super) fn with_module<T>(
        &self,
        work: impl FnOnce(&Context, Module) -> Result<T, Diagnostic>,
    ) -> Result<T, Error> {
        let binary = bytemuck::cast_slice(&self.words);
        let Some(Source(AssertUnwindSafe((context, origin)))) = self.source.as_deref() else {
            let context = &crate::pipeline::context();
            let outcome = deserialize(context, "kernel", binary).and_then(|module| work(context, module));
            return outcome.map_err(|error| Error::Unsupported(error.to_string()));
        };
        let module = match origin {
            Origin::File(name) => deserialize(context, name, binary),
            Origin::Module(module) => Ok(Module::clone(module)),
        };
        module.and_then(|module| work(context, module)).map_err(|error| Error::located(&error, context))
    }

    /// The module's interface, with the sizes that the specialization gives it.
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// The selected entry point.
    pub fn entry_point(&self) -> &EntryPoint {
        &self.interface.entry_points[self.entry]
    }

    /// How the CPU and the checking device specialize it, as these entry points.
    #[cfg(feature = "cpu")]
    pub(super) fn choices<'a>(&'a self, entries: &'a [EntryPoint]) -> crate::pipeline::Choices<'a> {
        let subgroup_size = self.subgroup_size.unwrap_or(crate::pipeline::CpuOptions::default().subgroup_size);
        crate::pipeline::Choices {
            entries,
            spec: &self.spec,
            subgroup_size,
            prefix: crate::target::abi::DEFAULT_PREFIX,
        }
    }

    pub(super) fn timeout_message(&self) -> String {
        let limit = self.timeout.expect("only a kernel with a limit runs out of time");
        format!("timeout: the kernel has not ended in its time of {} s", limit.as_secs_f64())
    }

    /// Refuses a kernel that only the checking device may run.
    pub(super) fn check_trusted(&self) -> Result<(), Error> {
        if self.needs_checking { Err(Error::mismatch(&self.interface, UNTRUSTED)) } else { Ok(()) }
    }

    pub(super) fn has_capability(&self, name: &str) -> bool {
        self.interface.capabilities.iter().any(|capability| capability == name)
    }
}

fn select_entry(interface: &Interface, name: Option<&str>) -> Result<usize, String> {
    let named = || interface.entry_points.iter().enumerate().filter(|(_, e)| name.is_none_or(|name| e.name == name));
    let mut compute = named().filter(|(_, entry)| entry.model == "GLCompute");
    match (compute.next(), compute.next(), named().next(), name) {
        (Some((index, _)), None, ..) => Ok(index),
        (Some(_), Some(_), ..) => {
            Err("the module has several compute entry points: choose one by name (--entry)".into())
        }
        (None, _, Some((_, entry)), _) => {
            Err(format!("{:?} is a {} entry point, and only GLCompute ones can be run", entry.name, entry.model))
        }
        (None, _, None, Some(name)) => Err(format!("there is no entry point named {name:?}")),
        (None, _, None, None) => Err("the module has no entry point".into()),
    }
}

/// Returns the workgroup size.
fn check_runnable(interface: &Interface, entry: &EntryPoint, options: &Options) -> Result<[u32; 3], String> {
    interface.check_local_arrays()?;
    if interface.physical_pointers && !options.allow_physical_pointers && !options.check_physical_pointers {
        return Err(UNTRUSTED.into());
    }
    if let Some(binding) = entry.bindings.iter().find(|binding| !binding.kind.is_buffer()) {
        return Err(format!("only buffers can be bound, but the kernel uses {binding}"));
    }
    match entry.workgroup_size {
        Some(size) if !size.contains(&0) => Ok(size),
        Some([x, y, z]) => Err(format!("the workgroup size {x},{y},{z} is empty")),
        None => Err(format!("entry point {:?} has no workgroup size", entry.name)),
    }
}
