//! Puts what a decoder launches in its place, so that it runs as it did.

use std::fmt::Write;

use smidge_page::TokenKind;
use smidge_source::{Source, is_among};

use crate::decoders::{Decoder, Launcher};
use crate::evaluator::{Effect, NestingCheck};
use crate::names::Names;

/// The globals that a script cannot declare again with `let`, though code in `eval` can.
const UNFORGEABLE: &str = "window document location top undefined NaN Infinity";

/// A module that a script adds runs after `DOMContentLoaded`, where one in the markup runs before it.
const AFTER_THE_PAGE: &str = "await new Promise(go=>addEventListener(\"DOMContentLoaded\",go));";

/// A script without its decoder.
pub struct Spliced {
    /// What takes the place of the script's element.
    pub parts: Vec<Part>,
    /// The decoder's variables that the game seems to read, and that are too large to keep.
    pub lost: Vec<String>,
}

pub enum Part {
    /// The element itself, with this code.
    Same(String),
    Markup(String),
    Script {
        code: String,
        is_module: bool,
    },
}

pub struct Setting<'a> {
    pub script: &'a str,
    /// The parser waits for it, so what it writes lands right behind it.
    pub is_blocking: bool,
    /// Of the page's other scripts and handlers.
    pub others: Names,
    pub is_shallow: NestingCheck,
}

/// `None` if nothing plainer can take its place.
pub fn splice(decoder: &Decoder, setting: Setting<'_>) -> Option<Spliced> {
    let Setting { script, is_blocking, mut others, is_shallow } = setting;
    let (before, after) = (&script[..decoder.span.start], &script[decoder.span.end..]);
    let around = |code: &str| {
        let (opening, closing) = decoder.is_joined;
        format!("{before}{};{code}\n;{}{after}", if opening { "0" } else { "" }, if closing { "0" } else { "" })
    };
    let rest = Names::of(&around(""), is_shallow);
    // In a function, the code would also meet that function's variables.
    others.lexical.extend(rest.declared.iter().filter(|_| !decoder.is_top_level).cloned());
    others.add(rest);
    for code in decoder.effects.iter().flat_map(scripts_of) {
        others.add(Names::of(&code, is_shallow));
    }
    let launched = decoder.launch.as_ref().map(|(launcher, text)| (launcher, text, code_of(text)));
    let own = launched.as_ref().map(|(.., code)| Names::of(code, is_shallow)).unwrap_or_default();
    let (kept, lost) = leftovers(decoder, &own, &others);

    if decoder.is_whole && is_blocking && launched.is_none() {
        let start = (!kept.is_empty()).then_some(Part::Same(kept));
        let parts = decoder.effects.iter().map(|effect| match effect {
            Effect::Write(markup) => Part::Markup(String::from_utf16_lossy(markup)),
            Effect::Script { code, is_module: false } => Part::Script { code: code_of(code), is_module: false },
            Effect::Script { code, .. } => {
                Part::Script { code: format!("{AFTER_THE_PAGE}{}", code_of(code)), is_module: true }
            }
        });
        return Some(Spliced { parts: start.into_iter().chain(parts).collect(), lost });
    }
    let mut code = kept;
    code.extend(decoder.effects.iter().map(as_call));
    if let Some((launcher, text, launched)) = launched {
        let is_global = decoder.is_top_level && !decoder.is_strict;
        let is_taken = |name: &String| {
            is_among(name, UNFORGEABLE) || others.globals.contains(name) || others.lexical.contains(name)
        };
        code += &match launcher {
            Launcher::Timer(before, after) => format!("{before}{}{after}", literal(text)),
            Launcher::IndirectEval if !is_global => format!("(0,eval)({})", literal(text)),
            Launcher::Function if !is_global => format!("Function({})()", literal(text)),
            Launcher::Function => format!("(function(){{{launched}\n}})()"),
            // Strict code in `eval` keeps all its names to itself, and other code those of `let`, `const` and `class`.
            _ if own.is_strict || decoder.is_strict => format!("(()=>{{{launched}\n}})()"),
            _ if own.lexical.iter().any(is_taken) => format!("{{{launched}\n}}"),
            _ => launched,
        };
    }
    let is_alone = decoder.is_whole && !decoder.is_strict;
    let code = if is_alone { code } else { around(&code) };
    (code != script).then(|| Spliced { parts: vec![Part::Same(code)], lost })
}

/// Declares the variables that the game takes over from the decoder. Also gives those that it cannot declare.
/// A game that assigns to one is taken to do so before it reads it, as it must when it is not packed.
fn leftovers(decoder: &Decoder, own: &Names, others: &Names) -> (String, Vec<String>) {
    // RegPack moves the start values of a timer's code into the decoder.
    let is_timer = matches!(decoder.launch, Some((Launcher::Timer(..), _)));
    let (mut kept, mut lost) = (String::new(), Vec::new());
    for (name, value) in &decoder.leftovers {
        let is_used = own.globals.contains(name) || others.globals.contains(name) && !others.lexical.contains(name);
        let is_assigned = own.assigned.contains(name) || others.assigned.contains(name);
        match value {
            _ if !is_used => {}
            Some(value) if is_timer || !is_assigned => kept += &format!("var {name}={value};"),
            // Strict code can only assign to a global that exists.
            _ if is_assigned && (own.is_strict || others.is_strict) => kept += &format!("var {name};"),
            _ if is_assigned => {}
            _ => lost.push(name.clone()),
        }
    }
    (kept, lost)
}

fn scripts_of(effect: &Effect) -> Vec<String> {
    let markup = match effect {
        Effect::Script { code, .. } => return vec![code_of(code)],
        Effect::Write(markup) => Source::new("", String::from_utf16_lossy(markup)),
    };
    let scripts = smidge_page::parse(&markup).into_iter().flatten().filter_map(|token| match token.kind {
        TokenKind::Raw { element, .. } if element.tag.name == "script" => Some(markup.text()[element.contents].into()),
        _ => None,
    });
    scripts.collect()
}

fn as_call(effect: &Effect) -> String {
    match effect {
        Effect::Write(markup) => format!("document.write({});", literal(markup)),
        Effect::Script { code, is_module } => format!(
            "document.head.append(Object.assign(document.createElement(\"script\"),{{type:\"{}\",text:{}}}));",
            if *is_module { "module" } else { "" },
            literal(code)
        ),
    }
}

/// A lone surrogate can only stand in a string or a comment, where its escape does as well.
fn code_of(units: &[u16]) -> String {
    char::decode_utf16(units.iter().copied()).fold(String::new(), |mut code, character| {
        let _ = match character {
            Ok(character) => code.write_char(character),
            Err(lone) => write!(code, "\\u{:04x}", lone.unpaired_surrogate()),
        };
        code
    })
}

fn literal(units: &[u16]) -> String {
    let escape = |&unit: &u16| match unit {
        0x22 | 0x5c => vec![0x5c, unit],
        0x0a => vec![0x5c, b'n'.into()],
        0x0d => vec![0x5c, b'r'.into()],
        _ => vec![unit],
    };
    format!("\"{}\"", code_of(&units.iter().flat_map(escape).collect::<Vec<_>>()))
}
