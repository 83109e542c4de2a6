//! The equivalent ways to write a program. Passes read them; the caller's tuner judges them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::webgl::{Hashing, ShaderNames};

/// Declares [`Choices`]. Each line is a field and its values, of which the first is the default.
macro_rules! choices {
    (
        tuned { $($(#[$doc:meta])* $field:ident: $kind:ty = $values:tt,)* }
        prepared { $($(#[$early_doc:meta])* $early:ident: $early_kind:ty = $early_values:tt,)* }
    ) => {
        choices! { $($(#[$doc])* $field: $kind = $values,)* $($(#[$early_doc])* $early: $early_kind = $early_values,)* }

        impl Choices {
            /// Only the choices that [`prepare`](crate::prepare) reads, as a key for keeping its result.
            pub fn for_preparation(&self) -> Self {
                Self { $($early: self.$early,)* ..Self::default() }
            }
        }
    };
    ($($(#[$doc:meta])* $field:ident: $kind:ty = [$default:expr $(, $other:expr)*],)*) => {
        /// Equivalent ways to write the output. The default packs best on most programs.
        #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Choices {
            $($(#[$doc])* pub(super) $field: $kind,)*
            /// The single decisions that go against the rule of thumb.
            pub flipped: BTreeSet<String>,
            /// The name that each variable takes if it is free to, by the variable's label.
            pub names: BTreeMap<String, String>,
        }

        impl Default for Choices {
            fn default() -> Self {
                Self { $($field: $default,)* flipped: BTreeSet::new(), names: BTreeMap::new() }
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

            /// These choices, with what `changed` has changed against `base`, apart from names.
            pub fn with_change(&self, base: &Self, changed: &Self) -> Self {
                Self {
                    $($field: if changed.$field == base.$field { self.$field } else { changed.$field },)*
                    flipped: &self.flipped ^ &(&base.flipped ^ &changed.flipped),
                    names: self.names.clone(),
                }
            }
        }
    };
}

choices! {
    tuned {
        functions: Functions = [Functions::Arrows, Functions::Declared, Functions::AsWritten],
        keyword: Keyword = [Keyword::Let, Keyword::Var],
        /// `a(); b()` or `a(), b()`.
        sequences: bool = [false, true],
        /// `a && b();` or `if (a) b();`.
        if_statements: bool = [false, true],
        /// The delimiter of each string that needs no escape with it.
        quote: Quote = [Quote::Double, Quote::Backtick, Quote::Single],
        /// `let a; let b` or `let a, b`.
        join_declarations: bool = [true, false],
        /// The longest constant that is written out at each of several uses. 0 leaves every constant alone.
        constant_length: u8 = [8, 4, 30, 0],
        /// How many characters the copies of a tiny function may add.
        expansion: u8 = [12, 1, 40, 0],
        /// Whether a function, class or literal that is used once moves to its use.
        single_uses: bool = [true, false],
        /// Whether an opened function's variables get a block of their own.
        own_blocks: bool = [false, true],
        /// Whether a function is opened when that makes its variables global.
        opens_at_top: bool = [false, true],
        objects: Objects = [Objects::Constant, Objects::Split, Objects::Whole],
        math: MathMembers = [MathMembers::Spelled, MathMembers::AsWritten, MathMembers::Destructured],
        /// `a => { let b = a * 2; return b * b }` or `(a, b = a * 2) => b * b`.
        variables_as_parameters: bool = [false, true],
        /// Whether unused and constant parameters are dropped.
        parameters: bool = [true, false],
        /// Whether `let a = b` makes `b` of each `a`.
        aliases: bool = [true, false],
        /// `!0` or `1`, where only its truth matters.
        numbers_for_booleans: bool = [false, true],
        /// `a > b` or `b < a`.
        less_than: bool = [false, true],
        /// `++a;` or `a++;`.
        postfix: bool = [true, false],
        /// `for (; a;)` or `while (a)`.
        while_loops: bool = [false, true],
        /// `a => a` or `(a) => a`.
        parenthesised_parameters: bool = [false, true],
        /// `new A` or `new A()`.
        parenthesised_new: bool = [false, true],
        /// `1e3` or `1000`.
        plain_numbers: bool = [false, true],
        /// `["a", "b"]` or `"a.b".split(".")`.
        split_lists: bool = [false, true],
        /// How many of the first letters are left to local variables, so that functions look alike.
        local_letters: u8 = [12, 0, 20],
        /// The order in which letters are given out.
        alphabet: Alphabet = [Alphabet::Abc, Alphabet::Keywords, Alphabet::Games],
    }
    prepared {
        /// Which names in shaders are shortened.
        shader_names: ShaderNames = [ShaderNames::All, ShaderNames::Private, ShaderNames::Off],
        shader_inlining: bool = [true, false],
        /// `gl.TRIANGLES` or `4`.
        webgl_numbers: bool = [true, false],
        hashing: Hashing = [Hashing::Off, Hashing::Webgl, Hashing::All],
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Functions {
    Arrows,
    /// Only expressions become arrows.
    Declared,
    AsWritten,
}

/// Which objects are split into a variable for each member.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Objects {
    Constant,
    Split,
    Whole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MathMembers {
    /// `Math.sin` in place of each alias.
    Spelled,
    AsWritten,
    /// `let { sin } = Math`.
    Destructured,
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
