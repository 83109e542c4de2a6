//! Contexts: short paths through the records of the text so far.
//!
//! A context is written as its steps with spaces between. A step is a value's letter, then a link's letter unless
//! it stays where it is. `cC cC` is the last two characters; `oB t` is the open bracket and the token before it.

use std::fmt;
use std::str::FromStr;

/// The most steps in a context: with [`MAX_DIGITS`], its number then fits 32 bits.
pub const MAX_STEPS: usize = 8;
/// The most different steps in a plan, [`Step::Recall`] included.
pub const MAX_DIGITS: usize = 16;

/// What a record says of one character. `decoder.js` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Nothing,
    Char,
    /// Tells digits and most signs, capitals and small letters apart.
    Block,
    /// The word so far, or the character if it is in no word.
    Token,
    /// The word so far, or nothing.
    Word,
    /// The token, with all words alike.
    Shape,
    /// The token, with a word reduced to its last character's block.
    Kind,
    /// The shape, but words of two characters or more stay: a minifier's own names are what it hides.
    Keyword,
    KeywordKind,
    WordLength,
    /// The last character that was in no word.
    Punctuation,
    /// Whether the text's commonest quote has come an odd number of times.
    Quote,
    /// The quote that is open, of any kind.
    String,
    /// The bracket that is open.
    Opener,
    /// That bracket, and the number of commas in it.
    Commas,
    /// The word ahead of the innermost open bracket that has one: the function that is being called.
    Callee,
}

impl Value {
    /// Each value, its letter, and its name in `decoder.js`.
    pub const ALL: [(Self, char, &str); 16] = [
        (Self::Nothing, '_', "nothing"),
        (Self::Char, 'c', "char"),
        (Self::Block, 'b', "block"),
        (Self::Token, 't', "token"),
        (Self::Word, 'w', "word"),
        (Self::Shape, 's', "shape"),
        (Self::Kind, 'k', "kind"),
        (Self::Keyword, 'y', "keyword"),
        (Self::KeywordKind, 'z', "keywordKind"),
        (Self::WordLength, 'n', "wordLength"),
        (Self::Punctuation, 'p', "punctuation"),
        (Self::Quote, 'q', "quote"),
        (Self::String, 'r', "string"),
        (Self::Opener, 'o', "opener"),
        (Self::Commas, 'm', "commas"),
        (Self::Callee, 'f', "callee"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}

/// A way from one record to an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Char,
    /// To the end of the token before.
    Token,
    /// As [`Link::Token`], but from a closing bracket to the token before its opener.
    Group,
    /// To the end of the last finished word.
    Word,
    /// To the character before the open bracket.
    Bracket,
}

impl Link {
    /// Each link, its letter, and its name in `decoder.js`.
    pub const ALL: [(Self, char, &str); 5] = [
        (Self::Char, 'C', "charLink"),
        (Self::Token, 'T', "tokenLink"),
        (Self::Group, 'G', "groupLink"),
        (Self::Word, 'W', "wordLink"),
        (Self::Bracket, 'B', "bracketLink"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// Adds a value to the context, then follows a link.
    Read(Value, Option<Link>),
    /// Swaps the context so far for what came after it before, and returns to the newest record.
    Recall(Followers),
}

/// How much a recall remembers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Followers {
    /// Written `?`.
    Last,
    /// Written `!`.
    LastThree,
}

impl Followers {
    /// What is remembered once `char` has followed too.
    pub fn after(self, earlier: u32, char: u32) -> u32 {
        if self == Self::Last { char } else { earlier << 11 | char }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Context(pub Vec<Step>);

impl Context {
    /// The decoder has room for one recall a context. It is digit 0, so as the last step it would vanish.
    pub fn is_valid(&self) -> bool {
        let recalls = self.0.iter().filter(|step| matches!(step, Step::Recall(_))).count();
        let at_an_end = self.recall().is_some_and(|(at, _)| at == 0 || at + 1 == self.0.len());
        self.0.len() <= MAX_STEPS && recalls <= 1 && !at_an_end
    }

    /// Where among the steps the recall stands, and its kind.
    pub fn recall(&self) -> Option<(usize, Followers)> {
        (0..).zip(&self.0).find_map(|(at, step)| if let Step::Recall(kind) = *step { Some((at, kind)) } else { None })
    }

    pub fn recalls_three(&self) -> bool {
        self.0.contains(&Step::Recall(Followers::LastThree))
    }

    /// The steps after the recall. Contexts that agree in these would share their nodes.
    pub fn after_recall(&self) -> Option<&[Step]> {
        self.recall().map(|(at, _)| &self.0[at + 1..])
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self::Read(value, link) = *self else {
            return formatter.write_str(if *self == Self::Recall(Followers::Last) { "?" } else { "!" });
        };
        write!(formatter, "{}", Value::ALL[value as usize].1)?;
        link.map_or(Ok(()), |link| write!(formatter, "{}", Link::ALL[link as usize].1))
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let links = || Link::ALL.iter().map(|link| Some(link.0)).chain([None]);
        let reads = Value::ALL.iter().flat_map(|value| links().map(|link| Self::Read(value.0, link)));
        let mut steps = reads.chain([Followers::Last, Followers::LastThree].map(Self::Recall));
        steps.find(|step| step.to_string() == written).ok_or_else(|| format!("`{written}` is not a step"))
    }
}

impl FromStr for Context {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        written.split_whitespace().map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl TryFrom<String> for Context {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        written.parse()
    }
}

impl From<Context> for String {
    fn from(context: Context) -> Self {
        context.0.iter().map(Step::to_string).collect::<Vec<_>>().join(" ")
    }
}
