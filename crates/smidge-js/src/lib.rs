//! Bundles and minifies JavaScript and TypeScript. Internal to smidge; it knows nothing of HTML or zips.
//!
//! ```text
//! modules --bundle--> Program --+
//!                               +-- replace_literals --> minify --> Program (a classic script)
//! classic scripts --classic--> join
//! ```
//! Every step is a pure function, may be called from any thread (but not from inside an async task), and
//! keeps the way back to the original files.

mod ambient;
mod bundle;
mod classic;
mod constant;
mod depth;
mod error;
mod facts;
mod flow;
mod functions;
mod join;
mod lines;
mod literals;
mod mapped;
mod minify;
mod program;
mod properties;
mod random;
mod shader;
mod source;
mod strict;
mod syntax;

pub use bundle::{Bundle, BundleOptions, Generator, ImportedAsset, Platform, bundle};
pub use classic::{Defines, classic};
pub use depth::MAX_NESTING;
pub use error::{Error, ErrorKind, Location};
pub use facts::{Declaration, Facts};
pub use flow::Usage;
pub use functions::{Function, functions};
pub use join::{Joined, join};
pub use literals::{Literal, Role};
pub use minify::{
    Choices, Context, Golf, Minified, Prepared, Surroundings, Variable, as_script, fits_inline, minify, prepare,
};
pub use program::{Origin, Program};
pub use properties::{KeptProperty, Page, Properties, PropertyChoices, PropertyMode, PropertyRules, Reason};
pub use shader::{is_shader_file, minify_shader};
pub use source::{MAX_SOURCE_BYTES, Script, Source};
pub use syntax::{Goal, check_syntax, without_layout};
