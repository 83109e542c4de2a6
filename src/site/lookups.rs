//! Notices code that was written for another page than this one, such as the page after a build script has edited it.

use std::collections::{BTreeMap, BTreeSet};

use smidge_js::{Analysis, Cause, Part, Sink};

use super::Site;
use crate::page::{Kind, is_among};

/// The names in a text that could be an element's id, class or tag.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).filter(|word| !word.is_empty())
}

/// What elements may be called: by the page, or by what code gives to the browser.
#[derive(Default)]
struct Names {
    whole: BTreeSet<String>,
    /// Those that a computed part may follow.
    starts: BTreeSet<String>,
}

impl Names {
    fn of(site: &Site, analysis: &Analysis) -> Self {
        let tags =
            site.nodes.iter().filter_map(|it| if let Kind::Start(tag) = &it.kind { Some(&tag.name) } else { None });
        let in_page = site.outside.texts.iter().chain(tags).flat_map(|text| words(text));
        let mut names = Self { whole: in_page.map(str::to_lowercase).collect(), ..Self::default() };
        for texts in [Sink::Stored, Sink::Markup, Sink::Tag, Sink::Option].map(|sink| analysis.texts(sink)) {
            for parts in texts.rows.iter().map(|row| &row.parts).chain(&texts.fillers) {
                for (index, part) in parts.iter().enumerate() {
                    let Part::Known(text) = part else { continue };
                    names.whole.extend(words(text).map(str::to_lowercase));
                    let start = words(text).last().filter(|word| text.ends_with(word) && index + 1 < parts.len());
                    names.starts.extend(start.map(str::to_lowercase));
                }
            }
        }
        names
    }

    fn has(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.whole.contains(&name)
            || is_among(&name, "html head body tbody script link style")
            || self.starts.iter().any(|start| name.starts_with(start))
    }
}

/// The selectors and ids that find nothing, if those are most of what the code looks for. One among many is more
/// likely to be an element that the game can do without, unless a build script used to edit the page.
pub(super) fn in_vain(site: &Site, analysis: &Analysis) -> Vec<(String, Cause)> {
    let mut calls = BTreeMap::<_, Vec<_>>::new();
    for row in analysis.texts(Sink::Selector).rows.into_iter().filter(|row| row.is_certain) {
        let place = row.cause.place.as_ref().map(|(source, offset)| (source.path().to_owned(), *offset));
        calls.entry(place).or_default().push(row);
    }
    if calls.is_empty() || site.outside.libraries || site.shim.is_some() {
        return Vec::new();
    }
    let (names, takes_ids) = (Names::of(site, analysis), analysis.reads_by_name("getElementById").is_some());
    let is_absent = |selector: &str| {
        let name = selector.strip_prefix(['#', '.']).or(takes_ids.then_some(selector));
        name.is_some_and(|name| words(name).next() == Some(name) && !names.has(name))
    };
    let (mut absent, mut found) = (Vec::new(), 0);
    for rows in calls.into_values() {
        let missing = rows.iter().map(|row| match &row.parts[..] {
            [Part::Known(selector)] if is_absent(selector) => Some((selector.clone(), row.cause.clone())),
            _ => None,
        });
        match missing.collect::<Option<Vec<_>>>() {
            Some(missing) => absent.extend(missing),
            None => found += rows.len(),
        }
    }
    if absent.len() > found || site.page_is_template { absent } else { Vec::new() }
}
