//! Asks the analysis what the bundler must know of a program's strings.
//!
//! A first bundle has a tagged string at each place in question. The analysis says what is joined to it, and where it ends.

use std::collections::BTreeSet;

use smidge_source::Error;

use super::lessons::Place;
use crate::{Analysis, Page, Part, Program, Sink};

/// No program has a use for this character.
const MARK: char = '\u{fdd2}';

pub(super) fn tag((path, offset): &Place) -> String {
    format!("{MARK}{offset} {}{MARK}", path.display())
}

pub(super) struct Probe {
    /// What may be loaded as a script or a file.
    rows: Vec<Vec<Part>>,
    /// What their gaps may be made of.
    pub words: BTreeSet<String>,
    /// A gap may hold a string from outside the program.
    pub meets_unknown: bool,
    /// If not, the analysis has lost sight of the tags.
    pub is_exact: bool,
}

impl Probe {
    /// `outside` holds the texts that the rest of the page may give to the program, and `own` those that the bundler wrote.
    pub fn of(program: &Program, outside: &[String], own: &BTreeSet<&str>) -> Result<Self, Error> {
        let page = Page { open: true, texts: outside.to_vec(), ..Page::default() };
        let analysis = Analysis::of(std::slice::from_ref(program), &page)?;
        let scripts = analysis.texts(Sink::Script);
        let pieces = scripts.fillers.iter().chain(&scripts.stored).flatten().filter_map(Part::known);
        let saved = analysis.names_to_save_under()?;
        let pieces = pieces.filter(|text| !text.contains(MARK) && !own.contains(text) && !saved.contains(*text));
        let words = pieces.flat_map(|text| text.split([' ', ',', '|', ';', '#', '=', '\n', '\r', '\t']).chain([text]));
        let rows =
            scripts.rows.iter().cloned().chain(analysis.texts(Sink::Url).rows.into_iter().filter(|it| it.is_certain));
        Ok(Self {
            rows: rows.map(|row| row.parts).collect(),
            words: words.map(str::to_owned).collect(),
            meets_unknown: scripts.meets_unknown || !analysis.follows_texts(),
            is_exact: analysis.follows_texts(),
        })
    }

    /// What follows the tag of `place`, in each string that is loaded.
    pub fn after(&self, place: &Place) -> BTreeSet<Vec<Part>> {
        let tag = tag(place);
        let rest = |row: &Vec<Part>| {
            let start = row.first()?.known()?.strip_prefix(&tag)?;
            Some([&[Part::Known(start.to_owned())], &row[1..]].concat())
        };
        self.rows.iter().filter_map(rest).collect()
    }
}
