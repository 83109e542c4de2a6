//! Tests of the crate from outside. Node is the oracle: compiled code must log and throw what its source does.

mod analysis;
mod bundling;
mod compressing;
mod errors;
mod generated;
mod golfing;
mod inlining;
mod linking;
mod minifying;
mod moving;
mod oracle;
mod positions;
mod properties;
mod scripts;
mod typescript;
mod webgl;
