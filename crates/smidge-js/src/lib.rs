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
mod front;
mod passes;
mod platform;
mod program;
mod script;
mod syntax;

pub use analysis::globals::{Declaration, GlobalNames};
pub use analysis::{Analysis, Page, Part, PropertyMode, PropertyRules, Reach, Reason, Row, Texts, Usage};
pub use front::Defines;
pub use front::build_script::named_constants;
pub use front::bundle::{Bundle, BundleOptions, Generator, ImportedAsset, Library, bundle};
pub use front::classic::{classic, classics, unbundled};
pub use front::debugging::debugging_code;
pub use front::functions::{Function, functions};
pub use front::joined_sources::JoinedSource;
pub use front::literals::{Literal, Role};
pub use front::markers::{Markers, comment_words};
pub use front::outline::{Outline, Uses};
pub use front::shader::{is_shader_file, minify_shader};
pub use passes::exemptions::{Exemptions, Named, Rewriting};
pub use passes::join::{Joined, join};
pub use passes::properties::{KeptProperty, MemberNames, Properties, PropertyChoices, Renamed};
pub use passes::{
    Choices, Environment, Golf, Minified, Prepared, Variable, as_script, check_shaders, left_alone, minify, prepare,
};
pub use platform::{ANIMATED_VALUES, Context, EMPTIERS, PAINTING_ATTRIBUTES, STYLE_ADDRESSES, Sink, addresses, dashed};
pub use program::{Platform, Program, classic_text};
pub use script::{Goal, SCRIPT_EXTENSIONS, Script};
pub use syntax::{check_syntax, is_module, is_shallow, without_layout};
