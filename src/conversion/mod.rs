//! Conversions between dialects.
