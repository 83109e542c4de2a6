//! Bundles and minifies JavaScript and TypeScript. Internal to smidge; it knows nothing of HTML or zips.
//!
//! ```text
//! modules --bundle--> Program --+
//!                               +--> Analysis --> join, Properties --> Renamed --prepare, finish--> Program
//! classic scripts --classic-----+
//! ```
//! Every step is a pure function, may be called from any thread (but not from inside an async task), and
//! keeps the way back to the original files.

mod analysis;
mod depth;
mod error;
mod front;
mod lines;
mod mapped;
mod passes;
mod platform;
mod program;
mod source;
mod syntax;

pub use analysis::globals::{Declaration, Facts};
pub use analysis::{Analysis, Cause, LeftAlone, Page, Part, Reach, Reason, Row, Texts, Usage};
pub use depth::MAX_NESTING;
pub use error::{Error, ErrorKind, Location};
pub use front::build_script::named_constants;
pub use front::bundle::{Bundle, BundleOptions, Generator, ImportedAsset, Library, Platform, bundle};
pub use front::classic::{Defines, classic, unbundled};
pub use front::debugging::debugging_code;
pub use front::functions::{Function, functions};
pub use front::literals::{Literal, Role};
pub use front::markers::{Markers, comment_words};
pub use front::outline::{Outline, Uses};
pub use front::shader::{is_shader_file, minify_shader};
pub use passes::exemptions::{Exemptions, Named, Rewriting};
pub use passes::join::{Joined, join};
pub use passes::properties::{KeptProperty, Properties, PropertyChoices, PropertyMode, PropertyRules, Renamed};
pub use passes::{
    Choices, Golf, Minified, Prepared, Surroundings, Variable, as_script, check_shaders, fits_inline, left_alone,
    minify, prepare,
};
pub use platform::{Context, Sink};
pub use program::{Origin, Program};
pub use source::{MAX_SOURCE_BYTES, Script, Source, decode};
pub use syntax::{Goal, check_syntax, without_layout};
