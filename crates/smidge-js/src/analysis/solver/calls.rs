//! Connects a call to each function that it may reach.

use super::Solver;
use crate::analysis::graph::*;
use crate::analysis::models::Model;
use crate::platform::{Builtin, Traits};

/// The most parameters that the model of a built-in function tells apart by their place.
const MODEL_PARAMETERS: usize = 4;

impl Solver {
    pub fn call(&mut self, id: CallId, callee: Value, receiver: Option<Value>) {
        let kind = self.graph.kind(callee);
        if !matches!(kind, ValueKind::Function(_) | ValueKind::Builtin(_)) && callee != DATA && callee != FOREIGN {
            return;
        }
        let is_webgl = |it| self.graph.kind(it).is_webgl_context();
        if (callee == FOREIGN || matches!(kind, ValueKind::Builtin(Builtin::Unnamed(_))))
            && receiver.is_some_and(is_webgl)
        {
            self.contacts.webgl_exposed.get_or_insert(self.graph.at);
        }
        self.has_callee.insert(id);
        let link = (id, callee, receiver.is_some());
        let this = match self.linked.get(&link) {
            Some(&this) => this,
            None => self.link(id, callee, receiver.is_some()),
        };
        self.linked.insert(link, this);
        match receiver {
            Some(receiver) if callee == FOREIGN && self.owner(receiver) > FOREIGN => {
                self.sweep(receiver, Sweep::Expose)
            }
            Some(receiver) => self.graph.add(this, receiver),
            None => {}
        }
    }

    /// Gives the variable of the callee's `this`.
    fn link(&mut self, id: CallId, callee: Value, has_receiver: bool) -> Var {
        let call = self.graph.calls[id].clone();
        let frame = match self.graph.kind(callee) {
            ValueKind::Function(function) => self.enter(function, callee, &call, has_receiver || call.has_this),
            ValueKind::Builtin(builtin) => self.model(builtin, &call),
            _ if callee == DATA => self.model(Builtin::Browser(Traits::OF_DATA), &call),
            _ => return self.call_unknown_code(&call),
        };
        self.graph.flow(call.this.unwrap_or(NOTHING), frame.this);
        for (place, &argument) in call.arguments.iter().enumerate() {
            self.graph.flow(argument, frame.parameters.get(place).copied().unwrap_or(frame.rest));
        }
        for &parameter in frame.parameters.iter().skip(call.arguments.len()).chain([&frame.rest]) {
            self.graph.flow(call.spread, parameter);
        }
        self.graph.flow(frame.result, call.result);
        frame.this
    }

    fn enter(&mut self, original: FunctionId, callee: Value, call: &Call, has_this: bool) -> Frame {
        let place =
            |function: FunctionId| (self.graph.functions[function].script, self.graph.functions[function].range.start);
        let is_written = !self.graph.functions[original].range.is_empty();
        let id = call.copy.filter(|&copy| is_written && place(copy) == place(original)).unwrap_or(original);
        self.graph.functions[original].is_live = true;
        let function = &mut self.graph.functions[id];
        function.is_live = true;
        function.is_constructed |= call.is_new;
        self.graph.rules.append(&mut function.rules);
        if call.is_new {
            self.graph.rules.append(&mut function.rules_for_new);
        }
        let (frame, region) = (function.frame.clone(), function.region);
        if call.is_new && function.is_constructor {
            let instance = function.instance.unwrap_or_else(|| {
                let (instance, constructor) = (self.graph.fresh(ValueKind::Instance), self.graph.just(callee));
                let prototypes = self.graph.load_word(constructor, "prototype");
                self.graph.rule(instance, Action::InheritFrom(prototypes));
                instance
            });
            self.graph.functions[id].instance = Some(instance);
            self.graph.flow(instance, frame.this);
            self.graph.flow(instance, call.result);
        } else if !has_this && !call.is_new {
            function.may_lack_this = true;
            if function.is_sloppy {
                self.graph.add(frame.this, GLOBAL);
            }
        }
        if matches!(call.timing, Timing::Now | Timing::Microtask) {
            self.graph.regions[call.region].callees.push(region);
        }
        self.entries.extend((call.timing != Timing::Now).then_some((call.timing, region)));
        frame
    }

    fn model(&mut self, builtin: Builtin, call: &Call) -> Frame {
        self.note_effects(builtin, call);
        if let Some(frame) = self.models.get(&(call.origin, builtin)) {
            return frame.clone();
        }
        let frame = self.graph.frame(call.arguments.len().max(MODEL_PARAMETERS));
        self.models.insert((call.origin, builtin), frame.clone());
        // Only a call in the text has a model to itself.
        let is_sole = call.origin != 0 && self.graph.calls[call.origin].result == call.result;
        let result = Model {
            graph: &mut self.graph,
            frame: &frame,
            origin: call.origin,
            given: (call.origin != 0 && call.spread == NOTHING).then_some(call.arguments.len()),
            is_new: call.is_new,
            has_argument: call.has_argument.map(|has| has && is_sole),
            platform_objects: self.platform_objects,
            anything: self.anything,
            has_libraries: self.has_libraries,
        }
        .of(builtin);
        self.graph.flow(result, frame.result);
        frame
    }

    fn note_effects(&mut self, builtin: Builtin, call: &Call) {
        let (at, region) = (self.graph.at, &mut self.graph.regions[call.region]);
        region.has_effects |= !builtin.is_pure();
        let traits = match builtin {
            Builtin::Browser(traits) | Builtin::TakesText(traits, _) => traits,
            Builtin::Unnamed(_) => Traits::DISPATCHES,
            Builtin::Then | Builtin::Catch | Builtin::All | Builtin::Race => {
                let is_plain = matches!(builtin, Builtin::Then | Builtin::All) && call.spread == NOTHING;
                self.handles_rejections |= !is_plain || call.arguments.len() > 1;
                Traits::QUEUES_MICROTASK
            }
            _ => return,
        };
        region.dispatches |= traits.has(Traits::DISPATCHES);
        region.queues_microtask = region.queues_microtask.or(traits.has(Traits::QUEUES_MICROTASK).then_some(at));
        region.writes_document = region.writes_document.or(traits.has(Traits::WRITES_DOCUMENT).then_some(at));
    }

    /// Finds the last functions whose `name` may be read. `has_reader` says that code which is not solved may read one.
    pub fn spread_name_reads(&mut self, has_reader: bool) {
        let is_read = self.graph.known_name("name").is_some_and(|name| self.slot_ids.contains_key(&(FOREIGN, name)));
        for &(function, at) in self.exposed_functions.iter().filter(|_| has_reader || is_read) {
            self.graph.functions[function].name_is_read.get_or_insert(at);
        }
        // That of a bound function holds that of the function which it calls.
        let is_named = |id: &FunctionId| self.graph.functions[*id].name_is_read.is_some();
        let mut pending: Vec<FunctionId> = (0..self.graph.functions.len()).filter(is_named).collect();
        while let Some(id) = pending.pop() {
            let Function { bound, name_is_read, .. } = self.graph.functions[id];
            for target in self.graph.functions_in(bound).collect::<Vec<_>>() {
                if self.graph.functions[target].name_is_read.is_none() {
                    self.graph.functions[target].name_is_read = name_is_read;
                    pending.push(target);
                }
            }
        }
    }

    fn call_unknown_code(&mut self, call: &Call) -> Var {
        for &argument in call.arguments.iter().chain([&call.spread]).chain(&call.this) {
            self.graph.sweep(argument, Sweep::Expose);
        }
        self.graph.add(call.result, FOREIGN);
        self.graph.add(self.graph.thrown, FOREIGN);
        self.graph.sweep(self.graph.thrown, Sweep::Expose);
        let region = &mut self.graph.regions[call.region];
        (region.has_effects, region.dispatches) = (true, true);
        NOTHING
    }
}
