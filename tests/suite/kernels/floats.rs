//! Floats keep to IEEE and to C's functions, at the values where Vulkan's instructions need not.

use super::*;

const INF: f32 = f32::INFINITY;
const EDGES: [f32; 20] = [
    0.0,
    1e-30,
    1e-7,
    1e-3,
    0.3,
    0.5,
    0.999,
    1.0,
    1.5,
    2.0,
    3.0,
    7.0,
    20.0,
    87.0,
    1000.0,
    1e9,
    3e9,
    1e30,
    INF,
    f32::NAN,
];

fn edges() -> Vec<f32> {
    EDGES.iter().flat_map(|&x| [x, -x]).collect()
}

/// A kernel that computes `%r` from `%x` and `%y`, on the default target.
fn elementwise(types: [&str; 3], body: &str) -> String {
    let [x, y, r] = types;
    format!(
        "gpu.module @m {{ gpu.func @main(%xs: memref<?x{x}>, %ys: memref<?x{y}>, %rs: memref<?x{r}>) kernel
           attributes {{known_block_size = array<i32: 1, 1, 1>}} {{
           %i = gpu.global_id x
           %x = memref.load %xs[%i] : memref<?x{x}>
           %y = memref.load %ys[%i] : memref<?x{y}>
           {body}
           memref.store %r, %rs[%i] : memref<?x{r}>
           gpu.return }} }}"
    )
}

fn apply<X: bytemuck::Pod, Y: bytemuck::Pod, R: bytemuck::Pod>(
    text: &str,
    device: Device,
    xs: &[X],
    ys: &[Y],
) -> Vec<R> {
    let buffers = [Buffer::from_slice(xs), Buffer::from_slice(ys), Buffer::zeroed(xs.len() * size_of::<R>())];
    run(&binary(text), device, dispatch([xs.len() as u32, 1, 1], buffers), 2)
}

/// Special values must be the same, and others within a relative `tolerance`. A device may flush subnormals.
fn agrees(got: f32, want: f32, tolerance: f32) -> bool {
    match want {
        _ if want.is_nan() => got.is_nan(),
        _ if want.is_subnormal() => got.abs() < f32::MIN_POSITIVE,
        _ if want.is_normal() => (got - want).abs() <= tolerance * want.abs(),
        _ => got.to_bits() == want.to_bits(),
    }
}

/// An op of one or two operands, its reference, and its tolerance.
type Case = (&'static str, fn(f64, f64) -> f64, f32);

fn check_edges(device: Device, cases: &[Case]) {
    let (xs, ys): (Vec<f32>, Vec<f32>) =
        edges().into_iter().flat_map(|x| edges().into_iter().map(move |y| (x, y))).unzip();
    let mut wrong = std::collections::BTreeSet::new();
    for &(op, reference, tolerance) in cases {
        let got: Vec<f32> = apply(&elementwise(["f32"; 3], &format!("%r = {op} : f32")), device, &xs, &ys);
        for ((&x, &y), got) in xs.iter().zip(&ys).zip(got) {
            let (want, y) = (reference(x.into(), y.into()) as f32, Some(y).filter(|_| op.contains("%y")));
            // Far from zero, no device reduces an angle precisely.
            let is_far =
                ["sin ", "cos ", "tan "].iter().any(|name| op.contains(name)) && x.is_finite() && x.abs() > 100.0;
            if !is_far && !agrees(got, want, tolerance) {
                wrong.insert(format!("{op} of {x:e}, {y:?} is {got:e}, not {want:e}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{device:?}: {wrong:#?}");
}

const BINARY: [Case; 5] = [
    ("math.powf %x, %y", f64::powf, 1e-4),
    ("math.atan2 %x, %y", f64::atan2, 1e-4),
    ("arith.remf %x, %y", |x, y| x % y, 0.0),
    ("arith.mulf %x, %y", |x, y| x * y, 0.0),
    ("math.copysign %x, %y", f64::copysign, 0.0),
];

#[test]
#[ignore = "needs a Vulkan device"]
fn functions_have_their_edge_values_on_vulkan() {
    let unary: &[Case] = &[
        ("math.exp %x", |x, _| x.exp(), 2e-5),
        ("math.exp2 %x", |x, _| x.exp2(), 2e-5),
        ("math.expm1 %x", |x, _| x.exp_m1(), 2e-5),
        ("math.log %x", |x, _| x.ln(), 1e-4),
        ("math.log2 %x", |x, _| x.log2(), 1e-4),
        ("math.log10 %x", |x, _| x.log10(), 1e-4),
        ("math.log1p %x", |x, _| x.ln_1p(), 1e-4),
        ("math.sqrt %x", |x, _| x.sqrt(), 1e-6),
        ("math.rsqrt %x", |x, _| 1.0 / x.sqrt(), 1e-6),
        ("math.cbrt %x", |x, _| x.cbrt(), 1e-5),
        ("math.sin %x", |x, _| x.sin(), 1e-4),
        ("math.cos %x", |x, _| x.cos(), 1e-4),
        ("math.tan %x", |x, _| x.tan(), 1e-4),
        ("math.asin %x", |x, _| x.asin(), 1e-3),
        ("math.acos %x", |x, _| x.acos(), 1e-3),
        ("math.atan %x", |x, _| x.atan(), 1e-4),
        ("math.sinh %x", |x, _| x.sinh(), 1e-4),
        ("math.cosh %x", |x, _| x.cosh(), 1e-4),
        ("math.tanh %x", |x, _| x.tanh(), 1e-4),
        ("math.asinh %x", |x, _| x.asinh(), 1e-4),
        ("math.acosh %x", |x, _| x.acosh(), 1e-4),
        ("math.atanh %x", |x, _| x.atanh(), 1e-4),
        ("math.round %x", |x, _| x.round(), 0.0),
        ("math.roundeven %x", |x, _| x.round_ties_even(), 0.0),
        ("math.floor %x", |x, _| x.floor(), 0.0),
        ("math.ceil %x", |x, _| x.ceil(), 0.0),
        ("math.trunc %x", |x, _| x.trunc(), 0.0),
    ];
    check_edges(Device::Vulkan, &[unary, &BINARY].concat());
}

#[test]
#[ignore = "needs clang"]
fn functions_have_their_edge_values_on_the_cpu() {
    check_edges(Device::Cpu, &BINARY[..3]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn exact_powers_and_logarithms_are_exact() {
    let floats = |op: &str, xs: &[f32], ys: &[f32]| -> Vec<f32> {
        apply(&elementwise(["f32"; 3], &format!("%r = {op} : f32")), Device::Vulkan, xs, ys)
    };
    assert_eq!(floats("math.powf %x, %y", &[3.0, -7.0, 10.0, 2.0], &[2.0, 3.0, 7.0, -3.0]), [9.0, -343.0, 1e7, 0.125]);
    assert_eq!(floats("math.log2 %x", &[8192.0, 2f32.powi(-27)], &[0.0; 2]), [13.0, -27.0]);
    assert_eq!(floats("math.log10 %x", &[1000.0, 1e7, 1.0], &[0.0; 3]), [3.0, 7.0, 0.0]);
    let text = elementwise(["f32", "i32", "f32"], "%r = math.fpowi %x, %y : f32, i32");
    let got: Vec<f32> = apply(&text, Device::Vulkan, &[-1.0f32, -1.0, -0.0, 5.0], &[i32::MAX, i32::MIN, -3, 4]);
    assert_eq!(got, [-1.0, 1.0, -INF, 625.0]);
}

/// `x` with `digits` binary places and an exponent of at least `least`, by `round`.
fn narrowed(x: f64, (digits, least, most): (i32, i32, i32), round: fn(f64) -> f64) -> f64 {
    let place = 2f64.powi((x.abs().log2().floor() as i32).clamp(least, most + 1) - digits);
    let (rounded, greatest) = (round(x / place) * place, (2.0 - 2f64.powi(-digits)) * 2f64.powi(most));
    let overflows = x.is_infinite() || round(0.75f64.copysign(x)) != 0.0;
    if rounded.abs() > greatest { if overflows { f64::INFINITY } else { greatest }.copysign(x) } else { rounded }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn narrowing_rounds_once_in_every_mode() {
    type Round = fn(f64) -> f64;
    let modes: [(&str, Round); 5] = [
        ("", f64::round_ties_even),
        ("downward", f64::floor),
        ("upward", f64::ceil),
        ("toward_zero", f64::trunc),
        ("to_nearest_away", f64::round),
    ];
    let ties = [8, 11, 24].into_iter().flat_map(|bits| [1.0, 3.0].map(|odd| 1.0 + odd * 2f64.powi(-bits)));
    let others = [0.0, 0.1, 3e-8, 2f64.powi(-25), 1e-6, 65519.0, 65520.0, 1e10, 3.4e38, 1e300, f64::INFINITY];
    let xs: Vec<f64> = ties.flat_map(|x| [x, x + 1e-12, x - 1e-12]).chain(others).flat_map(|x| [x, -x]).collect();
    for (ty, format) in [("f16", (10, -14, 15)), ("bf16", (7, -126, 127)), ("f32", (23, -126, 127))] {
        for (mode, round) in modes {
            let body = format!("%n = arith.truncf %x {mode} : f64 to {ty}\n%r = arith.extf %n : {ty} to f64");
            let got: Vec<f64> = apply(&elementwise(["f64"; 3], &body), Device::Vulkan, &xs, &xs);
            for (&x, got) in xs.iter().zip(got) {
                assert_eq!(got.to_bits(), narrowed(x, format, round).to_bits(), "{x:e} {mode} to {ty} is {got:e}");
            }
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_sum_is_rounded_to_its_own_type() {
    for (ty, large) in [("bf16", 256.0f32), ("f16", 2048.0)] {
        let body = format!(
            "%a = arith.truncf %x : f32 to {ty}\n%b = arith.truncf %y : f32 to {ty}
             %s = arith.addf %a, %b : {ty}\n%d = arith.subf %s, %a : {ty}\n%r = arith.extf %d : {ty} to f32"
        );
        let text = elementwise(["f32"; 3], &body);
        assert_eq!(apply::<_, _, f32>(&text, Device::Vulkan, &[large; 2], &[1.0f32, 3.0]), [0.0, 4.0], "{ty}");
    }
    let text = elementwise(["f32"; 3], "%s = arith.addf %x, %y : f32\n%r = arith.subf %s, %x : f32");
    assert_eq!(apply::<_, _, f32>(&text, Device::Vulkan, &[1e8f32], &[1.0f32]), [0.0]);
}

#[test]
fn flags_and_the_option_give_up_ieee() {
    let asks = |flags: &str, fast_math: bool| {
        let body =
            format!("%p = arith.mulf %x, %y fastmath<{flags}> : f32\n%r = arith.addf %p, %x fastmath<{flags}> : f32");
        let (context, mut options) = (context(), CompileOptions::default());
        options.fast_math = fast_math;
        let module = parse(&context, "kernel.mlir", elementwise(["f32"; 3], &body), ParseOptions::default()).unwrap();
        let text = opwright::text::print(&context, &compile(&context, module, &options).unwrap(), Default::default());
        ["no_contraction", "\"SignedZeroInfNanPreserve\"", "GL.Fma"].map(|word| text.contains(word))
    };
    assert_eq!(asks("none", false), [true, true, false]);
    assert_eq!(asks("contract", false), [false, true, true]);
    assert_eq!(asks("nnan,ninf,nsz", false), [true, false, false]);
    assert_eq!(asks("fast", false), [false; 3]);
    assert_eq!(asks("none", true), [false; 3]);
}

#[test]
#[ignore = "needs clang and a Vulkan device"]
fn doubles_have_exponentials_and_logarithms() {
    type Function = fn(f64) -> f64;
    let cases: [(&str, Function); 10] = [
        ("exp", f64::exp),
        ("exp2", f64::exp2),
        ("expm1", f64::exp_m1),
        ("log", f64::ln),
        ("log2", f64::log2),
        ("log10", f64::log10),
        ("log1p", f64::ln_1p),
        ("sinh", f64::sinh),
        ("cosh", f64::cosh),
        ("tanh", f64::tanh),
    ];
    let more = (-300..300).map(|step| 1.07f64.powi(step)).chain([709.7, 710.4, 1023.9, 1e-300, f64::MAX]);
    let xs: Vec<_> = edges().into_iter().map(f64::from).chain(more.flat_map(|x| [x, -x])).collect();
    for ((name, reference), device) in
        cases.into_iter().flat_map(|case| [Device::Cpu, Device::Vulkan].map(|device| (case, device)))
    {
        let results: Vec<f64> =
            apply(&elementwise(["f64"; 3], &format!("%r = math.{name} %x : f64")), device, &xs, &xs);
        for (&x, got) in xs.iter().zip(results) {
            let want = reference(x);
            let is_near = want.is_finite() && (got - want).abs() <= 2e-15 * want.abs() + f64::MIN_POSITIVE;
            assert!(got == want || got.is_nan() && want.is_nan() || is_near, "{name}({x:e}) is {got:e} on {device:?}");
        }
    }
}

#[test]
fn an_fma_of_halves_is_rounded_once() {
    // Each product lies halfway between two floats, and the addend is too small for an `f32` to keep.
    for (ty, x, y, addend, want) in
        [("bf16", 0x3F82u16, 0x3FA0u16, "1.0e-20", 0x3FA3u16), ("f16", 0x4C02, 0x4D00, "6.0e-8", 0x5D03)]
    {
        let body = format!("%z = arith.constant {addend} : {ty} %r = math.fma %x, %y, %z : {ty}");
        assert_eq!(
            apply::<_, _, u16>(&elementwise([ty; 3], &body), Device::Check, &[x; 2], &[y; 2]),
            [want; 2],
            "{ty}"
        );
    }
}

#[test]
fn copysign_sees_the_sign_of_a_nan_with_no_integer_of_its_width() {
    let body = "%nan = memref.load %a[%i] : memref<1xf64>
                %one = arith.constant 1.0 : f64
                %r = math.copysign %one, %nan : f64
                memref.store %r, %a[%i] : memref<1xf64>";
    let binary = binary(&kernel(", Float64", 1, "%a: memref<1xf64>", body, ""));
    assert_eq!(run::<f64>(&binary, Device::Check, dispatch([1; 3], [Buffer::from_slice(&[-f64::NAN])]), 0), [-1.0]);
}
