//! `smidge.toml`.

#[cfg(test)]
mod schema_test;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use smidge_js::{Context, Defines, Markers, PropertyMode, PropertyRules, Source};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};
use crate::transformation::{Restraint, TRANSFORMATIONS, Transformation};

pub const FILE_NAME: &str = "smidge.toml";
/// A test holds it equal to what [`Config::read`] accepts, so a new key goes in both.
pub const JSON_SCHEMA: &str = include_str!("config/smidge.schema.json");
const KEYS: &[&str] = &[
    "target",
    "budget",
    "entry",
    "body",
    "text_imports",
    "include",
    "exclude",
    "hosted",
    "before",
    "outputs",
    "define",
    "define_from",
    "identity",
    "dev_blocks",
    "globals",
    "imports",
    "libraries",
    "alias",
    "props",
    "disable",
    "keep",
    "drop_console",
    "hash_apis",
    "context",
    "canvas",
    "hot",
    "use_with",
];

/// The rules to build for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    /// A zip of at most 13,312 bytes
    #[default]
    Js13k,
    /// A script of at most 1,024 bytes
    Js1k,
    /// A PICO-8 cart
    Pico8,
}

impl Target {
    /// The bytes that the target allows; an error for one that cannot be built.
    pub fn budget(self) -> Result<usize> {
        match self {
            Self::Js13k => Ok(13_312),
            Self::Js1k => Ok(1024),
            Self::Pico8 => Err(Error::new("the pico8 target is for `build`, `report` and `bits` only")),
        }
    }
}

/// A path from the project's folder, and where it was written.
#[derive(Clone, Debug)]
pub struct Named {
    pub path: String,
    file: Arc<Source>,
    offset: usize,
}

impl Named {
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::at(&self.file, self.offset, message)
    }
}

/// What JS1k's submission form lets an entrant set.
#[derive(Clone, Copy, Debug, Default)]
pub struct Canvas {
    pub max_width: Option<usize>,
    pub max_height: Option<usize>,
    pub center: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub target: Target,
    pub budget: Option<usize>,
    pub entry: Vec<Named>,
    /// The markup of a project that has no page.
    pub body: String,
    /// The extensions of the files whose import gives their text.
    pub text_imports: BTreeSet<String>,
    pub include: Vec<Named>,
    pub exclude: Vec<Named>,
    /// URLs that the game's own server answers, from the page's folder.
    pub hosted: Vec<Named>,
    pub before: Option<String>,
    /// A name in the zip, and the source of the program that it holds.
    pub outputs: BTreeMap<String, Named>,
    pub defines: Defines,
    /// JSON files of further defines.
    pub define_from: Vec<Named>,
    pub markers: Markers,
    /// A specifier, and the global that an import of it reads.
    pub globals: BTreeMap<String, String>,
    /// An import map, with paths from the project's folder.
    pub imports: Vec<(String, Named)>,
    /// The name of a file that the contest hosts, and the project's copy of it.
    pub libraries: Vec<(String, Named)>,
    pub props: PropertyRules,
    pub restraint: Restraint,
    /// A file, and the one that is used in its place.
    pub aliases: Vec<(String, Named)>,
    /// Methods of canvas, WebGL and audio contexts may be called by short aliases.
    pub hash_apis: bool,
    pub drop_console: bool,
    /// What the JS1k shim makes of its canvas.
    pub context: Context,
    pub canvas: Canvas,
    /// The functions that golfing must not slow down.
    pub hot: BTreeSet<String>,
    pub avoids_with: bool,
}

type Value<'a> = Spanned<DeValue<'a>>;

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(Source::read(path)?)
    }

    pub fn parse(file: Arc<Source>) -> Result<Self> {
        let table = DeTable::parse(file.text())
            .map_err(|error| Error::at(&file, error.span().map_or(0, |span| span.start), error.message()))?;
        let reader = Reader { file: &file };
        let mut config = Self::default();
        for (key, value) in table.get_ref() {
            match key.get_ref().as_ref() {
                "target" => config.target = reader.target(value)?,
                "budget" => config.budget = Some(reader.budget(value)?),
                "entry" => config.entry = reader.paths("entry", value)?,
                "body" => config.body = reader.string("body", value)?,
                "text_imports" => config.text_imports = reader.names("text_imports", value)?,
                "include" => config.include = reader.paths("include", value)?,
                "exclude" => config.exclude = reader.paths("exclude", value)?,
                "hosted" => config.hosted = reader.paths("hosted", value)?,
                "before" => config.before = Some(reader.string("before", value)?),
                "outputs" => config.outputs = reader.outputs(value)?,
                "drop_console" => config.drop_console = reader.flag("drop_console", value)?,
                "hash_apis" => config.hash_apis = reader.flag("hash_apis", value)?,
                "context" => config.context = reader.context(value)?,
                "use_with" => config.avoids_with = !reader.flag("use_with", value)?,
                "hot" => config.hot = reader.names("hot", value)?,
                "alias" => config.aliases = reader.pairs("alias", value)?,
                "props" => config.props = reader.props(value)?,
                "disable" => config.restraint.disabled = reader.transformations(value)?,
                "keep" => config.restraint.kept = reader.paths("keep", value)?.into_iter().map(|it| it.path).collect(),
                "define" => reader.defines("", value, &mut config.defines)?,
                "define_from" => config.define_from = reader.paths("define_from", value)?,
                "identity" => config.markers.identity = reader.names("identity", value)?,
                "dev_blocks" => config.markers.dev_blocks = reader.blocks(value)?,
                "globals" => config.globals = reader.globals(value)?,
                "imports" => config.imports = reader.pairs("imports", value)?,
                "libraries" => config.libraries = reader.pairs("libraries", value)?,
                "canvas" => config.canvas = reader.canvas(value)?,
                unknown => return Err(Error::at(&file, key.span().start, unknown_key(unknown, KEYS))),
            }
        }
        Ok(config)
    }
}

fn unknown_key(key: &str, keys: &[&str]) -> String {
    let likeness = |known: &str| strsim::jaro_winkler(&key.to_lowercase(), known);
    let nearest = keys.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
    if likeness(nearest) > 0.7 {
        format!("unknown key `{key}`; did you mean `{nearest}`?")
    } else {
        format!("unknown key `{key}`; the keys are {}", keys.join(", "))
    }
}

struct Reader<'a> {
    file: &'a Arc<Source>,
}

impl Reader<'_> {
    fn error(&self, value: &Value, message: impl Into<String>) -> Error {
        Error::at(self.file, value.span().start, message)
    }

    fn string(&self, key: &str, value: &Value) -> Result<String> {
        let text = value.get_ref().as_str().ok_or_else(|| self.error(value, format!("`{key}` takes a string")))?;
        Ok(text.to_owned())
    }

    fn flag(&self, key: &str, value: &Value) -> Result<bool> {
        value.get_ref().as_bool().ok_or_else(|| self.error(value, format!("`{key}` takes true or false")))
    }

    fn target(&self, value: &Value) -> Result<Target> {
        let name = self.string("target", value)?;
        clap::ValueEnum::from_str(&name, true).map_err(|_| {
            self.error(value, format!("unknown target `{name}`; did you mean `js13k`, `js1k` or `pico8`?"))
        })
    }

    fn context(&self, value: &Value) -> Result<Context> {
        let name = self.string("context", value)?;
        let mut all = [Context::Flat, Context::Webgl, Context::Webgl2].into_iter();
        all.find(|context| context.name().eq_ignore_ascii_case(&name))
            .ok_or_else(|| self.error(value, "`context` is \"2d\", \"webgl\" or \"webgl2\""))
    }

    fn names(&self, key: &str, value: &Value) -> Result<BTreeSet<String>> {
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
        items.iter().map(|item| self.string(key, item)).collect()
    }

    fn canvas(&self, value: &Value) -> Result<Canvas> {
        let table = value.get_ref().as_table().ok_or_else(|| self.error(value, "`canvas` is a table: [canvas]"))?;
        let mut canvas = Canvas::default();
        for (key, value) in table {
            let pixels = || self.count(value, &format!("`{key}` takes a whole number of pixels above 0"));
            match key.get_ref().as_ref() {
                "max_width" => canvas.max_width = Some(pixels()?),
                "max_height" => canvas.max_height = Some(pixels()?),
                "center" => canvas.center = self.flag("center", value)?,
                unknown => {
                    let message = unknown_key(unknown, &["max_width", "max_height", "center"]);
                    return Err(Error::at(self.file, key.span().start, message));
                }
            }
        }
        Ok(canvas)
    }

    fn budget(&self, value: &Value) -> Result<usize> {
        self.count(value, "`budget` takes a whole number of bytes above 0, such as 13312")
    }

    fn count(&self, value: &Value, refusal: &str) -> Result<usize> {
        (value.get_ref().as_integer())
            .and_then(|number| usize::from_str_radix(number.as_str(), number.radix()).ok())
            .filter(|&count| count > 0)
            .ok_or_else(|| self.error(value, refusal))
    }

    fn path(&self, key: &str, value: &Value) -> Result<Named> {
        let path = self.string(key, value)?.replace('\\', "/");
        Ok(Named { path, file: self.file.clone(), offset: value.span().start })
    }

    fn paths(&self, key: &str, value: &Value) -> Result<Vec<Named>> {
        match value.get_ref() {
            DeValue::Array(items) if items.is_empty() && key == "entry" => Err(self.error(value, "`entry` is empty")),
            DeValue::Array(items) => items.iter().map(|item| self.path(key, item)).collect(),
            _ => Ok(vec![self.path(key, value)?]),
        }
    }

    fn pairs(&self, key: &str, value: &Value) -> Result<Vec<(String, Named)>> {
        let wrong =
            |value| self.error(value, format!("`[{key}]` takes lines like \"a.js\" = \"b.js\", both in quotes"));
        let table = value.get_ref().as_table().ok_or_else(|| wrong(value))?;
        let pairs = table.iter().map(|(name, value)| {
            Ok((name.get_ref().replace('\\', "/"), self.path(key, value).map_err(|_| wrong(value))?))
        });
        pairs.collect()
    }

    fn outputs(&self, value: &Value) -> Result<BTreeMap<String, Named>> {
        let outputs = self.pairs("outputs", value)?;
        for (name, source) in &outputs {
            if name.eq_ignore_ascii_case("index.html") {
                return Err(source.error("index.html is the page itself, and cannot be one of `[outputs]`"));
            }
            if name.contains(':') || name.split('/').any(|part| ["", ".", ".."].contains(&part)) {
                return Err(source.error(format!("`{name}` is not a plain path inside the zip, such as server.js")));
            }
        }
        Ok(outputs.into_iter().collect())
    }

    /// One pair of comments, or a list of pairs.
    fn blocks(&self, value: &Value) -> Result<Vec<(String, String)>> {
        let pair = |value: &Value| match value.get_ref().as_array().map(|items| &items[..]) {
            Some([open, close]) => Some((open.get_ref().as_str()?.to_owned(), close.get_ref().as_str()?.to_owned())),
            _ => None,
        };
        let pairs =
            pair(value).map(|only| vec![only]).or_else(|| value.get_ref().as_array()?.iter().map(pair).collect());
        pairs.ok_or_else(|| {
            self.error(value, "`dev_blocks` takes pairs of comments, such as [[\"// <dev>\", \"// </dev>\"]]")
        })
    }

    fn globals(&self, value: &Value) -> Result<BTreeMap<String, String>> {
        let is_name = |name: &str| {
            name.starts_with(|it: char| !it.is_ascii_digit())
                && name.chars().all(|it| it.is_ascii_alphanumeric() || "_$".contains(it))
        };
        let checked = |(specifier, global): (String, Named)| match global.path.split('.').all(is_name) {
            true => Ok((specifier, global.path)),
            false => Err(global.error(format!("`{}` is not the name of a global, such as BABYLON", global.path))),
        };
        self.pairs("globals", value)?.into_iter().map(checked).collect()
    }

    fn props(&self, value: &Value) -> Result<PropertyRules> {
        let table = value.get_ref().as_table().ok_or_else(|| self.error(value, "`props` is a table: [props]"))?;
        let mut rules = PropertyRules::default();
        for (key, value) in table {
            match key.get_ref().as_ref() {
                "mode" => {
                    rules.mode = match self.string("mode", value)?.to_lowercase().as_str() {
                        "safe" => PropertyMode::Safe,
                        "all" => PropertyMode::All,
                        "off" => PropertyMode::Off,
                        _ => return Err(self.error(value, "`mode` is \"safe\", \"all\" or \"off\"")),
                    }
                }
                "rename" => rules.rename = self.patterns("rename", value)?,
                "keep" => rules.keep = self.patterns("keep", value)?,
                unknown => {
                    let message = unknown_key(unknown, &["mode", "rename", "keep"]);
                    return Err(Error::at(self.file, key.span().start, message));
                }
            }
        }
        Ok(rules)
    }

    fn transformations(&self, value: &Value) -> Result<BTreeSet<Transformation>> {
        let known = |named: Named| {
            let all = TRANSFORMATIONS.map(|(_, name, _)| name).join(", ");
            let unknown = || named.error(format!("`{}` is no transformation; they are {all}", named.path));
            Transformation::named(&named.path).ok_or_else(unknown)
        };
        self.paths("disable", value)?.into_iter().map(known).collect()
    }

    fn patterns(&self, key: &str, value: &Value) -> Result<Vec<String>> {
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
        let pattern = |item| {
            let text = self.string(key, item)?;
            if text.is_empty() || !text.chars().all(|it| it.is_alphanumeric() || "_$*".contains(it)) {
                return Err(self.error(item, format!("`{text}` is neither a name nor a pattern such as \"_*\"")));
            }
            Ok(text)
        };
        items.iter().map(pattern).collect()
    }

    /// `process.env.MODE = 1` without quotes is a nest of tables to TOML, so the dots are put back.
    fn defines(&self, prefix: &str, value: &Value, defines: &mut Defines) -> Result<()> {
        let table = value.get_ref().as_table().ok_or_else(|| self.error(value, "`define` is a table: [define]"))?;
        for (key, value) in table {
            let name = format!("{prefix}{}", key.get_ref());
            if value.get_ref().is_table() {
                self.defines(&format!("{name}."), value, defines)?;
            } else {
                defines.insert(name, self.expression(value)?);
            }
        }
        Ok(())
    }

    fn expression(&self, value: &Value) -> Result<String> {
        Ok(match value.get_ref() {
            DeValue::String(text) => string_as_code(text),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.as_str().replace("inf", "Infinity").replace("nan", "NaN"),
            DeValue::Array(items) => {
                format!("[{}]", items.iter().map(|item| self.expression(item)).collect::<Result<Vec<_>>>()?.join(","))
            }
            _ => return Err(self.error(value, "a define is a boolean, a number, a string or a list of those")),
        })
    }
}

/// Other tools take defines as code. `"false"` from such a config must not become a string, which is truthy.
pub fn string_as_code(text: &str) -> String {
    let quoted = |quote| text.len() > 1 && text.starts_with(quote) && text[1..].find(quote) == Some(text.len() - 2);
    let is_code = ["true", "false", "null", "undefined"].contains(&text) || quoted('"') || quoted('\'');
    if is_code { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}
