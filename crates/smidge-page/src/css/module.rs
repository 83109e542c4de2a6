//! Gives the classes, ids and animations of a `.module.css` file names of their own.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use smidge_source::{Edit, edited};

use super::token::{Class, Token, TooDeep, descendants, tokenize};

pub struct Scoped {
    pub css: String,
    /// A module with each name as an export, and all of them as the default one.
    pub exports: String,
    /// Each name, and what it has become.
    pub names: BTreeMap<String, String>,
    /// Where it has an `@value`, which is not supported.
    pub value_rule: Option<usize>,
}

/// What `composes` adds to a class.
enum Composed {
    Local(String),
    Global(String),
    From(String, String),
    /// From a sheet that is no module, and so keeps its names.
    Plain(String, String),
}

#[derive(Default)]
struct Scoper {
    suffix: String,
    animations: BTreeSet<String>,
    names: BTreeMap<String, Vec<Composed>>,
    /// What `:export` lists.
    values: BTreeMap<String, String>,
    /// The classes of the sheets that it imports, each with the name that it has there.
    imported: BTreeMap<String, String>,
    edits: Vec<Edit>,
}

/// In the shorthand, these name an animation only if nothing else does.
const ANIMATION_KEYWORDS: &str = "linear ease ease-in ease-out ease-in-out step-start step-end infinite normal reverse \
    alternate alternate-reverse forwards backwards both running paused";

/// `name` is the file's path in the project, which tells its names from those of other files.
pub fn scope(css: &str, name: &str, imported: BTreeMap<String, String>) -> Result<Scoped, TooDeep> {
    let tokens = tokenize(css)?;
    let suffix = format!("_{:05x}", xxhash_rust::xxh3::xxh3_64(name.as_bytes()) >> 44);
    let lists = descendants(&tokens).map(|token| &token.children).chain([&tokens]);
    let declared =
        lists.flat_map(|list| list.windows(2)).filter(|pair| is_keyframes(&pair[0]) && pair[1].class == Class::Ident);
    let mut scoper = Scoper {
        suffix,
        animations: declared.map(|pair| pair[1].value.clone()).collect(),
        imported,
        ..Scoper::default()
    };
    for rule in tokens.split_inclusive(Token::ends_item) {
        match rule {
            [colon, word, body] if colon.is(":") && word.is_named(Class::Ident, "export") => {
                scoper.values.extend(body.children.split(|it| it.is(";")).filter_map(|item| {
                    let [name, _, first, ..] = item else { return None };
                    Some((name.value.clone(), css[first.range.start..item[item.len() - 1].range.end].to_owned()))
                }));
                scoper.edits.push((colon.range.start..body.range.end, String::new()));
            }
            _ => scoper.block(rule, &[]),
        }
    }
    let value_rule = tokens.iter().find(|it| it.is_named(Class::AtKeyword, "value")).map(|it| it.range.start);
    let names = scoper.names.keys().map(|name| (name.clone(), format!("{name}{}", scoper.suffix))).collect();
    Ok(Scoped { exports: scoper.exports(), names, value_rule, css: edited(css, scoper.edits) })
}

fn is_keyframes(token: &Token) -> bool {
    token.is_named(Class::AtKeyword, "keyframes -webkit-keyframes")
}

impl Scoper {
    fn rename(&mut self, token: &Token) {
        self.names.entry(token.value.clone()).or_default();
        self.edits.push((token.range.end..token.range.end, self.suffix.clone()));
    }

    /// Rules and declarations. `classes` are those of the rule that they lie in.
    fn block(&mut self, tokens: &[Token], classes: &[String]) {
        for item in tokens.split_inclusive(Token::ends_item) {
            match item {
                [first, name, _] if is_keyframes(first) && name.class == Class::Ident => self.rename(name),
                [first, prelude @ .., _] if is_keyframes(first) => drop(self.selector(prelude, false)),
                [first, .., body] if body.class == Class::Braces => {
                    let is_selector = first.class != Class::AtKeyword || first.is_named(Class::AtKeyword, "scope");
                    let own = if is_selector { self.selector(&item[..item.len() - 1], true) } else { Vec::new() };
                    self.block(&body.children, &own);
                }
                [property, _, values @ .., last] if property.is_named(Class::Ident, "composes") => {
                    self.compose(if last.is(";") { values } else { &item[2..] }, classes);
                    self.edits.push((property.range.start..last.range.end, String::new()));
                }
                [property, values @ ..] if property.value.to_ascii_lowercase().contains("animation") => {
                    for layer in values.split(|it| it.is(",")) {
                        let names =
                            layer.iter().filter(|it| it.class == Class::Ident && self.animations.contains(&it.value));
                        let name = names.max_by_key(|it| !it.is_named(Class::Ident, ANIMATION_KEYWORDS));
                        name.into_iter().for_each(|it| self.rename(it));
                    }
                }
                _ => {}
            }
        }
    }

    /// Gives the local classes.
    fn selector(&mut self, tokens: &[Token], starts_local: bool) -> Vec<String> {
        let (mut is_local, mut classes) = (starts_local, Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            let before = index.checked_sub(1).map(|it| &tokens[it]);
            let colon = before.filter(|it| it.is(":") && token.is_named(token.class, "global local"));
            match (token.class, colon, &token.children[..]) {
                (Class::Function, Some(colon), inside @ [first, ..]) => {
                    self.edits.push((colon.range.start..first.range.start, String::new()));
                    classes.extend(self.selector(inside, token.is_named(Class::Function, "local")));
                    self.edits.push((inside[inside.len() - 1].range.end..token.range.end, String::new()));
                }
                (Class::Ident, Some(colon), _) => {
                    is_local = token.is_named(Class::Ident, "local");
                    // On its own, it wraps the rules inside it.
                    let replacement = if tokens.len() == 2 { "&" } else { "" };
                    self.edits.push((colon.range.start..token.range.end, replacement.to_owned()));
                }
                (Class::Ident, ..) if is_local && before.is_some_and(|it| it.is(".")) => {
                    self.rename(token);
                    classes.push(token.value.clone());
                }
                (Class::Hash, ..) if is_local => self.rename(token),
                (Class::Function | Class::Parentheses, _, inside) => drop(self.selector(inside, is_local)),
                _ if token.is(",") => is_local = starts_local,
                _ => {}
            }
        }
        classes
    }

    fn compose(&mut self, values: &[Token], classes: &[String]) {
        for list in values.split(|token| token.is(",")) {
            let (names, origin) = match list {
                [names @ .., from, origin] if from.is_named(Class::Ident, "from") => (names, Some(origin)),
                names => (names, None),
            };
            for (name, class) in names.iter().flat_map(|token| classes.iter().map(|class| (token.value.clone(), class)))
            {
                self.names.entry(class.clone()).or_default().push(match origin {
                    Some(file) if file.class == Class::String && !file.value.contains(".module.") => {
                        Composed::Plain(file.value.clone(), name)
                    }
                    Some(file) if file.class == Class::String => Composed::From(file.value.clone(), name),
                    Some(_) => Composed::Global(name),
                    None => Composed::Local(name),
                });
            }
        }
    }

    fn exports(&self) -> String {
        let (mut code, mut members, mut files) = (String::new(), String::new(), Vec::new());
        let all: BTreeSet<&String> = self.names.keys().chain(self.imported.keys()).chain(self.values.keys()).collect();
        for (index, name) in all.into_iter().enumerate() {
            let mut own = Vec::from_iter(self.values.get(name).or(self.imported.get(name)).cloned());
            let is_scoped = self.names.contains_key(name) && !self.values.contains_key(name);
            let (mut foreign, mut pending) = (String::new(), Vec::from_iter(is_scoped.then_some(name)));
            while let Some(next) = pending.pop() {
                let scoped = format!("{next}{}", self.suffix);
                if own.contains(&scoped) {
                    continue;
                }
                own.push(scoped);
                own.extend(self.imported.get(next).filter(|_| next != name).cloned());
                for composed in self.names.get(next).into_iter().flatten() {
                    match composed {
                        Composed::Local(other) => pending.push(other),
                        Composed::Global(other) => own.push(other.clone()),
                        Composed::Plain(file, other) => {
                            own.push(other.clone());
                            code += &format!("import {};", Value::from(file.as_str()));
                        }
                        Composed::From(file, other) => {
                            foreign += &format!(" + \" \" + from{}[{}]", files.len(), Value::from(other.as_str()));
                            files.push(Value::from(file.as_str()));
                        }
                    }
                }
            }
            let key = Value::from(name.as_str());
            code += &format!("const name{index} = {}{foreign};", Value::from(own.join(" ")));
            code.extend((name != "default").then(|| format!("export {{ name{index} as {key} }};")));
            members += &format!("{key}: name{index},");
        }
        let imports: String =
            files.iter().enumerate().map(|(index, file)| format!("import from{index} from {file};")).collect();
        format!("{imports}{code}export default {{{members}}}")
    }
}
