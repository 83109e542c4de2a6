//! Tells the analysis of properties what else there is in a site.

use std::collections::BTreeSet;

use smidge_js::{Page, Program, Properties, PropertyChoices, PropertyMode, PropertyRules};

use crate::error::Result;
use crate::site::{Extra, Site};

pub fn of_page(site: &Site) -> Result<Properties> {
    let outside = &site.outside;
    let mut page = Page {
        handlers: outside.handlers.clone(),
        ids: outside.ids.clone(),
        open: outside.unknown,
        drops_console: site.drops_console,
        foreign_words: site.extras.iter().flat_map(|extra| words(extra.program.text())).collect(),
        ..Page::default()
    };
    for facts in &outside.late_scripts {
        page.shared_globals.extend(facts.free.iter().chain(&facts.indirect).cloned());
        page.open |= facts.dynamic;
    }
    let programs: Vec<&Program> = site.scripts.iter().map(|script| &script.program).collect();
    Ok(Properties::find(&programs, &page, &site.property_rules)?)
}

/// Nothing is forced on a further program, since its keys may have to match the page's.
pub fn in_extra(extra: &Extra, rules: &PropertyRules) -> Result<Program> {
    let mode = if rules.mode == PropertyMode::Off { PropertyMode::Off } else { PropertyMode::Safe };
    let rules = PropertyRules { mode, rename: Vec::new(), keep: rules.keep.clone() };
    let properties = Properties::find(&[&extra.program], &Page { open: extra.open, ..Page::default() }, &rules)?;
    Ok(properties.apply(&PropertyChoices::default()).swap_remove(0))
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|it: char| !(it.is_alphanumeric() || matches!(it, '_' | '$'))).map(str::to_owned).collect()
}
