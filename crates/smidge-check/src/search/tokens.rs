//! A rough lexer. Any script that a browser ran may come here, however deeply nested, and a mistake only costs a hint.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Number(&'a str),
    /// What stands between the quotes of a string or template, or the slashes of a regular expression.
    Text(&'a str),
    Sign(&'a str),
}

pub fn tokens(script: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = script.trim_start();
    while let Some(first) = rest.chars().next() {
        let span = |is_part: fn(char) -> bool| rest.find(|sign| !is_part(sign)).unwrap_or(rest.len());
        let follows_value = match tokens.last() {
            Some(Token::Sign(sign)) => matches!(*sign, ")" | "]"),
            last => !matches!(last, None | Some(Token::Name("return"))),
        };
        let length = if rest.starts_with("//") {
            span(|sign| sign != '\n')
        } else if rest.starts_with("/*") {
            rest.find("*/").map_or(rest.len(), |end| end + 2)
        } else if matches!(first, '"' | '\'' | '`') || first == '/' && !follows_value {
            let text = quoted(&rest[1..], first);
            tokens.push(Token::Text(text));
            rest.len().min(text.len() + 2)
        } else if first.is_ascii_digit() {
            let length = span(|sign| sign.is_ascii_alphanumeric() || sign == '.');
            tokens.push(Token::Number(&rest[..length]));
            length
        } else if is_in_name(first) {
            let length = span(is_in_name);
            tokens.push(Token::Name(&rest[..length]));
            length
        } else {
            let is_comparison = rest.starts_with("==") || rest.starts_with("!=");
            let length = if is_comparison { span(|sign| matches!(sign, '=' | '!')) } else { first.len_utf8() };
            tokens.push(Token::Sign(if is_comparison { "==" } else { &rest[..length] }));
            length
        };
        rest = rest[length..].trim_start();
    }
    tokens
}

fn is_in_name(sign: char) -> bool {
    sign.is_alphanumeric() || matches!(sign, '_' | '$')
}

/// Up to the closing quote, or else to the end of the line, where a lexer that has gone astray finds its way back.
fn quoted(rest: &str, quote: char) -> &str {
    let mut is_escaped = false;
    let end = rest.find(|sign| {
        let ends = !is_escaped && (sign == quote || sign == '\n' && quote != '`');
        is_escaped = !is_escaped && sign == '\\';
        ends
    });
    &rest[..end.unwrap_or(rest.len())]
}
