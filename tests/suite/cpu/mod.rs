//! Kernels on the CPU device, against references written here. Each `tests/run/cpu/NAME.spv` is
//! `glslang -V --target-env vulkan1.2` of `NAME.comp`.

mod addresses;
mod ahead_of_time;
mod halves;
mod parts;
mod pointers;
mod rules;
mod subgroup;

use opwright::run::{Buffer, Device, Dispatch, Kernel, Options, Report, Slot};
use std::process::Command;

fn clang() -> Command {
    Command::new(std::env::var_os("OPWRIGHT_CLANG").unwrap_or("clang".into()))
}

/// The binary of a compute shader, which may use numbers of any width.
fn glsl(text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let header = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
    std::fs::write(folder.path().join("shader.comp"), [header, text].concat()).unwrap();
    let arguments = "-V --target-env vulkan1.2 shader.comp -o shader.spv".split(' ');
    let output = Command::new("glslangValidator").current_dir(&folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}{text}", String::from_utf8_lossy(&output.stdout));
    std::fs::read(folder.path().join("shader.spv")).unwrap()
}

/// Binds `buffers` in order, and returns them after the run.
fn run(binary: &[u8], options: &Options, device: Device, groups: u32, buffers: Vec<Buffer>) -> (Vec<Buffer>, Report) {
    let mut dispatch = Dispatch::new([groups, 1, 1]);
    dispatch.buffers.extend((0..).map(|binding| Slot::new(0, binding)).zip(buffers));
    let report = Kernel::new(binary, options).unwrap().load(device).unwrap().run(&mut dispatch).unwrap();
    (dispatch.buffers.into_values().collect(), report)
}

#[test]
#[ignore = "needs clang"]
fn stray_reads_give_zero_and_stray_writes_are_dropped() {
    let source: Vec<i32> = (1..=20).collect();
    let buffers = vec![Buffer::from_slice(&source), Buffer::from_slice(&[-1; 10]), Buffer::from_slice(&[-1; 32 * 8])];
    let (buffers, report) = run(include_bytes!("../../run/cpu/stray.spv"), &Options::new(), Device::Cpu, 1, buffers);
    let read = |index: i32| source.get(index as usize).copied().unwrap_or(0);
    for (i, results) in (0..).zip(buffers[2].as_slice::<i32>().chunks(8)) {
        let own = [5 + i, 6 + i, 0][i as usize % 3];
        assert_eq!(
            results[..6],
            [read(i), read(i * i % 41 - 3), 0, if i < 12 { 7 } else { 0 }, own, 0],
            "invocation {i}"
        );
    }
    assert_eq!(buffers[1].as_slice::<i32>(), (4..14).collect::<Vec<_>>());
    let strays =
        report.stray_accesses.iter().map(|stray| (stray.binding.as_ref().map(|b| b.binding), stray.read, stray.write));
    assert_eq!(strays.collect::<Vec<_>>(), [(Some(0), true, false), (Some(1), false, true), (None, true, true)]);
}

#[test]
#[ignore = "needs clang"]
fn barriers_work_in_calls_and_long_loops() {
    let (rounds, kept) = (200_003, 5);
    let (data, options) = ((0..120).collect::<Vec<u32>>(), Options::new().spec(0, rounds).spec(1, 3));
    let (buffers, _) =
        run(include_bytes!("../../run/cpu/barriers.spv"), &options, Device::Cpu, 3, vec![Buffer::from_slice(&data)]);
    let passed = |at: u32, k: u32| at / 40 * 40 + (at + (rounds + kept - 1 - k) / kept) % 40 + k;
    let expected: Vec<_> = (0..120).map(|at| (0..kept).fold(0, |hash, k| hash * 31 + passed(at, k))).collect();
    assert_eq!(buffers[0].as_slice::<u32>(), expected);
}

#[test]
#[ignore = "needs clang"]
fn no_atomic_update_is_lost() {
    let keys: Vec<u32> = (0..64 * 1000).map(|index: u32| index.wrapping_mul(2_654_435_761) % 10_007).collect();
    let buffers = vec![Buffer::from_slice(&keys), Buffer::zeroed(4 * 10_008), Buffer::from_slice(&[u32::MAX; 3])];
    let (buffers, _) = run(include_bytes!("../../run/cpu/histogram.spv"), &Options::new(), Device::Cpu, 1000, buffers);
    let mut counts = vec![0; 10_008];
    keys.iter().for_each(|&key| counts[key as usize + 1] += 1);
    counts[0] = keys.iter().filter(|&key| key % 2 == 1).count() as u32;
    assert!(buffers[1].as_slice::<u32>() == counts);
    assert_eq!(buffers[2].as_slice::<u32>(), [0, 1, 2]);
}

#[test]
#[ignore = "needs clang"]
fn arrays_of_buffers_and_specialization_constants_are_bound() {
    let kernel = Kernel::new(super::run::RESOURCES, &Options::new().spec(2, 2.0).spec(3, true)).unwrap();
    let mut dispatch = super::run::resources_dispatch();
    kernel.load(Device::Cpu).unwrap().run(&mut dispatch).unwrap();
    assert_eq!(dispatch.buffers[&Slot::new(0, 0)].as_slice::<f32>(), [-642.0, -642.0, 0.0]);
}

#[test]
#[ignore = "needs clang"]
fn transcendental_functions_are_within_a_few_ulp() {
    let one: [fn(f64) -> f64; 16] = [
        f64::exp,
        f64::exp2,
        f64::ln,
        f64::log2,
        f64::sin,
        f64::cos,
        f64::tan,
        f64::asin,
        f64::acos,
        f64::atan,
        f64::sinh,
        f64::cosh,
        f64::tanh,
        f64::asinh,
        f64::acosh,
        f64::atanh,
    ];
    let modulus = |x: f32, y: f32| if x % y * y.signum() < 0.0 { x % y + y } else { x % y };
    let spread = (0..u32::MAX).step_by(100_003).map(f32::from_bits).filter(|x| x.abs() < 1e7);
    let edges = [0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 88.7, -103.0, 1e-45];
    let others = [2.0, -3.0, 0.5, 0.0, 7.25, -0.125, 1.0].into_iter().cycle();
    let mut inputs: Vec<_> = edges.into_iter().chain(spread).zip(others).map(|(x, y)| [x, y]).collect();
    inputs.resize(inputs.len().next_multiple_of(64), [0.5; 2]);
    let buffers = vec![Buffer::from_slice(&inputs), Buffer::zeroed(inputs.len() * 19 * 4)];
    let (buffers, _) =
        run(include_bytes!("../../run/cpu/math.spv"), &Options::new(), Device::Cpu, inputs.len() as u32 / 64, buffers);
    for (&[x, y], results) in inputs.iter().zip(buffers[1].as_slice::<f32>().chunks(19)) {
        let (wide_x, wide_y) = (f64::from(x), f64::from(y));
        let expected = one.iter().map(|function| function(wide_x)).chain([
            wide_x.atan2(wide_y),
            wide_x.powf(wide_y),
            modulus(x, y * 0.3).into(),
        ]);
        for (column, (&found, expected)) in results.iter().zip(expected.map(|exact| exact as f32)).enumerate() {
            let ulp = found.to_bits().abs_diff(expected.to_bits());
            let is_close =
                found == expected || found.is_nan() && expected.is_nan() || ulp <= if column == 17 { 16 } else { 5 };
            assert!(is_close, "function {column} of {x:e}, {y:e} is {expected:e}, not {found:e}");
        }
    }
}

#[test]
#[ignore = "needs clang and glslang"]
fn batches_that_skip_a_step_keep_their_values() {
    for (width, subgroup) in [(128, 8), (72, 16), (128, 64)] {
        let binary = glsl(&format!(
            "layout(local_size_x = {width}) in;
            layout(binding = 0) buffer Data {{ uint data[]; }};
            shared uint ours[{width}];
            void main() {{
            uint t = gl_LocalInvocationID.x, own = data[gl_GlobalInvocationID.x];
            ours[t] = own; barrier();
            if (t < 33) ours[t] += ours[t + 33]; barrier();
            if (t == 48) ours[0] += ours[t]; barrier();
            uint later = own * own; if (t < 16) ours[t] += later; barrier();
            if (t < 5) own += ours[t]; barrier();
            if (t < 17) ours[t] += 1; else ours[t] += 2; barrier();
            if (t < 0) ours[t] = 0; barrier();
            data[gl_GlobalInvocationID.x] = own + 3 * later + 5 * ours[t]; memoryBarrierBuffer(); barrier();
            if (t < 20) data[gl_GlobalInvocationID.x] += ours[t + 1]; }}"
        ));
        let data: Vec<u32> = (0..3 * width).map(|at| at * at % 101).collect();
        let group = |own: &[u32]| {
            let (mut ours, mut own, later) = (own.to_vec(), own.to_vec(), Vec::from_iter(own.iter().map(|it| it * it)));
            (0..33).for_each(|t| ours[t] += ours[t + 33]);
            ours[0] += ours[48];
            (0..16).for_each(|t| ours[t] += later[t]);
            (0..5).for_each(|t| own[t] += ours[t]);
            (0..own.len()).for_each(|t| ours[t] += if t < 17 { 1 } else { 2 });
            (0..own.len()).map(move |t| own[t] + 3 * later[t] + 5 * ours[t] + if t < 20 { ours[t + 1] } else { 0 })
        };
        let options = Options::new().subgroup_size(subgroup);
        let (buffers, _) = run(&binary, &options, Device::Cpu, 3, vec![Buffer::from_slice(&data)]);
        assert_eq!(
            buffers[0].as_slice::<u32>(),
            Vec::from_iter(data.chunks(width as usize).flat_map(group)),
            "{width}"
        );
    }
}
