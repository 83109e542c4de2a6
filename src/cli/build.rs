//! `smidge build`.

use std::path::{Path, PathBuf};

use log::info;
use smidge_source::{Error, Result, grouped, real};

use super::progress::Progress;
use super::summary::{Summary, files_of, size_of_file};
use super::{EffortArg, Verdict};
use crate::build::{self, Build, Format, Settings};
use crate::output::{build_and_write, report, usual_output};
use crate::project::Project;
use crate::project::config::Target;
use crate::site::Site;
use crate::site::guess::load_or_guess;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, a page, a script, a cart, or a finished .zip from any tool
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The file to write: .zip, .html, .js, .p8 or .p8.png [default: in the project's dist]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The rules to build for [default: js13k, or the project's own]
    #[arg(long, value_enum)]
    target: Option<Target>,
    /// How long to search; max saves its findings in smidge.lock
    #[arg(long, value_enum, default_value = "default")]
    effort: EffortArg,
    /// Print the sizes as one JSON object
    #[arg(long)]
    json: bool,
    /// Also write the page that `smidge report` would, from the same search
    #[arg(long, value_name = "PAGE")]
    report: Option<PathBuf>,
    /// For the Vite plugin: the folder that Vite wrote, the page in it, and a JSON list of the stale files there
    #[arg(long, hide = true, num_args = 3)]
    bundled: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut project = Project::open(&arguments.path)?.for_target(arguments.target);
    if let [folder, page, list] = &arguments.bundled[..] {
        project.use_bundled(folder, page, &project.vfs.text(list)?.json::<Vec<String>>()?)?;
    }
    project.run_before()?;
    if let Some(path) = crate::project::cart::find(&project, arguments.target)? {
        return super::cart::build(
            &project,
            &path,
            arguments.output.as_deref(),
            arguments.report.as_deref(),
            arguments.effort.into(),
            arguments.json,
        );
    }
    let budget = project.budget()?;
    let named = arguments.output.as_deref();
    let output = named.map_or_else(|| usual_output(&project), Path::to_owned);
    let page = arguments.report.as_deref();
    let settings = Settings::new(Format::of(&output)?, arguments.effort.into());
    if project.config.target == Target::Js1k && settings.format == Format::Zip {
        return Err(Error::file("write", &output, "a JS1k entry is a script, so its name must end in .js or .html"));
    }
    let site = load_or_guess(&project)?;
    if let Some(page) = page {
        let further = site.assets.iter().filter(|_| settings.format != Format::Zip).map(|it| &it.name);
        if further.map(|name| output.with_file_name(name)).chain([output.clone()]).any(|it| real(&it) == real(page)) {
            return Err(Error::file("write", page, "it is the output too; give the report another name"));
        }
        report::probe(page, &site.protected)?;
    }
    let previous_bytes = size_of_file(&output);
    let build = build_and_write(&site, settings, named, watched)?;
    for cliff in crate::report::cliffs(&site, &build) {
        info!("note: {}:{} costs {} bytes. {}", cliff.file, cliff.line, grouped(cliff.bytes), cliff.what);
    }
    let files = &files_of(&site, &build);
    let summary = Summary {
        output: &output,
        artefact: &build.artefact,
        stages: &build.stages,
        budget,
        previous_bytes,
        original: project.finished.as_ref(),
        files,
    };
    let verdict = summary.print(arguments.json);
    if let Some(page) = page {
        report::write(&site, &build, settings.effort, page, true)?;
    }
    Ok(verdict)
}

/// Builds with a progress bar, and prints the warnings.
pub fn watched(site: &Site, settings: Settings) -> Result<Build> {
    let warn = |warnings: &[String]| warnings.iter().for_each(|warning| log::warn!("{warning}"));
    site.notes.iter().for_each(|note| info!("note: {note}"));
    warn(&site.warnings);
    let build = build::build(site, settings, &Progress::start())?;
    warn(&build.warnings);
    Ok(build)
}
