//! `smidge check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use clap::ValueEnum;
use log::{info, warn};
use signal_hook::consts::{SIGINT, SIGTERM};
use smidge_check::{Browser, DEFAULT_STEPS, Engine, Found, Options, Screen};
use smidge_source::{Error, Result, extension};

use super::progress::bar;
use super::terminal::print;
use super::{EffortArg, Verdict};
use crate::check::subject::Subject;
use crate::check::summary::{Played, Search, Skipped, Summary};
use crate::check::{cart, culprit, variants};
use crate::project::Project;
use crate::project::config::Target;
use crate::project::record::Destination;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project's folder, a page, a script, a cart, or a .zip from any tool
    #[arg(default_value = ".")]
    path: PathBuf,
    /// For a .zip: another zip that it must behave like, such as the one that it was rebuilt from
    #[arg(long, value_name = "ZIP")]
    against: Option<PathBuf>,
    /// The rules to build for [default: js13k, or the project's own]
    #[arg(long, value_enum)]
    target: Option<Target>,
    /// Use only this browser [default: both]
    #[arg(long, value_enum)]
    browser: Option<BrowserArg>,
    /// How long the build searches, if the zip or cart in dist/ is not current
    #[arg(long, value_enum, default_value = "default")]
    effort: EffortArg,
    /// Bytes allowed [default: 13312, or the project's own]
    #[arg(long, value_name = "BYTES")]
    budget: Option<usize>,
    /// Seconds of game time for the opening, which is the same in every game [default: 6, or 100 for a cart]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=600))]
    seconds: Option<u32>,
    /// How long to search for input that reaches more of the code; 0 plays no more than the opening and the recordings
    /// [default: 800]
    #[arg(long, value_parser = clap::value_parser!(u32).range(0..=100_000))]
    steps: Option<u32>,
    /// For a cart: picks the input and the random numbers [default: 2]
    #[arg(long)]
    seed: Option<u64>,
    /// Play on a phone's screen, by touch alone
    #[arg(long)]
    phone: bool,
    /// Real seconds without an answer after which the page counts as hanging [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: Option<u64>,
    /// The folder for screenshots [default: dist/ in the project, or the zip's folder]
    #[arg(long, value_name = "FOLDER")]
    screenshots: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// For benchmarks: a file of pages to compare with the source too, each in the place of the zip's own
    #[arg(long, hide = true)]
    variants: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BrowserArg {
    Chromium,
    Firefox,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let is_zip = extension(&arguments.path) == "zip" && !arguments.path.is_dir();
    if arguments.against.is_some() && !is_zip {
        return Err(Error::new("--against is only for a zip; a project is compared with its source"));
    }
    let project = if is_zip { None } else { Some(Project::open(&arguments.path)?.for_target(arguments.target)) };
    if let Some(project) = &project {
        project.run_before()?;
        if let Some(path) = crate::project::cart::find(project, arguments.target)? {
            return check_cart(project, &path, arguments);
        }
    }
    if arguments.seed.is_some() {
        return Err(Error::new("--seed is only for a cart; in a browser the seeds are fixed"));
    }
    let (installed, mut skipped) = find_browsers(arguments.browser)?;
    let recordings =
        project.as_ref().map_or(Ok(Vec::new()), |project| crate::project::recordings::read_all(&project.root))?;
    let subject = match &project {
        Some(project) => Subject::of_project(project, arguments.effort.into())?,
        None => Subject::of_zip(&arguments.path, arguments.against.as_deref())?,
    };

    // Until here a signal simply ends the program. From here there are browsers to close first.
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, interrupted.clone()).map_err(smidge_check::Error::from)?;
    }

    let (usual, most_steps) = (Options::default(), arguments.steps.unwrap_or(DEFAULT_STEPS));
    let options = Options {
        seconds: arguments.seconds.unwrap_or(usual.seconds),
        timeout: arguments.timeout.map_or(usual.timeout, Duration::from_secs),
        screen: if arguments.phone { Screen::PHONE } else { Screen::DESKTOP },
        compares_console: !project.as_ref().is_some_and(|project| project.config.drop_console),
    };
    recordings.iter().for_each(|play| info!("replaying {}", play.name));
    let mut plays = recordings;
    let mut search = None;
    let mut browsers = Vec::new();
    let mut culprit = None;
    for (engine, program) in installed.iter().filter(|_| subject.archive.is_playable()) {
        let mut browser = match Browser::launch(*engine, program, interrupted.clone()) {
            Err(error @ smidge_check::Error::Launch { .. }) => {
                skipped.push(Skipped { browser: *engine, reason: error.to_string() });
                continue;
            }
            launched => launched?,
        };
        info!("playing in {engine} {}", browser.version());
        // Chromium comes first, and only it tells which code ran.
        if search.is_none() && most_steps > 0 {
            let site = &subject.to_search()?;
            let Found { plays: found, steps, is_cut_short } =
                browser.search(site, subject.source.is_some(), most_steps, options, &bar("searching"))?;
            if is_cut_short {
                warn!("the game is so slow here that the search stopped after {steps} steps; raise --timeout");
            }
            search = Some(Search { browser: *engine, steps, plays: found.len() });
            plays.extend(found);
        }
        let verdict =
            browser.check_with(&subject.artefact, subject.source.as_ref(), &plays, options, &bar("replaying"))?;
        if let Some(list) = &arguments.variants {
            variants::compare(&mut browser, &subject, list, verdict.account.as_ref(), &plays, options, print)?;
        }
        let stem = subject.path.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{stem}-{}.png", engine.to_string().to_lowercase());
        let path =
            arguments.screenshots.as_ref().map_or_else(|| subject.path.with_file_name(&name), |it| it.join(&name));
        let place = Destination { is_named: arguments.screenshots.is_some(), ..Destination::chosen(&path) };
        let save = |png| place.write(png).inspect_err(|error| warn!("{error}")).ok();
        let screenshot = verdict.screenshot.as_deref().and_then(save).map(|()| path.display().to_string());
        subject.keep_coverage(&verdict);
        if culprit.is_none() {
            culprit = culprit::find(&mut browser, &subject, &verdict, options)?;
        }
        browsers.push(Played { verdict, screenshot });
    }
    if browsers.is_empty() && subject.archive.is_playable() {
        return Err(no_browser(&skipped));
    }
    for Skipped { browser, reason } in &skipped {
        warn!("{reason}; install it, or set {}, to play in it too", browser.variable());
    }
    let summary =
        Summary::new(&subject, arguments.budget.unwrap_or(subject.budget), search, browsers, skipped, culprit);
    print(if arguments.json { serde_json::json!(summary).to_string() } else { summary.in_words().join("\n") });
    summary.has_passed().map(|has_passed| if has_passed { Verdict::Pass } else { Verdict::Fail })
}

fn check_cart(project: &Project, path: &Path, arguments: &Arguments) -> Result<Verdict> {
    let for_browsers = [
        ("--browser", arguments.browser.is_some()),
        ("--steps", arguments.steps.is_some()),
        ("--phone", arguments.phone),
        ("--timeout", arguments.timeout.is_some()),
        ("--variants", arguments.variants.is_some()),
    ];
    if let Some((flag, _)) = for_browsers.into_iter().find(|&(_, is_given)| is_given) {
        return Err(Error::new(format!("{flag} is for games in a browser, and a cart is played without one")));
    }
    let options = cart::Options {
        effort: arguments.effort.into(),
        budget: arguments.budget,
        frames: arguments.seconds.map_or(cart::DEFAULT_FRAMES, |seconds| seconds as usize * cart::FRAMES_A_SECOND),
        seed: arguments.seed.unwrap_or(cart::DEFAULT_SEED),
        screenshots: arguments.screenshots.as_deref(),
    };
    super::cart::check(project, path, &options, arguments.json)
}

/// A browser and its program.
type Installed = (Engine, PathBuf);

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
            None => skipped.push(Skipped { browser: engine, reason: format!("{engine} was not found") }),
        }
    }
    if installed.is_empty() { Err(no_browser(&skipped)) } else { Ok((installed, skipped)) }
}

fn no_browser(skipped: &[Skipped]) -> Error {
    let advice = |Skipped { browser: engine, reason }: &Skipped| {
        let products = if *engine == Engine::Chromium { "Chrome, Chromium or Edge" } else { "Firefox" };
        format!("\n  {reason}\n    install {products}, or set {} to its program", engine.variable())
    };
    Error::new(format!("there is no browser to play in{}", skipped.iter().map(advice).collect::<String>()))
}
