//! Finds the files that the specifier of a computed `import()` can name.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use smidge_source::{extension, file_name, is_among, normalise, relative};

use super::lessons::{Candidates, Import};
use super::loader::{Loader, is_script};
use super::probe::Probe;
use crate::Part;

/// What `encodeURIComponent` escapes, but for the slashes between the parts of a path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'/');
/// A lone script may lie in a home folder.
const DEEPEST: usize = 6;
const MOST_FILES: usize = 10_000;

impl Import {
    pub fn candidates(&self, row: &[Part], probe: &Probe, loader: &Loader) -> Candidates {
        let mut found = Candidates::default();
        let Some(start) = row.first().and_then(|it| it.known()?.strip_prefix(&self.prefix)) else { return found };
        let row = [&[Part::Known(start.to_owned())], &row[1..]].concat();
        let mut spelt: Vec<String> = Vec::new();
        match &row[..] {
            [Part::Known(name)] => spelt.push(name.clone()),
            [Part::Known(start), Part::Unknown, end @ ..] if end.iter().all(|it| it.known().is_some()) => {
                let words = probe.words.iter().filter(|it| it.contains("./") || self.has_options);
                spelt.extend(words.map(|word| format!("{start}{word}{}", Part::join(end, "", ""))));
            }
            _ => {}
        }
        for asked in spelt {
            let name = percent_decode_str(&asked).decode_utf8_lossy().into_owned();
            if self.is_module(&name, self.has_options || row.len() == 1, loader) {
                found.modules.insert((format!("{}{asked}", self.prefix), self.specifier(&name)));
            } else if row.len() == 1 {
                found.missing.insert(format!("{}{asked}", self.prefix));
            }
        }
        if row.len() > 1 {
            self.add_fitting(&row, probe, loader, &mut found);
        }
        found
    }

    fn add_fitting(&self, row: &[Part], probe: &Probe, loader: &Loader, found: &mut Candidates) {
        let start = row[0].known().unwrap_or_default();
        let below = &start[..start.rfind('/').map_or(0, |slash| slash + 1)];
        let top = normalise(&self.folder.join(below));
        // Data that lies among the code may be private, so it takes a folder or a name of its own.
        let takes_data = format!("{}{start}", self.prefix).contains(char::is_alphanumeric);
        for file in loader.vfs.files(&top, DEEPEST, MOST_FILES, &|entry| !is_hidden(entry)) {
            let written = format!("{below}{}", relative(&top, &file));
            let compiled = written.strip_suffix(".ts").or(written.strip_suffix(".tsx")).map(|it| format!("{it}.js"));
            for name in compiled.into_iter().chain([written]) {
                let is_asked =
                    |holds: &dyn Fn(&str) -> bool| fits(row, &name, holds) || fits(row, &escaped(&name), holds);
                if !is_asked(&|_| true) || !self.is_module(&name, takes_data, loader) {
                    continue;
                } else if is_asked(&|gap| may_hold(gap, probe)) {
                    let keys = [name.clone(), escaped(&name)].map(|key| format!("{}{key}", self.prefix));
                    found.modules.extend(keys.map(|key| (key, self.specifier(&name))));
                } else if probe.meets_unknown {
                    found.passed_over.insert(name);
                }
            }
        }
    }

    fn is_module(&self, name: &str, takes_data: bool, loader: &Loader) -> bool {
        let file = normalise(&self.folder.join(name));
        // TypeScript is asked for by the name that it would compile to.
        let sources = ["ts", "tsx"].map(|it| file.with_extension(it)).into_iter().filter(|_| extension(name) == "js");
        let Some(file) = std::iter::once(file.clone()).chain(sources).find(|it| loader.vfs.is_file(it)) else {
            return false;
        };
        let is_data = extension(name) == "json" || extension(name) == "css" && self.has_options;
        (is_script(&file) && !name.ends_with(".d.ts") && !name.ends_with(".d.js") || takes_data && is_data)
            && Some(&file) != self.own.as_ref()
            && !loader.options.excluded.contains(&loader.shown(&file))
            && (file.starts_with(&self.folder) || file.starts_with(&loader.root))
            && !Path::new(name)
                .components()
                .any(|it| matches!(it, std::path::Component::Normal(it) if is_hidden(it.as_ref())))
    }

    fn specifier(&self, name: &str) -> String {
        format!("{}{name}{}", self.prefix, if extension(name) == "css" { "?sheet" } else { "" })
    }
}

pub(super) fn escaped(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED).to_string()
}

fn is_hidden(entry: &Path) -> bool {
    file_name(entry).starts_with('.') || file_name(entry) == "node_modules"
}

/// A gap may hold any one name, and a path if the strings that may reach it spell that, or its folders and a `/`.
fn may_hold(gap: &str, probe: &Probe) -> bool {
    let Some((folders, _)) = gap.rsplit_once('/') else { return true };
    let has = |test: &dyn Fn(&str) -> bool| probe.words.iter().any(|word| test(&word.to_lowercase()));
    let (gap, folders) = (gap.to_lowercase(), folders.to_lowercase());
    let has_slash = has(&|word| word.starts_with('/'));
    let is_spelt = |folder: &str| {
        let names = [folder, folder.trim_end_matches(char::is_numeric)];
        let is_piece =
            |word: &str| word.split(|it: char| !it.is_alphanumeric()).chain([word]).any(|it| names.contains(&it));
        has(&|word| word.trim_start_matches('/').strip_suffix('/') == Some(folder) || has_slash && is_piece(word))
    };
    has(&|word| word.contains(&gap)) || is_spelt(&folders) || folders.split('/').all(is_spelt)
}

fn fits(row: &[Part], name: &str, holds: &dyn Fn(&str) -> bool) -> bool {
    let mut reached = BTreeSet::from([0]);
    for part in row {
        let is_part = |text: &str| match part {
            Part::Known(known) => text == known,
            Part::Number => text.parse::<f64>().is_ok() || is_among(text, "true false null undefined"),
            Part::Unknown => holds(text),
        };
        let ends = |&start: &usize| (start..=name.len()).filter(move |&end| name.get(start..end).is_some_and(is_part));
        reached = reached.iter().flat_map(ends).collect();
    }
    reached.contains(&name.len())
}
