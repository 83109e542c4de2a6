//! The transformations that `disable` can switch off, one by one.

use smidge_js::Rewriting;
use smidge_source::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Transformation {
    Script(Rewriting),
    Properties,
    Images,
    Assets,
    Styles,
    Markup,
    Packing,
}

/// Each with its name in `smidge.toml` and what it does. Of two that overlap, the narrower comes first.
pub const TRANSFORMATIONS: [(Transformation, &str, &str); 22] = [
    (Transformation::Script(Rewriting::Shaders), "shaders", "minifying shaders"),
    (Transformation::Script(Rewriting::WebglConstants), "webgl-constants", "writing WebGL's constants as numbers"),
    (Transformation::Script(Rewriting::Hashing), "hashing", "calling the browser's methods by aliases"),
    (Transformation::Images, "images", "recompressing images"),
    (Transformation::Assets, "assets", "renaming and inlining assets"),
    (Transformation::Styles, "styles", "minifying styles"),
    (Transformation::Markup, "markup", "removing white space and comments from the markup"),
    (Transformation::Script(Rewriting::Golfing), "golfing", "golfing"),
    (Transformation::Script(Rewriting::Strings), "strings", "shortening tags and styles in strings"),
    (Transformation::Script(Rewriting::Enums), "enums", "inlining enums"),
    (Transformation::Script(Rewriting::Objects), "objects", "splitting objects into variables"),
    (Transformation::Script(Rewriting::Constants), "constants", "inlining constants and aliases"),
    (Transformation::Script(Rewriting::Parameters), "parameters", "dropping and adding parameters"),
    (Transformation::Script(Rewriting::TinyFunctions), "tiny-functions", "inlining tiny functions"),
    (Transformation::Script(Rewriting::SingleUses), "single-uses", "moving what is used once to its use"),
    (Transformation::Script(Rewriting::Arrows), "arrows", "writing functions as arrows"),
    (Transformation::Script(Rewriting::Order), "order", "reordering functions and methods"),
    (Transformation::Script(Rewriting::Spellings), "spellings", "respelling declarations and statements"),
    (Transformation::Properties, "properties", "renaming and removing properties"),
    (Transformation::Script(Rewriting::Peephole), "peephole", "folding expressions and dropping dead code"),
    (Transformation::Script(Rewriting::Variables), "variables", "renaming, inlining and removing variables"),
    (Transformation::Packing, "packing", "packing"),
];

impl Transformation {
    /// Its name in `smidge.toml`, and what it does.
    pub fn words(self) -> (&'static str, &'static str) {
        let row = TRANSFORMATIONS.iter().find(|(it, ..)| *it == self);
        row.map(|&(_, name, doing)| (name, doing)).expect("the table has every transformation")
    }
}

impl TryFrom<String> for Transformation {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        TRANSFORMATIONS.iter().find(|(_, known, _)| *known == name).map(|&(it, ..)| it).ok_or(name)
    }
}

impl schemars::JsonSchema for Transformation {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Transformation".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "enum": TRANSFORMATIONS.map(|(_, name, _)| name) })
    }
}
