//! The functions that a JavaScript module gets for its state. The bundler drops those that are not used.

use super::{Coding, Plane, Pool, Role, by_state, byte_ranges, pools};
use crate::Schema;

/// A typed array reads as undefined past its end, and that is 0 to a shift.
const HELPERS: &str = "\
const _load=(bit,at=bit>>3)=>(memory[at]|memory[at+1]<<8|memory[at+2]<<16|memory[at+3]<<24)>>>(bit&7);
const _store=(bit,mask,value)=>{for(value=((_load(bit)^value)&mask)<<(bit&7),bit>>=3;value;value>>>=8)memory[bit++]^=value};
";
const CHECK: &str = "const _check=(what,value,low,high,isIndex)=>{\
    if(typeof value!=\"number\"||!(value>=low&&(isIndex?Math.floor(value):value)<=high))\
    throw RangeError(`${what} is ${value}, not ${low}..${high}`)};\n";

/// `get_ship_x` as `getShipX`.
pub fn camel_case(name: &str) -> String {
    let capitalised = |word: &str| word.get(..1).map(|first| first.to_ascii_uppercase() + &word[1..]);
    let mut words = name.split('_');
    words.next().map(str::to_owned).into_iter().chain(words.filter_map(capitalised)).collect()
}

/// The position of a value, in units of `unit` bits. Each index loses its fraction, which would reach other cells.
fn position(plane: &Plane, unit: u64) -> String {
    let term = |(name, index): (String, &super::Index)| match index.stride * u64::from(plane.width) / unit {
        1 => format!("~~{name}"),
        stride => format!("~~{name}*{stride}"),
    };
    let start = plane.parts.first().map_or(0, |part| part.address / unit);
    let terms = plane.parameters().into_iter().zip(&plane.indices).map(term);
    terms.chain((start > 0 || plane.indices.is_empty()).then(|| start.to_string())).collect::<Vec<_>>().join("+")
}

/// The number whose low bits are kept for `value`.
fn encoded(plane: &Plane, value: &str) -> String {
    let (least, step) = (plane.range.min / plane.range.step, plane.range.real(plane.range.step));
    let steps = if step == 1.0 { value.to_owned() } else { format!("{value}/{step}") };
    match plane.coding() {
        _ if plane.role != Role::Number => format!("{value}?1:0"),
        Coding::Plain => steps,
        Coding::Offset => format!("{steps}-({least})"),
        Coding::Wrapped => format!("Math.floor({steps})"),
    }
}

/// The value for the low bits of `bits`. With `is_exact` it has no others.
fn decoded(plane: &Plane, bits: String, is_exact: bool) -> String {
    let (range, mask) = (plane.range, (1_i64 << plane.width) - 1);
    let (least, step) = (range.min / range.step, range.real(range.step));
    let masked = |bits: String| if plane.width == 32 { format!("({bits})>>>0") } else { format!("({bits})&{mask}") };
    let steps = match plane.coding() {
        _ if plane.role != Role::Number => return format!("({})>0", masked(bits)),
        Coding::Plain if is_exact => bits,
        Coding::Plain => masked(bits),
        Coding::Offset => format!("({})+({least})", masked(bits)),
        Coding::Wrapped => format!("({})-{}", masked(format!("({bits})+{}", -least)), -least),
    };
    if step == 1.0 { steps } else { format!("({steps})*{step}") }
}

/// Where a plain plane keeps its values: an array, or a variable if it has only one.
fn store(plane: &Plane) -> String {
    format!("_{}_values", plane.name)
}

/// What a plain plane's store is after a clear.
fn empty_store(plane: &Plane) -> String {
    if plane.indices.is_empty() { plane.cleared().to_string() } else { "[]".to_owned() }
}

/// An array holds what it was given, and is wrapped as it is read. So a place that was never written needs no value.
/// With a `column`, the plane is that of a pool's rows.
fn plain_bodies(plane: &Plane, column: Option<usize>) -> [String; 2] {
    let wrapped = |value: &str| match plane.role {
        Role::Number => decoded(plane, encoded(plane, value), false),
        _ => format!("!!{value}"),
    };
    let (own, rows) = (store(plane), format!("_{}_rows", plane.state.name));
    let (read, target) = match column {
        _ if plane.indices.is_empty() && plane.role == Role::Number => {
            let value = if plane.coding() == Coding::Wrapped { "(v||0)" } else { "v" };
            return [own.clone(), format!("{own}={}", wrapped(value))];
        }
        _ if plane.indices.is_empty() => return [wrapped(&own), format!("{own}=v")],
        Some(column) => (format!("{rows}[~~x]?.[{column}]"), format!("({rows}[~~x]??=[])[{column}]")),
        None => {
            let item = format!("{own}[{}]", position(plane, plane.width.into()));
            (item.clone(), item)
        }
    };
    // A mask makes 0 of `undefined`, which is the lowest value.
    let needs_default = plane.default.is_some() || plane.coding() == Coding::Wrapped;
    let read = if needs_default { format!("({read}??{})", plane.cleared()) } else { read };
    // So an `undefined` that is stored must not read as a place that was never written.
    let stored = match plane.coding() {
        _ if !needs_default => "v",
        _ if plane.role != Role::Number => "!!v",
        Coding::Wrapped => "v||0",
        _ => "+v",
    };
    [wrapped(&read), format!("{target}={stored}")]
}

/// The expression that reads a value, and the statement that writes `v`.
fn packed_bodies(plane: &Plane) -> [String; 2] {
    let (value, mask) = (encoded(plane, "v"), (1_i64 << plane.width) - 1);
    let (bit, byte) = (position(plane, 1), position(plane, 8));
    let (bits, set) = match plane.width {
        8 => (format!("memory[{byte}]"), format!("memory[{byte}]={value}")),
        1 | 2 | 4 if plane.owns_its_bytes() => (
            format!("memory[{bit}>>3]>>({bit}&7)"),
            format!("let bit={bit};memory[bit>>3]^=((memory[bit>>3]>>(bit&7)^({value}))&{mask})<<(bit&7)"),
        ),
        _ => (format!("_load({bit})"), format!("_store({bit},{mask},{value})")),
    };
    [decoded(plane, bits, plane.width == 8), set]
}

fn checks(plane: &Plane, function: &str, has_value: bool) -> String {
    let indices = (1..).zip(plane.parameters()).zip(&plane.indices);
    let check = |((nth, name), index): ((usize, String), &super::Index)| {
        format!("_check(\"{function}: index {nth}\",{name},0,{},1);", index.size - 1)
    };
    let [low, high] = [plane.range.min, plane.range.max].map(|end| plane.range.real(end));
    let value =
        (has_value && plane.role == Role::Number).then(|| format!("_check(\"{function}: the value\",v,{low},{high});"));
    indices.map(check).chain(value).collect()
}

fn set_all(plane: &Plane, value: &str) -> String {
    let parameters = plane.parameters();
    let arguments = [&parameters[..], &[value.to_owned()]].concat().join(",");
    let call = format!("{}({arguments});", camel_case(&format!("set_{}", plane.name)));
    let indices = parameters.iter().zip(&plane.indices);
    indices.fold(call, |inner, (name, index)| format!("for(let {name}=0;{name}<{};{name}++){inner}", index.size))
}

fn functions(plane: &Plane, [read, mut write]: [String; 2], debug: bool) -> String {
    let names: Vec<String> = plane.functions().iter().map(|name| camel_case(name)).collect();
    let indices = plane.parameters().join(",");
    let with_value = if indices.is_empty() { "v".to_owned() } else { format!("{indices},v") };
    let checks = |function: &str, has_value| if debug { checks(plane, function, has_value) } else { String::new() };
    let (get, set) = (&names[0], &names[1]);
    let mut code = String::new();
    if let [_, _, _, each, count] = &names[..] {
        let (cells, width) = (format!("_{}_cells", plane.name), plane.indices[0].size);
        let cell = format!("cell%{width},cell/{width}|0");
        code += &format!("const {cells}=new Set;\nexport const {count}=()=>{cells}.size;\n");
        code += &format!("export const {each}=f=>{{for(let cell of[...{cells}]){cells}.has(cell)&&f({cell})}};\n");
        write += &format!(";v?{cells}.add(~~x+~~y*{width}):{cells}.delete(~~x+~~y*{width})");
    }
    code += &format!("export const {get}=({indices})=>{{{}return {read}}};\n", checks(get, false));
    code += &format!("export const {set}=({with_value})=>{{{}{write}}};\n", checks(set, true));
    if let Some(fill) = names.get(2) {
        code += &format!("export const {fill}=v=>{{{}}};\n", set_all(plane, "v"));
    }
    code
}

/// With `has_rows`, an item is added or moved whole. Otherwise each field goes through its accessors.
fn pool_functions(pool: &Pool, has_rows: bool) -> String {
    let accessor = |verb: &str, plane: &Plane| camel_case(&format!("{verb}_{}", plane.name));
    let (variable, rows) = (store(pool.length), format!("_{}_rows", pool.length.state.name));
    let length = if has_rows { variable.clone() } else { accessor("get", pool.length) + "()" };
    let (parameters, append, shorten) = if has_rows {
        let append = format!("{rows}[{variable}]=row;return {variable}++");
        ("...row".to_owned(), append, format!("{rows}[~~i]={{...{rows}[--{variable}]}}"))
    } else {
        let (set_length, fields) = (accessor("set", pool.length), pool.fields.iter().enumerate());
        let set = |(nth, plane)| format!("{}(i,v{nth}??{});", accessor("set", plane), plane.cleared());
        let copy = |plane| format!("{}(i,{}(last));", accessor("set", plane), accessor("get", plane));
        (
            fields.clone().map(|(nth, _)| format!("v{nth}")).collect::<Vec<_>>().join(","),
            format!("let i={length};{set_length}(i+1);{}return i", fields.map(set).collect::<String>()),
            format!("let last={length}-1;{set_length}(last);{}", pool.fields.iter().map(copy).collect::<String>()),
        )
    };
    let ([add, remove, each], capacity) = (pool.functions().map(|name| camel_case(&name)), pool.capacity());
    format!(
        "export const {add}=({parameters})=>{{if({length}<{capacity}){{{append}}}}};\n\
         export const {remove}=i=>{{if(i>=0&&i<{length}){{{shorten}}}}};\n\
         export const {each}=f=>{{for(let i={length};i--;)i<{length}&&f(i)}};\n"
    )
}

/// The statements that clear the values of a packed state.
fn clear_packed(planes: &[Plane]) -> String {
    let whole = byte_ranges(planes.iter().filter(|plane| plane.owns_its_bytes())).into_iter();
    let rest = planes.iter().filter(|plane| !plane.owns_its_bytes() || plane.default.is_some());
    let rest = rest.map(|plane| set_all(plane, &plane.cleared().to_string()));
    whole.map(|range| format!("memory.fill(0,{},{});", range.start, range.end)).chain(rest).collect()
}

fn one_state(planes: &[Plane], pool: Option<&Pool>, debug: bool) -> String {
    let (state, mut code) = (planes[0].state, String::new());
    // `add` stores a row unchecked, which `debug` must not.
    let has_rows = state.is_plain && pool.is_some() && !debug;
    let mut clear = if state.is_plain { String::new() } else { clear_packed(planes) };
    let stores = planes.iter().filter(|plane| state.is_plain && (!has_rows || plane.indices.is_empty()));
    let rows = has_rows.then(|| format!("_{}_rows=[];", state.name));
    for reset in stores.map(|plane| format!("{}={};", store(plane), empty_store(plane))).chain(rows) {
        code += &format!("let {reset}\n");
        clear += &reset;
    }
    for (index, plane) in planes.iter().enumerate() {
        let column = index.checked_sub(1).filter(|_| has_rows);
        code +=
            &functions(plane, if state.is_plain { plain_bodies(plane, column) } else { packed_bodies(plane) }, debug);
        clear.extend((plane.role == Role::Active).then(|| format!("_{}_cells.clear();", plane.name)));
    }
    code.extend(pool.map(|pool| pool_functions(pool, has_rows)));
    let name = camel_case(&format!("clear_{}", state.name));
    code += &format!("export const {name}=()=>{{{clear}}};\n");
    if !state.is_plain && planes.iter().any(|plane| plane.default.is_some()) {
        code += &format!("{name}();\n");
    }
    code
}

pub fn write(schema: &Schema, planes: &[Plane]) -> String {
    let bytes = byte_ranges(planes.iter()).last().map(|range| range.end);
    let memory = bytes.map(|bytes| format!("export const memory=/*@__PURE__*/new Uint8Array({bytes});\n{HELPERS}"));
    let check = (schema.debug && !planes.is_empty()).then(|| CHECK.to_owned());
    let pools = pools(schema, planes);
    let states = by_state(planes).map(|planes| {
        let pool = pools.iter().find(|pool| std::ptr::eq(pool.length.state, planes[0].state));
        one_state(planes, pool, schema.debug)
    });
    memory.into_iter().chain(check).chain(states).collect()
}
