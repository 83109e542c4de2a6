//! The functions that a cart gets for its state: only those that it uses.

mod definitions;
mod pool;
mod store;

use std::collections::BTreeSet;
use std::ops::Range;

use super::access::{self, MARK};
use super::{Coding, Plane, Pool, Role, by_state, byte_ranges, pools};
use crate::schema::Schema;
use crate::{LuaOptions, fixed};
use definitions::{Accessor, definitions};
use store::Store;

/// `memset` takes its length as a positive number.
const LONGEST_MEMSET: u64 = 0x7fff;
const CHECK: &str = "local function _check(what,value,low,high,is_index)\n \
    assert(type(value)==\"number\" and value>=low and (is_index and value\\1 or value)<=high,\n  \
    what..\" is \"..tostr(value)..\", not \"..low..\"..\"..high)\nend\n";

/// What a plane holds after a clear.
fn cleared(plane: &Plane) -> String {
    match plane.role {
        Role::Number => fixed::literal((plane.cleared() * fixed::ONE as f64) as i64),
        _ => plane.default.is_some().to_string(),
    }
}

fn memsets(ranges: Vec<Range<u64>>, byte: &str) -> Vec<String> {
    let calls = ranges.into_iter().flat_map(|range| {
        let starts = range.clone().step_by(LONGEST_MEMSET as usize);
        starts.map(move |start| format!("memset({start:#x},{byte},{})", (range.end - start).min(LONGEST_MEMSET)))
    });
    calls.collect()
}

/// A statement that sets every value of a plane through its setter.
fn set_all(plane: &Plane, value: &str) -> String {
    let parameters = plane.parameters();
    let call = format!("set_{}({})", plane.name, [&parameters[..], &[value.to_owned()]].concat().join(","));
    let indices = parameters.iter().zip(&plane.indices);
    indices.fold(call, |inner, (name, index)| format!("for {name}=0,{} do {inner} end", index.size - 1))
}

struct Writer<'a> {
    options: &'a LuaOptions<'a>,
    debug: bool,
    /// Accessors that other generated functions call.
    needed: BTreeSet<String>,
    /// Statements that run once every function is defined.
    start: Vec<String>,
    code: String,
}

impl Writer<'_> {
    fn uses(&self, verb: &str, name: &str) -> bool {
        let function = format!("{verb}_{name}");
        self.options.uses(&function) || self.needed.contains(&function)
    }

    fn is_listed(&self, plane: &Plane) -> bool {
        plane.role == Role::Active && (self.uses("each", &plane.name) || self.uses("count", &plane.name))
    }

    fn define(&mut self, name: String, parameters: &str, statements: &[String]) {
        self.code += &format!("function {name}({parameters})\n {}\nend\n", statements.join("\n ").replace(MARK, ""));
    }

    fn set_all(&mut self, plane: &Plane, value: &str) -> Vec<String> {
        self.needed.insert(format!("set_{}", plane.name));
        vec![set_all(plane, value)]
    }

    /// The bytes that belong to `plane` alone, and the bits that each value takes of them.
    fn own_bytes(plane: &Plane) -> Option<(Vec<Range<u64>>, u32)> {
        match (plane.state.in_sheet, &plane.indices[..]) {
            _ if plane.state.is_plain => None,
            (Some((0, top)), [across, down]) if across.size == 128 => {
                Some((std::iter::once(top as u64 * 64..(top as u64 + down.size) * 64).collect(), 4))
            }
            (None, _) if plane.owns_its_bytes() => Some((byte_ranges([plane].into_iter()), plane.width)),
            _ => None,
        }
    }

    fn fill(&mut self, plane: &Plane) {
        let is_plain = plane.coding() == Coding::Plain && plane.exponent() == 0;
        let statements = match Self::own_bytes(plane).filter(|_| !self.debug && !self.is_listed(plane)) {
            Some((bytes, _)) if plane.role != Role::Number => memsets(bytes, "v and 255 or 0"),
            Some((bytes, 8)) if is_plain => memsets(bytes, "v"),
            Some((bytes, width @ (1 | 2 | 4))) if is_plain => {
                let mask = (1 << width) - 1;
                memsets(bytes, &format!("(v&{mask})*{}", 255 / mask))
            }
            _ => self.set_all(plane, "v"),
        };
        self.define(format!("fill_{}", plane.name), "v", &statements);
    }

    fn clear_plain(&mut self, store: &Store) {
        let listed = store.planes.iter().filter(|plane| self.is_listed(plane));
        let statements = [store.reset(), listed.map(|plane| format!("_{}_cells={{}}", plane.name)).collect()].concat();
        let name = &store.planes[0].state.name;
        if self.uses("clear", name) {
            self.define(format!("clear_{name}"), "", &statements);
            self.start.push(format!("clear_{name}()"));
        } else {
            self.start.extend(store.reset().iter().map(|statement| statement.replace(MARK, "")));
        }
    }

    fn clear(&mut self, planes: &[Plane]) {
        let in_memory = planes.iter().filter(|plane| plane.state.in_sheet.is_none() && plane.owns_its_bytes());
        let mut statements = memsets(byte_ranges(in_memory), "0");
        for plane in planes {
            statements.extend(match Self::own_bytes(plane).filter(|_| plane.default.is_none()) {
                Some((bytes, _)) if plane.state.in_sheet.is_some() => memsets(bytes, "0"),
                Some(_) => self.is_listed(plane).then(|| format!("_{}_cells={{}}", plane.name)).into_iter().collect(),
                None => self.set_all(plane, &cleared(plane)),
            });
        }
        self.define(format!("clear_{}", planes[0].state.name), "", &statements);
    }

    /// A cell is listed as one number: x, with y in its fraction.
    fn list(&mut self, plane: &Plane) {
        let name = &plane.name;
        self.code += &format!("_{name}_cells={{}}\n");
        if self.uses("set", name) {
            let change = format!("_put_{name}(x,y,v);(v and add or del)(_{name}_cells,x\\1|y\\1>>16)");
            self.define(format!("set_{name}"), "x,y,v", &[format!("if(get_{name}(x,y)==not v) {change}")]);
        }
        if self.uses("each", name) {
            // The loop runs over a copy, so that `f` may change the list.
            let visit = format!(" if(get_{name}(c\\1,c<<16)) f(c\\1,c<<16)");
            self.define(
                format!("each_{name}"),
                "f",
                &[format!("for c in all{{unpack(_{name}_cells)}} do"), visit, "end".into()],
            );
        }
        if self.uses("count", name) {
            self.define(format!("count_{name}"), "", &[format!("return #_{name}_cells")]);
        }
        self.needed.insert(format!("get_{name}"));
    }

    fn checks(&self, plane: &Plane, verb: &str) -> String {
        let check = |what: &str, value: &str, limits: String| {
            format!("_check(\"{verb}_{}: {what}\",{value},{limits})\n ", plane.name)
        };
        let indices = (1..).zip(plane.parameters()).zip(&plane.indices);
        let mut checks: String = indices
            .map(|((nth, name), index)| check(&format!("index {nth}"), &name, format!("0,{},true", index.size - 1)))
            .collect();
        if verb == "set" && plane.role == Role::Number {
            let [low, high] = [plane.range.min, plane.range.max].map(|end| fixed::literal(plane.range.raw(end)));
            checks += &check("the value", "v", format!("{low},{high}"));
        }
        if self.debug { checks } else { String::new() }
    }

    /// With `keeps_all`, even those that are not used.
    fn accessors(&self, plane: &Plane, bodies: [String; 2], keeps_all: bool) -> Vec<Accessor> {
        let accessor = |(verb, body): (&str, String)| Accessor {
            name: format!("{}_{}", if verb == "set" && self.is_listed(plane) { "_put" } else { verb }, plane.name),
            parameters: plane
                .parameters()
                .into_iter()
                .chain((verb == "set").then(|| "v".into()))
                .collect::<Vec<_>>()
                .join(","),
            body: self.checks(plane, verb) + &body,
            is_used: self.uses(verb, &plane.name),
        };
        ["get", "set"].into_iter().zip(bodies).map(accessor).filter(|it| it.is_used || keeps_all).collect()
    }
}

pub fn write(schema: &Schema, planes: &[Plane], options: &LuaOptions) -> String {
    let forms = if schema.states.iter().any(|state| state.is_plain) { &[false, true][..] } else { &[false] };
    let codes = forms.iter().map(|&is_uniform| write_in_form(schema, planes, options, is_uniform));
    codes.min_by_key(|code| (options.count_tokens)(code)).unwrap_or_default()
}

/// `is_uniform` is that of each [`Store`].
fn write_in_form(schema: &Schema, planes: &[Plane], options: &LuaOptions, is_uniform: bool) -> String {
    let (needed, start, code) = Default::default();
    let mut writer = Writer { options, debug: schema.debug, needed, start, code };
    let (pools, mut groups, mut tables) = (pools(schema, planes), Vec::new(), String::new());
    let mut uses_memory = false;
    for planes in by_state(planes) {
        let state = planes[0].state;
        let pool = pools.iter().find(|pool| std::ptr::eq(pool.length.state, state));
        let mut functions = planes.iter().flat_map(Plane::functions).chain(pool.into_iter().flat_map(Pool::functions));
        if !functions.any(|name| options.uses(&name)) && !writer.uses("clear", &state.name) {
            continue;
        }
        // `add` stores a row unchecked, which `debug` must not.
        let has_rows =
            pool.is_some() && !schema.debug && ["add", "remove"].iter().any(|it| writer.uses(it, &state.name));
        let store = state.is_plain.then_some(Store { planes, has_rows, is_uniform });
        uses_memory |= store.is_none();
        let mut of_pool = pool.map(|pool| writer.pool(pool, store.as_ref())).unwrap_or_default();
        match &store {
            Some(store) if store.is_shared() => {
                let (name, body) = (format!("clear_{}", state.name), store.reset().join("\n "));
                tables += &format!("{}={{}}\n", store.table().replace(MARK, ""));
                writer.start.push(format!("{name}()"));
                of_pool.insert(0, Accessor { name, parameters: String::new(), body, is_used: true });
            }
            Some(store) => writer.clear_plain(store),
            None if writer.uses("clear", &state.name) => writer.clear(planes),
            None => {}
        }
        groups.push(of_pool);
        for plane in planes {
            if !plane.indices.is_empty() && writer.uses("fill", &plane.name) {
                writer.fill(plane);
            }
            if writer.is_listed(plane) {
                writer.list(plane);
            }
            if store.is_none() && plane.default.is_some() && writer.uses("get", &plane.name) {
                let statements = writer.set_all(plane, &cleared(plane));
                writer.start.extend(statements);
            }
        }
        groups.extend(planes.iter().enumerate().map(|(index, plane)| match &store {
            Some(store) => writer.accessors(plane, store.bodies(index), is_uniform),
            None => writer.accessors(plane, access::bodies(plane), false),
        }));
    }
    let code = tables + &definitions(&groups, options.count_tokens) + &writer.code;
    if code.is_empty() {
        return code;
    }
    // RAM need not start out as zeros, and ROM that was given up does not.
    let zeroing = if uses_memory { memsets(byte_ranges(planes.iter()), "0") } else { Vec::new() };
    let start: String = zeroing.iter().chain(&writer.start).map(|statement| format!("{statement}\n")).collect();
    format!("{}{code}{start}", if schema.debug { CHECK } else { "" })
}
