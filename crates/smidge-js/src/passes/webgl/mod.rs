//! What the optimiser does about WebGL and other wordy browser APIs: shaders, constants and method names.

mod constants;
mod hashing;
mod shaders;

pub(super) use constants::inline_constants;
pub(super) use hashing::{Aliases, Hashing, hash_methods};
pub(super) use shaders::{ShaderNames, minify_shaders, shaders_left_alone};
