//! What the code can see of the images that it loads, and the images that it holds as `data:` URLs.

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use smidge_js::{Analysis, Part, Platform, Role, Row, Sink};
use smidge_page::Node;
use smidge_source::{Result, extension, is_among};

use super::{Asset, Freedom, Site, members};
use crate::project::transformation::Transformation;

pub const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
const EMBEDDED_PNG: &str = "data:image/png;base64,";
/// These get an image's samples as they are stored. A 2D canvas and the page get them multiplied by their alpha.
const UPLOADERS: &str =
    "texImage2D texSubImage2D texImage3D texSubImage3D copyExternalImageToTexture VideoFrame ImageDecoder";
const BYTE_READERS: &str = "arrayBuffer bytes getReader headers pipeThrough pipeTo stream text XMLHttpRequest FileReader ImageDecoder @@asyncIterator";
const BLOB_READERS: &str = "size slice type ClipboardItem File FormData share";
const TYPE_READERS: &str = "type ClipboardItem File FormData FileReader share";
/// The binary files that are no sound or video, and those whose usual media type every browser takes for one.
const TYPES_THAT_LOAD: &str =
    "png jpg jpeg gif webp avif bmp ico ttf otf woff woff2 wasm glb mp3 ogg oga ogv opus wav flac aac mp4 webm";
const HEADER_READERS: &str = "headers getResponseHeader getAllResponseHeaders";

/// Whether a program may fetch files, and look at more of them than a decoded image shows.
pub(super) fn fetches_bytes(analysis: &Analysis) -> bool {
    let reads = |members: &str| members::reads(analysis, members).is_some();
    reads("fetch XMLHttpRequest") && (reads(BYTE_READERS) || reads("blob") && reads(BLOB_READERS))
}

impl Site {
    /// Whether code may use one of these members of the browser's objects. Code that was not read may use any.
    fn may_use(&self, members: &str) -> bool {
        let has_worker = self.extras.iter().any(|extra| extra.program.platform() == Platform::Browser);
        let has_library = self.outside.has_libraries || !self.libraries.is_empty();
        (self.outside.open || has_library || has_worker || self.has_frames())
            || members.split_whitespace().any(|member| self.analysis.reads(member).is_some())
    }

    /// Whether anything may see the colour of a pixel that is wholly transparent.
    pub fn shows_hidden_colours(&self) -> bool {
        let resizes_samples = self.may_use("createImageBitmap") && self.analysis.writes("premultiplyAlpha").is_some();
        self.analysis.uses_webgl() || resizes_samples || self.may_use(UPLOADERS) || self.may_use(BYTE_READERS)
    }

    /// Whether code may fetch this asset: by its name, as a `URL`, by an element's address, or by a name that it makes.
    pub(super) fn may_fetch(&self, asset: &Asset) -> bool {
        let analysis = &self.analysis;
        let is_linked = || asset.literals.keys().any(|literal| analysis.usage(literal).is_linked);
        asset.literals.keys().any(|literal| analysis.may_request(Some(literal)))
            || analysis.may_request(None)
                && (asset.freedom == Freedom::Fixed || is_linked() || analysis.requests_address())
    }

    /// Whether code may get this asset as data, and look at more of it than a decoded image shows.
    pub(super) fn reads_bytes_of(&self, asset: &Asset) -> bool {
        self.may_fetch(asset) && (self.may_use(BYTE_READERS) || self.may_use("blob") && self.may_use(BLOB_READERS))
            || self.reads_bytes_elsewhere && asset.freedom == Freedom::Fixed
    }

    /// Whether code may look at the headers that it comes with, or send something to its URL. A `data:` URL would not do.
    pub(super) fn needs_server_for(&self, asset: &Asset) -> bool {
        let names = |member| self.analysis.reads_by_name(member).is_some();
        let is_object_url = |row: &Row| row.parts[0].known().is_some_and(|start| start.starts_with("blob:"));
        let links_blob = || self.analysis.texts(Sink::Link).rows.iter().any(is_object_url);
        // A blob has the type that its response had.
        let reads_type = || names("blob") && (TYPE_READERS.split(' ').any(names) || links_blob());
        self.may_fetch(asset) && (HEADER_READERS.split(' ').any(names) || self.may_send() || reads_type())
    }

    /// Whether a media element may get this asset, and refuse it as a `data:` URL. Chromium goes by the type of those.
    pub(super) fn may_refuse_type_of(&self, asset: &Asset) -> bool {
        let is_player = |text: &str| ["audio", "video"].iter().any(|name| text.to_ascii_lowercase().contains(name));
        let has_player = || {
            let mut rows = [Sink::Tag, Sink::Markup].into_iter().flat_map(|sink| self.analysis.texts(sink).rows);
            self.nodes.iter().filter_map(Node::tag).any(|tag| is_player(&tag.name))
                || self.may_use("Audio")
                || rows.any(|row| row.parts.iter().filter_map(Part::known).any(is_player))
        };
        !is_among(&extension(&asset.name), TYPES_THAT_LOAD) && str::from_utf8(&asset.data).is_err() && has_player()
    }

    /// Whether a request may have another method than `GET`.
    pub(super) fn may_send(&self) -> bool {
        let is_get = |row: &Row| matches!(&row.parts[..], [Part::Known(verb)] if verb.eq_ignore_ascii_case("get"));
        self.analysis.texts(Sink::Verb).rows.iter().any(|row| row.is_certain && !is_get(row))
    }

    /// Each literal that holds a PNG and is only ever loaded, with its bytes. Any URL of the same image will do for it.
    pub fn embedded_images(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let mut literals = Vec::new();
        for script in self.scripts.iter().filter(|script| script.program.text().contains("base64,")) {
            literals.extend(script.program.literals()?.into_iter().filter(|it| it.value.starts_with(EMBEDDED_PNG)));
        }
        if literals.is_empty() || !self.project.config.allows(Transformation::Images) {
            return Ok(Vec::new());
        }
        literals.sort_by(|one, other| one.value.cmp(&other.value));
        let images = literals.chunk_by(|one, other| one.value == other.value).filter_map(|copies| {
            let (url, usage) = (&copies[0].value, self.analysis.usage(&copies[0].value));
            let is_only_loaded = usage.loaded
                && usage.read_at.is_none()
                && !usage.is_in_unchanged_code
                && !self.analysis.may_request(Some(url));
            let digits = &url[EMBEDDED_PNG.len()..];
            let data = BASE64_STANDARD.decode(digits).or_else(|_| BASE64_STANDARD_NO_PAD.decode(digits)).ok()?;
            (is_only_loaded && copies.iter().all(|it| it.role == Role::Whole)).then(|| (url.clone(), data))
        });
        Ok(images.collect())
    }
}
