//! The functions and methods that a decoder may call.

use std::cell::RefCell;

use super::machine::{Effect, Machine};
use super::value::{Contents, Pattern, TypedArray, Value, index, int32};

/// Takes `this` and the arguments.
pub type Builtin = fn(&mut Machine, &Value, &[Value]) -> Value;

const UNKNOWN_USE: &str = "uses a built-in function in a way that smidge does not know";

/// The functions of `Math` that take one number.
pub fn unary_math(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "Math.abs" => f64::abs,
        "Math.ceil" => f64::ceil,
        "Math.exp" => libm::exp,
        "Math.floor" => f64::floor,
        "Math.log" => libm::log,
        "Math.log2" => libm::log2,
        "Math.sqrt" => f64::sqrt,
        "Math.tanh" => libm::tanh,
        "Math.trunc" => f64::trunc,
        _ => return None,
    })
}

/// Those that take two.
pub fn binary_math(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name {
        "Math.imul" => |a, b| int32(a).wrapping_mul(int32(b)).into(),
        "Math.max" => libm::fmaximum,
        "Math.min" => libm::fminimum,
        "Math.pow" => power,
        _ => return None,
    })
}

pub fn power(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { libm::pow(base, exponent) }
}

pub fn function(name: &str) -> Option<Builtin> {
    Some(match name {
        "String.fromCharCode" => |machine, _, codes| {
            let units: Vec<u16> = codes.iter().map(|code| int32(machine.number(code)) as u16).collect();
            machine.text(&units)
        },
        "Array" => |machine, _, arguments| match arguments {
            [length] if let Some(length) = length.as_number() => match index(length) {
                Some(length) if machine.fits(length) && machine.spend(length) => {
                    Value::array(vec![Value::Unset; length])
                }
                _ => machine.refuse(UNKNOWN_USE),
            },
            items => Value::array(items.to_vec()),
        },
        "document.write" => |machine, _, texts| {
            let mut markup = Vec::new();
            texts.iter().for_each(|text| machine.append(&mut markup, text));
            machine.launch(Effect::Write(markup));
            Value::Undefined
        },
        "document.head.appendChild" | "document.body.appendChild" => attach,
        "document.head.append" | "document.body.append" => |machine, this, arguments| {
            attach(machine, this, arguments);
            Value::Undefined
        },
        _ => return None,
    })
}

fn attach(machine: &mut Machine, _: &Value, arguments: &[Value]) -> Value {
    let [element] = arguments else { return machine.refuse(UNKNOWN_USE) };
    let Some(Contents::ScriptElement(script)) = element.contents() else { return machine.refuse(UNKNOWN_USE) };
    script.borrow_mut().is_attached = true;
    machine.start_if_ready(element);
    element.clone()
}

/// `new Uint8Array(source)` and its kin, as [`TypedArray::constructor`] describes them.
pub fn typed_array(machine: &mut Machine, (size, zeros): (usize, fn(usize) -> TypedArray), source: &Value) -> Value {
    let mut items = Vec::new();
    let length = match source {
        _ if let Some(length @ 0.0..) = source.as_number() => length as usize,
        Value::Heap(_) if source.as_text().is_none() => {
            machine.spread(source, &mut items);
            items.len()
        }
        _ => return machine.refuse(UNKNOWN_USE),
    };
    if !machine.has_room(length.saturating_mul(size)) || !machine.spend(length / 16) {
        return Value::Undefined;
    }
    let mut numbers = zeros(length);
    items.iter().enumerate().for_each(|(index, item)| numbers.set(index, machine.number(item)));
    Value::new(Contents::TypedArray(RefCell::new(numbers)))
}

/// `new TextDecoder().decode(bytes)`
pub fn decode_utf8(machine: &mut Machine, _: &Value, arguments: &[Value]) -> Value {
    if let [bytes] = arguments
        && let Some(Contents::TypedArray(numbers)) = bytes.contents()
        && let TypedArray::Uint8Array(bytes) = &*numbers.borrow()
        && machine.fits(bytes.len())
        && machine.spend(bytes.len())
    {
        let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
        return Value::text(text.encode_utf16().collect());
    }
    machine.refuse(UNKNOWN_USE)
}

/// The methods of arrays, which `with` also brings into scope.
pub fn array_method(name: &str) -> Option<Builtin> {
    Some(match name {
        "join" => |machine, this, arguments| {
            with_items(machine, this, |machine, items| {
                let separator = arguments.first().filter(|it| !matches!(it, Value::Undefined));
                let separator = separator.map_or_else(|| vec![b','.into()], |it| machine.units(it));
                let mut units = Vec::new();
                machine.join(&mut units, &items.borrow(), &separator);
                Value::text(units)
            })
        },
        "pop" => |machine, this, _| {
            with_items(machine, this, |_, items| Value::or_undefined(items.borrow_mut().pop().as_ref()))
        },
        "shift" => |machine, this, _| {
            with_items(machine, this, |machine, items| {
                let mut items = items.borrow_mut();
                machine.spend(items.len() / 8);
                if items.is_empty() { Value::Undefined } else { Value::or_undefined(Some(&items.remove(0))) }
            })
        },
        "push" => |machine, this, arguments| {
            with_items(machine, this, |machine, items| {
                for item in arguments {
                    let end = Value::number(items.borrow().len() as f64);
                    machine.set(this, &end, item);
                }
                Value::number(items.borrow().len() as f64)
            })
        },
        "map" => |machine, this, arguments| visit(machine, this, arguments, true),
        "forEach" => |machine, this, arguments| visit(machine, this, arguments, false),
        _ => return None,
    })
}

pub fn method(name: &str) -> Option<Builtin> {
    Some(match name {
        "charCodeAt" => {
            |machine, this, arguments| Value::number(unit(machine, this, arguments).map_or(f64::NAN, f64::from))
        }
        "charAt" => |machine, this, arguments| {
            let unit = unit(machine, this, arguments);
            machine.text(unit.as_slice())
        },
        "split" => split,
        "fill" => fill,
        "exec" => exec,
        "match" => |machine, this, arguments| {
            let [source] = arguments else { return machine.refuse(UNKNOWN_USE) };
            let pattern = Pattern::new(&String::from_utf16_lossy(&machine.units(source)));
            let Some(pattern) = pattern.filter(|_| this.as_text().is_some()) else {
                return machine.refuse(UNKNOWN_USE);
            };
            exec(machine, &Value::new(Contents::Pattern(pattern)), std::slice::from_ref(this))
        },
        "test" => |machine, this, arguments| Value::boolean(first_match(machine, this, arguments).is_some()),
        _ => return array_method(name),
    })
}

#[inline(always)]
fn with_items(
    machine: &mut Machine,
    this: &Value,
    work: impl FnOnce(&mut Machine, &RefCell<Vec<Value>>) -> Value,
) -> Value {
    if let Some(Contents::Array(items)) = this.contents() { work(machine, items) } else { machine.refuse(UNKNOWN_USE) }
}

fn visit(machine: &mut Machine, this: &Value, arguments: &[Value], collects: bool) -> Value {
    let [callback] = arguments else { return machine.refuse(UNKNOWN_USE) };
    machine.has_looped = true;
    with_items(machine, this, |machine, items| {
        machine.with_function(callback, |machine, callback| {
            let length = items.borrow().len();
            if !machine.spend(length) {
                return Value::Undefined;
            }
            let mut passed = [Value::Undefined, Value::Undefined, this.clone()];
            let results = (0..length).map(|index| {
                passed[0] = items.borrow().get(index).cloned().unwrap_or_default();
                passed[1] = Value::number(index as f64);
                if matches!(passed[0], Value::Unset) { Value::Unset } else { callback(machine, &passed) }
            });
            if collects {
                return Value::array(results.collect());
            }
            results.for_each(drop);
            Value::Undefined
        })
    })
}

fn unit(machine: &mut Machine, this: &Value, arguments: &[Value]) -> Option<u16> {
    let Some(text) = this.as_text() else {
        machine.refuse(UNKNOWN_USE);
        return None;
    };
    let position = arguments.first().map_or(0.0, |position| machine.number(position));
    if position <= -1.0 { None } else { machine.unit_at(text, position as usize) }
}

fn split(machine: &mut Machine, this: &Value, arguments: &[Value]) -> Value {
    let (Some(mut rest), [separator]) = (this.as_text(), arguments) else { return machine.refuse(UNKNOWN_USE) };
    if matches!(separator, Value::Undefined) {
        return Value::array(vec![this.clone()]);
    }
    let separator = machine.units(separator);
    if !machine.spend(rest.len().saturating_mul(1 + separator.len() / 8).min(1 << 30))
        || !machine.has_room(rest.len().saturating_mul(128))
    {
        return Value::Undefined;
    }
    if separator.is_empty() {
        return Value::array(rest.iter().map(|&unit| machine.letter(unit)).collect());
    }
    let mut parts = Vec::with_capacity(16);
    while let Some(end) = rest.windows(separator.len()).position(|window| window.iter().eq(&separator)) {
        parts.push(machine.text(&rest[..end]));
        rest = &rest[end + separator.len()..];
    }
    parts.push(machine.text(rest));
    Value::array(parts)
}

fn fill(machine: &mut Machine, this: &Value, arguments: &[Value]) -> Value {
    match (this.contents(), arguments) {
        (Some(Contents::Array(items)), [value]) if machine.spend(items.borrow().len()) => {
            items.borrow_mut().fill(value.clone());
        }
        (Some(Contents::TypedArray(numbers)), [value]) if machine.spend(numbers.borrow().length() / 16) => {
            let number = machine.number(value);
            numbers.borrow_mut().fill(number);
        }
        _ => return machine.refuse(UNKNOWN_USE),
    }
    this.clone()
}

fn exec(machine: &mut Machine, this: &Value, arguments: &[Value]) -> Value {
    first_match(machine, this, arguments).map_or(Value::Null, |unit| Value::array(vec![machine.letter(unit)]))
}

fn first_match(machine: &mut Machine, this: &Value, arguments: &[Value]) -> Option<u16> {
    let (Some(Contents::Pattern(pattern)), [text]) = (this.contents(), arguments) else {
        machine.refuse(UNKNOWN_USE);
        return None;
    };
    let units = machine.units(text);
    machine.spend(units.len());
    units.into_iter().find(|&unit| pattern.matches(unit))
}
