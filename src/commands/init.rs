//! `smidge init`: writes the settings for a project that another tool has built so far.

mod constants;
mod layout;
mod settings;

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
    let (path, bare) = (root.join(FILE_NAME), Project::with_config(root.clone(), Config::default()));
    let mut settings = Settings::default();
    let mut remarks = Vec::new();
    if let Some(cart) = cart::find(&bare, None)? {
        settings.found(format!("the cart is {}", relative(&root, &cart)));
        settings.entry.push(relative(&root, &cart));
    } else {
        let survey = Survey::of(&root);
        let page = survey.pages.first().map(|page| page.path.clone()).unwrap_or_default();
        let survey = survey.near(&page);
        let constants = Constants::of(&survey, &root);
        let loaded = layout::find(&bare, &survey, &constants, &mut settings)?;
        for round in 1..=ROUNDS {
            match load(&root, &settings) {
                Ok(site) if !settings.is_js1k && expects_shim(&site) => {
                    settings.found("the script reads the globals of the JS1k shim".to_owned());
                    (settings.is_js1k, settings.is_webgl) = (true, site.undefined.iter().any(|name| name == "g"));
                    continue;
                }
                Ok(site) if round < ROUNDS && constants.define(&site.undefined, &loaded, &mut settings) => continue,
                Ok(site) if site.lacks_elements => remarks = in_matching_mode(site, &root, &mut settings).warnings,
                Ok(site) => remarks = site.warnings,
                Err(error) => remarks = vec![format!("the build will fail: {error}")],
            }
            break;
        }
    }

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

fn load(root: &Path, settings: &Settings) -> Result<Site> {
    let config = Config::parse(Source::new(root.join(FILE_NAME), settings.text()))?;
    Site::load(&Project::with_config(root.to_owned(), config))
}

/// Where a build script edits the page for a release, only the code's development mode fits the page as it is written.
fn in_matching_mode(site: Site, root: &Path, settings: &mut Settings) -> Site {
    let modes: [&[(&str, serde_json::Value)]; 2] = [
        &[("process.env.NODE_ENV", "development".into())],
        &[
            ("import.meta.env.MODE", "development".into()),
            ("import.meta.env.DEV", true.into()),
            ("import.meta.env.PROD", false.into()),
        ],
    ];
    let flags = settings.defines.iter().filter(|(_, (value, _))| value.as_ref().is_some_and(|it| it.is_boolean()));
    let flags = flags.map(|(name, (value, _))| vec![(name.clone(), (*value == Some(false.into())).into())]);
    let modes = modes.iter().map(|mode| mode.iter().map(|(name, value)| (name.to_string(), value.clone())).collect());
    for mode in modes.chain(flags).collect::<Vec<Vec<_>>>() {
        let mut trial = settings.clone();
        let origin = "the page has the elements that the code looks for only with this";
        trial.defines.extend(mode.iter().map(|(name, value)| (name.clone(), (Some(value.clone()), origin.to_owned()))));
        if let Some(site) = load(root, &trial).ok().filter(|site| !site.lacks_elements) {
            trial.found(format!("the code fits the page only where {} is {}", mode[0].0, mode[0].1));
            *settings = trial;
            return site;
        }
    }
    site
}

fn expects_shim(site: &Site) -> bool {
    site.page_is_generated && site.undefined.iter().any(|name| is_among(name, "a b c g"))
}
