//! What the optimiser knows about WebGL and other wordy browser APIs: shaders, constants and method names.

mod constants;
mod flow;
mod graph;
mod hashing;
mod members;
mod shaders;
mod texts;

pub(super) use constants::inline_constants;
pub(super) use hashing::{Hashing, hash_methods};
pub(super) use members::Members;
pub(super) use shaders::{ShaderNames, minify_shaders};
