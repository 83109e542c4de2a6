//! Writes a grammar as a script: its rules in one string, and the shortest unpacker that can read them.

use super::Crushed;
use super::grammar::{Symbol, UnpackerBytes};
use super::tokens::{self, Class};
use crate::{Error, Globals, Job, Launch, Measure};

pub struct Printer<'a> {
    job: &'a Job<'a>,
    text: &'a [char],
    quote: char,
    classes: Vec<Class>,
    /// The tokens below every character of the text.
    low_tokens: Vec<char>,
}

/// How an unpacker finds its next token.
#[derive(Clone, Copy)]
enum Unpacker {
    /// From a list, which costs a byte a token.
    List,
    /// As the first character of a class, which costs more code.
    Pattern,
    /// By going through the crushed text for characters below the text's own: the shortest, while those last. The
    /// text's first uses then settle the order of the rules, so at most one may be used only by other rules.
    Scan,
}

impl<'a> Printer<'a> {
    pub fn new(job: &'a Job, text: &'a [char], quote: char) -> Self {
        let mut printer = Self { job, text, quote, classes: Vec::new(), low_tokens: Vec::new() };
        // With `<` or `$` as a token, neighbours could spell `<!--` or `${`.
        printer.classes = tokens::classes(text, |char| {
            printer.escaped(char).len() == 1 && !matches!(char, '<' | '\x1b') && (char, quote) != ('$', '`')
        });
        let all = printer.classes[printer.classes.len() - 1].tokens.iter().copied();
        printer.low_tokens = all.filter(|&token| token < printer.lowest()).collect();
        printer
    }

    fn lowest(&self) -> char {
        self.text.iter().copied().min().expect("the text is not empty")
    }

    fn tokens(&self, unpacker: Unpacker, rules: usize) -> Option<&[char]> {
        match unpacker {
            Unpacker::List | Unpacker::Pattern => self.classes[rules].tokens.get(..rules),
            Unpacker::Scan => self.low_tokens.get(..rules),
        }
    }

    pub fn escaped(&self, char: char) -> String {
        match char {
            '\0' => r"\x00".to_owned(),
            '\r' => r"\r".to_owned(),
            '\n' if self.quote != '`' => r"\n".to_owned(),
            _ if char == '\\' || char == self.quote => format!("\\{char}"),
            _ if char.is_ascii() || self.job.measure == Measure::Raw => char.to_string(),
            _ => char.escape_unicode().to_string(),
        }
    }

    fn literal(&self, chars: &str) -> String {
        let inside: String = chars.chars().map(|char| self.escaped(char)).collect();
        let mut inside = inside.replace("<!--", r"<\!--");
        if self.quote == '`' {
            inside = inside.replace("${", r"$\{");
        }
        let closers: Vec<_> = inside.to_ascii_lowercase().match_indices("</script").map(|(at, _)| at + 1).collect();
        closers.into_iter().rev().for_each(|at| inside.insert(at, '\\'));
        format!("{0}{inside}{0}", self.quote)
    }

    /// The whole script around a crushed text with this many rules.
    fn unpacker(&self, unpacker: Unpacker, rules: usize, crushed: &str) -> String {
        let avoid = if let Globals::Dirty { avoid } = self.job.globals { Some(avoid) } else { None };
        let mut free =
            ('A'..='Z').chain('a'..='z').filter(|&letter| avoid.is_some_and(|avoid| !avoid.contains(letter)));
        let dirty = free.next_back().zip(free.next_back());
        let (text, token) = dirty.unwrap_or(('s', 't'));
        let launch = match self.job.launch {
            Launch::Eval if dirty.is_some() => format!("eval({text})"),
            Launch::Eval => format!("(0,eval)({text})"),
            Launch::Write => format!("document.write({text})"),
            Launch::Script => format!("document.head.appendChild(document.createElement`script`).text={text}"),
        };
        let (crushed, class) = (self.literal(crushed), &self.classes[rules]);
        let split = format!("with({text}.split({token})){text}=join");
        let script = match unpacker {
            Unpacker::List => {
                let list = self.literal(&class.tokens[..rules].iter().collect::<String>());
                format!("{text}={crushed};for({token} of{list}){split}(pop());{launch}")
            }
            Unpacker::Pattern => {
                format!("for({text}={crushed};{token}={text}.match`[{}]`;){split}(pop());{launch}", class.source)
            }
            // A token that has been replaced splits nothing, so the join is empty and the text stays.
            Unpacker::Scan => {
                let lowest = self.literal(&self.lowest().to_string());
                format!(
                    "for({token} of {text}={crushed})with({text}.split({token})){text}={token}<{lowest}&&join(pop())||{text};{launch}"
                )
            }
        };
        if dirty.is_some() { script } else { format!("{{let {text},{token};{script}}}") }
    }

    fn shortest_unpacker(&self, rules: usize, is_direct: bool) -> (Unpacker, usize) {
        let all = [Unpacker::List, Unpacker::Pattern].into_iter().chain(is_direct.then_some(Unpacker::Scan));
        let possible = all.filter(|&unpacker| self.tokens(unpacker, rules).is_some());
        let sized = possible.map(|unpacker| (unpacker, self.unpacker(unpacker, rules, "").len()));
        sized.min_by_key(|(_, bytes)| *bytes).expect("a list takes any token")
    }

    pub fn unpacker_bytes(&self) -> Vec<UnpackerBytes> {
        let bytes = |rules, is_direct| self.shortest_unpacker(rules, is_direct).1 as u32;
        (0..self.classes.len())
            .map(|rules| UnpackerBytes { any: bytes(rules, false), direct: bytes(rules, true) })
            .collect()
    }

    pub fn account(&self, script: String, spellings: &[Vec<Symbol>]) -> Crushed {
        let mut uses = vec![0.0; spellings.len()];
        for symbol in spellings.iter().flatten() {
            if let Symbol::Rule(rule) = symbol {
                uses[*rule] += 1.0;
            }
        }
        let mut spelt: Vec<(String, Vec<f64>)> = Vec::new();
        for symbols in spellings {
            let (mut text, mut costs) = (String::new(), Vec::new());
            for &symbol in symbols {
                match symbol {
                    Symbol::Char(at) => {
                        let (char, bytes) = (self.text[at], self.text[at].len_utf8());
                        text.push(char);
                        costs.extend(std::iter::repeat_n(self.escaped(char).len() as f64 / bytes as f64, bytes));
                    }
                    Symbol::Rule(rule) => {
                        let (inner, shares) = &spelt[rule];
                        let token = (1.0 + 1.0 / uses[rule]) / inner.len() as f64;
                        text.push_str(inner);
                        costs.extend(shares.iter().map(|share| share / uses[rule] + token));
                    }
                }
            }
            spelt.push((text, costs));
        }
        let (_, costs) = spelt.pop().expect("the text has a spelling");
        Crushed { script, rules: spelt.into_iter().map(|(rule, _)| rule).collect(), costs }
    }

    /// Lays the rules out in the order in which they unpack, and unpacks them once to be sure.
    pub fn script(&self, spellings: &[Vec<Symbol>]) -> Result<Option<String>, Error> {
        let (body, rules) = spellings.split_last().expect("the text has a spelling");
        if self.classes.len() == 1 {
            return Ok(None);
        }
        let mut direct = first_uses(body, None);
        let is_direct = rules.len() <= direct.len() + 1;
        let (unpacker, _) = self.shortest_unpacker(rules.len(), is_direct);
        let tokens = self.tokens(unpacker, rules.len()).expect("it was chosen for having them");
        let order = match unpacker {
            Unpacker::List => (0..rules.len()).collect(),
            Unpacker::Pattern => first_uses(body, Some(rules)),
            Unpacker::Scan => {
                direct.extend((0..rules.len()).find(|rule| !direct.contains(rule)));
                direct
            }
        };
        let spelt = |symbols: &[Symbol]| -> String {
            let char = |symbol: &Symbol| match *symbol {
                Symbol::Char(at) => self.text[at],
                Symbol::Rule(rule) => tokens[rule],
            };
            symbols.iter().map(char).collect()
        };
        let crushed =
            order.iter().rfold(spelt(body), |rest, &rule| format!("{rest}{}{}", tokens[rule], spelt(&rules[rule])));
        if unpacked(unpacker, &crushed, tokens).as_deref() != Some(self.job.text) {
            return Err(Error::Mismatch);
        }
        Ok(Some(self.unpacker(unpacker, rules.len(), &crushed)))
    }
}

/// The rules in the order in which `symbols` first use them. With `rules`, each is followed by those that it uses.
fn first_uses(symbols: &[Symbol], rules: Option<&[Vec<Symbol>]>) -> Vec<usize> {
    let (mut order, mut pending) = (Vec::new(), Vec::from_iter(symbols.iter().rev()));
    while let Some(symbol) = pending.pop() {
        if let Symbol::Rule(rule) = *symbol
            && !order.contains(&rule)
        {
            order.push(rule);
            pending.extend(rules.into_iter().flat_map(|rules| rules[rule].iter().rev()));
        }
    }
    order
}

/// What the unpacker makes of the string.
fn unpacked(unpacker: Unpacker, crushed: &str, tokens: &[char]) -> Option<String> {
    let (mut text, mut left) = (crushed.to_owned(), tokens.to_vec());
    loop {
        let token = match unpacker {
            Unpacker::List => left.first().copied(),
            Unpacker::Pattern => text.chars().find(|it| left.contains(it)),
            Unpacker::Scan => crushed.chars().find(|it| left.contains(it)),
        };
        let Some(token) = token else { return Some(text) };
        left.retain(|&it| it != token);
        let (rest, rule) = text.rsplit_once(token)?;
        text = rest.replace(token, rule);
    }
}
