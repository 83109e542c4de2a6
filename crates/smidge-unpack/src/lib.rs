//! Turns a finished entry back into a page and its files. Internal to smidge; it needs no disk and no browser.
//!
//! ```text
//! zip --archive--> files --page--> each script --decoders--> what it launches --splice--> the script without them
//!                                                  |
//!                                              evaluator
//! ```
//! A *decoder* is a run of statements that only computes, and then *launches* a text: as code, by `eval` or a script
//! element, or as markup, by `document.write`. No packer is known by name. The evaluator has no way to reach a page or
//! the network, and it never runs what is launched.

mod archive;
mod decoders;
mod evaluator;
mod names;
mod page;
mod splice;

pub use archive::{Files, MAX_UNZIPPED_BYTES, unzip};
pub use evaluator::NestingCheck;
pub use page::{Unpacked, find_page, unpack};
