//! The steps from a site to a draft. Each is a pure function of the site and the choices, and is cached.

use std::sync::Arc;

use rayon::prelude::*;
use smidge_js::{Golf, Program};
use smidge_page::{Node, NodeKind};
use smidge_source::{Error, LeftAlone, Result, is_among};

use super::artefact::{Format, Member};
use super::assets::Assets;
use super::choices::Choices;
use super::draft::{Draft, Drafter};
use super::scripts::{Minified, Minifier};
use super::{Settings, extras};
use crate::site::Site;
use crate::tune::Cache;

/// Up to this length a text packs in moments, and may be better off without a decoder.
pub const SHORT_TEXT_BYTES: usize = 8 << 10;

pub struct Steps<'a> {
    pub site: &'a Site,
    pub settings: Settings,
    pub assets: Assets<'a>,
    pub extras: Vec<(Program, Member)>,
    /// The page without what makes no difference.
    pub nodes: Vec<Node>,
    /// What is left in it that could otherwise go.
    left_in_markup: Vec<LeftAlone>,
    /// For each script, whether it must run from its own element, while the parser is there.
    pub needs_parser: Vec<bool>,
    pub minifier: Minifier<'a>,
    drafts: Cache<Choices, Option<Arc<Draft>>>,
}

impl<'a> Steps<'a> {
    pub fn new(site: &'a Site, settings: Settings, golf: Option<Golf>) -> Result<Self> {
        // The search starts from these choices, and finds the work done.
        let usual = if golf.is_some() { Choices::default() } else { Choices::for_packing() };
        let minifier = Minifier::new(site, golf)?;
        // An asset that only dead code names does not ship.
        let baseline = minifier.minify(&usual, site.program_urls.clone())?;
        let mut strings = Vec::new();
        for script in baseline.iter().filter(|_| !site.assets.is_empty()) {
            strings.extend(script.program.literals()?.into_iter().map(|literal| literal.value));
        }

        let mut nodes = site.nodes.clone();
        nodes.retain(|node| match &node.kind {
            NodeKind::Script(index) => {
                !baseline[*index].program.text().is_empty() || !site.scripts[*index].tag.attributes.is_empty()
            }
            NodeKind::Start(tag) if site.page_is_generated && tag.name == "body" => {
                site.analysis.reads("document").is_some()
            }
            _ => true,
        });
        let (nodes, left_in_markup) = match settings.format {
            Format::Js => {
                (nodes.into_iter().filter(|node| matches!(node.kind, NodeKind::Script(_))).collect(), Vec::new())
            }
            Format::Zip | Format::Html => smidge_page::trim(&nodes, &site.observers),
        };
        let extras = site
            .extras
            .par_iter()
            .map(|extra| extras::build(extra, &site.project.config, settings.effort))
            .collect::<Result<_>>()?;
        let is_short = baseline.iter().map(|script| script.program.text().len()).sum::<usize>() <= SHORT_TEXT_BYTES;
        let assets = Assets::new(site, &strings, is_short, settings)?;
        let needs_parser = (0..site.scripts.len()).map(|index| site.analysis.needs_parser(index).is_some()).collect();
        Ok(Self {
            site,
            settings,
            assets,
            extras,
            nodes,
            left_in_markup,
            needs_parser,
            minifier,
            drafts: Cache::default(),
        })
    }

    /// What is left as it is at a cost.
    pub fn left_alone(&self) -> Result<Vec<LeftAlone>> {
        let in_code = smidge_js::left_alone(&self.site.analysis)?;
        Ok([&self.site.left_alone[..], self.assets.left_alone.as_slice(), &in_code, &self.left_in_markup].concat())
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.assets.warnings.clone();
        let has_markup = self.site.nodes.iter().filter_map(Node::tag).any(|tag| !is_among(&tag.name, "html head body"));
        if self.settings.format == Format::Js && has_markup {
            warnings.push("a .js output holds the scripts alone, without the page's markup and styles".to_owned());
        }
        warnings
    }

    /// The text to pack and its surroundings, or `None` if these choices are unsafe or impossible for this site.
    pub fn draft(&self, choices: &Choices) -> Result<Option<Arc<Draft>>> {
        self.drafts.get_or(choices.clone(), || {
            let urls = self.assets.urls(choices);
            let scripts = self.scripts(choices)?;
            let Self { site, nodes, needs_parser, .. } = self;
            let (format, must_mark) = (self.settings.format, self.assets.inherit_charset() || site.shows_encoding);
            let drafter = Drafter { site, nodes, needs_parser, format, must_mark, scripts: &scripts, urls: &urls };
            Ok(drafter.draft(&choices.page).map(Arc::new))
        })
    }

    pub fn scripts(&self, choices: &Choices) -> Result<Arc<Vec<Minified>>> {
        let mut rewrites = self.assets.rewrites(choices);
        rewrites.extend(self.site.program_urls.clone());
        self.minifier.minify(choices, rewrites)
    }

    /// The choices with one of the minifier's decisions flipped, for each of those.
    pub fn flips(&self, choices: &Choices) -> Result<Vec<Choices>> {
        let flip = |it: &String| choices.with(|all| all.script.flipped = &all.script.flipped ^ &[it.clone()].into());
        Ok(self.scripts(choices)?.iter().flat_map(|script| &script.decisions).map(flip).collect())
    }

    /// The same page without a decoder, which is always possible.
    pub fn plain(&self, choices: &Choices) -> Result<Arc<Draft>> {
        self.draft(&choices.unpacked())?.ok_or_else(|| Error::internal("the page has no plain form"))
    }

    /// What ships beside the page.
    pub fn further_files(&self, choices: &Choices) -> Vec<Member> {
        self.extras.iter().map(|(_, member)| member.clone()).chain(self.assets.members(choices)).collect()
    }
}
