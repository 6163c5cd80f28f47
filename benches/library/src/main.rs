//! Times opwright in process and on one thread: on the same IR beside `pliron`, and on one binary beside `rspirv`.
//!
//! `cargo run --release --manifest-path benches/library/Cargo.toml` prints a Markdown table.

#[path = "../../compile/kernels.rs"]
mod kernels;
mod ours;
mod theirs;

use opwright::target::spirv;
use rspirv::binary::Assemble;
use std::hint::black_box;
use std::time::Instant;

const FUNCTIONS: usize = 200;
/// Each step is a constant, a product with it, and two sums. Every second product doubles.
const STEPS: usize = 250;
const KERNELS: usize = 200;
const RUNS: usize = 9;

fn factor(step: usize) -> i32 {
    if step.is_multiple_of(2) { 2 } else { 3 + step as i32 % 16 }
}

/// What a walk finds.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
struct Census {
    sums: usize,
    products: usize,
    constants: usize,
    operands: usize,
}

/// A module of [`FUNCTIONS`] functions in one of the two libraries.
trait Program {
    fn build() -> Self;
    fn walk(&self) -> Census;
    /// Has the library's driver turn each doubling into a sum, and drop its constant.
    fn rewrite(&mut self);
    fn print(&self) -> String;
}

/// The result is dropped outside the time.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(work()), start.elapsed().as_secs_f64() * 1e3)
}

/// The four times, and what there is before and after the rewrite.
fn round<P: Program>() -> ([f64; 4], [Census; 2]) {
    let (mut program, build) = timed(P::build);
    let (before, walk) = timed(|| program.walk());
    let (_, print) = timed(|| program.print());
    let ((), rewrite) = timed(|| program.rewrite());
    ([build, walk, rewrite, print], [before, program.walk()])
}

fn row(job: &str, peer: &str, turns: impl Iterator<Item = (f64, f64)>) {
    let (theirs, ours): (Vec<_>, Vec<_>) = turns.unzip();
    let [theirs, ours] = [theirs, ours].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("| {job} | {peer} | {theirs:.1} | {ours:.1} | {:.1} |", theirs / ours);
}

fn beside_pliron() {
    let rounds: Vec<_> = (0..RUNS).map(|_| (round::<theirs::Chains>(), round::<ours::Chains>())).collect();
    let (theirs, ours) = (rounds[0].0.1, rounds[0].1.1);
    assert!(theirs == ours && ours[1].products * 2 == ours[0].products, "{theirs:?} beside {ours:?}");
    for (index, job) in ["build", "walk", "rewrite", "print"].into_iter().enumerate() {
        row(job, "pliron", rounds.iter().map(|(theirs, ours)| (theirs.0[index], ours.0[index])));
    }
}

fn beside_rspirv() -> Result<(), Box<dyn std::error::Error>> {
    let mut context = opwright::pipeline::context();
    context.set_threads(1);
    let source = opwright::text::parse(&context, "kernels", kernels::mixed(KERNELS), Default::default())?;
    let binary = spirv::serialize(&context, &opwright::pipeline::compile(&context, source, &Default::default())?)?;
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let (theirs, their_read) = timed(|| rspirv::dr::load_bytes(&binary));
        let (ours, our_read) = timed(|| spirv::deserialize(&context, "kernels", &binary));
        let (theirs, ours) = (theirs?, ours?);
        let (words, their_write) = timed(|| theirs.assemble());
        let (bytes, our_write) = timed(|| spirv::serialize(&context, &ours));
        assert!((words.len() * 4).abs_diff(bytes?.len()) * 50 < binary.len(), "the two wrote unlike amounts");
        reads.push((their_read, our_read));
        writes.push((their_write, our_write));
    }
    row("read a binary", "rspirv", reads.into_iter());
    row("write a binary", "rspirv", writes.into_iter());
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("| Job | Peer | Peer, ms | opwright, ms | Times faster |\n|---|---|--:|--:|--:|");
    beside_pliron();
    beside_rspirv()
}
