//! Launches the kernels of an interpreted program: compiles each once, and hands it its arguments.

mod device;
mod wire;

use super::dispatch::access_unit;
use super::shared::{SharedDispatch, Window};
use super::{Buffer, Device, Error, Kernel, Options, Report, Slot};
use crate::dialect::spirv::{INTERFACE_VAR_ABI, InterfaceVarABIAttr};
use crate::interpret::memory::{Bytes, Id, Memory};
use crate::interpret::view::{Element, View};
use crate::interpret::{Argument, Interpreter, Launch, Launcher};
use crate::ir::{Body, Context, Diagnostic, Module, Name, Op, Type};
use crate::pipeline::{CompileOptions, compile_launched};
use device::{Place, Runner};
use rustc_hash::FxHashMap;
use wire::Wire;

/// The bytes of push constants that every Vulkan device has. More scalars than fit go in buffers.
const PUSHED: usize = 128;

/// An interpreter whose `gpu.launch_func` runs on `device`.
///
/// A kernel is compiled when it is first launched with a workgroup size, by `compile` and `options`, and is kept for
/// later calls. Where scalars go is chosen here, whatever `compile.push_constants` says.
pub fn interpreter<'a>(
    context: &'a Context,
    module: &'a Module,
    device: Device,
    compile: &CompileOptions,
    options: &Options,
) -> Interpreter<'a> {
    let (compile, options, runner, numbers) =
        (compile.clone(), options.clone(), Runner::new(device), Default::default());
    let mut interpreter = Interpreter::new(context, module);
    interpreter.launcher =
        Some(Box::new(Host { context, module, compile, options, runner, numbers, kernels: Vec::new() }));
    interpreter
}

struct Host<'a> {
    context: &'a Context,
    module: &'a Module,
    compile: CompileOptions,
    options: Options,
    runner: Runner,
    /// By the names of its module and of itself, and its workgroup size.
    numbers: FxHashMap<(Name, Option<Name>, [u32; 3]), usize>,
    kernels: Vec<Kernel>,
}

/// A copy of memory in the form that a kernel takes, where that is not the host's.
struct Staged {
    /// What it is a copy of, and how.
    source: (Id, usize, Wire),
    /// How many elements it has, and its content before the launch.
    count: usize,
    before: Vec<u8>,
}

/// The buffers of one launch.
#[derive(Default)]
struct Buffers {
    places: Vec<Place>,
    /// By position among `places`.
    staged: FxHashMap<usize, Staged>,
}

fn failed(error: Error) -> Diagnostic {
    match error {
        Error::Findings { .. } => format!("launches a kernel that has faults\n{error}").into(),
        _ => format!("cannot be run: {error}").into(),
    }
}

impl Host<'_> {
    fn number(&mut self, launch: &Launch<'_>, push_constants: bool) -> Result<usize, Diagnostic> {
        let (function, holder) = launch.kernel;
        let key = (launch.module, function.symbol_name(holder), launch.workgroup);
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(number);
        }
        let (options, name) =
            (CompileOptions { push_constants, ..self.compile.clone() }, key.1.ok_or("launches no symbol")?);
        let module = compile_launched(self.context, self.module, launch.module, name, launch.workgroup, &options)?;
        let kernel = Kernel::from_module(self.context, module, &self.options).map_err(failed)?;
        self.runner.add(&kernel).map_err(failed)?;
        self.kernels.push(kernel);
        Ok(*self.numbers.entry(key).or_insert(self.kernels.len() - 1))
    }

    fn wire(&self, ty: Type, in_memory: bool) -> Result<Wire, Diagnostic> {
        Wire::of(ty, in_memory, self.compile.use_64bit_index)
    }

    /// The window through which a kernel sees `view`. A kernel counts positions from the start of its buffer.
    fn window(
        &self,
        view: &View,
        ty: Type,
        unit: usize,
        buffers: &mut Buffers,
        memory: &mut Memory,
    ) -> Result<Window, Diagnostic> {
        let (element, wire) = (Element::of(ty)?, self.wire(ty.element(), true)?);
        view.check_within(element, memory.get(view.allocation)?.size)?;
        let count = view.span().map_or(0, |(_, most)| most.max(-1) + 1) as usize;
        let length = wire.size(count).next_multiple_of(unit).max(unit);
        let source = (view.allocation, view.base as usize, wire);
        let (known, place) = if view.base == 0 && wire.is_as_on_host() {
            (
                buffers.places.iter().position(|place| matches!(place, Place::Kept(id) if *id == source.0)),
                Place::Kept(source.0),
            )
        } else {
            (
                buffers.staged.iter().find(|staged| staged.1.source == source).map(|staged| *staged.0),
                Place::Passing(Bytes::default()),
            )
        };
        let is_staged = matches!(place, Place::Passing(_));
        let buffer = known.unwrap_or_else(|| {
            buffers.places.push(place);
            buffers.places.len() - 1
        });
        if is_staged {
            let staged = buffers.staged.entry(buffer).or_insert(Staged { source, count, before: Vec::new() });
            staged.count = staged.count.max(count);
        }
        Ok(Window { buffer, length })
    }

    fn stage(&mut self, buffers: &mut Buffers, memory: &mut Memory) -> Result<(), Diagnostic> {
        for (&buffer, Staged { source: (id, base, wire), count, before }) in &mut buffers.staged {
            let allocation = memory.on_host(*id, false, Some(self))?;
            *before = wire.encode_memory(&allocation.bytes[*base..], *count)?;
            buffers.places[buffer] = Place::holding(before)?;
        }
        Ok(())
    }

    /// Only what the kernel has changed goes back, since two copies may be of the same memory.
    fn unstage(&mut self, buffers: &Buffers, memory: &mut Memory) -> Result<(), Diagnostic> {
        for (&buffer, Staged { source: (id, base, wire), count, before }) in &buffers.staged {
            let Place::Passing(after) = &buffers.places[buffer] else { continue };
            if after[..before.len()] != before[..] {
                wire.decode_changes(before, after, *count, &mut memory.on_host(*id, true, Some(self))?.bytes[*base..]);
            }
        }
        Ok(())
    }
}

/// Where a kernel's argument at `index` is bound, if it is a buffer.
pub(crate) fn slot_of((function, holder): (Op, &Body), index: usize) -> Slot {
    let lists = function.attr("arg_attrs", holder).and_then(|lists| lists.as_array());
    let stated = lists.and_then(|lists| InterfaceVarABIAttr::cast(lists.get(index)?.entry(INTERFACE_VAR_ABI)?));
    stated.map_or(Slot::new(0, index as u32), |abi| Slot::new(abi.descriptor_set(), abi.binding()))
}

impl Launcher for Host<'_> {
    fn launch(
        &mut self,
        launch: &Launch<'_>,
        memory: &mut Memory,
        printed: &mut String,
    ) -> Result<Vec<String>, Diagnostic> {
        let (mut encoded, mut block) = (Vec::new(), Vec::new());
        for (index, (ty, argument)) in launch.arguments.iter().enumerate() {
            let Argument::Scalars(scalars) = argument else { continue };
            let bytes = self.wire(*ty, false).and_then(|wire| wire.encode(scalars));
            let bytes = bytes.map_err(|error| format!("{error}, in argument #{index}"))?;
            if ty.is_scalar() {
                block.resize(block.len().next_multiple_of(bytes.len()), 0);
                block.extend(&bytes);
            }
            encoded.push((index, bytes));
        }
        let number = self.number(launch, block.len() <= PUSHED)?;
        let (entry, unit) = (self.kernels[number].entry_point(), access_unit(&self.kernels[number]));
        block.resize((entry.push_constant_size as usize).next_multiple_of(4), 0);

        let (mut buffers, mut windows, mut indices) = (Buffers::default(), Vec::new(), Vec::new());
        for binding in &entry.bindings {
            let slot = Slot::new(binding.set, binding.binding);
            let index = (0..launch.arguments.len()).find(|&index| slot_of(launch.kernel, index) == slot);
            let index =
                index.ok_or_else(|| format!("launches a kernel with the binding {slot}, which is no argument"))?;
            windows.push(match (&launch.arguments[index], encoded.iter().find(|each| each.0 == index)) {
                ((ty, Argument::Memory(view)), _) => {
                    let within = |error: Diagnostic| error.followed_by(&format!(", in argument #{index}"));
                    self.window(view, *ty, unit, &mut buffers, memory).map_err(within)?
                }
                (_, bytes) => {
                    let bytes = &bytes.expect("each other argument was encoded").1;
                    buffers.places.push(Place::holding(bytes)?);
                    Window { buffer: buffers.places.len() - 1, length: bytes.len().next_multiple_of(4) }
                }
            });
            indices.push((slot, index));
        }
        self.stage(&mut buffers, memory)?;
        let dispatch = SharedDispatch { groups: launch.groups, windows, push_constants: Buffer::from_slice(&block) };
        let outcome = self.runner.run(number, &self.kernels[number], &dispatch, &mut buffers.places, memory)?;
        if let Ok(Report { printed: text, .. }) | Err(Error::Findings { printed: text, .. }) = &outcome {
            *printed += text;
        }
        let strays = outcome.map_err(failed)?.stray_accesses;
        for place in &buffers.places {
            if let Place::Kept(id) = place {
                // Nothing tells which elements the kernel has replaced.
                memory.get(*id)?.poison.clear();
            }
        }
        self.unstage(&buffers, memory)?;
        let warning = |stray: super::StrayAccess| {
            let slot = stray.binding.as_ref().map(|binding| Slot::new(binding.set, binding.binding));
            let argument =
                indices.iter().find(|each| Some(each.0) == slot).map(|each| format!(" (argument #{})", each.1));
            format!("in the kernel that is launched here, {stray}{}", argument.unwrap_or_default())
        };
        Ok(strays.into_iter().map(warning).collect())
    }

    fn fetch(&mut self, id: Id, bytes: &mut [u8]) -> Result<(), Diagnostic> {
        self.runner.fetch(id, bytes).map_err(failed)
    }

    fn forget(&mut self, id: Option<Id>) {
        self.runner.forget(id);
    }
}
