//! The state of a run: its variables, its limits and what it has launched. Also conversions and property access.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smidge_source::is_among;

use super::value::{Contents, Key, Value, index, live_bytes, units_of};

/// How long a decoder may go on without reading further into its payload: about a second.
const PATIENCE: i64 = 300_000_000;
/// Roadroller's own limit is 1 GiB.
const MAX_BYTES: usize = 1200 << 20;
/// Of a string or an array.
const MAX_LENGTH: usize = 32 << 20;
const MAX_CALL_DEPTH: usize = 16;
const MAX_EFFECTS: usize = 8;
const PIECEMEAL: &str = "launches the game piece by piece";
/// What every object has, and the evaluator lacks.
const INHERITED: &str = "constructor toString toLocaleString valueOf hasOwnProperty isPrototypeOf \
    propertyIsEnumerable __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__";

/// Whether a text nests little enough to be parsed.
pub type NestingCheck = fn(&str) -> bool;
pub type Slot = usize;
pub type Function = Rc<dyn Fn(&mut Machine, &[Value]) -> Value>;

#[derive(Clone, Debug)]
pub enum Stop {
    /// It uses this variable, which it has not set.
    Needs(String),
    /// It does something that the evaluator does not know, or that throws.
    Unknown(&'static str),
    /// With what it does that is too much.
    Limit(&'static str),
}

pub enum Effect {
    Write(Vec<u16>),
    Script { code: Vec<u16>, is_module: bool },
}

pub struct Machine {
    /// Each variable has one place, since no function may call itself or outlive the call that made it.
    pub slots: Vec<Value>,
    names: Vec<String>,
    /// The variables that outlast the run.
    pub outer: FxHashMap<String, Slot>,
    pub functions: Vec<Function>,
    pub effects: Vec<Effect>,
    /// The code that it has handed to `eval`. That could change anything, so no launch may follow.
    pub evaluated: Option<Vec<u16>>,
    /// A run goes on after a stop, with wrong values, but enters no loop and no function.
    pub stop: Option<Stop>,
    pub has_looped: bool,
    pub is_shallow: NestingCheck,
    /// The strings of one ASCII character.
    letters: Vec<Value>,
    calls: Vec<usize>,
    /// The steps that are left until the next progress, and those that are left beyond them.
    fuel: i64,
    reserve: i64,
    furthest_read: usize,
    byte_limit: usize,
}

impl Machine {
    pub fn new(steps: i64, is_shallow: NestingCheck) -> Self {
        Self {
            slots: Vec::new(),
            names: Vec::new(),
            outer: FxHashMap::default(),
            functions: Vec::new(),
            effects: Vec::new(),
            evaluated: None,
            stop: None,
            has_looped: false,
            is_shallow,
            letters: (0..128).map(|unit| Value::text(vec![unit])).collect(),
            calls: Vec::new(),
            fuel: steps.min(PATIENCE),
            reserve: steps - steps.min(PATIENCE),
            furthest_read: 0,
            byte_limit: live_bytes() + MAX_BYTES,
        }
    }

    pub fn steps_left(&self) -> i64 {
        self.fuel + self.reserve
    }

    pub fn new_slot(&mut self, name: &str) -> Slot {
        self.names.push(name.to_owned());
        self.slots.push(Value::Unset);
        self.slots.len() - 1
    }

    pub fn outer_slot(&mut self, name: &str) -> Slot {
        self.outer.get(name).copied().unwrap_or_else(|| {
            let slot = self.new_slot(name);
            self.outer.insert(name.to_owned(), slot);
            slot
        })
    }

    #[cold]
    pub fn halt(&mut self, stop: Stop) -> Value {
        self.stop.get_or_insert(stop);
        (self.reserve, self.fuel) = (self.steps_left(), 0);
        Value::Undefined
    }

    #[cold]
    pub fn refuse(&mut self, what: &'static str) -> Value {
        self.halt(Stop::Unknown(what))
    }

    /// Gives whether the run may go on.
    #[inline(always)]
    pub fn spend(&mut self, steps: usize) -> bool {
        self.fuel -= steps as i64;
        if self.fuel <= 0 {
            self.halt(Stop::Limit("does not come to an end"));
            return false;
        }
        self.has_room(0)
    }

    #[inline(always)]
    pub fn has_room(&mut self, bytes: usize) -> bool {
        let has_room = live_bytes().saturating_add(bytes) <= self.byte_limit;
        if !has_room {
            self.halt(Stop::Limit("needs more than 1,200 MiB of memory"));
        }
        has_room
    }

    /// Gives whether a string or an array may be that long.
    #[inline]
    pub fn fits(&mut self, length: usize) -> bool {
        if length > MAX_LENGTH {
            self.halt(Stop::Limit("makes a text or an array that is past the limit of 32 MiB"));
        }
        length <= MAX_LENGTH
    }

    /// Reading further into a string than ever is progress, which an endless loop cannot keep up.
    pub fn unit_at(&mut self, text: &[u16], index: usize) -> Option<u16> {
        let unit = *text.get(index)?;
        if index > self.furthest_read && self.stop.is_none() {
            let left = self.steps_left();
            (self.furthest_read, self.fuel, self.reserve) = (index, left.min(PATIENCE), left - left.min(PATIENCE));
        }
        Some(unit)
    }

    #[inline]
    pub fn letter(&self, unit: u16) -> Value {
        self.letters.get(usize::from(unit)).cloned().unwrap_or_else(|| Value::text(vec![unit]))
    }

    #[inline]
    pub fn text(&self, units: &[u16]) -> Value {
        if let [unit] = units { self.letter(*unit) } else { Value::text(units.to_vec()) }
    }

    #[inline(always)]
    pub fn read(&mut self, slot: Slot) -> Value {
        match &self.slots[slot] {
            Value::Unset => self.lack(slot),
            value => value.clone(),
        }
    }

    #[cold]
    fn lack(&mut self, slot: Slot) -> Value {
        self.halt(Stop::Needs(self.names[slot].clone()))
    }

    /// Lends a function to `calls`, which may call it many times.
    #[inline]
    pub fn with_function(&mut self, function: &Value, calls: impl FnOnce(&mut Self, &Function) -> Value) -> Value {
        let Some(&Contents::Function(index)) = function.contents() else {
            return self.refuse("calls what is no function");
        };
        if self.calls.contains(&index) || self.calls.len() == MAX_CALL_DEPTH {
            return self.refuse("recurses");
        }
        self.calls.push(index);
        let function = self.functions[index].clone();
        let result = calls(self, &function);
        self.calls.pop();
        result
    }

    #[inline(always)]
    pub fn number(&mut self, value: &Value) -> f64 {
        value.as_number().unwrap_or_else(|| self.other_number(value))
    }

    fn other_number(&mut self, value: &Value) -> f64 {
        match (value, value.as_text()) {
            (_, Some(&[digit @ 0x30..=0x39])) => f64::from(digit - 0x30),
            (Value::True, _) => 1.0,
            (Value::Null | Value::False, _) | (_, Some([])) => 0.0,
            (Value::Heap(_), _) => {
                let text = String::from_utf16_lossy(&self.units(value));
                let text = text.trim();
                if text.contains("Infinity") || text.starts_with('0') && text.contains(['x', 'X', 'o', 'O', 'b', 'B']) {
                    self.refuse("reads a number that is not decimal");
                }
                let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
                if text.is_empty() { 0.0 } else { text.parse().ok().filter(|_| is_decimal).unwrap_or(f64::NAN) }
            }
            _ => f64::NAN,
        }
    }

    /// The language's ToString.
    pub fn units(&mut self, value: &Value) -> Vec<u16> {
        let mut units = Vec::new();
        self.append(&mut units, value);
        units
    }

    pub fn append(&mut self, units: &mut Vec<u16>, value: &Value) {
        match (value, value.contents()) {
            (_, Some(Contents::Text(text))) => {
                if self.fits(units.len() + text.len()) && self.spend(text.len() / 4) {
                    units.extend(text);
                }
            }
            (_, Some(Contents::Array(items))) => self.join(units, &items.borrow(), &[b','.into()]),
            (_, Some(_)) => drop(self.refuse("turns an object into a string")),
            _ if let Some(number) = value.as_number() => match number.abs() {
                0.0 => units.push(b'0'.into()),
                // Outside this range JavaScript writes an exponent, and Rust does not.
                size if size.is_nan() || (1e-6..1e21).contains(&size) => units.extend(units_of(&number.to_string())),
                _ => drop(self.refuse("turns a very large or very small number into a string")),
            },
            (Value::True | Value::False, _) => units.extend(units_of(&value.is_truthy().to_string())),
            (Value::Null, _) => units.extend(units_of("null")),
            _ => units.extend(units_of("undefined")),
        }
    }

    pub fn join(&mut self, units: &mut Vec<u16>, items: &[Value], separator: &[u16]) {
        for (position, item) in items.iter().enumerate() {
            if !self.fits(units.len() + separator.len()) || !self.spend(1 + separator.len() / 4) {
                return;
            }
            units.extend(if position > 0 { separator } else { &[] });
            match (item, item.contents()) {
                (Value::Unset | Value::Undefined | Value::Null, _) => {}
                (_, Some(Contents::Array(_))) => drop(self.refuse("joins nested arrays")),
                _ => self.append(units, item),
            }
        }
    }

    /// `+`
    #[inline(always)]
    pub fn add(&mut self, left: &Value, right: &Value) -> Value {
        if matches!(left, Value::Heap(_)) || matches!(right, Value::Heap(_)) {
            return self.concatenate(left, right);
        }
        Value::number(self.number(left) + self.number(right))
    }

    fn concatenate(&mut self, left: &Value, right: &Value) -> Value {
        let mut units = self.units(left);
        self.append(&mut units, right);
        Value::text(units)
    }

    pub fn key(&mut self, key: &Value) -> Key {
        if let Some(index) = key.as_number().and_then(index) {
            return Key::Index(index);
        }
        let name = self.units(key);
        let text = String::from_utf16_lossy(&name);
        if is_among(&text, INHERITED) || name.len() > 32 {
            self.refuse("uses an inherited property, or a very long name for one");
        }
        text.parse().ok().and_then(index).filter(|index| index.to_string() == text).map_or(Key::Name(name), Key::Index)
    }

    #[inline(always)]
    pub fn get(&mut self, object: &Value, key: &Value) -> Value {
        element(object, key).unwrap_or_else(|| self.get_slowly(object, key))
    }

    fn get_slowly(&mut self, object: &Value, key: &Value) -> Value {
        if object.is_nullish() {
            return self.refuse("reads a property of undefined");
        }
        let is_numeric = !matches!(key, Value::Heap(_));
        match (object.contents(), self.key(key)) {
            (Some(Contents::Object(properties)), key) => Value::or_undefined(properties.borrow().get(&key)),
            (Some(Contents::Text(text)), Key::Index(index)) => {
                self.unit_at(text, index).map_or(Value::Undefined, |unit| self.letter(unit))
            }
            (Some(Contents::Array(_) | Contents::TypedArray(_)), Key::Index(index)) => {
                self.get(object, &Value::number(index as f64))
            }
            (Some(contents), Key::Name(name)) if name == units_of("length") => Value::number(match contents {
                Contents::Text(text) => text.len(),
                Contents::Array(items) => items.borrow().len(),
                Contents::TypedArray(numbers) => numbers.borrow().length(),
                _ => return self.refuse("reads a built-in property"),
            } as f64),
            // No built-in property has a name of one letter.
            (_, Key::Name(name)) if name.len() > 1 && !is_numeric => self.refuse("reads a built-in property"),
            _ => Value::Undefined,
        }
    }

    #[inline(always)]
    pub fn set(&mut self, object: &Value, key: &Value, value: &Value) {
        if let (Some(number), Some(contents)) = (key.as_number(), object.contents()) {
            let index = index(number).unwrap_or(usize::MAX);
            if let Contents::TypedArray(numbers) = contents {
                let number = self.number(value);
                return numbers.borrow_mut().set(index, number);
            }
            if let Contents::Array(items) = contents
                && let Some(item) = items.borrow_mut().get_mut(index)
            {
                return item.clone_from(value);
            }
        }
        self.set_slowly(object, key, value);
    }

    fn set_slowly(&mut self, object: &Value, key: &Value, value: &Value) {
        let Value::Heap(counted) = object else { return drop(self.refuse("sets a property of what is no object")) };
        match (&counted.contents, self.key(key)) {
            (Contents::Object(properties), key) => drop(properties.borrow_mut().insert(key, value.clone())),
            (Contents::Array(items), Key::Index(index)) => {
                let mut items = items.borrow_mut();
                if self.fits(index) && self.spend(index.saturating_sub(items.len())) {
                    let length = items.len().max(index + 1);
                    items.resize(length, Value::Unset);
                    items[index] = value.clone();
                }
            }
            (Contents::TypedArray(_), Key::Index(index)) => self.set(object, &Value::number(index as f64), value),
            (Contents::ScriptElement(element), Key::Name(name)) => {
                let text = self.units(value);
                match String::from_utf16_lossy(&name).as_str() {
                    "text" | "textContent" | "innerHTML" => element.borrow_mut().text = text,
                    "type" if text == units_of("module") => element.borrow_mut().is_module = true,
                    _ => drop(self.refuse("sets more of a script element than its text")),
                }
                self.start_if_ready(object);
            }
            _ => drop(self.refuse("gives a name to a part of an array or a string")),
        }
        counted.recount();
    }

    /// A script element runs once, as soon as it has a text and is in the page.
    pub fn start_if_ready(&mut self, element: &Value) {
        let Some(Contents::ScriptElement(element)) = element.contents() else { return };
        let mut element = element.borrow_mut();
        if element.is_attached && !element.text.is_empty() && !std::mem::replace(&mut element.has_started, true) {
            self.launch(Effect::Script { code: element.text.clone(), is_module: element.is_module });
        }
    }

    pub fn launch(&mut self, effect: Effect) {
        if self.effects.len() == MAX_EFFECTS || self.evaluated.is_some() {
            return drop(self.refuse(PIECEMEAL));
        }
        self.effects.push(effect);
    }

    pub fn evaluate(&mut self, code: &Value) {
        match code.as_text() {
            None => drop(self.refuse("launches what is no string")),
            Some(_) if self.evaluated.is_some() => drop(self.refuse(PIECEMEAL)),
            Some(code) => self.evaluated = Some(code.to_vec()),
        }
    }

    /// What `...` and `for of` go through.
    pub fn spread(&mut self, value: &Value, items: &mut Vec<Value>) {
        let before = items.len();
        match value.contents() {
            Some(Contents::Array(list)) => items.extend(list.borrow().iter().map(Some).map(Value::or_undefined)),
            Some(Contents::TypedArray(numbers)) if self.fits(numbers.borrow().length()) => {
                let numbers = numbers.borrow();
                items.extend((0..).map_while(|index| numbers.get(index)).map(Value::number));
            }
            Some(Contents::Text(text)) if text.iter().all(|&unit| unit < 128) => {
                items.extend(text.iter().map(|&unit| self.letters[usize::from(unit)].clone()));
            }
            Some(Contents::Text(text)) if self.has_room(text.len().saturating_mul(128)) => {
                let is_pair = |high: &u16, low: &u16| (0xd800..0xdc00).contains(high) && (0xdc00..0xe000).contains(low);
                items.extend(text.chunk_by(is_pair).map(|character| self.text(character)));
            }
            _ => drop(self.refuse("goes through what is no string and no array")),
        }
        if !self.spend(items.len() - before) || !self.fits(items.len()) {
            items.clear();
        }
    }

    /// A variable's value as source text, if that is short.
    pub fn literal(&self, slot: Slot) -> Option<String> {
        match &self.slots[slot] {
            value if let Some(number) = value.as_number() => Some(number.to_string().replace("inf", "1/0")),
            value @ (Value::True | Value::False) => Some(value.is_truthy().to_string()),
            Value::Null => Some("null".to_owned()),
            Value::Undefined => Some("void 0".to_owned()),
            other => {
                let text = String::from_utf16(other.as_text().filter(|text| text.len() <= 100)?).ok()?;
                Some(serde_json::Value::from(text).to_string())
            }
        }
    }

    /// With their names, in the order in which the code first names them.
    pub fn outer_variables(&self) -> impl Iterator<Item = (&str, Slot)> {
        let named = self.names.iter().enumerate().map(|(slot, name)| (name.as_str(), slot));
        named.filter(|(name, slot)| self.outer.get(*name) == Some(slot) && !matches!(self.slots[*slot], Value::Unset))
    }
}

/// `object[key]`, if the object is an array or a typed array and the key is a number.
#[inline(always)]
pub fn element(object: &Value, key: &Value) -> Option<Value> {
    let index = index(key.as_number()?).unwrap_or(usize::MAX);
    match object.contents()? {
        Contents::Array(items) => Some(Value::or_undefined(items.borrow().get(index))),
        Contents::TypedArray(numbers) => Some(numbers.borrow().get(index).map_or(Value::Undefined, Value::number)),
        _ => None,
    }
}
