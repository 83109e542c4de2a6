//! Finds what may be done to the properties of a site's programs.

use std::collections::BTreeSet;
use std::sync::Arc;

use smidge_js::{Analysis, Page, Properties, PropertyMode, PropertyRules};

use crate::error::Result;
use crate::site::{Extra, Site};

pub fn of_page(site: &Site) -> Properties {
    Properties::of(site.analysis.clone(), &site.extras.iter().flat_map(|extra| words(extra.program.text())).collect())
}

/// Nothing is forced on a further program, since its keys may have to match the page's.
pub fn of_extra(extra: &Extra, rules: &PropertyRules) -> Result<Properties> {
    let mode = if rules.mode == PropertyMode::Off { PropertyMode::Off } else { PropertyMode::Safe };
    let rules = PropertyRules { mode, rename: Vec::new(), keep: rules.keep.clone() };
    let analysis =
        Analysis::of(std::slice::from_ref(&extra.program), &Page { open: extra.open, rules, ..Page::default() })?;
    Ok(Properties::of(Arc::new(analysis), &BTreeSet::new()))
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|it: char| !(it.is_alphanumeric() || matches!(it, '_' | '$'))).map(str::to_owned).collect()
}
