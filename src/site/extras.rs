//! Programs in files of their own: `[outputs]` and workers.

use std::path::Path;

use smidge_js::{Platform, Program, Script};
use smidge_source::{Error, Result, extension};

use super::files::{Base, Found, is_local};
use super::{Extra, Loader};

impl Loader<'_> {
    pub(super) fn compile_outputs(&mut self) -> Result<()> {
        for (name, source) in &self.project.config.outputs {
            let path = self.project.aliased(&self.project.existing(source)?);
            let (program, open) = self.compile_alone(&path, name, true)?;
            self.site.extras.push(Extra { name: name.clone(), program, open });
        }
        Ok(())
    }

    /// The URL from the page's folder, for one that names an output from the server's root.
    pub(super) fn output_url(&self, url: &str) -> Option<String> {
        let names_output = is_local(url) && self.project.config.outputs.contains_key(&self.base.name_of(url));
        url.strip_prefix('/').filter(|_| names_output).map(str::to_owned)
    }

    /// Builds a script that the page's code loads by URL, and gives its name in the site.
    pub(super) fn add_worker(&mut self, found: &Found) -> Result<String> {
        // Servers give other extensions a type that browsers refuse to run.
        let name = if extension(&found.name) == "js" { found.name.clone() } else { format!("{}.js", found.name) };
        if self.site.extras.iter().all(|extra| extra.name != name) {
            let (program, open) = self.compile_alone(&found.path, &name, false)?;
            self.site.extras.push(Extra { name: name.clone(), program: program.clone(), open });
            if open {
                self.add_late_script(program.text());
            }
            self.add_loaded_by(&[program], Vec::new(), &Base::of(&found.path, &name))?;
        }
        Ok(name)
    }

    /// Gives the program, and whether it is a classic script, whose names other scripts may share.
    fn compile_alone(&mut self, path: &Path, name: &str, may_be_server: bool) -> Result<(Program, bool)> {
        let script = Script::whole(self.files.text(path)?);
        let bundle = if smidge_js::is_module(&script)? {
            match self.bundle(std::slice::from_ref(&script), Platform::Browser, Some(name)) {
                Err(error) if may_be_server => {
                    Some(self.bundle(&[script], Platform::Node, None)?).filter(|it| it.needs_node).ok_or(error)?
                }
                for_browser => for_browser?,
            }
        } else {
            let program =
                smidge_js::classic(&self.project.config.markers().apply(&script)?, &self.defines, &self.project.vfs)?;
            if !may_be_server || !program.global_names()?.free.contains("require") {
                return Ok((program, true));
            }
            self.bundle(&[script], Platform::Node, None)?
        };
        if let Some(library) = bundle.libraries.first() {
            return Err(Error::file(
                "build",
                path,
                format!("only the page's scripts can import {} by name; use `import()` here", library.url),
            ));
        }
        self.take_notes(&bundle);
        bundle.files.iter().try_for_each(|file| self.files.count(file))?;
        for asset in &bundle.assets {
            let found = Found { path: asset.path.clone(), name: self.base.name_of(&asset.url), aliased: false };
            // One of its modules may name it, and its source must not take its place.
            if found.name != name {
                self.add_fixed(&found)?;
            }
        }
        Ok((bundle.program, false))
    }
}
