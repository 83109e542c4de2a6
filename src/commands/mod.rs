//! The commands that build and pack.

pub mod bits;
pub mod build;
pub mod init;
pub mod minify;
pub mod new;
pub mod pack;
pub mod report;
pub mod roadroller;
mod summary;
