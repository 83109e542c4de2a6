//! Builds for a budget that has no room for the model: a JS1k script, or a tiny zip.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smidge_pack::{Crushed, Effort, Gauge, Globals, Job, Launch, MAX_CRUSH_BYTES, Measure, Monitor};

use super::globals::Scope;
use super::golf_tuner::{GolfTuner, Priced};
use super::steps::Steps;
use super::{Build, Choices, Draft, Recipe, Settings, deflated_page};
use crate::artefact::{Artefact, Format, Member};
use crate::error::{Error, Result};
use crate::lock::{Hint, Lock};
use crate::page::Kind;
use crate::shim::Shim;
use crate::site::Site;
use crate::transformation::Transformation;

/// A page with more than this after minifying is far past any tiny budget.
const LARGEST_GOLFED_PAGE: usize = 8 << 10;
/// Up to this length a script may be shorter than any crushed form of it.
const LONGEST_PLAIN_SCRIPT: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
struct Findings {
    choices: Choices,
    /// The crusher's.
    rules: Vec<String>,
    /// Of the text that the choices gave. While it holds, only `max` searches further.
    checksum: u64,
}

impl Hint for Findings {
    const SECTION: &str = "golf";
    const VERSION: u32 = 1;
}

/// FNV-1a.
fn checksum(draft: &Draft) -> u64 {
    let hash = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    draft.file().bytes().fold(0x811c_9dc5, hash).into()
}

/// The choices to start from, and the lock's findings with whether they are for this very text.
fn starts(steps: &Steps, guess: Choices, lock: &Lock) -> Result<(Vec<Choices>, Vec<String>, bool)> {
    let Some(Findings { choices, rules, checksum: known }) = lock.get() else {
        return Ok((vec![guess], Vec::new(), false));
    };
    let hinted = Choices { page: guess.page.clone(), ..choices };
    let is_current = checksum(&*steps.plain(&hinted)?) == known;
    Ok((if is_current { vec![hinted] } else { vec![hinted, guess] }, rules, is_current))
}

fn guess(steps: &Steps, inlines: impl Fn(f64) -> bool) -> Choices {
    let mut guess = Choices { script: smidge_js::Choices::for_golfing(), ..Choices::default() };
    let gains = steps.assets.inlining_gains().into_iter();
    guess.page.inlined = gains.filter(|&(_, gain)| inlines(gain)).map(|(name, _)| name.to_owned()).collect();
    guess
}

/// The script for a JS1k shim: crushed, or as it is if that is shorter.
pub fn build_script(
    site: &Site,
    shim: Shim,
    settings: &Settings,
    mut lock: Lock,
    mut warnings: Vec<String>,
    monitor: &dyn Monitor,
) -> Result<Build> {
    let steps = Steps::new(site, &Settings { format: Format::Js, ..settings.clone() }, site.golf.clone())?;
    let guess = guess(&steps, |_| true);
    refuse_what_is_no_script(&steps, &guess)?;
    warnings.extend(steps.assets.warnings.clone());

    let (starts, rules, is_current) = starts(&steps, guess, &lock)?;
    let effort = Some(settings.effort).filter(|&effort| !is_current || effort == Effort::Max);
    let tuner = GolfTuner { steps: &steps, effort: effort.unwrap_or(Effort::Fast), monitor };
    let length = steps.plain(&starts[0])?.text.text().len();
    let mut finalists = vec![Script::new(&steps, starts[0].clone(), &rules, None, monitor)?];
    let mut gauges = Vec::new();
    if effort.is_some() && length <= MAX_CRUSH_BYTES {
        gauges.extend((length <= LONGEST_PLAIN_SCRIPT).then(Gauge::plain));
        gauges.push(Gauge::crushed(&rules));
    }
    for gauge in gauges {
        let Priced { choices, gauge } = tuner.tune(&starts, &gauge)?;
        // The tuner's rules are good already, so the crusher's own search can be a short one.
        let effort = if settings.effort == Effort::Max { Effort::Default } else { Effort::Fast };
        finalists.push(Script::new(&steps, choices, &gauge.rules(), Some(effort), monitor)?);
    }
    let best = finalists.into_iter().min_by_key(|script| script.text().len()).expect("there is the start");

    let (text, rules) = (best.text().to_owned(), best.crushed.as_ref().map(|it| it.rules.clone()).unwrap_or_default());
    let gauge = if best.crushed.is_some() { Gauge::crushed(&rules) } else { Gauge::plain() };
    let savings = if settings.explains { tuner.savings(&best.choices, &gauge)? } else { Vec::new() };
    lock.set(&Findings { choices: best.choices.clone(), rules, checksum: checksum(&best.draft) });
    let main = Member::page(&text, smidge_pack::deflate_roughly(text.as_bytes()));
    let mut artefact = Artefact::new(Format::Js, main, Vec::new())?;
    artefact.script_bytes = Some(text.len());
    if settings.format == Format::Html {
        (artefact.format, artefact.file) = (Format::Html, shim.page_around(&text).into_bytes());
    }
    Ok(Build {
        artefact,
        stages: vec![("source", site.source_bytes), ("minified", best.draft.text.text().len()), ("packed", text.len())],
        savings,
        warnings,
        lock,
        recipe: Recipe {
            choices: best.choices.clone(),
            is_golfed: true,
            rules: best.crushed.as_ref().map(|it| it.rules.clone()),
        },
        draft: best.draft,
        packed: None,
        crushed: best.crushed,
        asset_urls: steps.assets.shipped(&best.choices),
        kept: steps.kept_properties(),
        left_alone: steps.left_alone(settings)?,
        extras: Vec::new(),
    })
}

fn refuse_what_is_no_script(steps: &Steps, choices: &Choices) -> Result<()> {
    let cause = if let Some(member) = steps.further_files(choices).first() {
        format!("it cannot bring the file {}", member.entry.name())
    } else if steps.site.nodes.iter().any(|node| matches!(node.kind, Kind::Css(_))) {
        "it cannot bring a stylesheet; set the styles from the script".to_owned()
    } else if steps.nodes.len() > 1 {
        "these scripts cannot be joined without changing what they do; import them from one module".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::new(format!("a JS1k entry is one script, and {cause}")))
}

pub(super) struct Script {
    choices: Choices,
    draft: Arc<Draft>,
    /// `None` if the text is shorter as it is.
    crushed: Option<Crushed>,
}

impl Script {
    pub fn new(
        steps: &Steps,
        choices: Choices,
        rules: &[String],
        effort: Option<Effort>,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let (draft, scripts) = (steps.plain(&choices)?, steps.scripts(&choices)?);
        let scope = Scope { scripts: &scripts, reach: steps.site.analysis.reach() };
        let index = steps.nodes.iter().find_map(|node| if let Kind::Script(it) = node.kind { Some(it) } else { None });
        let Some(index) = index else { return Ok(Self { choices, draft, crushed: None }) };
        let evaluated = scope.may_eval(index);
        let avoid = scope.letters_in_use(evaluated.then_some((index, false)), true);
        let job = Job {
            text: draft.text.text(),
            launch: if evaluated { Launch::Eval } else { Launch::Script },
            globals: avoid.as_deref().map_or(Globals::Clean, |avoid| Globals::Dirty { avoid }),
            measure: Measure::Raw,
            before: "",
            after: "",
        };
        let may_crush =
            (evaluated || !steps.needs_parser[index]) && steps.site.restraint.allows(Transformation::Packing);
        let crushed = may_crush.then(|| smidge_pack::crush_from(&job, rules, effort, monitor)).transpose()?.flatten();
        let crushed = crushed.filter(|crushed| crushed.script.len() < job.text.len());
        Ok(Self { choices, draft, crushed })
    }

    pub fn text(&self) -> &str {
        self.crushed.as_ref().map_or(self.draft.text.text(), |crushed| &crushed.script)
    }
}

/// The page with no decoder, golfed for deflate; `None` unless the budget and the page are tiny.
pub fn build_page(
    site: &Site,
    settings: &Settings,
    lock: &Lock,
    warnings: &[String],
    monitor: &dyn Monitor,
) -> Result<Option<Build>> {
    // Golfing takes over globals, which a page that is not known or a second script may have a use for.
    if site.golf.is_none() || site.scripts.len() != 1 || settings.format == Format::Js {
        return Ok(None);
    }
    let steps = Steps::new(site, settings, site.golf.clone())?;
    let (starts, _, is_current) = starts(&steps, guess(&steps, |gain| gain > 0.0), lock)?;
    if steps.plain(&starts[0])?.text.text().len() > LARGEST_GOLFED_PAGE {
        return Ok(None);
    }
    let tuner = GolfTuner { steps: &steps, effort: settings.effort, monitor };
    let mut finalists = vec![starts[0].clone()];
    if !is_current || settings.effort == Effort::Max {
        finalists.push(tuner.tune(&starts, &Gauge::deflated())?.choices);
    }
    // So small a page deflates in moments, and a lock file's size must not depend on the effort.
    let effort = if settings.effort == Effort::Fast && !is_current { Effort::Fast } else { Effort::Max };
    let mut pages = Vec::new();
    for choices in finalists {
        let draft = steps.plain(&choices)?;
        pages.push((deflated_page(&draft.file(), effort), draft, choices));
    }
    let (page, draft, choices) =
        pages.into_iter().min_by_key(|(page, ..)| page.entry.body_bytes()).expect("there is the start");

    let mut lock = lock.clone();
    lock.set(&Findings { choices: choices.clone(), rules: Vec::new(), checksum: checksum(&draft) });
    let further = steps.further_files(&choices);
    let minified = page.data.len() + further.iter().map(|member| member.data.len()).sum::<usize>();
    Ok(Some(Build {
        artefact: Artefact::new(settings.format, page, further)?,
        stages: vec![("source", site.source_bytes), ("minified", minified), ("packed", minified)],
        savings: if settings.explains { tuner.savings(&choices, &Gauge::deflated())? } else { Vec::new() },
        warnings: [warnings, &steps.warnings()].concat(),
        lock,
        recipe: Recipe { choices: choices.clone(), is_golfed: true, rules: None },
        draft,
        packed: None,
        crushed: None,
        asset_urls: steps.assets.shipped(&choices),
        kept: steps.kept_properties(),
        left_alone: steps.left_alone(settings)?,
        extras: steps.extras.iter().map(|(program, _)| program.clone()).collect(),
    }))
}
