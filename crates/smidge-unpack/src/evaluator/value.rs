//! JavaScript's values, and a count of the memory that they hold.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// Each variant holds one word or nothing, so that a value is passed in two registers.
#[derive(Clone, Default)]
pub enum Value {
    /// A variable that has no value yet, or a hole in an array. No expression gives it.
    #[default]
    Unset,
    Undefined,
    Null,
    False,
    True,
    /// The bits of an `f64`.
    Number(u64),
    Heap(Rc<Counted>),
}

/// A value that is counted while it lives.
pub struct Counted {
    pub contents: Contents,
    bytes: Cell<usize>,
}

pub enum Contents {
    /// UTF-16 units.
    Text(Vec<u16>),
    Array(RefCell<Vec<Value>>),
    Object(RefCell<FxHashMap<Key, Value>>),
    TypedArray(RefCell<TypedArray>),
    Pattern(Pattern),
    /// By its index in the machine.
    Function(usize),
    ScriptElement(RefCell<ScriptElement>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Index(usize),
    Name(Vec<u16>),
}

#[derive(Default)]
pub struct ScriptElement {
    pub text: Vec<u16>,
    pub is_module: bool,
    pub is_attached: bool,
    pub has_started: bool,
}

thread_local! {
    static LIVE_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// What this thread's values hold.
pub fn live_bytes() -> usize {
    LIVE_BYTES.get()
}

impl Counted {
    /// To be called after its contents have grown.
    #[inline]
    pub fn recount(&self) {
        let bytes = size_of::<Self>()
            + match &self.contents {
                Contents::Text(units) => 2 * units.capacity(),
                Contents::Array(items) => size_of::<Value>() * items.borrow().capacity(),
                Contents::Object(properties) => 128 * properties.borrow().capacity(),
                Contents::TypedArray(numbers) => numbers.borrow().bytes(),
                Contents::ScriptElement(element) => 2 * element.borrow().text.capacity(),
                Contents::Pattern(_) | Contents::Function(_) => 0,
            };
        LIVE_BYTES.set(LIVE_BYTES.get() - self.bytes.replace(bytes) + bytes);
    }

    fn take_values(&mut self) -> Vec<Value> {
        match &mut self.contents {
            Contents::Array(items) => std::mem::take(items.get_mut()),
            Contents::Object(properties) => properties.get_mut().drain().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }
}

impl Drop for Counted {
    /// By a loop: a decoder may link a record to the one before it for each character, far past any stack.
    fn drop(&mut self) {
        LIVE_BYTES.set(LIVE_BYTES.get() - self.bytes.get());
        let mut pending = self.take_values();
        while let Some(value) = pending.pop() {
            if let Value::Heap(mut shared) = value
                && let Some(last) = Rc::get_mut(&mut shared)
            {
                pending.append(&mut last.take_values());
            }
        }
    }
}

impl Value {
    #[inline]
    pub fn new(contents: Contents) -> Self {
        let counted = Counted { contents, bytes: Cell::new(0) };
        counted.recount();
        Self::Heap(Rc::new(counted))
    }

    #[inline(always)]
    pub fn number(number: f64) -> Self {
        Self::Number(number.to_bits())
    }

    #[inline(always)]
    pub fn boolean(truth: bool) -> Self {
        if truth { Self::True } else { Self::False }
    }

    #[inline(always)]
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(bits) = self { Some(f64::from_bits(*bits)) } else { None }
    }

    pub fn text(units: Vec<u16>) -> Self {
        Self::new(Contents::Text(units))
    }

    pub fn array(items: Vec<Self>) -> Self {
        Self::new(Contents::Array(RefCell::new(items)))
    }

    #[inline(always)]
    pub fn contents(&self) -> Option<&Contents> {
        if let Self::Heap(counted) = self { Some(&counted.contents) } else { None }
    }

    #[inline(always)]
    pub fn as_text(&self) -> Option<&[u16]> {
        if let Some(Contents::Text(units)) = self.contents() { Some(units) } else { None }
    }

    /// As a hole is read.
    #[inline(always)]
    pub fn or_undefined(item: Option<&Self>) -> Self {
        match item {
            None | Some(Self::Unset) => Self::Undefined,
            Some(value) => value.clone(),
        }
    }

    #[inline(always)]
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::True => true,
            Self::Number(bits) => is_truthy(f64::from_bits(*bits)),
            Self::Heap(_) => self.as_text().is_none_or(|units| !units.is_empty()),
            Self::Unset | Self::Undefined | Self::Null | Self::False => false,
        }
    }

    pub fn is_nullish(&self) -> bool {
        matches!(self, Self::Undefined | Self::Null)
    }

    /// `===`
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(_), _) => self.as_number() == other.as_number(),
            (Self::Heap(a), Self::Heap(b)) => {
                Rc::ptr_eq(a, b) || self.as_text().is_some() && self.as_text() == other.as_text()
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

#[inline(always)]
pub fn is_truthy(number: f64) -> bool {
    number.abs() > 0.0
}

/// The language's ToInt32.
#[inline(always)]
pub fn int32(number: f64) -> i32 {
    #[cold]
    fn wrapped(number: f64) -> i32 {
        (number % 4_294_967_296.0) as i64 as i32
    }
    if number.abs() < 9e18 { number as i64 as i32 } else { wrapped(number) }
}

/// If the number can be an array's index.
#[inline(always)]
pub fn index(number: f64) -> Option<usize> {
    let index = number as i32;
    (index >= 0 && f64::from(index) == number).then_some(index as usize)
}

pub fn units_of(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

macro_rules! typed_arrays {
    ($($name:ident: $element:ty = $convert:expr,)*) => {
        #[expect(clippy::enum_variant_names, reason = "these are the constructors' names")]
        pub enum TypedArray {
            $($name(Vec<$element>),)*
        }

        impl TypedArray {
            /// For a constructor's name: the size of an element, and what makes an array of zeros.
            pub fn constructor(name: &str) -> Option<(usize, fn(usize) -> Self)> {
                match name {
                    $(stringify!($name) => {
                        Some((size_of::<$element>(), |length| Self::$name(vec![<$element>::default(); length])))
                    })*
                    _ => None,
                }
            }

            pub fn length(&self) -> usize {
                match self { $(Self::$name(numbers) => numbers.len(),)* }
            }

            fn bytes(&self) -> usize {
                match self { $(Self::$name(numbers) => size_of_val(&numbers[..]),)* }
            }

            #[inline(always)]
            pub fn get(&self, index: usize) -> Option<f64> {
                match self { $(Self::$name(numbers) => numbers.get(index).copied().map(f64::from),)* }
            }

            /// Past the end, nothing happens.
            #[inline(always)]
            pub fn set(&mut self, index: usize, number: f64) {
                match self {
                    $(Self::$name(numbers) => if let Some(place) = numbers.get_mut(index) {
                        *place = $convert(number) as $element;
                    })*
                }
            }

            pub fn fill(&mut self, number: f64) {
                match self { $(Self::$name(numbers) => numbers.fill($convert(number) as $element),)* }
            }
        }
    };
}

typed_arrays! {
    Uint8Array: u8 = int32,
    Uint16Array: u16 = int32,
    Uint32Array: u32 = int32,
    Int8Array: i8 = int32,
    Int16Array: i16 = int32,
    Int32Array: i32 = int32,
    Float32Array: f32 = std::convert::identity,
    Float64Array: f64 = std::convert::identity,
}

/// A regular expression that matches one character. It needs no backtracking, which no limit on steps could reach.
pub struct Pattern {
    regex: regress::Regex,
    verdicts: RefCell<FxHashMap<u16, bool>>,
}

impl Pattern {
    pub fn new(source: &str) -> Option<Self> {
        let mut is_escaped = false;
        let class_end = source.find(|character| {
            let is_end = character == ']' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            is_end
        });
        let is_class = source.starts_with('[') && class_end == Some(source.len() - 1);
        let is_single = is_class || matches!(source, "." | r"\w" | r"\W" | r"\d" | r"\D" | r"\s" | r"\S");
        // Without the flag `u`, a browser reads such a character as two.
        let has_pairs = source.chars().any(|character| character.len_utf16() > 1);
        let regex = regress::Regex::new(source).ok().filter(|_| is_single && !has_pairs)?;
        Some(Self { regex, verdicts: RefCell::default() })
    }

    pub fn matches(&self, unit: u16) -> bool {
        *self.verdicts.borrow_mut().entry(unit).or_insert_with(|| {
            // A surrogate is no `char`, so the first one after them all stands in.
            let character = char::from_u32(unit.into()).unwrap_or('\u{e000}');
            self.regex.find(character.encode_utf8(&mut [0; 4])).is_some()
        })
    }
}
