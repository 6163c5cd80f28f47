//! Modules that are large in one way only, which is how a quadratic step shows.

use crate::kernels::{gpu_module, kernel, mixed, stores};

/// A family of `gpu` modules.
pub struct Shape {
    pub name: &'static str,
    /// The larger of the two sizes that are timed.
    pub size: usize,
    pub text: fn(usize) -> String,
}

pub const SHAPES: [Shape; 6] = [
    Shape { name: "kernels", size: 2000, text: mixed },
    Shape { name: "ops", size: 1_000_000, text: ops },
    Shape { name: "uses", size: 1_000_000, text: uses },
    Shape { name: "blocks", size: 100_000, text: blocks },
    Shape { name: "branches", size: 30_000, text: branches },
    Shape { name: "globals", size: 100_000, text: globals },
];

/// One kernel in which `step(n)` makes `%v{n + 1}` of `%v{n}`.
fn chain(steps: usize, step: impl Fn(usize) -> String) -> String {
    let start = "%k = arith.constant 1.5 : f32\n%v0 = arith.addf %f, %k : f32\n";
    let steps_text: String = (0..steps).map(step).collect();
    kernel(0, &[start, &steps_text, &stores(&format!("%v{steps}"), "%i")].concat())
}

fn ops(size: usize) -> String {
    gpu_module(&chain(size, |n| format!("%v{} = arith.mulf %v{n}, %v{} : f32\n", n + 1, n.saturating_sub(3))))
}

fn uses(size: usize) -> String {
    gpu_module(&chain(size, |n| format!("%v{} = arith.mulf %v{n}, %k : f32\n", n + 1)))
}

/// Triangles of `cf` branches, two blocks each.
fn blocks(size: usize) -> String {
    gpu_module(&chain(size / 2, |n| {
        format!(
            "%c{n} = arith.cmpf olt, %v{n}, %k : f32\ncf.cond_br %c{n}, ^then{n}, ^join{n}(%v{n} : f32)\n\
             ^then{n}:\n%t{n} = arith.mulf %v{n}, %k : f32\ncf.br ^join{n}(%t{n} : f32)\n^join{n}(%v{}: f32):\n",
            n + 1
        )
    }))
}

/// `scf.if` ops in one block, which lowering turns into four blocks each.
fn branches(size: usize) -> String {
    gpu_module(&chain(size, |n| {
        format!(
            "%c{n} = arith.cmpf olt, %v{n}, %k : f32\n%v{} = scf.if %c{n} -> f32 {{\n\
             %t = math.sin %v{n} : f32\nscf.yield %t : f32\n}} else {{\n\
             %t = math.cos %v{n} : f32\nscf.yield %t : f32\n}}\n",
            n + 1
        )
    }))
}

/// Small kernels, which lowering turns into a function and three variables each.
fn globals(size: usize) -> String {
    gpu_module(&(0..size / 3).map(|number| kernel(number, &stores("%f", "%i"))).collect::<String>())
}
