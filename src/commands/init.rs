//! `smidge init`: writes the settings for a project that another tool has built so far.

mod constants;
mod guess;
mod layout;
mod settings;
mod trials;

use std::path::{Path, PathBuf};

use smidge_js::Source;

use crate::cli::{self, Verdict};
use crate::config::{Config, FILE_NAME};
use crate::error::{Error, Result};
use crate::page::is_among;
use crate::project::{Project, relative, settings_in};
use crate::site::Site;
use crate::survey::Survey;
use crate::{cart, output};
use constants::Constants;
pub use guess::load_or_guess;
use settings::Settings;

/// A constant that is defined may bring more code to life, which reads further ones.
const ROUNDS: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Print the settings, and write nothing
    #[arg(long)]
    print: bool,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let root = dunce::canonicalize(&arguments.folder).map_err(|error| Error::file("open", &arguments.folder, error))?;
    if !root.is_dir() {
        return Err(Error::file("look through", &root, "it is not a folder"));
    }
    if let Some(old) = settings_in(&root).filter(|_| !arguments.print) {
        return Err(Error::file("write", &old, "it exists already; `smidge init --print` shows what would go in it"));
    }
    let (path, (settings, remarks)) = (root.join(FILE_NAME), settle(&root, Trust::AnyFile)?);

    if arguments.print {
        settings.findings.iter().for_each(cli::tell);
        cli::print(settings.text().trim_end());
    } else {
        output::write(&path, settings.text().as_bytes())?;
        settings.findings.iter().for_each(cli::print);
        let next = if remarks.is_empty() {
            "run `smidge build`"
        } else {
            "settle the warnings there, then run `smidge build`"
        };
        cli::print(format!("wrote {}; {next}", cli::shorten_paths(&path.to_string_lossy())));
    }
    remarks.iter().for_each(|remark| cli::tell(format!("warning: {remark}")));
    Ok(Verdict::Pass)
}

/// Where a constant's value may come from.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    AnyFile,
    /// Those, and the files that they name. Nobody reads the result before it ships.
    BuildScripts,
}

/// The project's settings, and the warnings that a build would still give.
fn settle(root: &Path, trust: Trust) -> Result<(Settings, Vec<String>)> {
    let (bare, mut settings) = (Project::with_config(root.to_owned(), Config::default()), Settings::default());
    if let Some(cart) = cart::find(&bare, None)? {
        settings.found(format!("the cart is {}", relative(root, &cart)));
        settings.entry.push(relative(root, &cart));
        return Ok((settings, Vec::new()));
    }
    let survey = Survey::of(root);
    let page = survey.pages.first().map(|page| page.path.clone()).unwrap_or_default();
    let survey = survey.near(&page);
    let constants = Constants::of(&survey, root, trust);
    let loaded = layout::find(&bare, &survey, &constants, &mut settings)?;
    let mut round = 0;
    let remarks = loop {
        round += 1;
        match load(root, &settings) {
            Ok(site) if !settings.is_js1k && expects_shim(&site) => {
                settings.found("the script reads the globals of the JS1k shim".to_owned());
                (settings.is_js1k, settings.is_webgl) = (true, site.undefined.iter().any(|name| name == "g"));
            }
            Ok(site) if round < ROUNDS && constants.define(&site.undefined, &loaded, &mut settings) => {}
            Ok(site) => break trials::improve(site, root, &survey, &mut settings).warnings,
            Err(error) => break vec![format!("the build will fail: {error}")],
        }
    };
    Ok((settings, remarks))
}

fn load(root: &Path, settings: &Settings) -> Result<Site> {
    let config = Config::parse(Source::new(root.join(FILE_NAME), settings.text()))?;
    Site::load(&Project::with_config(root.to_owned(), config))
}

fn expects_shim(site: &Site) -> bool {
    site.page_is_generated && site.undefined.iter().any(|name| is_among(name, "a b c g"))
}
