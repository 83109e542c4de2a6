//! The commands that write an artefact.

pub mod build;
pub mod pack;
mod summary;
