//! Files as outlining leaves them: host code beside several `gpu.module`s.

use super::*;

/// Two modules, whose kernels and tables have the same names. The first kernel is launched with two sizes.
fn program() -> String {
    let module = |name: &str, table: &str| {
        format!(
            "gpu.module @{name} {{
               memref.global \"private\" constant @table : memref<2x2xi8> = dense<{table}>
               gpu.func @k(%out: memref<4xi32>) kernel {{
                 %i = gpu.thread_id x
                 %c1 = arith.constant 1 : index
                 %at = arith.muli %i, %c1 overflow<nsw> : index
                 %table = memref.get_global @table : memref<2x2xi8>
                 %flat = memref.collapse_shape %table [[0, 1]] : memref<2x2xi8> into memref<4xi8>
                 %own = memref.alloca() : memref<4xi8>
                 memref.copy %flat, %own : memref<4xi8> to memref<4xi8>
                 %byte = memref.load %own[%at] : memref<4xi8>
                 %word = arith.extsi %byte : i8 to i32
                 memref.store %word, %out[%at] : memref<4xi32>
                 gpu.return }} }}\n"
        )
    };
    let launch = |name: &str, size: u32| {
        format!(
            "gpu.launch_func @{name}::@k blocks in (%c1, %c1, %c1) threads in (%c{size}, %c1, %c1) args(%out : memref<4xi32>)\n"
        )
    };
    let constants: String = (1..=4).map(|n| format!("%c{n} = arith.constant {n} : index\n")).collect();
    format!(
        "module attributes {{gpu.container_module}} {{ func.func @main(%out: memref<4xi32>) {{ {constants}{}{}{} return }}\n{}{} }}",
        launch("a", 2),
        launch("a", 3),
        launch("b", 4),
        module("a", "[[1, -2], [3, -4]]"),
        module("b", "7")
    )
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn each_launched_size_is_an_entry_point_with_its_own_constants() {
    let binary = binary(&program());
    for device in [Device::Cpu, Device::Vulkan] {
        for (entry, expected) in [("k", [1, -2, 0, 0]), ("k_3x1x1", [1, -2, 3, 0]), ("b_k", [7; 4])] {
            let mut dispatch = dispatch([1, 1, 1], [Buffer::from_slice(&[0i32; 4])]);
            let kernel = Kernel::new(&binary, &Options::new().entry(entry)).unwrap();
            kernel.load(device).unwrap().run(&mut dispatch).unwrap();
            assert_eq!(dispatch.buffers[&Slot::new(0, 0)].as_slice::<i32>(), expected, "{entry} on {device:?}");
        }
    }
}

#[test]
fn an_option_may_not_contradict_a_launch() {
    let mut options = CompileOptions::default();
    options.workgroup_size = Some([2, 1, 1]);
    let refusal = try_compile(&program(), &options).unwrap_err();
    assert!(refusal.starts_with("kernel.mlir:6:1: error: this launch has the workgroup size 3,1,1"), "{refusal}");
}

#[test]
fn a_global_that_a_kernel_writes_is_refused() {
    let body = "%g = memref.get_global @g : memref<1xindex>\nmemref.store %i, %g[%i] : memref<1xindex>";
    let text = kernel("", 1, "", body, "memref.global @g : memref<1xindex> = dense<0>");
    assert!(try_compile(&text, &CompileOptions::default()).unwrap_err().contains("pass it as an argument"));
}
