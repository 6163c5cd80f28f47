//! The CPU device: turns a kernel's LLVM IR into a shared object with the system's clang, and runs it on all cores.

mod abi;
mod cache;
mod clang;
mod console;
mod grid;
#[cfg(test)]
mod tests;
mod units;

use libloading::Library;

use super::dispatch::Bound;
use super::shared::SharedDispatch;
use super::source::Source;
use super::{Error, Kernel, Report};
use crate::conversion::grid::console::BINDING as CONSOLE;
use crate::target::abi::{DEFAULT_PREFIX, symbol};
use crate::target::spirv::interface::Binding;
use cache::Cache;
use clang::Clang;

pub(super) struct Program {
    descriptor: abi::Kernel,
    /// If it has marks, the console is its last binding.
    source: Source,
    /// Keeps the code behind `descriptor.run` mapped.
    _library: Library,
}

/// The LLVM IR of `kernel`'s entry point, which exports its `opwright_kernel` under the default prefix.
fn lower(kernel: &Kernel) -> Result<(Vec<String>, Source), Error> {
    kernel.with_module(|context, mut module| {
        let (source, mut entries) = (Source::read(kernel, context, &mut module), [kernel.entry_point().clone()]);
        entries[0].bindings.extend(source.has_marks().then(|| Binding::storage(CONSOLE, CONSOLE)));
        Ok((units::write(context, kernel.choices(&entries).lower(context, module)?)?, source))
    })
}

impl Program {
    pub(super) fn compile(kernel: &Kernel) -> Result<Self, Error> {
        let (ir, source) = lower(kernel)?;
        // SAFETY: the IR is our own lowering of `kernel`, which keeps to the ABI.
        unsafe { Self::load(kernel, &ir, source, &Cache::for_user()?) }
    }

    /// Compiles `ir`, unless `cache` has the result, and loads it.
    ///
    /// # Safety
    /// `ir` becomes native code in this process. It must implement `kernel` as the kernel ABI says.
    unsafe fn load(kernel: &Kernel, ir: &[String], source: Source, cache: &Cache) -> Result<Self, Error> {
        let clang = Clang::find()?;
        let identity = clang.identity();
        let key: Vec<_> = [&identity[..]].into_iter().chain(ir.iter().map(String::as_bytes)).collect();
        let path = cache.get_or_build(&key, |folder| clang.compile(ir, folder))?;
        let failed = |error| Error::Device(format!("cannot load the compiled kernel: {error}"));
        // SAFETY: the file was built from `ir`, and no other user can write to its folder.
        let library = unsafe { Library::new(&path) }.map_err(failed)?;
        let entry = kernel.entry_point();
        // SAFETY: by the ABI, this symbol is the address of a constant `opwright_kernel`.
        let descriptor = unsafe {
            **library.get::<*const abi::Kernel>(symbol(DEFAULT_PREFIX, &entry.name).as_bytes()).map_err(failed)?
        };
        let fits = descriptor.abi_version == abi::VERSION
            && descriptor.binding_count as usize == entry.bindings.len() + usize::from(source.has_marks())
            && u64::from(descriptor.push_constant_size) <= entry.push_constant_size.next_multiple_of(4)
            && descriptor.workgroup_size == kernel.workgroup_size
            && kernel.subgroup_size.is_none_or(|size| size == descriptor.subgroup_size);
        if !fits {
            return Err(Error::Device(format!("the compiled kernel does not fit its interface: {descriptor:?}")));
        }
        Ok(Self { descriptor, source, _library: library })
    }

    /// `kernel` is the one that was loaded, and `bound` was checked against it.
    pub(super) fn run(&self, kernel: &Kernel, bound: Bound) -> Result<Report, Error> {
        grid::run(self, kernel, bound, None)
    }

    /// Likewise, on windows of `buffers`, each of which is aligned to 16 bytes.
    pub(super) fn run_shared(
        &self,
        kernel: &Kernel,
        dispatch: &SharedDispatch,
        buffers: Vec<&mut [u8]>,
    ) -> Result<Report, Error> {
        let (groups, push_constants) = (dispatch.groups, dispatch.push_constants.clone());
        let (bindings, addressed, repeat) = (vec![buffers], Vec::new(), std::num::NonZeroU32::MIN);
        grid::run(self, kernel, Bound { groups, bindings, addressed, push_constants, repeat }, Some(&dispatch.windows))
    }
}
