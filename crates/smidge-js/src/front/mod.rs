//! From the files that people write to plain JavaScript: modules are bundled, and types and defines are compiled away.

pub(crate) mod ambient;
pub(crate) mod build_script;
pub(crate) mod bundle;
pub(crate) mod classic;
pub(crate) mod constant;
pub(crate) mod debugging;
mod enums;
mod fields;
pub(crate) mod functions;
mod gauges;
pub(crate) mod joined_sources;
pub(crate) mod literals;
pub(crate) mod markers;
pub(crate) mod namespaces;
pub(crate) mod outline;
mod own_url;
pub(crate) mod shader;
pub(crate) mod tsconfig;

/// Compile-time constants: a name or dotted path, and the JavaScript expression that replaces it.
pub type Defines = std::collections::BTreeMap<String, String>;
