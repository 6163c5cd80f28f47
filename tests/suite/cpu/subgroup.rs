//! The subgroup ops at several sizes, under divergent control flow and in a partial subgroup.

use opwright::run::{Buffer, Device, Options};

const INVOCATIONS: usize = 7 * 5 * 3;
const ROUNDS: usize = 4;
const COLUMNS: usize = 40;

fn is_active(x: u32, round: u32) -> bool {
    let skips = |round| round == 1 && x.is_multiple_of(3);
    !skips(round) && !(1..round).any(|earlier| !skips(earlier) && x % 4 < earlier)
}

/// What `subgroup.comp` records in one lane, where that is defined. `lanes` has the inputs of the active ones.
fn expected(lanes: &[Option<u32>], own: usize, subgroup: u32, size: usize) -> [Option<u32>; COLUMNS] {
    let x = lanes[own].unwrap();
    let within = |range: std::ops::Range<usize>| lanes.iter().take(range.end).skip(range.start).flatten().copied();
    let (all, inclusive, exclusive) = (|| within(0..size), || within(0..own + 1), || within(0..own));
    let of = |lane: usize| lanes.get(lane).copied().flatten();
    let odd =
        (0..lanes.len()).filter(|&lane| of(lane).is_some_and(|x| x % 2 == 1)).fold(0u64, |bits, lane| bits | 1 << lane);
    let (below, folded) = ((1u64 << own) - 1, |bits: u64| Some((bits ^ bits >> 32) as u32));
    let quads = (size >= 4).then_some(());
    [
        Some(subgroup),
        Some(own as u32),
        Some(size as u32),
        Some(INVOCATIONS.div_ceil(size) as u32),
        Some(all().sum()),
        Some(inclusive().fold(1, |product, x| (x | 1).wrapping_mul(product))),
        Some(exclusive().sum()),
        all().min(),
        all().max().map(|most| most.wrapping_sub(500)),
        inclusive().reduce(|a, b| a & b),
        Some(exclusive().fold(0, |a, b| a | b)),
        all().reduce(|a, b| a ^ b),
        Some(all().sum()),
        inclusive().min(),
        quads.map(|()| within(own / 4 * 4..own / 4 * 4 + 4).sum()),
        Some((exclusive().count() == 0).into()),
        Some(all().all(|x| x > 40).into()),
        Some(all().any(|x| x > 960).into()),
        Some(all().all(|other| other / 900 == x / 900).into()),
        Some(odd as u32),
        Some((odd >> 32) as u32),
        Some(odd.count_ones()),
        Some((odd & (below << 1 | 1)).count_ones()),
        Some((odd & below).count_ones()),
        (odd != 0).then(|| odd.trailing_zeros()),
        odd.checked_ilog2(),
        Some(x % 2),
        Some((odd >> (x as usize % size)) as u32 & 1),
        folded(below),
        folded(!below & u64::MAX >> (64 - size)),
        all().next(),
        of(0),
        of(x as usize % size),
        of(own ^ 3),
        own.checked_sub(2).and_then(of),
        of(own + 1),
        quads.and(of(own / 4 * 4 + 2)),
        quads.and(of(own ^ 2)),
        of((own + 5) % size),
        Some(1),
    ]
}

#[test]
#[ignore = "needs clang"]
fn subgroup_ops_match_their_reference_at_every_size() {
    let inputs: Vec<u32> = (0..INVOCATIONS as u32).map(|index| (index * index * 7919 + index * 31) % 1009).collect();
    for size in [1, 2, 4, 8, 16, 32, 64] {
        let buffers = vec![Buffer::from_slice(&inputs), Buffer::zeroed(INVOCATIONS * ROUNDS * COLUMNS * 4)];
        let options = Options::new().subgroup_size(size as u32);
        let (buffers, _) = super::run(include_bytes!("../../run/cpu/subgroup.spv"), &options, Device::Cpu, 1, buffers);
        for (row, found) in buffers[1].as_slice::<u32>().chunks(COLUMNS).enumerate() {
            let (index, round) = (row / ROUNDS, (row % ROUNDS) as u32);
            let members = inputs.chunks(size).nth(index / size).unwrap();
            let lanes: Vec<_> = members.iter().map(|&x| is_active(x, round).then_some(x)).collect();
            let wanted = match lanes[index % size] {
                Some(_) => expected(&lanes, index % size, (index / size) as u32, size),
                None => [Some(0); COLUMNS],
            };
            for (column, (&found, wanted)) in found.iter().zip(wanted).enumerate() {
                assert_eq!(
                    found,
                    wanted.unwrap_or(found),
                    "size {size}, invocation {index}, round {round}, column {column}"
                );
            }
        }
    }
}
