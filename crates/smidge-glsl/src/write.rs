//! Puts tokens side by side, with only the white space that they need.

use crate::lex::{Gap, HOLE, OPERATORS, Token, TokenKind, is_word_part, starts_number};
use crate::{Hole, Renames, number};

#[derive(Default)]
pub(crate) struct Writer {
    text: String,
    /// The last token.
    last: String,
    /// A directive, or what a hole began, has to end before the next token.
    owes_line: bool,
}

impl Writer {
    pub fn gap(&mut self, gap: Gap) {
        match gap {
            Gap::None => {}
            Gap::Space if self.text.ends_with([' ', '\n']) => {}
            Gap::Space => self.text.push(' '),
            Gap::Line if self.text.ends_with('\n') => {}
            Gap::Line => self.text.push('\n'),
        }
    }

    pub fn push(&mut self, token: &str) {
        let Some(first) = token.chars().next() else { return };
        if std::mem::take(&mut self.owes_line) {
            self.gap(Gap::Line);
        }
        if self.would_fuse(token, first) {
            self.gap(Gap::Space);
        }
        self.text.push_str(token);
        token.clone_into(&mut self.last);
    }

    fn would_fuse(&self, token: &str, first: char) -> bool {
        let last = self.last.as_str();
        if is_word_part(first) && last.ends_with(is_word_part)
            || starts_number(last) && (is_word_part(first) || first == '.')
        {
            return true;
        }
        // A hole may be a negative number.
        let pair = format!("{last}{}", if first == HOLE { '-' } else { first });
        last == "." && starts_number(token)
            || starts_number(last) && last.ends_with(['e', 'E']) && matches!(first, '+' | '-')
            || !last.is_empty() && (matches!(pair.as_str(), "//" | "/*") || OPERATORS.contains(&pair.as_str()))
    }

    /// A hole that may be any text, so that it has to stay apart from what it was apart from.
    pub fn code_hole(&mut self, token: &Token) {
        self.gap(if self.owes_line { Gap::Line } else { token.gap });
        self.owes_line = false;
        self.text.push_str(&token.text);
        self.last.clear();
    }

    pub fn end_line(&mut self) {
        self.owes_line = true;
    }

    pub fn directive(&mut self, token: &Token, macros: &Renames) {
        // Straight after a hole, it is the hole that ends the line.
        let before = self.text.trim_end_matches(' ');
        if !before.is_empty() && (token.gap == Gap::Line || self.owes_line || !before.ends_with(HOLE)) {
            self.gap(Gap::Line);
        }
        self.owes_line = false;
        self.last.clear();
        self.push(&format!("#{}", token.text));
        let arguments = token.arguments();
        for (index, argument) in arguments.iter().enumerate() {
            // `#define a (b)` has no parameter.
            let follows_name = index == 1 && token.text == "define";
            if follows_name || index > 0 && matches!(arguments[index - 1].kind, TokenKind::Hole(_)) {
                self.gap(argument.gap);
            }
            match argument.kind {
                TokenKind::Raw => self.text.push_str(&argument.text),
                TokenKind::Hole(_) => self.code_hole(argument),
                TokenKind::Number if token.text == "define" && index + 1 < arguments.len() => self.number(argument),
                _ => self.push(macros.get(&argument.text).unwrap_or(&argument.text)),
            }
        }
        self.end_line();
    }

    fn number(&mut self, token: &Token) {
        self.push(number::shortest(&token.text).as_ref().unwrap_or(&token.text));
    }

    /// Text whose structure is not known. What comes before it, or out of a hole, may begin a directive or a
    /// comment, so the line that it is on still ends where it did.
    pub fn tokens(&mut self, tokens: &[Token], is_spliced: bool) {
        // How many tokens ago unknown text ended, if that was on this line.
        let mut since_hole = is_spliced.then_some(0);
        for (index, token) in tokens.iter().enumerate() {
            if let Some(count) = since_hole {
                if count < 2 || token.gap == Gap::Line || token.is("(") {
                    self.gap(token.gap);
                }
                since_hole = (token.gap != Gap::Line).then_some(count + 1);
            }
            let touches_edge = is_spliced && (index == 0 || index + 1 == tokens.len());
            match token.kind {
                TokenKind::Directive(_) => self.directive(token, &Renames::new()),
                TokenKind::Hole(Hole::Number) if token.gap != Gap::None => self.push(&token.text),
                TokenKind::Hole(hole) => {
                    self.code_hole(token);
                    since_hole = if hole == Hole::Number { since_hole.map(|_| 0) } else { Some(0) };
                    if hole == Hole::Number {
                        token.text.clone_into(&mut self.last);
                    }
                }
                TokenKind::Number if !touches_edge => self.number(token),
                _ => self.push(&token.text),
            }
        }
    }

    /// Keeps a directive that has come to the start or to the end on a line of its own, even if the text is trimmed.
    pub fn shield_directives(&mut self, [at_start, at_end]: [bool; 2]) {
        if at_start && self.text.trim_start().starts_with('#') {
            self.text = format!("/**/\n{}", self.text.trim_start());
        }
        if at_end && self.text.rsplit('\n').next().is_some_and(|line| line.starts_with('#')) {
            self.text.push_str("\n/**/");
        }
    }

    pub fn finish(mut self, end: Gap) -> Vec<String> {
        self.gap(end);
        self.text.split(HOLE).map(String::from).collect()
    }
}
