//! The site as its author wrote it, apart from defines, aliases and bundling: what a build must behave like.

use std::collections::BTreeMap;
use std::path::Path;

use smidge_js::Program;
use smidge_page::quote;
use smidge_source::{Location, Result, edited, extension, is_among};

use super::Site;
use crate::project::PAGE_NAME;
use crate::site::shim::Policy;

pub struct Unoptimised {
    /// Each file by its path from the server's root, where the page must be served: its URLs are untouched.
    pub files: BTreeMap<String, Vec<u8>>,
    programs: BTreeMap<String, Program>,
}

impl Site {
    /// `policy` is for a JS1k shim.
    pub fn unoptimised(&self, policy: Policy) -> Result<Unoptimised> {
        let mut site = Unoptimised { files: BTreeMap::new(), programs: BTreeMap::new() };
        for asset in &self.assets {
            site.files.insert(asset.name.clone(), asset.data.clone());
        }
        for (name, path) in &self.originals.libraries {
            site.files.insert(name.clone(), self.project.vfs.bytes(path)?.to_vec());
        }
        for (name, sheet) in &self.originals.sheets {
            site.add_text(name, sheet.text());
        }
        let folder = self.page.path().parent().unwrap_or(Path::new(""));
        for (name, program) in &self.originals.programs {
            site.add_program(name, program.replace_literals(&self.program_urls)?, folder);
        }
        for extra in &self.extras {
            site.add_program(&extra.name, extra.program.clone(), folder);
        }
        let mut edits = self.originals.edits.clone();
        edits.sort_by_key(|(range, _)| range.end);
        let page = edited(self.page.text(), edits);
        let in_shim = self.shim.map(|shim| shim.page(policy, page.trim_start_matches("<body>")));
        site.add_text(PAGE_NAME, &in_shim.unwrap_or(page));
        Ok(site)
    }
}

impl Unoptimised {
    /// Routes the scripts' comparisons through `function`, numbered from `first`.
    pub fn add_gauges(&mut self, function: &str, first: usize) -> Result<()> {
        let mut count = first;
        for (name, program) in std::mem::take(&mut self.programs) {
            self.add_text(&name, program.with_gauges(function, &mut count)?.text());
        }
        Ok(())
    }

    /// The original of a position in a served script, as browsers give it: from 1, with columns in UTF-16 units.
    pub fn locate(&self, path: &str, line: usize, column: usize) -> Option<Location> {
        self.programs.get(path)?.mapped().locate(line, column)
    }

    fn add_text(&mut self, name: &str, text: &str) {
        self.files.insert(name.to_owned(), quote::marked(text).into_bytes());
    }

    fn add_program(&mut self, name: &str, program: Program, folder: &Path) {
        let map = quote::url_path(name.rsplit('/').next().unwrap_or(name));
        self.add_text(name, &format!("{}\n//# sourceMappingURL={map}.map\n", program.text()));
        self.files.insert(format!("{name}.map"), program.source_map(folder).into_bytes());
        self.programs.insert(name.to_owned(), program);
    }
}

/// Sources are UTF-8, whether or not they say so.
pub fn content_type(path: &str) -> String {
    // Sass is served compiled, under its own name.
    let is_sass = is_among(&extension(path), "scss sass");
    let kind = mime_guess::from_path(if is_sass { "sheet.css" } else { path }).first_or_octet_stream();
    if kind.type_() == "text" { format!("{kind}; charset=utf-8") } else { kind.to_string() }
}
