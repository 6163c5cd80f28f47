//! The `math` dialect.

crate::generated!("dialect.math");
