//! Ships what a further page or a drawing loads. A drawing that is only shown as an image can load nothing.

use smidge_source::{Result, extension};

use super::files::{Base, is_local};
use super::listings::{Listing, parses_xml};
use super::references::References;
use super::{Freedom, Loader};

impl Loader<'_> {
    pub(super) fn read_document(&mut self, index: usize, text: &str) -> Result<()> {
        let asset = self.site.assets[index].clone();
        let own = Base::of(&asset.path, &asset.name);
        if (extension(&asset.path) != "svg" || parses_xml(&self.site.analysis))
            && [Some(&*asset.name), None].into_iter().any(|it| self.site.analysis.may_request(it))
        {
            self.listings.push(Listing::of(None, text, &own));
        }
        let found = References::in_markup(text);
        // A document in a frame or an `<object>` has the page for its `parent`.
        self.site.outside.open |= !(found.scripts.is_empty() && found.handlers.is_empty());
        let missing = found.loaded.iter().filter(|url| is_local(url) && self.files.find(url, &own).is_none());
        self.missing_in_documents.extend(missing.map(|url| (index, url.clone())).collect::<Vec<_>>());
        self.add_references(found, &own)
    }

    /// One that code fetches may be a template, whose URLs start from the page.
    pub(super) fn warn_of_missing_in_documents(&mut self) {
        for (index, url) in std::mem::take(&mut self.missing_in_documents) {
            let asset = self.site.assets[index].clone();
            let is_opened = !self.site.may_fetch(&asset) && (extension(&asset.path) != "svg" || self.site.has_frames());
            if is_opened
                && !self.note_library(&url)
                && !self.is_provided(&Base::of(&asset.path, &asset.name).name_of(&url))
            {
                self.site.warnings.push(format!("cannot find {url}, which {} loads", asset.name));
            }
        }
    }

    /// Reads the drawings that have turned out to be more than images.
    pub(super) fn read_drawings(&mut self) -> Result<()> {
        let is_read_back = !self.drawings.is_empty() && self.site.url_inspection().is_some();
        loop {
            let is_document = |(index, _): &(usize, String)| {
                let asset = &self.site.assets[*index];
                is_read_back || asset.freedom == Freedom::Fixed || self.site.may_fetch(asset)
            };
            let Some(place) = self.drawings.iter().position(is_document) else { return Ok(()) };
            let (index, text) = self.drawings.remove(place);
            self.read_document(index, &text)?;
        }
    }
}
