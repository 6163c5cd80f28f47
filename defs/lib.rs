//! The TableGen sources of the built-in dialects.
