//! Random types and values, in a model of their own.

use smidge_bits::Language;

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 24) % limit
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u64) as usize]
    }
}

pub const ENUMS: &str = "enum tile { floor, wall, door }\n";

pub enum Kind {
    Bool,
    /// Its text, and its values: `first`, `first + 1` and so on, `count` of them, each times `step`.
    Number {
        text: String,
        first: i64,
        count: u64,
        step: (i64, i64),
    },
    Record(Vec<Kind>),
    Array(u64, Box<Kind>),
    List(u64, Box<Kind>),
    Grid(Option<(u64, u64)>, Box<Kind>),
}

pub const FIELDS: [&str; 4] = ["x", "end", "speed", "n"];

#[derive(Clone, Copy)]
pub struct Rules {
    pub language: Language,
    pub is_state: bool,
}

pub fn list(language: Language, items: impl Iterator<Item = String>) -> String {
    let items = items.collect::<Vec<_>>().join(",");
    if language == Language::Lua { format!("{{{items}}}") } else { format!("[{items}]") }
}

impl Kind {
    pub fn new(random: &mut Random, depth: u32, rules: Rules) -> Self {
        let inner = |random: &mut Random| Box::new(Self::new(random, depth - 1, rules));
        match if depth == 0 { random.below(4) } else { 2 + random.below(8) } {
            0 => Self::Bool,
            1..4 => Self::number(random, rules),
            4 | 5 => Self::Record((0..1 + random.below(4)).map(|_| *inner(random)).collect()),
            6 => Self::Array(random.pick(&[1, 3, 8, 11]), inner(random)),
            7 => Self::List(1 + random.below(8), inner(random)),
            8 if !rules.is_state => Self::Grid(None, inner(random)),
            _ => Self::Grid(Some((random.pick(&[1, 2, 3, 8]), 1 + random.below(3))), inner(random)),
        }
    }

    fn number(random: &mut Random, rules: Rules) -> Self {
        let named = |text: &str, first, count, step| Self::Number { text: text.into(), first, count, step };
        let steps = [(1, 1), (1, 1), (1, 1), (1, 4), (1, 256), (1, 65_536), (8, 1), (1, 10), (3, 4)];
        let step = random.pick(&steps[..if rules.is_state { 7 } else { 9 }]);
        let most = if rules.language == Language::Lua { 32_767 * step.1 / step.0 } else { i64::from(i32::MAX) };
        let bits = if random.below(2) == 0 { random.pick(&[1, 2, 4, 8, 16]) } else { random.below(32) };
        let count = ((1 << bits) - random.below(1 << bits) / 2).min(most as u64);
        let span = count as i64 - 1;
        match random.below(12) {
            0 => named("tile", 0, 3, (1, 1)),
            1 => named("i8", -128, 256, (1, 1)),
            2 => named("i8.8", -32_768, 65_536, (1, 256)),
            3 => named("i16.16", -1 << 31, 1 << 32, (1, 65_536)),
            4 if rules.language == Language::JavaScript => named("u32", 0, 1 << 32, (1, 1)),
            _ => {
                let first = random.pick(&[0, 0, -span / 2, 1, most - span, -most]);
                let [low, high] = [first, first + span].map(|steps| exactly(steps * step.0, step.1));
                named(&format!("{low}..{high} step {}/{}", step.0, step.1), first, count, step)
            }
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Bool => "bool".into(),
            Self::Number { text, .. } => text.clone(),
            Self::Record(fields) => {
                let fields = FIELDS.iter().zip(fields).map(|(name, kind)| format!("{name}: {}", kind.text()));
                format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "))
            }
            Self::Array(length, item) => format!("array {length} of {}", item.text()),
            Self::List(most, item) => format!("list up to {most} of {}", item.text()),
            Self::Grid(None, cell) => format!("grid of {}", cell.text()),
            Self::Grid(Some((width, height)), cell) => format!("grid {width}x{height} of {}", cell.text()),
        }
    }

    /// One value, as JSON and as Lua.
    pub fn value(&self, random: &mut Random) -> [String; 2] {
        let joined = |items: Vec<[String; 2]>| {
            [(0, Language::JavaScript), (1, Language::Lua)]
                .map(|(at, it)| list(it, items.iter().map(|item| item[at].clone())))
        };
        let row =
            |length: u64, item: &Self, random: &mut Random| joined((0..length).map(|_| item.value(random)).collect());
        match self {
            Self::Bool => [(random.below(3) == 0).to_string()].map(|text| [text.clone(), text])[0].clone(),
            Self::Number { first, count, step, .. } => {
                let any = random.below(*count);
                let text = exactly((first + random.pick(&[0, count - 1, any, any]) as i64) * step.0, step.1);
                [text.clone(), text]
            }
            Self::Record(fields) => {
                let values: Vec<_> = FIELDS.iter().zip(fields).map(|(name, kind)| (name, kind.value(random))).collect();
                let json: Vec<_> = values.iter().map(|(name, value)| format!("\"{name}\":{}", value[0])).collect();
                let lua: Vec<_> = values.iter().map(|(name, value)| format!("[\"{name}\"]={}", value[1])).collect();
                [json, lua].map(|fields| format!("{{{}}}", fields.join(",")))
            }
            Self::Array(length, item) => row(*length, item, random),
            Self::List(most, item) => row(random.below(most + 1), item, random),
            Self::Grid(size, cell) => {
                let (width, height) = size.unwrap_or_else(|| (random.below(6), random.below(5)));
                joined((0..height).map(|_| row(width, cell, random)).collect())
            }
        }
    }
}

/// A fraction in decimal, with every digit.
pub fn exactly(top: i64, bottom: i64) -> String {
    let digits = i128::from(top.abs() % bottom) * 10_i128.pow(16) / i128::from(bottom);
    let text = format!("{}{}.{digits:016}", if top < 0 { "-" } else { "" }, top.abs() / bottom);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
