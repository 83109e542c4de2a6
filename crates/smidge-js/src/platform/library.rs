//! The members of the language's own objects, and those of the browser that have a model of their own.

use Member::Function;
use smidge_source::is_among;

use super::members::WINDOW_NAMES;
use super::methods::MATH_CONSTANTS;
use super::{Builtin, Class, Interface, Traits};

/// What a property holds before the program runs.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Member {
    /// It is there, but what it holds depends on the object.
    Present,
    Number,
    String,
    Browser,
    Window,
    Interface(Interface),
    Function(Builtin),
    Prototype(Class),
    /// The well-known symbol of the same name.
    Symbol,
    /// It has no model, and counts as unknown code.
    Unknown,
}

/// What a member is looked up on.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Receiver {
    Of(Class),
    /// Its prototype is one of the program's own, or none.
    Instance,
    Builtin(Builtin),
    Browser,
    Window,
    Data,
}

/// The well-known symbols that hook into the language in ways that the analysis does not follow.
pub(crate) const HOOKS: &str = "species match matchAll replace search split isConcatSpreadable unscopables";

type Table = &'static [(&'static str, Member)];

const EVERY_OBJECT: Table = &[
    ("hasOwnProperty propertyIsEnumerable", Function(Builtin::HasOwnProperty)),
    ("toString toLocaleString", Function(Builtin::ToString)),
    ("valueOf", Function(Builtin::GivesThis)),
    ("isPrototypeOf", Function(Builtin::Inert)),
    ("constructor __proto__", Member::Present),
    ("@@toStringTag", Member::String),
    ("__defineGetter__ __defineSetter__", Function(Builtin::DefineAccessor)),
    ("__lookupGetter__ __lookupSetter__", Member::Unknown),
];

const FUNCTIONS: Table = &[
    ("call", Function(Builtin::Call)),
    ("apply", Function(Builtin::Apply)),
    ("bind", Function(Builtin::Bind)),
    ("name", Member::String),
    ("length", Member::Number),
    ("prototype caller arguments", Member::Present),
];

const NUMBERS: Table = &[("toFixed toPrecision toExponential", Function(Builtin::GivesDigits))];

const STRINGS: Table = &[
    (
        "at charAt concat normalize padEnd padStart repeat slice substr substring toLowerCase toUpperCase \
         toLocaleLowerCase toLocaleUpperCase toWellFormed anchor big blink \
         bold fixed fontcolor fontsize italics link small strike sub sup",
        Function(Builtin::GivesString),
    ),
    (
        "charCodeAt codePointAt endsWith includes indexOf isWellFormed lastIndexOf search startsWith",
        Function(Builtin::Inert),
    ),
    ("trim trimEnd trimStart trimLeft trimRight", Function(Builtin::Trim)),
    ("localeCompare", Function(Builtin::Collate)),
    ("split", Function(Builtin::Split)),
    ("@@iterator", Function(Builtin::IterateLetters)),
    ("replace replaceAll", Function(Builtin::Replace)),
    ("match exec", Function(Builtin::GivesData)),
    ("matchAll", Function(Builtin::MatchAll)),
    ("length", Member::Number),
    ("description", Member::String),
];

const LISTS: Table = &[
    ("forEach some every findIndex findLastIndex", Function(Builtin::Visit)),
    ("find findLast", Function(Builtin::Find)),
    ("filter", Function(Builtin::Filter)),
    ("map", Function(Builtin::Transform)),
    ("flatMap", Function(Builtin::FlatMap)),
    ("reduce reduceRight", Function(Builtin::Reduce)),
    ("values @@iterator", Function(Builtin::IterateValues)),
    ("push unshift", Function(Builtin::Push)),
    ("splice toSpliced", Function(Builtin::Splice)),
    ("fill", Function(Builtin::Fill)),
    ("with", Function(Builtin::With)),
    ("pop at", Function(Builtin::Pick)),
    ("shift", Function(Builtin::Shift)),
    ("indexOf lastIndexOf includes", Function(Builtin::Search)),
    ("set", Function(Builtin::Overwrite)),
    ("slice subarray toReversed", Function(Builtin::Slice)),
    ("reverse copyWithin", Function(Builtin::Reverse)),
    ("concat", Function(Builtin::Concat)),
    ("flat", Function(Builtin::Flat)),
    ("join", Function(Builtin::Join)),
    ("sort toSorted", Function(Builtin::Sort)),
    ("keys", Function(Builtin::IterateKeys)),
    ("entries", Function(Builtin::IterateEntries)),
    ("length byteLength byteOffset BYTES_PER_ELEMENT", Member::Number),
    ("buffer", Member::Browser),
    ("toBase64 toHex setFromBase64 setFromHex", Member::Unknown),
];

const ITERATORS: Table = &[
    ("next return throw", Function(Builtin::Next)),
    ("@@iterator @@asyncIterator", Function(Builtin::GivesThis)),
    ("forEach some every find filter map flatMap reduce take drop toArray", Member::Unknown),
];

const MAPS: Table = &[
    ("get", Function(Builtin::MapGet)),
    ("set", Function(Builtin::MapSet)),
    ("forEach", Function(Builtin::MapVisit)),
    ("keys", Function(Builtin::MapKeys)),
    ("values", Function(Builtin::IterateValues)),
    ("entries @@iterator", Function(Builtin::IterateEntries)),
    ("has delete clear", Function(Builtin::MapHas)),
    ("size", Member::Number),
    ("getOrInsert getOrInsertComputed", Member::Unknown),
];

const SETS: Table = &[
    ("add", Function(Builtin::SetAdd)),
    ("forEach", Function(Builtin::MapVisit)),
    ("keys values @@iterator", Function(Builtin::IterateValues)),
    ("entries", Function(Builtin::IterateEntries)),
    ("has delete clear", Function(Builtin::MapHas)),
    ("size", Member::Number),
    ("union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom", Member::Unknown),
];

const PROMISES: Table = &[("then", Function(Builtin::Then)), ("catch finally", Function(Builtin::Catch))];
const ERRORS: Table = &[("name message stack", Member::String)];

/// What both the window and other objects of the browser have.
const HOSTS: Table = &[
    ("postMessage pushState replaceState structuredClone", Function(Builtin::Clone)),
    ("defaultView", Member::Window),
    ("indexedDB ml when opener contentWindow DurationFormat", Member::Unknown),
];

/// These names have no other meaning on the browser's objects.
const BROWSER_OBJECTS: Table = &[
    ("prototype", Member::Interface(Interface::Prototype)),
    ("getContext", Function(Builtin::GetContext)),
    ("setAttribute", Function(Builtin::SetAttribute(0))),
    ("setAttributeNS", Function(Builtin::SetAttribute(1))),
    ("toDataURL", Function(Builtin::GivesUrl("data:image/"))),
    ("createObjectURL", Function(Builtin::GivesUrl("blob:"))),
    ("getAttribute", Function(Builtin::GetAttribute)),
    ("getPropertyValue", Function(Builtin::GetStyle)),
    ("setProperty", Function(Builtin::SetStyle)),
    ("style", Member::Interface(Interface::Style)),
];

const GLOBALS: Table = &[
    (WINDOW_NAMES, Member::Window),
    ("undefined", Member::Present),
    ("NaN Infinity", Member::Number),
    ("eval", Function(Builtin::Eval)),
    ("Object", Function(Builtin::Object)),
    ("Array", Function(Builtin::Array)),
    (
        "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float16Array \
         Float32Array Float64Array BigInt64Array BigUint64Array",
        Function(Builtin::TypedArray),
    ),
    ("Map WeakMap", Function(Builtin::Map)),
    ("Set WeakSet", Function(Builtin::Set)),
    ("Promise", Function(Builtin::Promise)),
    ("Error TypeError RangeError SyntaxError ReferenceError EvalError URIError", Function(Builtin::Error)),
    ("Symbol", Function(Builtin::Symbol)),
    ("String", Function(Builtin::String)),
    ("Number Boolean BigInt", Function(Builtin::Number)),
    ("Function", Function(Builtin::Function)),
    ("JSON", Function(Builtin::Json)),
    ("Reflect", Function(Builtin::Reflect)),
    ("Math", Function(Builtin::Math)),
    ("console", Function(Builtin::Console)),
    ("parseInt parseFloat isNaN isFinite", Function(Builtin::Inert)),
    ("setTimeout setInterval", Function(Builtin::Timer)),
    (
        "Proxy Observable WebAssembly WeakRef FinalizationRegistry Iterator AggregateError SuppressedError \
         DisposableStack AsyncDisposableStack Temporal require module exports process global registerProcessor \
         registerPaint registerAnimator registerLayout",
        Member::Unknown,
    ),
];

fn statics(builtin: Builtin) -> Table {
    match builtin {
        Builtin::Object => &[
            ("prototype", Member::Prototype(Class::Object)),
            ("keys", Function(Builtin::Keys)),
            ("getOwnPropertyNames", Function(Builtin::AllKeys)),
            ("values", Function(Builtin::Values)),
            ("entries", Function(Builtin::Entries)),
            ("fromEntries", Function(Builtin::FromEntries)),
            ("assign", Function(Builtin::Assign)),
            ("create", Function(Builtin::Create)),
            ("freeze seal preventExtensions", Function(Builtin::Freeze)),
            ("defineProperty", Function(Builtin::DefineProperty)),
            ("getPrototypeOf", Function(Builtin::GetPrototype)),
            ("setPrototypeOf", Function(Builtin::SetPrototype)),
            ("hasOwn", Function(Builtin::HasOwn)),
            ("is", Function(Builtin::Inert)),
        ],
        Builtin::Array | Builtin::TypedArray => &[
            ("prototype", Member::Prototype(Class::List)),
            ("from", Function(Builtin::From)),
            ("of", Function(Builtin::Of)),
            ("isArray", Function(Builtin::IsArray)),
            ("BYTES_PER_ELEMENT", Member::Number),
        ],
        Builtin::Map => &[("prototype", Member::Prototype(Class::Map))],
        Builtin::Set => &[("prototype", Member::Prototype(Class::Set))],
        Builtin::Promise => &[
            ("prototype", Member::Prototype(Class::Promise)),
            ("resolve", Function(Builtin::Resolve)),
            ("reject", Function(Builtin::Reject)),
            ("all", Function(Builtin::All)),
            ("race any", Function(Builtin::Race)),
        ],
        Builtin::Error => {
            &[("prototype", Member::Prototype(Class::Error)), ("captureStackTrace", Function(Builtin::Inert))]
        }
        Builtin::Symbol => &[
            ("iterator asyncIterator toPrimitive toStringTag hasInstance dispose asyncDispose", Member::Symbol),
            ("for", Function(Builtin::GivesSymbol)),
            ("prototype", Member::Prototype(Class::String)),
            (HOOKS, Member::Symbol),
        ],
        Builtin::String => &[
            ("prototype", Member::Prototype(Class::String)),
            ("fromCharCode fromCodePoint", Function(Builtin::GivesString)),
            ("raw", Function(Builtin::Raw)),
        ],
        Builtin::Number => &[
            ("prototype", Member::Prototype(Class::Number)),
            ("isFinite isInteger isNaN isSafeInteger parseFloat parseInt asIntN asUintN", Function(Builtin::Inert)),
            (
                "EPSILON MAX_SAFE_INTEGER MIN_SAFE_INTEGER MAX_VALUE MIN_VALUE NaN NEGATIVE_INFINITY \
                     POSITIVE_INFINITY",
                Member::Number,
            ),
        ],
        Builtin::Function => &[("prototype", Member::Prototype(Class::Function))],
        Builtin::Reflect => &[
            ("get", Function(Builtin::ReflectGet)),
            ("set", Function(Builtin::ReflectSet)),
            ("apply", Function(Builtin::ReflectApply)),
            ("has", Function(Builtin::HasOwn)),
            ("getPrototypeOf", Function(Builtin::GetPrototype)),
            (
                "construct defineProperty deleteProperty getOwnPropertyDescriptor isExtensible ownKeys \
                         preventExtensions setPrototypeOf",
                Member::Unknown,
            ),
        ],
        Builtin::Json => &[("parse", Function(Builtin::Parse)), ("stringify", Function(Builtin::Stringify))],
        Builtin::Math => &[
            (
                "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clz32 cos cosh exp expm1 f16round floor \
                     fround hypot imul log log10 log1p log2 max min pow round sign sin sinh sqrt tan tanh trunc",
                Function(Builtin::Inert),
            ),
            ("sumPrecise", Function(Builtin::Browser(Traits::TAKES_OPTIONS))),
            ("random", Function(Builtin::Random)),
            (MATH_CONSTANTS, Member::Number),
        ],
        Builtin::Console => &[
            ("log info debug trace dir table group groupCollapsed", Function(Builtin::Log)),
            ("clear count groupEnd time timeEnd", Function(Builtin::Log)),
            ("warn error", Function(Builtin::Warn)),
            ("assert", Function(Builtin::Assert)),
        ],
        _ => &[],
    }
}

fn find(table: Table, word: &str) -> Option<Member> {
    table.iter().find(|(names, _)| is_among(word, names)).map(|&(_, member)| member)
}

fn table_of(class: Class) -> Table {
    match class {
        Class::Object => &[],
        Class::Function => FUNCTIONS,
        Class::String => STRINGS,
        Class::Number => NUMBERS,
        Class::List => LISTS,
        Class::Map => MAPS,
        Class::Set => SETS,
        Class::Iterator => ITERATORS,
        Class::Promise => PROMISES,
        Class::Error => ERRORS,
    }
}

/// Whether the tables say all that there is to say about this member of the browser's objects.
pub(crate) fn is_fully_modelled(word: &str) -> bool {
    is_among(word, "length then toString valueOf map forEach push call apply bind")
        || find(HOSTS, word).or_else(|| find(BROWSER_OBJECTS, word)).is_some()
}

/// Whether every value of `class` has the member `word`.
pub(crate) fn has(class: Class, word: &str) -> bool {
    find(table_of(class), word).or_else(|| find(EVERY_OBJECT, word)).is_some()
}

/// Whether `constructor.prototype` has the method `word` in every browser.
pub(crate) fn is_standard(constructor: &str, word: &str) -> bool {
    let table = match constructor {
        "Function" => FUNCTIONS,
        "Array" => LISTS,
        "String" => STRINGS,
        _ => &[],
    };
    // The tables also serve typed arrays and regular expressions.
    matches!(find(table, word), Some(Function(_))) && !is_among(word, "set subarray exec")
}

/// What `receiver` may have under the name `word`, besides what the list of the browser's names says.
pub(crate) fn members(receiver: Receiver, word: &str) -> Vec<Member> {
    let tables: &[Table] = match receiver {
        Receiver::Of(class) => &[table_of(class)],
        Receiver::Instance => &[],
        Receiver::Builtin(builtin) => &[statics(builtin), FUNCTIONS],
        Receiver::Window => &[GLOBALS, HOSTS],
        Receiver::Data => &[STRINGS, NUMBERS, LISTS, MAPS, SETS, PROMISES, HOSTS, BROWSER_OBJECTS],
        Receiver::Browser => &[STRINGS, NUMBERS, LISTS, PROMISES, FUNCTIONS, HOSTS, BROWSER_OBJECTS],
    };
    let constructor = match receiver {
        _ if word != "constructor" => None,
        Receiver::Of(Class::Object) => Some(Function(Builtin::Object)),
        Receiver::Of(Class::List) => Some(Function(Builtin::Array)),
        Receiver::Of(Class::String) => Some(Function(Builtin::String)),
        Receiver::Of(Class::Number) => Some(Function(Builtin::Number)),
        Receiver::Of(Class::Function) | Receiver::Builtin(_) => Some(Function(Builtin::Function)),
        Receiver::Of(_) => Some(Member::Unknown),
        Receiver::Browser => Some(Function(Builtin::Browser(Traits::ANY_FUNCTION))),
        Receiver::Instance | Receiver::Window | Receiver::Data => None,
    };
    tables.iter().chain([&EVERY_OBJECT]).filter_map(|table| find(table, word)).chain(constructor).collect()
}
