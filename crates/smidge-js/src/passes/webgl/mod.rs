//! What the optimiser does about WebGL and other wordy browser APIs: shaders, constants and method names.

mod constants;
mod faults;
mod hashing;
mod shaders;

pub(super) use constants::inline_constants;
pub use faults::check_shaders;
pub(super) use hashing::{Aliases, hash_methods};
pub(super) use shaders::{minify_shaders, respelt, shaders_left_alone};
