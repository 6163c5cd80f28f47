//! The generator: TableGen records in, Rust out.
