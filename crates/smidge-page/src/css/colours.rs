//! The shortest spelling of a colour in sRGB.

use cssparser::color::{all_named_colors, parse_hash_color, parse_named_color};

use super::token::{Class, Token};

type Rgba = [u8; 4];

/// `rgb(255, 255, 255)` and `#FFFFFF` become `#fff`. With `names`, so does `white`, and `#f00` becomes `red`.
pub fn shorten(token: &mut Token, names: bool) {
    let Some(colour) = read(token).filter(|_| names || token.class != Class::Ident) else { return };
    let channels = &colour[..if colour[3] == 255 { 3 } else { 4 }];
    let is_short = channels.iter().all(|channel| channel % 17 == 0);
    let digits = channels.iter().map(|it| if is_short { format!("{:x}", it / 17) } else { format!("{it:02x}") });
    let hex = format!("#{}", digits.collect::<String>());
    let shorter =
        all_named_colors().filter(|&(name, (r, g, b))| names && name.len() < hex.len() && [r, g, b, 255] == colour);
    token.respell(shorter.map(|(name, _)| name).min_by_key(|name| (name.len(), *name)).unwrap_or(&hex));
}

fn read(token: &Token) -> Option<Rgba> {
    match token.class {
        Class::Hash => {
            parse_hash_color(token.value.as_bytes()).ok().map(|(r, g, b, a)| [r, g, b, (a * 255.0).round() as u8])
        }
        Class::Ident if token.is_named(Class::Ident, "transparent") => Some([0; 4]),
        Class::Ident => parse_named_color(&token.value).ok().map(|(r, g, b)| [r, g, b, 255]),
        _ if token.is_named(Class::Function, "rgb rgba") => read_arguments(&token.children),
        _ => None,
    }
}

fn read_arguments(arguments: &[Token]) -> Option<Rgba> {
    let (channels, opacity) = match arguments {
        [r, g, b] => ([r, g, b], None),
        // Chromium keeps this opacity as it is written, and mixes with that.
        [r, g, b, slash, a] if slash.is("/") && a.text.parse().is_ok_and(|it: f64| (it * 5.0).fract() == 0.0) => {
            ([r, g, b], Some(a))
        }
        [r, x, g, y, b] if x.is(",") && y.is(",") => ([r, g, b], None),
        [r, x, g, y, b, z, a] if x.is(",") && y.is(",") && z.is(",") => ([r, g, b], Some(a)),
        _ => return None,
    };
    let [r, g, b] = channels.map(|channel| channel.text.parse::<u8>().ok());
    Some([r?, g?, b?, opacity.map_or(Some(255), alpha)?])
}

/// The byte that browsers round an opacity to, if they also write that byte as this opacity.
fn alpha(token: &Token) -> Option<u8> {
    let opacity: f64 = token.text.parse().ok().filter(|_| token.class == Class::Number)?;
    let byte = (opacity * 255.0).round();
    ((0.0..=1.0).contains(&opacity) && (byte / 2.55).round() / 100.0 == opacity).then_some(byte as u8)
}
