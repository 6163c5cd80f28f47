//! Turns a file's bytes into text, and recognizes the files that people mistake for MLIR.

use std::fmt::Write;

/// The text of a file in UTF-8 or UTF-16, with or without a byte-order mark.
///
/// A byte that is not UTF-8 becomes a `\XX` escape, which keeps it in a string and is harmless in a comment.
/// The error names what a file that is no text seems to be.
pub fn decode(mut bytes: Vec<u8>) -> Result<String, String> {
    match *bytes.as_slice() {
        [b'M', b'L', 0xEF, b'R', ..] => {
            return Err("this is MLIR bytecode, not text; convert it with `mlir-opt FILE -o FILE.mlir`".to_owned());
        }
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => {
            return Err("this is a SPIR-V binary, not text; read it with `translate --deserialize-spirv`".to_owned());
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            return Err("the file is UTF-32; save it as UTF-8".to_owned());
        }
        [0xEF, 0xBB, 0xBF, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    if let Some((text, is_damaged)) = opwright_source::utf16(&bytes) {
        return if is_damaged { Err("the file is damaged UTF-16; save it as UTF-8".to_owned()) } else { Ok(text) };
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut text = String::new();
        for chunk in error.as_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            for byte in chunk.invalid() {
                let _ = write!(text, "\\{byte:02X}");
            }
        }
        text
    }))
}

/// For a text that failed to parse: the language that it seems to be in, and how to get from there to here.
pub(super) fn other_language(text: &str) -> Option<&'static str> {
    text.lines().take(500).map(str::trim_start).find_map(|line| {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
        if starts(&["#version ", "layout(", "layout (", "void main"]) {
            Some("this is GLSL, not MLIR; compile it to SPIR-V first, with `glslang -V FILE -o FILE.spv`")
        } else if starts(&["@compute", "@group(", "@vertex", "@fragment", "@workgroup_size(", "var<"]) {
            Some("this is WGSL, not MLIR; compile it to SPIR-V first, with `naga FILE FILE.spv`")
        } else if starts(&["[numthreads(", "RWStructuredBuffer<"]) {
            Some("this is HLSL, not MLIR; compile it to SPIR-V first, with `dxc -spirv`")
        } else if starts(&["; SPIR-V", "OpCapability ", "OpMemoryModel "]) {
            Some("this is SPIR-V assembly, not MLIR; assemble it first, with `spirv-as FILE -o FILE.spv`")
        } else {
            None
        }
    })
}
