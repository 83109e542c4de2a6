//! The files that markup, styles and manifests make the browser load. A comment or an editor's metadata loads nothing.

use serde_json::Value;
use smidge_js::{ANIMATED_VALUES, PAINTING_ATTRIBUTES};
use smidge_page::quote::BYTE_ORDER_MARK;
use smidge_page::{NodeKind, RawElement, Tag, TokenKind, css};
use smidge_source::{Source, is_among};

use super::files::is_local;

/// Attributes that hold a URL which the browser loads, and the elements on which they do.
const URL_ATTRIBUTES: [(&str, &str); 5] = [
    ("src", "img image audio video source track input embed iframe frame script"),
    ("href", "link image use feimage"),
    ("poster", "video"),
    ("data", "object"),
    ("background", "body table thead tbody tfoot tr td th col colgroup"),
];

#[derive(Default)]
pub struct References {
    /// URLs that the browser loads.
    pub loaded: Vec<String>,
    /// Those that it may follow, or that a library may load.
    pub linked: Vec<String>,
    /// Those of the loaded ones that must stay files.
    pub immovable: Vec<String>,
    /// Text that code may read out, and then load, with the attribute that holds it.
    pub data: Vec<(Option<String>, String)>,
    pub scripts: Vec<String>,
    pub handlers: Vec<String>,
}

/// XML may call the namespace of `xlink:href` anything.
fn unprefixed(attribute: &str) -> &str {
    if attribute.ends_with(":href") { "href" } else { attribute }
}

/// These go by the file's type, refuse a `data:` URL, or name files relative to their own URL.
pub fn needs_file(tag: &Tag) -> bool {
    is_among(&tag.name, "use object embed iframe frame") || tag.lists("rel", "manifest")
}

pub fn is_loaded(tag: &Tag, attribute: &str) -> bool {
    let is_hint =
        tag.name == "link" && ["canonical", "preconnect", "dns-prefetch"].iter().any(|it| tag.lists("rel", it));
    !is_hint && URL_ATTRIBUTES.iter().any(|&(name, tags)| name == unprefixed(attribute) && is_among(&tag.name, tags))
}

/// Each URL of a `srcset`.
pub fn in_srcset(list: &str) -> impl Iterator<Item = String> {
    list.split(',').filter_map(|candidate| candidate.split_ascii_whitespace().next()).map(str::to_owned)
}

/// Each value of an attribute such as A-Frame's `material="src: url(a.png); repeat: 2 2"`.
pub fn in_component(text: &str) -> impl Iterator<Item = String> {
    text.split(';').map(|property| {
        let value = property
            .split_once(':')
            .filter(|(_, value)| !value.starts_with("//"))
            .map_or(property, |(_, value)| value)
            .trim();
        value.strip_prefix("url(").map_or(value, |url| url.trim_end_matches(')').trim_matches(['"', '\''])).to_owned()
    })
}

pub fn in_css(text: &str) -> Vec<String> {
    let rules = text.contains("@import").then(|| css::minify_sheet(text, css::Fidelity::default()).ok()).flatten();
    let imports = rules.into_iter().flatten().filter_map(|rule| Some(rule.import?.url));
    css::urls(text).into_iter().map(|(_, url)| url).chain(imports).collect()
}

/// The relative URLs in a style, or in markup, that gives a value to a custom property.
pub fn in_custom_properties(text: &str) -> impl Iterator<Item = String> {
    custom_properties(text).flat_map(|(_, value)| in_css(value)).filter(|url| is_local(url) && !url.starts_with('/'))
}

/// Each name, without its dashes, and its value.
pub fn custom_properties(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("--").skip(1).filter_map(|rest| rest.split([';', '}']).next()?.split_once(':'))
}

/// The `src`s of a web app manifest, and the `uri`s of a glTF model.
pub fn in_manifest(text: &str) -> Vec<String> {
    let strings = json_strings(text).unwrap_or_default().into_iter();
    strings.filter(|(key, _)| is_among(key, "src uri")).map(|(_, url)| url).collect()
}

/// The strings of a JSON text, each with its key, which is empty in an array.
fn json_strings(text: &str) -> Option<Vec<(String, String)>> {
    let top = serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).ok()?;
    let (mut strings, mut pending) = (Vec::new(), vec![(String::new(), top)]);
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::String(string) => strings.push((key, string)),
            Value::Array(items) => pending.extend(items.into_iter().map(|item| (String::new(), item))),
            Value::Object(members) => pending.extend(members),
            _ => {}
        }
    }
    Some(strings)
}

impl References {
    /// Of HTML or SVG.
    pub fn in_markup(text: &str) -> Self {
        let mut found = Self::default();
        found.add_markup(text);
        found
    }

    fn add_markup(&mut self, text: &str) {
        for token in smidge_page::parse(&Source::new("", text)).unwrap_or_default() {
            let tag = match token.kind {
                TokenKind::Plain(NodeKind::Start(tag)) => tag,
                TokenKind::Raw { element: RawElement { tag, contents }, .. } => {
                    self.add_contents(&tag, &text[contents]);
                    tag
                }
                // In XML this links a sheet, with attributes as in a tag.
                TokenKind::Plain(NodeKind::Comment(text)) if text.starts_with("<?xml-stylesheet") => {
                    self.add_markup(&text.replacen("?xml-stylesheet", "link rel=stylesheet", 1));
                    continue;
                }
                TokenKind::Plain(_) => continue,
            };
            tag.attributes.iter().for_each(|attribute| self.add_attribute(&tag, &attribute.name, &attribute.value));
        }
    }

    /// Of an element that holds no markup.
    pub fn add_contents(&mut self, tag: &Tag, text: &str) {
        let (kind, text) = (tag.get("type").unwrap_or_default().to_ascii_lowercase(), text.trim());
        let text = text.strip_prefix("<![CDATA[").and_then(|it| it.strip_suffix("]]>")).unwrap_or(text).to_owned();
        match tag.name.as_str() {
            "style" => self.loaded.extend(in_css(&text)),
            "script" if kind.is_empty() || kind == "module" || kind.ends_with("script") => self.scripts.push(text),
            "script" if kind.contains("html") || kind.contains("template") => {
                self.linked.extend(Self::in_markup(&text).loaded)
            }
            "script" => self.data.push((None, text)),
            _ => {}
        }
    }

    pub fn add_attribute(&mut self, tag: &Tag, name: &str, value: &str) {
        match unprefixed(name) {
            _ if is_loaded(tag, name) => {
                self.loaded.push(value.to_owned());
                self.immovable.extend(needs_file(tag).then(|| value.to_owned()));
            }
            "href" if tag.name == "script" => self.loaded.push(value.to_owned()),
            "href" | "action" | "formaction" if tag.name != "link" => self.linked.push(value.to_owned()),
            "srcset" | "imagesrcset" => {
                self.loaded.extend(in_srcset(value));
                self.immovable.extend(in_srcset(value));
            }
            "content" if tag.lists("http-equiv", "refresh") => {
                self.linked.push(smidge_page::refresh_target(value).to_owned())
            }
            _ if is_among(name, ANIMATED_VALUES) && is_among(&tag.name, "set animate") => {
                self.linked.extend(value.split(';').map(|url| url.trim().to_owned()))
            }
            "srcdoc" => self.add_markup(value),
            _ if name.starts_with("on") => self.handlers.push(value.to_owned()),
            // The elements of A-Frame and PlayCanvas.
            _ if tag.name.starts_with("a-") || tag.name.starts_with("pc-") => {
                self.linked.extend(in_component(value).filter(|it| it.contains('.')))
            }
            _ if name.starts_with("data-") || name == "value" || tag.name.contains('-') && !tag.foreign => {
                self.data.push((Some(name.to_owned()), value.to_owned()))
            }
            _ if name == "style" || is_among(name, PAINTING_ATTRIBUTES) => self.loaded.extend(in_css(value)),
            _ => {}
        }
    }
}
