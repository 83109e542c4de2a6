//! `smidge build`, `smidge check` and `smidge report` for a cart.

use std::path::Path;

use log::info;
use serde_json::json;
use smidge_pack::Effort;
use smidge_source::{Result, shown};

use super::Verdict;
use super::terminal::print;
use crate::build::cart::Built;
#[cfg(not(target_family = "wasm"))]
use crate::check::cart::Options;
use crate::output::cart::CartJob;
use crate::output::report;
use crate::project::Project;
use crate::project::record::Destination;
use crate::report::CartReport;
use crate::site::CartSite;

pub fn build(
    project: &Project,
    path: &Path,
    output: Option<&Path>,
    page: Option<&Path>,
    effort: Effort,
    as_json: bool,
) -> Result<Verdict> {
    let job = CartJob::new(project, path, output)?;
    page.map(|page| report::probe(page, &job.site.inputs)).transpose()?;
    let built = job.build(effort)?;
    let files = job.write(&built, effort)?;

    let is_over = built.size().is_over(built.budget);
    if as_json {
        let mut object = built.json();
        object["output"] = json!(files.first().map(|path| path.to_string_lossy()));
        print(object);
        if is_over {
            info!("{}", built.standing());
        }
    } else {
        print(built.standing());
        files.iter().for_each(|path| print(format!("wrote {}", shown(path))));
    }
    if let Some(page) = page {
        Destination::of(project, page, true).write(CartReport::new(project, path, &built, page)?.page.as_bytes())?;
    }
    Ok(if is_over { Verdict::Fail } else { Verdict::Pass })
}

#[cfg(not(target_family = "wasm"))]
pub fn check(project: &Project, path: &Path, options: &Options, as_json: bool) -> Result<Verdict> {
    let summary = crate::check::cart::check(project, path, options)?;
    print(if as_json { json!(summary).to_string() } else { summary.in_words().join("\n") });
    summary.has_passed().map(|has_passed| if has_passed { Verdict::Pass } else { Verdict::Fail })
}

pub fn report(project: &Project, path: &Path, place: Destination, effort: Effort, as_json: bool) -> Result<Verdict> {
    let output = place.path;
    let site = CartSite::load(project, path)?;
    report::probe(output, &site.inputs)?;
    let built = Built::new(&site, effort)?;
    built.warning.iter().for_each(|warning| log::warn!("{warning}"));
    let report = CartReport::new(project, path, &built, output)?;
    place.write(report.page.as_bytes())?;
    print(if as_json { report.json.to_string() } else { format!("{}\nwrote {}", report.table, shown(output)) });
    Ok(Verdict::Pass)
}
