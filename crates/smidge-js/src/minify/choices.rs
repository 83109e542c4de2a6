//! The equivalent ways to write a program. Passes read them; the caller's tuner judges them.

use serde::{Deserialize, Serialize};

use super::webgl::{Hashing, ShaderNames};

/// Declares [`Choices`]. Each line is a field and its values, of which the first is the default.
macro_rules! choices {
    ($($(#[$doc:meta])* $field:ident: $kind:ty = [$default:expr $(, $other:expr)*],)*) => {
        /// Equivalent ways to write the output. The default packs best on most programs.
        #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Choices {
            $($(#[$doc])* pub(super) $field: $kind,)*
        }

        impl Default for Choices {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Choices {
            /// How many independent choices there are.
            pub const COUNT: usize = [$(stringify!($field)),*].len();

            /// These choices with the one at `index` changed in each possible way, for a tuner to try in turn.
            pub fn alternatives(&self, index: usize) -> Vec<Choices> {
                let all = [$(vec![$default $(, $other)*].into_iter().map(|$field| Self { $field, ..self.clone() }).collect()),*];
                let mut changed: Vec<Self> = all.into_iter().nth(index).unwrap_or_default();
                changed.retain(|choices| choices != self);
                changed
            }
        }
    };
}

choices! {
    /// How many of the first letters are left to local variables, so that functions look alike.
    local_letters: u8 = [12, 0, 6, 20, 54],
    /// Whether the most used top-level variables get the shortest names, or the first declared.
    globals_by_use: bool = [true, false],
    /// The order in which letters are given out.
    alphabet: Alphabet = [Alphabet::Abc, Alphabet::Keywords, Alphabet::Games],
    keyword: Keyword = [Keyword::Let, Keyword::Var],
    /// The delimiter of each string that needs no escape with it.
    quote: Quote = [Quote::Double, Quote::Backtick, Quote::Single],
    /// `a(); b()` or `a(), b()`.
    sequences: bool = [false, true],
    /// `let a; let b` or `let a, b`.
    join_declarations: bool = [true, false],
    /// Which names in shaders are shortened.
    shader_names: ShaderNames = [ShaderNames::All, ShaderNames::Private, ShaderNames::Off],
    shader_inlining: bool = [true, false],
    /// `gl.TRIANGLES` or `4`.
    webgl_numbers: bool = [true, false],
    hashing: Hashing = [Hashing::Off, Hashing::Webgl, Hashing::All],
}

/// The keyword that declarations get wherever it changes nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Keyword {
    Let,
    Var,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Alphabet {
    /// The letters of JavaScript's keywords first.
    Keywords,
    Abc,
    /// The letters of common property names first.
    Games,
}

impl Alphabet {
    pub fn letters(self) -> &'static str {
        match self {
            Self::Keywords => "etnrisoalcufdhpmgvybwxkjqzETNRISOALCUFDHPMGVYBWXKJQZ_$",
            Self::Abc => "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$",
            Self::Games => "teiasrnohlcdfupmgxyvbwkzjqMTSCAERPDILFBOUNGVWHXYKZJQ_$",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Quote {
    Double,
    Single,
    Backtick,
}

impl Quote {
    pub fn character(self) -> char {
        match self {
            Self::Double => '"',
            Self::Single => '\'',
            Self::Backtick => '`',
        }
    }
}
