//! Kernels that are large enough to be divided into parts, against the checking device.

use super::{glsl, run};
use opwright::pipeline::{compile_for_cpu, context};
use opwright::run::{Buffer, Device, Options};
use opwright::target::llvm;

/// `step` is repeated with its number for `#`, between `before` and `after`. Each step works on `a` and `b`.
fn shader(size: &str, [before, step, after]: [&str; 3], steps: u32) -> Vec<u8> {
    let steps: String = (0..steps).map(|number| step.replace('#', &number.to_string())).collect();
    glsl(&format!(
        "layout({size}) in;
        layout(binding = 0) readonly buffer X {{ uint x[]; }};
        layout(binding = 1) buffer Y {{ uint y[]; }};
        const uint N = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
        shared uint s[N];
        void main() {{
          uint t = gl_LocalInvocationIndex, id = gl_WorkGroupID.x * N + t, a = x[id], b = gl_WorkGroupID.x, own[4];
          for (uint i = 0; i < 4; i++) own[i] = i + t;
          {before} {steps} {after}
          y[id] = a ^ b ^ own[a % 4];
        }}"
    ))
}

fn count_parts(binary: &[u8]) -> usize {
    let context = context();
    let lowered = compile_for_cpu(&context, "shader", binary, &Default::default()).unwrap();
    let is_part = |line: &&str| line.starts_with("define internal") && line.contains(".part.");
    llvm::write(&context, &lowered).unwrap().lines().filter(is_part).count()
}

#[test]
#[ignore = "needs clang and glslang"]
fn values_masks_and_memory_pass_from_part_to_part() {
    let diverges =
        "if ((a >> #) % 3 == 0) { a += x[(a + #) % 500]; own[a % 4] += b; } else { b ^= own[b % 4] + x[t + #]; }";
    let exchanges = "s[t] = a + #; barrier(); if (t % 3 != 0) a = a * 3 + s[(t + #) % N] + x[id + #]; barrier();";
    let (mixed, loops) =
        (format!("{diverges} {exchanges}"), "for (uint i = a % 3; i > 0; i--) a = a * 5 + x[i + #] + b;");
    let straight = "a = a * 3 + x[(a + #) % 500]; b ^= a >> 3; own[a % 4] += b;";
    let programs = [
        ["", straight, ""],
        // The lanes leave a loop of one long block at different times.
        ["for (uint left = a % 3; left > 0; left--) {", straight, "}"],
        ["", diverges, ""],
        ["", loops, ""],
        // Lanes wait at a block of the last part while the others run through all.
        ["if (a % 5 != 0) {", diverges, "} else { b = 7; }"],
        ["if (a % 7 == 0) return;", diverges, ""],
        ["", &mixed, ""],
        ["for (uint round = 0; round < x[0] % 2 + 2; round++) {", &mixed, "b += round; }"],
    ];
    let words: Vec<u32> = (1..=600).map(|index: u32| index.wrapping_mul(2_654_435_761) >> 3).collect();
    for program in programs {
        for size in ["local_size_x = 8", "local_size_x = 40", "local_size_x = 16, local_size_y = 4"] {
            let binary = shader(size, program, if [loops, straight].contains(&program[1]) { 60 } else { 24 });
            // A workgroup of one batch needs no barriers, and without them a loop of short blocks stays whole.
            let is_one_loop = program[0].contains("round") && size.ends_with("= 8");
            assert_eq!(count_parts(&binary) < 2, is_one_loop, "{size}: {program:?}");
            let [cpu, reference] = [Device::Cpu, Device::Check].map(|device| {
                let buffers = vec![Buffer::from_slice(&words), Buffer::zeroed(4 * 5 * 64)];
                run(&binary, &Options::new(), device, 5, buffers).0[1].as_slice::<u32>().to_vec()
            });
            assert_eq!(cpu, reference, "{size}: {program:?}");
        }
    }
}
