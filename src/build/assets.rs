//! The forms in which each asset can ship: under its name, under a short one, or as a `data:` URL.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use smidge_pack::Effort;
use smidge_pack::zip::Entry;
use smidge_page::quote;
use smidge_source::{Error, LeftAlone, Result, extension, is_among};

use super::Settings;
use super::artefact::{Format, Member};
use super::choices::{Choices, Layout};
use super::data_url::{self, Content, DataUrl, SNIFFED};
use super::image::{self, Leave, Pixels};
use crate::project::PAGE_NAME;
use crate::project::transformation::Transformation;
use crate::site::{Asset, Freedom, PNG_SIGNATURE, Site};

/// A larger file gains too little from a long deflate search, and too much slows the decoder, to be worth either.
const SMALL_FILE_BYTES: usize = 64 << 10;
/// A long search seldom takes more off an image than this share of what a quick one leaves.
const MOST_THOROUGH_GAIN: f64 = 0.15;

struct Shipped {
    /// Its index in the site.
    index: usize,
    member: Member,
    renamable: bool,
    data_url: Option<Forms>,
}

/// A `data:` URL for the model, and one for a page that ships unpacked, which gains nothing from a spelt form.
struct Forms {
    packed: DataUrl,
    unpacked: String,
}

impl Forms {
    fn of(plain: DataUrl, spelt: Option<DataUrl>) -> Self {
        Self { unpacked: plain.text.clone(), packed: plain.or_cheaper(spelt) }
    }
}

/// Files with the same contents must keep URLs that differ, since code may use those as keys. A fragment does that;
/// with a dot, it is no drawing's id.
fn tell_twins_apart<'f>(all: impl Iterator<Item = &'f mut Forms>) {
    let mut counts: [BTreeMap<String, usize>; 2] = Default::default();
    for forms in all {
        for (url, counts) in [&mut forms.packed.text, &mut forms.unpacked].into_iter().zip(&mut counts) {
            let count = *counts.entry(url.clone()).and_modify(|count| *count += 1).or_default();
            if count > 0 {
                *url += &format!("#.{count}");
            }
        }
    }
}

pub struct Assets<'a> {
    site: &'a Site,
    shipped: Vec<Shipped>,
    /// A better URL for each image that the code holds as one.
    embedded: BTreeMap<String, Forms>,
    /// The code is so short that it may ship unpacked. A longer one is spared a second form, which takes time to minify.
    is_short: bool,
    shorten_names: bool,
    pub warnings: Vec<String>,
    /// Why those that could be renamed or inlined are not.
    pub left_alone: Option<LeftAlone>,
}

impl<'a> Assets<'a> {
    /// `strings` are those of the page's minified code, with the assets' original names; none if it has no assets.
    pub fn new(site: &'a Site, strings: &[String], is_short: bool, settings: Settings) -> Result<Self> {
        let what = "no asset is renamed or inlined";
        let why = "code may look into the URL of one".to_owned();
        let inspected = site.url_inspection().map(|cause| LeftAlone { what: what.to_owned(), why, cause, name: None });
        let read_back = inspected.or(site.observers.tests_urls(&site.nodes).map(|cause| cause.costs(what)));
        let is_read_back = read_back.is_some();
        // The minifier may have joined a name to other text.
        let is_left = |literal: &String| strings.iter().any(|it| it.contains(literal));
        let is_live = |asset: &Asset| asset.required || asset.literals.keys().any(is_left);
        let live: Vec<usize> = (0..site.assets.len()).filter(|&index| is_live(&site.assets[index])).collect();
        let freedom = |asset: &Asset| if is_read_back { Freedom::Fixed } else { asset.freedom };
        let mut embedded = if is_read_back { Vec::new() } else { site.embedded_images()? };
        embedded.retain(|(literal, _)| strings.is_empty() || is_left(literal));

        // A file whose name must stay may be one that is meant to be taken apart.
        let free = Leave { may_convert: settings.format == Format::Zip, may_clear: !site.shows_hidden_colours() };
        let leave = |asset: &Asset| if freedom(asset) > Freedom::Fixed { free } else { Leave::default() };
        let config = &site.project.config;
        let has_model = config.allows(Transformation::Packing) && config.golf().is_none();
        let files = live.iter().map(|&index| &site.assets[index]);
        let contents = files.map(|it| (has_model && freedom(it) == Freedom::Inline).then(|| content(it, free))?);
        let images = embedded.iter().map(|(_, data)| has_model.then(|| Pixels::of(data, free).map(Content::Image))?);
        let mut spelt = data_url::spelt(&contents.chain(images).collect::<Vec<_>>(), settings.effort);

        let better = |((literal, data), spelt): ((String, Vec<u8>), _)| {
            let data = recompressed(&data, Leave { may_convert: true, ..free }, &spelt, settings.effort).ok()?;
            Some((literal, Forms::of(DataUrl::plain("png", &data, data.len()), spelt)))
        };
        let mut embedded: BTreeMap<_, _> =
            embedded.into_par_iter().zip(spelt.split_off(live.len())).filter_map(better).collect();
        let prepare = |(&index, spelt): (&usize, _)| {
            let asset = &site.assets[index];
            ship(index, asset, freedom(asset), leave(asset), spelt, settings.effort)
        };
        let (mut shipped, warnings): (Vec<Shipped>, Vec<_>) = live.par_iter().zip(spelt).map(prepare).unzip();
        tell_twins_apart(shipped.iter_mut().filter_map(|it| it.data_url.as_mut()).chain(embedded.values_mut()));
        let warnings = warnings.into_iter().flatten().collect();
        let left_alone = read_back.filter(|_| live.iter().any(|&index| site.assets[index].freedom > Freedom::Fixed));
        // Beside an output that is not a zip, a made-up name could land on one of the user's own files.
        let assets = Self {
            site,
            shipped,
            embedded,
            is_short,
            shorten_names: settings.format == Format::Zip,
            warnings,
            left_alone,
        };
        assets.refuse_clashes()?;
        Ok(assets)
    }

    fn keeps_name(&self, shipped: &Shipped) -> bool {
        !(shipped.renamable && self.shorten_names)
    }

    fn form(&self, forms: &Forms, choices: &Choices) -> String {
        if self.is_short && choices.page.layout == Layout::Plain { &forms.unpacked } else { &forms.packed.text }.clone()
    }

    fn refuse_clashes(&self) -> Result<()> {
        let mut paths = BTreeMap::new();
        for shipped in self.shipped.iter().filter(|shipped| self.keeps_name(shipped)) {
            let Asset { name, path, .. } = &self.site.assets[shipped.index];
            if let Some(other) = paths.insert(name, path) {
                return Err(Error::file(
                    "ship",
                    path,
                    format!("{} is called {name} in the output too", other.display()),
                ));
            }
        }
        Ok(())
    }

    /// Whether a script, stylesheet or framed text is decoded as the page is, and would suffer from a guess.
    pub fn inherit_charset(&self) -> bool {
        let is_text = |member: &Member| {
            is_among(&extension(member.entry.name()), "js mjs cjs css html htm")
                || self.site.has_frames() && str::from_utf8(&member.data).is_ok()
        };
        self.shipped.iter().any(|shipped| is_text(&shipped.member) && !shipped.member.data.is_ascii())
    }

    /// Each asset that could be inlined, with a guess at the bytes that this would save.
    pub fn inlining_gains(&self) -> Vec<(&'a str, f64)> {
        let gains = self.shipped.iter().filter_map(|shipped| {
            let (asset, url) = (&self.site.assets[shipped.index], &shipped.data_url.as_ref()?.packed);
            let entry = shipped.member.entry.clone().renamed("a").zip_bytes() as f64;
            Some((asset.name.as_str(), entry - url.cost * asset.uses.max(1) as f64))
        });
        gains.collect()
    }

    /// Each asset that ships, and its name in the output unless it is inlined.
    fn placed(&self, choices: &Choices) -> Vec<(&Shipped, Option<String>)> {
        let kept = self.shipped.iter().filter(|shipped| self.keeps_name(shipped)).map(|it| it.member.entry.name());
        let names = kept.chain(self.site.extras.iter().map(|extra| extra.name.as_str())).chain([PAGE_NAME]);
        let taken: BTreeSet<String> = names.map(|name| name.split('/').next().unwrap_or(name).to_lowercase()).collect();
        let mut numbers = 0..;
        let placed = self.shipped.iter().map(|shipped| {
            let name = shipped.member.entry.name();
            if shipped.data_url.is_some() && choices.page.inlined.contains(name) {
                return (shipped, None);
            }
            if self.keeps_name(shipped) {
                return (shipped, Some(name.to_owned()));
            }
            let kind = extension(name);
            let ending = if is_among(&kind, SNIFFED) || kind.is_empty() { String::new() } else { format!(".{kind}") };
            (shipped, numbers.by_ref().map(|number| short_name(number) + &ending).find(|it| !taken.contains(it)))
        });
        placed.collect()
    }

    /// Each asset that ships, by its index in the site, with its URL.
    pub fn shipped(&self, choices: &Choices) -> Vec<(usize, String)> {
        let url = |shipped: &Shipped, name: Option<String>| {
            name.map(|it| quote::url_path(&it)).or_else(|| Some(self.form(shipped.data_url.as_ref()?, choices)))
        };
        self.placed(choices).into_iter().map(|(it, name)| (it.index, url(it, name).unwrap_or_default())).collect()
    }

    /// The URL of every asset of the site. Only dead code names those that do not ship.
    pub fn urls(&self, choices: &Choices) -> Vec<String> {
        let mut urls: Vec<String> = self.site.assets.iter().map(|asset| quote::url_path(&asset.name)).collect();
        for (index, url) in self.shipped(choices) {
            urls[index] = url;
        }
        urls
    }

    /// The new value of each string literal that must change.
    pub fn rewrites(&self, choices: &Choices) -> BTreeMap<String, String> {
        let (urls, embedded) = (self.urls(choices), self.embedded.iter());
        let mut rewrites: BTreeMap<_, _> =
            embedded.map(|(url, forms)| (url.clone(), self.form(forms, choices))).collect();
        for shipped in &self.shipped {
            let (asset, url) = (&self.site.assets[shipped.index], &urls[shipped.index]);
            for (literal, suffix) in &asset.literals {
                // The zip may be unpacked in any folder, so no URL may start above it.
                let leaves_folder = literal.starts_with('/') || literal.contains("../");
                if (shipped.renamable || leaves_folder) && literal != url {
                    rewrites.insert(literal.clone(), format!("{url}{suffix}"));
                }
            }
        }
        rewrites
    }

    pub fn members(&self, choices: &Choices) -> Vec<Member> {
        let renamed = |Member { data, entry }, name: &str| Member { data, entry: entry.renamed(name) };
        self.placed(choices).into_iter().filter_map(|(it, name)| Some(renamed(it.member.clone(), &name?))).collect()
    }
}

/// What the model may be able to see into: the pixels of a PNG, or data that is neither text nor compressed.
fn content(asset: &Asset, leave: Leave) -> Option<Content<'_>> {
    let (data, kind) = (&asset.data, extension(&asset.name));
    if data.starts_with(PNG_SIGNATURE) {
        return (!asset.keeps_bytes && data.len() <= SMALL_FILE_BYTES)
            .then(|| Pixels::of(data, leave).map(Content::Image))?;
    }
    let has_pattern = || smidge_pack::deflate_roughly(data).len() < data.len() * 9 / 10;
    (data.len() <= SMALL_FILE_BYTES && data_url::as_text(data).is_none() && has_pattern())
        .then_some(Content::Bytes(data, kind))
}

/// A smaller PNG or WebP, with a long search only if that could beat the image's `spelt` form.
fn recompressed(png: &[u8], leave: Leave, spelt: &Option<DataUrl>, effort: Effort) -> Result<Vec<u8>, String> {
    if let Some(spelt) = spelt.as_ref().filter(|_| effort > Effort::Fast) {
        let quick = image::smallest(png, leave, Effort::Fast)?;
        if spelt.cost < quick.len() as f64 * (1.0 - MOST_THOROUGH_GAIN) {
            return Ok(quick);
        }
    }
    image::smallest(png, leave, effort)
}

/// Also gives a warning, if the asset is a damaged image.
fn ship(
    index: usize,
    asset: &Asset,
    freedom: Freedom,
    leave: Leave,
    spelt: Option<DataUrl>,
    effort: Effort,
) -> (Shipped, Option<String>) {
    let (mut data, mut warning) = (asset.data.clone(), None);
    if data.starts_with(PNG_SIGNATURE) && !asset.keeps_bytes {
        match recompressed(&data, leave, &spelt, effort) {
            Ok(smaller) => data = smaller,
            Err(cause) => warning = Some(format!("{} ships as it is: {cause}", asset.path.display())),
        }
    }
    let is_small = data.len() <= SMALL_FILE_BYTES;
    let entry = Entry::new(&asset.name, &data, if is_small { effort } else { Effort::Fast });
    let data_url = (freedom == Freedom::Inline && is_small)
        .then(|| Forms::of(DataUrl::plain(&extension(&asset.name), &data, entry.body_bytes()), spelt));
    let renamable = freedom > Freedom::Fixed;
    (Shipped { index, member: Member { data: data.into(), entry }, renamable, data_url }, warning)
}

/// `a` to `z`, then `a0`. Upper case would clash where file names ignore it.
fn short_name(number: usize) -> String {
    let letter = |number: usize| char::from(b'a' + (number % 26) as u8);
    match number {
        0..26 => letter(number).to_string(),
        _ => format!("{}{}", letter(number), number / 26 - 1),
    }
}
