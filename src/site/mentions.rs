//! Finds the assets that code names in its strings.

use std::collections::{BTreeMap, BTreeSet};

use smidge_js::{ImportedAsset, Role, Sink, Usage};

use super::assets::lasting_suffix;
use super::files::{self, Base, Found, is_local, split_url};
use super::{Freedom, Loader};
use crate::error::Result;
use crate::page::is_among;
use crate::project::extension;
use crate::quote;
use crate::survey::SCRIPT_EXTENSIONS;

/// No file system takes a longer name, so longer strings are not looked up.
pub const MAX_NAME_BYTES: usize = 255;

/// Whether a string could be the path of a file that a page loads. Hidden files never are.
fn looks_like_file(url: &str) -> bool {
    let (path, _) = split_url(url);
    let is_hidden = path.split('/').any(|part| part.starts_with('.') && part != "." && part != "..");
    url.len() <= MAX_NAME_BYTES && !is_hidden && is_extension(&extension(&path))
}

pub fn is_extension(text: &str) -> bool {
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
        let base = self.base.clone();
        for (&value, roles) in &roles {
            let used = self.site.analysis.usage(value);
            let is_loaded = used.loaded;
            if let Some(asset) = imported.iter().find(|asset| asset.url == value) {
                let found =
                    Found { path: self.project.aliased(&asset.path), name: base.name_of(value), aliased: false };
                self.add_literal(value, roles, &found, None)?;
            } else if !looks_like_file(value) && !is_loaded {
                self.add_mentioned(value, &base)?;
            } else if let Some(found) = self.files.find(value, &base) {
                self.add_literal(value, roles, &found, Some(&used))?;
            } else {
                if is_loaded && is_local(value) && !self.is_provided(&base.name_of(value)) {
                    self.site.warnings.push(format!("cannot find {value}, which the code loads"));
                }
                self.add_mentioned(value, &base)?;
            }
        }
        self.add_computed(&literals)?;
        self.add_listed_files()?;

        let Self { site, .. } = self;
        for asset in &mut site.assets {
            if site.extras.iter().any(|extra| extra.program.text().contains(&asset.name)) {
                (asset.freedom, asset.required) = (Freedom::Fixed, true);
            }
        }
        Ok(())
    }

    /// `plain` is what the code does with a plain string, and `None` for an import.
    fn add_literal(&mut self, value: &str, roles: &[Role], found: &Found, plain: Option<&Usage>) -> Result<()> {
        let suffix = lasting_suffix(value);
        let is_rewritable = roles.iter().all(|&role| role == Role::Whole || (plain.is_none() && role == Role::Piece));
        let is_script = is_among(&extension(&found.path), SCRIPT_EXTENSIONS) && !self.files.is_excluded(&found.path);
        if is_script && (plain.is_none() || self.loads_workers()) {
            let name = self.add_worker(found)?;
            if is_rewritable {
                self.site.program_urls.insert(value.to_owned(), quote::url_path(&name) + &suffix);
            }
        } else if !is_rewritable {
            self.add_unchanged(value, &self.base.clone(), found)?;
        } else if !self.is_left_out(found) {
            let freedom = if suffix.is_empty() { Freedom::Inline } else { Freedom::Rename };
            let index = self.add_asset(found, freedom)?;
            if let Some(cause) = plain.and_then(|uses| uses.read_at.as_ref())
                && std::mem::replace(&mut self.site.assets[index].freedom, Freedom::Fixed) != Freedom::Fixed
                && !self.is_included(found)?
            {
                let advice = "import the file to save bytes, or list it under `include`";
                self.warn_at(cause, &format!("{value} keeps its name, which may matter here; {advice}"));
            }
            let asset = &mut self.site.assets[index];
            asset.literals.insert(value.to_owned(), suffix);
            asset.uses += roles.len();
        }
        Ok(())
    }

    fn is_included(&self, found: &Found) -> Result<bool> {
        Ok(self.project.is_bundled(&found.path)
            || files::listed(self.project, &self.project.config.include)?.contains(&found.path))
    }

    fn loads_workers(&self) -> bool {
        self.site.analysis.texts(Sink::Script).rows.iter().any(|row| row.is_certain)
    }

    /// Ships the files that a longer text names in quotes, after `=` or in `url()`. They keep their names.
    pub(super) fn add_mentioned(&mut self, text: &str, base: &Base) -> Result<()> {
        let quoted = text.split(['"', '\'', '`']).skip(1);
        let bare = text.split(['(', '=']).skip(1).filter_map(|rest| rest.split([')', '>', ' ']).next());
        let names: BTreeSet<&str> = quoted.chain(bare).filter(|name| name.len() <= MAX_NAME_BYTES).collect();
        for name in names.into_iter().filter(|name| looks_like_file(name)) {
            if let Some(found) = self.files.find(name, base) {
                self.add_unchanged(name, base, &found)?;
            }
        }
        Ok(())
    }
}
