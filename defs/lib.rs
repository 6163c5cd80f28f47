//! The TableGen sources of opwright's prelude, dialects and conversions, for other defs to include.

/// Each file's path, as an `include` names it, and its text.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
