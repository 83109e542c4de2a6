//! Constant data, and the code that unpacks it.
//!
//! A table becomes a run of digits, each with its own radix, and an expression that rebuilds the table by reading them
//! in order ([`shape`]). An encoding stores the digits and supplies the reader ([`javascript`], [`lua`]). Tables with the
//! same encoding share one store and one reader.

mod digits;
pub mod javascript;
pub mod lua;
mod shape;
mod spell;

use crate::Language;
use crate::schema::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Alphabet {
    Decimal,
    Base36,
    Base64,
    Ascii,
    SevenBit,
    TwoByte,
    ThreeByte,
    P8scii,
    Rom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Method {
    Literal,
    /// A literal whose lists of whole numbers are strings for PICO-8's `split`.
    Split,
    /// One digit to a character.
    Single(Alphabet),
    /// The same number of digits in each character.
    Groups(Alphabet),
    /// All the digits as one number in mixed radix.
    Radix(Alphabet),
    /// The same, with each radix rounded up to a power of two.
    Fields(Alphabet),
}

/// One way to store a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    name: &'static str,
    method: Method,
    /// Equal digits in a row are stored once, with their number.
    has_runs: bool,
}

const fn plain(name: &'static str, method: Method) -> Encoding {
    Encoding { name, method, has_runs: false }
}

const fn runs(name: &'static str, method: Method) -> Encoding {
    Encoding { name, method, has_runs: true }
}

const JAVASCRIPT: [Encoding; 17] = [
    Encoding::LITERAL,
    plain("digits", Method::Single(Alphabet::Decimal)),
    plain("characters", Method::Single(Alphabet::ThreeByte)),
    plain("groups-base36", Method::Groups(Alphabet::Base36)),
    plain("groups-ascii", Method::Groups(Alphabet::Ascii)),
    plain("groups-7bit", Method::Groups(Alphabet::SevenBit)),
    plain("groups-unicode2", Method::Groups(Alphabet::TwoByte)),
    plain("groups-unicode3", Method::Groups(Alphabet::ThreeByte)),
    plain("fields-base64", Method::Fields(Alphabet::Base64)),
    plain("radix-base36", Method::Radix(Alphabet::Base36)),
    plain("radix-base64", Method::Radix(Alphabet::Base64)),
    plain("radix-ascii", Method::Radix(Alphabet::Ascii)),
    plain("radix-unicode2", Method::Radix(Alphabet::TwoByte)),
    plain("radix-unicode3", Method::Radix(Alphabet::ThreeByte)),
    runs("runs-characters", Method::Single(Alphabet::ThreeByte)),
    runs("runs-base36", Method::Radix(Alphabet::Base36)),
    runs("runs-ascii", Method::Radix(Alphabet::Ascii)),
];

const LUA: [Encoding; 9] = [
    Encoding::LITERAL,
    plain("split", Method::Split),
    plain("characters", Method::Single(Alphabet::P8scii)),
    plain("radix-p8scii", Method::Radix(Alphabet::P8scii)),
    runs("runs-characters", Method::Single(Alphabet::P8scii)),
    runs("runs-p8scii", Method::Radix(Alphabet::P8scii)),
    plain("bytes-rom", Method::Single(Alphabet::Rom)),
    plain("radix-rom", Method::Radix(Alphabet::Rom)),
    runs("runs-rom", Method::Radix(Alphabet::Rom)),
];

impl Encoding {
    /// Possible for any table, in either language.
    pub const LITERAL: Self = plain("literal", Method::Literal);

    /// The plainest first.
    pub fn all(language: Language) -> &'static [Self] {
        match language {
            Language::JavaScript => &JAVASCRIPT,
            Language::Lua => &LUA,
        }
    }

    pub fn name(self) -> &'static str {
        self.name
    }
}

/// The tables that share each reader, in order of first use. A stream is read as the program runs, so it shares none.
pub fn by_reader<'a>(encoded: impl Iterator<Item = (&'a Table, Encoding)>) -> Vec<(Encoding, Vec<&'a Table>)> {
    let mut groups: Vec<(Encoding, Vec<&Table>)> = Vec::new();
    for (table, encoding) in encoded {
        match groups.iter_mut().find(|(known, tables)| *known == encoding && !table.is_stream && !tables[0].is_stream) {
            Some((_, tables)) => tables.push(table),
            None => groups.push((encoding, vec![table])),
        }
    }
    groups
}
