//! The C ABI of a kernel compiled for the CPU, as names and as a header. `opwright.h` beside this file defines it.
//!
//! Each compute entry point exports one symbol, a constant `opwright_kernel`.

use std::fmt::Write;

use super::spirv::interface::{EntryPoint, Interface};

/// `OPWRIGHT_ABI_VERSION`
pub(crate) const VERSION: u32 = 1;

/// The prefix of a kernel's symbol, unless the user chooses another.
pub const DEFAULT_PREFIX: &str = "opwright_kernel_";

/// The symbol of an entry point's `opwright_kernel`: a C identifier, different for each name.
///
/// A byte that an identifier cannot hold becomes `_x` and two upper-case hexadecimal digits.
///
/// ```
/// use opwright::target::abi::{DEFAULT_PREFIX, symbol};
/// assert_eq!(symbol(DEFAULT_PREFIX, "blur_x.2"), "opwright_kernel_blur_x_x2E2");
/// ```
pub fn symbol(prefix: &str, entry: &str) -> String {
    let name = [prefix, entry].concat().into_bytes();
    let mut symbol = String::new();
    for (index, &byte) in name.iter().enumerate() {
        let is_plain = match name[index..] {
            // This would read as an escape.
            [b'_', b'x', b'0'..=b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..] => false,
            _ => byte == b'_' || byte.is_ascii_alphabetic() || (index > 0 && byte.is_ascii_digit()),
        };
        if is_plain { symbol.push(byte.into()) } else { symbol += &format!("_x{byte:02X}") }
    }
    symbol
}

/// A header, for C and C++, that declares the kernel of each compute entry point.
pub fn header(interface: &Interface, prefix: &str) -> String {
    let mut text = String::from("/* Kernels compiled by opwright. */\n#include <stdint.h>\n\n");
    text += "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
    text += include_str!("opwright.h");
    for entry in interface.entry_points.iter().filter(|entry| entry.model == "GLCompute") {
        declare(&mut text, entry, prefix).expect("a String takes any text");
    }
    text + "\n#ifdef __cplusplus\n}\n#endif\n"
}

fn declare(text: &mut String, entry: &EntryPoint, prefix: &str) -> std::fmt::Result {
    writeln!(text, "\n/* Entry point {}", comment(&format!("{:?}", entry.name)))?;
    for (index, binding) in entry.bindings.iter().enumerate() {
        writeln!(text, "     bindings[{index}] is {}", comment(&binding.to_string()))?;
    }
    writeln!(text, "     push constants: {} bytes */", entry.push_constant_size)?;
    writeln!(text, "extern const opwright_kernel {};", symbol(prefix, &entry.name))
}

/// One line of text, made unable to end a comment, open one or form a trigraph.
fn comment(line: &str) -> String {
    line.replace('*', "\\x2A").replace('?', "\\x3F")
}
