//! Kernels at the corners of a lowering: wide vectors, chosen memrefs, large cases and divergent reductions.

use super::*;

fn ints(text: &str, input: &[i32], outputs: usize) -> Vec<i32> {
    run(&binary(text), Device::Vulkan, dispatch([1, 1, 1], [Buffer::from_slice(input), Buffer::zeroed(4 * outputs)]), 1)
}

fn refusal(text: &str) -> String {
    try_compile(text, &CompileOptions::default()).unwrap_err()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn emulated_bytes_in_a_wide_vector_are_extended_counted_and_raised() {
    let input = [-3, 100, -128, 200, 127, -1, 300, 2];
    type Reference = fn(u8) -> u8;
    let cases: [(&str, Reference); 3] = [
        ("arith.addi %b, %b", |x| x.wrapping_mul(2)),
        ("math.ctlz %b", |x| x.leading_zeros() as u8),
        ("math.ipowi %b, %three", |x| x.wrapping_pow(3)),
    ];
    for (op, reference) in cases {
        let body = format!(
            "%w = vector.load %in[%i] : memref<8xi32>, vector<8xi32>
             %b = arith.trunci %w : vector<8xi32> to vector<8xi8>
             %three = arith.constant dense<3> : vector<8xi8>
             %x = {op} : vector<8xi8>
             %r = arith.extui %x : vector<8xi8> to vector<8xi32>
             vector.store %r, %out[%i] : memref<8xi32>, vector<8xi32>"
        );
        let text = kernel("", 1, "%in: memref<8xi32>, %out: memref<8xi32>", &body, "");
        assert_eq!(ints(&text, &input, 8), input.map(|x| i32::from(reference(x as u8))), "{op}");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_element_of_a_matrix_is_stored_as_it_is() {
    let body = "%m = vector.load %in[%i, %i] : memref<2x2xi32>, vector<2x2xi32>
                %x = vector.extract %m[1, 0] : i32 from vector<2x2xi32>
                memref.store %x, %out[%i] : memref<1xi32>";
    assert_eq!(ints(&kernel("", 1, "%in: memref<2x2xi32>, %out: memref<1xi32>", body, ""), &[1, 2, 3, 4], 1), [3]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn views_are_chosen_on_a_target_without_variable_pointers() {
    let view = "memref<2xi32, strided<[1], offset: ?>>";
    let body = format!(
        "%c1 = arith.constant 1 : index
         %odd = arith.index_cast %i : index to i1
         %late = arith.cmpi ugt, %i, %c1 : index
         %own = memref.subview %in[%i] [2] [1] : memref<8xi32> to {view}
         %first = memref.subview %in[%c1] [2] [1] : memref<8xi32> to {view}
         %either = arith.select %odd, %own, %first : {view}
         %view = scf.if %late -> {view} {{
           %twice = arith.addi %i, %i : index
           %far = memref.subview %in[%twice] [2] [1] : memref<8xi32> to {view}
           scf.yield %far : {view}
         }} else {{ scf.yield %either : {view} }}
         %x = memref.load %view[%c1] : {view}
         memref.store %x, %out[%i] : memref<4xi32>"
    );
    let text = kernel("", 4, "%in: memref<8xi32>, %out: memref<4xi32>", &body, "");
    assert_eq!(ints(&text, &[0, 10, 20, 30, 40, 50, 60, 70], 4), [20, 20, 50, 70]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_switch_tells_cases_beyond_its_index_apart() {
    let switch = |ty: &str, cast: &str, input: &[i32]| {
        let arm =
            |case: &str, value: i32| format!("{case} {{ %c = arith.constant {value} : i32\nscf.yield %c : i32 }}\n");
        let arms = [
            arm("case 1", 1),
            arm("case -1", 2),
            arm("case 4294967295", 3),
            arm("case 4294967297", 4),
            arm("default", 0),
        ];
        let body = format!(
            "%x = memref.load %in[%i] : memref<2x{ty}>\n%n = arith.{cast} %x : {ty} to index
             %r = scf.index_switch %n -> i32\n{}memref.store %r, %out[%i] : memref<2xi32>",
            arms.concat()
        );
        ints(&kernel(", Int64", 2, &format!("%in: memref<2x{ty}>, %out: memref<2xi32>"), &body, ""), input, 2)
    };
    assert_eq!(switch("i32", "index_cast", &[1, -1]), [1, 2]);
    assert_eq!(switch("i32", "index_castui", &[1, -1]), [1, 3]);
    assert_eq!(switch("i64", "index_cast", &[1, 1, -1, 0]), [4, 3]);
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn a_reduction_in_divergent_flow_takes_those_who_reach_it() {
    let body = "%x = memref.load %in[%i] : memref<8xi32>
                %c5 = arith.constant 5 : index
                %inside = arith.cmpi ult, %i, %c5 : index
                scf.if %inside {
                  %twice = arith.addi %x, %x : i32
                  %odd = arith.trunci %x : i32 to i1
                  %r = scf.if %odd -> i32 {
                    %product = gpu.all_reduce mul %x {} : (i32) -> i32
                    scf.yield %product : i32
                  } else {
                    %least = gpu.all_reduce minsi %twice {} : (i32) -> i32
                    %sum = arith.addi %least, %twice : i32
                    scf.yield %sum : i32
                  }
                  memref.store %r, %out[%i] : memref<8xi32>
                }";
    let binary = binary(&kernel("", 8, "%in: memref<8xi32>, %out: memref<8xi32>", body, ""));
    for device in [Device::Cpu, Device::Vulkan] {
        let buffers = [Buffer::from_slice(&[3, 4, 5, 6, 7, 2, 9, 9]), Buffer::zeroed(32)];
        assert_eq!(run::<i32>(&binary, device, dispatch([1, 1, 1], buffers), 1), [105, 16, 105, 20, 105, 0, 0, 0]);
    }
}

#[test]
fn a_reduction_in_a_loop_needs_every_invocation() {
    let looped = |bound: &str, flag: &str| {
        let body = format!(
            "%c1 = arith.constant 1 : index
             scf.for %k = %c1 to {bound} step %c1 {{ %sum = gpu.all_reduce add %x {flag} {{}} : (i32) -> i32 }}"
        );
        kernel("", 8, "%x: i32, %n: index", &body, "")
    };
    assert!(refusal(&looped("%i", "")).contains("mark it 'uniform'"));
    for text in [looped("%i", "uniform"), looped("%n", "")] {
        assert!(try_compile(&text, &CompileOptions::default()).is_ok(), "{text}");
    }
}

#[test]
fn only_buffers_that_are_written_around_a_barrier_are_coherent() {
    let coherent = |barrier: &str| {
        let body =
            format!("%x = memref.load %in[%i] : memref<8xi32>\n{barrier}\nmemref.store %x, %out[%i] : memref<8xi32>");
        let (context, binary) =
            (context(), binary(&kernel("", 8, "%in: memref<8xi32>, %out: memref<8xi32>", &body, "")));
        let module = opwright::target::spirv::deserialize(&context, "kernel.spv", &binary).unwrap();
        let text = opwright::text::print(&context, &module, Default::default());
        text.lines()
            .filter(|line| line.contains("coherent"))
            .map(|line| line.contains("@main_arg_1"))
            .collect::<Vec<_>>()
    };
    assert_eq!(coherent("gpu.barrier"), [true]);
    assert!(coherent("").is_empty());
}

#[test]
fn workgroup_memory_cannot_be_an_argument() {
    assert!(refusal(&kernel("", 1, "%shared: memref<4xf32, 3>", "", "")).contains("argument #0 is in workgroup"));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_vector_by_value_and_a_memref_of_push_constants_are_arguments() {
    let pushed = "memref<2xi32, #spirv.storage_class<PushConstant>>";
    let body = format!(
        "%byte = vector.extract %v[1, 2] : i8 from vector<2x3xi8>
         %x = arith.extsi %byte : i8 to i32
         %y = memref.load %p[%i] : {pushed}
         %z = arith.addi %x, %y : i32
         memref.store %z, %out[%i] : memref<2xi32>"
    );
    let binary = binary(&kernel("", 2, &format!("%out: memref<2xi32>, %v: vector<2x3xi8>, %p: {pushed}"), &body, ""));
    let mut dispatch = dispatch([1, 1, 1], [Buffer::zeroed(8), Buffer::from_slice(&[1i8, 2, 3, 4, 5, -6])]);
    dispatch.push_constants = [10, 20].map(i32::to_ne_bytes).concat();
    assert_eq!(run::<i32>(&binary, Device::Vulkan, dispatch, 0), [4, 14]);
}
