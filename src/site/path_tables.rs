//! Frees the images that code loads by a path which it puts together, so that they can be renamed and inlined.
//!
//! ```text
//! image.src = `art/${n}.png`   ->   image.src = {"art/1.png": "art/1.png?", "art/2.png": "art/2.png?"}[`art/${n}.png`]
//! ```
//! Each value is a whole literal, which is then rewritten like any other. Its query tells it from its key.

use std::collections::BTreeMap;

use smidge_js::{JoinedSource, Part, Row, Sink};
use smidge_source::{Result, extension, is_among, relative};

use super::files::{self, Found};
use super::words::is_number;
use super::{Loader, observers};
use crate::project::transformation::Transformation;

const IMAGES: &str = "png jpg jpeg gif webp bmp";
/// What a table and each of its entries cost in the packed text. An entry saves at least its long name, twice.
const TABLE_BYTES: usize = 12;
const ENTRY_BYTES: usize = 10;

impl Loader<'_> {
    pub(super) fn tabulate_paths(&mut self) -> Result<()> {
        let (config, analysis) = (&self.project.config, self.site.analysis.clone());
        let mut joined = Vec::new();
        for script in &self.site.scripts {
            joined.push(script.program.joined_sources()?);
        }
        if joined.iter().all(Vec::is_empty) || !config.allows(Transformation::Assets) || config.golf().is_some() {
            return Ok(());
        }
        let requests = analysis.texts(Sink::Url);
        let is_seen = self.site.url_inspection().is_some()
            || observers::observers(&self.site).tests_urls(&self.site.nodes).is_some();
        if requests.unknown.is_some() || self.site.has_frames() || is_seen {
            return Ok(());
        }
        let (mut programs, mut values) = (Vec::new(), Vec::new());
        for (script, sources) in self.site.scripts.iter().zip(joined) {
            let table = |source: JoinedSource| {
                let rows: Vec<&Row> = requests.rows.iter().filter(|row| source.is_at(&row.cause)).collect();
                Some((source, self.table(&rows)?))
            };
            let tables: Vec<_> = sources.into_iter().filter_map(table).collect();
            values.extend(tables.iter().flat_map(|(_, table)| table.values().cloned()));
            programs.push(script.program.with_tables(tables));
        }
        if values.is_empty() {
            return Ok(());
        }
        // The value of such an assignment may go further, so the result is analysed before it is trusted.
        let tabulated = smidge_js::Analysis::of(&programs, &self.site.outside)?;
        if values.iter().map(|value| tabulated.usage(value)).all(|usage| usage.loaded && usage.read_at.is_none()) {
            self.site.scripts.iter_mut().zip(programs).for_each(|(script, program)| script.program = program);
            self.site.analysis = tabulated.into();
        }
        Ok(())
    }

    /// Every path that these rows can spell and a file has. None unless all are known, can be freed, and pay.
    fn table(&self, rows: &[&Row]) -> Option<BTreeMap<String, String>> {
        let mut files = BTreeMap::new();
        for row in rows {
            let urls = self.spellings(&row.parts).filter(|urls| row.is_certain && !urls.is_empty())?;
            for url in urls {
                files.insert(url.clone(), self.files.find(&url, &self.base).filter(|found| self.may_free(found))?);
            }
        }
        let saved: usize = files.values().map(|found| 2 * found.name.len()).sum();
        let table = files.into_keys().map(|url| (url.clone(), url + "?")).collect::<BTreeMap<_, _>>();
        (saved > TABLE_BYTES + ENTRY_BYTES * table.len()).then_some(table)
    }

    /// None if a gap may hold anything but a number, or if the text is not simply a file's path.
    fn spellings(&self, parts: &[Part]) -> Option<Vec<String>> {
        let is_plain = |text: &str| !text.contains(['%', '?', '#', ':', '\\']);
        match parts {
            [Part::Known(url)] if is_plain(url) => Some(vec![url.clone()]),
            [Part::Known(start), Part::Number, Part::Known(end)] if is_plain(start) && is_plain(end) => {
                let (folder, stem) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
                // The file may be in another letter case than the code's.
                let spelt = |name: &String| {
                    let number = name.get(stem.len()..name.len().checked_sub(end.len())?)?;
                    let fits = (is_number(number) || is_among(number, "null undefined"))
                        && name.to_lowercase() == format!("{stem}{number}{end}").to_lowercase();
                    fits.then(|| format!("{start}{number}{end}"))
                };
                Some(self.listing(folder, &self.base).iter().filter_map(spelt).collect())
            }
            _ => None,
        }
    }

    fn may_free(&self, found: &Found) -> bool {
        let root = &self.project.root;
        is_among(&extension(&found.path), IMAGES)
            && !self.is_left_out(found)
            && !files::is_private(&self.real(&found.path), &self.real(root))
            && !self.listed_paths.contains(&found.path)
            && self.project.config.keep.iter().all(|kept| kept.path != relative(root, &found.path))
    }
}
