//! What is checked: always a file on disk, as it would be submitted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use log::{info, warn};
use serde::Serialize;
use smidge_check::{Archive, Files, Verdict};
use smidge_pack::Effort;
use smidge_source::{Error, Result};

use super::hosted::Host;
use super::sites::{Built, Original, Unzipped};
use crate::build::{self, Build, Format, Settings};
use crate::output::{Stamp, build_and_write, usual_output};
use crate::project::config::Target;
use crate::project::record::{Record, checksum};
use crate::project::{PAGE_NAME, Project};
use crate::report::Coverage;
use crate::site::Site;
use crate::site::guess::load_or_guess;
use crate::site::shim::ENTRY_NAME;

/// How the file came to be.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    /// The command line names it.
    Given,
    /// An earlier build wrote it, from the same sources.
    Current,
    /// The same, but another tool has changed it since.
    Altered,
    /// This check wrote it.
    Built,
}

impl Provenance {
    /// To follow the file's name.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Given => "",
            Self::Current => ", current, so played as it is",
            Self::Altered => ", changed since its build, and played as it is",
            Self::Built => ", built and written now",
        }
    }
}

pub struct Subject {
    pub path: PathBuf,
    pub provenance: Provenance,
    pub archive: Archive,
    pub budget: usize,
    pub artefact: Arc<dyn smidge_check::Site>,
    pub source: Option<Arc<dyn smidge_check::Site>>,
    /// `None` for a zip that comes with no project.
    pub making: Option<Making>,
}

/// How smidge made the file, before anything else changed it.
pub struct Making {
    pub site: Site,
    pub build: Arc<Build>,
    host: Host,
}

impl Making {
    /// Another build of the same project, served as the file on disk is.
    pub fn serve(&self, build: &Build) -> Arc<dyn smidge_check::Site> {
        let members =
            build.artefact.members.iter().map(|member| (member.entry.name().to_owned(), member.data.to_vec()));
        let files = in_shim(&self.site, &build.artefact.file);
        self.host.around(files.unwrap_or_else(|| Files(members.collect())))
    }
}

/// For a JS1k project, the script and the page that runs it.
fn in_shim(site: &Site, script: &[u8]) -> Option<Files> {
    let page = site.shim?.contest_page(script);
    Some(Files([(ENTRY_NAME.to_owned(), script.to_vec()), (PAGE_NAME.to_owned(), page.into_bytes())].into()))
}

impl Subject {
    /// `original` is a zip that takes the place of the source.
    pub fn of_zip(path: &Path, original: Option<&Path>) -> Result<Self> {
        let archive = Archive::open(path)?;
        let source = original.map(|zip| Unzipped::open(zip).map(|site| Host::of_zip(zip).around(site))).transpose()?;
        Ok(Self {
            path: path.to_owned(),
            provenance: Provenance::Given,
            budget: Target::Js13k.budget()?,
            artefact: Host::of_zip(path).around(archive.files.clone()),
            source,
            making: None,
            archive,
        })
    }

    /// The form of the game that tells a search most.
    pub fn to_search(&self) -> Result<Arc<dyn smidge_check::Site>> {
        Ok(match &self.making {
            Some(Making { site, host, .. }) => host.around(Original::of(site)?.with_gauges()?),
            None => self.source.as_ref().unwrap_or(&self.artefact).clone(),
        })
    }

    /// Saves what ran, for the report to show.
    pub fn keep_coverage(&self, verdict: &Verdict) {
        let (Some(Making { site: Site { project, .. }, build, .. }), Some(account)) = (&self.making, &verdict.account)
        else {
            return;
        };
        let coverage = Coverage::of(project, &build.draft, &account.script, &account.unreached);
        if let Some(Err(error)) = coverage.map(|coverage| coverage.write(project)) {
            warn!("{error}");
        }
    }

    /// Ask after `before`, which may write the sources.
    pub fn of_project(project: &Project, effort: Effort) -> Result<Self> {
        let (budget, path) = (project.budget()?, usual_output(project));
        let site = load_or_guess(project)?;
        let warn = |warnings: &[String]| warnings.iter().for_each(|warning| warn!("{warning}"));
        warn(&site.warnings);
        let earlier = Stamp::of(&site).choices().and_then(|(recipe, lock, written)| {
            let is_same = checksum(&std::fs::read(&path).ok()?) == written;
            // Any other file that smidge wrote there came from other sources.
            let provenance = if is_same { Provenance::Current } else { Provenance::Altered };
            (is_same || !Record::beside(&path).holds(&path)).then_some((provenance, recipe, lock))
        });
        let (provenance, build) = if let Some((provenance, recipe, lock)) = earlier {
            (provenance, build::remake(&site, &recipe, &lock)?)
        } else {
            info!("building {}, which is missing or not from these sources", path.display());
            let settings = Settings::new(Format::of(&path)?, effort);
            let build = build_and_write(&site, settings, None, |site, settings| build::build(site, settings, &()))?;
            (Provenance::Built, build)
        };
        warn(&build.warnings);
        let archive = if site.shim.is_some() {
            let bytes = std::fs::read(&path).map_err(|error| Error::file("read", &path, error))?;
            Archive { files: in_shim(&site, &bytes).unwrap_or_default(), bytes, noun: "script" }
        } else {
            Archive::open(&path)?
        };
        let (host, files, build) = (Host::of(&site)?, archive.files.clone(), Arc::new(build));
        // A tool that only deflates the zip again leaves every position as it was.
        let has_same_page = files.0.values().any(|file| **file == *build.artefact.members[0].data);
        let artefact = match provenance {
            Provenance::Altered if !has_same_page => host.around(files),
            _ => host.around(Built { root: project.root.clone(), files, build: build.clone() }),
        };
        let source = Some(host.around(Original::of(&site)?));
        let making = Some(Making { site, build, host });
        Ok(Self { path, provenance, archive, budget, artefact, source, making })
    }
}
