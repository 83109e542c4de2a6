//! `smidge report`.

use std::path::PathBuf;

use super::build::watched;
use crate::cli::{self, EffortArg, Verdict};
use crate::config::Target;
use crate::error::{Error, Result};
use crate::page::is_among;
use crate::pipeline::Settings;
use crate::project::{Project, extension};
use crate::report::{History, Ledger, Report};
use crate::{cart, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, a page, a script or a cart
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The page to write [default: dist/report.html in the project]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The rules to build for [default: js13k, or the project's own]
    #[arg(long, value_enum)]
    target: Option<Target>,
    /// How long the build searches
    #[arg(long, value_enum, default_value = "default")]
    effort: EffortArg,
    /// Print every part as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut project = Project::open(&arguments.path)?.for_target(arguments.target);
    let output = arguments.output.clone().unwrap_or_else(|| project.dist().join("report.html"));
    if !is_among(&extension(&output), "html htm") {
        return Err(Error::file("write", &output, "the report is a page, so its name must end in .html"));
    }
    project.run_before()?;
    if let Some(path) = cart::find(&project, arguments.target)? {
        cart::report::run(&project, &path, &output, arguments.effort.into(), arguments.json)?;
        return Ok(Verdict::Pass);
    }
    let budget = project.budget()?;
    let site = super::init::load_or_guess(&mut project)?;
    output::probe(&output, &site.protected)?;
    let settings = Settings { explains: true, ..Settings::zip(&project, arguments.effort.into()) };
    let build = watched(&site, &settings)?;

    let ledger = Ledger::new(&project, &site, &build, settings.effort);
    let history = History::read(&project);
    let report =
        Report::new(&project, &site, &ledger, history.before(&ledger), &build, budget)?.with_savings(&build.savings);
    output::write_output(&output, report.page(&ledger).as_bytes(), arguments.output.is_some())?;
    if project.dist().is_dir() {
        history.record(ledger)?;
    }
    if arguments.json {
        cli::print(report.json(&output));
    } else {
        cli::print(format!("{}\nwrote {}", report.table(), cli::shorten_paths(&output.to_string_lossy())));
    }
    Ok(Verdict::Pass)
}
