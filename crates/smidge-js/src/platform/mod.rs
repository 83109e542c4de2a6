//! What the language and browsers provide, as data. A name that no table explains counts as unknown code.

mod browser;
mod builtin;
pub(crate) mod contexts;
pub(crate) mod library;
pub(crate) mod members;
pub(crate) mod methods;

pub(crate) use browser::Traits;
pub(crate) use builtin::{Builtin, Class, Conduct};
pub use contexts::Context;
pub(crate) use members::Interface;
pub use members::{ANIMATED_VALUES, EMPTIERS, PAINTING_ATTRIBUTES, STYLE_ADDRESSES, Sink, addresses, dashed};
