//! A meaning, once it has been read and checked.

/// The runtime's `Expr`.
#[derive(Clone)]
pub enum Expr {
    Operand(usize),
    Group(usize),
    Attr(usize),
    /// Its name, and the path of its enum.
    Attached(String, Option<String>),
    Result(usize),
    Local(usize),
    Int(i64),
    Real(f64),
    Type(super::hook::Expr),
    /// A primitive or a form, by the name of its def.
    Apply(String, Vec<Expr>),
    Form(String, Vec<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Cases(Vec<u32>, Vec<Expr>),
}

pub struct Meaning {
    pub value: Expr,
    pub folds_if: Option<Expr>,
    pub is_elementwise: bool,
    pub folds: bool,
}
