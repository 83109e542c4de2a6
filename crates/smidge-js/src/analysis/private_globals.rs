//! The globals that nothing but the plain code of the page's scripts can know.

use std::collections::BTreeMap;

use smidge_source::Error;

use super::Analysis;
use super::graph::*;
use crate::Declaration;
use crate::platform::members::may_be_handler;
use crate::platform::{Class, Sink, Traits};

impl Analysis {
    /// Each with the sites that name it as a property of the window.
    pub(crate) fn private_globals(&self) -> Result<BTreeMap<String, Vec<SiteId>>, Error> {
        let (solver, graph, mut globals) = (&self.solver, &self.solver.graph, BTreeMap::new());
        if !solver.is_closed
            || self.reach.is_open()
            || self.page.shim.is_some()
            || graph.keeps_properties.is_some_and(|it| it.reason == super::Reason::Eval)
        {
            return Ok(globals);
        }
        globals.extend(self.shared.globals.keys().map(|name| (name.clone(), Vec::new())));
        let mut mixed = Vec::new();
        for (id, site) in graph.sites.iter().enumerate() {
            let is_on_window = |&slot: &SlotId| graph.slots[slot].object == GLOBAL;
            let is_window = |&(subject, _): &(Var, RegionId)| graph.values(subject).iter().all(|&it| it == GLOBAL);
            if site.slots.iter().any(is_on_window) {
                globals.entry(graph.word(site.name).to_owned()).or_default().push(id);
                mixed.extend(
                    (!site.subjects.iter().all(is_window) || site.script >= self.programs.len()).then_some(site.name),
                );
            }
        }
        for name in mixed {
            globals.remove(graph.word(name));
        }
        for script in 0..self.programs.len() {
            let functions = self.function_uses(script)?;
            if functions.has_text {
                return Ok(BTreeMap::new());
            }
            globals.retain(|name, _| !functions.named.contains_key(name));
        }
        let makes_ids = ["id", "name"].into_iter().any(|it| self.writes(it).is_some())
            || [Sink::Markup, Sink::Unknown].into_iter().any(|sink| self.strings.vars(sink).next().is_some());
        globals.retain(|word, sites| {
            let Some(name) = graph.known_name(word) else { return false };
            let declaration = self.shared.globals.get(word).and_then(|it| it.declaration);
            let slot = solver.slot_ids.get(&(GLOBAL, name)).map(|&slot| &graph.slots[slot]);
            let is_element = self.page.ids.contains(word) || makes_ids && solver.may_name_element(word);
            let is_alone = match declaration {
                Some(Declaration::Lexical) => sites.is_empty(),
                _ => {
                    !(Traits::is_global(word) || may_be_handler(word) || word == "undefined" || is_element)
                        && slot.is_some_and(|it| {
                            !it.is_unnamed && !it.is_keyed && !graph.sets[it.values].contains(FOREIGN)
                        })
                }
            };
            let is_inherited = |it: &Slot| {
                it.name == name && it.is_own && graph.kind(it.object) == ValueKind::Prototype(Class::Object)
            };
            let is_on_every_object = graph.extended.contains(&Class::Object) && graph.slots.iter().any(is_inherited);
            is_alone
                && !is_on_every_object
                && !self.reach.in_code.contains_key(word)
                && !graph.used_in_with.contains(&name)
                && !solver.kept_names.contains(&name)
        });
        Ok(globals)
    }

    /// Whether a declaration of the global would change no error that the program sees, and give no function a name.
    pub(crate) fn may_declare(&self, word: &str, script: usize) -> bool {
        let graph = &self.solver.graph;
        let Some(name) = graph.known_name(word) else { return false };
        let mut caught = graph.regions.iter().zip(&self.calls.is_caught).filter(|it| *it.1 && it.0.script == script);
        let slot = self.solver.slot_ids.get(&(GLOBAL, name));
        let mut functions = slot.into_iter().flat_map(|&slot| graph.functions_in(graph.slots[slot].values));
        let places = self.solver.contacts.on_window.get(&name).into_iter().flatten();
        !caught.any(|(region, _)| region.globals.iter().any(|it| it.name == name && it.manner != Manner::Tested))
            && !places.into_iter().any(|at| self.calls.is_caught[at.region])
            && !functions.any(|id| graph.functions[id].name_is_read.is_some())
    }
}
