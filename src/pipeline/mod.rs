//! From a site to its artefact: pure steps that take a [`Choices`] value, under one tuner that judges by size.
//!
//! ```text
//! site --> assets --> scripts --> draft --> pack --> artefact
//!            ^-------- Choices -----^         |
//!            +--------- tuner <---- size -----+
//! ```

mod assets;
mod choices;
mod draft;
mod extras;
mod globals;
mod golf;
mod golf_tuner;
pub mod image;
mod properties;
mod remake;
mod script_tuner;
mod steps;
mod tuner;

use std::path::PathBuf;
use std::sync::Arc;

use smidge_js::{Location, Program};
use smidge_pack::{Crushed, Effort, MAX_TEXT_BYTES, Monitor, Packed, Plan};

pub use choices::Choices;
pub use draft::Draft;
pub use remake::{Recipe, remake};
use script_tuner::ScriptTuner;
use steps::Steps;
use tuner::Tuner;

use crate::artefact::{Artefact, Format, Member};
use crate::error::Result;
use crate::lock::Lock;
use crate::progress::{Stretch, unless_abandoned};
use crate::project::Project;
use crate::site::Site;
use crate::traced::Traced;

pub const TOO_LONG_TO_PACK: &str = "the text is past the model packer's limit of 1 MiB, so it is only deflated";
/// How many of the 54 one-letter names a dirty decoder can do without.
pub const SPARE_LETTERS: usize = 20;
/// The share of the progress bar that tuning takes, in percent. The packer's own search takes the rest.
const TUNING_SHARE: usize = 30;

#[derive(Clone, Debug)]
pub struct Settings {
    pub format: Format,
    pub effort: Effort,
    /// The folder of the lock file to start from.
    pub root: PathBuf,
    /// Also measure what each transformation saves, and list what is left alone.
    pub explains: bool,
}

impl Settings {
    pub fn zip(project: &Project, effort: Effort) -> Self {
        Self { format: Format::Zip, effort, root: project.root.clone(), explains: false }
    }
}

pub struct Build {
    pub artefact: Artefact,
    /// The steps ahead of the zip, and the size after each.
    pub stages: Vec<(&'static str, usize)>,
    /// The bytes that each family of transformations saves, if [`Settings::explains`] asks for them.
    pub savings: Vec<(&'static str, i64)>,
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
    pub extras: Vec<Arc<Program>>,
    /// The properties that could not be renamed.
    pub kept: Vec<smidge_js::KeptProperty>,
    /// What else is left as it is at a cost, if [`Settings::explains`] asks for it.
    pub left_alone: Vec<smidge_js::LeftAlone>,
}

impl Build {
    /// The original of a position that a browser reports in the page: from 1, with columns in UTF-16 units.
    pub fn locate(&self, line: usize, column: usize) -> Option<Location> {
        match &self.draft.counted_from {
            Some(program) => Traced::from(program).locate(line, column),
            None => self.draft.text.locate(line, column),
        }
    }
}

/// Builds in memory. Nothing is written, and only the lock file is read.
pub fn build(site: &Site, settings: &Settings, monitor: &dyn Monitor) -> Result<Build> {
    let mut warnings = Vec::new();
    let mut lock = Lock::read(&settings.root).unwrap_or_else(|error| {
        warnings.push(format!("{error}; building without it"));
        Lock::default()
    });
    let recoded = crate::schemas::recode(site, settings, &lock, monitor)?;
    let site = recoded.as_ref().unwrap_or(site);
    site.schemas.save(&mut lock);
    if let Some(shim) = crate::shim::Shim::of(site) {
        return golf::build_script(site, shim, settings, lock, warnings, monitor);
    }
    let Some(golfed) = golf::build_page(site, settings, &lock, &warnings, monitor)? else {
        return build_page(site, settings, lock, warnings, monitor);
    };
    let packed =
        build_page(site, &Settings { effort: Effort::Fast, ..settings.clone() }, lock.clone(), warnings.clone(), &())?;
    // A search gains a few percent for the model, so it is worth its time only in a close race.
    if packed.packed.is_none() || packed.artefact.zip_bytes > golfed.artefact.zip_bytes * 21 / 20 {
        return Ok(if packed.artefact.zip_bytes < golfed.artefact.zip_bytes { packed } else { golfed });
    }
    let packed = build_page(site, settings, golfed.lock.clone(), warnings, monitor)?;
    Ok(if packed.artefact.zip_bytes < golfed.artefact.zip_bytes {
        packed
    } else {
        Build { lock: packed.lock, ..golfed }
    })
}

fn build_page(
    site: &Site,
    settings: &Settings,
    mut lock: Lock,
    mut warnings: Vec<String>,
    monitor: &dyn Monitor,
) -> Result<Build> {
    let effort = settings.effort;
    let steps = Steps::new(site, settings, None)?;
    warnings.extend(steps.warnings());

    let tuning = Stretch { whole: monitor, from: 0, to: TUNING_SHARE };
    let (mut choices, plan) = Tuner::new(&steps, effort, &tuning).tune(&lock)?;
    unless_abandoned(monitor)?;
    let plain = steps.plain(&choices)?;
    let mut draft = steps.draft(&choices)?.unwrap_or(plain.clone());
    let searching = Stretch { whole: monitor, from: TUNING_SHARE, to: 100 };
    let mut packed = draft.job().map(|job| smidge_pack::pack(&job, plan.as_ref(), effort, &searching)).transpose()?;
    let packed_page = packed.as_ref().map(|packed| Member::page(&packed.file, packed.deflated.clone()));

    let page = match packed_page {
        None => deflated_page(&plain.file(), effort),
        Some(page) => match deflated_page_within(&plain.file(), page.entry.body_bytes(), effort) {
            None => page,
            Some(smaller) => {
                (draft, packed, choices) = (plain.clone(), None, choices.unpacked());
                smaller
            }
        },
    };
    if packed.is_none() && plain.text.text().len() > MAX_TEXT_BYTES {
        warnings.push(TOO_LONG_TO_PACK.to_owned());
    }
    let explained = packed.as_ref().filter(|_| settings.explains);
    let savings = explained.map(|packed| ScriptTuner::new(&steps, Some(&packed.plan), effort, &()).savings(&choices));
    let savings = savings.transpose()?.unwrap_or_default();
    choices.save(&mut lock);
    if let Some(packed) = &packed {
        lock.set::<Plan>(&packed.plan);
    }

    let further = steps.further_files(&choices);
    let further_bytes: usize = further.iter().map(|member| member.data.len()).sum();
    let stages = vec![
        ("source", site.source_bytes),
        ("minified", plain.file().len() + further_bytes),
        ("packed", page.data.len() + further_bytes),
    ];
    Ok(Build {
        artefact: Artefact::new(settings.format, page, further)?,
        stages,
        savings,
        warnings,
        lock,
        recipe: Recipe { choices: choices.clone(), is_golfed: false, rules: None },
        draft,
        packed,
        crushed: None,
        asset_urls: steps.assets.shipped(&choices),
        kept: steps.kept_properties(),
        left_alone: steps.left_alone(settings)?,
        extras: steps.extras.into_iter().map(|(program, _)| program).collect(),
    })
}

/// The site's scripts as one text, tuned to pack well but not packed.
pub fn minify(site: &Site, settings: &Settings, monitor: &dyn Monitor) -> Result<String> {
    let steps = Steps::new(site, settings, None)?;
    let (choices, _) =
        Tuner::new(&steps, settings.effort, monitor).tune(&Lock::read(&settings.root).unwrap_or_default())?;
    let scripts = steps.scripts_alone(&choices)?;
    Ok(scripts.iter().map(|script| script.program.text()).collect::<Vec<_>>().join(";"))
}

pub fn deflated_page(text: &str, effort: Effort) -> Member {
    Member::page(text, smidge_pack::deflate(text.as_bytes(), effort))
}

/// The deflated page, if it takes at most `bytes`. Quick tries rule out most, and spare them the slow one.
pub fn deflated_page_within(text: &str, bytes: usize, effort: Effort) -> Option<Member> {
    if smidge_pack::deflate_roughly(text.as_bytes()).len() > bytes + bytes / 12 {
        return None;
    }
    let quick = deflated_page(text, Effort::Fast);
    let is_close = quick.entry.body_bytes() <= bytes + bytes / 25;
    let page = if is_close && effort > Effort::Fast { deflated_page(text, effort) } else { quick };
    (page.entry.body_bytes() <= bytes).then_some(page)
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[test]
    fn a_stopped_build_is_finished_unless_it_is_abandoned() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("index.html"), "<script>alert(1)</script>").unwrap();
        let project = Project::open(folder.path()).unwrap();
        let site = Site::load(&project).unwrap();
        let outcome = |abandoned| build(&site, &Settings::zip(&project, Effort::Default), &Stopped { abandoned });
        assert!(outcome(false).is_ok());
        assert_eq!(outcome(true).err().unwrap().to_string(), "the build was abandoned");
    }
}
