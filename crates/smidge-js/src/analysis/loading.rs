//! What a script may notice about how it is loaded: its mode, the parser, and the scripts around it.

use rustc_hash::{FxHashMap, FxHashSet};
use smidge_source::Cause;

use super::Analysis;
use super::graph::*;
use crate::platform::Traits;

/// All that may run while some consecutive scripts load.
pub(crate) struct Loading<'a> {
    analysis: &'a Analysis,
    is_reached: Vec<bool>,
    /// The globals that it could use without an error before they are declared.
    probes: FxHashMap<Name, At>,
    /// It leaves work that a browser does between one script and the next.
    pub queues_microtask: Option<At>,
    writes_document: Option<At>,
}

impl Loading<'_> {
    pub fn add(&mut self, script: usize) {
        let (analysis, graph) = (self.analysis, &self.analysis.solver.graph);
        let top = analysis.shared.top_levels[script];
        for id in analysis.calls.extend(graph, vec![top], &mut self.is_reached) {
            let region = &graph.regions[id];
            self.queues_microtask = self.queues_microtask.or(region.queues_microtask);
            self.writes_document = self.writes_document.or(region.writes_document);
            let may_exist = |name: Name| {
                let word = graph.word(name);
                Traits::is_global(word) || analysis.page.ids.contains(word) || analysis.written_globals.contains(&name)
            };
            let is_probe = |it: &&GlobalUse| {
                it.manner != Manner::Read || id == top || analysis.calls.is_caught[id] || may_exist(it.name)
            };
            self.probes.extend(region.globals.iter().filter(is_probe).map(|it| (it.name, it.at)));
        }
        // Any script may change what an observer watches.
        let observer = analysis.shared.globals.get("MutationObserver").map(|it| it.at);
        let on_window =
            || analysis.solver.contacts.on_window.get(&graph.known_name("MutationObserver")?).map(|it| it[0]);
        // A slot is told of its new children in the same way.
        let slots = || {
            let is_heard = graph.known_literal("slotchange").is_some() || graph.known_name("onslotchange").is_some();
            Some(At::NOWHERE).filter(|_| is_heard)
        };
        // What settles these promises has no model.
        let settles = || {
            let has_resolvers = graph.known_name("withResolvers").is_some();
            let is_awaited = ["whenDefined", "finished"].iter().any(|member| analysis.solver.reads_member(member));
            Some(At::NOWHERE).filter(|_| has_resolvers || is_awaited)
        };
        self.queues_microtask = self
            .queues_microtask
            .or(observer)
            .or_else(on_window)
            .or_else(slots)
            .or_else(settles)
            .or(graph.defeated_at());
    }

    /// Where it may tell whether the global `word` is declared yet.
    pub fn probes(&self, word: &str) -> Option<At> {
        let solver = &self.analysis.solver;
        let by_name = solver.graph.known_name(word).and_then(|name| self.probes.get(&name).copied());
        by_name.or_else(|| self.first_among(&solver.contacts.on_window, word))
    }

    /// Where it may tell a `var` that is not declared yet from one that is undefined.
    pub fn tests_window_for(&self, word: &str) -> Option<At> {
        let Analysis { solver, shared, .. } = self.analysis;
        let has_method = ["hasOwnProperty", "hasOwn", "Reflect"].iter().any(|it| solver.graph.known_name(it).is_some());
        self.first_among(&solver.contacts.on_window, word).filter(|_| shared.tests_keys || has_method)
    }

    fn first_among(&self, places: &FxHashMap<Name, Vec<At>>, word: &str) -> Option<At> {
        let matching = places.iter().filter(|(name, _)| self.analysis.solver.graph.may_be(**name, word));
        matching.flat_map(|(_, places)| places).copied().filter(|at| self.is_reached[at.region]).min()
    }

    /// Where it reads this member of one of the browser's objects.
    fn reads(&self, member: &str) -> Option<At> {
        let in_code = self.analysis.code.words.get(member).copied().or(self.analysis.solver.graph.defeated_at());
        self.first_among(&self.analysis.solver.contacts.reads, member).or(in_code)
    }
}

impl Analysis {
    pub(crate) fn loading(&self) -> Loading<'_> {
        let is_reached = vec![false; self.solver.graph.regions.len()];
        let (probes, queues_microtask, writes_document) = Default::default();
        Loading { analysis: self, is_reached, probes, queues_microtask, writes_document }
    }

    fn loading_of(&self, script: usize) -> Loading<'_> {
        let mut loading = self.loading();
        loading.add(script);
        loading
    }

    /// Whether the script may read this member of one of the browser's objects as it loads.
    pub fn reads_while_loading(&self, script: usize, member: &str) -> Option<Cause> {
        self.loading_of(script).reads(member).map(|at| self.cause(at))
    }

    /// Whether the script may set the whole text or markup of an element as it loads.
    pub fn fills_while_loading(&self, script: usize) -> bool {
        let loading = self.loading_of(script);
        self.solver.contacts.empties.iter().any(|at| loading.is_reached[at.region])
    }

    /// Whether the script must run from its own element, while the parser is there.
    pub fn needs_parser(&self, script: usize) -> Option<Cause> {
        self.parser_use(script).map(|at| self.cause(at))
    }

    /// Whether code may listen for `readystatechange`. A request is not told from the document.
    pub fn hears_document_state(&self) -> bool {
        self.writes_by_name("onreadystatechange") || self.is_quoted("readystatechange")
    }

    /// Whether a promise's callback may run as soon as the script has ended.
    pub fn queues_microtask(&self, script: usize) -> bool {
        self.loading_of(script).queues_microtask.is_some()
    }

    /// Where the script may stop the parser, so that no later one runs.
    pub(crate) fn parser_stop(&self, script: usize) -> Option<At> {
        self.solver.graph.known_name("stop").filter(|name| self.solver.contacts.read_on_window.contains(name))?;
        self.loading_of(script).first_among(&self.solver.contacts.on_window, "stop")
    }

    pub(crate) fn parser_use(&self, script: usize) -> Option<At> {
        let loading = self.loading_of(script);
        loading.writes_document.or_else(|| loading.reads("currentScript"))
    }

    /// For each script, where it would do something else if it were sloppy.
    ///
    /// Most of strict mode only turns silent mistakes into errors. Where the program cannot catch those, they count
    /// only if the analysis can see them coming.
    pub(super) fn find_strictness(&self) -> Vec<Option<At>> {
        let (graph, is_caught) = (&self.solver.graph, &self.calls.is_caught);
        let mut signs: Vec<At> = self.failing_writes();
        for (id, region) in graph.regions.iter().enumerate().filter(|&(id, _)| graph.is_live(id)) {
            let is_undeclared = |global: &&GlobalUse| {
                let word = graph.word(global.name);
                let is_declared = self.shared.globals.get(word).is_some_and(|it| it.declaration.is_some());
                let is_handler = Traits::is_global(word) && crate::platform::members::is_handler(word);
                global.manner == Manner::Written && !is_declared && !is_handler
            };
            signs.extend(region.globals.iter().find(is_undeclared).map(|global| global.at));
            signs.extend(region.shows_mode.or(region.writes_member.filter(|_| is_caught[id])));
        }
        for function in graph.functions.iter().filter(|function| function.is_live) {
            // What the browser gives may be a number, whose methods are the program's only on an extended prototype.
            let may_be_primitive = |it: Value| {
                it == FOREIGN
                    || it == DATA
                    || it == BROWSER && !graph.extended.is_empty()
                    || self.solver.owner(it) <= STRING
            };
            let is_boxed = graph.values(function.frame.this).iter().copied().any(may_be_primitive);
            if function.may_lack_this || is_boxed {
                signs.extend(function.shows_this.or(function.uses_this.filter(|_| is_caught[function.region])));
            }
        }
        let mut first = vec![graph.defeated_at(); self.programs.len()];
        for at in signs {
            first.get_mut(at.script).into_iter().for_each(|first| _ = first.get_or_insert(at));
        }
        first
    }

    /// The assignments to a property that may be frozen, or have a getter alone.
    fn failing_writes(&self) -> Vec<At> {
        let (solver, graph) = (&self.solver, &self.solver.graph);
        let with = |side: usize| -> FxHashSet<SlotId> {
            let accessors =
                solver.contacts.accessors.iter().filter(|(_, functions)| !graph.values(functions[side]).is_empty());
            accessors.map(|&(slot, _)| slot).collect()
        };
        let guarded = (0..graph.slots.len()).filter(|&slot| graph.slots[slot].is_guarded);
        let read_only: FxHashSet<SlotId> =
            with(0).difference(&with(1)).copied().chain(guarded).map(|it| solver.group(it)).collect();
        let writes = graph.sites.iter().filter(|site| site.is_assigned);
        writes
            .filter(|site| solver.group_at(site).is_some_and(|group| read_only.contains(&group)))
            .map(Site::at)
            .collect()
    }
}
