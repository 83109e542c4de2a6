//! The constants of a build: those of `.env` files, of `define_from` and of `[define]`, in rising order of rank.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use smidge_js::Defines;
use smidge_source::{Result, Source};

use super::Project;
use super::config::string_as_code;

/// As Vite reads them for a production build.
pub const ENV_FILES: [&str; 4] = [".env", ".env.local", ".env.production", ".env.production.local"];
/// No other name of those files is public.
const PUBLIC_PREFIX: &str = "VITE_";
/// Each value could double the one before.
const MAX_VALUE_BYTES: usize = 1 << 20;
/// Each fills in the references that lead one step further down the files.
const ROUNDS: usize = 4;

impl Project {
    /// Also gives the files that were read. Ask after `before`, which may write them.
    pub fn defines(&self) -> Result<(Defines, Vec<PathBuf>)> {
        let mut files: Vec<_> =
            ENV_FILES.iter().map(|name| self.root.join(name)).filter(|path| self.vfs.is_file(path)).collect();
        let sources = files.iter().map(|path| self.vfs.text(path)).collect::<Result<Vec<_>>>()?;
        let variables = expand_all(&sources.iter().flat_map(|source| read_env(source)).collect::<Vec<_>>())?;
        let public = variables.into_iter().filter(|(name, _)| name.starts_with(PUBLIC_PREFIX));
        let mut defines: Defines =
            public.map(|(name, text)| (format!("import.meta.env.{name}"), Value::from(text).to_string())).collect();
        for named in &self.config.define_from {
            let source = self.vfs.text(&self.aliased(&self.existing(named)?))?;
            let Value::Object(members) = source.json()? else {
                return Err(source.error(0, "`define_from` takes one JSON object, of names and values"));
            };
            members.iter().for_each(|(name, value)| add_json(name, value, &mut defines));
            files.push(source.path().to_owned());
        }
        defines.extend(self.config.define.clone());
        Ok((defines, files))
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// An object is defined as a whole, and each member on its own. A key that no code could name is passed over.
fn add_json(path: &str, value: &Value, defines: &mut Defines) {
    let is_name = |name: &str| {
        !name.starts_with(char::is_numeric) && !name.is_empty() && name.chars().all(|it| is_name_part(it) || it == '$')
    };
    if path.split('.').all(is_name) {
        defines.insert(path.to_owned(), value.as_str().map_or_else(|| value.to_string(), string_as_code));
        for (name, member) in value.as_object().into_iter().flatten() {
            add_json(&format!("{path}.{name}"), member, defines);
        }
    }
}

struct Line<'s> {
    name: &'s str,
    value: String,
    source: &'s Source,
    start: usize,
}

/// The last line for a name counts, also where an earlier one refers to it.
fn expand_all(lines: &[Line<'_>]) -> Result<BTreeMap<String, String>> {
    let last: BTreeMap<&str, &Line> = lines.iter().map(|line| (line.name, line)).collect();
    let mut variables = BTreeMap::new();
    for line in (0..ROUNDS).flat_map(|_| lines).map(|line| last[line.name]) {
        variables.remove(line.name);
        let too_long = || line.source.error(line.start, "this value is past the limit of 1 MiB");
        variables.insert(line.name.to_owned(), expanded(&line.value, &variables).ok_or_else(too_long)?);
    }
    Ok(variables)
}

/// Follows the `dotenv` package, which passes over a line that it cannot read.
fn read_env(source: &Source) -> Vec<Line<'_>> {
    let (mut rest, mut lines) = (source.text(), Vec::new());
    while !rest.is_empty() {
        let (start, line) =
            (source.text().len() - rest.len(), rest.split_inclusive(['\n', '\r']).next().unwrap_or(rest));
        rest = &rest[line.len()..];
        let Some((name, written)) = line.split_once('=') else { continue };
        let (name, written) =
            (name.trim().trim_start_matches("export ").trim(), written.trim_start_matches([' ', '\t']));
        if name.is_empty() || !name.chars().all(is_name_part) {
            continue;
        }
        // A value in quotes may take several lines.
        let onward = &source.text()[start + line.len() - written.len()..];
        let quote = written.chars().next().filter(|it| "\"'`".contains(*it));
        let value = match quote.and_then(|quote| onward[1..].split_once(quote)) {
            Some((value, after)) => {
                rest = after.split_once('\n').map_or("", |(_, next)| next);
                let value = value.replace("\r\n", "\n");
                if quote == Some('"') { value.replace("\\n", "\n").replace("\\r", "\r") } else { value }
            }
            None => written.split('#').next().unwrap_or_default().trim().to_owned(),
        };
        lines.push(Line { name, value, source, start });
    }
    lines
}

/// Fills in `$NAME`, `${NAME}` and `${NAME:-default}`. The machine's own variables play no part.
fn expanded(value: &str, variables: &BTreeMap<String, String>) -> Option<String> {
    let mut pieces = value.split('$');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let bare = piece.split_at(piece.find(|it| !is_name_part(it)).unwrap_or(piece.len()));
        let (reference, after) = piece.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or(bare);
        let (name, default) = reference.split_once(":-").unwrap_or((reference, ""));
        if let Some(before) = result.strip_suffix('\\') {
            result = format!("{before}${piece}");
        } else if name.is_empty() || name.starts_with(char::is_numeric) {
            result.extend(["$", piece]);
        } else {
            result.extend([variables.get(name).filter(|it| !it.is_empty()).map_or(default, String::as_str), after]);
        }
        if result.len() > MAX_VALUE_BYTES {
            return None;
        }
    }
    Some(result)
}
