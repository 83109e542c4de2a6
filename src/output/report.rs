//! Puts a report's page on the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use smidge_pack::Effort;
use smidge_source::{Error, Result, extension, is_among};

use crate::build::Build;
use crate::project::record::Destination;
use crate::project::writing;
use crate::report::{History, Ledger, Report};
use crate::site::Site;

/// Fails now, not after a long search, if the page cannot be written.
pub fn probe(path: &Path, inputs: &BTreeSet<PathBuf>) -> Result<()> {
    if !is_among(&extension(path), "html htm") {
        return Err(Error::file("write", path, "the report is a page, so its name must end in .html"));
    }
    writing::probe(path, inputs)
}

/// `is_named` says that the user gave `path`, and so agreed to replace the file there.
pub fn write(site: &Site, build: &Build, effort: Effort, path: &Path, is_named: bool) -> Result<Report> {
    let ledger = Ledger::new(site, build, effort);
    let history = History::read(&site.project);
    let report = Report::new(site, &ledger, history.before(&ledger), build)?;
    Destination::of(&site.project, path, is_named).write(report.page(&ledger).as_bytes())?;
    if site.project.dist().is_dir() {
        history.record(ledger)?;
    }
    Ok(report)
}
