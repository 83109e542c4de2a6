//! Takes stylesheets, and the ones that they import, into the page.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use smidge_page::css::{self, Fidelity, TooDeep};
use smidge_page::{Node, NodeKind, Part, quote};
use smidge_source::{Place, Result, Source, extension};

use super::files::{Base, Found, is_local};
use super::preprocess::{self, too_deep};
use super::{Freedom, Loader};

/// A sheet is repeated wherever it is imported, so a few files could otherwise multiply without end.
const MAX_IMPORTS: usize = 1000;

#[derive(Default)]
struct Sheet {
    /// What is valid only ahead of all other rules: namespaces, and the imports that stay.
    imports: Vec<Node>,
    rules: Vec<Node>,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    imported: usize,
    /// Its imports stay where they are, and their sheets stay files.
    keeps_imports: bool,
    /// An import that stays, or a namespace, would mean something else at the top of the merged sheet.
    has_late_lead: bool,
    /// It has an import or a URL that works only once it is rewritten.
    needs_merging: bool,
}

impl Sheet {
    fn into_nodes(self) -> Vec<Node> {
        [self.imports, self.rules].concat()
    }
}

/// Whether a sheet has an import or a namespace, which is valid only at the top of its own element.
pub(super) fn must_stand_alone(rules: &[Node]) -> bool {
    rules.iter().any(|rule| {
        let NodeKind::Css(parts) = &rule.kind else { return false };
        let Some(Part::Text(text)) = parts.first() else { return false };
        ["@import", "@namespace"].iter().any(|it| text.to_ascii_lowercase().starts_with(it))
    })
}

impl Loader<'_> {
    pub(super) fn read_sheet(&mut self, source: &Arc<Source>, range: Range<usize>, base: &Base) -> Result<Vec<Node>> {
        if self.access.keeps_style_text {
            let parts =
                self.link_css(&source.text()[range.clone()].replace("\r\n", "\n"), base, source, range.start)?;
            return Ok(vec![Node {
                kind: NodeKind::Css(parts),
                place: Some(Place { source: source.clone(), offset: range.start }),
            }]);
        }
        self.merged(|loader, sheet| loader.add_rules(source, range.clone(), base, sheet))
    }

    pub(super) fn read_sheet_file(&mut self, found: &Found) -> Result<Vec<Node>> {
        self.merged(|loader, sheet| loader.add_file(found, sheet))
    }

    /// What `add` reads, with the sheets that it imports unless that would change their meaning.
    fn merged(&mut self, add: impl Fn(&mut Self, &mut Sheet) -> Result<()>) -> Result<Vec<Node>> {
        // Code that goes through the rules would find the imported ones in place of the import.
        let mut sheet = Sheet { keeps_imports: self.access.fidelity == Fidelity::Cssom, ..Sheet::default() };
        add(self, &mut sheet)?;
        if sheet.has_late_lead && !sheet.needs_merging {
            sheet = Sheet { keeps_imports: true, ..Sheet::default() };
            add(self, &mut sheet)?;
        }
        Ok(sheet.into_nodes())
    }

    fn add_file(&mut self, found: &Found, sheet: &mut Sheet) -> Result<()> {
        // Browsers, too, ignore an import that closes a loop.
        if sheet.open.contains(&found.path) {
            return Ok(());
        }
        self.files.count(&found.path)?;
        let preprocess::Sheet { source, files, .. } =
            preprocess::sheet(&found.path, self.project, &self.files.charset)?;
        files.iter().try_for_each(|file| self.files.count(file))?;
        self.site.originals.sheets.insert(found.name.clone(), source.clone());
        sheet.open.push(found.path.clone());
        self.add_rules(&source, 0..source.text().len(), &Base::of(&found.path, &found.name), sheet)?;
        sheet.open.pop();
        Ok(())
    }

    fn add_rules(&mut self, source: &Arc<Source>, range: Range<usize>, base: &Base, sheet: &mut Sheet) -> Result<()> {
        let text = &source.text()[range.clone()];
        let fidelity = self.access.fidelity;
        let rules = css::minify_sheet(text, fidelity).map_err(|TooDeep(at)| too_deep(source, range.start + at))?;
        for rule in rules {
            let offset = range.start + rule.offset;
            let node =
                |parts| Node { kind: NodeKind::Css(parts), place: Some(Place { source: source.clone(), offset }) };
            let urls = css::urls(&rule.text)
                .into_iter()
                .map(|(_, url)| url)
                .chain(rule.import.as_ref().map(|it| it.url.clone()));
            sheet.needs_merging |= urls.filter(|url| is_local(url)).any(|url| base.is_left_by(&url));
            match rule.import {
                Some(import) if is_local(&import.url) && !sheet.keeps_imports => {
                    let missing = || source.error(offset, format!("cannot find the stylesheet {}", import.url));
                    let found = self.files.find_source(&import.url, base).ok_or_else(missing)?;
                    sheet.needs_merging |= base.name_of(&import.url) != found.name || extension(&found.path) != "css";
                    if base.name_of(&import.url) != found.name {
                        self.complete_original_import(source, offset, &import.url, &found);
                    }
                    sheet.imported += 1;
                    if sheet.imported > MAX_IMPORTS {
                        return Err(source.error(offset, "a stylesheet is past the limit of 1,000 imports"));
                    }
                    sheet.rules.extend(import.conditions.iter().map(|it| node(vec![Part::Text(format!("{it}{{"))])));
                    self.add_file(&found, sheet)?;
                    sheet.rules.extend(import.conditions.iter().map(|_| node(vec![Part::Text("}".to_owned())])));
                }
                import if rule.leads && !sheet.keeps_imports => {
                    sheet.has_late_lead |= !sheet.rules.is_empty() || import.is_none() && sheet.imported > 0;
                    sheet.imports.push(node(self.link_css(&rule.text, base, source, offset)?))
                }
                _ => sheet.rules.push(node(self.link_css(&rule.text, base, source, offset)?)),
            }
        }
        Ok(())
    }

    /// A bundler finds `@import "reset"` without its extension. The browser that plays the source needs it.
    fn complete_original_import(&mut self, source: &Source, offset: usize, url: &str, found: &Found) {
        let rest = &source.text()[offset..];
        let Some(written) = rest.find(url).and_then(|start| rest.get(..=start + url.len())) else { return };
        let folder = url.rfind('/').map_or("", |slash| &url[..=slash]);
        let name = quote::url_path(found.name.rsplit('/').next().unwrap_or_default());
        let (start, end) = written.rsplit_once(url).unwrap_or_default();
        for sheet in self.site.originals.sheets.values_mut().filter(|sheet| sheet.path() == source.path()) {
            *sheet =
                Source::new(sheet.path(), sheet.text().replacen(written, &format!("{start}{folder}{name}{end}"), 1));
        }
    }

    pub(super) fn read_style_attribute(&mut self, text: &str, offset: usize) -> Result<Vec<Part>> {
        let (page, base) = (self.site.page.clone(), self.base.clone());
        let minified = css::minify_attribute(text).map_err(|_| too_deep(&page, offset))?;
        self.link_css(&minified, &base, &page, offset)
    }

    /// Leaves a hole in minified CSS for each asset that it names.
    fn link_css(&mut self, text: &str, base: &Base, source: &Source, offset: usize) -> Result<Vec<Part>> {
        let (mut parts, mut done) = (Vec::new(), 0);
        for (range, url) in css::urls(text) {
            if range.start >= done
                && let Some(link) = self.link(&url, base, Freedom::Inline, source, offset)?
            {
                parts.extend([Part::Text(text[done..range.start].to_owned()), Part::CssUrl(link)]);
                done = range.end;
            }
        }
        parts.push(Part::Text(text[done..].to_owned()));
        Ok(parts)
    }
}
