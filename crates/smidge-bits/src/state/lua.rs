//! The functions that a cart gets for its state: only those that it uses.

use std::collections::BTreeSet;
use std::ops::Range;

use super::access::{MARK, bodies};
use super::{Coding, Plane, Role, byte_ranges};
use crate::schema::Schema;
use crate::{LuaOptions, fixed};

/// `memset` takes its length as a positive number.
const LONGEST_MEMSET: u64 = 0x7fff;
const CHECK: &str = "local function _check(what,value,low,high,step)\n \
    assert(type(value)==\"number\" and value>=low and value<=high and value%step==0,\n  \
    what..\" is \"..tostr(value)..\", not \"..low..\"..\"..high)\nend\n";

/// A getter or a setter, with its constants marked.
struct Accessor {
    name: String,
    parameters: String,
    body: String,
}

impl Accessor {
    fn definition(&self) -> String {
        let Self { name, parameters, body } = self;
        match body.as_str() {
            "return sget(x,y)" => format!("{name}=sget\n"),
            "sset(x,y,v)" => format!("{name}=sset\n"),
            _ => format!("function {name}({parameters})\n {}\nend\n", body.replace(MARK, "")),
        }
    }
}

/// The accessors of one plane as anonymous functions, cut so that every second piece is a constant.
fn pieces(accessors: &[Accessor]) -> Vec<String> {
    let functions = accessors.iter().map(|it| format!("function({})\n {}\nend", it.parameters, it.body));
    functions.collect::<Vec<_>>().join(",").split(MARK).map(str::to_owned).collect()
}

/// One function that makes the accessors of several planes, from the constants in which they differ.
fn factory(planes: &[&Vec<Accessor>], name: &str) -> String {
    let all: Vec<Vec<String>> = planes.iter().map(|accessors| pieces(accessors)).collect();
    let (mut columns, mut body): (Vec<Vec<&str>>, String) = (Vec::new(), String::new());
    for (at, first) in all[0].iter().enumerate() {
        let column: Vec<&str> = all.iter().map(|pieces| pieces[at].as_str()).collect();
        if column.iter().all(|piece| piece == first) {
            body += first;
            continue;
        }
        let known = columns.iter().position(|known| *known == column);
        body += &format!("k{}", known.unwrap_or(columns.len()));
        columns.extend(known.is_none().then_some(column));
    }
    let is_only_added = body.matches("k0").count() == body.matches("+k0").count();
    let parameters: Vec<String> = (0..columns.len()).map(|index| format!("k{index}")).collect();
    let mut code = format!("function {name}({})\n return {}\nend\n", parameters.join(","), body.replace('\n', "\n "));
    for (index, accessors) in planes.iter().enumerate() {
        let names: Vec<&str> = accessors.iter().map(|accessor| accessor.name.as_str()).collect();
        let arguments: Vec<&str> = columns.iter().map(|column| column[index]).collect();
        let call = match arguments[..] {
            // A string needs no brackets, and an addition reads it as a number.
            [only] if is_only_added && !only.contains('.') => format!("\"{only}\""),
            _ => format!("({})", arguments.join(",")),
        };
        code += &format!("{}={name}{call}\n", names.join(","));
    }
    code
}

/// Writes each family of like accessors out in full or through a factory, whichever has fewer tokens.
fn definitions(planes: &[Vec<Accessor>], count_tokens: &dyn Fn(&str) -> usize) -> String {
    let mut families: Vec<(Vec<String>, Vec<&Vec<Accessor>>)> = Vec::new();
    for accessors in planes.iter().filter(|accessors| !accessors.is_empty()) {
        let skeleton: Vec<String> = pieces(accessors).into_iter().step_by(2).collect();
        match families.iter_mut().find(|(known, _)| *known == skeleton) {
            Some((_, members)) => members.push(accessors),
            None => families.push((skeleton, vec![accessors])),
        }
    }
    let shortest = |(_, members): &(_, Vec<&Vec<Accessor>>)| {
        let in_full: String = members.iter().copied().flatten().map(Accessor::definition).collect();
        [in_full, factory(members, "_accessors")].into_iter().min_by_key(|code| count_tokens(code))
    };
    families.iter().filter_map(shortest).collect()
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
        self.code += &format!("function {name}({parameters})\n {}\nend\n", statements.join("\n "));
    }

    fn set_all(&mut self, plane: &Plane, value: &str) -> Vec<String> {
        self.needed.insert(format!("set_{}", plane.name));
        vec![set_all(plane, value)]
    }

    /// The bytes that belong to `plane` alone, and the bits that each value takes of them.
    fn own_bytes(plane: &Plane) -> Option<(Vec<Range<u64>>, u32)> {
        match (plane.state.in_sheet, &plane.indices[..]) {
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
                memsets(bytes, &format!("v\\1*{}", 255 / ((1 << width) - 1)))
            }
            _ => self.set_all(plane, "v"),
        };
        self.define(format!("fill_{}", plane.name), "v", &statements);
    }

    fn clear(&mut self, planes: &[Plane]) {
        let in_memory = planes.iter().filter(|plane| plane.state.in_sheet.is_none() && plane.owns_its_bytes());
        let mut statements = memsets(byte_ranges(in_memory), "0");
        for plane in planes {
            let cleared = fixed::literal((plane.cleared() * fixed::ONE as f64) as i64);
            statements.extend(match Self::own_bytes(plane) {
                Some((bytes, _)) if plane.state.in_sheet.is_some() => memsets(bytes, "0"),
                Some(_) => self.is_listed(plane).then(|| format!("_{}_cells={{}}", plane.name)).into_iter().collect(),
                None => self.set_all(plane, if plane.role == Role::Number { &cleared } else { "false" }),
            });
        }
        self.define(format!("clear_{}", planes[0].state.name), "", &statements);
    }

    /// A cell is listed as one number: x, with y in its fraction.
    fn list(&mut self, plane: &Plane) {
        let name = &plane.name;
        self.code += &format!("_{name}_cells={{}}\n");
        if self.uses("set", name) {
            let change = format!("_put_{name}(x,y,v);(v and add or del)(_{name}_cells,x|y>>16)");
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
            .map(|((nth, name), index)| check(&format!("index {nth}"), &name, format!("0,{},1", index.size - 1)))
            .collect();
        if verb == "set" && plane.role == Role::Number {
            let [low, high] = [plane.range.min, plane.range.max].map(|end| fixed::literal(plane.range.raw(end)));
            checks += &check("the value", "v", format!("{low},{high},0"));
        }
        if self.debug { checks } else { String::new() }
    }

    fn accessors(&self, plane: &Plane) -> Vec<Accessor> {
        let used = ["get", "set"].into_iter().zip(bodies(plane)).filter(|(verb, _)| self.uses(verb, &plane.name));
        let accessor = |(verb, body): (&str, String)| Accessor {
            name: format!("{}_{}", if verb == "set" && self.is_listed(plane) { "_put" } else { verb }, plane.name),
            parameters: plane
                .parameters()
                .into_iter()
                .chain((verb == "set").then(|| "v".into()))
                .collect::<Vec<_>>()
                .join(","),
            body: self.checks(plane, verb) + &body,
        };
        used.map(accessor).collect()
    }
}

pub fn write(schema: &Schema, planes: &[Plane], options: &LuaOptions) -> String {
    let mut writer = Writer { options, debug: schema.debug, needed: BTreeSet::new(), code: String::new() };
    for planes in planes.chunk_by(|a, b| std::ptr::eq(a.state, b.state)) {
        if writer.uses("clear", &planes[0].state.name) {
            writer.clear(planes);
        }
        for plane in planes {
            if !plane.indices.is_empty() && writer.uses("fill", &plane.name) {
                writer.fill(plane);
            }
            if writer.is_listed(plane) {
                writer.list(plane);
            }
        }
    }
    let accessors: Vec<Vec<Accessor>> = planes.iter().map(|plane| writer.accessors(plane)).collect();
    let code = definitions(&accessors, options.count_tokens) + &writer.code;
    if code.is_empty() {
        return code;
    }
    // RAM need not start out as zeros, and ROM that was given up does not.
    let zeroing: String = memsets(byte_ranges(planes.iter()), "0").iter().map(|call| format!("{call}\n")).collect();
    format!("{}{code}{zeroing}", if schema.debug { CHECK } else { "" })
}
