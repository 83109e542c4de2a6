//! The addresses that a cart's own code may read or write.

use std::collections::BTreeSet;
use std::ops::Range;

use smidge_pico8::ROM_BYTES;
use smidge_pico8::lua::tree::{Expression, ExpressionKind};
use smidge_source::is_among;

use super::bounds::{Bounds, Span};
use super::survey::{Call, Origin, Survey, Variable};
use crate::sort;

pub const UPPER: Range<usize> = 0x8000..0x1_0000;
const ADDRESSES: i64 = 0x1_0000;
const ROM: Range<usize> = 0..ROM_BYTES;
const FONT: Range<usize> = 0x5600..0x5e00;
const SAVES: Range<usize> = 0x5e00..0x5f00;
/// The registers that move the sprite sheet, the screen and the map, and set the map's width.
const REMAPPING: Range<usize> = 0x5f54..0x5f58;
const SHEET_AND_MAP: Range<usize> = 0..0x3000;
/// The register that turns on the custom font.
const FONT_SWITCH: usize = 0x5f58;
/// The most values that a call can give.
const MOST_VALUES: i64 = 32_767;
/// In a printed string, `\^` starts a special command, and `\014` changes to the custom font.
const COMMAND: u8 = 6;
const CUSTOM_FONT: u8 = 14;
/// `load` leaves the memory to another cart.
const TOUCHING: &str = "peek peek2 peek4 poke poke2 poke4 memcpy memset reload cstore serial cartdata load";
const ONE_VALUE: &str = "abs atan2 band bnot bor btn btnp bxor ceil cos count dget fget flr lshr max mget mid min pget rnd \
    rotl rotr sget sgn shl shr sin sqrt t time tonum";

pub struct Touch {
    /// Its offset in the code.
    pub at: usize,
    /// `None` if there is no telling.
    pub addresses: Option<Vec<Range<usize>>>,
}

/// The `length` bytes from any of `start`, cut where addresses wrap.
fn stretch(start: Span, length: i64) -> Option<Vec<Range<usize>>> {
    let (first, count) = ((start.low >> 16).rem_euclid(ADDRESSES), (start.high >> 16) - (start.low >> 16) + length);
    let ranges = [first..(first + count).min(ADDRESSES), 0..(first + count - ADDRESSES).max(0)];
    let ranges = ranges.into_iter().filter(|range| !range.is_empty()).map(|it| it.start as usize..it.end as usize);
    (count < ADDRESSES).then(|| ranges.collect())
}

/// Adds what the hardware starts to use once `written` has been written.
fn with_effects(mut written: Vec<Range<usize>>) -> Vec<Range<usize>> {
    if written.iter().any(|range| range.start < REMAPPING.end && REMAPPING.start < range.end) {
        written.extend([UPPER, SHEET_AND_MAP]);
    }
    if written.iter().any(|range| range.contains(&FONT_SWITCH)) {
        written.push(FONT);
    }
    written
}

struct Finder<'a> {
    survey: &'a Survey<'a>,
    bounds: Bounds<'a>,
    generated: &'a BTreeSet<String>,
}

impl<'a> Finder<'a> {
    /// The most that an argument may be as a length. A negative one may be taken as unsigned.
    fn length(&self, arguments: &'a [Expression], index: usize) -> Option<i64> {
        let span = self.bounds.argument(arguments, index);
        (span.low >= 0).then_some((span.high >> 16).max(1))
    }

    /// The most values that the last expression of a list gives.
    fn values(&self, last: &'a Expression) -> Option<i64> {
        if !last.is_open() {
            return Some(1);
        }
        let Some((name, arguments)) = self.bounds.built_in_call(last) else {
            let ExpressionKind::Call(callee, _) = &last.kind else { return None };
            let [Origin::Function(function)] = self.bounds.origins(&self.survey.variable(callee)?) else { return None };
            let returns = self.survey.returns.get(&std::ptr::from_ref(*function))?;
            let is_closed = returns.iter().all(|values| !values.last().is_some_and(Expression::is_open));
            return returns.iter().map(|values| values.len() as i64).max().filter(|_| is_closed);
        };
        match (name.as_str(), arguments) {
            ("peek" | "peek2" | "peek4", _) => self.length(arguments, 1),
            ("ord", _) => self.length(arguments, 2),
            ("unpack", [list]) => match self.bounds.built_in_call(list)? {
                (split, [Expression { kind: ExpressionKind::String(text), .. }]) if split == "split" => {
                    Some(text.split(|&byte| byte == b',').count() as i64)
                }
                _ => None,
            },
            _ => (is_among(&name, ONE_VALUE) || self.generated.contains(&name)).then_some(1),
        }
    }

    fn call(&self, name: &str, arguments: &'a [Expression]) -> Option<Vec<Range<usize>>> {
        let from = |index, length| stretch(self.bounds.argument(arguments, index), length);
        let width = name.strip_prefix("peek").or(name.strip_prefix("poke")).and_then(|it| it.parse().ok()).unwrap_or(1);
        match name {
            "@" => from(0, 1),
            "%" => from(0, 2),
            "$" => from(0, 4),
            // Only the first value of a call for the address counts, if that is all that it gives.
            "peek" | "peek2" | "peek4" if arguments.len() == 1 && self.values(&arguments[0]) == Some(1) => {
                from(0, width)
            }
            "peek" | "peek2" | "peek4" => from(0, width * self.length(arguments, 1)?),
            "poke" | "poke2" | "poke4" => {
                let count = arguments.len() as i64 - 2 + self.values(arguments.last()?).unwrap_or(MOST_VALUES);
                from(0, width * count.max(1)).map(with_effects)
            }
            "memset" => from(0, self.length(arguments, 2)?).map(with_effects),
            "memcpy" => {
                let length = self.length(arguments, 2)?;
                Some([with_effects(from(0, length)?), from(1, length)?].concat())
            }
            "reload" | "cstore" => {
                let length = if arguments.len() < 3 { ROM_BYTES as i64 } else { self.length(arguments, 2)? };
                // One of the two addresses is in ROM, where a stream may lie.
                Some([with_effects(from(0, length)?), from(1, length).unwrap_or(vec![ROM])].concat())
            }
            "serial" => from(1, self.length(arguments, 2)?).map(with_effects),
            "cartdata" => Some(vec![SAVES]),
            _ => None,
        }
    }

    /// Whether a call of `chr` may make this character.
    fn may_make(&self, character: u8, arguments: &'a [Expression]) -> bool {
        let may_be_it = |index| {
            let span = self.bounds.argument(arguments, index);
            ((span.low >> 16)..=(span.high >> 16)).any(|code| code as u8 == character)
        };
        (0..arguments.len()).any(may_be_it) || arguments.last().is_some_and(|last| self.values(last) != Some(1))
    }
}

/// What a string touches if it is printed.
fn printed(text: &[u8]) -> Option<Vec<Range<usize>>> {
    let mut ranges = Vec::from_iter(text.contains(&CUSTOM_FONT).then_some(FONT));
    for command in (0..text.len()).filter(|&at| text[at] == COMMAND).map(|at| &text[at + 1..]) {
        let number = |at: usize| i64::from_str_radix(str::from_utf8(command.get(at..at + 4)?).ok()?, 16).ok();
        let length = match command.first()? {
            b'@' => number(5)?,
            // It writes the rest of the string, and more may be joined on to that.
            b'!' => MOST_VALUES,
            _ => continue,
        };
        ranges.extend(with_effects(stretch(Span::whole(number(1)?, number(1)?), length)?));
    }
    Some(ranges)
}

/// In the order of the code. `generated` are the names that the schema gives.
pub fn touches<'a>(survey: &'a Survey<'a>, generated: &'a BTreeSet<String>) -> Vec<Touch> {
    let finder = Finder { survey, bounds: Bounds::new(survey), generated };
    let computed = survey.computed_names();
    let prints = survey.reads.contains_key("print") || computed.contains("print");
    let mut touches = Vec::new();
    for Call { callee, arguments, at } in &survey.calls {
        let Variable::Global(name) = callee else { continue };
        if is_among(name, TOUCHING) || is_among(name, "@ % $") {
            touches.push(Touch { at: *at, addresses: finder.call(name, arguments) });
        } else if prints && name == "chr" && finder.may_make(COMMAND, arguments) {
            touches.push(Touch { at: *at, addresses: None });
        } else if prints && name == "chr" && finder.may_make(CUSTOM_FONT, arguments) {
            touches.push(Touch { at: *at, addresses: Some(vec![FONT]) });
        }
    }
    // A function that is passed on, or that a string names, may be called with anything.
    touches.extend(survey.lookup.map(|at| Touch { at, addresses: None }));
    for name in TOUCHING.split(' ').chain(prints.then_some("chr")) {
        let passed = survey.passed.get(&Variable::Global(name.to_owned())).copied();
        let has_name = |text: &[u8]| text.windows(name.len()).any(|word| word == name.as_bytes());
        let named = survey.strings.iter().find(|(text, _)| computed.contains(name) && has_name(text));
        touches.extend(passed.or(named.map(|&(_, at)| at)).map(|at| Touch { at, addresses: None }));
    }
    touches.extend(survey.strings.iter().filter(|_| prints).map(|&(text, at)| Touch { at, addresses: printed(text) }));
    touches.retain(|touch| touch.addresses.as_ref().is_none_or(|ranges| !ranges.is_empty()));
    sort::by_number(&mut touches, |touch| touch.at as u64);
    touches
}
