//! The integration tests, as one binary so that they link once.

mod checker;
mod completions;
mod cpu;
mod defs;
mod extension;
mod kernels;
mod layers;
mod library;
mod loaded;
mod manual;
mod meanings;
mod nests;
mod programs;
mod properties;
mod run;
mod run_command;
mod spirv;
mod streams;
mod ui;
mod validator;
