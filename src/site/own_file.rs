//! A page that reads its own file, as one does that holds data in a comment. No build leaves that file as it is.

use smidge_js::{Platform, Sink};
use smidge_source::Result;

use super::Site;
use crate::project::PAGE_NAME;

const BODY_READERS: &str = "arrayBuffer blob bytes getReader pipeThrough text response responseText";

impl Site {
    /// Where there are other requests, an empty URL is most often the first value of a variable.
    pub(super) fn check_reading_itself(&mut self) -> Result<()> {
        let reads = |members: &str| members.split(' ').any(|it| self.analysis.reads_by_name(it).is_some());
        let is_page = |url: &str| ["", "?", ".", "./", PAGE_NAME].contains(&url.split('#').next().unwrap_or(url));
        let holds_data = ["<!--", "<plaintext"].iter().any(|mark| self.page.text().contains(mark));
        let reads_body = reads(BODY_READERS) && !self.may_send();
        let has_server =
            !self.hosted.is_empty() || self.extras.iter().any(|it| it.program.platform() == Platform::Node);
        // With no other file to be had, the browser has no address but the page's.
        let may_be_location = self.assets.is_empty() && reads("location") && !reads("URL createObjectURL Request");
        if has_server || !reads_body || !self.analysis.requests_only(is_page, may_be_location) {
            return Ok(());
        }
        let cause = self.analysis.texts(Sink::Url).rows.into_iter().find(|row| row.is_certain).map(|row| row.cause);
        let message = "this reads the page's own file, which a build changes; give the data a file of its own";
        if holds_data {
            return Err(cause.unwrap_or_default().error(message));
        }
        self.warnings.push(cause.unwrap_or_default().warning(message));
        Ok(())
    }
}
