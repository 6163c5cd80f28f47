//! The registers of one workgroup. Each step writes only the invocations that run it, which it calls lanes.

use std::cell::Cell;

use super::code::{Code, Register};
use super::scalar::{Scalar, Taint, taint_of};
use crate::ir::FloatKind;
use crate::meaning::{Primitive, Sort};

pub(super) struct Registers {
    lanes: usize,
    bits: Vec<u64>,
    /// By register: empty, or one for each lane.
    taints: Vec<Vec<Taint>>,
    /// By register, how many lanes have undefined bits.
    tainted: Vec<u32>,
}

impl Registers {
    pub fn new(code: &Code) -> Registers {
        let (lanes, count) = (code.invocations() as usize, code.registers as usize);
        let mut bits = vec![0; lanes * count];
        code.constants.iter().for_each(|&(register, value)| bits[register as usize * lanes..][..lanes].fill(value));
        Registers { lanes, bits, taints: vec![Vec::new(); count], tainted: vec![0; count] }
    }

    #[inline]
    pub fn bits(&self, register: Register, lane: u32) -> u64 {
        self.bits[register as usize * self.lanes + lane as usize]
    }

    #[inline]
    pub fn is_clean(&self, register: Register) -> bool {
        self.tainted[register as usize] == 0
    }

    #[inline]
    pub fn taint(&self, register: Register, lane: u32) -> Taint {
        if self.is_clean(register) { Taint::default() } else { self.taints[register as usize][lane as usize] }
    }

    #[inline]
    pub fn get(&self, register: Register, lane: u32) -> Scalar {
        Scalar { bits: self.bits(register, lane), taint: self.taint(register, lane) }
    }

    #[inline]
    pub fn set(&mut self, register: Register, lane: u32, value: Scalar) {
        self.bits[register as usize * self.lanes + lane as usize] = value.bits;
        self.set_taint(register, lane, value.taint);
    }

    #[inline]
    pub fn set_taint(&mut self, register: Register, lane: u32, taint: Taint) {
        if taint.is_clean() && self.is_clean(register) {
            return;
        }
        let (row, count) = (&mut self.taints[register as usize], &mut self.tainted[register as usize]);
        row.resize(self.lanes, Taint::default());
        let old = std::mem::replace(&mut row[lane as usize], taint);
        *count = *count + u32::from(!taint.is_clean()) - u32::from(!old.is_clean());
    }

    /// `lanes` are in order, and there is at least one.
    #[inline]
    fn map(&mut self, operands: [Register; 3], result: Register, lanes: &[u32], f: impl Fn([u64; 3]) -> u64) {
        let (first, last) = (lanes[0] as usize, lanes[lanes.len() - 1] as usize);
        let (width, cells) = (self.lanes, Cell::from_mut(&mut self.bits[..]).as_slice_of_cells());
        let row = |register: Register| &cells[register as usize * width + first..][..last - first + 1];
        let ([a, b, c], out) = (operands.map(row), row(result));
        if out.len() == lanes.len() {
            for (((out, a), b), c) in out.iter().zip(a).zip(b).zip(c) {
                out.set(f([a.get(), b.get(), c.get()]));
            }
        } else {
            for &lane in lanes {
                let at = lane as usize - first;
                out[at].set(f([a[at].get(), b[at].get(), c[at].get()]));
            }
        }
    }

    pub fn copy(&mut self, from: Register, to: Register, lanes: &[u32]) {
        self.map([from; 3], to, lanes, |operands| operands[0]);
        if !self.is_clean(from) || !self.is_clean(to) {
            lanes.iter().for_each(|&lane| self.set_taint(to, lane, self.taint(from, lane)));
        }
    }

    pub fn apply(&mut self, what: (Primitive, Sort, Sort), operands: [Register; 3], result: Register, lanes: &[u32]) {
        const BOOL: Sort = Sort::BOOL;
        const I32: Sort = Sort::Int(32);
        const F16: Sort = Sort::Float(FloatKind::F16);
        const F32: Sort = Sort::Float(FloatKind::F32);
        let (primitive, from, to) = what;
        // The common cases get a loop each, in which the evaluator's own choices are made at compile time.
        macro_rules! specialized {
            ($($from:ident $to:ident: $($name:ident)*;)*) => {
                match what {
                    $($((Primitive::$name, $from, $to) => {
                        self.map(operands, result, lanes, |bits| Primitive::$name.evaluate($from, $to, bits))
                    })*)*
                    _ => self.map(operands, result, lanes, |bits| primitive.evaluate(from, to, bits)),
                }
            };
        }
        specialized! {
            I32 I32: IAdd ISub IMul UDiv URem IAnd IOr IXor IShl UShr SShr Select;
            I32 BOOL: IEq ULt SLt;
            BOOL BOOL: IAnd IOr INot;
            F32 F32: FAdd FSub FMul FFma Select;
            F32 BOOL: FLt FEq;
            I32 F32: FFromSigned FFromUnsigned;
            F16 F32: FConvert;
        }
        if !self.is_clean(result) || operands.iter().any(|&operand| !self.is_clean(operand)) {
            for &lane in lanes {
                let taint = taint_of(primitive, from, to, operands.map(|operand| self.get(operand, lane)));
                self.set_taint(result, lane, taint);
            }
        }
    }
}
