//! Bounds on what a `.td` file may ask for, each well above real use.

/// Files open at once through `include`.
pub const INCLUDE_DEPTH: usize = 100;
/// `include` directives followed in one load.
pub const INCLUDES: usize = 100_000;
/// Bytes of source, counting a file each time that it is read up to its end.
pub const SOURCE_BYTES: usize = 256 << 20;
/// Bytes of one file.
pub const FILE_BYTES: usize = 32 << 20;
/// Words and punctuation marks left after preprocessing.
pub const TOKENS: usize = 2_000_000;
/// Brackets and statements inside one another.
pub const NESTING: usize = 500;
/// Lists and dags inside one another. Callers walk these on their own stacks.
pub const VALUE_DEPTH: u32 = 256;
/// Operators inside one another, in an expression that waits for its variables.
pub const EXPRESSION_DEPTH: u32 = 5_000;
/// Classes being instantiated inside one another.
pub const INSTANTIATION_DEPTH: usize = 5_000;
/// Elements of a list, or arguments of a dag.
pub const LIST_LENGTH: usize = 1 << 20;
/// Width of a `bits` type.
pub const BITS_WIDTH: usize = 1 << 16;
/// Size of a string in bytes, or of a list or dag with all of its parts written out.
pub const VALUE_SIZE: usize = 16 << 20;
/// Size of all the records' fields written out.
pub const TOTAL_SIZE: usize = 1 << 30;
/// Evaluation steps.
pub const STEPS: usize = 100_000_000;
/// Bytes of values and records.
pub const MEMORY: usize = 256 << 20;
/// The stack of the thread that parses and evaluates. Only what is used is ever mapped in.
pub const STACK: usize = 128 << 20;
