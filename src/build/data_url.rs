//! The `data:` URLs that can stand for a file, and what each costs in the packed text.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::utf8_percent_encode;
use rayon::prelude::*;
use smidge_pack::{Effort, estimate};
use smidge_page::quote;
use smidge_source::is_among;

use super::image::Pixels;
use super::picture::{Order, Palette, escaped};

/// Browsers know these by their first bytes, so they need neither an extension nor a media type.
pub const SNIFFED: &str = "png jpg jpeg gif webp bmp ttf otf woff woff2";
/// What the model spends on a byte of compressed data in base 64, and on the URL around it.
const BASE64_BYTE_COST: f64 = 1.04;
const BASE64_URL_COST: f64 = 20.0;
/// What the decoder's code for pictures takes.
const PICTURE_CODE_COST: f64 = 30.0;
/// The game waits while each character is decoded, so only this many are spent on spelling out pixels and bytes.
const MOST_SPELT_CHARACTERS: usize = 32 << 10;

#[derive(Clone)]
pub struct DataUrl {
    pub text: String,
    /// A guess at the bytes that it adds to the zip.
    pub cost: f64,
}

/// What can be spelt out for the model.
pub enum Content<'a> {
    Image(Pixels),
    /// With its extension.
    Bytes(&'a [u8], String),
}

/// A URL with no type is in ASCII, and `XMLHttpRequest` would decode it so.
fn media_type(kind: &str, data: &[u8]) -> &'static str {
    let unknown = if data.is_ascii() { "" } else { "a/b" };
    if is_among(kind, SNIFFED) { "" } else { mime_guess::from_ext(kind).first_raw().unwrap_or(unknown) }
}

pub fn as_text(data: &[u8]) -> Option<&str> {
    let is_text =
        |text: &&str| text.is_ascii() && !text.contains(|it: char| it.is_control() && !it.is_ascii_whitespace());
    str::from_utf8(data).ok().filter(is_text)
}

impl DataUrl {
    /// Text as it is, and other data in base 64. `kind` is the file's extension, and `deflated` its size in a zip.
    pub fn plain(kind: &str, data: &[u8], deflated: usize) -> Self {
        let media_type = media_type(kind, data);
        let Some(text) = as_text(data) else {
            // The model sees little of the pattern that deflate finds in the bytes.
            let cost = BASE64_BYTE_COST * (deflated + data.len()) as f64 / 2.0 + BASE64_URL_COST;
            return Self { text: format!("data:{media_type};base64,{}", BASE64_STANDARD_NO_PAD.encode(data)), cost };
        };
        // Code may put an image's URL into a `url()` or an attribute of its own. A URL loses its last spaces.
        let escapes = if kind == "svg" || text.ends_with(' ') { quote::URL_ANYWHERE } else { quote::URL_BODY };
        Self { text: format!("data:{media_type},{}", utf8_percent_encode(text, escapes)), cost: deflated as f64 }
    }

    pub fn or_cheaper(self, other: Option<Self>) -> Self {
        other.filter(|other| other.cost < self.cost).unwrap_or(self)
    }

    fn priced(text: String) -> Self {
        Self { cost: estimate(&text) / 8.0, text }
    }
}

impl Content<'_> {
    fn characters(&self) -> usize {
        match self {
            Self::Image(image) => image.colours.len() + 3 * image.colours.len() / image.width,
            Self::Bytes(bytes, _) => 3 * bytes.len(),
        }
    }
}

/// For each content its spelt form, if it has one. The shortest come first, while the allowance lasts.
pub fn spelt(contents: &[Option<Content>], effort: Effort) -> Vec<Option<DataUrl>> {
    let has_letters = |content: &Content| match content {
        Content::Image(image) => Palette::of(&[image], Order::FirstUse).is_some(),
        Content::Bytes(..) => true,
    };
    let mut chosen: Vec<(usize, &Content)> =
        (0..).zip(contents).filter_map(|(at, it)| Some((at, it.as_ref()?))).collect();
    chosen.retain(|(_, content)| content.characters() <= MOST_SPELT_CHARACTERS && has_letters(content));
    chosen.sort_by_key(|(_, content)| content.characters());

    let (mut urls, mut images, mut spent) = (vec![None; contents.len()], Vec::new(), 0);
    for (at, content) in chosen {
        spent += content.characters();
        match content {
            _ if spent > MOST_SPELT_CHARACTERS => break,
            Content::Image(image) => images.push((at, image)),
            Content::Bytes(bytes, kind) => {
                urls[at] = Some(DataUrl::priced(format!("data:{},{}", media_type(kind, bytes), escaped(bytes))));
            }
        }
    }
    let (places, images): (Vec<usize>, Vec<&Pixels>) = images.into_iter().unzip();
    places.into_iter().zip(pictures(&images, effort)).for_each(|(at, url)| urls[at] = Some(url));
    urls
}

/// The images under the palettes that suit them best together.
fn pictures(images: &[&Pixels], effort: Effort) -> Vec<DataUrl> {
    let orders: &[Order] = if effort == Effort::Fast {
        &[Order::FirstUse]
    } else {
        &[Order::FirstUse, Order::Brightness, Order::Frequency]
    };
    let sharing: &[bool] = if images.len() > 1 { &[false, true] } else { &[false] };
    let ways: Vec<_> = orders.iter().flat_map(|&order| sharing.iter().map(move |&shares| (order, shares))).collect();
    let spell = |&(order, shares): &(Order, bool)| {
        let shared = if shares { Some(Palette::of(images, order)?) } else { None };
        let url = |&image: &&Pixels| match &shared {
            Some(palette) => palette.spell(image),
            None => Palette::of(&[image], order)?.spell(image),
        };
        let urls: Vec<String> = images.iter().map(url).collect::<Option<_>>()?;
        Some((estimate(&urls.join("\"")) / 8.0, urls))
    };
    let spellings: Vec<_> = ways.par_iter().filter_map(spell).collect();
    let Some((together, texts)) = spellings.into_iter().min_by(|one, other| one.0.total_cmp(&other.0)) else {
        return Vec::new();
    };
    // They learn from each other, and share that gain by their costs alone.
    let mut urls: Vec<DataUrl> = texts.into_par_iter().map(DataUrl::priced).collect();
    let share = (together + PICTURE_CODE_COST) / urls.iter().map(|url| url.cost).sum::<f64>();
    urls.iter_mut().for_each(|url| url.cost *= share);
    urls
}
