//! Kernels whose results are known: the examples, and what MLIR refuses or gets wrong.

use super::*;

fn on_vulkan<T: bytemuck::Pod>(
    text: &str,
    groups: u32,
    buffers: impl IntoIterator<Item = Buffer>,
    output: u32,
) -> Vec<T> {
    run(&binary(text), Device::Vulkan, dispatch([groups, 1, 1], buffers), output)
}

fn ints(values: impl IntoIterator<Item = i32>) -> Buffer {
    Buffer::from_slice(&values.into_iter().collect::<Vec<_>>())
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn the_examples_run_on_both_devices() {
    let floats = |count: usize, f: fn(usize) -> usize| (0..count).map(|i| f(i) as f32).collect::<Vec<_>>();
    let (a, b) = (floats(4096, |i| i % 7), floats(4096, |i| i % 5));
    for device in [Device::Cpu, Device::Vulkan] {
        let buffers = |count| [&a[..count], &b[..count], &a[..count]].map(Buffer::from_slice);
        let add = binary(include_str!("../../../examples/kernels/vector_add.mlir"));
        assert_eq!(run::<f32>(&add, device, dispatch([2, 1, 1], buffers(100)), 2), floats(100, |i| i % 7 + i % 5));
        let matmul = binary(include_str!("../../../examples/kernels/tiled_matmul.mlir"));
        let product = floats(4096, |i| (0..64).map(|k| (i / 64 * 64 + k) % 7 * ((k * 64 + i % 64) % 5)).sum());
        assert_eq!(run::<f32>(&matmul, device, dispatch([8, 8, 1], buffers(4096)), 2), product);
        let sum = binary(include_str!("../../../examples/kernels/subgroup_sum.mlir"));
        assert_eq!(run::<i32>(&sum, device, dispatch([3, 1, 1], [ints(0..192), ints([5])]), 1), [5 + 191 * 96]);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn linalg_reduces_with_each_integer_op() {
    let values: Vec<i32> = (0..50).map(|i| (i * 7919 % 1000 - 300) | 0x10).collect();
    type Combine = fn(i32, i32) -> i32;
    let cases: [(&str, i32, Combine); 8] = [
        ("addi", 3, i32::wrapping_add),
        ("minsi", 0, i32::min),
        ("maxsi", 0, i32::max),
        ("minui", -1, |a, b| (a as u32).min(b as u32) as i32),
        ("maxui", 0, |a, b| (a as u32).max(b as u32) as i32),
        ("andi", -1, |a, b| a & b),
        ("ori", 0, |a, b| a | b),
        ("xori", 9, |a, b| a ^ b),
    ];
    for (op, start, combine) in cases {
        let body = format!(
            "linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (0)>], iterator_types = [\"reduction\"]}}
                 ins(%in : memref<50xi32>) outs(%out : memref<1xi32>) {{
             ^bb0(%x: i32, %sum: i32):
               %both = arith.{op} %x, %sum : i32
               linalg.yield %both : i32
             }}"
        );
        let text = kernel(", GroupNonUniformArithmetic", 64, "%in: memref<50xi32>, %out: memref<1xi32>", &body, "");
        let got: Vec<i32> = on_vulkan(&text, 1, [ints(values.clone()), ints([start])], 1);
        assert_eq!(got, [values.iter().copied().fold(start, combine)], "{op}");
    }
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn scalars_pass_as_push_constants() {
    let body = "%x = memref.load %data[%i] : memref<4xi64>
                %wide = arith.extsi %scale : i32 to i64
                %scaled = arith.muli %x, %wide : i64
                %sum = arith.addi %scaled, %shift : i64
                %chosen = arith.select %keep, %x, %sum : i64
                memref.store %chosen, %data[%i] : memref<4xi64>";
    let mut options = CompileOptions::default();
    options.push_constants = true;
    let binary = try_compile(
        &kernel(", Int64", 4, "%data: memref<4xi64>, %scale: i32, %shift: i64, %keep: i1", body, ""),
        &options,
    )
    .unwrap();
    for device in [Device::Cpu, Device::Vulkan] {
        let mut dispatch = dispatch([1, 1, 1], [Buffer::from_slice(&[1i64, 2, 3, 4])]);
        dispatch.push_constants = bytemuck::cast_slice(&[-3i32, 0, 0, 1, 0]).to_vec();
        assert_eq!(run::<i64>(&binary, device, dispatch, 0), [-3, -6, -9, -12].map(|product: i64| product + (1 << 32)));
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_loop_with_two_ways_in_runs_in_an_inlined_function() {
    let function = "func.func @steps(%from: memref<8xi32, strided<[2], offset: 1>>, %at: index) -> (i32, i32) {
          %n = memref.load %from[%at] : memref<8xi32, strided<[2], offset: 1>>
          %c0 = arith.constant 0 : i32
          %c1 = arith.constant 1 : i32
          %odd = arith.trunci %n : i32 to i1
          cf.cond_br %odd, ^double(%n, %c1 : i32, i32), ^add(%n, %c1 : i32, i32)
        ^double(%a: i32, %x: i32):
          %twice = arith.addi %x, %x : i32
          cf.br ^add(%a, %twice : i32, i32)
        ^add(%b: i32, %y: i32):
          %more = arith.addi %y, %c1 : i32
          %left = arith.shrui %b, %c1 : i32
          cf.switch %left : i32, [default: ^double(%left, %more : i32, i32), 0: ^done]
        ^done:
          return %more, %n : i32, i32 }";
    let body = "%odd = memref.subview %in[1] [8] [2] : memref<16xi32> to memref<8xi32, strided<[2], offset: 1>>
                %r:2 = func.call @steps(%odd, %i) : (memref<8xi32, strided<[2], offset: 1>>, index) -> (i32, i32)
                %sum = arith.addi %r#0, %r#1 : i32
                memref.store %sum, %out[%i] : memref<8xi32>";
    let got: Vec<i32> = on_vulkan(
        &kernel("", 8, "%in: memref<16xi32>, %out: memref<8xi32>", body, function),
        1,
        [ints((0..16).map(|i| i * i / 2 + i / 2)), ints([0; 8])],
        1,
    );
    let steps = |n: i32| (0..n.max(1).ilog2()).fold(2 + n % 2, |x, _| 2 * x + 1) + n;
    assert_eq!(got, (0..8).map(|i| 2 * i + 1).map(|i| steps(i * i / 2 + i / 2)).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs a Vulkan device"]
fn atomics_update_bytes_and_floats_that_the_target_has_no_op_for() {
    let body = "%c4 = arith.constant 4 : index
                %bin = arith.remui %i, %c4 : index
                %byte = arith.index_cast %i : index to i8
                %old = memref.atomic_rmw addi %byte, %bytes[%bin] : (i8, memref<4xi8>) -> i8
                %float = arith.sitofp %byte : i8 to f32
                %was = memref.atomic_rmw addf %float, %floats[%bin] : (f32, memref<4xf32>) -> f32";
    let text = kernel("", 64, "%bytes: memref<4xi8>, %floats: memref<4xf32>", body, "");
    let sums = |bin: i32| (bin..128).step_by(4).sum::<i32>();
    assert_eq!(on_vulkan::<u8>(&text, 2, [ints([0]), ints([0; 4])], 0), [0, 1, 2, 3].map(|bin| sums(bin) as u8));
    assert_eq!(on_vulkan::<f32>(&text, 2, [ints([0]), ints([0; 4])], 1), [0, 1, 2, 3].map(|bin| sums(bin) as f32));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_workgroup_of_an_odd_size_reduces_as_a_whole() {
    let body = "%x = memref.load %data[%i] : memref<42xf32>
                %least = gpu.all_reduce minimumf %x {} : (f32) -> f32
                memref.store %least, %data[%i] : memref<42xf32>";
    let mut values: Vec<f32> = (0..42).map(|i| i as f32).collect();
    (values[20], values[30]) = (-0.0, f32::NAN);
    let got: Vec<f32> =
        on_vulkan(&kernel("", 21, "%data: memref<42xf32>", body, ""), 2, [Buffer::from_slice(&values)], 0);
    assert!(
        got[..21].iter().all(|x| x.to_bits() == (-0.0f32).to_bits()) && got[21..].iter().all(|x| x.is_nan()),
        "{got:?}"
    );
}

#[test]
#[ignore = "needs a Vulkan device"]
fn vectors_of_two_dimensions_pass_through_a_loop() {
    let body = "%c0 = arith.constant 0 : index
                %c1 = arith.constant 1 : index
                %c3 = arith.constant 3 : index
                %flat = vector.load %data[%c0] : memref<6xi32>, vector<6xi32>
                %start = vector.shape_cast %flat : vector<6xi32> to vector<2x3xi32>
                %end = scf.for %k = %c0 to %c3 step %c1 iter_args(%m = %start) -> vector<2x3xi32> {
                  %x = vector.extract %m[1, %k] : i32 from vector<2x3xi32>
                  %all = vector.broadcast %x : i32 to vector<2x3xi32>
                  %sum = arith.addi %m, %all : vector<2x3xi32>
                  scf.yield %sum : vector<2x3xi32>
                }
                %turned = vector.transpose %end, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
                %out = vector.shape_cast %turned : vector<3x2xi32> to vector<6xi32>
                vector.store %out, %data[%c0] : memref<6xi32>, vector<6xi32>";
    let got: Vec<i32> = on_vulkan(&kernel("", 1, "%data: memref<6xi32>", body, ""), 1, [ints(0..6)], 0);
    assert_eq!(got, [0, 3, 1, 4, 2, 5].map(|x| x + 3 + 7 + 15));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn halves_are_read_and_written_where_the_target_lacks_them() {
    let body = "%x = memref.load %data[%i] : memref<4xf16>
                %scaled = arith.mulf %x, %scale : f16
                memref.store %scaled, %data[%i] : memref<4xf16>";
    let buffers = [Buffer::from_slice(&[0x3C00u16, 0xC000, 0x3800, 0]), Buffer::from_slice(&[0x4200u16, 0])];
    let got: Vec<u16> = on_vulkan(&kernel("", 4, "%data: memref<4xf16>, %scale: f16", body, ""), 1, buffers, 0);
    assert_eq!(got, [0x4200, 0xC600, 0x3E00, 0]);
}

#[test]
fn kernels_of_several_modules_share_one_binary() {
    let module = |name| format!("gpu.module @{name} {{ gpu.func @main() kernel {{ gpu.return }} }}\n");
    let mut options = CompileOptions::default();
    assert!(try_compile(&module("a"), &options).unwrap_err().contains("--workgroup-size"));
    options.workgroup_size = Some([2, 3, 4]);
    let binary = try_compile(&(module("a") + &module("b")), &options).unwrap();
    for entry in ["main", "b_main"] {
        assert!(Kernel::new(&binary, &Options::new().entry(entry)).is_ok(), "{entry}");
    }
}

#[test]
fn a_refusal_names_what_the_target_lacks() {
    let refusal =
        |parameters, body| try_compile(&kernel("", 1, parameters, body, ""), &CompileOptions::default()).unwrap_err();
    assert!(refusal("%x: i32", "%s = gpu.subgroup_reduce add %x : (i32) -> i32").contains("GroupNonUniformArithmetic"));
    assert!(refusal("%x: memref<4xf64>", "").contains("Float64"));
}

#[test]
fn a_reduction_of_unsigned_integers_is_refused() {
    let body = "%v = memref.load %all[%i] : memref<1xvector<4xui32>>
        %least = vector.reduction <minui>, %v : vector<4xui32> into ui32
        memref.store %least, %one[%i] : memref<1xui32>";
    let text = kernel("", 1, "%all: memref<1xvector<4xui32>>, %one: memref<1xui32>", body, "");
    let refusal = try_compile(&text, &CompileOptions::default()).unwrap_err();
    assert!(refusal.contains("'vector.reduction'") && refusal.contains("must be signless"), "{refusal}");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn sincos_and_rank_are_lowered() {
    let body = "%x = memref.load %data[%i] : memref<2xf32>
        %sin, %cos = math.sincos %x : f32
        %rank = memref.rank %data : memref<2xf32>
        memref.store %sin, %data[%i] : memref<2xf32>
        memref.store %cos, %data[%rank] : memref<2xf32>";
    let text = kernel("", 1, "%data: memref<2xf32>", body, "");
    let got: Vec<f32> = on_vulkan(&text, 1, [Buffer::from_slice(&[0.5f32, 0.0])], 0);
    assert!((got[0] - 0.479_426).abs() < 1e-3 && (got[1] - 0.877_583).abs() < 1e-3, "{got:?}");
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn push_constants_lie_at_the_same_bytes_on_every_target() {
    let parameters = "%out: memref<6xi32>, %flag: i1, %a: i16, %b: i8, %h: f16, %n: i32, %off: i1";
    let body =
        "%w0 = arith.extui %flag : i1 to i32  %w1 = arith.extsi %a : i16 to i32  %w2 = arith.extui %b : i8 to i32
        %w3 = arith.fptosi %h : f16 to i32  %w5 = arith.extui %off : i1 to i32";
    let store = |(at, value)| {
        format!("%c{at} = arith.constant {at} : index memref.store %{value}, %out[%c{at}] : memref<6xi32>\n")
    };
    let stores: String = ["w0", "w1", "w2", "w3", "n", "w5"].into_iter().enumerate().map(store).collect();
    let mut options = CompileOptions::default();
    options.push_constants = true;
    for capabilities in
        ["", ", Int16, StoragePushConstant16", ", Int8, Int16, Float16, StoragePushConstant8, StoragePushConstant16"]
    {
        let binary =
            try_compile(&kernel(capabilities, 1, parameters, &format!("{body}\n{stores}"), ""), &options).unwrap();
        for device in [Device::Cpu, Device::Vulkan] {
            let mut dispatch = dispatch([1; 3], [Buffer::zeroed(24)]);
            dispatch.push_constants = vec![2, 9, 0xFE, 0xFF, 200, 9, 0x00, 0x42, 7, 0, 0, 0, 0, 9, 9, 9];
            assert_eq!(run::<i32>(&binary, device, dispatch, 0), [1, -2, 200, 3, 7, 0], "{capabilities} on {device:?}");
        }
    }
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn vectors_of_three_lie_sixteen_bytes_apart() {
    let body = "%v = memref.load %data[%i] : memref<2xvector<3xi32>>
        %twice = arith.addi %v, %v : vector<3xi32>
        memref.store %twice, %data[%i] : memref<2xvector<3xi32>>";
    let binary = binary(&kernel("", 2, "%data: memref<2xvector<3xi32>>", body, ""));
    for device in [Device::Cpu, Device::Vulkan] {
        assert_eq!(run::<i32>(&binary, device, dispatch([1; 3], [ints(1..9)]), 0), [2, 4, 6, 4, 10, 12, 14, 8]);
    }
}
