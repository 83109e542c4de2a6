//! Shorter spellings of a declaration's value. None does arithmetic, and none makes an invalid value valid.

use smidge_source::is_among;

use super::colours;
use super::syntax::Declaration;
use super::token::{Class, Gap, Token, descendants, is_plain_name, tighten, url_token};

/// Properties in which a bare `0` can only be a length. In `flex` or `line-height` it is a number.
const LENGTHS: &str = "width height min-width min-height max-width max-height top right bottom left inset gap row-gap \
    column-gap margin margin-top margin-right margin-bottom margin-left padding padding-top padding-right padding-bottom \
    padding-left border border-top border-right border-bottom border-left border-width border-radius border-spacing \
    outline outline-width outline-offset box-shadow text-shadow background background-position background-size \
    font-size letter-spacing text-indent transform-origin translate";
const LENGTH_FUNCTIONS: &str = "translate translatex translatey translatez translate3d blur drop-shadow";
const LENGTH_UNITS: &str = "px em rem ex ch vw vh vmin vmax cm mm in pt pc";
/// With those that end in `-color`, the properties in which the name of a colour can only be that colour.
const COLOURS: &str = "color background background-image border border-top border-right border-bottom border-left \
    outline box-shadow text-shadow fill stroke filter text-decoration text-stroke";
const COLOUR_FUNCTIONS: &str = "linear-gradient radial-gradient conic-gradient repeating-linear-gradient \
    repeating-radial-gradient repeating-conic-gradient drop-shadow";
/// Properties that take no integers, so that `1.0` is as good as `1`.
const REALS: &str =
    "opacity line-height transform scale filter flex flex-grow flex-shrink color background background-color";
const TIMES: &str = "animation animation-duration animation-delay transition transition-duration transition-delay";
/// Shorthands for top, right, bottom and left, or for the four corners.
const SIDES: &str = "margin padding inset border-width border-radius";
/// Functions whose arguments are ordinary values. The others only lose comments and repeated white space.
const VALUE_FUNCTIONS: &str = "var calc min max clamp rgb rgba hsl hsla hwb lab lch oklab oklch color color-mix \
    light-dark matrix matrix3d rotate rotatex rotatey rotatez rotate3d scale scalex scaley scalez scale3d skew skewx \
    skewy perspective brightness contrast grayscale hue-rotate invert opacity saturate sepia cubic-bezier steps \
    repeat minmax polygon circle ellipse inset rect counter image-set";
/// Words that mean something else as a font's family once they lose their quotes.
const FAMILY_KEYWORDS: &str =
    "serif cursive fantasy monospace math emoji fangsong inherit initial unset revert default none";

/// Whether the browser puts other tokens in its place, and until then keeps the value as it is written.
pub fn has_substitution(value: &[Token]) -> bool {
    descendants(value).any(|token| {
        token.is_named(Class::Function, "var env attr if inherit")
            || (token.class == Class::Function && token.value.starts_with("--"))
    })
}

/// What may be done in one list of tokens.
#[derive(Clone, Copy)]
struct Context {
    lengths: bool,
    colours: bool,
    reals: bool,
    /// `style.color` would show `white` turned into `#fff`, though not `#ffffff`.
    keywords: bool,
}

/// With `keywords`, only the computed value stays the same; without, also the one that the CSSOM gives.
pub fn shorten(declaration: &mut Declaration, keywords: bool) {
    let property = if declaration.is_custom() { String::new() } else { declaration.standard_property() };
    // `-webkit-border-radius` reads two values in another way.
    let has_sides = is_among(&declaration.property(), SIDES);
    let value = &mut declaration.value;
    // Its tokens are read as text.
    if property == "unicode-range" {
        return;
    }
    let context = Context {
        lengths: is_among(&property, LENGTHS),
        colours: is_among(&property, COLOURS) || property.ends_with("-color"),
        reals: is_among(&property, REALS),
        keywords,
    };
    match &mut value[..] {
        [only] if keywords && property == "font-weight" && only.is_named(Class::Ident, "bold") => only.respell("700"),
        tokens if keywords && is_among(&property, TIMES) => tokens.iter_mut().for_each(to_seconds),
        _ if keywords && property == "font-family" => unquote_families(value),
        _ => {}
    }
    shorten_list(value, context);
    if has_sides {
        drop_implied_sides(value);
    }
}

fn shorten_list(tokens: &mut [Token], context: Context) {
    let functions = [VALUE_FUNCTIONS, LENGTH_FUNCTIONS, COLOUR_FUNCTIONS];
    let holds_values = |token: &Token| functions.iter().any(|names| token.is_named(Class::Function, names));
    for token in tokens.iter_mut() {
        if context.colours {
            colours::shorten(token, context.keywords);
        }
        if let Some(url) = token.url().map(url_token) {
            token.respell(&url);
        } else if token.class == Class::Number {
            shorten_number(token, context);
        } else if token.class == Class::Parentheses || holds_values(token) {
            let lengths = token.is_named(Class::Function, LENGTH_FUNCTIONS);
            let colours = context.colours && token.is_named(Class::Function, COLOUR_FUNCTIONS);
            shorten_list(&mut token.children, Context { lengths, colours, ..context });
        }
    }
    // A new spelling may need a space that the old one did not.
    for index in 1..tokens.len() {
        if tokens[index].gap == Gap::None && tokens[index - 1].fuses_with(&tokens[index]) {
            tokens[index].gap = Gap::Comment;
        }
    }
    // In a sum the spaces around `+` and `-` count.
    tighten(tokens, |before, after| (before.is(", / *") || after.is(", / *")) && !before.is("+ -") && !after.is("+ -"));
}

/// `0.50em` becomes `.5em`, and `0px` becomes `0`. Only zeros go, so no precision is lost.
fn shorten_number(token: &mut Token, context: Context) {
    let unit = token.value.as_str();
    let Some(number) = token.text.strip_suffix(unit).filter(|number| !number.contains(['e', 'E'])) else { return };
    let (sign, digits) = number.split_at(usize::from(number.starts_with(['+', '-'])));
    // The CSSOM writes a bare zero as `0px`.
    let units = if context.keywords { LENGTH_UNITS } else { "px" };
    if context.lengths && token.is_named(Class::Number, units) && digits.trim_matches(['0', '.']).is_empty() {
        return token.respell("0");
    }
    let Some((whole, fraction)) = digits.split_once('.') else { return };
    let shorter = match fraction.trim_end_matches('0') {
        "" if unit.is_empty() && !context.reals => return,
        // In quirks mode `1ff` is a colour, and `1.0ff` is none.
        "" if !unit.is_empty() && !token.is_named(Class::Number, LENGTH_UNITS) && !is_among(unit, "% s deg") => return,
        "" if unit.is_empty() && context.colours => return,
        "" => format!("{sign}{}{unit}", if whole.is_empty() { "0" } else { whole }),
        fraction => format!("{sign}{}.{fraction}{unit}", whole.trim_start_matches('0')),
    };
    token.respell(&shorter);
}

/// `500ms` becomes `.5s`.
fn to_seconds(token: &mut Token) {
    if let Some(time) = token.text.strip_suffix("0ms").and_then(|digits| digits.parse::<u16>().ok())
        && token.class == Class::Number
    {
        token.respell(&format!("{}.{:02}s", time / 100, time % 100));
    }
}

/// `"Clear Sans"` becomes `Clear Sans`.
fn unquote_families(value: &mut Vec<Token>) {
    let is_word = |word: &str| {
        is_plain_name(word) && !word.contains('-') && !is_among(&word.to_ascii_lowercase(), FAMILY_KEYWORDS)
    };
    let mut unquoted = Vec::new();
    for family in value.split_inclusive(|token| token.is(",")) {
        match family {
            [name, rest @ ..]
                if name.class == Class::String
                    && rest.iter().all(|it| it.is(","))
                    && name.value.split(' ').all(is_word) =>
            {
                for word in name.value.split(' ') {
                    let mut token = name.clone();
                    token.respell(word);
                    token.gap = Gap::Space;
                    unquoted.push(token);
                }
                unquoted.extend_from_slice(rest);
            }
            _ => unquoted.extend_from_slice(family),
        }
    }
    *value = unquoted;
}

/// `1px 2px 1px 2px` becomes `1px 2px`.
fn drop_implied_sides(value: &mut Vec<Token>) {
    if value.iter().all(|side| side.class == Class::Number || side.is_named(Class::Ident, "auto")) {
        for (count, twin) in [(4, 1), (3, 0), (2, 0)] {
            if value.len() == count && value[count - 1].text == value[twin].text {
                value.pop();
            }
        }
    }
}
