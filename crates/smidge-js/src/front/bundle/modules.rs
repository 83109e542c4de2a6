//! Turns each kind of file into a module.

use std::path::Path;
use std::sync::Arc;

use smidge_source::{Error, Mapped, Source, extension, is_among};

use super::loader::{Loader, QUERIES, STYLE_MARKER, is_script, is_stylesheet, is_text, without_copy};
use super::prepare::prepare;
use crate::Script;
use crate::front::tsconfig::tsconfig_of;
use crate::script::{check_size, is_typescript};
use crate::syntax::{self, quoted};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    JavaScript,
    TypeScript,
    Jsx,
    Tsx,
    Json,
}

fn exporting(text: &str) -> String {
    format!("export default {}", quoted(text))
}

impl Loader {
    pub fn load(&self, id: &str) -> Result<(Arc<Mapped>, Language), Error> {
        let (code, language) = self.read(id).inspect_err(|error| self.fail(id, error))?;
        let code = Arc::new(code);
        self.state().modules.insert(id.to_owned(), code.clone());
        Ok((code, language))
    }

    fn read(&self, id: &str) -> Result<(Mapped, Language), Error> {
        let (path, query) = id.rsplit_once('?').filter(|(_, query)| QUERIES.contains(query)).unwrap_or((id, ""));
        let path = Path::new(without_copy(path));
        let kind = extension(path);
        if query == "raw" || ["", "inline"].contains(&query) && is_text(path) {
            let source = self.script(path)?.source;
            let code = exporting(&source.text().replace("\r\n", "\n"));
            return Ok((Mapped::standing_for(source, code), Language::JavaScript));
        }
        let generated = || self.options.generator.as_ref().and_then(|it| it.module(&self.shown(path))).transpose();
        let code = match kind.as_str() {
            _ if matches!(query, "inline" | "sheet")
                && let Some(generator) = &self.options.generator =>
            {
                let (text, path) = (generator.inlined(&self.shown(path))?, self.shown(path));
                let code = match query {
                    "sheet" => {
                        format!("let it = new CSSStyleSheet; it.replaceSync({}); export default it", quoted(&text))
                    }
                    _ => exporting(&text),
                };
                return Ok((Mapped::standing_for(Source::new(path, text), code), Language::JavaScript));
            }
            _ if query == "module" => return self.read_script(id, path),
            _ if query.ends_with("worker") => {
                let (class, url) =
                    (if query == "worker" { "Worker" } else { "SharedWorker" }, quoted(&self.asset_url(path)));
                format!(
                    "export default function (options) {{ return new {class}({url}, {{ type: \"module\", ...options }}) }}"
                )
            }
            _ if !query.is_empty() => self.exporting_url(path),
            _ if is_stylesheet(path) => {
                let exports = generated()?.unwrap_or_else(|| "export {}".to_owned());
                let mut state = self.state();
                state.styles.push(path.to_owned());
                format!("{STYLE_MARKER}{}();{exports}", state.styles.len() - 1)
            }
            _ if let Some(code) = generated()? => {
                return Ok((Mapped::standing_for(self.script(path)?.source, code), Language::JavaScript));
            }
            _ if is_script(path) || kind.is_empty() => return self.read_script(id, path),
            "json" => return self.read_json(path),
            kind if is_among(kind, "less styl vue svelte coffee") => {
                let path = self.shown(path);
                let message =
                    format!("cannot import {}: compile .{kind} files with a `before` command", path.display());
                return Err(Error::new(message));
            }
            _ => self.exporting_url(path),
        };
        Ok((Mapped::generated(code), Language::JavaScript))
    }

    fn exporting_url(&self, path: &Path) -> String {
        self.state().assets_as_strings.insert(path.to_owned());
        exporting(&self.asset_url(path))
    }

    /// The given entry or the file at `path`, counted against the limit before it is read.
    fn script(&self, path: &Path) -> Result<Script, Error> {
        let given = path.to_str().and_then(|id| self.given.get(id));
        let shown = given.map_or_else(|| self.shown(path), |script| script.source.path().to_owned());
        let bytes = given.map_or_else(|| self.vfs.size(&shown), |script| Ok(script.range.len() as u64))?;
        let mut state = self.state();
        state.bytes += bytes;
        check_size(state.bytes, "all the source together")?;
        state.files.insert(shown.clone());
        drop(state);
        given.cloned().map_or_else(|| self.vfs.text(&shown).map(Script::whole), Ok)
    }

    fn read_script(&self, id: &str, path: &Path) -> Result<(Mapped, Language), Error> {
        let script = self.options.markers.apply(&self.script(path)?)?;
        let depth = syntax::measure(&script)?;
        if depth.exceeds(self.room) {
            // A script that is refused anyway should not cost a second run.
            syntax::check_syntax(&script, crate::Goal::Module)?;
            let wanted = &mut self.state().wanted_room;
            *wanted = Some(wanted.filter(|wanted| wanted.exceeds(depth)).unwrap_or(depth));
            return Err(Error::internal("a module needs a larger stack"));
        }
        if is_typescript(path) {
            self.state().files.extend(tsconfig_of(path, &self.vfs).map(|path| self.shown(&path)));
        }
        let is_forced = id.ends_with("?module")
            || self.lessons.modules.contains(id)
            || self.entries.iter().any(|entry| entry == id);
        let mut code = prepare(&script, path, is_forced, self)?;
        if is_forced {
            // Without this, a test for `module.exports` would get it wrapped as CommonJS.
            code.push("\nexport {}", None);
        }
        let language = match extension(path).as_str() {
            "jsx" => Language::Jsx,
            "tsx" => Language::Tsx,
            _ if is_typescript(path) => Language::TypeScript,
            _ => Language::JavaScript,
        };
        Ok((code, language))
    }

    fn read_json(&self, path: &Path) -> Result<(Mapped, Language), Error> {
        let script = self.script(path)?;
        syntax::measure(&script)?;
        script.source.json::<serde_json::Value>()?;
        Ok((script.mapped(), Language::Json))
    }
}
