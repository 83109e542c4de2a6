//! An asset that would be smaller in another form.

use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use smidge_pack::Effort;
use smidge_pack::zip::Entry;
use smidge_source::{extension, is_among, relative};

use super::{Subject, TRIALS_OF_A_KIND, Topic, Trial};
use crate::build::Member;
use crate::build::image::{Leave, smallest};
use crate::site::Asset;
use crate::site::PNG_SIGNATURE;

/// Texts that code reads, and so could import.
const DATA: &str = "json txt csv xml tmx tmj ldtk glsl vert frag vs fs";
const EMBEDDED_PNG: &str = "data:image/png;base64,";
const AS_WEBP: Leave = Leave { may_convert: true, may_clear: false };

/// Images in the code, and then the largest assets.
pub(super) fn trials(subject: &Subject) -> Vec<Trial> {
    // The members are the page, the further programs and then the assets that are not inlined.
    let mut members = subject.build.artefact.members.iter().skip(1 + subject.build.extras.len());
    let shipped = subject.build.asset_urls.iter().map(|(index, url)| {
        (&subject.site.assets[*index], url, if url.starts_with("data:") { None } else { members.next() })
    });
    let mut shipped: Vec<_> = shipped.filter(|(asset, ..)| !asset.keeps_bytes).collect();
    shipped.sort_by_key(|(asset, ..)| Reverse(asset.data.len()));
    let embedded = subject.text().match_indices(EMBEDDED_PNG).filter_map(|(start, _)| as_file(subject, start));
    let files = shipped.into_iter().filter_map(|(asset, url, member)| {
        as_import(subject, asset, url, member).or_else(|| as_webp(subject, asset, member?))
    });
    embedded.chain(files).take(TRIALS_OF_A_KIND).collect()
}

/// The line that names the asset, or else its folder.
fn mention(subject: &Subject, asset: &Asset) -> Option<(String, usize)> {
    let folder = asset.name.rsplit_once('/').map(|(folder, _)| format!("{folder}/"));
    [asset.name.rsplit('/').next(), folder.as_deref()].into_iter().flatten().find_map(|name| {
        subject.ledger.sources.values().find_map(|source| Some(subject.line_of(source, source.text().find(name)?)))
    })
}

fn as_import(subject: &Subject, asset: &Asset, url: &str, member: Option<&Member>) -> Option<Trial> {
    let kind = Some(extension(&asset.path)).filter(|kind| is_among(kind, DATA))?;
    let text = str::from_utf8(&asset.data).ok()?;
    let json = serde_json::from_str(text).ok().filter(|_| kind == "json");
    let literal = json.unwrap_or_else(|| serde_json::Value::from(text)).to_string();
    let end = subject.text().len();
    let range = subject.text().find(url).filter(|_| member.is_none()).map_or(end..end, |at| at..at + url.len());
    let (name, query) =
        (relative(&subject.site.project.root, &asset.path), if kind == "json" { "" } else { " with `?raw`" });
    Some(Trial {
        kind: Topic::Asset,
        what: format!("{name} is loaded by its URL. Import it{query}, and it packs with the code."),
        at: mention(subject, asset)?,
        edits: vec![(range, literal)],
        other_gain: member.map_or(0, |member| member.entry.zip_bytes()) as f64,
    })
}

fn as_webp(subject: &Subject, asset: &Asset, member: &Member) -> Option<Trial> {
    let png = Some(&member.data).filter(|data| data.starts_with(PNG_SIGNATURE))?;
    let webp = smallest(png, AS_WEBP, Effort::Fast).ok().filter(|data| !data.starts_with(PNG_SIGNATURE))?;
    let name = relative(&subject.site.project.root, &asset.path);
    Some(Trial {
        kind: Topic::Asset,
        what: format!("{name} must keep its name, so it stays a PNG. Import it, or save it as a lossless WebP."),
        at: mention(subject, asset)?,
        edits: Vec::new(),
        other_gain: member.entry.body_bytes() as f64 - Entry::new(&name, &webp, Effort::Fast).body_bytes() as f64,
    })
}

/// For the `data:` URL at `start` of the text.
fn as_file(subject: &Subject, start: usize) -> Option<Trial> {
    let rest = &subject.text()[start + EMBEDDED_PNG.len()..];
    let digits = rest.split(|it: char| !it.is_ascii_alphanumeric() && !"+/".contains(it)).next()?;
    let image = smallest(&BASE64_STANDARD_NO_PAD.decode(digits).ok()?, AS_WEBP, Effort::Fast).ok()?;
    let (_, place) = subject.pieces.iter().find(|(range, _)| range.contains(&start))?;
    let url = format!("data:;base64,{}", BASE64_STANDARD_NO_PAD.encode(image));
    Some(Trial {
        kind: Topic::Asset,
        what: "This `data:` URL ships as it is. Save the image as a file and import it, and it is recompressed."
            .to_owned(),
        at: subject.line_of(&place.source, place.offset),
        edits: vec![(start..start + EMBEDDED_PNG.len() + digits.len(), url)],
        other_gain: 0.0,
    })
}
