//! Seeded programs from `programs.grammar` log the same after the whole optimiser as before.
//!
//! `SMIDGE_PROGRAMS=20000 cargo test --workspace --test js generated` is the long run. `SMIDGE_SEED` is its first seed.

use std::collections::BTreeMap;

use rayon::prelude::*;
use smidge_js::*;

use crate::oracle::*;

const QUICK_RUN: usize = 300;
const PROGRAMS_PER_PROCESS: usize = 500;
const MAX_DEPTH: usize = 6;
const TOP_LEVEL: u32 = 1;

pub struct Generator<'a> {
    grammar: &'a BTreeMap<&'static str, Vec<&'static str>>,
    state: u64,
}

impl Generator<'_> {
    /// SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 32) as usize % bound
    }

    fn expand(&mut self, section: &str, level: u32, depth: usize) -> String {
        let allowed: Vec<&str> = (self.grammar[section].iter())
            .filter_map(|line| line.strip_prefix("@1 ").map_or(Some(*line), |line| (level > 0).then_some(line)))
            .collect();
        let is_word = matches!(section, "key" | "link" | "digit");
        let mut rest = allowed[if depth > MAX_DEPTH && !is_word { 0 } else { self.below(allowed.len()) }];
        let (mut text, mut repeated) = (String::new(), BTreeMap::new());
        while let Some((before, after)) = rest.split_once('<') {
            text.push_str(before);
            let hole = after.split_once('>').map_or("", |(hole, _)| hole);
            let (label, inner_level) =
                hole.split_once('@').map_or((hole, level), |(it, n)| (it, n.parse().unwrap_or(0)));
            let inner = label.trim_end_matches(|it: char| it.is_ascii_digit());
            if !self.grammar.contains_key(inner) {
                text.push('<');
                rest = after;
                continue;
            }
            let expanded = repeated.get(label).cloned().unwrap_or_else(|| self.expand(inner, inner_level, depth + 1));
            text.push_str(&expanded);
            if inner != label {
                repeated.insert(label, expanded);
            }
            rest = &after[hole.len() + 1..];
        }
        text + rest
    }

    /// The defaults, with about a third of the choices changed.
    fn vary<C: Default>(&mut self, count: usize, alternatives: impl Fn(&C, usize) -> Vec<C>) -> C {
        (0..count).fold(C::default(), |choices, index| {
            let mut others = alternatives(&choices, index);
            if others.is_empty() || self.below(3) > 0 { choices } else { others.swap_remove(self.below(others.len())) }
        })
    }
}

fn grammar(text: &'static str) -> BTreeMap<&'static str, Vec<&'static str>> {
    let mut sections: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix("= ") {
            Some(name) => sections.push((name, Vec::new())),
            None => sections.last_mut().unwrap().1.push(line),
        }
    }
    sections.into_iter().collect()
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Generates programs from the grammar `text`. `compile` gives the versions of one, from its source to its output, and
/// those two must log the same in a `page`. Gives how many were made, and the versions of those that ran to their end.
pub fn assert_programs_survive<const VERSIONS: usize>(
    text: &'static str,
    quick_run: usize,
    page: fn(&str) -> Vec<String>,
    compile: fn(&str, &mut Generator<'_>) -> Result<[String; VERSIONS], Error>,
) -> (usize, Vec<[String; VERSIONS]>) {
    let (grammar, first) = (grammar(text), setting("SMIDGE_SEED", 0));
    let seeds: Vec<usize> = (first..first + setting("SMIDGE_PROGRAMS", quick_run)).collect();
    let (mut failures, mut ended) = (Vec::new(), Vec::new());
    for seeds in seeds.chunks(PROGRAMS_PER_PROCESS) {
        let generate = |&seed: &usize| {
            let mut generator = Generator { grammar: &grammar, state: (seed as u64) << 32 };
            let source = generator.expand("program", TOP_LEVEL, 0);
            compile(&source, &mut generator).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{source}"))
        };
        let programs: Vec<_> = seeds.par_iter().map(generate).collect();
        let pages: Vec<_> = programs.iter().flat_map(|it| [page(&it[0]), page(&it[VERSIONS - 1])]).collect();
        for ((seed, versions), logs) in seeds.iter().zip(programs).zip(run_pages(&pages).chunks(2)) {
            // The minifier assumes that a page loads without an error.
            if logs[0].contains("threw") {
                continue;
            }
            if logs[0] != logs[1] {
                // The first version with another log shows which step is at fault.
                let logs = run_pages(&versions.each_ref().map(|code| page(code)));
                failures.push(format!("seed {seed}\n{}\n{logs:#?}", versions.join("\n")));
            }
            ended.push(versions);
        }
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} differ:\n\n{}", failures.len(), failures[..failures.len().min(5)].join("\n\n"));
    (seeds.len(), ended)
}

/// The source, the source with its properties changed, and that minified.
pub fn versions(source: &str, generator: &mut Generator<'_>) -> Result<[String; 3], Error> {
    let properties = Properties::of(analysis(&[program(source)], &Page::default()), &Default::default());
    let names = generator.vary(PropertyChoices::COUNT, PropertyChoices::alternatives);
    let (renamed, choices) = (properties.apply(&names), generator.vary(Choices::COUNT, Choices::alternatives));
    let is_late = generator.below(4) > 0;
    let output = if is_late { finished_late(&properties, &names, &choices) } else { finished(&renamed, &choices) }?;
    Ok([source.to_owned(), renamed.programs()[0].text().to_owned(), output])
}

#[test]
fn generated_programs_behave_as_their_sources() {
    let alone = |code: &str| vec![code.to_owned()];
    let (count, ended) = assert_programs_survive(include_str!("programs.grammar"), QUICK_RUN, alone, versions);
    let renamed =
        ended.iter().filter(|[source, changed, _]| source.contains(".health") && !changed.contains(".health")).count();
    println!("{} of {count} programs ran to their end; in {renamed}, every `.health` was renamed", ended.len());
    assert!(count < QUICK_RUN || ended.len() > count * 9 / 10 && renamed > count / 4);
}
