//! Seeded modules of GPU kernels. Every value reaches a store, so no pass can drop the work.

use std::fmt::Write;

const FLOATS: &str = "memref<4096xf32>";
const INTS: &str = "memref<4096xi32>";
const STATEMENTS: usize = 100;

/// A module with the one `gpu.module` that holds `functions`.
pub fn gpu_module(functions: &str) -> String {
    format!(
        "module attributes {{gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, \
         [Shader, GroupNonUniform, GroupNonUniformArithmetic], [SPV_KHR_storage_buffer_storage_class]>, \
         #spirv.resource_limits<>>}} {{\ngpu.module @kernels {{\n{functions}}}\n}}\n"
    )
}

/// A kernel in which `body` sees the buffers `%x` and `%n`, its `%id`, and their elements `%f` and `%i`.
pub fn kernel(number: usize, body: &str) -> String {
    format!(
        "gpu.func @kernel{number}(%x: {FLOATS}, %y: {FLOATS}, %n: {INTS}) kernel attributes \
         {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>}} {{\n\
         %id = gpu.global_id x\n%f = memref.load %x[%id] : {FLOATS}\n%i = memref.load %n[%id] : {INTS}\n\
         {body}gpu.return\n}}\n"
    )
}

/// Stores a kernel's results.
pub fn stores(float: &str, int: &str) -> String {
    format!("memref.store {float}, %y[%id] : {FLOATS}\nmemref.store {int}, %n[%id] : {INTS}\n")
}

/// `count` kernels of arithmetic, loads, subgroup reductions, loops and branches.
pub fn mixed(count: usize) -> String {
    let mut writer = Writer { seed: 1, ..Writer::default() };
    let functions = (0..count).map(|number| {
        (writer.values, writer.floats, writer.ints) = (0, vec!["%f".into()], vec!["%i".into()]);
        writer.text = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n\
                       %c8 = arith.constant 8 : index\n%mask = arith.constant 4095 : i32\n"
            .into();
        writer.statements(STATEMENTS, 0);
        kernel(number, &(writer.text.clone() + &stores(&last(&writer.floats), &last(&writer.ints))))
    });
    gpu_module(&functions.collect::<String>())
}

fn last(values: &[String]) -> String {
    values[values.len() - 1].clone()
}

#[derive(Default)]
struct Writer {
    seed: u64,
    text: String,
    values: usize,
    floats: Vec<String>,
    ints: Vec<String>,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.seed >> 33) as usize % bound
    }

    fn one_of(&mut self, words: &[&'static str]) -> &'static str {
        words[self.below(words.len())]
    }

    fn value(&mut self, op: String) -> String {
        self.values += 1;
        let _ = writeln!(self.text, "%v{} = {op}", self.values);
        format!("%v{}", self.values)
    }

    fn statements(&mut self, mut budget: usize, depth: usize) {
        while budget > 0 {
            budget = budget.saturating_sub(self.statement(depth));
        }
    }

    fn region(&mut self, first: &str, end: &str, depth: usize) {
        let (floats, ints) = (self.floats.len(), self.ints.len());
        self.floats.push(first.into());
        self.statements(5, depth + 1);
        let _ = writeln!(self.text, "scf.yield {} : f32\n{end}", last(&self.floats));
        self.floats.truncate(floats);
        self.ints.truncate(ints);
    }

    /// Returns how many statements it counts as.
    fn statement(&mut self, depth: usize) -> usize {
        let (f, i, back) = (last(&self.floats), last(&self.ints), self.below(8));
        let recent = |values: &[String]| values[values.len().saturating_sub(back + 1)].clone();
        let (g, j, mut cost) = (recent(&self.floats), recent(&self.ints), 1);
        let float = match self.below([100, 96, 82][depth]) {
            0..30 => {
                let op = self.one_of(&["addf", "subf", "mulf", "divf"]);
                self.value(format!("arith.{op} {f}, {g} : f32"))
            }
            30..50 => {
                let (op, number) = (self.one_of(&["addi", "muli", "xori", "ori", "subi"]), self.below(997) + 2);
                let constant = self.value(format!("arith.constant {number} : i32"));
                let changed = self.value(format!("arith.{op} {i}, {constant} : i32"));
                let sum = self.value(format!("arith.addi {changed}, {j} : i32"));
                self.ints.push(sum);
                return cost;
            }
            50..60 => {
                let op = self.one_of(&["sqrt", "exp", "absf", "sin", "floor"]);
                self.value(format!("math.{op} {f} : f32"))
            }
            60..72 => {
                let masked = self.value(format!("arith.andi {i}, %mask : i32"));
                let index = self.value(format!("arith.index_cast {masked} : i32 to index"));
                let loaded = self.value(format!("memref.load %x[{index}] : {FLOATS}"));
                self.value(format!("arith.addf {f}, {loaded} : f32"))
            }
            72..82 => {
                let converted = self.value(format!("arith.sitofp {i} : i32 to f32"));
                let less = self.value(format!("arith.cmpf olt, {converted}, {g} : f32"));
                self.value(format!("arith.select {less}, {f}, {converted} : f32"))
            }
            82..89 => {
                let n = self.values;
                let result =
                    self.value(format!("scf.for %k{n} = %c0 to %c8 step %c1 iter_args(%a{n} = {f}) -> (f32) {{"));
                self.region(&format!("%a{n}"), "}", depth);
                cost = 6;
                result
            }
            89..96 => {
                let less = self.value(format!("arith.cmpf olt, {f}, %f : f32"));
                let result = self.value(format!("scf.if {less} -> (f32) {{"));
                self.region(&f, "} else {", depth);
                self.region(&g, "}", depth);
                cost = 11;
                result
            }
            _ => self.value(format!("gpu.subgroup_reduce add {f} : (f32) -> f32\ngpu.barrier")),
        };
        self.floats.push(float);
        cost
    }
}
