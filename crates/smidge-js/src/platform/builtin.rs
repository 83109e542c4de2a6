//! The built-in functions and prototypes that the analysis tells apart. `analysis/models` says what each function does.

use smidge_source::is_among;

use super::Traits;
use super::members::TextArguments;
use super::methods::STIRRING;

/// A built-in prototype, and the values that inherit from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Class {
    Object,
    Function,
    /// With symbols.
    String,
    /// With booleans and big integers.
    Number,
    /// Arrays, typed or not.
    List,
    Map,
    Set,
    Iterator,
    Promise,
    Error,
}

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
    Reflect,
    Math,
    Console,

    /// A function of the browser with this signature.
    Browser(Traits),
    /// The same, where it is known what becomes of its text.
    TakesText(Traits, TextArguments),
    /// A function of the browser whose name is not known.
    Unnamed(Traits),
    /// `localeCompare`.
    Collate,
    GetContext,
    /// Gives a URL that starts like this, and so names no file.
    GivesUrl(&'static str),
    /// The name is the argument at this place, and the value the next.
    SetAttribute(usize),
    GetAttribute,
    GetStyle,
    SetStyle,
    /// Changes nothing, keeps nothing, calls nothing and gives a number or a boolean.
    Inert,
    /// The same, and looks at no text.
    IsArray,
    Random,
    GivesDigits,
    Trim,
    ToString,
    Eval,
    Warn,
    GivesString,
    GivesSymbol,
    GivesData,
    MatchAll,
    GivesThis,
    Split,
    IterateLetters,
    Replace,
    Raw,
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
    ReflectGet,
    ReflectSet,
    ReflectApply,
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
    /// The `set` of a typed array.
    Overwrite,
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
    MapHas,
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

/// What a call of a built-in function may do, besides reading its object and its arguments.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Conduct {
    /// It changes elements, or something of the browser's.
    pub writes: bool,
    pub calls_arguments: bool,
}

impl Builtin {
    /// `None` if it may do more than that. `name` tells apart the functions that share a model.
    pub fn conduct(self, name: &str) -> Option<Conduct> {
        use Builtin::*;
        let (writes, calls_arguments) = match self {
            Inert | IsArray | Search | MapHas | Pick => (is_among(name, "captureStackTrace delete clear pop"), false),
            Number | String | Array | TypedArray | Map | Set | Of | Keys | Values | Entries | MapGet => (false, false),
            GivesDigits | GivesString | Trim | ToString | Split | Slice | Concat | Join | Flat => (false, false),
            Visit | Find | Filter | Transform | FlatMap | Reduce | From | MapVisit => (false, true),
            Push | Splice | Fill | Shift | Reverse | Overwrite | MapSet | SetAdd | Random => (true, false),
            Timer | GivesData | MatchAll => (true, false),
            Log | Warn | Assert | GetContext | SetStyle => (true, false),
            Sort | Replace => (true, true),
            Browser(traits) | TakesText(traits, _) => {
                let runs_code = [Traits::DISPATCHES, Traits::WRITES_DOCUMENT, Traits::TAKES_ANYTHING];
                let calls = traits.has(Traits::TAKES_OPTIONS) && !traits.has(Traits::SCHEDULES);
                (!runs_code.into_iter().any(|it| traits.has(it)) && !is_among(name, STIRRING))
                    .then_some((true, calls))?
            }
            _ => return None,
        };
        Some(Conduct { writes, calls_arguments })
    }

    pub fn has_members(self) -> bool {
        use Builtin::*;
        matches!(self, Object | Array | TypedArray | Map | Set | Promise | Error | Symbol | String | Number)
            || matches!(self, Function | Json | Reflect | Math | Console)
    }

    /// Whether it changes nothing that was there before, apart from what its callbacks do.
    pub fn is_pure(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            Inert | IsArray | Number | String | Array | GivesDigits | GivesString | GivesThis | Trim | ToString
        ) || matches!(self, Split | Replace | Stringify | Keys | Values | Entries | Search | Slice | Concat | Join)
            || matches!(self, Visit | Find | Filter | Transform | Reduce | Call | Apply | MapGet)
    }

    /// Whether its model says all that becomes of the strings that it is given.
    pub fn accounts_for_strings(self) -> bool {
        use Builtin::*;
        matches!(self, Browser(_) | TakesText(..) | Collate | GetContext | GetAttribute | GetStyle)
            || matches!(self, Visit | Find | Filter | Transform | FlatMap | Sort | MapVisit | Promise | Then | Catch)
            || matches!(self, SetAttribute(_) | SetStyle | Inert | IsArray | Number | String | Function)
            || matches!(
                self,
                Eval | Timer | Error | Warn | Log | Assert | Call | Apply | Bind | Join | Raw | Search | Overwrite
            )
            || matches!(self, Array | Of | From | Push | Splice | Fill | With | Concat | Reduce | Next)
            || matches!(self, Keys | Values | Entries | Assign | Freeze | HasOwn | HasOwnProperty)
            || matches!(self, ReflectGet | ReflectSet | ReflectApply)
            || matches!(self, Map | Set | SetAdd | MapGet | MapHas | MapSet | Resolve | Reject | All | Race)
    }
}
