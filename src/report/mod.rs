//! Where the bytes of a zip go.
//!
//! A [`Ledger`] says who owns each byte of a build, and is cheap enough to keep for every build. Pricing it with the
//! packer's model gives a [`Report`].

mod advice;
mod align;
mod cart;
mod coverage;
mod history;
mod ledger;
mod left_alone;
mod price;
mod properties;
mod render;
mod spread;

use serde::Serialize;
use smidge_source::{Result, file_name};

use crate::build::Build;
use crate::site::Site;
pub use advice::cliffs;
pub use cart::CartReport;
pub use coverage::Coverage;
pub use history::History;
pub use ledger::Ledger;
use ledger::PartKind;

#[derive(Serialize)]
pub struct Report {
    name: String,
    bytes: usize,
    budget: usize,
    effort: String,
    stages: Vec<Figure<usize>>,
    /// What each family of transformations saves, the largest first.
    savings: Vec<Figure<i64>>,
    /// What the author could save, the most first.
    advice: Vec<advice::Advice>,
    previous: Option<Previous>,
    /// The largest first. Their bytes add up to `bytes`.
    parts: Vec<Part>,
    /// Those that kept their long names, the dearest first.
    properties: Vec<properties::Property>,
    left_alone: Vec<left_alone::Entry>,
    check: Option<Checked>,
}

/// Of the last `check`.
#[derive(Serialize)]
struct Checked {
    percent_ran: usize,
    /// The files that have changed since, and so show nothing of it.
    changed: Vec<String>,
}

#[derive(Serialize)]
struct Figure<Bytes> {
    name: &'static str,
    bytes: Bytes,
}

#[derive(Serialize)]
struct Previous {
    bytes: usize,
    effort: String,
}

#[derive(Serialize)]
struct Part {
    name: String,
    kind: PartKind,
    bytes: usize,
    change: Option<i64>,
    /// The largest first. In a source file their bytes add up to the part's.
    functions: Vec<Function>,
    /// The cost of each line of a source file, from the first to the last that has one.
    lines: Vec<f64>,
    coverage: Option<coverage::Lines>,
}

#[derive(Default, Serialize)]
struct Function {
    name: String,
    line: usize,
    bytes: usize,
    change: Option<i64>,
    never_ran: bool,
}

impl Report {
    pub fn new(site: &Site, ledger: &Ledger, previous: Option<&Ledger>, build: &Build) -> Result<Self> {
        let project = &site.project;
        // The history is a cache: if it has gone bad there is simply nothing to compare with.
        let prices = || rayon::join(|| price::parts(ledger), || price::parts(previous?).ok());
        let (savings, (parts, old_parts)) = rayon::join(|| crate::build::savings(site, build), prices);
        let mut savings = savings?;
        savings.sort_by_key(|(_, bytes)| -bytes);
        let mut parts = parts?;
        let previous = previous.zip(old_parts).map(|(previous, old_parts)| {
            compare(&mut parts, old_parts);
            Previous { bytes: previous.zip_bytes, effort: previous.effort.clone() }
        });
        let stages = build.stages.iter().copied().chain([build.artefact.counted()]);
        Ok(Self {
            name: file_name(&project.root),
            bytes: ledger.zip_bytes,
            budget: project.budget()?,
            effort: ledger.effort.clone(),
            stages: stages.map(|(name, bytes)| Figure { name, bytes }).collect(),
            savings: savings.into_iter().map(|(name, bytes)| Figure { name, bytes }).collect(),
            advice: advice::list(site, build, ledger),
            previous,
            check: Coverage::read(project).map(|coverage| mark(&mut parts, &coverage, ledger)),
            parts,
            properties: properties::kept(build, &project.root),
            left_alone: left_alone::entries(build, &project.root),
        })
    }
}

/// Notes what ran in each file that is as it was when it was checked.
fn mark(parts: &mut [Part], coverage: &Coverage, ledger: &Ledger) -> Checked {
    let mut changed = Vec::new();
    for part in parts.iter_mut().filter(|part| part.kind == PartKind::Source) {
        let Some((file, source)) = coverage.files.get(&part.name).zip(ledger.sources.get(&part.name)) else { continue };
        if !file.is_of(source) {
            changed.push(part.name.clone());
            continue;
        }
        part.coverage = Some(file.lines.clone());
        for function in &mut part.functions {
            function.never_ran = file.idle_functions.contains(&(function.line, function.name.clone()));
        }
    }
    Checked { percent_ran: coverage.percent, changed }
}

/// Fills in every change. What is gone stays in the list with no bytes, so that the changes add up too.
fn compare(parts: &mut Vec<Part>, mut old_parts: Vec<Part>) {
    let gone = |old: Function| Function { bytes: 0, change: Some(-(old.bytes as i64)), ..old };
    for part in parts.iter_mut() {
        let old = old_parts.extract_if(.., |old| old.name == part.name && old.kind == part.kind).next();
        let (old_bytes, mut old_functions) = old.map_or((0, Vec::new()), |old| (old.bytes, old.functions));
        part.change = Some(part.bytes as i64 - old_bytes as i64);
        // Functions of one name are told apart by their order in the file.
        old_functions.sort_by_key(|function| function.line);
        let mut functions: Vec<&mut Function> = part.functions.iter_mut().collect();
        functions.sort_by_key(|function| function.line);
        for function in functions {
            let old = old_functions.extract_if(.., |old| old.name == function.name).next();
            function.change = Some(function.bytes as i64 - old.map_or(0, |old| old.bytes as i64));
        }
        part.functions.extend(old_functions.into_iter().map(gone));
    }
    parts.extend(old_parts.into_iter().map(|old| Part {
        bytes: 0,
        change: Some(-(old.bytes as i64)),
        functions: old.functions.into_iter().map(gone).collect(),
        lines: Vec::new(),
        ..old
    }));
}
