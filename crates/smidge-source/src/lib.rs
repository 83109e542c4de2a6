//! Files, places in them, text that remembers its origin, and diagnostics. Internal to smidge, and used by all of it.

mod error;
mod lines;
mod mapped;
mod paths;
mod source;
mod vfs;
mod wording;

pub use error::{Error, Location, Result};
pub use lines::Lines;
pub use mapped::{Edit, Mapped, RawPlace, edited};
pub use paths::{extension, file_name, normalise, real, relative, shortened, shown};
pub use source::{Cause, LeftAlone, MAX_NESTING, Place, Source, decode};
pub use vfs::{FileSystem, MAX_SOURCE_BYTES, Metadata, Vfs, read_limited};
pub use wording::{grouped, signed, some_of, standing};

/// Whether `name` is in a list of names with spaces between them.
pub fn is_among(name: &str, names: &str) -> bool {
    names.contains(name) && names.split_ascii_whitespace().any(|it| it == name)
}

/// Whether the HTML parser hands `text` unchanged to the script engine, from between `<script>` and `</script>`.
pub fn fits_inline(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    // After `<!--` and `<script`, the HTML parser takes the real end tag for part of the script.
    let hides_end_tag = lower.split_once("<!--").is_some_and(|(_, rest)| rest.contains("<script"));
    !hides_end_tag && !lower.contains("</script") && !text.contains(['\0', '\r'])
}
