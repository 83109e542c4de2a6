//! Code for debugging that ships.

use smidge_js::Script;

use super::{Subject, Topic, Trial, listed};
use crate::build::remake;
use crate::site::Site;

pub(super) fn trials(subject: &Subject) -> Vec<Trial> {
    [console_calls(subject), named_code(subject)].into_iter().flatten().collect()
}

/// The setting also frees what is logged, so this is a whole build. Both sides are made in the same way.
fn console_calls(subject: &Subject) -> Option<Trial> {
    let is_console = |range: &std::ops::Range<usize>| subject.text()[range.start..].starts_with("console.");
    let (_, place) = subject.pieces.iter().find(|(range, _)| is_console(range))?;
    let weigh = |site| {
        super::weigh(subject.build, &remake(site, &subject.build.recipe, &subject.build.lock).ok()?.draft.text.text)
    };
    let mut silent = subject.site.project.clone();
    silent.config.drop_console = true;
    let silent = Site::load(&silent).ok()?;
    Some(Trial {
        kind: Topic::Debug,
        what: "Calls of `console` ship. Set `drop_console = true` in smidge.toml.".to_owned(),
        at: subject.line_of(&place.source, place.offset),
        edits: Vec::new(),
        other_gain: weigh(subject.site)? - weigh(&silent)?,
    })
}

fn named_code(subject: &Subject) -> Option<Trial> {
    let mut found = Vec::new();
    for source in subject.ledger.sources.values() {
        for code in smidge_js::debugging_code(&Script::whole(source.clone())) {
            let shipped = subject.shipped(source, &code.range);
            found.extend((!shipped.is_empty()).then_some((source, code, shipped)));
        }
    }
    found.sort_by_key(|(.., shipped)| std::cmp::Reverse(shipped.len()));
    let (source, largest, _) = found.first()?;
    let mut names: Vec<&str> = found.iter().map(|(_, code, _)| code.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    Some(Trial {
        kind: Topic::Debug,
        what: format!("Debug code ships: {}. Put it behind a flag that `[define]` sets to false.", listed(&names)),
        at: subject.line_of(source, largest.range.start),
        edits: found.iter().flat_map(|(.., shipped)| shipped).map(|range| (range.clone(), String::new())).collect(),
        other_gain: 0.0,
    })
}
