//! `smidge check`.

mod hosted;
mod sites;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::ValueEnum;
use smidge_check::{Archive, Browser, Engine, Files, Options};

use crate::artefact::PAGE_NAME;
use crate::cli::{self, EffortArg, Verdict};
use crate::config::Target;
use crate::error::{Error, Result};
use crate::output;
use crate::pipeline::{self, Settings};
use crate::project::{self, Project};
use crate::shim::{self, ENTRY_NAME, Header};
use crate::site::Site;
use hosted::Host;
use summary::{Played, Summary};

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, a page, a script, or a .zip from any tool
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The rules to build for [default: js13k, or the project's own]
    #[arg(long, value_enum)]
    target: Option<Target>,
    /// Use only this browser [default: both]
    #[arg(long, value_enum)]
    browser: Option<BrowserArg>,
    /// How long the build of a project searches
    #[arg(long, value_enum, default_value = "default")]
    effort: EffortArg,
    /// Bytes allowed [default: 13312, or the project's own]
    #[arg(long, value_name = "BYTES")]
    budget: Option<usize>,
    /// Seconds of game time to play
    #[arg(long, default_value_t = Options::default().seconds, value_parser = clap::value_parser!(u32).range(1..=600))]
    seconds: u32,
    /// Real seconds without an answer after which the page counts as hanging
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    /// The folder for screenshots [default: dist/ in the project, or the zip's folder]
    #[arg(long, value_name = "FOLDER")]
    screenshots: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum BrowserArg {
    Chromium,
    Firefox,
}

impl From<smidge_check::Error> for Error {
    fn from(error: smidge_check::Error) -> Self {
        Self::new(error.to_string())
    }
}

/// What is checked.
struct Subject {
    /// The zip's file name without its extension, which starts the names of the screenshots.
    name: String,
    folder: PathBuf,
    archive: Archive,
    budget: usize,
    artefact: Arc<dyn smidge_check::Site>,
    source: Option<Arc<dyn smidge_check::Site>>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let is_zip = project::extension(&arguments.path) == "zip" && !arguments.path.is_dir();
    let project = if is_zip { None } else { Some(Project::open(&arguments.path)?.for_target(arguments.target)) };
    let (installed, mut skipped) = find_browsers(arguments.browser)?;
    let subject = match &project {
        Some(project) => build(project, arguments)?,
        None => open_zip(&arguments.path)?,
    };

    // Until here Ctrl-C simply ends the program. From here there are browsers to close first.
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = interrupted.clone();
    let _ = ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed));

    let options = Options {
        seconds: arguments.seconds,
        timeout: Duration::from_secs(arguments.timeout),
        compares_console: !project.as_ref().is_some_and(|project| project.config.drop_console),
    };
    let mut browsers = Vec::new();
    for (engine, program) in installed.iter().filter(|_| subject.archive.is_playable()) {
        let mut browser = match Browser::launch(*engine, program, interrupted.clone()) {
            Err(error @ smidge_check::Error::Launch { .. }) => {
                skipped.push((*engine, error.to_string()));
                continue;
            }
            launched => launched?,
        };
        cli::tell(format!("playing in {engine} {}", browser.version()));
        let verdict = browser.check(&subject.artefact, subject.source.as_ref(), options)?;
        let name = format!("{}-{}.png", subject.name, engine.to_string().to_lowercase());
        let path = arguments.screenshots.as_ref().unwrap_or(&subject.folder).join(name);
        let screenshot = verdict.screenshot.as_ref().and_then(|png| match output::write(&path, png) {
            Ok(()) => Some(path.display().to_string()),
            Err(error) => {
                cli::tell(format!("warning: {error}"));
                None
            }
        });
        browsers.push(Played { verdict, screenshot });
    }
    if browsers.is_empty() && subject.archive.is_playable() {
        return Err(no_browser(&skipped));
    }
    let budget = arguments.budget.unwrap_or(subject.budget);
    Ok(Summary::new(&subject.archive, budget, browsers, skipped).print(arguments.json))
}

/// A browser and its program.
type Installed = (Engine, PathBuf);
/// A browser that is not used, and why.
type Skipped = (Engine, String);

fn find_browsers(wanted: Option<BrowserArg>) -> Result<(Vec<Installed>, Vec<Skipped>)> {
    let engines: &[Engine] = match wanted {
        Some(BrowserArg::Chromium) => &[Engine::Chromium],
        Some(BrowserArg::Firefox) => &[Engine::Firefox],
        None => &Engine::ALL,
    };
    let (mut installed, mut skipped) = (Vec::new(), Vec::new());
    for &engine in engines {
        match engine.find() {
            Some(program) => installed.push((engine, program)),
            None => skipped.push((engine, format!("{engine} was not found"))),
        }
    }
    if installed.is_empty() { Err(no_browser(&skipped)) } else { Ok((installed, skipped)) }
}

fn no_browser(skipped: &[Skipped]) -> Error {
    let advice = |(engine, reason): &Skipped| {
        let products = if *engine == Engine::Chromium { "Chrome, Chromium or Edge" } else { "Firefox" };
        format!("\n  {reason}\n    install {products}, or set {} to its program", engine.variable())
    };
    Error::new(format!("there is no browser to play in{}", skipped.iter().map(advice).collect::<String>()))
}

fn open_zip(path: &Path) -> Result<Subject> {
    let archive = Archive::open(path)?;
    Ok(Subject {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        folder: path.parent().unwrap_or(path).to_owned(),
        budget: Target::Js13k.budget()?,
        artefact: Arc::new(archive.files.clone()),
        source: None,
        archive,
    })
}

fn build(project: &Project, arguments: &Arguments) -> Result<Subject> {
    let budget = project.budget()?;
    project.run_before()?;
    let site = Site::load(project)?;
    cli::tell("building");
    let build = pipeline::build(&site, &Settings::zip(project, arguments.effort.into()), &())?;
    for warning in site.warnings.iter().chain(&build.warnings) {
        cli::tell(format!("warning: {warning}"));
    }
    let archive = match site.shim {
        None => Archive::read(&build.artefact.file)?,
        Some(context) => {
            let (script, page) =
                (build.artefact.members[0].data.to_vec(), shim::page_for(context, Header::Blank, ENTRY_NAME));
            let (bytes, files) =
                (script.len(), [(ENTRY_NAME.to_owned(), script), (PAGE_NAME.to_owned(), page.into_bytes())]);
            Archive { bytes, noun: "script", files: Files(files.into()) }
        }
    };
    let root = project.root.clone();
    let host = Host::of(&site)?;
    Ok(Subject {
        name: if site.shim.is_some() { "entry" } else { "game" }.to_owned(),
        folder: project.dist(),
        budget,
        source: Some(host.around(sites::Source { root: root.clone(), site: site.unoptimised(Header::Blank)? })),
        artefact: host.around(sites::Built { root, files: archive.files.clone(), build }),
        archive,
    })
}
