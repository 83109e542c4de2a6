//! Reads, counts and writes PICO-8 carts. Internal to smidge.
//!
//! Code is P8SCII, one byte to a character, everywhere but in a `.p8` file.

mod cart;
mod error;
mod image;
mod listing;
pub mod lua;
mod old_format;
pub mod p8scii;
mod picture;
pub mod pxa;
mod text;

pub use cart::{Cart, Format, MAX_CHARACTERS, MAX_COMPRESSED_BYTES, MAX_TOKENS, ROM_BYTES};
pub use error::{Error, Place};
pub use listing::Listing;
