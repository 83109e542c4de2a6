//! The functions that a JavaScript module gets for its state. The bundler drops those that are not used.

use super::{Coding, Plane, Role, byte_ranges};

/// A typed array reads as undefined past its end, and that is 0 to a shift.
const HELPERS: &str = "\
const _load=(bit,at=bit>>3)=>(memory[at]|memory[at+1]<<8|memory[at+2]<<16|memory[at+3]<<24)>>>(bit&7);
const _store=(bit,mask,value)=>{for(value=((_load(bit)^value)&mask)<<(bit&7),bit>>=3;value;value>>>=8)memory[bit++]^=value};
";
const CHECK: &str = "const _check=(what,value,low,high,whole)=>{\
    if(typeof value!=\"number\"||!(value>=low&&value<=high)||whole&&value%1)\
    throw RangeError(`${what} is ${value}, not ${low}..${high}`)};\n";

/// `get_ship_x` as `getShipX`.
pub fn camel_case(name: &str) -> String {
    let capitalised = |word: &str| word.get(..1).map(|first| first.to_ascii_uppercase() + &word[1..]);
    let mut words = name.split('_');
    words.next().map(str::to_owned).into_iter().chain(words.filter_map(capitalised)).collect()
}

/// The position of a value, in units of `unit` bits.
fn position(plane: &Plane, unit: u64) -> String {
    let term = |(name, index): (String, &super::Index)| match index.stride * u64::from(plane.width) / unit {
        1 => name,
        stride => format!("{name}*{stride}"),
    };
    let start = plane.parts[0].address / unit;
    let terms = plane.parameters().into_iter().zip(&plane.indices).map(term);
    terms.chain((start > 0 || plane.indices.is_empty()).then(|| start.to_string())).collect::<Vec<_>>().join("+")
}

/// The expression that reads a value, and the statement that writes `v`.
fn bodies(plane: &Plane) -> [String; 2] {
    let (range, mask) = (plane.range, (1_i64 << plane.width) - 1);
    let (least, step) = (range.min / range.step, range.real(range.step));
    let steps = if step == 1.0 { "v".to_owned() } else { format!("v/{step}") };
    let value = match plane.coding() {
        _ if plane.role != Role::Number => "v?1:0".to_owned(),
        Coding::Plain => steps,
        Coding::Offset => format!("{steps}-({least})"),
        Coding::Wrapped => format!("Math.floor({steps})"),
    };
    let (bit, byte) = (position(plane, 1), position(plane, 8));
    let (bits, set) = match plane.width {
        8 => (format!("memory[{byte}]"), format!("memory[{byte}]={value}")),
        1 | 2 | 4 if plane.owns_its_bytes() => (
            format!("memory[{bit}>>3]>>({bit}&7)"),
            format!("let bit={bit};memory[bit>>3]^=((memory[bit>>3]>>(bit&7)^({value}))&{mask})<<(bit&7)"),
        ),
        _ => (format!("_load({bit})"), format!("_store({bit},{mask},{value})")),
    };
    let masked = |bits: String| if plane.width == 32 { format!("({bits})>>>0") } else { format!("({bits})&{mask}") };
    let steps = match plane.coding() {
        _ if plane.role != Role::Number => return [format!("({})>0", masked(bits)), set],
        Coding::Plain if plane.width == 8 => bits,
        Coding::Plain => masked(bits),
        Coding::Offset => format!("({})+({least})", masked(bits)),
        Coding::Wrapped => format!("({})-{}", masked(format!("({bits})+{}", -least)), -least),
    };
    [if step == 1.0 { steps } else { format!("({steps})*{step}") }, set]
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

fn functions(plane: &Plane, debug: bool) -> String {
    let names: Vec<String> = plane.functions().iter().map(|name| camel_case(name)).collect();
    let (indices, [read, mut write]) = (plane.parameters().join(","), bodies(plane));
    let with_value = if indices.is_empty() { "v".to_owned() } else { format!("{indices},v") };
    let checks = |function: &str, has_value| if debug { checks(plane, function, has_value) } else { String::new() };
    let (get, set) = (&names[0], &names[1]);
    let mut code = String::new();
    if let [_, _, _, each, count] = &names[..] {
        let (cells, width) = (format!("_{}_cells", plane.name), plane.indices[0].size);
        let cell = format!("cell%{width},cell/{width}|0");
        code += &format!("const {cells}=new Set;\nexport const {count}=()=>{cells}.size;\n");
        code += &format!("export const {each}=f=>{{for(let cell of[...{cells}]){cells}.has(cell)&&f({cell})}};\n");
        write += &format!(";v?{cells}.add(x+y*{width}):{cells}.delete(x+y*{width})");
    }
    code += &format!("export const {get}=({indices})=>{{{}return {read}}};\n", checks(get, false));
    code += &format!("export const {set}=({with_value})=>{{{}{write}}};\n", checks(set, true));
    if let Some(fill) = names.get(2) {
        code += &format!("export const {fill}=v=>{{{}}};\n", set_all(plane, "v"));
    }
    code
}

pub fn write(planes: &[Plane], debug: bool) -> String {
    let Some(bytes) = byte_ranges(planes.iter()).last().map(|range| range.end) else { return String::new() };
    let mut code = format!("export const memory=/*@__PURE__*/new Uint8Array({bytes});\n{HELPERS}");
    code += if debug { CHECK } else { "" };
    for planes in planes.chunk_by(|a, b| std::ptr::eq(a.state, b.state)) {
        code.extend(planes.iter().map(|plane| functions(plane, debug)));
        let whole = byte_ranges(planes.iter().filter(|plane| plane.owns_its_bytes())).into_iter();
        let rest = planes.iter().map(|plane| match plane.role {
            _ if !plane.owns_its_bytes() => set_all(plane, &plane.cleared().to_string()),
            Role::Active => format!("_{}_cells.clear();", plane.name),
            _ => String::new(),
        });
        let body: String =
            whole.map(|range| format!("memory.fill(0,{},{});", range.start, range.end)).chain(rest).collect();
        code += &format!("export const {}=()=>{{{body}}};\n", camel_case(&format!("clear_{}", planes[0].state.name)));
    }
    code
}
