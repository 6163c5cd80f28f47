//! The built-in hooks that a loaded def may name: tests of types and attributes, and checks of ops.

use super::Result;
use super::tables::{Tables, needs_rust, text};
use crate::dialect::{arith, memref};
use crate::ir::{Attr, Op, Scope, Type, Values, Verdict, check, formula, predicate};
use opwright_codegen::model::field::Field;
use opwright_codegen::model::hook::{Call, Expr, Pred};
use opwright_codegen::tablegen::Record;

pub(super) type Test<T> = Box<dyn Fn(T) -> bool + Send + Sync>;
pub(super) type Check = Box<dyn Fn(Op, &Scope<'_>) -> Verdict + Send + Sync>;

/// Each function with its path below `opwright`, which is also how this file can name it.
macro_rules! by_path {
    ($($($module:ident)::+: $($name:ident)*;)*) => {
        [$((concat!("opwright", $("::", stringify!($module)),+), by_path!(@row ($($module)::+) $($name)*))),*]
    };
    (@row $module:tt $($name:ident)*) => { &[$((stringify!($name), by_path!(@path $module $name))),*] };
    (@path ($($module:ident)::+) $name:ident) => { crate::$($module)::+::$name };
}

type Table<F, const N: usize> = [(&'static str, &'static [(&'static str, F)]); N];

const TYPE_TESTS: Table<fn(Type) -> bool, 4> = by_path! {
    ir::Type: is_integer is_signless is_signed is_unsigned is_float is_scalar is_vector is_tensor is_memref is_function;
    ir::predicate: is_ranked;
    dialect::spirv: is_spirv_type is_composite;
    dialect::llvm: is_pointer_like is_value_type;
};

const ATTR_TESTS: Table<fn(Attr) -> bool, 1> = by_path! {
    ir::predicate: is_typed is_dense is_integer_attr is_dictionary is_affine_map is_power_of_two is_least_signed
        is_greatest_signed is_nan;
};

const TYPE_FUNCTIONS: Table<fn(Type) -> Option<Type>, 2> = by_path! {
    ir::predicate: element bools_like;
    dialect::spirv: pointee;
};

fn find<F: Copy, const N: usize>(table: &Table<F, N>, call: &Call) -> Option<F> {
    let (module, name) = call.hook.path.rsplit_once("::").filter(|_| call.arguments.is_empty())?;
    table.iter().find(|row| row.0 == module)?.1.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn numbers<T: TryFrom<i64>>(items: &[Expr]) -> Option<Vec<T>> {
    items.iter().map(|item| if let Expr::Int(number) = *item { number.try_into().ok() } else { None }).collect()
}

pub(super) fn texts(items: &[Expr]) -> Option<&'static [&'static str]> {
    let each = items.iter().map(|item| if let Expr::Text(own) = item { Some(text(own)) } else { None });
    Some(each.collect::<Option<Vec<_>>>()?.leak())
}

/// The types that one relation gives.
pub(super) fn derivation(call: &Call, record: Record<'_>) -> Result<crate::ir::Derivation> {
    Ok(match (&*call.hook.path, texts(&call.arguments), find(&TYPE_FUNCTIONS, call)) {
        (.., Some(function)) => Box::new(move |types| function(*types.first()?)),
        ("opwright::ir::formula::type_from", Some(&[text]), _) => {
            Box::new(move |types| formula::type_from(*types.first()?, text))
        }
        ("opwright::ir::formula::constant_type", Some(&[text]), _) => {
            let ty = formula::constant_type(text);
            Box::new(move |_| ty)
        }
        (path, ..) => return Err(needs_rust(record, path)),
    })
}

/// A type or an attribute.
pub(super) trait Subject: Copy + Into<formula::Subject> + 'static {
    /// The test for what is no combination of others. `None` if it is no built-in test of this kind of subject.
    fn leaf(pred: &Pred, tables: &Tables<'_, '_>, record: Record<'_>) -> Result<Option<Test<Self>>>;
}

/// The name of a function of `ir::predicate`, and its arguments.
fn of_prelude(call: &Call) -> (&str, &[Expr]) {
    (call.hook.path.strip_prefix("opwright::ir::predicate::").unwrap_or_default(), &call.arguments)
}

impl Subject for Type {
    fn leaf(pred: &Pred, tables: &Tables<'_, '_>, record: Record<'_>) -> Result<Option<Test<Type>>> {
        let call = match pred {
            Pred::IsType(path) => {
                return Ok(tables
                    .parametric(path)
                    .map(|def| Box::new(move |ty: Type| ty.params_of(def).is_some()) as _));
            }
            Pred::Test(call) => call,
            _ => return Ok(None),
        };
        Ok(match of_prelude(call) {
            ("is", [expected]) => {
                Some(tables.ty(expected, record)?).map(|expected| Box::new(move |ty| ty == expected) as _)
            }
            ("has_width", [Expr::List(all)]) => {
                numbers(all).map(|all| Box::new(move |ty| predicate::has_width(ty, &all)) as _)
            }
            ("has_rank", [Expr::List(all)]) => {
                numbers(all).map(|all| Box::new(move |ty| predicate::has_rank(ty, &all)) as _)
            }
            ("has_length", [Expr::List(all)]) => {
                numbers(all).map(|all| Box::new(move |ty| predicate::has_length(ty, &all)) as _)
            }
            ("element_is", [Expr::Closure(inner)]) => {
                Some(tables.test(inner, record)?).map(|test| Box::new(move |ty| predicate::element_is(ty, &test)) as _)
            }
            ("is_like", [Expr::Closure(inner)]) => {
                Some(tables.test(inner, record)?).map(|test| Box::new(move |ty| predicate::is_like(ty, &test)) as _)
            }
            _ => find(&TYPE_TESTS, call).map(|test| Box::new(test) as _),
        })
    }
}

impl Subject for Attr {
    fn leaf(pred: &Pred, tables: &Tables<'_, '_>, record: Record<'_>) -> Result<Option<Test<Attr>>> {
        let holding = |inner| {
            tables.test(inner, record).map(|test| Some(Box::new(move |attr| predicate::holds_type(attr, &test)) as _))
        };
        let each = |inner| {
            tables.test(inner, record).map(|test| Some(Box::new(move |attr| predicate::each(attr, &test)) as _))
        };
        let call = match pred {
            Pred::Accepts(path) => {
                return tables.codec(path, record).map(|codec| Some(Box::new(move |attr| codec.accepts(attr)) as _));
            }
            Pred::HoldsType(inner) => return holding(inner),
            Pred::Each(inner) => return each(inner),
            Pred::Test(call) => call,
            _ => return Ok(None),
        };
        Ok(match of_prelude(call) {
            ("holds_type", [Expr::Closure(inner)]) => holding(inner)?,
            ("each", [Expr::Closure(inner)]) => each(inner)?,
            ("at_least", &[Expr::Int(least)]) => Some(Box::new(move |attr| predicate::at_least(attr, least.into()))),
            ("at_most", &[Expr::Int(most)]) => Some(Box::new(move |attr| predicate::at_most(attr, most.into()))),
            ("has_count", &[Expr::Int(count @ 0..)]) => {
                Some(Box::new(move |attr| predicate::has_count(attr, count as usize)))
            }
            ("is_int", &[Expr::Int(value)]) => Some(Box::new(move |attr| predicate::is_int(attr, value.into()))),
            ("is_float", [Expr::Text(value)]) => {
                Some(text(value)).map(|value| Box::new(move |attr| predicate::is_float(attr, value)) as _)
            }
            ("has_flags", [flags]) => tables.case(flags).map(|(def, flags)| {
                Box::new(move |attr| def.decode(attr).is_some_and(|own| own & flags == flags)) as _
            }),
            _ => find(&ATTR_TESTS, call).map(|test| Box::new(test) as _),
        })
    }
}

/// The values of a declared operand or result.
pub(super) fn values(field: Field, op: Op, body: &crate::ir::Body) -> Values {
    match field {
        Field::Operand(group) => op.operand_group(group, body).into(),
        Field::Result(group) => op.result_group(group, body),
        _ => Values::new(),
    }
}

impl Tables<'_, '_> {
    pub fn test<T: Subject>(&self, pred: &Pred, record: Record<'_>) -> Result<Test<T>> {
        let each = |parts: &[Pred]| parts.iter().map(|part| self.test::<T>(part, record)).collect::<Result<Vec<_>>>();
        Ok(match pred {
            Pred::All(parts) => each(parts).map(|tests| Box::new(move |it| tests.iter().all(|test| test(it))))?,
            Pred::Any(parts) => each(parts).map(|tests| Box::new(move |it| tests.iter().any(|test| test(it))))?,
            Pred::Not(part) => self.test::<T>(part, record).map(|test| Box::new(move |it| !test(it)))?,
            Pred::Test(call) => match (&*call.hook.path, texts(&call.arguments)) {
                ("opwright::ir::formula::holds", Some(&[text])) => Box::new(move |it| formula::holds(it, text)),
                (path, _) => T::leaf(pred, self, record)?.ok_or_else(|| needs_rust(record, path))?,
            },
            _ => T::leaf(pred, self, record)?
                .ok_or_else(|| record.error("a constraint on types is put on an attribute, or the reverse"))?,
        })
    }

    pub fn check(&self, call: &Call, record: Record<'_>) -> Result<Check> {
        use Expr::{Closure, Field as Part, List, Text};
        let unknown = || needs_rust(record, &call.hook.path);
        let is_values = |argument: &Expr| !matches!(argument, Part(field) if !matches!(field, Field::Operand(_) | Field::Result(_)));
        let path = call
            .hook
            .path
            .strip_prefix("opwright::")
            .filter(|_| call.arguments.iter().all(is_values))
            .ok_or_else(unknown)?;
        let only = |field, op, scope: &Scope<'_>| {
            values(field, op, scope).first().copied().ok_or("lacks a value that its verifier needs")
        };
        Ok(match (path, &call.arguments[..]) {
            ("ir::check::same_shape", [Expr::Op]) => Box::new(check::same_shape),
            ("ir::check::same_element_type", [Expr::Op]) => Box::new(check::same_element_type),
            ("ir::check::parent_is", [Expr::Op, List(names)]) => {
                let names = texts(names).ok_or_else(unknown)?;
                Box::new(move |op, scope| check::parent_is(op, names, scope))
            }
            ("ir::check::value_is", &[Part(field), Text(ref name), Closure(ref test), Text(ref summary)]) => {
                let (name, test, summary) = (text(name), self.test::<Type>(test, record)?, text(summary));
                Box::new(move |op, scope| check::value_is(values(field, op, scope), name, &test, summary, scope))
            }
            ("ir::formula::check", [Expr::Op, Text(summary), Text(formula)]) => {
                let (summary, formula) = (text(summary), text(formula));
                Box::new(move |op, scope| formula::check(op, summary, formula, scope))
            }
            ("dialect::arith::verify_index_cast", &[Part(input), Part(output)]) => Box::new(move |op, scope| {
                arith::verify_index_cast(only(input, op, scope)?, only(output, op, scope)?, scope)
            }),
            ("dialect::memref::verify_indices", &[Part(view), Part(indices)]) => Box::new(move |op, scope| {
                memref::verify_indices(only(view, op, scope)?, &values(indices, op, scope), scope)
            }),
            _ => return Err(unknown()),
        })
    }
}
