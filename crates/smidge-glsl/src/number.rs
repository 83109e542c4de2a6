//! The shortest spelling of a number.

/// `0.50` becomes `.5`, `1000.0` becomes `1e3`, `0x10` becomes `16`. `None` if `text` is no number.
pub(crate) fn shortest(text: &str) -> Option<String> {
    if is_float(text) {
        return shortest_float(text.strip_suffix(['f', 'F']).unwrap_or(text));
    }
    let digits = text.strip_suffix(['u', 'U']).unwrap_or(text);
    let value = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let value = value.ok()?;
    let decimal = format!("{value}{}", &text[digits.len()..]);
    // In hexadecimal, a larger number is the bit pattern of a negative one.
    Some(if value < 1 << 31 && decimal.len() < text.len() { decimal } else { text.to_owned() })
}

pub(crate) fn is_float(text: &str) -> bool {
    text.contains(['.', 'e', 'E']) && !text.contains(['x', 'X'])
}

fn shortest_float(text: &str) -> Option<String> {
    let (exact, single): (f64, f32) = (text.parse().ok()?, text.parse().ok()?);
    if exact == 0.0 {
        return Some("0.".to_owned());
    }
    // A compiler may round once, or to 64 bits first. Digits are dropped only if neither way can tell.
    let scientific = format!("{single:e}");
    if !single.is_normal() || exact as f32 != single || scientific.parse::<f64>().ok()? as f32 != single {
        return Some(text.to_owned());
    }
    let (mantissa, exponent) = scientific.split_once('e')?;
    let digits = mantissa.replace('.', "");
    let with_exponent = format!("{digits}e{}", exponent.parse::<i32>().ok()? + 1 - digits.len() as i32);
    let plain = single.to_string();
    let plain = if plain.contains('.') { plain.trim_start_matches('0').to_owned() } else { plain + "." };
    [plain, with_exponent, text.to_owned()].into_iter().min_by_key(String::len)
}
