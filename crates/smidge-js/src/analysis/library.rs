//! The members of the language's own objects. `models.rs` says what each function does.

use super::graph::{BROWSER, DATA, FOREIGN, GLOBAL, Kind, STRING, Value};
use crate::platform::Traits;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Builtin {
    // Those that have members of their own.
    Object,
    Array,
    TypedArray,
    Map,
    Set,
    Promise,
    Error,
    Symbol,
    String,
    Number,
    Function,
    Json,
    Math,
    Console,

    /// A function of the browser with this signature.
    Browser(Traits),
    /// Keeps nothing, calls nothing and gives a number or a boolean.
    Inert,
    GivesString,
    GivesSymbol,
    GivesData,
    GivesThis,
    Split,
    Replace,
    Raw,
    Blob,
    Timer,
    Log,
    Assert,
    Clone,
    Parse,
    Stringify,

    Call,
    Apply,
    Bind,

    HasOwnProperty,
    HasOwn,
    Keys,
    AllKeys,
    Values,
    Entries,
    FromEntries,
    Assign,
    Create,
    Freeze,
    DefineProperty,
    DefineAccessor,
    GetPrototype,
    SetPrototype,

    From,
    Of,
    Push,
    Splice,
    Fill,
    With,
    Pick,
    Shift,
    Search,
    Slice,
    Reverse,
    Concat,
    Flat,
    Join,
    Sort,
    Visit,
    Find,
    Filter,
    Transform,
    FlatMap,
    Reduce,
    IterateKeys,
    IterateValues,
    IterateEntries,
    Next,

    MapGet,
    MapSet,
    MapVisit,
    MapKeys,
    SetAdd,

    Then,
    Catch,
    Resolve,
    Reject,
    All,
    Race,
}

impl Builtin {
    pub fn has_members(self) -> bool {
        use Builtin::*;
        matches!(self, Object | Array | TypedArray | Map | Set | Promise | Error | Symbol | String | Number)
            || matches!(self, Function | Json | Math | Console)
    }
}

/// What a property holds before the program runs.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Member {
    Number,
    Value(Value),
    Constant(Kind),
    /// The well-known symbol of the same name.
    Symbol,
    /// A hook into the language that the analysis does not follow.
    Unsupported,
}

/// Numbers are not tracked, so these keep their names everywhere, and a call of one may give a string.
pub(crate) const NUMBER_METHODS: [&str; 5] = ["toString", "toFixed", "toPrecision", "toExponential", "toLocaleString"];
/// The constructors whose prototypes are behind values that have no prototype in the analysis.
pub(crate) const EXTENSIBLE: [&str; 8] = ["Object", "Array", "String", "Number", "Boolean", "Function", "Map", "Set"];

type Table = &'static [(&'static str, Member)];

const fn does(builtin: Builtin) -> Member {
    Member::Constant(Kind::Builtin(builtin))
}

/// A function that is not modelled counts as unknown code.
const UNKNOWN: Member = Member::Value(FOREIGN);

const EVERY_OBJECT: Table = &[
    ("hasOwnProperty propertyIsEnumerable", does(Builtin::HasOwnProperty)),
    ("toString toLocaleString", does(Builtin::Join)),
    ("valueOf", does(Builtin::GivesThis)),
    ("isPrototypeOf", does(Builtin::Inert)),
    ("constructor __proto__", Member::Number),
    ("__defineGetter__ __defineSetter__", does(Builtin::DefineAccessor)),
    ("__lookupGetter__ __lookupSetter__", UNKNOWN),
];

const FUNCTIONS: Table = &[
    ("call", does(Builtin::Call)),
    ("apply", does(Builtin::Apply)),
    ("bind", does(Builtin::Bind)),
    ("name", Member::Value(STRING)),
    ("length prototype", Member::Number),
    ("caller arguments", Member::Number),
];

const STRINGS: Table = &[
    (
        "at charAt concat normalize padEnd padStart repeat slice substr substring toLowerCase toUpperCase \
         toLocaleLowerCase toLocaleUpperCase toWellFormed trim trimEnd trimStart trimLeft trimRight anchor big blink \
         bold fixed fontcolor fontsize italics link small strike sub sup",
        does(Builtin::GivesString),
    ),
    (
        "charCodeAt codePointAt endsWith includes indexOf isWellFormed lastIndexOf search startsWith",
        does(Builtin::Inert),
    ),
    ("localeCompare", does(Builtin::Browser(Traits::TAKES_OPTIONS))),
    ("split @@iterator", does(Builtin::Split)),
    ("replace replaceAll", does(Builtin::Replace)),
    ("match matchAll exec", does(Builtin::GivesData)),
    ("length", Member::Number),
    ("description", Member::Value(STRING)),
];

const LISTS: Table = &[
    ("forEach some every findIndex findLastIndex", does(Builtin::Visit)),
    ("find findLast", does(Builtin::Find)),
    ("filter", does(Builtin::Filter)),
    ("map", does(Builtin::Transform)),
    ("flatMap", does(Builtin::FlatMap)),
    ("reduce reduceRight", does(Builtin::Reduce)),
    ("values @@iterator", does(Builtin::IterateValues)),
    ("push unshift", does(Builtin::Push)),
    ("splice toSpliced", does(Builtin::Splice)),
    ("fill", does(Builtin::Fill)),
    ("with", does(Builtin::With)),
    ("pop at", does(Builtin::Pick)),
    ("shift", does(Builtin::Shift)),
    ("indexOf lastIndexOf includes set", does(Builtin::Search)),
    ("slice subarray toReversed", does(Builtin::Slice)),
    ("reverse copyWithin", does(Builtin::Reverse)),
    ("concat", does(Builtin::Concat)),
    ("flat", does(Builtin::Flat)),
    ("join", does(Builtin::Join)),
    ("sort toSorted", does(Builtin::Sort)),
    ("keys", does(Builtin::IterateKeys)),
    ("entries", does(Builtin::IterateEntries)),
    ("length byteLength byteOffset BYTES_PER_ELEMENT", Member::Number),
    ("buffer", Member::Value(BROWSER)),
    ("toBase64 toHex setFromBase64 setFromHex", UNKNOWN),
];

const ITERATORS: Table = &[
    ("next return throw", does(Builtin::Next)),
    ("@@iterator @@asyncIterator", does(Builtin::GivesThis)),
    ("forEach some every find filter map flatMap reduce take drop toArray", UNKNOWN),
];

const MAPS: Table = &[
    ("get", does(Builtin::MapGet)),
    ("set", does(Builtin::MapSet)),
    ("forEach", does(Builtin::MapVisit)),
    ("keys", does(Builtin::MapKeys)),
    ("values", does(Builtin::IterateValues)),
    ("entries @@iterator", does(Builtin::IterateEntries)),
    ("has delete clear", does(Builtin::Inert)),
    ("size", Member::Number),
    ("getOrInsert getOrInsertComputed", UNKNOWN),
];

const SETS: Table = &[
    ("add", does(Builtin::SetAdd)),
    ("forEach", does(Builtin::MapVisit)),
    ("keys values @@iterator", does(Builtin::IterateValues)),
    ("entries", does(Builtin::IterateEntries)),
    ("has delete clear", does(Builtin::Inert)),
    ("size", Member::Number),
    ("union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom", UNKNOWN),
];

const PROMISES: Table = &[("then", does(Builtin::Then)), ("catch finally", does(Builtin::Catch))];
const ERRORS: Table = &[("name message stack", Member::Value(STRING))];

/// What both the window and other objects of the browser have.
const HOSTS: Table = &[
    ("postMessage pushState replaceState structuredClone", does(Builtin::Clone)),
    ("defaultView", Member::Value(GLOBAL)),
    ("indexedDB ml when opener contentWindow", UNKNOWN),
];

const BROWSER_OBJECTS: Table =
    &[("prototype", Member::Value(BROWSER)), ("constructor", does(Builtin::Browser(Traits::ANY_FUNCTION)))];

const GLOBALS: Table = &[
    ("window self globalThis top parent frames", Member::Value(GLOBAL)),
    ("undefined NaN Infinity", Member::Number),
    ("Object", does(Builtin::Object)),
    ("Array", does(Builtin::Array)),
    (
        "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float16Array \
         Float32Array Float64Array BigInt64Array BigUint64Array",
        does(Builtin::TypedArray),
    ),
    ("Map WeakMap", does(Builtin::Map)),
    ("Set WeakSet", does(Builtin::Set)),
    ("Promise", does(Builtin::Promise)),
    ("Error TypeError RangeError SyntaxError ReferenceError EvalError URIError", does(Builtin::Error)),
    ("Symbol", does(Builtin::Symbol)),
    ("String", does(Builtin::String)),
    ("Number Boolean BigInt", does(Builtin::Number)),
    ("Function", does(Builtin::Function)),
    ("JSON", does(Builtin::Json)),
    ("Math", does(Builtin::Math)),
    ("console", does(Builtin::Console)),
    ("parseInt parseFloat isNaN isFinite", does(Builtin::Inert)),
    ("Blob", does(Builtin::Blob)),
    ("setTimeout setInterval", does(Builtin::Timer)),
    (
        "eval Reflect Proxy Observable WebAssembly WeakRef FinalizationRegistry Iterator AggregateError SuppressedError \
         DisposableStack AsyncDisposableStack require module exports process global registerProcessor \
         registerPaint registerAnimator registerLayout",
        UNKNOWN,
    ),
];

fn statics(builtin: Builtin) -> Table {
    match builtin {
        Builtin::Object => {
            const {
                &[
                    ("prototype", Member::Constant(Kind::Literal)),
                    ("keys", does(Builtin::Keys)),
                    ("getOwnPropertyNames", does(Builtin::AllKeys)),
                    ("values", does(Builtin::Values)),
                    ("entries", does(Builtin::Entries)),
                    ("fromEntries", does(Builtin::FromEntries)),
                    ("assign", does(Builtin::Assign)),
                    ("create", does(Builtin::Create)),
                    ("freeze seal preventExtensions", does(Builtin::Freeze)),
                    ("defineProperty", does(Builtin::DefineProperty)),
                    ("getPrototypeOf", does(Builtin::GetPrototype)),
                    ("setPrototypeOf", does(Builtin::SetPrototype)),
                    ("hasOwn", does(Builtin::HasOwn)),
                    ("is", does(Builtin::Inert)),
                ]
            }
        }
        Builtin::Array | Builtin::TypedArray => {
            const {
                &[
                    ("prototype", Member::Constant(Kind::List)),
                    ("from", does(Builtin::From)),
                    ("of", does(Builtin::Of)),
                    ("isArray", does(Builtin::Inert)),
                    ("BYTES_PER_ELEMENT", Member::Number),
                ]
            }
        }
        Builtin::Map => &[("prototype", Member::Constant(Kind::Map))],
        Builtin::Set => &[("prototype", Member::Constant(Kind::Set))],
        Builtin::Promise => {
            const {
                &[
                    ("prototype", Member::Constant(Kind::Promise)),
                    ("resolve", does(Builtin::Resolve)),
                    ("reject", does(Builtin::Reject)),
                    ("all", does(Builtin::All)),
                    ("race any", does(Builtin::Race)),
                ]
            }
        }
        Builtin::Error => {
            const { &[("prototype", Member::Constant(Kind::ErrorPrototype)), ("captureStackTrace", does(Builtin::Inert))] }
        }
        Builtin::Symbol => {
            const {
                &[
                    ("iterator asyncIterator toPrimitive toStringTag", Member::Symbol),
                    ("for", does(Builtin::GivesSymbol)),
                    (
                        "hasInstance species match matchAll replace search split isConcatSpreadable unscopables dispose \
                     asyncDispose",
                        Member::Unsupported,
                    ),
                ]
            }
        }
        Builtin::String => {
            const {
                &[
                    ("prototype", Member::Constant(Kind::OtherPrototype)),
                    ("fromCharCode fromCodePoint", does(Builtin::GivesString)),
                    ("raw", does(Builtin::Raw)),
                ]
            }
        }
        Builtin::Number => {
            const {
                &[
                    ("prototype", Member::Constant(Kind::Literal)),
                    ("isFinite isInteger isNaN isSafeInteger parseFloat parseInt asIntN asUintN", does(Builtin::Inert)),
                    (
                        "EPSILON MAX_SAFE_INTEGER MIN_SAFE_INTEGER MAX_VALUE MIN_VALUE NaN NEGATIVE_INFINITY \
                     POSITIVE_INFINITY",
                        Member::Number,
                    ),
                ]
            }
        }
        Builtin::Function => &[("prototype", Member::Constant(Kind::OtherPrototype))],
        Builtin::Json => const { &[("parse", does(Builtin::Parse)), ("stringify", does(Builtin::Stringify))] },
        Builtin::Math => {
            const {
                &[
                    (
                        "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clz32 cos cosh exp expm1 f16round floor \
                     fround hypot imul log log10 log1p log2 max min pow random round sign sin sinh sqrt tan tanh trunc",
                        does(Builtin::Inert),
                    ),
                    ("E LN10 LN2 LOG10E LOG2E PI SQRT1_2 SQRT2", Member::Number),
                ]
            }
        }
        Builtin::Console => {
            const {
                &[
                    ("log info warn error debug trace dir table group groupCollapsed", does(Builtin::Log)),
                    ("assert", does(Builtin::Assert)),
                    ("clear count groupEnd time timeEnd", does(Builtin::Inert)),
                ]
            }
        }
        _ => &[],
    }
}

fn find(table: Table, word: &str) -> Option<Member> {
    let fits = |names: &str| names.contains(word) && names.split(' ').any(|name| name == word);
    table.iter().find(|(names, _)| fits(names)).map(|&(_, member)| member)
}

/// Whether the tables say all that there is to say about this member of the browser's objects.
pub(crate) fn is_fully_modelled(word: &str) -> bool {
    matches!(word, "length" | "then" | "toString" | "valueOf" | "map" | "forEach" | "push" | "call" | "apply" | "bind")
        || find(HOSTS, word).is_some()
}

pub(crate) fn is_on_strings(word: &str) -> bool {
    find(STRINGS, word).or_else(|| find(EVERY_OBJECT, word)).is_some()
}

/// Whether `constructor.prototype` has the member `word` in every browser.
pub(crate) fn is_standard(constructor: &str, word: &str) -> bool {
    let tables: &[Table] = match constructor {
        "Function" => &[FUNCTIONS],
        "Array" => &[LISTS],
        "String" => &[STRINGS],
        _ => &[],
    };
    tables.iter().any(|table| matches!(find(table, word), Some(Member::Constant(_))))
}

/// What `object` may have under the name `word`, besides what the list of the browser's names says.
pub(crate) fn members(object: Value, kind: Kind, word: &str) -> Vec<Member> {
    let tables: &[Table] = match kind {
        Kind::Text(_) => &[STRINGS],
        Kind::Host if object == GLOBAL => &[GLOBALS, HOSTS],
        Kind::Host if object == DATA => &[STRINGS, LISTS, MAPS, SETS, PROMISES, HOSTS],
        Kind::Host => &[STRINGS, LISTS, PROMISES, FUNCTIONS, HOSTS, BROWSER_OBJECTS],
        Kind::Literal | Kind::Instance => &[],
        Kind::Function(_) => &[FUNCTIONS],
        Kind::Builtin(builtin) => &[statics(builtin), FUNCTIONS],
        Kind::List => &[LISTS],
        Kind::Map => &[MAPS],
        Kind::Set => &[SETS],
        Kind::Iterator => &[ITERATORS],
        Kind::Promise => &[PROMISES],
        Kind::ErrorPrototype => &[ERRORS],
        Kind::OtherPrototype => &[STRINGS, FUNCTIONS],
    };
    let constructor = match kind {
        _ if word != "constructor" => None,
        Kind::Literal => Some(does(Builtin::Object)),
        Kind::List => Some(does(Builtin::Array)),
        Kind::Instance | Kind::Host => None,
        _ => Some(UNKNOWN),
    };
    tables.iter().chain([&EVERY_OBJECT]).filter_map(|table| find(table, word)).chain(constructor).collect()
}
