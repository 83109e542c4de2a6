//! Whether a page can tell in which encoding it was read, although all of its own text is ASCII.

use smidge_js::{Part, Sink};
use smidge_page::Node;
use smidge_source::is_among;

use super::Site;

/// A URL's query and a form's fields are sent in the page's encoding, and a framed blob or a sheet with no file is read in it.
pub(super) fn is_shown(site: &Site) -> bool {
    let analysis = &site.analysis;
    let in_markup = site.nodes.iter().filter_map(Node::tag).any(|tag| {
        let mut urls = tag.attributes.iter().filter(|it| is_among(&it.name, "href src"));
        let is_data_sheet = tag.lists("rel", "stylesheet") && tag.get("href").is_some_and(|it| it.starts_with("data:"));
        tag.name == "form" || is_data_sheet || urls.any(|url| has_wide_query(&[Part::Known(url.value.clone())]))
    });
    let in_code = |sink| {
        let texts = analysis.texts(sink);
        let rows = texts.rows.iter().filter(|row| row.is_certain);
        let starts_query = |part: &Part| matches!(part, Part::Known(text) if text.contains('?') && text.contains('='));
        rows.clone().any(|row| has_wide_query(&row.parts))
            || rows.count() > 0 && texts.fillers.iter().flatten().any(starts_query)
    };
    in_markup
        || site.has_frames() && !analysis.texts(Sink::Blob).rows.is_empty()
        || (site.writes_sheets || analysis.usage("stylesheet").read_at.is_some())
            && analysis.texts(Sink::Blob).rows.iter().any(|row| row.is_certain)
        || [Sink::Url, Sink::Link, Sink::Markup].into_iter().any(in_code)
        || ["characterSet", "charset", "inputEncoding"].iter().any(|member| analysis.reads_by_name(member).is_some())
        || analysis.reads_by_name("location").and(analysis.writes("search")).is_some()
}

/// Whether more than ASCII may follow a `?`.
fn has_wide_query(parts: &[Part]) -> bool {
    let mut query = parts.iter().skip_while(|part| !matches!(part, Part::Known(text) if text.contains('?')));
    query.any(|part| match part {
        Part::Known(text) => !text.is_ascii(),
        other => *other == Part::Unknown,
    })
}
