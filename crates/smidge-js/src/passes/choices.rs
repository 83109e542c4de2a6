//! The equivalent ways to write a program. Passes read them; the caller's tuner judges them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The first words of the decisions that inlining makes, and of those with which golfing moves code.
const INLINING_DECISIONS: [&str; 5] = ["ahead", "split", "constant", "expand", "move"];
const MOVING_DECISIONS: [&str; 14] = [
    "bitwise",
    "count",
    "forward",
    "forwarding",
    "global",
    "globals",
    "halve",
    "locals",
    "merging",
    "raise",
    "share",
    "sink",
    "types",
    "zero",
];
/// Each family of golfing rewrites, by the decision that turns it off.
const GOLFING: [(&str, &str); 7] = [
    ("globals", "implicit globals"),
    ("forwarding", "values moved to their uses"),
    ("locals", "shared locals"),
    ("merging", "merged assignments"),
    ("types", "operators by type"),
    ("respellings", "order of operands, tagged calls, guards and lists"),
    ("bare bodies", "functions and loops without braces"),
];

/// Declares [`Choices`]. Each line is a field and its values, of which the first is the default.
macro_rules! choices {
    (
        spelled { $($(#[$late_doc:meta])* $late:ident: $late_kind:ty = $late_values:tt,)* }
        inlined { $($(#[$doc:meta])* $field:ident: $kind:ty = $values:tt,)* }
        prepared { $($(#[$early_doc:meta])* $early:ident: $early_kind:ty = $early_values:tt,)* }
    ) => {
        choices! { $($(#[$late_doc])* $late: $late_kind = $late_values,)* $($(#[$doc])* $field: $kind = $values,)* $($(#[$early_doc])* $early: $early_kind = $early_values,)* }

        impl Choices {
            /// Only the choices that [`prepare`](crate::prepare) reads, as a key for keeping its result.
            pub fn for_preparation(&self) -> Self {
                Self { $($early: self.$early,)* ..Self::default() }
            }

            /// Only the choices that inlining reads.
            pub(super) fn for_inlining(&self) -> Self {
                Self { $($field: self.$field,)* flipped: self.flipped_among(&INLINING_DECISIONS), ..Self::default() }
            }
        }
    };
    ($($(#[$doc:meta])* $field:ident: $kind:ty = [$default:expr $(, $other:expr)*],)*) => {
        /// Equivalent ways to write the output. The default suits deflate, and [`Self::for_packing`] the model.
        #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Choices {
            $($(#[$doc])* pub(super) $field: $kind,)*
            /// The single decisions that go against the rule of thumb.
            pub flipped: BTreeSet<String>,
            /// For a golfed program, the letter that each variable should get, by its label.
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            pub letters: BTreeMap<String, char>,
        }

        impl Default for Choices {
            fn default() -> Self {
                Self { $($field: $default,)* flipped: BTreeSet::new(), letters: BTreeMap::new() }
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

            fn differences(&self, other: &Self) -> usize {
                0 $(+ usize::from(self.$field != other.$field))*
            }

            /// These choices, with what `changed` has changed against `base`.
            pub fn with_change(&self, base: &Self, changed: &Self) -> Self {
                Self {
                    $($field: if changed.$field == base.$field { self.$field } else { changed.$field },)*
                    flipped: &self.flipped ^ &(&base.flipped ^ &changed.flipped),
                    letters: self.letters.clone(),
                }
            }
        }
    };
}

choices! {
    spelled {
        /// The order in which letters are given out.
        alphabet: Alphabet = [Alphabet::Abc, Alphabet::Capitals],
        /// How many of the first letters are left to local variables, so that functions look alike.
        local_letters: u8 = [12, 7],
        /// How many of the next letters are the names of the most used globals.
        global_letters: u8 = [42, 14, 6, 0],
        /// How many of the other globals share a first letter.
        run_length: u8 = [26, 15, 7],
        /// `a && b();` or `if (a) b();`.
        if_statements: bool = [false, true],
        /// `if (a) b()` or `if (a) { b() }`.
        braces: bool = [false, true],
        /// `{ a() }` or `{ a(); }`.
        last_semicolons: bool = [false, true],
        /// `let a = 1, b = 2` or `let a = 1; let b = 2`.
        split_declarations: bool = [false, true],
        /// `2 * a` or `a * 2`.
        constants_last: bool = [false, true],
        /// `a => a` or `(a) => a`.
        parenthesised_parameters: bool = [false, true],
        /// `new A` or `new A()`.
        parenthesised_new: bool = [false, true],
        keyword: Keyword = [Keyword::Let, Keyword::Var],
        /// The delimiter of each string that needs no escape with it.
        quote: Quote = [Quote::Double, Quote::Backtick, Quote::Single],
        /// `!0` or `1`, where only its truth matters.
        numbers_for_booleans: bool = [true, false],
        /// `a > b` or `b < a`.
        less_than: bool = [false, true],
        /// `typeof a == "b"` or `typeof a === "b"`.
        strict_equality: bool = [false, true],
        /// `++a;` or `a++;`.
        postfix: bool = [true, false],
        /// `for (; a;)` or `while (a)`.
        while_loops: bool = [false, true],
        /// `1e3` or `1000`.
        plain_numbers: bool = [false, true],
        /// `["a", "b"]` or `"a.b".split(".")`.
        split_lists: bool = [false, true],
        /// `\n` or a line break, in a template with holes.
        line_breaks: bool = [false, true],
    }
    inlined {
        functions: Functions = [Functions::Arrows, Functions::AsWritten],
        order: Order = [Order::Source, Order::Likeness, Order::FunctionsFirst],
        methods_by_likeness: bool = [false, true],
        /// `a(); b()` or `a(), b()`.
        sequences: bool = [false, true],
        /// `let a; let b` or `let a, b`.
        join_declarations: bool = [true, false],
        /// The longest constant that is written out at each of several uses. 0 leaves every constant alone.
        constant_length: u8 = [8, 4, 30],
        /// How many characters the copies of a tiny function may add.
        expansion: u8 = [12, 1, 100],
        /// Whether a function, class or literal that is used once moves to its use.
        single_uses: bool = [true, false],
        /// Whether an opened function's variables get a block of their own.
        own_blocks: bool = [false, true],
        /// Whether a function is opened when that makes its variables global.
        opens_at_top: bool = [false, true],
        objects: Objects = [Objects::Split, Objects::Constant, Objects::Whole],
        math: MathMembers = [MathMembers::Spelled, MathMembers::AsWritten, MathMembers::Destructured],
        /// `a => { let b = a * 2; return b * b }` or `(a, b = a * 2) => b * b`.
        variables_as_parameters: bool = [false, true],
        /// Whether unused and constant parameters are dropped.
        parameters: bool = [true],
        /// Whether `let a = b` makes `b` of each `a`.
        aliases: bool = [true, false],
        /// Whether the value of a variable with one use moves there.
        forwards: bool = [true, false],
        /// Whether a member that is always one constant is written out.
        constant_members: bool = [true, false],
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

impl Choices {
    /// What the model packs best on most programs: a longer text, but a more regular one.
    pub fn for_packing() -> Self {
        Self {
            alphabet: Alphabet::Capitals,
            local_letters: 7,
            global_letters: 0,
            run_length: 15,
            braces: true,
            constant_length: 30,
            expansion: 100,
            if_statements: true,
            last_semicolons: true,
            parenthesised_parameters: true,
            parenthesised_new: true,
            plain_numbers: true,
            split_declarations: true,
            constants_last: true,
            line_breaks: true,
            ..Self::default()
        }
    }

    /// How many of these choices are ones that hardly ever help the model, and so only a long search tries.
    pub fn long_shots(&self) -> usize {
        let usual = Self::for_packing();
        let likely = Self {
            local_letters: self.local_letters,
            run_length: self.run_length,
            braces: self.braces,
            while_loops: self.while_loops,
            order: self.order,
            methods_by_likeness: self.methods_by_likeness,
            constant_length: self.constant_length,
            own_blocks: self.own_blocks,
            hashing: self.hashing,
            global_letters: if self.global_letters <= 6 { self.global_letters } else { usual.global_letters },
            expansion: if self.expansion > 1 { self.expansion } else { usual.expansion },
            quote: if self.quote == Quote::Single { usual.quote } else { self.quote },
            ..usual
        };
        self.differences(&likely)
    }

    fn flipped_among(&self, kinds: &[&str]) -> BTreeSet<String> {
        let is_among = |decision: &&String| kinds.contains(&decision.split(' ').next().unwrap_or_default());
        self.flipped.iter().filter(is_among).cloned().collect()
    }

    /// The same without those that only its closing steps read.
    pub(super) fn for_rounds(&self) -> Self {
        let Self { order, methods_by_likeness, variables_as_parameters, .. } = Self::default();
        Self { order, methods_by_likeness, variables_as_parameters, ..self.for_inlining() }
    }

    /// Only the choices that inlining and the first half of golfing read.
    pub(super) fn for_moving(&self) -> Self {
        let mut choices = self.for_inlining();
        choices.flipped.extend(self.flipped_among(&MOVING_DECISIONS));
        choices
    }

    /// As [`Self::without_each`], for what only golfing does.
    pub fn without_each_golfing(&self) -> Vec<(&'static str, Self)> {
        let with = |flipped| Self { flipped, ..self.clone() };
        let without = |(family, name): (&str, _)| (name, with(&self.flipped | &[family.to_owned()].into()));
        let mut all = Vec::from(GOLFING.map(without));
        all.push(("`with`", with(&self.flipped - &self.flipped_among(&["with"]))));
        all.push(("search for letters", Self { letters: BTreeMap::new(), ..self.clone() }));
        all
    }

    /// What is shortest on most programs.
    pub fn for_golfing() -> Self {
        Self {
            sequences: true,
            opens_at_top: true,
            constant_length: 4,
            expansion: 1,
            line_breaks: true,
            ..Self::default()
        }
    }

    /// False where a choice is made that only helps the model, or that golfing decides place by place.
    pub fn suits_golfing(&self) -> bool {
        let usual = Self::for_golfing();
        let naming = |it: &Self| (it.alphabet, it.local_letters, it.global_letters, it.run_length, it.keyword);
        naming(self) == naming(&usual)
            && self.sequences
            && self.join_declarations
            && self.math != MathMembers::Destructured
            && !(self.braces || self.last_semicolons || self.strict_equality || self.while_loops)
            && !(self.split_declarations || self.constants_last)
            && !(self.if_statements || self.less_than || self.parenthesised_parameters)
    }

    /// Each family of transformations, and these choices without it.
    pub fn without_each(&self) -> Vec<(&'static str, Self)> {
        let own = || self.clone();
        let Self { alphabet, local_letters, global_letters, run_length, .. } = Self::default();
        let unspelled = self.for_inlining().with_change(&Self::default(), &self.for_preparation());
        vec![
            ("single uses", Self { single_uses: false, forwards: false, ..own() }),
            (
                "constants and aliases",
                Self {
                    constant_length: 0,
                    aliases: false,
                    constant_members: false,
                    math: MathMembers::AsWritten,
                    ..own()
                },
            ),
            ("tiny functions", Self { expansion: 0, ..own() }),
            ("constant objects", Self { objects: Objects::Whole, ..own() }),
            ("parameters", Self { parameters: false, variables_as_parameters: false, ..own() }),
            ("arrows", Self { functions: Functions::AsWritten, ..own() }),
            ("order", Self { order: Order::Source, methods_by_likeness: false, ..own() }),
            (
                "spellings",
                Self {
                    alphabet: self.alphabet,
                    local_letters: self.local_letters,
                    global_letters: self.global_letters,
                    run_length: self.run_length,
                    flipped: self.flipped.clone(),
                    ..unspelled
                },
            ),
            ("naming scheme", Self { alphabet, local_letters, global_letters, run_length, ..own() }),
            ("shader names and inlining", Self { shader_names: ShaderNames::Off, shader_inlining: false, ..own() }),
            ("WebGL constants", Self { webgl_numbers: false, ..own() }),
            ("API hashing", Self { hashing: Hashing::Off, ..own() }),
        ]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Functions {
    Arrows,
    AsWritten,
}

/// Where the functions of a scope are declared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    Source,
    FunctionsFirst,
    /// First, and each after one that it is like.
    Likeness,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ShaderNames {
    /// Also those that shaders share with each other and with the script.
    All,
    Private,
    /// Shaders stay as they are, which can be best if they were shortened by hand.
    Off,
}

/// Which contexts get aliases, if the project allows any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Hashing {
    Off,
    Webgl,
    All,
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
    Abc,
    /// These tell variables from keywords and properties at the first bits.
    Capitals,
}

impl Alphabet {
    pub const fn letters(self) -> &'static str {
        match self {
            Self::Abc => "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$",
            Self::Capitals => "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_$",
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
