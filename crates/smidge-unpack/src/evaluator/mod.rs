//! Runs the part of JavaScript that decoders are written in: numbers, strings, arrays, loops and plain functions.
//!
//! Whatever it does not know stops it, and so do its limits on steps and memory. Its `Math` is `libm`, so a result is
//! the same on every platform. A decoder takes some 10^9 steps, so the tree is first compiled to closures.

mod builtins;
mod compile;
mod machine;
mod value;

pub use compile::{Compiler, Unit, builtin_name};
pub use machine::{Effect, Machine, NestingCheck, Stop};
