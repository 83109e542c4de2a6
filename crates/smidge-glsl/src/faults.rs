//! Finds the syntax errors that every browser would report. The parser alone cannot tell: it leaves macros as they are.

use std::collections::BTreeMap;

use crate::lex::{self, Token, TokenKind};
use crate::{Error, Template, Words, macros, parse};

/// Each one doubles the readings of a shader.
const MOST_CONDITIONS: usize = 8;
/// A macro that names itself would never be done.
const MOST_EXPANDED_TOKENS: usize = 100_000;
/// These are keywords or names, by the shader's version and extensions.
const UNSURE_WORDS: &str = "case centroid flat layout noperspective patch precise sample smooth";

/// The error in a whole shader, if it has one however its `#if`s turn out. `None` says only that none is certain.
pub fn certain_error(text: &str) -> Option<Error> {
    // Versions and browsers differ over these.
    if text.contains(['\\', '\0']) {
        return None;
    }
    let tokens = match lex::tokens(Template { texts: &[text.to_owned()], holes: &[], neighbours: None }) {
        Ok((tokens, _)) => tokens,
        Err(error) => {
            let can_skip = text.split('#').skip(1).any(|directive| !directive.starts_with("version"));
            return (!can_skip && !error.is_limit).then_some(error);
        }
    };
    let is_condition = |token: &&Token| matches!(token.directive(), Some("if" | "ifdef" | "ifndef" | "elif"));
    let conditions = Some(tokens.iter().filter(is_condition).count()).filter(|&count| count <= MOST_CONDITIONS)?;
    let errors: Option<Vec<Error>> =
        (0..1 << conditions).map(|outcomes| parse_error(&preprocess(&tokens, outcomes)?)).collect();
    // The reading that gets furthest is likeliest to be the one that was meant.
    errors?.into_iter().max_by_key(|error| error.offset)
}

fn parse_error(tokens: &[Token]) -> Option<Error> {
    let error =
        parse::tree(tokens, &Words::new(), &Words::new(), Words::new()).err().filter(|error| !error.is_limit)?;
    let before = tokens.iter().rev().skip_while(|token| token.offset > error.offset);
    let mut statement = before.enumerate().take_while(|(index, token)| *index == 0 || !token.is(";"));
    let is_huge = |token: &Token| token.text.len() > 9 && token.kind == TokenKind::Number && !token.text.contains('.');
    let is_unsure = |token: &Token| is_huge(token) || UNSURE_WORDS.split(' ').any(|word| token.is(word));
    (!statement.any(|(_, token)| is_unsure(token))).then_some(error)
}

/// The tokens that the compiler gets, if the bits of `outcomes` say which conditions hold. `None` if that is unknown.
fn preprocess(tokens: &[Token], mut outcomes: u32) -> Option<Vec<Token>> {
    let mut pending: Vec<Token> = tokens.iter().rev().cloned().collect();
    let (mut code, mut defined, mut expanded) = (Vec::new(), BTreeMap::new(), 0);
    // For each open `#if`: whether this branch is taken, and whether one has been.
    let mut branches: Vec<(bool, bool)> = Vec::new();
    let mut holds = || {
        let holds = outcomes & 1 == 1;
        outcomes >>= 1;
        holds
    };
    while let Some(token) = pending.pop() {
        match token.directive() {
            Some("if" | "ifdef" | "ifndef") => branches.push([holds(); 2].into()),
            Some(name @ ("elif" | "else")) => {
                let (is_taken, has_been) = branches.last_mut()?;
                *is_taken = !*has_been && (name == "else" || holds());
                *has_been |= *is_taken;
            }
            Some("endif") => _ = branches.pop()?,
            _ if branches.iter().any(|(is_taken, _)| !is_taken) => {}
            Some("define") => {
                let (name, definition) = token.arguments().split_first()?;
                let count = |text| definition.iter().filter(|token| token.is(text)).count();
                if count("(") != count(")") || count("##") + count("#") > 0 {
                    return None;
                }
                defined.insert(name.text.clone(), definition.to_vec());
            }
            Some("undef") => _ = defined.remove(&token.arguments().first()?.text),
            Some("version" | "extension" | "pragma" | "line" | "error") => {}
            Some(_) => return None,
            None => match defined.get(&token.text) {
                Some(definition) if !macros::has_parameters(definition) || pending.last()?.is("(") => {
                    let body = expand(definition, &mut pending)?;
                    expanded = Some(expanded + body.len()).filter(|&count| count < MOST_EXPANDED_TOKENS)?;
                    pending.extend(body.into_iter().rev().map(|part| Token { offset: token.offset, ..part }));
                }
                _ => code.push(token),
            },
        }
    }
    Some(code)
}

/// A macro's body. If it has parameters, it takes its arguments from `pending`, whose last token is the next.
fn expand(definition: &[Token], pending: &mut Vec<Token>) -> Option<Vec<Token>> {
    if !macros::has_parameters(definition) {
        return Some(definition.to_vec());
    }
    let (head, body) = definition.split_at(definition.iter().position(|token| token.is(")"))? + 1);
    let parameters: Vec<&Token> = head.iter().filter(|token| token.kind == TokenKind::Word).collect();
    let (mut arguments, mut depth) = (vec![Vec::new()], 0);
    pending.pop();
    loop {
        let token = pending.pop().filter(|token| token.directive().is_none())?;
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        match depth {
            -1 => break,
            0 if token.is(",") => arguments.push(Vec::new()),
            _ => arguments.last_mut()?.push(token),
        }
    }
    let filled = |token: &Token| match parameters.iter().position(|parameter| parameter.is(&token.text)) {
        Some(index) => arguments[index].clone(),
        None => vec![token.clone()],
    };
    (arguments.len() == parameters.len().max(1)).then(|| body.iter().flat_map(filled).collect())
}
