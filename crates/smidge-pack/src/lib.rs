//! Text in, the smallest self-extracting script out; the cost of any text; zip writing.
//!
//! Internal to `smidge`: this API may change in any release. `docs/packer.md` explains the model and the search.

mod approximate;
mod coder;
mod context;
mod cost;
mod crush;
mod decoder;
mod deflate;
mod estimate;
mod history;
mod job;
mod model;
mod packing;
mod plan;
mod presets;
mod random;
mod search;
mod text;
pub mod zip;

pub use cost::Cost;
pub use crush::{MAX_CRUSH_BYTES, crush};
pub use deflate::deflate;
pub use estimate::estimate;
pub use job::{Effort, Error, Globals, Job, Launch, MAX_TEXT_BYTES, Measure, Monitor, Packed};
pub use packing::{cost, fit, pack, pack_unsearched};
pub use plan::Plan;
