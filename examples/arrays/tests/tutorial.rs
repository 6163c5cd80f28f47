//! Takes the steps of `docs/tutorial.md`, and checks that it shows the real code and the real results.

use opwright::check::{Check, Finding};
use opwright::ir::Module;
use opwright::run::Device;
use opwright::text;

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");
const BLEND: &str = include_str!("../blend.arr");

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The tutorial's code blocks of one language.
fn blocks(language: &str) -> Vec<String> {
    let start = format!("```{language}\n");
    TUTORIAL.split(&start).skip(1).map(|rest| words(rest.split("```").next().unwrap())).collect()
}

#[test]
fn the_code_is_that_of_the_crate() {
    let rust = [
        include_str!("../build.rs"),
        include_str!("../src/lib.rs"),
        include_str!("../src/lower.rs"),
        include_str!("../src/main.rs"),
        include_str!("../src/parse.rs"),
        include_str!("tutorial.rs"),
    ];
    for (language, files) in [("rust", &rust[..]), ("tablegen", &[include_str!("../defs/arr.td")]), ("arr", &[BLEND])] {
        assert!(!blocks(language).is_empty());
        for block in blocks(language) {
            assert!(files.iter().any(|file| words(file).contains(&block)), "no file has: {block}");
        }
    }
}

#[test]
fn the_ir_is_what_each_step_gives() {
    let context = arrays::context();
    let shown = |module: &Module| words(&text::print(&context, module, Default::default()));
    let mut module = arrays::parse(&context, "blend.arr", BLEND).unwrap();
    let mut steps = vec![shown(&module)];
    for passes in ["canonicalize, cse", "convert-arr-to-gpu"] {
        arrays::transform(passes, &mut module, &context).unwrap();
        steps.push(shown(&module));
    }
    assert_eq!(blocks("mlir").len(), steps.len());
    blocks("mlir").iter().zip(&steps).for_each(|(block, step)| assert!(step.contains(block), "{step}"));
}

#[test]
fn errors_show_the_source_line() {
    let context = arrays::context();
    let error =
        |source: String| words(&context.render(&arrays::compile(&context, "blend.arr", &source).err().unwrap()));
    assert_eq!(blocks("text"), [BLEND.replace("gap * 2", "gaps * 2"), BLEND.replace("100", "0")].map(error));
    assert!(error(BLEND.replace("(3", &"(".repeat(1000))).contains("expected fewer brackets"));
}

#[test]
fn the_rules_are_right() {
    let context = arrays::context();
    let report = Check::new(&context).extension(&arrays::EXTENSION).run();
    assert!(report.is_right(), "{report}");
    let on_numbers = report.rules().iter().filter(|each| each.rule.root.name != "arr.splat");
    let is_checked = on_numbers.map(|each| matches!(each.finding, Finding::Proved | Finding::Tested(_)));
    assert!(is_checked.eq([true; 14]), "{report}");
}

fn blends_on(device: Device) {
    let a: Vec<i32> = (0..100).map(|i| i32::MAX - 3 * i).collect();
    let b: Vec<i32> = (0..100).map(|i| i32::MAX - i * i * 100_000).collect();
    let blend = |(&a, &b): (&i32, &i32)| (((i64::from(a) + i64::from(b)) >> 1) as i32).max((a - b).abs() * 2);
    let expected: Vec<_> = a.iter().zip(&b).map(blend).collect();
    assert_eq!(arrays::run("blend.arr", BLEND, &[a, b], device).unwrap(), expected);
}

#[test]
#[ignore = "needs clang"]
fn it_runs_on_the_cpu() {
    blends_on(Device::Cpu);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn it_runs_on_vulkan() {
    blends_on(Device::Vulkan);
}
