//! The characters that can stand for rules, and the shortest regular expression class that finds them.

/// Some tokens, and a class that matches them and nothing in the text.
#[derive(Clone, Default)]
pub struct Class {
    pub source: String,
    pub tokens: Vec<char>,
}

/// As it stands in the template that the pattern is made of.
fn escaped(char: char) -> String {
    match char {
        '\0' => r"\x00".to_owned(),
        '\r' => r"\r".to_owned(),
        '\\' => r"\\\\".to_owned(),
        ']' | '-' | '^' => format!(r"\\{char}"),
        // `${` would start a hole.
        '`' | '{' => format!(r"\{char}"),
        _ => char.to_string(),
    }
}

fn range(first: char, last: char) -> String {
    match last as u32 - first as u32 {
        0 => escaped(first),
        1 => escaped(first) + &escaped(last),
        _ => format!("{}-{}", escaped(first), escaped(last)),
    }
}

/// For each number of tokens, from none to all there are, the shortest class with at least that many.
pub fn classes(text: &[char], is_usable: impl Fn(char) -> bool) -> Vec<Class> {
    let ascii: Vec<_> = ('\x01'..='\x7f').map(|char| (char, text.contains(&char))).collect();
    let absent_runs = ascii.chunk_by(|one, other| one.1 == other.1).filter(|run| !run[0].1);
    let gaps = absent_runs.map(|run| run.iter().map(|&(char, _)| char).filter(|&char| is_usable(char)).collect());
    let mut gaps: Vec<Vec<char>> = gaps.filter(|gap: &Vec<_>| !gap.is_empty()).collect();

    let mut best = vec![Class::default()];
    for gap in &gaps {
        for class in best.clone() {
            for taken in [&gap[..1], &gap[..gap.len().min(2)], gap] {
                let source = class.source.clone() + &range(taken[0], taken[taken.len() - 1]);
                offer(&mut best, Class { source, tokens: [&class.tokens, taken].concat() });
            }
        }
    }

    // A negated class gets the gaps at both ends for nothing.
    if let (Some(&lowest), Some(&highest)) = (text.iter().min(), text.iter().max())
        && highest.is_ascii()
    {
        gaps.sort_by_key(|gap| ((lowest..highest).contains(&gap[0]), std::cmp::Reverse(gap.len())));
        for count in gaps.iter().filter(|gap| !(lowest..highest).contains(&gap[0])).count()..=gaps.len() {
            let tokens = gaps[..count].concat();
            let chars: Vec<_> =
                (lowest..=highest).filter(|char| tokens.contains(char) || text.contains(char)).collect();
            let kept = chars.split(|char| tokens.contains(char)).filter(|run| !run.is_empty());
            let ranges: String = kept.map(|run| range(run[0], run[run.len() - 1])).collect();
            offer(&mut best, Class { source: format!("^{ranges}"), tokens });
        }
    }
    best
}

fn offer(best: &mut Vec<Class>, class: Class) {
    for count in 1..=class.tokens.len() {
        match best.get_mut(count) {
            Some(known) if class.source.len() < known.source.len() => *known = class.clone(),
            Some(_) => {}
            None => best.push(class.clone()),
        }
    }
}
