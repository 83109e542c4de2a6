//! Minifies the page's scripts under given choices. Each stage is cached by the choices that it depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smidge_js::{Environment, GlobalNames, Golf, Prepared, Program, Properties, PropertyChoices, Renamed};
use smidge_source::Result;

use super::choices::Choices;
use crate::site::Site;
use crate::tune::Cache;

/// One of the page's scripts, minified.
#[derive(Clone)]
pub struct Minified {
    pub program: Program,
    pub global_names: GlobalNames,
    pub decisions: BTreeSet<String>,
    pub variables: Vec<smidge_js::Variable>,
}

/// The scripts before minifying.
struct Start {
    renamed: Renamed,
    /// Of each but the first: what the scripts ahead of it must respect.
    global_names: Vec<GlobalNames>,
}

/// New values for string literals.
type Rewrites = BTreeMap<String, String>;
/// A script's index, and all that its preparation depends on.
type Preparation = (usize, smidge_js::Choices, Option<PropertyChoices>, Rewrites, Environment);

pub struct Minifier<'a> {
    site: &'a Site,
    golf: Option<Golf>,
    pub properties: Properties,
    /// Literals get their new values after minifying. That is quicker and may miss some, so it is only for an estimate.
    pub rewrites_late: bool,
    /// The scripts with their properties changed, or with placeholders for those.
    renamed: Cache<Option<PropertyChoices>, Arc<Start>>,
    prepared: Cache<Preparation, Arc<Prepared>>,
    results: Cache<(smidge_js::Choices, PropertyChoices, Rewrites), Arc<Vec<Minified>>>,
}

impl<'a> Minifier<'a> {
    pub fn new(site: &'a Site, golf: Option<Golf>) -> Result<Self> {
        let is_break = |it: char| !(it.is_alphanumeric() || matches!(it, '_' | '$'));
        let in_extras = site.extras.iter().flat_map(|extra| extra.program.text().split(is_break)).map(str::to_owned);
        let properties = Properties::of(site.analysis.clone(), &in_extras.collect());
        let (renamed, prepared, results) = Default::default();
        Ok(Self { site, golf, properties, rewrites_late: false, renamed, prepared, results })
    }

    fn start(&self, choices: Option<PropertyChoices>) -> Result<Start> {
        let mut renamed = choices.map_or_else(|| self.properties.marked(), |it| self.properties.apply(&it));
        if self.golf.is_none() {
            renamed = renamed.with_own_globals(&self.site.project.config.exemptions())?;
        }
        let later = if self.site.scripts.len() > 1 { renamed.programs().split_off(1) } else { Vec::new() };
        Ok(Start { global_names: later.iter().map(Program::global_names).collect::<Result<_>>()?, renamed })
    }

    pub fn minify(&self, choices: &Choices, rewrites: Rewrites) -> Result<Arc<Vec<Minified>>> {
        let (all, properties, choices) = (choices, choices.properties, &choices.script);
        self.results.get_or((choices.clone(), properties, rewrites.clone()), || {
            if self.rewrites_late && rewrites != self.site.program_urls {
                let rewritten =
                    |it: &Minified| Ok(Minified { program: it.program.replace_literals(&rewrites)?, ..it.clone() });
                let usual = self.minify(all, self.site.program_urls.clone())?;
                return usual.iter().map(rewritten).collect::<Result<_>>().map(Arc::new);
            }
            let (outside, config) = (&self.site.outside, &self.site.project.config);
            let mut done: Vec<Minified> = Vec::new();
            // Golfing and hashing go by the final names.
            let is_marked =
                self.golf.is_none() && !config.hash_apis && outside.shim.is_none() && properties.removes_unused();
            let (early, late) = (Some(properties).filter(|_| !is_marked), self.properties.names(&properties));
            let start = self.renamed.get_or(early, || self.start(early).map(Arc::new))?;
            for index in 0..self.site.scripts.len() {
                let mut environment = Environment {
                    reserved: outside.ids.clone(),
                    open: outside.open,
                    drops_console: config.drop_console,
                    may_hash: config.hash_apis,
                    shim: outside.shim,
                    golf: self.golf.clone(),
                    exemptions: config.exemptions(),
                    ..Default::default()
                };
                let others = done.iter().map(|earlier| &earlier.global_names).chain(&start.global_names[index..]);
                others.for_each(|global_names| environment.add(global_names));
                let key = (index, choices.for_preparation(), early, rewrites.clone(), environment.clone());
                let prepare = || start.renamed.prepare(index, &rewrites, &environment, choices).map(Arc::new);
                let smidge_js::Minified { program, decisions, variables } =
                    self.prepared.get_or(key, prepare)?.finish_with(choices, &late)?;
                done.push(Minified { global_names: program.global_names()?, program, decisions, variables });
            }
            Ok(Arc::new(done))
        })
    }
}
