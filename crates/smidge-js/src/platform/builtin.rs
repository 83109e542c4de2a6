//! The built-in functions and prototypes that the analysis tells apart. `analysis/models` says what each function does.

use super::Traits;
use super::members::TextArguments;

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
    Random,
    GivesDigits,
    Trim,
    ToString,
    Eval,
    Warn,
    GivesString,
    GivesSymbol,
    GivesData,
    GivesThis,
    Split,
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

impl Builtin {
    pub fn has_members(self) -> bool {
        use Builtin::*;
        matches!(self, Object | Array | TypedArray | Map | Set | Promise | Error | Symbol | String | Number)
            || matches!(self, Function | Json | Reflect | Math | Console)
    }

    /// Whether it changes nothing that was there before, apart from what its callbacks do.
    pub fn is_pure(self) -> bool {
        use Builtin::*;
        matches!(self, Inert | Number | String | Array | GivesDigits | GivesString | GivesThis | Trim | ToString)
            || matches!(self, Split | Replace | Stringify | Keys | Values | Entries | Search | Slice | Concat | Join)
            || matches!(self, Visit | Find | Filter | Transform | Reduce | Call | Apply | MapGet)
    }

    /// Whether its model says all that becomes of the strings that it is given.
    pub fn accounts_for_strings(self) -> bool {
        use Builtin::*;
        matches!(self, Browser(_) | TakesText(..) | GetContext | GetAttribute | GetStyle)
            || matches!(self, Visit | Find | Filter | Transform | FlatMap | Sort | MapVisit | Promise | Then | Catch)
            || matches!(self, SetAttribute(_) | SetStyle | Inert | Number | String | Function)
            || matches!(self, Eval | Timer | Error | Warn | Log | Assert | Call | Apply | Bind | Join | Raw | Search)
            || matches!(self, Array | Of | From | Push | Splice | Fill | With | Concat | Reduce | Next)
            || matches!(self, Keys | Values | Entries | Assign | Freeze | HasOwn | HasOwnProperty)
            || matches!(self, ReflectGet | ReflectSet | ReflectApply)
            || matches!(self, Map | Set | SetAdd | MapGet | MapHas | MapSet | Resolve | Reject | All | Race)
    }
}
