//! The steps from a site to a draft. Each is a pure function of the site and the choices, and is cached.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use smidge_js::{
    Facts, Golf, KeptProperty, LeftAlone, Prepared, Program, Properties, PropertyChoices, Renamed, Surroundings,
};

use super::assets::Assets;
use super::draft::{Draft, Drafter};
use super::{Choices, Settings, properties};
use crate::artefact::{Format, Member};
use crate::error::{Error, Result};
use crate::page::{self, Kind, Node};
use crate::site::{Extra, Site};
use crate::transformation::Transformation;

/// A search makes many variants and returns to few of them.
const CACHED_RESULTS: usize = 64;

struct Cache<K, V>(Mutex<HashMap<K, V>>);

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get_or(&self, key: K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock().get(&key) {
            return Ok(value.clone());
        }
        let value = compute()?;
        let mut results = lock();
        if results.len() >= CACHED_RESULTS {
            results.clear();
        }
        results.insert(key, value.clone());
        Ok(value)
    }
}

/// One of the page's scripts, minified.
pub struct Minified {
    pub program: Arc<Program>,
    pub facts: Facts,
    pub decisions: BTreeSet<String>,
    pub variables: Vec<smidge_js::Variable>,
}

/// New values for string literals.
type Rewrites = BTreeMap<String, String>;

pub struct Steps<'a> {
    pub site: &'a Site,
    pub format: Format,
    pub assets: Assets<'a>,
    pub extras: Vec<(Arc<Program>, Member)>,
    /// The page without what makes no difference.
    pub nodes: Vec<Node>,
    /// What is left in it that could otherwise go.
    left_in_markup: Vec<LeftAlone>,
    /// For each script, whether it must run from its own element, while the parser is there.
    pub needs_parser: Vec<bool>,
    minifier: Minifier<'a>,
    drafts: Cache<Choices, Option<Arc<Draft>>>,
}

impl<'a> Steps<'a> {
    pub fn new(site: &'a Site, settings: &Settings, golf: Option<Golf>) -> Result<Self> {
        let minifier = Minifier::new(site, golf)?;
        // An asset that only dead code names does not ship.
        let baseline = minifier.minify(&Choices::default(), site.program_urls.clone())?;
        let mut strings = Vec::new();
        for script in baseline.iter().filter(|_| !site.assets.is_empty()) {
            strings.extend(script.program.literals()?.into_iter().map(|literal| literal.value));
        }

        let mut nodes = site.nodes.clone();
        nodes.retain(|node| match &node.kind {
            Kind::Script(index) => {
                !baseline[*index].program.text().is_empty() || !site.scripts[*index].tag.attributes.is_empty()
            }
            Kind::Start(tag) if site.page_is_generated && tag.name == "body" => {
                site.analysis.reads("document").is_some()
            }
            _ => true,
        });
        let (nodes, left_in_markup) = match settings.format {
            Format::Js => (nodes.into_iter().filter(|node| matches!(node.kind, Kind::Script(_))).collect(), Vec::new()),
            Format::Zip | Format::Html => page::trim(&nodes, &site.observers),
        };
        let extras = site.extras.par_iter().map(|extra| minify_extra(extra, site, settings)).collect::<Result<_>>()?;
        let assets = Assets::new(site, &strings, settings)?;
        let needs_parser = (0..site.scripts.len()).map(|index| site.analysis.needs_parser(index).is_some()).collect();
        Ok(Self {
            site,
            format: settings.format,
            assets,
            extras,
            nodes,
            left_in_markup,
            needs_parser,
            minifier,
            drafts: Cache::new(),
        })
    }

    /// What is left as it is at a cost. Only a build that explains itself looks for it.
    pub fn left_alone(&self, settings: &Settings) -> Result<Vec<LeftAlone>> {
        if !settings.explains {
            return Ok(Vec::new());
        }
        let in_code = smidge_js::left_alone(&self.site.analysis)?;
        Ok([&self.site.left_alone[..], self.assets.left_alone.as_slice(), &in_code, &self.left_in_markup].concat())
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.assets.warnings.clone();
        let has_markup = self.site.nodes.iter().any(|node| match &node.kind {
            Kind::Start(tag) => !page::is_among(&tag.name, "html head body"),
            _ => false,
        });
        if self.format == Format::Js && has_markup {
            warnings.push("a .js output holds the scripts alone, without the page's markup and styles".to_owned());
        }
        warnings
    }

    /// The text to pack and its surroundings, or `None` if these choices are unsafe or impossible for this site.
    pub fn draft(&self, choices: &Choices) -> Result<Option<Arc<Draft>>> {
        self.drafts.get_or(choices.clone(), || {
            let urls = self.assets.urls(choices);
            let scripts = self.scripts(choices)?;
            Ok(Drafter { steps: self, scripts: &scripts, urls: &urls }.draft(&choices.page).map(Arc::new))
        })
    }

    pub fn scripts(&self, choices: &Choices) -> Result<Arc<Vec<Minified>>> {
        let mut rewrites = self.assets.rewrites(&self.assets.urls(choices));
        rewrites.extend(self.site.program_urls.clone());
        self.minifier.minify(choices, rewrites)
    }

    /// The scripts with the URLs of their assets as they were written.
    pub fn scripts_alone(&self, choices: &Choices) -> Result<Arc<Vec<Minified>>> {
        self.minifier.minify(choices, Rewrites::new())
    }

    /// The same page without a decoder, which is always possible.
    pub fn plain(&self, choices: &Choices) -> Result<Arc<Draft>> {
        self.draft(&choices.unpacked())?
            .ok_or_else(|| Error::new("the page has no plain form; this is a bug in smidge"))
    }

    pub fn kept_properties(&self) -> Vec<KeptProperty> {
        self.minifier.properties.kept().to_vec()
    }

    /// What ships beside the page.
    pub fn further_files(&self, choices: &Choices) -> Vec<Member> {
        self.extras.iter().map(|(_, member)| member.clone()).chain(self.assets.members(choices)).collect()
    }
}

struct Minifier<'a> {
    site: &'a Site,
    golf: Option<Golf>,
    /// Of each script but the first, before minifying: what the scripts ahead of it must respect.
    facts: Vec<Facts>,
    properties: Properties,
    /// The scripts with their properties changed.
    renamed: Cache<PropertyChoices, Arc<Renamed>>,
    /// By the script's index.
    prepared: Cache<(usize, smidge_js::Choices, PropertyChoices, Rewrites, Surroundings), Arc<Prepared>>,
    results: Cache<(smidge_js::Choices, PropertyChoices, Rewrites), Arc<Vec<Minified>>>,
}

impl<'a> Minifier<'a> {
    fn new(site: &'a Site, golf: Option<Golf>) -> Result<Self> {
        let facts = site.scripts.iter().skip(1).map(|script| Ok(script.program.facts()?)).collect::<Result<_>>()?;
        let properties = properties::of_page(site);
        Ok(Self { site, golf, facts, properties, renamed: Cache::new(), prepared: Cache::new(), results: Cache::new() })
    }

    fn minify(&self, choices: &Choices, rewrites: Rewrites) -> Result<Arc<Vec<Minified>>> {
        let (properties, choices) = (choices.properties, &choices.script);
        self.results.get_or((choices.clone(), properties, rewrites.clone()), || {
            let outside = &self.site.outside;
            let mut done: Vec<Minified> = Vec::new();
            let renamed = self.renamed.get_or(properties, || Ok(Arc::new(self.properties.apply(&properties))))?;
            for index in 0..self.site.scripts.len() {
                let mut surroundings = Surroundings {
                    reserved: outside.ids.clone(),
                    open: outside.unknown,
                    drops_console: self.site.drops_console,
                    may_hash: self.site.may_hash,
                    shim: self.site.shim,
                    golf: self.golf.clone(),
                    exemptions: self.site.restraint.for_scripts(),
                    ..Default::default()
                };
                let others = done.iter().map(|earlier| &earlier.facts).chain(&self.facts[index..]);
                others.for_each(|facts| surroundings.add(facts));
                let key = (index, choices.for_preparation(), properties, rewrites.clone(), surroundings.clone());
                let prepared = self
                    .prepared
                    .get_or(key, || Ok(Arc::new(renamed.prepare(index, &rewrites, &surroundings, choices)?)))?;
                let smidge_js::Minified { program, decisions, variables } = prepared.finish(choices)?;
                done.push(Minified { facts: program.facts()?, program: Arc::new(program), decisions, variables });
            }
            Ok(Arc::new(done))
        })
    }
}

fn minify_extra(extra: &Extra, site: &Site, settings: &Settings) -> Result<(Arc<Program>, Member)> {
    let (surroundings, choices) = (
        Surroundings { open: extra.open, exemptions: site.restraint.for_scripts(), ..Default::default() },
        smidge_js::Choices::default(),
    );
    let renamed = properties::of_extra(extra, &site.property_rules)?.apply(&PropertyChoices::default());
    let program = renamed.prepare(0, &Rewrites::new(), &surroundings, &choices)?.finish(&choices)?.program;
    let member =
        super::extras::member(extra, &program, settings.effort, site.restraint.allows(Transformation::Packing))?;
    Ok((Arc::new(program), member))
}
