//! The site as its author wrote it, apart from defines, aliases and bundling: what a build must behave like.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use smidge_js::{Location, Program};

use super::Site;
use crate::artefact::PAGE_NAME;
use crate::error::{Error, Result};
use crate::quote::{self, BYTE_ORDER_MARK};
use crate::shim::{Policy, Shim};
use crate::traced::Traced;

pub struct Unoptimised {
    /// Each file by its path from the server's root, where the page must be served: its URLs are untouched.
    pub files: BTreeMap<String, Vec<u8>>,
    programs: BTreeMap<String, Traced>,
}

impl Site {
    /// `policy` is for a JS1k shim.
    pub fn unoptimised(&self, policy: Policy) -> Result<Unoptimised> {
        let mut site = Unoptimised { files: BTreeMap::new(), programs: BTreeMap::new() };
        for asset in &self.assets {
            site.files.insert(asset.name.clone(), asset.data.clone());
        }
        for (name, path) in &self.originals.libraries {
            site.files.insert(name.clone(), std::fs::read(path).map_err(|error| Error::file("read", path, error))?);
        }
        for (name, sheet) in &self.originals.sheets {
            site.add_text(name, sheet.text());
        }
        let folder = self.page.path().parent().unwrap_or(Path::new(""));
        for (name, program) in &self.originals.programs {
            let program = if self.program_urls.is_empty() {
                program.clone()
            } else {
                program.replace_literals(&self.program_urls)?
            };
            site.add_program(name, program, folder);
        }
        for extra in &self.extras {
            site.add_program(&extra.name, extra.program.clone(), folder);
        }
        let page = self.edited_page();
        let in_shim = Shim::of(self).map(|shim| shim.page(policy, page.trim_start_matches("<body>")));
        site.add_text(PAGE_NAME, &in_shim.unwrap_or(page));
        Ok(site)
    }

    fn edited_page(&self) -> String {
        let mut edits: Vec<_> = self.originals.edits.iter().collect();
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut page, mut done) = (String::new(), 0);
        for (range, replacement) in edits {
            page.extend([&self.page.text()[done..range.start], replacement]);
            done = range.end;
        }
        page + &self.page.text()[done..]
    }
}

impl Unoptimised {
    /// The original of a position in a served script, as browsers give it: from 1, with columns in UTF-16 units.
    pub fn locate(&self, path: &str, line: usize, column: usize) -> Option<Location> {
        self.programs.get(path)?.locate(line, column)
    }

    fn add_text(&mut self, name: &str, text: &str) {
        let mark = if text.is_ascii() { "" } else { BYTE_ORDER_MARK };
        self.files.insert(name.to_owned(), [mark, text].concat().into_bytes());
    }

    fn add_program(&mut self, name: &str, program: Program, folder: &Path) {
        let map = quote::url_path(name.rsplit('/').next().unwrap_or(name));
        self.add_text(name, &format!("{}\n//# sourceMappingURL={map}.map\n", program.text()));
        self.files.insert(format!("{name}.map"), program.source_map(folder).into_bytes());
        self.programs.insert(name.to_owned(), Traced::from(&Arc::new(program)));
    }
}
