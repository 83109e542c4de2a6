//! Finds the classic scripts that make up one game, and an order in which each has what it uses as it loads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use smidge_js::{Outline, SCRIPT_EXTENSIONS};
use smidge_source::{extension, file_name, is_among, relative};

use super::Survey;

type Scripts<'s> = Vec<(&'s PathBuf, &'s Outline)>;

/// `start` is the script with a usual name, if there is one.
pub(super) fn classic_scripts(survey: &Survey, start: Option<&PathBuf>) -> Vec<PathBuf> {
    let top = |path: &PathBuf| relative(&survey.root, path).split_once('/').map(|(top, _)| top.to_owned());
    let mut scripts: Scripts = survey.scripts.iter().filter(|(_, it)| !it.is_module && it.imports.is_empty()).collect();
    let everywhere = scripts.clone();
    let mut counts = BTreeMap::<_, usize>::new();
    scripts.iter().for_each(|(path, _)| *counts.entry(top(path)).or_default() += 1);
    let folder = start.map_or_else(|| counts.into_iter().max_by_key(|&(_, count)| count).and_then(|(top, _)| top), top);
    scripts.retain(|(path, _)| folder.is_none() || top(path) == folder);

    let gives = |giver: &Outline, taker: &Outline| {
        taker.free.iter().any(|it| giver.declares.contains(it) || giver.assigns.contains(it))
    };
    let is_tied = |path: &PathBuf| {
        let one = &survey.scripts[path];
        scripts.iter().any(|&(other, outline)| other != path && (gives(one, outline) || gives(outline, one)))
    };
    if !start.map_or_else(|| scripts.iter().any(|(path, _)| is_tied(path)), is_tied) {
        return start.map(|start| listed_with(start, survey, &everywhere)).unwrap_or_default();
    }
    let listed = as_a_tool_lists(survey, &everywhere, &scripts);
    let is_listed = listed.is_some();
    scripts = listed.unwrap_or(scripts);
    let twins: Vec<_> = scripts.iter().filter_map(|&(path, _)| Some((path, survey.release_twin(path)?))).collect();
    let twins: Vec<_> = twins.into_iter().filter(|(_, twin)| scripts.iter().any(|(path, _)| path == twin)).collect();
    // Of a script for debugging and its stand-ins, one can run.
    scripts.retain(|&(path, outline)| {
        let is_rival = |twin: &PathBuf| {
            !survey.scripts[twin].declares.is_disjoint(&outline.declares) && twin.parent() == path.parent()
        };
        twins.iter().all(|&(debug, twin)| path == twin || (path != debug && !is_rival(twin)))
    });
    scripts.sort_by_key(|&(path, _)| !is_listed && Some(path) == start);
    sorted(scripts, !is_listed)
}

/// Scripts that share no name may still stand side by side in a build script. One that `start` names is its worker.
fn listed_with(start: &PathBuf, survey: &Survey, scripts: &Scripts) -> Vec<PathBuf> {
    let (text, outline) = (survey.vfs.text(start).ok(), &survey.scripts[start]);
    let is_named = |path: &PathBuf| {
        let count = |text: &str| text.matches(&file_name(path)).count();
        text.as_ref().is_some_and(|it| count(it.text()) > outline.comments.iter().map(|it| count(it)).sum::<usize>())
    };
    let script =
        |word: &&str| scripts.iter().copied().find(|(path, _)| path.ends_with(word.trim_start_matches(['.', '/'])));
    let lists = survey.tools.iter().flat_map(|tool| {
        let words: Vec<&str> = words(tool.text()).collect();
        let runs = words.split(|word| !is_among(&extension(word), SCRIPT_EXTENSIONS));
        runs.map(|run| run.iter().filter_map(script).collect()).collect::<Vec<Scripts>>()
    });
    let Some(mut list) = lists.filter(|list| list.iter().any(|(path, _)| *path == start)).max_by_key(Vec::len) else {
        return vec![start.clone()];
    };
    let mut seen = BTreeSet::new();
    list.retain(|&(path, _)| seen.insert(path) && (path == start || !is_named(path)));
    sorted(list, false)
}

/// Those of a build script, outside its comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    // The star of a path, such as `dist/*`, opens no comment.
    let mut pieces = text.split(" /* ");
    let code =
        pieces.next().into_iter().chain(pieces.map(|rest| rest.split_once("*/").map_or(rest, |(_, after)| after)));
    let lines =
        code.flat_map(str::lines).filter(|line| !["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark)));
    lines
        .flat_map(|line| line.split(|it: char| it.is_whitespace() || "\"'`,;()[]".contains(it)))
        .filter(|it| !["", "\\"].contains(it))
}

/// The words of a build script that are paths of scripts.
pub(super) fn script_names(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|word| is_among(&extension(word), SCRIPT_EXTENSIONS))
}

/// The scripts that a build script names, in its order, if it names most of the `likely` ones.
fn as_a_tool_lists<'s>(survey: &Survey, scripts: &Scripts<'s>, likely: &Scripts) -> Option<Scripts<'s>> {
    let data =
        survey.others.iter().filter(|path| extension(path) == "json").filter_map(|path| survey.vfs.text(path).ok());
    let lists = survey.tools.iter().cloned().chain(data).map(|tool| {
        let words: Vec<&str> = script_names(tool.text()).collect();
        let place = |path: &PathBuf| words.iter().position(|word| path.ends_with(word.trim_start_matches(['.', '/'])));
        let placed: BTreeMap<_, _> =
            scripts.iter().filter_map(|&script| Some(((place(script.0)?, script.0), script))).collect();
        placed.into_values().collect::<Scripts>()
    });
    let count = |list: &Scripts| list.iter().filter(|(path, _)| likely.iter().any(|(other, _)| other == path)).count();
    lists.max_by_key(count).filter(|list| count(list) > 1 && count(list) * 3 >= likely.len() * 2)
}

/// Keeps the given order where nothing speaks against it. With `follows_calls`, what a called function uses counts too.
fn sorted(mut waiting: Scripts, follows_calls: bool) -> Vec<PathBuf> {
    let all = waiting.clone();
    let givers = |names: &BTreeSet<&String>, taker: &PathBuf| -> BTreeSet<&PathBuf> {
        let gives = |name: &String| {
            let declaring: Scripts = all.iter().copied().filter(|(_, it)| it.declares.contains(name)).collect();
            let found = if declaring.is_empty() {
                all.iter().copied().filter(|(_, it)| it.assigns.contains(name)).collect()
            } else {
                declaring
            };
            if found.iter().any(|(path, _)| *path == taker) { Vec::new() } else { found }
        };
        names.iter().flat_map(|name| gives(name)).map(|(path, _)| path).collect()
    };
    let needs = |&(path, outline): &(&PathBuf, &Outline)| {
        let sure = outline.loading.names.iter().chain(&outline.assigns).filter(|name| !name.starts_with('.')).collect();
        let likely = if follows_calls { used_while_loading(outline, &all) } else { BTreeSet::new() };
        (path.clone(), [givers(&sure, path), givers(&likely, path)])
    };
    let mut needs: BTreeMap<PathBuf, _> = all.iter().map(needs).collect();
    let mut order = Vec::new();
    while let Some(next) = (0..waiting.len()).min_by_key(|&it| needs[waiting[it].0].each_ref().map(BTreeSet::len)) {
        let (path, _) = waiting.remove(next);
        needs.values_mut().flatten().for_each(|givers| _ = givers.remove(path));
        order.push(path.clone());
    }
    order
}

/// The names that the script, and every function that it may call as it loads, makes use of.
fn used_while_loading<'s>(outline: &'s Outline, all: &Scripts<'s>) -> BTreeSet<&'s String> {
    let (mut names, mut called, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![&outline.loading]);
    while let Some(uses) = pending.pop() {
        names.extend(&uses.names);
        for call in uses.calls.iter().filter(|call| called.insert(*call)) {
            pending.extend(all.iter().filter_map(|(_, other)| other.bodies.get(call)));
        }
    }
    names
}
