//! The js1k target: one golfed script for the contest's shim, crushed unless it is shorter as it is.

use smidge_pack::{Crushed, Effort, Gauge, Globals, Job, Launch, MAX_CRUSH_BYTES, Measure, Monitor};
use smidge_page::NodeKind;
use smidge_source::{Error, Result};

use super::artefact::{Format, Member};
use super::choices::Choices;
use super::globals::Scope;
use super::steps::Steps;
use super::{Build, Recipe, Settings, golf};
use crate::project::lock::Lock;
use crate::project::transformation::Transformation;
use crate::site::Site;

/// Up to this length a script may be shorter than any crushed form of it.
const LONGEST_PLAIN_SCRIPT: usize = 1000;

pub fn build(site: &Site, settings: Settings, lock: Lock, monitor: &dyn Monitor) -> Result<Build> {
    let steps = Steps::new(site, Settings { format: Format::Js, ..settings }, site.project.config.golf())?;
    let (starts, rules, is_current) = golf::starts(&steps, &lock, f64::NEG_INFINITY)?;
    refuse_what_is_no_script(&steps, &starts[0])?;

    let length = steps.plain(&starts[0])?.text.text.len();
    let mut finalists = vec![(shipped(&steps, &starts[0], &rules, None, monitor)?, starts[0].clone())];
    if (!is_current || settings.effort == Effort::Max) && length <= MAX_CRUSH_BYTES {
        for gauge in (length <= LONGEST_PLAIN_SCRIPT).then(Gauge::plain).into_iter().chain([Gauge::crushed(&rules)]) {
            let best = golf::tune(&steps, &starts, gauge, monitor)?;
            // The tuner's rules are good already, so the crusher's own search can be a short one.
            let effort = if settings.effort == Effort::Max { Effort::Default } else { Effort::Fast };
            finalists
                .push((shipped(&steps, &best.choices, &best.detail.rules(), Some(effort), monitor)?, best.choices));
        }
    }
    let ((text, crushed), choices) = finalists.into_iter().min_by_key(|it| it.0.0.len()).expect("there is the start");

    let rules = crushed.as_ref().map(|crushed| crushed.rules.clone());
    let mut build = golf::finish(&steps, Recipe { choices, is_golfed: true, rules }, Member::rough(&text), lock)?;
    if let Some(shim) = site.shim.filter(|_| settings.format == Format::Html) {
        (build.artefact.format, build.artefact.file) = (Format::Html, shim.page_around(&text).into_bytes());
    }
    Ok(Build { crushed, ..build })
}

fn refuse_what_is_no_script(steps: &Steps, choices: &Choices) -> Result<()> {
    let cause = if let Some(member) = steps.further_files(choices).first() {
        format!("it cannot bring the file {}", member.entry.name())
    } else if steps.site.nodes.iter().any(|node| matches!(node.kind, NodeKind::Css(_))) {
        "it cannot bring a stylesheet; set the styles from the script".to_owned()
    } else if steps.nodes.len() > 1 {
        "these scripts cannot be joined without changing what they do; import them from one module".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::new(format!("a JS1k entry is one script, and {cause}")))
}

/// The script as it ships, and how it was crushed if that is shorter.
pub fn shipped(
    steps: &Steps,
    choices: &Choices,
    rules: &[String],
    effort: Option<Effort>,
    monitor: &dyn Monitor,
) -> Result<(String, Option<Crushed>)> {
    let (text, scripts) = (&steps.plain(choices)?.text.text, steps.scripts(choices)?);
    let scope = Scope { scripts: &scripts, reach: steps.site.analysis.reach() };
    let index = steps.nodes.iter().find_map(|node| if let NodeKind::Script(it) = node.kind { Some(it) } else { None });
    let Some(index) = index else { return Ok((text.clone(), None)) };
    let evaluated = scope.may_eval(index);
    let avoid = scope.letters_in_use(evaluated.then_some((index, false)), true);
    let launch = if evaluated { Launch::Eval } else { Launch::Script };
    let job = Job { launch, globals: Globals::avoiding(avoid.as_deref()), measure: Measure::Raw, ..Job::bare(text) };
    let may_crush =
        (evaluated || !steps.needs_parser[index]) && steps.site.project.config.allows(Transformation::Packing);
    let crushed = may_crush.then(|| smidge_pack::crush_from(&job, rules, effort, monitor)).transpose()?.flatten();
    let crushed = crushed.filter(|crushed| crushed.script.len() < text.len());
    Ok((crushed.as_ref().map_or(text, |crushed| &crushed.script).clone(), crushed))
}
