//! `smidge report`.

use std::path::PathBuf;

use smidge_source::{Result, shown};

use super::build::watched;
use super::terminal::print;
use super::{EffortArg, Verdict};
use crate::build::{Format, Settings};
use crate::output::report;
use crate::project::Project;
use crate::project::config::Target;
use crate::project::record::Destination;
use crate::site::guess::load_or_guess;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, a page, a script, a cart, or a finished .zip from any tool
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
    let project = Project::open(&arguments.path)?.for_target(arguments.target);
    let output = arguments.output.clone().unwrap_or_else(|| project.dist().join("report.html"));
    project.run_before()?;
    if let Some(path) = crate::project::cart::find(&project, arguments.target)? {
        let place = Destination::of(&project, &output, arguments.output.is_some());
        return super::cart::report(&project, &path, place, arguments.effort.into(), arguments.json);
    }
    let site = load_or_guess(&project)?;
    report::probe(&output, &site.protected)?;
    let settings = Settings::new(Format::Zip, arguments.effort.into());
    let build = watched(&site, settings)?;
    let report = report::write(&site, &build, settings.effort, &output, arguments.output.is_some())?;
    if arguments.json {
        print(report.json(&output));
    } else {
        print(format!("{}\nwrote {}", report.table(), shown(&output)));
    }
    Ok(Verdict::Pass)
}
