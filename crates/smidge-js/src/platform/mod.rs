//! What the language and browsers provide, as data.

mod browser;

pub(crate) use browser::Traits;
