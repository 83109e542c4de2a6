//! Why a property keeps its name.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Browser,
    GivenToBrowser,
    Builtin,
    Global,
    Data,
    Serialised,
    Logged,
    Listed,
    ComputedKey,
    With,
    UnknownCode,
    Handler,
    FunctionName,
    FunctionText,
    Configured,
    Eval,
    Symbol,
    Syntax,
    TooComplex,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Browser => "the same code may use it on an object of the browser",
            Self::GivenToBrowser => "its object is given to the browser, which may read it",
            Self::Builtin => "the language uses it, or the same code may use it on an array, a string or a function",
            Self::Global => "the same code may use it on the window",
            Self::Data => "the same code may use it on data from JSON, storage or a message",
            Self::Serialised => "its object is turned into JSON or sent in a message",
            Self::Logged => "its object is logged",
            Self::Listed => "the keys of its object are listed",
            Self::ComputedKey => "a computed key may reach it",
            Self::With => "its object is used in `with`",
            Self::UnknownCode => "code that smidge cannot follow may use it",
            Self::Handler => "an inline handler uses it",
            Self::FunctionName => "it names a function whose `name` may be read",
            Self::FunctionText => "it is used in a function that is turned into text",
            Self::Configured => "`[props] keep` lists it",
            Self::Eval => "a direct `eval` may use any property",
            Self::Symbol => "this symbol changes how the language treats objects",
            Self::Syntax => "the analysis does not know this syntax",
            Self::TooComplex => "the program is too tangled to analyse",
        })
    }
}
