//! The names of files that code may find in data: a file that it loads, a data block or an attribute.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use smidge_js::{Analysis, SCRIPT_EXTENSIONS};
use smidge_page::quote::BYTE_ORDER_MARK;
use smidge_source::{extension, is_among};

use super::Loader;
use super::files::{Base, MAX_NAME_BYTES};
use super::words::is_prose;

/// These give an attribute's value without a `dataset`.
const ATTRIBUTE_READERS: &str = "getAttribute getAttributeNS getAttributeNode attributes innerHTML outerHTML getHTML";

/// These give an attribute of XML without its name.
const XML_READERS: &str =
    "attributes getAttributeNames innerHTML outerHTML serializeToString evaluate importNode adoptNode";

/// What code must do to get at a string.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Anyhow,
    ReadMember(String),
    ListKeys,
    ReadAttribute(String),
}

pub struct Listing {
    strings: BTreeMap<Way, Vec<String>>,
    is_attribute: bool,
    /// A string may name a file from the page, or from here.
    base: Base,
}

#[derive(Default)]
pub struct Names {
    pub listed: BTreeSet<String>,
    /// Prose, such as a comment, may mention any file, and so is a weaker reason to ship one.
    pub mentioned: BTreeSet<String>,
    /// The strings that may be markup or a style.
    pub embedding: Vec<String>,
}

impl Listing {
    pub fn of(attribute: Option<&str>, text: &str, base: &Base) -> Self {
        let json = serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).ok().filter(|_| attribute.is_none());
        let way = attribute.and_then(|it| it.strip_prefix("data-")).map(|it| Way::ReadMember(camel_case(it)));
        let strings = json.map_or_else(|| in_text(way, text), in_json);
        Self { strings, is_attribute: attribute.is_some(), base: base.clone() }
    }

    /// `reader` is the only code that can read it, if there is such.
    fn add_names(&self, reader: Option<&Analysis>, names: &mut Names) {
        let is_open = |way: &Way| match (way, reader) {
            (Way::ReadMember(key), Some(code)) => code.reads_data(key),
            (Way::ListKeys, Some(code)) => code.lists_data(),
            (Way::ReadAttribute(name), Some(code)) => {
                code.may_spell(name) || is_reflected(name, code) || !parses_xml(code)
            }
            _ => true,
        };
        let is_read_as_text = match self.is_attribute {
            true => reader.is_some_and(|code| ATTRIBUTE_READERS.split(' ').any(|it| code.reads(it).is_some())),
            false => !self.strings.keys().any(|way| *way != Way::Anyhow && is_open(way)),
        };
        for text in self.strings.iter().filter(|(way, _)| is_read_as_text || is_open(way)).flat_map(|(_, all)| all) {
            names.embedding.extend(text.contains(['<', '(']).then(|| text.clone()));
            if is_prose(text) {
                names.mentioned.insert(text.clone());
                continue;
            }
            for name in text.split([' ', ',', '|', ';', '\t']).chain([&**text]).filter(|it| it.len() <= MAX_NAME_BYTES)
            {
                names.listed.extend([name.to_owned(), self.base.name_of(name)]);
            }
        }
    }
}

/// Whether code takes XML apart with the browser's parser, and gets at an attribute by its name alone.
pub(super) fn parses_xml(code: &Analysis) -> bool {
    ["parseFromString", "responseXML"].iter().any(|it| code.reads_by_name(it).is_some())
        && XML_READERS.split(' ').all(|it| code.reads(it).is_none())
}

/// Whether code may read an attribute through a member that has another name.
fn is_reflected(name: &str, code: &Analysis) -> bool {
    let members = match name {
        "class" => "className classList",
        "for" => "htmlFor",
        _ if name.starts_with("data-") => "dataset",
        _ => return false,
    };
    members.split(' ').any(|member| code.has_member(member))
}

/// As a `dataset` has it.
fn camel_case(dashed: &str) -> String {
    let joined = |part: &str| match part.chars().next().filter(char::is_ascii_lowercase) {
        Some(first) => format!("{}{}", first.to_ascii_uppercase(), &part[1..]),
        None => format!("-{part}"),
    };
    let mut parts = dashed.split('-');
    parts.next().map(str::to_owned).into_iter().chain(parts.map(joined)).collect()
}

/// `way` leads to the whole text, if not any does.
fn in_text(way: Option<Way>, text: &str) -> BTreeMap<Way, Vec<String>> {
    let start = text.trim_start_matches(|it: char| !it.is_ascii_graphic());
    if start.starts_with('<') {
        let strings = in_markup(text);
        return if let Some(way) = way { [(way, strings.into_values().flatten().collect())].into() } else { strings };
    }
    // In the kin of JSON, all that is not in quotes is syntax or a comment.
    let is_plain = !text.contains('"') || !start.starts_with(['{', '[']);
    let strings = quoted(text, '"').chain(text.lines().filter(|_| is_plain).map(str::to_owned));
    [(way.unwrap_or(Way::Anyhow), strings.collect())].into()
}

fn quoted(text: &str, quote: char) -> impl Iterator<Item = String> {
    text.split(quote).skip(1).step_by(2).map(str::to_owned)
}

/// The values of the attributes, the lines of the text, and what that quotes. HTML's parser would misread XML.
fn in_markup(text: &str) -> BTreeMap<Way, Vec<String>> {
    let mut outside_comments = text.split("<!--");
    let first = outside_comments.next().unwrap_or_default().to_owned();
    let plain = outside_comments.fold(first, |all, part| all + part.split_once("-->").map_or("", |it| it.1));
    let mut strings = BTreeMap::<_, Vec<_>>::new();
    for piece in plain.replace("<![CDATA[", "").replace("]]>", "").replace("&quot;", "\"").split('<') {
        let (tag, text) = piece.split_once('>').unwrap_or((piece, ""));
        for quote in ['"', '\''] {
            for (before, value) in tag.split(quote).step_by(2).zip(quoted(tag, quote)) {
                let name = before
                    .trim_end()
                    .strip_suffix('=')
                    .and_then(|it| it.trim_end().rsplit([' ', '\n', '\t', ':']).next());
                strings
                    .entry(name.map_or(Way::Anyhow, |it| Way::ReadAttribute(it.to_owned())))
                    .or_default()
                    .push(value);
            }
        }
        let lines = text.lines().map(|line| line.trim().to_owned());
        strings.entry(Way::Anyhow).or_default().extend(quoted(text, '"').chain(lines));
    }
    strings
}

fn in_json(top: Value) -> BTreeMap<Way, Vec<String>> {
    let (mut strings, mut pending) = (BTreeMap::<_, Vec<_>>::new(), vec![(None, top)]);
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::String(text) => strings.entry(key.map_or(Way::Anyhow, Way::ReadMember)).or_default().push(text),
            Value::Array(items) => pending.extend(items.into_iter().map(|item| (key.clone(), item))),
            Value::Object(members) => {
                for (key, value) in members {
                    strings.entry(Way::ListKeys).or_default().push(key.clone());
                    strings.entry(Way::ReadMember(key.clone())).or_default();
                    pending.push((Some(key), value));
                }
            }
            _ => {}
        }
    }
    strings
}

impl Loader<'_> {
    pub(super) fn names_in_data(&self) -> Names {
        let site = &self.site;
        let has_other_code = !site.extras.is_empty()
            || site.outside.has_libraries
            || site.outside.open
            || site.assets.iter().any(|asset| is_among(&extension(&asset.path), SCRIPT_EXTENSIONS));
        let mut names = Names::default();
        self.listings.iter().for_each(|it| it.add_names((!has_other_code).then_some(&site.analysis), &mut names));
        names
    }
}
