//! Whole programs: the interpreter of host code, and its launches.

use opwright::interpret::{Array, Interpreter};
use opwright::ir::Type;
use opwright::run::{self, Device};
use opwright::{pipeline, text};

/// The results of `@main`, or the rendered error.
fn call(source: &str, device: Option<Device>, arguments: &mut [Array]) -> Result<Vec<Array>, String> {
    let context = pipeline::context();
    let module = text::parse(&context, "p.mlir", source, Default::default())
        .unwrap_or_else(|error| panic!("{}", context.render(&error)));
    let interpreter = match device {
        Some(device) => run::interpreter(&context, &module, device, &Default::default(), &Default::default()),
        None => Interpreter::new(&context, &module),
    };
    interpreter.memory_limit(3 << 20).call("main", arguments).map_err(|error| context.render(&error))
}

const CONSTANTS: &str = "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index %c2 = arith.constant 2 : index \
                         %c4 = arith.constant 4 : index %zero = arith.constant 0 : i32 %seven = arith.constant 7 : i32";

#[test]
fn views_reshapes_globals_and_resources_share_their_memory() {
    let source = format!(
        r#"memref.global constant @table : memref<2x3xi32> = dense_resource<numbers>
        func.func @main(%out: memref<6xi32>) -> (memref<3xi32>, index, i32) {{ {CONSTANTS}
          %table = memref.get_global @table : memref<2x3xi32>
          %grid = memref.expand_shape %out [[0, 1]] output_shape [2, 3] : memref<6xi32> into memref<2x3xi32>
          memref.copy %table, %grid : memref<2x3xi32> to memref<2x3xi32>
          %column = memref.subview %grid[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
          %any = memref.cast %column : memref<2xi32, strided<[3], offset: 1>> to memref<?xi32, strided<[?], offset: ?>>
          memref.store %seven, %any[%c1] : memref<?xi32, strided<[?], offset: ?>>
          %size = memref.dim %any, %c0 : memref<?xi32, strided<[?], offset: ?>>
          %row = vector.load %grid[%c1, %c0] : memref<2x3xi32>, vector<3xi32>
          %kept = memref.alloc() : memref<3xi32>
          vector.store %row, %kept[%c0] : memref<3xi32>, vector<3xi32>
          %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%so_far = %zero) -> i32 {{
            %next = memref.load %out[%i] : memref<6xi32>
            %more = arith.addi %so_far, %next : i32
            scf.yield %more : i32
          }}
          return %kept, %size, %sum : memref<3xi32>, index, i32
        }}
        {{-# dialect_resources: {{ builtin: {{ numbers: "0x04000000010000000200000003000000040000000500000006000000" }} }} #-}}"#
    );
    let mut arguments = [Array::new(Type::I32, &[6], &[0i32; 6]).unwrap()];
    let results = call(&source, None, &mut arguments).unwrap();
    assert_eq!(arguments[0].to_vec::<i32>(), [1, 2, 3, 4, 7, 6]);
    assert_eq!(
        (results[0].to_vec::<i32>(), results[1].to_vec::<i64>(), results[2].to_vec::<i32>()),
        (vec![4, 7, 6], vec![2], vec![10])
    );
}

#[test]
fn branches_loops_and_recursion_run() {
    let source = format!(
        "func.func @factorial(%n: i32) -> i32 {{ %one = arith.constant 1 : i32
           %done = arith.cmpi sle, %n, %one : i32
           cf.cond_br %done, ^end(%one : i32), ^more
         ^more: %less = arith.subi %n, %one : i32
           %rest = func.call @factorial(%less) : (i32) -> i32
           %product = arith.muli %n, %rest : i32
           cf.br ^end(%product : i32)
         ^end(%result: i32): return %result : i32 }}
         func.func @main() -> i32 {{ {CONSTANTS}
           %start = func.call @factorial(%seven) : (i32) -> i32
           %end = scf.while (%n = %start) : (i32) -> i32 {{
             %large = arith.cmpi sgt, %n, %seven : i32
             scf.condition(%large) %n : i32
           }} do {{ ^body(%n: i32): %less = arith.divsi %n, %seven : i32  scf.yield %less : i32 }}
           %chosen = scf.index_switch %c2 -> i32 case 2 {{ scf.yield %end : i32 }} default {{ scf.yield %zero : i32 }}
           return %chosen : i32 }}"
    );
    assert_eq!(call(&source, None, &mut []).unwrap()[0].to_vec::<i32>(), [5040 / 7 / 7 / 7 / 7]);
}

#[test]
fn undefined_behaviour_and_limits_are_errors_at_their_line() {
    for (line, cause) in [
        ("%r = memref.load %m[%c4] : memref<4xi32>", "out of bounds"),
        ("memref.dealloc %m : memref<4xi32> %r = memref.load %m[%c0] : memref<4xi32>", "freed"),
        ("memref.dealloc %m : memref<4xi32> memref.dealloc %m : memref<4xi32>", "freed"),
        ("%r = arith.divsi %seven, %zero : i32", "undefined"),
        ("%p = ub.poison : i1 scf.if %p { }", "poison"),
        ("%no = arith.constant false cf.assert %no, \"the sky is blue\"", "the sky is blue"),
        ("%large = memref.alloc() : memref<1000000xf32>", "limit"),
        ("func.call @f() : () -> () return } func.func @f() { func.call @f() : () -> ()", "inside one another"),
    ] {
        let source = format!("func.func @main() {{ {CONSTANTS} %m = memref.alloc() : memref<4xi32>\n{line}\nreturn }}");
        let error = call(&source, None, &mut []).unwrap_err();
        assert!(error.starts_with("p.mlir:2:") && error.lines().next().unwrap().contains(cause), "{error}");
    }
}

#[test]
fn arguments_must_fit_the_function() {
    let source = "func.func @main(%m: memref<2x?xf32>) { return }";
    let with = |element, shape: &[usize]| call(source, None, &mut [Array::new(element, shape, &[0u32; 6]).unwrap()]);
    assert_eq!(with(Type::F32, &[2, 3]), Ok(Vec::new()));
    for error in
        [with(Type::F32, &[3, 2]), with(Type::I32, &[2, 3]), with(Type::F32, &[6]), call(source, None, &mut [])]
    {
        assert!(error.unwrap_err().starts_with("p.mlir:1:1: error:"));
    }
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn launches_take_scalars_and_share_memory_with_the_host() {
    let source = format!(
        "module attributes {{gpu.container_module}} {{
           func.func @main(%out: memref<4xi32>, %byte: i8, %flag: i1) {{ {CONSTANTS}
             %any = memref.cast %out : memref<4xi32> to memref<*xi32>
             gpu.host_register %any : memref<*xi32>
             %start = gpu.wait async
             %own, %made = gpu.alloc async [%start] () : memref<4xi32>
             %filled = gpu.memset async [%made] %own, %seven : memref<4xi32>, i32
             gpu.wait [%filled]
             scf.for %step = %c0 to %c2 step %c1 {{
               gpu.launch_func @m::@add blocks in (%c2, %c1, %c1) threads in (%c2, %c1, %c1)
                   args(%own : memref<4xi32>, %own : memref<4xi32>, %byte : i8, %flag : i1, %step : index)
               memref.store %zero, %own[%step] : memref<4xi32>
             }}
             gpu.memcpy %out, %own : memref<4xi32>, memref<4xi32>
             gpu.dealloc %own : memref<4xi32>
             return }}
           gpu.module @m {{ gpu.func @add(%from: memref<4xi32>, %to: memref<4xi32>, %byte: i8, %flag: i1, %step: index) kernel {{
             %i = gpu.global_id x
             %old = memref.load %from[%i] : memref<4xi32>
             %a = arith.extsi %byte : i8 to i32  %b = arith.extui %flag : i1 to i32  %c = arith.index_cast %step : index to i32
             %ab = arith.addi %a, %b : i32  %abc = arith.addi %ab, %c : i32  %new = arith.addi %old, %abc : i32
             memref.store %new, %to[%i] : memref<4xi32>
             gpu.return }} }} }}"
    );
    for device in [Device::Cpu, Device::Vulkan] {
        let mut arguments = [
            Array::new(Type::I32, &[4], &[0i32; 4]),
            Array::new(Type::I8, &[], &[-3i8]),
            Array::new(Type::I1, &[], &[1u8]),
        ]
        .map(Result::unwrap);
        call(&source, Some(device), &mut arguments).unwrap();
        assert_eq!(arguments[0].to_vec::<i32>(), [-1, 0, 4, 4], "{device:?}");
    }
}
