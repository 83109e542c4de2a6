//! Connects a call to each function that it may reach.

use super::graph::*;
use super::library::Builtin;
use super::models::Model;
use super::solve::Solver;
use crate::platform::Traits;

/// The most parameters that the model of a built-in function tells apart by their place.
const MODEL_PARAMETERS: usize = 4;

impl Solver {
    pub fn call(&mut self, id: CallId, callee: Value, receiver: Option<Value>) {
        let call = self.graph.calls[id].clone();
        let is_first = self.linked.insert((id, callee));
        let frame = match self.graph.objects[callee].kind {
            Kind::Function(function) => self.enter(function, callee, &call, receiver.is_none()),
            Kind::Builtin(builtin) => self.model(builtin, &call),
            Kind::Host if callee == DATA => self.model(Builtin::Browser(Traits::OF_DATA), &call),
            Kind::Host if callee == FOREIGN => {
                self.has_callee.insert(id);
                return self.call_unknown_code(&call, receiver);
            }
            _ => return,
        };
        self.has_callee.insert(id);
        receiver.into_iter().for_each(|receiver| self.graph.add(frame.this, receiver));
        if is_first {
            self.graph.flow(call.this.unwrap_or(NOTHING), frame.this);
            for (place, &argument) in call.arguments.iter().enumerate() {
                self.graph.flow(argument, frame.parameters.get(place).copied().unwrap_or(frame.rest));
            }
            for &parameter in frame.parameters.iter().skip(call.arguments.len()).chain([&frame.rest]) {
                self.graph.flow(call.spread, parameter);
            }
            self.graph.flow(frame.result, call.result);
        }
    }

    fn enter(&mut self, id: FunctionId, callee: Value, call: &Call, has_no_receiver: bool) -> Frame {
        let function = &mut self.graph.functions[id];
        function.is_live = true;
        self.graph.rules.append(&mut function.rules);
        if call.is_new {
            self.graph.rules.append(&mut function.rules_for_new);
        }
        let (frame, is_sloppy) = (function.frame.clone(), function.is_sloppy);
        if call.is_new && function.is_constructor {
            let instance = function.instance.unwrap_or_else(|| {
                let (instance, constructor) = (self.graph.object(Kind::Instance), self.graph.just(callee));
                let prototypes = self.graph.load_word(constructor, "prototype");
                self.graph.rule(prototypes, Action::PrototypeOf(instance));
                instance
            });
            self.graph.functions[id].instance = Some(instance);
            self.graph.add(frame.this, instance);
            self.graph.add(call.result, instance);
        } else if is_sloppy && has_no_receiver && !call.is_new {
            match call.this {
                None => self.graph.add(frame.this, GLOBAL),
                Some(given) => self.sloppy_calls.push((given, frame.this)),
            }
        }
        frame
    }

    fn model(&mut self, builtin: Builtin, call: &Call) -> Frame {
        if let Some(frame) = self.models.get(&(call.origin, builtin)) {
            return frame.clone();
        }
        let frame = self.graph.frame(call.arguments.len().max(MODEL_PARAMETERS));
        self.models.insert((call.origin, builtin), frame.clone());
        let given = (call.origin != 0 && call.spread == NOTHING).then_some(call.arguments.len());
        let (platform_objects, anything) = (self.platform_objects, self.anything);
        let graph = &mut self.graph;
        let result = Model { graph, frame: &frame, origin: call.origin, given, platform_objects, anything }.of(builtin);
        self.graph.flow(result, frame.result);
        frame
    }

    fn call_unknown_code(&mut self, call: &Call, receiver: Option<Value>) {
        for &argument in call.arguments.iter().chain([&call.spread]).chain(&call.this) {
            self.graph.sweep(argument, Sweep::Expose);
        }
        receiver.filter(|&receiver| receiver > FOREIGN).into_iter().for_each(|it| self.sweep(it, Sweep::Expose));
        self.graph.add(call.result, FOREIGN);
        self.graph.add(self.graph.thrown, FOREIGN);
        self.graph.sweep(self.graph.thrown, Sweep::Expose);
    }
}
