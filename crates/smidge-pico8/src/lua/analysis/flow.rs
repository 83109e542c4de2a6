//! Follows values through the code that can run, again and again, until nothing new is found.
//!
//! The order of statements is ignored. What is found is kept by offset, so it holds while passes move code about.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::calls::Site;
use super::heap::*;
use super::solver::Solver;
use super::uses::Uses;
use super::values::*;
use crate::lua::builtins::{CALLBACKS, LOCAL_BUILTINS, is_builtin, is_listed, is_system_name};
use crate::lua::nodes::*;
use crate::lua::walk::each_statement;

/// Past either limit the solver gives up, and the code is left as it is written.
const MOST_ROUNDS: usize = 300;
const MOST_STEPS: usize = 40_000_000;

pub struct Flow {
    pub calls: FxHashMap<usize, Callees>,
    pub handlers: FxHashMap<usize, Callees>,
    /// Of each global, field and call.
    pub types: FxHashMap<usize, Types>,
    pub local_types: Vec<Types>,
    /// The functions that may be called.
    pub called: BTreeSet<usize>,
    /// The tables that are only ever read.
    pub frozen: BTreeSet<usize>,
    /// The names of fields that must stay, and that no other may take.
    pub pinned: BTreeMap<Text, Reason>,
    /// The fields that are reached without their name beside them.
    pub computed: BTreeSet<Text>,
    /// The names that a comment asks to keep.
    pub preserved: BTreeSet<Text>,
    /// The fields whose order `pairs` may show. It depends on how their table was filled.
    pub ordered: BTreeSet<Text>,
    /// The same may hold of any string that is a key and no name.
    pub orders_other_keys: bool,
    /// The globals that are reached as fields.
    pub exposed: BTreeSet<Text>,
    /// Why any global may be so, even a new one.
    pub open_globals: Option<Reason>,
    /// The built-ins that the cart may replace.
    pub replaced: BTreeSet<Text>,
    /// Whether a table may have a field that is missing filled in from elsewhere.
    pub has_metatables: bool,
    /// Whether a table has a key that may be any string.
    pub has_open_tables: bool,
    /// The indices whose key may be the name of a field.
    pub by_name: BTreeSet<usize>,
    /// The first call of something unknown that is given a table or a function.
    pub first_escape: Option<usize>,
    solver: Solver,
}

/// The top-level locals that PICO-8 sees: its own loop is written after a cart's code, in the same scope.
pub fn seen_by_system(chunk: &Chunk) -> Vec<Local> {
    let declared =
        chunk.body.iter().filter_map(|it| if let S::Local(locals, _) = &it.kind { Some(locals) } else { None });
    declared.flatten().copied().filter(|&local| is_seen(&chunk.locals[local])).collect()
}

fn is_seen(name: &[u8]) -> bool {
    name == b"_ENV" || name.starts_with(b"_") && is_system_name(name) || name == b"flip"
}

/// Renames the other locals that PICO-8 would see if a pass moved them to the top level.
pub fn hide_from_system(chunk: &mut Chunk) {
    // Of two with one name it sees the later.
    let seen: FxHashMap<Text, Local> =
        seen_by_system(chunk).into_iter().map(|it| (chunk.locals[it].clone(), it)).collect();
    for (local, name) in chunk.locals.iter_mut().enumerate() {
        if local != ROOT_ENV && is_seen(name) && seen.get(name) != Some(&local) {
            *name = if **name == *b"_ENV" { text("env") } else { [b"own_", &name[..]].concat().into() };
        }
    }
}

impl Flow {
    /// `None` if it takes too long. The names in `preserved` may be read and written from outside.
    ///
    /// To go on from the flow of an `earlier` form of the code is quick, but what that allowed stays allowed.
    pub fn of(chunk: &Chunk, preserved: &BTreeMap<Text, usize>, earlier: Option<&Self>) -> Option<Self> {
        let mut solver = earlier.map(|it| it.solver.clone()).unwrap_or_default();
        solver.locals.resize(chunk.locals.len(), Value::default());
        solver.locals[ROOT_ENV] = Atom::Table(solver.heap.number(Maker::Constructor, NOWHERE)).into();
        solver.function = solver.heap.number(Maker::Function, NOWHERE);
        (solver.heap.steps, solver.heap.functions[solver.function].arguments) = (0, Values::of([]));
        solver.heap.foreign = foreign_names(chunk);
        let mut assigns_env = false;
        each_statement(&chunk.body, &mut |it| {
            assigns_env |= it.targets().iter().any(|it| it.kind == E::Local(ROOT_ENV))
        });
        let seen = seen_by_system(chunk);
        for _ in 0..if assigns_env { 0 } else { MOST_ROUNDS } {
            solver.block(&chunk.body);
            solver.run_system(chunk, &seen, preserved);
            solver.heap.spread_escapes();
            if solver.heap.steps > MOST_STEPS {
                break;
            } else if !std::mem::take(&mut solver.heap.has_grown) {
                return Some(solver.finish(preserved));
            }
        }
        None
    }

    pub fn steps(&self) -> usize {
        self.solver.heap.steps
    }

    /// Whether the global of this name is surely PICO-8's.
    pub fn is_pristine(&self, name: &[u8]) -> bool {
        let may_be_any = self.replaced.contains(&b""[..]) && !is_listed(name, LOCAL_BUILTINS);
        is_builtin(name) && !self.replaced.contains(name) && !may_be_any
    }
}

fn foreign_names(chunk: &Chunk) -> BTreeSet<Text> {
    let uses = Uses::of(chunk);
    let is_unassigned =
        |name: &Text| [Variable::Global, Variable::Field].iter().all(|it| uses.get(&it(name.clone())).writes == 0);
    let foreign = uses.named.iter().filter_map(|(variable, count)| {
        let (Variable::Global(name) | Variable::Field(name)) = variable else { return None };
        ((count.calls > 0 || name.starts_with(b"_")) && is_unassigned(name)).then(|| name.clone())
    });
    foreign.collect()
}

impl Solver {
    /// PICO-8 calls the callbacks, and may call a built-in that the cart has replaced.
    fn run_system(&mut self, chunk: &Chunk, seen: &[Local], preserved: &BTreeMap<Text, usize>) {
        let (mut called, mut homes) = (Value::default(), Value::from(Atom::Table(ROOT)));
        for &local in seen {
            if *chunk.locals[local] == *b"_ENV" { &mut homes } else { &mut called }.add(&self.locals[local]);
        }
        let site = Site::of_call(NOWHERE);
        for name in CALLBACKS.split(' ') {
            let key = Atom::Literal(self.heap.word(name.as_bytes())).into();
            called.add(&self.heap.read(&homes, &key, Access::Computed, site));
        }
        let mut outside = Value::default();
        for home in homes.tables() {
            for (name, value) in self.heap.table(home).fields.clone() {
                if is_system_name(&self.heap.words[name]) && value.types() != 0 {
                    self.heap.pin(name, ("PICO-8 knows that name", NOWHERE));
                    self.heap.computed.insert(name);
                    called.add(&value);
                }
            }
        }
        for table in &self.heap.tables {
            let named = table.fields.iter().filter(|(name, _)| preserved.contains_key(&self.heap.words[**name]));
            named.for_each(|(_, value)| _ = outside.add(value));
        }
        called.add(&outside);
        let called = called.atoms.of(Atom::Function).map(Atom::Function).collect();
        self.heap.call(&called, &Values::any_number_of((NUMBER | BOOLEAN).into()), site);
    }

    fn finish(self, preserved: &BTreeMap<Text, usize>) -> Flow {
        let Self { mut heap, locals, types, .. } = self.clone();
        for callees in heap.calls.values_mut().chain(heap.handlers.values_mut()) {
            callees.functions = callees.found.atoms.of(Atom::Function).map(|id| heap.functions[id].at).collect();
        }
        let root = heap.table(ROOT).clone();
        let mut ordered = BTreeSet::new();
        for table in &heap.tables {
            if let Some(at) = table.ordered_at {
                for (&name, _) in table.fields.iter().filter(|(_, value)| value.types() != 0) {
                    heap.pinned.entry(name).or_insert(("the order of `pairs` depends on it", at));
                    ordered.insert(name);
                }
            }
            if let Some(reason) = table.open {
                table.fields.keys().for_each(|&name| _ = heap.pinned.entry(name).or_insert(reason));
            }
            heap.computed.extend(table.fields.keys().filter(|_| table.is_enumerated || table.open.is_some()));
        }
        let texts =
            |words: &BTreeSet<Word>| words.iter().map(|&word| heap.words[word].clone()).collect::<BTreeSet<_>>();
        let mut pinned: BTreeMap<Text, Reason> =
            heap.pinned.iter().map(|(&it, &why)| (heap.words[it].clone(), why)).collect();
        pinned.extend(preserved.iter().map(|(name, &at)| (name.clone(), ("a comment preserves it", at))));
        let events = heap.words.iter().filter(|word| word.starts_with(b"__"));
        pinned.extend(events.clone().map(|name| (name.clone(), ("PICO-8 knows that name", NOWHERE))));
        let is_watched = root.is_enumerated || root.metatables.types() & TABLE != 0;
        let is_replaced = |name: &&Text| {
            let own = heap.words.iter().position(|it| it == *name).and_then(|word| root.fields.get(&word));
            is_builtin(name) && (root.strays.types() != 0 || own.is_some_and(|value| value.types() != 0))
        };
        Flow {
            replaced: heap
                .words
                .iter()
                .filter(is_replaced)
                .cloned()
                .chain((root.strays.types() != 0).then(|| text("")))
                .collect(),
            computed: texts(&heap.computed).into_iter().chain(preserved.keys().chain(events).cloned()).collect(),
            exposed: texts(&heap.exposed).into_iter().chain(preserved.keys().cloned()).collect(),
            open_globals: root.open.or(is_watched.then_some(("`_ENV` is listed, or has a metatable", NOWHERE))),
            ordered: texts(&ordered),
            orders_other_keys: heap.tables.iter().any(|it| it.ordered_at.is_some() && it.keys.types() & STRING != 0),
            preserved: preserved.keys().cloned().collect(),
            has_metatables: heap.tables.iter().any(|table| table.metatables.types() & TABLE != 0),
            has_open_tables: heap.tables.iter().any(|table| table.open.is_some()),
            frozen: heap
                .numbers
                .iter()
                .filter(|&(&(maker, _), &id)| maker == Maker::Constructor && !heap.tables[id].has_identity)
                .map(|(&(_, at), _)| at)
                .collect(),
            called: heap.functions.iter().filter(|it| it.is_called).map(|it| it.at).collect(),
            by_name: heap.by_name,
            first_escape: heap.first_escape,
            solver: self,
            local_types: locals.iter().map(Value::types).collect(),
            calls: heap.calls,
            handlers: heap.handlers,
            pinned,
            types,
        }
    }
}
