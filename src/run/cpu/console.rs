//! The buffer through which native code prints, and is told to stop.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::abi;
use crate::conversion::grid::console::{RECORDS, STOP, STOPPED_AT, USED};
use crate::run::print;

pub(super) struct Console {
    /// Its pages take memory only once they are written.
    _memory: Vec<u128>,
    buffer: (*mut u64, usize),
}

// SAFETY: while it is shared, Rust touches only the words before the records, and those atomically.
unsafe impl Sync for Console {}

impl Console {
    pub fn new(prints: bool) -> Console {
        let words = RECORDS as usize / 8 + if prints { print::CAPACITY } else { 0 };
        let mut memory = vec![0u128; words.div_ceil(2)];
        Console { buffer: (memory.as_mut_ptr().cast(), words), _memory: memory }
    }

    pub fn describe(&self) -> abi::Buffer {
        abi::Buffer { data: self.buffer.0.cast(), size: 8 * self.buffer.1 as u64 }
    }

    fn word(&self, offset: i64) -> &AtomicU64 {
        // SAFETY: the word lies in the memory and is aligned, and kernels reach it only with atomics.
        unsafe { AtomicU64::from_ptr(self.buffer.0.add(offset as usize / 8)) }
    }

    pub fn stop(&self) {
        self.word(STOP).store(1, Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.word(STOP).load(Relaxed) != 0
    }

    /// The mark of the branch at which the first invocation stopped.
    pub fn stopped_at(&self) -> Option<u64> {
        self.word(STOPPED_AT).load(Relaxed).checked_sub(1)
    }

    /// The records, and the number of words that were wanted for them. The next dispatch starts with none.
    pub fn take_records(&mut self) -> (&[u64], usize) {
        let (wanted, start) = (self.word(USED).swap(0, Relaxed) as usize, RECORDS as usize / 8);
        // SAFETY: no kernel is running, and the words lie in the memory.
        (unsafe { std::slice::from_raw_parts(self.buffer.0.add(start), wanted.min(self.buffer.1 - start)) }, wanted)
    }
}
