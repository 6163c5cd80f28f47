//! The checking device: interprets a kernel by its ops' meanings, and reports what would be undefined on a GPU.
//!
//! [`plan`] turns the SPIR-V module into steps once. Each thread then has a [`machine`] that runs whole workgroups, and
//! the threads share only the buffers and their [`history`]. `docs/checking-kernels.md` is the manual.

mod access;
mod builtin;
mod code;
mod describe;
mod fold;
mod history;
mod log;
mod machine;
mod memory;
mod order;
mod plan;
mod registers;
mod scalar;
mod subgroup;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::dispatch::access_unit;
use super::shared::SharedDispatch;
use super::source::Source;
use super::{Dispatch, Error, Kernel, Report, Slot};
use code::Code;
use machine::{Launch, Machine};
use memory::{FIRST_VIEW, Spot, Storage, View};

/// Is told how many workgroups have ended, and how many there are.
pub(super) type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

pub(super) struct Program {
    code: Code,
    source: Source,
}

/// How a dispatch reaches its buffers.
#[derive(Default)]
struct Wiring {
    /// Those that an address can reach come first.
    views: Vec<View>,
    bindings: Vec<Vec<u32>>,
}

impl Wiring {
    fn view(&mut self, buffer: usize, length: usize, slot: Slot) -> u32 {
        self.views.push(View { buffer, length, name: format!("binding {slot}") });
        self.views.len() as u32 - 1
    }
}

/// The address of the buffer at this position among those of a dispatch.
pub(super) fn address(position: usize) -> u64 {
    Spot { target: FIRST_VIEW + position as u32, offset: 0 }.address()
}

impl Program {
    pub(super) fn new(kernel: &Kernel) -> Result<Program, Error> {
        kernel.with_module(|context, mut module| {
            let source = Source::read(kernel, context, &mut module);
            let choices = kernel.choices(std::slice::from_ref(kernel.entry_point()));
            let shader = choices.specialize(context, module)?;
            Ok(Program { code: plan::plan(shader, kernel, choices.subgroup_size)?, source })
        })
    }

    /// `dispatch` was checked against `kernel`, which is the one that was loaded.
    pub(super) fn run(
        &self,
        kernel: &Kernel,
        dispatch: &mut Dispatch,
        progress: Progress<'_>,
    ) -> Result<Report, Error> {
        let (entry, unit) = (kernel.entry_point(), access_unit(kernel));
        let (mut wiring, mut buffers) = (Wiring::default(), Vec::new());
        wiring.bindings.resize(entry.bindings.len(), Vec::new());
        for (&slot, buffer) in &mut dispatch.buffers {
            let bytes = buffer.padded(unit);
            let view = wiring.view(buffers.len(), bytes.len(), slot);
            let used = entry.bindings.iter().position(|it| (it.set, it.binding) == (slot.set, slot.binding));
            used.inspect(|&used| wiring.bindings[used].push(view));
            buffers.push(bytes);
        }
        let is_repeated = dispatch.repeat.get() > 1;
        let inputs: Vec<_> = buffers.iter().filter(|_| is_repeated).map(|bytes| bytes.to_vec()).collect();
        let (mut times, mut printed) = (Vec::new(), String::new());
        let pushed = &dispatch.push_constants[..entry.push_constant_size as usize];
        for _ in 0..dispatch.repeat.get() {
            buffers.iter_mut().zip(&inputs).for_each(|(bytes, input)| bytes.copy_from_slice(input));
            let start = Instant::now();
            printed = self.launch(kernel, dispatch.groups, &wiring, &mut buffers, pushed, progress)?;
            times.push(start.elapsed());
        }
        Ok(Report { printed, ..Report::new(times, Vec::new()) })
    }

    /// Likewise, on windows of `buffers`.
    pub(super) fn run_shared(
        &self,
        kernel: &Kernel,
        dispatch: &SharedDispatch,
        mut buffers: Vec<&mut [u8]>,
    ) -> Result<Report, Error> {
        let (mut wiring, start) = (Wiring::default(), Instant::now());
        for (window, binding) in dispatch.windows.iter().zip(&kernel.entry_point().bindings) {
            let length = window.length.min(buffers[window.buffer].len());
            let view = wiring.view(window.buffer, length, Slot::new(binding.set, binding.binding));
            wiring.bindings.push(vec![view]);
        }
        let printed =
            self.launch(kernel, dispatch.groups, &wiring, &mut buffers, &dispatch.push_constants, &|_, _| ())?;
        Ok(Report { printed, ..Report::new(vec![start.elapsed()], Vec::new()) })
    }

    /// Returns what the kernel has printed.
    fn launch(
        &self,
        kernel: &Kernel,
        groups: [u32; 3],
        Wiring { views, bindings }: &Wiring,
        buffers: &mut [&mut [u8]],
        pushed: &[u8],
        progress: Progress<'_>,
    ) -> Result<String, Error> {
        let Program { code, source } = self;
        let total = u32::try_from(groups.iter().map(|&count| u128::from(count)).product::<u128>());
        let total =
            total.map_err(|_| Error::Unsupported("the checking device runs fewer than 2^32 workgroups".into()))?;
        let mut usages = vec![code.anywhere; buffers.len()];
        for (own, &usage) in bindings.iter().zip(&code.bindings) {
            own.iter().map(|&view| views[view as usize].buffer).for_each(|it| usages[it] = usages[it].and(usage));
        }
        let buffers = buffers.iter_mut().zip(usages).map(|(bytes, usage)| Storage::new(bytes, usage)).collect();
        let deadline = kernel.timeout.and_then(|limit| Instant::now().checked_add(limit));
        let (graph, printed) = Default::default();
        let launch = Launch { source, groups, buffers, views, bindings, pushed, graph, deadline, printed };

        // Workgroups start in order, so one may wait for an earlier one.
        let (next, ended, total) = (AtomicU64::new(0), AtomicU64::new(0), u64::from(total));
        let work = |outcome: &mut Option<_>| {
            let mut machine = Machine::new(code, &launch);
            let claim = || Some(next.fetch_add(1, Relaxed)).filter(|&group| group < total);
            while claim().is_some_and(|group| machine.run(group as u32)) {
                progress(ended.fetch_add(1, Relaxed) + 1, total);
            }
            *outcome = Some((machine.log, machine.printed));
        };
        let mut outcomes: Vec<_> = (0..super::threads::count_for(total)).map(|_| None).collect();
        super::threads::on_each_core(&mut outcomes, work);
        let (logs, records): (Vec<_>, Vec<_>) = outcomes.into_iter().flatten().unzip();

        let stopped = logs.iter().filter_map(|log| log.stopped).min();
        let mut findings = log::findings(logs, code, source);
        findings.extend(stopped.map(|(group, lane, site)| {
            let who = describe::invocation(code, groups, group, lane);
            source.timeout(kernel, Some(code.sites[site as usize].location), &who)
        }));
        let printed = source.printed(&records.concat(), launch.printed.into_inner());
        if findings.is_empty() { Ok(printed) } else { Err(Error::Findings { findings, printed }) }
    }
}
