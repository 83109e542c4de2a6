//! Lets a project with no `smidge.toml` build with the constants that `init` would write down.

use smidge_js::Source;

use super::settings::Settings;
use super::{Trust, settle};
use crate::config::{Config, FILE_NAME, Target};
use crate::error::Result;
use crate::project::Project;
use crate::site::Site;

/// So many lines of a guess are shown.
const SHOWN_LINES: usize = 10;

/// Where the project does not build cleanly as it is, it gains the guessed settings, and a warning says so.
pub fn load_or_guess(project: &mut Project) -> Result<Site> {
    let bare = Site::load(project);
    let has_decided = project.settings.is_some() || project.names_its_entry() || project.config.target != Target::Js13k;
    if has_decided || bare.as_ref().is_ok_and(|site| site.warnings.is_empty()) {
        return bare;
    }
    let Some((guessed, mut site, lines)) = guess(project) else { return bare };
    let mut shown: Vec<String> = lines.iter().take(SHOWN_LINES).map(|line| format!("\n  {line}")).collect();
    shown.extend(lines.len().checked_sub(SHOWN_LINES + 1).map(|more| format!("\n  and {} more", more + 1)));
    // These say where each guess is needed.
    let mut causes = bare.map(|it| it.warnings).unwrap_or_default();
    causes.retain(|warning| warning.contains(": nothing defines ") && !site.warnings.contains(warning));
    site.warnings.extend(causes);
    site.warnings.push(format!(
        "there is no {FILE_NAME}, so the build uses these guesses; `smidge init` writes them down:{}",
        shown.concat()
    ));
    *project = guessed;
    Ok(site)
}

/// The build's own rules go on choosing the files, so that a misspelt name stays an error.
fn guess(project: &Project) -> Option<(Project, Site, Vec<String>)> {
    let (found, _) = settle(&project.root, Trust::BuildScripts).ok().filter(|(found, _)| !found.is_js1k)?;
    let mut settings = Settings { entry: Vec::new(), aliases: Default::default(), ..found };
    settings.defines.retain(|_, (value, _)| value.is_some());
    let text = settings.text();
    let lines: Vec<String> =
        text.lines().filter(|it| !it.is_empty() && !it.starts_with('#')).map(str::to_owned).collect();
    if lines.is_empty() {
        return None;
    }
    let mut guessed = project.clone();
    guessed.config = Config::parse(Source::new(project.root.join(FILE_NAME), text)).ok()?;
    let site = Site::load(&guessed).ok()?;
    Some((guessed, site, lines))
}
