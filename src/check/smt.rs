//! Writes a circuit as SMT-LIB, with a term for each primitive. Every scalar is a bit vector. A primitive that SMT-LIB
//! lacks is an unknown function, so that a proof still holds but a counterexample may not.

use crate::ir::FloatKind;
use crate::meaning::circuit::{Circuit, Node, Term, operand_sort};
use crate::meaning::tape::needed;
use crate::meaning::{Primitive, Sort};
use std::fmt::Write;

fn name(term: Term) -> String {
    match (term.bits(), term.node()) {
        (Some(bits), _) => format!("(_ bv{bits} {})", term.sort.width()),
        (_, node) => format!("n{}", node.expect("a term is known or a node")),
    }
}

/// The bits of the exponent and of the significand, if SMT-LIB has the format.
fn format_of(sort: Sort) -> Option<&'static str> {
    match sort {
        Sort::Float(FloatKind::F16) => Some("5 11"),
        Sort::Float(FloatKind::BF16) => Some("8 8"),
        Sort::Float(FloatKind::F32) => Some("8 24"),
        Sort::Float(FloatKind::F64) => Some("11 53"),
        _ => None,
    }
}

fn on_bits(primitive: Primitive, from: Sort, to: Sort, [a, b, c]: &[String; 3]) -> Option<String> {
    use Primitive::*;
    let (width, wider) = (from.width(), to.width());
    let number = |bits: u64| format!("(_ bv{bits} {width})");
    let bit = |of: &str, at: u32| format!("((_ extract {at} {at}) {of})");
    let test = |test: String| format!("(ite {test} #b1 #b0)");
    let high = |extend: &str| {
        format!("((_ extract {} {width}) (bvmul ((_ {extend} {width}) {a}) ((_ {extend} {width}) {b})))", 2 * width - 1)
    };
    let (sign, rest) = (number(1 << (width - 1)), number(from.mask() >> 1));
    Some(match primitive {
        IAdd | ISub | IMul | IAnd | IOr | IXor | IShl => {
            format!("(bv{} {a} {b})", format!("{primitive:?}")[1..].to_lowercase())
        }
        UDiv | SDiv | URem | SRem => format!("(bv{} {a} {b})", format!("{primitive:?}").to_lowercase()),
        UMulHigh => high("zero_extend"),
        SMulHigh => high("sign_extend"),
        INot => format!("(bvnot {a})"),
        UShr => format!("(bvlshr {a} {b})"),
        SShr => format!("(bvashr {a} {b})"),
        IOnes => (0..width)
            .fold(number(0), |sum, at| format!("(bvadd {sum} ((_ zero_extend {}) {}))", width - 1, bit(a, at))),
        ILeadingZeros => (0..width).fold(number(width.into()), |lower, at| {
            format!("(ite (= {} #b1) {} {lower})", bit(a, at), number((width - 1 - at).into()))
        }),
        IReverse => (1..width).fold(bit(a, 0), |above, at| format!("(concat {above} {})", bit(a, at))),
        IPow => (0..width).rev().fold(number(1), |power, at| {
            format!("(let ((p {power})) (bvmul p p (ite (= {} #b1) {a} {})))", bit(b, at), number(1))
        }),
        IEq => test(format!("(= {a} {b})")),
        ULt => test(format!("(bvult {a} {b})")),
        SLt => test(format!("(bvslt {a} {b})")),
        Select => format!("(ite (= {a} #b1) {b} {c})"),
        BitsAs => a.clone(),
        UResize | SResize if wider <= width => format!("((_ extract {} 0) {a})", wider - 1),
        UResize => format!("((_ zero_extend {}) {a})", wider - width),
        SResize => format!("((_ sign_extend {}) {a})", wider - width),
        FNeg if width >= 16 => format!("(bvxor {a} {sign})"),
        FAbs if width >= 16 => format!("(bvand {a} {rest})"),
        FCopySign if width >= 16 => format!("(bvor (bvand {a} {rest}) (bvand {b} {sign}))"),
        _ => return None,
    })
}

fn on_floats(primitive: Primitive, from: Sort, to: Sort, operands: &[String; 3]) -> Option<String> {
    use Primitive::*;
    let target = format_of(to).map(|format| format!("(_ to_fp {format})"));
    let [x, y, z] = operands.each_ref().map(|bits| Some(format!("((_ to_fp {}) {bits})", format_of(from)?)));
    let rounded = |mode: &str| Some(format!("(fp.roundToIntegral {mode} {})", x.as_ref()?));
    let value = match primitive {
        FEq => return Some(format!("(ite (fp.eq {} {}) #b1 #b0)", x?, y?)),
        FLt => return Some(format!("(ite (fp.lt {} {}) #b1 #b0)", x?, y?)),
        FIsSubnormal => return Some(format!("(ite (fp.isSubnormal {}) #b1 #b0)", x?)),
        FAdd | FSub | FMul | FDiv => format!("(fp.{} RNE {} {})", format!("{primitive:?}")[1..].to_lowercase(), x?, y?),
        FFma => format!("(fp.fma RNE {} {} {})", x?, y?, z?),
        FSqrt => format!("(fp.sqrt RNE {})", x?),
        FFloor => rounded("RTN")?,
        FCeil => rounded("RTP")?,
        FTrunc => rounded("RTZ")?,
        FRound => rounded("RNA")?,
        FRoundEven => rounded("RNE")?,
        FConvert => format!("({} RNE {})", target?, x?),
        FConvertDown => format!("({} RTN {})", target?, x?),
        FFromSigned => format!("({} RNE {})", target?, operands[0]),
        FFromUnsigned => format!("((_ to_fp_unsigned {}) RNE {})", format_of(to)?, operands[0]),
        _ => return None,
    };
    let nan = name(Term::known(to, format_of(to).map(|_| to.encode(f64::NAN))?));
    Some(format!("(let ((r {value})) (ite (fp.isNaN r) {nan} (fp.to_ieee_bv r)))"))
}

/// The commands that assert `goal`, and the name of each input of the circuit.
pub(super) fn script(circuit: &Circuit, goal: Term) -> (String, Vec<String>) {
    let (needed, mut text, mut unknown) = (needed(circuit, &[goal]), String::new(), Vec::new());
    let vector = |sort: Sort| format!("(_ BitVec {})", sort.width());
    for (number, &(node, to)) in circuit.nodes.iter().enumerate() {
        let _ = match node {
            Node::Input(_) => writeln!(text, "(declare-const n{number} {})", vector(to)),
            Node::Apply(..) if !needed[number] => Ok(()),
            Node::Apply(primitive, terms) => {
                let (from, operands) = (operand_sort(primitive, &terms), terms.map(name));
                let known =
                    on_bits(primitive, from, to, &operands).or_else(|| on_floats(primitive, from, to, &operands));
                let term = known.unwrap_or_else(|| {
                    let function = format!("|{primitive:?} {from:?} {to:?}|");
                    if !unknown.contains(&function) {
                        let sorts = terms.map(|term| vector(term.sort)).join(" ");
                        let _ = writeln!(text, "(declare-fun {function} ({sorts}) {})", vector(to));
                        unknown.push(function.clone());
                    }
                    format!("({function} {})", operands.join(" "))
                });
                writeln!(text, "(define-fun n{number} () {} {term})", vector(to))
            }
        };
    }
    let _ = writeln!(text, "(assert (= {} #b1))", name(goal));
    (text, circuit.inputs.iter().copied().map(name).collect())
}
