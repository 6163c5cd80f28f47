//! The `grid` dialect, from `defs/conversion/grid`.
#![allow(dead_code, reason = "the generator writes every accessor, and this dialect is private")]

mod access;
mod verify;

crate::generated!("conversion.grid.ops");
