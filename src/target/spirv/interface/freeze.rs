//! Turns the specialization constants of a binary into plain ones, so that what follows sees only numbers.

use std::collections::{BTreeMap, HashMap};

use crate::ir::FloatKind;
use rspirv::spirv::{Decoration, Op};

use super::ScalarType;
use super::constants::apply;
use crate::target::spirv::BinaryError;
use crate::target::spirv::words::{Binary, Header, Instruction, Writer};

/// The most parts of a composite that an operation builds, and the most indices that it follows.
const MOST_PARTS: u64 = 1 << 15;
const DEEPEST_PATH: usize = 255;

#[derive(Clone)]
enum Constant {
    Scalar(u64),
    Composite(Vec<u32>),
    /// A composite with this in every part.
    Replicated(u32),
    Null,
}

#[derive(Default)]
struct Freezer {
    out: Writer,
    bound: u32,
    spec_ids: HashMap<u32, u32>,
    scalars: HashMap<u32, ScalarType>,
    /// The types of the parts of each composite type.
    parts: HashMap<u32, Vec<u32>>,
    /// By id: the type and the value.
    constants: HashMap<u32, (u32, Constant)>,
}

/// The binary with these bits for the constants of these ids, and the default for each other one.
pub(crate) fn freeze(binary: &Binary, values: &BTreeMap<u32, u64>) -> Result<Vec<u8>, BinaryError> {
    let mut freezer = Freezer { bound: binary.header().bound, ..Freezer::default() };
    binary.instructions().try_for_each(|instruction| freezer.add(instruction, values))?;
    freezer.out.finish(Header { bound: freezer.bound, ..binary.header() })
}

impl Freezer {
    fn add(&mut self, instruction: Instruction, values: &BTreeMap<u32, u64>) -> Result<(), BinaryError> {
        let bits = |words: &[u32]| words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        let (ty, id, constant) = match (instruction.op(), instruction.words) {
            (Some(Op::Decorate), &[id, decoration, number]) if decoration == Decoration::SpecId as u32 => {
                self.spec_ids.insert(id, number);
                return Ok(());
            }
            (
                Some(op @ (Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant)),
                &[ty, id, ref default @ ..],
            ) => {
                let given = self.spec_ids.get(&id).and_then(|number| values.get(number).copied());
                (ty, id, Some(Constant::Scalar(given.unwrap_or(bits(default) | u64::from(op == Op::SpecConstantTrue)))))
            }
            (Some(Op::SpecConstantComposite), &[ty, id, ref parts @ ..]) => {
                (ty, id, Some(Constant::Composite(parts.to_vec())))
            }
            (Some(Op::SpecConstantCompositeReplicateEXT), &[ty, id, part]) => {
                (ty, id, Some(Constant::Replicated(part)))
            }
            (Some(Op::SpecConstantOp), &[ty, id, opcode, ref operands @ ..]) => {
                (ty, id, Op::from_u32(opcode).and_then(|op| self.evaluate(op, ty, operands)))
            }
            (op, words) => {
                op.into_iter().for_each(|op| self.note(op, words, bits(words.get(2..).unwrap_or(&[]))));
                self.out.instruction(instruction.opcode, words);
                return Ok(());
            }
        };
        constant
            .and_then(|constant| self.define(ty, id, constant))
            .ok_or_else(|| instruction.error("the constant cannot be evaluated"))
    }

    /// Records a type or a plain constant.
    fn note(&mut self, op: Op, words: &[u32], bits: u64) {
        let mut repeated = |id, part, count: u64| {
            _ = self.parts.insert(id, vec![part; if count <= MOST_PARTS { count as usize } else { 0 }])
        };
        match (op, words) {
            (Op::TypeBool, &[id]) => _ = self.scalars.insert(id, ScalarType::Bool),
            (Op::TypeInt, &[id, width @ 1..=64, 0]) => _ = self.scalars.insert(id, ScalarType::Unsigned(width)),
            (Op::TypeInt, &[id, width @ 1..=64, _]) => _ = self.scalars.insert(id, ScalarType::Signed(width)),
            (Op::TypeFloat, &[id, width @ 1..=64, ..]) => _ = self.scalars.insert(id, ScalarType::Float(width)),
            (Op::TypeVector | Op::TypeMatrix, &[id, part, count]) => repeated(id, part, count.into()),
            (Op::TypeArray, &[id, part, length]) => {
                if let Some(&(_, Constant::Scalar(count))) = self.constants.get(&length) {
                    repeated(id, part, count);
                }
            }
            (Op::TypeStruct, [id, members @ ..]) => _ = self.parts.insert(*id, members.to_vec()),
            (_, &[ty, id, ref rest @ ..]) => {
                let constant = match (op, rest) {
                    (Op::Constant, _) => Constant::Scalar(bits),
                    (Op::ConstantTrue, _) => Constant::Scalar(1),
                    (Op::ConstantFalse | Op::ConstantNull | Op::Undef, _) => Constant::Null,
                    (Op::ConstantComposite, _) => Constant::Composite(rest.to_vec()),
                    (Op::ConstantCompositeReplicateEXT, &[part]) => Constant::Replicated(part),
                    _ => return,
                };
                self.constants.insert(id, (ty, constant));
            }
            _ => {}
        }
    }

    fn define(&mut self, ty: u32, id: u32, constant: Constant) -> Option<()> {
        let (op, operands) = match constant {
            Constant::Scalar(bits) => match *self.scalars.get(&ty)? {
                ScalarType::Bool => (if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, Vec::new()),
                scalar => {
                    let bits = if let ScalarType::Signed(_) = scalar {
                        scalar.sign_extend(bits) as u64
                    } else {
                        scalar.truncate(bits)
                    };
                    (Op::Constant, [bits as u32, (bits >> 32) as u32][..scalar.bits().div_ceil(32) as usize].to_vec())
                }
            },
            Constant::Composite(ref parts) => (Op::ConstantComposite, parts.clone()),
            Constant::Replicated(part) => (Op::ConstantCompositeReplicateEXT, vec![part]),
            Constant::Null => (Op::ConstantNull, Vec::new()),
        };
        self.out.begin(op as u16).words(&[ty, id]).words(&operands).end();
        self.constants.insert(id, (ty, constant));
        Some(())
    }

    fn fresh(&mut self, ty: u32, constant: Constant) -> Option<u32> {
        let id = self.bound;
        self.bound = id.checked_add(1)?;
        self.define(ty, id, constant).map(|()| id)
    }

    fn parts_of(&mut self, id: u32) -> Option<Vec<u32>> {
        let (ty, constant) = self.constants.get(&id)?.clone();
        match constant {
            Constant::Composite(parts) => Some(parts),
            Constant::Replicated(part) => Some(vec![part; self.parts.get(&ty)?.len()]),
            _ => self.parts.get(&ty)?.clone().into_iter().map(|part| self.fresh(part, Constant::Null)).collect(),
        }
    }

    fn value(&self, id: u32) -> Option<Constant> {
        self.constants.get(&id).map(|constant| constant.1.clone())
    }

    fn scalar(&self, id: u32) -> Option<(ScalarType, u64)> {
        let (ty, constant) = self.constants.get(&id)?;
        let ty = *self.scalars.get(ty)?;
        Some((ty, if let Constant::Scalar(bits) = *constant { ty.truncate(bits) } else { 0 }))
    }

    fn inserted(&mut self, object: u32, composite: u32, path: &[u32]) -> Option<Constant> {
        let Some((&index, rest)) = path.split_first() else { return self.value(object) };
        let mut parts = self.parts_of(composite)?;
        let part = parts.get_mut(index as usize)?;
        let inner = self.inserted(object, *part, rest)?;
        *part = self.fresh(self.constants.get(part)?.0, inner)?;
        Some(Constant::Composite(parts))
    }

    fn evaluate(&mut self, op: Op, ty: u32, operands: &[u32]) -> Option<Constant> {
        match (op, operands) {
            (Op::CompositeExtract, &[composite, ref path @ ..]) => {
                let part =
                    path.iter().try_fold(composite, |id, &index| self.parts_of(id)?.get(index as usize).copied())?;
                self.value(part)
            }
            (Op::CompositeInsert, &[object, composite, ref path @ ..]) if path.len() <= DEEPEST_PATH => {
                self.inserted(object, composite, path)
            }
            (Op::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let both = [self.parts_of(first)?, self.parts_of(second)?].concat();
                picks
                    .iter()
                    .map(|&pick| both.get(pick as usize).or(both.first()).copied())
                    .collect::<Option<_>>()
                    .map(Constant::Composite)
            }
            (Op::Select, &[condition, yes, no]) if self.scalar(condition).is_some() => {
                self.value(if self.scalar(condition)?.1 == 0 { no } else { yes })
            }
            _ if self.scalars.contains_key(&ty) => {
                let (a, b) = (self.scalar(*operands.first()?)?, self.scalar(*operands.last()?)?);
                let is_partial = matches!(op, Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod)
                    || matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic);
                let bits = convert_float(op, a, self.scalars[&ty]).or_else(|| apply(op, a, b));
                bits.or(is_partial.then_some(0)).map(Constant::Scalar)
            }
            _ => {
                let operands = operands.iter().map(|&operand| self.parts_of(operand)).collect::<Option<Vec<_>>>()?;
                let parts = self.parts.get(&ty)?.clone().into_iter().enumerate().map(|(index, element)| {
                    self.scalars.get(&element)?;
                    let own: Option<Vec<_>> = operands.iter().map(|parts| parts.get(index).copied()).collect();
                    let constant = self.evaluate(op, element, &own?)?;
                    self.fresh(element, constant)
                });
                parts.collect::<Option<_>>().map(Constant::Composite)
            }
        }
    }
}

fn convert_float(op: Op, (from, bits): (ScalarType, u64), to: ScalarType) -> Option<u64> {
    let value = match from {
        ScalarType::Float(16) => FloatKind::F16.decode(bits & 0xffff)?,
        ScalarType::Float(32) => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    };
    let value = match op {
        Op::FConvert => value,
        Op::QuantizeToF16 => FloatKind::F16.quantize(value)?,
        _ => return None,
    };
    Some(match to {
        ScalarType::Float(16) => FloatKind::F16.encode(value)?,
        ScalarType::Float(32) => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    })
}
