//! Packs a text into two lines that can stand wherever Roadroller's stood.

use std::collections::BTreeSet;
use std::path::Path;

use smidge_js::{Analysis, Declaration, GlobalNames, Page, Reach, Script};
use smidge_pack::{Effort, Globals, Job, Launch, MAX_TEXT_BYTES, Monitor, Plan};
use smidge_page::quote::{self, BYTE_ORDER_MARK, Charset};
use smidge_source::{Result, Source};

use crate::build;

/// The decoder's table, of which only the part that is used takes memory.
pub const MEMORY_MB: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputType {
    /// A script, which may lose its white space and comments
    Js,
    /// Any text, which comes back exactly
    Text,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Run it
    Eval,
    /// Hand it to document.write
    Write,
    /// Hand it to console.log
    Console,
    /// Make it the script's value
    Return,
}

impl Action {
    /// What stands before the text, which is in brackets.
    fn call(self) -> &'static str {
        match self {
            Self::Eval => "eval",
            Self::Write => "document.write",
            Self::Console => "console.log",
            Self::Return => "return",
        }
    }
}

#[derive(serde::Deserialize)]
pub struct Input {
    pub data: String,
    #[serde(rename = "type")]
    pub kind: InputType,
    pub action: Action,
}

/// The script is the two lines, with or without a line break between them.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Packed {
    /// Up to the end of the payload.
    pub first_line: String,
    pub second_line: String,
    /// The globals that the decoder sets.
    pub free_vars: Vec<String>,
    pub payload_bytes: usize,
    pub deflated_bytes: usize,
    /// `None` when the text is smaller without a decoder.
    pub plan: Option<Plan>,
}

pub struct Packer {
    text: String,
    action: Action,
    /// The letters that a dirty decoder must leave alone; `None` for a clean one.
    avoid: Option<String>,
}

impl Packer {
    /// `name` stands for the input in errors.
    pub fn new(input: Input, name: &Path, dirty: bool) -> Result<Self> {
        let mut text = input.data.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&input.data).to_owned();
        if input.kind == InputType::Js {
            let written = text.replace("\r\n", "\n");
            let printed = smidge_js::without_layout(&Script::whole(Source::new(name, written.as_str())))?;
            // A minifier's own spellings often pack better than the printer's.
            let written = written.trim().to_owned();
            let is_better = written.len() <= MAX_TEXT_BYTES.min(2 * printed.len())
                && smidge_pack::estimate(&written) <= smidge_pack::estimate(&printed);
            text = if is_better { written } else { printed };
        }
        let avoid = dirty.then(|| letters_in_use(&text, input.action) + "$");
        Ok(Self { text, action: input.action, avoid })
    }

    pub fn warning(&self) -> Option<&'static str> {
        (self.text.len() > MAX_TEXT_BYTES).then_some(build::TOO_LONG_TO_PACK)
    }

    pub fn pack(&self, hint: Option<&Plan>, effort: Effort, monitor: &dyn Monitor) -> Result<Packed> {
        let plain = self.plain();
        if self.text.len() > MAX_TEXT_BYTES {
            return Ok(plain);
        }
        let job = Job {
            launch: if self.action == Action::Eval { Launch::Eval } else { Launch::Write },
            globals: Globals::avoiding(self.avoid.as_deref()),
            ..Job::bare(&self.text)
        };
        let packed = smidge_pack::pack(&job, hint, effort, monitor)?;
        if plain.deflated_bytes <= packed.deflated.len() {
            return Ok(plain);
        }

        // Build scripts paste the result into pages with `String.replace`, to which `$&` and `$'` mean something,
        // and run patterns for tags and spaces over those pages. So it keeps to the characters that they are used to.
        let payload: String = packed.file[packed.payload.clone()].bytes().map(as_roadroller_spells).collect();
        let (head, tail) = (&packed.file[..packed.payload.start - 1], &packed.file[packed.payload.end + 1..]);
        let [mut head, mut tail] = [head, tail].map(|part| part.replace(Action::Write.call(), self.action.call()));
        // One layout of the decoder is a call already, and the other is statements.
        if self.action == Action::Return && !head.starts_with('(') {
            (head, tail) = (format!("(()=>{{{head}"), format!("{tail}}})()"));
        }
        let taken = single_letters(&format!("{head} {tail}"));
        // Only a clean decoder can have `$` among its variables, and any other name serves that as well.
        let spare = ('A'..='Z').chain('a'..='z').find(|letter| !taken.contains(letter)).unwrap_or('$').to_string();
        let (first_line, second_line) =
            (format!("{}'{payload}'", head.replace('$', &spare)), tail.replace('$', &spare));
        let free = globals(&[first_line.as_str(), &second_line].concat()).unwrap_or_default().0.free;
        Ok(Packed {
            first_line,
            second_line,
            free_vars: free.into_iter().filter(|name| name.len() == 1).collect(),
            payload_bytes: (payload.len() * 6).div_ceil(8),
            deflated_bytes: packed.deflated.len(),
            plan: Some(packed.plan),
        })
    }

    fn plain(&self) -> Packed {
        let call = if self.action == Action::Return { "" } else { self.action.call() };
        let literal = quote::js_escape(&self.text, '\'', Charset::Ascii, true).replace('$', "\\x24");
        let first_line = format!("{call}('{literal}')");
        let deflated_bytes = smidge_pack::deflate(first_line.as_bytes(), Effort::Fast).len();
        let (second_line, free_vars) = Default::default();
        Packed { first_line, second_line, free_vars, payload_bytes: deflated_bytes, deflated_bytes, plan: None }
    }
}

/// The character from `?` to `~` with the same low six bits, which are all that the decoder reads. A control
/// character stands in for the backslash.
fn as_roadroller_spells(byte: u8) -> char {
    char::from(match byte & 63 {
        digit @ (28 | 63) => digit,
        digit => digit + 64,
    })
}

fn globals(script: &str) -> Option<(GlobalNames, Reach)> {
    let program = smidge_js::classic_text(script).ok()?;
    Some((program.global_names().ok()?, Analysis::of(&[program], &Page::default()).ok()?.reach().clone()))
}

/// The one-letter globals that the text may read. Roadroller takes other letters than ours, so a game that got by
/// with its dirty decoder may well depend on these, as on `<canvas id=c>`.
fn letters_in_use(text: &str, action: Action) -> String {
    match (action == Action::Eval && text.len() <= MAX_TEXT_BYTES).then(|| globals(text)).flatten() {
        Some((global_names, reach)) if !reach.is_open() => {
            let vars =
                global_names.declared.into_iter().filter(|(_, kind)| *kind == Declaration::Var).map(|(name, _)| name);
            vars.chain(global_names.free).chain(reach.names().cloned()).filter(|name| name.len() == 1).collect()
        }
        _ => single_letters(text).into_iter().collect(),
    }
}

fn single_letters(text: &str) -> BTreeSet<char> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '$');
    words.filter(|word| word.len() == 1).flat_map(str::chars).collect()
}
