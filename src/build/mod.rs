//! From a site to its artefact: pure steps that take a [`Choices`] value, and the tuner's prices for them.
//!
//! ```text
//! site --> assets --> scripts --> draft --> pack --> artefact
//!            ^-------- Choices -----^         |
//!            +--------- tuner <---- size -----+
//! ```
//! Each target has a file: `zip`, `script` for JS1k, and `cart`.

mod artefact;
mod assets;
pub mod cart;
mod choices;
mod data_url;
mod draft;
pub mod encodings;
mod extras;
mod globals;
mod golf;
pub mod image;
mod payload;
mod picture;
mod remake;
mod savings;
mod script;
mod scripts;
mod steps;
mod zip;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smidge_js::Program;
use smidge_pack::{Crushed, Effort, Monitor, Packed};
use smidge_source::{LeftAlone, Location, Result};

use crate::project::lock::Lock;
use crate::site::Site;
pub use artefact::{Artefact, Format, Member};
use choices::Choices;
pub use choices::PageChoices;
pub use draft::Draft;
pub use remake::remake;
pub use savings::savings;
use steps::Steps;

pub const TOO_LONG_TO_PACK: &str = "the text is past the model packer's limit of 1 MiB, so it is only deflated";
/// How many of the 54 one-letter names a dirty decoder can do without.
pub const SPARE_LETTERS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub format: Format,
    pub effort: Effort,
}

impl Settings {
    pub fn new(format: Format, effort: Effort) -> Self {
        Self { format, effort }
    }
}

/// What a build's search decided, beside what its lock holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub choices: Choices,
    pub is_golfed: bool,
    /// The crusher's, if the script was crushed.
    pub rules: Option<Vec<String>>,
}

pub struct Build {
    pub artefact: Artefact,
    /// The steps ahead of the zip, and the size after each.
    pub stages: Vec<(&'static str, usize)>,
    pub warnings: Vec<String>,
    /// The lock file, with this build's findings.
    pub lock: Lock,
    pub recipe: Recipe,
    /// What the page was made from.
    pub draft: Arc<Draft>,
    /// `None` when the page is smaller without a decoder.
    pub packed: Option<Packed>,
    /// For the js1k target: `None` when the script is smaller as it is.
    pub crushed: Option<Crushed>,
    /// Each asset that ships, by its index in the site, with its URL: a name in the zip, or a `data:` URL.
    pub asset_urls: Vec<(usize, String)>,
    /// The further programs, minified, in the site's order.
    pub extras: Vec<Program>,
    /// The properties that could not be renamed.
    pub kept: Vec<smidge_js::KeptProperty>,
    /// What else is left as it is at a cost.
    pub left_alone: Vec<LeftAlone>,
}

impl Build {
    /// `main` is the page or script that `recipe` gives.
    fn new(steps: &Steps, recipe: Recipe, main: Member, lock: Lock) -> Result<Self> {
        let (choices, site) = (&recipe.choices, steps.site);
        let (plain, further) = (steps.plain(choices)?, steps.further_files(choices));
        let further_bytes: usize = further.iter().map(|member| member.data.len()).sum();
        let script_bytes = site.shim.map(|_| main.data.len());
        let minified = if site.shim.is_some() { plain.text.text.len() } else { plain.file().len() };
        Ok(Self {
            stages: vec![
                ("source", site.source_bytes),
                ("minified", minified + further_bytes),
                ("packed", main.data.len() + further_bytes),
            ],
            artefact: Artefact { script_bytes, ..Artefact::new(steps.settings.format, main, further)? },
            warnings: steps.warnings(),
            draft: steps.draft(choices)?.unwrap_or(plain),
            packed: None,
            crushed: None,
            asset_urls: steps.assets.shipped(choices),
            extras: steps.extras.iter().map(|(program, _)| program.clone()).collect(),
            kept: steps.minifier.properties.kept().to_vec(),
            left_alone: steps.left_alone()?,
            lock,
            recipe,
        })
    }

    /// The original of a position that a browser reports in the page: from 1, with columns in UTF-16 units.
    pub fn locate(&self, line: usize, column: usize) -> Option<Location> {
        self.draft.counted_from.as_ref().map_or(&self.draft.text, Program::mapped).locate(line, column)
    }
}

/// Builds in memory, starting from the hints in the site's lock file.
pub fn build(site: &Site, settings: Settings, monitor: &dyn Monitor) -> Result<Build> {
    let mut lock = site.lock.clone().unwrap_or_default();
    let quick = Settings::new(settings.format, Effort::Fast);
    let size = |variant: &Site| Ok(for_target(variant, quick, lock.clone(), &())?.artefact.counted().1);
    let chosen = encodings::choose(site, settings.effort, lock.get().unwrap_or_default(), size, monitor)?;
    chosen.iter().for_each(|encodings| lock.set(encodings));
    let recoded = chosen.map(|encodings| site.with_encodings(encodings)).transpose()?;
    let mut build = for_target(recoded.as_ref().unwrap_or(site), settings, lock, monitor)?;
    build.warnings.extend(site.lock.as_ref().err().map(|error| format!("{error}; building without it")));
    Ok(build)
}

/// About the bytes that count against the budget after a fast build, sooner than that build could tell.
/// `page` holds the layout from one call to the next.
pub fn estimate(site: &Site, page: &mut Option<PageChoices>, monitor: &dyn Monitor) -> Result<usize> {
    let is_plain = site.project.config.golf().is_none() && site.schemas.all().is_empty();
    match is_plain.then(|| zip::estimate(site, page, monitor)).transpose()?.flatten() {
        Some(bytes) => Ok(bytes),
        None => Ok(build(site, Settings::new(Format::Zip, Effort::Fast), monitor)?.artefact.counted().1),
    }
}

fn for_target(site: &Site, settings: Settings, lock: Lock, monitor: &dyn Monitor) -> Result<Build> {
    if site.shim.is_some() {
        return script::build(site, settings, lock, monitor);
    }
    let Some(golfed) = golf::build_page(site, settings, lock.clone(), monitor)? else {
        return zip::build(site, settings, lock, monitor);
    };
    let is_smaller = |packed: &Build| packed.artefact.zip_bytes < golfed.artefact.zip_bytes;
    let packed = zip::build(site, Settings { effort: Effort::Fast, ..settings }, lock, &())?;
    // A search gains a few percent for the model, so it is worth its time only in a close race.
    if packed.packed.is_none() || packed.artefact.zip_bytes > golfed.artefact.zip_bytes * 21 / 20 {
        return Ok(if is_smaller(&packed) { packed } else { golfed });
    }
    let packed = zip::build(site, settings, golfed.lock.clone(), monitor)?;
    Ok(if is_smaller(&packed) { packed } else { Build { lock: packed.lock, ..golfed } })
}

/// The site's scripts as one text, tuned to pack well but not packed.
pub fn minify(site: &Site, effort: Effort, monitor: &dyn Monitor) -> Result<String> {
    let steps = Steps::new(site, Settings::new(Format::Js, effort), None)?;
    let choices = zip::tune(&steps, &site.lock.clone().unwrap_or_default(), monitor)?;
    // The URLs of assets stay as they were written.
    let scripts = steps.minifier.minify(&choices, BTreeMap::new())?;
    Ok(scripts.iter().map(|script| script.program.text()).collect::<Vec<_>>().join(";"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;

    struct Stopped {
        abandoned: bool,
    }

    impl Monitor for Stopped {
        fn stopped(&self) -> bool {
            true
        }

        fn abandoned(&self) -> bool {
            self.abandoned
        }
    }

    fn site_in_memory(files: &[(&str, &str)]) -> Site {
        let root = std::path::absolute("/no such folder").unwrap();
        let files = BTreeMap::from_iter(files.iter().map(|(name, text)| (root.join(name), text.as_bytes().to_vec())));
        Site::load(&Project::open_in(smidge_source::Vfs::new(files), &root).unwrap()).unwrap()
    }

    #[test]
    fn a_project_builds_without_a_disk() {
        let site = site_in_memory(&[
            ("smidge.toml", "define.LIVES = 31337"),
            ("index.html", "<link rel=stylesheet href=a.css><p>a<script src=src/a.ts></script>"),
            ("a.css", "p { color: tan }"),
            ("src/a.ts", "const lives: number = LIVES; alert(lives)"),
            ("public/map.txt", "#.#"),
        ]);
        let members = build(&site, Settings::new(Format::Zip, Effort::Fast), &()).unwrap().artefact.members;
        assert_eq!(*members[0].data, *b"<style>p{color:tan}</style><p>a<script>alert(31337)</script>");
        assert_eq!((members[1].entry.name(), &*members[1].data), ("map.txt", &b"#.#"[..]));
    }

    #[test]
    fn the_estimate_is_near_a_fast_build() {
        let mut page = None;
        for lines in [1, 150, 1500, 1400] {
            let code: String =
                (0..lines).map(|line| format!("if (innerWidth > {}) alert({line});", line * 7919 % 997)).collect();
            let site =
                site_in_memory(&[("index.html", "<script src=a.js></script>"), ("a.js", &code), ("public/a.txt", "#")]);
            let bytes = build(&site, Settings::new(Format::Zip, Effort::Fast), &()).unwrap().artefact.zip_bytes;
            let estimate = estimate(&site, &mut page, &()).unwrap();
            assert!(estimate.abs_diff(bytes) <= 2 + bytes / 200, "{estimate} for {bytes}");
        }
    }

    #[test]
    fn a_stopped_build_is_finished_unless_it_is_abandoned() {
        let site = site_in_memory(&[("index.html", "<script>alert(1)</script>")]);
        let outcome = |abandoned| build(&site, Settings::new(Format::Zip, Effort::Default), &Stopped { abandoned });
        assert!(outcome(false).is_ok());
        assert_eq!(outcome(true).err().unwrap().to_string(), "the build was abandoned");
    }
}
