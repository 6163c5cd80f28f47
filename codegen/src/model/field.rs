//! How the declared parts of an op are named and counted.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// A declared part, by its position among its kind.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Field {
    Operand(usize),
    Result(usize),
    AllOperands,
    AllResults,
    Attr(usize),
    Region(usize),
    Successor(usize),
}
