//! What is checked: always a file on disk, as it would be submitted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use smidge_check::{Archive, Files};
use smidge_pack::Effort;

use super::hosted::Host;
use super::sites::{Built, Source};
use crate::artefact::{Format, PAGE_NAME};
use crate::cli;
use crate::commands::build::{build_and_write, usual_output};
use crate::config::Target;
use crate::error::{Error, Result};
use crate::output::{Record, Stamp};
use crate::pipeline::{self, Settings};
use crate::project::Project;
use crate::shim::{ENTRY_NAME, Shim};
use crate::site::Site;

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

pub struct Subject {
    pub path: PathBuf,
    pub provenance: Provenance,
    pub archive: Archive,
    pub budget: usize,
    pub artefact: Arc<dyn smidge_check::Site>,
    pub source: Option<Arc<dyn smidge_check::Site>>,
}

impl Subject {
    pub fn of_zip(path: &Path) -> Result<Self> {
        let archive = Archive::open(path)?;
        Ok(Self {
            path: path.to_owned(),
            provenance: Provenance::Given,
            budget: Target::Js13k.budget()?,
            artefact: Host::of_zip(path).around(archive.files.clone()),
            source: None,
            archive,
        })
    }

    pub fn of_project(project: &Project, effort: Effort) -> Result<Self> {
        let (budget, path) = (project.budget()?, usual_output(project));
        project.run_before()?;
        let site = Site::load(project)?;
        let warn = |warnings: &[String]| warnings.iter().for_each(|warning| cli::tell(format!("warning: {warning}")));
        warn(&site.warnings);
        let (provenance, build) = if path.is_file() && Stamp::of(project, &site).is_written() {
            (if Record::beside(&path).holds(&path) { Provenance::Current } else { Provenance::Altered }, None)
        } else {
            cli::tell(format!("building {}, which is missing or not from these sources", path.display()));
            let settings = Settings { format: Format::of(&path)?, ..Settings::zip(project, effort) };
            let build = build_and_write(project, &site, &settings, None, |site, settings| {
                pipeline::build(site, settings, &())
            })?;
            warn(&build.warnings);
            (Provenance::Built, Some(build))
        };
        let archive = match Shim::of(&site) {
            None => Archive::open(&path)?,
            Some(shim) => {
                let script = std::fs::read(&path).map_err(|error| Error::file("read", &path, error))?;
                let page = shim.contest_page(&script);
                let files = [(ENTRY_NAME.to_owned(), script.clone()), (PAGE_NAME.to_owned(), page.into_bytes())];
                Archive { bytes: script, noun: "script", files: Files(files.into()) }
            }
        };
        let (host, files) = (Host::of(project, &site)?, archive.files.clone());
        let artefact = match build {
            Some(build) => host.around(Built { root: project.root.clone(), files, build }),
            None => host.around(files),
        };
        let source = Some(host.around(Source::of(project, &site)?));
        Ok(Self { path, provenance, archive, budget, artefact, source })
    }
}
