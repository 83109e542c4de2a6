//! Builds again with choices that are known, and searches for nothing.

use serde::{Deserialize, Serialize};
use smidge_pack::{Effort, Plan};

use super::golf::Script;
use super::steps::Steps;
use super::{Build, Choices, Settings};
use crate::artefact::{Artefact, Format, Member};
use crate::error::Result;
use crate::lock::Lock;
use crate::project::Project;
use crate::site::Site;

/// What a build's search decided, beside what its lock holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub choices: Choices,
    pub is_golfed: bool,
    /// The crusher's, if the script was crushed.
    pub rules: Option<Vec<String>>,
}

/// The same text as the build that gave `recipe` and `lock`, or as near to it as a changed site allows.
/// Its size means nothing.
pub fn remake(project: &Project, site: &Site, recipe: &Recipe, lock: &Lock) -> Result<Build> {
    let format = if site.shim.is_some() { Format::Js } else { Format::Zip };
    let settings = Settings { format, ..Settings::zip(project, Effort::Fast) };
    let recoded = crate::schemas::recode(site, &settings, lock, &())?;
    let site = recoded.as_ref().unwrap_or(site);
    let (steps, choices) =
        (Steps::new(site, &settings, site.golf.clone().filter(|_| recipe.is_golfed))?, &recipe.choices);

    let draft = steps.draft(choices)?.map_or_else(|| steps.plain(choices), Ok)?;
    let text = match (draft.job(), &recipe.rules) {
        (Some(job), _) => smidge_pack::pack_unsearched(&job, Some(&lock.get::<Plan>().unwrap_or_default()))?.file,
        (None, Some(rules)) => Script::new(&steps, choices.clone(), rules, None, &())?.text().to_owned(),
        (None, None) => draft.file(),
    };
    let page = Member::page(&text, smidge_pack::deflate_roughly(text.as_bytes()));
    let mut artefact = Artefact::new(format, page, steps.further_files(choices))?;
    artefact.script_bytes = site.shim.map(|_| text.len());
    Ok(Build {
        artefact,
        stages: Vec::new(),
        savings: Vec::new(),
        warnings: Vec::new(),
        lock: lock.clone(),
        recipe: recipe.clone(),
        draft,
        packed: None,
        crushed: None,
        asset_urls: steps.assets.shipped(choices),
        extras: steps.extras.into_iter().map(|(program, _)| program).collect(),
        kept: Vec::new(),
        left_alone: Vec::new(),
    })
}
