//! Finds the assets that code names in its strings.

use std::collections::{BTreeMap, BTreeSet};

use smidge_js::{ImportedAsset, Literal, Role};

use super::assets::lasting_suffix;
use super::entry::SCRIPT_EXTENSIONS;
use super::files::{self, Base, Found, split_url};
use super::{Freedom, Loader};
use crate::error::Result;
use crate::page::is_among;
use crate::project::extension;
use crate::quote;

/// No file system takes a longer name, so longer strings are not looked up.
const MAX_NAME_BYTES: usize = 255;
/// How many literals may lie between the start of a computed path and its extension.
const MAX_PIECES_BETWEEN: usize = 3;

/// Whether a string could be the path of a file that a page loads. Hidden files never are.
fn looks_like_file(url: &str) -> bool {
    let (path, _) = split_url(url);
    let is_hidden = path.split('/').any(|part| part.starts_with('.') && part != "." && part != "..");
    url.len() <= MAX_NAME_BYTES && !is_hidden && is_extension(&extension(&path))
}

fn is_extension(text: &str) -> bool {
    (1..=11).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

impl Loader<'_> {
    pub(super) fn find_assets(&mut self, imported: &[ImportedAsset]) -> Result<()> {
        let mut literals = Vec::new();
        for script in &self.site.scripts {
            literals.extend(script.program.literals()?);
        }
        let mut roles: BTreeMap<&str, Vec<Role>> = BTreeMap::new();
        for literal in &literals {
            roles.entry(&literal.value).or_default().push(literal.role);
        }
        // The code may put these around a name, which a short name survives and a `data:` URL does not.
        let is_affix = |it: &Literal| {
            it.value == "./" || (it.role == Role::Piece && (it.value == "/" || it.value.starts_with('?')))
        };
        let most = if literals.iter().any(is_affix) { Freedom::Rename } else { Freedom::Inline };

        let base = self.base.clone();
        for (&value, roles) in &roles {
            if let Some(asset) = imported.iter().find(|asset| asset.url == value) {
                let found =
                    Found { path: self.project.aliased(&asset.path), name: base.name_of(value), aliased: false };
                self.add_literal(value, roles, &found, None)?;
            } else if let Some(found) = looks_like_file(value).then(|| self.files.find(value, &base)).flatten() {
                self.add_literal(value, roles, &found, Some(most))?;
            } else {
                self.add_mentioned(value, &base)?;
            }
        }
        self.add_computed(&literals, &roles.into_keys().collect())?;
        self.add_listed_files()?;

        let Self { site, .. } = self;
        for asset in &mut site.assets {
            if site.extras.iter().any(|extra| extra.program.text().contains(&asset.name)) {
                (asset.freedom, asset.required) = (Freedom::Fixed, true);
            }
        }
        Ok(())
    }

    /// `plain` is the freedom that a plain string leaves, and `None` for an import.
    fn add_literal(&mut self, value: &str, roles: &[Role], found: &Found, plain: Option<Freedom>) -> Result<()> {
        let suffix = lasting_suffix(value);
        let is_rewritable = roles.iter().all(|&role| role == Role::Whole || (plain.is_none() && role == Role::Piece));
        let is_script = is_among(&extension(&found.path), SCRIPT_EXTENSIONS) && !self.files.is_excluded(&found.path);
        if is_script && (plain.is_none() || self.loads_workers()) {
            let name = self.add_worker(found)?;
            if is_rewritable {
                self.site.program_urls.insert(value.to_owned(), quote::url_path(&name) + &suffix);
            }
        } else if !is_rewritable {
            self.add_fixed(found)?;
        } else if !self.is_left_out(found) {
            let freedom = if suffix.is_empty() { Freedom::Inline } else { Freedom::Rename };
            let index = self.add_asset(found, plain.map_or(freedom, |most| most.min(freedom)))?;
            let asset = &mut self.site.assets[index];
            asset.literals.insert(value.to_owned(), suffix);
            asset.named_by_string |= plain.is_some();
            asset.uses += roles.len();
        }
        Ok(())
    }

    fn loads_workers(&self) -> bool {
        let loads = |text: &str| ["Worker", "addModule"].iter().any(|word| text.contains(word));
        self.site.scripts.iter().any(|script| loads(script.program.text()))
    }

    /// Ships the files that a longer text names in quotes, after `=` or in `url()`. They keep their names.
    pub(super) fn add_mentioned(&mut self, text: &str, base: &Base) -> Result<()> {
        let quoted = text.split(['"', '\'', '`']).skip(1);
        let bare = text.split(['(', '=']).skip(1).filter_map(|rest| rest.split([')', '>', ' ']).next());
        let names: BTreeSet<&str> = quoted.chain(bare).filter(|name| name.len() <= MAX_NAME_BYTES).collect();
        for name in names.into_iter().filter(|name| looks_like_file(name)) {
            if let Some(found) = self.files.find(name, base) {
                self.add_fixed(&found)?;
            }
        }
        Ok(())
    }

    /// Ships what a path made at run time may lead to.
    fn add_computed(&mut self, literals: &[Literal], values: &BTreeSet<&str>) -> Result<()> {
        let short = || values.iter().filter(|value| value.len() <= MAX_NAME_BYTES);
        let is_folder = |url: &str| self.files.places(url, &self.base).any(|place| place.path.is_dir());
        let is_named = |value: &str| value.ends_with('/') && value.contains(char::is_alphanumeric);
        let folders: Vec<&str> = short().copied().filter(|value| is_named(value) && is_folder(value)).collect();
        let mut urls = BTreeSet::new();

        // `'art/' + name`, where 'hero.png' is written elsewhere.
        for name in short().filter(|value| looks_like_file(value)) {
            urls.extend(folders.iter().map(|folder| format!("{folder}{name}")));
        }
        for (index, end) in literals.iter().enumerate().filter(|(_, literal)| literal.role == Role::Piece) {
            let (ending, _) = split_url(&end.value);
            if !ending.rsplit_once('.').is_some_and(|(_, it)| is_extension(it)) || ending.contains(' ') {
                continue;
            }
            // `name + '.png'`, where 'hero' is written elsewhere.
            for folder in folders.iter().copied().chain([""]) {
                let is_written =
                    |url: &String| url[folder.len()..].strip_suffix(&ending).is_some_and(|it| values.contains(it));
                urls.extend(self.urls_between(folder, &ending).filter(is_written));
            }
            // `'levels/' + number + '.json'`
            let before = literals[index.saturating_sub(MAX_PIECES_BETWEEN + 1)..index].iter();
            for start in before.filter(|it| it.role == Role::Piece && it.value.contains(char::is_alphanumeric)) {
                urls.extend(self.urls_between(&start.value, &ending));
            }
        }
        for url in urls {
            if let Some(found) = self.files.find(&url, &self.base) {
                self.add_fixed(&found)?;
            }
        }
        Ok(())
    }

    /// The URLs of the files in one folder that start and end like this.
    fn urls_between(&self, start: &str, ending: &str) -> impl Iterator<Item = String> {
        let (folder, stem) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
        let places = self.files.places(if folder.is_empty() { "." } else { folder }, &self.base);
        let paths = places.flat_map(|place| files::list(&place.path));
        let names = paths.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        names
            .filter(move |name| name.starts_with(stem) && name.ends_with(ending))
            .map(move |name| format!("{folder}{name}"))
    }
}
