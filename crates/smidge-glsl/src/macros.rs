//! Expands the macros that are shorter gone, and finds the others that belong to this shader alone.

use std::collections::{BTreeMap, BTreeSet};

use crate::lex::{self, Gap, Token, TokenKind};
use crate::{Words, builtins};

/// A macro that others use is free to go one round after them.
const ROUNDS: usize = 4;
/// What `#define a ` and two line ends take.
const DEFINITION_BYTES: usize = 12;

/// The new tokens, and the remaining macros that may be renamed.
pub(crate) fn expand(mut tokens: Vec<Token>, outside: &Words) -> (Vec<Token>, Words) {
    for _ in 0..ROUNDS {
        let own = own_macros(&tokens, outside);
        let has_calls = !outside.is_empty()
            || tokens.iter().any(|it| defined_name(it).is_some() && has_parameters(&it.arguments()[1..]));
        let bodies = own.iter().filter_map(|(name, found)| Some((*name, found.body_worth_expanding()?)));
        // A macro's arguments are told apart before the macros in them are expanded.
        let bodies: BTreeMap<&str, &[Token]> = bodies.filter(|(_, body)| !has_calls || is_one_argument(body)).collect();
        if bodies.is_empty() {
            break;
        }
        let is_gone = |token: &Token| defined_name(token).is_some_and(|name| bodies.contains_key(name));
        let replacement = |token: &Token| match bodies.get(token.text.as_str()) {
            Some(body) if token.kind == TokenKind::Word => body.to_vec(),
            _ => vec![token.clone()],
        };
        tokens = tokens.iter().filter(|token| !is_gone(token)).flat_map(replacement).collect();
    }
    let names = own_macros(&tokens, outside).into_keys().map(String::from).collect();
    (tokens, names)
}

struct Macro<'t> {
    /// What follows its name.
    definition: &'t [Token],
    uses_in_code: usize,
    is_used_by_macro: bool,
}

impl<'t> Macro<'t> {
    fn body_worth_expanding(&self) -> Option<&'t [Token]> {
        let has_hole = self.definition.iter().any(|token| matches!(token.kind, TokenKind::Hole(_)) || token.is("##"));
        let bytes: usize = self.definition.iter().map(|token| token.text.len()).sum();
        // A repeat of a single token packs about as well as a short name.
        let is_cheap = self.definition.len() == 1 && bytes <= 2 * DEFINITION_BYTES
            || self.uses_in_code * bytes <= bytes + DEFINITION_BYTES + self.uses_in_code;
        let can_go = !(self.is_used_by_macro || has_hole || has_parameters(self.definition) && self.uses_in_code > 0);
        (can_go && is_cheap).then_some(self.definition)
    }
}

pub(crate) fn has_parameters(definition: &[Token]) -> bool {
    definition.first().is_some_and(|token| token.is("(") && token.gap == Gap::None)
}

/// Whether its parentheses match, and hold all its commas. No other bracket counts for the preprocessor.
fn is_one_argument(body: &[Token]) -> bool {
    let step = |depth: usize, token: &Token| match token.text.as_str() {
        "(" => Some(depth + 1),
        ")" => depth.checked_sub(1),
        "," if depth == 0 => None,
        _ => Some(depth),
    };
    body.iter().try_fold(0, step) == Some(0)
}

fn defined_name(token: &Token) -> Option<&str> {
    let name = token.arguments().first().filter(|name| token.text == "define" && name.kind == TokenKind::Word);
    name.map(|name| name.text.as_str())
}

/// Macros that are defined once, unconditionally and before any use, and that no other directive tests.
fn own_macros<'t>(tokens: &'t [Token], outside: &Words) -> BTreeMap<&'t str, Macro<'t>> {
    let (mut macros, mut excluded, mut depth) = (BTreeMap::new(), BTreeSet::new(), 0usize);
    for token in tokens {
        match token.directive() {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("endif") => depth = depth.saturating_sub(1),
            _ => {}
        }
        if let Some(name) = defined_name(token) {
            let definition = &token.arguments()[1..];
            if definition.iter().any(|token| token.is("##")) {
                return BTreeMap::new();
            }
            for word in lex::words(definition) {
                match macros.get_mut(word) {
                    Some(Macro { is_used_by_macro, .. }) => *is_used_by_macro = true,
                    None => drop(excluded.insert(word)),
                }
            }
            let found = Macro { definition, uses_in_code: 0, is_used_by_macro: false };
            if macros.insert(name, found).is_some() || depth > 0 {
                excluded.insert(name);
            }
        } else if token.kind == TokenKind::Word
            && let Some(found) = macros.get_mut(token.text.as_str())
        {
            found.uses_in_code += 1;
        } else {
            excluded.extend(lex::words(std::slice::from_ref(token)));
        }
    }
    // Without a bracket after it, the name of a macro with parameters is something else's.
    let all: Vec<&Token> = lex::flatten(tokens).collect();
    for pair in all.windows(2).filter(|pair| pair[0].kind == TokenKind::Word && !pair[1].is("(")) {
        let name = pair[0].text.as_str();
        excluded.extend(macros.get(name).filter(|it| has_parameters(it.definition)).map(|_| name));
    }
    macros.retain(|name, _| !excluded.contains(name) && !outside.contains(*name) && !builtins::is_known(name));
    macros
}
