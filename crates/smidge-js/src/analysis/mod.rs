//! What is known about a page's code.

mod calls;
mod collect;
pub(crate) mod facts;
pub(crate) mod flow;
pub(crate) mod graph;
pub(crate) mod library;
mod models;
pub(crate) mod page;
mod reason;
mod slots;
pub(crate) mod solve;
pub(crate) mod strict;
mod sweeps;

pub use reason::Reason;

/// No new name of a property is longer, so a longer string cannot meet one by chance.
pub(crate) const LONGEST_NAME: usize = 2;
