//! The values of the bang operators. A fold gives `None` while the operands that it needs are unknown.

use std::cmp::Ordering;

use super::Evaluator;
use super::print::described;
use super::resolve::{Stage, Substitution};
use super::term::{Kind, Term};
use super::types::Type;
use crate::tablegen::ast::Operator;
use crate::tablegen::{Result, limits};

pub type Folded<'a> = Result<Option<Term<'a>>>;

/// Unwraps an operand, or leaves the operation as it is.
macro_rules! known {
    ($operand:expr) => {
        match $operand {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}
pub(super) use known;

fn compare(a: Term, b: Term) -> Option<Ordering> {
    match (a.kind, b.kind) {
        (Kind::String(a, _), Kind::String(b, _)) => Some(a.cmp(b)),
        (Kind::Def(a), Kind::Def(b)) => Some(a.index.cmp(&b.index)),
        _ => Some(a.as_int()?.cmp(&b.as_int()?)),
    }
}

/// What orders names so that `a2` comes before `a10`: of two runs of digits, the longer is the greater.
fn natural_key(name: &str) -> Vec<(u8, usize, &[u8])> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run)).collect()
}

/// An index out of range is no error yet: it may be in a branch that is never taken.
fn item_at<'a>(items: &[Term<'a>], index: Term<'a>) -> Option<Term<'a>> {
    items.get(usize::try_from(index.as_int()?).ok()?).copied()
}

impl<'a> Evaluator<'a> {
    /// The value of an operation of type `ty`, or else the operation. `tested` is the `T` of `!isa<T>` and the like.
    pub(super) fn apply(
        &mut self,
        operator: Operator,
        tested: Type<'a>,
        operands: &[Term<'a>],
        ty: Type<'a>,
        stage: Stage<'a>,
    ) -> Result<Term<'a>> {
        use Operator::*;
        let folded = match operator {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl | Not | LogTwo => {
                self.fold_number(operator, operands)
            }
            Eq | Ne | Lt | Le | Gt | Ge | If | Cond | Initialized => self.fold_test(operator, operands, ty),
            StrConcat | ToLower | ToUpper | Substr | Find | Match | Interleave | Subst | Repr => {
                self.fold_string(operator, operands)
            }
            Size | Empty => Ok(self.fold_size(operator, operands[0])),
            Head | Tail | ListConcat | ListFlatten | ListRemove | ListSplat | Element | Slice | Range | Span => {
                self.fold_list(operator, operands, ty)
            }
            Foreach | Filter | Foldl => self.fold_iteration(operator, operands, ty, stage),
            Cast => self.fold_cast(operands[0], ty, stage),
            IsA => Ok(self.fold_is_a(operands[0], tested)),
            Exists | Instances => self.fold_search(operator, operands[0], tested, ty, stage),
            Con | Dag | GetDagArg | GetDagName | GetDagOp | GetDagOpName | SetDagArg | SetDagName | SetDagOp
            | SetDagOpName => self.fold_dag(operator, operands, ty),
        };
        Ok(folded?.unwrap_or_else(|| self.terms.operation(operator, tested, operands, ty)))
    }

    fn fold_number(&mut self, operator: Operator, operands: &[Term<'a>]) -> Folded<'a> {
        use Operator::*;
        // The other operand may never become known, or lead into a branch that must not be evaluated.
        if let (And, Some(int @ 0)) | (Or, Some(int @ -1)) = (operator, operands[0].as_int()) {
            return Ok(Some(self.terms.int(int)));
        }
        let (a, b) = (known!(operands[0].as_int()), known!(operands[operands.len() - 1].as_int()));
        let int = match operator {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            Div if b == 0 => return Err(self.error("division by zero")),
            Div => a.checked_div(b).ok_or_else(|| self.error("this division overflows"))?,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl | Sra | Srl if !(0..64).contains(&b) => {
                return Err(self.error(format!("a shift must be by 0 to 63 bits, found {b}")));
            }
            Shl => a << b,
            Sra => a >> b,
            Srl => (a.cast_unsigned() >> b).cast_signed(),
            Not => (a == 0).into(),
            _ => a
                .checked_ilog2()
                .ok_or_else(|| self.error(format!("`!logtwo` needs a positive number, found {a}")))?
                .into(),
        };
        Ok(Some(self.terms.int(int)))
    }

    fn fold_test(&mut self, operator: Operator, operands: &[Term<'a>], ty: Type<'a>) -> Folded<'a> {
        let holds = match operator {
            Operator::If => return Ok(operands[0].as_int().map(|holds| operands[if holds != 0 { 1 } else { 2 }])),
            Operator::Initialized => {
                return Ok(operands[0].is_concrete.then(|| self.terms.int(!operands[0].is_unset())));
            }
            Operator::Cond => {
                for case in operands.chunks_exact(2) {
                    if known!(case[0].as_int()) != 0 {
                        return Ok(self.coerce(case[1], ty));
                    }
                }
                return Err(self
                    .error("no condition of this `!cond` is true")
                    .with_help("end it with a `true: ...` case"));
            }
            Operator::Eq => Ordering::is_eq,
            Operator::Ne => Ordering::is_ne,
            Operator::Lt => Ordering::is_lt,
            Operator::Le => Ordering::is_le,
            Operator::Gt => Ordering::is_gt,
            _ => Ordering::is_ge,
        };
        Ok(compare(operands[0], operands[1]).map(|ordering| self.terms.bit(holds(ordering))))
    }

    fn fold_size(&mut self, operator: Operator, operand: Term<'a>) -> Option<Term<'a>> {
        let size = match operand.kind {
            Kind::String(text, _) => text.len(),
            Kind::List(items) => items.len(),
            Kind::Dag(parts) => parts.len() - 1,
            _ => return None,
        };
        Some(self.terms.int(if operator == Operator::Size { size as i64 } else { (size == 0).into() }))
    }

    fn fold_string(&mut self, operator: Operator, operands: &[Term<'a>]) -> Folded<'a> {
        let text = |index: usize| operands[index].as_str();
        self.spend(operands.iter().flat_map(|operand| operand.as_str()).map(|text| text.len() / 16).sum())?;
        let mut is_code = false;
        let result = match operator {
            Operator::StrConcat => {
                is_code = operands.iter().any(|operand| operand.is_code());
                known!(operands.iter().map(|operand| operand.as_str()).collect::<Option<Vec<_>>>()).concat()
            }
            Operator::ToLower => known!(text(0)).to_ascii_lowercase(),
            Operator::ToUpper => known!(text(0)).to_ascii_uppercase(),
            Operator::Repr if !operands[0].is_concrete => return Ok(None),
            Operator::Repr => self.representation(operands[0], limits::VALUE_SIZE),
            Operator::Match => {
                let (subject, regex) = (known!(text(0)), self.regex(known!(text(1)))?);
                self.spend(subject.len() * regex.as_str().len())?;
                return Ok(Some(self.terms.bit(regex.is_match(subject))));
            }
            Operator::Substr => {
                let (whole, start, length) =
                    (known!(text(0)), known!(operands[1].as_int()), known!(operands[2].as_int()));
                let rest = &whole.as_bytes()[self.start_in(whole, start)?..];
                let length =
                    usize::try_from(length).map_err(|_| self.error("the length of a `!substr` cannot be negative"))?;
                is_code = operands[0].is_code();
                String::from_utf8_lossy(&rest[..length.min(rest.len())]).into_owned()
            }
            Operator::Find => {
                let (whole, part, start) = (known!(text(0)), known!(text(1)), known!(operands[2].as_int()));
                let start =
                    (self.start_in(whole, start)?..).find(|&at| whole.is_char_boundary(at)).expect("the end is one");
                return Ok(Some(self.terms.int(whole[start..].find(part).map_or(-1, |at| (start + at) as i64))));
            }
            Operator::Interleave => {
                let (items, separator) = (known!(operands[0].as_list()), known!(text(1)));
                self.spend(items.len())?;
                let mut joined = String::new();
                for (index, item) in items.iter().enumerate() {
                    joined += if index > 0 { separator } else { "" };
                    match item.as_str() {
                        Some(text) => joined += text,
                        None => joined += &known!(item.as_int()).to_string(),
                    }
                    is_code |= item.is_code();
                    self.check_size(joined.len())?;
                }
                joined
            }
            _ => match [operands[0].kind, operands[1].kind, operands[2].kind] {
                // Three variables are compared as they stand, without waiting for their values, as in LLVM.
                [Kind::Def(_), Kind::Def(_), Kind::Def(_)]
                | [Kind::Variable(_), Kind::Variable(_), Kind::Variable(_)] => {
                    return Ok(Some(operands[if operands[0] == operands[2] { 1 } else { 2 }]));
                }
                [Kind::String("", _), Kind::String(..), Kind::String(..)] => {
                    return Err(self.error("`!subst` cannot replace the empty string"));
                }
                [Kind::String(old, _), Kind::String(new, _), Kind::String(whole, _)] => {
                    self.check_size(whole.matches(old).count().saturating_mul(new.len()))?;
                    whole.replace(old, new)
                }
                _ => return Ok(None),
            },
        };
        self.spend(result.len() / 16)?;
        Ok(Some(self.terms.text(&result, is_code)))
    }

    fn start_in(&self, text: &str, start: i64) -> Result<usize> {
        let found = usize::try_from(start).ok().filter(|&start| start <= text.len());
        found.ok_or_else(|| self.error(format!("position {start} is outside a string of {} bytes", text.len())))
    }

    fn regex(&mut self, pattern: &str) -> Result<regex_lite::Regex> {
        self.spend(100 + 10 * pattern.len())?;
        let regex = regex_lite::RegexBuilder::new(pattern).dot_matches_new_line(true).size_limit(1 << 16).build();
        regex.map_err(|error| self.error(format!("invalid regular expression `{pattern:.100}`: {error}")))
    }

    pub(super) fn int_list(&mut self, ints: impl Iterator<Item = i64>) -> Result<Term<'a>> {
        let items: Vec<_> = ints.map(|int| self.terms.int(int)).collect();
        self.spend(items.len())?;
        Ok(self.terms.list(&items, Type::INT_LIST))
    }

    /// From `first` to `last` inclusive, up or down.
    pub(super) fn span(&mut self, first: i64, last: i64) -> Result<impl Iterator<Item = i64> + use<>> {
        let length = first.abs_diff(last).saturating_add(1);
        self.check_length(usize::try_from(length).unwrap_or(usize::MAX))?;
        Ok((0..length.cast_signed()).map(move |offset| if first <= last { first + offset } else { first - offset }))
    }

    fn fold_list(&mut self, operator: Operator, operands: &[Term<'a>], ty: Type<'a>) -> Folded<'a> {
        let (list, int) = (|index: usize| operands[index].as_list(), |index: usize| operands[index].as_int());
        let items = match operator {
            Operator::Head | Operator::Tail => match known!(list(0)) {
                [] => return Err(self.error(format!("`{}` of an empty list", operator.spelling()))),
                [head, ..] if operator == Operator::Head => return Ok(Some(*head)),
                [_, tail @ ..] => tail.to_vec(),
            },
            Operator::Element => return Ok(item_at(known!(list(0)), operands[1])),
            Operator::Slice => {
                let (items, mut chosen) = (known!(list(0)), Vec::new());
                for index in known!(list(1)) {
                    chosen.push(known!(item_at(items, *index)));
                }
                chosen
            }
            Operator::ListConcat => {
                // `a # b` takes the type of `a` on trust, so the result claims only what its parts share.
                let items = [known!(list(0)), known!(list(1))].concat();
                self.check_length(items.len())?;
                let ty = match self.common_type(operands[0].ty, operands[1].ty) {
                    Some(common @ Type::List(Type::Record(_))) => common,
                    Some(_) => ty,
                    None => {
                        return Err(self.error(format!(
                            "a `{}` cannot be joined to {}",
                            operands[0].ty,
                            described(operands[1])
                        )));
                    }
                };
                return Ok(Some(self.terms.list(&items, ty)));
            }
            Operator::ListFlatten if operands[0].ty.element().and_then(Type::element).is_none() => {
                return Ok(list(0).and(Some(operands[0])));
            }
            Operator::ListFlatten => {
                let lists = known!(known!(list(0)).iter().map(|inner| inner.as_list()).collect::<Option<Vec<_>>>());
                self.check_length(lists.iter().map(|inner| inner.len()).sum())?;
                lists.concat()
            }
            Operator::ListRemove => {
                let (items, removed) = (known!(list(0)), known!(list(1)));
                known!((!operands[0].has_variables() && !operands[1].has_variables()).then_some(()));
                self.spend(items.len().saturating_mul(removed.len()) / 4)?;
                let is_kept =
                    |&item: &Term| !removed.iter().any(|&other| compare(item, other) == Some(Ordering::Equal));
                items.iter().copied().filter(is_kept).collect()
            }
            Operator::ListSplat => {
                let count = usize::try_from(known!(int(1)))
                    .map_err(|_| self.error("the count of a `!listsplat` cannot be negative"))?;
                self.check_length(count)?;
                vec![operands[0]; count]
            }
            Operator::Span => {
                return self.span(known!(int(0)), known!(int(1))).and_then(|ints| self.int_list(ints)).map(Some);
            }
            _ => {
                let [start, end, step] = [known!(int(0)), known!(int(1)), known!(int(2))].map(i128::from);
                if step == 0 {
                    return Err(self.error("the step of a `!range` cannot be 0"));
                }
                let length = ((end - start + step - step.signum()) / step).max(0);
                self.check_length(usize::try_from(length).unwrap_or(usize::MAX))?;
                return self.int_list((0..length).map(|index| (start + index * step) as i64)).map(Some);
            }
        };
        self.check_length(items.len())?;
        Ok(Some(self.terms.list(&items, ty)))
    }

    /// `body` with values for its bound variables.
    pub(super) fn call(
        &mut self,
        body: Term<'a>,
        bindings: &[(Term<'a>, Term<'a>)],
        stage: Stage<'a>,
    ) -> Result<Term<'a>> {
        self.spend(1)?;
        let mut with = Substitution::new(stage);
        for &(variable, value) in bindings {
            if let Kind::Variable(name) = variable.kind {
                with.bind(name, value);
            }
        }
        self.resolve(body, &mut with)
    }

    fn fold_iteration(
        &mut self,
        operator: Operator,
        operands: &[Term<'a>],
        ty: Type<'a>,
        stage: Stage<'a>,
    ) -> Folded<'a> {
        if let &[start, list, total, variable, body] = operands {
            let step = |sum, &item| self.call(body, &[(total, sum), (variable, item)], stage);
            return known!(list.as_list()).iter().try_fold(start, step).map(Some);
        }
        let (variable, sequence, body) = (operands[0], operands[1], operands[2]);
        if let Kind::Dag(parts) = sequence.kind {
            return self.map_dag(parts, variable, body, stage).map(Some);
        }
        let mut results = Vec::new();
        for &item in known!(sequence.as_list()) {
            let result = self.call(body, &[(variable, item)], stage)?;
            if operator == Operator::Foreach {
                results.push(result);
            } else if known!(result.as_int()) != 0 {
                results.push(item);
            }
        }
        Ok(Some(self.terms.list(&results, ty)))
    }

    /// The def called `name`, counting the one that is being finished.
    fn find_def(&mut self, name: &str, stage: Stage<'a>) -> Option<Term<'a>> {
        match stage {
            Stage::Final(Some(own)) if own.name.text() == name => {
                Some(self.terms.make(Kind::Def(own), self.records[own.index].ty))
            }
            _ => self.def_by_name.get(name).copied(),
        }
    }

    fn fold_cast(&mut self, operand: Term<'a>, ty: Type<'a>, stage: Stage<'a>) -> Folded<'a> {
        Ok(match (operand.kind, ty) {
            (Kind::Def(def), Type::String) => Some(self.terms.string(def.name.text())),
            (Kind::Int(_) | Kind::Bit(_) | Kind::Bits(_), Type::String) => {
                operand.as_int().map(|int| self.terms.string(&int.to_string()))
            }
            (Kind::String(name, _), Type::Record(_)) => match self.find_def(name, stage) {
                Some(def) if self.is_a(def.ty, ty) => Some(def),
                Some(def) => return Err(self.error(format!("cannot cast {} to `{ty}`", described(def)))),
                None if stage == Stage::Early => None,
                None => {
                    let error = self.error(format!("there is no def `{name:.200}` to cast to `{ty}`"));
                    return Err(error.suggesting(name, self.def_by_name.keys().copied()));
                }
            },
            _ => self.convert(operand, ty),
        })
    }

    fn fold_is_a(&mut self, operand: Term<'a>, tested: Type<'a>) -> Option<Term<'a>> {
        let holds = self.converts(operand.ty, tested);
        // A record that is not known yet may turn out to be of a more derived class.
        let undecided =
            !holds && !operand.is_concrete && matches!((operand.ty, tested), (Type::Record(_), Type::Record(_)));
        (!undecided && !operand.is_unset()).then(|| self.terms.int(holds))
    }

    fn fold_search(
        &mut self,
        operator: Operator,
        operand: Term<'a>,
        tested: Type<'a>,
        ty: Type<'a>,
        stage: Stage<'a>,
    ) -> Folded<'a> {
        let text = known!(operand.as_str());
        if operator == Operator::Exists {
            let found = self.find_def(text, stage).map(|def| self.is_a(def.ty, tested));
            return Ok((found.is_some() || stage != Stage::Early).then(|| self.terms.int(found == Some(true))));
        }
        let regex = self.regex(text)?;
        if stage == Stage::Early && (self.current.is_some() || !self.chain.is_empty()) {
            return Ok(None);
        }
        self.spend(self.defs.len() * (4 + text.len()))?;
        let matching = self.def_by_name.iter().filter(|(name, def)| self.is_a(def.ty, tested) && regex.is_match(name));
        let mut defs: Vec<_> = matching.collect();
        defs.sort_by_cached_key(|(name, _)| natural_key(name));
        Ok(Some(self.terms.list(&defs.into_iter().map(|(_, def)| *def).collect::<Vec<_>>(), ty)))
    }
}
