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
mod gauge;
mod history;
mod job;
mod letters;
mod model;
mod packing;
mod plan;
mod prefetch;
mod presets;
mod random;
mod search;
mod text;
pub mod zip;

pub use cost::Cost;
pub use crush::{Crushed, MAX_CRUSH_BYTES, crush, crush_from};
pub use deflate::{deflate, deflate_roughly};
pub use estimate::estimate;
pub use gauge::Gauge;
pub use job::{Effort, Error, Globals, Job, Launch, MAX_TEXT_BYTES, Measure, Monitor, Packed};
pub use letters::{Variable, choose_letters};
pub use packing::{cost, estimate_packed, estimate_payload, fit, pack, pack_unsearched};
pub use plan::Plan;
