//! `smidge build`.

use std::path::{Path, PathBuf};

use smidge_pack::Effort;

use super::summary::{Summary, files_of, size_of_file};
use crate::artefact::{Format, Place};
use crate::cli::{self, EffortArg, Verdict};
use crate::config::Target;
use crate::error::{Error, Result};
use crate::output::Stamp;
use crate::pipeline::{self, Build, Settings};
use crate::progress::Progress;
use crate::project::Project;
use crate::site::Site;
use crate::{cart, lock, output, report, shim};

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, a page, a script or a cart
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
    /// For the Vite plugin: the folder that Vite wrote, the page in it, and a JSON list of the stale files there
    #[arg(long, hide = true, num_args = 3)]
    bundled: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut project = Project::open(&arguments.path)?.for_target(arguments.target);
    if let [folder, page, list] = &arguments.bundled[..] {
        let stale = serde_json::from_str::<Vec<String>>(smidge_js::Source::read(list)?.text());
        project.use_bundled(folder, page, &stale.map_err(|error| Error::file("read", list, error))?)?;
    }
    project.run_before()?;
    if let Some(path) = cart::find(&project, arguments.target)? {
        return cart::build::run(&project, &path, arguments.output.as_deref(), arguments.effort.into(), arguments.json);
    }
    let budget = project.budget()?;
    let named = arguments.output.as_deref();
    let output = named.map_or_else(|| usual_output(&project), Path::to_owned);
    let settings = Settings { format: Format::of(&output)?, ..Settings::zip(&project, arguments.effort.into()) };
    if project.config.target == Target::Js1k && settings.format == Format::Zip {
        return Err(Error::file("write", &output, "a JS1k entry is a script, so its name must end in .js or .html"));
    }
    let site = super::init::load_or_guess(&mut project)?;
    let previous_bytes = size_of_file(&output);
    let build = build_and_write(&project, &site, &settings, named, watched)?;
    let files = &files_of(&project, &site, &build);
    let summary =
        Summary { output: &output, artefact: &build.artefact, stages: &build.stages, budget, previous_bytes, files };
    Ok(summary.print(arguments.json))
}

/// Where the artefact goes when no output is named.
pub fn usual_output(project: &Project) -> PathBuf {
    project.dist().join(if project.config.target == Target::Js1k { shim::ENTRY_NAME } else { "game.zip" })
}

/// Runs `build`, and writes its artefact and all that goes with it.
pub fn build_and_write(
    project: &Project,
    site: &Site,
    settings: &Settings,
    named: Option<&Path>,
    build: impl FnOnce(&Site, &Settings) -> Result<Build>,
) -> Result<Build> {
    let usual = usual_output(project);
    let output = named.unwrap_or(&usual);
    let saves_lock = settings.effort == Effort::Max;
    site.schemas.write_declarations()?;
    output::probe(output, &site.protected)?;
    if saves_lock {
        output::probe(&project.root.join(lock::FILE_NAME), &site.inputs)?;
    }
    let stamp = (output::real(output) == output::real(&usual)).then(|| Stamp::of(project, site));
    let build = build(site, settings)?;

    let is_among_sources = project.is_in_shipped_folder(&output::real(output));
    let place = Place { path: output, is_named: named.is_some(), is_among_sources };
    build.artefact.write(place, &site.protected, &site.assets)?;
    if let Some(shim) = shim::Shim::of(site).filter(|_| settings.format == Format::Js) {
        shim.write_beside(output)?;
    }
    if saves_lock {
        build.lock.write(&project.root)?;
    }
    stamp.map(|stamp| stamp.write(&build)).transpose()?;
    if named.is_none() {
        report::History::read(project).record(report::Ledger::new(project, site, &build, settings.effort))?;
    }
    Ok(build)
}

/// Builds with a progress bar, and prints the warnings.
pub fn watched(site: &Site, settings: &Settings) -> Result<Build> {
    let warn = |warnings: &[String]| warnings.iter().for_each(|warning| cli::tell(format!("warning: {warning}")));
    site.notes.iter().for_each(|note| cli::tell(format!("note: {note}")));
    warn(&site.warnings);
    let build = pipeline::build(site, settings, &Progress::start())?;
    warn(&build.warnings);
    Ok(build)
}
