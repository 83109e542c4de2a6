//! Takes stylesheets, and the ones that they import, into the page.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use smidge_js::Source;

use super::files::{Base, Found, is_local};
use super::{Freedom, Loader, Site};
use crate::error::{Error, Result};
use crate::page::{Kind, Node, Part, css};
use crate::traced::Place;

/// A sheet is repeated wherever it is imported, so a few files could otherwise multiply without end.
const MAX_IMPORTS: usize = 1000;

/// What the page's code may notice about its stylesheets.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct SheetHabits {
    /// It reads custom properties, and would see `500ms` turned into `.5s`.
    reads_variables: bool,
    /// It goes through the rules, and would miss one that was merged with another.
    reads_rules: bool,
    /// It may point a `<link>` at another sheet.
    pub swaps_links: bool,
}

impl SheetHabits {
    pub fn of(site: &Site) -> Self {
        let code = || site.scripts.iter().map(|script| script.program.text()).chain([site.outside.code.as_str()]);
        let has = |words: &[&str]| code().any(|text| words.iter().any(|word| text.contains(word)));
        let has_sheets = site.nodes.iter().any(|node| matches!(node.kind, Kind::Css(_)));
        let names_link = site.nodes.iter().any(|node| {
            let Kind::Start(tag) = &node.kind else { return false };
            tag.name == "style" && (tag.get("id").or(tag.get("class")).is_some() || has(&["link\"", "link'", "link["]))
        });
        Self {
            reads_variables: has(&["getPropertyValue", "computedStyleMap"]),
            reads_rules: has_sheets && has(&["cssRules", "deleteRule"]),
            swaps_links: names_link && has(&[".href", "href\"", "href'"]),
        }
    }

    /// Whether this CSS must keep its rules and values as they are written.
    pub fn sees(self, css: &str) -> bool {
        self.reads_rules || (self.reads_variables && css.contains("--"))
    }
}

#[derive(Default)]
struct Sheet {
    /// Imports of remote sheets, which are valid only ahead of all other rules.
    imports: Vec<Node>,
    rules: Vec<Node>,
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    imported: usize,
}

impl Sheet {
    fn into_nodes(self) -> Vec<Node> {
        [self.imports, self.rules].concat()
    }
}

impl Loader<'_> {
    pub(super) fn read_sheet(&mut self, source: &Arc<Source>, range: Range<usize>, base: &Base) -> Result<Vec<Node>> {
        let mut sheet = Sheet::default();
        self.add_rules(source, range, base, &mut sheet)?;
        Ok(sheet.into_nodes())
    }

    pub(super) fn read_sheet_file(&mut self, found: &Found) -> Result<Vec<Node>> {
        let mut sheet = Sheet::default();
        self.add_file(found, &mut sheet)?;
        Ok(sheet.into_nodes())
    }

    fn add_file(&mut self, found: &Found, sheet: &mut Sheet) -> Result<()> {
        // Browsers, too, ignore an import that closes a loop.
        if sheet.open.contains(&found.path) {
            return Ok(());
        }
        if crate::page::is_among(&crate::project::extension(&found.path), "scss sass less styl") {
            return Err(Error::file("build", &found.path, "compile it to CSS first, for example with `before`"));
        }
        let source = self.files.text(&found.path)?;
        self.site.originals.sheets.insert(found.name.clone(), source.clone());
        sheet.open.push(found.path.clone());
        self.add_rules(&source, 0..source.text().len(), &Base::of(&found.path, &found.name), sheet)?;
        sheet.open.pop();
        Ok(())
    }

    fn add_rules(&mut self, source: &Arc<Source>, range: Range<usize>, base: &Base, sheet: &mut Sheet) -> Result<()> {
        let text = &source.text()[range.clone()];
        if let Some(offset) = css::too_deep(text) {
            return Err(Error::at(source, range.start + offset, "brackets nest deeper than the limit of 1,000 levels"));
        }
        for rule in css::minify_sheet(text, self.sheet_habits.sees(text)) {
            let offset = range.start + rule.offset;
            let node = |parts| Node { kind: Kind::Css(parts), place: Some(Place { source: source.clone(), offset }) };
            match rule.import {
                Some(import) if is_local(&import.url) => {
                    let missing = || Error::at(source, offset, format!("cannot find the stylesheet {}", import.url));
                    let found = self.files.find(&import.url, base).ok_or_else(missing)?;
                    sheet.imported += 1;
                    if sheet.imported > MAX_IMPORTS {
                        return Err(Error::at(source, offset, "a stylesheet is past the limit of 1,000 imports"));
                    }
                    sheet.rules.extend(import.conditions.iter().map(|it| node(vec![Part::Text(format!("{it}{{"))])));
                    self.add_file(&found, sheet)?;
                    sheet.rules.extend(import.conditions.iter().map(|_| node(vec![Part::Text("}".to_owned())])));
                }
                Some(import) => {
                    self.link(&import.url, base, Freedom::Fixed, source, offset)?;
                    sheet.imports.push(node(vec![Part::Text(rule.text)]));
                }
                None => sheet.rules.push(node(self.link_css(&rule.text, base, source, offset)?)),
            }
        }
        Ok(())
    }

    /// Leaves a hole in minified CSS for each asset that it names.
    pub(super) fn link_css(&mut self, text: &str, base: &Base, source: &Source, offset: usize) -> Result<Vec<Part>> {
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
