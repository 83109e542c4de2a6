//! A model of the platform has gaps. Once the rules are solved, code that seems to reach nothing is taken to show one,
//! and is given what it could have been meant for.

use rustc_hash::FxHashSet;

use super::Solver;
use crate::analysis::Reason;
use crate::analysis::graph::*;
use crate::analysis::solver::rows::{Part, Speller};
use crate::platform::Traits;
use crate::platform::members::NAMED_ITEMS;

impl Solver {
    /// Says whether there is more to solve.
    pub(super) fn fill_gaps(&mut self) -> bool {
        self.allow_for_named_items()
            || self.distrust_unexplained()
            || self.answer_the_unanswered()
            || self.export_the_unread()
            || self.seek_the_lost()
            || self.spell_pieced_keys()
            || self.distrust_blind_calls()
    }

    /// In `attributes.src` and `elements.name`, a member that is known to hold a string holds a node.
    fn allow_for_named_items(&mut self) -> bool {
        if self.has_named_items() {
            for values in std::mem::take(&mut self.string_members) {
                self.graph.flow(self.platform_objects, values);
            }
        }
        self.graph.is_unsettled()
    }

    fn has_named_items(&self) -> bool {
        NAMED_ITEMS.split(' ').any(|word| self.reads_member(word))
    }

    /// `list[name](…)` calls a built-in method, if no function is to be found in the list.
    fn distrust_blind_calls(&mut self) -> bool {
        let mut calls = std::mem::take(&mut self.blind_calls);
        let is_callable = |&value: &Value| {
            matches!(self.graph.kind(value), ValueKind::Function(_) | ValueKind::Builtin(_) | ValueKind::Host)
        };
        let is_answered = |&&(_, receiver, name, _): &&(CallId, Value, Name, At)| {
            let object = self.owner(receiver);
            let elements = self.slot_ids.get(&(object, ELEMENTS)).map(|&slot| &self.graph.slots[slot].values);
            let mut found = self.matches.get(&(object, name)).into_iter().chain(elements);
            found.any(|&values| self.graph.values(values).iter().any(is_callable))
        };
        let answered: FxHashSet<CallId> = calls.iter().filter(is_answered).map(|&(call, ..)| call).collect();
        calls.retain(|(call, ..)| !answered.contains(call));
        for (call, receiver, _, at) in calls {
            if matches!(
                self.graph.kind(receiver),
                ValueKind::List | ValueKind::Map | ValueKind::Set | ValueKind::Text(_)
            ) {
                let subject = self.graph.just(FOREIGN);
                self.graph.rules.push(Rule { subject, action: Action::CallOn(call, receiver), at });
            }
        }
        !self.graph.rules.is_empty()
    }

    /// A key with gaps reaches none of the platform's members, unless its pieces are seen to spell one.
    fn spell_pieced_keys(&mut self) -> bool {
        let mut speller = Speller::new(self);
        let mut found = Vec::new();
        for &(key, objects, access, at) in &self.pieced_keys {
            for row in speller.of_value(key, 0).iter() {
                if let [Part::Known(word)] = &row[..]
                    && Traits::of(word).is_some()
                {
                    found.push((word.clone(), objects, access, at));
                }
            }
        }
        for (word, subject, access, at) in found {
            let action = Action::Keyed(self.graph.name(&word), access);
            if !self.watching.contains(&(subject, action)) {
                self.graph.rules.push(Rule { subject, action, at });
            }
        }
        !self.graph.rules.is_empty()
    }

    /// The leaders of the groups that an object of the program's own has a property of.
    fn groups_with_own_definition(&mut self) -> FxHashSet<SlotId> {
        self.steps += self.graph.slots.len() / 16;
        let own = self.graph.slots.iter().enumerate().filter(|(_, slot)| slot.is_own && slot.object > FOREIGN);
        let own: Vec<SlotId> = own.map(|(id, _)| id).collect();
        own.into_iter().map(|slot| self.leader(slot)).collect()
    }

    /// A name that is read from the browser, and that neither the list nor the program explains, belongs to a
    /// newer browser, an extension or another script.
    fn distrust_unexplained(&mut self) -> bool {
        if self.unexplained.is_empty() {
            return false;
        }
        let explained = self.groups_with_own_definition();
        let has_named_items = self.has_named_items();
        for id in std::mem::take(&mut self.unexplained) {
            let leader = self.leader(id);
            let Slot { object, name, values, is_own, .. } = self.graph.slots[id];
            if object == BROWSER && has_named_items && !is_own {
                self.graph.at = self.graph.slots[id].first_used;
                self.graph.flow(self.platform_objects, values);
                self.pin(id, Reason::Browser);
            }
            match self.graph.traits(name) {
                _ if is_own || explained.contains(&leader) && !self.variables.contains(&name) => {}
                _ if object == BROWSER && (explained.contains(&leader) || self.graph.used_in_with.contains(&name)) => {}
                _ if self.has_libraries => self.graph.add(values, FOREIGN),
                Some(traits) => self.hold_by_traits(values, traits, name, false),
                None => self.graph.add(values, FOREIGN),
            }
        }
        self.graph.is_unsettled()
    }

    /// A method call or a write that reaches nothing either throws or shows a gap in the model. In case it is the
    /// latter, the functions that it is given count as called. So do the unused functions in options.
    fn answer_the_unanswered(&mut self) -> bool {
        for Rule { subject, action, at } in std::mem::take(&mut self.unanswered) {
            self.graph.at = at;
            let given = match action {
                Action::Member(_, Access::Invoke(call)) if !self.has_callee.contains(&call) => {
                    self.graph.calls[call].arguments.clone()
                }
                Action::Member(_, Access::Write(value))
                    if self.graph.values(subject).iter().all(|&it| it == NUMBER) =>
                {
                    vec![value]
                }
                _ => continue,
            };
            given.into_iter().for_each(|argument| self.graph.rule(argument, Action::CallBack));
        }
        for option in std::mem::take(&mut self.options) {
            for value in self.graph.sets[option].values.clone() {
                if self.graph.function_of(value).is_some_and(|id| !self.graph.functions[id].is_live) {
                    self.sweep(value, Sweep::Schedule);
                }
            }
        }
        !self.graph.rules.is_empty()
    }

    /// A member is used on a value that seems never to have it. So it may be any object that does.
    fn seek_the_lost(&mut self) -> bool {
        for Rule { action, at, .. } in std::mem::take(&mut self.unmet) {
            let Action::Member(Key::Written(site), access) = action else { continue };
            let Site { name, ref slots, .. } = self.graph.sites[site];
            let is_met = |&slot: &SlotId| {
                let Slot { object, is_builtin, is_own, .. } = self.graph.slots[slot];
                is_builtin || is_own || matches!(object, GLOBAL | DATA | FOREIGN) || self.graph.kind(object).is_plain()
            };
            if matches!(access, Access::Define(_) | Access::Attach(..)) || slots.iter().any(is_met) {
                continue;
            }
            self.graph.at = at;
            let owners = self.owners_of(name);
            self.graph.rule(owners, action);
        }
        !self.graph.rules.is_empty()
    }

    /// The program's objects that have a property of this name, now or later.
    fn owners_of(&mut self, name: Name) -> Var {
        if let Some(&owners) = self.owners.get(&name) {
            return owners;
        }
        let owners = self.graph.var();
        self.owners.insert(name, owners);
        self.steps += self.graph.slots.len() / 16;
        let own = self.graph.slots.iter().filter(|slot| slot.name == name && slot.is_own).map(|slot| slot.object);
        own.collect::<Vec<_>>().into_iter().for_each(|object| self.note_owner(object, name));
        owners
    }

    pub(super) fn note_owner(&mut self, object: Value, name: Name) {
        if let Some(&owners) = self.owners.get(&name).filter(|_| self.graph.kind(object).is_plain()) {
            self.graph.flow(self.graph.objects[object].heirs, owners);
        }
    }
}
