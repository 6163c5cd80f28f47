//! Arithmetic on `f16` is rounded once, and is vector code that calls no library.

use super::{glsl, run};
use opwright::pipeline::{compile_for_cpu, context};
use opwright::run::{Buffer, Device, Options};

const SHADER: &str = "layout(local_size_x = 16) in;
    layout(binding = 0) buffer In { f16vec4 given[]; };
    layout(binding = 1) buffer Wide { double wide[]; };
    layout(binding = 2) buffer Out { f16vec4 found[]; };
    layout(binding = 3) buffer Rest { float16_t rest[]; };
    void main() {
        uint i = gl_GlobalInvocationID.x;
        float16_t a = given[i].x, b = given[i].y, c = given[i].z;
        found[i] = f16vec4(fma(a, b, c), float16_t(wide[i]), min(a, b), max(a, c));
        rest[i] = mod(a, b);
        rest[i + 16] = floor(a) + ceil(b) * trunc(c) - roundEven(a / b) + sqrt(abs(c)) + exp(a) + clamp(a, b, c);
    }";

const ATOMICS: &str = "#extension GL_EXT_shader_atomic_float2 : require\n";

#[test]
#[ignore = "needs clang and glslang"]
fn what_is_computed_in_f32_is_rounded_once() {
    let (one, tiny) = (0x3c00, 0x0001);
    // 1.5 times 1 + 2^-10 lies halfway between two f16s, and f32 loses the addend that decides.
    let given = [[0x3e00, 0x3c01, tiny, 0], [0x3e00, 0x3c01, 0x8000 | tiny, 0], [0x3e00, 0x3c01, 0, 0], [one; 4]];
    let halfway = 1.0 + 2f64.powi(-11);
    let wide = [halfway + 2f64.powi(-40), halfway - 2f64.powi(-40), halfway, 65519.999999];
    let buffers = vec![
        Buffer::from_slice::<[u16; 4]>(&given.repeat(4)),
        Buffer::from_slice(&wide.repeat(4)),
        Buffer::zeroed(16 * 8),
        Buffer::zeroed(32 * 2),
    ];
    let (buffers, _) = run(&glsl(SHADER), &Options::new(), Device::Cpu, 1, buffers);
    let expected = [
        [0x3e02, 0x3c01, 0x3c01, 0x3e00],
        [0x3e01, one, 0x3c01, 0x3e00],
        [0x3e02, one, 0x3c01, 0x3e00],
        [0x4000, 0x7bff, one, one],
    ];
    assert_eq!(buffers[2].as_slice::<[u16; 4]>(), expected.repeat(4));
}

#[test]
#[ignore = "needs clang and glslang"]
fn the_least_and_the_greatest_pass_over_a_nan() {
    let (nan, one, minus_two, infinity) = (0x7e00, 0x3c00, 0xc000, 0x7c00);
    let given = [[nan, one, minus_two, 0], [one, nan, nan, 0], [one, minus_two, infinity, 0], [minus_two, one, one, 0]];
    let buffers = [16 * 8, 16 * 8, 32 * 2].map(Buffer::zeroed);
    let buffers = [Buffer::from_slice::<[u16; 4]>(&given.repeat(4))].into_iter().chain(buffers).collect();
    let (buffers, _) = run(&glsl(SHADER), &Options::new(), Device::Cpu, 1, buffers);
    let found: Vec<_> = buffers[2].as_slice::<[u16; 4]>()[..4].iter().map(|all| [all[2], all[3]]).collect();
    assert_eq!(found, [[one, minus_two], [one, one], [minus_two, infinity], [minus_two, one]]);
}

#[test]
#[ignore = "needs clang and glslang"]
fn atomics_find_the_least_and_the_greatest() {
    let shader = "layout(local_size_x = 16) in;
        layout(binding = 0) buffer All { float16_t least, greatest, before, own; };
        void main() {
            float16_t number = float16_t(int(gl_GlobalInvocationID.x * 7 % 1024) - 512);
            atomicMin(least, number);
            atomicMax(greatest, number);
            if (gl_GlobalInvocationID.x == 5) before = atomicMin(own, -2.0hf);
        }";
    let (one, binary) = (0x3c00u16, glsl(&[ATOMICS, shader].concat()));
    let (buffers, _) = run(&binary, &Options::new(), Device::Cpu, 64, vec![Buffer::from_slice(&[one; 4])]);
    // -512, 511, 1 and -2.
    assert_eq!(buffers[0].as_slice::<u16>(), [0xe000, 0x5ffc, one, 0xc000]);
}

#[test]
#[ignore = "needs clang and glslang"]
fn a_remainder_is_exact() {
    let (greatest, infinity, unit) = (0x7bff, 0x7c00, 0x0001);
    // 65504 is 2047 * 2^29 of the least f16, which leaves 2 of them by 3 and none by 23.
    let cases = [
        [greatest, 3 * unit, 2 * unit],
        [greatest, 23 * unit, 0],
        [0x4700, 0x4100, 0x4000],
        [0x4700, infinity, 0x4700],
    ];
    let given = cases.map(|[a, b, _]| [a, b, 0, 0]).repeat(4);
    let buffers = [16 * 8, 16 * 8, 32 * 2].map(Buffer::zeroed);
    let buffers = [Buffer::from_slice::<[u16; 4]>(&given)].into_iter().chain(buffers).collect();
    let (buffers, _) = run(&glsl(SHADER), &Options::new(), Device::Cpu, 1, buffers);
    assert_eq!(buffers[3].as_slice::<u16>()[..4], cases.map(|case| case[2]));
}

#[test]
#[ignore = "needs clang and glslang"]
fn each_processor_gets_vector_code_and_no_library_call() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    // LLVM treats an op otherwise where nothing else uses its operands.
    let lone = ["min(A, B)", "max(A, B)", "clamp(A, B, B)", "max(float(A), float(B))", "min(double(A), double(B))"];
    let lone = lone.iter().chain(&["floor(A)", "round(A)", "sqrt(A)", "fma(A, B, B)"]).zip(2..).map(|(op, row)| {
        let [a, b] = [row, row + 20].map(|row| format!("rest[i + {row} * 16]"));
        format!("{a} = float16_t({});", op.replace('A', &a).replace('B', &b))
    });
    let (start, lone) = (SHADER.trim_end_matches('}'), lone.collect::<String>());
    let shader = format!("{ATOMICS}{start}{lone} atomicMax(rest[0], a); }}");
    let module = compile_for_cpu(&context, "halves.spv", &glsl(&shader), &Default::default()).unwrap();
    std::fs::write(folder.path().join("kernel.ll"), opwright::target::llvm::write(&context, &module).unwrap()).unwrap();
    for (target, call, vector) in [
        ("--target=x86_64-linux-gnu -march=x86-64-v3", "\tcall", ["vfmadd", "%ymm"]),
        ("--target=x86_64-linux-gnu -march=x86-64-v4", "\tcall", ["vfmadd", "%zmm"]),
        ("--target=aarch64-linux-gnu", "\tbl\t", ["fmla", ".4s"]),
    ] {
        let mut clang = super::clang();
        clang
            .current_dir(&folder)
            .args(target.split(' '))
            .args("kernel.ll -O1 -Wno-override-module -S -o -".split(' '));
        let assembly = String::from_utf8(clang.output().unwrap().stdout).unwrap();
        assert!(assembly.lines().any(|line| vector.iter().all(|word| line.contains(word))), "{target}: {assembly}");
        // The lanewise accesses are the kernel's own functions, which copy bytes.
        let is_own = |callee: &str| callee.starts_with("memcpy") || assembly.contains(&format!("\n{callee}:"));
        let callees = assembly.lines().filter(|line| line.starts_with(call)).filter_map(|line| line.split('\t').nth(2));
        assert_eq!(callees.filter(|callee| !is_own(callee)).collect::<Vec<_>>(), [""; 0], "{target}");
    }
}
