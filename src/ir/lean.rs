//! Two ways to spare rustc work in a release build. Each takes some seconds off it.

use std::cmp::Ordering;

/// Runs `work`, where rustc's inliner cannot follow. It searches all that a call can reach once for each caller, and
/// thousands of generated functions make ops, types and attributes. LLVM sees through the pointer.
#[inline(always)]
pub(crate) fn apart<R, F: FnOnce() -> R>(work: F) -> R {
    let call: fn(F) -> R = |work| work();
    call(work)
}

/// A stable sort. The library's is compiled anew for each use, and this one only once.
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let swaps = swaps_that_sort(items.len(), &|a, b| key(&items[a]).cmp(&key(&items[b])));
    swaps.into_iter().for_each(|(a, b)| items.swap(a, b));
}

#[inline(never)]
fn swaps_that_sort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    if (1..count).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let (mut sources, mut swaps) = (Vec::from_iter(0..count), Vec::new());
    apart(|| sources.sort_by(|&a, &b| compare(a, b)));
    for start in 0..count {
        // The item at `start` travels round its cycle, and each place that it leaves has the right one.
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_short_list_is_sorted_as_the_library_sorts_it() {
        for length in 0..=6 {
            for digits in 0..4u32.pow(length) {
                let mut ours: Vec<_> = (0..length).map(|at| (digits >> (2 * at) & 3, at)).collect();
                let mut expected = ours.clone();
                expected.sort_by_key(|item| item.0);
                super::sort_by_key(&mut ours, |item| item.0);
                assert_eq!(ours, expected);
            }
        }
    }
}
